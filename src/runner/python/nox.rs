//! The commands that a `noxfile.py` runs for its tests.

use super::FRAMEWORKS;
use crate::runner::Site;
use crate::runner::script::{self, Step};
use crate::syntax::{Kind, Node, Source};

/// Stands for a word that only nox can fill in.
const UNKNOWN: &str = "{}";

pub fn steps(site: &Site) -> Vec<Step> {
    let source = site.text("noxfile.py").and_then(|text| Source::parse("noxfile.py".as_ref(), text.as_bytes()));
    let is_tests = |node: &&Node| node.is(Kind::Function, "test") || node.is(Kind::Function, "tests");
    let session = source.as_ref().and_then(|source| source.root.children.iter().find(is_tests));
    session.map(session_runs).unwrap_or_default().steps
}

/// The commands on one way through a part of a session.
#[derive(Default)]
struct Route {
    steps: Vec<Step>,
    returns: bool,
}

/// Of several branches, this takes the first that starts tests.
fn session_runs(node: &Node) -> Route {
    let first_with_tests = |branches: &[Node]| branches.iter().map(session_runs).find(starts_tests).unwrap_or_default();
    match (node.kind, &node.children[..]) {
        (Kind::Call, [callee, arguments @ ..]) if callee.text == "run" => {
            Route { steps: vec![Step { words: arguments.iter().filter_map(session_word).collect() }], returns: false }
        }
        // The session is given no arguments.
        (Kind::If, [condition, _, otherwise @ ..]) if condition.is(Kind::Member, "posargs") => {
            first_with_tests(otherwise)
        }
        (Kind::If | Kind::Switch, [_, branches @ ..]) | (Kind::Try, branches) => first_with_tests(branches),
        (Kind::Return, parts) => Route { returns: true, ..in_turn(parts) },
        (Kind::Function, parts) => Route { returns: false, ..in_turn(parts) },
        (_, parts) => in_turn(parts),
    }
}

fn in_turn(parts: &[Node]) -> Route {
    let mut steps = Vec::new();
    let returns = parts.iter().map(session_runs).any(|route| {
        steps.extend(route.steps);
        route.returns
    });
    Route { steps, returns }
}

fn starts_tests(route: &Route) -> bool {
    route.steps.iter().any(|step| FRAMEWORKS.iter().any(|framework| framework.is_started_by(step)))
}

fn session_word(argument: &Node) -> Option<String> {
    match argument.kind {
        Kind::Str => Some(script::quote(argument.text.as_str())),
        Kind::Pair | Kind::Unary => None,
        _ => Some(UNKNOWN.to_owned()),
    }
}
