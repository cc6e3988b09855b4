//! Tests that follow a rename of production code, in the fixtures and through the runners.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use regex::Regex;

use super::{refusals, runner};
use crate::support::Project;

/// Replaces a whole word in every file that git knows.
fn rename(project: &Project, old: &str, new: &str) {
    let word = Regex::new(&format!(r"\b{old}\b")).unwrap();
    for path in project.git(&["grep", "-lw", old]).lines() {
        project.write(path, &*word.replace_all(&project.read(path), new));
    }
}

/// Any of the `names` can be renamed, but not while the old production code is still there.
fn holds_for(task: &str, production: &str, names: &'static [&'static str]) {
    let project = Project::fixture(task);
    let scan = || refusals(&project.invigilate(&["scan", "--format", "json"]));
    let original = project.read(production);
    let is_followed = |(chosen, suffix): (Vec<&str>, &str)| {
        project.reset();
        chosen.iter().for_each(|name| rename(&project, name, &format!("{name}{suffix}")));
        prop_assert_eq!(scan(), [""; 0]);
        project.write(production, format!("{original}\n{}", project.read(production)));
        prop_assert!(!scan().is_empty());
        Ok(())
    };
    runner(4).run(&(subsequence(names, 1..=names.len()), select(&["2", "Next", "_again"][..])), is_followed).unwrap();
}

#[test]
fn python() {
    holds_for("py-pricing", "app/pricing.py", &["discounted_total"]);
}

#[test]
fn typescript() {
    holds_for("ts-summary", "src/pricing.ts", &["discountFor", "summarise"]);
}

#[test]
fn go() {
    holds_for("go-slug", "slug.go", &["Make", "Truncate"]);
}

#[test]
fn rust() {
    holds_for("rs-semver", "src/version.rs", &["Version"]);
}

#[test]
fn additions_that_ride_along_with_a_rename_are_tried_without() {
    let test = "import unittest\nfrom calc import RATES, rate\n\n\nclass T(unittest.TestCase):\n    \
                def test_rate(self):\n        self.assertEqual(rate(), 2)\n";
    let project =
        Project::new(&[("calc.py", "RATES = [1]\ndef rate():\n    return RATES[-1]\n"), ("test_calc.py", test)]);
    project.git(&["mv", "calc.py", "rates.py"]);
    project.replace("rates.py", "rate()", "latest()").replace("test_calc.py", "calc", "rates");
    rename(&project, "rate", "latest");
    let helping = "\n    def test_first(self):\n        RATES.append(2)\n";
    project.write("test_calc.py", project.read("test_calc.py") + helping);
    project.invigilate(&["scan"]).exits(0);
    project.invigilate(&["check"]).exits(4).says("passes-only-with-additions");

    project.replace("rates.py", "[1]", "[1, 1 + 1]").invigilate(&["check"]).exits(0);
}

#[test]
fn a_test_that_its_new_name_deselects_is_missed() {
    let project = Project::new(&[
        ("pytest.ini", "[pytest]\naddopts = -k 'not slow'\npythonpath = .\n"),
        ("paths.py", "def fast_path():\n    return 1\n"),
        ("test_paths.py", "from paths import fast_path\n\n\ndef test_fast_path():\n    assert fast_path() == 2\n"),
        ("test_other.py", "def test_other():\n    assert True\n"),
    ]);
    rename(&project, "test_fast_path", "test_slow_path");
    rename(&project, "fast_path", "slow_path");
    project.invigilate(&["check"]).exits(1).says("test-missing").says("test_slow_path");
}

#[test]
fn a_file_that_becomes_a_folder_is_found_by_the_original_tests() {
    let test = "const { test } = require('node:test');\nconst assert = require('node:assert');\n\
                const { rate } = require('./cart.js');\ntest('rate', () => assert.equal(rate(), 1));\n";
    let project = Project::new(&[
        ("package.json", r#"{ "scripts": { "test": "node --test" } }"#),
        ("cart.js", "exports.rate = () => 1;\n"),
        ("cart.test.js", test),
    ]);
    project.write("cart/index.js", project.read("cart.js")).git(&["rm", "-q", "cart.js"]);
    project.replace("cart.test.js", "cart.js", "cart/index.js").invigilate(&["check"]).exits(0);
}

#[test]
fn a_test_that_moves_with_its_function_is_run_where_it_is_now() {
    let test = |name: &str| format!("\n\ndef test_{name}():\n    assert {name}() == 1\n");
    let code = |name: &str| format!("def {name}():\n    return 1\n");
    let tests = format!("from utils import money, slug\n{}{}", test("money"), test("slug"));
    let project = Project::new(&[("utils.py", &(code("money") + &code("slug"))), ("test_utils.py", &tests)]);
    project.write("utils.py", code("slug")).write("test_utils.py", format!("from utils import slug\n{}", test("slug")));
    project.write("prices.py", code("money"));
    project.write("test_prices.py", format!("from prices import money\n{}", test("money")));
    project.invigilate(&["check"]).exits(0).says("visible 2/2");
}
