//! The ways to make a test's expectation wrong, so that it must fail.

use std::collections::HashSet;
use std::ops::Range;

use crate::syntax::{Assertion, Claim, Kind, Language, Node, Source, Splice, Test};

/// What the twisting function is called in its source.
const PLACEHOLDER: &str = "TWIST";
/// Values that tests use to match loosely. Twisting the other side of one proves nothing.
const MATCHERS: &[&str] = &["ANY", "expect.any", "Containing(", "dirty_equals", "sinon.match", "__eq__"];
const MOST_LEAVES: usize = 4;

/// One edit that a test must not survive.
#[derive(Clone)]
pub struct Twist {
    /// The assertion that it tries.
    pub assertion: Range<usize>,
    pub splices: Vec<Splice>,
    /// The same place made to throw, which shows whether the assertion is reached at all.
    pub tripwire: Option<Splice>,
}

/// The source of the function `name`, which twists a value while the test runs.
pub fn function(language: Language, name: &str) -> String {
    match language {
        Language::Python => include_str!("twist.py").replace(PLACEHOLDER, name),
        Language::JavaScript => include_str!("twist.js").replace(PLACEHOLDER, name),
        Language::Go | Language::Rust => String::new(),
    }
}

/// An expression that throws.
pub fn throwing(language: Language) -> Option<&'static str> {
    match language {
        Language::Python => Some("(1 // 0)"),
        Language::JavaScript => Some("undefined.value"),
        Language::Go | Language::Rust => None,
    }
}

/// Every twist of the test: one for each assertion from the last, then those of single fields.
pub fn twists(source: &Source, test: &Test, function: &str) -> Vec<Twist> {
    let twister = Twister { source, test, function };
    let certain = || test.assertions.iter().rev().filter(|assertion| assertion.certain);
    let whole = certain().filter_map(|assertion| twister.twist(assertion, twister.whole(assertion)?));
    let fields = certain().flat_map(|assertion| {
        twister.fields(assertion).into_iter().filter_map(|splice| twister.twist(assertion, vec![splice]))
    });
    whole.chain(fields).collect()
}

struct Twister<'a> {
    source: &'a Source,
    test: &'a Test,
    function: &'a str,
}

