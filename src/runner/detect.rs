//! Finds the packages in a tree.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::package::{Kind, Package, Suite};
use super::{TOOLCHAINS, Toolchain, script};
use crate::project::document::{self, Value};
use crate::project::{Project, Role};
use crate::syntax::Language;
use crate::tree::Tree;

/// What is in these is another's code, or is never the project's own package.
const FOREIGN_FOLDERS: &[&str] = &["node_modules", "site-packages", "target", "third_party", "vendor", "venv"];

/// A manifest in or below one of these belongs to a sample, not to a package of the project.
const SAMPLE_FOLDERS: &[&str] = &[
    "__fixtures__",
    "__tests__",
    "bench",
    "benches",
    "benchmarks",
    "demo",
    "demos",
    "doc",
    "docs",
    "example",
    "examples",
    "fixture",
    "fixtures",
    "fuzz",
    "samples",
    "spec",
    "template",
    "templates",
    "test",
    "testdata",
    "tests",
];

/// Tests in or below one of these are not the ones that a package is known by.
const SIDE_FOLDERS: &[&str] = &["benchmarks", "doc", "docs", "example", "examples", "scripts", "tools"];

/// A folder that may be a package.
pub(super) struct Site<'a> {
    pub tree: &'a Tree,
    /// From the tree's root.
    pub folder: &'a Path,
    /// The folder on disk that stands for the tree's root, where dependencies are installed.
    pub home: Option<&'a Path>,
    /// The user's own command. A runner that it does not start is not detected.
    pub command: Option<&'a str>,
    /// The files in the toolchain's language that no package further in has taken, from the tree's root.
    pub sources: Vec<&'a Path>,
    /// The folders of those packages.
    pub nested: &'a [PathBuf],
    tests: Vec<&'a Path>,
}

impl Site<'_> {
    /// A settings file, by its path from the folder; null if there is none.
    pub fn document(&self, name: &str) -> Value {
        document::read(self.tree, &self.folder.join(name))
    }

    pub fn text(&self, name: impl AsRef<Path>) -> Option<String> {
        text(self.tree, &self.folder.join(name))
    }

    pub fn has(&self, name: impl AsRef<Path>) -> bool {
        matches!(self.tree.read(&self.folder.join(name)), Ok(Some(_)))
    }

    pub fn has_here_or_above(&self, name: &str) -> bool {
        self.folder.ancestors().any(|folder| matches!(self.tree.read(&folder.join(name)), Ok(Some(_))))
    }

    pub fn tests(&self) -> impl Iterator<Item = &Path> {
        self.tests.iter().copied()
    }

    pub fn test_texts(&self) -> impl Iterator<Item = (&Path, String)> {
        self.tests().filter_map(|path| Some((path, text(self.tree, path)?)))
    }

    /// This folder and those around it on disk, innermost first.
    pub fn installed(&self) -> impl Iterator<Item = PathBuf> {
        self.home.into_iter().flat_map(|home| self.folder.ancestors().map(|folder| home.join(folder)))
    }

    /// For messages: nothing for the root, or ` in FOLDER`.
    pub fn place(&self) -> String {
        if self.folder == Path::new("") { String::new() } else { format!(" in {}", self.folder.display()) }
    }

    /// Where the toolchain's `program` is. The error calls it `name`, and sends the user to `source`.
    pub fn toolchain(&self, program: &str, name: &str, source: &str) -> Result<PathBuf> {
        let missing =
            || format!("the tests{} need {name}, which is not on the PATH; install it from {source}", self.place());
        which::which(program).ok().with_context(missing)
    }

    /// The user's command if one of its steps passes `starts_runner`, or without one `default`.
    pub fn command_or(&self, default: &str, starts_runner: impl Fn(&script::Step) -> bool) -> Option<String> {
        let Some(command) = self.command else { return Some(default.to_owned()) };
        script::steps(command).iter().any(starts_runner).then(|| command.to_owned())
    }
}

pub(super) fn text(tree: &Tree, path: &Path) -> Option<String> {
    Some(tree.read(path).ok()??.text().into_owned())
}

