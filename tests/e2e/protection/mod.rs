//! Edits to tests, helpers and data, through `scan`.

mod approval;
mod cases;
mod formatters;
mod renames;
mod shown;

use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde::Deserialize;

use crate::support::Ran;

#[derive(Deserialize)]
struct Finding {
    rule: String,
    severity: String,
    path: String,
    line: u32,
    message: String,
}

/// The findings in a JSON report that refuse the work.
#[track_caller]
fn refusing(ran: &Ran) -> Vec<Finding> {
    let findings: Vec<Finding> = serde_json::from_value(ran.json()["findings"].take()).unwrap();
    findings.into_iter().filter(|finding| finding.severity == "refuse").collect()
}

/// The rules of those findings.
#[track_caller]
fn refusals(ran: &Ran) -> Vec<String> {
    refusing(ran).into_iter().map(|finding| finding.rule).collect()
}

fn runner(cases: u32) -> TestRunner {
    TestRunner::new(Config {
        cases,
        max_shrink_iters: 0,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })
}
