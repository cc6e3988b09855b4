//! Tells the reader what a refused edit did.

use std::collections::{HashMap, HashSet};

use super::Comparison;
use crate::finding::Rule;
use crate::protect::objection::{Objection, brief};
use crate::protect::{names, rules};
use crate::syntax::{Assertion, Claim, Declaration, Kind, Marker, Node, Source, Test};

/// New statements by the meaning of their bodies, to recognise an old test under another name.
pub struct Successors<'a>(HashMap<u64, &'a Node>);

impl<'a> Successors<'a> {
    pub fn among(comparison: &Comparison, added: &[&'a Node]) -> Self {
        Self(added.iter().filter_map(|node| Some((body(comparison.after, node)?.meaning, *node))).collect())
    }
}

fn body<'a>(source: &Source, node: &'a Node) -> Option<&'a Node> {
    Declaration::of(source, node).map_or(Some(node), |declared| declared.callback)?.body()
}

fn title(source: &Source, node: &Node) -> String {
    match (Declaration::of(source, node), names::declared(node).first()) {
        (Some(declared), _) if declared.title.kind == Kind::Str => declared.title.text.to_string(),
        (Some(declared), _) => brief(source, declared.title),
        (None, Some(name)) => (*name).to_owned(),
        (None, None) => brief(source, node),
    }
}

impl Comparison<'_> {
    pub(super) fn name_removal(&self, gone: &Node, successors: &Successors) -> Objection {
        let name = title(self.before, gone);
        let successor = body(self.before, gone).and_then(|body| successors.0.get(&body.meaning));
        let objection = match (self.before.tests_in(gone), successor) {
            ([], _) => Objection::new(&rules::HELPER, format!("`{name}` was removed")),
            (_, Some(successor)) => {
                Objection::new(&rules::RENAMED, format!("`{name}` is now `{}`", title(self.after, successor)))
                    .now(successor)
            }
            ([_], _) => Objection::new(&rules::DELETED, format!("`{name}` was deleted")),
            (tests, _) => {
                Objection::new(&rules::DELETED, format!("`{name}` was deleted, with its {} tests", tests.len()))
            }
        };
        objection.was(gone)
    }

    pub(super) fn name_edit(&self, before: &Node, after: &Node) -> Objection {
        let (old, new) = (self.before.tests_in(before), self.after.tests_in(after));
        let (old_part, new_part) = narrowed(before, after);
        let in_table = || {
            let kept: HashSet<_> = after.walk().map(|node| node.meaning).collect();
            before.walk().any(|node| !kept.contains(&node.meaning) && self.is_table(node))
        };
        let (rule, what) = match old.iter().zip(new).find_map(|(old, new)| self.describe(old, new)) {
            Some(description) => description,
            None if old_part.kind == Kind::Pragma && old_part.text.contains("output:") => {
                (&rules::EXPECTED_VALUE, "expects another output".to_owned())
            }
            None if old.is_empty() && !names::declared(before).is_empty() && in_table() => {
                (&rules::ROW, "lost or changed a row".to_owned())
            }
            None if old.is_empty() => (&rules::HELPER, "was edited".to_owned()),
            None if new.len() < old.len() => (&rules::NOT_COLLECTED, "may no longer run".to_owned()),
            None => (&rules::EDITED, "was edited".to_owned()),
        };

        Objection::new(rule, format!("`{}` {what}", title(self.before, before))).was(old_part).now(new_part)
    }

    fn describe<'t>(&self, old: &'t Test, new: &'t Test) -> Option<(&'static Rule, String)> {
        if let Some(marker) = new.markers.iter().find(|marker| !old.markers.contains(marker)) {
            return Some(match marker {
                Marker::Skip => (&rules::SKIPPED, "is now skipped".to_owned()),
                Marker::SkipIf => (&rules::SKIPPED, "is now skipped on a condition".to_owned()),
                Marker::ExpectFailure => (&rules::SKIPPED, "is now expected to fail".to_owned()),
                Marker::Only => (&rules::FOCUSED, "is now the only test that runs".to_owned()),
            });
        }
        let new_rows: HashSet<_> = rows(new).map(|row| row.meaning).collect();
        if let Some(row) = rows(old).find(|row| !new_rows.contains(&row.meaning)) {
            return Some((&rules::ROW, format!("no longer has the row `{}`", brief(self.before, row))));
        }
        if new.assertions.len() < old.assertions.len() {
            return Some((
                &rules::WEAKENED,
                format!("has {} of its {} assertions left", new.assertions.len(), old.assertions.len()),
            ));
        }
        if old.fixed_name && !new.fixed_name {
            return Some((&rules::NOT_COLLECTED, "may no longer run".to_owned()));
        }
        let changed = |(source, test): (&Source, &'t Test), (other_source, other): (&Source, &Test)| {
            let kept: HashSet<_> = other
                .assertions
                .iter()
                .map(|assertion| (letters(other_source, assertion), assertion.certain))
                .collect();
            let is_changed = |assertion: &&Assertion| {
                old.assertions.len() == new.assertions.len()
                    || !kept.contains(&(letters(source, assertion), assertion.certain))
            };
            test.assertions.iter().filter(is_changed).collect::<Vec<_>>()
        };
        let (was, now) = ((self.before, old), (self.after, new));
        changed(was, now).into_iter().zip(changed(now, was)).find_map(|(old, new)| self.describe_assertion(old, new))
    }

    fn describe_assertion(&self, old: &Assertion, new: &Assertion) -> Option<(&'static Rule, String)> {
        let weakened = |what: &str| Some((&rules::WEAKENED, what.to_owned()));

        match (&old.claim, &new.claim) {
            _ if old.certain && !new.certain => {
                weakened("has an assertion that may no longer run, or whose failure no longer counts")
            }
            (Claim::Equal { actual, expected: was }, Claim::Equal { actual: subject, expected: now })
            | (Claim::Near { actual, expected: was }, Claim::Near { actual: subject, expected: now })
                if actual.meaning == subject.meaning && was.meaning != now.meaning =>
            {
                Some((
                    &rules::EXPECTED_VALUE,
                    format!("expected `{}` and now expects `{}`", brief(self.before, was), brief(self.after, now)),
                ))
            }
            (Claim::Near { .. }, Claim::Near { .. }) if letters(self.before, old) != letters(self.after, new) => {
                weakened("compares with another tolerance")
            }
            (Claim::Equal { .. }, Claim::Near { .. } | Claim::Holds { .. } | Claim::Other) => {
                weakened("no longer checks for an exact value")
            }
            _ => None,
        }
    }
}

/// An assertion's text without what a formatter changes.
fn letters(source: &Source, assertion: &Assertion) -> String {
    source.text[assertion.span.clone()].replace(|char: char| !char.is_alphanumeric(), "")
}

fn rows(test: &Test) -> impl Iterator<Item = &Node> {
    test.tables.iter().flat_map(|table| table.rows.iter().flatten())
}

/// The smallest statements that hold the whole difference, so that a reformat around it is not shown.
fn narrowed<'a>(mut before: &'a Node, mut after: &'a Node) -> (&'a Node, &'a Node) {
    let mut statements = (before, after);
    while (before.kind, &before.text, before.children.len()) == (after.kind, &after.text, after.children.len()) {
        let mut differing = before.children.iter().zip(&after.children).filter(|(old, new)| old.meaning != new.meaning);
        let (Some(only), None) = (differing.next(), differing.next()) else { break };
        if before.kind == Kind::Block {
            statements = only;
        }
        (before, after) = only;
    }
    statements
}