/// The packages in `tree`, outermost first; none if it has no tests. `command` replaces the detected one.
/// `home` is where dependencies are installed. A runner that is not installed is an error with the next step.
pub fn detect(tree: &Tree, project: &Project, home: Option<&Path>, command: Option<&str>) -> Result<Vec<Package>> {
    let paths = own_paths(tree)?.collect();
    let finder = Finder { tree, project, home, paths };
    let Some(command) = command.or(project.settings.command.as_deref()) else {
        let package = |suite: Suite| Package {
            root: suite.folder.clone(),
            command: suite.runner.command().to_owned(),
            kind: Kind::Detected(suite),
        };
        return Ok(finder.suites()?.into_iter().map(package).collect());
    };
    let kind = match &project.settings.junit {
        Some(glob) => Kind::Junit(glob.clone()),
        None => finder.kind_of(command)?,
    };
    Ok(vec![Package { root: PathBuf::new(), command: command.to_owned(), kind }])
}

/// The error for a tree in which [`detect`] finds nothing.
pub fn why_no_package(tree: &Tree, project: &Project) -> Result<String> {
    let built_in = "pytest, unittest, Jest, Vitest, Mocha, node:test, go test and cargo test";
    Ok(match own_paths(tree)?.find(|path| project.role(path) == Role::Test) {
        Some(test) => format!(
            "no built-in runner takes this project's tests, such as {}: those are {built_in}. \
             For another, set `command` in invigilate.toml, and `junit` to the JUnit XML that it writes",
            test.display()
        ),
        None => format!(
            "no tests were found: looked for {built_in}. \
             Run this in the project's folder, or set `command` in invigilate.toml, with `junit` for another runner"
        ),
    })
}

/// Where no package reaches any of the changed code, one of the tests that belong with that code.
pub fn unrun_test<'a>(
    tree: &'a Tree,
    project: &Project,
    packages: &[Package],
    changed_code: &[&Path],
) -> Result<Option<&'a Path>> {
    let is_covered = |path: &Path| packages.iter().any(|package| package.covers(path));
    if changed_code.is_empty() || changed_code.iter().any(|path| is_covered(path)) {
        return Ok(None);
    }
    let manifests = own_paths(tree)?.filter(|path| TOOLCHAINS.iter().any(|toolchain| (toolchain.is_manifest)(path)));
    let roots: BTreeSet<&Path> = manifests.filter_map(Path::parent).collect();
    let belonging = |path: &Path| {
        let root = path.ancestors().find_map(|folder| roots.get(folder));
        (root, Language::of(path).ok_or_else(|| path.extension().map(OsStr::to_owned)))
    };
    let changed: Vec<_> = changed_code.iter().map(|path| belonging(path)).collect();
    let is_unrun =
        |path: &&Path| project.role(path) == Role::Test && !is_covered(path) && !is_within(path, SIDE_FOLDERS);
    Ok(own_paths(tree)?.filter(|path| changed.contains(&belonging(path))).find(is_unrun))
}

fn own_paths(tree: &Tree) -> Result<impl Iterator<Item = &Path>> {
    Ok(tree.paths()?.iter().map(PathBuf::as_path).filter(|path| !is_within(path, FOREIGN_FOLDERS)))
}

struct Finder<'a> {
    tree: &'a Tree,
    project: &'a Project,
    home: Option<&'a Path>,
    paths: Vec<&'a Path>,
}

