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
const REFILLING: &str = "append appendleft push unshift insert";
/// Calls that only take note of an argument.
const NOTING: &str = "print println log debug info warn warning trace Printf Println println! eprintln!";

pub fn check(file: &NewFile) -> Result<Vec<Suspicion>> {
    file.of_kind(Kind::Function).filter_map(|function| against(file, function).transpose()).collect()
}

fn against<'a>(file: &NewFile<'a>, function: &'a Node) -> Result<Option<Suspicion>> {
    // Only JavaScript lets a test pass arguments that are not declared.
    let takes_arguments = parameters(function).next().is_some() || file.source.language == Language::JavaScript;
    // A function that is handed out takes arguments of its own.
    let makes_function =
        || results(function).any(|result| result.kind == Kind::Function || file.scope.function(result).is_some());
    let moves_on = |node: &'a Node| {
        let mut own = file.scope.trace(node).into_iter().filter(|(scope, _)| scope.source().path == file.source.path);
        own.any(|(_, part)| advances(file, function, part))
    };
    // A pool or a rota may check or log its arguments too, so it then takes one more answer to accuse.
    let (serving, least_answers) = match uses_arguments(function) {
        _ if !takes_arguments => return Ok(None),
        false if results(function).chain(conditions(function)).any(moves_on) => (results(function).collect(), 2),
        false => return Ok(None),
        true => {
            let mut blind = results(function).take_while(|result| !is_informed(function, result));
            (Vec::from_iter(blind.find(|result| moves_on(result) && is_a_plain_queue(file, result))), 3)
        }
    };
    let answers = if serving.is_empty() || makes_function() { Vec::new() } else { answers(file, function, &serving) };
    if answers.is_empty() {
        return Ok(None);
    }
    let name = file.name_of(function);
    let cases = file.suite.cases(&file.source.path, &[name.to_owned()])?;
    let answered = cases.iter().filter(|case| answers.iter().any(|answer| case.expects_exactly(answer)));
    let mut asked: Vec<(&Rc<Case>, &[Value])> = Vec::new();
    for (case, call) in answered.filter_map(|case| Some((case, case.call_of(name)?))) {
        if asked.len() < least_answers && asked.iter().all(|(_, arguments)| **arguments != call.positional) {
            asked.push((case, &call.positional));
        }
    }
    Ok((asked.len() == least_answers).then(|| {
        let message = format!("`{name}` ignores its arguments and answers by the number of calls");
        let finding = file.finding(&RULE, function, message, "keeps count between calls");
        Suspicion::certain(finding.showing(asked[0].0.excerpt("a test that it answers")))
    }))
}

/// The literals that these results of `function` may hand out.
fn answers<'a>(file: &NewFile<'a>, function: &'a Node, results: &[&'a Node]) -> Vec<Value> {
    let mut parts: Vec<_> = results.iter().flat_map(|result| file.scope.trace(result)).collect();
    let mut yielded = Vec::new();
    for (scope, generator) in parts.iter().filter(|(_, part)| part.kind == Kind::Function) {
        let yields = own_nodes(generator).filter(|node| node.kind == Kind::Other && node.text.starts_with("yield"));
        yielded.extend(yields.flat_map(Node::walk).map(|node| (scope.clone(), node)));
    }
    parts.extend(yielded);
    parts.extend(parameters(function).flat_map(Node::walk).map(|node| (file.scope.clone(), node)));
    parts.iter().filter(|(_, node)| node.is_literal()).map(|(scope, node)| scope.value(node)).collect()
}

/// A parameter with a collection for a default is a place to keep state, not an argument.
fn arguments(function: &Node) -> impl Iterator<Item = &Node> {
    parameters(function).filter(|parameter| parameter.children.last().is_none_or(|default| default.kind != Kind::List))
}

fn uses_arguments(function: &Node) -> bool {
    arguments(function).any(|parameter| uses(function, parameter))
}

/// Whether anything is done with an argument before `result`, other than refusing it or taking note of it.
fn is_informed(function: &Node, result: &Node) -> bool {
    let only_checks = |node: &Node| match (node.kind, &node.children[..]) {
        (Kind::If, [_, then]) => matches!(&then.children[..], [only] if only.kind == Kind::Throw),
        (Kind::Call, _) => listed(NOTING, &node.callee().text),
        (kind, _) => kind == Kind::Assert || node.is(Kind::Other, "delete_statement"),
    };
    let is_argument = |name: &Node| arguments(function).any(|it| it.text.is_empty() || it.text == name.text);
    let mut pending: Vec<&Node> = function.body().into_iter().collect();
    while let Some(node) = pending.pop() {
        if node.kind == Kind::Name && is_argument(node) {
            return true;
        }
        pending.extend(node.children.iter().filter(|part| part.span.start < result.span.start && !only_checks(part)));
    }
    false
}

/// Whether `result` is first of all the next item of something that runs out, and that no argument picks.
fn is_a_plain_queue<'a>(file: &NewFile<'a>, result: &'a Node) -> bool {
    let first = match (result.kind, &*result.text, &result.children[..]) {
        (Kind::If, _, [_, then, ..]) => then,
        (Kind::Binary, "??" | "||", [first, _]) => first,
        _ => result,
    };
    let first = file.scope.definition(first).map_or(first, |(_, value)| value);
    let is_in_turn = |call: &Call| call.name == "next" || call.arguments.iter().all(Node::is_scalar);
    let taking = Call::of(first).filter(|call| listed(ADVANCING, call.name) && is_in_turn(call));
    let Some(queue) = taking.and_then(|call| call.receiver.or(call.arguments.first())) else { return false };
    let refills =
        |call: Call| listed(REFILLING, call.name) && call.receiver.is_some_and(|it| it.meaning == queue.meaning);
    let goes_round = |part: &Node| part.text == "cycle" || part.walk().any(|inner| inner.kind == Kind::Loop);
    queue.dotted().is_some()
        && !file.source.root.walk().filter_map(Call::of).any(refills)
        && !file.scope.trace(queue).iter().any(|(_, part)| goes_round(part))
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
