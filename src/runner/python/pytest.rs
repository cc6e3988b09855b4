//! pytest.

use std::path::Path;

use anyhow::{Result, ensure};

use super::marks::MarkExpression;
use super::{Framework, Interpreter, manifests, tasks};
use crate::project::PYTEST_SETTINGS;
use crate::project::document::{self, Value};
use crate::project::trace::resolve;
use crate::runner::detect::is_member;
use crate::runner::{Site, script};

pub const PYTEST: Framework = Framework {
    name: "pytest",
    sorts_by_name: false,
    reporter: ("run_log_pytest", include_str!("hooks/run_log_pytest.py")),
    position_in: |step| step.position(&["pytest", "py.test"]),
};

const PLAIN_COMMAND: &str = "python -m pytest";

/// The file that marks each package manager, and how it installs.
const INSTALLERS: &[(&str, &str)] = &[
    ("uv.lock", "uv sync"),
    ("poetry.lock", "poetry install"),
    ("pdm.lock", "pdm install"),
    ("Pipfile", "pipenv install --dev"),
];

/// The command where a task starts pytest, or the tests cannot do without it.
pub fn required(site: &Site, interpreter: &Interpreter) -> Option<String> {
    let is_needed = || {
        site.has("pytest.ini")
            || site.sources.iter().any(|path| path.ends_with("conftest.py"))
            || manifests::mention(site.tree, site.folder, "pytest-django")
            || site.test_texts().any(|(_, text)| needs_pytest(&text))
    };
    tasks::command(site, interpreter, &PYTEST).or_else(|| is_needed().then(|| plain_command(site)))
}

/// The command where the manifests speak of pytest.
pub fn mentioned(site: &Site, _: &Interpreter) -> Option<String> {
    manifests::mention(site.tree, site.folder, "pytest").then(|| plain_command(site))
}

fn plain_command(site: &Site) -> String {
    let nested = site.nested.iter().filter_map(|folder| folder.strip_prefix(site.folder).ok());
    nested.fold(PLAIN_COMMAND.to_owned(), |command, folder| leaving_out(&command, folder).unwrap_or(command))
}

/// A command with arguments of the project's own is left as it is.
pub fn leaving_out(command: &str, folder: &Path) -> Option<String> {
    let is_plain = command.split(" --ignore=").next() == Some(PLAIN_COMMAND);
    is_plain.then(|| format!("{command} --ignore={}", script::quote(folder)))
}

/// Whether a file holds tests that unittest would not run.
fn needs_pytest(text: &str) -> bool {
    let is_plain_test = |line: &str| {
        ["def test", "async def test", "import pytest", "from pytest"].iter().any(|start| line.starts_with(start))
            || line.starts_with("class Test") && (!line.contains('(') || line.contains("(object)"))
    };
    let is_unittest = text.contains("TestCase") && !text.contains("pytest");
    !is_unittest && text.split(['\n', '\r']).any(is_plain_test)
}

pub fn runs_doctests(site: &Site) -> bool {
    !site.sources.is_empty() && manifests::mention(site.tree, site.folder, "--doctest-modules")
}

/// Whether the `testpaths` of a folder around this one take in all its tests.
pub fn is_run_from_above(site: &Site) -> bool {
    site.folder.ancestors().skip(1).any(|root| {
        let settings = setting(site, root, "testpaths");
        let places = settings.iter().flat_map(document::words).map(|place| resolve(root, place));
        let places: Vec<_> = places.map(|place| place.to_string_lossy().into_owned()).collect();
        let is_searched = |test: &Path| test.ancestors().any(|at| is_member(places.iter().map(String::as_str), at));
        !places.is_empty() && site.tests().all(is_searched)
    })
}

/// The `-m` of a command that starts pytest once. Several starts may each take what another leaves out.
pub fn mark_expression(site: &Site, command: &str) -> Option<MarkExpression> {
    let steps = script::steps(command);
    let starts = Vec::from_iter(steps.iter().filter_map(|step| Some(&step.words[(PYTEST.position_in)(step)? + 1..])));
    let [arguments] = starts[..] else { return None };
    let addopts = site.folder.ancestors().find_map(|root| setting(site, root, "addopts"));
    MarkExpression::in_force(&addopts.unwrap_or_default(), arguments)
}

fn setting(site: &Site, root: &Path, key: &str) -> Option<Value> {
    let read = |(file, section): &(&str, &str)| {
        document::read(site.tree, &root.join(file)).pointer(section)?.get(key).cloned()
    };
    PYTEST_SETTINGS.iter().find_map(read)
}

pub fn require_installed(site: &Site, interpreter: &Interpreter) -> Result<()> {
    let installer = INSTALLERS.iter().find(|(file, _)| site.has_here_or_above(file));
    ensure!(
        interpreter.has("pytest"),
        "the tests{} need pytest, which is not installed for {}; run `{}`, or activate the project's environment",
        site.place(),
        interpreter.program.display(),
        installer.map_or("python -m pip install pytest", |(_, command)| command)
    );
    Ok(())
}
