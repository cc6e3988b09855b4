//! One refused edit, and how it is shown.

use std::fmt::Write;
use std::ops::Range;
use std::path::Path;
use std::time::{Duration, Instant};

use similar::{Algorithm, ChangeTag};

use crate::finding::{Excerpt, Finding, Rule};
use crate::syntax::{Node, Source};

const CONTEXT_LINES: usize = 2;
const MOST_DIFF_LINES: usize = 80;
const MOST_LINE_BYTES: usize = 400;
/// Past this the diff is longer than it need be, but still right.
const DIFF_PATIENCE: Duration = Duration::from_millis(100);

pub struct Objection {
    pub rule: &'static Rule,
    pub message: String,
    /// The bytes concerned, in each version of the file.
    pub before: Option<Range<usize>>,
    pub after: Option<Range<usize>>,
}

impl Objection {
    pub fn new(rule: &'static Rule, message: impl Into<String>) -> Self {
        Self { rule, message: message.into(), before: None, after: None }
    }

    pub fn was(self, node: &Node) -> Self {
        Self { before: Some(node.span.clone()), ..self }
    }

    pub fn now(self, node: &Node) -> Self {
        Self { after: Some(node.span.clone()), ..self }
    }

    /// About all of each version that there is.
    pub fn throughout(self, before: Option<&str>, after: Option<&str>) -> Self {
        Self { before: before.map(|text| 0..text.len()), after: after.map(|text| 0..text.len()), ..self }
    }

    pub fn finding(self, path: &Path, before: &str, after: &str) -> Finding {
        let (old, new) = (Lines::of(before, self.before.clone()), Lines::of(after, self.after.clone()));
        let shown = match (self.after, self.before) {
            (Some(span), _) => Some((after, new.changed_part(&old, span), "now")),
            (None, span) => span.map(|span| (before, span, "before the change")),
        };
        let Some((text, span, label)) = shown else { return self.rule.at(path, 1, self.message) };
        let line = text[..text.floor_char_boundary(span.start)].matches('\n').count() as u32 + 1;
        let finding = self.rule.at(path, line, self.message).showing(Excerpt::new(path, text, span, label));
        Finding { diff: Some(hunks(&old, &new)).filter(|diff| !diff.is_empty()), ..finding }
    }
}

/// The start of a node's source, for a message.
pub fn brief(source: &Source, node: &Node) -> String {
    const MOST_BYTES: usize = 60;
    let whole = source.slice(node);
    let line = whole.lines().next().unwrap_or_default();
    let start = &line[..line.floor_char_boundary(MOST_BYTES)];
    if start.len() < whole.len() { format!("{start}…") } else { start.to_owned() }
}

/// The whole lines around some bytes.
#[derive(Default)]
struct Lines<'a> {
    lines: Vec<&'a str>,
    start: usize,
    lines_before: usize,
}

impl<'a> Lines<'a> {
    fn of(text: &'a str, span: Option<Range<usize>>) -> Self {
        let Some(span) = span else { return Self::default() };
        let start = text[..text.floor_char_boundary(span.start)].rfind('\n').map_or(0, |at| at + 1);
        let last = text.floor_char_boundary(span.end.saturating_sub(1)).max(start);
        let end = text[last..].find('\n').map_or(text.len(), |at| last + at + 1);
        Self {
            lines: text[start..end].split_inclusive('\n').collect(),
            start,
            lines_before: text[..start].matches('\n').count(),
        }
    }

    /// `span` without the lines at either end that `other` shares.
    fn changed_part(&self, other: &Self, span: Range<usize>) -> Range<usize> {
        let is_shared = |(ours, theirs): &(&&str, &&str)| ours.trim_end() == theirs.trim_end();
        let head =
            self.lines.iter().zip(&other.lines).take_while(is_shared).count().min(self.lines.len().saturating_sub(1));
        let tail = self.lines.iter().skip(head + 1).rev().zip(other.lines.iter().rev()).take_while(is_shared).count();
        let offset = |count: usize| self.start + self.lines[..count].iter().map(|line| line.len()).sum::<usize>();
        span.start.max(offset(head))..span.end.min(offset(self.lines.len() - tail))
    }
}

fn hunks(old: &Lines, new: &Lines) -> String {
    let [old_lines, new_lines] =
        [old, new].map(|side| side.lines.iter().map(|line| line.trim_end_matches(['\r', '\n'])).collect::<Vec<_>>());
    let deadline = Some(Instant::now() + DIFF_PATIENCE);
    let operations = similar::capture_diff_slices_deadline(Algorithm::Myers, &old_lines, &new_lines, deadline);
    // What is only added or only removed is placed by the side that has it.
    let place = |side: &Lines, other: &Lines, lines: Range<usize>| {
        let lines_before = if side.lines.is_empty() { other.lines_before } else { side.lines_before };
        format!("{},{}", lines_before + lines.start + usize::from(!lines.is_empty()), lines.len())
    };
    let mut diff = String::new();
    let mut room = MOST_DIFF_LINES;
    for group in similar::group_diff_ops(operations, CONTEXT_LINES) {
        let (Some(first), Some(last), 1..) = (group.first(), group.last(), room) else { break };
        let from = place(old, new, first.old_range().start..last.old_range().end);
        let to = place(new, old, first.new_range().start..last.new_range().end);
        let _ = writeln!(diff, "@@ -{from} +{to} @@");
        for change in group.iter().flat_map(|operation| operation.iter_changes(&old_lines, &new_lines)).take(room) {
            let sign = match change.tag() {
                ChangeTag::Equal => ' ',
                ChangeTag::Delete => '-',
                ChangeTag::Insert => '+',
            };
            let line = change.value();
            let _ = writeln!(diff, "{sign}{}", &line[..line.floor_char_boundary(MOST_LINE_BYTES)]);
            room -= 1;
        }
    }
    diff
}
