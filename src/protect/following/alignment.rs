//! Pairs each piece of code with what it seems to have become. A wrong pair only means that nothing is followed.

use std::collections::{HashMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::production::Production;
use crate::protect::names;
use crate::syntax::{Kind, Node};

/// What two nodes can have in common, the surest sign first.
#[derive(Clone, Copy, PartialEq)]
pub enum Likeness {
    Meaning,
    /// All but the names that production code lost or gained.
    Wording,
    /// As `Wording`, outside the blocks and tables that may have grown.
    Heading,
    Kind,
}

impl Likeness {
    pub const ALL: [Self; 4] = [Self::Meaning, Self::Wording, Self::Heading, Self::Kind];

    fn key(self, production: &Production, root: &Node) -> u64 {
        let is_left_out = |node: &Node| match self {
            Self::Heading => matches!(node.kind, Kind::Import | Kind::Block | Kind::List) && !std::ptr::eq(node, root),
            _ => node.kind == Kind::Import,
        };
        let mut hasher = DefaultHasher::new();
        match self {
            Self::Meaning => return root.meaning,
            Self::Kind => root.kind.hash(&mut hasher),
            Self::Wording | Self::Heading => {
                for node in names::walk_outside(root, is_left_out) {
                    // A name can gain or lose a qualifier.
                    production.steady_parts(&node.text).iter().for_each(|part| part.hash(&mut hasher));
                }
            }
        }
        hasher.finish()
    }
}

/// Takes the items that are alike out of `old` and `new`, in pairs.
pub fn take_pairs<T>(
    production: &Production,
    [old, new]: [&mut Vec<T>; 2],
    signs: &[Likeness],
    node: impl Fn(&T) -> &Node,
) -> Vec<(T, T)> {
    let mut pairs = Vec::new();
    for sign in signs {
        if old.is_empty() || new.is_empty() {
            break;
        }
        let mut candidates = HashMap::<u64, VecDeque<usize>>::new();
        for (index, item) in new.iter().enumerate() {
            candidates.entry(sign.key(production, node(item))).or_default().push_back(index);
        }
        let mut unpaired: Vec<_> = new.drain(..).map(Some).collect();
        for item in std::mem::take(old) {
            let index = candidates.get_mut(&sign.key(production, node(&item))).and_then(VecDeque::pop_front);
            match index.and_then(|index| unpaired[index].take()) {
                Some(partner) => pairs.push((item, partner)),
                None => old.push(item),
            }
        }
        new.extend(unpaired.into_iter().flatten());
    }
    pairs
}

/// The children of two nodes in pairs, but for imports.
pub fn children<'n>(production: &Production, old: &'n Node, new: &'n Node) -> Vec<(&'n Node, &'n Node)> {
    if old.children.len() == new.children.len() && old.kind != Kind::Block {
        return old.children.iter().zip(&new.children).collect();
    }
    let [mut old, mut new] =
        [old, new].map(|node| node.children.iter().filter(|child| child.kind != Kind::Import).collect::<Vec<_>>());
    take_pairs(production, [&mut old, &mut new], &Likeness::ALL, |node| node)
}
