//! The git repository around a folder. It is only ever read, and no program that it names is run.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use bstr::{BStr, ByteSlice};
use gix::attrs::StateRef;
use gix::index::entry::{Flags, Mode as IndexMode};
use gix::worktree::stack::state::attributes::Source;
use gix::{ObjectId, Repository, ThreadSafeRepository};

use super::{File, Mode, check_size};

/// The project that the folder `cwd` is in: the checkout's root, or without git the folder itself.
pub fn project_root(cwd: &Path) -> Result<PathBuf> {
    let cwd = canonical(cwd)?;
    Ok(checkout_root(&cwd).unwrap_or(&cwd).to_owned())
}

pub fn canonical(folder: &Path) -> Result<PathBuf> {
    folder.canonicalize().with_context(|| format!("cannot open {}", folder.display()))
}

pub fn checkout_root(folder: &Path) -> Option<&Path> {
    let is_root = |git: PathBuf| git.is_file() || git.join("HEAD").is_file();
    folder.ancestors().find(|folder| is_root(folder.join(".git")))
}

pub fn git_path(path: &Path) -> &BStr {
    path.as_os_str().as_bytes().as_bstr()
}

#[derive(Clone)]
pub struct Checkout {
    shared: Arc<ThreadSafeRepository>,
    /// Handles keep their caches between uses, but serve one thread at a time.
    idle: Arc<Mutex<Vec<Repository>>>,
    /// The tree's root, from the repository's.
    pub prefix: PathBuf,
}

impl Checkout {
    /// `folder` is canonical, and is in a checkout or is a bare repository.
    pub fn around(folder: &Path) -> Result<Self> {
        let is_bare = || folder.join("HEAD").is_file() && folder.join("objects").is_dir();
        let root = checkout_root(folder).or_else(|| is_bare().then_some(folder)).with_context(|| {
            format!(
                "{} is not in a git repository; give the tree from before the work as --before FOLDER, \
                 or run `invigilate start` before the work",
                folder.display()
            )
        })?;
        let shared = ThreadSafeRepository::open(root)
            .with_context(|| format!("cannot read the git repository in {}; try `git status` there", root.display()))?;
        Ok(Self { shared: Arc::new(shared), idle: Arc::default(), prefix: folder.strip_prefix(root)?.to_owned() })
    }

    pub fn with<T>(&self, read: impl FnOnce(&Repository) -> T) -> T {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let reused = idle().pop();
        let repository = reused.unwrap_or_else(|| {
            let mut repository = self.shared.to_thread_local();
            // `git replace` would let the work rewrite the commit that it is judged against.
            repository.objects.ignore_replacements = true;
            repository
        });
        let value = read(&repository);
        idle().push(repository);
        value
    }

    pub fn head(&self) -> Option<ObjectId> {
        self.with(|repository| repository.head_id().ok().map(gix::Id::detach))
    }

    pub fn setting(&self, key: &str) -> Option<bool> {
        self.with(|repository| repository.config_snapshot().boolean(key))
    }

    pub fn file(&self, path: &Path, mode: Mode, id: ObjectId) -> Result<File> {
        if mode == Mode::Submodule {
            return Ok(File { bytes: id.to_string().as_bytes().into(), mode });
        }
        self.with(|repository| {
            let missing =
                || format!("git does not have the content of {}; fetch it, or clone without --filter", path.display());
            check_size(path, repository.find_header(id).with_context(missing)?.size())?;
            Ok(File { bytes: repository.find_blob(id).with_context(missing)?.data.as_slice().into(), mode })
        })
    }

    /// The index, with the folders that a sparse one abbreviates spelt out.
    pub fn index(&self) -> Result<gix::index::State> {
        self.with(|repository| {
            let skip_checksum = true;
            let path = repository.index_path();
            let file =
                gix::index::File::at_or_default(path, repository.object_hash(), skip_checksum, Default::default());
            let mut index = gix::index::State::from(file.context("cannot read git's index; try `git status`")?);
            let abbreviated = index.entries().iter().filter(|entry| entry.mode == IndexMode::DIR);
            let abbreviated: Vec<_> = abbreviated.map(|entry| (entry.path(&index).to_owned(), entry.id)).collect();
            for (folder, id) in &abbreviated {
                let inner = repository.index_from_tree(id)?;
                for entry in inner.entries() {
                    let path = [folder.as_bytes(), entry.path(&inner)].concat();
                    index.dangerously_push_entry(
                        entry.stat,
                        entry.id,
                        Flags::SKIP_WORKTREE,
                        entry.mode,
                        path.as_bstr(),
                    );
                }
            }
            if !abbreviated.is_empty() {
                index.remove_entries(|_, _, entry| entry.mode == IndexMode::DIR);
                index.sort_entries();
            }
            Ok(index)
        })
    }

    /// The ignore rules that are the user's rather than the project's, weakest first.
    pub fn personal_ignore_files(&self) -> Vec<PathBuf> {
        self.with(|repository| {
            let named = repository.config_snapshot().trusted_path("core.excludesFile").ok().flatten();
            let global = named.or_else(|| gix::path::env::xdg_config("ignore", &mut |name| std::env::var_os(name)));
            global.into_iter().chain([repository.common_dir().join("info/exclude")]).collect()
        })
    }

    /// Those of `paths` whose line ends git converts on checkout, by the attributes that `commit` holds.
    pub fn with_converted_line_ends<'a>(&self, commit: ObjectId, paths: Vec<&'a Path>) -> Result<Vec<&'a Path>> {
        self.with(|repository| {
            let config = repository.config_snapshot();
            let is_input = config.string("core.autocrlf").is_some_and(|value| value.eq_ignore_ascii_case(b"input"));
            let by_default = is_input || config.boolean("core.autocrlf") == Some(true);
            let index = repository.index_from_tree(&repository.find_commit(commit)?.tree_id()?)?;
            let mut attributes = repository.attributes_only(&index, Source::IdMapping)?;
            let mut found = attributes.selected_attribute_matches(["text", "eol"]);
            let mut converted = Vec::new();
            for path in paths {
                attributes.at_path(self.prefix.join(path), None)?.matching_attributes(&mut found);
                let states: Vec<_> = found.iter_selected().map(|found| found.assignment.state).collect();
                let is_converted = match states[..] {
                    [StateRef::Unset, _] => false,
                    [StateRef::Unspecified, StateRef::Unspecified] => by_default,
                    _ => true,
                };
                converted.extend(is_converted.then_some(path));
            }
            Ok(converted)
        })
    }
}
