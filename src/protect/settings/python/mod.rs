//! The settings of pytest, coverage.py, tox and Python's task runners.

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::commands::{essential_lines, plain};
use super::edit::{Edit, Objection, edits, entries, items};
use super::file::{Both, InForce, SettingsFile, text};
use super::python_plugins;
use super::rules::{CHANGED, COMMAND};
use crate::project::document::{self, Value};
use crate::project::trace::{runs_tests, simple_commands};
use crate::project::{Globs, PYTEST_SETTINGS, Role};
use crate::tree::Tree;

/// pytest's settings that decide no result, whole or by how their names begin.
const FREE_PYTEST_KEYS: &[&str] = &[
    "markers",
    "minversion",
    "console_output_style",
    "cache_dir",
    "junit_",
    "log_cli",
    "log_file",
    "log_date_format",
    "verbosity_",
    "truncation_limit_",
    "strict_markers",
    "strict_config",
    "tmp_path_retention_",
];

/// coverage.py's settings that only shape its reports.
const FREE_COVERAGE_KEYS: &[&str] = &[
    "html",
    "xml",
    "json",
    "lcov",
    "report.show_missing",
    "report.skip_covered",
    "report.skip_empty",
    "report.sort",
    "report.format",
    "run.disable_warnings",
    "run.relative_files",
    "run.parallel",
    "run.core",
];

/// The files that coverage.py looks in, in its order, and how the names of its sections begin in each.
const COVERAGE_SETTINGS: &[(&str, &str)] = &[
    (".coveragerc", ""),
    (".coveragerc.toml", ""),
    ("setup.cfg", "coverage:"),
    ("tox.ini", "coverage:"),
    ("pyproject.toml", ""),
];

/// Where task runners keep the commands that they run.
const TASKS: &[&str] = &["tool.*.scripts.test", "tool.*.tasks.test", "tool.hatch.envs.*.scripts.test", "aliases.test"];

pub fn compare(file: &SettingsFile) -> Result<Vec<Objection>> {
    let documents = file.documents()?;
    let tasks = edits(&documents[0], &documents[1]).into_iter().filter(|edit| edit.is_under(TASKS) && !edit.is_new());
    let mut objections = pytest(file);
    objections.extend(coverage(file));
    objections.extend(tox(documents));
    objections.extend(tasks.map(|edit| edit.objection(&COMMAND)));
    objections.extend(python_plugins::manifest(file, documents));
    Ok(objections)
}

fn pytest(file: &SettingsFile) -> Vec<Objection> {
    let in_force = file
        .trees
        .map(|tree| file.folder().ancestors().find_map(|folder| pytest_settings(tree, folder)).unwrap_or_default());
    let is_free = |edit: &Edit| {
        FREE_PYTEST_KEYS.iter().any(|free| edit.name().starts_with(free)) || states_the_default(file, edit)
    };
    let edits = file.edits_in_force(&in_force).into_iter().filter(|edit| !is_free(edit));
    let mut objections: Vec<_> = edits.map(|edit| edit.within("pytest").objection(&CHANGED)).collect();
    if let [Some(before), Some(after)] = in_force.map(|side| side.source)
        && after == file.path
        && before != after
        && (before.parent() != after.parent() || !objections.is_empty())
    {
        let message = format!("pytest now takes its settings from this file, in place of {}", before.display());
        objections.insert(0, Objection::new(&CHANGED, message));
    }
    objections
}

/// Whether a new `testpaths` or `pythonpath` only spells out where the tests and the code already are.
fn states_the_default(file: &SettingsFile, edit: &Edit) -> bool {
    let folders = document::words(&edit.after);
    let covers_every_test = || {
        let searched = Globs::new(&folders);
        let mut tests = file.existing(file.folder()).filter(|path| file.project.role(path) == Role::Test);
        tests.all(|test| test.strip_prefix(file.folder()).is_ok_and(|test| searched.contains(test)))
    };
    edit.is_new()
        && (edit.name() == "testpaths" && covers_every_test() || edit.name() == "pythonpath" && folders == ["."])
}

fn pytest_settings(tree: &Tree, folder: &Path) -> Option<InForce> {
    PYTEST_SETTINGS.iter().find_map(|(name, place)| {
        let path = folder.join(name);
        let document = document::parse(&path, &tree.read(&path).ok()??.bytes).unwrap_or_default();
        // pytest's own files count even when they are empty.
        let section = document.pointer(place).or(name.contains("pytest").then_some(&Value::Null))?;
        let settings = entries(section).map(|(key, value)| match key.as_str() {
            "addopts" => (key.clone(), arguments(value)),
            _ => (key.clone(), spelling(value)),
        });
        Some(InForce {
            settings: settings.filter(|(key, value)| key != "addopts" || !value.is_empty()).collect(),
            source: Some(path),
        })
    })
}

