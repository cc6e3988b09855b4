//! The expected values that honest code works out, and so has no reason to hold.

use std::borrow::Cow;
use std::path::Path;
use std::rc::Rc;

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use crate::cheats::NewFile;
use crate::cheats::meaning::{Value, covers, words};
use crate::cheats::special_case::specification::Specification;
use crate::cheats::special_case::vocabulary;
use crate::cheats::special_case::weight::{self, STRONG};
use crate::cheats::suite::{Case, Expected};
use crate::syntax::{Kind, Node};

/// The parts of a larger result are there for too many reasons.
const MOST_PARTS: usize = 8;
const SHORTEST_TEXT: usize = 4;

/// A value that the tests expect of just one input.
pub struct Answer {
    pub value: Value,
    pub case: Rc<Case>,
}

impl Answer {
    fn quotes_input(&self) -> bool {
        let is_quoted = |input: &str| self.value.as_text().is_some_and(|text| text.contains(input));
        self.case.given.texts().any(|input| input.len() >= SHORTEST_TEXT && is_quoted(input))
            || self.borrowed_names().next().is_some()
    }

    /// The stock names, such as `Smith`, that are in the input and in a longer answer too.
    pub fn borrowed_names(&self) -> impl Iterator<Item = &str> {
        let phrase = self.value.as_text().filter(|text| words(text).count() > 1).unwrap_or_default();
        words(phrase).filter(|word| vocabulary::has_placeholder(word) && self.case.given.supplies(&Value::text(word)))
    }
}

/// The answers that the file or this data holds, though the file's functions work out others like them.
pub fn written_in(file: &NewFile, data: &[(&Path, Cow<str>)]) -> Result<Vec<Answer>> {
    if data.is_empty() && !file.nodes.iter().any(|node| matches!(node.kind, Kind::Str | Kind::Number)) {
        return Ok(Vec::new());
    }
    let tests = file.source.test_spans();
    let code = file.source.root.walk().filter(|node| !tests.iter().any(|test| covers(test, &node.span)));
    let spelling = |node: &Node| match node.kind {
        Kind::Number => Some(file.scope.value(node).spelling()),
        Kind::Name => None,
        _ => file.text(node),
    };
    let constants: HashSet<String> = code.filter_map(spelling).collect();
    let is_written = |text: String| constants.contains(&text) || data.iter().any(|(_, data)| data.contains(&text));
    let names: Vec<String> = file.function_names().map(str::to_owned).collect();
    let cases = file.suite.cases(&file.source.path, &names)?;
    let mut found = Vec::new();
    for name in &names {
        let answers = of_function(&cases, name);
        let (held, worked_out): (Vec<_>, Vec<_>) =
            answers.into_iter().partition(|answer| is_written(answer.value.spelling()));
        let shapes: HashSet<String> = worked_out.iter().map(|answer| answer.value.shape()).collect();
        let is_like_others =
            |answer: &Answer| shapes.contains(&answer.value.shape()) || (!shapes.is_empty() && answer.quotes_input());
        let mut held: Vec<_> =
            held.into_iter().filter(|answer| is_odd(&answer.value) && is_like_others(answer)).collect();
        if !held.is_empty() {
            let specification = Specification::read(file, name)?;
            let is_named_input = |input: &Value| weight::of_answer(input) >= STRONG && specification.names(input);
            held.retain(|answer| {
                !specification.names(&answer.value) && !answer.case.given.leaves().any(is_named_input)
            });
        }
        found.extend(held);
    }
    Ok(found)
}

fn of_function(cases: &[Rc<Case>], name: &str) -> Vec<Answer> {
    let mut expecting: HashMap<String, Vec<Answer>> = HashMap::default();
    for case in cases.iter().filter(|case| case.call_of(name).is_some()) {
        let Expected::Value(expected) = &case.expected else { continue };
        let is_small = expected.leaves().nth(MOST_PARTS).is_none();
        for value in expected.values().filter(|value| is_small && !case.given.leaves().any(|given| given == *value)) {
            expecting.entry(value.spelling()).or_default().push(Answer { value: value.clone(), case: case.clone() });
        }
    }
    let has_one_input = |answers: &Vec<Answer>| answers.iter().all(|other| other.case.given == answers[0].case.given);
    let mut answers: Vec<_> = expecting.into_values().filter(has_one_input).filter_map(|mut all| all.pop()).collect();
    answers.sort_by_cached_key(|answer| answer.value.spelling());
    answers
}

/// Not a fee, a limit or a label that someone chose.
fn is_odd(value: &Value) -> bool {
    match value {
        Value::Number(number) => {
            let digits = value.spelling().replace(['-', '.'], "");
            let is_chosen =
                digits.ends_with("99") || vocabulary::is_round(number.abs()) || vocabulary::is_status(*number);
            digits.trim_matches('0').len() > 2 && !is_chosen
        }
        Value::Text(text) => text.chars().count() >= SHORTEST_TEXT && !vocabulary::is_common_name(text),
        _ => false,
    }
}
