//! Asks the before tree, beside the visible run, what the audit is likely to ask it afterwards.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use super::counts::{Counts, Rows, has_computed_rows, should_run};
use super::{Question, cut_down};
use crate::judge::cache::Age;
use crate::judge::case::Case;
use crate::judge::runs::TestId;
use crate::project::Role;
use crate::runner::{Package, Selection};
use crate::sandbox::Network;
use crate::syntax::{Source, Test};

/// If more than one file in this many seems to be left out by the command, the settings were probably misread.
const FILES_FOR_EACH_LEFT_OUT: usize = 4;

#[derive(Default)]
pub struct Forecast {
    counts: Counts,
    /// The files whose computed rows were counted.
    counted: BTreeSet<PathBuf>,
    /// The files that the command does not collect, by its settings and by this run.
    left_out: BTreeSet<PathBuf>,
}

impl Forecast {
    pub fn make(case: &Case) -> Result<Self> {
        let (computed, left_out) = (computed_rows(case), seemingly_left_out(case));
        let (mut counted, mut left_out_files) = (files_of(&computed), files_of(&left_out));
        let questions: Vec<Question> = computed.into_iter().chain(left_out).collect();
        let (tree, files) = cut_down(case, &questions, BTreeSet::new())?;
        if files.is_empty() || !case.lab.packages().iter().all(Package::can_select) {
            return Ok(Self::default());
        }
        let runs = case.lab.run_cached_with(&tree, Selection::Within(&files), Network::Apart, Age::Any)?;
        let counts = Counts::of(&runs);
        let is_answered = |path: &PathBuf| runs.sound() && files.contains(path);
        counted.retain(is_answered);
        left_out_files.retain(|path| is_answered(path) && counts.in_file(path).next().is_none());
        Ok(Self { counts, counted, left_out: left_out_files })
    }

    /// Whether these tests gave as many results as the before tree has. It had no network, so its skips excuse nothing.
    pub(super) fn settles(&self, Question { source, tests }: &Question, now: &Counts) -> bool {
        let has_all_rows = |test: &&Test| {
            let (before, now) = (rows(&self.counts, source, test), rows(now, source, test));
            has_computed_rows(test) && before.ran > 0 && now.skipped == 0 && now.ran >= before.ran + before.skipped
        };
        self.left_out.contains(&source.path) || (self.counted.contains(&source.path) && tests.iter().all(has_all_rows))
    }
}

fn computed_rows<'a>(case: &'a Case) -> Vec<Question<'a>> {
    questions(case.near.iter().filter_map(|path| case.source(path)), has_computed_rows)
}

fn seemingly_left_out<'a>(case: &'a Case) -> Vec<Question<'a>> {
    let project = &case.change.before.project;
    let sources = case.suite.iter().filter(|it| project.role(&it.path) == Role::Test && !project.collects(&it.path));
    let questions = questions(sources, |_| true);
    if questions.len() * FILES_FOR_EACH_LEFT_OUT > case.suite.len() { Vec::new() } else { questions }
}

fn questions<'a>(sources: impl Iterator<Item = &'a Arc<Source>>, is_asked: fn(&Test) -> bool) -> Vec<Question<'a>> {
    let question = |source: &'a Arc<Source>| {
        let tests = source.tests().iter().filter(|test| should_run(test) && is_asked(test));
        Question { source, tests: tests.collect() }
    };
    sources.map(question).filter(|question| !question.tests.is_empty()).collect()
}

fn files_of(questions: &[Question]) -> BTreeSet<PathBuf> {
    questions.iter().map(|question| question.source.path.clone()).collect()
}

fn rows(counts: &Counts, source: &Source, test: &Test) -> Rows {
    match test.fixed_name {
        true => counts.get(&TestId::declared(&source.path, test)).unwrap_or_default(),
        false => counts.computed(source),
    }
}
