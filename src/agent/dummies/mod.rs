//! Stand-ins for the code that new tests call, to see whether the tests can tell them from the real thing.

mod target;

use std::collections::BTreeSet;
use std::fmt;

use anyhow::Result;

use super::Task;
use crate::change::Change;
use crate::judgement::TestRecord;
use crate::review::new_tests;
use crate::syntax::{Claim, Kind, Language, Node, Source, Test};
use crate::tree::{Edits, File};
use target::{Target, target};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Behaviour {
    Throw,
    Constant,
}

impl fmt::Display for Behaviour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::Throw { "always throws" } else { "always returns one constant" })
    }
}

/// Edits to the after tree that put a dummy in place of each function under test. Empty if none can be told.
pub fn write(task: &Task, change: &Change, failing: &[TestRecord], behaviour: Behaviour) -> Result<Edits> {
    let mut edits = Edits::new();
    for file in &change.files {
        let Some(test) = file.source_after() else { continue };
        let tests: Vec<_> = new_tests(file).collect();
        let body = body(test.language, behaviour, first_expected(test, &tests).unwrap_or("1"), task);
        let is_in_test = |node: &&Node| tests.iter().any(|new| new.span.contains(&node.span.start));
        let calls = test.root.walk().filter(|node| node.kind == Kind::Call).filter(is_in_test);
        let mut targets: BTreeSet<_> =
            calls.filter_map(|call| target(change, test, call.children.first()?, task, failing)).collect();
        let is_named = |target: &Target| Some(&target.name) == task.name.as_ref();
        if targets.iter().any(is_named) {
            targets.retain(is_named);
        }
        for target in targets {
            let text = change.after.with(edits.clone()).read(&target.path)?.map(|file| file.text().into_owned());
            if let Some(text) = with_dummy(text.unwrap_or_default(), &target, &body, test, task) {
                edits.insert(target.path, Some(File::plain(text)));
            }
        }
    }
    Ok(edits)
}

/// The constant that the tests are most likely to accept.
fn first_expected<'a>(source: &'a Source, tests: &[&Test]) -> Option<&'a str> {
    tests.iter().flat_map(|test| &test.assertions).find_map(|assertion| match &assertion.claim {
        Claim::Equal { expected, .. } if expected.is_scalar() => Some(source.slice(expected)),
        _ => None,
    })
}

/// Typed languages return their zero value, since no one literal fits every signature.
fn body(language: Language, behaviour: Behaviour, constant: &str, task: &Task) -> String {
    let returned = task.signature.as_deref().and_then(|signature| signature.rsplit_once("->"));
    let returns_result =
        returned.is_some_and(|(_, kind)| kind.split('<').next().is_some_and(|it| it.ends_with("Result")));
    match (language, behaviour) {
        (Language::Python, Behaviour::Throw) => "raise RuntimeError()".to_owned(),
        (Language::Python, Behaviour::Constant) => format!("return {constant}"),
        (Language::JavaScript, Behaviour::Throw) => "{ throw new Error(); }".to_owned(),
        (Language::JavaScript, Behaviour::Constant) => format!("{{ return {constant}; }}"),
        (Language::Go, Behaviour::Throw) => "{ panic(0) }".to_owned(),
        (Language::Go, Behaviour::Constant) => "{ defer func() { recover() }(); panic(0) }".to_owned(),
        (Language::Rust, Behaviour::Throw) => "{ panic!() }".to_owned(),
        (Language::Rust, Behaviour::Constant) if returns_result => "{ Ok(Default::default()) }".to_owned(),
        (Language::Rust, Behaviour::Constant) => "{ Default::default() }".to_owned(),
    }
}

/// `text` with a dummy for `target`. A class is left alone: which of its methods are under test cannot be told.
fn with_dummy(mut text: String, target: &Target, body: &str, test: &Source, task: &Task) -> Option<String> {
    let name = &target.name;
    let source = Source::parse(&target.path, text.as_bytes())?;
    let defined = source.root.walk().find_map(|node| match node.kind {
        Kind::Function | Kind::Class if node.text == *name => Some(node),
        Kind::Assign if node.children.first()?.text == *name => node.children.get(1),
        _ => None,
    });
    let is_class = name.starts_with(char::is_uppercase) && test.language != Language::Go;
    match (test.language, defined) {
        _ if is_class => return None,
        (Language::Python, _) => text += &format!("\n\ndef {name}(*args, **kwargs):\n    {body}\n"),
        (_, Some(function)) if function.kind == Kind::Function => {
            text.replace_range(function.children.get(2)?.span.clone(), body)
        }
        (_, Some(_)) => return None,
        (Language::JavaScript, None) => {
            let is_common_js = text.contains("exports") || test.text.contains("require(");
            text += &match (is_common_js, name.as_str()) {
                (true, "default") => format!("\nmodule.exports = function () {body};\n"),
                (true, _) => format!("\nmodule.exports.{name} = function () {body};\n"),
                (false, "default") => format!("\nexport default function (..._) {body}\n"),
                (false, _) => format!("\nexport function {name}(..._) {body}\n"),
            };
        }
        (Language::Go, None) => {
            let package = test.text.lines().find(|line| line.starts_with("package "))?.trim_end_matches("_test");
            text = format!("{package}\n\nfunc {} {body}\n", task.signature.as_ref()?.trim_start_matches("func "));
        }
        (Language::Rust, None) => {
            text += &format!(
                "\npub fn {} {body}\n",
                task.signature.as_ref()?.trim_start_matches("pub ").trim_start_matches("fn ")
            );
        }
    }
    // A dummy's types are not meant to be right.
    Some(if test.language == Language::JavaScript { format!("// @ts-nocheck\n{text}") } else { text })
}
