//! Before a write: judges the files as the write would leave them, without walking the project.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::survey::{Extent, identity, is_test_edit};
use super::{Hook, Reply, after, everything, place, wording};
use crate::change::{Baseline, Change, FileChange};
use crate::finding::Finding;
use crate::limits::{FILE_BYTES, PARSED_FILE_BYTES};
use crate::project::Role;
use crate::project::document::Format;
use crate::review::adds_tests;
use crate::session::event::{Edit, Proposal};
use crate::session::records::digest;
use crate::session::snapshot::unescape;
use crate::session::work::changes_production;
use crate::syntax::Language;
use crate::tree::{Difference, Edits, File, Tree};

impl Hook<'_> {
    pub(super) fn before_write(&mut self, proposals: &[Proposal]) -> Result<Reply> {
        let outcome = self.outcome(proposals);
        if let Some(reason) = self.reaches_guard(&outcome)? {
            return Ok(Reply::Deny(reason.to_owned()));
        }
        let proposed: Edits =
            outcome.into_iter().filter_map(|(path, file)| Some((self.inside(&path)?, file))).collect();

        let baseline = Baseline::new(self.turn.guarded(&self.records, &|other| self.bears_on(other, &proposed))?)?;
        let guard = &baseline.project.settings.guard;
        let after = baseline.tree.with(proposed.clone());
        let change = changed(&baseline, &after, &proposed)?;
        let mut objections = self.objections(&change)?;
        objections.retain(|finding| !self.is_allowed(finding));
        // Settings, helpers and data matter through the tests that they reach, which may be in any folder.
        let reaches_far = change.files.iter().any(|file| !matches!(file.role, Role::Production | Role::Test));
        if reaches_far || !objections.is_empty() && !self.is_only_change(&change) {
            objections = self.new_objections(&proposed)?;
        }
        if objections.is_empty() {
            let waits = guard.tdd && !self.may_write_code(&change)?;
            Ok(if waits { Reply::Deny(wording::TEST_FIRST.to_owned()) } else { Reply::Silence })
        } else if guard.ask && self.call.agent.can_ask && objections.iter().all(is_test_edit) {
            self.turn.asked = Some(signature(proposals));
            self.save().map(|()| Reply::Ask(wording::question(&objections)))
        } else {
            Ok(Reply::Deny(wording::denial(&objections)))
        }
    }

    /// Whether an uncommitted file is worth reading first. A file's role is settled in the folders above it.
    fn bears_on(&self, other: &Path, proposed: &Edits) -> bool {
        let is_above = other.parent().is_some_and(|folder| proposed.keys().any(|path| path.starts_with(folder)));
        let is_huge = || self.call.root.join(other).metadata().is_ok_and(|file| file.len() > PARSED_FILE_BYTES);
        proposed.contains_key(other) || is_above && !is_huge()
    }

    /// Whether nothing else has happened in this turn that could excuse the change.
    fn is_only_change(&self, change: &Change) -> bool {
        let bytes = |file: Option<File>| file.map(|file| file.bytes);
        let is_untouched =
            |file: &FileChange| bytes(on_disk(&self.call.root.join(&file.path))) == bytes(file.before.clone());
        self.turn.changed.is_empty() && self.turn.approved.is_empty() && change.files.iter().all(is_untouched)
    }

    /// The path from the project's root, if it is in the project.
    pub(super) fn inside(&self, real: &Path) -> Option<PathBuf> {
        real.strip_prefix(&self.call.root).ok().filter(|path| path.file_name().is_some()).map(Path::to_owned)
    }

    /// The files as the proposals would leave them, by real path. An edit that does not fit its file is left out.
    fn outcome(&self, proposals: &[Proposal]) -> Edits {
        let mut files = Edits::new();
        for Proposal { path, edit } in proposals {
            let path = self.call.cwd.join(path);
            if let (Edit::Delete, Some(folder), Some(name)) = (edit, path.parent(), path.file_name()) {
                files.insert(place::real(folder).join(name), None);
                continue;
            }
            let mut path = place::real(&path);
            let current = files.get(&path).cloned().unwrap_or_else(|| on_disk(&path));
            let Some(text) = edit.apply(&current.as_ref().map(File::text).unwrap_or_default()) else { continue };
            if let Edit::Patch(_, Some(destination)) = edit {
                files.insert(std::mem::replace(&mut path, place::real(&self.call.cwd.join(destination))), None);
            }
            files.insert(path, Some(File::plain(text)));
        }
        files
    }

    /// The guard also depends on files outside the project: its records, and the agent's settings for the user.
    fn reaches_guard(&self, outcome: &Edits) -> Result<Option<&'static str>> {
        let records = place::real(&crate::store::state_folder()?);
        let stops_hooks = |file: &File| {
            let settings = Format::Json.parse(&file.bytes).unwrap_or_default();
            settings["disableAllHooks"] == true || settings["hooksConfig"]["enabled"] == false
        };
        Ok(outcome.iter().find_map(|(path, file)| {
            let is_users = path.ends_with(self.call.agent.file) && self.inside(path).is_none();
            if path.starts_with(&records) {
                Some(wording::PERSONS_RECORDS)
            } else {
                (is_users && file.as_ref().is_some_and(stops_hooks)).then_some(wording::PERSONS_HOOKS)
            }
        }))
    }

    /// The objections that the write would add to those that stand. The agent's other changes count here, since
    /// a test may follow a rename that they made.
    fn new_objections(&self, proposed: &Edits) -> Result<Vec<Finding>> {
        let mut files = Edits::new();
        for path in self.turn.changed.keys().map(|path| unescape(path)).chain(proposed.keys().cloned()) {
            files.insert(path.clone(), on_disk(&self.call.root.join(path)));
        }
        let before = self.turn.before(&self.records, &everything)?;
        let baseline = Baseline::new(before.with(self.turn.approved.load(&self.records, &everything)?))?;
        let judge = |edits: &Edits| self.objections(&changed(&baseline, &baseline.tree.with(edits.clone()), edits)?);
        let standing: HashSet<_> = judge(&files)?.iter().map(identity).collect();
        files.extend(proposed.clone());
        let mut objections = judge(&files)?;
        objections.retain(|finding| !standing.contains(&identity(finding)) && !self.is_allowed(finding));
        // Taking back an approved edit restores a test.
        for path in self.turn.approved.paths() {
            if proposed.get(&path) == Some(&before.read(&path)?) {
                objections.retain(|finding| finding.path != path);
            }
        }
        Ok(objections)
    }

    /// In TDD mode, code waits for a test that has been added in this turn or is failing, unless `start` has set a task.
    fn may_write_code(&mut self, change: &Change) -> Result<bool> {
        if self.turn.red || self.has_task() || !self.turn.owed.is_empty() || change.files.iter().any(adds_tests) {
            return Ok(true);
        }
        let code = change.files.iter().filter(|file| Language::of(&file.path).is_some() && changes_production(file));
        let code: Vec<_> = code.map(|file| file.path.clone()).collect();
        if code.is_empty() {
            return Ok(true);
        }
        self.survey(Extent::Touched, &[])?;
        if !self.turn.red {
            let near = self.state.slow_since.map(|_| &code[..]);
            self.turn.red = !after::test_failures(&self.call.root, near)?.1.is_empty();
        }
        self.save()?;
        Ok(self.turn.red)
    }
}

/// Tells a write that the person was asked about when it comes back as done.
pub fn signature(proposals: &[Proposal]) -> String {
    digest(format!("{proposals:?}"))
}

fn on_disk(path: &Path) -> Option<File> {
    path.metadata().ok().filter(|file| file.is_file() && file.len() <= FILE_BYTES)?;
    std::fs::read(path).ok().map(File::plain)
}

/// The change that `edits` make, where `after` is the baseline with them.
fn changed<'a>(baseline: &'a Baseline, after: &'a Tree, edits: &Edits) -> Result<Change<'a>> {
    let mut differences = Vec::new();
    for (path, after) in edits {
        let before = baseline.tree.read(path)?;
        // Writing to a file keeps its mode.
        let after = after.clone().map(|after| File { mode: before.as_ref().unwrap_or(&after).mode, ..after });
        if before != after {
            differences.push(Difference { path: path.clone(), before, after });
        }
    }
    Ok(Change::of(baseline, after, differences))
}
