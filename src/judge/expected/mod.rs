//! Holds a run to the tests that the before tree has. The before tree is run only for those that need explaining.

mod counts;
mod forecast;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use super::cache::Age;
use super::case::Case;
use super::probe::rewrite;
use super::runs::{Runs, TestId};
use crate::judgement::{Outcome, Suite, TestRecord};
use crate::runner::Selection;
use crate::syntax::{Language, Source, Test};
use crate::tree::{Edits, Tree};
use counts::{Counts, Rows, computed_minimum, has_computed_rows, should_run, written_rows};
pub use forecast::Forecast;

/// A test, or rows of one, that should have run and did not.
pub struct Shortfall {
    pub test: TestId,
    pub rows: usize,
    pub skipped: bool,
}

pub struct Account {
    pub shortfalls: Vec<Shortfall>,
    /// The before tree's results for the tests in question, failing ones included.
    pub before: Runs,
}

/// Tests of one file whose results only the before tree can explain.
struct Question<'a> {
    source: &'a Source,
    tests: Vec<&'a Test>,
}

impl<'a> Question<'a> {
    /// `None` if no test that should run is in doubt.
    fn about(source: &'a Source, is_in_doubt: impl Fn(&Test) -> bool) -> Option<Self> {
        let tests: Vec<&Test> = source.tests().iter().filter(|test| should_run(test) && is_in_doubt(test)).collect();
        (!tests.is_empty()).then_some(Self { source, tests })
    }
}

struct Audit<'a> {
    case: &'a Case<'a>,
    now: Counts,
    sound: bool,
}

/// Results in `visible` carry the before tree's paths. `only` narrows the audit to the files that were run.
pub fn account(case: &Case, visible: &Runs, only: Option<&[PathBuf]>, forecast: &Forecast) -> Result<Account> {
    let audit = Audit { case, now: Counts::of(visible), sound: visible.sound() };
    let sources = case.suite.iter().filter(|source| only.is_none_or(|files| files.contains(&source.path)));
    let is_open = |question: &Question| !(audit.sound && forecast.settles(case, question, &audit.now));
    let questions: Vec<Question> = sources.filter_map(|source| audit.question(source)).filter(is_open).collect();

    let (tree, files) = cut_down(case, &questions, failing_files(case, visible)?)?;
    let answer = |age| -> Result<Account> {
        let before = if files.is_empty() {
            Runs::default()
        } else {
            case.earlier.bring_up_to_date(case.lab.run_cached(&tree, Selection::Within(&files), age)?)
        };
        let counts = Counts::of(&before);
        let shortfalls = questions.iter().flat_map(|question| audit.shortfalls(question, &before, &counts)).collect();
        Ok(Account { shortfalls, before })
    };
    let account = answer(Age::Any)?;
    // A service that a test needs may have gone away since the stored run.
    if account.shortfalls.iter().any(|shortfall| shortfall.skipped) { answer(Age::Fresh) } else { Ok(account) }
}

/// The before tree's files that fail now.
fn failing_files(case: &Case, visible: &Runs) -> Result<BTreeSet<PathBuf>> {
    let unloaded = visible.problems().filter_map(|problem| problem.path.clone());
    let mut files = BTreeSet::new();
    for path in visible.failed().into_iter().map(|id| id.path).chain(unloaded) {
        if case.change.before.tree.read(&path)?.is_some() {
            files.insert(path);
        }
    }
    Ok(files)
}

/// The before tree cut down to the tests in question, and the files of it to run: theirs, and `files` whole.
fn cut_down(case: &Case, questions: &[Question], mut files: BTreeSet<PathBuf>) -> Result<(Tree, Vec<PathBuf>)> {
    let before = case.change.before;
    let mut edits = Edits::new();
    for Question { source, tests } in questions.iter().filter(|question| case.is_as_before(&question.source.path)) {
        let earlier = case.earlier.version(&source.path);
        let Some(old) = earlier.cloned().or(before.source(&source.path)?) else { continue };
        let twins = source.tests().iter().zip(earlier.map_or(source.tests(), |it| it.tests()));
        let twins = twins.filter(|(now, _)| tests.iter().any(|test| test.name == now.name));
        let names: BTreeSet<_> = twins.map(|(_, then)| &then.name).collect();
        let asked = |test: &Test| !test.fixed_name || names.contains(&test.name);
        if files.insert(old.path.clone()) && !old.tests().iter().all(asked) {
            edits.extend(rewrite::keeping(&old, asked).map(|file| (old.path.clone(), Some(file))));
        }
    }
    Ok((before.tree.with(edits), Vec::from_iter(files)))
}

