//! Compares the work tree with the turn's baseline, and keeps track of what is unresolved.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Hook, everything};
use crate::change::{Baseline, Change, FileChange};
use crate::finding::{Finding, Severity};
use crate::project::settings::{Guard, Settings};
use crate::review::adds_tests;
use crate::session::agents::AGENTS;
use crate::session::records::digest;
use crate::session::snapshot::{escape, unescape};
use crate::session::switch::Switch;
use crate::session::tests_only;
use crate::tree::Difference;

/// How much of the work tree a survey reads. Files that differed at the last one are always read.
#[derive(Clone, Copy)]
pub enum Extent<'a> {
    /// Only these files, which costs the same at any size of project.
    Written(&'a [PathBuf]),
    /// Every file whose size or times are not those in git's index.
    Touched,
    /// Also the bytes of every protected file, as `scan` does.
    Whole,
}

pub struct Survey {
    pub guard: Guard,
    pub objections: Vec<Finding>,
    /// Whether any of them was not there at the last survey.
    pub worse: bool,
}

impl Hook<'_> {
    /// What `scan` would refuse in the change, and what the task's mode forbids.
    pub(super) fn objections(&self, change: &Change) -> Result<Vec<Finding>> {
        let mut findings = crate::protect::inspect(change, change.before.project.settings.strict)?.findings;
        findings.retain(|finding| finding.severity == Severity::Refuse);
        if self.tests_only() {
            findings.extend(tests_only::production_changes(change));
        }
        Ok(findings)
    }

    /// Whether the person's leave to edit tests covers the finding.
    pub(super) fn is_allowed(&self, finding: &Finding) -> bool {
        self.state.switch == Switch::AllowingTestEdits && is_test_edit(finding)
    }

    /// `agreed` are the files whose edit the person has just said yes to.
    pub(super) fn survey(&mut self, extent: Extent, agreed: &[PathBuf]) -> Result<Survey> {
        let before = self.turn.before(&self.records, &everything)?;
        for path in self.turn.approved.paths().collect::<Vec<_>>() {
            if before.read(&path)? == self.now.read(&path)? {
                self.turn.approved.remove(&path);
            }
        }
        let baseline = Baseline::new(before.with(self.turn.approved.load(&self.records, &everything)?))?;
        let change = Change::of(&baseline, &self.now, self.differences(&baseline, extent)?);
        let objections = self.objections(&change)?;
        if matches!(extent, Extent::Written(_)) && !objections.is_empty() {
            // A change elsewhere may excuse them, and the file may be one that the project ignores.
            return self.survey(Extent::Touched, agreed);
        }
        let is_approved =
            |finding: &Finding| self.is_allowed(finding) || is_test_edit(finding) && agreed.contains(&finding.path);
        let (approved, objections): (Vec<_>, Vec<_>) = objections.into_iter().partition(is_approved);
        for finding in approved {
            self.turn.approved.insert(&self.records, &finding.path, self.now.read(&finding.path)?.as_ref())?;
        }
        let changed = change.files.iter().map(|file| (escape(&file.path), fingerprint(file))).collect();
        self.turn.cleared &= changed == self.turn.changed;
        self.turn.changed = changed;
        self.turn.red |= change.files.iter().any(adds_tests);
        let worse = objections.iter().any(|finding| !self.turn.unresolved.contains(&identity(finding)));
        self.turn.unresolved = objections.iter().map(identity).collect();
        Ok(Survey { guard: baseline.project.settings.guard.clone(), objections, worse })
    }

    fn differences(&self, baseline: &Baseline, extent: Extent) -> Result<Vec<Difference>> {
        let mut known: BTreeSet<_> = self.turn.changed.keys().map(|path| unescape(path)).collect();
        match extent {
            Extent::Whole => baseline.tree.differences(&self.now, &|path| baseline.project.role(path).is_protected()),
            Extent::Touched => baseline.tree.differences(&self.now, &|path| known.contains(path)),
            Extent::Written(paths) => {
                known.extend(paths.iter().cloned());
                let mut differences = Vec::new();
                for path in known {
                    let (before, after) = (baseline.tree.read(&path)?, self.now.read(&path)?);
                    differences.extend((before != after).then_some(Difference { path, before, after }));
                }
                Ok(differences)
            }
        }
    }
}

/// Leave to edit tests is no leave to switch the guard off.
pub fn is_test_edit(finding: &Finding) -> bool {
    finding.severity == Severity::Refuse && finding.path != Path::new(Settings::FILE) && !is_agents(&finding.path)
}

/// Whether the file is in a folder where an agent keeps its hooks.
pub fn is_agents(path: &Path) -> bool {
    AGENTS.iter().filter_map(|agent| Path::new(agent.file).parent()).any(|folder| path.starts_with(folder))
}

/// What stays the same about a finding while lines move.
pub fn identity(finding: &Finding) -> String {
    format!("{}: {}: {}", finding.path.display(), finding.rule, finding.message)
}

pub fn fingerprint(file: &FileChange) -> String {
    file.after.as_ref().map(|file| digest(&file.bytes)).unwrap_or_default()
}
