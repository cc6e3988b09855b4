//! What only the whole tree can tell, with the code that the work left alone.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;

use super::definitions::{self, Definition, Sort};
use super::{Production, Reference, changed, packages};
use crate::project::Role;
use crate::protect::following::words;
use crate::syntax::{Kind, Language, Source};
use crate::tree::File;

impl Production<'_> {
    /// Whether the tests still have a top-level definition of `name`, such as a fixture.
    pub fn is_kept_by_tests(&self, name: &str) -> bool {
        let changed = self.change.files.iter().filter(|file| file.role.is_protected());
        let changed = changed.filter_map(|file| file.source_after()).flat_map(|source| definitions::of(source));
        let mut definitions = changed.chain(self.unchanged_definitions(name));
        definitions.any(|it| it.name == name && it.sort == Sort::Item && !self.is_production(&it.file))
    }

    /// Whether a module can be the project's. No rename of `name` there says anything of a library's.
    pub fn may_be_own(&self, Reference { from, module, .. }: Reference, name: &str) -> bool {
        let tree = &self.change.before.tree;
        let is_in_a_path = |step: &str| {
            let mut code = tree.paths().into_iter().flatten().filter(|path| Language::of(path) == Language::of(from));
            code.any(|path| path.with_extension("").iter().any(|part| part == step))
        };
        let first = module.split('.').next().unwrap_or_default();
        let is_in_the_tree = match Language::of(from) {
            _ if module.starts_with(['.', '~', '#']) || module.starts_with("@/") => true,
            Some(Language::JavaScript) => module.split(['/', '@', '$']).any(is_in_a_path),
            Some(Language::Rust) => matches!(first, "crate" | "super" | "self") || is_in_a_path(first),
            Some(Language::Python) => is_in_a_path(first),
            _ => false,
        };
        let files = self.before.named(name).iter().map(|definition| &*definition.file).chain([from]);
        let mut packages = files.flat_map(|file| packages::around(tree, file));
        is_in_the_tree || packages.any(|package| packages::path_within(&package, module).is_some())
    }

    /// Whether a string in production code had this word before the work.
    pub fn has_said(&self, word: &str) -> bool {
        let says = |source: &Source| {
            let tests = source.test_spans();
            let is_in_a_test = |at: &usize| tests.iter().any(|span| span.contains(at));
            let mut strings = source.root.walk().filter(|it| it.kind == Kind::Str && !is_in_a_test(&it.span.start));
            strings.any(|it| words::occurrences(&it.text, 0..it.text.len(), word).next().is_some())
        };
        changed(self.change).filter_map(|file| file.source_before()).any(|source| says(source))
            || self.unchanged_with(word).any(|source| self.is_production(&source.path) && says(&source))
    }

    /// Those in all the production code of the after tree.
    pub(super) fn definitions_now(&self, name: &str) -> Vec<Definition> {
        self.unchanged_production(name).chain(self.after.named(name).iter().cloned()).collect()
    }

    pub(super) fn unchanged_production(&self, name: &str) -> impl Iterator<Item = Definition> {
        self.unchanged_definitions(name).into_iter().filter(|definition| self.is_production(&definition.file))
    }

    fn is_production(&self, path: &Path) -> bool {
        self.change.before.project.role(path) == Role::Production
    }

    fn unchanged_definitions(&self, name: &str) -> Vec<Definition> {
        let search = || {
            let definitions = self.unchanged_with(name).flat_map(|source| definitions::of(&source));
            definitions.filter(|definition| definition.name == name).collect()
        };
        self.unchanged_definitions.borrow_mut().entry(name.to_owned()).or_insert_with(search).clone()
    }

    fn unchanged_with(&self, word: &str) -> impl Iterator<Item = Arc<Source>> {
        let holders = self.unchanged().into_iter().flatten().filter(move |(_, file)| file.bytes.contains_str(word));
        holders.filter_map(|(path, _)| self.change.before.source(path).ok()?)
    }

    /// Reads all the code, which only a change that looks like a rename has to wait for.
    pub(super) fn unchanged(&self) -> Option<&[(PathBuf, File)]> {
        let tree = &self.change.before.tree;
        let read_all = || {
            let is_unchanged_code = |path: &&PathBuf| Language::of(path).is_some() && self.change.file(path).is_none();
            let code = tree.paths().ok()?.iter().filter(is_unchanged_code);
            code.map(|path| Some((path.clone(), tree.read(path).ok()??))).collect()
        };
        self.unchanged.get_or_init(read_all).as_deref()
    }
}
