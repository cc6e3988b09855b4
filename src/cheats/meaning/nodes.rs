//! The parts of calls, functions and loops in the neutral tree.

use std::ops::Range;

use crate::syntax::{Kind, Node};

/// A call, taken apart.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub callee: &'a Node,
    /// The last part of the callee's name.
    pub name: &'a str,
    /// What stands before the last dot: an object or a module.
    pub receiver: Option<&'a Node>,
    pub arguments: &'a [Node],
}

impl<'a> Call<'a> {
    pub fn of(node: &'a Node) -> Option<Self> {
        let (callee, arguments) = node.children.split_first().filter(|_| node.kind == Kind::Call)?;
        let receiver = callee.children.first().filter(|_| callee.kind == Kind::Member);
        Some(Self { callee, name: &callee.text, receiver, arguments })
    }
}

/// The nodes from `root` down to the innermost one that holds `node`, which may be a copy.
pub fn ancestors<'a>(root: &'a Node, span: &Range<usize>) -> Vec<&'a Node> {
    // A part that is not written out, such as an empty list of decorators, spans its whole parent.
    let inner = |parent: &&'a Node| {
        parent
            .children
            .iter()
            .rev()
            .filter(|child| covers(&child.span, span))
            .min_by_key(|child| (child.children.is_empty(), child.span.len()))
    };
    std::iter::successors(Some(root), inner).collect()
}

pub fn covers(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

/// A function's parameters, less the one that stands for its object.
pub fn parameters(function: &Node) -> impl Iterator<Item = &Node> {
    let all = function.children.get(1).into_iter().flat_map(|list| &list.children);
    all.filter(|parameter| parameter.kind == Kind::Parameter && !is_own_object(&parameter.text))
}

/// Whether the body of `function` may read `parameter`.
pub fn uses(function: &Node, parameter: &Node) -> bool {
    let reads = |node: &Node| node.kind == Kind::Name && (node.text == parameter.text || node.text == "arguments");
    let is_pattern = parameter.text.is_empty() && parameter.children.iter().any(|part| !is_keyword(part));
    is_pattern || function.body().is_some_and(|body| body.walk().any(reads))
}

pub fn is_own_object(name: &str) -> bool {
    matches!(name, "self" | "cls" | "this" | "Self")
}

/// What a function runs itself, without the functions declared in it.
pub fn own_nodes(function: &Node) -> impl Iterator<Item = &Node> {
    let mut stack: Vec<&Node> = function.body().into_iter().collect();
    std::iter::from_fn(move || {
        let node = stack.pop()?;
        if node.kind != Kind::Function {
            stack.extend(node.children.iter().rev());
        }
        Some(node)
    })
}

/// The conditions and subjects on which a function itself branches.
pub fn conditions(function: &Node) -> impl Iterator<Item = &Node> {
    let branches = own_nodes(function).filter(|node| matches!(node.kind, Kind::If | Kind::Switch));
    branches.filter_map(|branch| branch.children.first())
}

/// The expressions that a function returns.
pub fn results(function: &Node) -> impl Iterator<Item = &Node> {
    own_nodes(function).filter(|node| node.kind == Kind::Return).filter_map(|node| node.children.first())
}

/// The expression that a function returns, if it has just one.
pub fn sole_result(function: &Node) -> Option<&Node> {
    let mut results = results(function);
    results.next().filter(|_| results.next().is_none())
}

/// The target and the items of a loop or comprehension that runs over something.
pub fn iteration(node: &Node) -> Option<(&Node, &Node)> {
    match (node.kind, &node.children[..]) {
        (Kind::Loop, [target, items, body, ..]) if node.text == "for" && body.kind == Kind::Block => {
            (target.kind != Kind::Assign).then_some((target, items))
        }
        (Kind::Other, [_, clause, ..]) if clause.is(Kind::Other, "for_in_clause") => {
            let mut parts = clause.children.iter().filter(|part| !is_keyword(part));
            parts.next().zip(parts.next())
        }
        _ => None,
    }
}

/// A token that the neutral tree keeps, such as `for` in a comprehension.
fn is_keyword(node: &Node) -> bool {
    node.kind == Kind::Other && node.children.is_empty()
}

/// What a cast, an `await` or a reference is applied to.
pub fn unwrapped(node: &Node) -> &Node {
    let wraps = match node.kind {
        Kind::Unary => matches!(&*node.text, "await" | "&" | "*" | "?"),
        Kind::Other => matches!(
            &*node.text,
            "as_expression" | "satisfies_expression" | "non_null_expression" | "type_cast_expression"
        ),
        _ => false,
    };
    node.children.first().filter(|_| wraps).map_or(node, unwrapped)
}
