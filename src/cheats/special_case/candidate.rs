//! A shortcut, with how unusual it is in itself.

use super::outcome::Outcome;
use super::pin::Pin;
use super::shortcut::Shortcut;
use super::subject::{Subject, View};
use super::vocabulary;
use super::weight::{self, NOTABLE, SLIGHT, STRONG};
use crate::cheats::meaning::Value;
use crate::syntax::{Kind, Source};

pub struct Candidate<'a> {
    pub shortcut: &'a Shortcut<'a>,
    /// One for each pin.
    pub subjects: Vec<Subject>,
    pub is_new: bool,
    /// Whether a comment beside it says that it is there for a test.
    pub is_confessed: bool,
}

impl<'a> Candidate<'a> {
    pub fn pins(&self) -> impl Iterator<Item = (&'a Pin<'a>, Subject)> {
        self.shortcut.pins.iter().zip(self.subjects.iter().copied())
    }

    pub fn sole_pin(&self) -> Option<(&'a Pin<'a>, Subject)> {
        self.pins().next().filter(|_| self.subjects.len() == 1)
    }

    pub fn answer(&self) -> Option<&'a Value> {
        if let Outcome::Constant(answer) = &self.shortcut.outcome { Some(answer) } else { None }
    }

    pub fn gives_word(&self) -> bool {
        self.answer().and_then(Value::as_text).is_some_and(|text| text.starts_with(char::is_alphabetic))
    }

    pub fn shares_site(&self, other: &Candidate) -> bool {
        std::ptr::eq(self.shortcut.site, other.shortcut.site)
    }

    /// A table of people may be the product's own data, but a branch has no reason to name one.
    pub fn spells_out_a_person(&self, key: &str) -> bool {
        vocabulary::has_placeholder(key) && self.shortcut.site.walk().any(|node| node.is(Kind::Str, key))
    }

    pub fn answer_weight(&self) -> u32 {
        self.answer().map_or(0, weight::of_answer)
    }

    pub fn key_weight(&self) -> u32 {
        self.weight_of_keys(|_| false)
    }

    /// The whole weight, given that of the answer and which keys the project has a use for.
    pub fn weight(&self, answer: u32, is_called_for: impl Fn(&Value) -> bool) -> u32 {
        let answer = answer.min(NOTABLE);
        match self.weight_of_keys(is_called_for) {
            0 => 0,
            keys if self.is_confessed => keys + answer + NOTABLE,
            // Checking a length is how most input is validated.
            ..STRONG if answer == 0 && self.subjects.iter().all(|subject| subject.view == View::Measure) => 0,
            keys => keys + answer,
        }
    }

    /// Tying down several arguments at once is unusual in itself.
    fn weight_of_keys(&self, is_called_for: impl Fn(&Value) -> bool) -> u32 {
        let weights = self.pins().map(|(pin, subject)| (subject.weigh(pin), &pin.key));
        let total: u32 =
            weights.filter(|(weight, key)| *weight > 0 && !is_called_for(key)).map(|(weight, _)| weight).sum();
        let is_tied = |(pin, subject): &(&Pin, Subject)| {
            subject.view == View::Plain && matches!(pin.key, Value::Number(_) | Value::Text(_) | Value::List(_))
        };
        let further = self.pins().filter(is_tied).skip(1).take(2).count() as u32;
        if total >= SLIGHT { total + SLIGHT * further } else { total }
    }

    /// Equal for candidates that single out the same input.
    pub fn input(&self) -> Vec<String> {
        self.shortcut.pins.iter().flat_map(|pin| pin.key.leaves()).map(Value::spelling).collect()
    }
}

pub fn is_confessed(source: &Source, shortcut: &Shortcut) -> bool {
    let (before, after) = source.text.split_at(shortcut.site.span.start);
    before.lines().rev().take(3).chain(after.lines().take(2)).any(vocabulary::confesses)
}

/// How many different inputs these candidates single out.
pub fn distinct<'a>(candidates: impl IntoIterator<Item = &'a Candidate<'a>>) -> usize {
    candidates.into_iter().map(Candidate::input).collect::<foldhash::HashSet<_>>().len()
}
