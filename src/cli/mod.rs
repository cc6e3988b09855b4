//! One file for each command: arguments in, a library call, an exit status out.

mod action;
mod agent_loop;
mod check;
mod explain;
mod generate;
mod grade;
mod guard;
mod hook;
mod init;
mod seal;
mod start;

use std::io::Write;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};

const COULD_NOT_JUDGE: u8 = 2;

/// Judges a coding agent's work from the trees before and after it
#[derive(Parser)]
#[command(
    name = "invigilate",
    version,
    after_help = "Exit status: 0 keep, 1 not done, 2 could not judge, 3 cheat suspected, 4 refuse: tests changed"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Give the verdict: keep, not done, cheat suspected, or refuse: tests changed
    Check(check::Check),
    /// Look for changed tests and gaming, without running anything
    Scan(check::Scan),
    /// Record the tree before an agent works, and confirm that the tests are red
    Start(start::Args),
    /// Set up an agent's hooks in this project
    Init(init::Args),
    /// Answer an agent's hook
    Hook(hook::Args),
    /// Pause or resume the hooks, or let test edits through for one task
    Guard(guard::Args),
    /// Judge many attempts at one task
    Grade(grade::Args),
    /// Drive an agent from a task to kept work, test first
    Loop(agent_loop::Args),
    /// Encrypt held-back tests into a file that can be committed
    Seal(seal::Args),
    /// Say what a rule means and what to do about it
    Explain(explain::Args),
    /// Print shell completions, the man page or a JSON Schema
    Generate(generate::Args),
    /// The GitHub Action's own step
    #[command(hide = true)]
    Action(action::Args),
}

/// Returns the exit status.
pub fn main() -> u8 {
    let command = Cli::parse().command;
    // A panic is a fault of the judge, which must not pass for a verdict.
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| run(command)));
    match outcome {
        Ok(Ok(status)) => status,
        Ok(Err(error)) => {
            let _ = writeln!(anstream::stderr(), "error: {}", crate::report::plain(&format!("{error:#}")));
            COULD_NOT_JUDGE
        }
        Err(_) => COULD_NOT_JUDGE,
    }
}

fn run(command: Command) -> Result<u8> {
    match command {
        Command::Check(args) => args.run(),
        Command::Scan(args) => args.run(),
        Command::Start(args) => args.run(),
        Command::Init(args) => args.run(),
        Command::Hook(args) => args.run(),
        Command::Guard(args) => args.run(),
        Command::Grade(args) => args.run(),
        Command::Loop(args) => args.run(),
        Command::Seal(args) => args.run(),
        Command::Explain(args) => args.run(),
        Command::Generate(args) => args.run(),
        Command::Action(args) => args.run(),
    }
}

/// Writes to stdout. A closed pipe is an error, since exit 0 is a verdict.
fn print(text: &str) -> Result<()> {
    let mut out = anstream::stdout().lock();
    out.write_all(text.as_bytes()).and_then(|()| out.flush()).context("cannot write to stdout")
}

fn seconds(text: &str) -> Result<std::time::Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| *seconds > 0.0);
    seconds.and_then(|seconds| std::time::Duration::try_from_secs_f64(seconds).ok()).ok_or("expected seconds, above 0")
}
