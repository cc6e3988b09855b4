//! The names that code declares, and those that it takes from around it.

use std::collections::HashSet;

use crate::syntax::{Kind, Language, Node};

pub type Names<'a> = HashSet<&'a str>;

/// Declarations that the neutral model has no kind for. Their first name is what they declare.
const NAMED_ITEMS: [&str; 13] = [
    "type_spec",
    "type_alias",
    "struct_item",
    "enum_item",
    "union_item",
    "type_item",
    "macro_definition",
    "interface_declaration",
    "type_alias_declaration",
    "enum_declaration",
    "function_signature",
    "field_definition",
    "public_field_definition",
];

/// A Rust item without its attributes.
pub fn bare(item: &Node) -> &Node {
    item.children.last().filter(|_| item.is(Kind::Other, "attributed")).unwrap_or(item)
}

/// The names that one statement gives a meaning.
pub fn declared(statement: &Node) -> Vec<&str> {
    let statement = bare(statement);
    match statement.kind {
        Kind::Function | Kind::Class if !statement.text.is_empty() => vec![&statement.text],
        Kind::Assign => statement.children.first().map(in_pattern).unwrap_or_default(),
        Kind::Import => {
            statement.children.iter().filter_map(|binding| Some(binding.children.first()?.text.as_str())).collect()
        }
        Kind::Other if NAMED_ITEMS.contains(&statement.text.as_str()) => {
            let name = statement.children.iter().find(|child| matches!(child.kind, Kind::Name | Kind::Str));
            name.map(|name| name.text.as_str()).into_iter().collect()
        }
        _ => Vec::new(),
    }
}

/// The function that a statement defines, with its name.
pub fn function(statement: &Node) -> Option<(&str, &Node)> {
    match (statement.kind, &statement.children[..]) {
        (Kind::Function, _) => Some((&statement.text, statement)),
        (Kind::Assign, [name, value, ..]) if value.kind == Kind::Function => Some((&name.text, value)),
        _ => None,
    }
}

/// The names that a pattern or parameter binds.
pub fn in_pattern(pattern: &Node) -> Vec<&str> {
    match pattern.kind {
        Kind::Name => vec![&pattern.text],
        Kind::Parameter if !pattern.text.is_empty() => vec![&pattern.text],
        Kind::Pair => pattern.children.last().map(in_pattern).unwrap_or_default(),
        Kind::Member | Kind::Index | Kind::Call => Vec::new(),
        _ => pattern.children.iter().flat_map(in_pattern).collect(),
    }
}

/// Whether an assignment has an operator such as `=` or `+=`, and no word or sign that declares its target.
pub fn is_reassignment(assignment: &Node) -> bool {
    assignment.text.ends_with('=') && assignment.text != ":="
}

/// The names that `node` itself binds, as a statement or as part of one.
fn bound_at(node: &Node, language: Language) -> Vec<&str> {
    match (node.kind, node.text.as_str()) {
        (Kind::Assign, "=") if language == Language::Python => declared(node),
        (Kind::Assign, _) if is_reassignment(node) => Vec::new(),
        (Kind::Parameter, _) => in_pattern(node),
        (Kind::Loop, "for") if node.children.len() > 2 => in_pattern(&node.children[0]),
        (Kind::Other, "as_pattern_target") => in_pattern(node),
        (Kind::Other, "for_in_clause" | "catch_clause" | "let_condition") => {
            node.children.get(1).filter(|pattern| pattern.kind != Kind::Block).map(in_pattern).unwrap_or_default()
        }
        _ => declared(node),
    }
}

/// Every name that is bound anywhere in `nodes`, other than by an import.
pub fn bound<'a>(nodes: impl IntoIterator<Item = &'a Node>, language: Language) -> Names<'a> {
    let nodes = nodes.into_iter().flat_map(Node::walk).filter(|node| node.kind != Kind::Import);
    nodes.flat_map(|node| bound_at(node, language)).collect()
}

/// The names that are bound in `statement`, but not within a function in it.
pub fn bound_outside_functions(statement: &Node, language: Language) -> Names<'_> {
    let has_own_scope = |node: &Node| node.kind == Kind::Function || node.is(Kind::Other, "for_in_clause");
    let nodes = walk_outside(statement, has_own_scope).filter(|node| !has_own_scope(node));
    nodes.flat_map(|node| bound_at(node, language)).collect()
}

/// The names that `statements` declare or take from around them. A macro's is given without its `!`.
pub fn visible<'a>(statements: impl IntoIterator<Item = &'a Node>, language: Language) -> Names<'a> {
    let (mut used, mut local) = (Names::new(), Names::new());
    statements.into_iter().for_each(|statement| gather(statement, language, &mut used, &mut local));
    used.extend(local);
    used.remove("_");
    used
}

fn gather<'a>(node: &'a Node, language: Language, used: &mut Names<'a>, local: &mut Names<'a>) {
    local.extend(bound_at(node, language));
    match (node.kind, &node.children[..]) {
        (Kind::Name, _) => used.extend(first_name(&node.text)),
        (Kind::List | Kind::Map, _) if !matches!(&*node.text, "list" | "tuple" | "set") => {
            used.extend(first_name(&node.text))
        }
        (Kind::Call, parts) if language == Language::Python => {
            // The keyword of an argument is no use of that name.
            let values =
                parts.iter().map(|part| part.children.last().filter(|_| part.kind == Kind::Pair).unwrap_or(part));
            return values.for_each(|value| gather(value, language, used, local));
        }
        (Kind::Function | Kind::Class, children) => {
            let (mut inner_used, mut inner_local) = (Names::new(), Names::new());
            children.iter().for_each(|child| gather(child, language, &mut inner_used, &mut inner_local));
            // The members of a Python class are not in scope in its methods.
            let hides = node.kind == Kind::Function || language == Language::Rust;
            return used.extend(inner_used.into_iter().filter(|name| !hides || !inner_local.contains(name)));
        }
        _ => {}
    }
    node.children.iter().for_each(|child| gather(child, language, used, local));
}

/// `cart` for the macro `cart.total!`, and for the type of the literal `[]*cart.Line{}`.
fn first_name(text: &str) -> Option<&str> {
    text.split(['.', '!', '[', ']', '*', '(', '{']).find(|word| !word.is_empty())
}

/// The texts of all nodes of some kinds.
pub fn texts<'a>(root: &'a Node, kinds: &[Kind]) -> Names<'a> {
    root.walk().filter(|node| kinds.contains(&node.kind)).map(|node| node.text.as_str()).collect()
}

/// What a chain of members, indexes and calls starts from.
pub fn root_of(node: &Node) -> &Node {
    let is_link = matches!(node.kind, Kind::Member | Kind::Index | Kind::Call)
        || node.kind == Kind::Other && matches!(node.text.as_str(), "as_expression" | "non_null_expression");
    node.children.first().filter(|_| is_link).map_or(node, root_of)
}

/// `root` and all below it, but for what is inside the nodes that `is_apart` picks.
pub fn walk_outside(root: &Node, is_apart: impl Fn(&Node) -> bool) -> impl Iterator<Item = &Node> {
    let mut pending = vec![root];
    std::iter::from_fn(move || {
        let node = pending.pop()?;
        if !is_apart(node) {
            pending.extend(&node.children);
        }
        Some(node)
    })
}
