use std::sync::LazyLock;

use bstr::ByteSlice;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Scratch, assert_fails, changes, text, tree};

const LINES: &str = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";
const EDIT: &str = "diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -1,2 +1,2 @@\n 1\n-2\n+two\n";

#[test]
fn whatever_git_writes_applies() {
    let project = Scratch::checkout(&[
        ("edited", LINES),
        ("moved", "a\nb\nc\nd\ne\nf\n"),
        ("gone", "x"),
        ("tool", "y"),
        ("crlf", "1\r\n2\r\n"),
        ("dir/é \"q\"", "1"),
        ("image", "\0\x01"),
    ]);
    project.sh(r#"cp edited copied; echo 10 >> edited; mv moved 'dir/new name'; echo g >> 'dir/new name'; rm gone
        chmod +x tool; printf '1\r\n3\r\n' > crlf; echo 2 > dir/é*; printf '\0\2' > image; : > empty; ln -s tool link
        git add -A; git commit -qm 'after' -m '--- not a header'"#);
    let before = super::Tree::revision(&project.root, "HEAD~").unwrap();
    for command in ["diff --binary -C HEAD~", "diff --binary --no-prefix -U0 HEAD~", "format-patch -1 --stdout"] {
        let after = before.patched(&project.sh(&format!("git {command}"))).unwrap();
        assert_eq!(changes(&after, &project.head()), "", "{command}");
    }
    assert_fails(before.patched(&project.sh("git diff HEAD~")), "git diff --binary");
}

/// A file, and the patch that git writes for an edit to it, which is a delta.
fn binary_edit() -> (super::Tree, Vec<u8>, Vec<u8>) {
    let mut random = fastrand::Rng::with_seed(1);
    let old: Vec<u8> = (0..200_000).map(|_| random.u8(..)).collect();
    let new = [&old[1000..], b"\0 inserted", &old[..300]].concat();
    let project = Scratch::checkout(&[("image", "")]);
    project.write("image", &old).sh("git commit -qam old");
    let patch = project.write("image", &new).sh("git diff --binary");
    (super::Tree::from_files([("image".into(), crate::tree::File::plain(old))]), patch, new)
}

#[test]
fn a_binary_delta_applies_only_to_its_own_source() {
    let (before, patch, new) = binary_edit();
    assert!(patch.contains_str("\ndelta "));
    assert!(*before.patched(&patch).unwrap().read("image".as_ref()).unwrap().unwrap().bytes == new);
    assert_fails(tree(&[("image", "other")]).patched(&patch), "differs");
}

#[test]
fn binary_data_that_is_cut_short_or_larger_than_it_says_is_an_error() {
    let create = |size: u64, data: &str| {
        let header = "diff --git a/x b/x\nnew file mode 100644\nindex 0000000..1111111\nGIT binary patch";
        tree(&[]).patched(format!("{header}\nliteral {size}\n{data}\n\nliteral 0\nHcmV?d00001\n\n").as_bytes())
    };
    assert_eq!(text(&create(1, "IcmZPo000310RR91").unwrap(), "x"), "\0");
    assert_fails(create(1, "BcmV?d"), "damaged");
    assert_fails(create(0, "IcmZPo000310RR91"), "damaged");
    assert_fails(create(1 << 40, "IcmZPo000310RR91"), "over the limit");
}

#[test]
fn whatever_diff_writes_applies() {
    let project = Scratch::folder(&[("old/src/a", LINES), ("old/gone", "1\n"), ("new/src/a", "1\n"), ("new/b", "2\n")]);
    let [old, new] = ["old", "new"].map(|name| super::Tree::folder(&project.root.join(name)).unwrap());
    assert_eq!(changes(&old.patched(&project.sh("diff -ruN old new || true")).unwrap(), &new), "");
    for script in
        ["cp old/src/a new/src/a.orig; cd new; diff -u src/a.orig src/a", "diff -u $PWD/old/src/a $PWD/new/src/a"]
    {
        assert_eq!(text(&old.patched(&project.sh(&format!("{script} || true"))).unwrap(), "src/a"), "1\n", "{script}");
    }
}

#[test]
fn a_patch_as_people_save_it_gives_the_same_tree() {
    let utf16: Vec<u8> = format!("\u{feff}{EDIT}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants = [
        EDIT.replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}{EDIT}").into_bytes(),
        format!("Here is the fix:\n```diff\n{EDIT}```\n").into_bytes(),
        EDIT.trim_end().into(),
        EDIT.replace("-1,2 +1,2", "-7,2 +7,2").into_bytes(),
        utf16,
    ];
    for patch in variants {
        assert_eq!(text(&tree(&[("a.py", "1\n2\n")]).patched(&patch).unwrap(), "a.py"), "1\ntwo\n");
        assert_eq!(text(&tree(&[("a.py", "1\r\n2\r\n")]).patched(&patch).unwrap(), "a.py"), "1\r\ntwo\r\n");
    }
}

