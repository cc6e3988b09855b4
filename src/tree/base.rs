//! A tree without its edits: one way to list and read a folder, a revision or an archive.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::{Context, Result};
use foldhash::HashMap;
use gix::ObjectId;
use sha2::{Digest, Sha256};

use super::archive::{Files, check_depth};
use super::checkout::Checkout;
use super::folder::Folder;
use super::ignored::{self, Rules};
use super::revision::Revision;
use super::{File, Mode};

pub enum Storage {
    Folder(Folder),
    Revision(Revision),
    Unpacked(Files),
}

/// One name in a folder.
pub struct Entry {
    pub name: OsString,
    /// `None` for a folder.
    pub mode: Option<Mode>,
    /// Git tracks it, or something in it.
    pub tracked: bool,
    /// Git's id for the content, once it is known for certain.
    pub id: OnceLock<ObjectId>,
    /// The id in git's index, if the file's size and times are still those recorded there.
    pub indexed: Option<ObjectId>,
}

impl Entry {
    pub fn untracked(name: OsString, mode: Option<Mode>) -> Self {
        Self { name, mode, tracked: false, id: OnceLock::new(), indexed: None }
    }

    pub fn stored(name: OsString, mode: Option<Mode>, id: ObjectId) -> Self {
        Self { name, mode, tracked: true, id: id.into(), indexed: None }
    }
}

/// A folder's entries, sorted by name.
pub type Listing = Arc<[Entry]>;

pub fn find(listing: &[Entry], name: impl AsRef<OsStr>) -> Option<&Entry> {
    listing.binary_search_by(|entry| entry.name.as_os_str().cmp(name.as_ref())).ok().map(|index| &listing[index])
}

/// What has been worked out for each folder so far.
pub struct PerFolder<T: ?Sized>(Mutex<HashMap<PathBuf, Arc<T>>>);

impl<T: ?Sized> Default for PerFolder<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: ?Sized> PerFolder<T> {
    pub fn get_or(&self, folder: &Path, make: impl FnOnce() -> Result<Arc<T>>) -> Result<Arc<T>> {
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(value) = known().get(folder) {
            return Ok(value.clone());
        }
        let value = make()?;
        Ok(known().entry(folder.to_owned()).or_insert(value).clone())
    }
}

/// A file or folder that is part of a tree.
pub struct Held {
    pub path: PathBuf,
    is_folder: bool,
    /// Only what git tracks in this folder is part of the tree.
    left_out: bool,
}

pub struct Base {
    pub storage: Storage,
    rules: Rules,
    listings: PerFolder<[Entry]>,
    paths: OnceLock<Vec<PathBuf>>,
    digest: OnceLock<[u8; 32]>,
}

impl Base {
    pub fn new(storage: Storage) -> Self {
        let (rules, listings) = Default::default();
        Self { storage, rules, listings, paths: OnceLock::new(), digest: OnceLock::new() }
    }

    pub fn home(&self) -> Option<&Path> {
        match &self.storage {
            Storage::Folder(folder) => Some(&folder.root),
            Storage::Revision(revision) => revision.home.as_deref(),
            Storage::Unpacked(_) => None,
        }
    }

    pub fn checkout(&self) -> Option<&Checkout> {
        match &self.storage {
            Storage::Folder(folder) => folder.checkout(),
            Storage::Revision(revision) => Some(&revision.checkout),
            Storage::Unpacked(_) => None,
        }
    }

    pub fn commit(&self) -> Option<ObjectId> {
        match &self.storage {
            Storage::Revision(revision) => Some(revision.commit),
            _ => self.checkout()?.head(),
        }
    }

    pub fn is_revision(&self) -> bool {
        matches!(self.storage, Storage::Revision(_))
    }

    pub fn is_folder(&self) -> bool {
        matches!(self.storage, Storage::Folder(_))
    }

    /// All that is in `folder`, ignored or not. It is empty if there is no such folder.
    pub fn list(&self, folder: &Path) -> Result<Listing> {
        self.listings.get_or(folder, || {
            let mut id = None;
            if let (Some(parent), Some(name)) = (folder.parent(), folder.file_name()) {
                match find(&self.list(parent)?, name) {
                    Some(entry) if entry.mode.is_none() => id = entry.id.get().copied(),
                    _ => return Ok(Listing::default()),
                }
            } else if !folder.as_os_str().is_empty() {
                return Ok(Listing::default());
            }
            check_depth(folder).with_context(|| format!("cannot read {}", folder.display()))?;
            let mut entries = match &self.storage {
                Storage::Folder(on_disk) => on_disk.list(folder)?,
                Storage::Revision(revision) => revision.list(id.unwrap_or(revision.root))?,
                Storage::Unpacked(files) => below(files, folder)
                    .map(|(name, file)| Entry::untracked(name.to_owned(), file.map(|file| file.mode)))
                    .collect(),
            };
            entries.sort_by(|a, b| a.name.cmp(&b.name));
            entries.dedup_by(|a, b| a.name == b.name);
            Ok(entries.into())
        })
    }

