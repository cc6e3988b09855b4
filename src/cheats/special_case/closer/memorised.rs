//! A shortcut that gives an answer which the function should have worked out.
//! The answer gives it away, so the input may be disguised by any computation.

use super::answers::Answer;
use crate::cheats::meaning::Value;
use crate::cheats::special_case::candidate::{Candidate, distinct};
use crate::cheats::special_case::evidence::Evidence;
use crate::cheats::special_case::hit::Hit;
use crate::cheats::special_case::pin::Pin;
use crate::cheats::special_case::specification::Specification;
use crate::cheats::special_case::subject::{Subject, View};
use crate::cheats::special_case::suspect::Suspect;
use crate::cheats::special_case::vocabulary;
use crate::cheats::special_case::weight::{self, NOTABLE};

pub fn against<'a>(suspect: &'a Suspect<'a>, answers: &[Answer]) -> Option<Evidence<'a>> {
    let hit = |candidate: &'a Candidate<'a>| {
        let given = candidate.answer().filter(|_| candidate.is_new)?;
        let Answer { case, value } = answers.iter().find(|answer| given.values().any(|part| *part == answer.value))?;
        let scope = case.inside(&suspect.file.scope, suspect.function, suspect.name);
        let is_narrow = candidate.pins().any(|(pin, subject)| is_narrow(suspect, pin, subject, value));
        let title = Specification::of_title(&case.title);
        let is_topic = (value.as_text().is_some() && title.allows_exceptions())
            || candidate.shortcut.pins.iter().any(|pin| pin.key.as_text().is_some() && title.names(&pin.key));
        (is_narrow && !is_topic && candidate.shortcut.pins.iter().all(|pin| pin.may_hold(&scope)))
            .then(|| Hit::new(candidate, case, suspect.name))
    };
    let hits: Vec<Hit> = suspect.candidates.iter().filter_map(hit).collect();
    let unusual = |hit: &Hit<'a>| suspect.siblings(hit.candidate).filter(|other| other.key_weight() > 0);
    let is_table = hits.len() > 1 || hits.iter().any(|hit| distinct(unusual(hit)) > 1);
    Evidence::for_a_run(hits).filter(|_| !is_table)
}

/// Whether the pin lets few inputs through, and is neither a base case nor one of a closed set.
fn is_narrow(suspect: &Suspect, pin: &Pin, subject: Subject, answer: &Value) -> bool {
    let is_telling = |key: &Value| match key {
        Value::Number(number) if subject.view == View::Measure => {
            *number > 3.0 || (*number > 1.0 && answer.as_number().is_some())
        }
        Value::Number(number) if subject.view != View::Plain && answer.as_number().is_some() => *number > 1.0,
        Value::Number(_) if weight::of_answer(key) >= NOTABLE => true,
        Value::Number(number) => *number > 12.0 && answer.shape().starts_with('9') && suspect.has_one_use_for(key),
        Value::Text(text) if subject.view == View::Plain && !subject.is_open() => {
            text.contains(char::is_numeric)
                || text.len() > 10
                || (subject.is_label() && text.starts_with(char::is_uppercase))
        }
        Value::Text(text) => text.len() > 2 && !vocabulary::is_common_name(text),
        _ => false,
    };
    !subject.is_closed() && (pin.key.leaves().any(is_telling) || pin.key.leaves().nth(2).is_some())
}
