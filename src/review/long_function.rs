//! New functions that have grown long.

use super::functions::Changed;
use crate::finding::{Finding, Rule, Severity};

const MOST_LINES: usize = 40;

pub const RULE: Rule = Rule {
    id: "long-function",
    severity: Severity::Note,
    summary: "A new function is over 40 lines long",
    reason: "Code that was written to make tests pass tends to pile up in one place. Functions that were there \
             before, or that only moved, are left alone.",
    remedy: "While the tests are green, see whether it divides into parts with names.",
};

pub fn note(Changed { before, after }: &Changed) -> Option<Finding> {
    let lines = after.source.slice(after.node).lines().count();
    (before.is_none() && lines > MOST_LINES).then(|| {
        RULE.at(&after.source.path, after.node.line, format!("the new function `{}` has {lines} lines", after.name))
    })
}