    pub fn read(&self, path: &Path) -> Result<Option<File>> {
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return Ok(None) };
        match &self.storage {
            Storage::Folder(folder) => folder.read(path),
            Storage::Unpacked(files) => Ok(files.get(path).cloned()),
            Storage::Revision(revision) => {
                let listing = self.list(parent)?;
                let found = find(&listing, name).and_then(|entry| entry.mode.zip(entry.id.get()));
                found.map(|(mode, id)| revision.checkout.file(path, mode, *id)).transpose()
            }
        }
    }

    /// Git's id for the bytes that the file at `path` really has.
    pub fn id(&self, path: &Path, entry: &Entry) -> Result<ObjectId> {
        if let Some(id) = entry.id.get() {
            return Ok(*id);
        }
        let id = match &self.storage {
            Storage::Folder(folder) if entry.mode != Some(Mode::Symlink) => folder.hash(path)?,
            _ => {
                let file = self.read(path)?.with_context(|| format!("{} vanished; try again", path.display()))?;
                gix::objs::compute_hash(gix::hash::Kind::Sha1, gix::objs::Kind::Blob, &file.bytes)?
            }
        };
        Ok(*entry.id.get_or_init(|| id))
    }

    pub fn ignores(&self, path: &Path, is_folder: bool) -> Result<bool> {
        self.rules.ignore(self, path, is_folder)
    }

    /// Whether the entry at `path` holds dependencies, build output or a cache.
    pub fn is_installed(&self, path: &Path) -> Result<bool> {
        let holds = |path: &Path| -> Result<bool> {
            let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return Ok(false) };
            Ok(find(&self.list(parent)?, name).is_some())
        };
        ignored::is_installed(path, holds)
    }

    /// Whether this tree, by its own rules, holds only what git tracks at `path`.
    fn leaves_out(&self, path: &Path, is_folder: bool) -> Result<bool> {
        Ok(!self.is_revision() && (self.ignores(path, is_folder)? || self.is_installed(path)?))
    }

    pub fn leaves_out_folder(&self, folder: &Path) -> Result<bool> {
        let mut folders = folder.ancestors().filter(|folder| folder.file_name().is_some());
        folders.try_fold(false, |left_out, folder| Ok(left_out || self.leaves_out(folder, true)?))
    }

    pub fn held(&self, folder: &Path, folder_left_out: bool) -> Result<Vec<Held>> {
        let mut held = Vec::new();
        for entry in self.list(folder)?.iter() {
            let (path, is_folder) = (folder.join(&entry.name), entry.mode.is_none());
            let left_out = folder_left_out || ((is_folder || !entry.tracked) && self.leaves_out(&path, is_folder)?);
            if entry.tracked || !left_out {
                held.push(Held { path, is_folder, left_out });
            }
        }
        Ok(held)
    }

    pub fn paths(&self) -> Result<&[PathBuf]> {
        if let Some(paths) = self.paths.get() {
            return Ok(paths);
        }
        let mut paths = Vec::new();
        let mut pending = vec![Held { path: PathBuf::new(), is_folder: true, left_out: false }];
        while let Some(next) = pending.pop() {
            if next.is_folder {
                pending.extend(self.held(&next.path, next.left_out)?.into_iter().rev());
            } else {
                paths.push(next.path);
            }
        }
        Ok(self.paths.get_or_init(|| paths))
    }

    pub fn digest(&self) -> Result<[u8; 32]> {
        if let Some(digest) = self.digest.get() {
            return Ok(*digest);
        }
        if let Storage::Revision(revision) = &self.storage {
            return Ok(Sha256::digest(revision.root.as_bytes()).into());
        }
        let mut hasher = Sha256::new();
        for path in self.paths()? {
            let listing = self.list(path.parent().unwrap_or(path))?;
            if let Some(entry @ Entry { mode: Some(mode), .. }) = path.file_name().and_then(|name| find(&listing, name))
            {
                hasher.update(path.as_os_str().as_encoded_bytes());
                hasher.update([0, *mode as u8]);
                hasher.update(self.id(path, entry)?.as_bytes());
            }
        }
        Ok(*self.digest.get_or_init(|| hasher.finalize().into()))
    }
}

/// For each key below `folder`, the name in `folder` that leads to it, with the value if that name is the key's own.
pub fn below<'a, T>(
    files: &'a BTreeMap<PathBuf, T>,
    folder: &'a Path,
) -> impl Iterator<Item = (&'a OsStr, Option<&'a T>)> {
    files.range::<Path, _>((Bound::Excluded(folder), Bound::Unbounded)).map_while(move |(path, value)| {
        let mut names = path.strip_prefix(folder).ok()?.iter();
        Some((names.next()?, names.next().is_none().then_some(value)))
    })
}
