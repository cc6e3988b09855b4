//! What must pass besides the tests: the rest of the test command, and the gates in the settings.

use std::path::Path;

use anyhow::{Result, ensure};

use super::{NOT_FOUND, before_whole};
use crate::finding::Finding;
use crate::judge::case::Case;
use crate::judge::failures::{gate_failed, tail};
use crate::judge::runs::Runs;
use crate::runner::{Run, Status};
use crate::sandbox::Ending;

pub fn failures(case: &Case, runs: &Runs) -> Result<Vec<Finding>> {
    Ok([in_commands(case, runs)?, in_settings(case)?].concat())
}

/// A run with failures that do not count exits badly anyway, so its status says nothing of its gates.
fn fails_only_a_gate(run: &Run) -> bool {
    run.ending != Ending::Exited(0)
        && run.problems.is_empty()
        && run.tests.iter().all(|test| test.status != Status::Failed)
}

fn in_commands(case: &Case, runs: &Runs) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for (at, (run, package)) in runs.0.iter().zip(case.lab.packages()).enumerate() {
        if !fails_only_a_gate(run) {
            continue;
        }
        // Runners complain of a package with no tests, which is no fault of the work if it had none before.
        let may_be_older = case.lab.options.task.is_some() || (run.tests.is_empty() && run.complete);
        if !(may_be_older && before_whole(case)?.0.get(at).is_some_and(fails_only_a_gate)) {
            let folder = Path::new(".").join(&package.root);
            findings.push(gate_failed(&package.command, run.ending, &run.output, &case.lab.limits, &folder));
        }
    }
    Ok(findings)
}

fn in_settings(case: &Case) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for gate in &case.change.before.project.settings.gates {
        let run = case.lab.run_gate(case.change.after, gate)?;
        ensure!(
            run.ending != NOT_FOUND,
            "the gate `{gate}` needs a program that is not installed\n{}",
            tail(&run.output)
        );
        if run.ending != Ending::Exited(0) {
            findings.push(gate_failed(gate, run.ending, &run.output, &case.lab.limits, Path::new("invigilate.toml")));
        }
    }
    Ok(findings)
}
