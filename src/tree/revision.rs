//! A commit, read from git's object store.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use gix::objs::tree::EntryKind;
use gix::{ObjectId, Repository};

use super::Mode;
use super::base::Entry;
use super::checkout::{Checkout, canonical};

pub struct Revision {
    pub checkout: Checkout,
    pub commit: ObjectId,
    /// The git tree of the folder that this revision was opened from.
    pub root: ObjectId,
    pub home: Option<PathBuf>,
}

impl Revision {
    pub fn open(folder: &Path, name: &str) -> Result<Self> {
        let folder = canonical(folder)?;
        Self::named(Checkout::around(&folder)?, folder, name)
    }

    pub fn named(checkout: Checkout, folder: PathBuf, name: &str) -> Result<Self> {
        let commit = checkout.with(|repository| resolve(repository, name))?;
        Self::at(checkout, folder, commit)
    }

    pub fn at(checkout: Checkout, folder: PathBuf, commit: ObjectId) -> Result<Self> {
        let (root, is_bare) = checkout.with(|repository| -> Result<_> {
            let mut root = repository.find_commit(commit)?.tree_id()?.detach();
            if !checkout.prefix.as_os_str().is_empty() {
                let entry = repository.find_tree(root)?.lookup_entry_by_path(&checkout.prefix)?;
                let entry = entry.filter(|entry| entry.mode().is_tree());
                root = entry.map_or(repository.object_hash().empty_tree(), |entry| entry.object_id());
            }
            Ok((root, repository.workdir().is_none()))
        })?;
        Ok(Self { checkout, commit, root, home: (!is_bare).then_some(folder) })
    }

    pub fn list(&self, tree: ObjectId) -> Result<Vec<Entry>> {
        self.checkout.with(|repository| {
            let tree =
                repository.find_tree(tree).context("git lacks part of the commit; fetch it, or try `git fsck`")?;
            let entries = tree.decode()?.entries.into_iter();
            // Git refuses to check these out, as they would leave the folder.
            let entries = entries.filter(|entry| {
                !entry.filename.contains(&b'/') && !matches!(&**entry.filename, b"" | b"." | b".." | b".git")
            });
            let entries = entries.map(|entry| {
                let mode = match entry.mode.kind() {
                    EntryKind::Tree => None,
                    EntryKind::Blob => Some(Mode::Plain),
                    EntryKind::BlobExecutable => Some(Mode::Executable),
                    EntryKind::Link => Some(Mode::Symlink),
                    EntryKind::Commit => Some(Mode::Submodule),
                };
                Entry::stored(OsStr::from_bytes(entry.filename).to_owned(), mode, entry.oid.to_owned())
            });
            Ok(entries.collect())
        })
    }

    /// A file by its path from the repository's root, which may be above this tree's.
    pub fn read_from_top(&self, path: &Path) -> Result<Option<Vec<u8>>> {
        self.checkout.with(|repository| {
            let entry = repository.find_commit(self.commit)?.tree()?.lookup_entry_by_path(path)?;
            let entry = entry.filter(|entry| entry.mode().is_blob());
            Ok(entry.map(|entry| entry.object()).transpose()?.map(|object| object.detach().data))
        })
    }
}

pub fn resolve(repository: &Repository, name: &str) -> Result<ObjectId> {
    // A whole id needs none of the search that a prefix does.
    let id =
        || ObjectId::from_hex(name.as_bytes()).ok().or_else(|| Some(repository.rev_parse_single(name).ok()?.detach()));
    let commit = || Some(repository.find_object(id()?).ok()?.peel_to_commit().ok()?.id);
    commit().ok_or_else(|| {
        if repository.head().is_ok_and(|head| head.is_unborn()) {
            anyhow!(
                "this repository has no commit yet; commit the tests first, \
                 or give the tree from before the work as --before FOLDER"
            )
        } else if repository.is_shallow().unwrap_or(false) {
            anyhow!("unknown revision `{name}` in this shallow clone; {FETCH_HISTORY}")
        } else {
            anyhow!(
                "unknown revision `{name}`, and no file or folder has that name; check the spelling, or `git fetch` it"
            )
        }
    })
}

pub const FETCH_HISTORY: &str = "run `git fetch --unshallow` (in GitHub Actions, check out with `fetch-depth: 0`)";
