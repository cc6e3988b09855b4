//! The settings of pytest, coverage.py, tox and Python's task runners.

mod coverage;
pub mod plugins;
mod pytest;
mod tox;

use anyhow::Result;

use super::edit::{Objection, edits};
use super::file::SettingsFile;
use super::rules::COMMAND;

/// Where task runners keep the commands that they run.
const TASKS: &[&str] = &["tool.*.scripts.test", "tool.*.tasks.test", "tool.hatch.envs.*.scripts.test", "aliases.test"];

pub fn compare(file: &SettingsFile) -> Result<Vec<Objection>> {
    let documents = file.documents()?;
    let tasks = edits(&documents[0], &documents[1]).into_iter().filter(|edit| edit.is_under(TASKS) && !edit.is_new());
    let mut objections = pytest::compare(file);
    objections.extend(coverage::compare(file));
    objections.extend(tox::compare(documents));
    objections.extend(tasks.map(|edit| edit.objection(&COMMAND)));
    objections.extend(plugins::manifest(file, documents));
    Ok(objections)
}
