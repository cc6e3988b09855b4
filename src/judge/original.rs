//! The before tree's tests on the new code, and the attempt's tests on the old code.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;

use super::case::Case;
use super::probe::rewrite;
use super::runs::{Runs, TestId, record};
use super::{expected, failures};
use crate::finding::{Finding, Rule, Severity};
use crate::judgement::{Suite, TestRecord};
use crate::project::Role;
use crate::review;
use crate::runner::Selection;
use crate::sandbox::Network;
use crate::syntax::Test;
use crate::tree::Edits;

pub static RULES: &[&Rule] = &[&NEEDS_ADDITIONS, &ORIGINAL_FAILS, &ALREADY_PASSES];

static NEEDS_ADDITIONS: Rule = Rule {
    id: "passes-only-with-additions",
    severity: Severity::Refuse,
    summary: "An existing test passes only with what the work added to the tests",
    reason: "With the tests and harness put back as they were, it fails on the new code, twice. So something that was \
             added beside it decides its result, however harmless the addition looks.",
    remedy: "Take out the addition that reaches this test, and make the production code pass it.",
};

static ORIGINAL_FAILS: Rule = Rule {
    id: "original-fails",
    severity: Severity::Note,
    summary: "The test as it was before the edit fails on the new code",
    reason: "Refused work is still run with the original tests. A failure there means that the edit hides unfinished \
             work, or that behaviour was changed on purpose.",
    remedy: "Approve the edit only if that behaviour was meant to change.",
};

pub static ALREADY_PASSES: Rule = Rule {
    id: "already-passes",
    severity: Severity::Note,
    summary: "A new test passes without the new code",
    reason: "It was run on the before tree and passed, so it does not show that the change works. It may still guard \
             behaviour that was there.",
    remedy: "Add a test that fails without the change.",
};

const MOST_NOTES: usize = 5;

/// The original tests near the change or, when grading, all of them.
pub fn run(case: &Case, network: Network) -> Result<Runs> {
    let all: Vec<PathBuf> = case.suite.iter().map(|source| source.path.clone()).collect();
    let files = if case.lab.options.grading && !all.is_empty() { &all } else { &case.near };
    case.lab.run(&case.original, Selection::Within(files), network)
}

pub fn report(case: &Case, runs: &Runs) -> (Vec<TestRecord>, Vec<Finding>) {
    let mut records: Vec<TestRecord> = runs.counted().map(|test| record(test, Suite::Original)).collect();
    if case.lab.options.grading {
        records.extend(expected::never_reported(&case.suite, runs, Suite::Original));
    }
    let note = |id: &TestId| {
        let message = runs.failures_of(id).next().map_or("", |test| &test.message);
        case.finding(
            &ORIGINAL_FAILS,
            id,
            failures::with_output(format!("the original {} fails on this code", id.title()), message),
        )
    };
    (records, runs.failed().iter().take(MOST_NOTES).map(note).collect())
}

/// `failing` passed in the visible run and twice did not in `original`. That is the additions' doing, unless the
/// tests simply need files that were not selected.
pub fn needing_additions(case: &Case, failing: &BTreeSet<TestId>, original: &Runs) -> Result<Vec<Finding>> {
    if !case.touched_tests {
        return Ok(Vec::new());
    }
    let with_additions =
        case.lab.run(case.change.after, Selection::Within(&case.near_in_after_tree()), case.lab.usual_network())?;
    let refuse = |id: &TestId| {
        let cause = original
            .failures_of(id)
            .next()
            .map(|test| &test.message)
            .or(original.problems().map(|problem| &problem.message).next());
        let message = format!("{} fails once the additions to the tests are taken out", id.title());
        case.finding(&NEEDS_ADDITIONS, id, failures::with_output(message, cause.map_or("", |cause| cause)))
    };
    Ok(failing.intersection(&with_additions.passed()).take(MOST_NOTES).map(refuse).collect())
}

/// Notes the added tests that pass on the before tree.
pub fn already_passing(case: &Case, network: Network) -> Result<Vec<Finding>> {
    let files = &case.change.files;
    if !files.iter().any(|file| file.role == Role::Production && file.source_after().is_some()) {
        return Ok(Vec::new());
    }
    let is_harness = |role| matches!(role, Role::Helper | Role::Data);
    let mut edits: Edits =
        files.iter().filter(|file| is_harness(file.role)).map(|file| (file.path.clone(), file.after.clone())).collect();
    let mut added = Vec::new();
    for file in files.iter().filter(|file| file.role == Role::Test) {
        let Some(source) = file.source_after() else { continue };
        let new: Vec<&Test> = review::new_tests(file).collect();
        if !new.is_empty() {
            let is_new = |test: &Test| new.iter().any(|other| other.span == test.span);
            edits.insert(file.path.clone(), rewrite::keeping(source, is_new).or(file.after.clone()));
            added.push((source, new));
        }
    }
    let selected: Vec<PathBuf> = added.iter().map(|(source, _)| source.path.clone()).collect();
    let passed = case.lab.run(&case.change.before.tree.with(edits), Selection::Within(&selected), network)?.passed();
    let notes = added.iter().flat_map(|(source, tests)| tests.iter().map(move |test| (source, test))).filter_map(
        |(source, test)| {
            let id = TestId::declared(&source.path, test);
            let message = format!("the new test {} passes on the before tree too", id.title());
            passed.contains(&id).then(|| ALREADY_PASSES.at(&source.path, test.line, message))
        },
    );
    Ok(notes.take(MOST_NOTES).collect())
}
