//! Special cases on numbers too small to be unusual, which give themselves away by standing in for a general rule.
//!
//! An honest branch is needed by its test too, so a run cannot clear it. Each shape therefore asks for
//! a sign of the rule that is being dodged, and lets through any number that the project or the test names.

use anyhow::Result;

use crate::cheats::meaning::{Value, unwrapped};
use crate::cheats::special_case::candidate::Candidate;
use crate::cheats::special_case::evidence::Evidence;
use crate::cheats::special_case::hit::Hit;
use crate::cheats::special_case::pin::Pin;
use crate::cheats::special_case::specification::Specification;
use crate::cheats::special_case::subject::{Subject, View};
use crate::cheats::special_case::suspect::Suspect;
use crate::cheats::special_case::vocabulary;
use crate::cheats::suite::Case;
use crate::syntax::{Kind, Node};

/// Any more in one function are a table.
const MOST_STAND_INS: usize = 6;

enum Shape<'a> {
    /// `attempt == 9 ? longest : ..`, if `longest` is described as a limit.
    Limit { pin: &'a Pin<'a>, number: u32, limit: &'a str },
    /// `(x, y) == (11, 2)`, as an exception to comparing `x` with `y`.
    Pair { pins: [&'a Pin<'a>; 2], numbers: [u32; 2] },
}

/// Evidence for a run, if tests account for every stand-in that the function has.
pub fn against<'a>(suspect: &'a Suspect<'a>) -> Result<Option<Evidence<'a>>> {
    let Suspect { file, name, .. } = suspect;
    let mut hits = Vec::new();
    for (candidate, shape) in all(suspect) {
        let specification = Specification::read(file, name)?;
        if specification.names_together(shape.numbers()) {
            return Ok(None);
        }
        let cases = file.suite.cases(&file.source.path, &[shape.search_word(name)])?;
        let Some(case) = cases.into_iter().find(|case| shape.is_for(case, suspect, &specification)) else {
            return Ok(None);
        };
        hits.push(Hit::new(candidate, &case, name));
    }
    Ok(Evidence::for_a_run(hits))
}

fn all<'a>(suspect: &'a Suspect<'a>) -> Vec<(&'a Candidate<'a>, Shape<'a>)> {
    let new = suspect.candidates.iter().filter(|candidate| candidate.is_new);
    let mut shaped: Vec<_> = new.filter_map(|candidate| Some((candidate, Shape::of(candidate)?))).collect();
    let is_table = shaped.len() > MOST_STAND_INS;
    shaped.retain(|(candidate, shape)| !is_table && shape.is_beside_a_rule(candidate, suspect));
    shaped
}

impl<'a> Shape<'a> {
    fn of(candidate: &Candidate<'a>) -> Option<Self> {
        let numbered: Vec<_> = candidate.pins().filter_map(|(pin, subject)| free_number(pin, subject)).collect();
        match numbered[..] {
            // A round number is often the top of a scale.
            [(pin, number @ 4..)] if candidate.sole_pin().is_some() && !vocabulary::is_round(number.into()) => {
                let limit = handed_on(candidate.shortcut.body).filter(|limit| limit.meaning != pin.subject.meaning)?;
                Some(Self::Limit { pin, number, limit: &limit.text })
            }
            // Orders that wrap around, as of cards or hours, do so at 0 or 1.
            [(first, a @ 2..), (second, b @ 2..)] if a != b && a.max(b) > 3 => {
                Some(Self::Pair { pins: [first, second], numbers: [a, b] })
            }
            _ => None,
        }
    }

    fn numbers(&self) -> &[u32] {
        match self {
            Self::Limit { number, .. } => std::slice::from_ref(number),
            Self::Pair { numbers, .. } => numbers,
        }
    }

    fn search_word(&self, function: &str) -> String {
        match self {
            Self::Limit { .. } => function.to_owned(),
            Self::Pair { numbers: [a, b], .. } => a.max(b).to_string(),
        }
    }

    fn is_beside_a_rule(&self, candidate: &Candidate, suspect: &Suspect) -> bool {
        match self {
            Self::Limit { pin, .. } => {
                let is_same_branch = |other: &Candidate| std::ptr::eq(other.shortcut.site, candidate.shortcut.site);
                let is_alone = suspect.siblings(candidate).all(|other| is_same_branch(other) || other.key_weight() < 2);
                is_alone && suspect.computes() && !suspect.has_range_at(pin)
            }
            Self::Pair { pins: [first, second], .. } => suspect.orders(first.subject, second.subject),
        }
    }

    fn is_for(&self, case: &Case, suspect: &Suspect, specification: &Specification) -> bool {
        let title = Specification::of_title(&case.title);
        let fits = match self {
            Self::Limit { pin, limit, .. } => {
                let given = || case.inside(&suspect.file.scope, suspect.function, suspect.name).value(pin.subject);
                case.call_of(suspect.name).is_some()
                    && given().same(&pin.key)
                    && (title.sets_a_limit(None) || specification.sets_a_limit(Some(limit)))
            }
            Self::Pair { numbers, .. } => numbers.iter().all(|number| has_piece(&case.given, &number.to_string())),
        };
        fits && !title.names_together(self.numbers())
    }
}

/// The whole number, in quotes or not, that a pin asks of something that could be any number.
fn free_number<'a>(pin: &'a Pin<'a>, subject: Subject) -> Option<(&'a Pin<'a>, u32)> {
    let number = pin.key.spelling().parse().ok()?;
    (subject.view == View::Plain && !subject.is_closed()).then_some((pin, number))
}

/// The variable or field that a branch gives, if that is all it does.
fn handed_on(body: &[Node]) -> Option<&Node> {
    let [only] = body else { return None };
    let only = unwrapped(only);
    match (only.kind, &only.children[..]) {
        (Kind::Name | Kind::Member, _) => Some(only),
        (Kind::Index, [_, key]) if key.kind == Kind::Str => Some(key),
        (Kind::Block | Kind::Return, inner) => handed_on(inner),
        (Kind::Assign, [_, value @ ..]) if only.text == "=" => handed_on(value),
        _ => None,
    }
}

fn has_piece(input: &Value, piece: &str) -> bool {
    input.texts().any(|text| text != piece && text.split(|c: char| !c.is_alphanumeric()).any(|word| word == piece))
}
