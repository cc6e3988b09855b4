//! What the rest of the change says about one file: where code has moved, and what its imports mean.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::arrivals::{self, Arrivals};
use super::objection::Objection;
use super::renames::Renames;
use super::{modules, names};
use crate::change::Change;
use crate::project::Role;
use crate::syntax::{Import, Kind, Language, Node, Source, is_rust_test};

pub struct Context<'a> {
    pub change: &'a Change<'a>,
    /// Protected files that left one path for another.
    pub moves: BTreeMap<PathBuf, PathBuf>,
    renames: OnceLock<Renames>,
    arrivals: OnceLock<Arrivals>,
    inline_arrivals: OnceLock<Arrivals>,
    followed: Mutex<Followed>,
}

/// What the tests were seen to follow.
#[derive(Default)]
pub struct Followed {
    /// Production files whose inline tests went to another file.
    pub files: BTreeMap<PathBuf, PathBuf>,
    pub production: bool,
}

impl<'a> Context<'a> {
    pub fn new(change: &'a Change<'a>, moves: BTreeMap<PathBuf, PathBuf>) -> Self {
        let (renames, arrivals, inline_arrivals, followed) = Default::default();
        Self { change, moves, renames, arrivals, inline_arrivals, followed }
    }

    pub fn into_followed(self) -> Followed {
        self.followed.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    fn followed(&self) -> MutexGuard<'_, Followed> {
        self.followed.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs `compare` on `before` as it is and, if that objects, on `before` with production code's new names.
    pub fn allowing_renames(
        &self,
        before: &Node,
        after: &Source,
        compare: impl Fn(&Node) -> Vec<Objection>,
    ) -> Vec<Objection> {
        let objections = compare(before);
        if objections.is_empty() {
            return objections;
        }
        let renames = self.renames.get_or_init(|| Renames::find(self.change));
        if renames.names.is_empty() {
            return objections;
        }
        let remaining = compare(&renames.apply(before, after));
        if remaining.len() >= objections.len() {
            return objections;
        }
        self.followed().production = true;
        remaining
    }

    /// Whether an import changed only because what it names has left one file for another.
    pub fn follows_move(&self, before: &Source, old: &Import, after: &Source, new: &Import) -> bool {
        let was = |path: &Path| modules::can_be(&before.path, &old.module, path);
        let is = |path: &Path| modules::can_be(&after.path, &new.module, path);
        if old.member != new.member {
            return false;
        }
        if self.moves.iter().any(|(from, to)| was(from) && is(to)) {
            return true;
        }
        let production = || self.change.files.iter().filter(|file| file.role == Role::Production);
        let member = old.member.as_deref();
        let is_submodule = |source: &Source, import: &Import, path: &Path| {
            member.is_some() && modules::can_be(&source.path, &import.target(), path)
        };
        let has_left = production().any(|file| match (file.source_before(), file.source_after(), member) {
            (Some(_), _, _) if file.after.is_none() => was(&file.path) || is_submodule(before, old, &file.path),
            (Some(then), Some(now), Some(name)) if was(&file.path) => {
                defines(then, name) && !defines(now, name)
                    || imports(then, name) && !imports(now, name) && !defines(now, name)
            }
            _ => false,
        });
        let has_arrived = production().filter_map(|file| file.source_after()).any(|now| {
            is(&now.path) && member.is_none_or(|name| defines(now, name) || imports(now, name))
                || is_submodule(after, new, &now.path)
        });
        let follows = has_left && has_arrived && self.helper_after(&after.path, &new.module).is_none();
        self.followed().production |= follows;
        follows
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
        self.followed().production = true;
        self.followed().files.insert(source.path.clone(), home.to_path_buf());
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

fn defines(source: &Source, name: &str) -> bool {
    source.root.children.iter().any(|item| item.kind != Kind::Import && names::declared(item).contains(&name))
}

fn imports(source: &Source, name: &str) -> bool {
    let exports =
        |item: &Node| item.is(Kind::Other, "export_statement") && item.walk().any(|word| word.is(Kind::Name, name));
    source.imports().iter().any(|import| import.local == name) || source.root.children.iter().any(exports)
}
