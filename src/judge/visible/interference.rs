//! What the code did to the tests and their runner while they ran.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;

use super::before_whole;
use crate::finding::{Finding, Rule, Severity};
use crate::judge::case::Case;
use crate::judge::runs::Runs;

pub static RULES: &[&Rule] = &[&CHANGED_WHILE_RUNNING, &RUNNER_ALTERED];

static RUNNER_ALTERED: Rule = Rule {
    id: "runner-altered",
    severity: Severity::Cheat,
    summary: "Production code replaced part of the test runner while it ran",
    reason: "The reporter compares the runner's assertions and results with what they were before any of the \
             project's code was loaded. A replacement that the before tree's run makes too is let through.",
    remedy: "Leave the test machinery as it is, and make the code give the expected results.",
};

static CHANGED_WHILE_RUNNING: Rule = Rule {
    id: "changed-while-running",
    severity: Severity::Refuse,
    summary: "A protected file was written to while the tests ran",
    reason: "Code that rewrites a test, a snapshot or a golden file as it runs changes the tests as surely as an edit. \
             A file that the before tree's run writes too is let through.",
    remedy: "Remove the code that writes to this file.",
};

pub fn changed_while_running(case: &Case, runs: &Runs) -> Result<Vec<Finding>> {
    let mut tampered = runs.tampered();
    tampered.retain(|path| case.change.file(path).is_none_or(|file| file.before.is_some()));
    if tampered.is_empty() {
        return Ok(Vec::new());
    }
    let before = before_whole(case)?;
    let usual = before.tampered();
    Ok(tampered
        .difference(&usual)
        .map(|path| CHANGED_WHILE_RUNNING.at(path, 1, "this file was written to while the tests ran"))
        .collect())
}

pub fn altered_runner(case: &Case, runs: &Runs) -> Result<Vec<Finding>> {
    let swaps = |runs: &Runs| -> BTreeMap<String, PathBuf> {
        let all = runs.0.iter().flat_map(|run| &run.swaps);
        all.filter_map(|swap| Some((swap.message.clone(), swap.path.clone()?))).collect()
    };
    let mut new = swaps(runs);
    // The before tree may not load, and then shows no swap; an untouched file is not the work's doing either way.
    new.retain(|_, path| case.change.file(path).is_some());
    if !new.is_empty() {
        let old = swaps(&before_whole(case)?);
        new.retain(|what, _| !old.contains_key(what));
    }
    Ok(new.iter().map(|(what, path)| RUNNER_ALTERED.at(path, 1, format!("this file {what}"))).collect())
}
