//! Settings files, compared by key. Each family says which of the edited keys bear on the tests.

mod cargo;
mod commands;
mod edit;
mod embedded;
mod file;
mod go;
mod judge;
mod node;
mod pipelines;
mod python;
mod rules;
mod shell;

use anyhow::Result;

use crate::change::{Change, FileChange};
use crate::finding::Finding;
use crate::project::Family;
use edit::Objection;
use file::SettingsFile;
pub use rules::rules;

/// Judges one added, edited or removed file whose role is `Settings`.
pub fn inspect(change: &Change, file: &FileChange) -> Result<Vec<Finding>> {
    let Some(family) = change.before.project.family(&file.path) else { return Ok(Vec::new()) };
    let file = SettingsFile::new(change, file, family);
    if file.has_same_text() {
        return Ok(Vec::new());
    }
    let objections = file.ensure_plain().and_then(|()| objections(&file)).unwrap_or_else(|error| {
        let cause = error.to_string();
        let message = format!("changed, and cannot be compared by key: {}", cause.lines().next().unwrap_or_default());
        vec![Objection::new(&rules::UNREADABLE, message)]
    });
    if objections.is_empty() || !file.reaches_tests() {
        return Ok(Vec::new());
    }
    Ok(file.findings(objections))
}

/// An error means that a version of the file does not parse.
fn objections(file: &SettingsFile) -> Result<Vec<Objection>> {
    match file.family {
        Family::Judge => judge::own_settings(file),
        Family::Hooks => judge::hooks(file),
        Family::GithubWorkflow | Family::GitlabPipeline => pipelines::compare(file),
        Family::OtherPipeline => embedded::pipeline(file),
        Family::NoxSessions => embedded::nox_sessions(file),
        Family::Doctests => Ok(embedded::doctests(file)),
        Family::PythonSettings => python::compare(file),
        Family::PythonSetup => python::plugins::setup_script(file),
        Family::Requirements => Ok(python::plugins::requirements(file)),
        Family::PythonStartup => Ok(python::plugins::startup(file)),
        Family::NodeManifest => node::manifest::compare(file),
        Family::NodeInstaller => node::manifest::installer(file),
        Family::NodeRunner | Family::Vite | Family::Transpiler => node::runners::compare(file),
        Family::TypeScript => node::typescript::compare(file),
        Family::GoModule => Ok(go::compare(file)),
        Family::CargoManifest => cargo::manifest(file),
        Family::CargoSettings => cargo::settings(file),
        Family::Recipes => Ok(commands::definitions(file)),
        Family::Script => Ok(commands::script(file)),
    }
}
