//! Turns a command into a plan: what it sees of the machine, and its environment.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::PoisonError;
use std::{env, fs, io};

use anyhow::Result;
use sha2::{Digest, Sha256};

use super::{CacheWrites, Stage, compiled};
use crate::sandbox::environment::{self, Environment, Moves};
use crate::sandbox::plan::{Access, PYTHON, Plan, Rule, Walls};
use crate::sandbox::view::{self, View};
use crate::sandbox::{Command, Network, Trust, copy, system, toolchains};

const DEVICES: [&str; 5] = ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];

impl Stage<'_> {
    pub(super) fn plan(&self, command: &Command, cache_writes: CacheWrites) -> Result<Plan> {
        let workspace = tempfile::tempdir_in(self.scratch.path())?.keep();
        let mut view = match self.sandbox.trust {
            Trust::Own => self.owners_view(command)?,
            Trust::Stranger => self.strangers_view(command, &workspace)?,
        };
        let mut moves = Moves::default();
        self.show_caches(command, cache_writes, &mut view, &mut moves)?;
        self.show_tree(&mut view, &mut moves)?;
        let rules = view.rules();
        Ok(Plan {
            argv: command.argv.iter().map(|argument| moves.apply(argument)).collect(),
            folder: self.root.join(&command.folder),
            env: self.environment(command, &moves, &rules)?.into_iter().collect(),
            trust: self.sandbox.trust,
            walls: self.sandbox.walls,
            rules,
            user: self.user,
            jail: None,
            fork: None,
            shared: self.shared.clone(),
            network: self.job.network,
            limits: self.job.limits.clone(),
            staged_at: self.staged_at,
            scratch: self.scratch.path().to_owned(),
            workspace,
        })
    }

    fn has_mounts(&self) -> bool {
        self.sandbox.walls == Walls::Namespaces
    }

    /// Without the network, what a run writes is thrown away too, so that held-back tests cannot be left anywhere.
    fn owners_view(&self, command: &Command) -> io::Result<View> {
        let has_network = self.job.network == Network::Kept;
        let mut view = View::new(if has_network { Access::Write } else { Access::Read });
        if !has_network && self.has_mounts() {
            view.set("/dev/shm", Access::Replaced(self.scratch.folder("shm")?));
            for folder in [Some("/tmp".into()), Some("/var/tmp".into()), env::home_dir()].into_iter().flatten() {
                view.set(&folder, self.throwaway_layer(&folder)?);
            }
            view::service_sockets().iter().for_each(|socket| view.set(socket, Access::Hidden));
        } else if !has_network {
            view.set("/dev", Access::Write);
            if self.job.network != Network::Apart {
                view.set("/tmp", Access::Write);
            }
            env::home_dir().iter().for_each(|home| view.keep_unwritten(home));
        }
        self.hidden.iter().for_each(|path| view.set(path, Access::Hidden));
        if let Some(home) = &self.home {
            let checkout = view::checkout(home);
            view.keep_unwritten(checkout);
            view.set(home, Access::Read);
            view::git_folders(checkout).iter().for_each(|folder| view.keep_unwritten(folder));
        }
        view::controls().iter().for_each(|path| view.keep_unwritten(path));
        self.outside(&command.readable).for_each(|path| view.set(path, Access::Read));
        Ok(view)
    }

    fn strangers_view(&self, command: &Command, workspace: &Path) -> io::Result<View> {
        let mut view = View::new(Access::Hidden);
        let interpreters = command.readable.iter().map(|folder| folder.join("bin/python"));
        let programs = interpreters.chain(command.argv.first().map(PathBuf::from));
        let installations: Vec<_> = programs.flat_map(|program| toolchains::around(&program)).collect();
        for paths in [&self.sandbox.toolchains, &installations, &command.readable] {
            self.outside(paths).for_each(|path| view.set(path, Access::Read));
        }
        if self.job.network == Network::Kept {
            view.set("/etc/resolv.conf", Access::Read);
        }
        DEVICES.iter().for_each(|device| view.set(device, Access::Write));
        if self.has_mounts() {
            for (folder, name) in [("/tmp", "tmp"), ("/dev/shm", "shm")] {
                fs::create_dir(workspace.join(name))?;
                view.set(folder, Access::Replaced(workspace.join(name)));
            }
        } else {
            view.set("/proc", Access::Read);
        }
        self.hidden.iter().chain(&toolchains::credentials()).for_each(|path| view.set(path, Access::Hidden));
        Ok(view)
    }

    /// Those of `paths` that are not part of the project.
    fn outside<'p>(&self, paths: &'p [PathBuf]) -> impl Iterator<Item = &'p PathBuf> {
        let inside = |path: &Path| self.home_spellings().chain([&*self.shared]).any(|folder| path.starts_with(folder));
        paths.iter().filter(move |path| !inside(path.canonicalize().as_deref().unwrap_or(path)))
    }

    fn show_caches(&self, command: &Command, writes: CacheWrites, view: &mut View, moves: &mut Moves) -> Result<()> {
        for seed in self.seeded.lock().unwrap_or_else(PoisonError::into_inner).iter() {
            view.set(seed, Access::Read);
        }
        if let Some(kept) = &self.kept {
            view.set(kept, Access::Layered(self.scratch.folder(compiled::ADDED)?));
        }
        if let CacheWrites::KeptIn(folder) = writes {
            view.set(folder, Access::Write);
        }
        for cache in self.outside(&command.caches) {
            // One that cannot be made is only a cold cache.
            let _ = fs::create_dir_all(cache);
            if writes == CacheWrites::Kept {
                view.set(cache, Access::Write);
            } else if self.has_mounts() {
                view.set(cache, self.throwaway_layer(cache)?);
            } else {
                let stand_in = self.shared.join(short_name(cache));
                if !stand_in.exists() {
                    copy::build_cache(cache, &stand_in)?;
                }
                view.set(cache, Access::Read);
                moves.0.push((cache.clone(), stand_in));
            }
        }
        Ok(())
    }

    /// The project's folder as the job spells it, and with links resolved.
    fn home_spellings(&self) -> impl Iterator<Item = &Path> {
        self.home.as_deref().into_iter().chain(self.job.home).filter(|folder| folder.is_absolute())
    }

    fn show_tree(&self, view: &mut View, moves: &mut Moves) -> io::Result<()> {
        // Each folder is named, and not the one around them, so that none can be swapped for a link.
        self.scratch.folder("w/tmp")?;
        self.scratch.folder("w/home")?;
        for entry in fs::read_dir(&self.shared)? {
            view.set(entry?.path(), Access::Write);
        }
        let Some(home) = &self.home else { return Ok(()) };
        let packages = home.ancestors().filter_map(|folder| folder.join("node_modules").canonicalize().ok());
        for packages in packages.filter(|real| real.ends_with("node_modules") && !real.starts_with(home)) {
            view.set(&packages, if self.has_mounts() { self.throwaway_layer(&packages)? } else { Access::Read });
        }
        if self.is_layered() {
            view.cover(home, Access::Layered(self.written.clone()));
        } else {
            self.linked.iter().for_each(|original| view.set(original, Access::Read));

            // A virtual environment is used where it is.
            let environments = self.linked.iter().filter(|folder| folder.join("bin/python").exists());
            moves.0.extend(environments.map(|folder| (folder.clone(), folder.clone())));
            moves.0.extend(self.home_spellings().map(|from| (from.to_owned(), self.root.clone())));
        }
        Ok(())
    }

    fn throwaway_layer(&self, folder: &Path) -> io::Result<Access> {
        if !system::is_one_mount(folder) {
            return Ok(Access::Read);
        }
        Ok(Access::LayeredOrRead(self.scratch.folder(short_name(folder))?))
    }

    fn environment(&self, command: &Command, moves: &Moves, rules: &[Rule]) -> io::Result<Environment> {
        let mut env = environment::inherited(self.sandbox.trust);
        env.insert("TMPDIR".into(), self.shared.join("tmp").into());
        if let Some(home) = self.home_folder(rules)? {
            env.insert("HOME".into(), home.into());
            env.extend(toolchains::user_base().map(|base| ("PYTHONUSERBASE".into(), base.into())));
            for (name, usual) in toolchains::HOMES {
                env.extend(toolchains::home_of(name, usual).map(|folder| (name.into(), folder.into())));
            }
        }
        for (name, value) in &command.env {
            match value {
                Some(value) => env.insert(name.clone(), value.clone()),
                None => env.remove(name),
            };
        }
        env.values_mut().for_each(|value| *value = moves.apply(value));
        env.insert("PWD".into(), self.root.join(&command.folder).components().collect::<PathBuf>().into());
        if self.home.is_some() && !self.is_layered() {
            environment::prepend(&mut env, "PYTHONPATH", &self.shared.join(PYTHON));
        }
        if self.sandbox.walls == Walls::None {
            // Nothing else keeps these two from writing through the copy's links.
            env.insert("PYTHONDONTWRITEBYTECODE".into(), "1".into());
            env.insert("GIT_OPTIONAL_LOCKS".into(), "0".into());
        }
        Ok(env)
    }

    /// The home folder that the run gets in place of the user's, if it gets another.
    fn home_folder(&self, rules: &[Rule]) -> io::Result<Option<PathBuf>> {
        let stand_in = self.shared.join("home");
        let real = env::home_dir().and_then(|home| home.canonicalize().ok());
        match (self.sandbox.trust, self.sandbox.walls, real) {
            (Trust::Stranger, ..) => Ok(Some(stand_in)),
            (Trust::Own, Walls::Landlock, Some(real)) => {
                if fs::read_dir(&stand_in)?.next().is_none() {
                    let guarded = rules.iter().filter(|rule| rule.access != Access::Write);
                    let guarded: Vec<_> = guarded.map(|rule| rule.path.clone()).collect();
                    copy::home_folder(&real, &stand_in, &guarded)?;
                }
                Ok(Some(stand_in))
            }
            _ => Ok(None),
        }
    }
}

/// A name that stands for a whole path.
fn short_name(path: &Path) -> String {
    hex::encode(&Sha256::digest(OsStr::as_encoded_bytes(path.as_os_str()))[..4])
}
