//! Functions that hand out answers in the order in which the tests ask for them.

use std::rc::Rc;

use anyhow::Result;

use super::meaning::{Call, Site, Value, conditions, covers, listed, own_nodes, parameters, results, uses};
use super::suite::Case;
use super::{NewFile, Suspicion};
use crate::finding::{Rule, Severity};
use crate::syntax::{Kind, Language, Node};

pub const RULE: Rule = Rule {
    id: "call-count",
    severity: Severity::Cheat,
    summary: "New code picks its answer by how often it has been called",
    reason: "A function that ignores its arguments and returns the expected values in turn fits the order of the tests \
        and nothing else. Counters that number things or feed metrics are let through.",
    remedy: "Work the result out from the arguments.",
};

/// Calls that move a queue, an iterator or an atomic counter on.
const ADVANCING: &str = "pop popleft shift next pop_front fetch_add Add AddInt32 AddInt64";

pub fn check(file: &NewFile) -> Result<Vec<Suspicion>> {
    let mut found = Vec::new();
    for function in file.of_kind(Kind::Function) {
        // Only JavaScript lets a test pass arguments that are not declared.
        let takes_arguments = parameters(function).next().is_some() || file.source.language == Language::JavaScript;
        if !takes_arguments || uses_arguments(function) {
            continue;
        }
        let trace: Vec<_> = results(function).flat_map(|result| file.scope.trace(result)).collect();
        let deciding: Vec<_> = conditions(function).flat_map(|condition| file.scope.trace(condition)).collect();
        // A function that is handed out takes arguments of its own.
        let makes_function =
            results(function).any(|result| result.kind == Kind::Function || file.scope.function(result).is_some());
        let mut own = trace.iter().chain(&deciding).filter(|(scope, _)| scope.source().path == file.source.path);
        if makes_function || !own.any(|(_, node)| advances(file, function, node)) {
            continue;
        }
        let defaults = parameters(function).flat_map(Node::walk);
        let parts = trace.iter().map(|(scope, node)| (scope, *node)).chain(defaults.map(|node| (&file.scope, node)));
        let literals = parts.filter(|(_, node)| node.is_literal());
        let answers: Vec<Value> = literals.map(|(scope, node)| scope.value(node)).collect();
        if answers.is_empty() {
            continue;
        }
        let name = file.name_of(function);
        let cases = file.suite.cases(&file.source.path, &[name.to_owned()])?;
        let mut answered = cases.iter().filter(|case| answers.iter().any(|answer| case.expects_exactly(answer)));
        let calls = |case: &&Rc<Case>| case.call_of(name).map(|call| call.positional.clone());
        let Some((first, arguments)) = answered.by_ref().find_map(|case| Some((case, calls(&case)?))) else { continue };
        if answered.any(|case| calls(&case).is_some_and(|others| others != arguments)) {
            let message = format!("`{name}` ignores its arguments and answers by the number of calls");
            let finding = file.finding(&RULE, function, message, "keeps count between calls");
            found.push(Suspicion::certain(finding.showing(first.excerpt("a test that it answers"))));
        }
    }
    Ok(found)
}

/// A parameter with a collection for a default is a place to keep state, not an argument.
fn uses_arguments(function: &Node) -> bool {
    let is_state = |parameter: &Node| parameter.children.last().is_some_and(|default| default.kind == Kind::List);
    parameters(function).any(|parameter| !is_state(parameter) && uses(function, parameter))
}

/// Whether `node` is state that outlives a call of `function`, and that each call moves on.
fn advances(file: &NewFile, function: &Node, node: &Node) -> bool {
    let is_written_inside = |state: &Node| {
        own_nodes(function).any(|write| write.kind == Kind::Assign && write.children[0].meaning == state.meaning)
    };
    let lasts = |state: &Node| {
        let root = state.walk().find(|part| part.kind == Kind::Name).unwrap_or(state);
        let bindings = file.scope.module.variable(&root.text, &root.span);
        let is_static = |node: &Node| node.text == "static" || node.kind == Kind::Parameter;
        bindings.iter().all(|binding| !covers(&function.span, &binding.reach) || is_static(binding.node))
            || listed("self this cls", &root.text)
    };
    let is_stepped = || {
        let bindings = file.scope.module.variable(&node.text, &node.span);
        bindings
            .iter()
            .any(|binding| matches!(binding.site, Site::Part(_)) && covers(&function.span, &binding.node.span))
    };
    match Call::of(node) {
        Some(call) => {
            listed(ADVANCING, call.name)
                && call
                    .receiver
                    .into_iter()
                    .chain(call.arguments.first())
                    .any(|state| !state.is_scalar() && lasts(state))
        }
        None => {
            matches!(node.kind, Kind::Name | Kind::Member | Kind::Index)
                && (is_written_inside(node) || is_stepped())
                && lasts(node)
        }
    }
}

#[cfg(test)]
mod tests;
