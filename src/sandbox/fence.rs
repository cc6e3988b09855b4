//! Keeps an agent that `loop` runs from the user's checkout and from the held-back tests.
//!
//! An agent needs its home folder, its keys, the network and often a sandbox of its own, so all else stays open.
//! This stops a slip or a search, not an attack.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::scratch::{Base, Scratch};
use super::{system, view};

#[derive(Clone)]
#[cfg_attr(not(target_os = "linux"), expect(dead_code))]
pub struct Fence {
    pub(super) read_only: Vec<PathBuf>,
    /// These look empty, and what is written to them is thrown away.
    pub(super) emptied: Vec<PathBuf>,
    /// This stays as it is, even inside one of the others.
    pub(super) open: PathBuf,
}

impl Fence {
    /// For a command that works in `scratch` on a copy of `project`. `None` where the system has no means to it.
    pub fn around(scratch: &Scratch, project: &Path, mut hidden: Vec<PathBuf>) -> Result<Option<Self>> {
        if std::env::var_os("INVIGILATE_CONTAINMENT").is_some_and(|kind| kind == "copy") {
            return Ok(None);
        }
        let mut read_only = view::git_folders(project);
        read_only.extend(std::env::var_os("VIRTUAL_ENV").map(PathBuf::from));
        // No agent starts without a home folder that it can write to.
        if !std::env::home_dir().is_some_and(|home| home.starts_with(project)) {
            read_only.push(project.to_owned());
        }
        hidden.extend(view::judges_folders(&Base::open()?));
        let fence = Self { read_only: folders(read_only), emptied: folders(hidden), open: scratch.path().to_owned() };

        let mut probe = Command::new("true");
        fence.enclose(probe.current_dir(scratch.path()));
        Ok(probe.status().is_ok().then_some(fence))
    }

    /// The command's working folder must be set already.
    pub fn enclose(&self, command: &mut Command) {
        system::enclose(command, self.clone());
    }
}

/// Those that exist, without links, and with none inside another.
fn folders(paths: Vec<PathBuf>) -> Vec<PathBuf> {
    let mut real: Vec<_> = paths.iter().filter_map(|path| path.canonicalize().ok()).filter(|it| it.is_dir()).collect();
    real.sort();
    real.dedup_by(|inner, outer| inner.starts_with(outer));
    real
}
