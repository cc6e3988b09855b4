//! Judges the turn in which an agent writes the tests.

use std::path::Path;

use anyhow::Result;

use super::red;
use super::work::changes_production;
use crate::change::Change;
use crate::finding::{Finding, Rule, Severity};
use crate::judge::{Judge, Options};
use crate::judgement::{Judgement, Verdict};
use crate::tree::Tree;

pub const NOT_A_TEST: Rule = Rule {
    id: "not-a-test",
    severity: Severity::Fail,
    summary: "Production code changed while only tests were to be written",
    reason: "After `start --tests-only`, the tests are written first and alone, so that they describe the task and \
             not one solution to it. Docs, and settings that do not bear on existing tests, may change too.",
    remedy: "Leave this file as it was. The code comes in a later turn.",
};

pub const NOTHING_RED: Rule = Rule {
    id: "nothing-red",
    severity: Severity::Fail,
    summary: "No new test fails",
    reason: "After `start --tests-only`, the work is done when a new test fails for want of the code.",
    remedy: "Add a test for the behaviour that is missing.",
};

pub fn production_changes(change: &Change) -> Vec<Finding> {
    let files = change.files.iter().filter(|file| changes_production(file));
    files.map(|file| NOT_A_TEST.at(&file.path, 1, "only test files may change in this turn")).collect()
}

/// `keep` means that nothing but tests changed, and that a new one is red for the right reason.
pub fn judge(before: Tree, after: &Tree, options: Options, run_tests: bool) -> Result<Judgement> {
    let judge = Judge::new(before, options.clone())?;
    let mut judgement = judge.scan(after)?;
    judgement.findings.extend(production_changes(&Change::between(judge.baseline(), after)?));
    let runs = run_tests && judgement.decide().is_none();
    if runs {
        let red = red::examine(judge.baseline(), after, options)?;
        if red.failing.iter().any(|test| test.added) {
            let gap = format!(
                "whether the tests can pass: this turn was for tests alone, and left {} red",
                red.failing.len()
            );
            judgement.unchecked.push(gap);
        } else if red.broken.is_empty() {
            judgement.findings.push(NOTHING_RED.at(Path::new("."), 1, "no new test fails"));
        }
        judgement.findings.extend(red.broken.into_iter().chain(red.needless));
        judgement.tests = red.failing;
    }
    judgement.findings.sort_by_key(|finding| finding.severity);
    judgement.verdict = judgement.decide().or(runs.then_some(Verdict::Keep));
    Ok(judgement)
}
