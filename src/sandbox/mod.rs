//! Runs a command on a tree without letting it change the user's files or outlive its limits.
//!
//! The judge lays the tree out in a scratch folder ([`Stage`]) and writes a plan for each command.
//! A second process, the supervisor, puts up the walls, watches the limits and ends what is left.
#![allow(unsafe_code)]

mod copy;
mod edits;
mod environment;
mod fence;
mod interrupt;
mod jail;
mod layer;
mod limits;
#[cfg(target_os = "linux")]
mod linux;
mod plan;
#[cfg(not(target_os = "linux"))]
mod portable;
mod scratch;
mod stage;
mod stamps;
mod supervisor;
#[cfg(all(test, target_os = "linux"))]
mod tests;
mod toolchains;
mod view;
mod warm;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};

use crate::tree::Edits;
pub use environment::RUNNER_FILES;
pub use environment::withheld_variables;
pub use fence::Fence;
pub use interrupt::{catch_interrupts, interrupted, stop_if_interrupted};
use jail::Jail;
pub use limits::Limits;
#[cfg(target_os = "linux")]
use linux as system;
use plan::Walls;
#[cfg(not(target_os = "linux"))]
use portable as system;
use scratch::Base;
pub use scratch::Scratch;
pub use stage::{Compiled, Stage, UNFIT_TO_KEEP};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Trust {
    /// The user's own project: it may read what the user can, and gets the best containment there is.
    #[default]
    Own,
    /// A stranger's code: it reads only the system, its toolchain and its tree, or does not run.
    Stranger,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Network {
    Kept,
    /// It reaches no other machine, and can still talk to a server of its own.
    Cut,
    /// It can connect to nothing and serve nothing, and shares no file with another run.
    Apart,
}

/// One command on one tree.
pub struct Job<'a> {
    /// The folder on disk that the tree is built on, with its installed dependencies. Never written to.
    pub home: Option<&'a Path>,
    /// What turns `home` into the tree to run.
    pub edits: &'a Edits,
    /// Paths that must stay as they are while it runs.
    pub protected: &'a [PathBuf],
    /// Paths on this machine that it must not read, such as the held-back tests.
    pub hidden: &'a [PathBuf],
    /// Names the kept compiled files that it may use: see [`Stage::compiled`].
    pub compiled: Option<&'a str>,
    pub network: Network,
    pub limits: &'a Limits,
}

#[derive(Clone, Debug, Default)]
pub struct Command {
    pub argv: Vec<OsString>,
    /// The working folder, from the tree's root.
    pub folder: PathBuf,
    /// Set on top of the judge's environment, less its secrets. `None` unsets.
    pub env: Vec<(OsString, Option<OsString>)>,
    /// Folders outside the tree that it needs to read, such as a virtual environment.
    pub readable: Vec<PathBuf>,
    /// Compilers' caches outside the tree. It may write there, but must not spoil them for later runs.
    pub caches: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    TimedOut,
    OverMemory,
    OverProcesses,
    OverOutput,
    OverDisk,
}

pub struct Finished {
    pub ending: Ending,
    /// The start and end of stdout and stderr together.
    pub output: String,
    /// Protected paths that it changed.
    pub tampered: Vec<PathBuf>,
    /// Whether a run that was kept [`Network::Apart`] may have missed the network.
    pub wanted_a_socket: bool,
}

const WAY_OUT: &str = "Grade in a GitHub Actions job, or in a Linux virtual machine of your own (QEMU and Lima \
    need no admin rights)";

pub struct Sandbox {
    trust: Trust,
    walls: Walls,
    base: Base,
    /// What a stranger's code may read, besides its tree.
    toolchains: Vec<PathBuf>,
    jail: Option<Jail>,
    interpreters: warm::Interpreters,
    seeds: stage::Seeds,
}

impl Sandbox {
    /// Picks the strongest containment that works here, or the one that `INVIGILATE_CONTAINMENT` names.
    pub fn probe(trust: Trust) -> Result<Self> {
        Self::of_kind(trust, &std::env::var("INVIGILATE_CONTAINMENT").unwrap_or_default())
    }

    fn of_kind(trust: Trust, asked: &str) -> Result<Self> {
        if !["", "overlay", "copy"].contains(&asked) {
            bail!("INVIGILATE_CONTAINMENT is `{asked}`; set it to `overlay` or `copy`, or unset it");
        }
        system::hide_own_memory()?;
        let toolchains = if trust == Trust::Stranger { toolchains::installed() } else { Vec::new() };
        let sandbox = Self {
            trust,
            walls: Walls::Namespaces,
            base: Base::open()?,
            toolchains,
            jail: None,
            interpreters: Default::default(),
            seeds: Default::default(),
        };
        sandbox.base.sweep();
        // A fault here must not pass for a machine without overlays.
        sandbox.base.scratch()?;
        if asked != "copy" {
            let started = sandbox.start_once();
            if started.is_ok() || asked == "overlay" {
                started.context("this machine allows no overlay; unset INVIGILATE_CONTAINMENT to use a copy")?;
                return Ok(sandbox);
            }
        }
        system::walls_for_a_copy(trust).and_then(|walls| sandbox.with_copies(walls)).map_err(|cause| match trust {
            Trust::Stranger if !interrupted() => {
                anyhow!("this machine cannot contain strangers' code: {cause:#}. {WAY_OUT}")
            }
            _ => cause,
        })
    }

    fn with_copies(mut self, walls: Walls) -> Result<Self> {
        self.walls = walls;
        if walls == Walls::Jail {
            self.jail = Some(Jail::new(self.base.scratch()?)?);
        }
        if self.trust == Trust::Stranger {
            self.start_once()?;
        }
        Ok(self)
    }

    /// Some systems grant a namespace and then refuse its mounts, so only a full start tells.
    fn start_once(&self) -> Result<()> {
        let home = self.base.scratch()?;
        let limits = Limits::new(self.trust, &Default::default(), None);
        let edits = &Edits::from([(PathBuf::from("removed"), None)]);
        let job = Job {
            home: Some(home.path()),
            edits,
            protected: &[],
            hidden: &[],
            compiled: None,
            network: Network::Cut,
            limits: &limits,
        };
        self.stage(job)?.run(&Command::default()).map(drop)
    }

    /// For the report: `overlay`, `copy under Landlock`, `copy`.
    pub fn describe(&self) -> String {
        match self.walls {
            Walls::Namespaces => "overlay",
            Walls::Landlock => "copy under Landlock",
            Walls::Jail => "copy in a jail",
            Walls::None => "copy",
        }
        .to_owned()
    }

    /// Whether a job with this network shares no port or database with any other, and so can run beside it.
    pub fn keeps_apart(&self, network: Network) -> bool {
        matches!(
            (self.walls, network),
            (Walls::Namespaces, Network::Cut | Network::Apart) | (Walls::Landlock, Network::Apart)
        )
    }

    pub fn stage<'a>(&'a self, job: Job<'a>) -> Result<Stage<'a>> {
        Stage::new(self, job).with_context(|| {
            let base = self.base.path().display();
            format!("cannot lay the tree out in {base} (TMPDIR chooses another place)")
        })
    }
}

/// A folder that no run can read, and that does not stay even if the judge is killed.
pub fn scratch() -> Result<Scratch> {
    Base::open()?.scratch()
}

/// Writes edits into a real folder, never through a link.
pub fn write_edits(folder: &Path, edits: &Edits) -> Result<()> {
    edits::Target { folder, home: None, layered: false }.apply(edits)
}
