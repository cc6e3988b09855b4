//! Where the judge keeps its own files, which is never inside a project.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

const CACHED_FOR: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// Records that must not be lost, such as what `start` saw.
pub fn state_folder() -> Result<PathBuf> {
    folder("XDG_STATE_HOME", ".local/state")
}

/// Anything that can be made again.
pub fn cache_folder() -> Result<PathBuf> {
    folder("XDG_CACHE_HOME", ".cache")
}

/// Removes what has lain for too long in one of the cache's folders.
pub fn forget_old(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let (path, found) = entry.and_then(|entry| Ok((entry.path(), entry.metadata()?)))?;
        if found.modified()?.elapsed().is_ok_and(|age| age > CACHED_FOR) {
            if found.is_dir() { fs::remove_dir_all(path)? } else { fs::remove_file(path)? }
        }
    }
    Ok(())
}

fn folder(variable: &str, under_home: &str) -> Result<PathBuf> {
    std::env::var_os(variable)
        .map(PathBuf::from)
        .filter(|path| path.is_absolute())
        .or_else(|| std::env::home_dir().map(|home| home.join(under_home)))
        .map(|base| base.join("invigilate"))
        .with_context(|| format!("there is no home folder; set HOME or {variable}"))
}

/// Replaces a file in one step, so that a kill or a full disk leaves the old one whole.
/// A new file is readable by its owner alone, and an existing one keeps its permissions.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let replace = || -> io::Result<()> {
        let draft_path = draft_of(path);
        draft_path.parent().map(fs::create_dir_all).transpose()?;
        let mut draft = claim(&draft_path)?;
        let mut finish = || {
            draft.write_all(bytes)?;
            if let Ok(existing) = fs::metadata(path) {
                draft.set_permissions(existing.permissions())?;
            }
            fs::rename(&draft_path, path)
        };
        finish().inspect_err(|_| drop(fs::remove_file(&draft_path)))
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}

/// Where what is to become `path` is put together. The name is always the same, so that the next try takes over
/// what a killed one left.
pub fn draft_of(path: &Path) -> PathBuf {
    let digest = Sha256::digest(path.file_name().unwrap_or_default().as_encoded_bytes());
    path.with_file_name(format!(".invigilate-{}.part", hex::encode(&digest[..8])))
}

/// Opens a draft, empty, once no other writer has it.
fn claim(draft: &Path) -> io::Result<File> {
    let mut options = File::options();
    options.write(true).create(true).mode(0o600).custom_flags(libc::O_NOFOLLOW);
    loop {
        let file = options.open(draft)?;
        // Some cluster file systems have no locks, which matters only to two writers of the same file.
        let _ = file.lock();
        // The writer before us may have renamed the file that we opened.
        let inode = file.metadata()?.ino();
        if draft.metadata().is_ok_and(|named| named.ino() == inode) {
            file.set_len(0)?;
            return Ok(file);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writers_take_turns_and_leave_no_draft() {
        let folder = tempfile::tempdir().unwrap();
        let path = &folder.path().join("record");
        fs::write(draft_of(path), "what a killed writer left, which is longer".repeat(1000)).unwrap();
        std::thread::scope(|scope| {
            for byte in 0..4 {
                scope.spawn(move || {
                    for _ in 0..20 {
                        write(path, &[byte; 10_000]).unwrap();
                        let stored = fs::read(path).unwrap();
                        assert_eq!(stored, [stored[0]; 10_000]);
                    }
                });
            }
        });
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
