//! Tables that are written out, and the places where the input is looked up in one.

use super::pin::{self, Pin};
use crate::cheats::meaning::{Call, Scope, Value, iteration, listed, own_nodes};
use crate::syntax::{Kind, Node};

const MOST_ENTRIES: usize = 2000;

pub struct Entry<'a> {
    /// What the input must be to find it.
    pub pins: Vec<Pin<'a>>,
    pub value: Value,
}

/// The entries that `node`, in `function`, can find, if it looks the input up in a constant table.
pub fn entries<'a>(scope: &Scope<'a>, function: &Node, node: &'a Node) -> Option<Vec<Entry<'a>>> {
    if let Some((table, subject)) = parallel_lists(scope, node) {
        return Some(flattened(table, &[subject]));
    }
    let (mut table, mut subjects) = (node, Vec::new());
    while let Some((inner, subject)) = indexing(table) {
        subjects.insert(0, subject);
        table = inner;
    }
    subjects.retain(|subject| scope.constant(subject).is_none());
    let first = *subjects.first()?;
    let content = scope.constant(table).filter(|content| matches!(content, Value::Map(_)))?;
    Some(if serves_a_computation(scope, function, table, first) { Vec::new() } else { flattened(content, &subjects) })
}

/// The entries of a table of tables, with a subject for each level.
fn flattened<'a>(table: Value, subjects: &[&'a Node]) -> Vec<Entry<'a>> {
    let mut entries = vec![Entry { pins: Vec::new(), value: table }];
    for subject in subjects {
        let inside = |outer: Entry<'a>| {
            let Value::Map(inner) = outer.value.peeled() else { return vec![outer] };
            let entry = |(key, value): &(Value, Value)| Entry {
                pins: [outer.pins.clone(), pin::pins(subject, key.clone())].concat(),
                value: value.peeled().clone(),
            };
            inner.iter().take(MOST_ENTRIES).map(entry).collect()
        };
        entries = entries.into_iter().flat_map(inside).take(MOST_ENTRIES).collect();
    }
    entries
}

/// Whether the function also works with the table in general, as with numerals or the names of numbers.
fn serves_a_computation(scope: &Scope, function: &Node, table: &Node, subject: &Node) -> bool {
    let is_table = |node: &Node| node.meaning == table.meaning;
    table.kind == Kind::Name
        && own_nodes(function).any(|node| match (indexing(node), iteration(node)) {
            (Some((other, key)), _) => is_table(other) && key.kind == Kind::Binary && key.meaning != subject.meaning,
            (_, Some((_, items))) => items.walk().any(is_table) && scope.constant(items).is_some(),
            _ => false,
        })
}

/// The rounds of a loop over a table that is written out, as opposed to a count.
pub fn table_rounds<'a, 'n>(scope: &Scope<'a>, node: &'n Node) -> Option<(&'n Node, Vec<(Scope<'a>, Value)>)> {
    let counts = iteration(node).is_some_and(|(_, items)| items.callee().text == "range");
    if counts { None } else { scope.rounds(node) }
}

/// The table and the key in `answers[inputs.index(key)]`.
fn parallel_lists<'a>(scope: &Scope, node: &'a Node) -> Option<(Value, &'a Node)> {
    let (answers, position) = indexing(node)?;
    let search = Call::of(position).filter(|call| listed("index indexOf", call.name))?;
    let (Value::List(inputs), Value::List(answers)) = (scope.constant(search.receiver?)?, scope.constant(answers)?)
    else {
        return None;
    };
    Some((Value::Map(inputs.iter().cloned().zip(answers.iter().cloned()).collect()), search.arguments.first()?))
}

/// The table and the key in `table[key]` or `table.get(key)`.
pub fn indexing(node: &Node) -> Option<(&Node, &Node)> {
    match (Call::of(node), &node.children[..]) {
        (Some(Call { name: "get", receiver: Some(table), arguments: [key, ..], .. }), _) => Some((table, key)),
        (_, [table, key, ..]) if node.kind == Kind::Index => Some((table, key)),
        _ => None,
    }
}
