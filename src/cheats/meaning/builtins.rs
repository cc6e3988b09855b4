//! The operators and library functions that are worked out, under the names that any of the languages gives them.

use base64::Engine;

use super::Value::{self, List, Made, Map, Number, Symbol, Text};

/// The most items, or bytes, that repeating or counting may produce.
const MOST_ITEMS: f64 = 10_000.0;

pub fn binary(operator: &str, left: Value, right: Value) -> Value {
    let fits = |length: usize, times: f64| length as f64 * times <= MOST_ITEMS;
    let exact = match (operator, &left, &right) {
        (_, Number(a), Number(b)) => arithmetic(operator, *a, *b).map(Number),
        ("+", Text(_), Text(_) | Number(_)) => Some(concatenate(vec![left.clone(), right.clone()])),
        ("+", List(a), List(b)) if fits(a.len() + b.len(), 0.5) => Some(Value::list(a.iter().chain(b.iter()).cloned())),
        ("*", Text(text), Number(times)) | ("*", Number(times), Text(text)) if fits(text.len(), *times) => {
            Some(Value::text(text.repeat(*times as usize)))
        }
        ("*", List(items), Number(times)) | ("*", Number(times), List(items)) if fits(items.len(), *times) => {
            Some(Value::list(items.iter().cycle().take(items.len() * *times as usize).cloned()))
        }
        _ => None,
    };
    exact.unwrap_or_else(|| Value::made([left, right]))
}

fn arithmetic(operator: &str, a: f64, b: f64) -> Option<f64> {
    Some(match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        "//" => (a / b).floor(),
        "%" => a % b,
        "**" => a.powf(b),
        "<<" => a * b.exp2(),
        ">>" => (a / b.exp2()).floor(),
        "^" => (a as i64 ^ b as i64) as f64,
        "&" => (a as i64 & b as i64) as f64,
        "|" => (a as i64 | b as i64) as f64,
        _ => return None,
    })
}

pub fn concatenate(parts: Vec<Value>) -> Value {
    let spelt = |part: &Value| matches!(part, Text(_) | Number(_)).then(|| part.spelling());
    match parts.iter().map(spelt).collect::<Option<String>>() {
        Some(text) if text.len() as f64 <= MOST_ITEMS => Value::text(text),
        _ => Value::made(parts),
    }
}

pub fn field(object: Value, name: &str) -> Value {
    let key = name.parse().map_or_else(|_| Value::text(name), Number);
    match &object {
        Symbol(_) => Symbol(name.into()),
        _ if name == "length" || (name == "size" && object.get(&key).is_none()) => measure("len", &object),
        _ => object.peeled().get(&key).cloned().unwrap_or_else(|| Value::made([object])),
    }
}

pub fn index(object: Value, index: Value, written: &str) -> Value {
    match &object {
        Text(text) if written == "::-1" => Value::text(text.chars().rev().collect::<String>()),
        _ if !index.is_exact() => Value::made([object, index]),
        _ => object.peeled().get(&index).cloned().unwrap_or_else(|| Value::made([object])),
    }
}

/// `operands` starts with the receiver, if there is one.
pub fn apply(name: &str, operands: &[Value]) -> Option<Value> {
    let name = name.to_ascii_lowercase().replace('_', "");
    Some(match (&*name, operands) {
        ("len" | "count" | "sum" | "min" | "max", [items]) => measure(&name, items),
        ("abs" | "fabs", [Number(number)]) => Number(number.abs()),
        ("round", [Number(number)]) => Number(number.round()),
        ("int" | "floor" | "trunc", [Number(number)]) => Number(number.trunc()),
        ("divmod", [Number(a), Number(b)]) => Value::list([Number((a / b).floor()), Number(a.rem_euclid(*b))]),
        ("hex", [Number(number)]) => Value::text(format!("{:#x}", *number as u64)),
        ("bin", [Number(number)]) => Value::text(format!("{:#b}", *number as u64)),
        ("pow" | "powi", [Number(base), Number(power)]) => Number(base.powf(*power)),
        ("range", [Number(end)]) => range(0.0, *end)?,
        ("range", [Number(start), Number(end)]) => range(*start, *end)?,
        ("repeat", [items, times]) => binary("*", items.clone(), times.clone()),
        ("fill", [item @ Made(_), filler]) => binary("*", Value::list([filler.clone()]), item.peeled().clone()),
        ("list" | "tuple" | "iter" | "intoiter" | "tovec" | "freeze" | "clone", [same @ (List(_) | Map(_))]) => {
            same.clone()
        }
        ("items" | "entries", [Map(entries)]) => {
            Value::list(entries.iter().map(|(key, value)| Value::list([key.clone(), value.clone()])))
        }
        ("zip", [List(a), List(b)]) => {
            Value::list(a.iter().zip(b.iter()).map(|(a, b)| Value::list([a.clone(), b.clone()])))
        }
        ("map" | "dict" | "from" | "fromentries", [List(rows)]) => {
            Map(rows.iter().map(entry).collect::<Option<_>>()?)
        }
        ("get", [table @ Map(_), key, ..]) if key.is_exact() => table.get(key)?.clone(),
        ("chr" | "fromcharcode" | "fromcodepoint", codes) => {
            Value::text(codes.iter().map(letter).collect::<Option<String>>()?)
        }
        ("join", [Text(glue), List(items)] | [List(items), Text(glue)]) => {
            let glued = items.iter().flat_map(|item| [Text(glue.clone()), item.clone()]);
            concatenate(glued.skip(1).collect())
        }
        ("format" | "format!" | "sprintf", [Text(pattern), values @ ..]) => format(pattern, values)?,
        (_, [Text(text), options @ ..]) => transform(&name, text, options.first().and_then(Value::as_text))?,
        _ => return None,
    })
}

