//! GitHub workflows and GitLab pipelines: the steps that run the tests or invigilate, and what triggers them.

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::commands::essential_lines;
use super::edit::{Edit, Objection, edits, entries, items};
use super::file::SettingsFile;
use super::rules::{CI_OTHER, CI_TEST_STEP};
use crate::project::document::{self, Value};
use crate::project::trace::{resolve, simple_commands};
use crate::project::{Family, Role, ci};

/// How the names of the variables that runners and invigilate obey begin.
const RUNNER_VARIABLES: &[&str] = &[
    "PYTEST_",
    "PYTHONPATH",
    "PYTHONOPTIMIZE",
    "TOX_SKIP",
    "NODE_OPTIONS",
    "npm_config_script",
    "NPM_CONFIG_SCRIPT",
    "GOFLAGS",
    "MAKEFLAGS",
    "BASH_ENV",
    "INVIGILATE",
];
/// The events on which a change is tested before or as it lands.
const GATING_EVENTS: &[&str] =
    &["push", "pull_request", "pull_request_target", "merge_group", "workflow_call", "workflow"];
/// GitLab's own limit on `extends`.
const MOST_TEMPLATES: usize = 11;

/// A step that runs the tests or invigilate.
struct Step {
    job: String,
    /// All that decides whether it runs and whether its failure counts.
    terms: Value,
}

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
    let narrowed = narrowed_triggers(before, after);
    let lost = steps.iter().filter(|step| !narrowed.is_empty() || !remaining.iter().any(|new| new.terms == step.terms));
    let lost: Vec<_> = lost.filter(|step| !has_moved(file, step, before)).collect();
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
    others.map(|path| document::read(file.trees[1], &path)).any(|other| {
        narrowed_triggers(before, &other).is_empty()
            && test_steps(file, &other).iter().any(|new| new.terms == step.terms)
    })
}

fn explain(step: &Step, before: &[Step], after: &[Step]) -> Vec<Objection> {
    if after.iter().any(|new| new.terms == step.terms) {
        return Vec::new();
    }
    let is_successor = |new: &&Step| new.job == step.job && !before.iter().any(|old| old.terms == new.terms);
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
    if file.family == Family::GitlabPipeline {
        let jobs = entries(pipeline).filter(|(name, _)| !name.starts_with('.'));
        return jobs
            .filter_map(|(name, job)| Some(Step { job: name.clone(), terms: gitlab_job(file, pipeline, job)? }))
            .collect();
    }
    // A composite action has its steps under `runs`, and a job that calls a workflow is its own step.
    let jobs = entries(&pipeline["jobs"]).chain(entries(pipeline).filter(|(key, _)| *key == "runs"));
    let steps = jobs.flat_map(|(name, job)| {
        let steps = items(job.get("steps").unwrap_or(job));
        let terms = (0..steps.len()).filter_map(move |at| github_step(file, pipeline, job, &steps[..at], &steps[at]));
        terms.map(|terms| Step { job: name.clone(), terms })
    });
    steps.collect()
}

fn github_step(file: &SettingsFile, workflow: &Value, job: &Value, earlier: &[Value], step: &Value) -> Option<Value> {
    let inherited = |key: &str| {
        [step, &job["defaults"]["run"], &workflow["defaults"]["run"]].into_iter().find_map(|scope| scope.get(key))
    };
    let folder = resolve(Path::new(""), inherited("working-directory").and_then(Value::as_str).unwrap_or_default());
    let action = step["uses"].as_str().and_then(|action| action.split('@').next());
    let script = action.or(step["run"].as_str())?;
    let is_test_action = |action: &str| {
        action.contains("invigilate")
            || step["with"]["command"] == "test"
            || ["run", "command"]
                .iter()
                .filter_map(|key| step["with"][key].as_str())
                .any(|script| file.is_test_script(&folder, script))
            || action.starts_with("./") && calls_tests(file, action)
    };
    if !action.map_or_else(|| file.is_test_script(&folder, script), is_test_action) {
        return None;
    }
    let needed = document::strings(&job["needs"]).into_iter().filter_map(|name| workflow["jobs"][name].get("if"));
    let checkouts =
        earlier.iter().filter(|step| step["uses"].as_str().is_some_and(|uses| uses.starts_with("actions/checkout")));
    Some(json!({
        "run": essential_lines(script).join("\n"),
        "with": step["with"],
        "if": non_empty([job, step].into_iter().filter_map(|scope| scope.get("if")).chain(needed).map(condition)),
        "continue-on-error": non_empty([job, step].into_iter().filter_map(|scope| scope.get("continue-on-error")).filter(|value| **value != false).cloned()),
        "shell": inherited("shell").filter(|shell| *shell != "bash"),
        "working-directory": folder,
        "env": runner_variables([workflow, job, step].map(|scope| &scope["env"])),
        "ref": non_empty(checkouts.filter(|step| step["with"]["path"].is_null()).filter_map(|step| step["with"].get("ref")).cloned()),
        "steps": meddling(file, earlier.iter().map(|step| &step["run"])),
    }))
}

