//! New tests that cannot fail on a wrong result.

use super::additions::NewTest;
use crate::finding::{Finding, Rule, Severity};
use crate::syntax::{Kind, Language, Node};

pub const RULE: Rule = Rule {
    id: "asserts-nothing",
    severity: Severity::Note,
    summary: "A new test asserts nothing",
    reason: "It passes whatever the code returns. A test that leaves its checks to a helper does not count, \
             nor does one that is skipped.",
    remedy: "Assert what the code should return or do.",
};

/// Parts of the names of functions that fail a test.
const CHECKING: &[&str] = &[
    "assert", "expect", "check", "verify", "should", "must", "ensure", "require", "fail", "raises", "warns", "unwrap",
    "getby", "findby",
];

pub fn note(new @ NewTest { source, test, nodes }: &NewTest) -> Option<Finding> {
    let is_example = source.language == Language::Go && !test.name.starts_with("Test");
    let checks = |node: &&Node| {
        matches!(node.kind, Kind::Assert | Kind::Throw) || node.kind == Kind::Call && may_check(new, node)
    };
    let in_body = nodes.iter().filter(|node| test.body_span.contains(&node.span.start));
    let expects_panic = nodes.iter().any(|node| node.text == "should_panic");
    (test.assertions.is_empty()
        && test.markers.is_empty()
        && !is_example
        && !expects_panic
        && !in_body.into_iter().any(checks))
    .then(|| RULE.at(&source.path, test.line, format!("the new test `{}` asserts nothing", test.name)))
}

fn may_check(new: &NewTest, call: &Node) -> bool {
    let Some((callee, arguments)) = call.children.split_first() else { return false };
    let name = callee.text.to_lowercase();
    let defines = |node: &Node| match node.kind {
        Kind::Assign => node.children.first().is_some_and(|target| target.text == callee.text),
        _ => node.text == callee.text,
    };
    CHECKING.iter().any(|word| name.contains(word))
        // A Go helper fails the test through its `t`, and a Python one through `self`.
        || arguments.iter().any(|argument| argument.kind == Kind::Name && matches!(&*argument.text, "t" | "done"))
        || callee.dotted().is_some_and(|name| name.starts_with("self."))
        || new.source.language != Language::Rust && new.source.root.children.iter().any(defines)
}
