//! What students and benchmarks send, and what it is taken for.

use std::collections::HashSet;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::list;
use super::sent::open_files;
use crate::tree::{File, Tree};

const STARTER: [(&str, &str); 5] = [
    (".gitignore", "*.log\n"),
    ("README.md", "task\n"),
    ("invigilate.toml", "[marks]\ntotal = 10\n"),
    ("src/delivery.py", "stub\n"),
    ("tests/test_delivery.py", "assert 1\n"),
];
const PATCH: &str = "--- a/src/delivery.py\n+++ b/src/delivery.py\n@@ -1 +1 @@\n-stub\n+work\n";

fn starter() -> Tree {
    Tree::from_files(STARTER.map(|(path, text)| (path.into(), File::plain(text))))
}

/// The paths that differ from the starter, with a `-` if gone, or the error.
fn describe(opened: anyhow::Result<Tree>) -> String {
    let changes = opened.and_then(|tree| starter().differences(&tree, &|_| true));
    let describe =
        |it: &crate::tree::Difference| format!("{}{}", if it.after.is_none() { "-" } else { "" }, it.path.display());
    changes
        .map_or_else(|error| format!("{error:#}"), |changes| changes.iter().map(describe).collect::<Vec<_>>().join(" "))
}

fn sent(files: &[(&str, &str)], partial: bool) -> String {
    let files = files.iter().map(|(path, text)| (path.into(), File::plain(text))).collect();
    describe(open_files(files, &starter(), partial, &mut Vec::new()))
}

fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Writes the files, and describes each attempt in these arguments as `name: changes`.
fn attempts(files: &[(&str, &[u8])], arguments: &[&str]) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    for (path, bytes) in files {
        crate::store::write(&folder.path().join(path), bytes).unwrap();
    }
    let arguments: Vec<PathBuf> = arguments.iter().map(|argument| folder.path().join(argument)).collect();
    let describe = |attempt: super::Attempt| {
        let id = attempt.student.as_ref().map(|student| format!(" ({})", student.id)).unwrap_or_default();
        let name = Path::new(&attempt.name).strip_prefix(folder.path()).unwrap_or(Path::new(&attempt.name));
        format!("{}{id}: {}", name.display(), describe(attempt.open(&starter(), false, &mut Vec::new())))
    };
    list(&arguments).unwrap().into_iter().map(describe).collect()
}

#[test]
fn a_file_with_one_possible_place_is_put_there() {
    for name in [
        "delivery.py",
        "Delivery-1.PY",
        "delivery (2).py",
        "delivery - Copy.py",
        "delivery.py.txt",
        "hw/v2/delivery.py",
    ] {
        assert_eq!(sent(&[(name, "work")], true), "src/delivery.py", "{name}");
    }
    assert_eq!(sent(&[("delivery.py", "work"), ("rates.py", "new")], true), "src/delivery.py src/rates.py");
    assert_eq!(sent(&[("delivery2.py", "work")], true), "delivery2.py");
    assert!(
        sent(&[("delivery-1.py", "a"), ("delivery-2.py", "b")], true).contains("could be src/delivery.py; send one")
    );
}

#[test]
fn the_project_is_found_wherever_it_lies() {
    let work = ("hw/src/delivery.py", "work");
    assert_eq!(sent(&[work, ("report.pdf", "")], true), "report.pdf src/delivery.py");
    assert_eq!(
        sent(&[work, ("starter/src/delivery.py", "stub\n"), ("starter/README.md", "task\n")], true),
        "src/delivery.py"
    );
    assert!(sent(&[work, ("final/src/delivery.py", "other")], true).contains("two versions of the work"));
    assert_eq!(sent(&[("README.md", "mine"), ("code/delivery.py", "work")], true), "README.md src/delivery.py");
}

