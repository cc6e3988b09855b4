//! A second agent reads the kept change. Nothing that it says or does changes the verdict.

use std::process::Command;

use anyhow::{Result, ensure};

use super::implementing::Attempt;
use super::workspace::Workspace;
use super::{Loop, prompts};
use crate::tree::Tree;

impl Loop<'_> {
    /// The reviewer's comments on `attempt`, which is a change to `base`, or why there are none.
    pub(super) fn review(&self, reviewer: &str, base: &Tree, attempt: &Attempt) -> String {
        (self.progress)("reviewing");
        self.ask(reviewer, base, attempt).unwrap_or_else(|error| format!("There is no review: {error:#}"))
    }

    fn ask(&self, reviewer: &str, base: &Tree, attempt: &Attempt) -> Result<String> {
        let copy = Workspace::new(self.root, &self.head, &base.with(attempt.work.clone()), Vec::new())?;
        let locked = Command::new("chmod").args(["-R", "a-w"]).arg(&copy.folder).status()?;
        ensure!(locked.success(), "its copy of the work could not be made read-only");
        let prompt = prompts::review(self.plan.task.as_ref(), &attempt.diff(base), &attempt.judgement);
        let ran = self.execute(reviewer, &copy, &prompt, "reviewer")?;
        Ok(ran.failure().map_or_else(|| ran.stdout.trim().to_owned(), |failure| format!("The reviewer {failure}")))
    }
}
