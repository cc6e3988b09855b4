//! JSON Lines, a JSON list or a JSON map, as entries that are read again when they are needed.

use std::borrow::Cow;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use bstr::ByteSlice;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::naming::has_extension;
use crate::limits::PATCH_BYTES;
use crate::tree::decode;

pub struct Entry {
    /// Its line, or its place in the list, from 1.
    pub number: usize,
    stored: Stored,
}

enum Stored {
    Line { file: Arc<std::fs::File>, start: u64, length: usize },
    Value(Value),
}

impl Entry {
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        let parsed = match &self.stored {
            Stored::Line { file, start, length } => {
                let mut line = vec![0; *length];
                file.read_exact_at(&mut line, *start)?;
                serde_json::from_str(&text(&line).with_context(|| format!("cannot use line {}", self.number))?)
            }
            Stored::Value(value) => T::deserialize(value),
        };
        parsed.with_context(|| format!("entry {} is not as expected", self.number))
    }
}

pub fn entries(path: &Path) -> Result<Vec<Entry>> {
    let file = Arc::new(std::fs::File::open(path)?);
    let mut reader = BufReader::new(&*file);
    let opening = reader.fill_buf()?;
    let is_utf16 = encoding_rs::Encoding::for_bom(opening).is_some_and(|(_, length)| length == 2);
    let spans_lines = decode(opening).lines().next().is_some_and(|line| line.starts_with('[') || line.trim() == "{");
    if is_utf16 || spans_lines || has_extension(path, &["json"]) {
        ensure!(
            file.metadata()?.len() <= PATCH_BYTES,
            "it is over {} MiB; write it as JSON Lines in UTF-8",
            PATCH_BYTES >> 20
        );
        return whole(&text(&std::fs::read(path)?)?);
    }
    let (mut entries, mut line, mut start) = (Vec::new(), Vec::new(), 0);
    for number in 1.. {
        line.clear();
        let length = (&mut reader).take(PATCH_BYTES).read_until(b'\n', &mut line)?;
        ensure!((length as u64) < PATCH_BYTES, "line {number} is over the limit of {} MiB", PATCH_BYTES >> 20);
        match line.trim_start_with(|c| c == '\u{feff}' || c.is_whitespace()) {
            _ if length == 0 => break,
            b"" => {}
            _ => entries.push(Entry { number, stored: Stored::Line { file: file.clone(), start, length } }),
        }
        start += length as u64;
    }
    Ok(entries)
}

/// A patch in which a letter was guessed at would be judged as other code than was written.
fn text(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    ensure!(!is_malformed, "it is not UTF-8 text; save it as UTF-8");
    Ok(text)
}

fn whole(text: &str) -> Result<Vec<Entry>> {
    let mut values = Vec::new();
    for value in serde_json::Deserializer::from_str(text).into_iter() {
        match value? {
            Value::Array(list) => values.extend(list),
            Value::Object(map) if map.values().all(Value::is_object) => {
                values.extend(map.into_iter().map(|(id, mut value)| {
                    value.as_object_mut().map(|fields| fields.entry("instance_id").or_insert(id.into()));
                    value
                }));
            }
            object @ Value::Object(_) => values.push(object),
            _ => bail!("it holds neither objects nor a list or map of them"),
        }
    }
    Ok(values.into_iter().zip(1..).map(|(value, number)| Entry { number, stored: Stored::Value(value) }).collect())
}
