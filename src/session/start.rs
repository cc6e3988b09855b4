//! `start`: records the tree, confirms that the tests are red, and holds some of them back.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::position::Position;
use super::records::Records;
use super::red::{self, Red};
use super::split::{Split, split};
use super::task::{Task, task_names};
use super::turn::Turn;
use super::{heldback, switch};
use crate::change::{Baseline, Change};
use crate::judge::Options;
use crate::project::Project;
use crate::tree::Tree;

/// What `start` found and did.
pub struct Started {
    /// If any test is broken, nothing was recorded.
    pub red: Red,
    /// How many tests and rows are held back, and where they are kept.
    pub held: Option<(usize, PathBuf)>,
}

/// Brings back the tests that are held back, and returns the files that they went to.
pub fn bring_back(root: &Path) -> Result<Vec<PathBuf>> {
    let records = Records::open(root)?;
    let written = heldback::bring_back(&records)?;
    if !written.is_empty() {
        // Without its held-back tests, the old task would be judged on easier terms than were set.
        forget(&records)?;
    }
    Ok(written)
}

/// What a person may have lost sight of: an open task, and tests that are out of the project.
pub fn describe_task(root: &Path) -> Result<Vec<String>> {
    let records = Records::open(root)?;
    let open = Task::current(&records)?.filter(|task| !task.done);
    let task = open.map(|task| format!("The task that `start` recorded {} is open.", task.when()));
    let held = heldback::tree(&records)?.map(|_| "Tests are held back. `invigilate start --clear` brings them back.");
    Ok(task.into_iter().chain(held.map(str::to_owned)).collect())
}

/// Forgets the task, and the baselines of the hooks.
pub fn clear(root: &Path) -> Result<()> {
    let records = Records::open(root)?;
    forget(&records)?;
    Turn::sweep(&records)
}

fn forget(records: &Records) -> Result<()> {
    Task::remove(records)?;
    Turn::remove_all(records)?;
    switch::State::forget_task(records)
}

/// Records the tree before an agent writes tests. Nothing needs to be red yet.
pub fn start_tests_only(root: &Path) -> Result<()> {
    record(&Records::open(root)?, &Tree::folder(root)?, Vec::new(), true)
}

pub fn start(root: &Path, hold_back: bool, options: Options) -> Result<Started> {
    let now = Tree::folder(root)?;
    let position = Position::of(root);
    // Without a commit there is no telling which tests are new, except that all can be held back.
    let earlier = match &position.commit {
        Some(commit) => Tree::revision(root, commit)?,
        None if hold_back => Tree::from_files([]),
        None => now.clone(),
    };
    let mut earlier = Baseline::new(earlier)?;
    earlier.project = Project::read(&now)?;
    let split = if hold_back { divide(&Change::between(&earlier, &now)?, &position)? } else { Split::default() };
    let visible = now.with(split.visible.clone());

    let red = red::examine_start(&earlier, &visible, options)?;
    if !red.broken.is_empty() {
        return Ok(Started { red, held: None });
    }
    ensure!(
        !hold_back || !red.failing.is_empty(),
        "none of the tests that would stay visible fails, so the agent would have no task; add one that does"
    );
    let records = Records::open(root)?;
    ensure!(
        heldback::tree(&records)?.is_none(),
        "another `invigilate start` has just held tests back; run this one again"
    );
    record(&records, &visible, task_names(red.failing.iter()), false)?;
    let held = if hold_back { Some((split.count, heldback::hide(&records, &split)?)) } else { None };
    Ok(Started { red, held })
}

fn divide(change: &Change, position: &Position) -> Result<Split> {
    let split = split(change);
    ensure!(
        split.count > 0,
        "there is nothing to hold back: that takes two uncommitted tests in a group, or rows in a table, \
         that call the same functions"
    );
    for path in split.heldback.keys() {
        if position.has_staged(path)? {
            bail!("{0} is staged, and an agent could read it from git; run `git reset -- {0}`", path.display());
        }
    }
    Ok(split)
}

fn record(records: &Records, tree: &Tree, red: Vec<String>, tests_only: bool) -> Result<()> {
    Task::new(records, tree, red, tests_only)?.save(records)?;
    Turn::remove_all(records)?;
    switch::State::forget_task(records)?;
    Turn::sweep(records)
}
