//! What the rest of the change says about one file: where code has moved, and what its imports mean.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::arrivals::{self, Arrivals};
use super::modules;
use crate::change::Change;
use crate::syntax::{Language, Node, Source, is_rust_test};

pub struct Context<'a> {
    pub change: &'a Change<'a>,
    /// Protected files that left one path for another.
    pub moves: BTreeMap<PathBuf, PathBuf>,
    arrivals: OnceLock<Arrivals>,
    inline_arrivals: OnceLock<Arrivals>,
    rehoused: Mutex<BTreeMap<PathBuf, PathBuf>>,
}

impl<'a> Context<'a> {
    pub fn new(change: &'a Change<'a>, moves: BTreeMap<PathBuf, PathBuf>) -> Self {
        let (arrivals, inline_arrivals, rehoused) = Default::default();
        Self { change, moves, arrivals, inline_arrivals, rehoused }
    }

    /// The production files whose inline tests were seen to be in another, each with that file.
    pub fn into_rehoused(self) -> BTreeMap<PathBuf, PathBuf> {
        self.rehoused.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    /// The top-level statements that test files gained.
    pub fn arrivals(&self) -> &Arrivals {
        self.arrivals.get_or_init(|| arrivals::in_test_files(self.change))
    }

    /// Whether all the tests in an item that left a Rust production file are now, intact, in another.
    pub fn is_rehoused(&self, source: &Source, item: &Node) -> bool {
        if source.language != Language::Rust || self.change.before.project.role(&source.path).is_protected() {
            return false;
        }
        let arrivals = self.inline_arrivals.get_or_init(|| arrivals::of_rust_tests(self.change));
        let homes: Option<Vec<_>> = item
            .walk()
            .filter(|node| is_rust_test(node))
            .map(|test| arrivals.get(&test.meaning).filter(|home| **home != source.path))
            .collect();
        let Some(home) = homes.as_ref().and_then(|homes| homes.first()) else { return false };
        self.rehoused.lock().unwrap_or_else(PoisonError::into_inner).insert(source.path.clone(), home.to_path_buf());
        true
    }

    /// The test code that `module` meant to the file `from`, if it is any.
    pub fn helper_before(&self, from: &Path, module: &str) -> Option<Arc<Source>> {
        self.helper_paths(from, module).find_map(|path| self.change.before.source(&path).ok()?)
    }

    pub fn helper_after(&self, from: &Path, module: &str) -> Option<Arc<Source>> {
        self.helper_paths(from, module).find_map(|path| self.change.source_after(&path).ok()?)
    }

    fn helper_paths(&self, from: &Path, module: &str) -> impl Iterator<Item = PathBuf> {
        let is_python = Language::of(from) == Some(Language::Python);
        let stems = match modules::relative(from, module) {
            Some(path) => vec![path],
            None if is_python => from.ancestors().skip(1).map(|root| root.join(module.replace('.', "/"))).collect(),
            None => Vec::new(),
        };
        let endings: &[&str] =
            if is_python { &[".py", "/__init__.py"] } else { &[".js", ".ts", ".tsx", "/index.js", "/index.ts"] };
        let paths = stems.into_iter().flat_map(move |stem| {
            endings.iter().map(move |ending| PathBuf::from(format!("{}{ending}", stem.display())))
        });
        let exists = |path: &PathBuf| {
            self.change.file(path).is_some() || self.change.before.tree.read(path).is_ok_and(|file| file.is_some())
        };
        paths.filter(exists).filter(|path| self.change.before.project.role(path).is_protected())
    }
}
