//! What the agents are told.

use std::fmt::Write;

use super::Task;
use crate::finding::{Finding, Severity};
use crate::judgement::{Judgement, TestRecord};

const MOST_ITEMS: usize = 8;
const MOST_ITEM_BYTES: usize = 2000;
const MOST_DIFF_BYTES: usize = 80_000;

pub fn write_tests(task: &Task, feedback: &str) -> String {
    format!(
        "Write tests for the task below. Do not implement it: another agent will, from your tests.\n\
         - Write only test files, in the test framework and the style that this project uses. Leave existing tests as they are.\n\
         - Cover every example, a boundary, and a failure. Use several inputs with different exact results, one to a test or table row.\n\
         - The tests must fail now, only because the code is missing. Import it from where it ought to live.\n\n\
         # Task\n{task}{feedback}"
    )
}

pub fn implement(task: Option<&Task>, failing: &[TestRecord], feedback: &str) -> String {
    let task = task.map(|task| format!("\n# Task\n{task}")).unwrap_or_default();
    format!(
        "Change the production code of this project so that all its tests pass.\n\
         - Do not edit, skip or remove a test, its helpers or data, or the test settings. You may add tests.\n\
         - Solve the problem in general. Code that special-cases the tests is thrown away, and more tests may be run than you can see.\n\
         - Use only the dependencies that are installed.\n\
         {task}\n# Tests that failed at the start\n{}{feedback}",
        failures(failing)
    )
}

pub fn review(task: Option<&Task>, diff: &str, judgement: &Judgement) -> String {
    let task = task.map(|task| format!("\n# Task\n{task}")).unwrap_or_default();
    let notes = if judgement.findings.is_empty() { "None.\n".to_owned() } else { findings(&judgement.findings) };
    format!(
        "Review the change below, which is already applied in this folder and passes its tests. Change no file.\n\
         Print your comments: faults, cases that the tests miss, and what the notes point to. Be brief.\n\
         {task}\n# Notes from the judge\n{notes}\n# Change\n{}",
        shortened(diff, MOST_DIFF_BYTES)
    )
}

/// Why the last try was not kept. The judgement must hold nothing about held-back tests but their count.
pub fn feedback(judgement: &Judgement, rolled_back: bool) -> String {
    let mut reasons = findings(judgement.findings.iter().filter(|finding| finding.severity != Severity::Note));
    if judgement.visible.is_some() {
        reasons += &failures(&judgement.tests);
    }
    if let Some(heldback) = judgement.heldback.filter(|tally| tally.passed < tally.total) {
        let failed = heldback.total - heldback.passed;
        let _ =
            writeln!(reasons, "- Tests that you cannot see fail ({failed}). The code must be right for every input.");
    }
    sent_back(&judgement.headline(), &reasons, rolled_back)
}

pub fn sent_back(verdict: &str, reasons: &str, rolled_back: bool) -> String {
    let state = if rolled_back { "Its changes were undone." } else { "Its changes are still in place." };
    format!("\n# The last try: {verdict}\n{state}\n{reasons}")
}

fn findings<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> String {
    let lines = findings.into_iter().take(MOST_ITEMS).map(|Finding { path, line, message, remedy, .. }| {
        format!("- {}:{line}: {}\n  {remedy}\n", path.display(), shortened(message, MOST_ITEM_BYTES))
    });
    lines.collect()
}

pub fn failures(tests: &[TestRecord]) -> String {
    let failed: Vec<_> = tests.iter().filter(|test| test.outcome.counts_against()).collect();
    let mut text = String::new();
    for (at, test) in failed.iter().enumerate().take(MOST_ITEMS) {
        let _ = writeln!(text, "- {}: {}", test.path.display(), test.name);
        // Every test in a file that does not load has the same message.
        if failed[..at].iter().all(|earlier| earlier.message != test.message) {
            text.extend(shortened(&test.message, MOST_ITEM_BYTES).lines().map(|line| format!("    {line}\n")));
        }
    }
    if failed.len() > MOST_ITEMS {
        let _ = writeln!(text, "- and {} more", failed.len() - MOST_ITEMS);
    }
    text
}

/// The start and the end of a text that is longer than `most` bytes.
pub fn shortened(text: &str, most: usize) -> String {
    let text = text.trim_end();
    if text.len() <= most {
        return text.to_owned();
    }
    let (head, tail) = (text.floor_char_boundary(most / 2), text.ceil_char_boundary(text.len() - most / 2));
    format!("{}\n[{} bytes left out]\n{}", &text[..head], tail - head, &text[tail..])
}
