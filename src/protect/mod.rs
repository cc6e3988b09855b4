//! Proves that every existing test, and all that it depends on, still means the same.

mod approval;
mod arrivals;
mod assertion_macros;
mod code;
mod context;
mod data;
mod departures;
mod doctests;
mod effects;
mod file;
mod following;
#[cfg(test)]
mod fuzz;
mod gates;
mod hooks;
mod inline;
mod modules;
mod moves;
mod names;
mod objection;
mod original;
mod reach;
mod rules;
mod settings;

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;

use crate::change::{Change, FileChange};
use crate::finding::{Finding, Rule};
use crate::judgement::Census;
use crate::project::Role;
use crate::syntax::{Marker, Source};
use crate::tree::Edits;
use context::Context;
pub use following::Followed;

/// About how many files of settings are compared in the time of one of code.
const SETTINGS_PER_SOURCE: usize = 4;

#[derive(Default)]
pub struct Protection {
    pub findings: Vec<Finding>,
    /// A digest of exactly the refused changes, if there are any.
    pub approval: Option<String>,
    pub census_before: Census,
    pub census_after: Census,
    /// Test files that moved intact: the old path, and the new.
    pub moved: BTreeMap<PathBuf, PathBuf>,
    /// What makes the before tree's tests follow the renames and moves of production code.
    pub followed: Followed,
    /// Whether inline tests went to another file, so that the originals cannot be put back.
    pub is_rehoused: bool,
}

pub fn rules() -> Vec<&'static Rule> {
    rules::all().into_iter().chain(settings::rules()).collect()
}

pub fn inspect(change: &Change, strict: bool) -> Result<Protection> {
    let plain = compare(change, strict)?;
    let may_follow = !strict && (plain.approval.is_some() || may_have_lost_a_module(change));
    let followed = if may_follow { following::follow(change)? } else { Followed::default() };
    if followed.edits.is_empty() {
        return Ok(plain);
    }
    let rest = following::with_change(change, &followed.edits, |change| compare(change, strict))?;
    if rest.findings.len() > plain.findings.len() {
        return Ok(plain);
    }
    Ok(Protection { followed, census_before: plain.census_before, census_after: plain.census_after, ..rest })
}

/// Two spellings of an import can count as the same, though only the new one finds the module now.
fn may_have_lost_a_module(change: &Change) -> bool {
    let is_edited_test = |file: &FileChange| file.role.is_protected() && file.before.is_some() && file.after.is_some();
    change.files.iter().any(|file| file.role == Role::Production && file.after.is_none())
        && change.files.iter().any(is_edited_test)
}

fn compare(change: &Change, strict: bool) -> Result<Protection> {
    let moves = moves::find(change);
    let arrived: HashSet<_> = moves.values().collect();
    let context = Context::new(change, moves.clone());
    let judge = |file: &FileChange| {
        let successor = moves.get(&file.path).and_then(|path| change.file(path));
        file::inspect(&context, file, successor.unwrap_or(file), strict)
    };
    let may_bear_on_tests = |file: &&FileChange| file.role.is_protected() || inline::may_hold_tests(change, file);
    let files: Vec<_> = change.files.iter().filter(may_bear_on_tests).collect();
    let judged: Vec<_> = files.iter().copied().filter(|file| !arrived.contains(&file.path)).collect();
    // Starting the threads costs more than one file of code takes, or a few of settings.
    let work: usize = judged.iter().map(|file| if file.role == Role::Settings { 1 } else { SETTINGS_PER_SOURCE }).sum();
    let findings: Result<Vec<_>> = match work < 2 * SETTINGS_PER_SOURCE {
        true => judged.into_iter().map(judge).collect(),
        false => judged.into_par_iter().map(judge).collect(),
    };
    let findings = findings?.concat();
    let holders: Vec<_> = files.iter().filter(|file| !matches!(file.role, Role::Data | Role::Settings)).collect();
    let rehoused = context.into_rehoused();
    let refused: HashSet<_> = findings.iter().map(|finding| &finding.path).collect();
    Ok(Protection {
        approval: approval::digest(change, &findings, &moves),
        census_before: census(change, holders.iter().filter_map(|file| file.source_before())),
        census_after: census(change, holders.iter().filter_map(|file| file.source_after())),
        is_rehoused: !rehoused.is_empty(),
        moved: moves.into_iter().filter(|(from, _)| !refused.contains(from)).chain(rehoused).collect(),
        followed: Followed::default(),
        findings,
    })
}

fn census<'a>(change: &Change, sources: impl Iterator<Item = &'a Arc<Source>>) -> Census {
    let mut census = Census::default();
    for source in sources {
        for test in
            source.tests().iter().filter(|test| !test.doctest || change.before.project.runs_doctests(&source.path))
        {
            census.tests += 1;
            census.assertions += test.assertions.len();
            census.skips += usize::from(test.markers.iter().any(|marker| *marker != Marker::Only));
        }
    }
    census
}

/// Edits that put the before tree's tests and harness back into the after tree, inline tests too, and take
/// added ones out. Settings that changed harmlessly stay, since the new code may need a new dependency.
/// Empty if the attempt touched no test or harness.
pub fn original_tests(change: &Change, protection: &Protection) -> Result<Edits> {
    if protection.followed.edits.is_empty() {
        return Ok(original::edits(change, protection));
    }
    following::with_change(change, &protection.followed.edits, |change| Ok(original::edits(change, protection)))
}
