//! Finds each statement of a scope in its later version, in linear time.

use std::collections::{HashMap, VecDeque};

use super::Comparison;
use crate::protect::objection::{Objection, brief};
use crate::protect::{effects, names, rules};
use crate::syntax::{Declaration, Kind, Language, Node, Source};

pub struct Pairing<'a> {
    /// In the earlier order.
    pub pairs: Vec<(&'a Node, &'a Node)>,
    pub removed: Vec<&'a Node>,
    pub added: Vec<&'a Node>,
}

/// What stays the same when a statement is edited.
#[derive(PartialEq, Eq, Hash)]
enum Identity<'a> {
    Meaning(u64),
    Title(u64),
    Named(Kind, Vec<&'a str>),
    Shape(Kind, &'a str, Option<u64>),
}

fn identity<'a>(source: &Source, statement: &'a Node) -> Identity<'a> {
    if let Some(declaration) = Declaration::of(source, statement) {
        return Identity::Title(declaration.title.meaning);
    }
    let names = names::declared(statement);
    if !names.is_empty() {
        return Identity::Named(statement.kind, names);
    }
    let head = statement.children.first().filter(|_| matches!(statement.kind, Kind::Call | Kind::Assign | Kind::Loop));
    let head = head.map(|head| if head.is(Kind::Member, "forEach") { 0 } else { head.meaning });
    Identity::Shape(statement.kind, &statement.text, head)
}

impl<'a> Pairing<'a> {
    pub fn of(comparison: &Comparison, before: &[&'a Node], after: &[&'a Node]) -> Self {
        let mut partners: Vec<Option<usize>> = vec![None; before.len()];
        let mut is_taken = vec![false; after.len()];
        for is_exact in [true, false] {
            let key = |source, statement: &'a Node| {
                if is_exact { Identity::Meaning(statement.meaning) } else { identity(source, statement) }
            };
            let mut candidates = HashMap::<_, VecDeque<usize>>::new();
            for (index, statement) in after.iter().enumerate().filter(|(index, _)| !is_taken[*index]) {
                candidates.entry(key(comparison.after, statement)).or_default().push_back(index);
            }
            for (partner, statement) in partners.iter_mut().zip(before).filter(|(partner, _)| partner.is_none()) {
                *partner = candidates.get_mut(&key(comparison.before, statement)).and_then(VecDeque::pop_front);
                partner.iter().for_each(|index| is_taken[*index] = true);
            }
        }
        let fates = || before.iter().copied().zip(&partners);
        Self {
            pairs: fates().filter_map(|(statement, partner)| Some((statement, after[(*partner)?]))).collect(),
            removed: fates().filter(|(_, partner)| partner.is_none()).map(|(statement, _)| statement).collect(),
            added: after
                .iter()
                .zip(is_taken)
                .filter(|(_, is_taken)| !is_taken)
                .map(|(statement, _)| *statement)
                .collect(),
        }
    }

    /// Tests and definitions may change places, unless they share a name. Statements that do something may not.
    pub fn reordering(&self, comparison: &Comparison) -> Option<Objection> {
        let is_compiled = matches!(comparison.language(), Language::Go | Language::Rust);
        let mut latest = HashMap::new();
        let (before, after) = self.pairs.iter().find(|(before, after)| {
            let sequence = match before.kind {
                Kind::Function | Kind::Class if !is_compiled => before.text.as_str(),
                Kind::Function | Kind::Class => return false,
                Kind::Pragma if before.text == "@ts-ignore" => return false,
                _ if effects::is_main_guard(before) || Declaration::of(comparison.before, before).is_some() => {
                    return false;
                }
                _ => "",
            };
            latest.insert(sequence, after.span.end).is_some_and(|previous| previous > after.span.end)
        })?;
        let message = format!("`{}` now runs in another order", brief(comparison.after, after));
        Some(Objection::new(&rules::HELPER, message).was(before).now(after))
    }
}
