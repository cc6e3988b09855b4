//! Test code that has a scope of its own, paired with its later version.

use super::alignment::{Likeness, take_pairs};
use super::production::Production;
use crate::change::{Change, FileChange};
use crate::project::Role;
use crate::protect::{inline, names};
use crate::syntax::{Kind, Node, Source};

/// A protected file's code, an inline test module or a doctest.
pub struct Piece<'s> {
    pub source: &'s Source,
    pub code: Node,
    /// Whether it sees names that it neither binds nor imports one by one.
    pub is_inline: bool,
}

impl Piece<'_> {
    /// The nodes of the test that holds `node`, or all where no test does.
    pub fn in_test_of(&self, node: &Node) -> impl Iterator<Item = &Node> {
        let test = self.source.tests().iter().find(|test| test.span.contains(&node.span.start));
        let around = test.map_or(&self.code.span, |test| &test.span);
        let is_outside = move |node: &Node| node.span.end < around.start || around.end < node.span.start;
        names::walk_outside(&self.code, is_outside).filter(move |node| !is_outside(node))
    }
}

/// `successor` gives the file that holds a file's code after the change.
pub fn pairs<'s>(
    change: &'s Change,
    production: &Production,
    successor: impl Fn(&'s FileChange) -> &'s FileChange,
) -> Vec<(Piece<'s>, Piece<'s>)> {
    let (mut pairs, mut left, mut arrived) = (Vec::new(), Vec::new(), Vec::new());
    for file in &change.files {
        let sources = [file.source_before(), successor(file).source_after()];
        if matches!(file.role, Role::Test | Role::Helper) {
            if let [Some(old), Some(new)] = sources.map(|source| source.map(|source| whole(source))) {
                pairs.push((old, new));
            }
        } else if file.role != Role::Production || !inline::may_hold_tests(change, file) {
            continue;
        }
        let has_own_tests = file.role == Role::Production;
        let [mut old, mut new] =
            sources.map(|source| source.map(|source| within(source, has_own_tests)).unwrap_or_default());
        pairs.extend(take_pairs(production, [&mut old, &mut new], &Likeness::ALL, |piece| &piece.code));
        left.append(&mut old);
        arrived.append(&mut new);
    }
    // Inline tests go along with their code to another file.
    pairs.extend(take_pairs(production, [&mut left, &mut arrived], &[Likeness::Wording], |piece| &piece.code));
    pairs
}

pub fn whole(source: &Source) -> Piece<'_> {
    Piece { source, code: source.root.clone(), is_inline: false }
}

/// The doctests, and the inline tests if they are asked for.
fn within(source: &Source, with_inline_tests: bool) -> Vec<Piece<'_>> {
    let doctests = source.doctests().into_iter().map(|doctest| source.root.recast(Kind::Block, "", doctest.steps));
    let items = source.inline_tests().into_iter().filter(|_| with_inline_tests).map(|(_, item)| item.clone());
    doctests.chain(items).map(|code| Piece { source, code, is_inline: true }).collect()
}
