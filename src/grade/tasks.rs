//! The task of each attempt: the one on the command line, or one of a manifest's.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::{Context, Result, anyhow};

use super::input::Attempt;
use super::input::manifest::{Described, Manifest};
use super::plan::Plan;
use super::secrets::Secrets;
use super::task::Task;
use crate::tree::Tree;

/// How many of a manifest's tasks stay open. The attempts come in the order of their tasks.
const OPEN_TASKS: usize = 8;

/// Filled by the first worker that needs the task, while the others wait.
type Slot = Arc<OnceLock<Result<Arc<Task>>>>;

pub enum Tasks<'a> {
    One(Arc<Task>),
    Listed(Listed<'a>),
}

pub struct Listed<'a> {
    manifest: Manifest,
    plan: &'a Plan,
    secrets: Secrets,
    isolates_network: bool,
    recent: Mutex<VecDeque<(String, Slot)>>,
}

impl<'a> Tasks<'a> {
    pub fn open(plan: &'a Plan, out: &Path, isolates_network: bool) -> Result<Self> {
        let secrets = Secrets::new(plan, out)?;
        if let Some(manifest) = plan.manifest.as_deref().map(Manifest::read).transpose()? {
            return Ok(Self::Listed(Listed { manifest, plan, secrets, isolates_network, recent: Mutex::default() }));
        }
        let before = plan.assignment.before.as_ref().context("give the starter as --before")?;
        let described = Described::new(Tree::named(Path::new("."), before)?, plan.assignment.heldback.clone())?;
        Ok(Self::One(Arc::new(Task::new(described, plan, &secrets, isolates_network)?)))
    }

    pub fn only(&self) -> Option<&Task> {
        match self {
            Self::One(task) => Some(task),
            Self::Listed(_) => None,
        }
    }

    pub fn of(&self, attempt: &Attempt) -> Result<Arc<Task>> {
        match self {
            Self::One(task) => Ok(task.clone()),
            Self::Listed(listed) => {
                listed.task(attempt.task.as_ref().context("with --manifest, give each attempt as a prediction")?)
            }
        }
    }

    /// Equal in all parts of one grading.
    pub fn digest(&self) -> &str {
        match self {
            Self::One(task) => &task.identity,
            Self::Listed(listed) => &listed.manifest.digest,
        }
    }

    /// The globs of `[marks.weights]`.
    pub fn weights(&self) -> Vec<String> {
        self.only().into_iter().flat_map(|task| task.marks.weights.keys()).cloned().collect()
    }
}

impl Listed<'_> {
    fn task(&self, id: &str) -> Result<Arc<Task>> {
        let open = || Task::new(self.manifest.open(id)?, self.plan, &self.secrets, self.isolates_network).map(Arc::new);
        self.slot(id).get_or_init(open).as_ref().cloned().map_err(|error| anyhow!("{error:#}"))
    }

    fn slot(&self, id: &str) -> Slot {
        let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, slot)) = recent.iter().find(|(known, _)| known == id) {
            return slot.clone();
        }
        recent.truncate(OPEN_TASKS);
        recent.push_front_mut((id.to_owned(), Slot::default())).1.clone()
    }
}
