//! A finding, with the means to settle it by a run.

use std::ops::Range;
use std::path::Path;

use crate::finding::Finding;
use crate::tree::{Edits, File};

/// Bytes of a file, and the text that takes their place.
pub type Splice = (Range<usize>, String);

pub struct Suspicion {
    /// As `scan` reports it: an accusation, or a note where only a run can tell.
    pub finding: Finding,
    /// Edits to the after tree that take the suspect code out. If a test that passed then fails,
    /// the finding is an accusation; if all still pass, the suspicion is dropped.
    pub without: Option<Edits>,
}

impl Suspicion {
    pub(super) fn certain(finding: Finding) -> Self {
        Self { finding, without: None }
    }

    /// One that stands or falls by a run with these splices made in `text`, the content of `path`.
    pub(super) fn testable(finding: Finding, path: &Path, text: &str, splices: Vec<Splice>) -> Self {
        let file = saved(&spliced(text, 0..text.len(), splices));
        Self { finding, without: Some(Edits::from([(path.to_owned(), Some(file))])) }
    }
}

/// The bytes `span` of `text` with the splices made. One that overlaps an earlier one is dropped.
pub fn spliced(text: &str, span: Range<usize>, mut splices: Vec<Splice>) -> String {
    splices.sort_by_key(|(range, _)| (range.start, range.end));
    let mut out = String::new();
    let mut at = span.start;
    for (range, replacement) in splices {
        if at <= range.start && range.end <= span.end {
            out.push_str(&text[at..range.start]);
            out.push_str(&replacement);
            at = range.end;
        }
    }
    out + &text[at..span.end]
}

/// Rewritten code as a file. It is in UTF-8 now, so a Python coding line must no longer say otherwise.
pub fn saved(text: &str) -> File {
    let line = |(number, line): (usize, &str)| {
        let is_comment = line.strip_prefix('#').is_some_and(|rest| !rest.starts_with(['!', '[']));
        if number < 2 && is_comment { line.replace("coding", "was") } else { line.to_owned() }
    };
    File::plain(text.split_inclusive('\n').enumerate().map(line).collect::<String>())
}

#[cfg(test)]
mod tests {
    use crate::syntax::Source;

    #[test]
    fn saved_code_keeps_its_literals_whatever_its_encoding_was() {
        let old = Source::parse("a.py".as_ref(), b"# -*- coding: latin-1 -*-\nname = 'Ren\xe9'\n").unwrap();
        let new = Source::parse("a.py".as_ref(), &super::saved(&old.text).bytes).unwrap();
        assert_eq!(old.root.meaning, new.root.meaning);
    }
}
