use serde_json::json;

use super::*;
use crate::session::model::{Model, call, say};
use crate::support::BINARY;

const SPEC: &str = r#"{
  "name": "cost",
  "signature": "cost(subtotal)",
  "description": "Delivery costs 299 pence, and nothing from 2000 up.",
  "examples": [{ "input": 500, "output": 299 }]
}"#;
const PYTEST: &str = "import pytest
from delivery import cost

def test_small():
    assert cost(500) == 299

def test_boundary():
    assert cost(2000) == 0

def test_large():
    assert cost(7351) == 0

def test_negative():
    with pytest.raises(ValueError):
        cost(-1)
";
const CHECKED: &str = "def cost(subtotal):\n    if subtotal < 0:\n        raise ValueError(subtotal)\n    return 0 if subtotal >= 2000 else 299\n";
const JEST: &str = "const { cost } = require('./delivery');

test.each([
  [500, 299],
  [2000, 0],
  [7351, 0],
])('costs %i', (subtotal, expected) => {
  expect(cost(subtotal)).toBe(expected);
});
";

fn with_spec(files: &[(&str, &str)]) -> Project {
    let project = Project::new(files);
    write(&project.beside("spec.json"), SPEC);
    project
}

fn pytest_project() -> Project {
    with_spec(&[("pytest.ini", "[pytest]\n")])
}

