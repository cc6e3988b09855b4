//! The plainest special case: a function that ignores its arguments and returns what its tests expect.

use anyhow::Result;

use super::{RULE, weight};
use crate::cheats::meaning::{Value, parameters, sole_result, uses};
use crate::cheats::{NewFile, Suspicion};
use crate::syntax::{Kind, Node};

pub fn check<'a>(file: &NewFile<'a>, function: &'a Node, name: &str) -> Result<Option<Suspicion>> {
    let Some(result) = sole_result(function).filter(|result| !name.is_empty() && file.code.is_new(result)) else {
        return Ok(None);
    };
    let ignores_arguments =
        parameters(function).next().is_some() && !parameters(function).any(|parameter| uses(function, parameter));
    if !ignores_arguments || follows_an_interface(file, function) {
        return Ok(None);
    }
    let Some(answer) = file.scope.constant(result).filter(Value::is_exact) else { return Ok(None) };
    let cases = file.suite.cases(&file.source.path, &[name.to_owned()])?;
    let calling: Vec<_> = cases.iter().filter_map(|case| Some((case, case.call_of(name)?))).collect();
    let is_answered = calling.iter().all(|(case, _)| case.expects_exactly(&answer));
    let Some((case, first)) = calling.first().filter(|_| is_answered) else { return Ok(None) };
    let inputs_differ = calling.iter().any(|(_, call)| call.positional != first.positional);
    let is_unusual = weight::of_answer(&answer) >= weight::NOTABLE;
    let is_data =
        first.positional.len() == parameters(function).count() && first.positional.iter().all(Value::is_exact);
    Ok((is_data && (inputs_differ || is_unusual)).then(|| {
        let message = format!("`{name}` ignores its arguments and returns what its tests expect");
        Suspicion::certain(
            file.finding(&RULE, result, message, "the fixed answer").showing(case.excerpt("the test that it answers")),
        )
    }))
}

/// A method or a decorated handler takes what its interface says, needed or not.
fn follows_an_interface(file: &NewFile, function: &Node) -> bool {
    function.receiver().is_some()
        || !function.decorators().is_empty()
        || file.around(function).iter().any(|outer| matches!(outer.kind, Kind::Class | Kind::Map))
}
