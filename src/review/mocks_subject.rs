//! New tests that check their own mock.

use super::additions::NewTest;
use crate::finding::{Finding, Rule, Severity};
use crate::syntax::{Claim, Kind, Node, Source};

pub const RULE: Rule = Rule {
    id: "mocks-subject",
    severity: Severity::Note,
    summary: "A new test asserts on the result of a function that it has mocked",
    reason: "It checks the mock and never reaches the code. Mocking what the code under test calls is fine.",
    remedy: "Call the real function, and mock only what it depends on.",
};

pub fn note(new @ NewTest { source, test, nodes }: &NewTest) -> Option<Finding> {
    let mocked: Vec<_> = nodes.iter().filter_map(|node| replaced_name(node)).collect();
    let subject = test.assertions.iter().find_map(|assertion| {
        let (Claim::Equal { actual, .. }
        | Claim::Near { actual, .. }
        | Claim::Snapshot { actual }
        | Claim::Holds { condition: actual }) = &assertion.claim
        else {
            return None;
        };
        let callee = called(new, actual)?;
        (mocked.contains(&&*callee.text) || is_from_mocked_module(source, callee)).then_some(&callee.text)
    })?;
    Some(RULE.at(
        &source.path,
        test.line,
        format!("the new test `{}` mocks `{subject}` and asserts on its result", test.name),
    ))
}

/// The name that a call such as `patch("shop.total")` or `spyOn(shop, "total").mockReturnValue(1)` replaces.
fn replaced_name(call: &Node) -> Option<&str> {
    let (callee, arguments) = call.children.split_first().filter(|_| call.kind == Kind::Call)?;
    let arguments = match &*callee.text {
        "patch" | "object" | "setattr" | "stub" => arguments,
        "method" if arguments.len() > 2 => arguments,
        name if name.starts_with("mock") => {
            let spy = callee.children.first()?.children.split_first()?;
            (spy.0.text == "spyOn").then_some(spy.1)?
        }
        _ => return None,
    };
    arguments.iter().take(2).find(|argument| argument.kind == Kind::Str)?.text.rsplit('.').next()
}

/// The function whose result `value` is, directly or through a variable.
fn called<'a>(new: &NewTest<'a>, value: &'a Node) -> Option<&'a Node> {
    let assigned = new.nodes.iter().find_map(|node| match &node.children[..] {
        [target, assigned, ..] if node.kind == Kind::Assign && target.meaning == value.meaning => Some(assigned),
        _ => None,
    });
    let value = assigned.unwrap_or(value);
    let value = if value.kind == Kind::Unary && value.text == "await" { value.children.first()? } else { value };
    value.children.first().filter(|_| value.kind == Kind::Call)
}

/// Whether `jest.mock` or `vi.mock` replaces the whole module that `callee` is imported from.
fn is_from_mocked_module(source: &Source, callee: &Node) -> bool {
    let Some(name) = callee.dotted() else { return false };
    let Some(import) = source.imports().iter().find(|import| name.split('.').next() == Some(&import.local)) else {
        return false;
    };
    source.root.children.iter().any(|statement| match &statement.children[..] {
        [mock, module, factory @ ..]
            if statement.kind == Kind::Call && mock.text == "mock" && module.text == import.module =>
        {
            factory.first().is_none_or(|factory| factory.walk().any(|node| node.text == callee.text))
        }
        _ => false,
    })
}
