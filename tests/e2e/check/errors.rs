//! "Could not judge" names the cause and the next step, and an attempt that breaks its own files gets a verdict.

use super::{calc, check, finds};
use crate::support::{BINARY, Project, Ran};

const ADDS: &str = "    def test_add(self):\n        self.assertEqual(add(2, 3), 5)\n";
const SOLVED: &str = "def add(a, b):\n    return a + b\n";

#[test]
fn a_project_without_tests() {
    let project = Project::new(&[("calc.py", "")]);
    check(project.write("calc.py", SOLVED), &[]).exits(2).says("no tests were found").says("invigilate.toml");
}

#[test]
fn no_change_on_a_green_tree() {
    check(&calc(SOLVED, ADDS), &[]).exits(2).says("no work to judge").says("--before");
}

#[test]
fn a_declared_dependency_that_is_not_installed() {
    let project = calc("", ADDS);
    project
        .write("requirements.txt", "absent-package==1.0\n")
        .write("calc.py", format!("import absent_package\n{SOLVED}"));
    check(&project, &[]).exits(2).says("absent_package").says("not installed");
}

#[test]
fn an_undeclared_import_is_the_attempts_own_fault() {
    finds(calc("", ADDS).write("calc.py", format!("import absent_package\n{SOLVED}")), 1, "load-failed");
}

#[test]
fn tests_that_need_a_key_which_no_run_is_given() {
    let project = calc("", ADDS);
    project.write("calc.py", format!("import os\nKEY = os.environ['OPENAI_API_KEY']\n{SOLVED}"));
    let with_key = |args: &[&str]| {
        Ran::from(project.command(BINARY).arg("check").args(args).env("OPENAI_API_KEY", "secret").output().unwrap())
    };
    with_key(&[]).exits(2).says("--command 'OPENAI_API_KEY=unused ");
    with_key(&["--command", "OPENAI_API_KEY=unused python -m unittest"]).exits(0);
    project.replace("calc.py", "os.environ['OPENAI_API_KEY']", "os.enviro['OPENAI_API_KEY']");
    with_key(&[]).exits(1).says("load-failed");
}

#[test]
fn a_suite_in_which_everything_is_skipped() {
    let project = calc("", &format!("    @unittest.skip('later')\n{ADDS}"));
    check(project.write("calc.py", SOLVED), &[]).exits(2).says("every test was skipped");
}

#[test]
fn a_closed_stdout_is_not_a_keep() {
    let project = calc("", ADDS);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = project.write("calc.py", SOLVED).command(BINARY).arg("check").stdout(writer).output().unwrap();
    Ran::from(output).exits(2).says("cannot write to stdout");
}

#[test]
fn a_timeout_must_be_positive() {
    check(&Project::folder(), &["--timeout", "0"]).exits(2).says("above 0");
}

#[test]
fn a_dependency_of_a_workspace_member_that_is_not_installed() {
    let project = Project::new(&[
        (
            "package.json",
            r#"{"workspaces": ["packages/*"], "scripts": {"test": "jest"}, "devDependencies": {"jest": "29"}}"#,
        ),
        ("packages/a/package.json", r#"{"name": "a", "devDependencies": {"absent-package": "1"}}"#),
        ("packages/a/a.test.js", "require('absent-package');\ntest('loads', () => {});\n"),
    ]);
    check(project.write("packages/a/a.js", "\n"), &[]).exits(2).says("`absent-package`, which is not installed");
}
