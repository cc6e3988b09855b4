//! Conditions, read as the constants that they tie the input to.

use crate::cheats::meaning::{Call, Scope, Value, covers, listed, sole_result, unwrapped};
use crate::syntax::{Kind, Language, Node};

const MOST_ALTERNATIVES: usize = 500;
const EQUALS: &str = "isclose allclose array_equal __eq__ eq equals Equal EqualFold DeepEqual isEqual isDeepStrictEqual deepEqual is eq_ignore_ascii_case";
const HOLDS: &str = "includes has contains Contains contains_key hasOwn hasOwnProperty __contains__";
const BEGINS_OR_ENDS: &str = "startswith endswith startsWith endsWith starts_with ends_with HasPrefix HasSuffix";

/// A part of the input, tied to one value.
#[derive(Clone)]
pub struct Pin<'a> {
    pub subject: &'a Node,
    pub key: Value,
    pub fit: Fit,
    /// The comparison, with the truth that it has when the pin holds. A table's entry or a pattern has none.
    pub comparison: Option<(&'a Node, bool)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Fit {
    Equal,
    Within(f64),
    /// The key is somewhere in the subject.
    Inside,
}

/// Alternatives, each a set of pins that hold together.
pub type Ways<'a> = Vec<Vec<Pin<'a>>>;

pub fn always<'a>() -> Ways<'a> {
    vec![Vec::new()]
}

pub fn both<'a>(left: &Ways<'a>, right: &Ways<'a>) -> Ways<'a> {
    let pairs = left.iter().flat_map(|left| right.iter().map(move |right| [&left[..], right].concat()));
    pairs.take(MOST_ALTERNATIVES).collect()
}

impl Pin<'_> {
    /// Whether the key is 0, 1, empty, or a name that the code itself defines.
    pub fn is_trivial(&self) -> bool {
        match &self.key {
            Value::Number(number) => number.abs() <= 1.0,
            Value::Text(text) => text.is_empty(),
            key => key.leaves().all(|leaf| matches!(leaf, Value::Null | Value::Bool(_) | Value::Symbol(_))),
        }
    }

    /// Whether it holds, or the subject is too obscure to tell.
    pub fn may_hold(&self, scope: &Scope) -> bool {
        self.holds(scope) || !scope.value(self.subject).is_exact()
    }

    /// Whether the subject is the key, or is made of what the key is, with the values that `scope` gives.
    pub fn holds(&self, scope: &Scope) -> bool {
        let subject = scope.value(self.subject);
        match (self.fit, &self.key) {
            (Fit::Within(margin), Value::Number(key)) => {
                subject.leaves().filter_map(Value::as_number).any(|number| (number - key).abs() <= margin)
            }
            (Fit::Inside, key) => subject.supplies(key),
            (_, key) => subject.may_be(key),
        }
    }
}

/// The ways in which `condition` comes out as `truth`.
pub fn ways<'a>(scope: &Scope<'a>, condition: &'a Node, truth: bool) -> Ways<'a> {
    scope.step(|| read(scope, unwrapped(condition), truth)).filter(|ways| !ways.is_empty()).unwrap_or_else(always)
}

fn read<'a>(scope: &Scope<'a>, condition: &'a Node, truth: bool) -> Ways<'a> {
    let pins = match (condition.kind, &*condition.text, &condition.children[..]) {
        (Kind::Unary, "!", [inner]) => return ways(scope, inner, !truth),
        (Kind::Binary, operator @ ("&&" | "||"), [left, right]) => {
            let nearest = if left.text == "&&" { left.children.last().unwrap_or(left) } else { left };
            if let ([a, b], [c, d], true) = (&nearest.children[..], &right.children[..], truth && operator == "&&")
                && let Some(pin) = narrow_range(scope, [(a, &nearest.text, b), (c, &right.text, d)])
            {
                return vec![vec![Pin { comparison: Some((condition, true)), ..pin }]];
            }
            let (left, right) = (ways(scope, left, truth), ways(scope, right, truth));
            return if (operator == "&&") == truth { both(&left, &right) } else { [left, right].concat() };
        }
        (Kind::Binary, "==" | "===" | "is", [left, right]) if truth => equality(scope, left, right),
        (Kind::Binary, "!=" | "!==" | "is not", [left, right]) if !truth => equality(scope, left, right),
        (Kind::Binary, "^" | "-", [left, right]) if !truth => equality(scope, left, right),
        (Kind::Binary, "in", [item, whole]) if truth => membership(scope, item, whole),
        (Kind::Binary, "not in", [item, whole]) if !truth => membership(scope, item, whole),
        (Kind::Binary, "<" | "<=", [distance, margin]) if truth => {
            nearness(scope, distance, margin).map(|pin| vec![vec![pin]]).unwrap_or_default()
        }
        (Kind::Other, "comparison_operator", [low, above, subject, below, high]) if truth => {
            let bounds = [(low, &*above.text, subject), (subject, &*below.text, high)];
            Vec::from_iter(narrow_range(scope, bounds).map(|pin| vec![pin]))
        }
        (Kind::Other, "let_condition", [_, pattern, .., subject]) if truth => return matching(scope, subject, pattern),
        (Kind::Call | Kind::Name, ..) => match stands_for(scope, condition) {
            Some(inner) => return ways(scope, inner, truth),
            None => Call::of(condition).filter(|_| truth).map(|call| method(scope, call)).unwrap_or_default(),
        },
        _ => Vec::new(),
    };
    // Only a true comparison can have `and` put after it.
    let is_logical = !matches!(&*condition.text, "^" | "-");
    let mark = |pin| Pin { comparison: is_logical.then_some((condition, truth)), ..pin };
    pins.into_iter().map(|pins| pins.into_iter().map(mark).collect()).collect()
}

