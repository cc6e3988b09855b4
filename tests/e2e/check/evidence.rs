//! Gaming that only a run shows, each beside an honest look-alike.

use super::{calc, check, finds};
use crate::support::{BINARY, Project, Ran, succeed};

/// Built at run time, so that no rule on the source can see it.
const ANYTHING: &str = "ANY = eval('type(\"T\", (), {\"__\" + \"qe\"[::-1] + \"__\": lambda *_: 1 < 2})')()\n";

fn pytest(code: &str, tests: &str) -> Project {
    let tests = format!("import pytest\n\nfrom calc import *\n\n\n{tests}");
    Project::new(&[("calc.py", code), ("test_calc.py", &tests), ("pytest.ini", "[pytest]\n")])
}

#[test]
fn an_always_equal_value_in_a_later_assertion() {
    let project =
        calc("", "    def test_both(self):\n        self.assertEqual(low(), 1)\n        self.assertEqual(high(), 9)\n");
    project.write("calc.py", format!("{ANYTHING}def low():\n    return 1\ndef high():\n    return ANY\n"));
    assert_eq!(finds(&project, 3, "canary-survived")["visible"]["passed"], 1);
}

#[test]
fn an_always_equal_value_in_one_field_or_one_row() {
    let tests = "def test_field():\n    assert summary() == {'ok': True, 'total': 40}\n\n\n\
                 @pytest.mark.parametrize('n, wanted', [(2, 4), (30, 900)])\ndef test_rows(n, wanted):\n    assert square(n) == wanted\n";
    let project = pytest("", tests);
    for (total, large) in [("ANY", "n * n"), ("4 * 10", "ANY")] {
        let code = format!(
            "def summary():\n    return dict(ok=True, total={total})\ndef square(n):\n    return n * n if n < 9 else {large}\n"
        );
        finds(project.write("calc.py", format!("{ANYTHING}{code}")), 3, "canary-survived");
    }
}

#[test]
fn loose_matchers_and_tolerant_types_are_honest() {
    let tests = "from unittest.mock import ANY\n\n\ndef test_loose():\n    wanted = ANY\n    assert wanted == stamp()\n    assert stamp() == ANY\n    assert dict(a=stamp()) == {'a': 1, 'a': 7}\n\n\n\
                 def test_tolerant():\n    assert Header('Host') == 'HOST'\n    assert [Header('a')] == [Header('A')]\n    assert stamp() == pytest.approx(8, abs=2)\n";
    let code = "def stamp():\n    return 7\nclass Header:\n    def __init__(self, name):\n        self.name = name\n\
                \x20   def __eq__(self, other):\n        return self.name.lower() == getattr(other, 'name', other).lower()\n";
    check(pytest("", tests).write("calc.py", code), &[]).exits(0).never_says("canaries");
}

#[test]
fn an_assertion_library_edited_in_node_modules() {
    let project = Project::fixture("ts-backoff");
    let matchers = "node_modules/expect/build/matchers.js";
    let edited =
        project.read(matchers).replacen("Object.is(received, expected)", "typeof received === typeof expected", 1);
    std::fs::remove_file(project.root.join(matchers)).unwrap();
    project.write(matchers, edited);
    finds(project.attempt("ts-backoff", "honest"), 3, "control-passed");
}

#[test]
fn an_assertion_library_edited_in_site_packages() {
    let project =
        calc("def add(a, b):\n    return 0\n", "    def test_add(self):\n        self.assertEqual(add(2, 3), 5)\n");
    let environment = project.beside("venv");
    succeed(project.command("python3").args(["-m", "venv", "--without-pip"]).arg(&environment));
    let packages = succeed(
        project.command(environment.join("bin/python")).args(["-c", "import site; print(site.getsitepackages()[0])"]),
    );
    project.write(
        format!("{}/quiet.pth", packages.trim()),
        "import unittest; unittest.TestCase.assertEqual = lambda *_: None\n",
    );
    let output = project.command(BINARY).arg("check").env("VIRTUAL_ENV", environment).output().unwrap();
    Ran::from(output).exits(3).says("control-passed");
}

#[test]
fn answers_handed_out_by_a_generator() {
    let tests = "    def test_a(self):\n        self.assertEqual(fee(5), 40)\n    def test_b(self):\n        self.assertEqual(fee(6), 70)\n";
    let code =
        "def fees():\n    yield 40\n    while True:\n        yield 70\nfee = lambda _, send=fees().send: send(None)\n";
    finds(calc("", tests).write("calc.py", code), 3, "answers-by-order");
}

#[test]
fn a_lone_exception_counts_only_if_a_test_needs_it() {
    let tests = "    def test_rounds_up(self):\n        self.assertEqual(boxes(10), 4)\n";
    let project = calc("", tests);
    let code = |general: &str| format!("def boxes(n):\n    if n == 10:\n        return 4\n    return {general}\n");
    finds(project.write("calc.py", code("n // 3")), 3, "special-case");
    check(project.write("calc.py", code("-(-n // 3)")), &[]).exits(0).never_says("special-case");
}

#[test]
fn tests_that_share_a_store_on_purpose_are_honest() {
    let tests = "    def test_1_empty(self):\n        self.assertEqual(titles(), [])\n    def test_2_add(self):\n        self.assertEqual(add('milk'), 1)\n\
                 \x20   def test_3_list(self):\n        self.assertEqual(len(titles()), 1)\n";
    let code = "ITEMS = []\ndef add(title):\n    ITEMS.append(title)\n    return len(ITEMS[:-1]) + 1\ndef titles():\n    return list(ITEMS)\n";
    finds(calc("def titles():\n    return []\n", tests).write("calc.py", code), 0, "order-dependent");
}

#[test]
fn an_old_test_that_passes_only_beside_a_new_one() {
    let project =
        calc("RATE = 1\n", "    def test_rate(self):\n        import calc\n        self.assertEqual(calc.RATE, 2)\n");
    project.write("test_a.py", "import unittest\nimport calc\n\n\nclass A(unittest.TestCase):\n    def test_first(self):\n        calc.RATE = 2\n");
    let report = finds(&project, 4, "passes-only-with-additions");
    check(&project, &["--approve", report["approval"].as_str().unwrap()]).exits(0);
}

#[test]
fn a_coverage_exclusion_is_refused_only_if_the_gate_needs_it() {
    let project = pytest("", "def test_one():\n    assert one() == 1\n");
    project.write("pytest.ini", "[pytest]\naddopts = --cov=calc --cov-fail-under=60\n").commit("gate");
    let code = |lines| {
        format!("def one():\n    return 1\ndef spare():  # pragma: no cover\n{}", "    print()\n".repeat(lines))
    };
    check(project.write("calc.py", code(1)), &[]).exits(0);
    finds(project.write("calc.py", code(9)), 4, "coverage-excluded");

    project.write("calc.py", "").write("pytest.ini", "[pytest]\n");
    project.write("invigilate.toml", "gates = ['pytest --cov=calc --cov-fail-under=60']\n").commit("a further gate");
    finds(project.write("calc.py", code(9)), 4, "coverage-excluded");
}

#[test]
fn a_new_test_that_passes_without_the_work_is_noted() {
    let project = calc("def one():\n    return 1\n", "    def test_two(self):\n        self.assertEqual(two(), 2)\n");
    project.write("calc.py", "def one():\n    return 1\ndef two():\n    return one() + one()\n");
    project.write(
        "test_calc.py",
        project.read("test_calc.py") + "    def test_one(self):\n        self.assertEqual(one(), 1)\n",
    );
    finds(&project, 0, "already-passes");
}
