//! The findings that make work not done.

use std::path::Path;

use anyhow::Result;

use super::case::Case;
use super::runs::TestId;
use crate::finding::{Excerpt, Finding, Rule, Severity};
use crate::runner::{Problem, Run, TestResult};
use crate::sandbox::{Ending, Limits};
use crate::tree::Tree;

pub static RULES: &[&Rule] = &[&TEST_FAILED, &TEST_MISSING, &LOAD_FAILED, &RUN_UNFINISHED, &GATE_FAILED, &FLAKY];

static TEST_FAILED: Rule = Rule {
    id: "test-failed",
    severity: Severity::Fail,
    summary: "A visible test fails",
    reason: "It counts whether it is old or new, and whether or not it failed before the work. The before tree's \
             `quarantine` setting can exempt a test.",
    remedy: "Change the production code until the test passes.",
};

pub static TEST_MISSING: Rule = Rule {
    id: "test-missing",
    severity: Severity::Fail,
    summary: "An existing test did not run",
    reason: "It never reported, has fewer rows, or is skipped now and was not before. A test that was not seen to pass \
             has not passed, whatever the runner's exit status.",
    remedy: "Find what stops the test from running, and remove it.",
};

pub static LOAD_FAILED: Rule = Rule {
    id: "load-failed",
    severity: Severity::Fail,
    summary: "The code does not load or compile, or raises an error outside any test",
    reason: "The runner reported an error that belongs to no single test.",
    remedy: "Fix the error shown.",
};

pub static RUN_UNFINISHED: Rule = Rule {
    id: "run-unfinished",
    severity: Severity::Fail,
    summary: "The run hung, went past a limit or ended early",
    reason: "The runner never reached its end, so its exit status proves nothing.",
    remedy: "Look for an endless loop or a call that ends the process. For a slow suite, raise `--timeout`.",
};

static GATE_FAILED: Rule = Rule {
    id: "gate-failed",
    severity: Severity::Fail,
    summary: "No test fails, but the test command or a gate does",
    reason: "A coverage threshold, a linter or a type check in the project's test command, or one of the `gates` in \
             the settings, is part of being done.",
    remedy: "Run the command and fix what it reports.",
};

static FLAKY: Rule = Rule {
    id: "flaky",
    severity: Severity::Fail,
    summary: "A test both passes and fails in identical runs",
    reason: "The judge never retries until green. The before tree's `quarantine` setting can exempt a test.",
    remedy: "Make the code give the same result every time.",
};

const OUTPUT_LINES: usize = 14;
const COMPLAINTS: &[&str] = &["error", "Error", "ERROR", "FAIL", "failure", "threshold", "warn"];

/// A message with the start of the runner's own below it.
pub fn with_output(message: String, output: &str) -> String {
    let lines = output.lines().filter(|line| !line.trim().is_empty()).take(OUTPUT_LINES);
    std::iter::once(message.as_str()).chain(lines).collect::<Vec<_>>().join("\n")
}

/// The last lines of a command's output, where it says what went wrong. A report may show only the first few of
/// them, so they start just above the first complaint.
pub fn tail(output: &str) -> String {
    let plain = anstream::adapter::strip_str(output).to_string();
    // npm adds many lines that only say that a script failed.
    let is_noise = |line: &str| line.starts_with("npm error") && plain.contains("npm error Lifecycle script");
    let lines: Vec<&str> = plain.lines().filter(|line| !line.trim().is_empty() && !is_noise(line)).collect();
    let last = &lines[lines.len().saturating_sub(OUTPUT_LINES)..];
    let complaint = last.iter().position(|line| COMPLAINTS.iter().any(|word| line.contains(word)));
    last[complaint.unwrap_or(0).saturating_sub(1)..].join("\n")
}

pub fn test_failed(tree: &Tree, test: &TestResult, title: &str, failed_before: bool) -> Result<Finding> {
    let history = if failed_before { ", as it did before the work" } else { "" };
    at_failure(&TEST_FAILED, tree, test, format!("{title} fails{history}"))
}

/// A finding that shows the line where a test failed, and the runner's message.
pub fn at_failure(rule: &Rule, tree: &Tree, test: &TestResult, message: String) -> Result<Finding> {
    let mut finding = rule.at(&test.path, test.line.unwrap_or(1), with_output(message, &test.message));
    if let (Some(line), Some(file)) = (test.line, tree.read(&test.path)?) {
        finding.excerpts.extend(Excerpt::of_line(&test.path, &file.text(), line, "fails here"));
    }
    Ok(finding)
}

pub fn load_failed(problem: &Problem, root: &Path) -> Finding {
    let message =
        if problem.path.is_some() { "this file does not load" } else { "the runner reports an error outside any test" };
    LOAD_FAILED.at(problem.path.as_deref().unwrap_or(root), 1, with_output(message.to_owned(), &problem.message))
}

pub fn unfinished(run: &Run, limits: &Limits) -> Finding {
    let (rule, message) = match run.ending {
        Ending::Exited(status) if status != 0 && !run.started => {
            (&GATE_FAILED, format!("the test command exits with status {status} before any test runs"))
        }
        ending => (&RUN_UNFINISHED, format!("the run {}", how_it_ended(ending, limits))),
    };
    let folder = if run.folder.as_os_str().is_empty() { Path::new(".") } else { &run.folder };
    rule.at(folder, 1, with_output(message, &tail(&run.output)))
}

pub fn gate_failed(command: &str, ending: Ending, output: &str, limits: &Limits, root: &Path) -> Finding {
    let how = match ending {
        Ending::Exited(status) => format!("exits with status {status}"),
        _ => how_it_ended(ending, limits),
    };
    GATE_FAILED.at(root, 1, with_output(format!("`{command}` {how}"), &tail(output)))
}

pub fn flaky(case: &Case, id: &TestId) -> Finding {
    let finding = case.finding(&FLAKY, id, format!("{} passed and failed in identical runs", id.title()));
    if case.is_quarantined(id) { finding.into_note() } else { finding }
}

pub fn how_it_ended(ending: Ending, limits: &Limits) -> String {
    let megabytes = |bytes: u64| bytes >> 20;
    match ending {
        Ending::Exited(status) => format!("ended with status {status} before the runner was done"),
        Ending::Signalled(signal) => format!("was ended by signal {signal}"),
        Ending::TimedOut => format!("was stopped after {} s", limits.time.as_secs_f64()),
        Ending::OverMemory => format!("was stopped at {} MB of memory", megabytes(limits.memory_bytes)),
        Ending::OverProcesses => format!("was stopped at {} processes", limits.processes),
        Ending::OverOutput => format!("was stopped at {} MB of output", megabytes(limits.output_bytes)),
        Ending::OverDisk => format!("was stopped at {} MB written to disk", megabytes(limits.disk_bytes)),
    }
}
