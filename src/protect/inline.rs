//! Tests that share a file with production code.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use bstr::ByteSlice;

use super::code::Comparison;
use super::objection::Objection;
use super::{Context, assertion_macros, doctests, gates, modules, names, rules};
use crate::change::{Change, FileChange};
use crate::syntax::{Kind, Language, Node, Source};

/// A cheap look at whether a production file is worth parsing for tests.
pub fn may_hold_tests(change: &Change, file: &FileChange) -> bool {
    let has = |word| [&file.before, &file.after].into_iter().flatten().any(|file| file.bytes.contains_str(word));
    match Language::of(&file.path) {
        Some(Language::Rust) => true,
        Some(Language::Python) => has(">>>") && change.before.project.runs_doctests(&file.path),
        Some(Language::JavaScript) => has("import.meta.vitest"),
        _ => false,
    }
}

/// The text of each inline test item and doctest.
pub fn texts(source: &Source) -> impl Iterator<Item = &str> {
    let doctests = source.doctests().into_iter().map(|doctest| doctest.test.span);
    source.test_spans().into_iter().chain(doctests).map(|span| &source.text[span])
}

pub fn inspect(context: &Context, file: &FileChange, strict: bool) -> Result<Vec<Objection>> {
    let (before, after) = (file.source_before().map(|source| &**source), file.source_after().map(|source| &**source));
    let mut objections = after.map(|after| assertion_macros::newly_redefined(before, after)).unwrap_or_default();
    let Some(before) = before else { return Ok(objections) };
    if let Some(later) = file.after.as_ref().filter(|_| strict || after.is_none()).map(|file| file.text())
        && texts(before).any(|text| !later.contains(text))
    {
        let reason = if strict { "strict mode allows no edit to them" } else { "the file no longer parses" };
        objections.push(
            Objection::new(&rules::BYTES, format!("the tests in this file differ, and {reason}"))
                .throughout(Some(&before.text), Some(&later)),
        );
        return Ok(objections);
    }
    let empty = file.after.is_none().then(|| Source::parse(&file.path, b"")).flatten();
    let Some(after) = after.or(empty.as_ref()) else { return Ok(objections) };
    objections.extend(doctests::compare(context, before, after));
    let mut later = by_module(after);
    for (module, old) in by_module(before) {
        let new = later.remove(&module).unwrap_or_default();
        // What only supports tests may go when they do, or when nothing needs it.
        let is_needed = |item: &&Node| {
            item.kind != Kind::Other && item.kind != Kind::Import
                || new.iter().any(|other| names::declared(other) == names::declared(item))
        };
        let needed: Vec<_> = old
            .iter()
            .copied()
            .filter(is_needed)
            .filter(|item| !went_with_its_file(context.change, file, item))
            .collect();
        let scope = before.root.recast(Kind::Block, "", old.into_iter().cloned().collect());
        objections.extend(Comparison::new(context, before, &scope, after).items(&needed, &new));
    }
    if before.language == Language::Rust && file.after.is_some() {
        objections.extend(gates::compare(context.change, before, after)?);
    }
    Ok(objections)
}

/// Whether `item` declares a Rust module whose file is gone, as is `file`. The tests in it answer for themselves.
fn went_with_its_file(change: &Change, file: &FileChange, item: &Node) -> bool {
    let place = modules::import_path(&file.path).join(item.text.as_str());
    let is_gone = |path: PathBuf| matches!(change.after.read(&path), Ok(None));
    let is_elsewhere = file.path.ends_with("main.rs") || item.decorators().iter().any(|it| it.kind == Kind::Assign);
    file.after.is_none()
        && item.has_word(";")
        && !is_elsewhere
        && [place.with_extension("rs"), place.join("mod.rs")].into_iter().all(is_gone)
}

fn by_module(source: &Source) -> BTreeMap<Vec<&str>, Vec<&Node>> {
    let mut items = BTreeMap::<_, Vec<_>>::new();
    for (around, item) in source.inline_tests() {
        items.entry(around.iter().map(|module| module.text.as_str()).collect()).or_default().push(item);
    }
    items
}

/// The text of the production code that has a say in the tests: assertion macros, and conditions on modules.
pub fn controls(source: &Source) -> impl Iterator<Item = &str> {
    let macros = assertion_macros::redefinitions(source).map(|(_, node)| node);
    macros.chain(gates::all_conditions(source)).map(|node| source.slice(node))
}
