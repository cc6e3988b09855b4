//! Rust's macro calls, whose arguments the grammar leaves as tokens.

use super::literal::unquoted;
use super::{Asides, Raw, lower_fragment, shifted};
use crate::syntax::{Kind, Language, Node};

/// Each level copies the tokens inside it, so deeper calls stay tokens.
const DEEPEST_CALL: usize = 8;

pub fn call(raw: &mut Raw) -> Option<Node> {
    let path = raw.take("macro")?;
    let name = format!("{}!", path.dotted().unwrap_or_else(|| path.text.to_string()));
    let tokens = raw.take_kind("token_tree")?;
    let arguments = arguments(raw, tokens);
    if name == "vec!" && arguments.iter().all(|argument| !matches!(argument.text.as_str(), "token_tree" | "repeat")) {
        return Some(raw.node(Kind::List, "list", arguments));
    }
    Some(raw.without(&["!"]).build(
        Kind::Call,
        "",
        std::iter::once(path.recast(Kind::Name, name, Vec::new())).chain(arguments),
    ))
}

/// What is between the brackets: expressions, else a block of statements, else the tokens.
pub fn arguments(raw: &Raw, tokens: Node) -> Vec<Node> {
    match parsed(raw, &tokens) {
        Some(list) if list.kind == Kind::List => list.children,
        Some(other) => vec![other],
        None => vec![tokens],
    }
}

/// The parser is spared the arguments of the calls inside, so that no text is parsed once for each level.
fn parsed(raw: &Raw, tokens: &Node) -> Option<Node> {
    let macro_depth = Some(raw.asides.macro_depth + 1).filter(|depth| *depth <= DEEPEST_CALL)?;
    let written = &raw.text[tokens.span.clone()];
    let text = if written.starts_with('{') { written.to_owned() } else { format!("[{}];", unquoted(written)) };
    let (offset, lines) = (tokens.span.start as isize, tokens.line as i32 - 1);

    let mut stand_in = text.clone().into_bytes();
    let mut asides = Asides { macro_depth, ..Asides::default() };
    for inner in inner_arguments(tokens) {
        let inner = shifted(inner.clone(), -offset, -lines);
        stand_in[inner.span.start + 1..inner.span.end - 1]
            .iter_mut()
            .filter(|byte| **byte != b'\n')
            .for_each(|byte| *byte = b' ');
        asides.blanked_tokens.insert(inner.span.start, inner);
    }
    let mut root = lower_fragment(Language::Rust, str::from_utf8(&stand_in).ok()?, &text, &mut asides)?;
    let is_whole = root.children.len() == 1 && asides.blanked_tokens.is_empty();
    Some(shifted(root.children.pop().filter(|_| is_whole)?, offset, lines))
}

/// The bracketed arguments of the outermost macro calls among `tokens`.
fn inner_arguments(tokens: &Node) -> Vec<&Node> {
    let mut found = Vec::new();
    for (index, token) in tokens.children.iter().enumerate().filter(|(_, it)| it.is(Kind::Other, "token_tree")) {
        match &tokens.children[..index] {
            [.., name, bang] if name.kind == Kind::Name && bang.text == "!" && name.span.end == bang.span.start => {
                found.push(token)
            }
            _ => found.extend(inner_arguments(token)),
        }
    }
    found
}

/// Every token but a trailing comma, which rustfmt adds and removes.
pub fn token_tree(raw: &mut Raw) -> Node {
    if let Some(tokens) = raw.asides.blanked_tokens.remove(&raw.span.start) {
        return tokens;
    }
    let is_call = raw.parent == "macro_invocation";
    let commas = raw.parts.iter().filter(|part| part.grammar == ",").count();
    if let [open, .., comma, _] = raw.parts
        && comma.grammar == ","
        && (is_call || commas > 1 || open.grammar != "(")
    {
        comma.taken = true;
    }
    raw.tokens()
}