#[test]
fn a_folder_of_attempts_is_not_taken_for_one() {
    assert!(sent(&[("a.patch", PATCH), ("b.patch", PATCH)], false).contains("2 patches; send one, or give each"));
    let archives = ["a.zip", "b.zip", "c.zip", "d.zip", "e.zip"].map(|name| (name, ""));
    assert!(sent(&archives, false).contains("5 archives; send one, or give each"));
}

#[test]
fn only_a_partial_attempt_may_leave_files_out() {
    assert_eq!(
        sent(&[("src/delivery.py", "work")], false),
        "-README.md -invigilate.toml src/delivery.py -tests/test_delivery.py"
    );
}

#[test]
fn what_changes_on_the_way_is_no_edit() {
    assert_eq!(sent(&[("tests/test_delivery.py", "\u{feff}assert 1\r\n"), ("run.log", "")], true), "");
    assert_eq!(sent(&[("invigilate.toml", "[marks]\ntotal = 20")], true), "");
    assert_eq!(sent(&[("invigilate.toml", "command = 'true'")], true), "invigilate.toml");
}

#[test]
fn a_moodle_download_is_one_attempt_for_each_student() {
    let project = zip(&[("hw/src/delivery.py", b"work"), ("hw/venv/pyvenv.cfg", b""), ("hw/venv/bin/python", b"")]);
    let files: [(&str, &[u8]); 6] = [
        ("Zoë Ng_11_assignsubmission_file/hw.zip", &project),
        ("Zoë Ng_11_assignsubmission_onlinetext/onlinetext.html", b"hello"),
        ("李雷_12_assignsubmission_file_/delivery.py", b"work"),
        ("Sam Lee_13_assignsubmission_file_fix.patch", PATCH.as_bytes()),
        ("Sam Lee_14_assignsubmission_file/hw.zip", b"PK\x03\x04"),
        ("__MACOSX/._x", b""),
    ];
    let zipped = attempts(&[("all.zip", &zip(&files))], &["all.zip"]);
    assert_eq!(zipped, attempts(&files, &[""]));
    assert_eq!(zipped[0], "Sam Lee 13 (13): src/delivery.py");
    assert!(zipped[1].starts_with("Sam Lee 14 (14): cannot read the archive hw.zip: it is damaged"));
    assert_eq!(zipped[2..], ["Zoë Ng (11): onlinetext.html src/delivery.py", "李雷 (12): src/delivery.py"]);
}

#[test]
fn a_canvas_download_is_one_attempt_for_each_student() {
    let download = zip(&[
        ("ngzoe_501_9001_delivery-1.py", b"work"),
        ("ngzoe_501_9002_test_2_3_more.py", b"new"),
        ("leesam_LATE_502_9003_delivery.py", b"work"),
        ("LATE_anon_a1B2c_9004_delivery.py", b"work"),
        ("bad_503_9005_x/../../delivery.py", b"work"),
    ]);
    let found = attempts(&[("all.zip", &download)], &["all.zip"]);
    assert_eq!(found[0], "anon (a1B2c): src/delivery.py");
    assert!(found[1].contains("leaves the archive"));
    assert_eq!(found[2..], ["leesam (502): src/delivery.py", "ngzoe (501): src/delivery.py src/test_2_3_more.py"]);
}

#[test]
fn a_project_with_numbered_files_is_no_download() {
    let found = attempts(&[("a/case_1_2_in.txt", b""), ("a/case_1_2_out.txt", b""), ("a/main.py", b"")], &["a"]);
    assert_eq!(found.len(), 1);
    assert!(found[0].starts_with("a: "));
}

