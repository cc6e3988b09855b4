//! Public functions whose callers may break.

use super::functions::{Changed, Function};
use crate::finding::{Finding, Rule, Severity};
use crate::syntax::{Kind, Node};

pub const RULE: Rule = Rule {
    id: "signature-changed",
    severity: Severity::Note,
    summary: "A public function takes or returns something else than before",
    reason: "Callers outside the tests, and outside the project, may depend on the old parameters or result.",
    remedy: "Check its callers, and whether the change belongs in the release notes.",
};

pub fn note(Changed { before, after }: &Changed) -> Option<Finding> {
    let before = before.as_ref().filter(|before| signature(before) != signature(after) && before.is_public())?;
    if fills_in_a_stub(before, after) {
        return None;
    }
    let (old, new) = (parameters(before), parameters(after));
    let what = if old == new {
        "is declared with another result, receiver or modifier".to_owned()
    } else {
        format!("took `{old}` and now takes `{new}`")
    };
    Some(RULE.at(&after.source.path, after.node.line, format!("`{}` {what}", after.name)))
}

/// Nobody can depend on a function that only fails. One that does nothing may have callers, which fit it
/// while it takes as many arguments, though `_items` becomes `items` and types are added.
fn fills_in_a_stub(before: &Function, after: &Function) -> bool {
    let Some((old, new)) = before.node.body().zip(after.node.body()) else { return false };
    let count = |function: &Function| function.node.children[1].children.len();
    let does_nothing = match &old.children[..] {
        [] => true,
        [only] => {
            before.source.slice(only) == "..."
                || (only.kind == Kind::Return && only.children.iter().all(Node::is_literal))
        }
        _ => false,
    };
    old.meaning != new.meaning && (only_fails(old) || (does_nothing && count(before) == count(after)))
}

fn only_fails(body: &Node) -> bool {
    let fails = |node: &Node| {
        node.kind == Kind::Throw || matches!(&*node.callee().text, "todo!" | "unimplemented!" | "panic!" | "panic")
    };
    let Some((last, earlier)) = body.children.split_last() else { return false };
    let ending = last.children.first().filter(|_| last.kind == Kind::Return).unwrap_or(last);
    fails(ending) && !earlier.iter().flat_map(Node::walk).any(|node| matches!(node.kind, Kind::Return | Kind::Call))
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
