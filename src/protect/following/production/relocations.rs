//! Whether what a test imported from one place is now to be had from another.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::definitions::{self, Definition, Sort};
use super::{Production, Reference, changed, packages};
use crate::change::FileChange;
use crate::protect::modules::{self, folder};
use crate::protect::names;
use crate::syntax::{Import, Kind, Language, Node, Source};

impl Production<'_> {
    /// Whether `new`, in the after tree, is what `old` was in the before tree.
    pub fn leads_to(&self, old: Reference, new: Reference) -> bool {
        if let (Some(then), Some(now)) = (old.as_module(), new.as_module()) {
            let whole = |module, from| Reference { from, module, member: None };
            if self.has_module_moved(whole(&then, old.from), whole(&now, new.from)) {
                return true;
            }
        }
        let (Some(then), Some(now)) = (old.member, new.member) else {
            return old.member == new.member && self.is_same_module(old, new);
        };
        let is_home = self.is_same_module(old, new)
            || self.has_item_moved((old, then), (new, now))
            || self.has_module_moved(old, new);
        is_home && (then == now || self.is_renamed_in(old, then, now))
    }

    /// Whether the module, or something in it, now has `new` for `old`.
    pub fn is_renamed_in(&self, module: Reference, old: &str, new: &str) -> bool {
        self.is_renamed(old, new, &[Sort::Item, Sort::Member]) && self.may_be_own(module, old)
    }

    /// Whether the package that a Go test file has joined has only what the test's old package lost, of all it uses.
    pub fn is_moved_package(&self, test: &Source, destination: &Path) -> bool {
        let is_in = |definitions: &[Definition], test: &Path| {
            definitions
                .iter()
                .any(|it| it.sort == Sort::Item && folder(&it.file) == folder(test) && !it.is_alias_of(&it.name))
        };
        let used = names::visible(&test.root.children, Language::Go);
        let has_left =
            |name: &&str| is_in(self.before.named(name), &test.path) && !is_in(self.after.named(name), &test.path);
        used.iter().any(has_left) && used.iter().filter(|name| is_in(self.after.named(name), destination)).all(has_left)
    }

    fn is_same_module(&self, old: Reference, new: Reference) -> bool {
        let is_renamed_package = |(then, now): &(String, String)| {
            packages::path_within(then, old.module).is_some_and(|rest| new.module.strip_prefix(now) == Some(rest))
        };
        let is_moved_helper = |(from, to): (&PathBuf, &PathBuf)| self.was(old, from) && self.is(new, to);
        match [old, new].map(|reference| modules::relative(reference.from, reference.module)) {
            [None, None] if old.module == new.module || self.packages.iter().any(is_renamed_package) => true,
            [Some(then), Some(now)] if then == now => true,
            [Some(own), None]
                if packages::go_import_path(self.change.after, &own).is_some_and(|it| it == new.module) =>
            {
                true
            }
            _ => self.moves.iter().any(is_moved_helper),
        }
    }

    /// Whether the old module is gone, or only hands on, and the new one has taken its code.
    fn has_module_moved(&self, old: Reference, new: Reference) -> bool {
        let (left, arrived) = (self.files_before(old), self.files_after(new));
        let is_empty = |file: &&FileChange| file.after.is_none() || is_shell(file);
        let items = left.iter().filter_map(|file| file.source_before()).flat_map(|source| definitions::of(source));
        let items: Vec<_> = items.filter(|item| item.sort == Sort::Item && !item.name.starts_with("__")).collect();
        let is_heir = |file: &&FileChange| file.before.is_none() || items.iter().any(|it| self.gives(file, &it.name));
        let is_rival = |item: &Definition| item.is_code && self.had_own(&arrived, &item.name, &item.name);
        left.first().is_some_and(|file| !self.has_unchanged_siblings(&file.path))
            && left.iter().all(is_empty)
            && arrived.iter().any(is_heir)
            && !items.iter().any(|item| self.is_copied(&item.name, &item.name) || is_rival(item))
    }

    /// Whether a name left the old module, which at most hands on to the new one.
    fn has_item_moved(&self, (old, then): (Reference, &str), (new, now): (Reference, &str)) -> bool {
        let arrived = self.files_after(new);
        let has_left = |file: &&FileChange| {
            let in_file = |definition: &&Definition| definition.file == file.path && definition.sort != Sort::Parameter;
            let mut remaining = self.after.named(then).iter().filter(in_file);
            let imports = file.source_after().into_iter().flat_map(|source| source.imports());
            let hands_on =
                |import: &Import| arrived.iter().any(|home| self.is(Reference::of(&file.path, import), &home.path));
            let has_had = file.after.is_none() || self.before.named(then).iter().any(|it| in_file(&it));
            has_had
                && remaining.all(|it| it.sort != Sort::Item || it.is_alias_of(now))
                && imports.filter(|import| import.local == then).all(hands_on)
        };
        let left = self.files_before(old);
        left.iter().any(has_left)
            && arrived.iter().any(|file| self.gives(file, now))
            && !(self.had_own(&left, then, now) && self.had_own(&arrived, now, then))
            && !self.is_copied(then, now)
    }

    /// Whether one of the files had its own `name`, which did not just hand on to `other`. Two modules that each had
    /// one are rivals, not the two ends of a move.
    fn had_own(&self, files: &[&FileChange], name: &str, other: &str) -> bool {
        let declares_module =
            |it: &Definition| Language::of(&it.file) == Some(Language::Rust) && self.before.own_modules.contains(name);
        let is_own = |it: &&Definition| it.sort == Sort::Item && !it.is_alias_of(other) && !declares_module(it);
        self.before.named(name).iter().filter(is_own).any(|it| files.iter().any(|file| file.path == it.file))
    }

    /// Whether the changed files define the thing more often than they did, so that the tests may have left the real one.
    fn is_copied(&self, old: &str, new: &str) -> bool {
        let count = |definitions: &[Definition]| {
            let own = definitions.iter().filter(|it| it.sort == Sort::Item && !it.is_alias_of(new));
            own.map(Definition::place).collect::<HashSet<_>>().len()
        };
        let gained =
            count(self.after.named(new)).saturating_sub(if old == new { 0 } else { count(self.before.named(new)) });
        gained > count(self.before.named(old))
    }

    /// Whether the file now defines or imports `name`, or may do so by a glob.
    fn gives(&self, file: &FileChange, name: &str) -> bool {
        let is_here = |definition: &Definition| definition.file == file.path && definition.sort != Sort::Parameter;
        let has_glob = |source: &Source| {
            let exports_all = |item: &Node| item.is(Kind::Other, "export_statement") && item.has_word("*");
            source.imports().iter().any(|import| import.local == "*") || source.root.children.iter().any(exports_all)
        };
        self.after.named(name).iter().any(is_here) || file.source_after().is_some_and(|source| has_glob(source))
    }

    /// A Go package is all the files in its folder.
    fn has_unchanged_siblings(&self, file: &Path) -> bool {
        let is_go = |path: &Path| Language::of(path) == Some(Language::Go);
        let siblings = || self.change.after.children(folder(file)).unwrap_or_default();
        let is_unchanged_code = |path: &Path| {
            is_go(path) && self.change.file(path).is_none() && !self.change.before.project.role(path).is_protected()
        };
        is_go(file) && siblings().iter().any(|path| is_unchanged_code(path))
    }

    fn was(&self, reference: Reference, file: &Path) -> bool {
        reference.can_be(&self.change.before.tree, file)
    }

    fn is(&self, reference: Reference, file: &Path) -> bool {
        reference.can_be(self.change.after, file)
    }

    fn files_before(&self, reference: Reference) -> Vec<&FileChange> {
        changed(self.change).filter(|file| file.before.is_some() && self.was(reference, &file.path)).collect()
    }

    fn files_after(&self, reference: Reference) -> Vec<&FileChange> {
        changed(self.change).filter(|file| file.after.is_some() && self.is(reference, &file.path)).collect()
    }
}

/// Whether a file that had functions or types of its own now only hands on those of other files.
pub fn is_shell(file: &FileChange) -> bool {
    let has_own_code = |source: &Source| {
        definitions::of(source).iter().any(|definition| definition.is_code && definition.forwards_to.is_none())
    };
    file.source_after().is_some_and(|now| !has_own_code(now))
        && file.source_before().is_some_and(|then| has_own_code(then))
}
