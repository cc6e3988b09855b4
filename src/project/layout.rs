//! What the settings in one folder say about where its tests are. Each part is read on first use.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use regex::RegexSet;
use serde_json::json;

use super::document::{self, Value};
use super::globs::Globs;
use super::trace::{Trace, resolve};
use super::{Family, Role, config_code};
use crate::tree::Tree;

/// The files that pytest looks in, in its order, and where in each its settings are.
pub const PYTEST_SETTINGS: &[(&str, &str)] = &[
    ("pytest.toml", "/pytest"),
    (".pytest.toml", "/pytest"),
    ("pytest.ini", "/pytest"),
    (".pytest.ini", "/pytest"),
    ("pyproject.toml", "/tool/pytest/ini_options"),
    ("pyproject.toml", "/tool/pytest"),
    ("tox.ini", "/pytest"),
    ("setup.cfg", "/tool:pytest"),
];

/// Keys of Jest, Vitest and Mocha that name code to run around the tests.
const SETUP_KEYS: &[&str] = &[
    "setupFiles",
    "setupFilesAfterEnv",
    "globalSetup",
    "globalTeardown",
    "testEnvironment",
    "testSequencer",
    "testResultsProcessor",
    "snapshotSerializers",
    "snapshotResolver",
    "resolver",
    "preset",
    "runner",
    "reporters",
    "transform",
    "require",
    "file",
];

pub struct Layout {
    tree: Tree,
    root: PathBuf,
    settings_files: Vec<PathBuf>,
    commands: Vec<String>,
    trace: OnceLock<Trace>,
    python: OnceLock<Python>,
    node: OnceLock<Node>,
}

struct Python {
    settings: Value,
    files: Globs,
    folders: Globs,
    plugins: Vec<PathBuf>,
    doctests: bool,
    doctest_texts: Globs,
}

struct Node {
    /// Those of every runner, as a list.
    settings: Value,
    files: Globs,
    expressions: Option<RegexSet>,
    /// Without extensions, which the settings may leave out.
    setup: Vec<PathBuf>,
}

impl Layout {
    /// `commands` are those that run this folder's tests.
    pub fn new(tree: &Tree, root: &Path, settings_files: Vec<PathBuf>, commands: Vec<String>) -> Self {
        let (trace, python, node) = Default::default();
        Self { tree: tree.clone(), root: root.to_owned(), settings_files, commands, trace, python, node }
    }

    pub fn trace(&self) -> &Trace {
        self.trace.get_or_init(|| Trace::of(&self.tree, &self.root, &self.commands))
    }

    pub fn pytest_settings(&self) -> &Value {
        &self.python().settings
    }

    pub fn node_settings(&self) -> &Value {
        &self.node().settings
    }

    /// Whether a runner's settings say which JavaScript files are tests.
    pub fn names_node_tests(&self) -> bool {
        !self.node().files.is_empty() || self.node().expressions.is_some()
    }

    /// Whether `name`, as a command in this folder would give it, is a file or folder.
    pub fn holds(&self, name: &str) -> bool {
        let path = resolve(&self.root, name);
        path.parent()
            .and_then(|parent| self.tree.children(parent).ok())
            .is_some_and(|children| children.contains(&path))
    }

