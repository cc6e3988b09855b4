//! Which new name production code itself put where an old one stood. A test may not choose another.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use super::definitions::{Definition, Sort};
use super::{Production, changed};
use crate::protect::names;
use crate::syntax::{Kind, Node, Source};

/// For each old name and new one, the number of statements that differ only by such trades and make this one.
pub type Trades = HashMap<(String, String), usize>;

impl Production<'_> {
    /// Whether the code more often gave the place of `old` to a neighbour of `new`, or to `new` that of a neighbour of
    /// `old`. That is so where two renames are crossed, two names merged, or a definition split in two.
    pub(super) fn has_other_heir(&self, old: &str, new: &str) -> bool {
        let mut known = self.other_heirs.borrow_mut();
        *known.entry((old.to_owned(), new.to_owned())).or_insert_with(|| self.finds_other_heir(old, new))
    }

    fn finds_other_heir(&self, old: &str, new: &str) -> bool {
        let trades = self.trades.get_or_init(|| self.count_trades());
        let own = trades.get(&(old.to_owned(), new.to_owned())).copied().unwrap_or(0);
        let mut likelier = trades.iter().filter(|(_, count)| **count > own);
        likelier.any(|((then, now), _)| {
            then == old && are_rivals(self.after.named(now), self.after.named(new)) && !self.are_linked(now, new)
                || now == new && are_rivals(self.before.named(then), self.before.named(old))
        }) || own == 0 && self.is_abandoned(old, new)
    }

    /// Whether the code that called `old` has no use for `new`, which then serves only the tests.
    fn is_abandoned(&self, old: &str, new: &str) -> bool {
        let is_called = |source: Option<&Arc<Source>>, name| {
            source.is_some_and(|source| production_statements(source).any(|statement| calls(statement, name)))
        };
        changed(self.change).any(|file| file.after.is_some() && is_called(file.source_before(), old))
            && !changed(self.change)
                .any(|file| is_called(file.source_after(), new) || is_called(file.source_after(), old))
    }

    /// Whether one new function calls the other, as when a helper is drawn out.
    fn are_linked(&self, first: &str, second: &str) -> bool {
        let sources = changed(self.change).filter_map(|file| file.source_after());
        let mut functions = sources.flat_map(|source| source.root.walk()).filter_map(names::function);
        functions.any(|(name, it)| name == first && calls(it, second) || name == second && calls(it, first))
    }

    fn count_trades(&self) -> Trades {
        let mut statements = HashMap::<u64, [Vec<&Node>; 2]>::new();
        for file in changed(self.change) {
            for (side, source) in [file.source_before(), file.source_after()].into_iter().enumerate() {
                for statement in source.into_iter().flat_map(|source| production_statements(source)) {
                    statements.entry(self.shape(statement)).or_default()[side].push(statement);
                }
            }
        }
        let mut trades = Trades::new();
        for [then, now] in statements.values() {
            let ([then], [now]) = (&then[..], &now[..]) else { continue };
            for (old, new) in then.walk().zip(now.walk()).filter(|(old, new)| old.text != new.text) {
                *trades.entry((old.text.to_string(), new.text.to_string())).or_default() += 1;
            }
        }
        trades
    }

    /// The same for statements that differ only in names which came or went.
    fn shape(&self, statement: &Node) -> u64 {
        let mut hasher = DefaultHasher::new();
        for node in statement.walk() {
            let is_steady = self.before.named(&node.text).len() == self.after.named(&node.text).len();
            (node.kind, node.children.len(), is_steady.then_some(&node.text)).hash(&mut hasher);
        }
        hasher.finish()
    }
}

fn calls(code: &Node, name: &str) -> bool {
    code.walk().any(|node| node.kind == Kind::Call && node.callee().text == name)
}

/// Imports are left out, since formatters sort them.
fn production_statements(source: &Source) -> impl Iterator<Item = &Node> {
    let tests = source.test_spans();
    let statements = source.root.walk().filter(|node| node.kind == Kind::Block).flat_map(|block| &block.children);
    let is_a_list_of_names = |node: &Node| node.kind == Kind::Import || node.text == "export_statement";
    statements.filter(move |it| !is_a_list_of_names(it) && !tests.iter().any(|span| span.contains(&it.span.start)))
}

/// Whether a test could name the one where it means the other, and get something else.
fn are_rivals(first: &[Definition], second: &[Definition]) -> bool {
    let pairs = || first.iter().flat_map(|one| second.iter().map(move |other| (one, other)));
    pairs().any(|(one, other)| one.place() == other.place() || [one.sort, other.sort] == [Sort::Item; 2])
        && !pairs().any(|(one, other)| one.is_alias_of(&other.name) || other.is_alias_of(&one.name))
}
