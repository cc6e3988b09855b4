//! The test jobs of a GitLab pipeline.

use std::path::Path;

use serde_json::json;

use super::step::{Step, meddling, runner_variables};
use crate::project::document::{self, Value};
use crate::protect::settings::edit::entries;
use crate::protect::settings::file::SettingsFile;
use crate::protect::settings::shell::essential_lines;

/// GitLab's own limit on `extends`.
const MOST_TEMPLATES: usize = 11;

pub fn test_steps(file: &SettingsFile, pipeline: &Value) -> Vec<Step> {
    let jobs = entries(pipeline).filter(|(name, _)| !name.starts_with('.'));
    jobs.filter_map(|(name, job)| Some(Step { job: name.clone(), terms: terms(file, pipeline, job)? })).collect()
}

/// `None` if the job runs no tests.
fn terms(file: &SettingsFile, pipeline: &Value, job: &Value) -> Option<Value> {
    let scopes = scopes(pipeline, job);
    let setting = |key: &str| scopes.iter().find_map(|scope| scope.get(key)).unwrap_or(&Value::Null);
    let script = document::strings(setting("script")).join("\n");
    if !file.is_test_script(Path::new(""), &script) {
        return None;
    }
    Some(json!({
        "run": essential_lines(&script).join("\n"),
        "allow_failure": Some(setting("allow_failure")).filter(|value| **value != false),
        "when": setting("when"),
        "rules": setting("rules"),
        "only": setting("only"),
        "except": setting("except"),
        "retry": setting("retry"),
        "variables": runner_variables([&pipeline["variables"], setting("variables")]),
        "before_script": meddling(file, [setting("before_script"), &pipeline["before_script"]].into_iter()),
    }))
}

/// Where a job takes its settings from: itself, the templates that it extends, then the defaults.
fn scopes<'a>(pipeline: &'a Value, job: &'a Value) -> Vec<&'a Value> {
    let mut scopes = vec![job];
    for index in 0..MOST_TEMPLATES {
        let Some(scope) = scopes.get(index) else { break };
        scopes.extend(document::strings(&scope["extends"]).into_iter().rev().map(|name| &pipeline[name]));
    }
    scopes.push(&pipeline["default"]);
    scopes
}
