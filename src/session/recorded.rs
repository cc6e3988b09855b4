//! How `check`, `scan` and the stop hook judge work against what was recorded.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::heldback::{self, BROUGHT_BACK};
use super::records::Records;
use super::task::Task;
use super::{split, tests_only};
use crate::judge::{Judge, Options};
use crate::judgement::{Judgement, Verdict};
use crate::tree::Tree;

/// The terms on which work is judged.
pub struct Recorded {
    pub before: Tree,
    root: PathBuf,
    tests_only: bool,
    heldback: Option<Tree>,
}

/// What `start` recorded for the project at `root`. A stale record is an error.
pub fn recorded(root: &Path) -> Result<Option<Recorded>> {
    if !Task::exists(root) {
        return Ok(None);
    }
    let records = Records::open(root)?;
    let Some(task) = Task::load(&records)? else { return Ok(None) };
    if let Some(cause) = task.staleness(&records.root) {
        bail!(
            "the record of `invigilate start` is stale: {cause}. \
             Run `invigilate start` for a new task or `invigilate start --clear` for none, or give --before"
        );
    }
    let before = task.before.tree(&records)?.labelled(format!("the tree that `start` recorded {}", task.when()));
    Recorded::new(&records, before, Some(&task)).map(Some)
}

impl Recorded {
    pub(super) fn new(records: &Records, before: Tree, task: Option<&Task>) -> Result<Self> {
        let heldback = if task.is_some() { heldback::tree(records)? } else { None };
        Ok(Self { before, root: records.root.clone(), tests_only: task.is_some_and(|task| task.tests_only), heldback })
    }

    /// Judges `after` in the record's mode and with the tests that it holds back. If that is the work tree and the
    /// verdict is `keep`, the task is done and they come back.
    pub fn judge(&self, after: &Tree, options: Options, run_tests: bool) -> Result<Judgement> {
        let own_heldback = options.heldback.is_none();
        let mut judgement = self.verdict(after, options, run_tests)?;
        if judgement.verdict == Some(Verdict::Keep) && own_heldback && self.is_work_tree(after)? {
            let records = Records::open(&self.root)?;
            if let Some(mut task) = Task::load(&records)? {
                for path in task.finish(&records, &judgement)? {
                    judgement.findings.push(BROUGHT_BACK.at(&path, 1, "the held-back tests are back in this file"));
                }
            }
        }
        Ok(judgement)
    }

    fn is_work_tree(&self, tree: &Tree) -> Result<bool> {
        Ok(tree.differences(&Tree::folder(&self.root)?, &|_| false)?.is_empty())
    }

    /// An agent may be the one who reads this, so of the record's held-back tests it gives only the count.
    pub(super) fn verdict(&self, after: &Tree, mut options: Options, run_tests: bool) -> Result<Judgement> {
        options.home.get_or_insert_with(|| self.root.clone());
        if self.tests_only {
            return tests_only::judge(self.before.clone(), after, options, run_tests);
        }
        if !run_tests {
            return Judge::new(self.before.clone(), options)?.scan(after);
        }
        let ours = options.heldback.is_none() && self.heldback.is_some();
        options.owner &= !ours;
        options.heldback = options.heldback.or_else(|| self.heldback.clone());
        let mut judgement = Judge::new(self.before.clone(), options)?.check(after)?;
        if ours {
            split::count_and_conceal(&mut judgement);
        }
        Ok(judgement)
    }
}
