//! TOML, INI, JSON with comments, YAML and settings written in JavaScript, read into one kind of value.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Map;
pub use serde_json::Value;

use super::config_code;
use crate::limits;
use crate::syntax::{Language, Source};
use crate::tree::{Tree, decode};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Toml,
    /// Sections of strings. Keys above the first section are at the top.
    Ini,
    /// Comments and trailing commas are allowed.
    Json,
    Yaml,
}

impl Format {
    pub fn of(path: &Path) -> Option<Self> {
        match path.file_name()?.to_str()?.rsplit('.').next()? {
            "toml" => Some(Self::Toml),
            "config" if path.ends_with(".cargo/config") => Some(Self::Toml),
            "ini" | "cfg" | "coveragerc" | "npmrc" => Some(Self::Ini),
            "json" | "jsonc" | "json5" | "babelrc" | "swcrc" | "nycrc" | "c8rc" | "mocharc" => Some(Self::Json),
            "yml" | "yaml" | "taprc" => Some(Self::Yaml),
            _ => None,
        }
    }

    pub fn parse(self, bytes: &[u8]) -> Result<Value> {
        ensure!(bytes.len() as u64 <= limits::PARSED_FILE_BYTES, "it is over {} bytes", limits::PARSED_FILE_BYTES);
        let text = decode(bytes).replace("\r\n", "\n");
        Ok(match self {
            Self::Toml => toml::from_str(&text)?,
            Self::Ini => ini(&text)?,
            Self::Json => jsonc_parser::parse_to_serde_value(&text, &jsonc_parser::ParseOptions::default())?,
            Self::Yaml => {
                ensure!(is_shallow(&text), "it is nested more than {} deep", limits::NESTING);
                let mut value: yaml_serde::Value = yaml_serde::from_str(&text)?;
                value.apply_merge()?;
                serde_json::to_value(value)?
            }
        })
    }
}

/// Reads `bytes` in the format that the file's name implies.
pub fn parse(path: &Path, bytes: &[u8]) -> Result<Value> {
    if Language::of(path) == Some(Language::JavaScript) {
        let source = Source::parse(path, bytes).context("it has a syntax error")?;
        return config_code::evaluate(&source).context("it is too involved");
    }
    Format::of(path).context("its format is not known")?.parse(bytes)
}

/// YAML in which the last of a repeated key wins. `None` if it merges mappings too, which this reading would miss.
pub fn yaml_with_repeats(text: &str) -> Option<Value> {
    let is_plain = text.len() as u64 <= limits::PARSED_FILE_BYTES && is_shallow(text) && !text.contains("<<:");
    is_plain.then(|| yaml_serde::from_str(text).ok())?
}

/// A file of `tree`, or null if it is absent or does not parse. Indexing null gives null.
pub fn read(tree: &Tree, path: &Path) -> Value {
    tree.read(path).ok().flatten().and_then(|file| parse(path, &file.bytes).ok()).unwrap_or_default()
}

/// Every string in `value`, at any depth.
pub fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(entries) => entries.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

/// The words of a setting that may be a list or one string, such as pytest's `testpaths`.
pub fn words(value: &Value) -> Vec<&str> {
    strings(value).into_iter().flat_map(str::split_whitespace).collect()
}

/// Every value under a key called `name`, at any depth.
pub fn find_all<'a>(value: &'a Value, name: &str) -> Vec<&'a Value> {
    match value {
        Value::Array(items) => items.iter().flat_map(|item| find_all(item, name)).collect(),
        Value::Object(entries) => entries
            .iter()
            .flat_map(|(key, inner)| if key == name { vec![inner] } else { find_all(inner, name) })
            .collect(),
        _ => Vec::new(),
    }
}

/// The YAML reader takes quadratic time over deep brackets before it gives up on them.
fn is_shallow(text: &str) -> bool {
    let mut depth = 0_usize;
    text.bytes().all(|byte| {
        match byte {
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth <= limits::NESTING
    })
}

fn ini(text: &str) -> Result<Value> {
    let options = ini::ParseOption {
        enabled_quote: false,
        enabled_escape: false,
        enabled_indented_mutiline_value: true,
        ..ini::ParseOption::default()
    };
    let mut root = Map::new();
    for (section, entries) in &ini::Ini::load_from_str_opt(&plain_ini(text), options)? {
        let entries = entries.iter().map(|(key, value)| (key.to_owned(), Value::from(value.trim())));
        match section {
            Some(name) => ensure!(root.insert(name.to_owned(), entries.collect()).is_none(), "[{name}] is there twice"),
            None => root.extend(entries),
        }
    }
    Ok(root.into())
}

/// Rewrites what Python's readers allow and ours does not: comments and blank lines inside a value, sections whose
/// keys are all indented, and keys without a value.
fn plain_ini(text: &str) -> String {
    let mut key_indent = None;
    let lines = text.lines().map(|line| (line.len() - line.trim_start().len(), line.trim()));
    let lines = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with(['#', ';'])).map(|(indent, line)| {
        if key_indent.is_some_and(|key| indent > key) {
            return format!(" {line}\n");
        }
        key_indent = (!line.starts_with('[')).then_some(indent);
        if line.contains(['[', '=', ':']) { format!("{line}\n") } else { format!("{line}=\n") }
    });
    lines.collect()
}