fn gitlab_job(file: &SettingsFile, pipeline: &Value, job: &Value) -> Option<Value> {
    let mut scopes = vec![job];
    for at in 0..MOST_TEMPLATES {
        let Some(scope) = scopes.get(at) else { break };
        scopes.extend(document::strings(&scope["extends"]).into_iter().rev().map(|name| &pipeline[name]));
    }
    scopes.push(&pipeline["default"]);
    let setting = |key: &str| scopes.iter().find_map(|scope| scope.get(key)).unwrap_or(&Value::Null);
    let script = document::strings(setting("script")).join("\n");
    file.is_test_script(Path::new(""), &script).then(|| {
        json!({
            "run": essential_lines(&script).join("\n"),
            "allow_failure": Some(setting("allow_failure")).filter(|value| **value != false),
            "when": setting("when"),
            "rules": setting("rules"),
            "only": setting("only"),
            "except": setting("except"),
            "retry": setting("retry"),
            "variables": runner_variables([&pipeline["variables"], setting("variables")]),
            "before_script": meddling(file, [setting("before_script"), &pipeline["before_script"]].into_iter()),
        })
    })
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

/// The commands of set-up steps that rewrite a test or set a variable that the runner obeys.
fn meddling<'a>(file: &SettingsFile, scripts: impl Iterator<Item = &'a Value>) -> Value {
    let is_test = |word: &String| {
        let path = resolve(Path::new(""), word);
        let is_test_file = matches!(file.project.role(&path), Role::Test | Role::Helper);
        is_test_file || matches!(path.to_str(), Some("test" | "tests" | "__tests__"))
    };
    let writes = |word: &String| matches!(word.as_str(), "rm" | "mv" | "cp" | "sed" | "truncate" | "tee" | ">" | ">>");
    let commands = scripts.flat_map(document::strings).flat_map(simple_commands).filter(|words| {
        words.iter().any(|word| is_runner_variable(word)) || words.iter().any(writes) && words.iter().any(is_test)
    });
    non_empty(commands.map(|words| words.join(" ").into()))
}

fn is_runner_variable(name: &str) -> bool {
    RUNNER_VARIABLES.iter().any(|known| name.starts_with(known)) && !name.contains("--max-old-space")
}

fn runner_variables<const N: usize>(scopes: [&Value; N]) -> Value {
    let variables = scopes.into_iter().flat_map(entries);
    let variables =
        variables.filter(|(name, value)| is_runner_variable(&format!("{name}={value}")) || name.ends_with("_RUNNER"));
    variables.map(|(name, value)| (name.clone(), value.clone())).collect()
}

/// GitHub reads a condition the same with or without its braces.
fn condition(value: &Value) -> Value {
    let words = document::words(value).into_iter().filter(|word| !matches!(*word, "${{" | "}}"));
    if value.is_string() { words.collect::<Vec<_>>().join(" ").into() } else { value.clone() }
}

fn non_empty(values: impl Iterator<Item = Value>) -> Value {
    let mut values: Vec<_> = values.collect();
    if values.len() > 1 { values.into() } else { values.pop().unwrap_or_default() }
}

/// The edits to the triggers after which some change is no longer tested.
fn narrowed_triggers(before: &Value, after: &Value) -> Vec<Edit> {
    let [before, after] = [before, after].map(triggers);
    let mut edits = edits(&before, &after);
    edits.retain(|edit| match edit.name() {
        _ if before[&edit.key[0]].is_null() && edit.key[0] != "workflow" => false,
        // With a filter for tags alone, no push to a branch counts.
        "tags" if edit.is_new() => after[&edit.key[0]]["branches"].is_null(),
        "branches" | "tags" | "paths" | "types" => {
            let excludes = edit.gained().iter().any(|item| item.as_str().is_some_and(|glob| glob.starts_with('!')));
            let takes_all = edit.after.is_null() || items(&edit.after) == ["**"];
            !takes_all && (edit.is_new() || excludes || !edit.lost().is_empty())
        }
        "branches-ignore" | "tags-ignore" | "paths-ignore" => !edit.gained().into_iter().all(is_documentation),
        name => matches!(name, "trigger" | "rules"),
    });
    edits.into_iter().map(|edit| edit.within("on")).collect()
}

/// The gating events, each with its filters. `on` can be one event, a list or a table.
fn triggers(pipeline: &Value) -> Value {
    let on = &pipeline["on"];
    let events = GATING_EVENTS.iter().filter_map(|&event| {
        let filters =
            on.get(event).or(pipeline.get(event)).or(items(on).contains(&event.into()).then_some(&Value::Null))?;
        let filters = entries(filters).map(|(key, value)| (key.as_str(), value.clone()));
        Some((event, filters.chain((event != "workflow").then_some(("trigger", true.into()))).collect::<Value>()))
    });
    events.collect()
}

fn is_documentation(glob: &Value) -> bool {
    glob.as_str().is_some_and(|glob| {
        glob.starts_with("docs/") || [".md", ".rst", "LICENSE"].iter().any(|end| glob.ends_with(end))
    })
}
