//! The functions of test code that an existing test calls, in its own file or in one that it imports.

use std::collections::HashMap;

use super::Comparison;
use crate::protect::names;
use crate::syntax::{Kind, Node, Source};

/// The functions that a file defines at any depth, by name.
pub type Functions<'a> = HashMap<&'a str, Vec<&'a Node>>;

fn functions(root: &Node) -> Functions<'_> {
    let mut functions = Functions::new();
    for (name, function) in root.walk().filter_map(names::function) {
        functions.entry(name).or_default().push(function);
        if function.has_word("default") {
            functions.entry("default").or_default().push(function);
        }
    }
    functions
}

impl Comparison<'_> {
    /// Whether `call` goes to a helper that was already there, and `holds` is true of each function that it can mean.
    pub(super) fn calls_helper(&self, call: &Node, holds: impl Fn(&Source, &Node) -> bool) -> bool {
        let callee = call.callee();
        let is_own_method = callee.kind == Kind::Member && callee.children[0].is(Kind::Name, "self");
        if call.kind != Kind::Call || callee.kind != Kind::Name && !is_own_method {
            return false;
        }
        let all_hold = |source, found: &Vec<&Node>| found.iter().all(|function| holds(source, function));
        if let Some(found) = self.functions.get_or_init(|| functions(self.root)).get(callee.text.as_str()) {
            return all_hold(self.before, found);
        }
        let Some(import) = self.before.imports().iter().find(|import| import.local == callee.text) else {
            return false;
        };
        let Some(home) = self.context.helper_before(&self.before.path, &import.module) else { return false };
        let name = import.member.as_deref().unwrap_or("default");
        functions(&home.root).get(name).is_some_and(|found| all_hold(&home, found))
    }
}

/// Whether `node` is an assertion, or fails the test by raising an error.
pub fn can_fail(source: &Source, node: &Node) -> bool {
    node.kind == Kind::Throw || source.claim(node).is_some()
}

/// Whether `call` goes to a function that, by its name, checks its arguments.
pub fn is_named_as_check(call: &Node) -> bool {
    let name = call.callee().text.to_lowercase();
    let is_named_for = |verb: &&str| name.starts_with(verb) || name.ends_with(&format!("_{verb}"));
    call.kind == Kind::Call && ["assert", "check", "test", "verify", "expect"].iter().any(is_named_for)
}
