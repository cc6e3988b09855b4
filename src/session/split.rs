//! Divides new tests and table rows into those that an agent sees and those that are held back.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::change::{Change, FileChange};
use crate::judgement::{Judgement, Outcome, Suite};
use crate::project::Role;
use crate::review::new_tests;
use crate::syntax::{Kind, Node, Source, Test};
use crate::tree::{Edits, File};

/// One in this many is held back.
const SHARE: usize = 3;

#[derive(Default)]
pub struct Split {
    /// Lay these over the after tree to get what the agent may see.
    pub visible: Edits,
    /// The same files whole, as a held-back tree.
    pub heldback: Edits,
    /// How many tests and rows were taken out.
    pub count: usize,
}

/// Takes out about a third of each table's new rows, and of each group's other new tests. The first of each stays,
/// and so does whatever alone uses an imported name or calls a function, since no agent could guess that.
pub fn split(change: &Change) -> Split {
    let mut split = Split::default();
    for file in change.files.iter().filter(|file| matches!(file.role, Role::Test | Role::Helper)) {
        let (Some(source), Some(whole)) = (file.source_after(), &file.after) else { continue };
        // Spans count bytes of the decoded text, which in UTF-8 is the file but for a byte order mark.
        let Some(mark) = whole.bytes.strip_suffix(source.text.as_bytes()) else { continue };
        let cuts = choose(file, source);
        let mut text = source.text.clone();
        for cut in cuts.iter().rev() {
            text.replace_range(widen(&text, cut.clone()), "");
        }
        let bytes = [mark, text.as_bytes()].concat();
        if !cuts.is_empty() && Source::parse(&file.path, &bytes).is_some() {
            split.count += cuts.len();
            split.visible.insert(file.path.clone(), Some(File { bytes: bytes.into(), mode: whole.mode }));
            split.heldback.insert(file.path.clone(), Some(whole.clone()));
        }
    }
    split
}

/// Of the tests and rows that were taken out, leaves only their count.
pub fn count_and_conceal(judgement: &mut Judgement) {
    discount_visible(judgement);
    judgement.conceal_heldback();
}

/// A held-back file is run whole, but the part of it that stayed visible was not held back.
fn discount_visible(judgement: &mut Judgement) {
    let Some(tally) = &mut judgement.heldback else { return };
    let counts = |suite| {
        let mut counts: HashMap<_, [usize; 2]> = HashMap::new();
        for test in judgement.tests.iter().filter(|test| test.suite == suite && !test.added) {
            match test.outcome {
                Outcome::Passed => counts.entry(&test.path).or_default()[0] += 1,
                Outcome::Failed | Outcome::Missing => counts.entry(&test.path).or_default()[1] += 1,
                Outcome::Skipped => {}
            }
        }
        counts
    };
    let visible = counts(Suite::Visible);
    for (path, [passed, failed]) in counts(Suite::Heldback) {
        let [seen_to_pass, seen_to_fail] = visible.get(path).copied().unwrap_or_default();
        tally.passed -= passed.min(seen_to_pass);
        tally.total -= passed.min(seen_to_pass) + failed.min(seen_to_fail);
    }
}

/// The spans to take out, in order.
fn choose(file: &FileChange, source: &Source) -> Vec<Range<usize>> {
    let needs = needs(source);
    let mut cuts: Vec<Range<usize>> = Vec::new();
    for group in candidates(file, source) {
        let wanted = (group.len() + 1) / SHARE;
        // Every second or third one first, so that what is held back is spread over the group.
        let mut order: Vec<_> = group.into_iter().enumerate().skip(1).rev().collect();
        order.sort_by_key(|(at, _)| SHARE - 1 - at % SHARE);
        let before = cuts.len();
        for (_, span) in order {
            let hidden = |at: &usize| span.contains(at) || cuts.iter().any(|cut| cut.contains(at));
            let overlaps = cuts.iter().any(|cut| cut.start < span.end && span.start < cut.end);
            if cuts.len() - before < wanted && !overlaps && !needs.values().any(|uses| uses.iter().all(hidden)) {
                cuts.push(span);
            }
        }
    }
    cuts.sort_by_key(|cut| cut.start);
    cuts
}

