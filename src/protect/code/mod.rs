//! Compares two versions of test code. Whatever is not known to be harmless is refused.

mod additions;
mod body;
mod helpers;
mod imports;
mod insertions;
mod locals;
mod macros;
mod naming;
mod pairing;
mod rows;
mod signature;
mod tables;

use std::cell::{OnceCell, RefCell};
use std::collections::HashSet;

use super::Context;
use super::names;
use super::objection::Objection;
use crate::syntax::{Declaration, Kind, Language, Node, Source, is_rust_test};
use pairing::Pairing;
use tables::Tables;

pub struct Comparison<'a> {
    context: &'a Context<'a>,
    before: &'a Source,
    after: &'a Source,
    /// The part of the earlier file that is compared.
    root: &'a Node,
    tables: OnceCell<Tables>,
    functions: OnceCell<helpers::Functions<'a>>,
    mentioned: OnceCell<HashSet<String>>,
    objections: RefCell<Vec<Objection>>,
}

impl<'a> Comparison<'a> {
    pub fn new(context: &'a Context<'a>, before: &'a Source, root: &'a Node, after: &'a Source) -> Self {
        Self {
            context,
            before,
            after,
            root,
            tables: OnceCell::new(),
            functions: OnceCell::new(),
            mentioned: OnceCell::new(),
            objections: RefCell::default(),
        }
    }

    pub fn whole_file(self) -> Vec<Objection> {
        if self.root.meaning != self.after.root.meaning || self.before.path != self.after.path {
            self.scope(self.root, &self.after.root, None);
        }
        self.objections.into_inner()
    }

    /// Compares the test items of a production file. New ones at this level are production code's own business.
    pub fn items(self, before: &[&Node], after: &[&Node]) -> Vec<Objection> {
        let pairing = Pairing::of(&self, before, after);
        self.existing(&pairing);
        self.objections.into_inner()
    }

    fn object(&self, objection: impl Into<Option<Objection>>) {
        self.objections.borrow_mut().extend(objection.into());
    }

    fn language(&self) -> Language {
        self.before.language
    }

    /// Every name and member that the earlier file spells.
    fn mentioned(&self) -> &HashSet<String> {
        self.mentioned.get_or_init(|| {
            names::texts(self.root, &[Kind::Name, Kind::Member]).into_iter().map(str::to_owned).collect()
        })
    }

    /// Compares the statements of a file, a class or a group of tests.
    fn scope(&self, before: &Node, after: &Node, class: Option<&Node>) {
        let [(old_imports, old), (new_imports, new)] = [before, after]
            .map(|block| block.children.iter().partition::<Vec<_>, _>(|statement| statement.kind == Kind::Import));
        let pairing = Pairing::of(self, &old, &new);
        let scope = additions::Scope::new(self, before, class);
        self.imports(&old_imports, &new_imports, &scope, after);
        self.existing(&pairing);
        self.object(pairing.reordering(self));
        scope.admit(&pairing.added, after);
    }

    fn existing(&self, pairing: &Pairing) {
        for (before, after) in &pairing.pairs {
            if before.meaning != after.meaning && !self.is_benchmark(before) && !self.keeps(before, after) {
                self.object(self.name_edit(before, after));
            }
        }
        let is_missed = |gone: &&&Node| {
            !self.only_skips(gone) && !self.is_benchmark(gone) && !self.context.is_rehoused(self.before, gone)
        };
        let successors = naming::Successors::among(self, &pairing.added);
        pairing.removed.iter().filter(is_missed).for_each(|gone| self.object(self.name_removal(gone, &successors)));
    }

    /// Whether a statement of a scope still means what it did. Groups make their own objections to what is in them.
    fn keeps(&self, before: &Node, after: &Node) -> bool {
        if let (Some(old), Some(new)) = (Declaration::of(self.before, before), Declaration::of(self.after, after)) {
            let bodies = old.callback.and_then(Node::body).zip(new.callback.and_then(Node::body));
            return self.keeps_declaration(before, &old, after, &new)
                && bodies.is_none_or(|(old_body, new_body)| {
                    if old.is_group {
                        self.group(old_body, new_body, None)
                    } else {
                        self.keeps_test_body(after, old_body, new_body)
                    }
                });
        }
        if let (Some(old), Some(new)) = (macros::test_items(before), macros::test_items(after)) {
            return match (old.kind, new.kind) {
                (Kind::Block, Kind::Block) => self.group(old, new, None),
                _ => [old, new].iter().all(|items| items.has_word("{")) && self.keeps_token_items(old, new),
            };
        }
        let keeps_group = |old: &Node, new: &Node| self.holds_declarations(old) && self.group(old, new, None);
        match (before.kind, before.body().zip(after.body())) {
            (Kind::Class | Kind::Function, _) if !self.keeps_signature(before, after) => false,
            (Kind::Class, Some((old, new))) => self.group(old, new, Some(before)),
            (Kind::Function, Some((old, new))) if self.is_test(before) => self.keeps_test_body(after, old, new),
            (Kind::Function, Some((old, new))) => old.meaning == new.meaning || keeps_group(old, new),
            (Kind::Block, _) => self.group(before, after, None),
            _ => self.extends(before, after, &keeps_group),
        }
    }

    fn group(&self, before: &Node, after: &Node, class: Option<&Node>) -> bool {
        self.scope(before, after, class);
        true
    }

    /// Whether two nodes differ only by added table rows, and in blocks that `block` accepts.
    fn extends(&self, before: &Node, after: &Node, block: &dyn Fn(&Node, &Node) -> bool) -> bool {
        if before.meaning == after.meaning {
            return true;
        }
        if (before.kind, &before.text) != (after.kind, &after.text) {
            return false;
        }
        if before.is(Kind::Block, "") {
            return block(before, after);
        }
        if self.is_table(before) {
            return self.keeps_rows(before, after);
        }
        before.children.len() == after.children.len()
            && before.children.iter().zip(&after.children).all(|(before, after)| self.extends(before, after, block))
    }

    fn is_test(&self, function: &Node) -> bool {
        function.kind == Kind::Function
            && match self.language() {
                Language::Python => {
                    function.text.starts_with("test") && super::hooks::fixture_name(self.before, function).is_none()
                }
                Language::Go => {
                    ["Test", "Fuzz"].iter().any(|kind| function.text.starts_with(kind)) && function.text != "TestMain"
                }
                Language::Rust => is_rust_test(function),
                Language::JavaScript => false,
            }
    }

    /// A Go benchmark is no test, and no test depends on it unless one names it.
    fn is_benchmark(&self, function: &Node) -> bool {
        self.language() == Language::Go
            && function.kind == Kind::Function
            && function.text.starts_with("Benchmark")
            && !self.mentioned().contains(function.text.as_str())
    }

    fn holds_declarations(&self, block: &Node) -> bool {
        let is_import = |node: &Node| node.kind == Kind::Import;
        block.children.iter().all(is_import) && !block.children.is_empty()
            || block.walk().any(|node| self.is_test(node) || Declaration::of(self.before, node).is_some())
    }
}
