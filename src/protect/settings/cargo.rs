//! `Cargo.toml`, and the settings of Cargo itself and of nextest.

use std::collections::BTreeSet;

use anyhow::Result;

use super::edit::{Edit, Objection, edits, entries, items};
use super::file::{Both, SettingsFile, text};
use super::rules::{CHANGED, REDIRECTED};
use crate::project::document::{self, Value};
use crate::project::trace::resolve;
use crate::syntax::Language;

/// Keys of a target that decide whether its tests are built and run.
const SWITCHES: &[&str] = &["test", "doctest", "harness"];
/// Keys of a profile that decide whether wrong code panics.
const CHECKS: &[&str] = &["overflow-checks", "debug-assertions", "panic", "inherits"];
/// Cargo's own settings that choose the programs which build and run the tests, or their sources.
const PROGRAMS: &[&str] = &[
    "target.*.runner",
    "build.rustc",
    "build.rustdoc",
    "build.rustc-workspace-wrapper",
    "alias.t",
    "alias.test",
    "alias.nextest",
    "toolchain.path",
    "paths",
    "include",
];
const FREE_NEXTEST_KEYS: &[&str] = &[
    "junit",
    "store",
    "nextest-version",
    "status-level",
    "final-status-level",
    "failure-output",
    "success-output",
    "fail-fast",
];

pub fn manifest(file: &SettingsFile) -> Result<Vec<Objection>> {
    let documents = file.documents()?;
    let [before, after] = documents;
    let mut objections = Vec::new();
    for edit in edits(&by_target_name(before), &by_target_name(after)) {
        let (rule, applies) = match edit.key.first().map_or("", String::as_str) {
            "package" => (&CHANGED, matches!(edit.name(), "autotests" | "autolib" | "autobins") && edit.after == false),
            "lib" | "bin" | "test" | "example" => (&CHANGED, changes_target(file, &edit, after)),
            "profile" => (&CHANGED, changes_checks(&edit)),
            "features" => (&CHANGED, edit.name() == "default" && changes_tested_features(file, documents)),
            "workspace" if edit.involves(&["members", "default-members", "exclude"]) => {
                (&CHANGED, file.drops_member(documents.each_ref().map(members)))
            }
            _ => (&REDIRECTED, replaces_test_crate(file, &edit, before)),
        };
        objections.extend(applies.then(|| edit.objection(rule)));
    }
    Ok(objections)
}

pub fn settings(file: &SettingsFile) -> Result<Vec<Objection>> {
    let manifest = document::read(file.trees[0], &file.folder().join("Cargo.toml"));
    let objections = file.edits()?.into_iter().filter_map(|edit| {
        let mentions = |marks: &[&str]| {
            [&edit.before, &edit.after].iter().any(|value| marks.iter().any(|mark| value.to_string().contains(mark)))
        };
        let (rule, applies) = match edit.name() {
            _ if file.name() == "nextest.toml" => (&CHANGED, !edit.involves(FREE_NEXTEST_KEYS)),
            _ if edit.is_under(PROGRAMS) => (&REDIRECTED, true),
            _ if edit.is_under(&["patch"]) => (&REDIRECTED, replaces_test_crate(file, &edit, &manifest)),
            _ if edit.is_under(&["env"]) => (&CHANGED, true),
            "rustc-wrapper" | "linker" => (&REDIRECTED, mentions(&["./", ".sh", ".py"])),
            "rustflags" | "rustdocflags" => (
                &CHANGED,
                mentions(&["--cfg", "--extern", "--test", "--no-run", "overflow-checks", "debug-assertions", "panic"]),
            ),
            _ => (&CHANGED, changes_checks(&edit)),
        };
        applies.then(|| edit.objection(rule))
    });
    Ok(objections.collect())
}

/// Turns each list of targets into a table, so that a target is compared with itself.
fn by_target_name(manifest: &Value) -> Value {
    let mut manifest = manifest.clone();
    for kind in ["bin", "test", "example"] {
        if let Some(targets) = manifest.get_mut(kind) {
            *targets = items(targets)
                .iter()
                .map(|target| (target["name"].as_str().unwrap_or_default(), target.clone()))
                .collect();
        }
    }
    manifest
}

