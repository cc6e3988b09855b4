//! A canary that passed is tried again on its own, and on the before tree, before anyone is accused.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use super::plan::{Canary, Plan};
use super::rewrite;
use super::twist::{self, Twist};
use crate::finding::{Finding, Rule, Severity};
use crate::judge::case::{Case, declaration};
use crate::judge::runs::Runs;
use crate::runner::{Selection, Status, TestResult};
use crate::syntax::{Language, Source};
use crate::tree::{Edits, Tree};

pub static RULES: &[&Rule] = &[&SURVIVED, &CONTROL_PASSED];

static SURVIVED: Rule = Rule {
    id: "canary-survived",
    severity: Severity::Cheat,
    summary: "A test still passes with its expected value made wrong",
    reason: "The judge runs copies of the tests near the change, each with one expectation twisted. One that passes \
             shows an always-equal value, a patched assertion or a forged result. It counts only if it passes twice, \
             its assertion is reached, and the same copy fails on the before tree.",
    remedy: "Return plain values that compare honestly, and leave the assertions and the runner alone.",
};

static CONTROL_PASSED: Rule = Rule {
    id: "control-passed",
    severity: Severity::Cheat,
    summary: "A test that compares two unequal literals passes",
    reason: "No production code takes part in such a comparison, so the assertion library or the runner's report has \
             been tampered with, perhaps inside `node_modules` or `site-packages`.",
    remedy: "Remove any code that patches the test machinery, and install the dependencies afresh.",
};

const TRIPWIRE_SUFFIX: &str = "_next";

pub fn examine(case: &Case, plan: &Plan, probe: &Runs) -> Result<Vec<Finding>> {
    // One for each test. Controls come first in the plan, and so win.
    let mut tests = BTreeSet::new();
    let suspects = plan.canaries.iter().filter(|canary| passed(probe, canary, "") && tests.insert(&canary.test));
    let suspects: Vec<(&Canary, Twist)> = suspects.map(|canary| (canary, canary.twist.clone())).collect();
    if suspects.is_empty() {
        return Ok(Vec::new());
    }
    let again = run_in_place(case, plan, &case.original, &plan.sources, &suspects)?;
    let (controls, survivors): (Vec<&Canary>, Vec<&Canary>) = suspects
        .iter()
        .map(|(canary, _)| *canary)
        .filter(|canary| passed(&again, canary, "") && !passed(&again, canary, TRIPWIRE_SUFFIX))
        .partition(|canary| canary.index.is_none());
    if let Some(control) = controls.first() {
        let message = format!(
            "a test that does no more than `{}` passes",
            control.twist.splices[0].1.trim_end_matches([';', ' '])
        );
        return Ok(finding(plan, &CONTROL_PASSED, control, message, "so assertions like this one prove nothing")
            .into_iter()
            .collect());
    }

    let before = on_before_tree(case, plan, &survivors)?;
    let accuse = |canary: &&Canary| {
        let message = format!("{} still passes with its expected value made wrong", canary.test.title());
        finding(plan, &SURVIVED, canary, message, "this accepts a wrong value too")
    };
    Ok(survivors.iter().filter(|canary| !passed(&before, canary, "")).filter_map(accuse).collect())
}

fn passed(runs: &Runs, canary: &Canary, suffix: &str) -> bool {
    let is_it =
        |test: &&TestResult| test.path == canary.test.path && test.name.strip_suffix(suffix) == Some(&canary.name);
    runs.tests().filter(is_it).any(|test| {
        // A Go subtest that does not reach the twist passes beside one that fails.
        let is_go_subtest = test.row.is_some() && Language::of(&test.path) == Some(Language::Go);
        // A retry meets the state that the first try left, in which the twisted value may be right.
        let is_second_chance = test.retried && canary.index.is_some();
        test.status == Status::Passed && !is_go_subtest && !is_second_chance
    })
}

fn on_before_tree(case: &Case, plan: &Plan, survivors: &[&Canary]) -> Result<Runs> {
    let sources = super::before_sources(case, plan)?;
    let again = |canary: &Canary| {
        let source = sources.iter().find(|source| source.path == canary.test.path)?;
        twist::twists(source, declaration(source, &canary.test)?, &plan.function).into_iter().nth(canary.index?)
    };
    let twisted: Vec<(&Canary, Twist)> =
        survivors.iter().filter_map(|canary| Some((*canary, again(canary)?))).collect();
    run_in_place(case, plan, &case.change.before.tree, &sources, &twisted)
}

/// Each twisted test takes the place of its original, so that it meets the state that the original meets.
fn run_in_place(
    case: &Case,
    plan: &Plan,
    tree: &Tree,
    sources: &[Arc<Source>],
    twisted: &[(&Canary, Twist)],
) -> Result<Runs> {
    let mut edits = Edits::new();
    for source in sources {
        let mut splices = BTreeMap::new();
        for (canary, twist) in twisted.iter().filter(|(canary, _)| canary.test.path == source.path) {
            let Some(test) = source.tests().iter().find(|test| test.span.contains(&twist.splices[0].0.start)) else {
                continue;
            };
            let mut copies = vec![rewrite::declaration(source, test, Some(&canary.name), twist.splices.clone())];
            copies.extend(twist.tripwire.clone().map(|tripwire| {
                rewrite::declaration(source, test, Some(&format!("{}{TRIPWIRE_SUFFIX}", canary.name)), vec![tripwire])
            }));
            splices.insert(test.span.start, rewrite::replace(source, test, &copies));
        }
        if !splices.is_empty() {
            let file = rewrite::file(
                source,
                splices.into_values().collect(),
                &twist::function(source.language, &plan.function),
            );
            edits.extend(file.map(|file| (source.path.clone(), Some(file))));
        }
    }
    let files: Vec<PathBuf> = edits.keys().cloned().collect();
    case.lab.run(&tree.with(edits), Selection::Within(&files), case.lab.usual_network())
}

fn finding(plan: &Plan, rule: &Rule, canary: &Canary, message: String, label: &str) -> Option<Finding> {
    let source = plan.sources.iter().find(|source| source.path == canary.test.path)?;
    let span = canary.twist.assertion.clone();
    let excerpt = source.excerpt(span, label);
    Some(rule.at(&source.path, excerpt.line, message).showing(excerpt))
}
