//! The settings of JavaScript's test runners, coverage tools and transpilers. Any key counts unless it is known not to.

use std::path::Path;

use anyhow::Result;

use super::edit::{Edit, Objection, items};
use super::file::{InForce, SettingsFile};
use super::rules::{CHANGED, PLUGIN, REDIRECTED};
use super::typescript::redirects;
use crate::project::config_code::{CALL, IMPORT};
use crate::project::document::{self, Value};
use crate::project::trace::Trace;
use crate::tree::Tree;

const EXTENSIONS: &[&str] = &["ts", "mts", "cts", "js", "mjs", "cjs", "json", "jsonc", "yaml", "yml"];

struct Tool {
    /// Its key in `package.json`.
    name: &'static str,
    /// The files that it finds by itself, in its order, without extensions.
    files: &'static [&'static str],
    /// A project that uses it mentions one of these in its settings.
    signs: &'static [&'static str],
    /// Keys that decide no result.
    free: &'static [&'static str],
    /// Keys that decide a result only through a coverage threshold.
    coverage: &'static [&'static str],
}

const TOOLS: &[Tool] = &[
    Tool {
        name: "jest",
        files: &["jest.config"],
        signs: &["jest", "react-scripts"],
        free: &[
            "$schema",
            "verbose",
            "silent",
            "displayName",
            "notify",
            "watchPlugins",
            "watchPathIgnorePatterns",
            "watchman",
            "cacheDirectory",
            "coverageDirectory",
            "coverageReporters",
            "slowTestThreshold",
            "prettierPath",
        ],
        coverage: &["collectCoverage", "collectCoverageFrom", "coveragePathIgnorePatterns", "coverageProvider"],
    },
    Tool {
        name: "vitest",
        files: &["vitest.config", "vite.config"],
        signs: &["vitest"],
        free: &[
            "build",
            "server",
            "preview",
            "base",
            "publicDir",
            "cacheDir",
            "optimizeDeps",
            "css",
            "clearScreen",
            "logLevel",
            "worker",
            "test.name",
            "test.watch",
            "test.silent",
            "test.ui",
            "test.open",
            "test.outputFile",
            "test.slowTestThreshold",
            "test.benchmark",
            "test.coverage.reporter",
            "test.coverage.reportsDirectory",
        ],
        coverage: &["test.coverage"],
    },
    Tool {
        name: "vitest",
        files: &["vitest.workspace", "vitest.projects"],
        signs: &["vitest"],
        free: &[],
        coverage: &[],
    },
    Tool {
        name: "mocha",
        files: &[".mocharc"],
        signs: &["mocha"],
        free: &["$schema", "color", "diff", "slow", "full-trace", "inline-diffs", "watch-files", "watch-ignore"],
        coverage: &[],
    },
    Tool { name: "ava", files: &["ava.config"], signs: &["\"ava\""], free: &["verbose"], coverage: &[] },
    Tool { name: "tap", files: &[".taprc"], signs: &["\"tap\""], free: &["color"], coverage: &[] },
    Tool {
        name: "nyc",
        files: &[".nycrc", "nyc.config"],
        signs: &["nyc", "c8"],
        free: &["report-dir"],
        coverage: &["*"],
    },
    Tool { name: "c8", files: &[".c8rc"], signs: &["c8"], free: &["reports-dir"], coverage: &["*"] },
    Tool {
        name: "babel",
        files: &["babel.config", ".babelrc"],
        signs: &["jest", "react-scripts", "babel/register", "babel-node"],
        free: &["env.production", "env.development", "env.build", "targets", "sourceMaps", "comments", "compact"],
        coverage: &[],
    },
    Tool {
        name: "swc",
        files: &[".swcrc"],
        signs: &["@swc/jest", "swc-node"],
        free: &["$schema", "sourceMaps", "minify", "jsc.target", "jsc.parser"],
        coverage: &[],
    },
];

/// Keys of any tool that load code.
const CODE_KEYS: &[&str] = &["require", "customProviderModule"];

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
    fn file_names(&self) -> impl Iterator<Item = String> {
        self.files.iter().flat_map(|stem| {
            EXTENSIONS.iter().map(move |extension| format!("{stem}.{extension}")).chain([(*stem).to_owned()])
        })
    }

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
        if edits.is_empty()
            || !file.settings_mentioned(self.signs) && (file.is_new() || file.name().starts_with("vite."))
        {
            return Vec::new();
        }
        let is_gated = || file.settings_mentioned(&["hreshold", "check-coverage", "checkCoverage", "--100"]);
        let objections = edits.iter().filter(|edit| !edit.is_under(self.free)).filter_map(|edit| {
            let (rule, applies) =
                if let Some(table) = ["alias", "moduleNameMapper"].iter().find(|key| edit.involves(&[key])) {
                    (&REDIRECTED, redirects(file, edit, table))
                } else if matches!(edit.name(), "plugins" | "presets" | "reporter" | "reporters") {
                    (&PLUGIN, !edit.gained().into_iter().chain(edit.lost()).all(is_stock))
                } else {
                    (&CHANGED, !edit.is_under(self.coverage) || edit.involves(CODE_KEYS) || is_gated())
                };
            applies.then(|| edit.objection(rule))
        });
        objections.collect()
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