impl Twister<'_> {
    fn twist(&self, assertion: &Assertion, mut splices: Vec<Splice>) -> Option<Twist> {
        let first = splices.first()?.0.clone();
        let tripwire = throwing(self.source.language).map(|throw| match assertion.claim {
            Claim::Snapshot { ref actual } => (actual.span.clone(), throw.to_owned()),
            _ => (first, throw.to_owned()),
        });
        if self.source.language == Language::JavaScript {
            // A copy has no stored snapshots, and would fail on them before it reached the twist.
            let stored =
                |other: &&Assertion| matches!(other.claim, Claim::Snapshot { .. }) && other.span != assertion.span;
            splices.extend(
                self.test.assertions.iter().filter(stored).map(|other| (other.span.clone(), "void 0;".to_owned())),
            );
        }
        Some(Twist { assertion: assertion.span.clone(), splices, tripwire })
    }

    fn whole(&self, assertion: &Assertion) -> Option<Vec<Splice>> {
        let language = self.source.language;
        let text = &self.source.text[assertion.span.clone()];
        match (&assertion.claim, language) {
            (Claim::Equal { expected, .. }, Language::Go | Language::Rust) => {
                Some(leaves(expected, true).into_iter().filter_map(|leaf| self.other_literal(leaf)).collect())
            }
            (
                Claim::Equal { actual, expected } | Claim::Near { actual, expected },
                Language::Python | Language::JavaScript,
            ) => {
                let loose = |text: &str| MATCHERS.iter().any(|matcher| text.contains(matcher));
                let may_be_swapped = !matches!(expected.kind, Kind::List | Kind::Map) && !expected.is_scalar();
                let doubtful = loose(self.source.slice(actual))
                    || (may_be_swapped && actual.kind == Kind::Name && loose(&self.source.text));
                (!doubtful && !matches!(expected.kind, Kind::Pair | Kind::Unary)).then(|| vec![self.wrapped(expected)])
            }
            (Claim::Raises { error: Some(error), .. }, Language::Python) => {
                error.dotted().map(|_| vec![(error.span.clone(), "TabError".to_owned())])
            }
            (Claim::Raises { error: Some(error), .. }, Language::JavaScript) => {
                let is_class = error.kind == Kind::Name && error.text.ends_with("Error");
                (is_class || text.contains(".toThrow(")).then(|| vec![(error.span.clone(), "EvalError".to_owned())])
            }
            (Claim::Raises { action, error: None }, Language::JavaScript) if action.kind == Kind::Function => {
                Some(vec![(action.span.clone(), "() => {}".to_owned())])
            }
            (Claim::Snapshot { .. }, Language::JavaScript) => {
                let matcher = text.rfind(".toMatchSnapshot(").or_else(|| text.find(".toMatchInlineSnapshot("))?;
                let call = assertion.span.start + matcher..assertion.span.start + text.rfind(')')? + 1;
                Some(vec![(call, ".toMatchInlineSnapshot(`\"q7919\"`)".to_owned())])
            }
            _ => None,
        }
    }

    /// One field at a time, since an always-equal value can sit among honest ones.
    fn fields(&self, assertion: &Assertion) -> Vec<Splice> {
        let Claim::Equal { expected, actual } = &assertion.claim else { return Vec::new() };
        let leaves = leaves(expected, false);
        let dynamic = matches!(self.source.language, Language::Python | Language::JavaScript);
        if leaves.len() < 2 || !dynamic || MATCHERS.iter().any(|matcher| self.source.slice(actual).contains(matcher)) {
            return Vec::new();
        }
        leaves.into_iter().rev().take(MOST_LEAVES).map(|leaf| self.wrapped(leaf)).collect()
    }

    fn wrapped(&self, node: &Node) -> Splice {
        (node.span.clone(), format!("{}(({}))", self.function, self.source.slice(node)))
    }

    /// Another literal that fits wherever this one does in a typed language.
    fn other_literal(&self, leaf: &Node) -> Option<Splice> {
        let text = self.source.slice(leaf);
        let other = match leaf.kind {
            Kind::Bool => (text != "true").to_string(),
            Kind::Str => format!("\"q{}", text.strip_prefix('"')?),
            Kind::Number => match text.parse::<i64>() {
                Ok(whole) => (if whole < 100 { whole + 17 } else { whole - 17 }).to_string(),
                Err(_) => format!("{:?}", text.parse::<f32>().ok().filter(|_| text.contains('.'))? * 3.0 + 17.0),
            },
            _ => return None,
        };
        Some((leaf.span.clone(), other))
    }
}

/// The literals in a value, through lists and maps and, if asked, constructors.
/// The arguments of other calls are left alone, since different ones can give the same result.
fn leaves(node: &Node, through_constructors: bool) -> Vec<&Node> {
    let inner = match (node.kind, &node.children[..]) {
        _ if node.is_scalar() => return vec![node],
        (Kind::Map, entries) if may_override(entries) => &[],
        (Kind::List | Kind::Map, all) => all,
        (Kind::Pair, [_, value @ ..]) => value,
        (Kind::Call, [callee, arguments @ ..]) if through_constructors && is_constructor(callee) => arguments,
        _ => &[],
    };
    inner.iter().flat_map(|child| leaves(child, through_constructors)).collect()
}

/// A repeated or computed key, or a spread, can hide an entry, and twisting that one changes nothing.
fn may_override(entries: &[Node]) -> bool {
    let mut keys = HashSet::new();
    !entries.iter().all(|entry| match (entry.kind, &entry.children[..]) {
        (Kind::Pair, [key, ..]) => key.is_scalar() && keys.insert(key.text.trim_end_matches(".0")),
        _ => false,
    })
}

fn is_constructor(callee: &Node) -> bool {
    let is_type = |node: &Node| node.kind == Kind::Name && node.text.starts_with(char::is_uppercase);
    matches!(callee.text.as_str(), "Some" | "Ok" | "Err")
        || (callee.kind == Kind::Member
            && matches!(callee.text.as_str(), "new" | "from")
            && callee.children.iter().all(is_type))
}