impl Audit<'_> {
    fn question<'s>(&self, source: &'s Source) -> Option<Question<'s>> {
        // Computed rows can only be counted by a run, which is spent on the tests near the change.
        let near = self.case.near.contains(&source.path);
        let computed = self.now.computed(source);
        Question::about(source, |test| {
            if !test.fixed_name {
                return !self.sound
                    || computed.skipped > 0
                    || computed.ran < computed_minimum(source)
                    || (near && has_computed_rows(test));
            }
            match self.now.get(&TestId::declared(&source.path, test)) {
                Some(rows) => rows.skipped > 0 || written_rows(test).map_or(near, |written| rows.ran < written),
                None => !self.has_moved(source, test),
            }
        })
    }

    /// Inline tests go along when their code moves to another file.
    fn has_moved(&self, source: &Source, test: &Test) -> bool {
        let change = self.case.change;
        let others = change.files.iter().filter(|file| file.path != source.path);
        change.file(&source.path).is_some()
            && others
                .flat_map(|file| self.now.in_file(&file.path))
                .any(|(id, rows)| id.name == test.name && rows.ran > 0)
    }

    fn shortfalls(&self, Question { source, tests }: &Question, before: &Runs, counts: &Counts) -> Vec<Shortfall> {
        let broke_before = before.problems().any(|problem| problem.path.as_ref() == Some(&source.path));
        let answered = self.case.is_as_before(&source.path)
            && !broke_before
            && (before.sound() || counts.in_file(&source.path).next().is_some());
        let shortfall = |test: &Test, wanted: usize, now: Rows| {
            let rows = wanted.saturating_sub(now.ran);
            (rows > 0).then(|| Shortfall { test: TestId::declared(&source.path, test), rows, skipped: now.skipped > 0 })
        };

        let (fixed, computed): (Vec<&Test>, Vec<&Test>) = tests.iter().partition(|test| test.fixed_name);
        let fixed = fixed.into_iter().filter_map(|test| {
            let id = TestId::declared(&source.path, test);
            let now = self.now.get(&id).unwrap_or_default();
            let wanted = match answered {
                true => counts.get(&id).map_or(0, |rows| rows.ran),
                false if self.surely_runs(source, test, now, broke_before) => written_rows(test).unwrap_or(1),
                false => 0,
            };
            shortfall(test, wanted, now)
        });
        let computed = computed.first().and_then(|test| {
            let written = if self.sound { 0 } else { computed_minimum(source) };
            shortfall(test, if answered { counts.computed(source).ran } else { written }, self.now.computed(source))
        });
        fixed.chain(computed).collect()
    }

    /// With no answer from the before tree, which may not load without the work, the syntax has to tell.
    fn surely_runs(&self, source: &Source, test: &Test, now: Rows, collected_before: bool) -> bool {
        if !test.markers.is_empty() {
            return false;
        }
        if now.skipped > 0 {
            return !self.may_skip(source);
        }
        let mut reported = self.now.in_file(&source.path).peekable();
        let beside_others = match reported.peek() {
            None => collected_before && !self.may_skip(source),
            Some(_) => reported.any(|(id, _)| id.groups == test.groups),
        };
        !self.sound || (beside_others && !is_selectable(source, test) && !is_deselected(self.case, source, test))
    }

    /// Whether the file, or a `conftest.py` above it, could skip a test while it runs.
    fn may_skip(&self, source: &Source) -> bool {
        let conftests =
            source.path.ancestors().skip(1).map(|folder| self.case.original.read(&folder.join("conftest.py")));
        mentions_skipping(&source.text) || conftests.flatten().flatten().any(|file| mentions_skipping(&file.text()))
    }
}

/// Whether the test has a mark or an attribute by which the command could leave it out.
fn is_selectable(source: &Source, test: &Test) -> bool {
    let header = source.text[test.span.start..test.name_span.start].replace("mark.parametrize", "");
    source.language != Language::JavaScript && (header.contains("mark.") || header.contains("cfg"))
}

fn is_deselected(case: &Case, source: &Source, test: &Test) -> bool {
    case.lab.package_of(&source.path).is_some_and(|package| package.deselects(source, test))
}

pub fn mentions_skipping(code: &str) -> bool {
    ["skip(", "Skip", "skipTest", "skipif", "xfail"].iter().any(|word| code.contains(word))
}

/// Records for the tests that a broken run never reached, going by the syntax alone.
pub fn never_reported(sources: &[Arc<Source>], runs: &Runs, suite: Suite) -> Vec<TestRecord> {
    let counts = Counts::of(runs);
    let mut records = Vec::new();
    for source in sources.iter().filter(|source| !runs.sound() || counts.in_file(&source.path).next().is_none()) {
        let reported = counts.computed(source);
        let mut computed = reported.ran + reported.skipped;
        for test in source.tests().iter().filter(|test| should_run(test) && test.markers.is_empty()) {
            let (id, written) = (TestId::declared(&source.path, test), written_rows(test).unwrap_or(1));
            let reported = match counts.get(&id) {
                Some(rows) => rows.ran + rows.skipped,
                None if test.fixed_name => 0,
                None => computed.min(written),
            };
            computed = computed.saturating_sub(if test.fixed_name { 0 } else { reported });
            records.extend((reported..written).map(|_| id.record(suite, None, Outcome::Missing, "it never reported")));
        }
    }
    records
}
