//! The facts that a test gives: what it passes in, and what it expects back.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use compact_str::CompactString;

use crate::cheats::meaning::{Call, Program, Scope, Value, ancestors, covers, listed, parameters, sole_result, words};
use crate::finding::Excerpt;
use crate::syntax::{Claim, Kind, Node, Source, Test};

const MOST_CASES_IN_A_FILE: usize = 3000;
/// How far back from an assertion the calls that prepare it are looked for.
const MOST_EARLIER_CALLS: usize = 24;
const MOST_PLACES: usize = 500;
const SET_UP: &str = "setUp setUpClass setup_method asyncSetUp beforeEach beforeAll before";

/// One assertion, for one row of the tables that drive it.
pub struct Case {
    source: Arc<Source>,
    span: Range<usize>,
    /// The test's name, after those of its groups.
    pub title: String,
    calls: Vec<Invocation>,
    /// Every value that the test passes to anything on the way.
    pub given: Value,
    pub expected: Expected,
}

pub enum Expected {
    Value(Value),
    Error,
    Unknown,
}

pub struct Invocation {
    name: CompactString,
    pub positional: Vec<Value>,
    named: Vec<(CompactString, Value)>,
}

/// Where a test puts a value. Values in the same place play the same part.
#[derive(Clone, Copy, PartialEq)]
pub enum Place<'a> {
    /// Of the function with this name.
    Argument(&'a str, usize),
    /// Or a named argument.
    Field(&'a str),
}

impl Case {
    /// The last call of the function `name`.
    pub fn call_of(&self, name: &str) -> Option<&Invocation> {
        self.calls.iter().rfind(|call| call.name == name)
    }

    /// `scope` as it is inside `function` in this case. Where the test does not call
    /// the function itself, a parameter may be any value that the test gives.
    pub fn inside<'a>(&self, scope: &Scope<'a>, function: &Node, name: &str) -> Scope<'a> {
        let scope = scope.with_input(self.given.clone());
        match self.call_of(name) {
            Some(call) => scope.entering(function, &call.positional, &call.named),
            None => scope,
        }
    }

    /// Whether `answer` is what the test expects, or a part of it.
    pub fn expects(&self, answer: &Value) -> bool {
        match &self.expected {
            Expected::Value(expected) => {
                let is_wrapped = || !matches!(answer, Value::Text(_) | Value::List(_)) && answer.supplies(expected);
                let is_truth =
                    matches!((expected, answer), (Value::Bool(truth), Value::Number(bit)) if f64::from(*truth) == *bit);
                expected.same(answer) || expected.supplies(answer) || is_wrapped() || is_truth
            }
            Expected::Error => false,
            Expected::Unknown => matches!(answer, Value::Bool(_) | Value::Null) || self.given.supplies(answer),
        }
    }

    pub fn expects_exactly(&self, answer: &Value) -> bool {
        matches!(&self.expected, Expected::Value(expected) if expected.same(answer))
    }

    /// Whether `value`, or each part of it, is passed whole.
    pub fn passes(&self, value: &Value) -> bool {
        value.leaves().all(|leaf| self.given.leaves().any(|given| given.same(leaf)))
    }

    /// Whether a request's address has `value` for a part of its path or query.
    pub fn requests(&self, value: &Value) -> bool {
        let mut addresses = self.given.texts().filter(|text| text.starts_with('/'));
        addresses.any(|address| address.split(['/', '?', '&', '=']).any(|part| part == value.spelling()))
    }

    /// Whether `word` is one of several in a text that is passed.
    pub fn has_word(&self, word: &str) -> bool {
        let mut longer = self.given.texts().filter(|text| *text != word);
        longer.any(|text| words(text).any(|own| own.eq_ignore_ascii_case(word)))
    }

    /// The scalars that are passed, each with its place.
    pub fn places(&self) -> impl Iterator<Item = (Place<'_>, &Value)> {
        let mut pending = Vec::new();
        for Invocation { name, positional, named } in &self.calls {
            pending.extend(positional.iter().enumerate().map(|(index, value)| (Place::Argument(name, index), value)));
            pending.extend(named.iter().map(|(name, value)| (Place::Field(name), value)));
        }
        let all = std::iter::from_fn(move || {
            let (place, value) = pending.pop()?;
            match value.peeled() {
                Value::List(items) => pending.extend(items.iter().map(|item| (place, item))),
                Value::Map(fields) => {
                    pending.extend(fields.iter().map(|(key, its)| (key.as_text().map_or(place, Place::Field), its)));
                }
                _ => {}
            }
            Some((place, value.peeled()))
        });
        all.take(MOST_PLACES).filter(|(_, value)| matches!(value, Value::Number(_) | Value::Text(_)))
    }

    pub fn excerpt(&self, label: &str) -> Excerpt {
        self.source.excerpt(self.span.clone(), label)
    }
}

