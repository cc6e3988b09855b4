//! Where test code is after the change, for tests that left the file that they were in.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{assertion_macros, modules, names};
use crate::change::{Change, FileChange};
use crate::project::Role;
use crate::syntax::{Kind, Language, Node, Source};

/// The file that holds each piece of code, by its meaning.
pub type Arrivals = HashMap<u64, PathBuf>;

/// The top-level statements that test files gained.
pub fn in_test_files(change: &Change) -> Arrivals {
    let statements = |source: Option<&Arc<Source>>| -> HashSet<_> {
        source.iter().flat_map(|source| &source.root.children).map(|statement| statement.meaning).collect()
    };
    let mut arrivals = Arrivals::new();
    for file in change.files.iter().filter(|file| file.role == Role::Test) {
        let (old, new) = (statements(file.source_before()), statements(file.source_after()));
        arrivals.extend(new.difference(&old).map(|meaning| (*meaning, file.path.clone())));
    }
    arrivals
}

/// The Rust tests that surely run in the changed files of modules that are declared.
pub fn of_rust_tests(change: &Change) -> Arrivals {
    let declared = declared_modules(change);
    let mut arrivals = Arrivals::new();
    for file in rust_files(change) {
        let is_built = file.before.is_some()
            || is_declared(&modules::import_path(&file.path), &declared)
            || modules::folder(&file.path).ends_with("tests");
        let Some(source) = file.source_after().filter(|_| is_built) else { continue };
        if assertion_macros::redefinitions(source).next().is_none() {
            let running: HashSet<_> =
                source.tests().iter().filter(|test| test.fixed_name).map(|test| &test.span).collect();
            let tests = source.root.walk().filter(|node| running.contains(&node.span));
            arrivals.extend(tests.map(|test| (test.meaning, source.path.clone())));
        }
    }
    arrivals
}

/// Whether a Rust file is a module of a module, and the changed files declare both.
pub fn is_declared_submodule(change: &Change, path: &Path) -> bool {
    let declared = declared_modules(change);
    modules::import_path(path).ancestors().take(2).all(|module| is_declared(module, &declared))
}

fn rust_files<'c>(change: &'c Change) -> impl Iterator<Item = &'c FileChange> {
    change.files.iter().filter(|file| Language::of(&file.path) == Some(Language::Rust))
}

fn declared_modules<'c>(change: &'c Change) -> names::Names<'c> {
    let nodes = rust_files(change).filter_map(FileChange::source_after).flat_map(|source| source.root.walk());
    nodes.filter(|node| is_always_built(node)).map(|module| module.text.as_str()).collect()
}

fn is_declared(module: &Path, declared: &names::Names) -> bool {
    module.file_name().is_some_and(|name| declared.contains(&*name.to_string_lossy()))
}

/// Whether `node` is a module with no other condition than `cfg(test)`.
fn is_always_built(node: &Node) -> bool {
    let mut conditions = node.decorators().iter().flat_map(Node::arguments);
    node.kind == Kind::Class && conditions.all(|condition| condition.text == "test")
}
