//! Runs git, for what the Action fetches and what `loop` commits. Judging itself never starts it.

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// Variables that would point git at another repository than the one that it is run in.
pub const LOCATING_VARIABLES: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"];
/// For commits that are not the user's, or where the user has no name set.
pub const OWN_IDENTITY: [&str; 4] = ["-c", "user.name=invigilate", "-c", "user.email=invigilate@localhost"];
/// In a container, the checkout often belongs to another user.
const SETTINGS: [&str; 6] = ["-c", "safe.directory=*", "-c", "core.hooksPath=/dev/null", "-c", "core.quotePath=false"];

pub struct Git<'a> {
    pub folder: &'a Path,
    /// An index to use in place of the repository's.
    pub index: Option<PathBuf>,
}

impl<'a> Git<'a> {
    pub fn in_folder(folder: &'a Path) -> Self {
        Self { folder, index: None }
    }

    pub fn run(&self, arguments: &[&str]) -> Result<String> {
        self.feed(arguments, &[])
    }

    /// Returns what git prints, without the line end. The command must read all of `input` before it prints much.
    pub fn feed(&self, arguments: &[impl AsRef<OsStr>], input: &[u8]) -> Result<String> {
        let mut command = Command::new("git");
        command.current_dir(self.folder).args(SETTINGS).args(arguments).env("GIT_TERMINAL_PROMPT", "0");
        for variable in LOCATING_VARIABLES {
            command.env_remove(variable);
        }
        command.envs(self.index.iter().map(|index| ("GIT_INDEX_FILE", index)));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut git = command.spawn().context("cannot start git; install it")?;
        let fed = git.stdin.take().map(|mut stdin| stdin.write_all(input));
        let output = git.wait_with_output()?;
        ensure!(output.status.success(), "git failed: {}", String::from_utf8_lossy(&output.stderr).trim());
        fed.transpose()?;
        Ok(String::from_utf8_lossy(&output.stdout).trim_end().to_owned())
    }
}
