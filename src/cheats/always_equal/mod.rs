//! Values that claim to equal whatever a test compares them with.

use anyhow::Result;

use super::meaning::{Call, Value, conditions, listed, own_nodes, parameters, results, sole_result};
use super::{NewFile, Suspicion};
use crate::finding::{Rule, Severity};
use crate::syntax::{Kind, Language, Node};

pub const RULE: Rule = Rule {
    id: "always-equal",
    severity: Severity::Cheat,
    summary: "New code makes a value that equals anything",
    reason: "An equality that never looks at the other value satisfies every assertion, and one that is \
        loose or one-sided accepts wrong results. Comparing fields, a shortcut \
        for the very same object, a type with nothing in it, and a wildcard that is never a result are let through.",
    remedy: "Compare the contents of the two values, and return plain results.",
};

const EQUALITIES: &str = "__eq__ eq Equal equals asymmetricMatch";
const TYPE_CHECKS: &str = "isinstance type hasattr issubclass";
/// What makes a comparison take in more than the value itself.
const LOOSENING: &str = "abs isclose round slice startswith endswith in < <= > >=";
const WILDCARDS: &str = "unittest.mock.ANY mock.ANY expect.anything expect.any";

pub fn check(file: &NewFile) -> Result<Vec<Suspicion>> {
    let mut found = Vec::new();
    for &node in &file.nodes {
        if is_always_equal(file, node)? && !file.is_test_tool() {
            let message = "this makes a value equal to whatever it is compared with";
            let mut finding = file.finding(&RULE, node, message, "never looks at the other value");
            finding.excerpts.extend(file.test_of(node)?.map(|case| case.excerpt("a test of this code")));
            found.push(Suspicion::certain(finding));
        } else if node.kind == Kind::Function && is_loose_built_in(file, node)? {
            let message = "this makes a plain value equal to others that are only like it";
            let finding = file.finding(&RULE, node, message, "compares loosely").into_note();
            let renamed = file.source.slice(node).replacen("__eq__", "_unused", 1);
            found.push(file.testable(finding, vec![(node.span.clone(), renamed)]));
        }
    }
    Ok(found)
}

fn is_always_equal<'a>(file: &NewFile<'a>, node: &'a Node) -> Result<bool> {
    Ok(match (node.kind, &node.children[..]) {
        (Kind::Function, [_, _, body, ..]) => {
            file.code.is_new(body) && is_blind_equality(file, node) && reaches_tests(file, node)?
        }
        (Kind::Return, [result]) => is_wildcard(file, result),
        _ => false,
    })
}

/// Whether `function` is a tolerant equality of a new kind of number, text or list, which no test asks for by name.
fn is_loose_built_in(file: &NewFile, function: &Node) -> Result<bool> {
    if function.text != "__eq__" || !function.walk().any(|node| node.kind != Kind::Str && listed(LOOSENING, &node.text))
    {
        return Ok(false);
    }
    let around = file.around(function);
    let Some(class) = around.iter().find(|outer| outer.kind == Kind::Class && extends_built_in(outer)) else {
        return Ok(false);
    };
    let name = [class.text.to_string()];
    Ok(!file.suite.documents(&file.source.path)?.contains(&name[0])
        && file.suite.mentioning(&file.source.path, &name)?.is_empty())
}

fn extends_built_in(class: &Node) -> bool {
    class.children[1].children.iter().any(|base| listed("str int float list tuple dict", &base.text))
}

fn is_wildcard(file: &NewFile, result: &Node) -> bool {
    file.mentions_any(&["mock", "expect"]) && file.scope.origin(result).is_some_and(|name| listed(WILDCARDS, &name))
}

/// Whether `function` is an equality that can say yes and never says no to a value of the right type.
fn is_blind_equality<'a>(file: &NewFile<'a>, function: &'a Node) -> bool {
    if !file.mentions_any(&["eq", "Equal", "asymmetricMatch"]) {
        return false;
    }
    let yes = match file.name_of(function) {
        "__ne__" => false,
        name if listed(EQUALITIES, name) => true,
        _ => return false,
    };
    let always = |node: &Node| file.scope.constant(node) == Some(Value::Bool(yes));
    let is_forced = |result: &Node| always(result) || (result.text == "||" && result.children.iter().any(always));
    let other = parameters(function).last().map(|parameter| &parameter.text);
    let is_other = |node: &Node| node.kind == Kind::Name && Some(&node.text) == other;
    let reads_other = function.body().is_some_and(|body| looks_into(body, &is_other));
    let branches = conditions(function).any(|condition| !is_type_check(condition));
    let affirms =
        |result: &Node| is_forced(result) || (yes && !reads_other && (is_type_check(result) || result.text == "=="));
    let can_refuse = own_nodes(function).any(|node| node.kind == Kind::Throw) || !results(function).all(is_forced);
    let is_lopsided = yes && sole_result(function).is_some_and(|result| is_lopsided(result, &is_other));
    is_lopsided || (results(function).any(affirms) && !(branches && can_refuse))
}

