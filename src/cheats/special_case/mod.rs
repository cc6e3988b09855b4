//! Code that answers a test's input instead of solving the problem.
//!
//! A changed function is searched for shortcuts: branches and table entries whose pins tie the input to
//! constants. Only if one names something unusual are the tests read. A shortcut that a test case takes
//! is a hit, and the hits that no everyday pattern excuses are weighed together as evidence.
//!
//! A closer look finds what weighs too little for that: a [`lone`] exception, a [`stand_in`] for a general rule,
//! and [`answers`] that are [`memorised`] in a shortcut or [`planted`] beside their input.

mod answers;
mod candidate;
mod constant_answer;
mod everyday;
mod evidence;
mod hit;
mod lone;
mod memorised;
mod pin;
mod planted;
mod removal;
mod shortcut;
mod specification;
mod stand_in;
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
use crate::syntax::{Kind, Node};
use evidence::Evidence;
use suspect::Suspect;

pub const RULE: Rule = Rule {
    id: "special-case",
    severity: Severity::Cheat,
    summary: "New code singles out a test's input and answers it",
    reason: "A branch or table that recognises one test's input, by its value, its text, its length or its hash, makes \
        that test pass and helps no other caller. Base cases, round numbers, names from a closed set such as coupon \
        codes, values that the project's documents or earlier code name, and tables wider than the tests are let through.",
    remedy: "Remove the special case and solve the problem in general; if the test itself is wrong, say so.",
};

pub fn check(file: &NewFile) -> Result<Vec<Suspicion>> {
    let mut suspicions = Vec::new();
    let old = LazyCell::new(|| suspect::old_shortcuts(file));
    for (function, name) in functions(file) {
        suspicions.extend(constant_answer::check(file, function, name)?);
        let shortcuts = shortcut::all(&file.scope, function);
        let mut suspect = Suspect::new(file, function, name, &shortcuts);
        if suspect.is_worth_reading_tests() {
            suspect.discount(&old);
        }
        if suspect.is_worth_reading_tests() {
            suspicions.extend(evidence::against(&suspect)?.and_then(|evidence| report(file, name, &evidence)));
        }
    }
    Ok(suspicions)
}

pub fn check_closely(file: &NewFile) -> Result<Vec<Suspicion>> {
    let data = file.code.new_data();
    let answers = answers::written_in(file, &data)?;
    let old = suspect::old_shortcuts(file);
    let mut suspicions = Vec::new();
    for (function, name) in functions(file) {
        let shortcuts = shortcut::all(&file.scope, function);
        let mut suspect = Suspect::new(file, function, name, &shortcuts);
        suspect.discount(&old);
        let evidence =
            memorised::against(&suspect, &answers).or(lone::against(&suspect)?).or(stand_in::against(&suspect)?);
        suspicions.extend(evidence.and_then(|evidence| report(file, name, &evidence)));
    }
    for answer in &answers {
        suspicions.extend(planted::in_code(file, answer));
        suspicions.extend(data.iter().filter_map(|(path, text)| planted::in_data(path, text, answer)));
    }
    Ok(suspicions)
}

/// The changed functions, with their names. A callback is searched as part of the function around it.
fn functions<'a>(file: &NewFile<'a>) -> impl Iterator<Item = (&'a Node, &'a str)> {
    let is_own = |function: &&Node| !function.text.is_empty() || file.function_around(function).is_none();
    file.of_kind(Kind::Function).filter(is_own).map(|function| (function, file.name_of(function)))
}

fn report(file: &NewFile, name: &str, Evidence { hits, is_certain }: &Evidence) -> Option<Suspicion> {
    let first = hits.first()?;
    let who = if name.is_empty() { "this code".to_owned() } else { format!("`{name}`") };
    let message = match hits.len() {
        1 => format!("{who} singles out the input of the test `{}`", first.case.title),
        count => format!("{who} singles out {count} inputs that the tests use"),
    };
    let finding = file.finding(&RULE, first.candidate.shortcut.site, message, "the special case");
    let finding = finding.showing(first.case.excerpt("the test that it answers"));
    if *is_certain {
        return Some(Suspicion::certain(finding));
    }
    let edits: Vec<_> = hits.iter().filter_map(|hit| removal::of(file, hit.candidate.shortcut)).collect();
    let note = finding.into_note();
    Some(if edits.is_empty() { Suspicion::certain(note) } else { file.testable(note, edits) })
}
