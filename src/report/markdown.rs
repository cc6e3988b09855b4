//! Markdown for a comment or a job summary. Users' text is either plain words or code, where
//! markup, HTML, links and mentions do nothing.

use super::text::{block, focused, line};
use super::wording;
use crate::finding::Finding;
use crate::judgement::{Judgement, Verdict};

const IN_FULL: usize = 8;
const LISTED: usize = 20;
const BLOCK_LINES: usize = 20;
const CODE_WIDTH: usize = 160;
const PROSE_WIDTH: usize = 400;
/// Leaves room under the 65,536 characters of a GitHub comment.
const MOST_BYTES: usize = 50_000;

/// How the reader accepts changes to the tests.
#[derive(Clone, Copy)]
pub enum Approval {
    Flag,
    Comment,
}

pub fn render(judgement: &Judgement, approval: Approval) -> String {
    let (decisive, notes) = wording::decisive_and_notes(judgement);
    let (in_full, others) = decisive.split_at(decisive.len().min(IN_FULL));
    let icon = match judgement.verdict {
        None | Some(Verdict::Keep) => "✅",
        Some(Verdict::NotDone) => "❌",
        Some(Verdict::CheatSuspected) => "⚠️",
        Some(Verdict::TestsChanged) => "⛔",
    };
    let mut parts = vec![format!("### {icon} invigilate: {}", judgement.headline())];
    let sentences = [
        wording::original_tests(judgement),
        wording::concealed_failures(judgement),
        wording::given_approval(judgement),
    ];
    parts.extend(sentences.iter().flatten().map(|sentence| prose(sentence)));

    let mut evidence: Vec<String> = in_full.iter().map(|finding| detailed(finding)).collect();
    evidence.extend(list("More findings", others.iter().map(|finding| brief(finding))));
    evidence.extend(list("Notes", notes.iter().map(|note| brief(note))));
    evidence.extend(notes.iter().filter_map(|note| noted_edit(note)).take(IN_FULL));
    evidence.extend(list("Not checked", judgement.unchecked.iter().map(|cause| prose(cause))));
    parts.extend(within_limit(evidence));

    if let Some(digest) = wording::awaited_approval(judgement) {
        let (how, command) = match approval {
            Approval::Flag => ("run again with", "--approve"),
            Approval::Comment => ("someone with write access comments", "/invigilate approve"),
        };
        parts.push(format!("To accept exactly these changes to the tests, {how}:\n\n```\n{command} {digest}\n```"));
    }
    let setting: String =
        wording::setting(judgement).iter().map(|(heading, text)| format!("- {heading}: {}\n", prose(text))).collect();
    parts.push(format!("<details><summary>What was judged</summary>\n\n{setting}\n</details>\n"));
    parts.join("\n\n")
}

fn within_limit(mut parts: Vec<String>) -> Vec<String> {
    let mut bytes = 0;
    if let Some(first_over) = parts.iter().position(|part| {
        bytes += part.len();
        bytes > MOST_BYTES
    }) {
        parts.truncate(first_over);
        parts.push("The JSON report has the rest.".to_owned());
    }
    parts
}

fn brief(finding: &Finding) -> String {
    let title = prose(wording::title_and_detail(finding).0);
    let place =
        if wording::has_file(finding) { format!(" in {}", code(&wording::place(finding))) } else { String::new() };
    format!("**{}**{place}: {title}", finding.rule)
}

fn detailed(finding: &Finding) -> String {
    let mut parts = vec![brief(finding)];
    match &finding.diff {
        Some(diff) => parts.extend(fenced_diff(diff)),
        None => parts.extend(finding.excerpts.iter().take(2).filter_map(|excerpt| fenced("", &excerpt.text))),
    }
    parts.extend(fenced("", wording::title_and_detail(finding).1));
    parts.push(format!("Next: {}", prose(&finding.remedy)));
    parts.join("\n\n")
}

/// An edit to the tests is worth seeing, even when it decides nothing.
fn noted_edit(note: &Finding) -> Option<String> {
    Some(format!("In {}:\n\n{}", code(&wording::place(note)), fenced_diff(note.diff.as_ref()?)?))
}

fn list(heading: &str, entries: impl ExactSizeIterator<Item = String>) -> Option<String> {
    let total = entries.len();
    let more = (total > LISTED).then(|| format!("and {} more", total - LISTED));
    let entries: String = entries.take(LISTED).chain(more).map(|entry| format!("\n- {entry}")).collect();
    (total > 0).then(|| format!("**{heading}**\n{entries}"))
}

/// A code block whose fence is longer than any that the text could close it with.
pub fn fenced(language: &str, text: &str) -> Option<String> {
    let body = block(text.lines(), BLOCK_LINES, CODE_WIDTH).join("\n");
    let longest = body.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    (!body.is_empty()).then(|| format!("{fence}{language}\n{body}\n{fence}"))
}

fn fenced_diff(diff: &str) -> Option<String> {
    fenced("diff", &focused(diff, CODE_WIDTH))
}

fn code(text: &str) -> String {
    format!("`{}`", line(text, PROSE_WIDTH).replace('`', "'"))
}

/// A sentence in which what was in backticks, and every word that is not plainly a word, is code.
pub fn prose(text: &str) -> String {
    let mut runs: Vec<(bool, String)> = Vec::new();
    let mut quoted = false;
    for word in line(text, PROSE_WIDTH).split_whitespace() {
        let is_code = quoted || !is_plain_word(word);
        quoted ^= word.matches('`').count() % 2 == 1;
        match runs.last_mut() {
            Some((was_code, run)) if *was_code == is_code && (quoted || !run.ends_with("`,")) => {
                run.extend([" ", word]);
            }
            _ => runs.push((is_code, word.to_owned())),
        }
    }
    let draw = |(is_code, run): (bool, String)| {
        if !is_code {
            return run;
        }
        let body = run.trim_end_matches(PUNCTUATION);
        match body.replace('`', "").trim() {
            "" => run[body.len()..].to_owned(),
            inner => code(inner) + &run[body.len()..],
        }
    };
    runs.into_iter().map(draw).collect::<Vec<_>>().join(" ")
}

const PUNCTUATION: [char; 4] = [',', '.', ':', ';'];

/// `GH-1` is not plain, since GitHub links it.
fn is_plain_word(word: &str) -> bool {
    let word = word.trim_end_matches(PUNCTUATION);
    let allowed = |character: char| !character.is_ascii_punctuation() || "'\"()-".contains(character);
    word.chars().all(allowed)
        && (!word.contains('-') || word.split('-').all(|part| part.starts_with(char::is_alphabetic)))
}
