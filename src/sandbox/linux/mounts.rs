//! Builds a run's view out of mounts, and makes that its root.

use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use nix::NixPath;
use nix::errno::Errno;
use nix::mount::{MntFlags, MsFlags, mount, umount2};
use nix::sched::{CloneFlags, unshare};
use nix::unistd::{chdir, pivot_root};

use crate::sandbox::Trust;
use crate::sandbox::plan::{Access, Plan, Rule};

const NOTHING: Option<&str> = None;

pub fn enter(plan: &Plan) -> Result<()> {
    make_private()?;
    let root = plan.workspace.join("root");
    fs::create_dir(&root)?;
    // An unbindable mount keeps the new root from being copied into itself.
    bind(&root, &root)?;
    mount(NOTHING, &root, NOTHING, MsFlags::MS_UNBINDABLE, NOTHING)?;

    let mut builder = Builder { root, workspace: &plan.workspace, blanks: Vec::new(), pinned: Vec::new() };
    for (index, rule) in plan.rules.iter().enumerate() {
        let pinned = builder.pin_folders_above(rule, &plan.rules[..index]);
        pinned.and_then(|()| builder.add(rule)).with_context(|| format!("cannot mount {}", rule.path.display()))?;
    }
    builder.add_processes(plan.trust).context("cannot mount /proc")?;
    builder.blanks.iter().try_for_each(|blank| make_read_only(blank, 0))?;

    chdir(&builder.root)?;
    pivot_root(".", ".").context("cannot change the root")?;
    umount2(".", MntFlags::MNT_DETACH)?;
    Ok(chdir("/")?)
}

/// From here on, this process and its children have mounts of their own.
pub fn make_private() -> Result<()> {
    unshare(CloneFlags::CLONE_NEWNS).context("cannot make a mount namespace")?;
    mount(NOTHING, "/", NOTHING, MsFlags::MS_REC | MsFlags::MS_PRIVATE, NOTHING).context("cannot mount")
}

struct Builder<'a> {
    root: PathBuf,
    workspace: &'a Path,
    /// The empty folders that stand for hidden ones. They stay writable until all in them is mounted.
    blanks: Vec<PathBuf>,
    pinned: Vec<PathBuf>,
}

impl Builder<'_> {
    fn place(&self, path: &Path) -> PathBuf {
        self.root.join(path.strip_prefix("/").unwrap_or(path))
    }

    fn add(&mut self, Rule { path, access }: &Rule) -> Result<()> {
        let place = self.place(path);
        if fs::symlink_metadata(&place).is_err() {
            fs::create_dir_all(place.parent().unwrap_or(&place))?;
            match access {
                Access::Link(target) => symlink(target, &place)?,
                _ if path.is_dir() => fs::create_dir(&place)?,
                _ => drop(File::create(&place)?),
            }
        }
        let read_only = |source: &Path| bind(source, &place).and_then(|()| make_read_only(&place, libc::AT_RECURSIVE));
        match access {
            Access::Hidden if path.is_dir() => {
                mount(Some("none"), &place, Some("tmpfs"), MsFlags::empty(), Some("mode=755"))?;
                self.blanks.push(place);
                Ok(())
            }
            Access::Hidden => read_only(Path::new("/dev/null")),
            Access::Read => read_only(path),
            Access::Write => bind(path, &place),
            Access::Replaced(source) => bind(source, &place),
            Access::Layered(upper) => self.overlay(path, upper, &place),
            Access::LayeredOrRead(upper) => self.overlay(path, upper, &place).or_else(|_| read_only(path)),
            Access::Link(_) => Ok(()),
        }
    }

    /// A mount point cannot be renamed. Otherwise a run could move a guarded folder's parent aside, and make another.
    fn pin_folders_above(&mut self, rule: &Rule, earlier: &[Rule]) -> Result<()> {
        let around = earlier.iter().rfind(|outer| rule.path.starts_with(&outer.path));
        let Some(around) = around.filter(|outer| outer.access == Access::Write) else { return Ok(()) };
        let between: Vec<_> = rule.path.ancestors().skip(1).take_while(|folder| *folder != around.path).collect();
        for folder in between.into_iter().rev() {
            let place = self.place(folder);
            if !self.pinned.contains(&place) {
                bind(&place, &place)?;
                self.pinned.push(place);
            }
        }
        Ok(())
    }

    fn overlay(&self, lower: &Path, upper: &Path, place: &Path) -> Result<()> {
        let work = tempfile::tempdir_in(self.workspace)?.keep();
        // Naming the folders by descriptor spares quoting their paths.
        let folders = [File::open(lower)?, File::open(upper)?, File::open(work)?];
        let [lower, upper, work] = folders.each_ref().map(|folder| format!("/proc/self/fd/{}", folder.as_raw_fd()));
        // Without `volatile`, unmounting waits for the whole disk to be flushed.
        let options = format!("lowerdir={lower},upperdir={upper},workdir={work},userxattr,volatile");
        Ok(mount(Some("overlay"), place, Some("overlay"), MsFlags::empty(), Some(options.as_str()))?)
    }

    fn add_processes(&self, trust: Trust) -> Result<()> {
        let (place, mut flags) = (self.root.join("proc"), MsFlags::MS_NOSUID | MsFlags::MS_NODEV | MsFlags::MS_NOEXEC);
        if trust == Trust::Stranger {
            flags |= MsFlags::MS_RDONLY;
            fs::create_dir(&place)?;
            for (name, target) in [("fd", ""), ("stdin", "/0"), ("stdout", "/1"), ("stderr", "/2")] {
                symlink(format!("/proc/self/fd{target}"), self.root.join("dev").join(name))?;
            }
        }
        Ok(mount(Some("proc"), &place, Some("proc"), flags, NOTHING)?)
    }
}

pub fn bind(source: &Path, place: &Path) -> Result<()> {
    Ok(mount(Some(source), place, NOTHING, MsFlags::MS_BIND | MsFlags::MS_REC, NOTHING)?)
}

pub fn make_read_only(place: &Path, flags: libc::c_int) -> Result<()> {
    let change = libc::mount_attr { attr_set: libc::MOUNT_ATTR_RDONLY, attr_clr: 0, propagation: 0, userns_fd: 0 };
    // SAFETY: the path ends in NUL, and the size is that of `change`.
    let result = place.with_nix_path(|place| unsafe {
        libc::syscall(libc::SYS_mount_setattr, libc::AT_FDCWD, place.as_ptr(), flags, &change, size_of_val(&change))
    })?;
    Ok(Errno::result(result).map(drop)?)
}
