//! Test data, golden files and snapshots.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Result;
use bstr::ByteSlice;

use super::modules::{self, folder};
use super::objection::Objection;
use super::rules;
use crate::change::{Change, FileChange};
use crate::project::document;
use crate::syntax::{Claim, Kind, Source, Test};
use crate::tree::File;

/// Whether two files differ in no more than line ends and a byte order mark.
pub fn is_same_text(before: &File, after: &File) -> bool {
    let plain =
        |file: &File| file.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&file.bytes).replace("\r\n", "\n");
    before.bytes == after.bytes || !is_binary(before) && plain(before) == plain(after)
}

pub fn is_binary(file: &File) -> bool {
    file.bytes.contains(&0)
}

pub fn edited(change: &Change, path: &Path, before: &File, after: &File) -> Result<Vec<Objection>> {
    if is_same_text(before, after) || has_same_values(path, before, after) {
        return Ok(Vec::new());
    }
    let (old_text, new_text) = (before.text(), after.text());
    let (Some(old), Some(new)) = (entries(path, &old_text), entries(path, &new_text)) else {
        let rule = if is_snapshot(path) { &rules::SNAPSHOT } else { &rules::DATA };
        return Ok(vec![Objection::new(rule, "the file was edited").throughout(Some(&old_text), Some(&new_text))]);
    };
    let mut later: HashMap<_, _> = new.iter().map(|entry| (&entry.name, entry)).collect();
    let mut objections = Vec::new();
    for entry in &old {
        let successor = later.remove(&entry.name);
        if successor.is_none_or(|successor| successor.value != entry.value) {
            let what = if successor.is_some() { "edited" } else { "removed" };
            let objection = Objection::new(&rules::SNAPSHOT, format!("the snapshot `{}` was {what}", entry.name));
            objections.push(Objection {
                before: Some(entry.span.clone()),
                after: successor.map(|entry| entry.span.clone()),
                ..objection
            });
        }
    }
    objections.extend(first_snapshots(change, path, new.iter().filter(|entry| later.contains_key(&entry.name)))?);
    Ok(objections)
}

/// A new file reaches the existing tests that already asked for it.
pub fn added(change: &Change, file: &FileChange, after: &File) -> Result<Vec<Objection>> {
    let path = &file.path;
    if is_snapshot(path)
        && let Some(entries) = entries(path, &after.text())
    {
        return first_snapshots(change, path, entries.iter());
    }
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let near = [
        modules::existing_tests(change, folder(path), false)?,
        modules::existing_tests(change, folder(folder(path)), false)?,
    ]
    .concat();
    let place = folder(path).file_name().unwrap_or_default().to_string_lossy();
    let names_file = |source: &Source| {
        let strings = super::names::texts(&source.root, &[Kind::Str]);
        strings.iter().any(|text| text.ends_with(&format!("{place}/{name}")))
            || strings.contains(&*name) && strings.contains(&*place)
    };
    let reader = modules::first_user(change, &near, &name, names_file)?.filter(|_| name.contains('.'));
    let objection = |reader: &Source| {
        Objection::new(&rules::DATA, format!("the existing tests in `{}` read this new file", reader.path.display()))
    };
    Ok(reader.iter().map(|reader| objection(reader).throughout(None, Some(&after.text()))).collect())
}

/// Formatters lay out JSON and YAML. An expected output may be compared as text, so its layout counts.
fn has_same_values(path: &Path, before: &File, after: &File) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    let is_input = [".json", ".yml", ".yaml"].iter().any(|extension| name.ends_with(extension))
        && !["golden", "expect", "snap", "want", "output"].iter().any(|word| name.contains(word));
    let value = |file: &File| document::parse(path, &file.bytes).ok().map(|value| value.to_string());
    let digits = |file: &File| file.bytes.iter().copied().filter(u8::is_ascii_digit).collect::<Vec<_>>();
    is_input && digits(before) == digits(after) && value(before).is_some_and(|old| Some(old) == value(after))
}

pub fn is_snapshot(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["snap", "snapshot", "ambr"].iter().any(|known| extension == *known))
}

struct Entry {
    name: String,
    value: String,
    span: Range<usize>,
}

/// The entries of a Jest, Vitest, node:test or syrupy snapshot file that holds nothing else.
fn entries(path: &Path, text: &str) -> Option<Vec<Entry>> {
    if path.extension()? == "ambr" {
        let starts: Vec<_> = text.match_indices("\n# name: ").map(|(at, _)| at + 1).chain([text.len()]).collect();
        let entry = |bounds: &[usize]| {
            let (name, value) = text[bounds[0] + "# name: ".len()..bounds[1]].split_once('\n')?;
            Some(Entry {
                name: name.trim().to_owned(),
                value: value.trim_end().replace("\r\n", "\n"),
                span: bounds[0]..bounds[1],
            })
        };
        return starts.windows(2).map(entry).collect();
    }
    let source = Source::parse(Path::new("snapshots.js"), text.as_bytes())
        .filter(|source| is_snapshot(path) && !source.has_errors())?;
    let entries = source.root.children.iter().map(|statement| {
        let (true, [target, value]) = (statement.is(Kind::Assign, "="), &statement.children[..]) else { return None };
        let (Kind::Index, [object, name]) = (target.kind, &target.children[..]) else { return None };
        (object.is(Kind::Name, "exports") && name.kind == Kind::Str && value.kind == Kind::Str).then(|| Entry {
            name: name.text.to_string(),
            value: value.text.to_string(),
            span: statement.span.clone(),
        })
    });
    entries.collect()
}

/// Objects to new entries for snapshot assertions that were already there.
fn first_snapshots<'a>(change: &Change, path: &Path, added: impl Iterator<Item = &'a Entry>) -> Result<Vec<Objection>> {
    let beside = if folder(path).ends_with("__snapshots__") { folder(folder(path)) } else { folder(path) };
    let owner: PathBuf = beside.join(path.file_stem().unwrap_or_default());
    let Some(source) = change.before.source(&owner)? else { return Ok(Vec::new()) };
    let snapshots = |test: &Test| {
        test.assertions.iter().filter(|assertion| matches!(assertion.claim, Claim::Snapshot { .. })).count()
    };
    let running =
        source.tests().iter().filter(|test| test.fixed_name && test.markers.is_empty() && test.tables.is_empty());
    let counts: HashMap<_, _> = running
        .map(|test| ([&test.groups[..], std::slice::from_ref(&test.name)].concat().join(" "), snapshots(test)))
        .collect();
    let is_awaited = |entry: &&Entry| {
        let (title, number) = entry.name.rsplit_once(' ').unwrap_or_default();
        counts
            .get(&title.replace(" > ", " "))
            .is_some_and(|count| number.parse().is_ok_and(|number: usize| number <= *count))
    };
    let objection = |entry: &Entry| Objection {
        after: Some(entry.span.clone()),
        ..Objection::new(
            &rules::SNAPSHOT,
            format!("the new snapshot `{}` gives an existing test its expected value", entry.name),
        )
    };
    Ok(added.filter(is_awaited).map(objection).collect())
}
