//! A table's rows before and after. Each old one stays, and new ones may come between them.

use std::collections::HashSet;

use super::Comparison;
use crate::protect::effects::Effects;
use crate::syntax::{Kind, Node};

impl Comparison<'_> {
    /// Whether every old row is still there, in order, and the new ones do nothing else.
    pub(super) fn keeps_rows(&self, before: &Node, after: &Node) -> bool {
        if before.kind == Kind::Template {
            let [old, new] = [before, after].map(template_rows);
            let mut remaining = new.iter();
            return old.first() == new.first() && old.iter().all(|row| remaining.any(|candidate| candidate == row));
        }
        let mut old = before.children.iter().peekable();
        let added: Vec<_> =
            after.children.iter().filter(|new| old.next_if(|old| self.keeps_row(old, new)).is_none()).collect();
        let key = |entry: &Node| {
            entry
                .children
                .first()
                .filter(|key| entry.kind == Kind::Pair && key.kind != Kind::Other)
                .map(|key| key.meaning)
        };
        let old_keys: HashSet<_> = before.children.iter().filter_map(key).collect();
        let overrides =
            |entry: &&Node| before.kind == Kind::Map && key(entry).is_none_or(|key| old_keys.contains(&key));
        let effects = Effects::of(self.after, &added);
        let has_effect = |row: &&Node| effects.on_load(row, |_| true).is_some() || row.entry("only").is_some();
        old.next().is_none() && !added.iter().any(|row| overrides(row) || has_effect(row))
    }

    /// A `pytest.param` may lose a skip.
    fn keeps_row(&self, before: &Node, after: &Node) -> bool {
        if before.meaning == after.meaning {
            return true;
        }
        let Some(marks) = before.entry("marks").filter(|marks| before.kind == Kind::Call && self.is_skip(marks)) else {
            return false;
        };
        let unmarked = before
            .clone()
            .edited(|parts| parts.retain(|part| part.children.last().is_none_or(|value| value.span != marks.span)));
        let cells = match unmarked.arguments() {
            [only] => only.clone(),
            cells => before.recast(Kind::List, "tuple", cells.to_vec()),
        };
        [unmarked.meaning, cells.meaning].contains(&after.meaning)
    }
}

/// The heading of a tagged template, then its rows.
fn template_rows(table: &Node) -> Vec<Vec<u64>> {
    let Some((heading, pieces)) = table.children.split_first() else { return Vec::new() };
    let rows =
        pieces.chunks(2 * heading.text.split('|').count()).map(|row| row.iter().map(|piece| piece.meaning).collect());
    std::iter::once(vec![heading.meaning]).chain(rows).collect()
}
