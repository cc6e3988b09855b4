//! From bytes to a tree-sitter tree.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use encoding_rs::Encoding;
use similar::{Algorithm, DiffTag};
use tree_sitter::{InputEdit, ParseOptions, ParseState, Parser, Point, Tree};

use super::Language;
use super::typescript::disambiguated;
use crate::limits;

/// Past this the line diff turns coarse, which only means that less of the first tree is reused.
const DIFF_PATIENCE: Duration = Duration::from_millis(5);

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

pub struct Parsed {
    pub text: String,
    pub tree: Tree,
    /// What the parser was given, where that is not the text itself.
    stand_in: Option<String>,
}

impl Parsed {
    pub fn new(path: &Path, language: Language, bytes: &[u8], earlier: Option<&Self>) -> Option<Self> {
        if bytes.len() as u64 > limits::PARSED_FILE_BYTES {
            return None;
        }
        let text = decode(language, bytes)?;
        let (grammar, stand_in) = match path.extension()?.to_str()? {
            "ts" | "mts" | "cts" => (tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(), Some(disambiguated(&text))),
            "tsx" => (tree_sitter_typescript::LANGUAGE_TSX.into(), Some(disambiguated(&text))),
            _ => (grammar(language), None),
        };
        let input = stand_in.as_ref().unwrap_or(&text);
        let tree = parse(&grammar, input, earlier.map(|earlier| earlier.edited_into(input)).as_ref())?;
        Some(Self { text, tree, stand_in })
    }

    /// The tree, told of each run of lines that differs in `text`.
    fn edited_into(&self, text: &str) -> Tree {
        let input = self.stand_in.as_deref().unwrap_or(&self.text);
        let [old, new] = [input, text].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
        let deadline = Some(Instant::now() + DIFF_PATIENCE);
        let mut tree = self.tree.clone();
        let (mut byte, mut row) = (0, 0);
        for operation in similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, deadline) {
            let (tag, removed, added) = operation.as_tag_tuple();
            let (old_end_byte, old_end_position) = end_of(&old[removed], byte, row);
            let (new_end_byte, new_end_position) = end_of(&new[added], byte, row);
            if tag != DiffTag::Equal {
                let (start_byte, start_position) = (byte, Point::new(row, 0));
                tree.edit(&InputEdit {
                    start_byte,
                    old_end_byte,
                    new_end_byte,
                    start_position,
                    old_end_position,
                    new_end_position,
                });
            }
            (byte, row) = (new_end_byte, new_end_position.row);
        }
        tree
    }
}

fn end_of(lines: &[&str], byte: usize, row: usize) -> (usize, Point) {
    let point = match lines.last() {
        Some(last) if !last.ends_with('\n') => Point::new(row + lines.len() - 1, last.len()),
        _ => Point::new(row + lines.len(), 0),
    };
    (byte + lines.iter().map(|line| line.len()).sum::<usize>(), point)
}

pub fn grammar(language: Language) -> tree_sitter::Language {
    match language {
        Language::Python => tree_sitter_python::LANGUAGE.into(),
        Language::JavaScript => tree_sitter_javascript::LANGUAGE.into(),
        Language::Go => tree_sitter_go::LANGUAGE.into(),
        Language::Rust => tree_sitter_rust::LANGUAGE.into(),
    }
}

/// Gives up on text that takes the parser many times more steps than real code does.
pub fn parse(grammar: &tree_sitter::Language, text: &str, earlier: Option<&Tree>) -> Option<Tree> {
    let mut checkpoints = 0..100 + text.len() / 8;
    let mut progress =
        |_: &ParseState| checkpoints.next().map_or(ControlFlow::Break(()), |_| ControlFlow::Continue(()));
    let options = ParseOptions::new().progress_callback(&mut progress);
    PARSER.with_borrow_mut(|parser| {
        parser.set_language(grammar).ok()?;
        parser.parse_with_options(&mut |at, _| text.as_bytes().get(at..).unwrap_or_default(), earlier, Some(options))
    })
}

/// The text as the language itself reads it, or else code could hide in what only looks like a comment.
fn decode(language: Language, bytes: &[u8]) -> Option<String> {
    let text = match coding_line(bytes).filter(|_| language == Language::Python) {
        Some(label) => python_encoding(label)?.decode(bytes).0,
        None => crate::tree::decode(bytes),
    };
    if matches!(language, Language::Python | Language::JavaScript) && text.contains('\r') {
        let lines: Vec<_> = text.split("\r\n").map(|line| line.replace('\r', "\n")).collect();
        return Some(lines.join("\r\n"));
    }
    Some(text.into_owned())
}

fn coding_line(bytes: &[u8]) -> Option<&str> {
    let comments = bytes.lines().take(2).filter(|line| line.trim_start().starts_with(b"#"));
    comments.flat_map(|line| line.find_iter("coding").map(|at| &line[at + "coding".len()..])).find_map(|rest| {
        let rest = rest.strip_prefix(b":").or(rest.strip_prefix(b"="))?.trim_start();
        let label = rest.split(|byte| !byte.is_ascii_alphanumeric() && !b"-_.".contains(byte)).next()?;
        label.to_str().ok().filter(|label| !label.is_empty())
    })
}

fn python_encoding(label: &str) -> Option<&'static Encoding> {
    [label.to_owned(), label.replace('_', "-"), label.replace(['-', '_'], "")]
        .iter()
        .find_map(|label| Encoding::for_label(label.as_bytes()))
        .filter(|encoding| encoding.is_ascii_compatible())
}
