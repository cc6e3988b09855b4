//! Answers an agent's hooks: one mechanism, whichever agent calls.

mod after;
mod before;
mod place;
mod prompt;
mod shell;
mod stop;
mod survey;
mod wording;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use serde_json::Value;

use super::agents::Agent;
pub use super::event::Reply;
use super::event::{Action, Event, field};
use super::records::Records;
use super::snapshot::Snapshot;
use super::switch::{State, Switch};
use super::task::Task;
use super::turn::Turn;
use crate::judge::Options;
use crate::project::settings::Guard;
use crate::tree::Tree;

/// Names the clone in which `loop` runs an agent. It judges that work itself, and a record would keep a copy of the
/// tests that it holds back.
pub const LOOP_VARIABLE: &str = "INVIGILATE_LOOP";

/// Who calls, and from where.
struct Call<'a> {
    agent: &'a Agent,
    session: &'a str,
    cwd: PathBuf,
    root: PathBuf,
}

/// One call of a hook, with the records that it holds the lock on.
struct Hook<'a> {
    call: &'a Call<'a>,
    records: Records,
    state: State,
    task: Option<Task>,
    turn: Turn,
    /// The work tree, which is read only as far as the hook needs.
    now: Tree,
}

pub fn respond(agent: &Agent, payload: &Value) -> Result<Reply> {
    let Some(event) = (agent.read)(payload) else { return Ok(Reply::Silence) };
    let cwd = field(payload, &["cwd"]).filter(|cwd| !cwd.is_empty()).or(payload["workspace_roots"][0].as_str());
    let cwd = std::path::absolute(cwd.unwrap_or("."))?;
    let session = field(payload, &["conversation_id", "session_id", "sessionId"]).unwrap_or_default();
    let call = Call { agent, session, root: place::root(agent, &cwd)?, cwd };
    if std::env::var_os(LOOP_VARIABLE).is_some_and(|clone| clone == call.root) {
        return Ok(Reply::Silence);
    }

    let records = Records::open(&call.root)?;
    if let Event::Prompt(text) = &event {
        return prompt::begin_turn(&call, records, text);
    }
    let mut hook = Hook::open(&call, records)?;
    let paused = hook.state.switch == Switch::Paused;
    match event {
        // Held-back tests and the person's commands stay out of reach during a pause too.
        Event::Before(Action::Shell(command)) => hook.before_shell(&command),
        Event::Stop(_) if paused => Ok(Reply::Tell(wording::PAUSED.to_owned())),
        _ if paused => Ok(Reply::Silence),
        Event::Before(Action::Write(proposals)) => hook.before_write(&proposals),
        Event::Before(Action::Other) | Event::Prompt(_) => Ok(Reply::Silence),
        Event::After(action) => hook.after(&action),
        Event::Said(text) => {
            hook.turn.dispute = wording::dispute(&text);
            hook.save().map(|()| Reply::Silence)
        }
        Event::Stop(text) => hook.stop(&text),
    }
}

impl<'a> Hook<'a> {
    /// A session that has had no prompt, since the hooks were set up in the middle of it, begins here.
    fn open(call: &'a Call, records: Records) -> Result<Self> {
        let (state, task) = (State::load(&records)?, Task::current(&records)?);
        let now = Tree::folder(&call.root)?;
        let turn = match Turn::load(&records, call.session)? {
            Some(turn) => turn,
            None => {
                let prompt = match &task {
                    Some(task) if !task.done => task.before.clone(),
                    _ => Snapshot::take(&records, &now)?,
                };
                let turn = Turn { prompt, ..Turn::default() };
                turn.save(&records, call.session)?;
                turn
            }
        };
        Ok(Self { call, records, state, task, turn, now })
    }

    fn save(&self) -> Result<()> {
        self.turn.save(&self.records, self.call.session)
    }

    fn has_task(&self) -> bool {
        self.task.as_ref().is_some_and(|task| !task.done)
    }

    fn tests_only(&self) -> bool {
        self.task.as_ref().is_some_and(|task| task.tests_only)
    }

    /// The tests that have to pass even if they failed before the agent's work.
    fn owed(&self) -> Vec<String> {
        let task = self.task.iter().filter(|task| !task.done).flat_map(|task| &task.red);
        task.chain(&self.turn.owed).cloned().collect()
    }
}

fn everything(_: &Path) -> bool {
    true
}

/// How a hook runs tests.
fn options(root: &Path, guard: &Guard) -> Options {
    Options {
        home: Some(root.to_owned()),
        timeout: Some(Duration::from_secs(guard.suite_seconds)),
        ..Options::default()
    }
}
