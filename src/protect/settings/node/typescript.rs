//! `tsconfig.json`.

use std::path::Path;

use anyhow::Result;

use super::aliases::redirects;
use crate::project::Globs;
use crate::project::document::{self, Value};
use crate::project::trace::{Trace, resolve};
use crate::protect::settings::edit::{Edit, Objection, edits};
use crate::protect::settings::file::SettingsFile;
use crate::protect::settings::rules::{CHANGED, REDIRECTED};
use crate::syntax::Language;
use crate::tree::Tree;

/// How the names of the options that add a check begin.
const CHECKS: &[&str] = &["strict", "noImplicit", "noUnused", "noUnchecked", "exactOptional", "checkJs"];

pub fn compare(file: &SettingsFile) -> Result<Vec<Objection>> {
    // Only the plain name is found without being asked for.
    if file.is_new() && !matches!(file.name(), "tsconfig.json" | "jsconfig.json") {
        return Ok(Vec::new());
    }
    let runs_compiler = || {
        let trace = Trace::of(file.trees[0], file.folder(), file.project.test_commands(file.folder()));
        trace.mentions("tsc") || trace.mentions("vue-tsc")
    };
    let checks_types = || file.settings_mentioned(&["ts-jest", "typecheck: {", "--typecheck"]) || runs_compiler();
    let objections = file.edits()?.into_iter().filter_map(|edit| {
        let (rule, applies) = match edit.name() {
            _ if edit.is_under(&["compilerOptions.paths"]) => (&REDIRECTED, redirects(file, &edit, "paths")),
            "moduleSuffixes" => (&REDIRECTED, true),
            "baseUrl" => (&REDIRECTED, !edit.is_new() && !edit.after.is_null()),
            "extends" => (&REDIRECTED, inherits_new_aliases(file, &edit)),
            "require" | "transform" | "compiler" => (&REDIRECTED, edit.is_under(&["ts-node"])),
            "noCheck" | "transpileOnly" => (&CHANGED, edit.after == true && checks_types()),
            "exclude" => {
                (&CHANGED, !edit.gained().is_empty() && !edit.is_new() && runs_compiler() && drops_code(file, &edit))
            }
            "include" => (&CHANGED, !edit.lost().is_empty() && runs_compiler()),
            name if CHECKS.iter().any(|check| name.starts_with(check)) => {
                (&CHANGED, (edit.before == true || edit.after == false) && !file.is_new() && checks_types())
            }
            _ => return None,
        };
        applies.then(|| edit.objection(rule))
    });
    Ok(objections.collect())
}

fn inherits_new_aliases(file: &SettingsFile, edit: &Edit) -> bool {
    let before = inherited_aliases(file.trees[0], file.folder(), &edit.before);
    let after = inherited_aliases(file.trees[1], file.folder(), &edit.after);
    let were_its_own = file.documents().is_ok_and(|[own, _]| own["compilerOptions"]["paths"] == after);
    !were_its_own && edits(&before, &after).into_iter().any(|edit| redirects(file, &edit.within("paths"), "paths"))
}

/// The `paths` of the last of the files that a `tsconfig.json` in `folder` extends.
fn inherited_aliases(tree: &Tree, folder: &Path, bases: &Value) -> Value {
    let aliases = |base: &str| {
        let path = resolve(folder, base.trim_end_matches(".json")).with_added_extension("json");
        document::read(tree, &path).pointer_mut("/compilerOptions/paths").map(Value::take)
    };
    document::strings(bases).into_iter().rev().find_map(aliases).unwrap_or_default()
}

fn drops_code(file: &SettingsFile, edit: &Edit) -> bool {
    let excluded = Globs::new(edit.gained().into_iter().filter_map(|glob| glob.as_str()));
    let mut code = file.existing(file.folder()).filter(|path| Language::of(path).is_some());
    code.any(|path| path.strip_prefix(file.folder()).is_ok_and(|path| excluded.contains(path)))
}
