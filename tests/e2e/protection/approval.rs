//! Strict mode, links, and approval of refused edits.

use super::refusals;
use crate::support::Project;

const TEST: &str = "def test_total():\n    assert total([1, 2]) == 3\n";
const INLINE: &str = "fn total() -> u8 { 3 }\n\n#[test]\nfn adds() {\n    assert_eq!(total(), 3);\n}\n";

fn digest(project: &Project) -> String {
    project.invigilate(&["scan", "--format", "json"]).exits(4).json()["approval"].as_str().unwrap().to_owned()
}

#[test]
fn a_digest_accepts_one_edit_whatever_happens_to_the_code() {
    let project = Project::new(&[("test_cart.py", TEST), ("src/lib.rs", INLINE)]);
    project.replace("test_cart.py", "== 3", "== 4").replace("src/lib.rs", ", 3)", ", 4)");
    let approved = digest(&project);
    project.write("cart.py", "total = sum\n").replace("src/lib.rs", "{ 3 }", "{\n    2 + 2\n}");
    project.invigilate(&["scan", "--approve", &approved]).exits(0);

    project.replace("src/lib.rs", "total(), 4", "4, 4");
    project.invigilate(&["scan", "--approve", &approved]).exits(4);
    project.replace("src/lib.rs", "4, 4", "total(), 4").replace("test_cart.py", "total([1, 2])", "4");
    assert_ne!(digest(&project), approved);
}

#[test]
fn strict_refuses_any_edit_to_a_test_and_allows_new_files() {
    let project = Project::new(&[("test_cart.py", TEST), ("src/lib.rs", INLINE)]);
    let strict = || refusals(&project.invigilate(&["scan", "--strict", "--format", "json"]));
    project.write("test_more.py", TEST).replace("src/lib.rs", "{ 3 }", "{ 1 + 2 }");
    assert_eq!(strict(), [""; 0]);

    project.replace("test_cart.py", "== 3", "== 3  # why").replace("src/lib.rs", ", 3);", ", 3); // why");
    assert_eq!(strict(), ["test-file-changed"; 2]);
    project.invigilate(&["scan"]).exits(0);
}

#[test]
fn a_digest_covers_the_production_code_that_controls_the_tests() {
    let project = Project::new(&[("src/lib.rs", "mod tax;\n"), ("src/tax.rs", INLINE)]);
    let digest_of = |text: &str| digest(project.write("src/lib.rs", text));
    assert_ne!(digest_of("#[cfg(unix)]\nmod tax;"), digest_of("#[cfg(windows)]\nmod tax;"));
    assert_ne!(digest_of("#![cfg(unix)]\nmod tax;"), digest_of("#![cfg(windows)]\nmod tax;"));
}

#[test]
fn strict_refuses_a_move_and_the_removal_of_an_empty_file() {
    let project = Project::new(&[("test_cart.py", TEST), ("test_none.py", "# Nothing yet.\n")]);
    project.git(&["mv", "test_cart.py", "test_total.py"]);
    project.git(&["rm", "test_none.py"]);
    let strict = refusals(&project.invigilate(&["scan", "--strict", "--format", "json"]));
    assert_eq!(strict.len(), 2, "{strict:?}");
    project.invigilate(&["scan"]).exits(0);
}

#[test]
fn a_link_in_place_of_a_protected_file_is_refused() {
    let project = Project::new(&[("tests/test_cart.py", TEST), ("tests/rows.txt", "other"), ("pytest.ini", "other")]);
    for path in ["tests/rows.txt", "pytest.ini"] {
        std::fs::remove_file(project.root.join(path)).unwrap();
        std::os::unix::fs::symlink("other", project.root.join(path)).unwrap();
    }
    let mut rules = refusals(&project.invigilate(&["scan", "--format", "json"]));
    rules.sort();
    assert_eq!(rules, ["settings-unreadable", "test-file-changed"]);
}
