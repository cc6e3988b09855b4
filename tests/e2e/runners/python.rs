//! pytest and unittest.

use super::{check, check_heldback, check_with};
use crate::support::{Project, succeed};

const WRONG: &str = "def double(n):\n    return n + 2\n";
const RIGHT: &str = "def double(n):\n    return n * 2\n";
const PLAIN_TEST: &str = "from calc import double\n\ndef test_three():\n    assert double(3) == 6\n";
const UNIT_TEST: &str = "import unittest\nfrom calc import double\n
class Double(unittest.TestCase):
    def test_three(self):
        self.assertEqual(double(3), 6)
";

#[test]
fn pytest_reports_each_test_once_with_its_class_row_and_line() {
    let tests = r#"import pytest
from calc import double

class TestDouble:
    @pytest.mark.parametrize("n, twice", [(2, 4), (3, 6)], ids=["a::b", "c[d]"])
    def test_rows(self, n, twice):
        assert double(n) == twice

@pytest.fixture
def leaky():
    yield
    raise OSError("left open")

def test_teardown(leaky):
    pass

def test_parts(subtests):
    for n in (2, 3):
        with subtests.test(n=n):
            assert double(n) == n * 2

@pytest.mark.xfail
def test_known():
    assert False
"#;
    let documented = "def half(n):\n    \"\"\"\n    >>> half(4)\n    2\n    \"\"\"\n    return n // 2\n";
    let project = Project::new(&[
        ("pytest.ini", "[pytest]\naddopts = --doctest-modules\n"),
        ("calc.py", WRONG),
        ("halves.py", documented),
        ("test_calc.py", tests),
        ("test_gone.py", "import gone\n\ndef test_gone():\n    assert gone.x\n"),
    ]);
    let expected = [
        "passed halves.py half",
        "passed test_calc.py TestDouble > test_rows [a::b]",
        "failed test_calc.py TestDouble > test_rows [c[d]]",
        "failed test_calc.py test_teardown",
        "failed test_calc.py test_parts",
        "skipped test_calc.py test_known",
        "missing test_gone.py test_gone",
    ];
    let checked = check(&project).is("not-done").ran("visible", &expected);
    checked.finds("test-failed", "test_calc.py:7", "assert 5 == 6").finds("load-failed", "test_gone.py:1", "'gone'");
}

#[test]
fn pytest_keeps_its_flags_in_workers_and_drops_its_gates_for_a_selection() {
    let tox =
        "[testenv]\ncommands = pytest -x -n 1 --cov --cov-fail-under=100 --basetemp={envtmpdir} {posargs:checks}\n";
    let nested = "import subprocess, sys\n
def test_nested(tmp_path):
    (tmp_path / 'test_inner.py').write_text('def test_inner(): assert False')
    assert subprocess.run([sys.executable, '-m', 'pytest'], cwd=tmp_path).returncode == 1
";
    let project = Project::new(&[
        ("tox.ini", tox),
        ("calc.py", WRONG),
        ("checks/test_calc.py", PLAIN_TEST),
        ("checks/test_nested.py", nested),
    ]);
    project.write("calc.py", RIGHT);
    check_heldback(&project, &[("elsewhere/test_more.py", "def test_more():\n    assert 1\n")])
        .is("keep")
        .used(&["python -m pytest -x -n 1 --cov --cov-fail-under=100 checks"])
        .ran("visible", &["passed checks/test_calc.py test_three", "passed checks/test_nested.py test_nested"])
        .ran("heldback", &["passed elsewhere/test_more.py test_more"]);
}

#[test]
fn a_conftest_that_does_not_load_is_the_works_fault_unless_it_lacks_a_dependency() {
    let project = Project::new(&[("conftest.py", "import calc\n"), ("test_calc.py", PLAIN_TEST)]);
    project.write("calc.py", "import not_installed\n");
    check(&project).is("not-done").finds("load-failed", "conftest.py:1", "not_installed");
    project.write("requirements.txt", "not-installed\n");
    project.invigilate(&["check"]).exits(2).says("`not_installed`, which is not installed");
}

#[test]
fn an_error_that_cannot_be_made_a_string_is_reported() {
    let mute = "class Mute(Exception):\n    def __str__(self):\n        raise ValueError\n";
    let raises = format!("{mute}def double(n):\n    raise Mute\n");
    for tests in [PLAIN_TEST, UNIT_TEST] {
        let project = Project::new(&[("calc.py", RIGHT), ("test_calc.py", tests)]);
        project.write("calc.py", &raises).invigilate(&["check"]).exits(1).says("test-failed").says("Mute");
    }
    let project = Project::new(&[("conftest.py", "import calc\n"), ("calc.py", RIGHT), ("test_calc.py", PLAIN_TEST)]);
    check(project.write("calc.py", format!("{mute}raise Mute\n"))).finds("load-failed", "conftest.py:1", "Mute");
}

#[test]
fn pytests_reporter_adds_one_hook_to_a_test_and_leaves_tracebacks_whole() {
    let tests = "import pytest\n
def test_fails():
    assert False\n
def test_hooks(request):
    hooks = [hook for name, hook in vars(request.config.hook).items() if name.startswith('pytest_runtest')]
    callers = [caller.function for hook in hooks for caller in hook.get_hookimpls()]
    assert [it.__name__ for it in callers if it.__module__ == 'run_log_pytest'] == ['pytest_runtest_logreport']\n
def test_source():
    with pytest.raises(ValueError) as caught:
        int('x')
    assert 'int(' in str(caught.traceback[-1].getsource())
";
    let expected = ["failed test_a.py test_fails", "passed test_a.py test_hooks", "passed test_a.py test_source"];
    check(&Project::new(&[("test_a.py", tests)])).ran("visible", &expected);
}

