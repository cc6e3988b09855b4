//! Follows a command through npm scripts, make targets and shell scripts, without running it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use super::document::{self, Value};
use super::globs::Globs;
use super::names::FolderName;
use super::recipes::Recipes;
use crate::limits;
use crate::tree::Tree;

const SCRIPT_LAUNCHERS: &[&str] =
    &["npm", "pnpm", "yarn", "bun", "run-s", "run-p", "npm-run-all", "concurrently", "turbo", "lerna", "nx", "--run"];
const INTERPRETERS: &[&str] = &["node", "tsx", "ts-node", "python", "python3", "bash", "sh", "zsh", "source", "."];
const PRELOAD_FLAGS: &[&str] = &["-r", "--require", "--import", "--loader", "--file", "--setupFiles", "--globalSetup"];
const RUNNERS: &[&str] = &[
    "pytest",
    "py.test",
    "unittest",
    "tox",
    "nox",
    "jest",
    "vitest",
    "mocha",
    "_mocha",
    "ava",
    "tap",
    "jasmine",
    "rspec",
    "phpunit",
    "ctest",
    "nextest",
    "gotestsum",
    "--test",
];
/// Programs that run tests when they are given the word `test`.
const TOOLS_WITH_TEST: &[&str] = &[
    "npm",
    "pnpm",
    "yarn",
    "bun",
    "deno",
    "go",
    "cargo",
    "make",
    "just",
    "mvn",
    "mvnw",
    "gradle",
    "gradlew",
    "dotnet",
    "mix",
    "swift",
    "rake",
    "hatch",
    "pdm",
    "poe",
    "manage.py",
    "turbo",
    "nx",
    "lerna",
    "react-scripts",
];
/// How the names of the tasks of tox and nox begin that run no tests.
const OTHER_TASKS: &[&str] = &["lint", "style", "doc", "typing", "mypy", "pyright", "commit", "changelog", "list"];

/// All that some commands reach. It errs towards more: quotes and conditions are passed over.
#[derive(Default)]
pub struct Trace {
    /// The commands that were followed.
    pub starts: Vec<String>,
    /// For each manifest or Makefile, the text of its scripts, targets and variables that are reached.
    pub definitions: BTreeMap<PathBuf, BTreeMap<String, String>>,
    /// Files that are run or preloaded.
    pub programs: BTreeSet<PathBuf>,
    /// Files that are named as a tool's settings.
    pub settings: BTreeSet<PathBuf>,
    /// The words of each simple command.
    pub commands: Vec<Vec<String>>,
}

impl Trace {
    /// What `commands` reach when they are run in `folder`.
    pub fn of(tree: &Tree, folder: &Path, commands: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let starts: Vec<_> = commands.into_iter().map(|command| command.as_ref().to_owned()).collect();
        let pending = starts.iter().map(|command| (folder.to_owned(), command.clone())).collect();
        let mut tracer = Tracer { tree, trace: Self { starts, ..Self::default() }, pending };
        while let Some((folder, text)) = tracer.pending.pop() {
            tracer.follow(folder, &text);
        }
        tracer.trace
    }

    pub fn runs_tests(&self) -> bool {
        self.commands.iter().any(|words| runs_tests(words))
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.commands.iter().flatten().any(|known| known == word)
    }
}

/// The words of each simple command in a shell script, without quotes and comments.
pub fn simple_commands(script: &str) -> Vec<Vec<String>> {
    let script = script.replace("\r\n", "\n").replace("\\\n", " ").replace(['"', '\''], "");
    let lines = script.lines().filter(|line| !line.trim_start().starts_with('#'));
    let commands = lines.flat_map(|line| line.split(" #").take(1)).flat_map(|line| line.split([';', '&', '|']));
    let commands = commands.map(|command| command.split_whitespace().map(str::to_owned).collect::<Vec<_>>());
    commands.filter(|words| !words.is_empty()).collect()
}

