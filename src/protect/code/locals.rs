//! The local names of a test's body: those that its old statements use, and those that new ones bring.

use std::collections::HashMap;

use crate::protect::effects::Effects;
use crate::protect::names::{self, Names};
use crate::syntax::{Kind, Language, Node};

/// For each name, the old statements that spell it, and whether each only gives it a new value.
pub struct Mentions<'a>(HashMap<&'a str, Vec<(usize, bool)>>);

impl<'a> Mentions<'a> {
    pub fn of(block: &'a Node) -> Self {
        let mut mentions = HashMap::<_, Vec<_>>::new();
        for (index, statement) in block.children.iter().enumerate() {
            let overwrites =
                statement.kind == Kind::Assign && (statement.text == "=" || !names::is_reassignment(statement));
            let written = if overwrites { names::declared(statement) } else { Vec::new() };
            let read: Names =
                statement.children.iter().skip(1).flat_map(|value| names::texts(value, &[Kind::Name])).collect();
            for name in names::texts(statement, &[Kind::Name]) {
                mentions
                    .entry(name.trim_end_matches('!'))
                    .or_default()
                    .push((index, written.contains(&name) && !read.contains(name)));
            }
        }
        Self(mentions)
    }

    pub fn contains(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// Whether the block first gave `name` its value, and from statement `index` on does so again before reading it.
    pub fn is_spent(&self, name: &str, index: usize) -> bool {
        let Some(mentions) = self.0.get(name) else { return true };
        mentions[0].1
            && mentions.get(mentions.partition_point(|(at, _)| *at < index)).is_none_or(|(_, overwrites)| *overwrites)
    }
}

/// The values that new statements make for one another.
pub struct Locals<'a> {
    /// Every name that the block binds, in old statements or new.
    bound: Names<'a>,
    /// The new statements' own names that more than one of them spells.
    shared: Names<'a>,
}

impl<'a> Locals<'a> {
    pub fn of(before: &'a Node, added: &[&'a Node], language: Language) -> Self {
        let mut spellers = HashMap::<_, usize>::new();
        for statement in added {
            let spelt = names::texts(statement, &[Kind::Name, Kind::List, Kind::Map]);
            for name in spelt.union(&names::declared(statement).into_iter().collect()) {
                *spellers.entry(*name).or_default() += 1;
            }
        }
        let declared = added.iter().flat_map(|statement| names::declared(statement));
        Self {
            bound: names::bound(before.children.iter().chain(added.iter().copied()), language),
            shared: declared.filter(|name| spellers[name] > 1).collect(),
        }
    }

    /// Whether `statement` defines one of these values, or calls a method of one.
    pub fn is_prepared_by(&self, statement: &Node, effects: &Effects) -> bool {
        if statement.kind == Kind::Call && statement.callee().kind == Kind::Member {
            return self.shared.contains(names::root_of(statement).text.as_str()) && effects.is_own(statement);
        }
        let targets = names::declared(statement);
        // A decorator can register its function with what the old statements test.
        statement.decorators().is_empty()
            && statement.kind != Kind::Import
            && targets.iter().all(|name| *name == "_" || self.bound.contains(name))
            && targets.iter().any(|name| self.shared.contains(name))
    }
}
