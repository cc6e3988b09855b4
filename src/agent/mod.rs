//! `loop`: gets a failing test, gets code, judges it, and hands over only work that is kept.

mod branch;
mod builtin;
mod command;
mod dummies;
mod implementing;
mod log;
mod presets;
mod prompts;
mod review;
mod secrets;
mod task;
mod wait;
mod workspace;
mod writing;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use crate::change::Baseline;
use crate::finding::Rule;
use crate::judge::Options;
use crate::judgement::{Judgement, Verdict};
use crate::session::red;
use crate::tree::{Edits, Tree};
use branch::Commit;
pub use builtin::{Endpoint, Tokens};
use log::Log;
pub use task::Task;
use writing::Tests;

pub fn rules() -> Vec<&'static Rule> {
    vec![&writing::WEAK_TESTS]
}

/// Who does the work.
pub enum Agent {
    /// A shell command, or the name of a preset.
    Command(String),
    BuiltIn(Endpoint),
}

/// What the user asked for.
pub struct Plan {
    /// `None` if the task is the tests that fail already.
    pub task: Option<Task>,
    pub agent: Agent,
    pub reviewer: Option<String>,
    pub tests_only: bool,
    pub test_tries: u32,
    pub tries: u32,
    pub branches: u32,
    /// The limit on each turn of an agent.
    pub turn_time: Duration,
    pub branch_name: Option<String>,
    pub log: Option<PathBuf>,
    pub options: Options,
}

/// How a loop ended. As JSON it is the last judgement with a few more keys.
#[derive(Serialize)]
pub struct Outcome {
    #[serde(flatten)]
    pub judgement: Judgement,
    /// The git branch with the kept work.
    pub branch: Option<String>,
    /// The reviewer's comments.
    pub review: Option<String>,
    /// What the built-in agent used.
    pub tokens: Option<Tokens>,
    #[serde(serialize_with = "crate::finding::lossy_path")]
    pub log: PathBuf,
}

/// An agent at work on one tree. It remembers nothing between turns.
trait Worker {
    /// Gives it `prompt` and the tree with `work` done so far, and returns all the work that is there afterwards.
    fn turn(&mut self, work: &Edits, prompt: &str) -> Result<Edits>;
}

/// What a worker is there to write.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Job {
    Tests,
    Code,
}

/// One run of the loop.
struct Loop<'a> {
    plan: &'a Plan,
    root: &'a Path,
    /// The commit that the user is on.
    head: Tree,
    options: Options,
    log: Log,
    tokens: Mutex<Tokens>,
    test_runs: Mutex<()>,
    /// Told of each step, in a line.
    progress: &'a (dyn Fn(&str) + Sync),
}

pub fn run(root: &Path, plan: &Plan, progress: &(dyn Fn(&str) + Sync)) -> Result<Outcome> {
    let head = Tree::revision(root, "HEAD")
        .context("`loop` puts its work on a branch, so it needs a git commit to start from")?;
    plan.branch_name.as_deref().map(|name| branch::ensure_free(root, name)).transpose()?;
    let mut options = plan.options.clone();
    if let Agent::BuiltIn(_) = plan.agent {
        // Code that the model writes could print what its tools may not read.
        options.hidden.extend(secrets::on_disk(root, &head)?);
    }
    let log = Log::create(plan.log.as_deref())?;
    let this = Loop { plan, root, head, options, log, tokens: Mutex::default(), test_runs: Mutex::default(), progress };
    let outcome = this.run();
    if let Some(error) = this.log.close() {
        progress(&format!("the log is incomplete: {error}"));
    }
    outcome
}

impl Loop<'_> {
    fn run(&self) -> Result<Outcome> {
        let uncommitted = edits_between(&Baseline::new(self.head.clone())?, &Tree::folder(self.root)?)?;
        let start = self.head.with(uncommitted.clone()).labelled("the work tree");
        let tests = match &self.plan.task {
            Some(task) => self.write_tests(task, &start)?,
            None => self.failing_tests(&start)?,
        };
        let title = self.plan.task.as_ref().map_or("Make the failing tests pass".to_owned(), Task::title);
        let mut commits = vec![
            Commit::new("Take in the uncommitted work", secrets::without(uncommitted)),
            Commit::new(format!("Add tests: {title}"), tests.whole.clone()),
        ];
        let (judgement, review) = match &tests.judgement {
            Some(judgement) if self.plan.tests_only || !is_kept(judgement) => (judgement.clone(), None),
            _ => {
                let attempt = self.implement(&start, &tests)?;
                let reviewer = self.plan.reviewer.as_deref().filter(|_| is_kept(&attempt.judgement));
                let review = reviewer.map(|reviewer| self.review(reviewer, &start.with(tests.whole.clone()), &attempt));
                commits.push(Commit::new(&title, attempt.work));
                (attempt.judgement, review)
            }
        };
        ensure!(!crate::sandbox::interrupted(), "interrupted");
        let land = || branch::land(self.root, &self.head, &commits, self.plan.branch_name.as_deref(), &title);
        let branch = is_kept(&judgement).then(land).transpose()?;
        let tokens = matches!(self.plan.agent, Agent::BuiltIn(_)).then(|| *locked(&self.tokens));
        self.log.record("end", serde_json::json!({ "verdict": judgement.verdict, "branch": branch, "tokens": tokens }));
        Ok(Outcome { judgement, branch, review, tokens, log: self.log.path().to_owned() })
    }

    fn failing_tests(&self, start: &Tree) -> Result<Tests> {
        (self.progress)("running the tests");
        let red = red::examine_start(&Baseline::new(start.clone())?, start, self.options.clone())?;
        if let Some(broken) = red.broken.first() {
            bail!("{} {}; mend the test first, since no code can make it pass", broken.path.display(), broken.message);
        }
        ensure!(
            !red.failing.is_empty(),
            "no test fails, so there is no task; write one, or describe it with --task or --spec"
        );
        Ok(Tests { failing: red.failing, ..Tests::default() })
    }

    fn worker<'a>(&'a self, base: &Tree, job: Job, name: &str) -> Result<Box<dyn Worker + 'a>> {
        Ok(match &self.plan.agent {
            Agent::Command(command) => Box::new(command::CommandWorker::new(self, command, base, job, name)?),
            Agent::BuiltIn(endpoint) => Box::new(builtin::BuiltInWorker::new(self, endpoint, base, job, name)?),
        })
    }

    /// Tests keep the network, so two runs at once could meet on a port or in a database.
    fn alone<T>(&self, run_tests: impl FnOnce() -> T) -> T {
        let _turn = locked(&self.test_runs);
        run_tests()
    }
}

fn is_kept(judgement: &Judgement) -> bool {
    judgement.verdict == Some(Verdict::Keep)
}

/// What turns the tree `before` into `after`. Submodules stay as they are.
fn edits_between(before: &Baseline, after: &Tree) -> Result<Edits> {
    let differences = before.tree.differences(after, &|path| before.project.role(path).is_protected())?;
    let is_submodule = |file: &crate::tree::File| file.mode == crate::tree::Mode::Submodule;
    let files = differences.into_iter().filter(|found| !found.before.iter().chain(&found.after).any(is_submodule));
    Ok(files.map(|found| (found.path, found.after)).collect())
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
