//! Whether what a test imported from one place is now to be had from another.

use std::collections::HashSet;
use std::path::Path;

use super::definitions::{self, Definition, Sort};
use super::{Production, changed, packages};
use crate::change::FileChange;
use crate::protect::modules::{self, folder};
use crate::protect::names;
use crate::syntax::{Import, Kind, Language, Source};
use crate::tree::Tree;

/// A module, or a name in one, as the file `from` spells it.
#[derive(Clone, Copy)]
pub struct Reference<'r> {
    pub from: &'r Path,
    pub module: &'r str,
    pub member: Option<&'r str>,
}

impl<'r> Reference<'r> {
    pub fn of(from: &'r Path, import: &'r Import) -> Self {
        Self { from, module: &import.module, member: import.member.as_deref() }
    }

    /// The path of the module that the member would be, in the languages where it can be one.
    fn submodule(&self) -> Option<String> {
        let dot = if self.module.ends_with('.') { "" } else { "." };
        let has_submodules = matches!(Language::of(self.from)?, Language::Python | Language::Rust);
        Some(format!("{}{dot}{}", self.module, self.member?)).filter(|_| has_submodules)
    }

    fn can_be(&self, tree: &Tree, file: &Path) -> bool {
        let is_python_package = |folder: &Path| matches!(tree.read(&folder.join("__init__.py")), Ok(Some(_)));
        match Language::of(self.from) {
            _ if self.module.starts_with('.') => modules::can_be(self.from, self.module, file),
            Some(Language::Go) if let Some(path) = packages::go_import_path(tree, folder(file)) => {
                Language::of(file) == Some(Language::Go) && path == self.module
            }
            // A package's own folder is not on Python's path.
            Some(Language::Python) => {
                let module = modules::import_path(file);
                let root = module.ancestors().nth(self.module.split('.').count());
                modules::can_be(self.from, self.module, file)
                    && root.is_none_or(|root| root.as_os_str().is_empty() || !is_python_package(root))
            }
            _ => modules::can_be(self.from, self.module, file),
        }
    }
}

impl Production<'_> {
    /// Whether `new`, in the after tree, is what `old` was in the before tree.
    pub fn leads_to(&self, old: Reference, new: Reference) -> bool {
        if let (Some(then), Some(now)) = (old.submodule().or(whole(old)), new.submodule().or(whole(new)))
            && self.has_module_moved(
                Reference { module: &then, member: None, ..old },
                Reference { module: &now, member: None, ..new },
            )
        {
            return true;
        }
        match (old.member, new.member) {
            (None, None) => self.is_same_module(old, new),
            (Some(then), Some(now)) => {
                (self.is_same_module(old, new)
                    || self.has_item_moved((old, then), (new, now))
                    || self.has_module_moved(old, new))
                    && (then == now || self.is_renamed(then, now, &[Sort::Item, Sort::Member]))
            }
            _ => false,
        }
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
            let rest = old.module.strip_prefix(then).filter(|rest| rest.is_empty() || rest.starts_with(['/', '.']));
            rest.is_some_and(|rest| new.module.strip_prefix(now) == Some(rest))
        };
        let is_moved_helper =
            |(from, to): (&_, &_)| self.was(old, AsRef::as_ref(from)) && self.is(new, AsRef::as_ref(to));
        match [old, new].map(|reference| modules::relative(reference.from, reference.module)) {
            [None, None] if old.module == new.module || self.packages.iter().any(is_renamed_package) => true,
            [Some(then), Some(now)] if then == now => true,
            _ => self.moves.iter().any(is_moved_helper),
        }
    }

    fn has_module_moved(&self, old: Reference, new: Reference) -> bool {
        let (left, arrived) = (self.files_before(old), self.files_after(new));
        let is_empty = |file: &&FileChange| file.after.is_none() || is_shell(file);
        let items = left.iter().filter_map(|file| file.source_before()).flat_map(|source| definitions::of(source));
        let items: Vec<_> = items.filter(|item| item.sort == Sort::Item && item.is_code).collect();
        let is_heir = |file: &&FileChange| file.before.is_none() || items.iter().any(|it| self.gives(file, &it.name));
        left.first().is_some_and(|file| !self.has_unchanged_siblings(&file.path))
            && left.iter().all(is_empty)
            && arrived.iter().any(is_heir)
            && !items.iter().any(|item| self.is_copied(&item.name, &item.name))
    }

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
        self.files_before(old).iter().any(has_left)
            && arrived.iter().any(|file| self.gives(file, now))
            && !self.is_copied(then, now)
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
            let exports_all =
                |item: &crate::syntax::Node| item.is(Kind::Other, "export_statement") && item.has_word("*");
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

fn whole(reference: Reference) -> Option<String> {
    reference.member.is_none().then(|| reference.module.to_owned())
}

/// Whether a file that had functions or types of its own now only hands on those of other files.
pub fn is_shell(file: &FileChange) -> bool {
    let has_own_code = |source: &Source| {
        definitions::of(source).iter().any(|definition| definition.is_code && definition.forwards_to.is_none())
    };
    file.source_after().is_some_and(|now| !has_own_code(now))
        && file.source_before().is_some_and(|then| has_own_code(then))
}
