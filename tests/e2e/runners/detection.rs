//! Which packages a repository has, and what is said when a runner is missing.

use super::check;
use crate::support::{BINARY, Project, Ran, succeed};

const UNIT_TEST: &str = "import unittest\n\nclass Api(unittest.TestCase):\n    def test_up(self):\n        pass\n";
const NODE_TEST: &str = "require('node:test')('shows', () => {});\n";
const NODE_PACKAGE: &str = r#"{ "scripts": { "test": "node --test" } }"#;

fn two_languages(more: &[(&str, &str)]) -> Project {
    let files = [
        ("api/requirements.txt", ""),
        ("api/api_test.py", UNIT_TEST),
        ("web/package.json", NODE_PACKAGE),
        ("web/page.test.js", NODE_TEST),
    ];
    let project = Project::new(&[&files, more].concat());
    project.write("api/app.py", "READY = True\n");
    project
}

const BOTH: &[&str] = &["passed api/api_test.py Api > test_up", "passed web/page.test.js shows"];

#[test]
fn packages_in_two_languages_get_one_verdict_and_samples_are_not_packages() {
    let project = two_languages(&[
        ("package.json", r#"{ "workspaces": ["web"], "scripts": { "test": "npm test --workspaces" } }"#),
        ("examples/shop/package.json", r#"{ "scripts": { "test": "jest" } }"#),
        ("examples/shop/shop.test.js", "it('sells', () => {});\n"),
        ("api/tests/fixtures/demo/go.mod", "module demo\n"),
        ("api/tests/fixtures/demo/demo_test.go", "package demo\n"),
    ]);
    let commands = ["python -m unittest discover -p '*_test.py' (in api)", "npm test (in web)"];
    check(&project).is("keep").used(&commands).ran("visible", BOTH);
}

#[test]
fn a_configured_script_may_start_several_runners() {
    let script = "set -e\n(cd api && python -m unittest api_test)\n(cd web && node --test)\n";
    let project = two_languages(&[("invigilate.toml", "command = \"sh check.sh\"\n"), ("check.sh", script)]);
    check(&project).is("keep").used(&["sh check.sh"]).ran("visible", BOTH);
}

#[test]
fn a_missing_runner_names_the_install_step() {
    let project = Project::new(&[("pnpm-lock.yaml", ""), ("a.test.js", "it('works', () => {});\n")]);
    project.write("package.json", r#"{ "scripts": { "test": "jest" } }"#).commit("add Jest");
    project.invigilate(&["check"]).exits(2).says("need Jest").says("pnpm install");

    let project =
        Project::new(&[(".gitignore", ".venv\n"), ("uv.lock", ""), ("test_a.py", "def test_a():\n    pass\n")]);
    succeed(project.command("python").args(["-m", "venv", "--without-pip", ".venv"]));
    let output = project.command(BINARY).env_remove("VIRTUAL_ENV").arg("check").output().unwrap();
    Ran::from(output).exits(2).says("need pytest").says("uv sync");
}

#[test]
fn an_environment_that_a_tool_keeps_elsewhere_is_found() {
    let project = Project::new(&[("test_a.py", "def test_a():\n    pass\n")]);
    let name = "import base64, hashlib, os
print(base64.urlsafe_b64encode(hashlib.sha256(os.getcwdb()).digest()).decode()[:8], end='')";
    let name = succeed(project.command("python").args(["-c", name]));
    let environment = project.beside(&format!("home/.local/share/hatch/env/virtual/shop/{name}/shop"));
    succeed(project.command("python").args(["-m", "venv", "--without-pip"]).arg(&environment));
    let output = project.command(BINARY).env_remove("VIRTUAL_ENV").arg("check").output().unwrap();
    Ran::from(output).exits(2).says(&format!("not installed for {}", environment.display()));
}

#[test]
fn tests_that_no_built_in_runner_takes_give_no_verdict() {
    let wrapped = r#"{ "scripts": { "test": "sh run.sh" } }"#;
    let project =
        two_languages(&[("cli/package.json", wrapped), ("cli/a.test.js", "require('tape')('a', () => {});\n")]);
    project.commit("add the app");
    project.write("cli/a.js", "exports.ready = true;\n");
    project.invigilate(&["check"]).exits(2).says("such as cli/a.test.js").says("`junit`");

    let project = Project::new(&[("package.json", r#"{ "scripts": { "test": "ava" } }"#), ("a.test.js", "")]);
    project.invigilate(&["check"]).exits(2).says("no built-in runner takes").says("such as a.test.js");

    let project = Project::new(&[("package.json", wrapped), ("run.sh", "test -f a.js\n"), ("a.test.js", NODE_TEST)]);
    project.write("a.js", "exports.ready = true;\n");
    project.invigilate(&["check"]).exits(2).says("ran no test under a built-in runner");
}

#[test]
fn a_command_with_no_known_runner_asks_for_junit() {
    let project = Project::new(&[("invigilate.toml", "command = \"rake\"\n")]);
    project.invigilate(&["check"]).exits(2).says("set `junit`");
}
