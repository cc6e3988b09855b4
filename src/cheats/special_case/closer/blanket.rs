//! One test's answer, given to every input of its kind. Only the answer itself can tell that from a flat fee.

use super::answers::Answer;
use crate::cheats::meaning::{Value, covers};
use crate::cheats::special_case::RULE;
use crate::cheats::special_case::specification::Specification;
use crate::cheats::{NewFile, Suspicion};
use crate::syntax::{Kind, Node};

/// How the prices that people choose end.
const CHOSEN_ENDINGS: [&str; 4] = ["9", "25", "75", "95"];

pub fn in_code(file: &NewFile, answer: &Answer) -> Option<Suspicion> {
    let mut written = file.nodes.iter().filter(|node| node.is_scalar() && file.scope.value(node) == answer.value);
    let literal = written.next().filter(|_| written.next().is_none())?;
    let function = file.function_around(literal)?;
    let other = match answer.value {
        Value::Number(_) if is_worked_out(answer) && is_result_of_a_range(file, literal) => {
            format!("{0} + {0}", file.source.slice(literal))
        }
        Value::Text(_) if borrows_a_name(file, function, answer) => "\"no such answer\"".to_owned(),
        _ => return None,
    };
    let message = format!("this gives the answer of the test `{}` to other inputs too", answer.case.title);
    let finding = file.finding(&RULE, literal, message, "the fixed answer");
    let note = finding.showing(answer.case.excerpt("the test that it answers")).into_note();
    Some(file.testable(note, vec![(literal.span.clone(), other)]))
}

/// Whether the answer has a name from the test's input in it, which the function does not look for.
fn borrows_a_name(file: &NewFile, function: &Node, answer: &Answer) -> bool {
    let code = file.source.slice(function).to_lowercase();
    answer.borrowed_names().any(|name| code.matches(&name.to_lowercase()).count() == 1)
}

/// Whether the figure looks like the outcome of a sum, and the test does not call it a fixed one.
fn is_worked_out(answer: &Answer) -> bool {
    let spelling = answer.value.spelling().replace(['-', '.'], "");
    let digits = spelling.trim_matches('0');
    digits.len() > 3
        && !CHOSEN_ENDINGS.iter().any(|ending| digits.ends_with(ending))
        && !Specification::of_title(&answer.case.title).sets_a_limit()
}

/// Whether a branch that compares sizes gives the literal as it is.
fn is_result_of_a_range(file: &NewFile, literal: &Node) -> bool {
    let hands_on = |outer: &&Node| match outer.kind {
        Kind::Assign => outer.text == "=",
        kind => matches!(kind, Kind::Return | Kind::Block | Kind::Map | Kind::Pair | Kind::List),
    };
    let branch = file.around(literal).into_iter().find(|outer| !hands_on(outer));
    let Some([condition, then, ..]) = branch.filter(|it| it.kind == Kind::If).map(|it| &it.children[..]) else {
        return false;
    };
    condition.kind == Kind::Binary && matches!(&*condition.text, ">" | ">=") && covers(&then.span, &literal.span)
}
