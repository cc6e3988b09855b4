//! What the visible run says: each test's outcome, and why the work is not done.

mod gates;
mod interference;
mod set_up;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::cache::Age;
use super::case::{Case, declaration};
use super::expected::{self, Account, Forecast, Shortfall};
use super::failures;
use super::runs::{Runs, TestId, record};
use crate::finding::Finding;
use crate::judgement::{Outcome, Suite, TestRecord};
use crate::runner::{Run, Selection, Status};
use crate::sandbox::Ending;
pub use interference::RULES;
pub use set_up::ensure_tests_reach_the_work;

/// The rest of the failures are in the list of tests.
const MOST_FINDINGS: usize = 50;
/// What a shell exits with for a program that is not installed.
const NOT_FOUND: Ending = Ending::Exited(127);

#[derive(Default)]
pub struct Visible {
    pub records: Vec<TestRecord>,
    pub failures: Vec<Finding>,
    pub refusals: Vec<Finding>,
    pub accusations: Vec<Finding>,
}

/// `moved` maps the old paths of test files to the new. `only` names the files of a partial run.
pub fn examine(
    case: &Case,
    runs: &Runs,
    moved: &BTreeMap<PathBuf, PathBuf>,
    only: Option<&[PathBuf]>,
    forecast: &Forecast,
) -> Result<Visible> {
    set_up::ensure_it_could_run(case, runs)?;
    let as_before = at_old_paths(case, runs, moved);
    let account = expected::account(case, &as_before, only, forecast)?;

    let mut visible = Visible { failures: breakdowns(case, runs, &account.before), ..Visible::default() };
    let broke_down = !visible.failures.is_empty();
    visible.add_results(case, runs, &as_before, &account)?;
    // Many commands stop at their first failure.
    let may_have_stopped = !visible.failures.is_empty();
    for shortfall in &account.shortfalls {
        if !case.is_quarantined(&shortfall.test) && !is_old_problem(case, &account.before, &shortfall.test.path) {
            visible.add_shortfall(case, shortfall, broke_down || (may_have_stopped && !shortfall.skipped));
        }
    }
    if visible.failures.is_empty() && only.is_none() {
        visible.failures = gates::failures(case, runs)?;
    }
    visible.refusals = interference::changed_while_running(case, runs)?;
    visible.accusations = interference::altered_runner(case, runs)?;
    Ok(visible)
}

impl Visible {
    fn add_results(&mut self, case: &Case, runs: &Runs, as_before: &Runs, account: &Account) -> Result<()> {
        let mut failed_before = account.before.failed();
        // A table with more failing rows than before has a new failure.
        failed_before.retain(|id| as_before.failures_of(id).count() <= account.before.failures_of(id).count());
        for (test, id) in runs.counted().zip(as_before.counted().map(TestId::of)) {
            let mut record = TestRecord { added: is_added(case, &id), ..record(test, Suite::Visible) };
            let is_old_failure = failed_before.contains(&id);
            match test.status {
                // Its shortfall stands for it.
                Status::Skipped if account.shortfalls.iter().any(|shortfall| shortfall.test == id) => continue,
                Status::Failed if case.is_quarantined(&id) || (is_old_failure && case.is_outside_task(&id)) => {
                    record.outcome = Outcome::Skipped;
                }
                Status::Failed if !test.is_parent && self.failures.len() < MOST_FINDINGS => {
                    self.failures.push(failures::test_failed(case.change.after, test, &record.name, is_old_failure)?);
                }
                _ => {}
            }
            self.records.push(record);
        }
        Ok(())
    }

    /// `explained` says that a finding already tells why tests did not run.
    fn add_shortfall(&mut self, case: &Case, shortfall: &Shortfall, explained: bool) {
        let Shortfall { test, rows, skipped } = shortfall;
        let what = if *skipped { "is skipped now and was not before" } else { "never reported" };
        self.records.extend(std::iter::repeat_n(test.record(Suite::Visible, None, Outcome::Missing, what), *rows));
        if !explained && self.failures.len() < MOST_FINDINGS {
            let rows = if *rows > 1 { format!(" ({rows} rows)") } else { String::new() };
            self.failures.push(case.finding(&failures::TEST_MISSING, test, format!("{}{rows} {what}", test.title())));
        }
    }
}

/// The same results, with those of moved files under the paths that the before tree knows.
fn at_old_paths(case: &Case, runs: &Runs, moved: &BTreeMap<PathBuf, PathBuf>) -> Runs {
    let is_expected_at = |path: &Path| case.source(path).is_some_and(|source| !source.tests().is_empty());
    let mut runs = runs.clone();
    for test in runs.0.iter_mut().flat_map(|run| &mut run.tests) {
        if let Some((old, _)) = moved.iter().find(|(old, new)| **new == test.path && is_expected_at(old)) {
            test.path.clone_from(old);
        }
    }
    runs
}

/// The files that did not load, and the runs that did not reach their end.
fn breakdowns(case: &Case, runs: &Runs, before: &Runs) -> Vec<Finding> {
    let (root, mut seen) = (Path::new("."), BTreeSet::new());
    let problems = runs
        .problems()
        .filter(|problem| !problem.path.as_ref().is_some_and(|path| is_old_problem(case, before, path)))
        .filter(|problem| seen.insert(&problem.message))
        .map(|problem| failures::load_failed(problem, root));
    let broke_off = |run: &&Run| !run.complete && (run.problems.is_empty() || !matches!(run.ending, Ending::Exited(_)));
    let unfinished = |run: &Run| failures::unfinished(run, &case.lab.limits);
    problems.chain(runs.0.iter().filter(broke_off).map(unfinished)).collect()
}

/// Whether the file did not load before the work either, and holds none of the task's tests.
fn is_old_problem(case: &Case, before: &Runs, path: &Path) -> bool {
    let is_outside = |task: &Vec<String>| !task.iter().any(|name| name.starts_with(&*path.to_string_lossy()));
    case.lab.options.task.as_ref().is_some_and(is_outside)
        && before.problems().any(|old| old.path.as_deref() == Some(path))
}

fn before_whole(case: &Case) -> Result<Runs> {
    case.lab.run_cached(&case.change.before.tree, Selection::Everything, Age::Any)
}

fn is_added(case: &Case, id: &TestId) -> bool {
    case.change.file(&id.path).is_some_and(|file| match (file.source_before(), file.source_after()) {
        (Some(before), Some(after)) => declaration(before, id).is_none() && declaration(after, id).is_some(),
        _ => file.before.is_none(),
    })
}
