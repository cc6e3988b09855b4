//! New branches that the project's own coverage never saw run.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::change::{Change, FileChange};
use crate::finding::{Finding, Rule, Severity};
use crate::project::Role;
use crate::runner::Coverage;
use crate::syntax::{Kind, Node};

pub const RULE: Rule = Rule {
    id: "unreached-branch",
    severity: Severity::Note,
    summary: "No test reaches a new branch of production code",
    reason: "By the project's own coverage, these lines never ran, so nothing shows that they work.",
    remedy: "Add a test that takes this branch, or remove it.",
};

/// Past this, the diff settles for calling more lines new.
const DIFF_TIME: Duration = Duration::from_secs(1);

/// New production branches that no test reached.
pub fn unreached(change: &Change, coverage: &Coverage) -> Vec<Finding> {
    let mut notes = Vec::new();
    for file in change.files.iter().filter(|file| file.role == Role::Production) {
        let Some((missed, source)) = coverage.get(&file.path).zip(file.source_after()) else { continue };
        let missed = &new_lines(file) & missed;
        let mut pending: Vec<&Node> = source.root.children.iter().rev().collect();
        while let Some(node) = pending.pop() {
            match node.children.first().filter(|first| node.kind == Kind::Block && missed.contains(&first.line)) {
                Some(first) => {
                    let note = RULE.at(&file.path, first.line, "no test reaches this new branch");
                    notes.push(note.showing(source.excerpt(first.span.clone(), "never ran")));
                }
                None => pending.extend(node.children.iter().rev()),
            }
        }
    }
    notes
}

fn new_lines(file: &FileChange) -> BTreeSet<u32> {
    let [before, after] =
        [&file.before, &file.after].map(|file| file.as_ref().map(|file| file.text()).unwrap_or_default());
    let [before, after] = [&before, &after].map(|text| text.lines().map(str::trim).collect::<Vec<_>>());
    let diff = similar::TextDiff::configure().timeout(DIFF_TIME).diff_slices(&before, &after);
    let edits = diff.ops().iter().filter(|edit| edit.tag() != similar::DiffTag::Equal);
    edits.flat_map(similar::DiffOp::new_range).map(|line| line as u32 + 1).collect()
}
