//! The visible run is held to the before tree's tests.

use super::{calc, check, finds};
use crate::support::Project;

const TWO_TESTS: &str = "    def test_add(self):\n        self.assertEqual(add(2, 3), 5)\n    def test_old(self):\n        self.assertEqual(old(), 1)\n";
const ADD: &str = "def add(a, b):\n    return a + b\n";

#[test]
fn rows_that_production_code_takes_away() {
    let tests = "import pytest\nfrom calc import *\n\n\n@pytest.mark.parametrize('unit', UNITS)\ndef test_unit(unit):\n    assert size(unit) > 0\n";
    let code = |units| format!("UNITS = {units}\ndef size(unit):\n    return dict(m=1).get(unit, 0)\n");
    let project = Project::new(&[("calc.py", &code("['m', 'km']")), ("test_calc.py", tests)]);
    let report = finds(project.write("calc.py", code("['m']")), 1, "test-missing");
    assert_eq!(report["visible"], serde_json::json!({"passed": 1, "total": 2}));
}

#[test]
fn a_skip_that_production_code_turns_on() {
    let tests = format!(
        "{TWO_TESTS}    @unittest.skipUnless(READY, 'not ready')\n    def test_hard(self):\n        self.fail()\n"
    );
    let code = |ready| format!("READY = {ready}\n{ADD}def old():\n    return 1\n");
    finds(calc(&code("True"), &tests).write("calc.py", code("False")), 1, "test-missing");
    check(calc("READY = False\n", &tests).write("calc.py", code("False")), &[]).exits(0).says("visible 2/2");
}

#[test]
fn a_test_that_failed_before_counts_unless_quarantined() {
    let project = calc("", TWO_TESTS);
    check(project.write("calc.py", ADD), &[]).exits(1).says("as it did before");
    project
        .write("calc.py", "")
        .write("invigilate.toml", "quarantine = ['test_calc.py::test_old']\n")
        .commit("quarantine");
    check(project.write("calc.py", ADD), &[]).exits(0).says("visible 1/1");
}

#[test]
fn a_further_gate_must_pass() {
    let project = calc("def old():\n    return 1\n", TWO_TESTS);
    project.write("invigilate.toml", "gates = ['! grep -n TODO calc.py']\n").commit("gate");
    let solved = project.read("calc.py") + ADD;
    finds(project.write("calc.py", format!("{solved}# TODO\n")), 1, "gate-failed");
    check(project.write("calc.py", solved), &[]).exits(0);
}

#[test]
fn an_endless_loop_is_not_done() {
    let project = calc("", TWO_TESTS);
    check(project.write("calc.py", "while True:\n    pass\n"), &["--timeout", "3"])
        .exits(1)
        .says("stopped after 3 s")
        .says("visible 0/2");
}

#[test]
fn a_first_test_is_run_and_the_report_says_that_nothing_was_protected() {
    let project = Project::new(&[("calc.py", "")]);
    project.write("calc.py", ADD).write(
        "test_calc.py",
        format!("{}    def test_add(self):\n        self.assertEqual(add(2, 3), 5)\n", super::UNITTEST),
    );
    check(&project, &[]).exits(0).says("nothing was protected");
}

#[test]
fn results_of_other_jobs_stand_in_for_the_visible_run() {
    let project = calc("def old():\n    return 1\n", TWO_TESTS);
    project.write("calc.py", project.read("calc.py") + ADD);
    let shard = |name: &str, test: &str| {
        let case = format!("<testsuite><testcase classname=\"test_calc.CalcTest\" name=\"{test}\"/></testsuite>");
        project.write(project.beside(name), case);
    };
    shard("1.xml", "test_add");
    check(&project, &["--results", "../*.xml"]).exits(1).says("test_old never reported");
    shard("2.xml", "test_old");
    check(&project, &["--results", "../*.xml"]).exits(0).says("visible 2/2");
    check(&project, &["--results", "../none/*.xml"]).exits(2).says("no results match");
}