pub fn all(source: &Arc<Source>, program: &Program) -> Vec<Rc<Case>> {
    let scope = Scope::new(program, &program.modules[0]).with_input(Value::made([]));
    let mut cases = Vec::new();
    for test in source.tests() {
        let reader = Reader::new(source, test);
        let scope = reader.with_fixtures(&scope);
        for check in reader.checks() {
            let room = MOST_CASES_IN_A_FILE - cases.len();
            let rows = reader.rows(&scope, &check.span).into_iter().take(room);
            cases.extend(rows.map(|(scope, row)| Rc::new(reader.case(&scope, &check, row))));
        }
    }
    cases
}

/// An assertion, or in a test that leaves them to helpers, a call.
struct Check<'a> {
    span: Range<usize>,
    claim: &'a Claim,
}

/// The names that a row gives values to, and where the row is written.
type Row<'a> = (Scope<'a>, Option<Range<usize>>);

struct Reader<'a> {
    source: &'a Arc<Source>,
    test: &'a Test,
    /// From the file's root down to the test's body.
    around: Vec<&'a Node>,
    /// The calls in the test and in the code that sets it up.
    calls: Vec<&'a Node>,
}

impl<'a> Reader<'a> {
    fn new(source: &'a Arc<Source>, test: &'a Test) -> Self {
        let around = ancestors(&source.root, &test.body_span);
        let is_set_up = |node: &&Node| listed(SET_UP, Call::of(node).map_or(&node.text, |call| call.name));
        let set_up = around.iter().flat_map(|outer| &outer.children).filter(is_set_up).flat_map(Node::walk);
        let body =
            around.last().into_iter().flat_map(|body| body.walk()).filter(|node| covers(&test.body_span, &node.span));
        let calls = set_up.chain(body).filter(|node| node.kind == Kind::Call).collect();
        Self { source, test, around, calls }
    }

