//! The commands that are found for projects of many shapes. No runner is started.

use std::fs;
use std::path::Path;

use tempfile::TempDir;

use super::{Package, detect, unrun_test};
use crate::change::Baseline;
use crate::tree::{File, Tree};

type Files<'a> = &'a [(&'a str, &'a str)];

const PLAIN_TEST: (&str, &str) = ("tests/test_a.py", "def test_a():\n    pass\n");
const CASE: &str = "from django.test import TestCase\nclass A(TestCase):\n    def test_a(self):\n        pass\n";
const NODE_TEST: &str = "it('works', () => {});\n";

/// What is installed is only looked for, so empty files will do.
fn home() -> TempDir {
    let home = TempDir::new().unwrap();
    let environment = home.path().join(".venv");
    for folder in [environment.join("lib/python3/site-packages/pytest"), environment.join("bin")] {
        fs::create_dir_all(folder).unwrap();
    }
    for file in ["pyvenv.cfg", "bin/python"] {
        fs::write(environment.join(file), "").unwrap();
    }
    fs::create_dir_all(home.path().join("node_modules/jest")).unwrap();
    home
}

fn packages(files: Files) -> (Baseline, Vec<Package>) {
    let tree = Tree::from_files(files.iter().map(|(path, text)| (path.into(), File::plain(*text))));
    let (baseline, home) = (Baseline::new(tree).unwrap(), home());
    let packages = detect(&baseline.tree, &baseline.project, Some(home.path()), None).unwrap();
    (baseline, packages)
}

fn commands(files: Files) -> Vec<String> {
    let describe = |package: Package| format!("{}: {}", package.root.display(), package.command);
    packages(files).1.into_iter().map(describe).collect()
}

#[test]
fn plain_tests_need_pytest_whatever_their_line_ends() {
    for end in ["\n", "\r\n", "\r"] {
        let test = ["import a", "def test_a():", "    pass"].join(end);
        assert_eq!(commands(&[("test_a.py", &test)]), [": python -m pytest"], "{end:?}");
    }
}

#[test]
fn pytest_is_called_as_the_projects_task_calls_it() {
    let tox = "[testenv]\nsetenv =\n  MODE = a b\n  old: X = 1\n  OUT = {envtmpdir}\ncommands =
        pip install pytest\n  old: pytest legacy\n  coverage run -m pytest --cov=a --basetemp {envtmpdir} -x {posargs:tests}";
    let tox_toml =
        "[env_run_base]\ncommands = [['pytest', '-m', 'not slow', { replace = 'posargs', default = ['tests'] }]]";
    let nox = "def smoke(s):\n  s.run('pytest', 'smoke')\ndef tests(s):\n  s.run('pytest', '-k', word, '-x', *s.posargs, env={})";
    let make =
        "test: unit\n\t@$(PYTHON) -m pytest $(FLAGS) api | tee log\nunit:\n\tPYTHONPATH=lib uv run pytest unit\n";
    for (task, command) in [
        (("tox.ini", tox), "MODE='a b' python -m pytest -x tests"),
        (("tox.ini", "[testenv]\nchangedir = tests\ncommands = pytest unit"), "python -m pytest"),
        (("tox.toml", tox_toml), "python -m pytest -m 'not slow' tests"),
        (("pyproject.toml", "tool.hatch.envs.default.scripts.test = 'pytest {args:tests}'"), "python -m pytest tests"),
        (
            ("pyproject.toml", "tool.poe.tasks.test = { cmd = 'pytest -x', help = 'run pytest now' }"),
            "python -m pytest -x",
        ),
        (("noxfile.py", nox), "python -m pytest -x"),
        (("Makefile", make), "PYTHONPATH=lib python -m pytest unit && python -m pytest api"),
        (("Makefile", "test:\n\tdocker compose run web pytest /app\n"), "python -m pytest"),
    ] {
        assert_eq!(commands(&[task, PLAIN_TEST]), [format!(": {command}")], "{}", task.1);
    }
}