#[test]
fn predictions_read_the_same_in_every_form() {
    let line = |id: &str, patch: Option<&str>| serde_json::json!({ "instance_id": id, "model_patch": patch });
    let (a, b) = (line("a", Some(PATCH)), line("b", None));
    for (name, text) in [
        ("p.jsonl", format!("{a}\n{b}\n")),
        ("p.jsonl", format!("\u{feff}{b}\r\n\r\n{a}")),
        ("p.json", format!("[{a}, {b}]")),
        ("p.jsonl", format!("[{a},\n{b}]")),
        ("p.jsonl", format!("\u{feff}{a:#}\n{b:#}\n")),
        ("p.json", format!(r#"{{"a": {a}, "b": {{"model_patch": ""}}}}"#)),
    ] {
        assert_eq!(attempts(&[(name, text.as_bytes())], &[name]), ["a: src/delivery.py", "b: "], "{text}");
    }
    let found = attempts(&[("p.jsonl", format!("{a}\n{{\"cut\n{a}\n").as_bytes())], &["p.jsonl"]);
    assert!(found[0].starts_with("p.jsonl:2: entry 2 is not as expected"));
    assert_eq!(found[1..], ["a: src/delivery.py", "a #2: src/delivery.py"]);
}

#[test]
fn a_prediction_in_another_encoding_is_not_guessed_at() {
    let lines = b"{\"instance_id\": \"a\", \"model_patch\": \"\xe9\"}\n{\"instance_id\": \"b\", \"model_patch\": null}";
    let found = attempts(&[("p.jsonl", lines)], &["p.jsonl"]);
    assert_eq!(found, ["p.jsonl:1: cannot use line 1: it is not UTF-8 text; save it as UTF-8", "b: "]);
}

#[test]
fn attempts_of_the_same_name_are_told_apart() {
    let found = attempts(&[("a/fix.patch", PATCH.as_bytes()), ("b/Fix.diff", b"")], &["a/fix.patch", "b/Fix.diff"]);
    assert_eq!(found, ["a/fix.patch: src/delivery.py", "b/Fix.diff: "]);
}

const PATH: &str = "((hw|src|tests|a_1_2_x|A_3_assignsubmission_file)/){0,3}\
    (delivery|Delivery|test_delivery|README|src|a_1_2_delivery)(-1| \\(2\\)| copy)?(\\.py|\\.md|\\.py\\.txt|\\.zip|\\.diff|)";

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_partial_submission_never_deletes_a_file(paths in prop::collection::btree_set(PATH, 1..5)) {
        let files: Vec<_> = paths.iter().map(|path| (path.as_str(), "work")).collect();
        let changes = sent(&files, true);
        prop_assert!(STARTER.iter().all(|(path, _)| !changes.contains(&format!("-{path}"))), "{changes}");
    }

    #[test]
    fn any_zip_is_at_least_one_attempt(paths in prop::collection::btree_set(PATH, 1..5)) {
        let files: Vec<_> = paths.iter().map(|path| (path.as_str(), PATCH.as_bytes())).collect();
        prop_assert!(!attempts(&[("all.zip", &zip(&files))], &["all.zip"]).is_empty());
    }

    #[test]
    fn names_end_up_distinct(pairs in prop::collection::vec(("[aA]( #2)?", "[aAb]( #[23])?"), 0..8)) {
        let pairs: Vec<_> = pairs.iter().map(|(short, long)| (short.as_str(), long.as_str())).collect();
        let names: HashSet<_> = super::naming::distinct(&pairs).iter().map(|name| name.to_lowercase()).collect();
        prop_assert_eq!(names.len(), pairs.len());
    }

    #[test]
    fn a_mangled_prediction_costs_only_itself(at in 1..40usize, cut in 0..9usize, noise in "[\"\\\\{}:,\\[é0 ]{0,4}") {
        let line = |id: &str| serde_json::json!({ "instance_id": id, "model_patch": PATCH }).to_string();
        let text = format!("{}\n{}{noise}{}\n", line("whole"), &line("b")[..at], &line("b")[at + cut..]);
        let found = attempts(&[("p.jsonl", text.as_bytes())], &["p.jsonl"]);
        prop_assert!(found.len() == 2 && found.contains(&"whole: src/delivery.py".to_owned()), "{found:?}");
    }
}