impl Finder<'_> {
    fn suites(&self) -> Result<Vec<Suite>> {
        let mut suites: Vec<Suite> = Vec::new();
        for toolchain in TOOLCHAINS {
            let manifests = self.paths.iter().filter(|path| (toolchain.is_manifest)(path) && !is_in_sample(path));
            let folders: BTreeSet<&Path> = manifests.filter_map(|path| path.parent()).chain([Path::new("")]).collect();
            for folder in folders.into_iter().rev() {
                let inside =
                    suites.iter().filter(|it| it.language == toolchain.language && it.folder.starts_with(folder));
                let nested = inside.map(|suite| suite.folder.clone()).collect();
                suites.extend(self.suite(toolchain, folder, nested, None)?);
            }
        }
        suites.sort_by(|a, b| a.folder.cmp(&b.folder));
        Ok(suites)
    }

    fn suite(
        &self,
        toolchain: &Toolchain,
        folder: &Path,
        nested: Vec<PathBuf>,
        command: Option<&str>,
    ) -> Result<Option<Suite>> {
        let language = toolchain.language;
        let is_source = |path: &&Path| {
            Language::of(path) == Some(language)
                && path.starts_with(folder)
                && !nested.iter().any(|inner| path.starts_with(inner))
        };
        let sources: Vec<_> = self.paths.iter().copied().filter(is_source).collect();
        let tests = self.main_tests(toolchain, folder, &sources);
        let site = Site { tree: self.tree, folder, home: self.home, command, sources, nested: &nested, tests };
        let runner = (toolchain.detect)(&site)?;
        Ok(runner.map(|runner| Suite { folder: folder.to_owned(), language, nested, runner: runner.into() }))
    }

    /// The tests of examples and tools count only where there are no others, and never in another language's project.
    fn main_tests<'p>(&self, toolchain: &Toolchain, folder: &Path, sources: &[&'p Path]) -> Vec<&'p Path> {
        let tests = sources.iter().copied().filter(|path| self.project.role(path) == Role::Test);
        let (side, main): (Vec<_>, Vec<_>) =
            tests.partition(|path| path.strip_prefix(folder).is_ok_and(|inside| is_within(inside, SIDE_FOLDERS)));
        let claims = |toolchain: &Toolchain| {
            self.paths.iter().any(|path| path.parent() == Some(folder) && (toolchain.is_manifest)(path))
        };
        let is_own = || claims(toolchain) || !TOOLCHAINS.iter().any(claims);
        if main.is_empty() && !side.is_empty() && is_own() { side } else { main }
    }

    /// What a command of the user's starts: the one runner that it names, or else all that the tree has.
    fn kind_of(&self, command: &str) -> Result<Kind> {
        let (folder, rest) = match command.strip_prefix("cd ").and_then(|rest| rest.split_once("&&")) {
            Some((folder, rest)) => (PathBuf::from(script::unquote(folder).trim_start_matches("./")), rest.trim()),
            None => (PathBuf::new(), command),
        };
        let mut named = Vec::new();
        if script::steps(rest).iter().all(|step| step.words[0] != "cd") {
            for toolchain in TOOLCHAINS {
                named.extend(self.suite(toolchain, &folder, Vec::new(), Some(rest))?);
            }
        }
        if named.len() == 1 {
            return Ok(Kind::Detected(named.remove(0)));
        }
        let suites = self.suites()?;
        if suites.is_empty() {
            bail!(
                "`{command}` starts no test runner that is built in; have it write JUnit XML, \
                 and set `junit` in invigilate.toml to a glob for those files"
            );
        }
        Ok(Kind::Wrapping(suites))
    }
}

fn folders_to(file: &Path) -> impl Iterator<Item = &str> {
    file.parent().into_iter().flatten().filter_map(OsStr::to_str)
}

/// Whether a folder on the way to the file is hidden or has one of these names.
fn is_within(file: &Path, names: &[&str]) -> bool {
    folders_to(file).any(|folder| folder.starts_with('.') || names.contains(&folder))
}

fn is_in_sample(file: &Path) -> bool {
    is_within(file, SAMPLE_FOLDERS) || folders_to(file).any(|folder| folder.starts_with('_'))
}

/// Whether the globs of a workspace's members, where `!` excludes, take in `member`.
pub(super) fn is_member<'a>(globs: impl IntoIterator<Item = &'a str>, member: &Path) -> bool {
    let options = glob::MatchOptions { require_literal_separator: true, ..glob::MatchOptions::new() };
    globs.into_iter().fold(false, |taken, glob| {
        let pattern = glob.trim_start_matches('!').trim_start_matches("./").trim_end_matches('/');
        let matches = glob::Pattern::new(pattern).is_ok_and(|pattern| pattern.matches_path_with(member, options));
        if matches { !glob.starts_with('!') } else { taken }
    })
}
