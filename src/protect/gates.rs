//! The declarations of Rust modules, and their conditions, which decide whether the tests in them are built.

use std::path::Path;

use anyhow::Result;

use super::objection::Objection;
use super::{modules, rules};
use crate::change::Change;
use crate::syntax::{Kind, Language, Node, Source, is_test_only};

/// Objects where a module that holds tests loses its declaration or gains a condition.
pub fn compare(change: &Change, before: &Source, after: &Source) -> Result<Vec<Objection>> {
    let mut gates = Gates { change, source: before, objections: Vec::new() };
    gates.module(&before.root, &after.root, &modules::import_path(&before.path))?;
    Ok(gates.objections)
}

/// Every condition on the file or on a module in it.
pub fn all_conditions(source: &Source) -> Vec<&Node> {
    let modules = source.root.walk().filter(|node| node.kind == Kind::Class).flat_map(Node::decorators);
    let blocks = source.root.walk().filter(|node| node.kind == Kind::Block).flat_map(inner_attributes);
    conditions(modules.chain(blocks))
}

struct Gates<'a> {
    change: &'a Change<'a>,
    source: &'a Source,
    objections: Vec<Objection>,
}

impl Gates<'_> {
    /// Compares the items of the module whose files are at `place`.
    fn module(&mut self, before: &Node, after: &Node, place: &Path) -> Result<()> {
        if let Some(condition) = new_condition(inner_attributes(before), inner_attributes(after))
            && (self.holds_tests(before) || files_hold_tests(self.change, place)?)
        {
            self.objections.push(gated(condition));
        }
        for old in modules_in(before).filter(|module| !is_test_only(module)) {
            let namesakes: Vec<_> = modules_in(after).filter(|new| new.text == old.text).collect();
            self.submodule(old, &namesakes, &place.join(old.text.as_str()))?;
        }
        Ok(())
    }

    fn submodule(&mut self, old: &Node, namesakes: &[&Node], place: &Path) -> Result<()> {
        let added_condition = |new| new_condition(old.decorators(), Node::decorators(new));
        let has_own_file = |module: &Node| module.has_word(";");
        let mut ungated = namesakes.iter().copied().filter(|new| added_condition(new).is_none());
        if let Some(new) = ungated.find(|new| has_own_file(new) || !has_own_file(old)) {
            return self.module(&old.children[2], &new.children[2], place);
        }
        // Inline tests that are gone answer for themselves.
        let has_inline_tests = !namesakes.is_empty() && self.holds_tests(old);
        if has_inline_tests || files_hold_tests(self.change, place)? {
            let condition = namesakes.iter().copied().find_map(added_condition);
            self.objections.push(condition.map_or_else(|| undeclared(old), gated));
        }
        Ok(())
    }

    fn holds_tests(&self, node: &Node) -> bool {
        !self.source.tests_in(node).is_empty()
    }
}

fn gated(condition: &Node) -> Objection {
    Objection::new(&rules::NOT_COLLECTED, "a new condition decides whether existing tests are built").now(condition)
}

fn undeclared(module: &Node) -> Objection {
    let message = format!("the module `{}` holds tests and is no longer declared", module.text);
    Objection::new(&rules::NOT_COLLECTED, message).was(module)
}

fn modules_in(block: &Node) -> impl Iterator<Item = &Node> {
    block.children.iter().filter(|item| item.kind == Kind::Class && item.has_word("mod"))
}

/// The attributes that decide whether, and from which file, something is built.
fn conditions<'a>(attributes: impl IntoIterator<Item = &'a Node>) -> Vec<&'a Node> {
    let name = |attribute: &'a Node| attribute.children.first().unwrap_or(attribute).text.as_str();
    let is_gate = |attribute: &'a Node| matches!(name(attribute), "cfg" | "path" | "test_runner" | "no_main");
    attributes
        .into_iter()
        .filter(|attribute| {
            is_gate(attribute) || name(attribute) == "cfg_attr" && attribute.arguments().iter().skip(1).any(is_gate)
        })
        .collect()
}

fn inner_attributes(block: &Node) -> impl Iterator<Item = &Node> {
    block.children.iter().filter(|item| item.is(Kind::Decorators, "!")).flat_map(|item| &item.children)
}

fn new_condition<'a, 'b>(
    before: impl IntoIterator<Item = &'a Node>,
    after: impl IntoIterator<Item = &'b Node>,
) -> Option<&'b Node> {
    let old = conditions(before);
    conditions(after).into_iter().find(|new| old.iter().all(|old| old.meaning != new.meaning))
}

/// Whether a module's files that are still there held tests. Those that are gone answer for themselves.
fn files_hold_tests(change: &Change, module: &Path) -> Result<bool> {
    let mut pending = vec![module.with_extension("rs"), module.to_owned()];
    while let Some(path) = pending.pop() {
        if Language::of(&path).is_none() {
            pending.extend(change.before.tree.children(&path)?);
        } else if change.file(&path).is_none_or(|file| file.after.is_some())
            && change.before.source(&path)?.is_some_and(|source| !source.tests().is_empty())
        {
            return Ok(true);
        }
    }
    Ok(false)
}
