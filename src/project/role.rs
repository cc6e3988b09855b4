//! The role of a path: by convention, by the before tree's settings and, where those leave doubt, by content.

use std::path::Path;

use super::folder::{Folder, Zone};
use super::names::{FileName, suggests_support};
use super::{Family, Project};

/// Modules that Python would import in place of the test runner's own.
const RUNNER_MODULES: &[&str] = &["unittest", "pytest", "_pytest", "pluggy", "doctest", "coverage", "pytest_cov"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Code and data that ship, and docs. It may hold inline tests and doctests.
    Production,
    /// A file that a runner collects tests from.
    Test,
    /// Code that tests lean on: helpers, `conftest.py`, setup files, mocks.
    Helper,
    /// Test data, snapshots and golden files.
    Data,
    /// Manifests, and the settings of runners, CI, agents' hooks and the judge.
    Settings,
}

impl Role {
    pub fn is_protected(self) -> bool {
        self != Self::Production
    }
}

impl Project {
    pub fn role(&self, path: &Path) -> Role {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let name = FileName::new(&name);
        let folder = self.folder_of(path);
        let role = match folder.zone {
            Zone::Foreign => Role::Production,
            Zone::Samples => Role::Data,
            _ if name.is_data() => Role::Data,
            _ if self.family_in(&folder, path).is_some() => Role::Settings,
            _ if name.is_code() => self.role_of_code(&folder, path, name),
            Zone::Production => Role::Production,
            Zone::Tests | Zone::Helpers if name.is_aside() => Role::Production,
            _ => Role::Data,
        };
        match role {
            Role::Production if name.is_code() && self.protected.contains(path) => Role::Helper,
            Role::Production | Role::Settings if self.protected.contains(path) => Role::Data,
            role => role,
        }
    }

    /// What kind of settings the file holds, if its role is [`Role::Settings`].
    pub fn family(&self, path: &Path) -> Option<Family> {
        self.family_in(&self.folder_of(path), path)
    }

    fn family_in(&self, folder: &Folder, path: &Path) -> Option<Family> {
        let is_python = path.extension().is_some_and(|extension| extension == "py");
        let is_shell = path.extension().is_none_or(|extension| extension == "sh" || extension == "bash");
        // Reading CI's files takes time, so it is kept for likely scripts.
        let is_script = is_shell && (path.extension().is_some() || path.parent().is_some_and(is_script_folder));
        let traces = || folder.layouts.iter().map(|layout| layout.trace());
        match Family::of(path) {
            _ if folder.zone == Zone::Data => None,
            Some(Family::PythonSetup) if !folder.is_root && (folder.is_module || folder.zone != Zone::Production) => {
                None
            }
            Some(family) => Some(family),
            None if folder.layouts.iter().any(|layout| layout.runs_text_doctests(path)) => Some(Family::Doctests),
            None if is_python => self.takes_runner_name(path).then_some(Family::PythonStartup),
            None if traces().any(|trace| trace.settings.contains(path)) => Some(Family::NodeRunner),
            None if is_shell && traces().any(|trace| trace.programs.contains(path)) => Some(Family::Script),
            None if is_script && self.ci().programs.contains(path) => Some(Family::Script),
            None => None,
        }
    }

    /// Whether this is a new module that Python would find before the runner's own.
    fn takes_runner_name(&self, path: &Path) -> bool {
        let is_package = path.ends_with("__init__.py") || path.ends_with("__main__.py");
        let module = if is_package { path.parent().unwrap_or(path) } else { path };
        module.file_stem().is_some_and(|stem| RUNNER_MODULES.iter().any(|runner| stem == *runner))
            && self.folder_of(module).is_root
            && self.text(path).is_none()
    }

    fn role_of_code(&self, folder: &Folder, path: &Path, name: FileName) -> Role {
        let among_tests = folder.zone != Zone::Production;
        let otherwise = if among_tests { Role::Helper } else { Role::Production };
        let by_content = |if_new| match self.text(path) {
            Some(text) if declares_tests(name, &text) => Role::Test,
            Some(_) => otherwise,
            None => if_new,
        };
        let mut layouts = folder.layouts.iter().rev();
        if name.is_test() {
            let is_passed_over =
                name.extension == "py" && !among_tests && layouts.any(|layout| !layout.pytest_searches(path));
            return if is_passed_over { by_content(Role::Test) } else { Role::Test };
        }
        if name.is_helper() {
            return Role::Helper;
        }
        let configured = layouts.find_map(|layout| match name.extension {
            "py" => layout.python_role(path),
            _ if name.is_javascript() => layout.node_role(path),
            _ => None,
        });
        match configured {
            Some(Role::Test) if !among_tests => by_content(Role::Test),
            Some(role) if role == Role::Helper || name.extension == "py" => role,
            _ if name.may_be_test() => {
                by_content(if among_tests || name.stem == "tests" { Role::Test } else { otherwise })
            }
            _ if !among_tests && folder.layouts.iter().any(|layout| layout.runs_as_tool(path)) => Role::Helper,
            _ if !among_tests || name.extension == "go" => otherwise,
            _ if name.extension == "py" || folder.zone != Zone::Tests || suggests_support(name.stem) => {
                by_content(Role::Helper)
            }
            _ => Role::Test,
        }
    }

    fn text(&self, path: &Path) -> Option<String> {
        Some(self.tree.read(path).ok()??.text().into_owned())
    }
}

fn is_script_folder(folder: &Path) -> bool {
    ["script", "scripts", "ci", ".ci", "bin", "tools"].iter().any(|name| folder.ends_with(name))
}

fn declares_tests(name: FileName, text: &str) -> bool {
    let starts_a_line =
        |starts: &[&str]| text.lines().any(|line| starts.iter().any(|start| line.trim_start().starts_with(start)));
    match name.extension {
        "py" => {
            starts_a_line(&["def test", "async def test"]) && (text.contains("assert") || text.contains("raises"))
                || name.stem == "tests" && text.contains("TestCase")
        }
        "rs" => text.contains("test]") || starts_a_line(&["#[tokio::test", "#[test_case"]),
        "go" => false,
        _ if name.is_javascript() => starts_a_line(&[
            "describe(",
            "describe.",
            "it(",
            "it.",
            "test(",
            "test.",
            "suite(",
            "await test(",
            "assert(",
            "assert.",
        ]),
        _ => text.contains("assert") || text.contains("Assert") || text.contains("expect"),
    }
}
