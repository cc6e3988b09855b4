//! pytest's settings, from whichever file it takes them.

use std::path::Path;

use crate::project::document::{self, Value};
use crate::project::{Globs, PYTEST_SETTINGS, Role};
use crate::protect::settings::edit::{Edit, Objection, as_ini, entries};
use crate::protect::settings::file::{InForce, SettingsFile};
use crate::protect::settings::rules::CHANGED;
use crate::protect::settings::shell::plain;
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

pub fn compare(file: &SettingsFile) -> Vec<Objection> {
    let nearest = |tree| file.folder().ancestors().find_map(|folder| settings_in(tree, folder));
    let in_force = file.trees.map(|tree| nearest(tree).unwrap_or_default());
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

/// The settings of the first of pytest's files in `folder` that has any.
fn settings_in(tree: &Tree, folder: &Path) -> Option<InForce> {
    PYTEST_SETTINGS.iter().find_map(|(name, place)| {
        let path = folder.join(name);
        let document = document::parse(&path, &tree.read(&path).ok()??.bytes).unwrap_or_default();
        // pytest's own files count even when they are empty.
        let section = document.pointer(place).or(name.contains("pytest").then_some(&Value::Null))?;
        let settings = entries(section).map(|(key, value)| match key.as_str() {
            "addopts" => (key.clone(), arguments(value)),
            _ => (key.clone(), as_ini(value)),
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
