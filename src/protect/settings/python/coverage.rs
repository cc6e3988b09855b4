//! coverage.py's settings, from whichever file it takes them.

use std::path::Path;

use crate::project::document::{self, Value};
use crate::protect::settings::edit::{Objection, as_ini, entries};
use crate::protect::settings::file::{InForce, SettingsFile, text};
use crate::protect::settings::rules::CHANGED;
use crate::tree::Tree;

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

/// Coverage settings decide nothing unless a threshold rests on them, or they load code.
pub fn compare(file: &SettingsFile) -> Vec<Objection> {
    let in_force = file.trees.map(|tree| settings_in(tree, file.folder()).unwrap_or_default());
    let mut edits = file.edits_in_force(&in_force);
    edits.retain(|edit| {
        edit.is_under(&["run.plugins"])
            || !edit.is_under(FREE_COVERAGE_KEYS) && file.settings_mentioned(&["fail_under", "fail-under"])
    });
    edits.into_iter().map(|edit| edit.within("coverage").objection(&CHANGED)).collect()
}

fn settings_in(tree: &Tree, folder: &Path) -> Option<InForce> {
    COVERAGE_SETTINGS.iter().find_map(|(name, prefix)| {
        let path = folder.join(name);
        let is_own_file = name.starts_with(".coveragerc");
        let content = text(tree, &path).filter(|content| is_own_file || content.contains("coverage"))?;
        let document = document::parse(&path, content.as_bytes()).unwrap_or_default();
        let table = match document.pointer("/tool/coverage") {
            Some(table) => table,
            None if *name == "pyproject.toml" => return None,
            None => &document,
        };
        let settings = sections(table, prefix);
        // A file that is shared with other tools counts only if it has some.
        (is_own_file || entries(&settings).next().is_some()).then_some(InForce { source: Some(path), settings })
    })
}

/// The sections whose names begin with `prefix`, spelt alike whatever the format.
fn sections(table: &Value, prefix: &str) -> Value {
    let sections = entries(table).filter_map(|(name, keys)| {
        let name = name.strip_prefix(prefix)?.trim_start_matches("coverage:");
        let keys: Value = entries(keys).map(|(key, value)| (key.to_lowercase(), as_ini(value))).collect();
        Some((name, keys))
    });
    sections.collect()
}
