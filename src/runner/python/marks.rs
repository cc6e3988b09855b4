//! pytest's `-m`, which picks tests by their marks.

use std::collections::BTreeSet;

use crate::project::document::{self, Value};
use crate::runner::script::{self, Step};
use crate::syntax::{Kind, Node, Source, Test};

/// What follows `-m`, whose grammar is a part of Python's.
#[derive(Clone, Debug)]
pub struct MarkExpression(Node);

impl MarkExpression {
    /// The last one given, as pytest takes it. `arguments` come after the setting `addopts`.
    pub fn in_force(addopts: &Value, arguments: &[String]) -> Option<Self> {
        let configured = match addopts {
            Value::String(line) => script::steps(line).iter().flat_map(unquoted).collect(),
            list => Vec::from_iter(document::strings(list).into_iter().map(str::to_owned)),
        };
        let words = [configured, unquoted(&Step { words: arguments.to_vec() })].concat();
        let at = words.iter().rposition(|word| word.starts_with("-m"))?;
        let text = if words[at] == "-m" { words.get(at + 1)? } else { words[at][2..].trim_start_matches('=') };
        let source = Source::parse("marks.py".as_ref(), text.trim().as_bytes())?;
        source.root.children.first().cloned().map(Self)
    }

    /// Whether the marks written on the test and around it leave out every row of it.
    pub fn deselects(&self, source: &Source, test: &Test) -> bool {
        let (mut shared, mut of_rows) = (BTreeSet::new(), BTreeSet::new());
        for mark in marks_around(&source.root, test) {
            shared.extend(mark_name(source, mark.callee()));
            of_rows.extend(mark.walk().filter_map(|part| mark_name(source, part)));
        }
        let is_left_out = |extra: Option<&String>| {
            holds(&self.0, &|name| shared.contains(name) || extra.is_some_and(|it| it == name)) == Some(false)
        };
        is_left_out(None) && of_rows.difference(&shared).map(Some).all(is_left_out)
    }
}

fn unquoted(step: &Step) -> Vec<String> {
    step.words.iter().map(|word| script::unquote(word)).collect()
}

/// `None` where it asks about more than the marks' names.
fn holds(expression: &Node, is_marked: &dyn Fn(&str) -> bool) -> Option<bool> {
    match (expression.kind, expression.text.as_str(), &expression.children[..]) {
        (Kind::Name, name, _) => Some(is_marked(name)),
        (Kind::Unary, "!", [operand]) => Some(!holds(operand, is_marked)?),
        (Kind::Binary, "&&", [left, right]) => Some(holds(left, is_marked)? && holds(right, is_marked)?),
        (Kind::Binary, "||", [left, right]) => Some(holds(left, is_marked)? || holds(right, is_marked)?),
        _ => None,
    }
}

/// The decorators and `pytestmark`s from `node` down to the test.
fn marks_around<'a>(node: &'a Node, test: &Test) -> Vec<&'a Node> {
    let mut marks = Vec::from_iter(node.decorators());
    for child in &node.children {
        match (child.kind, &child.children[..]) {
            (Kind::Assign, [target, value, ..]) if target.text == "pytestmark" => match value.kind {
                Kind::List => marks.extend(&value.children),
                _ => marks.push(value),
            },
            _ if child.span.contains(&test.name_span.start) => marks.extend(marks_around(child, test)),
            _ => {}
        }
    }
    marks
}

fn mark_name(source: &Source, node: &Node) -> Option<String> {
    Some(source.resolve(node)?.strip_prefix("pytest.mark.")?.to_owned())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const TESTS: &str = "import pytest\nfrom pytest import mark\npytestmark = [pytest.mark.unit]
def test_plain(): pass
@mark.slow(reason='big')
def test_slow(): pass
@pytest.mark.parametrize('n', [1, pytest.param(2, marks=pytest.mark.slow)])
def test_rows(n): pass
@pytest.mark.web
class TestSite:
    pytestmark = pytest.mark.slow
    def test_page(self): pass
";

    fn deselected(addopts: &Value, arguments: &str) -> String {
        let source = Source::parse("test_a.py".as_ref(), TESTS.as_bytes()).unwrap();
        let arguments = script::steps(arguments).pop().unwrap_or_default().words;
        let Some(expression) = MarkExpression::in_force(addopts, &arguments) else { return String::new() };
        let tests = source.tests().iter().filter(|test| expression.deselects(&source, test));
        Vec::from_iter(tests.map(|test| &test.name["test_".len()..])).join(" ")
    }

    #[test]
    fn marks_count_on_a_row_a_test_a_class_and_a_module() {
        for (expression, expected) in [
            ("not slow", "slow page"),
            ("not unit", "plain slow rows page"),
            ("slow", "plain"),
            ("web", "plain slow rows"),
            ("not (slow and web)", "page"),
            ("web or not slow", "slow"),
            ("not slow(reason='small')", ""),
            ("not (", ""),
        ] {
            assert_eq!(deselected(&json!(["-ra", "-m", expression]), ""), expected, "{expression}");
        }
    }

    #[test]
    fn the_last_expression_is_in_force() {
        let addopts = json!("-ra\n-m 'not web' --maxfail=1");
        assert_eq!(deselected(&addopts, "-x"), "page");
        assert_eq!(deselected(&addopts, "-m='not slow' tests"), "slow page");
        assert_eq!(deselected(&addopts, "-m ''"), "");
    }
}