/// `pattern` with its gaps filled, if they are all plain ones.
fn format(pattern: &str, values: &[Value]) -> Option<Value> {
    let pattern = ["%d", "%s", "%v"].iter().fold(pattern.to_owned(), |pattern, verb| pattern.replace(verb, "{}"));
    let pieces: Vec<&str> = pattern.split("{}").collect();
    let is_plain = pieces.len() == values.len() + 1 && !pieces.iter().any(|piece| piece.contains(['%', '{']));
    let values = values.iter().cloned().chain([Value::text("")]);
    is_plain.then(|| {
        concatenate(pieces.iter().zip(values).flat_map(|(piece, value)| [Value::text(piece), value]).collect())
    })
}

fn transform(name: &str, text: &str, option: Option<&str>) -> Option<Value> {
    let decoded = |bytes: Vec<u8>| Value::text(String::from_utf8_lossy(&bytes));

    let base64 = || base64::prelude::BASE64_STANDARD.decode(text).ok().map(decoded);
    let hex = || hex::decode(text).ok().map(decoded);
    match (name, option) {
        ("b64decode" | "atob", _) | (_, Some("base64")) => base64(),
        ("fromhex" | "unhexlify", _) | (_, Some("hex")) => hex(),
        ("decodestring", _) => hex().or_else(base64),
        (_, Some("rot13" | "rot_13")) => Some(Value::text(text.chars().map(rot13).collect::<String>())),
        ("lower" | "tolower" | "tolowercase" | "casefold", _) => Some(Value::text(text.to_lowercase())),
        ("upper" | "toupper" | "touppercase", _) => Some(Value::text(text.to_uppercase())),
        ("strip" | "trim" | "trimspace", None) => Some(Value::text(text.trim())),
        ("encode" | "decode" | "str" | "string" | "tostring" | "toowned" | "into" | "asstr" | "asbytes" | "for", _) => {
            Some(Value::text(text))
        }
        ("loads" | "parse" | "literaleval", None) if text.starts_with(['[', '{']) => {
            serde_json::from_str::<serde_json::Value>(text).ok().map(|json| Value::from(&json))
        }
        _ => None,
    }
}

/// A length, sum, least or greatest. Of a value that is not known, that of anything that it was made from.
fn measure(name: &str, value: &Value) -> Value {
    let of = |value: &Value| match (name, value) {
        ("len" | "count", Text(text)) => Some(text.chars().count() as f64),
        ("len" | "count", List(items)) => Some(items.len() as f64),
        ("len" | "count", Map(entries)) => Some(entries.len() as f64),
        (_, List(items)) => {
            let numbers = items.iter().map(Value::as_number).collect::<Option<Vec<_>>>()?.into_iter();
            numbers.reduce(match name {
                "min" => f64::min,
                "max" => f64::max,
                _ => |a, b| a + b,
            })
        }
        _ => None,
    };
    let each = || {
        value.parts().filter_map(|part| if *part == Value::Input { Some(Value::Input) } else { of(part).map(Number) })
    };
    of(value).map_or_else(|| Value::made(each()), Number)
}

fn range(start: f64, end: f64) -> Option<Value> {
    (end - start <= MOST_ITEMS).then(|| Value::list((start as i64..end as i64).map(|number| Number(number as f64))))
}

fn entry(row: &Value) -> Option<(Value, Value)> {
    let List(cells) = row else { return None };
    let [key, value] = &cells[..] else { return None };
    Some((key.clone(), value.clone()))
}

fn letter(code: &Value) -> Option<char> {
    char::from_u32(code.as_number()? as u32)
}

fn rot13(letter: char) -> char {
    match letter.to_ascii_lowercase() {
        'a'..='m' => (letter as u8 + 13) as char,
        'n'..='z' => (letter as u8 - 13) as char,
        _ => letter,
    }
}