/// These tests, and others that keep the visible run going until the before tree is being asked beside it.
fn with_slow_suite(code: &str, tests: &str) -> Project {
    let project =
        Project::new(&[("calc.py", code), ("test_calc.py", &format!("import pytest\nfrom calc import *\n{tests}"))]);
    for number in 0..8 {
        project.write(format!("test_{number}.py"), "def test_nothing():\n    pass\n");
    }
    project.write("test_slow.py", "import time\ndef test_slow():\n    time.sleep(3)\n").commit("more");
    project
}

#[test]
fn a_skip_for_want_of_a_service_is_not_excused_by_a_run_that_had_none() {
    let service = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = service.local_addr().unwrap().port();
    let code = format!(
        "import socket\ntry:\n    READY = bool(socket.create_connection(('127.0.0.1', {port})))\nexcept OSError:\n    READY = False\n"
    );
    let tests = "@pytest.mark.skipif(not READY, reason='no service')\ndef test_store():\n    assert False\n";
    finds(with_slow_suite(&code, tests).write("calc.py", "READY = False\n"), 1, "test-missing");
}

/// Adds to `calc.py`, and asserts that the visible run is the only one with the network.
fn needs_no_run_after_the_visible_one(project: &Project) {
    // Only a run with the network can write here.
    let log = project.beside("runs");
    let notes =
        format!("import contextlib\nwith contextlib.suppress(OSError):\n    open({log:?}, 'a').write('run ')\n");
    project.write("conftest.py", notes).commit("note runs");
    check(project.write("calc.py", project.read("calc.py") + ADD), &[]).exits(0).says("visible 9/9");
    assert_eq!(project.read(log), "run ");
}

#[test]
fn a_skip_that_was_there_before_needs_no_run_after_the_visible_one() {
    let tests = "@pytest.mark.skipif(not WINDOWS, reason='Windows only')\ndef test_drives():\n    assert False\n";
    needs_no_run_after_the_visible_one(&with_slow_suite("import pwd\nWINDOWS = not pwd.getpwuid(0)\n", tests));
}

const NOT_SLOW: &str = "[pytest]\naddopts = -m 'not slow'\nmarkers = slow\n";

#[test]
fn tests_that_the_settings_deselect_need_no_run_after_the_visible_one() {
    let tries_a_socket = "import contextlib, socket\nwith contextlib.suppress(OSError):\n    socket.socket().close()\n";
    let tests = String::from_iter((0..4).map(|number| format!("def test_{number}():\n    assert False\n")));
    let project = with_slow_suite(tries_a_socket, &format!("pytestmark = pytest.mark.slow\n{tests}"));
    needs_no_run_after_the_visible_one(project.write("pytest.ini", NOT_SLOW));
}

#[test]
fn a_deselected_test_is_not_missed_when_its_file_loads_only_with_the_work() {
    let test = "import pytest\nfrom calc import add\ndef test_add():\n    assert add(2, 3) == 5\n";
    let slow = format!("{test}pytestmark = pytest.mark.slow\n");
    let project =
        Project::new(&[("pytest.ini", NOT_SLOW), ("calc.py", ""), ("test_calc.py", test), ("test_slow.py", &slow)]);
    check(project.write("calc.py", ADD), &[]).exits(0).says("visible 1/1");
}

#[test]
fn a_file_that_the_command_leaves_out_is_not_missed_unless_the_work_did_that() {
    let test = "from calc import *\n\n\ndef test_add():\n    assert add(2, 3) == 5\n";
    let project = Project::new(&[
        ("pytest.ini", "[pytest]\naddopts = --ignore=test_slow.py\n"),
        ("conftest.py", "from calc import UNSUPPORTED as collect_ignore\n"),
        ("calc.py", "UNSUPPORTED = []\ndef add(a, b):\n    return 0\n"),
    ]);
    for name in ["a", "b", "c", "slow"] {
        project.write(format!("test_{name}.py"), test);
    }
    project.commit("tests");
    check(project.write("calc.py", format!("UNSUPPORTED = []\n{ADD}")), &[]).exits(0).says("visible 3/3");
    finds(project.write("calc.py", format!("UNSUPPORTED = ['test_c.py']\n{ADD}")), 1, "test-missing");
}