/// Groups of like things, of which some can stand for the others.
fn candidates(file: &FileChange, source: &Source) -> Vec<Vec<Range<usize>>> {
    let old = file.source_before().into_iter().flat_map(|old| old.tests()).flat_map(tables).flatten();
    let old: HashSet<_> = old.map(|row| row.meaning).collect();
    let new_rows =
        |rows: &Vec<Node>| rows.iter().filter(|row| !old.contains(&row.meaning)).map(|row| row.span.clone()).collect();
    // pytest wants as many `ids` as rows.
    let names_rows =
        |test: &Test| source.text.get(test.span.start..test.body_span.start).is_some_and(|head| head.contains("ids="));
    let mut groups: Vec<Vec<_>> =
        source.tests().iter().filter(|test| !names_rows(test)).flat_map(tables).map(new_rows).collect();
    groups.dedup();
    let plain: Vec<_> =
        new_tests(file).filter(|test| test.fixed_name && !test.doctest && test.tables.is_empty()).collect();
    let siblings = plain.chunk_by(|a, b| a.groups == b.groups);
    groups.extend(siblings.map(|tests| tests.iter().map(|test| test.span.clone()).collect()));
    groups
}

fn tables(test: &Test) -> impl Iterator<Item = &Vec<Node>> {
    test.tables.iter().flat_map(|table| &table.rows)
}

/// Where each imported name, and each function that is called, is used.
fn needs(source: &Source) -> HashMap<String, Vec<usize>> {
    let imported: HashSet<_> = source.imports().iter().map(|import| import.local.as_str()).collect();
    let imports: Vec<_> = source.root.walk().filter(|node| node.kind == Kind::Import).map(|node| &node.span).collect();
    let mut needs: HashMap<_, Vec<_>> = HashMap::new();
    for node in source.root.walk().filter(|node| !imports.iter().any(|import| import.contains(&node.span.start))) {
        let name = match (node.kind, node.children.first()) {
            (Kind::Name, _) if imported.contains(node.text.as_str()) => node.dotted(),
            // A matcher such as `expect(..).toBe` has no dotted name, and `assert.ok` is no part of the task.
            (Kind::Call, Some(callee)) => callee.dotted().filter(|name| !name.contains("assert")),
            _ => None,
        };
        if let Some(name) = name {
            needs.entry(name).or_default().push(node.span.start);
        }
    }
    needs
}

/// Adds what would be left dangling or would give the cut away: its separator, comments and blank lines.
fn widen(text: &str, span: Range<usize>) -> Range<usize> {
    let blank = [' ', '\t'];
    let rest = text[span.end..].trim_start_matches(blank);
    let Some(rest) = rest.strip_prefix([',', ';']).or_else(|| starts_line_end(rest).then_some(rest)) else {
        let lead = text[..span.start].trim_end();
        return lead.strip_suffix(',').map_or(span.start, str::len)..span.end;
    };
    let rest = rest.trim_start_matches(blank);
    let mut lead = text[..span.start].trim_end_matches(blank);
    if !lead.ends_with('\n') || !starts_line_end(rest) {
        return span.start..text.len() - rest.len();
    }
    while let Some(line) =
        lead.split_inclusive('\n').next_back().filter(|line| starts_line_end(line.trim_start_matches(blank)))
    {
        lead = &lead[..lead.len() - line.len()];
    }
    lead.len()..text.len() - rest.split_once('\n').map_or(0, |(_, after)| after.len())
}

