//! What code may do differently under test, since it leaves every result as it is.

use crate::cheats::NewFile;
use crate::cheats::meaning::{Call, last_word, listed, parameters, unwrapped};
use crate::syntax::{Kind, Node};

/// Parts of the names of calls that log, wait or serve.
const ACTIONS: &str =
    "log print warn debug info trace console listen serve sleep timeout interval telemetry metric sentry dotenv";
/// Words in the names of settings.
const SETTINGS: &str = "url uri dsn host port db database storage dir config settings secret rounds delay pause wait";

/// Whether the branch only chooses whether to log, wait or serve, or where to connect.
pub fn is_one(file: &NewFile, branch: &Node) -> bool {
    let names_action = |node: &Node| {
        let written = file.source.slice(node).to_lowercase();
        ACTIONS.split(' ').any(|word| written.contains(word))
    };
    let function = file.function_around(branch).filter(|function| parameters(function).next().is_some());
    // Where there are arguments, a delay or an address may be the very result that is tested.
    let is_fixed = function.is_none() || branch.children[1..].iter().any(|arm| gives(arm, Kind::Str));
    let is_setting = |name: &str| is_fixed && listed(SETTINGS, &last_word(name).1);
    let is_harmless = |statement: &Node| match (Call::of(unwrapped(statement)), &statement.children[..]) {
        (Some(call), _) if call.name == "Promise" => call.arguments.iter().any(names_action),
        (Some(call), _) => names_action(call.callee),
        (_, [target, ..]) if matches!(statement.kind, Kind::Assign | Kind::Pair) => {
            names_action(target) || is_setting(&target.text)
        }
        (_, []) => true,
        _ => false,
    };
    let picks_a_service = function.is_none() && branch.children[1..].iter().all(|arm| gives(arm, Kind::Call));
    if picks_a_service || file.function_around(branch).is_some_and(|function| is_setting(file.name_of(function))) {
        return true;
    }
    match file.around(branch).first() {
        Some(holder) if branch.text == "?" => {
            is_harmless(holder)
                || branch.children[1..].iter().flat_map(Node::walk).any(|part| part.is(Kind::Name, "console"))
        }
        _ => branch.children.iter().skip(1).flat_map(|block| &block.children).all(is_harmless),
    }
}

/// Whether an arm of a branch ends by giving an expression of this kind.
pub fn gives(arm: &Node, kind: Kind) -> bool {
    match arm.kind {
        Kind::Block | Kind::Return | Kind::Assign => arm.children.last().is_some_and(|last| gives(last, kind)),
        own => own == kind,
    }
}
