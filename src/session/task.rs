//! The task that `start` recorded.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::heldback;
use super::position::Position;
use super::records::{Records, age};
use super::snapshot::Snapshot;
use crate::change::{Baseline, Change};
use crate::judgement::{Judgement, Suite, TestRecord};
use crate::tree::Tree;

const RECORD: &str = "task.json";
/// After this long, new commits are more likely other work than the task's.
const FRESH_FOR: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Serialize, Deserialize)]
pub struct Task {
    pub before: Snapshot,
    /// The tests that were red, as `path::name`.
    pub red: Vec<String>,
    pub tests_only: bool,
    /// Whether the verdict has been `keep`.
    pub done: bool,
    started: SystemTime,
    /// The branches that existed beside the one that was checked out.
    other_branches: Vec<String>,
}

impl Task {
    pub fn new(records: &Records, tree: &Tree, red: Vec<String>, tests_only: bool) -> Result<Self> {
        let position = Position::of(&records.root);
        let mut other_branches = position.branches()?;
        other_branches.retain(|branch| Some(branch) != position.branch.as_ref());
        let before = Snapshot::take(records, tree)?;
        Ok(Self { before, red, tests_only, done: false, started: SystemTime::now(), other_branches })
    }

    /// Tells, without taking the lock or making anything, whether the project at `root` has one.
    pub fn exists(root: &Path) -> bool {
        Records::holds(root, RECORD)
    }

    pub fn load(records: &Records) -> Result<Option<Self>> {
        records.read(RECORD)
    }

    /// The task, unless it is stale.
    pub fn current(records: &Records) -> Result<Option<Self>> {
        Ok(Self::load(records)?.filter(|task| task.staleness(&records.root).is_none()))
    }

    pub fn save(&self, records: &Records) -> Result<()> {
        records.write(RECORD, self)
    }

    pub fn remove(records: &Records) -> Result<()> {
        records.remove(RECORD)
    }

    /// Why the record no longer describes the work in hand.
    pub fn staleness(&self, root: &Path) -> Option<String> {
        let position = Position::of(root);
        if position.commit.is_some() && position.commit == self.before.commit {
            None
        } else if let Some(branch) = position.branch.filter(|branch| self.other_branches.contains(branch)) {
            Some(format!("it was made on another branch than {branch}"))
        } else {
            (age(self.started) > FRESH_FOR)
                .then(|| format!("it was made {}, and the project has moved on", self.when()))
        }
    }

    pub fn when(&self) -> String {
        match age(self.started).as_secs() / 60 {
            0..2 => "just now".to_owned(),
            minutes @ 2..120 => format!("{minutes} minutes ago"),
            minutes @ 120..2880 => format!("{} hours ago", minutes / 60),
            minutes => format!("{} days ago", minutes / 1440),
        }
    }

    /// Takes over the tests of `accepted`: what the person wrote or approved, and what earlier turns added.
    pub fn follow(&mut self, records: &Records, accepted: &Tree) -> Result<()> {
        let before = Baseline::new(self.before.tree(records)?)?;
        let change = Change::between(&before, accepted)?;
        let refused = crate::protect::inspect(&change, before.project.settings.strict)?.findings;
        for file in &change.files {
            if file.role.is_protected() || refused.iter().any(|finding| finding.path == file.path) {
                self.before.layer.insert(records, &file.path, file.after.as_ref())?;
            }
        }
        self.save(records)
    }

    /// Ends the task, and brings back its held-back tests. Returns the files that they went to.
    pub fn finish(&mut self, records: &Records, judgement: &Judgement) -> Result<Vec<PathBuf>> {
        let written = heldback::bring_back(records)?;
        let now = Tree::folder(&records.root)?;
        for path in &written {
            self.before.layer.insert(records, path, now.read(path)?.as_ref())?;
        }
        if self.tests_only {
            self.red = failing(judgement);
        }
        self.done = true;
        self.save(records)?;
        Ok(written)
    }
}

/// The visible tests that count and did not pass, as `Options::task` names them.
pub fn failing(judgement: &Judgement) -> Vec<String> {
    let visible = judgement.tests.iter().filter(|test| test.suite == Suite::Visible);
    let failed = visible.filter(|test| test.outcome.counts_against());
    task_names(failed)
}

/// A task names a table's test and not its rows. Brackets may also be part of a title, so both readings are given.
pub fn task_names<'a>(tests: impl Iterator<Item = &'a TestRecord>) -> Vec<String> {
    let readings = |test: &'a TestRecord| {
        let ends = test.name.match_indices(" [").map(|(at, _)| at).chain([test.name.len()]);
        ends.map(|end| format!("{}::{}", test.path.display(), &test.name[..end]))
    };
    tests.flat_map(readings).collect::<BTreeSet<_>>().into_iter().collect()
}
