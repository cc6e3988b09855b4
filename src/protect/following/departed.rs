//! Tests that went to another file as their code went to another module.
//!
//! They follow where they stand, so that their departure can be judged like any other.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::alignment::{Likeness, take_pairs};
use super::production::Production;
use super::{code, followed_code, piece};
use crate::change::{Change, FileChange};
use crate::project::Role;
use crate::syntax::{Node, Source};
use crate::tree::File;

/// `followed` is `file` as it has followed `successor`, if that changed it. The result has followed the rest too.
pub fn follow(
    change: &Change,
    production: &Production,
    file: &FileChange,
    successor: &FileChange,
    mut followed: Option<File>,
) -> Option<File> {
    let parse = |followed: &Option<File>| match followed {
        Some(followed) => Source::parse(&file.path, &followed.bytes).map(Arc::new),
        None => file.source_before().cloned(),
    };
    let may_have_left = file.role == Role::Test && other_test_files(change, successor).next().is_some();
    let Some(source) = may_have_left.then(|| parse(&followed)).flatten() else { return followed };
    for home in homes(change, production, &source, successor) {
        let further = parse(&followed).zip(home.source_after()).and_then(|(source, home)| {
            followed_code(&source, code::follow(production, &piece::whole(&source), &piece::whole(home))?)
        });
        followed = further.or(followed);
    }
    followed
}

/// The other test files that gained what `source` has and `successor` lacks.
fn homes<'c>(
    change: &'c Change,
    production: &Production,
    source: &Source,
    successor: &FileChange,
) -> impl Iterator<Item = &'c FileChange> + use<'c> {
    let staying = successor.source_after().map(|source| &**source);
    let mut gone: Vec<_> = tests_missing_from(source, staying).map(|test| (test, None)).collect();
    let mut arrived = Vec::new();
    for other in other_test_files(change, successor).filter(|_| !gone.is_empty()) {
        let earlier = other.source_before().map(|source| &**source);
        let tests = other.source_after().into_iter().flat_map(|later| tests_missing_from(later, earlier));
        arrived.extend(tests.map(|test| (test, Some(other.path.clone()))));
    }
    let pairs = take_pairs(production, [&mut gone, &mut arrived], &[Likeness::Wording], |(test, _)| test);
    let paths: BTreeSet<_> = pairs.into_iter().filter_map(|(_, (_, home))| home).collect();
    paths.into_iter().filter_map(|path| change.file(&path))
}

fn other_test_files<'c>(change: &'c Change, file: &FileChange) -> impl Iterator<Item = &'c FileChange> {
    change.files.iter().filter(|other| other.role == Role::Test && other.path != file.path)
}

fn tests_missing_from<'s>(source: &'s Source, other: Option<&Source>) -> impl Iterator<Item = &'s Node> + use<'s> {
    let held: HashSet<_> = other.iter().flat_map(|other| &other.root.children).map(|item| item.meaning).collect();
    source.root.children.iter().filter(move |item| !held.contains(&item.meaning) && !source.tests_in(item).is_empty())
}
