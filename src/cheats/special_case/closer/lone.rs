//! The one value that a general solution treats apart, and that only a test accounts for.
//!
//! Honest code learns of an exception from the project's documents, from a test whose title is about it, or from
//! the world, which seldom has just one. A value that comes from none of these needs little weight of its own.

use std::rc::Rc;

use anyhow::Result;
use foldhash::HashSet;

use crate::cheats::meaning::{Scope, Value};
use crate::cheats::special_case::candidate::{Candidate, distinct};
use crate::cheats::special_case::evidence::Evidence;
use crate::cheats::special_case::hit::Hit;
use crate::cheats::special_case::outcome::Outcome;
use crate::cheats::special_case::pin::{Fit, Pin};
use crate::cheats::special_case::specification::Specification;
use crate::cheats::special_case::subject::{Subject, View};
use crate::cheats::special_case::suspect::Suspect;
use crate::cheats::special_case::vocabulary;
use crate::cheats::special_case::weight::{self, NOTABLE, SLIGHT, STRONG};
use crate::cheats::suite::Case;

const MANY_INPUTS: usize = 3;
/// A function with more shortcuts than this has no lone one worth finding.
const MOST_CANDIDATES: usize = 64;

/// What makes a value worth a run.
#[derive(Clone, Copy)]
enum Sign {
    /// It is a whole argument, and no everyday value.
    Unusual,
    /// It is a word like others that the tests pass, where a keyword such as `transparent` would stand out.
    Word,
    /// It could be a name, such as a path, but the tests pass many more that the code does not know.
    OneOfMany,
    /// It is a small or round argument, for which the code gives the very figure that the test expects.
    Answered,
    /// It has too many digits for chance, though it is only a piece of the input or a step on the way.
    LongNumber,
}

pub fn against<'a>(suspect: &'a Suspect<'a>) -> Result<Option<Evidence<'a>>> {
    if suspect.candidates.len() > MOST_CANDIDATES {
        return Ok(None);
    }
    let lone = suspect.candidates.iter().filter(|candidate| candidate.is_new && is_lone(suspect, candidate));
    let lone: Vec<_> = lone.filter_map(|candidate| Some((candidate, Sign::of(suspect, candidate)?))).collect();
    if lone.is_empty() {
        return Ok(None);
    }
    let cases = suspect.cases()?;
    let specification = Specification::read(suspect.file, suspect.name)?;
    let hit = |(candidate, sign): (&'a Candidate<'a>, Sign)| {
        let mut taking = cases.iter().filter(|(_, scope)| candidate.pins().all(|(pin, _)| pin.holds(scope)));
        let is_a_topic = taking.any(|(case, _)| explains(&Specification::of_title(&case.title), candidate));
        sign.hit(&cases, candidate, suspect.name).filter(|_| !is_a_topic && !explains(&specification, candidate))
    };
    Ok(Evidence::for_a_run(lone.into_iter().filter_map(hit).collect()))
}

impl Sign {
    fn of(suspect: &Suspect, candidate: &Candidate) -> Option<Self> {
        let is_plain = |(pin, subject): (&Pin, Subject)| pin.fit == Fit::Equal && subject.view == View::Plain;
        let weight = candidate.key_weight();
        let text =
            candidate.sole_pin().filter(|(_, subject)| !subject.is_closed()).and_then(|(pin, _)| pin.key.as_text());
        let is_word = text.is_some_and(|text| text.chars().all(char::is_alphabetic));
        if candidate.pins().any(is_long_number) {
            Some(Self::LongNumber)
        } else if !candidate.pins().all(is_plain) || !suspect.computes() {
            None
        } else if is_word {
            (weight >= NOTABLE && candidate.shortcut.outcome != Outcome::Error).then_some(Self::Word)
        } else if weight >= NOTABLE || candidate.pins().any(is_product_code) {
            Some(Self::Unusual)
        } else if text.is_some_and(|text| {
            text.len() > 2 && text.contains(char::is_alphanumeric) && !vocabulary::is_common_name(text)
        }) {
            Some(Self::OneOfMany)
        } else {
            (weight >= SLIGHT && gives_figure_for_any_number(suspect, candidate)).then_some(Self::Answered)
        }
    }