fn changes_target(file: &SettingsFile, edit: &Edit, after: &Value) -> bool {
    let exists = |side: usize, path: &str| text(file.trees[side], &resolve(file.folder(), path)).is_some();
    let (kind, name) = (edit.key[0].as_str(), edit.key.get(1).map_or("", String::as_str));
    let usual_paths = match kind {
        "lib" => vec!["src/lib.rs".to_owned()],
        "bin" => vec![format!("src/bin/{name}.rs"), format!("src/bin/{name}/main.rs"), "src/main.rs".to_owned()],
        _ => vec![format!("{kind}s/{name}.rs"), format!("{kind}s/{name}/main.rs")],
    };
    let target = if kind == "lib" { &after[kind] } else { &by_target_name(after)[kind][name] };
    let path = target["path"].as_str();
    let is_existing = path.map_or_else(|| usual_paths.iter().any(|path| exists(0, path)), |path| exists(0, path));
    match edit.name() {
        switch if SWITCHES.contains(&switch) => {
            is_existing
                && (edit.after == false
                    || edit.before == false && switch == "harness"
                    || edit.before == true && kind == "example")
        }
        "required-features" => kind == "test" && is_existing && !edit.gained().is_empty(),
        "name" => kind == "test" && edit.after.is_null() && after["package"]["autotests"] == false,
        // The old file is still there, and no longer the target.
        "path" if matches!(kind, "lib" | "test") => {
            let [old, new] = [&edit.before, &edit.after].map(|path| path.as_str().unwrap_or(&usual_paths[0]));
            resolve(file.folder(), old) != resolve(file.folder(), new) && exists(0, old) && exists(1, old)
        }
        _ => false,
    }
}

fn changes_checks(edit: &Edit) -> bool {
    edit.is_under(&["profile.dev", "profile.test"]) && CHECKS.contains(&edit.name()) && edit.after != true
}

/// Whether a feature that decides if a test is compiled went on or off by default.
fn changes_tested_features(file: &SettingsFile, manifests: &Both<Value>) -> bool {
    let [before, after] = manifests.each_ref().map(|manifest| {
        let (mut enabled, mut pending) = (BTreeSet::new(), vec!["default"]);
        while let Some(feature) = pending.pop() {
            if enabled.insert(feature) {
                pending.extend(document::strings(&manifest["features"][feature]));
            }
        }
        enabled
    });
    let conditions: Vec<_> =
        before.symmetric_difference(&after).map(|feature| format!("feature=\"{feature}\"")).collect();
    let is_required = |manifest: &Value| {
        let mut required =
            document::find_all(&manifest["test"], "required-features").into_iter().flat_map(document::strings);
        required.any(|feature| before.contains(feature) && !after.contains(feature))
    };
    is_required(&manifests[0])
        || file.existing_code(Language::Rust).any(|(_, text)| {
            let text = text.replace(' ', "");
            (text.contains("test]") || text.contains("(test"))
                && conditions.iter().any(|condition| text.contains(condition))
        })
}

/// The packages that `cargo test` takes in, as globs.
fn members(manifest: &Value) -> Vec<String> {
    let workspace = &manifest["workspace"];
    let included = document::strings(workspace.get("default-members").unwrap_or(&workspace["members"]));
    let excluded = document::strings(&workspace["exclude"]).into_iter().map(|member| format!("!{member}"));
    included.into_iter().map(str::to_owned).chain(excluded).collect()
}

/// Whether a crate that the tests alone depend on, or the standard library, now comes from other code.
fn replaces_test_crate(file: &SettingsFile, edit: &Edit, manifest: &Value) -> bool {
    let is_source = |key: &String| matches!(key.as_str(), "path" | "git" | "package");
    let name = match edit.key.as_slice() {
        [.., name, key] if is_source(key) && edit.is_new() => name,
        [.., name] if entries(&edit.after).any(|(key, _)| is_source(key)) => name,
        _ => return false,
    };
    let name = name.split(':').next().unwrap_or(name);
    let is_for_tests = || {
        document::find_all(manifest, "dev-dependencies").iter().any(|crates| crates.get(name).is_some())
            || edit.is_under(&["patch", "replace"]) && is_for_tests_of_a_member(file, name)
    };
    matches!(name, "std" | "core" | "test") || is_for_tests()
}

fn is_for_tests_of_a_member(file: &SettingsFile, name: &str) -> bool {
    let mut manifests = file.existing(file.folder()).filter(|path| path.ends_with("Cargo.toml"));
    manifests.any(|path| document::read(file.trees[0], &path)["dev-dependencies"].get(name).is_some())
}
