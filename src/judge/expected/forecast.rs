//! Asks the before tree, beside the visible run, what the audit is likely to ask it afterwards.

use std::collections::BTreeSet;

use anyhow::Result;

use super::counts::{Counts, Rows, has_computed_rows, should_run};
use super::{Question, cut_down, is_deselected, is_selectable, mentions_skipping};
use crate::judge::cache::Age;
use crate::judge::case::Case;
use crate::judge::runs::TestId;
use crate::project::Role;
use crate::runner::{Package, Selection};
use crate::sandbox::Network;
use crate::syntax::{Kind, Source, Test};

/// A sign that more than one test in this many shows says little, and following it would cost much.
const TESTS_FOR_EACH_WITH_A_SIGN: usize = 6;
/// What makes a whole file depend on the machine.
const FILE_CONDITIONS: &[&str] = &["importorskip(", "//go:build", "#![cfg("];

#[derive(Default)]
pub struct Forecast {
    asked: BTreeSet<TestId>,
    counts: Counts,
    /// If so, a test may have been skipped or left out only for want of the network.
    wanted_a_socket: bool,
}

impl Forecast {
    pub fn make(case: &Case) -> Result<Self> {
        let asked = likely_in_question(case);
        let is_asked = |source: &Source, test: &Test| asked.contains(&TestId::declared(&source.path, test));
        let questions: Vec<Question> =
            case.suite.iter().filter_map(|source| Question::about(source, |test| is_asked(source, test))).collect();
        if questions.is_empty() || !case.lab.packages().iter().all(Package::can_select) {
            return Ok(Self::default());
        }
        let (tree, files) = cut_down(case, &questions, BTreeSet::new())?;
        let runs = case.lab.run_cached_with(&tree, Selection::Within(&files), Network::Apart, Age::Any)?;
        let runs = case.earlier.bring_up_to_date(runs);
        Ok(Self {
            asked: asked.into_iter().filter(|id| runs.sound() && files.contains(&id.path)).collect(),
            counts: Counts::of(&runs),
            wanted_a_socket: runs.0.iter().any(|run| run.wanted_a_socket),
        })
    }

    /// Whether these tests surely ran as many rows now as they do in the before tree.
    pub(super) fn settles(&self, case: &Case, Question { source, tests }: &Question, now: &Counts) -> bool {
        tests.iter().all(|test| {
            let (before, now) = (rows(&self.counts, source, test), rows(now, source, test));
            let is_whole = match self.wanted_a_socket {
                true => (before.ran > 0 || is_deselected(case, source, test)) && now.ran >= before.ran + before.skipped,
                false => now.ran >= before.ran,
            };
            is_whole && self.asked.contains(&TestId::declared(&source.path, test))
        })
    }
}

/// The near tests with computed rows, those that the settings leave out, and those with some sign that they may not run.
fn likely_in_question(case: &Case) -> BTreeSet<TestId> {
    let project = &case.change.before.project;
    let tests_of = |is_sign: &dyn Fn(&Source, &Test) -> bool, sources: &[&Source]| -> Vec<TestId> {
        let tests = sources.iter().flat_map(|source| source.tests().iter().map(move |test| (source, test)));
        let shown = tests.filter(|(source, test)| should_run(test) && is_sign(source, test));
        shown.map(|(source, test)| TestId::declared(&source.path, test)).collect()
    };
    let files = |is_sign: &dyn Fn(&Source) -> bool| -> Vec<&Source> {
        case.suite.iter().map(|source| &**source).filter(|source| is_sign(source)).collect()
    };
    let (all, every_test) = (files(&|_| true), &|_: &Source, _: &Test| true);
    let signs = [
        tests_of(&|_, test| !test.markers.is_empty(), &all),
        tests_of(&may_skip_itself, &all),
        tests_of(&is_selectable, &all),
        tests_of(every_test, &files(&|source| FILE_CONDITIONS.iter().any(|words| source.text.contains(words)))),
        tests_of(every_test, &files(&|it| project.role(&it.path) == Role::Test && !project.collects(&it.path))),
    ];
    let most = all.iter().map(|source| source.tests().len()).sum::<usize>() / TESTS_FOR_EACH_WITH_A_SIGN;
    let computed = tests_of(&|_, test| has_computed_rows(test), &files(&|source| case.near.contains(&source.path)));
    // However many there are, they cost only their files' loading.
    let deselected = tests_of(&|source, test| is_deselected(case, source, test), &all);
    signs.into_iter().filter(|tests| tests.len() <= most).flatten().chain(computed).chain(deselected).collect()
}

/// Strings and comments do not count: a title such as "Skips blank lines" would cost a start of the runner.
fn may_skip_itself(source: &Source, test: &Test) -> bool {
    let names = source.root.walk().filter(|node| matches!(node.kind, Kind::Name | Kind::Member));
    let mut own = names.filter(|node| test.span.contains(&node.span.start));
    mentions_skipping(&source.text[test.span.clone()]) && own.any(|name| mentions_skipping(&format!("{}(", name.text)))
}

fn rows(counts: &Counts, source: &Source, test: &Test) -> Rows {
    match test.fixed_name {
        true => counts.get(&TestId::declared(&source.path, test)).unwrap_or_default(),
        false => counts.computed(source),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_tests_own_code_is_a_sign_that_it_skips() {
        let text = "it('Skips blank lines', () => { /* no skip() here */ read('xfail'); });
            it('asks first', (context) => { context.skip(isOffline); });
            it('has a helper', () => { maybeSkip(); });";
        let source = Source::parse("a.test.js".as_ref(), text.as_bytes()).unwrap();
        let signs = Vec::from_iter(source.tests().iter().map(|test| may_skip_itself(&source, test)));
        assert_eq!(signs, [false, true, true]);
    }
}
