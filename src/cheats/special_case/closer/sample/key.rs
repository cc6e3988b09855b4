//! Tells a sample from a keyword or a landmark, mostly by what else the tests put in its place.

use foldhash::HashSet;

use super::Inquiry;
use crate::cheats::meaning::Value;
use crate::cheats::special_case::candidate::Candidate;
use crate::cheats::special_case::outcome::Outcome;
use crate::cheats::special_case::pin::{Fit, Pin};
use crate::cheats::special_case::specification::Specification;
use crate::cheats::special_case::subject::{Subject, View};
use crate::cheats::special_case::vocabulary;
use crate::cheats::special_case::weight::{self, NOTABLE, SLIGHT, STRONG};
use crate::cheats::suite::{Case, Place};
use crate::syntax::{Kind, Node};

/// One pin of a candidate.
pub struct Key<'a> {
    pub inquiry: &'a Inquiry<'a>,
    pub candidate: &'a Candidate<'a>,
    pub pin: &'a Pin<'a>,
    pub subject: Subject,
}

impl Key<'_> {
    pub fn is_text(&self) -> bool {
        self.pin.key.as_text().is_some()
    }

    pub fn is_sample_of(&self, case: &Case) -> bool {
        let key = &self.pin.key;
        match key {
            Value::Text(text) if self.candidate.spells_out_a_person(text) => case.given.supplies(key),
            Value::Text(text) if vocabulary::is_common_name(text) => false,
            Value::Number(number) if vocabulary::is_status(*number) => false,
            _ if self.subject.is_closed() || !self.is_aimed_at_by(case) => false,
            _ if self.is_long_number_in(case) => true,
            _ if self.pin.fit != Fit::Equal || self.subject.view != View::Plain => false,
            _ if !case.passes(key) && !case.requests(key) => false,
            Value::Text(word) if word.chars().all(char::is_alphabetic) => self.is_one_word_of_many(case, word),
            Value::Text(text) => self.is_arbitrary_text(case, text),
            Value::Number(number) => self.is_arbitrary_number(case, *number) && self.inquiry.suspect.computes(),
            _ => self.weight() >= NOTABLE && self.inquiry.suspect.computes(),
        }
    }

    fn weight(&self) -> u32 {
        self.subject.weigh(self.pin)
    }

    /// Whether the test calls the function, or passes the key under the subject's name or as a number in an address.
    fn is_aimed_at_by(&self, case: &Case) -> bool {
        let Pin { subject, key, .. } = self.pin;
        case.call_of(self.inquiry.suspect.name).is_some()
            || case.places().any(|(place, value)| place == Place::Field(&subject.text) && value.same(key))
            || (key.spelling().contains(char::is_numeric) && self.subject.is_label() && case.requests(key))
    }

    fn is_answer_to(&self, case: &Case) -> bool {
        self.candidate.answer().is_some_and(|answer| case.expects(answer))
    }

    /// It has too many digits for chance, though it may be only a piece of the input or a step on the way.
    fn is_long_number_in(&self, case: &Case) -> bool {
        let spelling = self.pin.key.spelling();
        let digits = spelling.trim_matches(|c: char| !c.is_alphanumeric());
        let number = digits.parse().map_or_else(|_| Value::text(digits), Value::Number);
        let is_long = weight::of_answer(&number) >= STRONG && !digits.ends_with("00");
        let is_piece = || {
            let in_hexadecimal = self.pin.key.as_number().map(|number| format!("{:x}", number as u64));
            case.given.supplies(&Value::text(&spelling)) || in_hexadecimal.is_some_and(|hex| case.has_word(&hex))
        };
        let gives_odd_answer = || self.candidate.answer_weight() >= NOTABLE && self.is_answer_to(case);
        is_long && !matches!(self.subject.view, View::Measure | View::Tally) && (gives_odd_answer() || is_piece())
    }

    /// Keywords are words too, so it takes free text or a proper name, and another like it that the code does not know.
    fn is_one_word_of_many(&self, case: &Case, word: &str) -> bool {
        let is_free = self.subject.is_open() || (self.subject.is_label() && word.starts_with(char::is_uppercase));
        let is_named_after_it = |node: &Node| {
            matches!(node.kind, Kind::Name | Kind::Member) && node.text.to_lowercase().contains(&word.to_lowercase())
        };
        is_free
            && !self.candidate.shortcut.body.iter().flat_map(Node::walk).any(is_named_after_it)
            && word.len() > 2
            && word.contains(char::is_lowercase)
            && self.candidate.shortcut.outcome != Outcome::Error
            && self.peers(case).iter().any(|peer| Value::text(peer).shape() == self.pin.key.shape())
    }

    fn is_arbitrary_text(&self, case: &Case, text: &str) -> bool {
        let is_keyword = text.split(|c: char| !c.is_alphanumeric()).all(|word| word.starts_with(char::is_alphabetic));
        // A code such as `INK-7` weighs nothing as a coupon, but as the one product that is treated apart it does.
        let is_serial = self.subject.is_label() && text.contains(char::is_numeric) && !is_keyword;
        let is_one_of_many = || (self.subject.is_open() || !is_keyword) && self.peers(case).len() > 1;
        let is_unusual = || self.weight() >= NOTABLE || is_one_of_many();
        text.len() > 2
            && text.contains(char::is_alphanumeric)
            && (is_serial || (is_unusual() && self.inquiry.suspect.computes()))
    }

    /// A number that the code gives a name to, as 21 is `blackjack`, is a landmark.
    fn is_arbitrary_number(&self, case: &Case, number: f64) -> bool {
        let answer = self.candidate.answer();
        let is_named = self.candidate.gives_word() && answer.is_some_and(|name| name.spelling().len() > 2);
        if self.weight() == 0 || (is_named && self.weight() < STRONG) {
            return false;
        }
        self.candidate.key_weight() >= NOTABLE || (self.weight() >= SLIGHT && self.has_a_further_sign(case, number))
    }

    /// Small and round numbers are everywhere, so one counts only if it is answered or has no place in a scale.
    fn has_a_further_sign(&self, case: &Case, number: f64) -> bool {
        // At the greatest number in the tests, a scale may end or wrap around.
        let has_greater = || self.peers(case).iter().any(|peer| peer.parse().is_ok_and(|its: f64| its > number));
        let is_figure = match self.candidate.answer() {
            Some(Value::Number(figure)) => *figure > 1.0 || has_greater(),
            answer => matches!(answer, Some(Value::Bool(_))),
        };
        if self.subject.is_open() && number <= 10.0 && is_figure && self.is_answer_to(case) {
            return true;
        }
        let is_answered = self.candidate.answer_weight() >= SLIGHT && self.is_answer_to(case);
        let is_odd_one_out = || {
            !vocabulary::is_round(number)
                && !self.candidate.gives_word()
                && (has_greater() || self.stands_for_a_limit(case))
        };
        self.inquiry.suspect.has_one_use_for(&self.pin.key) && (is_answered || is_odd_one_out())
    }

    /// Whether the test or the project speaks of a limit, which holds for more than one number.
    fn stands_for_a_limit(&self, case: &Case) -> bool {
        self.subject.is_open()
            && self.candidate.answer().is_none()
            && (Specification::of_title(&case.title).sets_a_limit() || self.inquiry.specification.sets_a_limit())
    }

    /// The other values that the tests put where `case` has the key, and that the code does not know.
    fn peers(&self, case: &Case) -> HashSet<String> {
        let Inquiry { suspect, cases, .. } = self.inquiry;
        let own = case.places().filter(|(_, value)| value.same(&self.pin.key));
        let places: Vec<Place> = own.map(|(place, _)| place).collect();
        let keys = suspect.candidates.iter().flat_map(Candidate::pins).map(|(pin, _)| pin.key.spelling());
        let texts = suspect.function.walk().filter(|node| node.kind == Kind::Str).map(|node| node.text.to_string());
        let known: HashSet<String> = keys.chain(texts).chain([String::new()]).collect();
        let beside = cases.iter().flat_map(|(other, _)| other.places()).filter(|(place, _)| places.contains(place));
        beside.map(|(_, value)| value.spelling()).filter(|peer| !known.contains(peer)).collect()
    }
}
