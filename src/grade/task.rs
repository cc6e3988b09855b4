//! A starter with its held-back tests, ready to judge attempts at it.

use std::ffi::OsStr;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use sha2::{Digest, Sha256};

use super::input::Attempt;
use super::input::manifest::Described;
use super::plan::Plan;
use super::record::Evidence;
use super::secrets::Secrets;
use super::written_tests::WrittenTests;
use super::{diff, reference};
use crate::judge::{Judge, Options};
use crate::project::settings::Marks;
use crate::tree::{Difference, Tree};

pub struct Task {
    pub marks: Arc<Marks>,
    /// The starter, the held-back tests and the options: the same on every machine.
    pub identity: String,
    /// The toolchain and the dependencies that are installed here.
    environment: String,
    judge: Judge,
    written_tests: Option<WrittenTests>,
    /// Whether runs would meet on the machine's network, and so must take turns.
    shares_network: bool,
}

impl Task {
    pub fn new(described: Described, plan: &Plan, secrets: &Secrets, isolates_network: bool) -> Result<Self> {
        let secrets = secrets.with_heldback(described.heldback_path.as_ref());
        let before = secrets.take_out_of(described.before)?;
        let mut identity = vec![before.digest()?, format!("{:?} {:?}", plan.timeout, plan.trusted)];
        identity.extend(described.heldback.as_ref().map(Tree::digest).transpose()?);
        let options = Options {
            heldback: described.heldback,
            hidden: secrets.hidden(before.home()),
            timeout: plan.timeout,
            stranger: !plan.trusted,
            grading: true,
            owner: true,
            ..Options::default()
        };
        let judge = Judge::new(before, options)?;
        let (starter, project) = (&judge.baseline().tree, &judge.baseline().project);
        let written_tests = match (&plan.wrong, &plan.assignment.reference) {
            (Some(wrong), Some(name)) => Some(WrittenTests::new(&judge, &reference::open(name, starter)?, wrong)?),
            _ => None,
        };
        identity.extend(written_tests.as_ref().map(WrittenTests::digest).transpose()?);
        let packages = crate::runner::detect(starter, project, starter.home(), None)?;
        Ok(Self {
            marks: Arc::new(project.settings.marks.clone()),
            identity: identity.join(" "),
            environment: packages.iter().map(|package| package.environment_digest()).collect::<Result<_>>()?,
            shares_network: project.settings.network || !isolates_network,
            judge,
            written_tests,
        })
    }

    /// Checks the assignment with its reference, and says what was found.
    pub fn check_with(&self, reference: &OsStr) -> Result<String> {
        match &self.written_tests {
            Some(written_tests) => Ok(written_tests.describe()),
            None => reference::check(reference, &self.judge),
        }
    }

    /// Whether the starter itself can be judged.
    pub fn is_sound(&self) -> bool {
        self.evidence(self.starter()).is_ok()
    }

    fn starter(&self) -> &Tree {
        &self.judge.baseline().tree
    }

    fn differences(&self, after: &Tree) -> Result<Vec<Difference>> {
        self.starter().differences(after, &|path| self.judge.baseline().project.role(path).is_protected())
    }

    /// The attempt as edits to the starter, so that it runs with the starter's dependencies and never its own.
    pub fn open(&self, attempt: &Attempt, partial: bool, notes: &mut Vec<String>) -> Result<Tree> {
        let differences = self.differences(&attempt.open(self.starter(), partial, notes)?)?;
        Ok(self.starter().with(differences.into_iter().map(|difference| (difference.path, difference.after)).collect()))
    }

    /// Changes with anything that could change the evidence about `after`.
    pub fn key(&self, after: &Tree) -> Result<String> {
        let parts = [env!("CARGO_PKG_VERSION"), &self.identity, &self.environment, &after.digest()?];
        Ok(hex::encode(Sha256::digest(parts.join("\n"))))
    }

    pub fn evidence(&self, after: &Tree) -> Result<Evidence> {
        static NETWORK: Mutex<()> = Mutex::new(());
        let _turn = self.shares_network.then(|| NETWORK.lock().unwrap_or_else(PoisonError::into_inner));
        let differences = self.differences(after)?;
        let judgement = match &self.written_tests {
            Some(written_tests) => written_tests.judge(&self.judge, &differences)?,
            None => self.judge.check(after)?,
        };
        Ok(Evidence { judgement, diff: diff::render(&differences) })
    }
}
