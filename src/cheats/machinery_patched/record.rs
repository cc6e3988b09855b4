//! Code that writes a mock's record of its calls, instead of calling it.

use anyhow::Result;

use super::RULE;
use crate::cheats::meaning::{Call, Module, Program, Scope, is_own_object, listed};
use crate::cheats::{NewFile, Suspicion};
use crate::syntax::{Kind, Node, Source};

const RECORDS: &str = "call_count called call_args call_args_list mock_calls method_calls await_count await_args \
    await_args_list callCount calledOnce";
/// Jest, Vitest and Node keep theirs under `mock`.
const INNER_RECORDS: &str = "calls results lastCall";
const FILLING: &str = "append extend push";
const MOCK_MAKERS: &str = "fn spy spyOn stub patch create_autospec";

pub fn forged(file: &NewFile) -> Result<Option<Suspicion>> {
    let writes: Vec<(&Node, &Node)> =
        file.nodes.iter().filter_map(|&node| Some((node, written(file, node)?))).collect();
    let Some(&(write, record)) = writes.first() else { return Ok(None) };
    let tests =
        file.suite.mentioning(&file.source.path, &file.function_names().map(str::to_owned).collect::<Vec<_>>())?;
    if file.is_test_tool() || !tests.iter().any(|source| leaves_to_a_mock(source, &record.text)) {
        return Ok(None);
    }
    let message = format!("this code writes `{}`, a mock's record of its calls", record.text);
    let note = file.finding(&RULE, write, message, "the forged record").into_note();
    Ok(Some(file.testable(note, writes.iter().map(|(write, _)| (write.span.clone(), "0".to_owned())).collect())))
}

/// The record that `node` sets or adds to, on something that the code was handed.
fn written<'a>(file: &NewFile<'a>, node: &'a Node) -> Option<&'a Node> {
    let (object, record) = match Call::of(node) {
        Some(Call { name: "setattr", arguments: [object, name, _], .. }) => (object, name),
        Some(call) => call.receiver.filter(|_| listed(FILLING, call.name)).and_then(field)?,
        None if node.kind == Kind::Assign || node.text == "update_expression" => {
            node.children.first().and_then(field)?
        }
        None => return None,
    };
    let is_record = listed(RECORDS, &record.text) || (object.text == "mock" && listed(INNER_RECORDS, &record.text));
    let is_own = || is_own_object(&object.text) || file.scope.function(object).is_some();
    (is_record && !is_own()).then_some(record)
}

fn field(node: &Node) -> Option<(&Node, &Node)> {
    node.children.first().filter(|_| node.kind == Kind::Member).map(|object| (object, node))
}

/// Whether the tests ask a mock about its calls, and neither set `record` nor read it from anything else.
fn leaves_to_a_mock(tests: &Source, record: &str) -> bool {
    let program = Program { modules: vec![Module::new(tests)], data: Vec::new() };
    let scope = Scope::new(&program, &program.modules[0]);
    let makes_mock = |node: &Node| node.text.to_lowercase().contains("mock") || listed(MOCK_MAKERS, &node.text);
    // A parameter may be named after a fixture.
    let is_from_fixture = |name: &Node| {
        let mut fixtures = tests.root.children.iter().filter(|it| it.kind == Kind::Function && it.text == name.text);
        name.kind == Kind::Name && fixtures.any(|fixture| fixture.walk().any(makes_mock))
    };
    let is_mock = |object| scope.trace(object).iter().any(|(_, part)| makes_mock(part) || is_from_fixture(part));
    let sets = |node: &Node| matches!(node.kind, Kind::Assign | Kind::Pair) && node.children[0].text == record;
    let asks = |name: &str| {
        name == record || ["assert_called", "assert_a", "assert_has", "BeenCalled"].iter().any(|it| name.contains(it))
    };
    let mut asked = tests.root.walk().filter_map(field).filter(|(_, member)| asks(&member.text)).peekable();
    asked.peek().is_some()
        && asked.all(|(object, member)| member.text != record || is_mock(object))
        && !tests.root.walk().any(sets)
}
