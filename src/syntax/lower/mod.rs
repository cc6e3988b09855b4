//! Walks a tree-sitter tree from the leaves up, handing each node to its language's file.

mod go;
mod javascript;
mod javascript_module;
mod jsx;
mod literal;
mod python;
mod python_string;
mod raw;
mod rust;
mod rust_macro;

use std::collections::HashMap;
use std::ops::Range;

use tree_sitter::Tree;

use super::{Kind, Language, Node, parse};
use crate::limits;
use raw::{Part, Raw};

/// More unparsed places than this, or a longer one, and the file counts as broken.
const MOST_GAPS: usize = 200;
const LONGEST_GAP: usize = 400;
/// A grammar spends several levels on what is one level in the neutral tree.
const DEEPEST_GRAMMAR_TREE: usize = 4 * limits::NESTING;

/// What a file holds beside its tree.
#[derive(Default)]
pub struct Asides {
    pub comments: Vec<Range<usize>>,
    /// Python's docstrings, quotes included.
    pub docstrings: Vec<Range<usize>>,
    pub gaps: usize,
    /// Those that no block has taken in yet.
    pragmas: Vec<Node>,
    /// How many macro calls deep the walk is.
    macro_depth: usize,
    /// The arguments of macros that the parser was not given, by where they start.
    blanked_tokens: HashMap<usize, Node>,
}

pub fn file(language: Language, tree: &Tree, text: &str) -> Option<(Node, Asides)> {
    let mut asides = Asides::default();
    let root = walk(language, tree, text, &mut asides)?;
    (root.kind == Kind::Block).then_some((root, asides))
}

/// Lowers code from inside a file, such as a doctest, which starts at the byte `offset` on `line`.
pub fn fragment(language: Language, text: &str, offset: usize, line: u32) -> Option<Node> {
    let root = lower_fragment(language, text, text, &mut Asides::default())?;
    Some(shifted(root, offset as isize, line as i32 - 1))
}

/// The parser is given `stand_in`, which has every token that matters to it where `text` has.
fn lower_fragment(language: Language, stand_in: &str, text: &str, asides: &mut Asides) -> Option<Node> {
    let tree = parse::parse(&parse::grammar(language), stand_in, None).filter(|tree| !tree.root_node().has_error())?;
    walk(language, &tree, text, asides)
}

fn shifted(mut root: Node, bytes: isize, lines: i32) -> Node {
    let mut pending = vec![&mut root];
    while let Some(node) = pending.pop() {
        node.span = node.span.start.saturating_add_signed(bytes)..node.span.end.saturating_add_signed(bytes);
        node.line = node.line.saturating_add_signed(lines);
        pending.extend(&mut node.children);
    }
    root
}

fn walk(language: Language, tree: &Tree, text: &str, asides: &mut Asides) -> Option<Node> {
    let lower = match language {
        Language::Python => python::lower,
        Language::JavaScript => javascript::lower,
        Language::Go => go::lower,
        Language::Rust => rust::lower,
    };
    let mut cursor = tree.walk();
    let mut parts: Vec<Part> = Vec::new();
    // Each node that the cursor is inside, with the index of its first part.
    let mut open: Vec<(&str, usize)> = Vec::new();
    loop {
        let grammar = cursor.node().kind();
        open.push((grammar, parts.len()));
        if open.len() > DEEPEST_GRAMMAR_TREE {
            return None;
        }
        if !grammar.ends_with("comment") && cursor.goto_first_child() {
            continue;
        }
        loop {
            let (grammar, first) = open.pop()?;
            let node = cursor.node();
            let (span, field) = (node.byte_range(), cursor.field_name());
            let line = node.start_position().row as u32 + 1;
            if node.is_error() || node.is_missing() {
                asides.gaps += 1;
                let is_broken = language == Language::Python || open.len() < 2 || matches!(grammar, ")" | "]" | "}");
                if is_broken || asides.gaps > MOST_GAPS || span.len() > LONGEST_GAP {
                    return None;
                }
            }
            if !node.is_named() {
                parts.truncate(first);
                parts.push(Part { grammar, field, span, line, node: None, taken: false });
            } else if grammar.ends_with("comment") {
                asides.note_comment(language, text, span, line);
            } else if grammar != "line_continuation" {
                let parent = open.last().map_or("", |(parent, _)| parent);
                let mut raw =
                    Raw { grammar, parent, field, span: span.clone(), line, text, parts: &mut parts[first..], asides };
                let lowered = if node.is_error() { Some(raw.tokens()) } else { lower(&mut raw) };
                let lowered = lowered.filter(|lowered| lowered.height <= limits::NESTING)?;
                if open.is_empty() {
                    return Some(lowered);
                }
                parts.truncate(first);
                // An unparsed run may come anywhere, so it must not pass for the field that it precedes.
                let field = field.filter(|_| !node.is_error());
                parts.push(Part { grammar, field, span, line, node: Some(lowered), taken: false });
            }
            if cursor.goto_next_sibling() {
                break;
            }
            cursor.goto_parent();
        }
    }
}

impl Asides {
    fn note_comment(&mut self, language: Language, text: &str, span: Range<usize>, line: u32) {
        let pragma = match language {
            Language::JavaScript => javascript::pragma(&text[span.clone()]),
            Language::Go => go::pragma(&text[span.clone()]),
            Language::Python | Language::Rust => None,
        };
        self.pragmas.extend(pragma.map(|pragma| Node::new(Kind::Pragma, pragma, Vec::new(), span.clone(), line)));
        self.comments.push(span);
    }
}
