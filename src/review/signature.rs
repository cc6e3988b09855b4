//! Public functions whose callers may break.

use super::functions::{Changed, Function};
use crate::finding::{Finding, Rule, Severity};

pub const RULE: Rule = Rule {
    id: "signature-changed",
    severity: Severity::Note,
    summary: "A public function takes or returns something else than before",
    reason: "Callers outside the tests, and outside the project, may depend on the old parameters or result.",
    remedy: "Check its callers, and whether the change belongs in the release notes.",
};

pub fn note(Changed { before, after }: &Changed) -> Option<Finding> {
    let before = before.as_ref().filter(|before| signature(before) != signature(after) && before.is_public())?;
    let (old, new) = (parameters(before), parameters(after));
    let what = if old == new {
        "is declared with another result, receiver or modifier".to_owned()
    } else {
        format!("took `{old}` and now takes `{new}`")
    };
    Some(RULE.at(&after.source.path, after.node.line, format!("`{}` {what}", after.name)))
}

/// All its parts but the decorators and the body.
fn signature(function: &Function) -> Vec<u64> {
    let parts = function.node.children.iter().enumerate();
    parts.filter(|(at, _)| !matches!(at, 0 | 2)).map(|(_, part)| part.meaning).collect()
}

fn parameters(function: &Function) -> String {
    let list = function.node.children.get(1).into_iter().flat_map(|parameters| &parameters.children);
    let each = list.map(|parameter| function.source.slice(parameter).split_whitespace().collect::<Vec<_>>().join(" "));
    format!("({})", each.collect::<Vec<_>>().join(", "))
}