    pub fn relative<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.root).unwrap_or(path)
    }

    /// The role that pytest's settings give a Python file, if they name it.
    pub fn python_role(&self, path: &Path) -> Option<Role> {
        let python = self.python();
        if python.plugins.iter().any(|plugin| path.ends_with(plugin)) {
            return Some(Role::Helper);
        }
        (python.files.matches(self.relative(path)) && self.pytest_searches(path)).then_some(Role::Test)
    }

    /// Whether the test command runs this file as a tool of its own.
    pub fn runs_as_tool(&self, path: &Path) -> bool {
        self.trace().programs.contains(path) && !is_product(&self.relative(path).to_string_lossy())
    }

    pub fn pytest_searches(&self, path: &Path) -> bool {
        let folders = &self.python().folders;
        folders.is_empty() || folders.contains(self.relative(path))
    }

    pub fn runs_python_doctests(&self, path: &Path) -> bool {
        self.python().doctests && self.pytest_searches(path) || self.trace().mentions("--doctest-modules")
    }

    pub fn runs_text_doctests(&self, path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension == "md" || extension == "rst" || extension == "txt")
            && self.python().doctest_texts.matches(self.relative(path))
            && self.pytest_searches(path)
    }

    /// The role that a runner's settings give a JavaScript file, if they name it.
    pub fn node_role(&self, path: &Path) -> Option<Role> {
        let node = self.node();
        if !node.setup.is_empty() && node.setup.contains(&path.with_extension("")) {
            return Some(Role::Helper);
        }
        let is_matched = |expressions: &RegexSet| expressions.is_match(&format!("/{}", path.display()));
        (node.files.matches(self.relative(path)) || node.expressions.as_ref().is_some_and(is_matched))
            .then_some(Role::Test)
    }

    fn python(&self) -> &Python {
        self.python.get_or_init(|| {
            let settings = PYTEST_SETTINGS.iter().find_map(|(name, place)| {
                let path = self.settings_files.iter().find(|path| path.ends_with(name))?;
                document::read(&self.tree, path).pointer_mut(place).map(Value::take)
            });
            let settings = settings.unwrap_or_default();
            let options = document::words(&settings["addopts"]);
            let plugins = options.windows(2).filter(|pair| pair[0] == "-p");
            Python {
                files: Globs::floating(
                    document::words(&settings["python_files"]).iter().filter(|glob| **glob != "*.py"),
                ),
                folders: Globs::new(document::words(&settings["testpaths"]).iter().filter(|folder| **folder != ".")),
                plugins: plugins.map(|pair| format!("{}.py", pair[1].replace('.', "/")).into()).collect(),
                doctest_texts: Globs::floating(
                    options
                        .iter()
                        .filter_map(|option| Some(option.strip_prefix("--doctest-glob=")?.trim_matches(['"', '\'']))),
                ),
                doctests: options.contains(&"--doctest-modules"),
                settings: settings.clone(),
            }
        })
    }

    fn node(&self) -> &Node {
        self.node.get_or_init(|| {
            let documents = self.settings_files.iter().chain(&self.trace().settings).flat_map(|path| {
                let read = || document::read(&self.tree, path);
                match Family::of(path) {
                    Some(Family::NodeManifest) => {
                        let manifest = read();
                        ["jest", "mocha", "ava"].map(|runner| manifest[runner].clone()).to_vec()
                    }
                    Some(Family::Vite) => {
                        document::find_all(&read(), "test").into_iter().map(|test| json!({ "test": test })).collect()
                    }
                    Some(Family::NodeRunner) | None => vec![read()],
                    Some(_) => Vec::new(),
                }
            });
            let settings: Value = documents.collect();
            let strings = |key| document::find_all(&settings, key).into_iter().flat_map(document::strings);
            let vitest = document::find_all(&settings, "test").into_iter();
            let included = vitest.flat_map(|test| document::strings(&test["include"]));
            let expressions: Vec<_> = strings("testRegex").collect();
            let imported = strings(config_code::IMPORT).filter(|module| module.starts_with('.') && !is_product(module));
            let setup = SETUP_KEYS.iter().flat_map(|key| strings(key)).chain(imported).flat_map(|name| {
                let path = resolve(&self.root, name.trim_start_matches("<rootDir>"));
                [path.with_extension(""), path]
            });
            Node {
                files: Globs::new(strings("testMatch").chain(strings("spec")).chain(included)),
                expressions: (!expressions.is_empty()).then(|| RegexSet::new(expressions).ok()).flatten(),
                setup: setup.collect(),
                settings: settings.clone(),
            }
        })
    }
}

/// Whether a path looks like the product or its build, which a test command may run without owning it.
fn is_product(path: &str) -> bool {
    const WORDS: &[&str] = &["src", "lib", "bin", "app", "index", "main", "cli", "server", "build", "manage"];
    let words: Vec<_> = path.split(['/', '.', '-', '_']).collect();
    words.iter().any(|word| WORDS.contains(word)) && !words.iter().any(|word| word.starts_with("test"))
}
