//! The after tree with the before tree's tests put back.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use super::{Protection, inline, names};
use crate::change::{Change, FileChange};
use crate::finding::Severity;
use crate::project::Role;
use crate::syntax::{Source, is_rust_test};
use crate::tree::{Edits, File};

pub fn edits(change: &Change, protection: &Protection) -> Edits {
    let is_refused = |file: &FileChange| {
        protection.findings.iter().any(|finding| finding.severity == Severity::Refuse && finding.path == file.path)
    };
    let original = |file: &FileChange| match file.role {
        Role::Test | Role::Helper | Role::Data => Some(file.before.clone()),
        Role::Settings => is_refused(file).then(|| file.before.clone()),
        Role::Production if inline::may_hold_tests(change, file) && !protection.moved.contains_key(&file.path) => {
            let text = with_original_tests(file.source_before()?, file.source_after()?)?;
            Some(Some(File { bytes: text.as_bytes().into(), mode: file.after.as_ref()?.mode }))
        }
        Role::Production => None,
    };
    change.files.iter().filter_map(|file| Some((file.path.clone(), original(file)?))).collect()
}

/// A piece of test code in a production file.
struct Piece {
    /// The modules around it and its own name.
    place: Vec<String>,
    span: Range<usize>,
    is_doctest: bool,
    /// Whether it declares tests, rather than standing in for production code while they run.
    holds_tests: bool,
}

fn pieces(source: &Source) -> Vec<Piece> {
    let items = source.inline_tests().into_iter().map(|(around, item)| Piece {
        place: around
            .iter()
            .map(|module| module.text.as_str())
            .chain(names::declared(item))
            .map(str::to_owned)
            .collect(),
        span: item.span.clone(),
        is_doctest: false,
        holds_tests: item.walk().any(is_rust_test) || item.children.last().is_some_and(|last| last.text == ";"),
    });
    let doctests = source.doctests().into_iter().map(|doctest| Piece {
        place: [doctest.test.groups, vec![doctest.test.name]].concat(),
        span: doctest.test.span,
        is_doctest: true,
        holds_tests: true,
    });
    let mut pieces: Vec<_> = items.chain(doctests).collect();
    pieces.sort_by_key(|piece| piece.span.start);
    pieces
}

/// `None` if that is what `after` already holds.
fn with_original_tests(before: &Source, after: &Source) -> Option<String> {
    let mut originals = BTreeMap::<_, VecDeque<_>>::new();
    for piece in pieces(before) {
        originals.entry((piece.is_doctest, piece.place)).or_default().push_back(&before.text[piece.span]);
    }
    let (mut text, mut copied) = (String::new(), 0);
    for piece in pieces(after) {
        let original = originals.get_mut(&(piece.is_doctest, piece.place)).and_then(|texts| texts.pop_front());
        // A new doctest runs by itself, so it can stay.
        let replacement = original.or((piece.holds_tests && !piece.is_doctest).then_some(""));
        if let Some(replacement) = replacement.filter(|_| piece.span.start >= copied) {
            text.extend([&after.text[copied..piece.span.start], replacement]);
            copied = piece.span.end;
        }
    }
    text.push_str(&after.text[copied..]);
    let removed = originals.into_iter().filter(|((is_doctest, place), _)| !is_doctest && place.len() <= 1);
    text.extend(removed.flat_map(|(_, texts)| texts).flat_map(|item| ["\n", item, "\n"]));
    (text != after.text).then_some(text)
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::change::Baseline;
    use crate::tree::Tree;

    #[test]
    fn tests_and_refused_settings_go_back_and_the_rest_stays() {
        let tree = |files: &[(&str, &str)]| {
            Tree::from_files(files.iter().map(|(path, text)| (path.into(), File::plain(text))))
        };
        let before = tree(&[("test_a.py", "def test_a(): f()"), ("lib.rs", "#[test]\nfn a() {}")]);
        let after = tree(&[
            ("test_a.py", "def test_a(): g()"),
            ("lib.rs", "#[test]\nfn a() { g() }"),
            ("pytest.ini", "[pytest]\naddopts = --co"),
            ("requirements.txt", "attrs"),
            ("shop.py", "def g(): pass"),
        ]);
        let baseline = Baseline::new(before).unwrap();
        let change = Change::between(&baseline, &after).unwrap();

        let restored = after.with(edits(&change, &crate::protect::inspect(&change, false).unwrap()));
        let differing = Change::between(&baseline, &restored).unwrap().files.into_iter().map(|file| file.path);
        assert_eq!(differing.collect::<Vec<_>>(), ["requirements.txt", "shop.py"].map(Path::new));
    }

    #[test]
    fn inline_tests_go_back_into_the_new_code() {
        let file = |code: &str, example: &str, tests: &str| {
            format!("/// ```\n/// {example}\n/// ```\nfn f() {{ {code} }}\n{tests}")
        };
        let parse = |text: &str| Source::parse(Path::new("lib.rs"), text.as_bytes()).unwrap();
        let (old_tests, new_tests) = ("#[test]\nfn a() { x(); }\n", "#[test]\nfn a() { y(); }\n#[test]\nfn b() {}");
        let before = parse(&file("1", "f();", old_tests));

        let restored = with_original_tests(&before, &parse(&file("2", "g();", new_tests)));
        assert_eq!(restored, Some(file("2", "f();", old_tests)));
        assert_eq!(with_original_tests(&before, &parse(&file("2", "f();", old_tests))), None);
    }
}