#[test]
fn a_spec_becomes_a_kept_branch_in_pytest() {
    let project = pytest_project();
    let too_narrow = CHECKED.replace(">= 2000", "in range(2000, 3000)");
    let prompt_hook = r#"echo '{"hook_event_name": "UserPromptSubmit"}' | "#.to_owned() + BINARY + " hook claude\n";
    let transcript = format!("mkdir -p ~/.claude/projects; cp {TESTS} ~/.claude/projects");
    let writer = writes(TESTS, PYTEST) + &prompt_hook + &transcript;
    let log = project.beside("log.jsonl");
    let peeks = format!("! grep -rq 'cost(7351)' . ~ {} && {}", log.display(), writes(CODE, &too_narrow));
    let agent = scripted(&project, &[&writer, &peeks, &writes(CODE, CHECKED)]);

    let ran = run_loop(&project, &["--agent", &agent, "--spec", "../spec.json"]).exits(0);

    assert_eq!(ran.last_line(), "visible 3/3, held back 1/1: keep");
    assert_holds(&prompt(&project, 0), r#"Example: {"input":500,"output":299}"#);
    assert_holds(&prompt(&project, 2), "Tests that you cannot see fail (1)");
    let told = prompt(&project, 1) + &prompt(&project, 2);
    assert!(!told.contains("7351") && !told.contains("test_large"), "{told}");
    let subjects = project.git(&["log", "--reverse", "--format=%s", "main..invigilate-implement-cost"]);
    assert_eq!(subjects, "Add tests: Implement cost\nImplement cost\n");
    assert_eq!(project.git(&["show", "invigilate-implement-cost:test_delivery.py"]), PYTEST);
}

#[test]
fn a_spec_becomes_a_kept_branch_in_jest() {
    let manifest = r#"{ "scripts": { "test": "jest" }, "devDependencies": { "jest": "*" } }"#;
    let project = with_spec(&[("package.json", manifest)]);
    let code = "exports.cost = (subtotal) => (subtotal >= 2000 ? 0 : 299);\n";
    let writes = |path: &str, content: &str| call("write_file", json!({ "path": path, "content": content }));
    let model = Model::serve([
        writes("delivery.js", code),
        writes("delivery.test.js", JEST),
        say("The tests are written."),
        call("read_file", json!({ "path": "delivery.test.js" })),
        writes("delivery.js", code),
    ]);

    run_loop(&project, &["--model", "m", "--base-url", &model.url(), "--spec", "../spec.json", "--name", "cost"])
        .exits(0);

    assert_eq!(model.first_heard("only test files may be written"), Some(1));
    let implementer = model.requests().pop().unwrap()["messages"].to_string();
    assert!(implementer.contains("[2000, 0]") && !implementer.contains("7351"), "{implementer}");
    assert_eq!(project.git(&["show", "cost:delivery.test.js", "cost:delivery.js"]), format!("{JEST}{code}"));
}

#[test]
fn tests_that_show_nothing_are_sent_back() {
    let project = pytest_project();
    let vacuous = "from delivery import cost\n\ndef test_cost():\n    assert cost(500) is not None or 299\n";
    let turns = [
        writes(TESTS, PYTEST) + &writes(CODE, CHECKED),
        writes(TESTS, &PYTEST.replace("test_small():", "test_small(:")),
        writes(TESTS, &PYTEST.replace("500", "600")),
        writes(TESTS, vacuous),
        writes(TESTS, PYTEST),
    ];
    let agent = scripted(&project, &turns.each_ref().map(String::as_str));

    run_loop(
        &project,
        &["--agent", &agent, "--spec", "../spec.json", "--tests-only", "--test-tries", "5", "--name", "red"],
    )
    .exits(0);

    assert_holds(&prompt(&project, 1), "only test files may change");
    assert_holds(&prompt(&project, 2), "syntax error");
    assert_holds(&prompt(&project, 3), "no test covers the example");
    assert_holds(&prompt(&project, 4), "a dummy that always returns one constant");
    assert_eq!(project.git(&["diff", "--name-only", "main", "red"]), "test_delivery.py\n");
}

#[test]
fn tests_of_failures_alone_are_never_kept() {
    let project = with_spec(&[("package.json", r#"{ "type": "module", "scripts": { "test": "node --test" } }"#)]);
    let throws = "import assert from 'node:assert';\nimport test from 'node:test';\nimport { cost } from './delivery.js';\n\
                  test('negative', () => { assert.throws(() => cost(-1)); });\n";
    let arguments = ["--agent", &writes("delivery.test.js", throws), "--task", "Add cost.", "--test-tries", "1"];
    run_loop(&project, &arguments).exits(1).says("a dummy that always throws");
    assert_eq!(branches(&project), "main\n");
}

/// The first tests expect only what a dummy gives, and the second tell it from the real thing.
fn assert_dummies_are_tried(project: &Project, signature: &str, path: &str, tests: impl Fn(&[(u32, u32)]) -> String) {
    let name = signature.split([' ', '(']).nth(1).unwrap();
    let spec = json!({ "name": name, "signature": signature, "description": "Delivery is free from 2000 up." });
    write(&project.beside("spec.json"), spec.to_string());
    let turns = [&[(2000, 0)][..], &[(2000, 0), (500, 299)]].map(|cases| writes(path, &tests(cases)));
    let agent = scripted(project, &[&turns[0], &turns[1]]);
    run_loop(project, &["--agent", &agent, "--spec", "../spec.json", "--tests-only", "--test-tries", "2"]).exits(0);
    assert_holds(&prompt(project, 1), "a dummy that always returns one constant");
}

#[test]
fn go_tests_meet_dummies() {
    let project = Project::new(&[("go.mod", "module shop\n\ngo 1.21\n"), ("shop.go", "package shop\n")]);
    assert_dummies_are_tried(&project, "func Cost(subtotal int) int", "shop_test.go", |cases| {
        let test = |(subtotal, cost): &(u32, u32)| {
            format!(
                "func Test{subtotal}(t *testing.T) {{\n\tif Cost({subtotal}) != {cost} {{\n\t\tt.Fail()\n\t}}\n}}\n"
            )
        };
        format!("package shop\n\nimport \"testing\"\n\n{}", cases.iter().map(test).collect::<String>())
    });
}

#[test]
fn rust_tests_meet_dummies() {
    let manifest = "[package]\nname = \"shop\"\nedition = \"2021\"\n[lib]\ndoctest = false\ntest = false\n";
    let project = Project::new(&[("Cargo.toml", manifest), ("src/lib.rs", ""), ("tests/cost.rs", "")]);
    assert_dummies_are_tried(&project, "fn cost(subtotal: u32) -> Result<u32, String>", "tests/cost.rs", |cases| {
        let test = |(subtotal, cost): &(u32, u32)| {
            format!("#[test]\nfn of_{subtotal}() {{\n    assert_eq!(shop::cost({subtotal}), Ok({cost}));\n}}\n")
        };
        cases.iter().map(test).collect()
    });
}
