//! One grammar node whose children are already lowered.
//!
//! A language takes the children that it has a place for. Whatever it leaves is added to the node that it builds, so
//! nothing is lost by oversight: a token goes only when it is punctuation or is dropped by name.

use std::ops::Range;

use compact_str::CompactString;

use super::Asides;
use crate::syntax::{Kind, Node};

/// Tokens that say nothing which the shape of the tree does not.
const PUNCTUATION: [&str; 10] = [",", ";", "(", ")", "[", "]", "{", "}", "\n", "\0"];
/// The text of a node that only carries several statements, or none, up to their block.
const SEVERAL: &str = "(several)";
/// Keeps a long run of imports from taking quadratic time.
const MOST_JOINED: usize = 100;

pub struct Part<'t> {
    pub grammar: &'t str,
    pub field: Option<&'t str>,
    /// With any parentheses and semicolon.
    pub span: Range<usize>,
    pub line: u32,
    /// `None` for a bare token.
    pub node: Option<Node>,
    pub taken: bool,
}

impl Part<'_> {
    pub fn take(&mut self) -> Node {
        self.taken = true;
        self.node
            .take()
            .unwrap_or_else(|| Node::new(Kind::Other, self.grammar, Vec::new(), self.span.clone(), self.line))
    }

    pub fn is_significant(&self) -> bool {
        !self.taken && (self.node.is_some() || !PUNCTUATION.contains(&self.grammar))
    }
}

pub struct Raw<'a, 't> {
    pub grammar: &'t str,
    pub parent: &'t str,
    pub field: Option<&'t str>,
    pub span: Range<usize>,
    pub line: u32,
    pub text: &'t str,
    pub parts: &'a mut [Part<'t>],
    pub asides: &'a mut Asides,
}

