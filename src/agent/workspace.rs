//! A scratch work tree for an agent that is a command.

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::edits_between;
use crate::change::Baseline;
use crate::git::{Git, LOCATING_VARIABLES, OWN_IDENTITY};
use crate::sandbox::{self, Fence, Scratch};
use crate::session::hook::LOOP_VARIABLE;
use crate::tree::{Edits, Tree};

/// Folders in `node_modules` that tools write to, which each work tree has for itself.
const CACHES: &[&str] = &[".cache", ".vite", ".vite-temp", ".vitest", ".tmp"];

/// A clone of its own, so that the agent's git commands cannot reach the user's branches, index or stash.
pub struct Workspace {
    pub folder: PathBuf,
    home: PathBuf,
    base: Baseline,
    /// `None` where the system has none to offer.
    fence: Option<Fence>,
    scratch: Scratch,
}

impl Workspace {
    /// Lays out `base`, a tree that was derived from the commit `head` of the checkout at `home`.
    /// Where it can be done, commands find the `hidden` folders empty.
    pub fn new(home: &Path, head: &Tree, base: &Tree, hidden: Vec<PathBuf>) -> Result<Self> {
        let scratch = sandbox::scratch()?;
        let folder = scratch.path().join(home.file_name().unwrap_or("project".as_ref()));
        let clone = ["clone", "--quiet", "--shared", "--no-checkout", "--origin", "origin", "."].map(OsString::from);
        Git::in_folder(home).feed(&[&clone[..], &[folder.clone().into()]].concat(), &[])?;
        let git = Git::in_folder(&folder);
        git.run(&["remote", "remove", "origin"])?;
        git.run(&["checkout", "--quiet", "-B", "work", &head.commit().context("there is no commit to start from")?])?;
        sandbox::write_edits(&folder, &edits_between(&Baseline::new(head.clone())?, base)?)?;
        git.run(&["add", "--all"])?;
        let commit = ["commit", "--quiet", "--allow-empty", "--no-gpg-sign", "--message", "Set the task"];
        git.run(&[&OWN_IDENTITY[..], &commit].concat())?;

        let fence = Fence::around(&scratch, home, hidden)?;
        let workspace = Self { folder, home: home.to_owned(), base: Baseline::new(base.clone())?, fence, scratch };
        workspace.share_dependencies().context("cannot give a scratch work tree the installed dependencies")?;
        Ok(workspace)
    }

    /// What has been changed in the folder.
    pub fn work(&self) -> Result<Edits> {
        edits_between(&self.base, &Tree::folder(&self.folder)?)
    }

    /// Makes the folder hold `work` and no other change, given that it holds `present`.
    pub fn restore(&self, present: &Edits, work: &Edits) -> Result<()> {
        let mut edits = work.clone();
        for path in present.keys().filter(|path| !work.contains_key(*path)) {
            edits.insert(path.clone(), self.base.tree.read(path)?);
        }
        edits.retain(|path, file| present.get(path) != Some(file));
        sandbox::write_edits(&self.folder, &edits)
    }

    /// Runs `script` in the folder. It can run the project's tests there, on its own code and not on an editable
    /// install of the user's, and what it installs with pip stays out of the user's environment.
    pub fn shell(&self, script: &str) -> Result<Command> {
        let installed = self.scratch.folder(".pip")?;
        let mut command = Command::new("sh");
        command.args(["-c", script]).current_dir(&self.folder).env(LOOP_VARIABLE, &self.folder);
        prepend(&mut command, "PATH", [self.home.join(".venv/bin")])?;
        prepend(&mut command, "PYTHONPATH", [self.folder.join("src"), self.folder.clone(), installed.clone()])?;
        command.env("PIP_TARGET", installed).env("PWD", &self.folder);
        for variable in LOCATING_VARIABLES {
            command.env_remove(variable);
        }
        if let Some(fence) = &self.fence {
            fence.enclose(&mut command);
        }
        Ok(command)
    }

    fn share_dependencies(&self) -> Result<()> {
        let exclude = self.folder.join(".git/info/exclude");
        crate::store::write(&exclude, b"node_modules\n")?;
        for manifest in self.base.tree.paths()?.iter().filter(|path| path.ends_with("package.json")) {
            let modules = manifest.with_file_name("node_modules");
            if !self.home.join(&modules).is_dir() || self.folder.join(&modules).exists() {
                continue;
            }
            // Only the fence keeps an agent from writing through a link.
            if self.fence.is_some() { self.link_packages(&modules)? } else { self.copy_packages(&modules)? }
        }
        Ok(())
    }

    fn copy_packages(&self, modules: &Path) -> Result<()> {
        let (from, to) = (self.home.join(modules).join("."), self.folder.join(modules));
        let copied = Command::new("cp").arg("-RP").args([from, to]).output()?;
        ensure!(copied.status.success(), "{}", String::from_utf8_lossy(&copied.stderr).trim());
        Ok(())
    }

    /// Links each package by itself, so that one which the agent installs lands here.
    fn link_packages(&self, modules: &Path) -> Result<()> {
        fs::create_dir(self.folder.join(modules))?;
        for entry in fs::read_dir(self.home.join(modules))? {
            let entry = entry?;
            let (name, path) = (entry.file_name(), modules.join(entry.file_name()));
            let target = entry.path().canonicalize().unwrap_or_else(|_| entry.path());
            let member =
                target.strip_prefix(&self.home).ok().filter(|inner| !inner.iter().any(|part| part == "node_modules"));
            if name.as_encoded_bytes().starts_with(b"@") && target.is_dir() {
                self.link_packages(&path)?;
            } else if target.is_dir() && !CACHES.iter().any(|cache| name == *cache) {
                symlink(member.map_or(target.clone(), |member| self.folder.join(member)), self.folder.join(path))?;
            }
        }
        Ok(())
    }
}

/// Puts those of `folders` that exist first in a list such as `PATH`.
fn prepend(command: &mut Command, variable: &str, folders: impl IntoIterator<Item = PathBuf>) -> Result<()> {
    let inherited = std::env::var_os(variable);
    let first = folders.into_iter().filter(|folder| folder.is_dir());
    command.env(variable, std::env::join_paths(first.chain(inherited.iter().flat_map(std::env::split_paths)))?);
    Ok(())
}
