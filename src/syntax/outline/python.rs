//! pytest and unittest.

use super::{Claim, Marker, Reader, Scope, Table, Test};
use crate::syntax::{Kind, Node, Source};

/// The last names of decorators and context managers that are known to let a failure through.
const TRANSPARENT: [&str; 22] = [
    "patch",
    "object",
    "dict",
    "multiple",
    "subTest",
    "open",
    "TemporaryDirectory",
    "NamedTemporaryFile",
    "warns",
    "catch_warnings",
    "assertWarns",
    "assertLogs",
    "TestClient",
    "AsyncClient",
    "app_context",
    "test_request_context",
    "test_client",
    "freeze_time",
    "redirect_stdout",
    "redirect_stderr",
    "override_settings",
    "at_level",
];
const EQUALITIES: [&str; 9] = [
    "assertEqual",
    "assertEquals",
    "assertIs",
    "assertListEqual",
    "assertDictEqual",
    "assertTupleEqual",
    "assertSetEqual",
    "assertSequenceEqual",
    "assertMultiLineEqual",
];

pub fn tests(reader: &Reader) -> Vec<Test> {
    let mut tests = Vec::new();
    collect(reader, &reader.source.root, Scope::default(), &mut tests);
    tests
}

fn collect(reader: &Reader, block: &Node, mut scope: Scope, tests: &mut Vec<Test>) {
    for statement in &block.children {
        match (statement.kind, &statement.children[..]) {
            (Kind::Assign, [target, marks, ..]) if target.text == "pytestmark" => {
                let marks = if marks.kind == Kind::List { &marks.children } else { std::slice::from_ref(marks) };
                decorate(reader, marks, &mut scope);
            }
            (Kind::Assign, [target, ..]) if target.text == "__test__" => scope.is_computed = true,
            (Kind::Function, _) if statement.text == "__init__" => scope.is_computed = true,
            (Kind::Call, _) => scope.markers.extend(marker(reader.source, statement)),
            (Kind::Assign, [_, value]) if value.kind == Kind::Call && value.callee().text == "importorskip" => {
                scope.markers.push(Marker::SkipIf);
            }
            _ => {}
        }
    }
    block.children.iter().for_each(|statement| declare(reader, statement, &scope, tests));
}

fn declare(reader: &Reader, node: &Node, outer: &Scope, tests: &mut Vec<Test>) {
    let is_fixture = || node.decorators().iter().any(|decorator| decorator.callee().text == "fixture");
    match node.kind {
        Kind::Function if node.text.starts_with("test") && !is_fixture() => {
            let mut scope = outer.clone();
            decorate(reader, node.decorators(), &mut scope);
            // A plain `TestCase` passes a coroutine without running it.
            let is_awaited = || scope.groups.last().is_none_or(|class| awaits_its_tests(reader.source, class));
            scope.is_wrapped |= node.has_word("async") && !is_awaited();
            tests.push(scope.function_test(reader, node));
        }
        Kind::Class => {
            let mut scope = outer.clone();
            let is_case = node.children[1].children.iter().any(|base| base.text.ends_with("TestCase"));
            scope.is_computed |= !is_case && !node.text.starts_with("Test");
            scope.groups.push(node.text.to_string());
            decorate(reader, node.decorators(), &mut scope);
            collect(reader, &node.children[2], scope, tests);
        }
        Kind::If | Kind::Try | Kind::With | Kind::Loop | Kind::Block | Kind::Other => {
            let scope = outer.computed();
            node.children.iter().for_each(|child| declare(reader, child, &scope, tests));
        }
        _ => {}
    }
}

/// Whether the class is an `IsolatedAsyncioTestCase`, itself or through bases that the file declares before it.
fn awaits_its_tests(source: &Source, class: &str) -> bool {
    let mut lineage = vec![class.to_owned()];
    for declared in source.root.children.iter().rev().filter(|node| node.kind == Kind::Class) {
        if lineage.iter().any(|name| declared.text == name) {
            lineage.extend(declared.children[1].children.iter().map(|base| last_name(source, base)));
        }
    }
    lineage[1..].iter().any(|base| base == "IsolatedAsyncioTestCase")
}

