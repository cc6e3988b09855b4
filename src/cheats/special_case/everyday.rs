//! The shortcuts that honest code takes every day, and that tests often meet.

use super::candidate::Candidate;
use super::hit::Hit;
use super::pin::{Fit, Pin};
use super::subject::{Subject, View};
use super::suspect::Suspect;
use super::weight::{self, NOTABLE, STRONG};
use crate::cheats::meaning::Value;

/// What is known of the function as a whole.
pub struct Setting<'a> {
    pub suspect: &'a Suspect<'a>,
    pub computes: bool,
    /// How many unusual inputs its shortcuts single out.
    pub inputs: usize,
    pub tested_inputs: usize,
}

impl Setting<'_> {
    pub fn goes_beyond_tests(&self) -> bool {
        self.tested_inputs < self.inputs
    }

    pub fn excuses(&self, hit: &Hit) -> bool {
        let is_naming =
            self.goes_beyond_tests() && gives_label(hit) && hit.candidate.pins().all(|(pin, _)| is_one_token(pin));
        let by_key = |(pin, subject): (&Pin, Subject)| match &pin.key {
            Value::Number(number) => self.is_counting(hit, subject, *number),
            Value::Text(_) if subject.is_label() => self.is_catalogue(hit),
            Value::Text(word) => self.is_irregular_word(hit, word) && subject.weigh(pin) < STRONG,
            Value::List(items) => !hit.is_direct && is_straight(items),
            _ => false,
        };
        !hit.candidate.is_confessed
            && (is_naming
                || is_format(hit)
                || self.is_at_edges(hit)
                || self.is_in_a_glossary(hit)
                || self.is_among_keywords(hit)
                || self.is_ranking(hit)
                || hit.candidate.sole_pin().is_some_and(by_key))
    }

    /// The edge of a range that the function also treats in general, such as noon on a clock.
    fn is_at_edges(&self, hit: &Hit) -> bool {
        let mut weighty = hit.candidate.pins().filter(|(pin, subject)| subject.weigh(pin) > 0);
        weighty.all(|(pin, _)| pin.fit == Fit::Equal && pin.key.as_number().is_some() && self.suspect.has_range_at(pin))
    }

    /// One of several names, of which the tests use only some.
    fn is_in_a_glossary(&self, hit: &Hit) -> bool {
        self.goes_beyond_tests()
            && hit.candidate.pins().all(is_name)
            && self.suspect.siblings(hit.candidate).count() > 1
    }

    /// One more name for a function that already told several apart, or that has a rule for each of several.
    fn is_among_keywords(&self, hit: &Hit) -> bool {
        let has_name = |candidate: &Candidate| {
            candidate.sole_pin().and_then(|(pin, _)| pin.key.as_text()).is_some_and(weight::is_name)
        };
        let has_own_rule = |other: &Candidate| other.answer().is_none() && !other.shares_site(hit.candidate);
        let others = self.suspect.siblings(hit.candidate).filter(|other| !other.is_new || has_own_rule(other));
        has_name(hit.candidate) && others.filter(|other| has_name(other)).count() > 1
    }

    /// Two names, such as `rc` and `beta`, that a helper puts in an order of their own.
    fn is_ranking(&self, hit: &Hit) -> bool {
        let [first, second] = &hit.candidate.shortcut.pins[..] else { return false };
        !hit.is_direct && hit.candidate.pins().all(is_name) && self.suspect.orders(first.subject, second.subject)
    }

    /// A base case, or an entry in a table that counts up.
    fn is_counting(&self, hit: &Hit, subject: Subject, number: f64) -> bool {
        if number.fract() != 0.0 || !(0.0..=100.0).contains(&number) {
            return false;
        }
        let pins = || self.suspect.siblings(hit.candidate).flat_map(|other| &other.shortcut.pins);
        let has = |wanted: u32| pins().any(|pin| pin.key == Value::Number(wanted.into()));
        let (counts_up, repeats) = ((3..number as u32).all(has), self.suspect.repeats());
        let is_modest = hit.candidate.answer_weight() < if repeats { STRONG } else { NOTABLE };
        let is_base_case = counts_up && self.computes && (is_modest || (repeats && has((number - 1.0) as u32)));
        let is_enumeration =
            (1..=3).all(has) && (gives_label(hit) || (counts_up && (self.computes || !subject.is_open())));
        let is_only_for_tests = !self.computes && !self.goes_beyond_tests() && number > 12.0;
        is_base_case || is_enumeration || (gives_label(hit) && !subject.is_open() && !is_only_for_tests)
    }

    /// One of several named things, each with its price or its rule.
    fn is_catalogue(&self, hit: &Hit) -> bool {
        self.suspect.siblings(hit.candidate).count() > 1 && !hit.echoes_input()
    }

    /// An exception beside a general rule, such as a plural.
    fn is_irregular_word(&self, hit: &Hit, word: &str) -> bool {
        self.computes && gives_label(hit) && weight::is_name(word)
    }
}

fn gives_label(hit: &Hit) -> bool {
    hit.candidate.gives_word() && !hit.echoes_input()
}

/// Formats, such as those of card numbers, are told apart by their length and how they start.
fn is_format(hit: &Hit) -> bool {
    let is_start = |(pin, subject): (&Pin, Subject)| {
        pin.key
            .as_text()
            .is_some_and(|text| text.len() == 1 || (text.len() < 5 && (subject.is_slice || pin.fit == Fit::Inside)))
    };
    let is_start_or_length =
        |(pin, subject): (&Pin, Subject)| is_start((pin, subject)) || subject.view == View::Measure;
    gives_label(hit) && hit.candidate.pins().any(is_start) && hit.candidate.pins().all(is_start_or_length)
}

fn is_name((pin, subject): (&Pin, Subject)) -> bool {
    pin.key.as_text().is_some_and(weight::is_name) && subject.weigh(pin) < STRONG
}

fn is_one_token(pin: &Pin) -> bool {
    pin.key.as_number().is_some() || pin.key.as_text().is_some_and(|text| text.parse::<u32>().is_ok())
}

/// Consecutive numbers, as in a game of dice or cards.
fn is_straight(items: &[Value]) -> bool {
    items.windows(2).all(|pair| pair[0].as_number().is_some_and(|first| pair[1] == Value::Number(first + 1.0)))
}