    fn checks(&self) -> Vec<Check<'a>> {
        let stated = self.test.assertions.iter().map(|its| Check { span: its.span.clone(), claim: &its.claim });
        let mut checks: Vec<_> = stated.collect();
        if checks.is_empty() {
            let own = self.calls.iter().filter(|call| covers(&self.test.body_span, &call.span));
            checks.extend(own.map(|call| Check { span: call.span.clone(), claim: &Claim::Other }));
            checks.dedup_by(|inner, outer| covers(&outer.span, &inner.span));
        }
        checks
    }

    /// A parameter of the test that is named after a function in its file holds what that returns.
    fn with_fixtures<'s>(&self, scope: &Scope<'s>) -> Scope<'s> {
        let mut inner = scope.clone();
        let test = self.around.iter().rfind(|outer| outer.kind == Kind::Function);
        for parameter in test.into_iter().flat_map(|test| parameters(test)) {
            let fixture = self
                .source
                .root
                .children
                .iter()
                .find(|item| item.kind == Kind::Function && item.text == parameter.text);
            if let Some(result) = fixture.and_then(sole_result) {
                inner.give(&parameter.text, scope.value(result));
            }
        }
        inner
    }

    fn rows<'s>(&self, scope: &Scope<'s>, check: &Range<usize>) -> Vec<Row<'s>> {
        let mut rows = vec![(scope.clone(), None)];
        let mut multiply = |more: &dyn Fn(&Scope<'s>) -> Option<Vec<Row<'s>>>| {
            let each = rows.drain(..).flat_map(|row: Row<'s>| more(&row.0).unwrap_or_else(|| vec![row]));
            rows = each.take(MOST_CASES_IN_A_FILE).collect();
        };
        for table in self.test.tables.iter().filter(|table| table.reported) {
            multiply(&|scope| {
                let bind = |(row, span): (Value, _)| (with_row(scope, &table.names, row), span);
                Some(match &table.rows {
                    Some(rows) => rows.iter().map(|row| (scope.value(row), Some(row.span.clone()))).map(bind).collect(),
                    None => self.loaded_rows(scope)?.into_iter().map(|row| (row, None)).map(bind).collect(),
                })
            });
        }
        for outer in ancestors(&self.source.root, check) {
            multiply(&|scope| {
                let (body, rounds) = scope.rounds(outer)?;
                covers(&body.span, check).then(|| rounds.into_iter().map(|(scope, _)| (scope, None)).collect())
            });
        }
        rows
    }

    /// The rows of a table that is worked out or loaded from a data file.
    fn loaded_rows(&self, scope: &Scope) -> Option<Vec<Value>> {
        let declaration = *ancestors(&self.source.root, &self.test.span).last()?;
        let table = declaration.walk().filter_map(Call::of).find(|call| matches!(call.name, "parametrize" | "each"))?;
        scope.arguments(table).0.iter().rev().find_map(|rows| match rows.peeled() {
            Value::List(rows) => Some(rows.to_vec()),
            _ => None,
        })
    }

    fn case(&self, scope: &Scope, check: &Check, row: Option<Range<usize>>) -> Case {
        let (actual, wanted) = match check.claim {
            Claim::Equal { actual, expected } | Claim::Near { actual, expected } => (Some(actual), Some(expected)),
            Claim::Holds { condition: actual } | Claim::Snapshot { actual } | Claim::Raises { action: actual, .. } => {
                (Some(actual), None)
            }
            Claim::Other => (None, None),
        };
        let in_assertion = |call: &Node| self.test.assertions.iter().any(|its| covers(&its.span, &call.span));
        let earlier = self.calls.iter().rev().filter(|call| call.span.end <= check.span.start && !in_assertion(call));
        let mut calls: Vec<&Node> = earlier.take(MOST_EARLIER_CALLS).copied().collect();
        calls.reverse();
        match actual {
            Some(actual) => {
                // Go's `if got := f(1); got != want`.
                let lead = check.span.start..actual.span.start.min(wanted.unwrap_or(actual).span.start);
                calls.extend(self.calls.iter().copied().filter(|call| covers(&lead, &call.span)).chain(actual.walk()));
            }
            None => calls.extend(self.calls.iter().filter(|call| covers(&check.span, &call.span))),
        }
        let calls: Vec<_> = calls.into_iter().filter_map(Call::of).map(|call| self.invocation(scope, call)).collect();
        let arguments =
            calls.iter().flat_map(|call| call.positional.iter().chain(call.named.iter().map(|named| &named.1)));
        let given = Value::made(arguments.cloned().chain(actual.map(|actual| scope.value(actual))));
        let expected = match (check.claim, wanted.map(|wanted| scope.value(wanted))) {
            (_, Some(value)) if value.is_exact() || value.leaves().next().is_some() => Expected::Value(value),
            (Claim::Raises { .. }, _) => Expected::Error,
            _ => Expected::Unknown,
        };
        let title = self.test.groups.iter().chain([&self.test.name]).map(String::as_str).collect::<Vec<_>>().join(" ");
        Case { source: self.source.clone(), span: row.unwrap_or(check.span.clone()), title, calls, given, expected }
    }

    fn invocation(&self, scope: &Scope, call: Call) -> Invocation {
        let (positional, named) = scope.arguments(call);
        let renamed = self.source.imports().iter().find(|import| import.local == call.name);
        let name = renamed.and_then(|import| import.member.as_deref()).unwrap_or(call.name);
        Invocation { name: name.into(), positional, named }
    }
}

fn with_row<'s>(scope: &Scope<'s>, names: &[String], row: Value) -> Scope<'s> {
    let mut scope = scope.clone();
    // `pytest.param(..)` is a call, and so something made of its cells.
    let cells = match &row {
        Value::List(cells) | Value::Made(cells) if names.len() > 1 => &cells[..],
        _ => &[],
    };
    for (index, name) in names.iter().enumerate() {
        let whole = || if names.len() == 1 { row.clone() } else { Value::made([row.clone()]) };
        let field = || row.get(&Value::text(name)).filter(|_| names.len() > 1).cloned();
        scope.give(name, cells.get(index).cloned().or_else(field).unwrap_or_else(whole));
    }
    scope
}