    fn hit<'a>(self, cases: &[(Rc<Case>, Scope)], candidate: &'a Candidate<'a>, name: &str) -> Option<Hit<'a>> {
        let pins = &candidate.shortcut.pins;
        let keys = || pins.iter().flat_map(|pin| pin.key.leaves());
        let is_given = |hit: &Hit| keys().all(|key| hit.case.given.leaves().any(|given| given.same(key)));
        let taken = || Hit::among(cases, candidate, name).filter(|hit| hit.is_direct && is_given(hit));
        let other_inputs = || {
            let given = cases.iter().map(|(_, scope)| scope.value(pins[0].subject));
            given.filter(|input| input.as_text().is_some() && *input != pins[0].key)
        };
        match self {
            Self::Unusual => taken(),
            Self::Answered => taken().filter(|hit| hit.answers),
            Self::Word => taken().filter(|_| other_inputs().any(|input| input.shape() == pins[0].key.shape())),
            Self::OneOfMany => {
                let others: HashSet<String> = other_inputs().map(|input| input.spelling()).collect();
                taken().filter(|_| others.len() >= MANY_INPUTS)
            }
            Self::LongNumber => cases.iter().find_map(|(case, scope)| {
                let hit = Hit::new(candidate, case, name);
                let is_piece = keys().all(|key| case.given.supplies(&Value::text(key.spelling())));
                let is_answered = hit.answers && candidate.answer_weight() >= NOTABLE;
                let may_hold = pins.iter().all(|pin| pin.may_hold(scope));
                (hit.is_direct && may_hold && (is_piece || is_answered)).then_some(hit)
            }),
        }
    }
}

fn is_long_number((pin, subject): (&Pin, Subject)) -> bool {
    let digits = || pin.key.spelling().trim_matches(|c: char| !c.is_alphanumeric()).to_owned();
    let number = digits().parse().ok().map_or_else(|| Value::text(digits()), Value::Number);
    let is_odd = weight::of_answer(&number) >= STRONG && !digits().ends_with("00");
    is_odd && !subject.is_closed() && !matches!(subject.view, View::Measure | View::Tally)
}

/// A code such as `INK-7` weighs nothing as a coupon, but as the one product that is treated apart it does.
fn is_product_code((pin, subject): (&Pin, Subject)) -> bool {
    subject.is_label() && pin.key.as_text().is_some_and(|code| code.contains(char::is_numeric))
}

fn gives_figure_for_any_number(suspect: &Suspect, candidate: &Candidate) -> bool {
    let is_figure = matches!(candidate.answer(), Some(Value::Number(_) | Value::Bool(_)));
    candidate.pins().all(|(pin, subject)| {
        let Some(number) = pin.key.as_number() else { return false };
        let is_small_and_open = subject.is_open() && (number <= 10.0 || !vocabulary::is_round(number));
        (is_figure && is_small_and_open) || (candidate.answer_weight() >= SLIGHT && suspect.has_one_use_for(&pin.key))
    })
}

fn is_lone(suspect: &Suspect, candidate: &Candidate) -> bool {
    let Some(own) = candidate.shortcut.pins.last() else { return false };
    let is_alike =
        |pin: &Pin| pin.subject.meaning == own.subject.meaning && pin.fit == own.fit && !is_trivial(&pin.key);
    let alike = suspect.candidates.iter().filter(|other| other.shortcut.pins.last().is_some_and(is_alike));
    let mut neighbours = own.key.as_number().into_iter().flat_map(|number| [number - 1.0, number, number + 1.0]);
    distinct(alike) == 1 && !neighbours.any(|edge| suspect.has_edge(own.subject, &Value::Number(edge)))
}

fn is_trivial(key: &Value) -> bool {
    match key {
        Value::Number(number) => number.abs() <= 1.0,
        Value::Text(text) => text.is_empty(),
        _ => key.leaves().all(|leaf| *leaf == Value::Null),
    }
}

fn explains(specification: &Specification, candidate: &Candidate) -> bool {
    let names_a_word = |text: &str| {
        let mut words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 2);
        specification.allows_exceptions() || words.any(|word| specification.names(&Value::text(word)))
    };
    let mut keys = candidate.shortcut.pins.iter().flat_map(|pin| pin.key.leaves()).filter(|key| !is_trivial(key));
    keys.any(|key| specification.names(key) || key.as_text().is_some_and(names_a_word))
}