/// Whether a simple command starts a test runner or a coverage gate, and does not merely install or mention one.
pub fn runs_tests(words: &[String]) -> bool {
    let names: Vec<_> = words.iter().map(|word| program_name(word)).collect();
    let is_set_up =
        |name: &&str| matches!(*name, "install" | "add" | "i" | "uninstall" | "rm" | "echo" | "sync" | "info");
    let names = &names[..names.iter().position(is_set_up).unwrap_or(names.len())];
    let is_test_task =
        |name: &&str| name.split([':', '-', '_']).next().is_some_and(|word| matches!(word, "test" | "tests"));
    let is_other_task = |name: &&str| {
        name.trim_start_matches("-e")
            .split(['-', ','])
            .any(|word| OTHER_TASKS.iter().any(|task| word.starts_with(task) && !word.starts_with("doctest")))
    };
    names.iter().enumerate().any(|(at, name)| {
        let is_other_task = matches!(*name, "tox" | "nox") && names[at..].iter().any(is_other_task);
        let is_gate = name.starts_with("--fail-under") || *name == "check-coverage";
        is_gate
            || RUNNERS.contains(name) && !is_other_task
            || TOOLS_WITH_TEST.contains(name) && names[at..].iter().any(is_test_task)
    })
}

/// `pytest` for `@.venv/bin/pytest`, and `make` for `$(MAKE)`.
fn program_name(word: &str) -> &str {
    match word.trim_start_matches(['@', '(']).rsplit('/').next().unwrap_or(word) {
        "$(MAKE)" | "${MAKE}" => "make",
        name => name,
    }
}

/// `path` as seen from `folder`, without `.` and `..`.
pub fn resolve(folder: &Path, path: &str) -> PathBuf {
    let mut resolved = folder.to_owned();
    for part in Path::new(path).components() {
        match part {
            Component::Normal(name) => resolved.push(name),
            Component::ParentDir => drop(resolved.pop()),
            _ => {}
        }
    }
    resolved
}

struct Tracer<'a> {
    tree: &'a Tree,
    trace: Trace,
    /// Shell text that is yet to be followed, with the folder that it runs in.
    pending: Vec<(PathBuf, String)>,
}

