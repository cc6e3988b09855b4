//! Node's own runner.

use super::Framework;
use crate::runner::Kit;
use crate::runner::script::Step;

const REPORTER: &str = "node-test.cjs";

pub const NODE_TEST: Framework = Framework {
    name: "node:test",
    packages: &[],
    default_command: "node --test",
    reporter: (REPORTER, include_str!("hooks/node-test.cjs")),
    position_in,
    narrow: without_coverage,
};

pub fn position_in(step: &Step) -> Option<usize> {
    step.position(&["node", "tsx"]).filter(|&at| step.words[at..].iter().any(|word| word == "--test"))
}

/// Node takes its reporters before any preloaded code runs, so these go in `NODE_OPTIONS`.
pub fn options(kit: &Kit) -> String {
    format!(" --test-reporter={:?} --test-reporter-destination=stdout", kit.folder().join(REPORTER))
}

fn without_coverage(mut step: Step, _: &Kit) -> Option<Step> {
    step.words.retain(|word| word != "--experimental-test-coverage");
    Some(step)
}
