//! Edits to the text of a file.

use std::ops::Range;

use crate::tree::File;

/// Bytes of a file, and the text that takes their place.
pub type Splice = (Range<usize>, String);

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
