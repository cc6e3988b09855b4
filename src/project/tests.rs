use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::Role::{Data, Helper, Production, Test};
use super::document::Format;
use super::*;
use crate::tree::File;

fn project(files: &[(&str, &str)]) -> Project {
    Project::read(&Tree::from_files(files.iter().map(|(path, text)| (path.into(), File::plain(text))))).unwrap()
}

/// `paths` are separated by spaces.
#[track_caller]
fn assert_role(project: &Project, role: Role, paths: &str) {
    for path in paths.split_whitespace() {
        assert_eq!(project.role(Path::new(path)), role, "{path}");
    }
}

#[test]
fn conventions_need_no_settings() {
    let project = project(&[]);
    assert_role(&project, Test, "test_a.py a/b_test.py src/a.spec.tsx test/a.js __tests__/a.ts a/b_test.go tests/a.rs");
    assert_role(&project, Test, "src/tests.rs src/test/java/ATest.java spec/a_spec.rb App.Tests/Cart.cs");
    assert_role(&project, Helper, "conftest.py tests/util.py tests/common/mod.rs __mocks__/fs.js test/support/env.js");
    assert_role(&project, Helper, "src/setupTests.ts src/test-utils.tsx internal/testutil/db.go tests/fixtures/db.py");
    assert_role(
        &project,
        Data,
        "tests/a.json src/__snapshots__/a.snap a/testdata/go.mod test/fixtures/package.json a.sealed",
    );
    assert_role(&project, Role::Settings, "pyproject.toml a/package.json .cargo/config.toml .github/workflows/a.yml");
    assert_role(
        &project,
        Production,
        "src/latest.py src/contest.js README.md tests/README.md src/spec.ts benches/a.rs",
    );
    assert_role(&project, Production, "node_modules/a/a.test.js vendor/a/a_test.go tests/__pycache__/a.pyc");
}

#[test]
fn a_module_that_ships_may_be_named_after_tests() {
    let project = project(&[
        ("web/__init__.py", ""),
        ("web/test/client.py", ""),
        ("web/testing/tools.py", ""),
        ("web/testing/tests/test_tools.py", ""),
        ("web/fixtures/users.json", ""),
        ("web/tests.py", "def test_odd(value):\n    return value % 2 == 1\n"),
        ("blog/tests.py", "from django.test import TestCase\n"),
        ("testing/test_web.py", ""),
        ("spec/openapi.yaml", ""),
        ("packages/test-utils/package.json", "{}"),
    ]);
    assert_role(&project, Production, "web/test/client.py web/testing/tools.py web/fixtures/users.json web/tests.py");
    assert_role(&project, Production, "spec/openapi.yaml packages/test-utils/index.js");
    assert_role(&project, Test, "blog/tests.py web/testing/tests/test_tools.py");
    assert_role(&project, Helper, "testing/tools.py");
}

#[test]
fn each_package_says_where_its_tests_are() {
    let project = project(&[
        ("api/pytest.ini", "[pytest]\npython_files = check_*.py\ntestpaths = qa\naddopts = -p tools.plugin\n"),
        ("api/shop/test_mode.py", "ENABLED = False\n"),
        ("web/package.json", r#"{"scripts": {"test": "node tools/run.js && sh tools/after.sh && node src/main.js"}}"#),
        ("web/vitest.config.ts", "export default { test: { include: ['**/*.check.?(c|m)js'], setupFiles: './boot' } }"),
        ("old/package.json", r#"{"jest": {"testRegex": "/qa/.*\\.js$", "globalSetup": "<rootDir>/start.js"}}"#),
    ]);
    assert_role(&project, Test, "api/qa/check_a.py web/src/a.check.mjs old/qa/a.js");
    assert_role(&project, Helper, "api/tools/plugin.py web/boot.ts web/tools/run.js old/start.js");
    assert_role(&project, Role::Settings, "web/tools/after.sh");
    assert_role(
        &project,
        Production,
        "api/shop/check_a.py api/shop/test_mode.py web/src/main.js old/a.check.js web/up.sh",
    );
}

#[test]
fn what_coverage_includes_is_no_test() {
    let project = project(&[
        (".nycrc", r#"{"include": ["src/**/*.js"]}"#),
        ("src/upper.js", "assert(text);"),
        ("src/test-mode.js", "assertString(mode);"),
    ]);
    assert_role(&project, Production, "src/upper.js src/test-mode.js src/new.js");
}

#[test]
fn a_test_is_collected_only_where_its_runner_looks() {
    let project = project(&[
        ("py/pytest.ini", "[pytest]\ntestpaths = tests\naddopts = --ignore=tests/slow\n"),
        ("jest/package.json", r#"{"scripts": {"test": "jest"}, "jest": {"testPathIgnorePatterns": ["/old/"]}}"#),
        ("mocha/package.json", r#"{"scripts": {"test": "mocha --require test/env.js test/"}}"#),
        ("mocha/test/env.js", ""),
        ("vite/vitest.config.js", "export default { test: { include: ['src/**/*.test.js'] } }"),
        ("rs/Cargo.toml", "[package]\nname = 'a'"),
    ]);
    let collected = "py/tests/unit/test_a.py jest/a.test.js jest/__tests__/a.js mocha/test/a.js vite/src/a.test.js \
                     go/a_test.go rs/tests/a.rs rs/tests/a/main.rs";
    let passed_over = "py/test_a.py py/tests/slow/test_a.py py/tests/build/test_a.py jest/old/a.test.js jest/test/a.js \
                       mocha/test/deep/a.js vite/test/a.test.js go/a_plan9_test.go go/_old/a_test.go rs/tests/a/b.rs";
    for (paths, expected) in [(collected, true), (passed_over, false)] {
        paths.split_whitespace().for_each(|path| assert_eq!(project.collects(Path::new(path)), expected, "{path}"));
    }
}

#[test]
fn python_doctests_count_where_pytest_runs_them() {
    let project = project(&[("a/pytest.ini", "[pytest]\naddopts = --doctest-modules\ntestpaths = src\n")]);
    let runs = ["a/src/m.py", "a/docs/m.py", "b/m.py"].map(|path| project.runs_doctests(Path::new(path)));
    assert_eq!(runs, [true, false, false]);
}

#[test]
fn only_a_star_is_special_in_quarantine() {
    let project = project(&[("invigilate.toml", r#"quarantine = ["t/a.py::test_x[1]", "t/slow_*"]"#)]);
    let tests = [("t/a.py", "test_x[1]"), ("t/a.py", "test_x1"), ("t/slow_b.py", "test_y")];
    assert_eq!(tests.map(|(path, name)| project.is_quarantined(Path::new(path), name)), [true, false, true]);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn line_ends_and_a_byte_order_mark_change_no_document(text in r"([a-c=:\[\]{}#, -]{0,8}\n){0,6}") {
        let resaved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        for format in [Format::Toml, Format::Ini, Format::Json, Format::Yaml] {
            prop_assert_eq!(format.parse(text.as_bytes()).ok(), format.parse(resaved.as_bytes()).ok());
        }
    }

    #[test]
    fn any_makefile_is_followed_to_an_end(
        text in r"((test|a|\$\(A\)|A|make|include|Makefile|ifdef|else|endif|define|[:=;é\t ]|\\){0,6}\n){0,8}"
    ) {
        let tree = Tree::from_files([("Makefile".into(), File::plain(format!("test: a\n\tpytest\n{text}")))]);
        prop_assert!(Trace::of(&tree, Path::new(""), ["make test"]).runs_tests());
    }
}
