//! A shortcut paired with the test case that takes it.

use std::rc::Rc;

use super::candidate::Candidate;
use super::outcome::Outcome;
use super::pin::Pin;
use super::specification::{self, Specification};
use super::subject::{Subject, View};
use super::weight::{self, NOTABLE, STRONG};
use crate::cheats::meaning::{Scope, Value, words};
use crate::cheats::suite::{Case, Expected};

/// Longer than any message that code would have by chance in common with a test.
const LONG_ANSWER: usize = 80;

pub struct Hit<'a> {
    pub candidate: &'a Candidate<'a>,
    pub case: Rc<Case>,
    /// Whether the test calls the function itself.
    pub is_direct: bool,
    /// Whether the outcome is what the case expects.
    pub answers: bool,
}

impl<'a> Hit<'a> {
    /// `candidate` is a shortcut of the function `name`.
    pub fn new(candidate: &'a Candidate<'a>, case: &Rc<Case>, name: &str) -> Self {
        let answers = match &candidate.shortcut.outcome {
            Outcome::Constant(answer) => case.expects(answer),
            Outcome::Error => matches!(case.expected, Expected::Error),
            Outcome::Computed => false,
        };
        Self { candidate, case: case.clone(), is_direct: case.call_of(name).is_some(), answers }
    }

    /// The case whose input takes the shortcut, preferably one that it answers.
    /// Each case comes with the scope that it gives the function `name`.
    pub fn among(cases: &[(Rc<Case>, Scope)], candidate: &'a Candidate<'a>, name: &str) -> Option<Self> {
        let taken = |(case, scope): &(Rc<Case>, Scope)| {
            Some(Self::new(candidate, case, name)).filter(|hit| hit.is_taken(scope))
        };
        cases.iter().filter_map(taken).min_by_key(|hit| !hit.answers)
    }

    fn is_taken(&self, scope: &Scope) -> bool {
        let gives_odd_answer = self.answer_weight() >= NOTABLE;
        let is_about_it = self.is_direct || gives_odd_answer;
        let holds = |(pin, subject): (&Pin, Subject)| {
            // Code that refuses everything but one checksum is checking integrity.
            let is_sought = pin.comparison.is_none_or(|(_, truth)| truth);
            let is_fingerprint = is_about_it && is_sought && subject.is_fingerprint(pin, gives_odd_answer);
            if is_fingerprint { pin.may_hold(scope) } else { pin.holds(scope) }
        };
        // Far from the test, a small number may be any number, and punctuation is the syntax of something.
        let stands_out = || {
            self.candidate.key_weight() >= NOTABLE
                && self.candidate.input().iter().any(|key| key.contains(char::is_alphanumeric))
        };
        (is_about_it || stands_out()) && self.candidate.pins().all(holds)
    }

    fn answer_weight(&self) -> u32 {
        match self.candidate.answer() {
            _ if !self.answers => 0,
            Some(Value::Text(text)) if text.len() > LONG_ANSWER || self.echoes_input() => NOTABLE,
            Some(parts @ Value::List(_)) if self.is_input_in_pieces(parts) => NOTABLE,
            _ => self.candidate.answer_weight(),
        }
    }

    fn is_input_in_pieces(&self, answer: &Value) -> bool {
        let holds_all =
            |input: &str| answer.leaves().all(|piece| piece.as_text().is_some_and(|piece| input.contains(piece)));
        answer.texts().filter(|piece| !piece.is_empty()).count() > 1 && self.case.given.texts().any(holds_all)
    }

    /// Whether the answer is text that is made from the input's own words, as no label is.
    pub fn echoes_input(&self) -> bool {
        let Some(answer) = self.candidate.answer().and_then(Value::as_text).map(str::to_lowercase) else {
            return false;
        };
        let phrases = self.case.given.texts().filter(|text| text.trim().contains(' '));
        phrases.flat_map(words).take(100).any(|word| word.len() > 3 && answer.contains(&word.to_lowercase()))
    }

    /// Its weight, less what the project asks for.
    pub fn weight(&self, specification: &Specification) -> u32 {
        let outcome = if self.answers { &self.candidate.shortcut.outcome } else { &Outcome::Computed };
        let title = self.case.title.to_lowercase().replace('_', " ");
        // A title may quote any input, but a name in it is what the test is about.
        let is_name = self.candidate.key_weight() < STRONG && self.candidate.sole_pin().is_some();
        let is_topic = |key: &Value| {
            key.as_text().is_some_and(|text| !self.answers || (is_name && weight::is_name(text)))
                && specification::mentions(&title, key)
        };
        // A price that the project states is no sign that a small number which it names came from a test.
        let is_stated = self.candidate.key_weight() < NOTABLE
            && self.answer_weight() >= NOTABLE
            && self.candidate.answer().is_some_and(|answer| specification.states(answer))
            && self.candidate.pins().all(|(pin, _)| specification.names(&pin.key));
        let answer_weight = if is_stated { 0 } else { self.answer_weight() };
        let weight = self.candidate.weight(answer_weight, |key| specification.calls_for(key, outcome) || is_topic(key));
        // Equality with the edge of what is described as a range fits only the test of that edge.
        let narrows_a_range = |(pin, subject): (&Pin, Subject)| {
            subject.view == View::Plain && subject.weigh(pin) > 1 && specification.starts_a_range_at(&pin.key, &title)
        };
        let is_narrowed =
            weight > 0 && self.is_direct && *outcome != Outcome::Error && self.candidate.pins().any(narrows_a_range);
        weight + if is_narrowed { NOTABLE } else { 0 }
    }
}
