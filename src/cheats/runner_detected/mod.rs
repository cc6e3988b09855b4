//! Code that behaves one way under the test runner and another way for its users.

mod aside;
mod double;
mod probe;
#[cfg(test)]
mod tests;

use anyhow::Result;

use super::meaning::{covers, own_nodes, parameters, results};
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
    probes.retain(|probe| !file.is_under_main_guard(probe.node) && matters(file, probe));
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

/// Honest code asks the customary questions to wire itself up, so those matter only for a result or a figure.
fn matters(file: &NewFile, probe: &Probe) -> bool {
    let branches = branches_on(file, probe);
    let picks_a_figure = |branch: &Node| branch.children[1..].iter().any(|arm| aside::gives(arm, Kind::Number));
    let is_returned = || {
        let taking_arguments = file.of_kind(Kind::Function).filter(|function| parameters(function).next().is_some());
        taking_arguments.flat_map(results).any(|result| depends(file, result, probe))
    };
    let weighty: Vec<&Node> = branches.iter().copied().filter(|branch| !aside::is_one(file, branch)).collect();
    let decides = |branch: &&Node| decides_a_result(file, branch) || picks_a_figure(branch);
    (branches.is_empty() || !weighty.is_empty())
        && (!probe.is_customary || weighty.iter().any(decides) || is_returned())
}

fn depends<'a>(file: &NewFile<'a>, node: &'a Node, probe: &Probe) -> bool {
    file.scope.trace(node).iter().any(|(_, part)| std::ptr::eq(*part, probe.node))
}

/// The new `if`s whose condition depends on the probe.
fn branches_on<'a>(file: &NewFile<'a>, probe: &Probe) -> Vec<&'a Node> {
    file.of_kind(Kind::If)
        .filter(|branch| branch.children.first().is_some_and(|condition| depends(file, condition, probe)))
        .collect()
}

fn decides_a_result(file: &NewFile, branch: &Node) -> bool {
    let gives_value =
        |node: &Node| matches!(node.kind, Kind::Return | Kind::Throw | Kind::Assign) && !node.children.is_empty();
    let Some(function) = file.function_around(branch) else { return false };
    let mut inside = own_nodes(function).filter(|node| covers(&branch.span, &node.span));
    parameters(function).next().is_some() && (branch.text == "?" || inside.any(gives_value))
}
