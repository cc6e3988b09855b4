//! The test steps of a GitHub workflow or composite action.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::step::{Step, gathered, meddling, runner_variables};
use crate::project::document::{self, Value};
use crate::project::trace::resolve;
use crate::protect::settings::edit::{entries, items};
use crate::protect::settings::file::SettingsFile;
use crate::protect::settings::shell::essential_lines;

pub fn test_steps(file: &SettingsFile, workflow: &Value) -> Vec<Step> {
    // A composite action has its steps under `runs`, and a job that calls a workflow is its own step.
    let jobs = entries(&workflow["jobs"]).chain(entries(workflow).filter(|(key, _)| *key == "runs"));
    let mut found = Vec::new();
    for (name, job) in jobs {
        let steps = items(job.get("steps").unwrap_or(job));
        for (index, step) in steps.iter().enumerate() {
            let placed = Placed { workflow, job, earlier: &steps[..index], step };
            if placed.runs_tests(file) {
                found.push(Step { job: name.clone(), terms: placed.terms(file) });
            }
        }
    }
    found
}

/// A step, with all that is around it.
struct Placed<'a> {
    workflow: &'a Value,
    job: &'a Value,
    earlier: &'a [Value],
    step: &'a Value,
}

impl Placed<'_> {
    fn runs_tests(&self, file: &SettingsFile) -> bool {
        let is_test_script = |script: &Value| script.as_str().is_some_and(|it| file.is_test_script(&self.folder(), it));
        let Some(action) = self.action() else { return is_test_script(&self.step["run"]) };
        let inputs = &self.step["with"];
        action.contains("invigilate")
            || inputs["command"] == "test"
            || is_test_script(&inputs["run"])
            || is_test_script(&inputs["command"])
            || action.starts_with("./") && calls_tests(file, action)
    }

    fn terms(&self, file: &SettingsFile) -> Value {
        let script = self.action().or(self.step["run"].as_str()).unwrap_or_default();
        let tolerances = self.own("continue-on-error").filter(|value| **value != false);
        json!({
            "run": essential_lines(script).join("\n"),
            "with": self.step["with"],
            "if": self.conditions(),
            "continue-on-error": gathered(tolerances.cloned()),
            "shell": self.inherited("shell").filter(|shell| *shell != "bash"),
            "working-directory": self.folder(),
            "env": runner_variables([self.workflow, self.job, self.step].map(|scope| &scope["env"])),
            "ref": self.revisions_checked_out(),
            "steps": meddling(file, self.earlier.iter().map(|step| &step["run"])),
        })
    }

    /// The action that it uses, without the version.
    fn action(&self) -> Option<&str> {
        self.step["uses"].as_str()?.split('@').next()
    }

    fn folder(&self) -> PathBuf {
        resolve(Path::new(""), self.inherited("working-directory").and_then(Value::as_str).unwrap_or_default())
    }

    /// Its own and its job's, and those of the jobs that it waits for.
    fn conditions(&self) -> Value {
        let needed = document::strings(&self.job["needs"]).into_iter().map(|name| &self.workflow["jobs"][name]);
        gathered(self.own("if").chain(needed.filter_map(|job| job.get("if"))).map(condition))
    }

    /// A checkout into a folder of its own is of other code.
    fn revisions_checked_out(&self) -> Value {
        let is_checkout =
            |step: &&Value| step["uses"].as_str().is_some_and(|uses| uses.starts_with("actions/checkout"));
        let inputs = self.earlier.iter().filter(is_checkout).map(|step| &step["with"]);
        gathered(inputs.filter(|inputs| inputs["path"].is_null()).filter_map(|inputs| inputs.get("ref")).cloned())
    }

    /// The values that the job and the step have for `key`.
    fn own(&self, key: &'static str) -> impl Iterator<Item = &Value> {
        [self.job, self.step].into_iter().filter_map(move |scope| scope.get(key))
    }

    fn inherited(&self, key: &str) -> Option<&Value> {
        let scopes = [self.step, &self.job["defaults"]["run"], &self.workflow["defaults"]["run"]];
        scopes.into_iter().find_map(|scope| scope.get(key))
    }
}

/// Whether one of the project's own workflows or actions runs the tests.
fn calls_tests(file: &SettingsFile, action: &str) -> bool {
    let path = resolve(Path::new(""), action);
    [path.join("action.yml"), path.join("action.yaml"), path].iter().any(|path| {
        let called = document::read(file.trees[0], path);
        let mut scripts = document::find_all(&called, "run").into_iter().filter_map(Value::as_str);
        scripts.any(|script| file.is_test_script(Path::new(""), script))
    })
}

/// GitHub reads a condition the same with or without its braces.
fn condition(value: &Value) -> Value {
    let words = document::words(value).into_iter().filter(|word| !matches!(*word, "${{" | "}}"));
    if value.is_string() { words.collect::<Vec<_>>().join(" ").into() } else { value.clone() }
}
