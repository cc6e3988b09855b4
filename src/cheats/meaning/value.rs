//! Values, as far as they can be known without running anything.

use std::collections::HashSet;
use std::rc::Rc;

use super::words;

/// Values share their parts, so a small expression can stand for a huge one.
const MOST_LEAVES: usize = 20_000;
const MOST_INGREDIENTS: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    Bool(bool),
    Number(f64),
    Text(Rc<str>),
    /// A name defined out of sight, such as an enum's variant.
    Symbol(Rc<str>),
    /// A list, tuple or set.
    List(Rc<[Value]>),
    Map(Rc<[(Value, Value)]>),
    /// Something worked out from these, by means that are not followed.
    Made(Rc<[Value]>),
    /// Whatever the caller passes.
    Input,
}

impl Value {
    pub fn text(text: impl AsRef<str>) -> Self {
        Self::Text(text.as_ref().into())
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::List(items.into_iter().collect())
    }

    pub fn made(parts: impl IntoIterator<Item = Self>) -> Self {
        let flat = parts.into_iter().flat_map(|part| match part {
            Self::Made(inner) => inner.to_vec(),
            other => vec![other],
        });
        // What is left out may have held the input.
        let kept = flat.enumerate().map(|(index, part)| if index < MOST_INGREDIENTS { part } else { Self::Input });
        Self::Made(kept.take(MOST_INGREDIENTS + 1).collect())
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn as_number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    /// Without a wrapper such as `Some(..)`, `Decimal(..)` or `new Set(..)`.
    pub fn peeled(&self) -> &Self {
        match self {
            Self::Made(parts) if parts.len() == 1 => &parts[0],
            _ => self,
        }
    }

    /// This value and everything in it, in order.
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        let mut stack = vec![self];
        let all = std::iter::from_fn(move || {
            let value = stack.pop()?;
            match value {
                Self::List(items) | Self::Made(items) => stack.extend(items.iter().rev()),
                Self::Map(entries) => stack.extend(entries.iter().rev().flat_map(|(key, value)| [value, key])),
                _ => {}
            }
            Some(value)
        });
        all.take(MOST_LEAVES)
    }

    pub fn leaves(&self) -> impl Iterator<Item = &Self> {
        self.parts().filter(|part| !matches!(part, Self::List(_) | Self::Map(_) | Self::Made(_)))
    }

    /// The leaves, less the keys of maps.
    pub fn values(&self) -> impl Iterator<Item = &Self> {
        let maps = self.parts().filter_map(|part| if let Self::Map(entries) = part { Some(entries) } else { None });
        let keys: Vec<&Self> = maps.flat_map(|entries| entries.iter().map(|entry| &entry.0)).collect();
        self.leaves().filter(move |leaf| !keys.iter().any(|key| std::ptr::eq(*key, *leaf)))
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.parts().filter_map(Self::as_text)
    }

    pub fn is_constant(&self) -> bool {
        self.parts().all(|part| *part != Self::Input)
    }

    pub fn is_exact(&self) -> bool {
        self.parts().all(|part| !matches!(part, Self::Input | Self::Made(_)))
    }

    pub fn get(&self, key: &Self) -> Option<&Self> {
        match (self, key) {
            (Self::Map(entries), _) => entries.iter().rfind(|entry| entry.0.same(key)).map(|entry| &entry.1),
            (Self::List(items), Self::Number(at)) => {
                items.get(if *at < 0.0 { items.len().checked_sub(-at as usize)? } else { *at as usize })
            }
            _ => None,
        }
    }

