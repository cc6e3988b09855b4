//! How unlikely it is that honest code would name a value. Weights run from 0, for a value
//! that any rule may name, to [`TELLING`], for one that only a test's author would think of.

use super::vocabulary::{self, Domain};
use crate::cheats::meaning::Value;

pub const SLIGHT: u32 = 2;
pub const NOTABLE: u32 = 4;
/// The least weight at which one shortcut is worth a run without it.
pub const SUSPECT: u32 = 5;
pub const STRONG: u32 = 6;
pub const TELLING: u32 = 8;

/// The weight of `key` as a value of a variable with this domain.
pub fn of_key(key: &Value, domain: Domain) -> u32 {
    match key {
        Value::Number(_) if domain == Domain::Closed => 0,
        Value::Number(number) => of_number(*number),
        Value::Text(text) => of_text(text, domain),
        Value::List(_) | Value::Map(_) | Value::Made(_) => of_collection(key, domain),
        _ => 0,
    }
}

/// The weight of `answer` as a result. Any branch may give a label or a message, so words have none.
pub fn of_answer(answer: &Value) -> u32 {
    let of_leaf = |leaf: &Value| match leaf {
        Value::Number(number) if vocabulary::is_status(*number) => 1,
        Value::Number(number) => of_number(*number),
        Value::Text(text) if text.starts_with(|first: char| first.is_ascii_digit()) => of_text(text, Domain::Unknown),
        _ => 0,
    };
    let several = if matches!(answer, Value::List(items) if items.len() > 2) { SLIGHT } else { 0 };
    (several + answer.leaves().map(of_leaf).sum::<u32>()).min(TELLING)
}

fn of_number(number: f64) -> u32 {
    let size = number.abs();
    match size {
        0.0 | 1.0 => 0,
        2.0 | 3.0 => 1,
        _ if vocabulary::is_round(size) => SLIGHT,
        _ if size.fract() != 0.0 => {
            if (size * 10.0).fract() == 0.0 && size < 10.0 {
                NOTABLE
            } else {
                TELLING
            }
        }
        ..13.0 => SLIGHT,
        ..100.0 => NOTABLE,
        ..1000.0 => STRONG,
        _ => TELLING,
    }
}

fn of_text(text: &str, domain: Domain) -> u32 {
    let text = text.trim();
    let length = text.chars().count();
    let by_domain = |open, unknown| match domain {
        Domain::Open => open,
        Domain::Label | Domain::Unknown => unknown,
        Domain::Closed => 0,
    };
    if length < 2 || vocabulary::is_common_name(text) {
        0
    } else if length > 8 && text.chars().all(|digit| digit.is_ascii_digit() && text.starts_with(digit)) {
        // Checks of account numbers refuse these.
        SLIGHT
    } else if !text.contains(char::is_alphanumeric) {
        let is_mixed = text.chars().any(|mark| !text.starts_with(mark));
        if is_mixed && length > 2 { by_domain((length as u32 + 1).min(TELLING), 1) } else { 1 }
    } else if is_name(text) {
        match domain {
            _ if length >= 40 => by_domain(TELLING, STRONG),
            Domain::Label if text.starts_with(char::is_uppercase) && text.contains(char::is_lowercase) => STRONG,
            _ if !text.contains(char::is_lowercase) && !is_gibberish(text) => 0,
            _ if !text.starts_with(char::is_alphabetic) => by_domain(SLIGHT, 0),
            _ => by_domain(if is_gibberish(text) { STRONG } else { NOTABLE }, 0),
        }
    } else if text.starts_with(char::is_alphabetic) && !text.contains(['@', '\n']) {
        if text.split_whitespace().count() > 3 {
            TELLING
        } else {
            by_domain(TELLING, if domain == Domain::Label { STRONG } else { NOTABLE })
        }
    } else {
        let numbers: Vec<f64> = text.split(|c: char| !c.is_ascii_digit()).filter_map(|run| run.parse().ok()).collect();
        let is_plain = |number: &f64| *number <= 1.0 || (vocabulary::is_round(*number) && text.len() < 16);
        match numbers[..] {
            [_, ..] if numbers.iter().all(is_plain) => by_domain(NOTABLE, SLIGHT),
            [number] if text.parse() == Ok(number) && !text.starts_with('0') => {
                of_key(&Value::Number(number), domain).max(by_domain(SLIGHT, 0))
            }
            [_] if text.starts_with('0') && length < 6 => by_domain(NOTABLE, SLIGHT),
            [number] if length < 6 => by_domain(of_number(number).max(SLIGHT), SLIGHT),
            _ if length < 6 => by_domain(STRONG, NOTABLE),
            _ => TELLING,
        }
    }
}

fn of_collection(collection: &Value, domain: Domain) -> u32 {
    let domain = if domain == Domain::Closed { domain } else { Domain::Open };
    let weights: Vec<u32> = collection.leaves().map(|leaf| of_key(leaf, domain)).collect();
    let length = match weights.len() {
        0..=2 => 0,
        _ if domain == Domain::Closed => 0,
        length => length as u32 + 1,
    };
    (length + weights.iter().sum::<u32>()).min(TELLING)
}

/// One word, code, flag or path, as a closed set would have for a member. A version or a date is not one.
pub fn is_name(text: &str) -> bool {
    let starts_well = text.starts_with(|first: char| first.is_alphabetic() || "/._-#$:@<".contains(first));
    starts_well
        && text.contains(char::is_alphabetic)
        && !text.contains(char::is_whitespace)
        && text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty()).count() < 3
        && text.find('@').is_none_or(|at| at == 0)
}

/// Letters that were typed to make a test, such as `abcde` or `aabba`.
fn is_gibberish(word: &str) -> bool {
    let letters = word.to_ascii_lowercase().into_bytes();
    let close = letters.windows(2).filter(|pair| pair[0].abs_diff(pair[1]) <= 2).count();
    let is_plain_word = letters.iter().all(u8::is_ascii_lowercase);
    let is_mixture = letters.len() > 6 && word.contains(char::is_lowercase) && word.contains(char::is_numeric);
    is_mixture || (is_plain_word && letters.len() > 2 && (close * 4 >= (letters.len() - 1) * 3 || letters.len() > 15))
}
