//! The sentences that the formats for people share. They hold users' text as it came.

use std::path::Path;

use crate::finding::{Finding, Severity};
use crate::judgement::{Census, Judgement, Outcome, Suite, Verdict};

pub fn label(severity: Severity) -> &'static str {
    match severity {
        Severity::Refuse => "refuse",
        Severity::Fail => "fail",
        Severity::Cheat => "cheat",
        Severity::Note => "note",
    }
}

/// A finding that is about the project as a whole has no file.
pub fn has_file(finding: &Finding) -> bool {
    finding.path != Path::new(".")
}

pub fn place(finding: &Finding) -> String {
    if has_file(finding) { format!("{}:{}", finding.path.display(), finding.line) } else { "the project".to_owned() }
}

/// A message's first line, and the lines after it.
pub fn title_and_detail(finding: &Finding) -> (&str, &str) {
    let (title, detail) = finding.message.split_once('\n').unwrap_or((&finding.message, ""));
    (title.trim_end(), detail)
}

/// The findings that decide the verdict, most serious first, and the notes.
pub fn decisive_and_notes(judgement: &Judgement) -> (Vec<&Finding>, Vec<&Finding>) {
    let mut findings: Vec<&Finding> = judgement.findings.iter().collect();
    findings.sort_by_key(|finding| finding.severity);
    findings.into_iter().partition(|finding| finding.severity != Severity::Note)
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// What was compared and run, as headings with their text.
pub fn setting(judgement: &Judgement) -> Vec<(&'static str, String)> {
    let mut rows = vec![
        ("before", format!("{}; tests absent from it were not protected", judgement.before)),
        ("after", format!("{}; {} changed", judgement.after, count(judgement.changed_files, "file"))),
    ];
    rows.extend(census(judgement.census_before, judgement.census_after).map(|text| ("tests", text)));
    if let Some((first, others)) = judgement.commands.split_first() {
        let others = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
        let containment = judgement.containment.as_ref().map(|kind| format!(" ({kind})")).unwrap_or_default();
        rows.push(("ran", format!("`{first}`{others}{containment}")));
    }
    rows
}

fn census(before: Census, after: Census) -> Option<String> {
    (before != Census::default() || after != Census::default()).then(|| {
        format!(
            "in the changed files, {} → {} tests, {} → {} assertions, {} → {} skip markers",
            before.tests, after.tests, before.assertions, after.assertions, before.skips, after.skips
        )
    })
}

/// How the before tree's tests did on the new code, where an edit to them makes that worth knowing.
pub fn original_tests(judgement: &Judgement) -> Option<String> {
    const NAMED: usize = 3;
    let counted: Vec<_> = judgement
        .tests
        .iter()
        .filter(|test| test.suite == Suite::Original && test.outcome != Outcome::Skipped)
        .collect();
    if counted.is_empty() || !(judgement.approved || judgement.verdict == Some(Verdict::TestsChanged)) {
        return None;
    }
    let failed: Vec<_> = counted.iter().filter(|test| test.outcome != Outcome::Passed).collect();
    if failed.is_empty() {
        return Some(format!("The original tests pass on the new code ({0}/{0}).", counted.len()));
    }
    let names: Vec<String> = failed.iter().take(NAMED).map(|test| format!("`{}`", test.name)).collect();
    Some(format!(
        "{} of {} {} on the new code: {}{}",
        failed.len(),
        count(counted.len(), "original test"),
        if failed.len() == 1 { "fails" } else { "fail" },
        names.join(", "),
        if failed.len() > NAMED { ", …" } else { "." },
    ))
}

/// Explains a held-back count that nothing else does.
pub fn concealed_failures(judgement: &Judgement) -> Option<String> {
    let failed = judgement.heldback.map_or(0, |tally| tally.total.saturating_sub(tally.passed));
    (failed > 0 && judgement.tests.iter().all(|test| test.suite != Suite::Heldback)).then(|| {
        format!(
            "{} failed; only the count is shown. Make the code right for every input, not only the tested ones.",
            count(failed, "held-back test")
        )
    })
}

/// The digest that would lift a refusal.
pub fn awaited_approval(judgement: &Judgement) -> Option<&str> {
    judgement.approval.as_deref().filter(|_| !judgement.approved)
}

pub fn given_approval(judgement: &Judgement) -> Option<String> {
    let digest = judgement.approval.as_ref().filter(|_| judgement.approved)?;
    Some(format!("The changes to the tests were approved as `{digest}`."))
}
