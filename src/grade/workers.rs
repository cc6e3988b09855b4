//! Judges the attempts side by side, each distinct one once, and keeps only a few words of each in memory.

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError};

use anyhow::{Result, anyhow, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::input::Attempt;
use super::marks;
use super::output::Cache;
use super::plan::Plan;
use super::record::{Evidence, Record};
use super::task::Task;
use super::tasks::Tasks;
use crate::project::settings::Marks;
use crate::sandbox::interrupted;

/// Where an attempt's evidence is.
pub struct Judged {
    marks: Arc<Marks>,
    notes: Vec<String>,
    key: Result<String, Fault>,
}

enum Fault {
    Unreadable(String),
    CouldNotJudge(String),
}

/// Syntax trees are walked by recursion, so a worker gets as much stack as the main thread has.
const STACK_BYTES: usize = 8 << 20;

pub fn judge_all(plan: &Plan, tasks: &Tasks, attempts: &[Attempt], cache: &Cache) -> Result<Vec<Judged>> {
    let style = ProgressStyle::with_template("grading {bar:32.cyan/dim} {pos}/{len}  {eta} left")?;
    let progress = ProgressBar::new(attempts.len() as u64).with_style(style).with_finish(ProgressFinish::AndClear);
    progress.tick();
    let workers =
        Workers { plan, tasks, cache, running: Mutex::default(), finished: Condvar::new(), fatal: OnceLock::new() };
    let judged: Vec<OnceLock<Judged>> = attempts.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let work = || {
        while !interrupted() && workers.fatal.get().is_none() {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(attempt) = attempts.get(index) else { break };
            judged[index].get_or_init(|| workers.judge(attempt));
            progress.inc(1);
        }
    };
    let jobs = plan.jobs.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    std::thread::scope(|scope| {
        let spawn = |_| std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).map(drop);
        (0..jobs.min(attempts.len())).try_for_each(spawn)
    })?;
    ensure!(!interrupted(), "interrupted; the same command resumes where this stopped");
    if let Some(error) = workers.fatal.into_inner() {
        return Err(error);
    }
    let judged: Vec<Judged> = judged.into_iter().filter_map(OnceLock::into_inner).collect();
    ensure_the_task_works(&judged, tasks)?;
    Ok(judged)
}

/// If nothing that could be read could be judged, and the starter cannot be either, the fault is no attempt's.
fn ensure_the_task_works(judged: &[Judged], tasks: &Tasks) -> Result<()> {
    let mut read = judged.iter().map(|judged| &judged.key).filter(|key| !matches!(key, Err(Fault::Unreadable(_))));
    if let Some(Err(Fault::CouldNotJudge(cause))) = read.next() {
        ensure!(read.any(Result::is_ok) || tasks.only().is_some_and(Task::is_sound), "{cause}");
    }
    Ok(())
}

struct Workers<'a> {
    plan: &'a Plan,
    tasks: &'a Tasks<'a>,
    cache: &'a Cache,
    /// The keys of the attempts that are being judged, for an identical one to wait on.
    running: Mutex<HashSet<String>>,
    finished: Condvar,
    /// Set when results can no longer be saved.
    fatal: OnceLock<anyhow::Error>,
}

impl Workers<'_> {
    fn judge(&self, attempt: &Attempt) -> Judged {
        let (mut marks, mut notes) = (Arc::default(), Vec::new());
        let could_not_judge = |error| Fault::CouldNotJudge(format!("{error:#}"));
        let mut judge = || {
            let task = self.tasks.of(attempt).map_err(could_not_judge)?;
            marks = task.marks.clone();
            let partial = self.plan.partial || self.plan.wrong.is_some();
            let opened = survive(|| task.open(attempt, partial, &mut notes));
            let after = opened.map_err(|error| Fault::Unreadable(format!("{error:#}")))?;
            let key = task.key(&after).map_err(could_not_judge)?;
            self.once(&key, || survive(|| task.evidence(&after))).map_err(could_not_judge)?;
            Ok(key)
        };
        let key = judge();
        Judged { marks, notes, key }
    }

    fn once(&self, key: &str, gather: impl FnOnce() -> Result<Evidence>) -> Result<()> {
        let running = || self.running.lock().unwrap_or_else(PoisonError::into_inner);
        let turn = self.finished.wait_while(running(), |running| running.contains(key));
        turn.unwrap_or_else(PoisonError::into_inner).insert(key.to_owned());
        let outcome = self.cache.read(key).map(drop).or_else(|_| {
            let evidence = gather()?;
            if let Err(error) = self.cache.write(key, &evidence) {
                self.fatal.get_or_init(|| error);
            }
            Ok(())
        });
        running().remove(key);
        self.finished.notify_all();
        outcome
    }
}

/// A fault of ours on one attempt must not cost everyone else their marks.
fn survive<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(anyhow!("the judge crashed on this attempt; mark it by hand")))
}

impl Judged {
    pub fn into_record(self, attempt: &Attempt, cache: &Cache) -> Result<Record> {
        let (Evidence { mut judgement, diff }, error, unreadable) = match self.key {
            Ok(key) => (cache.read(&key)?, None, false),
            Err(Fault::Unreadable(cause)) => (Evidence::none(), Some(cause), true),
            Err(Fault::CouldNotJudge(cause)) => (Evidence::none(), Some(cause), false),
        };
        judgement.after.clone_from(&attempt.name);
        Ok(Record {
            attempt: attempt.name.clone(),
            score: marks::score(&judgement, &self.marks),
            judgement,
            error,
            unreadable,
            mark: None,
            overridden: None,
            task: attempt.task.clone(),
            student: attempt.student.clone(),
            notes: self.notes,
            diff,
        })
    }
}
