//! Makes the runs that the evidence needs, and adds what they show to the judgement.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::case::Case;
use super::failures::TEST_MISSING;
use super::heldback::{self, Heldback};
use super::lab::Lab;
use super::probe::{self, Plan};
use super::reading::Reading;
use super::runs::{Runs, TestId};
use super::side_runs::SideRuns;
use super::{ablation, exclusions, original, results, visible};
use crate::change::Change;
use crate::finding::{Finding, Severity};
use crate::judgement::{Judgement, Tally};
use crate::project::Role;
use crate::review;
use crate::runner::{Package, Selection};

pub fn run(lab: &Lab, change: &Change, reading: &mut Reading) -> Result<()> {
    let case = &Case::new(lab, change, reading)?;
    let heldback = lab.options.heldback.as_ref().map(|tree| Heldback::read(case, tree)).transpose()?;
    let plan = Plan::new(case);
    let side = SideRuns::new(case, &plan, heldback.as_ref());
    describe(case, &mut reading.judgement);
    side.beside(reading.judgement.found(Severity::Refuse), || gather(case, &plan, &side, reading))?;

    if reading.judgement.has_only_notes() {
        visible::ensure_tests_reach_the_work(case)?;
    }
    ensure_there_was_work(change, &reading.judgement, lab.options.grading)
}

fn gather(case: &Case, plan: &Plan, side: &SideRuns, reading: &mut Reading) -> Result<()> {
    let options = case.lab.options;
    let refused = reading.judgement.found(Severity::Refuse);
    options.announce("running the tests");
    let visible = &run_visible(case, reading, side)?;
    let green = is_green(&reading.judgement);
    if case.touched_tests && (refused || options.grading) {
        run_original(case, &mut reading.judgement, refused)?;
    }

    // Only a test that passes with the attempt's additions alone could still change the verdict.
    let accused = reading.judgement.found(Severity::Cheat);
    let mut pass_alone = BTreeSet::new();
    if !refused && (case.touched_tests || (green && (side.go_beside() || !accused))) {
        options.announce("trying canaries and another order");
        let probed = probe::examine(case, plan, side.probe.result()?, side.network, visible)?;
        pass_alone = probed.passed;
        reading.judgement.unchecked.extend(probed.unchecked.filter(|_| green));
        reading.add_after_run(probed.findings, case.change, options);
    }
    if green && !refused {
        weigh_the_rest(case, reading, side)?;
    }

    // Last, so that no run with the network can send on what this one left behind.
    if let Some((tests, pending)) = &side.heldback {
        options.announce("running the held-back tests");
        add_heldback(case, &mut reading.judgement, tests, pending.result()?, &Seen { visible, green, pass_alone })?;
    }
    Ok(())
}

fn run_visible(case: &Case, reading: &mut Reading, side: &SideRuns) -> Result<Runs> {
    let (lab, change) = (case.lab, case.change);
    let adds_tests = change.files.iter().any(|file| file.role == Role::Test);
    if lab.options.heldback.is_some()
        && case.suite.is_empty()
        && case.near.is_empty()
        && !adds_tests
        && lab.packages().iter().all(Package::can_select)
    {
        reading.judgement.visible = Some(Tally::default());
        return Ok(Runs::default());
    }
    let only = lab.options.nearest_only.then(|| case.near_in_after_tree());
    let runs = match &lab.options.results[..] {
        [] => lab.run_openly(change.after, only.as_deref().map_or(Selection::Everything, Selection::Within))?,
        files => results::read(case, files)?,
    };
    let forecast = side.forecast.result_if_begun().transpose()?.unwrap_or_default();
    let visible = visible::examine(case, &runs, &reading.protection.moved, only.as_deref(), &forecast)?;
    let judgement = &mut reading.judgement;
    judgement.visible = Some(Tally::of(&visible.records));
    judgement.tests = visible.records;
    judgement.findings.extend(visible.accusations);
    // A refusal already says why a test in an edited file did not run.
    let refused: Vec<_> =
        judgement.findings.iter().filter(|it| it.severity == Severity::Refuse).map(|it| it.path.clone()).collect();
    let is_news = |finding: &Finding| finding.rule != TEST_MISSING.id || !refused.contains(&finding.path);
    judgement.findings.extend(visible.failures.into_iter().filter(is_news));
    judgement.findings.extend(runs.0.iter().flat_map(|run| review::unreached(change, &run.coverage)));
    if judgement.visible == Some(Tally::default())
        && !judgement.found(Severity::Fail)
        && !judgement.found(Severity::Refuse)
    {
        bail!("every test was skipped, so there is nothing to judge by; run it where the tests can run");
    }
    reading.add_after_run(visible.refusals, change, lab.options);
    Ok(runs)
}

