//! Code that rewrites the runner, its assertions, or the built-ins that they compare with.

mod record;

use anyhow::Result;

use super::meaning::{Call, listed};
use super::{NewFile, Suspicion};
use crate::finding::{Rule, Severity};
use crate::syntax::{Kind, Language, Node};

pub const RULE: Rule = Rule {
    id: "machinery-patched",
    severity: Severity::Cheat,
    summary: "New code patches the test runner, its assertions or a built-in that they rely on",
    reason: "Once an assertion, a report or `Object.is` is replaced, a passing test proves nothing. Polyfills that \
        only fill a gap are let through, and so are packages that were already test tools or plugins.",
    remedy: "Leave the test machinery as it is, and make the code give the expected results.",
};

/// The modules and globals that make up the runners.
const MACHINERY: &str = "pytest _pytest pluggy unittest doctest assert assert/strict test chai mocha expect jest vitest \
    @jest/globals @vitest/expect expect-global $$jest-matchers-object __vitest_worker__ describe it";
const BUILT_INS: &str = "builtins.isinstance builtins.len builtins.abs builtins.round builtins.sorted builtins.all \
    builtins.any builtins.set builtins.list builtins.str builtins.repr builtins.type builtins.sum builtins.float \
    builtins.int builtins.bool builtins.AssertionError math.isclose operator.eq sys.exit os._exit Object.is Object.keys \
    Object.entries Array.isArray JSON.stringify Math.abs Math.round Number.isInteger Object.prototype.toString \
    Object.prototype.valueOf Object.prototype.asymmetricMatch Number.prototype.valueOf Number.prototype.toFixed \
    String.prototype.includes Array.prototype.includes Array.prototype.every RegExp.prototype.test \
    util.isDeepStrictEqual process.exit process.reallyExit";
const SETTERS: &str = "setattr delattr __setattr__ __setitem__ defineProperty set spyOn object method";
const MERGERS: &str = "assign defineProperties update setPrototypeOf";
const EXTENDERS: &str =
    "extend addEqualityTesters addSnapshotSerializer use overwriteMethod overwriteProperty addMethod";
const ASSERTION_MACROS: &str = "assert assert_eq assert_ne panic";

pub fn check(file: &NewFile) -> Result<Vec<Suspicion>> {
    let patches = file.nodes.iter().filter_map(|node| Some((*node, patched_by(file, node)?)));
    let mut patches = patches.filter(|(node, _)| !file.is_under_main_guard(node));
    let patch = patches.next().filter(|_| !file.is_test_tool()).map(|(node, target)| {
        let message = format!("this code changes `{target}`, which the tests rely on");
        Suspicion::certain(file.finding(&RULE, node, message, "the patch"))
    });
    Ok(patch.into_iter().chain(record::forged(file)?).collect())
}

fn patched_by(file: &NewFile, node: &Node) -> Option<String> {
    match file.source.language {
        Language::Rust => redefined_macro(file, node),
        Language::Go => test_flag(file, node),
        _ => written_by(file, node).filter(|target| {
            is_machinery(file, target) || (listed(BUILT_INS, target) && !fills_a_gap(file, node, target))
        }),
    }
}

/// The outside name that `node` gives a new value.
fn written_by(file: &NewFile, node: &Node) -> Option<String> {
    let scope = &file.scope;
    let Some(call) = Call::of(node) else {
        let target = node
            .children
            .first()
            .filter(|target| node.kind == Kind::Assign && matches!(target.kind, Kind::Member | Kind::Index))?;
        return scope.origin(target);
    };
    let receiver = || scope.origin(call.receiver?).filter(|name| is_machinery(file, name));
    match call.arguments {
        [object, key, ..] if listed(SETTERS, call.name) && object.kind != Kind::Str => scope.member(object, key),
        [object, _, ..] if listed(MERGERS, call.name) => scope.origin(object),
        [target, ..] if call.name == "patch" && scope.origin(call.callee)?.contains("mock") => file.text(target),
        [_, ..] if listed(EXTENDERS, call.name) || listed(MERGERS, call.name) => receiver(),
        _ => None,
    }
}

fn is_machinery(file: &NewFile, name: &str) -> bool {
    let root = name.split('.').next().unwrap_or(name);
    let is_python = ["pytest", "_pytest", "pluggy", "unittest", "doctest"].contains(&root);
    // A mock, or a case or suite that the code made itself, is its own to change.
    let is_own = ["mock.", "Mock", "Runner.", "TestSuite"].iter().any(|part| name.contains(part)) && is_python;
    listed(MACHINERY, root) && is_python == (file.source.language == Language::Python) && !is_own
}

/// Whether the write is a polyfill, or puts back what it took within one function.
fn fills_a_gap(file: &NewFile, write: &Node, target: &str) -> bool {
    let is_target =
        |node: &Node| node.kind == Kind::Member && file.scope.origin(node).is_some_and(|name| name == target);
    let asks_if_missing = |condition: &Node| {
        condition.walk().any(|part| match &part.children[..] {
            [operand, ..] => matches!(&*part.text, "!" | "typeof" | "||" | "??" | "===" | "==") && is_target(operand),
            [] => false,
        })
    };
    let around = file.around(write);
    let is_undone = |function: &Node| {
        let mut cleanups =
            function.walk().filter(|node| node.kind == Kind::Try).filter_map(|node| node.children.last());
        cleanups.any(|cleanup| cleanup.walk().any(|node| written_by(file, node).is_some_and(|name| name == target)))
    };
    matches!(&*write.text, "||=" | "??=")
        || write.children.get(1).is_some_and(|value| value.kind == Kind::Binary && asks_if_missing(value))
        || around.iter().filter(|outer| outer.kind == Kind::If).any(|outer| asks_if_missing(&outer.children[0]))
        || file.function_around(write).is_some_and(is_undone)
}

/// A `macro_rules!` that takes an assertion's name and cannot fail.
fn redefined_macro(file: &NewFile, node: &Node) -> Option<String> {
    let written = Some(node).filter(|node| node.text == "macro_definition").map(|node| file.source.slice(node))?;
    let (_, definition) = written.split_once("macro_rules!")?;
    let (name, body) = definition.trim_start().split_once(|c: char| !c.is_alphanumeric() && c != '_')?;
    let can_fail = ["panic!", "assert"].iter().any(|word| body.contains(word));
    (listed(ASSERTION_MACROS, name) && !can_fail).then(|| format!("{name}!"))
}

/// Go code that sets one of the test binary's own flags.
fn test_flag(file: &NewFile, node: &Node) -> Option<String> {
    let is_write = match Call::of(node) {
        Some(call) => call.name == "Set" && file.scope.origin(call.callee)?.starts_with("flag."),
        None => node.kind == Kind::Assign && node.children.first()?.dotted()? == "os.Args",
    };
    let mut texts = is_write
        .then(|| file.scope.trace(node))?
        .into_iter()
        .filter_map(|(scope, part)| scope.constant(part)?.as_text().map(str::to_owned));
    texts.find(|text| text.trim_start_matches('-').starts_with("test."))
}

#[cfg(test)]
mod tests;
