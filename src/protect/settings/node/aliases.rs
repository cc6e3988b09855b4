//! Aliases for modules, wherever they are set.

use crate::protect::settings::edit::Edit;
use crate::protect::settings::file::SettingsFile;
use crate::syntax::Language;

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
