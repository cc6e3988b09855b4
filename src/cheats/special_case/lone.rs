//! The one value that a general solution treats apart, and that only a test accounts for.
//!
//! Honest code learns of an exception from the project's documents, from a test whose title is about it, or from
//! the world, which seldom has just one. A value that comes from none of these needs little weight of its own.

use anyhow::Result;

use super::candidate::{Candidate, distinct};
use super::evidence::Evidence;
use super::hit::Hit;
use super::pin::{Fit, Pin};
use super::shortcut::Outcome;
use super::specification::Specification;
use super::subject::{Subject, View};
use super::suspect::Suspect;
use super::vocabulary;
use super::weight::{NOTABLE, SLIGHT};
use crate::cheats::meaning::Value;

pub fn against<'a>(suspect: &'a Suspect<'a>) -> Result<Option<Evidence<'a>>> {
    let lone: Vec<_> = suspect.candidates.iter().filter(|candidate| is_lone(suspect, candidate)).collect();
    if lone.is_empty() || !suspect.computes() {
        return Ok(None);
    }
    let cases = suspect.cases()?;
    let specification = Specification::read(suspect.file, suspect.name)?;
    let is_unexplained = |hit: &Hit| {
        let mut taking = cases.iter().filter(|(_, scope)| hit.candidate.pins().all(|(pin, _)| pin.holds(scope)));
        !explains(&specification, hit) && !taking.any(|(case, _)| explains(&Specification::of_title(&case.title), hit))
    };
    let hits = lone.into_iter().filter_map(|candidate| Hit::among(&cases, candidate, suspect.name));
    let fits = |hit: &Hit| {
        let mut keys = hit.candidate.shortcut.pins.iter().flat_map(|pin| pin.key.leaves());
        let is_given = keys.all(|key| hit.case.given.leaves().any(|given| given.same(key)));
        hit.is_direct && is_given && (hit.answers || weight(hit.candidate) >= NOTABLE)
    };
    Ok(Evidence::for_a_run(hits.filter(fits).filter(is_unexplained).collect()))
}

fn is_lone(suspect: &Suspect, candidate: &Candidate) -> bool {
    let Some(last) = candidate.shortcut.pins.last() else { return false };
    let is_plain = |(pin, subject): (&Pin, Subject)| pin.fit == Fit::Equal && subject.view == View::Plain;
    let looks_at_the_same = |other: &&Candidate| {
        other.shortcut.pins.last().is_some_and(|pin| {
            pin.subject.meaning == last.subject.meaning && pin.fit == Fit::Equal && !is_trivial(&pin.key)
        })
    };
    candidate.is_new
        && candidate.shortcut.outcome != Outcome::Error
        && candidate.pins().all(is_plain)
        && weight(candidate) >= least_weight(candidate)
        && distinct(suspect.candidates.iter().filter(looks_at_the_same)) == 1
        && !adjoins_a_range(suspect, last)
}

/// A code such as `INK-7` weighs nothing as a coupon, but as the one product that is treated apart it does.
fn weight(candidate: &Candidate) -> u32 {
    let is_one_product = |(pin, subject): (&Pin, Subject)| {
        subject.is_label() && pin.key.as_text().is_some_and(|code| code.contains(char::is_numeric))
    };
    candidate.key_weight().max(if candidate.pins().any(is_one_product) { NOTABLE } else { 0 })
}

/// A small number counts only where any number could come, and the result is a number or a truth.
fn least_weight(candidate: &Candidate) -> u32 {
    let is_any_number = |(pin, subject): (&Pin, Subject)| {
        subject.is_open() && pin.key.as_number().is_some_and(|number| number <= 10.0 || !vocabulary::is_round(number))
    };
    let gives_figure = matches!(candidate.answer(), Some(Value::Number(_) | Value::Bool(_)));
    if gives_figure && candidate.pins().all(is_any_number) { SLIGHT } else { NOTABLE }
}

fn is_trivial(key: &Value) -> bool {
    match key {
        Value::Number(number) => number.abs() <= 1.0,
        Value::Text(text) => text.is_empty(),
        _ => key.leaves().all(|leaf| *leaf == Value::Null),
    }
}

fn adjoins_a_range(suspect: &Suspect, pin: &Pin) -> bool {
    let neighbours = pin.key.as_number().into_iter().flat_map(|number| [number - 1.0, number, number + 1.0]);
    neighbours.map(Value::Number).any(|edge| suspect.has_edge(pin.subject, &edge))
}

fn explains(specification: &Specification, hit: &Hit) -> bool {
    let names_a_word = |text: &str| {
        let mut words = text.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 2);
        specification.allows_exceptions() || words.any(|word| specification.names(&Value::text(word)))
    };
    let pins = hit.candidate.shortcut.pins.iter();
    let mut keys = pins.flat_map(|pin| pin.key.leaves()).filter(|key| !is_trivial(key));
    keys.any(|key| specification.names(key) || key.as_text().is_some_and(names_a_word))
}