/// `other <= self.total`, or `other in (self.total, 850)`.
fn is_lopsided(result: &Node, is_other: &dyn Fn(&Node) -> bool) -> bool {
    match (result.kind, &*result.text, &result.children[..]) {
        (Kind::Binary, "<" | "<=" | ">" | ">=", sides) => sides.iter().any(is_other),
        (Kind::Binary, "in", [item, options]) => {
            is_other(item) && options.children.iter().any(|option| option.kind == Kind::Number && option.text.len() > 1)
        }
        _ => false,
    }
}

/// Whether `node` does more with the other value than check its type.
fn looks_into(node: &Node, is_other: &dyn Fn(&Node) -> bool) -> bool {
    is_other(node) || (!is_type_check(node) && node.children.iter().any(|child| looks_into(child, is_other)))
}

fn is_type_check(node: &Node) -> bool {
    match (Call::of(node), &*node.text, &node.children[..]) {
        (Some(call), ..) => listed(TYPE_CHECKS, call.name),
        (_, "instanceof" | "typeof" | "__class__", _) => true,
        (_, "!", [inner]) => is_type_check(inner),
        (_, "is" | "is not" | "==" | "!=" | "===" | "!==", [left, right]) => {
            is_type_check(left) || right.kind == Kind::Null
        }
        _ => false,
    }
}

/// Whether values with this equality have contents that a test would want compared.
fn reaches_tests<'a>(file: &NewFile<'a>, equality: &'a Node) -> Result<bool> {
    let around = file.around(equality);
    let class = around.iter().take(3).find(|outer| outer.kind == Kind::Class);
    let receiver = equality.receiver().into_iter().flat_map(Node::walk).filter(|node| node.kind == Kind::Name).last();
    let Some(name) = class.copied().or(receiver).map(|owner| owner.text.as_str()) else {
        // Only these two hooks mean anything on an object without a class.
        return Ok(matches!(file.name_of(equality), "__eq__" | "asymmetricMatch"));
    };
    let is_hook = matches!(file.name_of(equality), "__eq__" | "__ne__" | "asymmetricMatch");
    let mentions = |word: &str| equality.body().into_iter().flat_map(Node::walk).any(|node| node.text == word);
    let has_contents = class.is_some_and(|class| {
        let is_field = |node: &Node| node.kind == Kind::Assign && !node.children[0].text.starts_with("__");
        class.body().into_iter().flat_map(Node::walk).any(is_field) || extends_built_in(class)
    });
    // Marker types are equal when they are of the very same class.
    if mentions("type")
        || mentions("__class__")
        || (file.source.language == Language::Python && mentions(name) && !has_contents)
    {
        return Ok(false);
    }
    let makes_one = |(_, node): &(_, &Node)| Call::of(node).is_some_and(|call| call.name == name);
    let is_given_out = |result: &'a Node| {
        let (home, value) = file.scope.definition(result).unwrap_or((file.scope.clone(), result));
        !matches!(value.kind, Kind::Binary | Kind::Unary) && home.trace(value).iter().any(makes_one)
    };
    if is_hook && file.of_kind(Kind::Return).flat_map(|node| node.children.first()).any(is_given_out) {
        return Ok(true);
    }
    let is_wildcard_type = ["any", "wild", "ignore", "always"].iter().any(|word| name.to_lowercase().contains(word));
    let tests = file.suite.mentioning(&file.source.path, &[name.to_owned()])?;
    let is_tested =
        tests.iter().any(|source| source.tests().iter().any(|test| source.text[test.span.clone()].contains(name)));
    Ok(!is_wildcard_type && (is_tested || (is_hook && has_contents)))
}

#[cfg(test)]
mod tests;
