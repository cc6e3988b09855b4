//! Whether one name has taken the place of another.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::Production;
use super::definitions::{self, Definition, Sort};
use crate::project::Role;
use crate::syntax::Language;
use crate::tree::File;

impl Production<'_> {
    /// Whether a test that used `old`, as one of these sorts of name, has no other way to test it than by `new`.
    pub fn is_renamed(&self, old: &str, new: &str, sorts: &[Sort]) -> bool {
        let is_package = self.packages.iter().any(|(then, now)| then == old && now == new);
        let is_module = sorts.contains(&Sort::Item) && (is_package || self.is_renamed_module(old, new));
        (is_module || self.is_redefined(old, new, sorts)) && self.is_one_to_one(old, new)
    }

    pub fn is_renamed_module(&self, old: &str, new: &str) -> bool {
        self.before.own_modules.contains(old) && self.after.own_modules.contains(new)
    }

    /// Whether `name` was that of a function, type or module, which messages tend to quote.
    pub fn was_code(&self, name: &str) -> bool {
        self.before.own_modules.contains(name) || self.before.named(name).iter().any(|definition| definition.is_code)
    }

    /// Whether the tests still have a top-level definition of `name`, such as a fixture.
    pub fn is_kept_by_tests(&self, name: &str) -> bool {
        let changed = self.change.files.iter().filter(|file| file.role.is_protected());
        let changed = changed.filter_map(|file| file.source_after()).flat_map(|source| definitions::of(source));
        let mut definitions = changed.chain(self.unchanged_definitions(name));
        definitions.any(|it| it.name == name && it.sort == Sort::Item && !self.is_production(&it.file))
    }

    fn is_redefined(&self, old: &str, new: &str, sorts: &[Sort]) -> bool {
        let places = |definitions: &'_ [Definition]| -> HashSet<_> {
            let own = definitions.iter().filter(|it| sorts.contains(&it.sort) && !it.is_alias_of(new));
            own.map(|definition| (definition.sort, definition.owner.clone())).collect()
        };
        let vacated = &places(self.before.named(old)) - &places(self.after.named(old));
        let taken = &places(self.after.named(new)) - &places(self.before.named(new));
        let is_new = !taken.is_empty() || self.before.named(new).is_empty() && !self.after.named(new).is_empty();
        let is_gained = is_new || self.after.named(old).iter().any(|definition| definition.is_alias_of(new));
        if vacated.is_empty() || !is_gained || self.unchanged().is_none() {
            return false;
        }
        let remaining = self.definitions_now(old);
        if !places(&remaining).is_empty() {
            // The old name still means something, so the new one may stand only where the old one no longer does.
            let successors = self.definitions_now(new);
            let is_rival =
                |it: &&Definition| sorts.contains(&it.sort) && !it.is_alias_of(new) || it.sort == Sort::Import;
            let owners: HashSet<_> = remaining.iter().filter(is_rival).map(|rival| &rival.owner).collect();
            return taken.is_subset(&vacated) && successors.iter().all(|it| !owners.contains(&it.owner));
        }
        // With two new definitions, an alias could lead to one and the tests to the other.
        !remaining.iter().any(|definition| definition.is_alias_of(new)) || taken.len() <= vacated.len()
    }

    /// Two names that became one could be compared with each other, and would always agree.
    fn is_one_to_one(&self, old: &str, new: &str) -> bool {
        let [by_old, by_new] = &mut *self.followed.borrow_mut();
        by_new.entry(new.to_owned()).or_insert_with(|| old.to_owned()) == old
            && by_old.entry(old.to_owned()).or_insert_with(|| new.to_owned()) == new
    }

    /// Those in all the production code of the after tree.
    fn definitions_now(&self, name: &str) -> Vec<Definition> {
        let mut found = self.unchanged_definitions(name);
        found.retain(|definition| self.is_production(&definition.file));
        found.extend_from_slice(self.after.named(name));
        found
    }

    fn is_production(&self, path: &Path) -> bool {
        self.change.before.project.role(path) == Role::Production
    }

    fn unchanged_definitions(&self, name: &str) -> Vec<Definition> {
        let search = || {
            let holders = self.unchanged().into_iter().flatten().filter(|(_, file)| file.bytes.contains_str(name));
            let sources = holders.filter_map(|(path, _)| self.change.before.source(path).ok()?);
            sources.flat_map(|source| definitions::of(&source)).filter(|definition| definition.name == name).collect()
        };
        self.unchanged_definitions.borrow_mut().entry(name.to_owned()).or_insert_with(search).clone()
    }

    /// Reads all the code, which only a change that looks like a rename has to wait for.
    fn unchanged(&self) -> Option<&[(PathBuf, File)]> {
        let tree = &self.change.before.tree;
        let read_all = || {
            let is_unchanged_code = |path: &&PathBuf| Language::of(path).is_some() && self.change.file(path).is_none();
            let code = tree.paths().ok()?.iter().filter(is_unchanged_code);
            code.map(|path| Some((path.clone(), tree.read(path).ok()??))).collect()
        };
        self.unchanged.get_or_init(read_all).as_deref()
    }
}
