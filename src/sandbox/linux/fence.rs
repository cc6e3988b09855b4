//! Puts a fence up out of mounts, in the process that is about to become the command.

use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use nix::mount::{MsFlags, mount};
use nix::sys::prctl;

use super::{mounts, namespaces, privileges};
use crate::sandbox::Fence;

pub fn enclose(command: &mut Command, fence: Fence) {
    let folder = command.get_current_dir().unwrap_or(&fence.open).to_owned();
    let needs_user = !privileges::can_mount();
    // SAFETY: besides system calls the child only makes a few short strings, which come from its own thread's heap.
    unsafe { command.pre_exec(move || put_up(&fence, &folder, needs_user).map_err(io::Error::other)) };
}

fn put_up(fence: &Fence, folder: &Path, needs_user: bool) -> Result<()> {
    if needs_user {
        // A process that hides its memory cannot write its own map of users.
        prctl::set_dumpable(true)?;
        namespaces::create_user()?;
    }
    mounts::make_private()?;
    let open = File::open(&fence.open)?;
    for folder in &fence.read_only {
        mounts::bind(folder, folder)?;
        mounts::make_read_only(folder, libc::AT_RECURSIVE)?;
    }
    for folder in &fence.emptied {
        mount(Some("none"), folder, Some("tmpfs"), MsFlags::empty(), Some("mode=700"))?;
    }
    fs::create_dir_all(&fence.open)?;
    mounts::bind(format!("/proc/self/fd/{}", open.as_raw_fd()).as_ref(), &fence.open)?;
    // The folder that it is in now still leads to what has been covered.
    Ok(std::env::set_current_dir(folder)?)
}
