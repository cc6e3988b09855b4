//! Many attempts in one command: attempts → evidence → records → outputs.

mod diff;
mod input;
mod marks;
mod merge;
mod output;
mod plan;
mod receipt;
mod record;
mod reference;
mod secrets;
mod shard;
mod task;
mod tasks;
mod workers;
mod written_tests;

use anyhow::{Result, anyhow, ensure};

pub use merge::merge;
pub use output::Outputs;
use output::Publisher;
pub use plan::{Assignment, Plan};
use receipt::Receipt;
pub use shard::Shard;
use tasks::Tasks;
pub use written_tests::RULES;

use crate::sandbox::{Network, Sandbox, Trust};

/// Grades, writes every output, and returns the summary for the terminal.
pub fn grade(plan: &Plan, outputs: &Outputs) -> Result<String> {
    let sandbox = match plan.trusted {
        true => Sandbox::probe(Trust::Own)?,
        false => Sandbox::probe(Trust::Stranger)
            .map_err(|error| anyhow!("{error:#}\nIf the attempts are your own, --trusted runs them anyway."))?,
    };
    let attempts = input::list(&plan.attempts)?;
    let tasks = Tasks::open(plan, &outputs.folder, sandbox.keeps_apart(Network::Cut))?;
    let checked = match (tasks.only(), &plan.assignment.reference) {
        (Some(task), Some(reference)) => task.check_with(reference)?,
        _ => String::new(),
    };
    let Some(first_argument) = plan.attempts.first() else { return Ok(checked) };
    ensure!(!attempts.is_empty(), "there is no attempt in {}; check the file", first_argument.display());

    let receipt = Receipt::new(plan.shard, &names(&attempts), tasks.digest(), tasks.weights());
    let attempts = plan.shard.select(attempts);
    let publisher = Publisher::prepare(outputs, receipt, &names(&attempts))?;
    let cache = publisher.cache().clone();
    let judged = workers::judge_all(plan, &tasks, &attempts, &cache)?;
    let records = attempts.iter().zip(judged).map(|(attempt, judged)| judged.into_record(attempt, &cache));
    Ok(checked + &publisher.publish(records)?)
}

fn names(attempts: &[input::Attempt]) -> Vec<String> {
    attempts.iter().map(|attempt| attempt.name.clone()).collect()
}
