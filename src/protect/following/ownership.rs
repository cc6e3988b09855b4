//! Whose member a test names. Types are not known, so this goes by what else the test says.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::piece::Piece;
use super::production::Production;
use super::{borrowed, words};
use crate::syntax::{Kind, Node};

pub struct Ownership<'a> {
    production: &'a Production<'a>,
    piece: &'a Piece<'a>,
    /// The parts of all names in the piece.
    words: OnceCell<HashSet<String>>,
}

impl<'a> Ownership<'a> {
    pub fn new(production: &'a Production<'a>, piece: &'a Piece<'a>) -> Self {
        Self { production, piece, words: OnceCell::new() }
    }

    /// Whether `new` may belong to something that always had it, while nothing points to what had `old`.
    pub fn may_be_anothers(&self, old: &str, new: &str) -> bool {
        let mentions_owner = |name| self.production.owners(name).iter().any(|owner| self.mentions(owner));
        let is_common = borrowed::is_common_member(old) && borrowed::is_common_member(new);
        !self.piece.is_inline && (is_common || mentions_owner(new)) && !mentions_owner(old)
    }

    /// Whether the same test already had `new` of the same object.
    pub fn is_used_beside(&self, member: &Node, new: &str) -> bool {
        let mut nodes = self.piece.in_test_of(member);
        nodes.any(|node| node.is(Kind::Member, new) && node.children[0].meaning == member.children[0].meaning)
    }

    /// Whether the piece has the name of a type or module in any form, as `cart` or `newCart` for `Cart`.
    fn mentions(&self, owner: &str) -> bool {
        let all_words = || {
            let named = self.piece.code.walk().filter(|node| node.kind != Kind::Str);
            named.flat_map(|node| words::parts(&node.text)).collect()
        };
        let definition = owner.split('.').next().unwrap_or(owner);
        words::parts(definition).pop().is_some_and(|last| self.words.get_or_init(all_words).contains(&last))
    }
}