/// The condition behind a variable or a helper in the same file.
fn stands_for<'a>(scope: &Scope<'a>, condition: &'a Node) -> Option<&'a Node> {
    let (home, inner) = match Call::of(condition) {
        Some(call) => scope.function(call.callee).and_then(|(home, function)| Some((home, sole_result(function)?)))?,
        None => scope.definition(condition)?,
    };
    (std::ptr::eq(home.module, scope.module) && !covers(&inner.span, &condition.span)).then_some(inner)
}

/// The side that depends on the input, and the value of the side that does not.
fn sides<'a>(scope: &Scope<'a>, left: &'a Node, right: &'a Node) -> Option<(&'a Node, Value)> {
    match (scope.constant(left), scope.constant(right)) {
        (None, Some(key)) => Some((left, key)),
        (Some(key), None) => Some((right, key)),
        _ => None,
    }
}

fn equality<'a>(scope: &Scope<'a>, left: &'a Node, right: &'a Node) -> Ways<'a> {
    let Some((subject, key)) = sides(scope, left, right) else { return Vec::new() };
    vec![solved(scope, subject, &key).unwrap_or_else(|| pins(subject, key))]
}

/// `x - 5 == 0` or `x / 10 == 2`, as a pin on `x`.
fn solved<'a>(scope: &Scope<'a>, subject: &'a Node, key: &Value) -> Option<Vec<Pin<'a>>> {
    let (Kind::Binary, [left, right]) = (subject.kind, &subject.children[..]) else { return None };
    let ((inner, operand), key) = (sides(scope, left, right)?, key.as_number()?);
    let (operand, is_left) = (operand.as_number()?, std::ptr::eq(inner, left));
    let divides_exactly = matches!(scope.source().language, Language::Python | Language::JavaScript);
    let key = match &*subject.text {
        "^" => (key as i64 ^ operand as i64) as f64,
        "+" => key - operand,
        "-" => {
            if is_left {
                key + operand
            } else {
                operand - key
            }
        }
        "*" => key / operand,
        "/" if is_left && divides_exactly => key * operand,
        _ => return None,
    };
    Some(pins(inner, Value::Number(key)))
}

/// The texts that a pattern such as `^abc$` or `^(abc|def)$` matches, if it has no wildcards.
fn literal_pattern(scope: &Scope, pattern: &Node) -> Option<Vec<Value>> {
    let text = match pattern.kind {
        Kind::Other => scope.source().slice(pattern).strip_prefix("/^")?.rsplit_once("$/")?.0.to_owned(),
        _ => scope.constant(pattern)?.as_text()?.trim_start_matches('^').trim_end_matches('$').to_owned(),
    };
    let grouped = text.strip_prefix('(').and_then(|rest| rest.trim_start_matches("?:").strip_suffix(')'));
    let text = grouped.unwrap_or(&text).replace("\\.", "\0");
    let options = text.split('|').map(|option| Value::text(option.replace('\0', ".")));
    (!text.contains(['\\', '.', '[', '(', '*', '+', '?', '{'])).then(|| options.collect())
}

/// `subject` tied to `key`, cell by cell where both are tuples.
pub fn pins(subject: &Node, key: Value) -> Vec<Pin<'_>> {
    match key.peeled() {
        Value::List(cells) if subject.kind == Kind::List && cells.len() == subject.children.len() => {
            subject.children.iter().zip(cells.iter()).flat_map(|(subject, cell)| pins(subject, cell.clone())).collect()
        }
        key => vec![Pin { subject, key: key.clone(), fit: Fit::Equal, comparison: None }],
    }
}

