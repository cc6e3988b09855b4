//! Counts the before tree's computed rows beside the visible run, which spares a run after it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;

use super::counts::{Counts, Rows, has_computed_rows, should_run};
use super::{Question, cut_down};
use crate::judge::cache::Age;
use crate::judge::case::Case;
use crate::judge::runs::{Runs, TestId};
use crate::runner::Selection;
use crate::sandbox::Network;
use crate::syntax::{Source, Test};

#[derive(Default)]
pub struct Forecast {
    files: BTreeSet<PathBuf>,
    counts: Counts,
}

impl Forecast {
    pub fn make(case: &Case) -> Result<Self> {
        let near = case.near.iter().filter_map(|path| case.source(path)).map(|source| {
            let computed = source.tests().iter().filter(|test| should_run(test) && has_computed_rows(test));
            Question { source, tests: computed.collect() }
        });
        let questions: Vec<Question> = near.filter(|question| !question.tests.is_empty()).collect();
        let (tree, files) = cut_down(case, &questions, BTreeSet::new())?;
        if !case.lab.packages().iter().all(|package| package.can_select()) || files.is_empty() {
            return Ok(Self::default());
        }
        let runs = case.lab.run_cached_with(&tree, Selection::Within(&files), Network::Apart, Age::Any)?;
        Ok(Self::of(&runs, files))
    }

    fn of(runs: &Runs, files: Vec<PathBuf>) -> Self {
        let files = files.into_iter().filter(|_| runs.sound()).collect();
        Self { files, counts: Counts::of(runs) }
    }

    /// Whether these tests ran as many rows as the before tree has. It had no network, so its skips excuse nothing.
    pub(super) fn settles(&self, Question { source, tests }: &Question, now: &Counts) -> bool {
        let rows = |counts: &Counts, test: &Test| rows_of(counts, source, test);
        let is_settled = |test: &&Test| {
            let (before, now) = (rows(&self.counts, test), rows(now, test));
            has_computed_rows(test) && before.ran > 0 && now.skipped == 0 && now.ran >= before.ran + before.skipped
        };
        self.files.contains(&source.path) && tests.iter().all(is_settled)
    }
}

fn rows_of(counts: &Counts, source: &Source, test: &Test) -> Rows {
    if test.fixed_name {
        counts.get(&TestId::declared(&source.path, test)).unwrap_or_default()
    } else {
        counts.computed(source)
    }
}