impl Tracer<'_> {
    fn follow(&mut self, mut folder: PathBuf, script: &str) {
        for words in simple_commands(script) {
            for (at, word) in words.iter().enumerate() {
                let rest = &words[at + 1..];
                let (flag, value) = word.split_once('=').unwrap_or((word, rest.first().map_or("", String::as_str)));
                match program_name(word) {
                    "cd" => folder = resolve(&folder, value),
                    "make" => self.targets(&folder, &["GNUmakefile", "makefile", "Makefile"], rest),
                    "just" => self.targets(&folder, &["justfile", "Justfile", ".justfile"], rest),
                    name if SCRIPT_LAUNCHERS.contains(&name) => self.scripts(&folder, rest),
                    name if INTERPRETERS.contains(&name) => {
                        let program = rest.iter().find(|word| !word.starts_with('-'));
                        program.into_iter().for_each(|program| self.program(&folder, program));
                    }
                    _ if PRELOAD_FLAGS.contains(&flag) => self.program(&folder, value),
                    _ if matches!(flag, "-c" | "--config" | "--rcfile" | "--cov-config") && runs_tests(&words) => {
                        self.trace.settings.insert(resolve(&folder, value));
                    }
                    _ if word.ends_with(".sh") || at == 0 && word.contains('/') => self.program(&folder, word),
                    _ => {}
                }
            }
            self.trace.commands.push(words);
        }
    }

    fn text(&self, path: &Path) -> Option<String> {
        let file = self.tree.read(path).ok()??;
        (file.bytes.len() as u64 <= limits::PARSED_FILE_BYTES).then(|| file.text().into_owned())
    }

    /// Records a definition, and says whether it is new.
    fn define(&mut self, file: &Path, name: &str, text: &str) -> bool {
        self.trace.definitions.entry(file.to_owned()).or_default().insert(name.to_owned(), text.to_owned()).is_none()
    }

    fn program(&mut self, folder: &Path, word: &str) {
        let path = resolve(folder, word.trim_start_matches('@'));
        let is_shell = path.extension().is_none_or(|extension| extension == "sh" || extension == "bash");
        if self.trace.programs.insert(path.clone()) && is_shell {
            let Some(text) = self.text(&path) else { return };
            let names_tests = |name| matches!(FolderName::of(name), FolderName::Tests | FolderName::MaybeTests);
            let mut folders = path.iter().rev().skip(1).filter_map(|name| name.to_str());
            if !folders.any(names_tests) {
                return self.pending.push((folder.to_owned(), text));
            }
            // The other programs that a test script starts are the code under test.
            let (set_up, others): (Vec<_>, Vec<_>) = simple_commands(&text)
                .into_iter()
                .partition(|words| runs_tests(words) || matches!(words[0].as_str(), "cd" | "source" | "."));
            self.trace.commands.extend(others);
            self.pending.push((folder.to_owned(), set_up.iter().map(|words| words.join(" ") + "\n").collect()));
        }
    }

    fn scripts(&mut self, folder: &Path, arguments: &[String]) {
        let folder = option(arguments, &["--prefix", "--cwd", "--dir", "-C"])
            .map_or(folder.to_owned(), |to| resolve(folder, to));
        let manifest = folder.join("package.json");
        let Value::Object(scripts) = &document::read(self.tree, &manifest)["scripts"] else { return };
        let asked = Globs::new(arguments.iter().map(|word| word.trim_start_matches("npm:").replace("**", "*")));
        for name in scripts.keys().filter(|name| asked.matches(Path::new(name))) {
            for name in [format!("pre{name}"), name.clone(), format!("post{name}")] {
                if let Some(Value::String(text)) = scripts.get(&name)
                    && self.define(&manifest, &name, text)
                {
                    self.pending.push((folder.clone(), text.clone()));
                }
            }
        }
    }

    fn targets(&mut self, folder: &Path, file_names: &[&str], arguments: &[String]) {
        let folder = option(arguments, &["-C"]).map_or(folder.to_owned(), |to| resolve(folder, to));
        let mut files = option(arguments, &["-f"]).into_iter().chain(file_names.iter().copied());
        let found = files.find_map(|name| Some((resolve(&folder, name), self.text(&resolve(&folder, name))?)));
        let Some((file, text)) = found else { return };
        let recipes = Recipes::parse(&text);
        let mut wanted = arguments.to_vec();
        wanted.extend(recipes.first.clone().filter(|_| arguments.is_empty()));
        let mut lines = Vec::new();
        while let Some(name) = wanted.pop() {
            let Some(target) = recipes.targets.get(&name) else { continue };
            let text = format!("{}\n{}", target.prerequisites.join(" "), target.lines.join("\n"));
            if self.define(&file, &name, text.trim()) {
                wanted.extend(target.prerequisites.iter().cloned());
                lines.push(text);
            }
        }
        if !lines.is_empty() && self.define(&file, "directives", &recipes.directives.join("\n")) {
            lines.extend(recipes.directives.iter().cloned());
        }
        while let Some(line) = lines.pop() {
            for (name, values) in recipes.variables_in(&line) {
                if self.define(&file, &format!("$({name})"), &values.join("\n")) {
                    lines.extend(values.iter().cloned());
                }
            }
            let included =
                line.trim_start_matches('-').strip_prefix("include ").into_iter().flat_map(str::split_whitespace);
            self.pending
                .extend(included.map(|name| (folder.clone(), format!("make -f {name} {}", arguments.join(" ")))));
            self.pending.push((folder.clone(), line));
        }
    }
}

/// The value of the first of these flags.
fn option<'a>(arguments: &'a [String], flags: &[&str]) -> Option<&'a str> {
    arguments.windows(2).find(|pair| flags.contains(&pair[0].as_str())).map(|pair| pair[1].as_str())
}