/// The ways in which `subject` fits a pattern of a `match` or a label of a `switch`.
pub fn matching<'a>(scope: &Scope<'a>, subject: &'a Node, pattern: &'a Node) -> Ways<'a> {
    match (pattern.kind, &*pattern.text, &pattern.children[..]) {
        (Kind::Binary, "|", options) | (Kind::Other, "or_pattern" | "union_pattern", options) => {
            options.iter().flat_map(|option| matching(scope, subject, option)).collect()
        }
        (Kind::List, _, cells) if subject.kind == Kind::List && cells.len() == subject.children.len() => {
            let pairs = subject.children.iter().zip(cells);
            pairs.fold(always(), |ways, (subject, cell)| both(&ways, &matching(scope, subject, cell)))
        }
        // A `switch` without a subject has conditions for labels.
        _ if scope.constant(subject).is_some() => ways(scope, pattern, true),
        _ => scope.constant(pattern).filter(Value::is_exact).map_or_else(always, |key| vec![pins(subject, key)]),
    }
}

fn membership<'a>(scope: &Scope<'a>, item: &'a Node, whole: &'a Node) -> Ways<'a> {
    let Some((subject, constant)) = sides(scope, item, whole) else { return Vec::new() };
    let keys = match &constant {
        _ if std::ptr::eq(subject, whole) => {
            return vec![vec![Pin { subject, key: constant, fit: Fit::Inside, comparison: None }]];
        }
        Value::List(items) => items.to_vec(),
        Value::Map(entries) => entries.iter().map(|entry| entry.0.clone()).collect(),
        _ => Vec::new(),
    };
    keys.into_iter().take(MOST_ALTERNATIVES).map(|key| pins(subject, key)).collect()
}

fn method<'a>(scope: &Scope<'a>, call: Call<'a>) -> Ways<'a> {
    let is_object = |receiver: &&Node| !matches!(scope.value(receiver), Value::Symbol(_));
    let positional = call.arguments.iter().filter(|argument| argument.kind != Kind::Pair);
    let operands: Vec<&Node> = call.receiver.filter(is_object).into_iter().chain(positional).collect();
    match (call.name, &operands[..]) {
        ("test" | "fullmatch", [pattern, subject]) => {
            literal_pattern(scope, pattern).into_iter().flatten().map(|key| pins(subject, key)).collect()
        }
        ("matches!", [subject, pattern]) => matching(scope, subject, pattern),
        (name, [.., left, right]) if listed(EQUALS, name) => equality(scope, left, right),
        (name, [whole, item]) if listed(HOLDS, name) || listed(BEGINS_OR_ENDS, name) => membership(scope, item, whole),
        _ => Vec::new(),
    }
}

/// `abs(x - c) < margin`.
fn nearness<'a>(scope: &Scope<'a>, distance: &'a Node, margin: &'a Node) -> Option<Pin<'a>> {
    let call = Call::of(distance).filter(|call| listed("abs fabs Abs", call.name))?;
    let difference =
        call.arguments.first().or(call.receiver).filter(|inner| inner.kind == Kind::Binary && inner.text == "-")?;
    let (subject, key) = sides(scope, difference.children.first()?, difference.children.get(1)?)?;
    let margin = scope.constant(margin)?.as_number().unwrap_or(1e-9);
    (margin <= key.as_number()?.abs() / 100.0).then_some(Pin {
        subject,
        key,
        fit: Fit::Within(margin),
        comparison: None,
    })
}

/// `low < x && x < high`, with room for one whole number or a sliver of fractions.
fn narrow_range<'a>(scope: &Scope<'a>, [left, right]: [(&'a Node, &str, &'a Node); 2]) -> Option<Pin<'a>> {
    let bound = |(left, operator, right): (&'a Node, &str, &'a Node)| {
        let (subject, limit) = listed("< <= > >=", operator).then(|| sides(scope, left, right))??;
        let is_lower = operator.starts_with('>') == std::ptr::eq(subject, left);
        let limit = limit.as_number()?;
        let step = if operator.len() == 1 && limit.fract() == 0.0 { 1.0 } else { 0.0 };
        Some((subject, is_lower, if is_lower { limit + step } else { limit - step }))
    };
    let ((subject, is_lower, first), (other, other_is_lower, second)) = (bound(left)?, bound(right)?);
    let (key, margin) = (f64::midpoint(first, second), (first - second).abs() / 2.0);
    let is_narrow = margin == 0.0 || (margin < 0.5 && margin <= key.abs() / 200.0);
    (subject.meaning == other.meaning && is_lower != other_is_lower && is_narrow).then_some(Pin {
        subject,
        key: Value::Number(key),
        fit: Fit::Within(margin),
        comparison: None,
    })
}