impl<'t> Raw<'_, 't> {
    pub fn source(&self) -> &'t str {
        &self.text[self.span.clone()]
    }

    pub fn has(&self, grammar: &str) -> bool {
        self.parts.iter().any(|part| part.grammar == grammar)
    }

    pub fn take(&mut self, field: &str) -> Option<Node> {
        self.parts.iter_mut().find(|part| !part.taken && part.field == Some(field)).map(Part::take)
    }

    pub fn take_kind(&mut self, grammar: &str) -> Option<Node> {
        self.parts.iter_mut().find(|part| !part.taken && part.grammar == grammar).map(Part::take)
    }

    pub fn take_all(&mut self, wanted: impl Fn(&Part) -> bool) -> Vec<Node> {
        self.parts.iter_mut().filter(|part| part.is_significant() && wanted(part)).map(Part::take).collect()
    }

    pub fn take_text(&mut self, field: &str) -> CompactString {
        self.take(field).map(|node| node.text).unwrap_or_default()
    }

    /// A type, wrapped so that it cannot pass for a value.
    pub fn take_type(&mut self, field: &str) -> Option<Node> {
        Some(self.take(field)?.inside(Kind::Other, "type"))
    }

    /// A body or branch as a block.
    pub fn take_block(&mut self, field: &str) -> Node {
        self.take(field).map_or_else(|| self.leaf(Kind::Block, ""), into_block)
    }

    /// Drops the tokens that the node's kind already implies.
    pub fn without(&mut self, tokens: &[&str]) -> &mut Self {
        for part in self.parts.iter_mut().filter(|part| part.node.is_none() && tokens.contains(&part.grammar)) {
            part.taken = true;
        }
        self
    }

    pub fn rest(&mut self) -> Vec<Node> {
        self.take_all(|_| true)
    }

    pub fn node(&self, kind: Kind, text: impl Into<CompactString>, children: Vec<Node>) -> Node {
        Node::new(kind, text, children, self.span.clone(), self.line)
    }

    pub fn leaf(&self, kind: Kind, text: impl Into<CompactString>) -> Node {
        self.node(kind, text, Vec::new())
    }

    /// A node of the children `first`, then all that is left.
    pub fn build(&mut self, kind: Kind, text: impl Into<CompactString>, first: impl IntoIterator<Item = Node>) -> Node {
        let mut children: Vec<_> = first.into_iter().collect();
        children.extend(self.parts.iter_mut().filter(|part| part.is_significant()).map(Part::take).flat_map(spliced));
        self.node(kind, text, children)
    }

    /// A node of all that is left.
    pub fn all(&mut self, kind: Kind, text: impl Into<CompactString>) -> Node {
        self.build(kind, text, [])
    }

    /// A node whose text is its `operator` field.
    pub fn operation(&mut self, kind: Kind) -> Node {
        let operator = self.take_text("operator");
        self.all(kind, operator)
    }

    /// As `operation`, with a minus sign folded into a number.
    pub fn unary(&mut self, operator: &str) -> Node {
        let mut node = self.all(Kind::Unary, operator);
        match &mut node.children[..] {
            [number] if operator == "-" && number.kind == Kind::Number && !number.text.starts_with('-') => {
                self.node(Kind::Number, format!("-{}", number.text), std::mem::take(&mut number.children))
            }
            _ => node,
        }
    }

    /// The node as the grammar has it.
    pub fn other(&mut self) -> Node {
        if self.parts.is_empty() { self.leaf(Kind::Other, self.source()) } else { self.all(Kind::Other, self.grammar) }
    }

    /// As `other`, punctuation included.
    pub fn tokens(&mut self) -> Node {
        let mut tokens: Vec<_> = self.parts.iter_mut().filter(|part| !part.taken).map(Part::take).collect();
        if self.parts.is_empty() {
            tokens.push(self.leaf(Kind::Other, self.source()));
        }
        self.node(Kind::Other, self.grammar, tokens)
    }

    /// The one child of a node that adds nothing to it, such as parentheses.
    pub fn unwrapped(&mut self) -> Node {
        let mut significant = self.parts.iter_mut().filter(|part| part.is_significant());
        match (significant.next(), significant.next()) {
            (Some(only), None) => only.take(),
            _ => self.other(),
        }
    }

    /// Statements to be spliced into the block around them.
    pub fn several(&self, statements: Vec<Node>) -> Node {
        self.node(Kind::Other, SEVERAL, statements)
    }

    /// A block of all that is left, and of the pragmas within it.
    pub fn block(&mut self) -> Node {
        self.block_with(|statements| statements)
    }

    pub fn block_with(&mut self, arrange: impl FnOnce(Vec<Node>) -> Vec<Node>) -> Node {
        let mut significant = self.parts.iter().filter(|part| part.is_significant());
        let inside = self.parts.last().filter(|last| last.grammar == "}").map_or(self.span.end, |last| last.span.start);
        let (span, line) = match (significant.next(), significant.next_back()) {
            (Some(first), last) => (first.span.start..last.unwrap_or(first).span.end, first.line),
            _ => (inside..inside, self.line),
        };
        let mut statements = arrange(self.rest().into_iter().flat_map(spliced).collect());
        if self.grammar == "block" {
            statements = with_imports_joined(statements);
        }
        let from = if self.parent.is_empty() { 0 } else { self.span.start };
        let outside = self.asides.pragmas.partition_point(|pragma| pragma.span.start < from);
        if outside < self.asides.pragmas.len() {
            statements.extend(self.asides.pragmas.drain(outside..));
            statements.sort_by_key(|statement| statement.span.end);
        }
        Node::new(Kind::Block, "", statements, span, line)
    }

    /// A call of `callee` with the children of the `arguments` field.
    pub fn call(&mut self, text: &str, callee: Node) -> Node {
        let arguments = self.take("arguments").map(|list| list.children).unwrap_or_default();
        self.build(Kind::Call, text, std::iter::once(callee).chain(arguments))
    }

    /// A function with the `name` and `parameters` fields.
    pub fn function(&mut self, decorators: Vec<Node>, body: Node) -> Node {
        let name = self.take_text("name");
        let parameters =
            self.take("parameters").or_else(|| Some(parameter(self.take("parameter")?).inside(Kind::Parameters, "")));
        let parameters = parameters.unwrap_or_else(|| self.leaf(Kind::Parameters, ""));
        self.build(Kind::Function, name, [self.node(Kind::Decorators, "", decorators), parameters, body])
    }

    pub fn class(&mut self, name: CompactString, decorators: Vec<Node>, bases: Vec<Node>) -> Node {
        let head = [
            self.node(Kind::Decorators, "", decorators),
            self.node(Kind::List, "list", bases),
            self.take_block("body"),
        ];
        self.build(Kind::Class, name, head)
    }

    pub fn parameters(&mut self) -> Node {
        let parameters = self.rest().into_iter().flat_map(spliced).map(parameter).collect();
        self.node(Kind::Parameters, "", parameters)
    }

    /// A parameter that binds `pattern`, with all that is left.
    pub fn parameter(&mut self, pattern: Node) -> Node {
        let kind = self.take_type("type");
        let (name, pattern) =
            if pattern.kind == Kind::Name { (pattern.text, None) } else { ("".into(), Some(pattern)) };
        self.build(Kind::Parameter, name, pattern.into_iter().chain(kind))
    }

    /// An `if` with the `condition`, `consequence` and `alternative` fields.
    pub fn branch(&mut self) -> Option<Node> {
        let head = [self.take("condition")?, self.take_block("consequence")];
        let otherwise = self.take("alternative").map(into_block);
        Some(self.without(&["if", "else"]).build(Kind::If, "", head.into_iter().chain(otherwise)))
    }

    /// An import of `bindings`, whose order means nothing.
    pub fn import(&self, bindings: Vec<Node>) -> Node {
        import(&self.leaf(Kind::Import, ""), bindings)
    }
}

