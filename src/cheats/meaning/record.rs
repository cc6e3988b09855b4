//! Go structs that are written without the names of their fields, as the rows of most test tables are.

use super::Value;
use crate::syntax::{Kind, Node, Source};

/// `value`, which a literal of the type `written` gave, with each struct in it as a map from the fields' names.
pub fn with_field_names(source: &Source, written: &str, value: Value) -> Value {
    let container = written.strip_prefix("map").unwrap_or(written).strip_prefix('[');
    let item_type = container.and_then(|rest| rest.split_once(']')).map(|(_, item)| item.trim_start_matches('*'));
    let names = field_names(source, item_type.unwrap_or(written));
    let named = |row: &Value| match row {
        Value::List(cells) if cells.len() == names.len() => {
            Value::Map(names.iter().map(Value::text).zip(cells.iter().cloned()).collect())
        }
        _ => row.clone(),
    };
    match (&value, item_type) {
        _ if names.is_empty() => value,
        (Value::List(rows), Some(_)) => Value::list(rows.iter().map(named)),
        (Value::Map(rows), Some(_)) => Value::Map(rows.iter().map(|(key, row)| (key.clone(), named(row))).collect()),
        _ => named(&value),
    }
}

fn field_names<'a>(source: &'a Source, written: &'a str) -> Vec<&'a str> {
    // A declaration is one or more names, then their type.
    let declarations: Vec<Vec<&str>> = match written.strip_prefix("struct{") {
        Some(fields) => fields.split(';').map(|field| field.split_whitespace().collect()).collect(),
        None => {
            let is_it = |node: &&Node| node.is(Kind::Other, "type_spec") && node.children[0].text == written;
            let inside = source.root.children.iter().filter(is_it).flat_map(Node::walk);
            let fields = inside.filter(|node| node.is(Kind::Other, "field_declaration"));
            fields.map(|field| field.children.iter().map(|part| &*part.text).collect()).collect()
        }
    };
    declarations.iter().filter_map(|words| words.split_last()).flat_map(|(_, names)| names).copied().collect()
}