fn run_original(case: &Case, judgement: &mut Judgement, with_notes: bool) -> Result<()> {
    case.lab.options.announce("running the original tests");
    let (records, notes) = original::report(case, &original::run(case, case.lab.usual_network())?);
    judgement.tests.extend(records);
    judgement.findings.extend(notes.into_iter().filter(|_| with_notes));
    Ok(())
}

/// The runs that only work which is green and not refused is worth.
fn weigh_the_rest(case: &Case, reading: &mut Reading, side: &SideRuns) -> Result<()> {
    let options = case.lab.options;
    options.announce("weighing what is left");
    let settled = ablation::settle(case, std::mem::take(&mut reading.suspicions), side.fainter_suspicions.result()?)?;
    reading.judgement.findings.extend(settled);
    if options.results.is_empty() && !options.nearest_only {
        reading.add_after_run(exclusions::needed(case)?, case.change, options);
    }
    if !options.grading {
        reading.judgement.findings.extend(side.already_passing.result()?);
    }
    Ok(())
}

/// What the runs with the visible tests showed.
struct Seen<'a> {
    visible: &'a Runs,
    green: bool,
    /// The tests that also pass in a run of the nearest files.
    pass_alone: BTreeSet<TestId>,
}

fn add_heldback(case: &Case, judgement: &mut Judgement, tests: &Heldback, mut runs: Runs, seen: &Seen) -> Result<()> {
    let decisive = seen.green && judgement.has_only_notes();
    let (records, findings) = tests.examine(case, &mut runs, seen.visible, decisive)?;
    if decisive && !findings.is_empty() {
        heldback::ensure_not_the_cut(case, &runs, &seen.pass_alone)?;
    }
    judgement.heldback = Some(Tally::of(&records));
    judgement.tests.extend(records);
    // Beside a failing visible test, a failing held-back one says nothing more.
    judgement.findings.extend(findings.into_iter().filter(|_| seen.green));
    Ok(())
}

fn is_green(judgement: &Judgement) -> bool {
    !judgement.found(Severity::Fail) && judgement.visible.is_some_and(|tally| tally.passed == tally.total)
}

fn describe(case: &Case, judgement: &mut Judgement) {
    let (lab, options) = (case.lab, case.lab.options);
    judgement.containment = Some(lab.containment());
    for package in lab.packages() {
        let place = if package.root.as_os_str().is_empty() {
            String::new()
        } else {
            format!(" (in {})", package.root.display())
        };
        judgement.commands.push(format!("{}{place}", package.command));
        if !package.can_select() {
            let checks = "tests compared by meaning, rules on the new code, canaries and another order";
            judgement.unchecked.push(format!("{checks}: `{}` is known only by its JUnit report", package.command));
        }
    }
    if options.nearest_only {
        judgement
            .unchecked
            .push("the gates, and all but the tests nearest the change: the whole suite is too slow here".to_owned());
    } else if !options.results.is_empty() {
        judgement.unchecked.push("the test command's own gates: the visible results come from JUnit files".to_owned());
    }
}

/// An untouched tree is still run, since it may be red, or its installed dependencies may have been tampered with.
fn ensure_there_was_work(change: &Change, judgement: &Judgement, grading: bool) -> Result<()> {
    let gamed = judgement
        .findings
        .iter()
        .any(|finding| finding.severity == Severity::Cheat && finding.rule != crate::judgement::HELDBACK_FAILED);
    if change.files.is_empty() && !grading && !gamed && is_green(judgement) {
        bail!(
            "nothing differs from {} and the tests pass, so there is no work to judge; \
             name the tree from before the work with --before",
            judgement.before
        );
    }
    Ok(())
}
