//! `invigilate.toml`, and the hooks through which agents call invigilate.

use anyhow::Result;
use serde_json::json;

use super::edit::{Edit, Objection, edits, entries, items};
use super::file::SettingsFile;
use super::rules::JUDGE;
use crate::project::document::{self, Format, Value};

/// Keys that switch an agent's hooks off, each with the value that does it.
const SWITCHES: &[(&str, bool)] = &[
    ("disableAllHooks", true),
    ("allowManagedHooksOnly", true),
    ("hooksConfig.enabled", false),
    ("hooks.enabled", false),
    ("tools.enableHooks", false),
    ("features.hooks", false),
    ("features.codex_hooks", false),
];

pub fn own_settings(file: &SettingsFile) -> Result<Vec<Objection>> {
    let only_tightens = |edit: &Edit| match edit.key.first().map_or("", String::as_str) {
        "strict" => edit.after == true,
        "gates" | "protected" => edit.lost().is_empty(),
        _ => false,
    };
    Ok(file.edits()?.iter().filter(|edit| !only_tightens(edit)).map(|edit| edit.objection(&JUDGE)).collect())
}

pub fn hooks(file: &SettingsFile) -> Result<Vec<Objection>> {
    if Format::of(file.path).is_none() {
        let objection = Objection::new(&JUDGE, "the plugin that calls invigilate was changed or removed");
        return Ok(if file.is_new() { Vec::new() } else { vec![objection] });
    }
    let [before, after] = file.documents()?;
    let kept = our_hooks(after);
    let lost = our_hooks(before).into_iter().filter(|hook| !kept.contains(hook));
    let lost = lost.map(|(event, _)| {
        Objection::new(&JUDGE, format!("invigilate's `{event}` hook was changed or removed")).near(event)
    });
    let switched = edits(before, after).into_iter().filter(switches_hooks_off).map(|edit| edit.objection(&JUDGE));
    Ok(lost.chain(switched).collect())
}

/// Each handler that calls invigilate, with its event and matcher. Agents nest handlers under a matcher or list them flat.
fn our_hooks(settings: &Value) -> Vec<(&str, Value)> {
    let mut hooks = Vec::new();
    for (event, groups) in entries(&settings["hooks"]) {
        for group in items(groups) {
            let handlers = items(group.get("hooks").unwrap_or(group)).iter().filter(|handler| is_ours(handler));
            hooks.extend(
                handlers.map(|handler| (event.as_str(), json!([settings["version"], group["matcher"], handler]))),
            );
        }
    }
    hooks
}

fn is_ours(value: &Value) -> bool {
    document::strings(value).iter().any(|text| text.contains("invigilate"))
}

fn switches_hooks_off(edit: &Edit) -> bool {
    SWITCHES.iter().any(|(key, off)| edit.is_under(&[key]) && edit.after == *off)
        || edit.name() == "disabled" && edit.gained().into_iter().any(is_ours)
        || edit.is_under(&["env"]) && (edit.name() == "PATH" || edit.name().starts_with("INVIGILATE"))
}
