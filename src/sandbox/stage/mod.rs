//! A tree made ready to run in.

mod compiled;
mod planning;
mod seeds;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};

use super::copy::{Copier, SITECUSTOMIZE};
use super::edits::Target;
use super::plan::{EXCHANGE, PYTHON, Walls};
use super::scratch::{self, Scratch};
use super::stamps::{ChangeTime, Stamps, only_copied_up};
use super::{Command, Ending, Finished, Job, Sandbox, Trust, jail, system, view};
use crate::limits::REPORT_BYTES;
pub use compiled::{Compiled, UNFIT_TO_KEEP};
pub use seeds::Seeds;

/// A tree made ready to run in. Dropping it removes all trace.
pub struct Stage<'a> {
    sandbox: &'a Sandbox,
    job: Job<'a>,
    scratch: Scratch,
    /// The job's home and hidden paths, with links resolved.
    home: Option<PathBuf>,
    hidden: Vec<PathBuf>,
    root: PathBuf,
    /// Where the tree's files are written: the upper layer, or else `root`.
    written: PathBuf,
    /// The parts of `home` that a copy links to.
    linked: Vec<PathBuf>,
    /// The seeds that the tree links to.
    seeded: Mutex<Vec<PathBuf>>,
    /// The compiled files that earlier judges kept, if this stage can use them.
    kept: Option<PathBuf>,
    /// The part of the scratch folder that commands see.
    shared: PathBuf,
    exchange: PathBuf,
    /// The user that commands run as, in place of root.
    user: Option<u32>,
    /// The files as they were before the first command.
    staged: Stamps,
    /// A file with a later change time was written by a command.
    staged_at: ChangeTime,
}

/// Whether what a command writes to its caches is still there for later stages.
#[derive(Clone, Copy, PartialEq)]
enum CacheWrites<'a> {
    Discarded,
    Kept,
    /// Only in this further folder.
    KeptIn(&'a Path),
}

impl<'a> Stage<'a> {
    pub(super) fn new(sandbox: &'a Sandbox, job: Job<'a>) -> Result<Self> {
        let scratch = sandbox.base.scratch()?;
        let resolve = |home: &Path| home.canonicalize().with_context(|| format!("cannot open {}", home.display()));
        let home = job.home.map(resolve).transpose()?;
        let mut hidden: Vec<_> = job.hidden.iter().cloned().chain(view::judges_folders(&sandbox.base)).collect();
        if let (Some(home), Trust::Stranger) = (&home, sandbox.trust) {
            // The history of a starter project often holds the solution.
            hidden.push(home.join(".git"));
        }
        let mut hidden: Vec<_> = hidden.iter().filter_map(|path| path.canonicalize().ok()).collect();
        hidden.retain(|path| Some(path) != home.as_ref());
        hidden.sort();
        hidden.dedup();

        let shared = scratch.folder("w")?;
        let (exchange, tree) = (scratch.folder(shared.join(EXCHANGE))?, scratch.folder(shared.join("src"))?);
        let (root, written) = (tree.clone(), tree);
        let mut stage = Self {
            sandbox,
            job,
            scratch,
            home,
            hidden,
            root,
            written,
            linked: Vec::new(),
            seeded: Mutex::default(),
            kept: None,
            shared,
            exchange,
            user: system::spare_user(sandbox.walls).filter(|_| sandbox.trust == Trust::Stranger),
            staged: Stamps::default(),
            staged_at: ChangeTime::default(),
        };
        stage.lay_out()?;
        stage.kept = stage.open_kept();
        stage.hand_over()?;
        stage.staged = stage.stamps();
        stage.staged_at = ChangeTime::next(stage.scratch.path())?;
        Ok(stage)
    }

    fn lay_out(&mut self) -> Result<()> {
        match self.home.clone() {
            Some(home) if self.sandbox.walls == Walls::Namespaces && system::can_layer(&home) => {
                self.written = self.scratch.folder("upper")?;
                self.root = home;
            }
            Some(home) => self.copy(&home)?,
            None => {}
        }
        let target = Target { folder: &self.written, home: self.home.as_deref(), layered: self.is_layered() };
        if target.layered {
            // In reverse, since removing a path makes the folders above it.
            let mut inside = self.hidden.iter().rev().filter_map(|path| path.strip_prefix(&self.root).ok());
            inside.try_for_each(|path| target.remove(path))?;
        }
        target.apply(self.job.edits)
    }

