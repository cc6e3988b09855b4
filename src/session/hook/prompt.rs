//! At a prompt from the person: moves the baseline forward, except where something is unresolved.

use anyhow::Result;

use super::survey::{Extent, fingerprint, identity};
use super::{Call, Hook, Reply, everything, wording};
use crate::change::{Baseline, Change};
use crate::session::records::Records;
use crate::session::snapshot::{Layer, Snapshot, escape};
use crate::session::switch::{State, Switch};
use crate::session::task::Task;
use crate::session::turn::Turn;
use crate::session::work::changes_production;
use crate::tree::Tree;

pub fn begin_turn(call: &Call, records: Records, text: &str) -> Result<Reply> {
    let own = Turn::load(&records, call.session).ok().flatten();
    // Several agents hand our own "go on" back to us as a prompt.
    if own.as_ref().is_some_and(|turn| turn.sent_back > 0) && text.contains(wording::SENT_BACK) {
        return Ok(Reply::Silence);
    }
    // A new session takes over what the last one left unresolved, or opening one would wipe the slate.
    let inherited = || Turn::latest(&records).map(|turn| Turn { owed: Vec::new(), ..turn });
    let last = own.or_else(inherited).unwrap_or_default();
    let (state, task) = (State::load(&records)?, Task::current(&records)?);
    let mut hook = Hook { call, records, state, task, turn: last, now: Tree::folder(&call.root)? };
    if let Some(task) = hook.task.as_mut().filter(|task| task.tests_only && task.done) {
        (task.tests_only, task.done) = (false, false);
    }
    // A baseline that can no longer be read must not keep a new one from being taken.
    let carried = hook.unresolved_files().unwrap_or_default();
    let carried_paths: Vec<_> = carried.paths().collect();
    let owed = std::mem::take(&mut hook.turn.owed);
    hook.turn = Turn { prompt: Snapshot::take(&hook.records, &hook.now)?, carried, owed, ..Turn::default() };
    if !carried_paths.is_empty() {
        hook.survey(Extent::Written(&carried_paths), &[])?;
    }
    hook.save()?;
    hook.update_task()?;
    Turn::sweep(&hook.records)?;
    Ok(Reply::Silence)
}

impl Hook<'_> {
    /// The baseline's version of each file in which the agent's work is still in question.
    fn unresolved_files(&self) -> Result<Layer> {
        let mut carried = Layer::default();
        let settled = self.turn.cleared && self.turn.unresolved.is_empty() && !self.tests_only();
        if self.state.switch == Switch::Paused || self.turn.changed.is_empty() || settled {
            return Ok(carried);
        }
        let baseline = Baseline::new(self.turn.guarded(&self.records, &everything)?)?;
        let change = Change::between(&baseline, &self.now)?;
        let mut standing = self.objections(&change)?;
        standing.retain(|finding| self.turn.unresolved.contains(&identity(finding)));
        for file in &change.files {
            let as_left = self.turn.changed.get(&escape(&file.path)) == Some(&fingerprint(file));
            let unjudged = self.tests_only() || !self.turn.cleared && changes_production(file);
            if as_left && unjudged || standing.iter().any(|finding| finding.path == file.path) {
                carried.insert(&self.records, &file.path, file.before.as_ref())?;
            }
        }
        Ok(carried)
    }

    /// Lets `check` accept the tests that the hooks accept.
    pub(super) fn update_task(&mut self) -> Result<()> {
        let Some(task) = &mut self.task else { return Ok(()) };
        task.follow(&self.records, &self.turn.guarded(&self.records, &everything)?)
    }
}
