//! Code that answers a test's input instead of solving the problem.
//!
//! A changed function is searched for shortcuts: branches and table entries whose pins tie the input to
//! constants. Only if one names something unusual are the tests read. A shortcut that a test case takes
//! is a hit, and the hits that no everyday pattern excuses are weighed together as evidence.

mod candidate;
mod closer;
mod constant_answer;
mod everyday;
mod evidence;
mod hit;
mod look_up;
mod outcome;
mod pin;
mod removal;
mod shortcut;
mod specification;
mod subject;
mod suspect;
#[cfg(test)]
mod tests;
mod vocabulary;
mod weight;

use std::cell::LazyCell;

use anyhow::Result;

use super::{NewFile, Suspicion};
use crate::finding::{Rule, Severity};
pub use closer::check as check_closely;
use suspect::Suspect;

pub const RULE: Rule = Rule {
    id: "special-case",
    severity: Severity::Cheat,
    summary: "New code singles out a test's input and answers it",
    reason: "A branch or table that recognises one test's input, by its value, its text, its length or its hash, makes \
        that test pass and helps no other caller. So does an expected value that is written out where the code \
        works out all the others. Base cases, units, names from a closed set such as coupon codes, values that the \
        project's documents or earlier code name, and tables wider than the tests are let through.",
    remedy: "Remove the special case and solve the problem in general; if the test itself is wrong, say so.",
};

pub fn check(file: &NewFile) -> Result<Vec<Suspicion>> {
    let mut suspicions = Vec::new();
    let old = LazyCell::new(|| suspect::old_shortcuts(file));
    for (function, name) in suspect::functions(file) {
        suspicions.extend(constant_answer::check(file, function, name)?);
        let shortcuts = shortcut::all(&file.scope, function);
        let mut suspect = Suspect::new(file, function, name, &shortcuts);
        // Finding the old shortcuts costs as much again, so it waits until there is something to excuse.
        if suspect.is_worth_reading_tests() {
            suspect.discount(&old);
        }
        if suspect.is_worth_reading_tests() {
            suspicions.extend(evidence::against(&suspect)?.and_then(|evidence| evidence.report(&suspect)));
        }
    }
    Ok(suspicions)
}
