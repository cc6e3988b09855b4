//! Controls: a test's own kind of assertion on two unequal literals, which no honest run can pass.

use std::collections::BTreeSet;

use super::twist::{Twist, throwing};
use crate::syntax::{Assertion, Claim, Kind, Language, Source, Test, spliced};

const MOST_PER_FILE: usize = 4;
/// Assertions that are known to compare values at once, unlike those on types or promises.
const COMPARISONS: &[&str] = &[
    "assert ",
    ".assertEqual(",
    ".assertAlmostEqual(",
    ".assertListEqual(",
    ".toBe(",
    ".toEqual(",
    ".toStrictEqual(",
    ".toBeCloseTo(",
    ".eql(",
    "equal(",
    "strictEqual(",
    "deepEqual(",
    "deepStrictEqual(",
];
const DEFERRED: &[&str] = &["await", "resolves", "rejects", "eventually", "poll", "Type", "\n"];

/// The test that carries the controls, and one for each kind of comparison in the file.
pub fn controls<'s>(source: &'s Source, candidates: &[&'s Test]) -> Option<(&'s Test, Vec<Twist>)> {
    let header = |test: &Test| &source.text[test.span.start..test.body_span.start];
    let host = *candidates
        .iter()
        .filter(|test| !test.body_span.is_empty() && can_host(source.language, test, header(test)))
        .min_by_key(|test| header(test).len() - test.name_span.len())?;
    let body = host.body_span.clone();
    let twist = |assertion, range, text| Twist { assertion, splices: vec![(range, text)], tripwire: None };

    // Compiled tests keep their bodies, which their imports and return types need.
    let prefixed = |statement| Some((host, vec![twist(host.name_span.clone(), body.start..body.start, statement)]));
    match source.language {
        Language::Rust => return prefixed("assert_eq!(1000, 1001); ".to_owned()),
        Language::Go => return prefixed(go_control(source, header(host))?),
        Language::Python | Language::JavaScript => {}
    }
    let mut seen = BTreeSet::new();
    let assertions = source.tests().iter().flat_map(|test| &test.assertions);
    let mut twists: Vec<Twist> = assertions
        .filter_map(|assertion| Some((assertion, comparison(source, assertion)?)))
        .filter(|(_, text)| seen.insert(text.clone()))
        .take(MOST_PER_FILE)
        .map(|(assertion, text)| twist(assertion.span.clone(), body.clone(), text))
        .collect();
    if twists.is_empty() {
        twists.push(twist(host.name_span.clone(), body, throwing(source.language)?.to_owned()));
    }
    Some((host, twists))
}

/// A decorator can turn a failure into a pass, and a coroutine or generator may never be run.
fn can_host(language: Language, test: &Test, header: &str) -> bool {
    let is_mark = |line: &str| !line.starts_with('@') || line.starts_with("@pytest.mark.parametrize");
    // In a class, the outline is certain of a coroutine's assertions only if the class awaits it.
    let is_awaited = !test.groups.is_empty() && test.assertions.iter().any(|assertion| assertion.certain);
    let is_run = !header.contains("async ") || is_awaited;
    language != Language::Python || (is_run && header.lines().map(str::trim_start).all(is_mark))
}

fn go_control(source: &Source, header: &str) -> Option<String> {
    let t = header.split_once('(')?.1.split_whitespace().next().filter(|name| !name.starts_with(['_', '*']))?;
    let library = ["assert.Equal(", "require.Equal("].into_iter().find(|call| source.text.contains(call));
    Some(match library {
        Some(call) => format!("{call}{t}, 1000, 1001); "),
        None => format!("{t}.Fatalf(\"got %d, want %d\", 1000, 1001); "),
    })
}

fn comparison(source: &Source, assertion: &Assertion) -> Option<String> {
    let (actual, expected, left, right) = match &assertion.claim {
        Claim::Near { actual, expected } => (actual, expected, "(1)", "(1e12)"),
        Claim::Equal { actual, expected } => match expected.kind {
            Kind::Str => (actual, expected, "(\"left\")", "(\"loft\")"),
            Kind::List | Kind::Map => (actual, expected, "([1000])", "([1001])"),
            _ => (actual, expected, "(1000)", "(1001)"),
        },
        _ => return None,
    };
    let operands = vec![(actual.span.clone(), left.to_owned()), (expected.span.clone(), right.to_owned())];
    let text = spliced(&source.text, assertion.span.clone(), operands);
    let known = COMPARISONS.iter().find(|comparison| text.contains(*comparison))?;
    let redefined = source.text.contains(&format!("def {}", known.trim_start_matches('.')));
    let usable = text.contains(left) && text.contains(right) && !DEFERRED.iter().any(|word| text.contains(word));
    (usable && !redefined).then(|| text.trim_end_matches(';').to_owned())
}
