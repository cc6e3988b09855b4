//! Folders, revisions, patches and archives as one kind of value, and what differs between two.

pub(crate) mod archive;
mod base;
mod checkout;
mod compare;
mod folder;
mod ignored;
mod pair;
mod patch;
mod revision;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Result, ensure};
use sha2::{Digest, Sha256};

use base::{Base, Storage};
pub use checkout::{checkout_root, project_root};
use folder::Folder;
pub use ignored::is_made_by_tools;
pub use pair::open_pair;
use revision::Revision;

use crate::limits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Plain,
    Executable,
    /// The bytes are the link's target.
    Symlink,
    /// The bytes are the commit's id, in hex.
    Submodule,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    pub bytes: Arc<[u8]>,
    pub mode: Mode,
}

impl File {
    pub fn plain(bytes: impl AsRef<[u8]>) -> Self {
        Self { bytes: bytes.as_ref().into(), mode: Mode::Plain }
    }

    pub fn text(&self) -> std::borrow::Cow<'_, str> {
        decode(&self.bytes)
    }
}

/// UTF-8, or whatever a byte order mark says.
pub fn decode(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Files to lay over a tree, by path from its root. `None` removes one.
pub type Edits = BTreeMap<PathBuf, Option<File>>;

#[derive(Clone, Debug)]
pub struct Difference {
    pub path: PathBuf,
    pub before: Option<File>,
    pub after: Option<File>,
}

/// A project's files at one moment. Cheap to clone, and read only as far as needed.
///
/// What a tree has read of a folder it remembers, so open the folder again to see later edits.
#[derive(Clone)]
pub struct Tree {
    base: Arc<Base>,
    edits: Arc<Edits>,
    label: Arc<str>,
    paths: Arc<OnceLock<Vec<PathBuf>>>,
}

impl Tree {
    fn new(storage: Storage, label: impl Into<Arc<str>>) -> Self {
        Self { base: Arc::new(Base::new(storage)), edits: Arc::default(), label: label.into(), paths: Arc::default() }
    }

    /// A folder on disk. In a git checkout it holds tracked, uncommitted and untracked files.
    pub fn folder(path: &Path) -> Result<Self> {
        Ok(Self::new(Storage::Folder(Folder::open(path)?), path.to_string_lossy()))
    }

    /// A git revision of the repository around `folder`, from that folder down.
    pub fn revision(folder: &Path, revision: &str) -> Result<Self> {
        Ok(Self::new(Storage::Revision(Revision::open(folder, revision)?), revision))
    }

    /// A zip or tar archive, without the folder that wraps it.
    pub fn archive(path: &Path) -> Result<Self> {
        Self::archive_like(path, &Self::from_files([]))
    }

    /// An archive of the project that `like` is a tree of, which tells its root from a wrapping folder.
    fn archive_like(path: &Path, like: &Self) -> Result<Self> {
        Ok(Self::unpacked(archive::unwrapped(archive::read(path)?, like)?).labelled(path.to_string_lossy()))
    }

    /// Files that were sent, among which may be generated ones that the project's ignore rules leave out.
    pub(crate) fn unpacked(files: archive::Files) -> Self {
        Self::new(Storage::Unpacked(files), "archive")
    }

    /// This tree with a unified or git diff applied.
    pub fn patched(&self, patch: &[u8]) -> Result<Self> {
        Ok(self.with(patch::edits(self, patch)?))
    }

    pub(crate) fn from_files(files: impl IntoIterator<Item = (PathBuf, File)>) -> Self {
        let edits = files.into_iter().map(|(path, file)| (path, Some(file))).collect();
        Self::new(Storage::Unpacked(BTreeMap::new()), "files").with(edits)
    }

    pub(crate) fn with(&self, mut edits: Edits) -> Self {
        let mut all = Edits::clone(&self.edits);
        all.append(&mut edits);
        Self { edits: Arc::new(all), paths: Arc::default(), ..self.clone() }
    }

    /// The same tree under the name that reports give it.
    pub(crate) fn labelled(self, label: impl Into<String>) -> Self {
        Self { label: label.into().into(), ..self }
    }

    pub(crate) fn label(&self) -> &str {
        &self.label
    }

    /// The folder on disk that this tree is, or was derived from: where its dependencies are installed.
    pub(crate) fn home(&self) -> Option<&Path> {
        self.base.home()
    }

    /// The id of the commit that this tree is, or was derived from. For a folder in a checkout, that is `HEAD`.
    pub(crate) fn commit(&self) -> Option<String> {
        self.base.commit().map(|id| id.to_string())
    }

    /// Links are not followed, at the end of `path` or along it.
    pub(crate) fn read(&self, path: &Path) -> Result<Option<File>> {
        match self.edits.get(path) {
            Some(edit) => Ok(edit.clone()),
            None if is_inside(path) => self.base.read(path),
            None => Ok(None),
        }
    }

    /// The files and folders directly in `folder`, as paths from the root.
    pub(crate) fn children(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let held = self.base.held(folder, self.base.leaves_out_folder(folder)?)?;
        let mut children: BTreeSet<PathBuf> = held.into_iter().map(|child| child.path).collect();
        let edited = base::below(&self.edits, folder).map(|(name, ..)| folder.join(name));
        for child in edited.collect::<BTreeSet<_>>() {
            if self.read(&child)?.is_some() || !self.children(&child)?.is_empty() {
                children.insert(child);
            } else {
                children.remove(&child);
            }
        }
        Ok(children.into_iter().collect())
    }

    /// Every file, sorted. This walks the whole tree once, which `scan` cannot afford.
    pub(crate) fn paths(&self) -> Result<&[PathBuf]> {
        if self.edits.is_empty() {
            return self.base.paths();
        }
        let unedited = self.base.paths()?.iter().filter(|path| !self.edits.contains_key(*path));
        Ok(self.paths.get_or_init(|| {
            let written = self.edits.iter().filter(|(_, file)| file.is_some()).map(|(path, _)| path);
            let mut paths: Vec<PathBuf> = unedited.chain(written).cloned().collect();
            paths.sort();
            paths
        }))
    }

    /// What differs in `after`, sorted by path. A path that `protected` picks is compared by its
    /// bytes, whatever git's index, new ignore rules or the file's times say.
    pub(crate) fn differences(
        &self,
        after: &Self,
        protected: &(dyn Fn(&Path) -> bool + Sync),
    ) -> Result<Vec<Difference>> {
        compare::differences(self, after, protected)
    }

    /// A SHA-256 of the content, equal for equal trees of the same kind.
    pub(crate) fn digest(&self) -> Result<String> {
        let mut hasher = Sha256::new_with_prefix(self.base.digest()?);
        for (path, edit) in self.edits.iter() {
            if self.base.read(path)? != *edit {
                hasher.update(path.as_os_str().as_encoded_bytes());
                hasher.update([0, edit.as_ref().map_or(u8::MAX, |file| file.mode as u8)]);
                hasher.update(Sha256::digest(edit.as_ref().map_or(&[][..], |file| &file.bytes)));
            }
        }
        Ok(hex::encode(hasher.finalize()))
    }
}

/// Whether `path` is nothing but names, so that it cannot leave the folder it is joined to.
pub fn is_inside(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(_)))
}

fn check_size(path: &Path, bytes: u64) -> Result<()> {
    ensure!(
        bytes <= limits::FILE_BYTES,
        "{} is over the limit of {} MiB for one file; take it out of the project",
        path.display(),
        limits::FILE_BYTES >> 20
    );
    Ok(())
}
