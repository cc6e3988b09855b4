//! The body of an existing test, which may gain assertions.

use std::collections::HashSet;

use super::Comparison;
use super::insertions::Insertions;
use crate::syntax::{Declaration, Kind, Language, Marker, Node};

impl Comparison<'_> {
    /// Whether the old statements are all there, in order, among harmless new ones.
    /// `ends_test` says that no old statement runs after this block.
    fn keeps_body(&self, before: &Node, after: &Node, ends_test: bool) -> bool {
        if before.meaning == after.meaning {
            return true;
        }
        let kept: HashSet<_> = after.children.iter().map(|statement| statement.meaning).collect();
        let is_dropped = |old: &&Node| !kept.contains(&old.meaning) && self.only_skips(old);
        let mut old = before.children.iter().peekable();
        let mut insertions = Insertions::default();
        for new in &after.children {
            while old.next_if(is_dropped).is_some() {}
            let is_last = ends_test && old.len() <= 1;
            match old.next_if(|old| self.keeps_statement(old, new, is_last)) {
                Some(_) => {}
                None if ends_test && old.len() == 0 => insertions.appended.push(new),
                None => insertions.inserted.push((before.children.len() - old.len(), new)),
            }
        }
        old.all(|old| is_dropped(&old)) && self.are_harmless(before, &insertions, ends_test)
    }

    /// As `keeps_body`, for the whole of the test `declaration`. If it is to fail, a new assertion could be what fails.
    pub(super) fn keeps_test_body(&self, declaration: &Node, before: &Node, after: &Node) -> bool {
        let must_fail = match Declaration::of(self.after, declaration) {
            Some(declared) => declared.markers.contains(&Marker::ExpectFailure),
            None => declaration.decorators().iter().any(|decorator| {
                self.after.marker(decorator) == Some(Marker::ExpectFailure)
                    || decorator.callee().text.contains("raises")
            }),
        };
        before.meaning == after.meaning || !must_fail && self.keeps_body(before, after, true)
    }

    fn keeps_statement(&self, before: &Node, after: &Node, ends_test: bool) -> bool {
        // The last assertion of a Rust test or an arrow function stops being its value when another follows it.
        let is_value = before.kind == Kind::Return
            && (before.text == "tail"
                || before.span == before.children.first().map_or(0..0, |value| value.span.clone()));
        let (before, after) = match (&before.children[..], &after.children[..]) {
            ([old], _) if is_value && after.kind != Kind::Return && self.is_immediate(old) => (old, after),
            (_, [new]) if after.is(Kind::Return, "tail") && before.kind != Kind::Return => (before, new),
            _ => (before, after),
        };
        if before.meaning == after.meaning || before.kind != after.kind {
            return before.meaning == after.meaning;
        }
        // In a handler or an expected exception, even a failing assertion can change the result.
        let has_handler = before.kind == Kind::Try && before.children[1].text != "finally_clause";
        let is_open =
            !has_handler && !matches!(before.kind, Kind::Function | Kind::Class) && self.before.claim(before).is_none();
        let ends_test = ends_test && before.kind == Kind::With || self.is_subtest(before);
        is_open && self.extends(before, after, &|old, new| self.asserts(old) && self.keeps_body(old, new, ends_test))
    }

    fn is_immediate(&self, value: &Node) -> bool {
        let is_promise =
            value.walk().any(|link| matches!(link.text.as_str(), "resolves" | "rejects" | "then" | "eventually"));
        self.language() == Language::Rust || self.before.claim(value).is_some() && !is_promise
    }

    fn asserts(&self, block: &Node) -> bool {
        block.walk().any(|node| self.is_check(node) || node.callee().text.starts_with("check"))
    }

    pub(super) fn is_subtest(&self, statement: &Node) -> bool {
        let call = statement.children.first().filter(|_| statement.is(Kind::Unary, "await")).unwrap_or(statement);
        let has_callback = call.arguments().last().is_some_and(|last| last.kind == Kind::Function);
        has_callback
            && (call.callee().is(Kind::Member, "Run")
                || call.callee().is(Kind::Member, "test")
                || Declaration::of(self.after, call).is_some())
    }
}
