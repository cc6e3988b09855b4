//! Puts held-back lines back into a file that has been edited since they were cut.

use std::ops::Range;

use similar::{DiffOp, DiffTag, TextDiff};

/// Makes in `now` the changes that lead from `visible` to `whole`. Where both added lines at one place, both stay.
/// `None` where `now` has changed in the very lines that were cut.
pub fn put_back(visible: &str, whole: &str, now: &str) -> Option<String> {
    let (cuts, since) = (TextDiff::from_lines(visible, whole), TextDiff::from_lines(visible, now));
    let cuts: Vec<_> = cuts.ops().iter().filter(|op| op.tag() != DiffTag::Equal).collect();
    let [whole, mut lines] = [whole, now].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());

    // A kill may have come between writing the file and dropping the record of the cuts.
    let is_back = |held: String| now.matches(&held).count() > visible.matches(&held).count();
    if cuts.iter().all(|cut| is_back(whole[cut.new_range()].concat())) {
        return Some(now.to_owned());
    }
    let last_line = visible.lines().count();
    for cut in cuts.iter().rev() {
        // The very end is where nothing that was appended can be cut in two.
        let is_at_end = cut.old_range().start == last_line;
        let place = if is_at_end { lines.len()..lines.len() } else { moved(cut.old_range(), since.ops())? };
        lines.splice(place, whole[cut.new_range()].iter().copied());
    }
    Some(lines.concat())
}

/// Where `lines` are after `edits`, if they are untouched. An empty range stays just before the line that follows it.
fn moved(lines: Range<usize>, edits: &[DiffOp]) -> Option<Range<usize>> {
    let kept = edits.iter().find(|op| op.tag() == DiffTag::Equal && op.old_range().contains(&lines.start))?;
    let start = kept.new_range().start + lines.start - kept.old_range().start;
    (lines.end <= kept.old_range().end).then_some(start..start + lines.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_comes_back_though_another_table_has_its_like() {
        let (visible, whole) = ("a = [\n 1,\n]\nb = [\n 2,\n]\n", "a = [\n 1,\n 2,\n]\nb = [\n 2,\n]\n");
        assert_eq!(put_back(visible, whole, &format!("{visible}c = 3\n")), Some(format!("{whole}c = 3\n")));
    }

    #[test]
    fn a_line_that_both_changed_is_not_guessed_at() {
        let (visible, whole) = ("a\nrows = [1]\n", "a\nrows = [1, 2]\n");
        assert_eq!(put_back(visible, whole, "b\na\nrows = [1]\n").unwrap(), "b\na\nrows = [1, 2]\n");
        assert_eq!(put_back(visible, whole, "a\nrows = [1, 3]\n"), None);
    }
}
