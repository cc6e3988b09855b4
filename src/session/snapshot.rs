//! A work tree at one moment, kept as a commit and the files that differed from it.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bstr::{ByteSlice, ByteVec};
use serde::{Deserialize, Serialize};

use super::records::{Records, digest};
use crate::project::Project;
use crate::store;
use crate::tree::{Edits, File, Mode, Tree};

const BLOBS: &str = "blobs";

#[derive(Serialize, Deserialize)]
#[serde(remote = "Mode", rename_all = "kebab-case")]
enum StoredMode {
    Plain,
    Executable,
    Symlink,
    Submodule,
}

#[derive(Clone, Serialize, Deserialize)]
struct Stored {
    blob: String,
    #[serde(with = "StoredMode")]
    mode: Mode,
}

/// [`Edits`] whose contents are in the records, each stored once. Paths are escaped, since JSON holds only UTF-8.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Layer(BTreeMap<String, Option<Stored>>);

impl Layer {
    pub fn insert(&mut self, records: &Records, path: &Path, file: Option<&File>) -> Result<()> {
        let keep = |file: &File| -> Result<Stored> {
            let blob = digest(&file.bytes);
            let place = records.folder.join(BLOBS).join(&blob);
            if !place.exists() {
                store::write(&place, &file.bytes)?;
            }
            Ok(Stored { blob, mode: file.mode })
        };
        self.0.insert(escape(path), file.map(keep).transpose()?);
        Ok(())
    }

    pub fn remove(&mut self, path: &Path) {
        self.0.remove(&escape(path));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.0.keys().map(|path| unescape(path))
    }

    /// Reads the files that `wanted` picks.
    pub fn load(&self, records: &Records, wanted: &dyn Fn(&Path) -> bool) -> Result<Edits> {
        let read = |stored: &Stored| -> Result<File> {
            let bytes = std::fs::read(records.folder.join(BLOBS).join(&stored.blob))
                .context("part of the recorded tree is gone; run `invigilate start` again")?;
            Ok(File { bytes: bytes.into(), mode: stored.mode })
        };
        let entries = self.0.iter().map(|(path, stored)| (unescape(path), stored)).filter(|(path, _)| wanted(path));
        entries.map(|(path, stored)| Ok((path, stored.as_ref().map(read).transpose()?))).collect()
    }
}

pub fn escape(path: &Path) -> String {
    path.as_os_str().as_encoded_bytes().escape_bytes().to_string()
}

pub fn unescape(path: &str) -> PathBuf {
    OsString::from_vec(Vec::unescape_bytes(path)).into()
}

/// Deletes the contents that none of these layers needs.
pub fn sweep<'a>(records: &Records, layers: impl Iterator<Item = &'a Layer>) -> Result<()> {
    let stored = layers.flat_map(|layer| layer.0.values().flatten());
    let needed: HashSet<_> = stored.map(|stored| Path::new(BLOBS).join(&stored.blob)).collect();
    records.list(BLOBS).iter().filter(|blob| !needed.contains(*blob)).try_for_each(|blob| records.remove(blob))
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Snapshot {
    /// `None` without git, or before the first commit.
    pub commit: Option<String>,
    pub layer: Layer,
}

impl Snapshot {
    /// Stores `tree`, which is the work tree or derived from it.
    pub fn take(records: &Records, tree: &Tree) -> Result<Self> {
        let mut snapshot = Self { commit: tree.commit(), layer: Layer::default() };
        let committed = snapshot.tree(records)?;
        let roles = Project::read(tree)?;
        for difference in committed.differences(tree, &|path| roles.role(path).is_protected())? {
            snapshot.layer.insert(records, &difference.path, difference.after.as_ref())?;
        }
        Ok(snapshot)
    }

    pub fn tree(&self, records: &Records) -> Result<Tree> {
        self.part(records, &|_| true)
    }

    /// The tree with only those uncommitted files that `wanted` picks, which saves reading the others.
    pub fn part(&self, records: &Records, wanted: &dyn Fn(&Path) -> bool) -> Result<Tree> {
        let committed = match &self.commit {
            Some(commit) => Tree::revision(&records.root, commit)
                .context("the recorded commit is gone from the repository; run `invigilate start` again")?,
            None => Tree::from_files([]),
        };
        Ok(committed.with(self.layer.load(records, wanted)?))
    }
}
