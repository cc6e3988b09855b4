//! What the judge tells a supervisor, and what it hears back.

use std::ffi::OsString;
use std::io::{BufRead, BufReader, ErrorKind, IoSlice, Write};
use std::net::Shutdown;
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use nix::sys::socket::{ControlMessage, MsgFlags, sendmsg};
use serde::{Deserialize, Serialize};

use super::interrupt::{interrupted, stop_if_interrupted};
use super::stamps::ChangeTime;
use super::{Ending, Limits, Network, Trust, system};

/// The variable that makes the judge's own program start as a supervisor.
pub const SUPERVISOR: &str = "INVIGILATE_SUPERVISOR";
/// The folders in [`Plan::shared`] that the judge fills.
pub const EXCHANGE: &str = "io";
pub const PYTHON: &str = "python";
const INTERRUPT_CHECK: Duration = Duration::from_millis(50);

/// What keeps a run to its view of the machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Walls {
    Namespaces,
    Landlock,
    Jail,
    None,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Access {
    Hidden,
    Read,
    Write,
    /// Namespaces only: writes go to this upper layer.
    Layered(#[serde(with = "any_path")] PathBuf),
    /// Namespaces only: as `Layered` where the file system allows it, else as `Read`.
    LayeredOrRead(#[serde(with = "any_path")] PathBuf),
    /// Namespaces only: this folder is seen in its place.
    Replaced(#[serde(with = "any_path")] PathBuf),
    /// Namespaces only: a link to this path.
    Link(#[serde(with = "any_path")] PathBuf),
}

/// The access to a path, and to all below it that has no rule of its own.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rule {
    #[serde(with = "any_path")]
    pub path: PathBuf,
    pub access: Access,
}

#[derive(Serialize, Deserialize)]
pub struct Plan {
    /// Empty to put up the walls and run nothing.
    pub argv: Vec<OsString>,
    #[serde(with = "any_path")]
    pub folder: PathBuf,
    pub env: Vec<(OsString, OsString)>,
    pub trust: Trust,
    pub walls: Walls,
    /// Sorted, so that a folder comes before what is in it. The first is for `/`.
    pub rules: Vec<Rule>,
    /// The user to run as, in place of root.
    pub user: Option<u32>,
    pub jail: Option<OsString>,
    /// The process of a warm interpreter that runs the command. The supervisor's stdout is the line to it.
    pub fork: Option<i32>,
    pub network: Network,
    pub limits: Limits,
    pub staged_at: ChangeTime,
    /// All that is written here from `staged_at` on counts against the limit.
    #[serde(with = "any_path")]
    pub scratch: PathBuf,
    /// The part of `scratch` that the command sees, as the supervisor finds it.
    #[serde(with = "any_path")]
    pub shared: PathBuf,
    /// An empty folder in `scratch` for the supervisor's own use.
    #[serde(with = "any_path")]
    pub workspace: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub ending: Ending,
    pub output: String,
    /// Whether it was kept apart, and was or may have been refused a socket that it needed.
    pub wanted_a_socket: bool,
}

pub type Reply = Result<Outcome, String>;

impl Plan {
    pub fn has_network(&self) -> bool {
        self.network == Network::Kept
    }

    /// Has a supervisor carry this out. It ends the run as soon as the line to the judge closes.
    pub fn carry_out(&self, fork: Option<UnixStream>) -> Result<Outcome> {
        stop_if_interrupted()?;
        let (mut line, far_end) = UnixStream::pair()?;
        let mut supervisor = Command::new(system::own_program()?)
            .arg0("invigilate")
            .env_clear()
            .env(SUPERVISOR, "1")
            .stdin(OwnedFd::from(far_end))
            .stdout(fork.map_or_else(Stdio::null, |line| OwnedFd::from(line).into()))
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .context("cannot start the sandbox")?;
        let reply = send(&mut line, self).and_then(|()| await_reply(&line));
        let _ = line.shutdown(Shutdown::Both);
        supervisor.wait()?;
        stop_if_interrupted()?;
        reply.and_then(|reply| reply.map_err(anyhow::Error::msg)).context("the sandbox failed")
    }
}

/// Writes one message as one line.
pub fn send(line: &mut impl Write, message: &impl Serialize) -> Result<()> {
    let mut bytes = serde_json::to_vec(message)?;
    bytes.push(b'\n');
    Ok(line.write_all(&bytes)?)
}

/// Passes open files on, attached to one space.
pub fn send_files(line: &UnixStream, files: &[BorrowedFd]) -> Result<()> {
    let numbers: Vec<_> = files.iter().map(AsRawFd::as_raw_fd).collect();
    sendmsg::<()>(
        line.as_raw_fd(),
        &[IoSlice::new(b" ")],
        &[ControlMessage::ScmRights(&numbers)],
        MsgFlags::empty(),
        None,
    )?;
    Ok(())
}

fn await_reply(line: &UnixStream) -> Result<Reply> {
    line.set_read_timeout(Some(INTERRUPT_CHECK))?;
    let (mut reader, mut bytes) = (BufReader::new(line), Vec::new());
    while let Err(error) = reader.read_until(b'\n', &mut bytes) {
        if error.kind() != ErrorKind::WouldBlock || interrupted() {
            return Err(error.into());
        }
    }
    serde_json::from_slice(&bytes).ok().context("its supervisor was killed")
}

/// Serde's own form for a path takes only UTF-8.
mod any_path {
    use super::{Deserialize, OsString, PathBuf, Serialize};

    pub fn serialize<S: serde::Serializer>(path: &std::path::Path, to: S) -> Result<S::Ok, S::Error> {
        path.as_os_str().serialize(to)
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(from: D) -> Result<PathBuf, D::Error> {
        OsString::deserialize(from).map(PathBuf::from)
    }
}
