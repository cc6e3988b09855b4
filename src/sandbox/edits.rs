//! Writes a job's edits into a copy or an overlay's upper layer, never through a link.

use std::ffi::OsStr;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Context, Result, ensure};

use super::{layer, scratch};
use crate::tree::{Edits, File, Mode, is_inside};

pub struct Target<'a> {
    pub folder: &'a Path,
    pub home: Option<&'a Path>,
    /// Whether `folder` is laid over `home`, so that a removal needs a marker.
    pub layered: bool,
}

impl Target<'_> {
    pub fn apply(&self, edits: &Edits) -> Result<()> {
        // Removals go first, since a file may take the place of a folder or the other way round.
        let (removals, writes): (Vec<_>, Vec<_>) = edits.iter().partition(|(_, file)| file.is_none());
        for (path, file) in removals.into_iter().chain(writes) {
            ensure!(is_inside(path) && path.file_name().is_some(), "{} is not a path inside the tree", path.display());
            match file {
                Some(file) => self.write(path, file),
                None => self.remove(path),
            }
            .with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }

    pub fn remove(&self, path: &Path) -> io::Result<()> {
        let holder = if self.layered { self.home.unwrap_or(self.folder) } else { self.folder };
        let in_real_folders = path.ancestors().skip(1).all(|folder| is_real_folder(&holder.join(folder)));
        if !in_real_folders || fs::symlink_metadata(holder.join(path)).is_err() {
            return Ok(());
        }
        let place = self.clear(path)?;
        if self.layered { layer::mark_removed(&place) } else { Ok(()) }
    }

    fn write(&self, path: &Path, file: &File) -> io::Result<()> {
        let mode = match file.mode {
            Mode::Submodule => return self.make_folders(path),
            Mode::Symlink => return symlink(OsStr::from_bytes(&file.bytes), self.clear(path)?),
            Mode::Executable => 0o777,
            Mode::Plain => 0o666,
        };
        let mut written = OpenOptions::new().write(true).create_new(true).mode(mode).open(self.clear(path)?)?;
        written.write_all(&file.bytes)?;
        // Python trusts compiled code whose source has the same size and the same time in whole seconds.
        let second = written.metadata()?.mtime();
        if self.home.and_then(|home| fs::metadata(home.join(path)).ok()).is_some_and(|old| old.mtime() == second) {
            written.set_modified(UNIX_EPOCH + Duration::from_secs(second.unsigned_abs() + 1))?;
        }
        Ok(())
    }

    /// The place for `path`, with its folders made and nothing at it.
    fn clear(&self, path: &Path) -> io::Result<PathBuf> {
        self.make_folders(path.parent().unwrap_or(path))?;
        let place = self.folder.join(path);
        scratch::remove(&place)?;
        Ok(place)
    }

    fn make_folders(&self, path: &Path) -> io::Result<()> {
        let mut folder = self.folder.to_owned();
        for name in path {
            folder.push(name);
            if !is_real_folder(&folder) {
                let replaced = fs::remove_file(&folder).is_ok();
                fs::create_dir(&folder)?;
                if replaced && self.layered {
                    layer::mark_opaque(&folder)?;
                }
            }
        }
        Ok(())
    }
}

fn is_real_folder(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|found| found.is_dir())
}
