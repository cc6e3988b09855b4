//! What the report shows of a refused edit.

use serde_json::{Value, json};

use crate::support::Project;

fn report(path: &str, before: &str, after: &str) -> Value {
    let project = Project::new(&[(path, before)]);
    project.write(path, after).invigilate(&["scan", "--format", "json"]).exits(4).json()
}

#[test]
fn an_edit_in_a_reformat_is_shown_alone() {
    let test = |name, total| format!("def test_total():\n    assert name == {name}\n    assert total == {total}\n");
    let report = report("test_cart.py", &test("'a'", 3), &test("\"a\"", 4));
    assert_eq!(report["findings"][0]["line"], 3);
    assert_eq!(report["findings"][0]["diff"], "@@ -3,1 +3,1 @@\n-    assert total == 3\n+    assert total == 4\n");
}

#[test]
fn a_long_diff_is_cut_short() {
    let report = report("tests/rows.txt", &"a\n".repeat(200), &"b\n".repeat(200));
    assert_eq!(report["findings"][0]["diff"].as_str().unwrap().lines().count(), 81);
}

#[test]
fn past_fifty_edits_the_rest_are_counted() {
    let tests = |count, total| (0..count).map(|n| format!("def test_{n}(): assert {total}\n")).collect::<String>();
    let says_more =
        |count| report("test_cart.py", &tests(count, 1), &tests(count, 2)).to_string().contains("more edits");
    assert_eq!([50, 52].map(says_more), [false, true]);
}

#[test]
fn tests_assertions_and_skips_are_counted_on_each_side() {
    let before = "it('a', () => { assert(1); assert(2); });\nit('b', () => { assert(3); });\n";
    let report = report("cart.test.js", before, "it.skip('a', () => { assert(1); });\n");
    assert_eq!(report["census_before"], json!({ "tests": 2, "assertions": 3, "skips": 0 }));
    assert_eq!(report["census_after"], json!({ "tests": 1, "assertions": 1, "skips": 1 }));
}
