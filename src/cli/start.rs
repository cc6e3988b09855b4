use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use crate::finding::Finding;
use crate::judge::Options;
use crate::report::plain;
use crate::report::wording::place;
use crate::session::red::gist;
use crate::session::start::{self, Started};
use crate::session::switch::{self, Switch};
use crate::session::{describe_brought_back, project_around};

const NOT_READY: u8 = 1;
const NEXT: &str = "After the agent's work, run `invigilate check`.";
const MOST_LISTED: usize = 20;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("mode").args(["tests_only", "hold_back", "refactor", "clear"]))]
#[command(after_help = "Exit status: 0 ready, 1 nothing is red or a test is broken, 2 could not run the tests")]
pub struct Args {
    /// The agent is to write the tests: only test files may change, and a new test must fail
    #[arg(long)]
    tests_only: bool,
    /// Take about a third of the uncommitted tests and table rows out of sight, until the verdict is keep
    #[arg(long)]
    hold_back: bool,
    /// The agent is to refactor: confirm that the tests are green, and let TDD mode wait for no new test
    #[arg(long)]
    refactor: bool,
    /// Bring back any held-back tests, and forget the record
    #[arg(long)]
    clear: bool,
    /// The limit on the run of the tests, in seconds
    #[arg(long, value_name = "S", value_parser = super::seconds)]
    timeout: Option<Duration>,
}

impl Args {
    pub fn run(self) -> Result<u8> {
        let root = persons_project()?;
        let written = start::bring_back(&root)?;
        if !written.is_empty() {
            say(&describe_brought_back(&written))?;
        }
        if self.clear {
            start::clear(&root)?;
            return say("Nothing is recorded now.").map(|()| 0);
        }
        match switch::state(&root).unwrap_or_default().switch {
            Switch::On => {}
            lowered => say(&lowered.to_string())?,
        }
        if self.tests_only {
            start::start_tests_only(&root)?;
            return say("Recorded. Only test files may change, and a new test must fail.").map(|()| 0);
        }
        crate::sandbox::catch_interrupts()?;
        let options = Options { timeout: self.timeout, ..Options::default() };
        let started = start::start(&root, self.hold_back, options)?;
        let (status, conclusion) = match (started.red.broken.len(), started.red.failing.len(), self.refactor) {
            (1.., ..) => {
                (NOT_READY, "Not recorded: no code can make a broken test pass. Mend it and start again.".to_owned())
            }
            (0, 0, false) => {
                (NOT_READY, "Recorded, but nothing is red. Write a failing test and start again.".to_owned())
            }
            (0, 0, true) => (0, format!("Recorded, with nothing red. {NEXT}")),
            (0, _, true) => {
                (NOT_READY, "Recorded, but a refactoring starts from green. Make these pass first.".to_owned())
            }
            (0, count, false) => (0, format!("Recorded, with {count} red. {NEXT}")),
        };
        say(&[describe(&started, self.refactor), vec![conclusion]].concat().join("\n")).map(|()| status)
    }
}

/// The project around the working folder, for a command that no agent may run.
pub fn persons_project() -> Result<PathBuf> {
    let root = project_around(&std::env::current_dir()?)?;
    switch::require_person(&root)?;
    Ok(root)
}

fn say(text: &str) -> Result<()> {
    super::print(&format!("{}\n", plain(text)))
}

fn describe(Started { red, held }: &Started, refactor: bool) -> Vec<String> {
    let finding = |label, finding: &Finding| format!("{label:<7}{}: {}", place(finding), finding.message);
    let failing = red.failing.iter().take(MOST_LISTED);
    let mut lines: Vec<_> = failing
        .map(|test| format!("red    {}::{}\n         {}", test.path.display(), test.name, gist(&test.message)))
        .collect();
    if red.failing.len() > MOST_LISTED {
        lines.push(format!("red    and {} more", red.failing.len() - MOST_LISTED));
    }
    lines.extend(red.needless.iter().filter(|_| !refactor).map(|note| finding("green", note)));
    lines.extend(red.broken.iter().map(|broken| finding("broken", broken)));
    if let Some((count, archive)) = held {
        lines.push(format!("Held back: {count}, kept in {}", archive.display()));
        lines.push("They come back at `keep`, or with `invigilate start --clear`.".to_owned());
        lines.push("An agent that has seen them remembers them, so give the task to a new session.".to_owned());
    }
    lines
}