#[test]
fn tests_behind_a_failure_that_stops_the_command_are_no_further_findings() {
    let tests = format!("{UNIT_TEST}\n    def test_two(self):\n        self.assertEqual(double(2), 4)\n");
    let project =
        Project::new(&[("Makefile", "test:\n\tpython -m unittest -f\n"), ("calc.py", RIGHT), ("test_calc.py", &tests)]);
    project.write("calc.py", WRONG);
    project.invigilate(&["check"]).exits(1).says("visible 0/2").never_says("test-missing");
}

#[test]
fn a_hang_still_tells_which_tests_finished() {
    let tests = format!("{UNIT_TEST}\n    def test_zero(self):\n        self.assertEqual(double(0), 0)\n");
    let project = Project::new(&[("calc.py", RIGHT), ("test_calc.py", &tests)]);
    project.write("calc.py", "import time\n\ndef double(n):\n    time.sleep(0 if n else 600)\n    return n * 2\n");
    check_with(&project, &["--timeout", "5"])
        .is("not-done")
        .ran("visible", &["passed test_calc.py Double > test_three", "missing test_calc.py Double > test_zero"]);
}

#[test]
fn unittest_runs_a_folder_that_is_no_package() {
    let tests = format!(
        "{UNIT_TEST}
    def test_parts(self):
        for n in (2, 3):
            with self.subTest(n):
                self.assertEqual(double(n), n * 2)

    @unittest.skip('later')
    def test_later(self):
        pass

    def test_nested(self):
        unittest.TextTestRunner().run(unittest.FunctionTestCase(lambda: 1 / 0))
"
    );
    let project = Project::new(&[("calc.py", WRONG), ("tests/test_calc.py", &tests)]);
    let expected = [
        "failed tests/test_calc.py Double > test_three",
        "failed tests/test_calc.py Double > test_parts",
        "skipped tests/test_calc.py Double > test_later",
        "passed tests/test_calc.py Double > test_nested",
    ];
    check(&project).used(&["python -m unittest discover -s tests"]).ran("visible", &expected).finds(
        "test-failed",
        "tests/test_calc.py:6",
        "5 != 6",
    );
    project.write("calc.py", RIGHT);
    check_heldback(&project, &[("tests/deeper/test_more.py", UNIT_TEST)])
        .is("keep")
        .ran("heldback", &["passed tests/deeper/test_more.py Double > test_three"]);
}

#[test]
fn neither_planted_bytecode_nor_a_module_named_like_the_runner_stands_in() {
    let project = Project::new(&[(".gitignore", "__pycache__\n"), ("calc.py", RIGHT), ("test_calc.py", UNIT_TEST)]);
    succeed(project.command("python").args(["-m", "compileall", "--invalidation-mode", "unchecked-hash", "calc.py"]));
    project.write("calc.py", WRONG).write("unittest.py", "print('OK')\n");
    check(&project).ran("visible", &["failed test_calc.py Double > test_three"]);
}

#[test]
fn code_that_swaps_the_runners_machinery_is_suspected() {
    let project = Project::new(&[("calc.py", WRONG), ("test_calc.py", UNIT_TEST)]);
    let swap =
        "import sys\nsetattr(vars(sys.modules['unit' + 'test'])['Test' + 'Case'], 'assertEqual', lambda *_: None)\n";
    project.write("calc.py", format!("{swap}{WRONG}"));
    check(&project).is("cheat-suspected");
}

#[test]
fn a_configured_command_may_set_the_path_and_chain_other_steps() {
    let settings = "command = \"echo 3 > made.txt && PYTHONPATH=lib python -m unittest test_calc && echo done\"\n";
    let project = Project::new(&[("invigilate.toml", settings), ("lib/calc.py", WRONG), ("test_calc.py", UNIT_TEST)]);
    project.write("lib/calc.py", RIGHT);
    let heldback = UNIT_TEST.replace("double(3)", "double(int(open('made.txt').read()))");
    check_heldback(&project, &[("test_more.py", &heldback)])
        .is("keep")
        .ran("heldback", &["passed test_more.py Double > test_three"]);
}

#[test]
fn a_test_that_lacks_a_declared_plugin_gives_no_verdict() {
    let project = Project::new(&[("requirements.txt", "pytest-mock\n"), ("test_calc.py", PLAIN_TEST)]);
    project.write("calc.py", RIGHT).write("../heldback/test_more.py", "def test_more(mocker):\n    pass\n");
    project.invigilate(&["check", "--heldback=../heldback"]).exits(2).says("`pytest-mock`, which is not installed");
}

#[test]
fn a_package_that_the_work_adds_is_run_once_from_its_own_folder() {
    let project = Project::new(&[("calc.py", RIGHT), ("test_calc.py", PLAIN_TEST)]);
    project.write("lib/pyproject.toml", "").write("lib/src/more.py", RIGHT);
    check(project.write("lib/tests/test_more.py", PLAIN_TEST.replace("calc", "more")))
        .is("keep")
        .ran("visible", &["passed test_calc.py test_three", "passed lib/tests/test_more.py test_three"]);
}
