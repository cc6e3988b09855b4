//! What became of production code's names and modules.

mod definitions;
mod forwarding;
mod heirs;
mod packages;
mod reference;
mod relocations;
mod renames;
mod whole;

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::words;
use crate::change::{Change, FileChange};
use crate::project::Role;
use crate::protect::modules;
use crate::syntax::{Language, Source};
use crate::tree::{File, Tree};
use definitions::Definition;
pub use definitions::Sort;
pub use reference::Reference;

pub struct Production<'a> {
    change: &'a Change<'a>,
    /// Protected files that left one path for another.
    moves: &'a BTreeMap<PathBuf, PathBuf>,
    before: Side,
    after: Side,
    /// Each old name of a package, with the new.
    packages: Vec<(String, String)>,
    /// The code that the work left alone, unless it cannot be read.
    unchanged: OnceCell<Option<Vec<(PathBuf, File)>>>,
    unchanged_definitions: RefCell<HashMap<String, Vec<Definition>>>,
    trades: OnceCell<heirs::Trades>,
    /// Every use of a name asks, and the answer takes a walk of the changed code.
    other_heirs: RefCell<HashMap<(String, String), bool>>,
    /// The renames that tests were seen to follow, each by its old name and by its new.
    followed: RefCell<[HashMap<String, String>; 2]>,
}

/// The changed production files as they were, or as they are.
#[derive(Default)]
struct Side {
    definitions: HashMap<String, Vec<Definition>>,
    /// The names of the modules and folders that only this side has.
    own_modules: HashSet<String>,
    /// The parts of those, and of the names that only this side gives a meaning of their own.
    vocabulary: HashSet<String>,
}

impl<'a> Production<'a> {
    pub fn new(change: &'a Change<'a>, moves: &'a BTreeMap<PathBuf, PathBuf>) -> Result<Self> {
        let (mut before, mut after) = (Side::default(), Side::default());
        for file in changed(change) {
            before.add(file.source_before().map(|source| &**source));
            after.add(file.source_after().map(|source| &**source));
            if file.after.is_none() {
                before.own_modules.extend(modules_missing_from(change.after, &file.path)?);
            } else if file.before.is_none() {
                after.own_modules.extend(modules_missing_from(&change.before.tree, &file.path)?);
            } else if relocations::is_shell(file) {
                before.own_modules.extend(module_name(&modules::import_path(&file.path)));
            }
        }
        let packages = packages::renamed(change);
        (before.vocabulary, after.vocabulary) = (before.words_missing_from(&after), after.words_missing_from(&before));
        for (old, new) in &packages {
            before.vocabulary.extend(words::parts(old));
            after.vocabulary.extend(words::parts(new));
        }
        let (unchanged, unchanged_definitions, trades, other_heirs, followed) = Default::default();
        Ok(Self {
            change,
            moves,
            before,
            after,
            packages,
            unchanged,
            unchanged_definitions,
            trades,
            other_heirs,
            followed,
        })
    }

    /// Whether any name or module is gone from where it was, so that there is something to follow.
    pub fn has_lost_names(&self) -> bool {
        !self.before.vocabulary.is_empty()
    }

    /// Whether the work left code that cannot be read, where an old name may still stand.
    pub fn has_hidden_code(&self) -> bool {
        let is_hidden = |file: &FileChange| file.after.is_some() && file.source_after().is_none();
        let was_known = |file: &FileChange| file.before.is_none() || file.source_before().is_some();
        changed(self.change).any(|file| Language::of(&file.path).is_some() && is_hidden(file) && was_known(file))
    }

    /// The parts of `text` that no rename or move can have touched.
    pub fn steady_parts(&self, text: &str) -> Vec<String> {
        let mut parts = words::parts(text);
        parts.retain(|part| !self.before.vocabulary.contains(part) && !self.after.vocabulary.contains(part));
        parts
    }

    /// Whether a title, or another name that only people read, traded parts of lost names for parts of new ones.
    pub fn explains_label(&self, old: &str, new: &str) -> bool {
        let is_in_order = self.steady_parts(old) == self.steady_parts(new);
        let [old, new] = [old, new].map(|label| HashSet::<_>::from_iter(words::parts(label)));
        (old != new || is_in_order)
            && !old.is_disjoint(&self.before.vocabulary)
            && old.difference(&new).all(|part| self.before.vocabulary.contains(part))
            && new.difference(&old).all(|part| self.after.vocabulary.contains(part))
    }
}

impl Side {
    fn add(&mut self, source: Option<&Source>) {
        for definition in source.into_iter().flat_map(definitions::of) {
            self.definitions.entry(definition.name.clone()).or_default().push(definition);
        }
    }

    fn named(&self, name: &str) -> &[Definition] {
        self.definitions.get(name).map_or(&[], Vec::as_slice)
    }

    fn words_missing_from(&self, other: &Self) -> HashSet<String> {
        let standing =
            |definition: &'_ Definition| (definition.sort, definition.owner.clone(), definition.forwards_to.clone());
        let differs = |name: &&String| {
            let others: HashSet<_> = other.named(name).iter().map(standing).collect();
            self.named(name).iter().any(|definition| !others.contains(&standing(definition)))
        };
        self.definitions.keys().filter(differs).chain(&self.own_modules).flat_map(|name| words::parts(name)).collect()
    }
}

fn changed<'c>(change: &'c Change) -> impl Iterator<Item = &'c FileChange> {
    change.files.iter().filter(|file| file.role == Role::Production)
}

/// The names of the code file at `path`, and of the folders above it that `tree` does not have.
fn modules_missing_from(tree: &Tree, path: &Path) -> Result<Vec<String>> {
    if Language::of(path).is_none() {
        return Ok(Vec::new());
    }
    let mut names = Vec::from_iter(module_name(&path.with_extension("")));
    for folder in path.ancestors().skip(1) {
        if !tree.children(folder)?.is_empty() {
            break;
        }
        names.extend(module_name(folder));
    }
    Ok(names)
}

fn module_name(module: &Path) -> Option<String> {
    Some(module.file_name()?.to_str()?.to_owned())
}
