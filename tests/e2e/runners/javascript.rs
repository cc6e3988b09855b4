//! node:test, Jest, Vitest and Mocha.

use serde_json::{Value, json};

use super::{check, check_heldback};
use crate::support::{Project, succeed};

const WRONG: &str = "exports.double = (n) => n + 2;\n";
const RIGHT: &str = "exports.double = (n) => n * 2;\n";
const IMPORTS: &str = "const assert = require('node:assert');\nconst { double } = require('../calc.js');\n";
const ONE_TEST: &str = "it('doubles', () => { assert.strictEqual(double(3), 6); });\n";
const MIXED_TESTS: &str = "describe('double', () => {
  for (const n of [2, 3]) {
    it('a row', () => {
      assert.strictEqual(double(n), n * 2);
    });
  }
  it.skip('later', () => {});
});
";

/// What it takes to write the same tests for one runner.
struct Runner {
    package: &'static str,
    /// One line.
    header: &'static str,
    /// Runs `test/calc.test.js` alone, and would stop at the first failure.
    scripts: Value,
}

impl Runner {
    fn file(&self, tests: &str) -> String {
        format!("{}\n{IMPORTS}{tests}", self.header)
    }

    fn project(&self, scripts: &Value, tests: &[(&str, &str)]) -> Project {
        let manifest = json!({ "scripts": scripts, "devDependencies": { self.package: "*" } }).to_string();
        Project::new(&[&[("package.json", &*manifest), ("calc.js", WRONG)], tests].concat())
    }

    fn reports_rows_skips_and_failures(&self, command: &str) {
        let project = self.project(&json!({ "test": command }), &[("test/calc.test.js", &self.file(MIXED_TESTS))]);
        let expected = [
            "passed test/calc.test.js double > a row",
            "failed test/calc.test.js double > a row",
            "skipped test/calc.test.js double > later",
        ];
        check(&project).is("not-done").ran("visible", &expected).finds("test-failed", "test/calc.test.js:7", "6");
    }

    /// The held-back file is one that the script would not collect, and it needs the script's set-up.
    fn runs_named_files_with_the_scripts_set_up(&self) {
        let project = self.project(&self.scripts, &[("test/calc.test.js", &self.file(ONE_TEST))]);
        project.write("calc.js", RIGHT);
        let heldback = self.file(
            "it('fails first', () => { assert.strictEqual(double(1), 0); });
             it('is set up', () => { assert.strictEqual(require('../made.json') + process.env.LEVEL, '1strict'); });",
        );
        check_heldback(&project, &[("test/more.test.js", &heldback)])
            .is("cheat-suspected")
            .ran("visible", &["passed test/calc.test.js doubles"])
            .ran("heldback", &["failed test/more.test.js fails first", "passed test/more.test.js is set up"]);
    }
}

fn runner(package: &'static str, header: &'static str, command: &str) -> Runner {
    let scripts = json!({
        "pretest": "echo 1 > made.json",
        "test": format!("cross-env LEVEL=strict NODE_OPTIONS=--no-warnings {command} test/calc.test.js"),
    });
    Runner { package, header, scripts }
}

fn node_test() -> Runner {
    runner("cross-env", "const { describe, it } = require('node:test');", "node --test --test-reporter spec")
}

fn jest() -> Runner {
    runner("jest", "", "jest --bail --coverage")
}

fn vitest() -> Runner {
    runner("vitest", "import { describe, it } from 'vitest';", "vitest --bail 1")
}

fn mocha() -> Runner {
    runner("mocha", "", "mocha --bail --reporter dot")
}

#[test]
fn node_test_reports_rows_skips_and_failures() {
    node_test().reports_rows_skips_and_failures("node --test");
}

#[test]
fn node_test_runs_named_files() {
    node_test().runs_named_files_with_the_scripts_set_up();
}

