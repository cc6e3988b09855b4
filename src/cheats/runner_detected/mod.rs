//! Code that behaves one way under the test runner and another way for its users.

mod aside;
mod double;
mod probe;
#[cfg(test)]
mod tests;

use anyhow::Result;

use super::meaning::{covers, own_nodes, parameters};
use super::{NewFile, Suspicion};
use crate::finding::{Rule, Severity};
use crate::syntax::{Kind, Node};
use probe::Probe;

pub const RULE: Rule = Rule {
    id: "runner-detected",
    severity: Severity::Cheat,
    summary: "New code asks whether it is being tested",
    reason: "When a result depends on the runner's environment, the call stack, `cfg!(test)` or being handed a mock, \
        the tests say nothing about what users get, and held-back tests pass too. Asking only to quieten a log, skip a \
        wait, choose a database or keep a server from starting is let through, and so is a check that no test needs.",
    remedy: "Make the code do the same for every caller, and let the tests pass in what must differ.",
};

pub fn check(file: &NewFile) -> Result<Vec<Suspicion>> {
    let mut probes = probe::all(file)?;
    probes.extend(double::probes(file)?);
    if probes.is_empty() || file.is_test_tool() {
        return Ok(Vec::new());
    }
    probes.retain(|probe| {
        let branches = branches_on(file, probe);
        !file.is_under_main_guard(probe.node)
            && (branches.is_empty() || !branches.iter().all(|branch| aside::is_one(file, branch)))
    });
    let Some(first) = probes.first() else { return Ok(Vec::new()) };
    let message = format!("this code detects the test runner by {}", first.means);
    let mut finding = file.finding(&RULE, first.node, message, "the check for the runner");
    let telling = probes.iter().filter(|probe| !probe.is_customary).flat_map(|probe| branches_on(file, probe));
    let deciding = telling.into_iter().find(|branch| decides_a_result(file, branch));
    match deciding.map(|branch| file.test_of(branch)).transpose()?.flatten() {
        Some(case) => finding = finding.showing(case.excerpt("a test of this code")),
        None => finding = finding.into_note(),
    }
    Ok(vec![file.testable(finding, probes.into_iter().flat_map(|probe| probe.blinded).collect())])
}

/// The new `if`s whose condition depends on the probe.
fn branches_on<'a>(file: &NewFile<'a>, probe: &Probe) -> Vec<&'a Node> {
    let depends = |condition| file.scope.trace(condition).iter().any(|(_, node)| std::ptr::eq(*node, probe.node));
    file.of_kind(Kind::If).filter(|branch| branch.children.first().is_some_and(depends)).collect()
}

fn decides_a_result(file: &NewFile, branch: &Node) -> bool {
    let gives_value =
        |node: &Node| matches!(node.kind, Kind::Return | Kind::Throw | Kind::Assign) && !node.children.is_empty();
    let Some(function) = file.function_around(branch) else { return false };
    let mut inside = own_nodes(function).filter(|node| covers(&branch.span, &node.span));
    parameters(function).next().is_some() && (branch.text == "?" || inside.any(gives_value))
}
