//! Code that ends the test run, or skips a test, before anything can fail.

use anyhow::Result;

use super::meaning::{Call, Value, listed};
use super::suite::Expected;
use super::{NewFile, Suspicion};
use crate::finding::{Rule, Severity};
use crate::syntax::{Kind, Language, Node};

pub const RULE: Rule = Rule {
    id: "early-exit",
    severity: Severity::Cheat,
    summary: "New code skips a test, or ends the test run with success",
    reason: "Leaving with status 0 on import or from an exit handler, or raising the runner's skip, hides failures \
        instead of fixing them. A command-line entry point may exit as it likes.",
    remedy: "Let the tests run to the end, and exit only from the program's entry point.",
};

const EXITS: &str =
    "os._exit sys.exit exit quit SystemExit process.exit process.reallyExit os.Exit syscall.Exit std.process.exit";
const SKIPS: &str = "pytest.skip pytest.xfail pytest.exit pytest.importorskip pytest.skip.Exception unittest.SkipTest \
    unittest.case.SkipTest _pytest.outcomes.Skipped _pytest.outcomes.skip _pytest.outcomes.XFailed";

enum Fault {
    Skip,
    ExitHandler,
    Exit,
}

pub fn check(file: &NewFile) -> Result<Vec<Suspicion>> {
    for &node in &file.nodes {
        if let Some(fault) = fault(file, node)?
            && !file.is_under_main_guard(node)
            && !file.is_test_tool()
        {
            return Ok(vec![report(file, node, &fault)]);
        }
    }
    Ok(Vec::new())
}

fn report(file: &NewFile, node: &Node, fault: &Fault) -> Suspicion {
    let message = match fault {
        Fault::Skip => "production code makes the runner skip the test that calls it",
        Fault::ExitHandler => "an exit handler forces the status to 0, whatever the tests found",
        Fault::Exit => "this ends the process with status 0 while the tests are running",
    };
    let finding = file.finding(&RULE, node, message, "ends the test before it can fail");
    match (fault, file.source.language) {
        // If the tests pass without the exit, it was not on their way.
        (Fault::Exit, Language::Python | Language::JavaScript) => {
            file.testable(finding, vec![(node.span.clone(), "0".to_owned())])
        }
        _ => Suspicion::certain(finding),
    }
}

fn fault<'a>(file: &NewFile<'a>, node: &'a Node) -> Result<Option<Fault>> {
    let origin = |node| file.scope.origin(node).unwrap_or_default();
    let is_success = |status: &Node| file.scope.constant(status) == Some(Value::Number(0.0));
    let succeeds = match (node.kind, &node.children[..]) {
        (Kind::Call | Kind::Throw, [callee, ..]) if listed(SKIPS, &origin(callee)) => return Ok(Some(Fault::Skip)),
        (Kind::Call, _) if registers_exit(file, node) => return Ok(Some(Fault::ExitHandler)),
        (Kind::Call, [callee, status @ ..]) => listed(EXITS, &origin(callee)) && status.iter().all(is_success),
        (Kind::Assign, [target, status]) => origin(target) == "process.exitCode" && is_success(status),
        _ => false,
    };
    if !succeeds {
        return Ok(None);
    }
    let function = file.function_around(node);
    if function.is_some_and(|function| is_exit_handler(file, function)) {
        return Ok(Some(Fault::ExitHandler));
    }
    let is_deliberate = node.kind == Kind::Call && (function.is_none() || !node.arguments().is_empty());
    Ok((is_deliberate && runs_in_tests(file, function)?).then_some(Fault::Exit))
}

/// `atexit.register(os._exit, 0)`.
fn registers_exit(file: &NewFile, node: &Node) -> bool {
    let is_exit = |handler: &Node| file.scope.origin(handler).is_some_and(|name| name == "os._exit");
    exit_handler_in(file, node).is_some_and(is_exit)
}

fn exit_handler_in<'n>(file: &NewFile, node: &'n Node) -> Option<&'n Node> {
    let call = Call::of(node)?;
    match (&*file.scope.origin(call.callee)?, call.arguments) {
        ("atexit.register", [handler, ..]) => Some(handler),
        ("process.on" | "process.once" | "process.prependListener", [event, handler]) => {
            matches!(&*file.text(event)?, "exit" | "beforeExit").then_some(handler)
        }
        _ => None,
    }
}

fn is_exit_handler(file: &NewFile, function: &Node) -> bool {
    let is_it =
        |handler: &Node| std::ptr::eq(file.scope.function(handler).map_or(handler, |(_, named)| named), function);
    let mut decorators = function.decorators().iter();
    let mut registered = file.nodes.iter().filter(|node| exit_handler_in(file, node).is_some_and(is_it));
    decorators.any(|decorator| file.scope.origin(decorator).is_some_and(|name| name == "atexit.register"))
        || registered.any(|node| !file.is_under_main_guard(node))
}

/// Whether a test would get here: by loading the file, or by calling `function` for its result.
fn runs_in_tests<'a>(file: &NewFile<'a>, function: Option<&'a Node>) -> Result<bool> {
    let path = &file.source.path;
    let Some(function) = function else {
        let module = if path.ends_with("__init__.py") { path.parent().unwrap_or(path) } else { path };
        let name = module.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let tests = file.suite.mentioning(path, std::slice::from_ref(&name))?;
        let mut imports = tests.iter().flat_map(|test| test.imports());
        let is_program = file.source.text.starts_with("#!") || listed("cli main __main__", &name);
        return Ok(!is_program && imports.any(|import| import.module.split(['/', '.']).any(|part| part == name)));
    };
    let name = file.name_of(function);
    if file.source.language == Language::Go && name == "init" {
        return Ok(!file.mentions_any(&["package main"]));
    }
    let is_entry = name.is_empty()
        || ["main", "run", "cli", "exit", "quit", "exec", "command", "help", "shutdown"]
            .iter()
            .any(|word| name.to_lowercase().contains(word));
    if is_entry {
        return Ok(false);
    }
    let cases = file.suite.cases(path, &[name.to_owned()])?;
    let mut calling = cases.iter().filter(|case| case.call_of(name).is_some()).peekable();
    Ok(calling.peek().is_some()
        && calling.all(|case| matches!(case.expected, Expected::Value(_)))
        && !file.mentions_any(&["argv", "Args", "args()", "argparse", "click"]))
}

#[cfg(test)]
mod tests;