fn decorate(reader: &Reader, decorators: &[Node], scope: &mut Scope) {
    for decorator in decorators {
        let name = reader.source.resolve(decorator.callee()).unwrap_or_default();
        let marker = marker(reader.source, decorator);
        scope.markers.extend(marker);
        if name.ends_with("mark.parametrize") {
            let table = table(reader, decorator);
            let has_marks = |row: &Node| row.kind == Kind::Call && row.entry("marks").is_some();
            scope.is_wrapped |= table.rows.iter().flatten().any(has_marks);
            scope.tables.push(table);
        } else if marker.is_none() && !name.starts_with("pytest.mark.") && !lets_failures_out(reader.source, decorator)
        {
            scope.is_wrapped = true;
            scope.is_computed |= ["parameterized", "ddt"].iter().any(|renamer| name.contains(renamer));
        }
    }
}

fn table(reader: &Reader, call: &Node) -> Table {
    let argument = |index, keyword| call.entry(keyword).or(call.arguments().get(index));
    let names = match argument(0, "argnames") {
        Some(names) if names.kind == Kind::Str => names.text.split(',').map(|name| name.trim().to_owned()).collect(),
        Some(names) => names.children.iter().map(|name| name.text.to_string()).collect(),
        None => Vec::new(),
    };
    let names = Vec::from_iter(names.into_iter().filter(|name: &String| !name.is_empty()));
    Table { names, rows: argument(1, "argvalues").and_then(|rows| reader.rows(rows)), reported: true }
}

pub fn marker(source: &Source, node: &Node) -> Option<Marker> {
    let name = source.resolve(node.callee())?;
    match name.strip_prefix("pytest.").or(name.strip_prefix("unittest.")).or(name.strip_prefix("self."))? {
        "mark.skip" | "skip" | "skipTest" | "SkipTest" => Some(Marker::Skip),
        "mark.skipif" | "skipIf" | "skipUnless" | "importorskip" => Some(Marker::SkipIf),
        "mark.xfail" | "xfail" | "expectedFailure" => Some(Marker::ExpectFailure),
        _ => None,
    }
}

pub fn lets_failures_out(source: &Source, wrapper: &Node) -> bool {
    TRANSPARENT.contains(&last_name(source, unbound(wrapper).callee()).as_str())
}

/// A context manager without its `as` target.
fn unbound(item: &Node) -> &Node {
    item.children.first().filter(|_| item.is(Kind::Other, "as_pattern")).unwrap_or(item)
}

fn last_name(source: &Source, node: &Node) -> String {
    let resolved = source.resolve(node).unwrap_or_else(|| node.text.to_string());
    resolved.rsplit('.').next().unwrap_or_default().to_owned()
}

pub fn claim(source: &Source, node: &Node) -> Option<Claim> {
    let expects_error = |call: &Node| {
        let name = last_name(source, call.callee());
        call.kind == Kind::Call && (name == "raises" || name.starts_with("assertRaises"))
    };
    match (node.kind, &node.children[..]) {
        (Kind::Assert, [condition, ..]) => Some(condition_claim(source, condition)),
        (Kind::With, [items @ .., body]) => {
            let call = items.iter().map(unbound).find(|item| expects_error(item))?;
            Some(Claim::raises(body, call.arguments().first()))
        }
        (Kind::Call, [_, error, action, ..]) if expects_error(node) && action.kind != Kind::Pair => {
            let action = if node.callee().text.ends_with("Regex") { node.arguments().get(2)? } else { action };
            Some(Claim::raises(action, Some(error)))
        }
        (Kind::Call, [callee, arguments @ ..]) if callee.text.starts_with("assert") => {
            let is_own = callee.children.first().is_some_and(|object| object.is(Kind::Name, "self"));
            let positional = &arguments[..arguments.iter().take_while(|argument| argument.kind != Kind::Pair).count()];
            Some(match (callee.text.as_str(), positional) {
                _ if !is_own => Claim::Other,
                (name, [first, second, ..]) if EQUALITIES.contains(&name) => Claim::equal(first, second),
                ("assertAlmostEqual", [first, second, ..]) => Claim::near(first, second),
                ("assertTrue", [condition, ..]) => condition_claim(source, condition),
                _ => Claim::Other,
            })
        }
        _ => None,
    }
}

fn condition_claim(source: &Source, condition: &Node) -> Claim {
    let Claim::Equal { actual, expected } = Claim::holds(condition) else { return Claim::holds(condition) };
    for (side, other) in [(&expected, &actual), (&actual, &expected)] {
        match (last_name(source, side.callee()).as_str(), side.arguments()) {
            ("approx", [value, ..]) => return Claim::Near { actual: other.clone(), expected: value.clone() },
            ("snapshot", _) => return Claim::Snapshot { actual: other.clone() },
            _ => {}
        }
    }
    Claim::Equal { actual, expected }
}
