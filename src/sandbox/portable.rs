//! What stands in for the `linux` module on other systems, where a run gets a copy and a process group.

use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use nix::unistd::Pid;

use super::Trust;
use super::plan::{Plan, Walls};

pub fn walls_for_a_copy(trust: Trust) -> Result<Walls> {
    if trust == Trust::Stranger {
        bail!("that needs Linux");
    }
    Ok(Walls::None)
}

pub fn own_program() -> io::Result<PathBuf> {
    std::env::current_exe()
}

pub fn hide_own_memory() -> Result<()> {
    Ok(())
}

pub fn prepare(plan: &Plan) -> Result<()> {
    ensure!(plan.walls == Walls::None, "overlays need Linux");
    Ok(())
}

pub fn confine(_: &Plan) -> Result<Option<OwnedFd>> {
    Ok(None)
}

pub fn descendants(_: Pid) -> Vec<Pid> {
    Vec::new()
}

pub fn uses_more_memory(_: &[Pid], _: u64) -> bool {
    false
}

pub fn unlinked_bytes(_: &[Pid]) -> u64 {
    0
}

pub fn can_layer(_: &Path) -> bool {
    false
}

pub fn is_one_mount(_: &Path) -> bool {
    false
}

pub fn attribute(_: &Path, _: &std::ffi::CStr) -> Option<u8> {
    None
}

pub fn set_attribute(_: &Path, _: &std::ffi::CStr, _: u8) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn answer(_: BorrowedFd, _: &Plan, _: &dyn Fn() -> Vec<Pid>) -> bool {
    false
}

pub fn spare_user(_: Walls) -> Option<u32> {
    None
}

pub fn can_confine_a_fork(_: &Plan) -> bool {
    false
}

pub fn hand_to_fork(_: &Plan, _: &mut std::os::unix::net::UnixStream, _: BorrowedFd, _: BorrowedFd) -> Result<()> {
    bail!("warm interpreters need Linux")
}

/// A command that needs a fence does not start.
pub fn enclose(command: &mut std::process::Command, _: super::Fence) {
    use std::os::unix::process::CommandExt;
    // SAFETY: the child only returns.
    unsafe { command.pre_exec(|| Err(io::ErrorKind::Unsupported.into())) };
}
