//! The before tree's tests as they would be had they only followed the renames and moves of production code.
//!
//! Each test is laid beside its later version, and takes over the differences that production code accounts for.
//! What is left is then compared, and run, like any other test.

mod alignment;
mod borrowed;
mod code;
mod departed;
mod imports;
mod own_names;
mod ownership;
mod piece;
mod production;
mod text;
mod usage;
mod words;

use std::collections::BTreeMap;
use std::mem::discriminant;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{data, hooks, moves};
use crate::change::{Baseline, Change, FileChange};
use crate::project::{Family, Role};
use crate::syntax::{Kind, Source, Splice, saved, spliced};
use crate::tree::{Difference, Edits, File};
use production::Production;

#[derive(Default)]
pub struct Followed {
    /// Edits to the before tree. Empty if there is nothing to follow.
    pub edits: Edits,
    /// The files that these edits move: the old path, and the new.
    pub moves: BTreeMap<PathBuf, PathBuf>,
}

pub fn follow(change: &Change) -> Result<Followed> {
    let moves = moves::find(change);
    let production = Production::new(change, &moves)?;
    if moves.is_empty() && !production.has_lost_names() || production.has_hidden_code() {
        return Ok(Followed::default());
    }
    let successor = |file| successor(change, &moves, file);
    let mut may_move = may_move(change, &production, &moves)?;
    let mut splices = BTreeMap::<&Path, (&Source, Vec<Splice>)>::new();
    let pieces = piece::pairs(change, &production, successor);
    for (old, new) in &pieces {
        match code::follow(&production, old, new) {
            Some(found) => splices.entry(&old.source.path).or_insert((old.source, Vec::new())).1.extend(found),
            None => may_move = false,
        }
    }
    let mut edits = Edits::new();
    for file in &change.files {
        let followed = match splices.remove(&*file.path) {
            Some((source, splices)) => followed_code(source, splices),
            None => followed_text(change, &production, file, successor(file)),
        };
        let followed = departed::follow(change, &production, file, successor(file), followed);
        match moves.get(&file.path) {
            Some(destination) if may_move => {
                edits.extend([(file.path.clone(), None), (destination.clone(), followed.or(file.before.clone()))]);
            }
            Some(_) => {}
            None => edits.extend(followed.map(|followed| (file.path.clone(), Some(followed)))),
        }
    }
    Ok(Followed { edits, moves: if may_move { moves.clone() } else { BTreeMap::new() } })
}

/// Gives `read` the change as it is from the before tree with `edits` made.
pub fn with_change<T>(change: &Change, edits: &Edits, read: impl FnOnce(&Change) -> Result<T>) -> Result<T> {
    let baseline = Baseline::new(change.before.tree.with(edits.clone()))?;
    let differences = change.files.iter().map(|file| Difference {
        path: file.path.clone(),
        before: edits.get(&file.path).unwrap_or(&file.before).clone(),
        after: file.after.clone(),
    });
    read(&Change::of(&baseline, change.after, differences.filter(|it| it.before != it.after).collect()))
}

fn successor<'c>(change: &'c Change, moves: &BTreeMap<PathBuf, PathBuf>, file: &'c FileChange) -> &'c FileChange {
    moves.get(&file.path).and_then(|path| change.file(path)).unwrap_or(file)
}

/// Files move all together or not at all, since they find one another by their places.
fn may_move(change: &Change, production: &Production, moves: &BTreeMap<PathBuf, PathBuf>) -> Result<bool> {
    for from in moves.keys().filter_map(|path| change.file(path)) {
        let to = successor(change, moves, from);
        let is_stray =
            |test: &Source| moves::leaves_package(test, &to.path) && !production.is_moved_package(test, &to.path);
        if moves::misplacement(change, moves, from, to)?.is_some()
            || from.source_before().is_some_and(|it| is_stray(it))
        {
            return Ok(false);
        }
    }
    Ok(true)
}

/// No new name may make a test, an assertion or a hook into something else.
fn followed_code(source: &Source, splices: Vec<Splice>) -> Option<File> {
    if splices.is_empty() {
        return None;
    }
    let file = saved(&spliced(&source.text, 0..source.text.len(), splices));
    (outline(source) == outline(&Source::parse(&source.path, &file.bytes)?)).then_some(file)
}

fn outline(source: &Source) -> impl PartialEq + use<> {
    let tests = source.tests().iter().map(|test| {
        let claims: Vec<_> = test.assertions.iter().map(|assertion| discriminant(&assertion.claim)).collect();
        (test.markers.clone(), claims)
    });
    let declarations = source.root.walk().filter(|node| node.kind == Kind::Block).flat_map(|it| &it.children);
    let hooks = declarations.filter(|statement| hooks::objection(source, statement, true).is_some());
    (tests.collect::<Vec<_>>(), hooks.count())
}

fn followed_text(change: &Change, production: &Production, file: &FileChange, successor: &FileChange) -> Option<File> {
    let is_the_judges = || matches!(change.before.project.family(&file.path), Some(Family::Judge | Family::Hooks));
    let follow = match file.role {
        Role::Data if data::is_snapshot(&file.path) => text::follow_snapshots,
        Role::Settings if !is_the_judges() => text::follow_settings,
        _ => return None,
    };
    let (before, after) = (file.before.as_ref()?, successor.after.as_ref()?);
    let followed = follow(production, &before.text(), &after.text());
    (followed != before.text()).then(|| File { bytes: followed.as_bytes().into(), mode: before.mode })
}
