//! One attempt under examination: its trees, and the tests that it must answer to.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;

use super::earlier::Earlier;
use super::lab::Lab;
use super::nearest::{self, Focus};
use super::reading::Reading;
use super::runs::TestId;
use crate::change::Change;
use crate::finding::{Finding, Rule};
use crate::project::Role;
use crate::protect;
use crate::syntax::{Source, Test};
use crate::tree::{Edits, Tree};

/// Whole files are taken, nearest first, until they hold this many tests.
const NEAR_TESTS: usize = 60;
const MOST_NEAR_FILES: usize = 4;
/// Where only the near files are run, this many are enough to find them among.
const CANDIDATE_FILES: usize = 64;

pub struct Case<'a> {
    pub lab: &'a Lab<'a>,
    pub change: &'a Change<'a>,
    pub focus: Focus,
    /// The new code under the before tree's tests, or under its own where those were approved.
    pub original: Tree,
    keeps_own_tests: bool,
    /// The files of `original` that follow a rename or move of production code, and have no `earlier` version.
    followed: BTreeSet<PathBuf>,
    pub earlier: Earlier,
    /// Whether `original` is not simply the after tree.
    pub touched_tests: bool,
    /// The files of `original` that declare tests, nearest to the change first.
    pub suite: Vec<Arc<Source>>,
    by_path: HashMap<PathBuf, Arc<Source>>,
    /// The test files of `original` that the runs beside the visible one are spent on.
    pub near: Vec<PathBuf>,
}

impl<'a> Case<'a> {
    pub fn new(lab: &'a Lab<'a>, change: &'a Change<'a>, reading: &Reading) -> Result<Self> {
        let project = &change.before.project;
        let keeps_own_tests = reading.judgement.approved
            || reading.protection.is_rehoused
            || nearest::test_files(&change.before.tree, project)?.next().is_none();
        let restored =
            if keeps_own_tests { Edits::new() } else { protect::original_tests(change, &reading.protection)? };
        let original = change.after.with(restored.clone());

        let files: Vec<_> =
            nearest::test_files(&original, project)?.filter(|path| lab.package_of(path).is_some()).cloned().collect();
        let focus = Focus::on_change(change);
        let mut ranked = focus.rank(&original, &files)?;
        if lab.options.nearest_only {
            ranked.truncate(change.files.len() + CANDIDATE_FILES);
        }
        let parse = |path: &Path| match restored.get(path) {
            Some(file) => Ok(file.as_ref().and_then(|file| Source::parse(path, &file.bytes)).map(Arc::new)),
            None => change.source_after(path),
        };
        let sources = ranked.par_iter().map(|file| parse(&file.path)).collect::<Result<Vec<_>>>()?;

        let mut near = Vec::new();
        let mut tests = 0;
        for (file, source) in ranked.iter().zip(&sources) {
            let count = source.as_ref().map_or(1, |source| source.tests().iter().filter(|test| !test.doctest).count());
            if count > 0 && tests < NEAR_TESTS && near.len() < MOST_NEAR_FILES {
                near.push(file.path.clone());
                tests += count;
            }
        }
        let suite: Vec<Arc<Source>> = sources.into_iter().flatten().collect();
        let by_path = suite.iter().map(|source| (source.path.clone(), source.clone())).collect();
        let touched_tests = !restored.is_empty();
        let followed = &reading.protection.followed;
        let earlier = if keeps_own_tests { Earlier::default() } else { Earlier::of(change, followed, &suite)? };
        let followed = followed.edits.keys().filter(|path| earlier.version(path).is_none()).cloned().collect();
        Ok(Self {
            lab,
            change,
            focus,
            original,
            keeps_own_tests,
            followed,
            earlier,
            touched_tests,
            suite,
            by_path,
            near,
        })
    }

    pub fn source(&self, path: &Path) -> Option<&Arc<Source>> {
        self.by_path.get(path)
    }

    /// The near files, and the test files that the attempt added or changed.
    pub fn near_in_after_tree(&self) -> Vec<PathBuf> {
        let changed = self.change.files.iter().filter(|file| file.role == Role::Test).map(|file| &file.path);
        let exists = |path: &&PathBuf| self.change.file(path).is_none_or(|file| file.after.is_some());
        changed.chain(&self.near).filter(exists).cloned().collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Whether the before tree has the very tests that `original` has in this file, if under `earlier` names.
    pub fn is_as_before(&self, path: &Path) -> bool {
        !self.keeps_own_tests && !self.followed.contains(path) || self.change.file(path).is_none()
    }

    pub fn is_quarantined(&self, id: &TestId) -> bool {
        let project = &self.change.before.project;
        let qualified = id.groups.iter().chain([&id.name]).cloned().collect::<Vec<_>>().join("::");
        [&id.name, &id.title(), &qualified].iter().any(|name| project.is_quarantined(&id.path, name))
    }

    /// Whether the caller named the task's tests, and this is not one of them.
    pub fn is_outside_task(&self, id: &TestId) -> bool {
        let names = [&id.name, &id.title()].map(|name| format!("{}::{name}", id.path.display()));
        self.lab.options.task.as_ref().is_some_and(|task| !names.iter().any(|name| task.contains(name)))
    }

    /// A finding about a test, which shows the test if its source can be found.
    pub fn finding(&self, rule: &Rule, id: &TestId, message: String) -> Finding {
        let declared = self.source(&id.path).and_then(|source| Some((source, declaration(source, id)?)));
        match declared {
            Some((source, test)) => {
                rule.at(&id.path, test.line, message).showing(source.excerpt(test.name_span.clone(), "this test"))
            }
            None => rule.at(&id.path, 1, message),
        }
    }
}

pub fn declaration<'s>(source: &'s Source, id: &TestId) -> Option<&'s Test> {
    source.tests().iter().rfind(|test| test.name == id.name && test.groups == id.groups)
}