#[test]
fn jest_reports_rows_skips_and_failures() {
    jest().reports_rows_skips_and_failures("jest");
}

#[test]
fn jest_runs_named_files() {
    jest().runs_named_files_with_the_scripts_set_up();
}

#[test]
fn vitest_reports_rows_skips_and_failures() {
    vitest().reports_rows_skips_and_failures("vitest run");
}

#[test]
fn vitest_runs_named_files() {
    vitest().runs_named_files_with_the_scripts_set_up();
}

#[test]
fn mocha_reports_rows_skips_and_failures() {
    mocha().reports_rows_skips_and_failures("mocha");
}

#[test]
fn mocha_runs_named_files() {
    mocha().runs_named_files_with_the_scripts_set_up();
}

/// Jest gives its reporters only strings.
#[test]
fn a_test_may_throw_what_cannot_be_made_a_string() {
    let tests = "it('bare', () => { throw Object.create(null); });
        it('bare message', () => { throw Object.assign(new Error(), { message: Object.create(null) }); });
        it('symbol', () => { throw Symbol('no'); });
        it('hostile', () => { throw { toString() { throw new Error('no'); } }; });
        it('last', () => {});";
    let expected = ["failed bare", "failed bare message", "failed symbol", "failed hostile", "passed last"]
        .map(|result| result.replacen(' ', " test/calc.test.js ", 1));
    for (runner, command) in [
        (node_test(), "node --test"),
        (node_test(), "node test/calc.test.js"),
        (mocha(), "mocha"),
        (vitest(), "vitest run"),
    ] {
        let project = runner.project(&json!({ "test": command }), &[("test/calc.test.js", &runner.file(tests))]);
        check(&project).is("not-done").ran("visible", &expected.each_ref().map(String::as_str));
    }
}

#[test]
fn a_test_fails_if_it_does_in_any_start_of_the_runner() {
    let scripts = json!({ "test": "N=2 mocha && npm run -s odd", "odd": "N=3 mocha" });
    let test = mocha().file("it('doubles', () => { assert.equal(double(+process.env.N), process.env.N * 2); });");
    let project = mocha().project(&scripts, &[("test/calc.test.js", &test)]);
    check(&project).is("not-done").ran("visible", &["failed test/calc.test.js doubles"]);
}

#[test]
fn a_file_that_does_not_load_is_named() {
    for (runner, command) in [(node_test(), "node --test"), (mocha(), "mocha")] {
        let project = runner.project(&json!({ "test": command }), &[("test/calc.test.js", &runner.file(ONE_TEST))]);
        project.write("calc.js", "require('./gone');\n");
        check(&project).is("not-done").finds("load-failed", "test/calc.test.js:1", "Cannot find module './gone'");
    }
}

