//! Whether new statements in an existing test leave its old ones as they were.

use super::Comparison;
use super::helpers::{can_fail, is_named_as_check};
use super::locals::{Locals, Mentions};
use crate::protect::effects::{self, Effects};
use crate::protect::names::{self, Names};
use crate::syntax::{Kind, Language, Node};

/// The new statements of one block.
#[derive(Default)]
pub struct Insertions<'a> {
    /// Those that run before old code, each with the number of the block's old statements that precede it.
    pub inserted: Vec<(usize, &'a Node)>,
    pub appended: Vec<&'a Node>,
}

/// Where in a block a new statement is.
#[derive(Clone, Copy)]
struct Place {
    /// The number of old statements that precede it.
    index: usize,
    is_last: bool,
    /// Whether no old statement runs after the block.
    ends_test: bool,
}

impl Comparison<'_> {
    /// `ends_test` says that no old statement runs after the block `before`.
    pub(super) fn are_harmless(&self, before: &Node, insertions: &Insertions, ends_test: bool) -> bool {
        let inserted = insertions.inserted.iter().map(|(_, statement)| *statement);
        let added: Vec<_> = inserted.chain(insertions.appended.iter().copied()).collect();
        if added.is_empty() {
            return true;
        }
        let (effects, mentions) = (Effects::of(self.after, &added), Mentions::of(before));
        let takes_no_name = |statement, index| {
            let place = Place { index, is_last: index == before.children.len(), ends_test };
            self.taken_by(statement).iter().all(|name| self.is_free(name, statement, place, &mentions))
        };
        let locals = Locals::of(before, &added, self.language());
        !counts_assertions(before)
            && added.iter().all(|statement| !self.cuts_short(statement) && effects.lasting(statement).is_none())
            && insertions.appended.iter().all(|statement| takes_no_name(statement, before.children.len()))
            && insertions.inserted.iter().all(|(index, statement)| {
                takes_no_name(statement, *index)
                    && (locals.is_prepared_by(statement, &effects)
                        || self.is_check(statement)
                        || self.wraps_checks(statement))
                    && !self.alters(statement, &effects)
            })
    }

    /// The names that a statement binds for the code after it. Python's blocks keep none to themselves.
    fn taken_by<'n>(&self, statement: &'n Node) -> Names<'n> {
        let declared = names::declared(statement).into_iter();
        match self.language() {
            Language::Python => declared.chain(names::bound_outside_functions(statement, Language::Python)).collect(),
            _ => declared.collect(),
        }
    }

    /// Whether no old statement would see the meaning that `statement` gives to `name`.
    fn is_free(&self, name: &str, statement: &Node, place: Place, mentions: &Mentions) -> bool {
        if name == "_" {
            true
        } else if self.is_hoisted(statement) {
            let is_reused = || mentions.is_spent(name, 0) && mentions.is_spent(name, place.index);
            !mentions.contains(name) || statement.is(Kind::Assign, "var") && is_reused()
        } else if place.ends_test {
            place.is_last || mentions.is_spent(name, place.index)
        } else {
            !self.mentioned().contains(name)
        }
    }

    /// A declaration late in a JavaScript function or a Rust block can be in force from its start.
    fn is_hoisted(&self, statement: &Node) -> bool {
        match self.language() {
            Language::JavaScript => statement.kind != Kind::Assign || statement.text == "var",
            Language::Rust => statement.kind != Kind::Assign || matches!(statement.text.as_str(), "const" | "static"),
            Language::Python | Language::Go => false,
        }
    }

    /// Whether a statement can skip the test, end it while assertions are pending, or make it a generator.
    fn cuts_short(&self, statement: &Node) -> bool {
        let is_apart =
            |node: &Node| self.is_subtest(node) || node.kind == Kind::Function && self.language() == Language::Python;
        names::walk_outside(statement, is_apart).any(|node| match node.kind {
            Kind::Call => {
                self.after.marker(node).is_some()
                    || matches!(node.callee().text.as_str(), "done" | "exit" | "_exit" | "Exit")
            }
            _ => node.is(Kind::Other, "yield"),
        })
    }

    pub(super) fn is_check(&self, statement: &Node) -> bool {
        let inner = statement.children.first().filter(|_| statement.is(Kind::Unary, "await")).unwrap_or(statement);
        let name = inner.callee().text.as_str();
        inner.kind == Kind::Call && name.starts_with("assert") && self.mentioned().contains(name)
            || self.after.claim(inner).is_some()
            || self.is_subtest(inner)
            || inner.is(Kind::Pragma, "@ts-expect-error")
            || is_named_as_check(inner)
                && self.calls_helper(inner, |source, helper| helper.walk().any(|node| can_fail(source, node)))
    }

    /// Whether `statement` is a loop, branch or block of checks and the local values that they need.
    fn wraps_checks(&self, statement: &Node) -> bool {
        let is_for_each = statement.kind == Kind::Call && statement.callee().is(Kind::Member, "forEach");
        let blocks: Vec<_> = match statement.kind {
            Kind::Block => vec![statement],
            Kind::If | Kind::Loop | Kind::With => statement.children.iter().collect(),
            _ if is_for_each => statement.arguments().iter().filter_map(Node::body).collect(),
            _ => return false,
        };
        let inside = blocks.into_iter().filter(|part| part.kind == Kind::Block).flat_map(|block| &block.children);
        let (checks, others): (Vec<_>, Vec<_>) =
            inside.map(value_of).partition(|inner| self.is_check(inner) || self.wraps_checks(inner));
        !checks.is_empty() && others.into_iter().all(only_binds)
    }

    /// Whether a statement seems to change something that old statements can see, or to keep them from running.
    fn alters(&self, statement: &Node, effects: &Effects) -> bool {
        let changes = |node: &Node| match node.kind {
            Kind::Call if effects::is_mutation(node) && !effects.is_own(node.callee()) => true,
            // A name that the statement itself assigns was seen to be free.
            Kind::Assign if std::ptr::eq(node, statement) => !only_binds(node),
            Kind::Other if node.text == "update_expression" => !node.children.iter().all(|part| effects.is_own(part)),
            Kind::Other => node.text == "nonlocal_statement" || node.text == "global_statement",
            _ => effects.patched(node).is_some(),
        };
        let jumps = |node: &Node| match node.kind {
            Kind::Return => node.text != "tail",
            Kind::Other => ["continue", "break", "goto"].iter().any(|word| node.text.starts_with(word)),
            _ => false,
        };
        statement.walk().any(changes) || names::walk_outside(statement, |node| node.kind == Kind::Function).any(jumps)
    }
}

/// Whether a statement gives values to names, and to no part of an object.
fn only_binds(statement: &Node) -> bool {
    statement.kind == Kind::Assign
        && !statement.children[0].walk().any(|part| matches!(part.kind, Kind::Member | Kind::Index))
}

/// A statement, or the value that it returns.
fn value_of(statement: &Node) -> &Node {
    statement.children.first().filter(|_| statement.kind == Kind::Return).unwrap_or(statement)
}

/// Where a test says how many assertions must run, a new one can stand in for an old.
fn counts_assertions(block: &Node) -> bool {
    block.children.iter().any(|call| {
        call.kind == Kind::Call && matches!(call.callee().text.as_str(), "assertions" | "hasAssertions" | "plan")
    })
}
