//! Changes a file's mode or times for a run, if the file is the run's own.

use std::fs;
use std::os::fd::AsRawFd;
use std::path::PathBuf;

use nix::errno::Errno;
use nix::fcntl::{AT_FDCWD, OFlag, open};
use nix::sys::stat::{FchmodatFlags, Mode, UtimensatFlags, fchmodat, utimensat};

use super::caller::Caller;
use crate::sandbox::plan::Plan;

pub const CHANGES: &[libc::c_long] = &[
    #[cfg(target_arch = "x86_64")]
    libc::SYS_chmod,
    libc::SYS_fchmod,
    libc::SYS_fchmodat,
    libc::SYS_utimensat,
];

pub fn change(plan: &Plan, caller: &Caller, call: libc::c_long, arguments: [u64; 6]) -> nix::Result<()> {
    let (folder, name, value, flags) = match (call, arguments) {
        (libc::SYS_fchmod, [file, mode, ..]) => (file as i32, 0, mode, 0),
        (libc::SYS_fchmodat, [folder, name, mode, ..]) => (folder as i32, name, mode, 0),
        (libc::SYS_utimensat, [folder, name, times, flags, ..]) => (folder as i32, name, times, flags as i32),
        (_, [name, mode, ..]) => (libc::AT_FDCWD, name, mode, 0),
    };
    let follow = if flags & libc::AT_SYMLINK_NOFOLLOW == 0 { OFlag::empty() } else { OFlag::O_NOFOLLOW };
    // The file that is checked is the one that is changed, whatever the run does to its path meanwhile.
    let file = open(&caller.path(folder, name)?, OFlag::O_PATH | follow, Mode::empty())?;
    let held = PathBuf::from(format!("/proc/self/fd/{}", file.as_raw_fd()));
    if !fs::read_link(&held).is_ok_and(|real| real.starts_with(&plan.shared)) {
        return Err(Errno::EPERM);
    }
    if call == libc::SYS_utimensat {
        let [accessed, modified] = caller.times(value)?;
        utimensat(AT_FDCWD, &held, &accessed, &modified, UtimensatFlags::FollowSymlink)
    } else {
        fchmodat(AT_FDCWD, &held, Mode::from_bits_truncate(value as u32 & 0o777), FchmodatFlags::FollowSymlink)
    }
}