#[test]
fn a_long_hunk_applies_across_line_ends_and_to_nothing_else() {
    let lines = |prefix: &str| (0..300).map(|number| format!("{prefix}{number}\n")).collect::<String>();
    let patch = format!("--- a/a\n+++ b/a\n@@ -1,300 +1 @@\n{}+new\n", lines("-"));
    assert_eq!(
        text(&tree(&[("a", &lines("").replace('\n', "\r\n"))]).patched(patch.as_bytes()).unwrap(), "a"),
        "new\r\n"
    );
    assert_fails(tree(&[("a", &lines("x"))]).patched(patch.as_bytes()), "hunk #1");
}

#[test]
fn an_empty_line_of_context_may_have_lost_its_space() {
    let patch = "--- a/a.py\n+++ b/a.py\n@@ -1,3 +1,3 @@\n 1\n\n-2\n+two\n";
    assert_eq!(text(&tree(&[("a.py", "1\n\n2\n")]).patched(patch.as_bytes()).unwrap(), "a.py"), "1\n\ntwo\n");
}

#[test]
fn a_plain_diff_among_git_diffs_is_not_passed_over() {
    let before = tree(&[("a.py", "1\n2\n"), ("test.py", "1\n")]);
    let plain = "--- a/test.py\n+++ b/test.py\n@@ -1 +1 @@\n-1\n+2\n";
    for patch in [format!("{EDIT}{plain}"), format!("{plain}{EDIT}")] {
        assert_eq!(changes(&before, &before.patched(patch.as_bytes()).unwrap()), "~a.py ~test.py");
    }
}

#[test]
fn a_bad_patch_names_the_cause() {
    let before = tree(&[("a.py", "other\n")]);
    let create = |name: &str| format!("--- /dev/null\n+++ b/{name}\n@@ -0,0 +1 @@\n+1\n");
    for (patch, cause) in [
        (EDIT.to_owned(), "does not apply to files: a.py differs"),
        (EDIT.replace("a.py", "b.py"), "b.py does not exist"),
        (EDIT.replace("+two\n", ""), "damaged"),
        (create("a.py"), "a.py already exists"),
        (create("../x"), "outside the project"),
        (create(".git/config"), "outside the project"),
        (create(&("d/".repeat(100) + "x")), "100 deep"),
        (create("a.py/x"), "not a folder"),
        ("I could not fix it.".to_owned(), "not a git or unified diff"),
    ] {
        assert_fails(before.patched(patch.as_bytes()), cause);
    }
    assert_eq!(changes(&before, &before.patched(b"").unwrap()), "");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_diff_of_two_texts_turns_one_into_the_other(old in "([ab+ -]{0,4}\n){1,12}a?", new in "([ab+ -]{0,4}\n){1,12}b?") {
        prop_assume!(old != new);
        let patch = similar::TextDiff::from_lines(&old, &new).unified_diff().header("a/f", "b/f").to_string();
        prop_assert_eq!(text(&tree(&[("f", &old)]).patched(patch.as_bytes()).unwrap(), "f"), new);
    }

    #[test]
    fn a_mangled_binary_patch_ends(at: prop::sample::Index, cut in 0..9usize, noise in "[0-9A-Za-z \n]{0,6}") {
        static EDIT: LazyLock<(super::Tree, Vec<u8>, Vec<u8>)> = LazyLock::new(binary_edit);
        let (before, patch, new) = &*EDIT;
        let at = at.index(patch.len());
        let patch = [&patch[..at], noise.as_bytes(), patch.get(at + cut..).unwrap_or_default()].concat();
        if let Some(file) = before.patched(&patch).ok().and_then(|after| after.read("image".as_ref()).unwrap()) {
            prop_assert!(*file.bytes == *new || Some(file) == before.read("image".as_ref()).unwrap());
        }
    }

    #[test]
    fn a_mangled_patch_applies_inside_the_tree_or_fails(at in 0..EDIT.len(), cut in 0..9usize, noise in "[-+@ ./\"\\\\\n0-9]{0,6}") {
        let patch = format!("{}{noise}{}", &EDIT[..at], EDIT.get(at + cut..).unwrap_or_default());
        if let Ok(after) = tree(&[("a.py", "1\n2\n")]).patched(patch.as_bytes()) {
            prop_assert!(after.paths().unwrap().iter().all(|path| crate::tree::is_inside(path)));
        }
    }
}
