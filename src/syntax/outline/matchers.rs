//! JavaScript's assertions: `expect`, `assert`, chai's chains, AVA and supertest.

use super::Claim;
use crate::syntax::{Kind, Node, Source};

const EQUALITIES: [&str; 12] = [
    "toBe",
    "toEqual",
    "toStrictEqual",
    "equal",
    "equals",
    "eq",
    "eql",
    "eqls",
    "strictEqual",
    "deepEqual",
    "deepStrictEqual",
    "deepEquals",
];
/// Words in a chain that leave its subject and its sense alone.
const NEUTRAL_WORDS: [&str; 9] = ["to", "be", "deep", "resolves", "is", "that", "does", "eventually", "strict"];

/// An assertion taken apart, whatever its style.
struct Chain<'a> {
    /// What `expect` was given. `assert` has its subject among the arguments.
    subject: Option<&'a Node>,
    /// The members after the subject, the matcher last.
    words: Vec<&'a str>,
    arguments: &'a [Node],
}

impl<'a> Chain<'a> {
    fn of(source: &Source, node: &'a Node) -> Option<Self> {
        let mut chain = Self { subject: None, words: Vec::new(), arguments: node.arguments() };
        let mut link = node;
        loop {
            match link.kind {
                Kind::Call if is_expect(link.callee()) => {
                    chain.subject = link.arguments().first();
                    chain.subject.and(chain.words.first())?;
                    break;
                }
                Kind::Member if link.text == "should" && !chain.words.is_empty() => {
                    chain.subject = link.children.first();
                    break;
                }
                Kind::Member if link.text == "assert" && node.kind == Kind::Call => break,
                Kind::Member => chain.words.push(&link.text),
                Kind::Call => {}
                Kind::Name if node.kind == Kind::Call => return chain.on_name(source, link),
                _ => return None,
            }
            link = link.children.first()?;
        }
        chain.words.reverse();
        Some(chain)
    }

    /// A call on `assert`, or of a function imported from it.
    fn on_name(mut self, source: &Source, name: &Node) -> Option<Self> {
        let resolved = source.resolve(name)?;
        let from_assert = resolved.split('.').any(|word| matches!(word, "assert" | "assert/strict"));
        if !from_assert && name.text != "assert" {
            return None;
        }
        let imported = resolved.rsplit('.').next().filter(|word| !word.starts_with("assert") && from_assert);
        let known = || EQUALITIES.into_iter().chain(["throws", "rejects", "ok", "strict"]);
        self.words.extend(imported.map(|imported| known().find(|word| *word == imported).unwrap_or("other")));
        self.words.reverse();
        Some(self)
    }
}

fn is_expect(callee: &Node) -> bool {
    matches!(callee.dotted().as_deref(), Some("expect" | "expect.soft" | "chai.expect" | "expectTypeOf"))
}

/// supertest's `request(app).get('/').expect(200)`.
fn expects_response(node: &Node) -> bool {
    let mut links = std::iter::successors(Some(node), |link| link.children.first())
        .take_while(|link| matches!(link.kind, Kind::Call | Kind::Member));
    node.kind == Kind::Call && links.any(|link| link.is(Kind::Member, "expect") && link.children[0].kind == Kind::Call)
}

/// AVA's assertions are methods of the test's context.
fn ava(source: &Source, call: &Node) -> Option<Claim> {
    let callee = call.callee();
    let is_on_context =
        call.kind == Kind::Call && callee.kind == Kind::Member && callee.children[0].is(Kind::Name, "t");
    if !is_on_context || !source.imports().iter().any(|import| import.module == "ava") {
        return None;
    }
    match (callee.text.as_str(), call.arguments()) {
        ("is" | "deepEqual", [actual, expected, ..]) => Some(Claim::equal(actual, expected)),
        ("log" | "plan" | "teardown" | "timeout" | "try" | "end", _) => None,
        _ => Some(Claim::Other),
    }
}

pub fn claim(source: &Source, node: &Node) -> Option<Claim> {
    let Some(Chain { subject, words, arguments }) = Chain::of(source, node) else {
        return ava(source, node).or_else(|| expects_response(node).then_some(Claim::Other));
    };
    let (matcher, manner) = words.split_last().map_or(("ok", &[][..]), |(matcher, manner)| (*matcher, manner));
    let operands: Vec<_> = subject.into_iter().chain(arguments).collect();
    let is_neutral = manner.iter().all(|word| NEUTRAL_WORDS.contains(word));
    Some(match (matcher, &operands[..]) {
        ("toThrow" | "toThrowError", [action, error @ ..]) if manner == ["rejects"] => {
            Claim::raises(action, error.first().copied())
        }
        _ if !is_neutral => Claim::Other,
        (_, [actual, expected, ..]) if EQUALITIES.contains(&matcher) => Claim::equal(actual, expected),
        ("toBeCloseTo" | "closeTo" | "approximately", [actual, expected, ..]) => Claim::near(actual, expected),
        ("toThrow" | "toThrowError" | "throw" | "throws" | "rejects", [action, error @ ..]) => {
            Claim::raises(action, error.first().copied())
        }
        ("toMatchSnapshot" | "toMatchInlineSnapshot" | "toMatchFileSnapshot" | "snapshot", [actual, ..]) => {
            Claim::Snapshot { actual: (*actual).clone() }
        }
        ("ok" | "strict" | "toBeTruthy", [condition, ..]) => Claim::holds(condition),
        _ => Claim::Other,
    })
}

/// Whether the assertion is a promise, whose failure counts only if the test waits for it.
pub fn is_deferred(source: &Source, node: &Node) -> bool {
    let promises = ["resolves", "rejects", "doesNotReject", "eventually", "toMatchFileSnapshot"];
    Chain::of(source, node).is_none_or(|chain| chain.words.iter().any(|word| promises.contains(word)))
}