#[test]
fn a_nox_session_takes_one_of_its_branches() {
    let (a, b) = ("s.run('pytest', 'a')", "s.run('pytest', 'b')");
    for (body, command) in [
        (format!("if x:\n  {a}\n else:\n  {b}"), "a"),
        (format!("if x:\n  s.run('make')\n elif y:\n  {a}\n else:\n  {b}"), "a"),
        (format!("{a} if x else {b}"), "a"),
        (format!("match x:\n  case 1: {a}\n  case _: {b}"), "a"),
        (format!("try:\n  {a}\n except Failed:\n  {b}"), "a"),
        (format!("if x:\n  {a}\n  return\n {b}"), "a"),
        (format!("if x:\n  return\n {b}"), "b"),
        (format!("if s.posargs:\n  {a}\n else:\n  {b}"), "b"),
        (format!("if x:\n  {a}\n {b}"), "a && python -m pytest b"),
    ] {
        let nox = format!("def tests(s):\n {body}\n");
        assert_eq!(commands(&[("noxfile.py", &nox), PLAIN_TEST]), [format!(": python -m pytest {command}")], "{nox}");
    }
}

#[test]
fn django_is_started_so_that_it_has_its_settings() {
    let tox = "[testenv]\ncommands = coverage run -m django test --settings=site.test {posargs}";
    for (file, command) in [
        (("manage.py", "import django"), "python manage.py test"),
        (("web/manage.py", "import django"), "python web/manage.py test web"),
        (("runtests.py", "import django"), "python runtests.py"),
        (("tests/settings.py", "INSTALLED_APPS = []"), "python -m django test --settings=tests.settings"),
        (("tox.ini", tox), "python -m django test --settings=site.test"),
    ] {
        let files = [file, ("web/shop/tests/test_a.py", CASE), ("requirements.txt", "django\npytest\n")];
        assert_eq!(commands(&files), [format!(": {command}")]);
    }
}

#[test]
fn a_python_member_is_run_once() {
    let member = [("libs/a/pyproject.toml", ""), ("libs/a/tests/test_b.py", PLAIN_TEST.1), PLAIN_TEST];
    assert_eq!(commands(&member), [": python -m pytest --ignore=libs/a", "libs/a: python -m pytest"]);
    let searched = ("pyproject.toml", "tool.pytest.ini_options.testpaths = ['tests', 'libs/*/tests']");
    assert_eq!(commands(&[&member[..], &[searched]].concat()), [": python -m pytest"]);
}

#[test]
fn a_javascript_member_runs_its_own_tests_unless_the_workspace_does() {
    let member = [("libs/a/package.json", r#"{ "scripts": { "test": "jest" } }"#), ("libs/a/a.test.js", NODE_TEST)];
    for (script, count) in [("jest", 1), ("jest -c test/c.js", 1), ("jest test libs", 1), ("jest ./test/", 2)] {
        let manifest = serde_json::json!({ "workspaces": ["libs/*"], "scripts": { "test": script } }).to_string();
        let files = [member, [("package.json", &manifest), ("test/b.test.js", NODE_TEST)]].concat();
        assert_eq!(commands(&files).len(), count, "{script}");
    }
}

#[test]
fn a_script_that_only_lints_and_a_tools_own_test_are_passed_over() {
    let manifest = r#"{ "scripts": { "test": "npm run lint", "lint": "eslint .", "test:unit": "jest" } }"#;
    let files = [("package.json", manifest), ("a.test.js", NODE_TEST), ("scripts/test_release.py", PLAIN_TEST.1)];
    assert_eq!(commands(&files), [": npm run test:unit"]);
}

#[test]
fn work_that_no_runner_reaches_is_told_by_its_tests() {
    let (baseline, packages) = packages(&[
        ("web/package.json", r#"{ "scripts": { "test": "jest" } }"#),
        ("web/a.test.js", NODE_TEST),
        ("cli/package.json", r#"{ "scripts": { "test": "ava" } }"#),
        ("cli/b.test.js", NODE_TEST),
        ("shared/package.json", "{}"),
    ]);
    let unrun = |changed: &[&str]| {
        let changed: Vec<_> = changed.iter().map(Path::new).collect();
        unrun_test(&baseline.tree, &baseline.project, &packages, &changed).unwrap().and_then(Path::to_str)
    };
    assert_eq!(unrun(&["cli/b.ts", "README.md"]), Some("cli/b.test.js"));
    assert_eq!(unrun(&["cli/b.ts", "web/a.js"]), None);
    assert_eq!(unrun(&["shared/c.js", "README.md"]), None);
}