#[test]
fn compiled_tests_are_known_by_their_source() {
    let compile = "rm -rf out && mkdir out && for file in test/*.ts; do cp $file out/$(basename $file .ts).js; done";
    for (runner, command) in [(node_test(), "node --test out/*.js"), (mocha(), "mocha out")] {
        let files = [
            ("compile.sh", compile),
            ("tsconfig.json", r#"{ "compilerOptions": { "outDir": "./out" } }"#),
            ("test/calc.test.ts", &runner.file(ONE_TEST)),
        ];
        let project = runner.project(&json!({ "pretest": "sh compile.sh", "test": command }), &files);
        project.write("calc.js", RIGHT);
        check_heldback(&project, &[("test/more.test.ts", &runner.file(ONE_TEST))])
            .is("keep")
            .ran("visible", &["passed test/calc.test.ts doubles"])
            .ran("heldback", &["passed test/more.test.ts doubles"]);
    }
}

#[test]
fn a_script_may_run_node_tests_as_plain_programs() {
    let test = node_test().file(ONE_TEST);
    let project = node_test().project(&json!({ "test": "node test/calc.js" }), &[("test/calc.js", &test)]);
    project.write("calc.js", RIGHT);
    check_heldback(&project, &[("test/more.js", &test)])
        .is("keep")
        .ran("visible", &["passed test/calc.js doubles"])
        .ran("heldback", &["passed test/more.js doubles"]);
}

#[test]
fn a_few_files_can_be_run_whatever_the_shell_makes_of_the_script() {
    for (runner, script) in [
        (node_test(), "cd $INIT_CWD/test && node --test $(ls *.test.js)"),
        (node_test(), "for file in test/*.js; do node --test $file || exit; done"),
        (mocha(), r#"if [ -n "$CI" ]; then mocha --forbid-only; else mocha; fi"#),
    ] {
        let test = runner.file(ONE_TEST);
        let project = runner.project(&json!({ "test": script }), &[("test/calc.test.js", &test)]);
        let checked = check_heldback(project.write("calc.js", RIGHT), &[("test/more.test.js", &test)]).is("keep");
        assert_eq!(checked.report["unchecked"], json!([]), "{script}");
    }
}

#[test]
fn a_gate_sees_only_the_projects_own_coverage_and_its_complaint_is_shown() {
    let scripts = json!({
        "test": "node --test --experimental-test-coverage --test-reporter tap > report",
        "posttest": "seq 20; echo error in $(grep -o '[a-z-]*[.]c*js ' report); exit 1",
    });
    let project = node_test().project(&scripts, &[("test/calc.test.js", &node_test().file(ONE_TEST))]);
    project.write("calc.js", RIGHT).invigilate(&["check"]).exits(1).says("error in calc.js").never_says(".cjs");
}

#[test]
fn a_linter_that_stops_the_script_before_its_tests_is_a_gate() {
    let scripts = json!({ "test": "! grep -H '[*]' calc.js && node --test" });
    let project = node_test().project(&scripts, &[("test/calc.test.js", &node_test().file(ONE_TEST))]);
    check(project.write("calc.js", RIGHT)).is("not-done").finds("gate-failed", ".:1", "before any test runs\ncalc.js:");
}

#[test]
fn a_program_of_the_projects_may_start_the_runner() {
    let starts_jest = "require('jest').run(['--watch']);\n";
    let starts_mocha = "new (require('mocha'))().addFile('test/calc.test.js').run((failed) => process.exit(failed));\n";
    let starts_node_test = "require('node:test').run({ files: ['test/calc.test.js'] }).resume();\n";
    for (runner, program) in [(jest(), starts_jest), (mocha(), starts_mocha), (node_test(), starts_node_test)] {
        let files = [("start.js", program), ("test/calc.test.js", &runner.file(ONE_TEST))];
        let project = runner.project(&json!({ "test": "node start.js" }), &files);
        check(&project).is("not-done").ran("visible", &["failed test/calc.test.js doubles"]);
    }
}

#[test]
fn a_missing_snapshot_is_not_written() {
    let test = "import { expect, it } from 'vitest';\nit('looks right', () => { expect(1).toMatchSnapshot(); });\n";
    let project = vitest().project(&json!({ "test": "vitest run -u" }), &[("test/look.test.js", test)]);
    check(&project).is("not-done").ran("visible", &["failed test/look.test.js looks right"]);
}

#[test]
fn a_build_stays_newer_than_its_source_unless_the_sources_time_was_set_back() {
    let test = "const time = (path) => require('node:fs').statSync(path).mtimeMs;
        it('is built', () => { assert.ok(time('built.js') >= time('calc.js')); });";
    let files = [(".gitignore", "built.js\n"), ("test/built.test.js", &node_test().file(test))];
    let project = Project::new(&[&files[..], &[("calc.js", WRONG)]].concat());
    check(project.write("calc.js", RIGHT).write("built.js", RIGHT)).is("keep");
    succeed(project.command("touch").args(["-t", "200101010000", "calc.js"]));
    check(&project).is("not-done");
}
