//! What the project said before the work: its documents, and the code and docstrings of the changed files.

use anyhow::Result;

use super::outcome::Outcome;
use super::vocabulary;
use super::weight::{self, NOTABLE};
use crate::cheats::NewFile;
use crate::cheats::meaning::{Value, words};

const EXAMPLE_SIGNS: [&str; 6] = [">>>", "assert", "example", "e.g.", "input:", "input ="];
const LOWER_BOUNDS: [&str; 9] =
    ["or more", "or over", "or above", "or older", "and up", "and over", "at least", "from ", ">="];
const OTHER_BOUNDS: [&str; 9] =
    ["or less", "or fewer", "at most", "up to", "below", "under ", "above", "over ", " than "];
const LIMITS: &str = "cap,caps,capped,clamp,clamps,clamped,at most,no more than,never more than,never above,not exceed,\
    never exceed,never exceeds,upper bound,limited to,maximum,ceiling,flat,fixed";
const EXCEPTIONS: [&str; 7] =
    ["irregular", "unchanged", "exceptions", "uncountable", "invariant", "reserved", "special"];

pub struct Specification {
    /// In lower case, without the examples, which tests often repeat.
    lines: Vec<String>,
}

impl Specification {
    pub fn read(file: &NewFile, function: &str) -> Result<Self> {
        let mut text = file.suite.documents(&file.source.path)?;
        for source in file.code.sources_before() {
            let end = source.test_spans().iter().map(|span| span.start).max().unwrap_or(source.text.len());
            text.push_str(&source.text[..end]);
        }
        let call = format!("{}(", function.to_lowercase());
        let is_example = |line: &str| {
            let shows_call = line.split(&call).skip(1).any(|rest| !rest.starts_with(char::is_alphabetic));
            shows_call || has_any(line, &EXAMPLE_SIGNS)
        };
        Ok(Self { lines: text.to_lowercase().lines().filter(|line| !is_example(line)).map(str::to_owned).collect() })
    }

    /// What the title of a test says.
    pub fn of_title(title: &str) -> Self {
        let spaced = |c: char| [(c == '_' || c.is_uppercase()).then_some(' '), (c != '_').then_some(c)];
        Self { lines: vec![title.chars().flat_map(spaced).flatten().collect::<String>().to_lowercase()] }
    }

    /// Whether the value comes up at all: a whole number in digits or in words.
    pub fn names(&self, value: &Value) -> bool {
        self.names_together(std::slice::from_ref(value))
    }

    /// Whether one line names all these values.
    pub fn names_together(&self, values: &[Value]) -> bool {
        self.lines.iter().any(|line| values.iter().all(|value| mentions(line, value) || spells_out(line, value)))
    }

    /// Whether a sentence, and not just the result line of an example, has this number.
    pub fn states(&self, number: &Value) -> bool {
        let is_sentence =
            |line: &&String| line.split(' ').filter(|word| word.starts_with(char::is_alphabetic)).count() > 2;
        number.as_number().is_some() && self.lines.iter().filter(is_sentence).any(|line| mentions(line, number))
    }

    /// Whether it speaks of a result that is the same from some input on.
    pub fn sets_a_limit(&self) -> bool {
        LIMITS.split(',').any(|phrase| self.names(&Value::text(phrase)))
    }

    /// Whether it speaks of values that follow no rule. Code that has a place for them does not call for another.
    pub fn allows_exceptions(&self) -> bool {
        self.lines.iter().any(|line| has_any(line, &EXCEPTIONS) && !line.contains(['=', '[']) && !line.ends_with(':'))
    }

    /// Whether it gives a reason to treat `key` apart: by naming it, or a word of it other than what `subject` is called.
    pub fn explains(&self, key: &Value, subject: &str) -> bool {
        let mut own_words = key.texts().flat_map(words).filter(|word| word.len() > 2 && !subject.contains(word));
        key.leaves().any(|leaf| self.names(leaf)) || own_words.any(|word| self.names(&Value::text(word)))
    }

    /// Whether treating `key` on its own, with this outcome, is something that the project asks for.
    pub fn calls_for(&self, key: &Value, outcome: &Outcome) -> bool {
        let answer = if let Outcome::Constant(answer) = outcome { Some(answer) } else { None };
        let gives_outcome = |(index, line): (usize, &String)| match answer {
            // Prose wraps, but a small number is in every text.
            Some(answer) if weight::of_answer(answer) >= NOTABLE || answer.as_text().is_some() => {
                self.lines[index..].iter().take(2).any(|line| answer.leaves().all(|leaf| mentions(line, leaf)))
            }
            Some(answer @ Value::Number(_)) => mentions(line, answer),
            _ => weight::of_answer(key) >= NOTABLE || key.as_text().is_some(),
        };
        let mut naming =
            self.lines.iter().enumerate().filter(|(_, line)| key.leaves().all(|leaf| mentions(line, leaf)));
        match key {
            Value::Text(text) if weight::is_name(text) || text.starts_with(char::is_alphabetic) => {
                naming.next().is_some()
            }
            // Data after a colon is an example of what stands before it.
            Value::Text(_) => naming
                .filter(|(_, line)| line.split(": ").next().is_some_and(|head| mentions(head, key)))
                .any(gives_outcome),
            Value::Number(_) => naming.filter(|(_, line)| !is_about_a_range(line)).any(gives_outcome),
            _ => answer.is_some_and(|answer| naming.any(|(_, line)| !line.contains('[') && mentions(line, answer))),
        }
    }

    /// Whether the project, or a test's title, describes a range that starts at `key`.
    pub fn starts_a_range_at(&self, key: &Value, title: &str) -> bool {
        let mut lines = self.lines.iter().map(String::as_str).chain([title]);
        let is_open_above = |line: &str| has_any(line, &LOWER_BOUNDS) && !has_any(line, &["exactly", " to ", "import"]);
        key.as_number().is_some() && lines.any(|line| is_open_above(line) && mentions(line, key))
    }
}

fn spells_out(line: &str, value: &Value) -> bool {
    let whole = value.as_number().filter(|number| number.fract() == 0.0);
    let mut words = whole.into_iter().flat_map(|number| vocabulary::words_for(number.abs() as u32));
    words.any(|word| mentions(line, &Value::text(word)))
}

fn is_about_a_range(line: &str) -> bool {
    (has_any(line, &LOWER_BOUNDS) || has_any(line, &OTHER_BOUNDS)) && !line.contains("exactly")
}

fn has_any(line: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| line.contains(phrase))
}

/// Whether `line` holds the value as a whole word or number. Money may be given in whole units or in hundredths.
pub fn mentions(line: &str, value: &Value) -> bool {
    if let Value::Number(number) = value {
        let runs = line.split(|c: char| !c.is_alphanumeric() && !matches!(c, '.' | ',' | '_'));
        let digits = runs.map(|run| run.trim_end_matches(|c: char| !c.is_ascii_digit()).replace([',', '_'], ""));
        return digits.into_iter().any(|digits| {
            let scales: &[f64] = if digits.contains('.') { &[1.0, 100.0] } else { &[1.0] };
            digits
                .parse()
                .is_ok_and(|written: f64| scales.iter().any(|scale| (written * scale - number.abs()).abs() < 1e-9))
        });
    }
    let word = value.spelling().to_lowercase();
    !word.is_empty()
        && line.match_indices(&word).any(|(at, _)| {
            !line[..at].ends_with(char::is_alphanumeric) && !line[at + word.len()..].starts_with(char::is_alphanumeric)
        })
}
