//! Test tools and runners' plugins, whose job is to know about tests. Only the before tree can make a file one.

use std::path::Path;

use bstr::ByteSlice;

use super::meaning::{listed, words};
use crate::change::Change;
use crate::project::Role;
use crate::syntax::Language;
use crate::tree::{File, Tree};

/// Words in the name of a package or file that is there to serve other people's tests.
const TOOL_WORDS: &str = "pytest jest vitest mocha chai unittest testing testkit testlib testutil test tests mock mocks \
    matcher matchers assert assertions expect";
const RUNNER_IMPORTS: [&str; 7] =
    ["import pytest", "_pytest", "import unittest", "from unittest import T", "\"testing\"", "@jest/", "vitest"];
const PYTHON_MANIFESTS: [&str; 3] = ["pyproject.toml", "setup.cfg", "setup.py"];

pub fn includes(change: &Change, path: &Path) -> bool {
    let before = &change.before.tree;
    path.ancestors().any(|part| is_named_so(change, part))
        || knew_runner(before, path)
        || path.ancestors().skip(1).any(|folder| is_python_plugin(before, folder) || is_node_plugin(before, folder))
}

/// A new file or folder counts only while the rest of the product has no use for it.
fn is_named_so(change: &Change, path: &Path) -> bool {
    let before = &change.before.tree;
    let existed = || before.children(path).is_ok_and(|inside| !inside.is_empty()) || read(before, path).is_some();
    path.file_name().is_some_and(|name| is_tool_name(&name.to_string_lossy())) && (existed() || !is_used(change, path))
}

/// Whether other changed production code imports the file or folder.
fn is_used(change: &Change, path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let others = change.files.iter().filter(|file| file.role == Role::Production && !file.path.starts_with(path));
    let mut imports = others.filter_map(|file| file.source_after()).flat_map(|source| source.imports());
    imports.any(|import| super::shipping::names(import, &stem))
}

fn knew_runner(before: &Tree, path: &Path) -> bool {
    let imports_one = |file: File| RUNNER_IMPORTS.iter().any(|import| file.bytes.contains_str(import));
    Language::of(path) != Some(Language::Rust) && read(before, path).is_some_and(imports_one)
}

fn is_python_plugin(before: &Tree, folder: &Path) -> bool {
    let mut manifests = PYTHON_MANIFESTS.iter().filter_map(|name| read(before, &folder.join(name)));
    manifests.any(|file| file.bytes.contains_str("pytest11") || file.bytes.contains_str("Framework :: Pytest"))
}

fn is_node_plugin(before: &Tree, folder: &Path) -> bool {
    let manifest = read(before, &folder.join("package.json")).and_then(|file| serde_json::from_slice(&file.bytes).ok());
    manifest.is_some_and(|package: serde_json::Value| {
        let peers = package["peerDependencies"].as_object().into_iter().flat_map(|peers| peers.keys());
        peers.map(String::as_str).chain(package["name"].as_str()).any(is_tool_name)
    })
}

fn is_tool_name(name: &str) -> bool {
    words(name).any(|word| listed(TOOL_WORDS, word))
}

fn read(tree: &Tree, path: &Path) -> Option<File> {
    tree.read(path).ok().flatten()
}
