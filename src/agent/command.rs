//! An agent that is any command, run in a scratch work tree with the prompt on stdin.

use std::io::{Read, Seek, SeekFrom, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use serde_json::json;

use super::workspace::Workspace;
use super::{Job, Loop, Worker, presets, prompts, wait};
use crate::tree::{Edits, Tree};

const KEPT_OUTPUT_BYTES: u64 = 64 * 1024;

pub struct CommandWorker<'a> {
    run: &'a Loop<'a>,
    command: &'a str,
    name: String,
    workspace: Workspace,
    present: Edits,
}

impl<'a> CommandWorker<'a> {
    pub fn new(run: &'a Loop<'a>, command: &'a str, base: &Tree, job: Job, name: &str) -> Result<Self> {
        // The writer's transcript has the tests that are held back.
        let follows_writer = job == Job::Code && run.plan.task.is_some();
        let hidden = if follows_writer { presets::transcript_folders() } else { Vec::new() };
        let workspace = Workspace::new(run.root, &run.head, base, hidden)?;
        Ok(Self { run, command, name: name.to_owned(), workspace, present: Edits::new() })
    }
}

impl Worker for CommandWorker<'_> {
    fn turn(&mut self, work: &Edits, prompt: &str) -> Result<Edits> {
        self.workspace.restore(&self.present, work)?;
        let ran = self.run.execute(self.command, &self.workspace, prompt, &self.name)?;
        self.present = self.workspace.work()?;
        if let Some(failure) = ran.failure().filter(|_| ran.status.is_some() && self.present == *work) {
            bail!("the agent changed nothing and {failure}");
        }
        Ok(self.present.clone())
    }
}

/// A command that has ended.
pub struct Ran {
    /// `None` if it ran out of time.
    status: Option<ExitStatus>,
    pub stdout: String,
    stderr: String,
}

impl Ran {
    pub fn failure(&self) -> Option<String> {
        let said = if self.stderr.trim().is_empty() { &self.stdout } else { &self.stderr };
        match self.status {
            None => Some("ran out of time".to_owned()),
            Some(status) => {
                (!status.success()).then(|| format!("ended with {status}\n{}", prompts::shortened(said, 1000)))
            }
        }
    }
}

impl Loop<'_> {
    /// Runs a command or a preset for the agent called `name`.
    pub(super) fn execute(&self, command: &str, workspace: &Workspace, prompt: &str, name: &str) -> Result<Ran> {
        let started = Instant::now();
        let ran = execute(presets::script(command), workspace, prompt, self.plan.turn_time)?;
        let (status, elapsed) = (ran.status.and_then(|status| status.code()), started.elapsed().as_millis());
        let details = json!({
            "agent": name, "prompt": prompt, "status": status, "stdout": ran.stdout, "stderr": ran.stderr, "ms": elapsed,
        });
        self.log.record("command", details);
        Ok(ran)
    }
}

fn execute(script: &str, workspace: &Workspace, prompt: &str, limit: Duration) -> Result<Ran> {
    let (mut stdin, stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(prompt.as_bytes())?;
    stdin.rewind()?;
    let mut group = ProcessGroup::new()?;
    let mut command = workspace.shell(script)?;
    command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).process_group(group.id());
    let mut child = command.spawn().context("cannot start the agent")?;
    let status = wait::until(Instant::now() + limit, move || child.wait())?.transpose()?;
    if status.is_some() {
        group.waive_grace();
    }
    drop(group);
    Ok(Ran { status, stdout: end_of(stdout)?, stderr: end_of(stderr)? })
}

fn end_of(mut output: std::fs::File) -> Result<String> {
    output.seek(SeekFrom::Start(output.metadata()?.len().saturating_sub(KEPT_OUTPUT_BYTES)))?;
    let mut bytes = Vec::new();
    output.take(KEPT_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// A process group whose leader ends it when its stdin closes, which happens even if this process is killed.
struct ProcessGroup(Child);

impl ProcessGroup {
    /// Agents start their shells in groups of their own, and need a moment to end them.
    const LEADER: &str = "trap '' INT TERM HUP; read -r _ || { kill -s TERM 0; sleep 1; }; kill -s KILL 0";

    fn new() -> Result<Self> {
        let mut leader = Command::new("sh");
        leader.args(["-c", Self::LEADER]).process_group(0);
        leader.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        leader.spawn().map(Self).context("cannot start sh")
    }

    /// For an agent that has ended by itself.
    fn waive_grace(&mut self) {
        // If the leader is gone, so is the wait.
        let _ = self.0.stdin.as_mut().map(|leader| leader.write_all(b"\n"));
    }

    fn id(&self) -> i32 {
        self.0.id().cast_signed()
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        // Waiting closes its stdin.
        let _ = self.0.wait();
    }
}
