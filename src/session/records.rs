//! The folder, outside the project, that holds all that `start` and the hooks remember about one work tree.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::store;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    record: T,
}

/// One work tree's records. No other process reads or changes them while this value lives.
pub struct Records {
    pub root: PathBuf,
    pub folder: PathBuf,
    _lock: fs::File,
}

impl Records {
    pub fn open(root: &Path) -> Result<Self> {
        let (root, folder) = locate(root)?;
        let lock = || -> std::io::Result<fs::File> {
            fs::create_dir_all(&folder)?;
            let file = fs::File::create(folder.join("lock"))?;
            file.lock()?;
            Ok(file)
        };
        let lock =
            lock().with_context(|| format!("cannot keep records in {}; set XDG_STATE_HOME", folder.display()))?;
        Ok(Self { root, folder, _lock: lock })
    }

    /// Tells, without taking the lock or making anything, whether the record `name` exists.
    pub fn holds(root: &Path, name: &str) -> bool {
        locate(root).is_ok_and(|(_, folder)| folder.join(name).exists())
    }

    pub fn read<T: DeserializeOwned>(&self, name: impl AsRef<Path>) -> Result<Option<T>> {
        let path = self.folder.join(name);
        let parse = |bytes: Vec<u8>| -> Result<T> {
            let Versioned { version, record: IgnoredAny } = serde_json::from_slice(&bytes)?;
            ensure!(version == VERSION, "it has version {version}, and this program reads {VERSION}");
            Ok(serde_json::from_slice::<Versioned<T>>(&bytes)?.record)
        };
        let parsed = read_if_there(&path)?.map(parse).transpose();
        parsed.with_context(|| format!("cannot use the record {}; `invigilate start --clear` drops it", path.display()))
    }

    pub fn write<T: Serialize>(&self, name: impl AsRef<Path>, record: &T) -> Result<()> {
        store::write(&self.folder.join(name), &serde_json::to_vec(&Versioned { version: VERSION, record })?)
    }

    pub fn remove(&self, name: impl AsRef<Path>) -> Result<()> {
        let path = self.folder.join(name);
        match fs::remove_file(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            removed => removed.with_context(|| format!("cannot remove {}", path.display())),
        }
    }

    /// The records in a subfolder, the last written first.
    pub fn list(&self, subfolder: &str) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.folder.join(subfolder)).into_iter().flatten().flatten();
        let (drafts, mut entries): (Vec<_>, Vec<_>) =
            entries.partition(|entry| entry.file_name().as_encoded_bytes().starts_with(b"."));
        // While the lock is held, a draft can only be what a killed write left.
        drafts.iter().for_each(|draft| drop(fs::remove_file(draft.path())));
        entries.sort_by_cached_key(|entry| std::cmp::Reverse(entry.metadata().and_then(|file| file.modified()).ok()));
        entries.iter().map(|entry| Path::new(subfolder).join(entry.file_name())).collect()
    }
}

/// The project that `folder` is in. A record holds a copy of all that is not committed, so a home folder will not do.
pub fn project_around(folder: &Path) -> Result<PathBuf> {
    let root = crate::tree::project_root(folder)?;
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    let holds_home = home.is_some_and(|home| home.starts_with(&root));
    ensure!(
        !holds_home || root.join(".git").exists(),
        "{} holds all your files, and is no project; change to the project's folder",
        root.display()
    );
    Ok(root)
}

fn locate(root: &Path) -> Result<(PathBuf, PathBuf)> {
    let root = root.canonicalize().with_context(|| format!("cannot open {}", root.display()))?;
    let folder = store::state_folder()?.join("projects").join(digest(root.as_os_str().as_encoded_bytes()));
    Ok((root, folder))
}

pub fn read_if_there(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        bytes => bytes.map(Some).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// A name for some bytes, fit for a file.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(&Sha256::digest(bytes)[..16])
}

pub fn age(since: SystemTime) -> Duration {
    since.elapsed().unwrap_or_default()
}
