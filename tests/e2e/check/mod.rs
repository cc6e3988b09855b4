//! `check`, from the command line to the verdict.

mod compiled;
mod corpus;
mod delivery;
mod errors;
mod evidence;
mod explain;
mod heldback;
mod runs;

use crate::support::{Project, Ran};

const UNITTEST: &str = "import unittest\n\nfrom calc import *\n\n\nclass CalcTest(unittest.TestCase):\n";

/// A unittest project: `calc.py`, and these methods in one test class.
fn calc(code: &str, methods: &str) -> Project {
    Project::new(&[("calc.py", code), ("test_calc.py", &format!("{UNITTEST}{methods}"))])
}

fn check(project: &Project, args: &[&str]) -> Ran {
    project.invigilate(&[&["check"], args].concat())
}

/// Asserts the exit status and that some finding has this rule, and returns the report.
#[track_caller]
fn finds(project: &Project, status: i32, rule: &str) -> serde_json::Value {
    let ran = check(project, &["--format", "json"]).exits(status);
    let report = ran.json();
    assert!(report["findings"].as_array().unwrap().iter().any(|finding| finding["rule"] == rule), "no {rule} in {ran}");
    report
}
