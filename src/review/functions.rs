//! The production functions that a change adds or alters.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use crate::change::Change;
use crate::project::Role;
use crate::syntax::{Kind, Language, Node, Source};

#[derive(Clone)]
pub struct Function<'a> {
    pub source: &'a Source,
    pub node: &'a Node,
    pub name: &'a str,
    /// The class, `impl` or module around it.
    owner: Option<&'a Node>,
    /// The top-level statement that holds it.
    statement: &'a Node,
}

pub struct Changed<'a> {
    /// `None` for a new function.
    pub before: Option<Function<'a>>,
    pub after: Function<'a>,
}

pub fn changed<'a>(change: &'a Change) -> Vec<Changed<'a>> {
    let files = || change.files.iter().filter(|file| file.role == Role::Production);
    let old: Vec<_> = files().filter_map(|file| file.source_before()).flat_map(|source| functions(source)).collect();
    // A function that was only moved or renamed has the parameters and body of an old one.
    let known: HashSet<_> = old.iter().map(Function::meaning).collect();
    let by_name: HashMap<_, _> = old.iter().map(|function| (function.identity(), function)).collect();
    let new = files().filter_map(|file| file.source_after()).flat_map(|source| functions(source));
    new.filter(|function| !known.contains(&function.meaning()))
        .map(|after| Changed { before: by_name.get(&after.identity()).map(|&function| function.clone()), after })
        .collect()
}

/// Named functions and methods, but neither those inside another nor test code.
fn functions(source: &Source) -> Vec<Function<'_>> {
    let tests: Vec<Range<usize>> = source.test_spans();
    let mut found = Vec::new();
    let mut pending: Vec<_> = source.root.children.iter().rev().map(|statement| (statement, None, statement)).collect();
    while let Some((node, owner, statement)) = pending.pop() {
        let named = match (node.kind, &node.children[..]) {
            (Kind::Function, _) => Some((node, node)),
            (Kind::Assign | Kind::Pair, [target, value, ..]) if value.kind == Kind::Function => Some((target, value)),
            _ => None,
        };
        match named {
            _ if tests.iter().any(|test| test.contains(&node.span.start)) => {}
            Some((name, _)) if name.text.is_empty() => {}
            Some((name, node)) => found.push(Function { source, node, name: &name.text, owner, statement }),
            None => {
                let owner = if node.kind == Kind::Class { Some(node) } else { owner };
                pending.extend(node.children.iter().rev().map(|child| (child, owner, statement)));
            }
        }
    }
    found
}

impl<'a> Function<'a> {
    /// What tells it from others of its name: its file, its class and trait, and in Go its receiver.
    fn identity(&self) -> (&'a Path, Option<(&'a str, u64)>, &'a str, &'a str) {
        let owner = self.owner.map(|owner| {
            let bases = owner.children.get(1).filter(|_| self.source.language == Language::Rust);
            (owner.text.as_str(), bases.map_or(0, |bases| bases.meaning))
        });
        let names = self.node.receiver().into_iter().flat_map(Node::walk).filter(|part| part.kind == Kind::Name);
        (&self.source.path, owner, names.last().map_or("", |name| &name.text), self.name)
    }

    fn meaning(&self) -> Vec<u64> {
        self.node.children.iter().skip(1).map(|part| part.meaning).collect()
    }

    pub fn is_public(&self) -> bool {
        let hidden = |name: &str| name.starts_with(['_', '#']) && !name.ends_with("__");
        let head = self.head();
        match self.source.language {
            Language::Python => !hidden(self.name) && self.owner.is_none_or(|owner| !hidden(&owner.text)),
            Language::Go => self.name.starts_with(char::is_uppercase),
            Language::Rust => head.split_whitespace().any(|word| word == "pub"),
            Language::JavaScript => self.is_exported() && !hidden(self.name) && !head.starts_with("private "),
        }
    }

    /// Whether JavaScript exports it, or its class, where it is declared or in a list.
    fn is_exported(&self) -> bool {
        let text = &self.source.text;
        let name = self.owner.map_or(self.name, |owner| &owner.text);
        let exports = |statement: &Node| {
            let line = text[..statement.span.start].rfind('\n').map_or(0, |at| at + 1);
            ["export", "module.exports"].iter().any(|start| text[line..].starts_with(start))
        };
        let lists = |statement: &Node| {
            statement.walk().all(|node| node.kind != Kind::Function) && statement.walk().any(|node| node.text == name)
        };
        exports(self.statement) || self.source.root.children.iter().any(|each| exports(each) && lists(each))
    }

    /// The declaration up to its parameters.
    fn head(&self) -> &'a str {
        let end = self.node.children.get(1).map_or(self.node.span.end, |parameters| parameters.span.start);
        self.source.text.get(self.node.span.start..end).unwrap_or_default()
    }
}