/// Whether only a comment, or nothing, is left on the line.
fn starts_line_end(rest: &str) -> bool {
    rest.is_empty() || ["\n", "\r", "# ", "//"].iter().any(|start| rest.starts_with(start))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::change::Baseline;
    use crate::session::merge::put_back;
    use crate::tree::Tree;

    /// What stays visible, and how much is held back.
    fn divide(path: &str, before: &str, after: &str) -> (String, usize) {
        let tree = |text: &str| Tree::from_files([(path.into(), File::plain(text))]);
        let (baseline, tree) = (Baseline::new(tree(before)).unwrap(), tree(after));
        let split = split(&Change::between(&baseline, &tree).unwrap());
        let visible = tree.with(split.visible).read(path.as_ref()).unwrap().unwrap();
        (String::from_utf8(visible.bytes.to_vec()).unwrap(), split.count)
    }

    fn tests(numbers: &[usize]) -> String {
        let each = numbers.iter().map(|n| format!("\n\n# Case {n}.\ndef test_{n}():\n    assert f({n}) == {n}\n"));
        format!("from a import f\n{}", each.collect::<String>())
    }

    #[test]
    fn every_third_new_test_goes_without_a_trace() {
        let divided = divide("test_a.py", &tests(&[1, 2, 3]), &tests(&[1, 2, 3, 4, 5, 6, 7, 8, 9]));
        assert_eq!(divided, (tests(&[1, 2, 3, 4, 5, 7, 8]), 2));
        assert_eq!(divide("test_a.py", &tests(&[1]), &tests(&[1, 2])), (tests(&[1, 2]), 0));
    }

    #[test]
    fn a_saved_file_keeps_its_mark_and_line_ends() {
        let saved = |numbers| format!("\u{feff}{}", tests(numbers).replace('\n', "\r\n"));
        assert_eq!(divide("test_a.py", "", &saved(&[1, 2, 3])), (saved(&[1, 2]), 1));
    }

    #[test]
    fn rows_go_with_their_separators() {
        let python = |rows: &str| {
            format!("import pytest\n@pytest.mark.parametrize('n', [{rows}])\ndef test_a(n):\n    assert f(n)\n")
        };
        assert_eq!(divide("test_a.py", &python("1"), &python("1, 2, 3, 4")), (python("1, 2, 3"), 1));
        assert_eq!(divide("test_a.py", "", &python("1, 2, 3, 4")), (python("1, 2, 4"), 1));
        let script = |rows: &str| format!("test.each([\n{rows}])('%s', (n) => {{ expect(f(n)).toBe(1) }});\n");
        assert_eq!(divide("a.test.js", "", &script("  [1],\n  [2], // two\n")), (script("  [1],\n"), 1));
    }

    #[test]
    fn rows_stay_where_a_second_list_names_them() {
        let python = "import pytest\n@pytest.mark.parametrize('n', [1, 2, 3], ids=['a', 'b', 'c'])\ndef test_a(n):\n    assert f(n)\n";
        assert_eq!(divide("test_a.py", "", python).1, 0);
    }

    #[test]
    fn the_only_user_of_an_import_or_a_function_stays() {
        let go = |middle: &str| {
            format!(
                "package a\n\nimport (\n\t\"strings\"\n\t\"testing\"\n)\n\nfunc TestA(t *testing.T) {{ F(1) }}\n{middle}\n\
                 func TestC(t *testing.T) {{ F(strings.Count) }}\n\nfunc TestD(t *testing.T) {{ G(1) }}\n"
            )
        };
        assert_eq!(divide("a_test.go", "package a\n", &go("\nfunc TestB(t *testing.T) { F(2) }\n")), (go(""), 1));
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn what_is_held_back_returns_once_beside_what_was_added(old in 0..4usize, new in 2..12usize, added in 0..3usize) {
            let numbers: Vec<_> = (0..old + new).collect();
            let whole = tests(&numbers);
            let (visible, count) = divide("test_a.py", &tests(&numbers[..old]), &whole);
            prop_assert_eq!(count, (new + 1) / SHARE);
            let extra = tests(&(100..100 + added).collect::<Vec<_>>()).replace("from a import f\n", "");
            let merged = put_back(&visible, &whole, &(visible.clone() + &extra)).unwrap();
            let sorted = |text: &str| { let mut lines: Vec<_> = text.split("\n\n").map(|part| part.trim().to_owned()).collect(); lines.sort(); lines };
            prop_assert_eq!(sorted(&merged), sorted(&(whole.clone() + &extra)));
            prop_assert_eq!(put_back(&visible, &whole, &merged), Some(merged));
        }
    }
}
