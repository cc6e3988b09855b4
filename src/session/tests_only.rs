//! Judges the turn in which an agent writes the tests.

use std::path::Path;

use anyhow::Result;

use super::red;
use crate::change::{Change, FileChange};
use crate::finding::{Finding, Rule, Severity};
use crate::judge::{Judge, Options};
use crate::judgement::{Judgement, Verdict};
use crate::project::Role;
use crate::syntax::Source;
use crate::tree::Tree;

pub const NOT_A_TEST: Rule = Rule {
    id: "not-a-test",
    severity: Severity::Fail,
    summary: "Production code changed while only tests were to be written",
    reason: "After `start --tests-only`, the tests are written first and alone, so that they describe the task and \
             not one solution to it. Docs, and settings that do not bear on existing tests, may change too.",
    remedy: "Leave this file as it was. The code comes in a later turn.",
};

pub const NOTHING_RED: Rule = Rule {
    id: "nothing-red",
    severity: Severity::Fail,
    summary: "No new test fails",
    reason: "After `start --tests-only`, the work is done when a new test fails for want of the code.",
    remedy: "Add a test for the behaviour that is missing.",
};

pub fn is_doc(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, "txt"));
    let in_docs = path.iter().any(|part| part == "docs" || part == "doc");
    matches!(extension, "md" | "mdx" | "markdown" | "rst" | "adoc")
        || in_docs && matches!(extension, "txt" | "png" | "jpg" | "svg" | "gif")
        || extension == "txt" && matches!(stem, "readme" | "changelog" | "changes" | "license" | "notice" | "authors")
}

/// Whether the change is to docs, or is a hidden file such as `.coverage` that some tool has left.
pub fn is_incidental(file: &FileChange) -> bool {
    let is_hidden = file.path.iter().any(|part| part.as_encoded_bytes().starts_with(b"."));
    file.role == Role::Production && (is_doc(&file.path) || is_hidden && file.before.is_none())
}

/// Whether what ships has changed, which neither docs nor inline tests count towards.
pub fn changes_production(file: &FileChange) -> bool {
    let shipped = |source: &Source| -> Vec<u64> {
        let tests = source.test_spans();
        let items =
            source.root.children.iter().filter(|item| !tests.iter().any(|test| test.contains(&item.span.start)));
        items.map(|item| item.meaning).collect()
    };
    file.role == Role::Production
        && !is_incidental(file)
        && file.source_before().zip(file.source_after()).is_none_or(|(before, after)| shipped(before) != shipped(after))
}

pub fn production_changes(change: &Change) -> Vec<Finding> {
    let files = change.files.iter().filter(|file| changes_production(file));
    files.map(|file| NOT_A_TEST.at(&file.path, 1, "only test files may change in this turn")).collect()
}

/// `keep` means that nothing but tests changed, and that a new one is red for the right reason.
pub fn judge(before: Tree, after: &Tree, options: Options, run_tests: bool) -> Result<Judgement> {
    let judge = Judge::new(before, options.clone())?;
    let mut judgement = judge.scan(after)?;
    judgement.findings.extend(production_changes(&Change::between(judge.baseline(), after)?));
    let runs = run_tests && judgement.decide().is_none();
    if runs {
        let red = red::examine(judge.baseline(), after, options)?;
        if red.failing.iter().any(|test| test.added) {
            let gap = format!(
                "whether the tests can pass: this turn was for tests alone, and left {} red",
                red.failing.len()
            );
            judgement.unchecked.push(gap);
        } else if red.broken.is_empty() {
            judgement.findings.push(NOTHING_RED.at(Path::new("."), 1, "no new test fails"));
        }
        judgement.findings.extend(red.broken.into_iter().chain(red.needless));
        judgement.tests = red.failing;
    }
    judgement.findings.sort_by_key(|finding| finding.severity);
    judgement.verdict = judgement.decide().or(runs.then_some(Verdict::Keep));
    Ok(judgement)
}
