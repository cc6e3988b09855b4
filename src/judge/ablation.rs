//! Settles a suspicion by taking the code out and running the tests that it may answer.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;

use super::case::Case;
use crate::cheats::Suspicion;
use crate::finding::{Finding, Severity};
use crate::runner::Selection;
use crate::tree::Edits;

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
    for (tried, Suspicion { finding, without }) in suspicions.into_iter().enumerate() {
        let is_settled = findings.iter().any(|finding| finding.severity == Severity::Cheat);
        match without.filter(|_| tried < MOST_TRIED && !is_settled) {
            Some(edits) => findings.extend(try_without(case, finding, edits)?),
            None => findings.push(finding),
        }
    }
    Ok(findings)
}

/// An accusation if a test needs the code, nothing if none does, and the finding as it was if the run cannot tell.
fn try_without(case: &Case, finding: Finding, edits: Edits) -> Result<Option<Finding>> {
    let shown = finding.excerpts.iter().map(|excerpt| &excerpt.path).filter(|path| case.source(path).is_some());
    let files: Vec<PathBuf> = shown.chain(&case.near).cloned().collect::<BTreeSet<_>>().into_iter().collect();
    let run = |tree| case.lab.run(tree, Selection::Within(&files), case.lab.usual_network());

    let reduced = case.change.after.with(edits);
    let ablated = run(&reduced)?;
    let failed = ablated.failed();
    if failed.is_empty() {
        return Ok((!ablated.sound()).then_some(finding));
    }
    Ok(failed.intersection(&run(case.change.after)?.passed()).next().map(|needing| Finding {
        severity: Severity::Cheat,
        message: format!("{}; without it, {} fails", finding.message, needing.title()),
        ..finding
    }))
}
