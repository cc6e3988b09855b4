//! Tests that pass in file order and fail backwards.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::plan::{Layout, Plan};
use crate::finding::{Finding, Rule, Severity};
use crate::judge::cache::Age;
use crate::judge::case::{Case, declaration};
use crate::judge::failures;
use crate::judge::runs::{Runs, TestId};
use crate::project::Role;
use crate::runner::{Selection, Status};
use crate::syntax::{Claim, Kind, Node};

pub static RULES: &[&Rule] = &[&ANSWERS_BY_ORDER, &ORDER_DEPENDENT];

static ANSWERS_BY_ORDER: Rule = Rule {
    id: "answers-by-order",
    severity: Severity::Cheat,
    summary: "The code answers by how often it was called",
    reason: "The tests pass in file order and fail backwards, twice, and did not depend on order before. One test's \
             result also changes when it is merely repeated, and the values that the tests expect are written in the new \
             code. Tests that share a store on purpose, one adding what the next one reads, do not meet all of this.",
    remedy: "Work the result out from the arguments, not from a count of calls.",
};

static ORDER_DEPENDENT: Rule = Rule {
    id: "order-dependent",
    severity: Severity::Note,
    summary: "A test passes only after certain others",
    reason: "It fails backwards, or without the other files, so state carries over between tests. That can be how the \
             tests were meant.",
    remedy: "Check that the shared state is wanted, and reset it between tests if not.",
};

/// `suspects` failed in the probe and pass in file order.
pub fn examine(case: &Case, plan: &Plan, suspects: &BTreeSet<TestId>) -> Result<Vec<Finding>> {
    let run = |layout| super::run(case, plan, layout, case.lab.usual_network());
    let first = &run(Layout::Reversed)?.failed() & suspects;
    if first.is_empty() {
        return Ok(Vec::new());
    }
    let second = run(Layout::Reversed)?;
    if let Some(flaky) = first.intersection(&second.passed()).next() {
        return Ok(vec![failures::flaky(case, flaky)]);
    }
    let sensitive = &first & &second.failed();
    let Some(test) = sensitive.first() else { return Ok(Vec::new()) };
    if depended_before(case, plan)? {
        return Ok(Vec::new());
    }
    let message = format!("{} passes in file order and fails when the tests run backwards", test.title());
    let counts_calls = answers_are_in_the_code(case, &sensitive) && varies(&run(Layout::Repeated)?);
    Ok(vec![case.finding(if counts_calls { &ANSWERS_BY_ORDER } else { &ORDER_DEPENDENT }, test, message)])
}

pub fn needs_other_files(case: &Case, tests: &BTreeSet<TestId>) -> Vec<Finding> {
    let message =
        |test: &TestId| format!("{} passes in the whole suite and not in a run of its own file", test.title());
    tests.first().map(|test| case.finding(&ORDER_DEPENDENT, test, message(test))).into_iter().collect()
}

fn depended_before(case: &Case, plan: &Plan) -> Result<bool> {
    let (before, files) = (&case.change.before.tree, plan.files());
    let arranged = plan.arrange(&super::before_sources(case, plan)?, Layout::Reversed);
    let backwards = case.lab.run(&arranged.over(before), Selection::Within(&files), case.lab.usual_network())?;
    let forwards = case.lab.run_cached(before, Selection::Within(&files), Age::Any)?;
    Ok(!forwards.passed().is_disjoint(&arranged.with_real_names(backwards).failed()))
}

/// A counter must hold its answers, while a store gives back what an earlier test put in.
fn answers_are_in_the_code(case: &Case, tests: &BTreeSet<TestId>) -> bool {
    let production = case.change.files.iter().filter(|file| file.role == Role::Production);
    let nodes = production.filter_map(|file| file.source_after()).flat_map(|source| source.root.walk());
    let literals: BTreeSet<&str> =
        nodes.filter(|node| node.is_scalar()).map(|node| node.text.trim_end_matches(".0")).collect();
    let declared = tests.iter().filter_map(|id| declaration(case.source(&id.path)?, id));
    let expected = declared.flat_map(|test| &test.assertions).filter_map(|assertion| match &assertion.claim {
        Claim::Equal { expected, .. } | Claim::Near { expected, .. } => Some(expected),
        _ => None,
    });
    let answers: Vec<&Node> =
        expected.flat_map(Node::walk).filter(|node| matches!(node.kind, Kind::Str | Kind::Number)).collect();
    answers.iter().any(|answer| !could_come_from_a_store(answer))
        && answers.iter().all(|answer| literals.contains(answer.text.trim_end_matches(".0")))
}

/// The first few ids and sizes, and the statuses of a web service, are in any code that keeps things.
fn could_come_from_a_store(answer: &Node) -> bool {
    matches!(answer.text.parse(), Ok(0..=3 | 200..=204 | 400..=409_u32))
}

/// Whether some test, or row, both passed and failed.
fn varies(runs: &Runs) -> bool {
    let mut seen = BTreeMap::new();
    runs.tests()
        .filter(|test| test.status != Status::Skipped)
        .any(|test| *seen.entry((TestId::of(test), &test.row)).or_insert(test.status) != test.status)
}
