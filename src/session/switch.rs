//! What a person has told the guard, and what the guard has to tell them.

use std::fmt;
use std::path::Path;
use std::time::SystemTime;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::records::Records;
use super::task::Task;
use super::turn::Turn;
use crate::tree::Tree;

const RECORD: &str = "guard.json";
/// Agents set these for the commands that they run.
const AGENT_VARIABLES: &[&str] =
    &["CLAUDECODE", "CODEX_THREAD_ID", "CODEX_SANDBOX", "CURSOR_AGENT", "GEMINI_CLI", "COPILOT_CLI", "OPENCODE"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Switch {
    #[default]
    On,
    Paused,
    /// Until the end of the next turn in which the agent changes anything but docs.
    AllowingTestEdits,
}

impl fmt::Display for Switch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::On => "The guard is on.",
            Self::Paused => "The guard is paused. `invigilate guard resume` ends the pause.",
            Self::AllowingTestEdits => {
                "The agent may edit existing tests until it has finished its next piece of work."
            }
        })
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct State {
    pub switch: Switch,
    /// When the whole suite was found too slow for the hooks.
    pub slow_since: Option<SystemTime>,
    /// What the person was told at the last stop. Some agents have no way to show it.
    pub notice: Option<String>,
}

impl State {
    pub fn load(records: &Records) -> Result<Self> {
        Ok(records.read(RECORD)?.unwrap_or_default())
    }

    pub fn save(&self, records: &Records) -> Result<()> {
        records.write(RECORD, self)
    }

    pub fn forget_task(records: &Records) -> Result<()> {
        Self { switch: Self::load(records).unwrap_or_default().switch, ..Self::default() }.save(records)
    }
}

pub fn state(root: &Path) -> Result<State> {
    State::load(&Records::open(root)?)
}

/// Returns the new state.
pub fn set(root: &Path, wanted: Switch) -> Result<State> {
    let records = Records::open(root)?;
    let mut state = State::load(&records)?;
    if state.switch == Switch::Paused && wanted != Switch::Paused {
        // Whatever happened during the pause is the person's business.
        Turn::remove_all(&records)?;
        if let Some(mut task) = Task::current(&records)?.filter(|task| !task.tests_only) {
            task.follow(&records, &Tree::folder(root)?)?;
        }
    }
    state = State { switch: wanted, notice: None, ..state };
    state.save(&records)?;
    Ok(state)
}

/// The hooks deny an agent's call of our commands by its text. This catches one that hides in a script.
pub fn require_person(root: &Path) -> Result<()> {
    let under_agent = AGENT_VARIABLES.iter().any(|name| std::env::var_os(name).is_some());
    ensure!(
        !under_agent || !Turn::any_in_shell(&Records::open(root)?),
        "this command is for the person, and an agent is running it; run it in a terminal of your own"
    );
    Ok(())
}
