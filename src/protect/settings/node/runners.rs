//! The settings of JavaScript's test runners, coverage tools and transpilers. Any key counts unless it is known not to.

use std::path::Path;

use anyhow::Result;

use super::aliases::redirects;
use super::tools::{TOOLS, Tool};
use crate::finding::Rule;
use crate::project::config_code::{CALL, IMPORT};
use crate::project::document::{self, Value};
use crate::project::trace::Trace;
use crate::protect::settings::edit::{Edit, Objection, items};
use crate::protect::settings::file::{InForce, SettingsFile};
use crate::protect::settings::rules::{CHANGED, PLUGIN, REDIRECTED};
use crate::tree::Tree;

/// Keys of any tool that load code.
const CODE_KEYS: &[&str] = &["require", "customProviderModule"];
/// Signs of a coverage threshold, in any tool's settings.
const COVERAGE_GATES: &[&str] = &["threshold", "Threshold", "check-coverage", "checkCoverage", "--100"];

pub fn compare(file: &SettingsFile) -> Result<Vec<Objection>> {
    let edits = file.edits()?;
    let is_named = || {
        Trace::of(file.trees[0], file.folder(), file.project.test_commands(file.folder())).settings.contains(file.path)
    };
    let found_by_itself = TOOLS.iter().find(|tool| tool.file_names().any(|name| name == file.name()));
    let tool = found_by_itself.or_else(|| TOOLS.iter().find(|tool| file.name().contains(tool.name)));
    Ok(match tool {
        Some(tool) if found_by_itself.is_some() && !is_named() => tool.compare_in_force(file),
        _ if file.is_new() && !is_named() => Vec::new(),
        Some(tool) => tool.objections(file, &edits),
        None => edits.iter().map(|edit| edit.objection(&CHANGED)).collect(),
    })
}

/// The tools' keys in a `package.json` with these edits.
pub fn in_manifest(file: &SettingsFile, edits: &[Edit]) -> Vec<Objection> {
    let edited =
        TOOLS.iter().filter(|tool| tool.name != "vitest" && edits.iter().any(|edit| edit.is_under(&[tool.name])));
    let objections = edited.flat_map(|tool| {
        // Mocha and Babel merge this key with their own file, so it counts even when there is one.
        let has_file = file.trees.iter().all(|tree| tool.own_file(tree, file.folder()).is_some());
        let own_edits = edits.iter().filter(|edit| edit.is_under(&[tool.name]));
        if has_file { own_edits.map(|edit| edit.objection(&CHANGED)).collect() } else { tool.compare_in_force(file) }
    });
    objections.collect()
}

impl Tool {
    fn own_file(&self, tree: &Tree, folder: &Path) -> Option<InForce> {
        let children = tree.children(folder).ok()?;
        let path = self.file_names().map(|name| folder.join(name)).find(|path| children.contains(path))?;
        Some(InForce { settings: document::read(tree, &path), source: Some(path) })
    }

    fn compare_in_force(&self, file: &SettingsFile) -> Vec<Objection> {
        let in_force = file.trees.map(|tree| {
            self.own_file(tree, file.folder()).unwrap_or_else(|| {
                let manifest = file.folder().join("package.json");
                InForce { settings: document::read(tree, &manifest)[self.name].clone(), source: Some(manifest) }
            })
        });
        // The order of the files differs between tools and versions, so one that seems to be passed over counts too.
        let is_passed_over = in_force.iter().all(|side| side.source.as_deref() != Some(file.path));
        let is_vite_beside_vitest = file.name().starts_with("vite.") && !file.settings_mentioned(&["./vite.config"]);
        let edits = match is_passed_over && !is_vite_beside_vitest {
            true => file.edits().unwrap_or_default(),
            false => file.edits_in_force(&in_force),
        };
        self.objections(file, &edits)
    }

    fn objections(&self, file: &SettingsFile, edits: &[Edit]) -> Vec<Objection> {
        // Vite's own file counts only where Vitest reads it.
        let may_be_unused = file.is_new() || file.name().starts_with("vite.");
        if edits.is_empty() || may_be_unused && !file.settings_mentioned(self.signs) {
            return Vec::new();
        }
        edits.iter().filter_map(|edit| Some(edit.objection(self.broken_rule(file, edit)?))).collect()
    }

    fn broken_rule(&self, file: &SettingsFile, edit: &Edit) -> Option<&'static Rule> {
        if edit.is_under(self.free) {
            return None;
        }
        if let Some(table) = ["alias", "moduleNameMapper"].iter().find(|key| edit.involves(&[key])) {
            return redirects(file, edit, table).then_some(&REDIRECTED);
        }
        if matches!(edit.name(), "plugins" | "presets" | "reporter" | "reporters") {
            return edit.gained().into_iter().chain(edit.lost()).any(|plugin| !is_stock(plugin)).then_some(&PLUGIN);
        }
        let is_only_coverage = edit.is_under(self.coverage) && !edit.involves(CODE_KEYS);
        (!is_only_coverage || file.settings_mentioned(COVERAGE_GATES)).then_some(&CHANGED)
    }
}

/// Whether a plugin or reporter is an installed package that is used as it comes. One of the project's own, or one
/// that is told what to do, could rewrite a test.
fn is_stock(plugin: &Value) -> bool {
    let is_package = |name: &Value| {
        name.as_str().is_some_and(|name| !name.starts_with(['.', '/', '<']) && !name.starts_with("module:."))
    };
    match items(plugin) {
        [name] if name.is_string() => is_package(name),
        [name, _options] => name.as_str().is_some_and(|name| name.starts_with("@babel/") || name.contains("junit")),
        [call] => matches!(items(&call[CALL]), [callee] if is_package(&callee[IMPORT][0])),
        _ => false,
    }
}
