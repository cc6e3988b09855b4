//! Reads what a system call's arguments point to.

use std::ffi::{CStr, OsStr};
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use nix::errno::Errno;
use nix::sys::time::TimeSpec;

/// The calling thread's folder in `/proc`.
pub struct Caller(PathBuf);

impl Caller {
    pub fn new(thread: u32) -> Self {
        Self(PathBuf::from(format!("/proc/{thread}")))
    }

    pub fn read(&self, address: u64, buffer: &mut [u8]) -> nix::Result<()> {
        File::open(self.0.join("mem"))
            .and_then(|memory| memory.read_at(buffer, address))
            .map(drop)
            .or(Err(Errno::EFAULT))
    }

    /// The supervisor's path to what the caller names by a folder's descriptor and a string's address.
    pub fn path(&self, folder: i32, name: u64) -> nix::Result<PathBuf> {
        let folder = self.0.join(if folder == libc::AT_FDCWD { "cwd".to_owned() } else { format!("fd/{folder}") });
        if name == 0 {
            return Ok(folder);
        }
        let mut buffer = [0; libc::PATH_MAX as usize];
        self.read(name, &mut buffer)?;
        let name = CStr::from_bytes_until_nul(&buffer).or(Err(Errno::ENAMETOOLONG))?;
        let name = Path::new(OsStr::from_bytes(name.to_bytes()));
        Ok(name.strip_prefix("/proc/self").map_or_else(|_| folder.join(name), |own| self.0.join(own)))
    }

    pub fn times(&self, address: u64) -> nix::Result<[TimeSpec; 2]> {
        if address == 0 {
            return Ok([TimeSpec::UTIME_NOW; 2]);
        }
        let mut words = [[0; 8]; 4];
        self.read(address, words.as_flattened_mut())?;
        let words = words.map(i64::from_ne_bytes);
        Ok([TimeSpec::new(words[0], words[1]), TimeSpec::new(words[2], words[3])])
    }
}
