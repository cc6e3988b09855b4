//! New functions that come with a single example.

use std::collections::HashMap;

use super::additions::NewTest;
use super::functions::{Changed, Function};
use crate::finding::{Finding, Rule, Severity};
use crate::syntax::{Claim, Kind, Node};

pub const RULE: Rule = Rule {
    id: "happy-path-only",
    severity: Severity::Note,
    summary: "A new public function comes with one test, of one case that goes well",
    reason: "One example leaves the edges and errors open, and cannot tell a general solution from a narrow one.",
    remedy: "Add a test of a boundary, and one of bad input.",
};

pub fn notes(functions: &[Changed], tests: &[NewTest]) -> Vec<Finding> {
    let mut mentions: HashMap<&str, Vec<&NewTest>> = HashMap::new();
    for new in tests {
        for node in new.nodes.iter().filter(|node| matches!(node.kind, Kind::Name | Kind::Member | Kind::Str)) {
            if new.test.body_span.contains(&node.span.start) {
                mentions.entry(&node.text).or_default().push(new);
            }
        }
    }
    let note = |function: &Function| {
        let mut uses = names(function).flat_map(|name| mentions.get(name)).flatten();
        let test = uses.next().filter(|_| uses.next().is_none())?.test;
        let raises = test.assertions.iter().any(|assertion| matches!(assertion.claim, Claim::Raises { .. }));
        let message = format!("`{}` is new, and its only new test is `{}`", function.name, test.name);
        (test.tables.is_empty() && !raises && function.is_public())
            .then(|| RULE.at(&function.source.path, function.node.line, message))
    };
    functions.iter().filter(|changed| changed.before.is_none()).filter_map(|changed| note(&changed.after)).collect()
}

/// A test reaches a function by its name, or by the route in its decorator.
fn names<'a>(function: &Function<'a>) -> impl Iterator<Item = &'a str> {
    let decorators = function.node.decorators().iter().flat_map(Node::walk);
    let routes = decorators.filter(|node| node.kind == Kind::Str && node.text.starts_with('/'));
    routes.map(|route| route.text.as_str()).chain([function.name])
}
