//! The keys that differ between two documents, and what is held against them.

use std::collections::BTreeSet;

use crate::finding::Rule;
use crate::project::config_code;
use crate::project::document::{self, Value};

const MOST_SHOWN_CHARACTERS: usize = 80;

/// One key whose value differs. Null stands for an absent one.
pub struct Edit {
    pub key: Vec<String>,
    pub before: Value,
    pub after: Value,
}

/// The innermost keys that differ. Lists and code are compared whole.
pub fn edits(before: &Value, after: &Value) -> Vec<Edit> {
    let mut found = Vec::new();
    collect(&mut Vec::new(), before, after, &mut found);
    found
}

fn collect(key: &mut Vec<String>, before: &Value, after: &Value, found: &mut Vec<Edit>) {
    let is_table = |value: &Value| value.is_null() || value.is_object();
    if before == after {
        return;
    }
    if !is_table(before) || !is_table(after) || key.last().is_some_and(|name| name.starts_with('(')) {
        return found.push(Edit { key: key.clone(), before: before.clone(), after: after.clone() });
    }
    let names: BTreeSet<_> =
        [before, after].into_iter().filter_map(Value::as_object).flat_map(|table| table.keys()).collect();
    for name in names {
        key.push(name.clone());
        collect(key, &before[name], &after[name], found);
        key.pop();
    }
}

impl Edit {
    /// Whether the key is at or below one of these dotted keys, in which `*` is any one name.
    pub fn is_under(&self, places: &[&str]) -> bool {
        places.iter().any(|place| {
            let mut names = self.key.iter();
            place.split('.').all(|part| names.next().is_some_and(|name| part == "*" || part == name))
        })
    }

    /// Whether any part of the key is one of these names.
    pub fn involves(&self, names: &[&str]) -> bool {
        self.key.iter().any(|name| names.contains(&name.as_str()))
    }

    /// The part of the key that follows `name`.
    pub fn name_after(&self, name: &str) -> Option<&str> {
        self.key.iter().skip_while(|part| *part != name).nth(1).map(String::as_str)
    }

    pub fn name(&self) -> &str {
        self.key.last().map_or("", String::as_str)
    }

    pub fn is_new(&self) -> bool {
        self.before.is_null()
    }

    /// The items of a list that are only in the later version.
    pub fn gained(&self) -> Vec<&Value> {
        items(&self.after).iter().filter(|item| !items(&self.before).contains(item)).collect()
    }

    /// The items of a list that are only in the earlier version.
    pub fn lost(&self) -> Vec<&Value> {
        items(&self.before).iter().filter(|item| !items(&self.after).contains(item)).collect()
    }

    /// The same edit, seen from a document that holds this one under `name`.
    pub fn within(mut self, name: &str) -> Self {
        self.key.insert(0, name.to_owned());
        self
    }

    pub fn objection(&self, rule: &'static Rule) -> Objection {
        let names: Vec<_> = self.key.iter().map(String::as_str).take_while(|name| !name.starts_with('(')).collect();
        let subject =
            if names.is_empty() { "the code of the settings".to_owned() } else { format!("`{}`", names.join(".")) };
        let message = match (&self.before, &self.after) {
            (before, after) if names.len() < self.key.len() || has_code(before) || has_code(after) => {
                format!("{subject} changed")
            }
            (Value::Null, after) => format!("{subject} is now set to {}", quoted(&spell(after))),
            (before, Value::Null) => format!("{subject} was {} and is no longer set", quoted(&spell(before))),
            (before, after) => {
                let [before, after] = from_first_difference([before, after].map(spell)).map(|text| quoted(&text));
                format!("{subject} changed from {before} to {after}")
            }
        };
        Objection { rule, message, landmarks: names.into_iter().map(str::to_owned).collect() }
    }
}

/// A lone value counts as a list of one.
pub fn items(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(items) => items,
        lone => std::slice::from_ref(lone),
    }
}

/// The entries of a table, and none of anything else.
pub fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// A value as it would be written in an INI file, so that it can move between formats.
pub fn as_ini(value: &Value) -> String {
    match value {
        Value::Array(items) => items.iter().map(as_ini).collect::<Vec<_>>().join(" "),
        Value::String(word) if matches!(word.as_str(), "True" | "False") => word.to_lowercase(),
        Value::String(_) => document::words(value).join(" "),
        other => other.to_string(),
    }
}

fn has_code(value: &Value) -> bool {
    match value {
        Value::Object(object) => config_code::is_code(object) || object.values().any(has_code),
        Value::Array(items) => items.iter().any(has_code),
        _ => false,
    }
}

fn spell(value: &Value) -> String {
    if value.is_string() { document::words(value).join(" ") } else { value.to_string() }
}

/// Leaves out the words that two long texts begin with alike, or they would look the same once they are cut.
fn from_first_difference(texts: [String; 2]) -> [String; 2] {
    let [before, after] = texts.each_ref().map(|text| text.split_inclusive([' ', ',']));
    let shared: Vec<_> = before.zip(after).take_while(|(old, new)| old == new).map(|(word, _)| word.len()).collect();
    let skipped: usize = shared.iter().rev().skip(2).sum();
    if skipped < MOST_SHOWN_CHARACTERS / 2 { texts } else { texts.map(|text| format!("...{}", &text[skipped..])) }
}

fn quoted(text: &str) -> String {
    match text.char_indices().nth(MOST_SHOWN_CHARACTERS) {
        Some((cut, _)) => format!("`{}...`", &text[..cut]),
        None => format!("`{text}`"),
    }
}

/// A finding that is yet to be placed in its file.
pub struct Objection {
    pub rule: &'static Rule,
    pub message: String,
    /// Texts that lead, one after another, to the place in the file.
    pub landmarks: Vec<String>,
}

impl Objection {
    pub fn new(rule: &'static Rule, message: impl Into<String>) -> Self {
        Self { rule, message: message.into(), landmarks: Vec::new() }
    }

    pub fn near(mut self, landmark: impl Into<String>) -> Self {
        self.landmarks.push(landmark.into());
        self
    }
}
