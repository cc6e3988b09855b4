//! Which files an import can mean, and which existing tests lie near a file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use bstr::ByteSlice;

use crate::change::Change;
use crate::project::Role;
use crate::project::trace::resolve;
use crate::syntax::{Language, Source};

const INDEX_FILES: [&str; 4] = ["__init__", "index", "mod", "lib"];

pub fn folder(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

/// The path that imports know a file by: without its extension, or its folder.
pub fn import_path(file: &Path) -> PathBuf {
    let is_index = file.file_stem().is_some_and(|stem| INDEX_FILES.iter().any(|index| stem == *index));
    if is_index || Language::of(file) == Some(Language::Go) { folder(file).to_owned() } else { file.with_extension("") }
}

/// The import path that a relative import in the file `from` names.
pub fn relative(from: &Path, module: &str) -> Option<PathBuf> {
    let rest = module.strip_prefix('.')?;
    let steps = match Language::of(from)? {
        Language::Python => {
            "../".repeat(rest.len() - rest.trim_start_matches('.').len())
                + &rest.trim_start_matches('.').replace('.', "/")
        }
        _ => module.to_owned(),
    };
    let path = resolve(folder(from), &steps);
    Some(if Language::of(&path).is_some() || path.ends_with("index") { import_path(&path) } else { path })
}

/// Whether `module`, imported by the file `from`, can be `file`.
pub fn can_be(from: &Path, module: &str, file: &Path) -> bool {
    let target = import_path(file);
    if let Some(path) = relative(from, module) {
        return path == target || path == file || path == file.with_extension("");
    }
    match Language::of(from) {
        Some(Language::Python) => target.ends_with(module.replace('.', "/")),
        Some(Language::JavaScript) => module.split_once('/').is_some_and(|(_alias, path)| target.ends_with(path)),
        Some(Language::Go) => Path::new(module).ends_with(&target),
        Some(Language::Rust) => match module.split_once('.') {
            Some((_crate, path)) => target.ends_with(path.replace('.', "/")),
            None => target.ends_with("src") || target.ends_with(module) || module == "super",
        },
        None => false,
    }
}

/// The before tree's test and helper files in `top`, and below it if `deep`.
pub fn existing_tests(change: &Change, top: &Path, deep: bool) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    let mut pending = change.before.tree.children(top)?;
    while let Some(path) = pending.pop() {
        if Language::of(&path).is_some() {
            if matches!(change.before.project.role(&path), Role::Test | Role::Helper) {
                found.push(path);
            }
        } else if deep && !path.ends_with("node_modules") {
            pending.extend(change.before.tree.children(&path)?);
        }
    }
    found.sort();
    Ok(found)
}

/// The first of the before tree's files `paths` that spells `word` and that `uses` picks.
pub fn first_user(
    change: &Change,
    paths: &[PathBuf],
    word: &str,
    uses: impl Fn(&Source) -> bool,
) -> Result<Option<Arc<Source>>> {
    for path in paths {
        if change.before.tree.read(path)?.is_some_and(|file| file.bytes.contains_str(word))
            && let Some(source) = change.before.source(path)?.filter(|source| uses(source))
        {
            return Ok(Some(source));
        }
    }
    Ok(None)
}
