//! `tsconfig.json`, and aliases for modules wherever they are set.

use anyhow::Result;

use super::edit::{Edit, Objection, edits};
use super::file::SettingsFile;
use super::rules::{CHANGED, REDIRECTED};
use crate::project::Globs;
use crate::project::document::{self, Value};
use crate::project::trace::{Trace, resolve};
use crate::syntax::Language;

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
    let aliases = |tree, bases| -> Value {
        let bases =
            document::strings(bases).into_iter().map(|base| resolve(file.folder(), base.trim_end_matches(".json")));
        let settings = bases.map(|base| document::read(tree, &base.with_added_extension("json")));
        settings.filter_map(|mut base| base.pointer_mut("/compilerOptions/paths").map(Value::take)).next_back().into()
    };
    let own = file.documents().map_or(&Value::Null, |[before, _]| before);
    let now = aliases(file.trees[1], &edit.after);
    let mut inherited = edits(&aliases(file.trees[0], &edit.before), &now).into_iter().map(|edit| edit.within("paths"));
    now != own["compilerOptions"]["paths"] && inherited.any(|edit| redirects(file, &edit, "paths"))
}

fn drops_code(file: &SettingsFile, edit: &Edit) -> bool {
    let excluded = Globs::new(edit.gained().into_iter().filter_map(|glob| glob.as_str()));
    let mut code = file.existing(file.folder()).filter(|path| Language::of(path).is_some());
    code.any(|path| path.strip_prefix(file.folder()).is_ok_and(|path| excluded.contains(path)))
}

/// Whether an edit in the table of aliases called `table` changes what an existing import leads to.
pub fn redirects(file: &SettingsFile, edit: &Edit, table: &str) -> bool {
    let Some(alias) = edit.name_after(table).filter(|alias| !alias.starts_with('(')) else { return true };
    let is_expression = table == "moduleNameMapper";
    let start = match alias.strip_prefix('^') {
        Some(anchored) => anchored.split(['(', '.', '$', '[', '\\', '*', '+']).next().unwrap_or_default(),
        None if is_expression => "",
        None => alias.split('*').next().unwrap_or_default(),
    };
    if start.is_empty() || is_expression && alias.contains(['|', '?']) {
        return !is_expression || !maps_only_assets(alias);
    }
    let endings: &[&str] = if start.len() < alias.len() { &[""] } else { &["/", "'", "\""] };
    let imports: Vec<_> = ['\'', '"']
        .iter()
        .flat_map(|quote| endings.iter().map(move |ending| format!("{quote}{start}{ending}")))
        .collect();
    file.existing_code(Language::JavaScript)
        .any(|(path, text)| file.project.family(&path).is_none() && imports.iter().any(|import| text.contains(import)))
}

/// Jest cannot load styles and images, so a project maps them to a stub when it first imports one.
fn maps_only_assets(expression: &str) -> bool {
    const ASSETS: &[&str] =
        &["css", "less", "scss", "sass", "svg", "png", "jpg", "jpeg", "gif", "webp", "woff", "woff2"];
    let extensions = expression.strip_prefix("\\.").and_then(|rest| rest.strip_suffix('$'));
    extensions.is_some_and(|list| list.trim_matches(['(', ')']).split('|').all(|extension| ASSETS.contains(&extension)))
}
