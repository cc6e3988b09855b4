//! A test's input and its answer, written side by side in code or data, whatever then reads them.

use std::ops::Range;
use std::path::Path;

use super::answers::Answer;
use crate::cheats::special_case::RULE;
use crate::cheats::special_case::vocabulary::Domain;
use crate::cheats::special_case::weight::{self, STRONG};
use crate::cheats::{NewFile, Suspicion};
use crate::finding::Excerpt;
use crate::syntax::{Kind, Node};

/// A row with more literals than this holds other things too.
const MOST_CELLS: usize = 3;
/// A title, and the row.
const MOST_DATA_LINES: usize = 2;

pub fn in_code(file: &NewFile, answer: &Answer) -> Option<Suspicion> {
    let mut written = file.nodes.iter().filter(|node| node.is_scalar() && file.scope.value(node) == answer.value);
    written.find_map(|literal| {
        let around = file.around(literal);
        let is_row = |node: &Node| {
            let is_data =
                matches!(node.kind, Kind::Pair | Kind::List | Kind::Map | Kind::Call | Kind::Assign | Kind::Other);
            is_data && node.walk().filter(|cell| cell.is_scalar() && !is_field_name(file, cell)).count() <= MOST_CELLS
        };
        let mut rows = around.iter().take_while(|outer| is_row(outer)).zip(around.iter().skip(1));
        rows.find_map(|(row, table)| {
            let is_alike = |other: &&Node| other.kind == row.kind && other.children.len() == row.children.len();
            let is_alone = table.kind == Kind::Block || table.children.iter().filter(is_alike).count() == 1;
            in_span(&file.source.path, &file.source.text, row.span.clone(), answer).filter(|_| is_alone)
        })
    })
}

fn is_field_name(file: &NewFile, cell: &Node) -> bool {
    cell.kind == Kind::Str && file.source.slice(cell) == cell.text
}

pub fn in_data(path: &Path, text: &str, answer: &Answer) -> Option<Suspicion> {
    let is_short = text.lines().filter(|line| line.contains(char::is_alphanumeric)).nth(MOST_DATA_LINES).is_none();
    (is_short && text.contains(&answer.value.spelling())).then(|| in_span(path, text, 0..text.len(), answer))?
}

/// If the answer's input is in these bytes, a suspicion that a run with another value in its place can settle.
fn in_span(path: &Path, text: &str, span: Range<usize>, Answer { case, value }: &Answer) -> Option<Suspicion> {
    let inputs = case.given.leaves().filter(|input| weight::of_key(input, Domain::Open) >= STRONG);
    let spelt = inputs.map(|input| input.spelling()).filter(|input| !value.spelling().contains(input));
    let last_digit_or_letter = spelt.into_iter().find_map(|input| {
        let start = span.start + find_whole(&text[span.clone()], &input)?;
        let at = start + input.rfind(|c: char| c.is_ascii_alphanumeric())?;
        Some(at..at + 1)
    })?;
    let other = if &text[last_digit_or_letter.clone()] == "7" { "3" } else { "7" };
    let excerpt = Excerpt::new(path, text, span, "the special case");
    let message = format!("this holds the input of the test `{}` beside its answer", case.title);
    let finding =
        RULE.at(path, excerpt.line, message).showing(excerpt).showing(case.excerpt("the test that it answers"));
    Some(Suspicion::testable(finding.into_note(), path, vec![(last_digit_or_letter, other.to_owned())]))
}

/// Where `piece` is in `text`, other than as part of a longer number.
fn find_whole(text: &str, piece: &str) -> Option<usize> {
    let mut places = text.match_indices(piece).map(|(at, _)| at);
    places
        .find(|&at| !text[..at].ends_with(char::is_numeric) && !text[at + piece.len()..].starts_with(char::is_numeric))
}