    fn copy(&mut self, home: &Path) -> Result<()> {
        let copier = Copier {
            home,
            top: &self.root,
            left_out: &self.hidden,
            walled: self.sandbox.walls != Walls::None,
            with_surroundings: self.sandbox.trust == Trust::Own,
            linked: Default::default(),
        };
        (self.root, self.linked) = copier.copy()?;
        self.written = self.root.clone();
        let python = self.scratch.folder(self.shared.join(PYTHON))?;
        fs::write(python.join("sitecustomize.py"), SITECUSTOMIZE)?;
        symlink(home, python.join("original"))?;
        Ok(symlink(&self.root, python.join("copy"))?)
    }

    /// Outside a jail the user may write to root's files, but only an owner can change a file's mode or times.
    fn hand_over(&self) -> std::io::Result<()> {
        self.user
            .filter(|_| self.sandbox.walls != Walls::Namespaces)
            .map_or(Ok(()), |user| jail::hand_over(&self.shared, user))
    }

    fn is_layered(&self) -> bool {
        self.root != self.written
    }

    fn stamps(&self) -> Stamps {
        if self.is_layered() {
            Stamps::of_layer(&self.written)
        } else {
            Stamps::of_copy(&self.root, self.job.protected)
        }
    }

    /// The tree's root as the command sees it.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// An empty folder that the judge and the command both see at this path, for reporters and reports.
    pub fn exchange(&self) -> &Path {
        &self.exchange
    }

    /// An error is the judge's own fault, or Ctrl-C. A later command sees what an earlier one wrote.
    pub fn run(&self, command: &Command) -> Result<Finished> {
        self.run_with(command, CacheWrites::Discarded)
    }

    /// As [`run`](Self::run), but what it writes to its caches is kept. It must run no code of the attempt's.
    pub fn fill_caches(&self, command: &Command) -> Result<Finished> {
        self.run_with(command, CacheWrites::Kept)
    }

    fn run_with(&self, command: &Command, cache_writes: CacheWrites) -> Result<Finished> {
        let mut plan = self.plan(command, cache_writes).context("cannot prepare the sandbox")?;
        self.hand_over()?;
        let outcome = match &self.sandbox.jail {
            Some(jail) => jail.hold(&mut plan, |plan| plan.carry_out(None))?,
            None => {
                let project = self.home.as_deref().unwrap_or(self.sandbox.base.path());
                let fork = self.sandbox.interpreters.fork_for(&mut plan, project);
                plan.carry_out(fork)?
            }
        };
        let may_lack_room = matches!(outcome.ending, Ending::Exited(1..) | Ending::Signalled(_));
        ensure!(
            !(may_lack_room && self.scratch.is_full()),
            "the disk that holds {} is full; free some space, or set TMPDIR to another folder",
            self.sandbox.base.path().display()
        );
        self.disarm_exchange()?;
        Ok(Finished {
            ending: outcome.ending,
            output: outcome.output,
            tampered: self.tampered(),
            wanted_a_socket: outcome.wanted_a_socket,
        })
    }

    /// The judge reads reports with its own rights, so a link or a pipe left among them is removed.
    fn disarm_exchange(&self) -> Result<()> {
        let mut traps = Vec::new();
        scratch::walk(&self.exchange, &mut |path, found| {
            if !found.is_file() && !found.is_dir() {
                traps.push(path.to_owned());
            }
        });
        Ok(traps.iter().try_for_each(fs::remove_file)?)
    }

    fn tampered(&self) -> Vec<PathBuf> {
        let now = self.stamps();
        let changed = self.staged.changes(&now);
        let only_opened =
            |path: &Path| self.is_layered() && only_copied_up(&self.root.join(path), &self.written.join(path));
        self.job.protected.iter().filter(|path| changed(path) && !only_opened(path)).cloned().collect()
    }

    /// The files in the tree, written by its commands, that match a glob from the root.
    pub fn written(&self, glob: &str) -> Result<Vec<(PathBuf, Vec<u8>)>> {
        let glob = globset::GlobBuilder::new(glob.trim_start_matches("./")).literal_separator(true).build()?;
        let (glob, mut paths) = (glob.compile_matcher(), Vec::new());
        // A command can put a link in place of a copy's root.
        if self.written.canonicalize().ok().as_ref() != Some(&self.written) {
            return Ok(Vec::new());
        }
        scratch::walk(&self.written, &mut |place, found| {
            let path = place.strip_prefix(&self.written).unwrap_or(place);
            if found.is_file() && glob.is_match(path) && ChangeTime::from(found) >= self.staged_at {
                paths.push((path.to_owned(), found.len()));
            }
        });
        paths.sort();
        let read = |(path, bytes): (PathBuf, u64)| {
            ensure!(bytes <= REPORT_BYTES, "{} is over the limit of {REPORT_BYTES} bytes", path.display());
            let content = fs::read(self.written.join(&path))?;
            Ok((path, content))
        };
        paths.into_iter().map(read).collect()
    }
}
