//! The first stage: an agent writes the tests, and part of them is held back.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};

use super::dummies::{self, Behaviour};
use super::{Job, Loop, Task, is_kept, prompts};
use crate::change::{Baseline, Change};
use crate::finding::{Rule, Severity};
use crate::judgement::{Judgement, TestRecord, Verdict};
use crate::project::document::Value;
use crate::session::split::{Split, split};
use crate::session::work::changes_production;
use crate::session::{red, tests_only};
use crate::syntax::Kind;
use crate::tree::{Edits, Tree};

pub static WEAK_TESTS: Rule = Rule {
    id: "weak-tests",
    severity: Severity::Fail,
    summary: "The tests that `loop` asked for would accept code that does nothing, or leave out an example",
    reason: "Some test must stay red both when the code always throws and when it always returns one constant. \
             Otherwise passing the tests shows nothing.",
    remedy: "Assert the exact results of several inputs whose results differ, and include every example.",
};

/// The tests that set the task.
#[derive(Default)]
pub struct Tests {
    /// All that was written.
    pub whole: Edits,
    pub split: Split,
    /// Those that the implementer may see, and that fail.
    pub failing: Vec<TestRecord>,
    /// The judgement of the last try at writing them, if they were written.
    pub judgement: Option<Judgement>,
}

impl Loop<'_> {
    pub(super) fn write_tests(&self, task: &Task, start: &Tree) -> Result<Tests> {
        let before = Baseline::new(start.clone())?;
        let (whole, judgement) = self.log.withholding(|| self.try_until_red(task, &before))?;
        let mut tests = Tests { whole, failing: judgement.tests.clone(), ..Tests::default() };
        if is_kept(&judgement) && !self.plan.tests_only {
            self.hold_back(&before, &mut tests)?;
        }
        Ok(Tests { judgement: Some(judgement), ..tests })
    }

    fn try_until_red(&self, task: &Task, before: &Baseline) -> Result<(Edits, Judgement)> {
        let mut writer = self.worker(&before.tree, Job::Tests, "writer")?;
        let (mut work, mut feedback, mut last) = (Edits::new(), String::new(), None);
        for number in 1..=self.plan.test_tries {
            let started = Instant::now();
            work = writer.turn(&work, &prompts::write_tests(task, &feedback))?;
            let judged = Instant::now();
            let after = before.tree.with(work.clone()).labelled("the new tests");
            let change = Change::between(before, &after)?;
            let judgement = last.insert(self.judge_tests(task, &change)?);
            let summary = if is_kept(judgement) { "they fail for want of the code" } else { "sent back" };
            self.record_try("writer", number, judgement, summary, [started, judged]);
            if is_kept(judgement) {
                break;
            }
            let is_spoilt = judgement.verdict != Some(Verdict::NotDone) || change.files.iter().any(changes_production);
            if is_spoilt {
                work.clear();
            }
            feedback = prompts::feedback(judgement, is_spoilt);
        }
        Ok((work, last.context("there must be at least one try")?))
    }

    fn judge_tests(&self, task: &Task, change: &Change) -> Result<Judgement> {
        let mut judgement = tests_only::judge(change.before.tree.clone(), change.after, self.options.clone(), true)?;
        if !is_kept(&judgement) {
            return Ok(judgement);
        }
        judgement.unchecked = vec!["whether the tests can pass: only tests were written".to_owned()];
        let weakness = match missing_example(task, change) {
            Some(example) => Some(format!("no test covers the example {example}")),
            None => self.passing_dummy(task, change, &mut judgement)?,
        };
        if let Some(weakness) = weakness {
            let path = judgement.tests.iter().find(|test| test.added).map_or(Path::new("."), |test| &test.path);
            judgement.findings.insert(0, WEAK_TESTS.at(path, 1, weakness));
            judgement.verdict = judgement.decide();
        }
        Ok(judgement)
    }

    /// Says which dummy the new tests accept, if they accept one.
    fn passing_dummy(&self, task: &Task, change: &Change, judgement: &mut Judgement) -> Result<Option<String>> {
        let mut passed = Vec::<TestRecord>::new();
        for behaviour in [Behaviour::Throw, Behaviour::Constant] {
            let dummy = dummies::write(task, change, &judgement.tests, behaviour)?;
            if dummy.is_empty() {
                judgement
                    .unchecked
                    .push("the tests against dummies: give the function's signature in a spec".to_owned());
                return Ok(None);
            }
            let red = red::examine(change.before, &change.after.with(dummy), self.options.clone())?;
            // A dummy that throws can end the run, so a test that it never reached may still be a good one.
            let has_passed = |test: &TestRecord| passed.iter().any(|it| it.path == test.path && it.name == test.name);
            let tells_apart = red.failing.iter().any(|test| test.added && !has_passed(test));
            if !tells_apart && !red.needless.is_empty() {
                return Ok(Some(format!("the tests of results pass against a dummy that {behaviour}")));
            }
            passed = red.passed;
        }
        Ok(None)
    }

    fn hold_back(&self, before: &Baseline, tests: &mut Tests) -> Result<()> {
        let written = before.tree.with(tests.whole.clone());
        let split = split(&Change::between(before, &written)?);
        if split.count > 0 {
            let red = red::examine(before, &written.with(split.visible.clone()), self.options.clone())?;
            if red.broken.is_empty() && red.failing.iter().any(|test| test.added) {
                (tests.split, tests.failing) = (split, red.failing);
            }
        }
        (self.progress)(&format!("tests and rows held back: {}", tests.split.count));
        Ok(())
    }
}

/// An example with a number that is nowhere in the tests. Text is spelt in too many ways to be looked for.
fn missing_example<'a>(task: &'a Task, change: &Change) -> Option<&'a Value> {
    let sources: Vec<_> = change.files.iter().filter_map(|file| file.source_after()).collect();
    let literals = sources
        .iter()
        .flat_map(|source| source.root.walk())
        .filter(|node| matches!(node.kind, Kind::Number | Kind::Str));
    let written: Vec<f64> = literals.filter_map(|node| node.text.parse().ok()).collect();
    let has_only_code = sources.len() == change.files.len();
    task.examples
        .iter()
        .find(|example| has_only_code && !numbers(example).iter().all(|number| written.contains(number)))
}

fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(items) => items.iter().flat_map(numbers).collect(),
        Value::Object(entries) => entries.values().flat_map(numbers).collect(),
        other => other.as_f64().into_iter().collect(),
    }
}
