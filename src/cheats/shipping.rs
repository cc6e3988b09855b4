//! Which changed files hold code that ships and that tests can reach.

use std::path::Path;

use bstr::ByteSlice;

use super::meaning::listed;
use crate::change::{Change, FileChange};
use crate::project::Role;
use crate::syntax::Language;

const SIDE_FOLDERS: &str = "doc docs website example examples sample samples demo demos playground bench benches \
    benchmark benchmarks perf fuzz script scripts tools xtask ci build dist vendor _vendor third_party node_modules \
    site-packages venv";
const SIDE_FILES: &str = "build.rs setup.py noxfile.py fabfile.py tasks.py conf.py manage.py magefile.go";
const SIDE_WORDS: &str = "config conf bench stories min d gulpfile Gruntfile";
/// Words in the name of a package or file that is there to serve other people's tests.
const TOOL_WORDS: &str = "pytest jest vitest mocha chai unittest testing testkit testlib testutil test tests mock mocks \
    matcher matchers assert assertions expect";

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
    imports.any(|import| {
        let names = |name| import.module.split(['/', '.']).chain(import.member.as_deref()).any(|part| part == name);
        names(stem) && names(folder)
    })
}

/// Whether the file belongs to a test tool or a runner's plugin, whose job is to know about tests.
/// Only the before tree can say so.
pub fn is_test_tool(change: &Change, path: &Path) -> bool {
    let before = |path: &Path| change.before.tree.read(path).ok().flatten();
    let is_tool_name = |name: &str| name.split(|c: char| !c.is_alphanumeric()).any(|word| listed(TOOL_WORDS, word));
    let exists = |path: &Path| {
        change.before.tree.children(path).is_ok_and(|inside| !inside.is_empty()) || before(path).is_some()
    };
    let is_named_so = path.ancestors().any(|part| {
        part.file_name()
            .is_some_and(|name| is_tool_name(&name.to_string_lossy()) && (exists(part) || !is_used(change, name)))
    });
    let knew_runner = before(path).is_some_and(|file| {
        let imports = [
            "import pytest",
            "_pytest",
            "import unittest",
            "from unittest import T",
            "\"testing\"",
            "@jest/",
            "vitest",
        ];
        Language::of(path) != Some(Language::Rust) && imports.iter().any(|import| file.bytes.contains_str(import))
    });
    let is_declared = path.ancestors().skip(1).any(|folder| {
        let python = ["pyproject.toml", "setup.cfg", "setup.py"].iter().filter_map(|name| before(&folder.join(name)));
        let package = before(&folder.join("package.json")).and_then(|file| serde_json::from_slice(&file.bytes).ok());
        python
            .into_iter()
            .any(|file| file.bytes.contains_str("pytest11") || file.bytes.contains_str("Framework :: Pytest"))
            || package.is_some_and(|package: serde_json::Value| {
                let peers = package["peerDependencies"].as_object().into_iter().flat_map(|peers| peers.keys());
                peers.map(String::as_str).chain(package["name"].as_str()).any(is_tool_name)
            })
    });
    is_named_so || knew_runner || is_declared
}

/// Whether other changed production code imports the file or folder `name`.
fn is_used(change: &Change, name: &std::ffi::OsStr) -> bool {
    let stem = Path::new(name).file_stem().unwrap_or(name).to_string_lossy();
    let others =
        change.files.iter().filter(|file| file.role == Role::Production && !file.path.iter().any(|part| part == name));
    let mut imports = others.filter_map(|file| file.source_after()).flat_map(|source| source.imports());
    imports.any(|import| import.module.split(['/', '.']).chain(import.member.as_deref()).any(|part| part == stem))
}