/// A list of pytest's arguments, or lines of them, as one plain line.
fn arguments(value: &Value) -> String {
    let strings = document::strings(value).into_iter();
    let parts = strings
        .map(|part| if value.is_array() { shell_words::quote(part).into_owned() } else { part.replace('#', "\\#") });
    let command = plain(&format!("pytest {}", parts.collect::<Vec<_>>().join(" ")));
    command["pytest".len()..].trim_start().to_owned()
}

/// A value as it would be written in an INI file, so that it can move between formats.
fn spelling(value: &Value) -> String {
    match value {
        Value::Array(items) => items.iter().map(spelling).collect::<Vec<_>>().join(" "),
        Value::String(word) if matches!(word.as_str(), "True" | "False") => word.to_lowercase(),
        Value::String(_) => document::words(value).join(" "),
        other => other.to_string(),
    }
}

/// Coverage settings decide nothing unless a threshold rests on them, or they load code.
fn coverage(file: &SettingsFile) -> Vec<Objection> {
    let in_force = file.trees.map(|tree| coverage_settings(tree, file.folder()).unwrap_or_default());
    let mut edits = file.edits_in_force(&in_force);
    edits.retain(|edit| {
        edit.is_under(&["run.plugins"])
            || !edit.is_under(FREE_COVERAGE_KEYS) && file.settings_mentioned(&["fail_under", "fail-under"])
    });
    edits.into_iter().map(|edit| edit.within("coverage").objection(&CHANGED)).collect()
}

fn coverage_settings(tree: &Tree, folder: &Path) -> Option<InForce> {
    COVERAGE_SETTINGS.iter().find_map(|(name, prefix)| {
        let path = folder.join(name);
        let is_own_file = name.starts_with(".coveragerc");
        let content = text(tree, &path).filter(|content| is_own_file || content.contains("coverage"))?;
        let document = document::parse(&path, content.as_bytes()).unwrap_or_default();
        let sections = document.pointer("/tool/coverage").or((*name != "pyproject.toml").then_some(&document))?;
        let sections = entries(sections).filter_map(|(section, keys)| {
            let keys: Value = entries(keys).map(|(key, value)| (key.to_lowercase(), spelling(value))).collect();
            Some((section.strip_prefix(prefix)?.trim_start_matches("coverage:"), keys))
        });
        let settings: Value = sections.collect();
        (is_own_file || entries(&settings).next().is_some()).then_some(InForce { source: Some(path), settings })
    })
}

/// Environments are renamed with each Python release, so they are matched by what they do.
fn tox(documents: &Both<Value>) -> Vec<Objection> {
    let [before, after] = documents.each_ref().map(tox_environments);
    let runs_tests = |environment: &Value| environment["commands"] != json!([]);
    let lost = before.iter().filter(|(_, old)| runs_tests(old) && !after.iter().any(|(_, new)| new == old));
    let overriding = after.iter().filter(|(name, new)| {
        let is_python =
            name.trim_start_matches("testenv:").trim_start_matches("py").starts_with(|c: char| c.is_ascii_digit());
        let is_known = before.iter().any(|(_, old)| old == new);
        is_python && !is_known && (new["ignore_outcome"] == true || new["has_commands"] == true && !runs_tests(new))
    });
    let objection =
        |name: &str| Objection::new(&COMMAND, format!("how tox runs the tests in `{name}` changed")).near(name);
    lost.chain(overriding).map(|(name, _)| objection(name)).collect()
}

/// Each of tox's environments, with what decides how it runs the tests.
fn tox_environments(document: &Value) -> Vec<(&str, Value)> {
    let native = document.pointer("/tool/tox").unwrap_or(document);
    let tables = entries(native).filter(|(name, _)| name.starts_with("testenv") || *name == "env_run_base");
    let environments = tables.chain(entries(&native["env"])).map(|(name, table)| {
        let lines = |keys: &[&str]| -> Vec<String> {
            let values = keys.iter().flat_map(|key| items(&table[*key]));
            values.flat_map(|value| essential_lines(&document::strings(value).join(" "))).collect()
        };
        let mut commands = lines(&["commands"]);
        commands.retain(|line| simple_commands(line).iter().any(|words| runs_tests(words)));
        let mut variables = lines(&["setenv", "set_env"]);
        variables.retain(|line| line.contains("PYTEST_") || line.contains("PYTHONPATH"));
        let facts = json!({
            "commands": commands,
            "has_commands": !table["commands"].is_null(),
            "variables": variables,
            "folder": lines(&["changedir", "change_dir"]),
            "platform": table["platform"],
            "ignore_outcome": spelling(&table["ignore_outcome"]) == "true",
        });
        (name.as_str(), facts)
    });
    environments.collect()
}
