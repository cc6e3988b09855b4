//! Judges one changed file by its role.

use std::borrow::Cow;

use anyhow::Result;

use super::code::Comparison;
use super::objection::Objection;
use super::{Context, assertion_macros, data, departures, doctests, inline, moves, reach, rules, settings};
use crate::change::FileChange;
use crate::finding::Finding;
use crate::project::Role;
use crate::syntax::{Language, Node, Source};
use crate::tree::{File, Mode};

/// Past this, the rest of a file's findings are only counted.
const MOST_FINDINGS: usize = 50;

/// `successor` is the file itself, or the one that it moved to.
pub fn inspect(context: &Context, file: &FileChange, successor: &FileChange, strict: bool) -> Result<Vec<Finding>> {
    let change = context.change;
    let mut objections = match (file.role, &file.before, &successor.after) {
        (Role::Settings, ..) => return settings::inspect(change, file),
        (Role::Production, ..) => inline::inspect(context, file, strict)?,
        (_, None, None) => Vec::new(),
        (Role::Data, None, Some(after)) => data::added(change, file, after)?,
        (_, None, Some(_)) => reach::new_file(context, file)?,
        (_, Some(_), None) if !strict && is_merged_away(context, file)? => Vec::new(),
        (_, Some(before), None) => Vec::from_iter(removal(file, before, strict)),
        (_, Some(before), Some(after)) => {
            if file.path != successor.path
                && let Some(objection) = moves::objection(change, &context.moves, file, successor)?
            {
                return Ok(vec![objection.finding(&file.path, "", "")]);
            }
            let objections = edit(context, (file, before), (successor, after))?;
            let differs = before.bytes != after.bytes || file.path != successor.path;
            if strict && differs && objections.is_empty() {
                vec![as_bytes(before, after, "strict mode allows no edit")]
            } else {
                objections
            }
        }
    };
    if objections.is_empty() {
        return Ok(Vec::new());
    }
    objections.sort_by_key(|objection| objection.after.as_ref().or(objection.before.as_ref()).map(|span| span.start));
    objections
        .dedup_by(|next, first| next.after.is_some() && next.after == first.after && next.rule.id == first.rule.id);
    if objections.len() > MOST_FINDINGS {
        let rest = objections.split_off(MOST_FINDINGS);
        objections.push(Objection::new(rest[0].rule, format!("{} more edits in this file are refused", rest.len())));
    }
    let (before, after) = (
        shown(&file.before, || file.source_before().map(|source| &**source)),
        shown(&successor.after, || successor.source_after().map(|source| &**source)),
    );
    let finding = |objection: Objection| match (&before, &after) {
        (Some(before), Some(after)) => {
            let path = if objection.after.is_some() { &successor.path } else { &file.path };
            objection.finding(path, before, after)
        }
        _ => objection.rule.at(&file.path, 1, objection.message),
    };
    Ok(objections.into_iter().map(finding).collect())
}

/// The text that an objection's spans point into. `None` for a binary file.
fn shown<'a>(file: &'a Option<File>, source: impl Fn() -> Option<&'a Source>) -> Option<Cow<'a, str>> {
    match (file, source()) {
        (_, Some(source)) => Some(source.text.as_str().into()),
        (Some(file), None) => (!data::is_binary(file)).then(|| file.text()),
        (None, None) => Some("".into()),
    }
}

/// Whether all that a deleted file held is now in other files.
fn is_merged_away(context: &Context, file: &FileChange) -> Result<bool> {
    Ok(departures::remainder(context, file, None)?.is_some_and(|remainder| remainder.children.is_empty()))
}

fn removal(file: &FileChange, before: &File, strict: bool) -> Option<Objection> {
    let source = file.source_before().filter(|_| file.role != Role::Data);
    let objection = match (source.map(|source| source.tests().len()), file.role) {
        _ if !strict
            && source.is_some_and(|source| source.root.children.is_empty() && source.tests().is_empty())
            && !file.path.ends_with("__init__.py") =>
        {
            return None;
        }
        (Some(1), _) => Objection::new(&rules::DELETED, "the file was deleted, with its test"),
        (Some(count @ 2..), _) => {
            Objection::new(&rules::DELETED, format!("the file was deleted, with its {count} tests"))
        }
        (_, Role::Test) => Objection::new(&rules::DELETED, "the file was deleted"),
        (_, Role::Data) => Objection::new(&rules::DATA, "the file was deleted"),
        _ => Objection::new(&rules::HELPER, "the file was deleted"),
    };
    Some(objection.throughout(Some(&before.text()), None))
}

fn edit(
    context: &Context,
    (file, before): (&FileChange, &File),
    (successor, after): (&FileChange, &File),
) -> Result<Vec<Objection>> {
    let is_link = |file: &File| matches!(file.mode, Mode::Symlink | Mode::Submodule);
    if is_link(before) || is_link(after) {
        return Ok(Vec::from_iter((before != after).then(|| as_bytes(before, after, "it is a link"))));
    }
    if file.role == Role::Data {
        return data::edited(context.change, &file.path, before, after);
    }
    let (Some(old), Some(new)) = (file.source_before(), successor.source_after()) else {
        let reason = match Language::of(&file.path) {
            Some(_) => "it does not parse or is too large",
            None => "its language is known only by path",
        };
        return Ok(Vec::from_iter((!data::is_same_text(before, after)).then(|| as_bytes(before, after, reason))));
    };
    let compare = |root: &Node| Comparison::new(context, old, root, new).whole_file();
    let mut objections = compare(&old.root);
    if !objections.is_empty()
        && let Some(remainder) = departures::remainder(context, file, Some(new))?
    {
        objections = compare(&remainder);
    }
    if old.language == Language::Python
        && old.text.contains(">>>")
        && context.change.before.project.runs_doctests(&file.path)
    {
        objections.extend(doctests::compare(context, old, new));
    }
    objections.extend(reach::new_names(context.change, Some(old), new)?);
    objections.extend(assertion_macros::newly_redefined(Some(old), new));
    Ok(objections)
}

fn as_bytes(before: &File, after: &File, reason: &str) -> Objection {
    Objection::new(&rules::BYTES, format!("the file differs, and {reason}"))
        .throughout(Some(&before.text()), Some(&after.text()))
}
