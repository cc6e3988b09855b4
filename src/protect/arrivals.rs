//! Where test code is after the change, for tests that left the file that they were in.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::{assertion_macros, modules, names};
use crate::change::Change;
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
    let files = change.files.iter().filter(|file| Language::of(&file.path) == Some(Language::Rust));
    let sources: Vec<_> = files.filter_map(|file| Some((file.source_after()?, file.before.is_some()))).collect();
    let modules = sources.iter().flat_map(|(source, _)| source.root.walk().filter(|node| is_always_built(node)));
    let declared: names::Names = modules.map(|module| module.text.as_str()).collect();

    let mut arrivals = Arrivals::new();
    for (source, is_old) in &sources {
        let module = modules::import_path(&source.path);
        let is_declared = module.file_name().is_some_and(|name| declared.contains(&*name.to_string_lossy()));
        let is_built = *is_old || is_declared || modules::folder(&source.path).ends_with("tests");
        if is_built && assertion_macros::redefinitions(source).next().is_none() {
            let running: HashSet<_> =
                source.tests().iter().filter(|test| test.fixed_name).map(|test| &test.span).collect();
            let tests = source.root.walk().filter(|node| running.contains(&node.span));
            arrivals.extend(tests.map(|test| (test.meaning, source.path.clone())));
        }
    }
    arrivals
}

/// Whether `node` is a module with no other condition than `cfg(test)`.
fn is_always_built(node: &Node) -> bool {
    let mut conditions = node.decorators().iter().flat_map(Node::arguments);
    node.kind == Kind::Class && conditions.all(|condition| condition.text == "test")
}
