//! `go test`, with testify.

use super::{Assertion, Claim, Marker, Reader, Scope, Test};
use crate::syntax::{Kind, Language, Node, Source};

/// The usual names of a `*testing.T`.
const HANDLES: [&str; 5] = ["t", "tb", "tt", "b", "test"];
const EQUALITIES: [&str; 5] = ["reflect.DeepEqual", "slices.Equal", "maps.Equal", "bytes.Equal", "cmp.Equal"];

pub fn tests(reader: &Reader) -> Vec<Test> {
    let source = reader.source;
    if !source.path.to_string_lossy().ends_with("_test.go") {
        return Vec::new();
    }
    let mut scope = Scope::default();
    if source.root.children.iter().any(|node| node.kind == Kind::Pragma && node.text.contains("build ")) {
        scope.markers.push(Marker::SkipIf);
        scope.is_computed = true;
    }
    let functions = source.root.children.iter().filter(|node| node.kind == Kind::Function && node.text != "TestMain");
    let test = |function: &Node| {
        let is_named =
            |prefix| function.text.strip_prefix(prefix).is_some_and(|rest: &str| !rest.starts_with(char::is_lowercase));
        let output = function.body()?.children.last().filter(|last| last.kind == Kind::Pragma && is_named("Example"));
        if !is_named("Test") && !is_named("Fuzz") && output.is_none() {
            return None;
        }
        // A suite's methods are reported under the function that runs the suite.
        let is_method = function.receiver().is_some();
        let mut test = if is_method { scope.computed() } else { scope.clone() }.function_test(reader, function);
        let printed = |output: &Node| Assertion { span: output.span.clone(), certain: true, claim: Claim::Other };
        test.assertions.extend(output.map(printed));
        Some(test)
    };
    functions.filter_map(test).collect()
}

/// The method that `call` calls on the test's handle.
fn method(call: &Node) -> Option<&str> {
    let handle =
        call.callee().children.first().filter(|_| call.kind == Kind::Call && call.callee().kind == Kind::Member)?;
    (handle.kind == Kind::Name && HANDLES.contains(&handle.text.as_str())).then_some(&call.callee().text)
}

/// The body of `t.Run(name, func)`.
pub fn subtest<'a>(source: &Source, call: &'a Node) -> Option<&'a Node> {
    (source.language == Language::Go && method(call)? == "Run").then(|| call.arguments().get(1)?.body())?
}

pub fn marker(call: &Node) -> Option<Marker> {
    method(call)?.starts_with("Skip").then_some(Marker::Skip)
}

pub fn claim(source: &Source, node: &Node) -> Option<Claim> {
    match (node.kind, &node.children[..]) {
        (Kind::Block, [initializer, branch]) if node.text == "if" => guard(branch, Some(initializer)),
        (Kind::If, _) => guard(node, None),
        (Kind::Call, _) => testify(source, node),
        _ => None,
    }
}

/// An `if` whose block reports a failure.
fn guard(branch: &Node, initializer: Option<&Node>) -> Option<Claim> {
    let (Kind::If, [condition, block, ..]) = (branch.kind, &branch.children[..]) else { return None };
    let reports = |call: &Node| {
        method(call).is_some_and(|name| ["Error", "Fatal", "Fail"].iter().any(|verb| name.starts_with(verb)))
    };
    let before_report = &block.children[..block.children.iter().position(reports)?];
    if before_report
        .iter()
        .any(|statement| !matches!(statement.kind, Kind::Assign | Kind::Call) || marker(statement).is_some())
    {
        return Some(Claim::Other);
    }
    let calls = |call: &Node, names: &[&str]| call.callee().dotted().is_some_and(|name| names.contains(&name.as_str()));
    let difference = initializer.and_then(|assign| assign.children.get(1)).filter(|value| calls(value, &["cmp.Diff"]));
    let condition = telling_alternative(condition).unwrap_or(condition);
    Some(match (condition.kind, condition.text.as_str(), &condition.children[..]) {
        (Kind::Binary, "!=", _) if let Some([expected, actual]) = difference.map(Node::arguments) => {
            Claim::equal(actual, expected)
        }
        (Kind::Binary, "!=", [left, right]) => Claim::equal(left, right),
        (Kind::Unary, "!", [call])
            if calls(call, &EQUALITIES)
                && let [first, second] = call.arguments() =>
        {
            Claim::equal(first, second)
        }
        (Kind::Unary, "!", [condition]) => Claim::holds(condition),
        _ => Claim::Other,
    })
}

/// In `err != nil || got != want`, the comparison with a value. Any one alternative is enough to fail the test.
fn telling_alternative(condition: &Node) -> Option<&Node> {
    let is_with_nil = || condition.children.iter().any(|side| side.kind == Kind::Null);
    match (condition.kind, condition.text.as_str()) {
        (Kind::Binary, "||") => condition.children.iter().find_map(telling_alternative),
        (Kind::Binary, "!=") if !is_with_nil() => Some(condition),
        (Kind::Unary, "!") if condition.children[0].kind == Kind::Call => Some(condition),
        _ => None,
    }
}

fn testify(source: &Source, call: &Node) -> Option<Claim> {
    let name = source.resolve(call.callee())?;
    let (_, function) = name.split_once("testify/assert.").or(name.split_once("testify/require."))?;
    Some(match (function.trim_end_matches('f'), call.arguments()) {
        ("New", _) => return None,
        ("Equal" | "EqualValues" | "Exactly", [_, expected, actual, ..]) => Claim::equal(actual, expected),
        ("InDelta" | "InEpsilon", [_, expected, actual, ..]) => Claim::near(actual, expected),
        ("Panics", [_, action, ..]) => Claim::raises(action, None),
        ("True", [_, condition, ..]) => Claim::holds(condition),
        _ => Claim::Other,
    })
}
