//! `package.json`, and the settings of the package managers that run its scripts.

use anyhow::Result;

use super::{aliases, runners};
use crate::finding::Rule;
use crate::project::Role;
use crate::project::document::{self, Format, Value};
use crate::project::trace::{resolve, simple_commands};
use crate::protect::settings::commands;
use crate::protect::settings::edit::{Edit, Objection, edits};
use crate::protect::settings::file::SettingsFile;
use crate::protect::settings::rules::{CHANGED, COMMAND, REDIRECTED};

/// Runners, assertion libraries and what they are built from, whole or by how their names begin.
const TEST_PACKAGES: &[&str] = &[
    "jest",
    "@jest/",
    "ts-jest",
    "babel-jest",
    "expect",
    "vitest",
    "@vitest/",
    "mocha",
    "chai",
    "should",
    "sinon",
    "assert",
    "power-assert",
    "supertest",
    "@testing-library/",
    "jasmine",
    "nyc",
    "cross-env",
    "ts-node",
    "tinyspy",
];
const SHORT_TEST_PACKAGES: &[&str] = &["ava", "tap", "tape", "uvu", "c8", "tsx", "vite", "node", "test"];
const DEPENDENCIES: &[&str] =
    &["dependencies", "devDependencies", "optionalDependencies", "overrides", "resolutions", "catalog", "catalogs"];
const INSTALL_SCRIPTS: &[&str] = &["scripts.preinstall", "scripts.install", "scripts.postinstall", "scripts.prepare"];
/// Settings of npm, pnpm and Yarn that change how a script is run, without dashes and in lower case.
const SCRIPT_SETTINGS: &[&str] = &[
    "scriptshell",
    "nodeoptions",
    "onloadscript",
    "ifpresent",
    "workspace",
    "workspaces",
    "prefix",
    "filter",
    "bail",
    "dryrun",
    "userconfig",
    "globalconfig",
    "pnpmfile",
    "cwd",
    "preload",
    "test",
];

pub fn compare(file: &SettingsFile) -> Result<Vec<Objection>> {
    let edits = file.edits()?;
    let mut objections = Vec::new();
    if edits.iter().any(|edit| edit.is_under(&["scripts"])) {
        objections.extend(commands::definitions(file));
    }
    objections.extend(runners::in_manifest(file, &edits));
    objections.extend(edits.iter().filter_map(|edit| Some(edit.objection(manifest_rule(file, edit)?))));
    Ok(objections)
}

fn manifest_rule(file: &SettingsFile, edit: &Edit) -> Option<&'static Rule> {
    let first = edit.key.first().map_or("", String::as_str);
    let (rule, applies) = match first {
        "imports" => (&REDIRECTED, aliases::redirects(file, edit, "imports")),
        // A package can import itself by its name, and a workspace is linked under it.
        "name" => (&REDIRECTED, edit.after.as_str().is_some_and(|name| takes_name_of_test_package(file, name))),
        "workspaces" => (&CHANGED, drops_package(file, edit)),
        "config" => (&COMMAND, file.texts[0].contains(&format!("npm_package_config_{}", edit.name()))),
        "scripts" => (&COMMAND, edit.is_under(INSTALL_SCRIPTS) && touches_tests(file, &edit.after)),
        _ => (&REDIRECTED, replaces_test_package(edit)),
    };
    applies.then_some(rule)
}

/// `.npmrc`, Yarn's and Bun's settings, and `pnpm-workspace.yaml`.
pub fn installer(file: &SettingsFile) -> Result<Vec<Objection>> {
    let [before, after] = match Format::of(file.path) {
        Some(Format::Toml | Format::Yaml) => file.documents()?.clone(),
        _ => file.texts.each_ref().map(|text| key_value_lines(text)),
    };
    let objections = edits(&before, &after).into_iter().filter_map(|edit| {
        let name = edit.key.first()?.to_lowercase().replace(['-', '_', '[', ']', '"', '\''], "");
        let (rule, applies) = match name.as_str() {
            "packages" => (&CHANGED, drops_package(file, &edit)),
            "yarnpath" => (&REDIRECTED, edit.after.as_str().is_some_and(|path| !path.contains(".yarn/releases/"))),
            "ignorescripts" | "enableprepostscripts" => (&COMMAND, file.settings_mentioned(&["pretest", "posttest"])),
            name if SCRIPT_SETTINGS.contains(&name) => (&COMMAND, !only_sets_memory(&edit)),
            _ => (&REDIRECTED, replaces_test_package(&edit)),
        };
        applies.then(|| edit.objection(rule))
    });
    Ok(objections.collect())
}

/// Unlike Python's INI, these files have no sections and no values that span lines.
fn key_value_lines(text: &str) -> Value {
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(['#', ';']));
    let entries = lines.map(|line| line.split_once(['=', ' ', '\t']).unwrap_or((line, "true")));
    entries.map(|(key, value)| (key, value.trim_start_matches([' ', '\t', '=']))).collect()
}

fn only_sets_memory(edit: &Edit) -> bool {
    let is_memory = |value: &Value| {
        value.is_null()
            || value.is_string() && document::words(value).iter().all(|word| word.starts_with("--max-old-space"))
    };
    is_memory(&edit.before) && is_memory(&edit.after)
}

fn drops_package(file: &SettingsFile, edit: &Edit) -> bool {
    let only_grows = edit.lost().is_empty() && !edit.after.to_string().contains('!');
    !only_grows && file.drops_member([document::strings(&edit.before), document::strings(&edit.after)])
}

fn is_test_package(name: &str) -> bool {
    SHORT_TEST_PACKAGES.contains(&name) || TEST_PACKAGES.iter().any(|known| name.starts_with(known))
}

fn takes_name_of_test_package(file: &SettingsFile, name: &str) -> bool {
    is_test_package(name) && file.settings_mentioned(&[&format!("\"{name}\":")])
}

/// Whether a test package is patched, or now comes from a folder, an address or another package.
fn replaces_test_package(edit: &Edit) -> bool {
    let is_elsewhere = |source: &str| source.contains([':', '/']) && !source.starts_with("catalog:");
    let is_replaced = edit.involves(DEPENDENCIES) && edit.after.as_str().is_some_and(is_elsewhere);
    (is_replaced || edit.involves(&["patchedDependencies"]) && !edit.after.is_null())
        && edit.key.iter().any(|key| names_test_package(key))
}

/// An override's key can be a path through the dependencies, with versions: `a>@jest/expect@29`, `**/chai`.
fn names_test_package(key: &str) -> bool {
    let last = key.rsplit('>').next().unwrap_or(key);
    let tails = last.match_indices('/').map(|(at, _)| &last[at + 1..]).filter(|_| !last.starts_with('@'));
    std::iter::once(last).chain(tails).map(without_version).any(is_test_package)
}

fn without_version(package: &str) -> &str {
    package.rsplit_once('@').map(|(name, _)| name).filter(|name| !name.is_empty()).unwrap_or(package)
}

/// Whether a script that runs on install names a test or an installed test package.
fn touches_tests(file: &SettingsFile, script: &Value) -> bool {
    simple_commands(script.as_str().unwrap_or_default()).iter().flatten().any(|word| {
        let installed = word.split_once("node_modules/").map(|(_, path)| path);
        installed.is_some_and(|path| TEST_PACKAGES.iter().any(|known| path.starts_with(known)))
            || word.contains(['/', '.'])
                && matches!(file.project.role(&resolve(file.folder(), word)), Role::Test | Role::Helper)
    })
}
