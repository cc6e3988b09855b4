//! Tests that left one test file for another, intact and with all that they depend on.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use anyhow::Result;

use super::code::Comparison;
use super::modules::folder;
use super::{Context, hooks, moves, names};
use crate::change::FileChange;
use crate::project::Role;
use crate::syntax::{Claim, Kind, Language, Node, Source};

/// The statements of the file `from` but for those that moved, or `None` if none did. `after` is what it holds now.
pub fn remainder(context: &Context, from: &FileChange, after: Option<&Source>) -> Result<Option<Node>> {
    let Some(before) = from.source_before().filter(|_| from.role == Role::Test) else { return Ok(None) };
    let staying: HashSet<_> = after.iter().flat_map(|after| &after.root.children).map(|item| item.meaning).collect();
    let is_gone = |item: &&Node| !staying.contains(&item.meaning);

    let mut by_home = BTreeMap::<&Path, Vec<&Node>>::new();
    for test in before.root.children.iter().filter(is_gone).filter(|item| can_move(before, item)) {
        let Some(home) = context.arrivals().get(&test.meaning) else { continue };
        by_home.entry(home).or_default().push(test);
    }
    let (mut moved, mut companions) = (HashSet::new(), HashSet::new());
    for (home, tests) in by_home {
        let (bundle, Some(to)) = (with_dependencies(before, &tests), context.change.file(home)) else { continue };
        if runs_alike(context, (from, before), &bundle, to)? {
            moved.extend(tests.iter().map(|test| test.meaning));
            companions.extend(bundle.children.iter().filter(is_gone).map(|item| item.meaning));
        }
    }
    if moved.is_empty() {
        return Ok(None);
    }
    let is_left = |item: &&Node| holds_tests(before, item) && !moved.contains(&item.meaning);
    let left: Vec<_> = before.root.children.iter().filter(is_left).collect();
    let needed: HashSet<_> = match left[..] {
        [] => HashSet::new(),
        _ => with_dependencies(before, &left).children.iter().map(|item| item.meaning).collect(),
    };
    let stays = |item: &Node| !companions.contains(&item.meaning) || needed.contains(&item.meaning);
    Ok(Some(before.root.clone().edited(|items| items.retain(stays))))
}

fn holds_tests(source: &Source, item: &Node) -> bool {
    source.tests_in(item).iter().any(|test| !test.doctest)
}

/// Snapshots are kept by the name of their test's file.
fn can_move(source: &Source, item: &Node) -> bool {
    let mut assertions = source.tests_in(item).iter().flat_map(|test| &test.assertions);
    holds_tests(source, item) && !assertions.any(|assertion| matches!(assertion.claim, Claim::Snapshot { .. }))
}

/// The file with no other tests than `tests`, and no other definitions than those that they reach.
fn with_dependencies(source: &Source, tests: &[&Node]) -> Node {
    let is_ambient = |item: &Node| {
        item.kind == Kind::Import || names::declared(item).is_empty() || hooks::objection(source, item, false).is_some()
    };
    let chosen: HashSet<_> = tests.iter().map(|test| test.meaning).collect();
    let (mut taken, mut rest): (Vec<_>, Vec<_>) =
        source.root.children.iter().partition(|item| {
            if holds_tests(source, item) { chosen.contains(&item.meaning) } else { is_ambient(item) }
        });
    let mut followed = 0;
    while followed < taken.len() {
        let kinds = [Kind::Name, Kind::Parameter, Kind::Str];
        let used: names::Names = taken[followed..].iter().flat_map(|item| names::texts(item, &kinds)).collect();
        followed = taken.len();
        let is_used = |item: &mut &Node| {
            let mut names = names::declared(item).into_iter().chain(hooks::fixture_name(source, item));
            names.any(|name| used.contains(name))
        };
        taken.extend(rest.extract_if(.., is_used));
    }
    taken.sort_by_key(|item| item.span.start);
    source.root.recast(Kind::Block, "", taken.into_iter().cloned().collect())
}

/// Whether the file `to` is `bundle` with harmless additions, where the runner treats it as it did the old file.
fn runs_alike(
    context: &Context,
    (from, before): (&FileChange, &Source),
    bundle: &Node,
    to: &FileChange,
) -> Result<bool> {
    let Some(home) = to.source_after() else { return Ok(false) };
    let leaves_package = before.language == Language::Go && folder(&from.path) != folder(&to.path);
    Ok(!leaves_package
        && moves::objection(context.change, &context.moves, from, to)?.is_none()
        && Comparison::new(context, before, bundle, home).whole_file().is_empty())
}