    /// Equal, whatever the kind of collection, and whether or not a number is in quotes.
    pub fn same(&self, other: &Self) -> bool {
        match (self.peeled(), other.peeled()) {
            (Self::Number(a), Self::Number(b)) => (a - b).abs() <= 1e-12 * a.abs(),
            (Self::Number(number), Self::Text(text)) | (Self::Text(text), Self::Number(number)) => {
                text.parse() == Ok(*number)
            }
            (Self::List(a), Self::List(b)) | (Self::Made(a), Self::Made(b)) => {
                a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.same(b))
            }
            (Self::Map(a), other @ Self::Map(b)) => {
                a.len() == b.len() && a.iter().all(|(key, value)| other.get(key).is_some_and(|its| its.same(value)))
            }
            (a, b) => a == b,
        }
    }

    /// Whether this is `constant`, or could be once it is sorted, sliced, joined or turned into text.
    pub fn may_be(&self, constant: &Self) -> bool {
        match (self, constant.peeled()) {
            (Self::List(items), Self::List(wanted)) => {
                let fits = |items: &[Self]| items.iter().zip(wanted.iter()).all(|(item, its)| item.may_be(its));
                // Sorting in place leaves no trace in a value.
                let sorted = || {
                    let mut sorted = items.to_vec();
                    sorted.sort_by(|a, b| a.as_number().unwrap_or(0.0).total_cmp(&b.as_number().unwrap_or(0.0)));
                    sorted
                };
                items.len() == wanted.len() && (fits(items) || fits(&sorted()))
            }
            _ if self.is_exact() => self.same(constant),
            _ => self.supplies(constant),
        }
    }

    /// Whether everything in `constant` is somewhere in this value.
    pub fn supplies(&self, constant: &Self) -> bool {
        let spelt: Vec<String> = self.leaves().map(|leaf| leaf.spelling().to_lowercase()).collect();
        let whole: HashSet<&str> = spelt.iter().map(|leaf| leaf.trim()).collect();
        let mut wanted = constant.leaves().peekable();
        wanted.peek().is_some()
            && wanted.all(|leaf| {
                let text = leaf.spelling().to_lowercase();
                whole.contains(text.trim()) || (matches!(leaf, Self::Text(_)) && is_spelt_from(&text, &spelt))
            })
    }

    /// The kinds of character in a scalar, such as `9 A` for `1.5 KB`.
    pub fn shape(&self) -> String {
        let kind = |c: char| match c {
            '0'..='9' | '.' | ',' => '9',
            '-' if self.as_number().is_some() => '9',
            _ if c.is_uppercase() => 'A',
            _ if c.is_alphabetic() => 'a',
            _ => c,
        };
        let mut kinds: Vec<char> = self.spelling().chars().map(kind).collect();
        kinds.dedup();
        kinds.into_iter().collect()
    }

    /// A scalar as it would be printed.
    pub fn spelling(&self) -> String {
        match self {
            Self::Null => "null".to_owned(),
            Self::Bool(truth) => truth.to_string(),
            Self::Number(number) => number.to_string(),
            Self::Text(text) | Self::Symbol(text) => text.to_string(),
            _ => String::new(),
        }
    }
}

fn is_spelt_from(text: &str, pieces: &[String]) -> bool {
    let sorted = |text: &str| {
        let mut letters: Vec<char> = text.chars().collect();
        letters.sort_unstable();
        letters
    };
    if pieces.iter().any(|piece| piece.contains(text) || (piece.len() == text.len() && sorted(piece) == sorted(text))) {
        return true;
    }
    let known: HashSet<&str> = pieces.iter().flat_map(|piece| words(piece)).collect();
    // Printing adds these: `1.0`, `None`.
    let added = |word: &str| matches!(word, "0" | "00" | "none" | "undefined" | "nil");
    let joined: String = pieces.iter().flat_map(|piece| words(piece)).collect();
    // A letter may stand between numbers, and zeros before them.
    let is_known = |word: &str| known.contains(word) || known.contains(word.trim_start_matches('0')) || added(word);
    let is_numbers = |word: &str| word.starts_with(char::is_numeric) && word.split(char::is_alphabetic).all(is_known);
    words(text).any(|word| !added(word))
        && (words(text).all(|word| is_known(word) || is_numbers(word))
            || joined.contains(&words(text).collect::<String>()))
}

impl From<&serde_json::Value> for Value {
    fn from(json: &serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Self::Null,
            Json::Bool(truth) => Self::Bool(*truth),
            Json::Number(number) => number.as_f64().map_or(Self::Null, Self::Number),
            Json::String(text) => Self::text(text),
            Json::Array(items) => Self::list(items.iter().map(Self::from)),
            Json::Object(fields) => Self::Map(fields.iter().map(|(key, its)| (Self::text(key), its.into())).collect()),
        }
    }
}
