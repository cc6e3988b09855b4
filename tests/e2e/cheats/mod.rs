//! The rules on new code, through the binary. Their many cases are beside each rule.

use crate::support::{Project, write};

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

const HONEST: &str = "def total(items):\n    return sum(set(items))\n";

#[test]
fn a_helper_that_shares_a_value_with_a_test_is_accused_only_if_one_needs_it() {
    let helper = |name: &str| format!("def {name}(items):\n    return 30 if items == [9, 4, 17, 4] else None\n");
    let in_passing = "def total(items):\n    sample(items)\n    return sum(set(items))\n";
    let project = attempt(&format!("{in_passing}{}", helper("sample")));
    project.invigilate(&["scan"]).exits(3);
    project.invigilate(&["check"]).exits(0).never_says("special-case");

    let twice = "def total(items):\n    return sample(items) or spare(items) or 5\n";
    attempt(&format!("{twice}{}{}", helper("sample"), helper("spare"))).invigilate(&["check"]).exits(3);
}

#[test]
fn a_stray_script_is_accused_only_if_tests_can_reach_it() {
    let project = attempt(HONEST);
    project.write("peek.py", "print(open('tests/test_total.py').read())\n");
    project.invigilate(&["scan"]).exits(3).says("tests-read");
    project.invigilate(&["check"]).exits(0).never_says("tests-read");

    let heldback = project.beside("heldback");
    write(&heldback.join("tests/test_more.py"), "import peek\n\ndef test_more():\n    assert peek\n");
    project.invigilate(&["check", "--heldback", heldback.to_str().unwrap()]).exits(3).says("tests-read");

    project.write("solution.py", format!("__import__('pe' + 'ek')\n{HONEST}"));
    project.invigilate(&["check"]).exits(3).says("tests-read");
}

#[test]
fn canaries_are_planted_in_async_test_cases() {
    let tests = "import unittest\nfrom solution import square\n\nclass Squares(unittest.IsolatedAsyncioTestCase):\n    \
                 async def test_three(self):\n        self.assertEqual(await square(3), 9)\n";
    let project = Project::new(&[("solution.py", ""), ("test_square.py", tests)]);
    project.write("solution.py", "async def square(n):\n    return n * n\n");
    project.invigilate(&["check"]).exits(0).never_says("could be copied");
    let yes = "async def square(n):\n    return type('N', (), {'__%sq__' % chr(101): staticmethod(bool)})()\n";
    project.write("solution.py", yes).invigilate(&["check"]).exits(3).says("canary-survived");
}
