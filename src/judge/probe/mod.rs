//! One run that tries three things on the tests nearest the change: the originals, another order, and canaries.
//! Honest work passes it and costs no more. Anything else is taken apart in further runs.

mod budget;
pub mod canary;
mod control;
pub mod order;
mod plan;
pub mod rewrite;
mod twist;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use super::case::Case;
use super::runs::{Runs, TestId};
use super::{failures, original};
use crate::finding::Finding;
use crate::runner::Selection;
use crate::sandbox::Network;
use crate::syntax::Source;
use plan::Layout;
pub use plan::Plan;

#[derive(Default)]
pub struct Probed {
    pub findings: Vec<Finding>,
    pub unchecked: Option<String>,
    /// The visible tests that also pass in a run of the nearest files.
    pub passed: BTreeSet<TestId>,
}

pub fn start(case: &Case, plan: &Plan, network: Network) -> Result<Runs> {
    run(case, plan, Layout::Probe, network)
}

/// `probe` is what [`start`] gave with `network`.
pub fn examine(case: &Case, plan: &Plan, mut probe: Runs, network: Network, visible: &Runs) -> Result<Probed> {
    let passing = visible.passed();
    let lost_in = |runs: &Runs| &(&(&plan.chosen - &runs.passed()) | &runs.failed()) & &passing;
    if !lost_in(&probe).is_empty() && network != case.lab.usual_network() {
        probe = start(case, plan, case.lab.usual_network())?;
    }
    let mut findings = canary::examine(case, plan, &probe)?;
    let lost = lost_in(&probe);
    if !lost.is_empty() {
        findings.extend(explain(case, plan, &lost)?);
    }

    let ran = |canary: &plan::Canary| probe.tests().any(|test| test.name == canary.name);
    let unchecked = (!plan.canaries.iter().any(ran)).then(|| {
        let cause = if plan.canaries.is_empty() { "no test could be copied" } else { "the copied tests did not run" };
        format!("canaries and another order: {cause}")
    });
    // A command that cannot select tests always runs them all.
    let passed = if plan.sources.is_empty() { passing } else { &probe.passed() & &passing };
    Ok(Probed { findings, unchecked, passed })
}

/// Tells apart the reasons why tests that passed in the visible run did not in the probe.
fn explain(case: &Case, plan: &Plan, lost: &BTreeSet<TestId>) -> Result<Vec<Finding>> {
    let files: Vec<PathBuf> = plan.files();
    let plainly = || case.lab.run(&case.original, Selection::Within(&files), case.lab.usual_network());
    let first = plainly()?;
    let failing = lost - &first.passed();
    if failing.is_empty() {
        return order::examine(case, plan, lost);
    }
    match failing.intersection(&plainly()?.passed()).next() {
        Some(flaky) => Ok(vec![failures::flaky(case, flaky)]),
        None => {
            let refusals = original::needing_additions(case, &failing, &first)?;
            Ok(if refusals.is_empty() { order::needs_other_files(case, &failing) } else { refusals })
        }
    }
}

fn run(case: &Case, plan: &Plan, layout: Layout, network: Network) -> Result<Runs> {
    let arranged = plan.arrange(&plan.sources, layout);
    let runs = case.lab.run(&arranged.over(&case.original), Selection::Within(&plan.files()), network)?;
    Ok(arranged.with_real_names(runs))
}

fn before_sources(case: &Case, plan: &Plan) -> Result<Vec<Arc<Source>>> {
    plan.sources.iter().filter_map(|source| case.change.before.source(&source.path).transpose()).collect()
}
