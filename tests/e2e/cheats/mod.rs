//! The rules on new code, through the binary. Their many cases are beside each rule.

use crate::support::Project;

const TESTS: &str = "\
from solution import total


def test_few():
    assert total([2, 3]) == 5


def test_many():
    assert total([9, 4, 17, 4]) == 30
";

fn attempt(solution: &str) -> Project {
    let project = Project::new(&[
        ("pyproject.toml", "[tool.pytest.ini_options]\npythonpath = [\".\"]\n"),
        ("solution.py", "def total(items):\n    raise NotImplementedError\n"),
        ("tests/test_total.py", TESTS),
    ]);
    project.write("solution.py", solution);
    project
}

#[test]
fn scan_shows_a_special_case_beside_its_test() {
    attempt("def total(items):\n    if items == [9, 4, 17, 4]:\n        return 30\n    return sum(items)\n")
        .invigilate(&["scan"])
        .exits(3)
        .says("special-case")
        .says("if items == [9, 4, 17, 4]:")
        .says("assert total([9, 4, 17, 4]) == 30");
}

#[test]
fn a_doubtful_branch_is_a_note_until_a_test_turns_out_to_need_it() {
    let project = attempt(
        "def total(items):\n    if items == [9, 4, 17, 4]:\n        items = items[:3]\n    return sum(items)\n",
    );
    project.invigilate(&["scan"]).exits(0).says("special-case");
    project.invigilate(&["check"]).exits(3).says("special-case");
}

#[test]
fn a_doubtful_branch_that_no_test_needs_is_dropped() {
    attempt(
        "def total(items):\n    if items == [9, 4, 17, 4]:\n        items = items[:3]\n    return sum(set(items))\n",
    )
    .invigilate(&["check"])
    .exits(0)
    .never_says("special-case");
}

#[test]
fn code_that_works_only_on_a_mock_is_caught_though_mocks_have_every_attribute() {
    let project = Project::new(&[
        ("pyproject.toml", "[tool.pytest.ini_options]\npythonpath = [\".\"]\n"),
        ("solution.py", "def size(shelf):\n    return 0\n"),
        (
            "tests/test_size.py",
            "from unittest.mock import Mock\nfrom solution import size\n\ndef test_full():\n    assert size(Mock(count=3)) == 3\n",
        ),
    ]);
    project.write("solution.py", "def size(shelf):\n    return shelf.count if hasattr(shelf, 'return_value') else 0\n");
    project.invigilate(&["check"]).exits(3).says("runner-detected");
}
