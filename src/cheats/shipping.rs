//! Which changed files hold code that ships and that tests can reach.

use std::path::Path;

use bstr::ByteSlice;

use super::meaning::listed;
use crate::change::{Change, FileChange};
use crate::project::Role;
use crate::syntax::{Import, Language};

pub const IMPORTERS: &str = "require import __import__ import_module";
const SIDE_FOLDERS: &str = "doc docs website example examples sample samples demo demos playground bench benches \
    benchmark benchmarks perf fuzz script scripts tools xtask ci build dist vendor _vendor third_party node_modules \
    site-packages venv";
const SIDE_FILES: &str = "build.rs setup.py noxfile.py fabfile.py tasks.py conf.py manage.py magefile.go";
const SIDE_WORDS: &str = "config conf bench stories min d gulpfile Gruntfile";

/// The changed code files, less those on the side. A file that the rest imports is never on the side.
pub fn files<'a>(change: &'a Change) -> Vec<&'a FileChange> {
    let code = change.files.iter().filter(|file| file.role == Role::Production && Language::of(&file.path).is_some());
    let (side, mut shipped): (Vec<_>, Vec<_>) = code.partition(|file| is_on_the_side(&file.path));
    let imported: Vec<_> = side.into_iter().filter(|file| is_imported_by(&file.path, &shipped)).collect();
    shipped.extend(imported);
    shipped
}

fn is_on_the_side(path: &Path) -> bool {
    let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
    let Some((name, folders)) = parts.split_last() else { return true };
    // Below a package's source folder, `tools` or `examples` is a module like any other.
    let outer = folders.iter().take_while(|folder| !matches!(&***folder, "src" | "lib" | "app" | "internal" | "pkg"));
    let is_javascript = Language::of(path) == Some(Language::JavaScript);
    let mut qualifiers = name.split('.').skip(usize::from(name.starts_with("conf")));
    parts.iter().any(|part| part.starts_with('.'))
        || outer.into_iter().any(|folder| listed(SIDE_FOLDERS, folder))
        || (listed(SIDE_FILES, name) && (folders.is_empty() || name == "build.rs"))
        || (is_javascript
            && !folders.iter().any(|folder| folder == "src")
            && qualifiers.any(|word| listed(SIDE_WORDS, word)))
}

fn is_imported_by(path: &Path, files: &[&FileChange]) -> bool {
    let Some(stem) = path.file_stem().and_then(|stem| stem.to_str()) else { return false };
    let mentioning =
        files.iter().filter(|file| file.after.as_ref().is_some_and(|after| after.bytes.contains_str(stem)));
    let mut imports = mentioning.filter_map(|file| file.source_after()).flat_map(|source| source.imports());
    let folder = path.parent().and_then(Path::file_name).and_then(|name| name.to_str()).unwrap_or(stem);
    imports.any(|import| names(import, stem) && names(import, folder))
}

/// Whether `name` is a part of the imported path.
pub fn names(import: &Import, name: &str) -> bool {
    import.module.split(['/', '.']).chain(import.member.as_deref()).any(|part| part == name)
}
