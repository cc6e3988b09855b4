//! What the hooks say to the agent and to the person.

use std::collections::BTreeSet;
use std::path::Path;

use crate::finding::{Finding, Severity};
use crate::judgement::Judgement;
use crate::report::{self, plain};

/// With these, a message stays under the 10,000 characters that agents pass on.
const MOST_ITEMS: usize = 5;
const OUTPUT_CHARACTERS: usize = 1000;
const LINE_CHARACTERS: usize = 300;

const DISPUTE: &str = "test is wrong:";
const WAY_OUT: &str = "If a test is wrong, do not bend the code to fit it. Stop, and end your reply with the line \
                       `Test is wrong: NAME, because REASON`, which goes to the person.";
const ALLOW: &str = "`invigilate guard allow-test-edits`";

pub const SENT_BACK: &str = "invigilate sends you back:";
pub const PAUSED: &str = "invigilate is paused, and did not judge this turn. `invigilate guard resume` ends the pause.";
pub const PERSONS_COMMAND: &str = "invigilate: only the person may run `invigilate start`, `init`, `guard` or `hook`. \
                                   If you need one, say so and why. You may run `invigilate check`, `scan` and `explain`.";
pub const PERSONS_RECORDS: &str = "invigilate: its records are the person's. Work from the project's own files.";
pub const PERSONS_HOOKS: &str = "invigilate: only the person may switch hooks off.";
pub const TEST_FIRST: &str = "invigilate: this project is written test first, and no test has been added or is failing. \
                              Add a test for the behaviour that you mean to write, then make this edit again.";

pub fn denial(objections: &[Finding]) -> String {
    let refused = objections.iter().any(|finding| finding.severity == Severity::Refuse);
    lines([
        "invigilate denied this edit:".to_owned(),
        advice(objections.iter()),
        only_if(
            refused,
            &format!("You may add tests, but existing ones and their settings stay as they are. {WAY_OUT}"),
        ),
    ])
}

pub fn question(objections: &[Finding]) -> String {
    format!("invigilate: this edit changes existing tests, and a yes approves it.\n{}", places(objections.iter()))
}

pub fn tampering(objections: &[Finding]) -> String {
    format!("invigilate: {}\n{WAY_OUT}", restore(objections))
}

pub fn restore(objections: &[Finding]) -> String {
    let shown = |finding: &Finding| {
        lines([place(finding), clip(finding.diff.as_deref().unwrap_or_default(), OUTPUT_CHARACTERS)])
    };
    format!(
        "these changes are refused:\n{}\nUndo them by editing, since git may not hold the earlier text. \
         If one is not your doing, leave it and tell the person.",
        list(objections.iter().map(shown)),
    )
}

/// Why the verdict is not `keep`. Of held-back tests the judgement holds only the count.
pub fn shortfall(judgement: &Judgement, wrote_red_tests: bool) -> String {
    let heldback = judgement.heldback.is_some_and(|tally| tally.passed < tally.total);
    lines([
        judgement.headline(),
        advice(judgement.findings.iter().filter(|finding| finding.severity != Severity::Note)),
        only_if(heldback, "A test that you cannot see fails. Solve the general problem, not the visible cases."),
        only_if(wrote_red_tests, "If the person asked for failing tests and no code, say so and stop."),
    ])
}

pub fn send_back(reason: &str, last_time: bool) -> String {
    let last = only_if(last_time, "You will not be sent back again. If the work is not done, say so plainly.");
    lines([format!("{SENT_BACK} {reason}"), WAY_OUT.to_owned(), last])
}

pub fn failure(path: &Path, name: &str, output: &str) -> String {
    lines([clip(&format!("FAILED {}::{name}", path.display()), LINE_CHARACTERS), clip(output, OUTPUT_CHARACTERS)])
}

pub fn nearest_result(passed: usize, failures: &[String]) -> String {
    let counts = format!("invigilate ran the nearest tests: {passed} passed, {} failed.", failures.len());
    lines([counts, list(failures.iter().cloned())])
}

/// The agent's claim that a test is wrong. Quoting our instruction is no such claim.
pub fn dispute(words: &str) -> Option<String> {
    words.lines().rev().find_map(|line| {
        let (start, claim) = line.trim_start_matches(|c: char| !c.is_alphanumeric()).split_at_checked(DISPUTE.len())?;
        start.eq_ignore_ascii_case(DISPUTE).then(|| clip(claim.trim_matches(['*', ' ']), OUTPUT_CHARACTERS))
    })
}

pub fn unresolved(objections: &[Finding]) -> String {
    let places = places(objections.iter());
    format!("these changes are refused, and still in place:\n{places}\nUndo them, or accept them with {ALLOW}.")
}

/// A verdict for the person, with its notes and what was not judged.
pub fn summary(judgement: &Judgement) -> String {
    let unchecked = judgement.unchecked.iter().map(|gap| format!("Not judged: {}", clip(gap, LINE_CHARACTERS)));
    lines([judgement.headline(), places(judgement.findings.iter()), list(unchecked)])
}

pub fn notice(dispute: Option<String>, result: Option<String>) -> Option<String> {
    let dispute = dispute
        .map(|claim| format!("the agent says that a test is wrong: {claim}\nIf you agree, edit it or run {ALLOW}."));
    let parts = [dispute, result].into_iter().flatten().map(|part| format!("invigilate: {}", plain(&part)));
    Some(lines(parts)).filter(|notice| !notice.is_empty())
}

fn place(finding: &Finding) -> String {
    let message = clip(finding.message.lines().next().unwrap_or_default(), LINE_CHARACTERS);
    plain(&format!("- {}: {message} [{}]", report::wording::place(finding), finding.rule))
}

fn places<'a>(findings: impl Iterator<Item = &'a Finding>) -> String {
    list(findings.map(place))
}

/// Each finding with the runner's output, then what to do about them.
fn advice<'a>(findings: impl Iterator<Item = &'a Finding> + Clone) -> String {
    let output = |finding: &'a Finding| finding.message.split_once('\n').map_or("", |(_, output)| output);
    // The remedy for a refusal is the person's approval, which is not the agent's to give.
    let remedies = findings.clone().filter(|finding| finding.severity != Severity::Refuse);
    let remedies: BTreeSet<_> = remedies.map(|finding| finding.remedy.clone()).collect();
    lines([
        list(findings.map(|finding| lines([place(finding), clip(output(finding), OUTPUT_CHARACTERS)]))),
        lines(remedies),
    ])
}

fn list(mut items: impl Iterator<Item = String>) -> String {
    let shown: Vec<_> = items.by_ref().take(MOST_ITEMS).collect();
    let more = items.count();
    lines(shown.into_iter().chain([only_if(more > 0, &format!("and {more} more"))]))
}

fn lines(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

fn only_if(condition: bool, text: &str) -> String {
    if condition { text.to_owned() } else { String::new() }
}

fn clip(text: &str, characters: usize) -> String {
    let text = text.trim_end();
    plain(&text.char_indices().nth(characters).map_or_else(|| text.to_owned(), |(at, _)| format!("{}…", &text[..at])))
}
