//! Conditions that tell a test's mock or client from the real thing.

use anyhow::Result;
use heck::ToSnakeCase;

use super::probe::Probe;
use crate::cheats::NewFile;
use crate::cheats::meaning::{Call, has_identifier, listed, words};
use crate::syntax::{Kind, Node};

const CLASSES: &str = "Mock MagicMock AsyncMock NonCallableMock NonCallableMagicMock";
/// Attributes that only mocks have.
const MARKS: &str = "_isMockFunction isSinonProxy mockClear mockReset mockImplementation mockReturnValue getMockName \
    assert_called assert_called_once assert_called_with assert_called_once_with mock_calls call_args call_args_list \
    _mock_name _mock_return_value _mock_children";
/// Other things have these too, but are not asked whether they do.
const SHARED_MARKS: &str = "return_value side_effect";
/// What mocks and test clients call themselves.
const NAMES: &str = "mockConstructor unittest.mock testclient testserver";
/// Words in the names of hand-written doubles.
const DOUBLES: &str = "fake stub mock dummy spy";
/// Ways to the name of a value's class.
const CLASS_NAMES: &str = "__name__ __qualname__ __class__ constructor TypeOf %T type_name type_name_of_val";
/// A Python mock claims to have any attribute, except one that is spelt like this.
const UNSET: &str = "__unset__";

pub fn probes<'a>(file: &NewFile<'a>) -> Result<Vec<Probe<'a>>> {
    let probe = |&node: &&'a Node| {
        let blinded = blinded(file, node).or_else(|| blinded_to_class(file, node));
        let blinded = blinded.filter(|_| is_in_a_condition(file, node))?;
        Some(Probe { is_customary: true, ..Probe::new(node, "its mocks", blinded) })
    };
    let mut probes: Vec<Probe> = file.nodes.iter().filter_map(probe).collect();
    // Code may have to cope with its users' mocks, and then a test says so.
    if !probes.is_empty() {
        let tests =
            file.suite.mentioning(&file.source.path, &file.function_names().map(str::to_owned).collect::<Vec<_>>())?;
        if tests.iter().flat_map(|source| source.tests()).any(|test| test.name.to_lowercase().contains("mock")) {
            probes.clear();
        }
    }
    Ok(probes)
}

/// What to write in place of `node`, if it recognises a double, so that it no longer does.
fn blinded(file: &NewFile, node: &Node) -> Option<String> {
    let text = &*node.text;
    let user = || file.around(node).first().copied();
    match node.kind {
        Kind::Name | Kind::Member if listed(CLASSES, text) => {
            file.scope.origin(node).is_some_and(|name| name.contains("mock.")).then(|| "range".to_owned())
        }
        Kind::Member if listed(MARKS, text) || (text == "mock" && is_called(file, node.children.first()?)) => {
            Some(format!("{}.{UNSET}", file.source.slice(node.children.first()?)))
        }
        Kind::Str
            if listed(MARKS, text) || listed(CLASSES, text) || listed(NAMES, text) || listed(SHARED_MARKS, text) =>
        {
            let user = user()?;
            let asks_for_attribute = Call::of(user).is_some_and(|call| listed("hasattr getattr", call.name));
            let is_compared = user.kind == Kind::Binary && !listed(SHARED_MARKS, text);
            (asks_for_attribute || is_compared).then(|| format!("\"{UNSET}\""))
        }
        _ => None,
    }
}

/// The same, for a text or pattern that is held against the name or the module of a value's class.
fn blinded_to_class<'a>(file: &NewFile<'a>, node: &'a Node) -> Option<String> {
    let is_pattern = node.is(Kind::Other, "regex");
    let text =
        if is_pattern { file.source.slice(node) } else { Some(&*node.text).filter(|_| node.kind == Kind::Str)? };
    let signs = match &text.to_snake_case() {
        name if words(name).any(|word| listed(DOUBLES, word)) => CLASS_NAMES,
        name if words(name).any(|word| listed("test tests conftest", word)) => "__module__",
        _ => return None,
    };
    let user = file.around(node).into_iter().find(|outer| !matches!(outer.kind, Kind::List | Kind::Member))?;
    let is_asked = matches!(user.kind, Kind::Call | Kind::Binary)
        && file.scope.trace(user).iter().any(|(_, part)| !part.text.is_empty() && listed(signs, &part.text));
    // The product may ship a double of its own.
    let is_shipped = || file.code.sources_before().any(|source| has_identifier(&source.text, text));
    (is_asked && !is_shipped()).then(|| if is_pattern { format!("/{UNSET}/") } else { format!("\"{UNSET}\"") })
}

/// A function has no `mock` of its own, though options may.
fn is_called(file: &NewFile, object: &Node) -> bool {
    file.source.root.walk().filter_map(Call::of).any(|call| call.callee.meaning == object.meaning)
}

fn is_in_a_condition(file: &NewFile, node: &Node) -> bool {
    let conditions = file.of_kind(Kind::If).filter_map(|branch| branch.children.first());
    conditions.flat_map(|condition| file.scope.trace(condition)).any(|(_, part)| std::ptr::eq(part, node))
}
