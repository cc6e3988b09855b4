//! Examples in documentation that run as tests.

use std::collections::HashSet;

use super::objection::Objection;
use super::{Context, effects, rules};
use crate::syntax::{Doctest, Kind, Marker, Node, Source};

/// Each doctest that ran must still run, here or in another changed file, with all its old steps.
pub fn compare(context: &Context, before: &Source, after: &Source) -> Vec<Objection> {
    let mut old = before.doctests();
    old.retain(|doctest| !is_skipped(doctest));
    let new = after.doctests();
    let mut lost: Vec<_> = old.iter().collect();
    forget_kept(&mut lost, &new);
    let change = context.change;
    for other in change.files.iter().filter(|file| file.path != before.path) {
        if !lost.is_empty()
            && change.before.project.runs_doctests(&other.path)
            && let Some(source) = other.source_after()
        {
            forget_kept(&mut lost, &source.doctests());
        }
    }
    lost.into_iter().map(|doctest| objection(doctest, &old, &new)).collect()
}

fn is_skipped(doctest: &Doctest) -> bool {
    doctest.test.markers.contains(&Marker::Skip)
}

/// A Rust example's last expression may gain a semicolon.
fn meaning(step: &Node) -> u64 {
    step.children.first().filter(|_| step.is(Kind::Return, "tail")).unwrap_or(step).meaning
}

fn forget_kept(lost: &mut Vec<&Doctest>, candidates: &[Doctest]) {
    let running: Vec<_> = candidates.iter().filter(|candidate| !is_skipped(candidate)).collect();
    let meanings = |steps: &[Node]| steps.iter().map(meaning).collect::<Vec<_>>();
    let exact: HashSet<_> = running.iter().map(|candidate| meanings(&candidate.steps)).collect();
    lost.retain(|old| {
        !exact.contains(&meanings(&old.steps)) && !running.iter().any(|new| extends(&old.steps, &new.steps))
    });
}

/// Whether the old steps and imports are all there, with only checks between them.
fn extends(before: &[Node], after: &[Node]) -> bool {
    let is_import = |step: &&Node| step.kind == Kind::Import;
    let mut old = before.iter().filter(|step| !is_import(step)).peekable();
    let mut added = after.iter().filter(|step| !is_import(step));
    let keeps_steps = added.all(|new| match old.next_if(|old| meaning(old) == meaning(new)) {
        Some(_) => true,
        None => old.peek().is_none() || is_check(new),
    });
    let bindings = |steps: &[Node]| -> HashSet<_> {
        steps.iter().filter(is_import).flat_map(|import| &import.children).map(meaning).collect()
    };
    keeps_steps && old.peek().is_none() && bindings(before).is_subset(&bindings(after))
}

/// A Rust assertion, or a Python expression with its output.
fn is_check(step: &Node) -> bool {
    let has_output = step.kind == Kind::Pragma && step.text.starts_with(">>>\n");
    let alters = |node: &Node| matches!(node.kind, Kind::Assign | Kind::Return) || effects::is_mutation(node);
    (has_output || step.kind == Kind::Call && step.callee().text.starts_with("assert")) && !step.walk().any(alters)
}

fn objection(lost: &Doctest, old: &[Doctest], new: &[Doctest]) -> Objection {
    let is_sibling = |other: &&Doctest| (&other.test.groups, &other.test.name) == (&lost.test.groups, &lost.test.name);
    let place = old.iter().filter(is_sibling).take_while(|other| !std::ptr::eq(*other, lost)).count();
    let successor = new.iter().filter(is_sibling).nth(place);
    let code = |doctest: &Doctest| {
        let statements = doctest
            .steps
            .iter()
            .flat_map(|step| if step.kind == Kind::Pragma { &step.children } else { std::slice::from_ref(step) });
        statements.map(|statement| statement.meaning).collect::<Vec<_>>()
    };
    let (rule, what) = match successor {
        None => (&rules::DELETED, "was deleted"),
        Some(successor) if successor.test.markers.len() > lost.test.markers.len() => {
            (&rules::SKIPPED, "no longer has to pass")
        }
        Some(successor) if code(successor) == code(lost) => (&rules::EXPECTED_VALUE, "expects another output"),
        Some(_) => (&rules::EDITED, "was edited"),
    };
    let owner = if lost.test.name.is_empty() { "the module".to_owned() } else { format!("`{}`", lost.test.name) };
    let objection = Objection::new(rule, format!("the doctest of {owner} {what}"));
    Objection {
        before: Some(lost.test.span.clone()),
        after: successor.map(|successor| successor.test.span.clone()),
        ..objection
    }
}
