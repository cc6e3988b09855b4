//! GitHub workflows and GitLab pipelines: the steps that run the tests or invigilate, and what triggers them.

mod github;
mod gitlab;
mod step;
mod triggers;

use std::path::Path;

use anyhow::Result;

use super::edit::{Objection, edits};
use super::file::SettingsFile;
use super::rules::{CI_OTHER, CI_TEST_STEP};
use crate::project::document::{self, Value};
use crate::project::{Family, ci};
use step::Step;

pub fn compare(file: &SettingsFile) -> Result<Vec<Objection>> {
    let [before, after] = match file.documents() {
        Ok(documents) => documents,
        Err(_) if !may_run_tests(file) => return Ok(Vec::new()),
        Err(error) => return Err(error),
    };
    let steps = test_steps(file, before);
    if steps.is_empty() || before == after {
        return Ok(Vec::new());
    }
    let remaining = test_steps(file, after);
    let narrowed = triggers::narrowed(before, after);
    let is_kept = |step: &Step| narrowed.is_empty() && step.is_among(&remaining) || has_moved(file, step, before);
    let lost: Vec<_> = steps.iter().filter(|step| !is_kept(step)).collect();
    if lost.is_empty() {
        return Ok(vec![Objection::new(&CI_OTHER, "this file runs the tests and changed, though not its test steps")]);
    }
    let mut objections: Vec<_> = lost.iter().flat_map(|step| explain(step, &steps, &remaining)).collect();
    if !remaining.is_empty() {
        objections.extend(narrowed.iter().map(|edit| edit.objection(&CI_TEST_STEP)));
    }
    Ok(objections)
}

/// Reads the earlier version as if it were all commands, for want of its keys.
fn may_run_tests(file: &SettingsFile) -> bool {
    let text = &file.texts[0];
    file.is_test_script(Path::new(""), text) || text.contains("invigilate") || text.contains("uses: ./")
}

/// Whether another workflow now has the same step, on no fewer triggers.
fn has_moved(file: &SettingsFile, step: &Step, before: &Value) -> bool {
    let others = ci::files(file.trees[1]).into_iter().filter(|path| path != file.path);
    others
        .map(|path| document::read(file.trees[1], &path))
        .any(|other| triggers::narrowed(before, &other).is_empty() && step.is_among(&test_steps(file, &other)))
}

/// Says how a step changed, or that it is gone.
fn explain(step: &Step, before: &[Step], after: &[Step]) -> Vec<Objection> {
    if step.is_among(after) {
        return Vec::new();
    }
    let is_successor = |new: &&Step| new.job == step.job && !new.is_among(before);
    let Some(successor) = after.iter().find(is_successor) else {
        let message = format!("job `{}` no longer runs `{}`", step.job, document::words(&step.terms["run"]).join(" "));
        return vec![Objection::new(&CI_TEST_STEP, message).near(&step.job)];
    };
    edits(&step.terms, &successor.terms)
        .into_iter()
        .map(|edit| edit.within(&step.job).objection(&CI_TEST_STEP))
        .collect()
}

fn test_steps(file: &SettingsFile, pipeline: &Value) -> Vec<Step> {
    match file.family {
        Family::GitlabPipeline => gitlab::test_steps(file, pipeline),
        _ => github::test_steps(file, pipeline),
    }
}
