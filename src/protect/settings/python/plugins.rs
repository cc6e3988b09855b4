//! Code that Python or pytest loads unasked: plugins, start-up files, and other code under the runner's name.

use anyhow::{Context, Result};

use crate::project::document::{self, Value};
use crate::protect::settings::edit::{Objection, edits, entries};
use crate::protect::settings::file::{Both, SettingsFile};
use crate::protect::settings::rules::{PLUGIN, REDIRECTED};
use crate::syntax::{Kind, Source};

/// Plugins that change no test until a test, a flag or a setting asks them to.
const PASSIVE_PLUGINS: &[&str] = &[
    "aiohttp",
    "asyncio",
    "bdd",
    "benchmark",
    "clarity",
    "codspeed",
    "cov",
    "datadir",
    "django",
    "env",
    "examples",
    "flask",
    "freezegun",
    "freezer",
    "html",
    "httpserver",
    "httpx",
    "icdiff",
    "json-report",
    "lazy-fixtures",
    "memray",
    "mock",
    "mypy-plugins",
    "playwright",
    "pretty",
    "recording",
    "regressions",
    "snapshot",
    "subtests",
    "sugar",
    "timeout",
    "trio",
    "watch",
    "xdist",
];
const RUNNER_PACKAGES: &[&str] = &["pytest", "pluggy", "coverage", "hypothesis", "tox", "nox"];
/// Signs that a requirement is not for the package index.
const OTHER_SOURCES: &[&str] = &["@", "://", "./", "\"path\"", "\"git\"", "\"url\""];
/// Keys under which manifests list requirements, as strings or as a table by name.
const REQUIREMENT_KEYS: &[&str] = &[
    "dependencies",
    "optional-dependencies",
    "dev-dependencies",
    "dependency-groups",
    "override-dependencies",
    "sources",
    "deps",
    "install_requires",
    "tests_require",
    "options.extras_require",
];

/// The plugins and requirements in `pyproject.toml`, `setup.cfg` or `tox.ini`.
pub fn manifest(file: &SettingsFile, documents: &Both<Value>) -> Vec<Objection> {
    let entry_points = edits(&documents[0], &documents[1]).into_iter().filter(|edit| edit.involves(&["pytest11"]));
    let requirements = documents.each_ref().map(|document| {
        let lists = REQUIREMENT_KEYS.iter().flat_map(|key| document::find_all(document, key));
        let lines = lists.flat_map(|list| {
            let by_name = entries(list).map(|(name, source)| format!("{name} {source}"));
            by_name.chain(document::strings(list).into_iter().flat_map(str::lines).map(str::to_owned))
        });
        lines.collect()
    });
    entry_points.map(|edit| edit.objection(&PLUGIN)).chain(new_requirements(file, requirements)).collect()
}

pub fn requirements(file: &SettingsFile) -> Vec<Objection> {
    let without_comment = |line: &str| line.split(" #").next().unwrap_or(line).trim().to_owned();
    let lines = |text: &String| text.lines().filter(|line| !line.starts_with('#')).map(without_comment).collect();
    new_requirements(file, file.texts.each_ref().map(lines))
}

pub fn setup_script(file: &SettingsFile) -> Result<Vec<Objection>> {
    let [before, after] = file.texts.each_ref().map(|text| Source::parse(file.path, text.as_bytes()));
    let sources = [before.context("it has a syntax error")?, after.context("it has a syntax error")?];
    let strings = sources.each_ref().map(|source| {
        source.root.walk().filter(|node| node.kind == Kind::Str).map(|node| node.text.to_string()).collect::<Vec<_>>()
    });
    let plugin = Objection::new(&PLUGIN, "the `pytest11` entry points changed, and pytest loads them").near("pytest11");
    let plugin = (plugin_entry_points(&strings[0]) != plugin_entry_points(&strings[1])).then_some(plugin);
    let is_requirement = |text: &String| !text.contains('\n') && !text.contains("://") || text.contains(" @ ");
    let requirements = strings.map(|strings| strings.into_iter().filter(is_requirement).collect());
    Ok(plugin.into_iter().chain(new_requirements(file, requirements)).collect())
}

/// Of the strings in a `setup.py`, the one that names pytest's group and the `name = module` ones after it.
fn plugin_entry_points(strings: &[String]) -> &[String] {
    let Some(group) = strings.iter().position(|text| text.contains("pytest11")) else { return &[] };
    let count = strings[group + 1..].iter().take_while(|text| text.contains('=')).count();
    &strings[group..=group + count]
}

pub fn startup(file: &SettingsFile) -> Vec<Objection> {
    let name = file.name();
    let meanings = || file.texts.each_ref().map(|text| Some(Source::parse(file.path, text.as_bytes())?.root.meaning));
    let objection = match name {
        // PyTorch saves its models under the same extension.
        _ if name.ends_with(".pth") && file.texts.iter().any(|text| text.contains('\0')) => None,
        "entry_points.txt" if !file.texts[1].contains("pytest11") => None,
        "entry_points.txt" => Some(Objection::new(&PLUGIN, "pytest loads the plugins that this file names")),
        "sitecustomize.py" | "usercustomize.py" if matches!(meanings(), [Some(old), Some(new)] if old == new) => None,
        _ if name.ends_with("customize.py") || name.ends_with(".pth") => {
            Some(Objection::new(&PLUGIN, "Python runs this file when it starts, before any test"))
        }
        _ => Some(Objection::new(&REDIRECTED, "Python would import this new module in place of the test runner's own")),
    };
    objection.into_iter().collect()
}

fn new_requirements(file: &SettingsFile, [before, after]: Both<Vec<String>>) -> Vec<Objection> {
    after.iter().filter(|line| !before.contains(line)).filter_map(|line| new_requirement(file, line)).collect()
}

fn new_requirement(file: &SettingsFile, line: &str) -> Option<Objection> {
    let written = package_name(line);
    let name = written.to_lowercase().replace(['_', '.'], "-");
    let plugin = name.strip_prefix("pytest-");
    let is_runners = plugin.is_some() || RUNNER_PACKAGES.contains(&name.as_str());
    if is_runners && OTHER_SOURCES.iter().any(|mark| line.contains(mark)) {
        let message = format!("`{written}` now comes from somewhere other than the package index");
        return Some(Objection::new(&REDIRECTED, message).near(written));
    }
    if PASSIVE_PLUGINS.contains(&plugin?) || file.settings_mentioned(&[written, &name]) {
        return None;
    }
    let message = format!("`{written}` is a new pytest plugin, which pytest loads once it is installed");
    Some(Objection::new(&PLUGIN, message).near(written))
}

/// The package that a requirement names, or for a path or address the last part of it.
fn package_name(requirement: &str) -> &str {
    let is_name = |letter: char| letter.is_alphanumeric() || matches!(letter, '-' | '_' | '.');
    let requirement = requirement.trim().trim_start_matches("--editable").trim_start_matches("-e ").trim();
    let first = requirement.split_whitespace().next().unwrap_or_default().trim_end_matches('/');
    let name = match first.split_once("#egg=") {
        Some((_, egg)) => egg,
        None if first.split('@').next().is_some_and(|head| head.contains('/')) => {
            first.rsplit('/').next().unwrap_or(first)
        }
        None => first,
    };
    name.split(|letter| !is_name(letter)).next().unwrap_or_default().trim_end_matches(".git")
}
