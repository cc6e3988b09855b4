//! Settles a suspicion by taking the code out and running the tests that it may answer.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;

use super::case::Case;
use super::runs::TestId;
use crate::cheats::{Cut, Suspicion, after_cuts};
use crate::finding::{Finding, Severity};
use crate::runner::Selection;
use crate::tree::Tree;

/// Each costs a run. Any more stay as `scan` reports them.
const MOST_TRIED: usize = 4;

/// The `fainter` ones are tried only where there is room, and are otherwise dropped.
pub fn settle(case: &Case, mut suspicions: Vec<Suspicion>, fainter: Vec<Suspicion>) -> Result<Vec<Finding>> {
    for faint in fainter {
        let is_same = |Suspicion { finding, .. }: &Suspicion| {
            finding.path == faint.finding.path && finding.line == faint.finding.line
        };
        if suspicions.len() < MOST_TRIED && !suspicions.iter().any(is_same) {
            suspicions.push(faint);
        }
    }
    let mut findings: Vec<Finding> = Vec::new();
    // What no test needed stays out, so that two copies of a trick cannot cover for each other.
    let mut unneeded: Vec<Cut> = Vec::new();
    for (tried, suspicion) in suspicions.into_iter().enumerate() {
        let is_settled = findings.iter().any(|finding| finding.severity == Severity::Cheat);
        let is_testable = can_be_tried(case, &suspicion)?;
        if is_testable && suspicion.without.iter().all(|cut| unneeded.contains(cut)) {
            continue;
        }
        if tried >= MOST_TRIED || is_settled || !is_testable {
            findings.push(suspicion.finding);
            continue;
        }
        let Suspicion { finding, without, .. } = suspicion;
        let cuts = [unneeded.clone(), without].concat();
        match need(case, &finding, &case.original.with(after_cuts(case.change, &cuts)))? {
            Need::None => unneeded = cuts,
            Need::Unknown => findings.push(finding),
            Need::By(test) => {
                let message = format!("{}; without it, {} fails", finding.message, test.title());
                findings.push(Finding { severity: Severity::Cheat, message, ..finding });
            }
        }
    }
    Ok(findings)
}

fn can_be_tried(case: &Case, suspicion: &Suspicion) -> Result<bool> {
    let is_open = case.lab.options.heldback.as_ref().map(|tests| suspicion.is_open_to(tests)).transpose()?;
    Ok(!suspicion.without.is_empty() && is_open != Some(true))
}

/// Whether the original tests need the code that was taken out.
enum Need {
    None,
    Unknown,
    By(TestId),
}

/// The nearest tests settle a note. It takes the whole suite to clear an accusation.
fn need(case: &Case, finding: &Finding, reduced: &Tree) -> Result<Need> {
    let shown = finding.excerpts.iter().map(|excerpt| &excerpt.path).filter(|path| case.source(path).is_some());
    let files: Vec<PathBuf> = shown.chain(&case.near).cloned().collect::<BTreeSet<_>>().into_iter().collect();
    let options = case.lab.options;
    let can_run_more = !options.nearest_only
        && options.results.is_empty()
        && case.suite.iter().any(|source| !files.contains(&source.path) && !source.tests().is_empty());
    match need_among(case, reduced, Selection::Within(&files))? {
        Need::None if finding.severity == Severity::Cheat && can_run_more => {
            need_among(case, reduced, Selection::Everything)
        }
        need => Ok(need),
    }
}

fn need_among(case: &Case, reduced: &Tree, tests: Selection) -> Result<Need> {
    let run = |tree| case.lab.run(tree, tests, case.lab.usual_network());
    let ablated = run(reduced)?;
    let failed = ablated.failed();
    if !failed.is_empty()
        && let Some(test) = failed.intersection(&run(&case.original)?.passed()).next()
    {
        return Ok(Need::By(test.clone()));
    }
    Ok(if ablated.sound() && ablated.tests().next().is_some() { Need::None } else { Need::Unknown })
}