pub fn import(at: &Node, mut bindings: Vec<Node>) -> Node {
    bindings.sort_by(|a, b| a.children.iter().map(|word| &word.text).cmp(b.children.iter().map(|word| &word.text)));
    at.recast(Kind::Import, "", bindings)
}

/// Formatters sort and merge the imports in a function too. Of two that bind one name the later wins, so those stay apart.
fn with_imports_joined(statements: Vec<Node>) -> Vec<Node> {
    let mut joined: Vec<Node> = Vec::with_capacity(statements.len());
    for mut statement in statements {
        let rebinds = |earlier: &Node| {
            let local = |binding: &Node| binding.children[0].meaning;
            statement.children.iter().any(|new| earlier.children.iter().any(|old| local(old) == local(new)))
        };
        let joins = |earlier: &mut Node| {
            [earlier.kind, statement.kind] == [Kind::Import; 2]
                && earlier.children.len() < MOST_JOINED
                && !rebinds(earlier)
        };
        if let Some(mut earlier) = joined.pop_if(joins) {
            earlier.span.end = statement.span.end;
            statement.children.append(&mut earlier.children);
            statement = import(&earlier, statement.children);
        }
        joined.push(statement);
    }
    joined
}

fn parameter(node: Node) -> Node {
    match node.kind {
        Kind::Parameter => node,
        Kind::Name => node.recast(Kind::Parameter, node.text.clone(), Vec::new()),
        _ => node.inside(Kind::Parameter, ""),
    }
}

pub fn spliced(node: Node) -> impl Iterator<Item = Node> {
    let (one, several) = if node.is(Kind::Other, SEVERAL) { (None, node.children) } else { (Some(node), Vec::new()) };
    one.into_iter().chain(several)
}

pub fn into_block(node: Node) -> Node {
    if node.is(Kind::Block, "") {
        return node;
    }
    let (span, line) = (node.span.clone(), node.line);
    Node::new(Kind::Block, "", spliced(node).collect(), span, line)
}

/// An expression as the body of a function.
pub fn returning(expression: Node) -> Node {
    into_block(expression.inside(Kind::Return, ""))
}
