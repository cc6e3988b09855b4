//! `loop`.

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::{ArgGroup, ValueEnum, value_parser};

use crate::agent::{self, Agent, Endpoint, Outcome, Plan, Task};
use crate::judge::Options;
use crate::report::{self, plain};
use crate::{sandbox, tree};

const KEY_VARIABLES: [&str; 2] = ["INVIGILATE_API_KEY", "OPENAI_API_KEY"];

#[derive(clap::Args)]
#[command(group(ArgGroup::new("worker").required(true)), group(ArgGroup::new("described")))]
pub struct Args {
    /// What to build, in words; tests are written for it first [default: make the failing tests pass]
    #[arg(long, value_name = "TEXT", group = "described")]
    task: Option<String>,
    /// What to build, as JSON with name, signature, description and examples
    #[arg(long, value_name = "PATH", group = "described")]
    spec: Option<PathBuf>,
    /// A command that reads the prompt on stdin, or one of aider, claude, codex, copilot, cursor, gemini, opencode
    #[arg(long, value_name = "CMD", group = "worker")]
    agent: Option<String>,
    /// Use the built-in agent with this model. Its key is read from INVIGILATE_API_KEY or OPENAI_API_KEY
    #[arg(long, value_name = "NAME", group = "worker", requires = "base_url")]
    model: Option<String>,
    /// The model's OpenAI-compatible endpoint, such as http://localhost:8080/v1
    #[arg(long, value_name = "URL", env = "OPENAI_BASE_URL", hide_env_values = true)]
    base_url: Option<String>,
    /// Stop once the tests are written
    #[arg(long, requires = "described", conflicts_with = "review")]
    tests_only: bool,
    /// The most tries at writing the tests
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = value_parser!(u32).range(1..))]
    test_tries: u32,
    /// The most tries at the code
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = value_parser!(u32).range(1..))]
    tries: u32,
    /// How many independent attempts at the code to run side by side
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..=64))]
    branches: u32,
    /// A second agent, given as for --agent, that comments on the kept change
    #[arg(long, value_name = "CMD")]
    review: Option<String>,
    /// The git branch to create for kept work [default: named after the task]
    #[arg(long, value_name = "BRANCH")]
    name: Option<String>,
    /// The most replies of the model in one try
    #[arg(long, value_name = "N", default_value_t = 50, value_parser = value_parser!(u32).range(1..))]
    steps: u32,
    /// The limit on an agent's time in one try, in seconds
    #[arg(long, value_name = "S", default_value = "1800", value_parser = super::seconds)]
    agent_timeout: Duration,
    /// The limit on each run of the tests, in seconds
    #[arg(long, value_name = "S", value_parser = super::seconds)]
    timeout: Option<Duration>,
    /// Where to log every call and try, as JSON Lines [default: a new file in the state folder]
    #[arg(long, value_name = "PATH")]
    log: Option<PathBuf>,
    /// The report on stdout
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Human,
    Json,
}

impl Args {
    pub fn run(self) -> Result<u8> {
        sandbox::catch_interrupts()?;
        let format = self.format;
        let root = tree::project_root(&std::env::current_dir().context("cannot tell the current folder")?)?;
        let outcome = agent::run(&root, &self.plan()?, &|step| drop(writeln!(anstream::stderr(), "{step}")))?;
        super::print(&match format {
            Format::Human => summary(&outcome) + &report::render(&outcome.judgement, report::Format::Human)?,
            Format::Json => report::json::render(&outcome)?,
        })?;
        Ok(outcome.judgement.exit_code())
    }

    fn plan(self) -> Result<Plan> {
        let key = KEY_VARIABLES.iter().filter_map(|name| std::env::var(name).ok()).find(|key| !key.trim().is_empty());
        let agent = match self.model.zip(self.base_url) {
            Some((model, base_url)) => Agent::BuiltIn(Endpoint {
                base_url,
                model,
                key: key.map(|key| key.trim().to_owned()),
                steps: self.steps,
            }),
            None => Agent::Command(self.agent.context("name an agent with --agent or --model")?),
        };
        Ok(Plan {
            task: self.task.map(Task::described).or_else(|| self.spec.as_deref().map(Task::from_spec)).transpose()?,
            agent,
            reviewer: self.review,
            tests_only: self.tests_only,
            test_tries: self.test_tries,
            tries: self.tries,
            branches: self.branches,
            turn_time: self.agent_timeout,
            branch_name: self.name,
            log: self.log,
            options: Options { timeout: self.timeout, ..Options::default() },
        })
    }
}

/// What comes above the judge's own report.
fn summary(outcome: &Outcome) -> String {
    let mut lines = Vec::new();
    if let Some(review) = &outcome.review {
        lines.push(format!("Review:\n  {}\n", review.replace('\n', "\n  ")));
    }
    lines.push(match &outcome.branch {
        Some(branch) => format!("The work is on the branch {branch}. Read it with `git log -p ..{branch}`."),
        None => "Nothing was kept, and no branch was made. The last try is judged below.".to_owned(),
    });
    lines.extend(outcome.tokens.map(|tokens| {
        let uncounted = match tokens.uncounted_replies {
            0 => String::new(),
            replies => format!(" (replies without a count: {replies})"),
        };
        format!("Tokens: {} in, {} out{uncounted}", tokens.prompt, tokens.completion)
    }));
    lines.push(format!("Log: {}", outcome.log.display()));
    plain(&lines.join("\n")) + "\n\n"
}
