//! The files that one run is given, and the channel through which its runner reports.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File, OpenOptions, Permissions};
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use nix::poll::{PollFd, PollFlags, poll};
use tempfile::TempDir;

use super::Selection;
use crate::limits::REPORT_BYTES;
use crate::sandbox::{Command, Stage, UNFIT_TO_KEEP};
use crate::tree::Tree;

/// What only a shell understands.
const SHELL_SYNTAX: &str = "$`*?[~<>|&;(\n";

/// A folder of reporters for one runner. They write to the pipe `channel` beside them, because
/// what has gone down a pipe cannot be rewritten, and survives a hang or a crash.
pub struct Kit<'a> {
    /// The tree's root as the command sees it.
    pub root: PathBuf,
    /// The package's folder, from the tree's root.
    pub package: &'a Path,
    pub tree: &'a Tree,
    pub selection: Selection<'a>,
    compiled: PathBuf,
    folder: PathBuf,
    _scratch: TempDir,
    channel: File,
    closed: AtomicBool,
}

impl<'a> Kit<'a> {
    pub fn new(stage: &Stage, package: &'a Path, tree: &'a Tree, selection: Selection<'a>) -> Result<Self> {
        let scratch = tempfile::Builder::new()
            .prefix("lib")
            .permissions(Permissions::from_mode(0o755))
            .tempdir_in(stage.exchange())
            .context("cannot make a folder for the test reporters")?;
        // Under any other name, Node would count the reporters against the project's coverage threshold.
        let folder = scratch.path().join("node_modules");
        fs::create_dir(&folder)?;
        let path = folder.join("channel");
        nix::unistd::mkfifo(&path, nix::sys::stat::Mode::S_IRWXU).context("cannot make a pipe for the test results")?;
        let channel = OpenOptions::new().read(true).write(true).custom_flags(libc::O_NONBLOCK).open(&path)?;
        fs::set_permissions(&path, Permissions::from_mode(0o622))?;
        let (root, compiled) = (stage.root().to_owned(), stage.compiled());
        Ok(Self {
            root,
            package,
            tree,
            selection,
            compiled,
            folder,
            _scratch: scratch,
            channel,
            closed: AtomicBool::new(false),
        })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// A runner's message with its paths made relative to the tree's root.
    pub fn shorten(&self, message: &str) -> String {
        super::results::shorten(message, &self.root)
    }

    /// Adds an executable file, and returns its path.
    pub fn add(&self, name: &str, content: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.folder().join(name);
        fs::write(&path, content).with_context(|| format!("cannot write {}", path.display()))?;
        fs::set_permissions(&path, Permissions::from_mode(0o755))?;
        Ok(path)
    }

    /// Adds `settings.json`, which tells the reporters where the tree and the cache are, and what is selected.
    pub fn add_settings(&self, mut settings: serde_json::Value) -> Result<()> {
        let absolute = |file: &PathBuf| self.root.join(file).to_string_lossy().into_owned();
        settings["root"] = self.root.to_string_lossy().into();
        settings["cache"] = self.compiled.to_string_lossy().into();
        settings["unfit"] = self.compiled.join(UNFIT_TO_KEEP).to_string_lossy().into();
        settings["files"] = self.selection.files().map(|files| files.iter().map(absolute).collect::<Vec<_>>()).into();
        settings["named"] = matches!(self.selection, Selection::Named(_)).into();
        self.add("settings.json", settings.to_string()).map(drop)
    }

    /// Reads the channel until [`Self::close`]. `None` if more came than a report may hold.
    pub fn listen(&self) -> Option<Vec<u8>> {
        let mut stream = Vec::new();
        let mut limited = (&self.channel).take(REPORT_BYTES);
        loop {
            let closed = self.closed.load(Ordering::SeqCst);
            // The pipe never ends, so each read stops with `WouldBlock` once it is drained.
            if limited.read_to_end(&mut stream).is_ok() {
                io::copy(&mut (&self.channel).take(REPORT_BYTES), &mut io::sink()).ok();
            }
            if closed {
                return (limited.limit() > 0).then_some(stream);
            }
            poll(&mut [PollFd::new(self.channel.as_fd(), PollFlags::POLLIN)], 200_u8).ok();
        }
    }

    pub fn close(&self) {
        self.closed.store(true, Ordering::SeqCst);
        // This only wakes the listener, which a full pipe has done already.
        (&self.channel).write_all(b"\n").ok();
    }
}

/// A shell command being put together.
pub struct Launch {
    pub script: String,
    pub command: Command,
}

impl Launch {
    pub fn new(folder: &Path, script: String) -> Self {
        Self { script, command: Command { folder: folder.to_owned(), ..Command::default() } }
    }

    pub fn set(&mut self, name: &str, value: impl AsRef<OsStr>) {
        self.command.env.retain(|(other, _)| other != name);
        self.command.env.push((name.into(), Some(value.as_ref().to_owned())));
    }

    pub fn unset(&mut self, name: &str) {
        self.command.env.push((name.into(), None));
    }

    /// Puts `value` at the front of a variable that holds a list.
    pub fn prepend(&mut self, name: &str, value: impl AsRef<OsStr>, separator: &str) {
        let ours = self.command.env.iter().find(|(other, _)| other == name).map(|(_, value)| value.clone());
        let mut list = OsString::from(&value);
        if let Some(rest) = ours.unwrap_or_else(|| std::env::var_os(name)).filter(|rest| !rest.is_empty()) {
            list.push(separator);
            list.push(rest);
        }
        self.set(name, list);
    }

    /// Lets the command read the installation whose `bin` folder holds `program`.
    pub fn allow_toolchain(&mut self, program: &Path) {
        let real = program.canonicalize().unwrap_or_else(|_| program.to_owned());
        let is_narrow = |folder: &&Path| folder.parent().is_some() && Some(*folder) != std::env::home_dir().as_deref();
        self.command.readable.extend(real.ancestors().nth(2).filter(is_narrow).map(Path::to_owned));
    }

    /// One program named by its full path needs no shell, and the sandbox can then start it faster.
    pub fn into_command(self) -> Command {
        let is_plain = self.script.starts_with('/') && !self.script.contains(|c| SHELL_SYNTAX.contains(c));
        let words = shell_words::split(&self.script).ok().filter(|_| is_plain);
        let argv = words.unwrap_or_else(|| vec!["/bin/sh".into(), "-c".into(), self.script]);
        Command { argv: argv.into_iter().map(OsString::from).collect(), ..self.command }
    }
}
