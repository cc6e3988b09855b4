use anyhow::Result;

use crate::session::switch::{self, Switch};
use crate::session::{install, start};

#[derive(clap::Args)]
pub struct Args {
    /// Without this, print the guard's state and what it said at the last stop
    order: Option<Order>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Order {
    /// Let everything through in this work tree, until `resume`
    Pause,
    /// Guard again, from the tree as it is now
    Resume,
    /// Let the agent edit existing tests, until it has finished its next piece of work
    AllowTestEdits,
}

impl Args {
    pub fn run(self) -> Result<u8> {
        let root = super::start::persons_project()?;
        let state = match self.order {
            None => switch::state(&root)?,
            Some(Order::Pause) => switch::set(&root, Switch::Paused)?,
            Some(Order::Resume) => switch::set(&root, Switch::On)?,
            Some(Order::AllowTestEdits) => switch::set(&root, Switch::AllowingTestEdits)?,
        };
        let mut lines = vec![state.switch.to_string()];
        if !install::has_hooks(&root) {
            lines.push("No agent calls it in this project yet: `invigilate init` adds the hooks.".to_owned());
        }
        lines.extend(start::describe_task(&root)?);
        lines.extend(state.notice.map(|notice| format!("\nAt the last stop:\n{notice}")));
        super::print(&(lines.join("\n") + "\n"))?;
        Ok(0)
    }
}
