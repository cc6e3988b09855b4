//! From what `--before` and `--after` say, or leave unsaid, to two trees of the same project.

use std::ffi::OsStr;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use gix::remote::Direction;
use gix::{ObjectId, Repository};

use super::Tree;
use super::archive::Format;
use super::base::Storage;
use super::checkout::{Checkout, canonical, checkout_root};
use super::revision::{FETCH_HISTORY, Revision, resolve};
use crate::limits;

enum Named {
    Revision(Tree),
    Folder(Tree),
    Archive(PathBuf),
    Patch(PathBuf),
}

impl Named {
    /// A revision wins over a path, or the work could supply its own `main`. `./main` is always the path.
    fn read(cwd: &Path, root: &Path, name: &OsStr, other_side: Option<&Self>) -> Result<Self> {
        let (path, text) = (cwd.join(name), name.to_string_lossy());
        let is_path = text.starts_with(['.', '/']);
        if !is_path {
            let revision = match other_side.and_then(Self::checkout) {
                Some(opened) => Revision::named(opened.clone(), root.to_owned(), &text),
                None => Revision::open(root, &text),
            };
            match revision {
                Ok(revision) => return Ok(Self::Revision(Tree::new(Storage::Revision(revision), text))),
                Err(error) if !path.exists() && (checkout_root(root).is_some() || text.starts_with("HEAD")) => {
                    return Err(error);
                }
                Err(_) => {}
            }
        }
        if path.is_dir() {
            Ok(Self::Folder(Tree::folder(&path)?.labelled(text)))
        } else if !path.exists() {
            let revision = if is_path { "" } else { ", and no git repository here to look for that revision in" };
            bail!("there is no file or folder {text}{revision}; check the spelling and the current folder")
        } else if Format::of_file(&path)?.is_some() {
            Ok(Self::Archive(path))
        } else {
            Ok(Self::Patch(path))
        }
    }

    fn checkout(&self) -> Option<&Checkout> {
        if let Self::Revision(tree) = self { tree.base.checkout() } else { None }
    }
}

/// Opens what `--before` and `--after` name, from the folder `cwd`. With no `before`, it is
/// `recorded`, else the merge base with the default branch or the upstream, else `HEAD`.
pub fn open_pair(
    cwd: &Path,
    before: Option<&OsStr>,
    after: Option<&OsStr>,
    recorded: &dyn Fn(&Path) -> Result<Option<Tree>>,
) -> Result<(Tree, Tree)> {
    let cwd = canonical(cwd)?;
    let root = checkout_root(&cwd).unwrap_or(&cwd);
    let [before_label, after_label] = [before, after].map(|name| name.unwrap_or_default().to_string_lossy());
    let before = before.map(|name| Named::read(&cwd, root, name, None)).transpose()?;
    let after = after.map(|name| Named::read(&cwd, root, name, before.as_ref())).transpose()?;
    // Where in the checkout the project is, when one side is a copy of it.
    let place_of = |copy: &Tree| match copy.home() {
        Some(home) if checkout_root(home) == Some(root) && copy.holds_tracked_files() => Ok(home.to_owned()),
        _ => closest(&cwd, root, copy),
    };
    let before = match (before, &after) {
        (Some(Named::Folder(tree)), _) => tree,
        (Some(Named::Revision(_)), Some(Named::Folder(after))) => Tree::revision(&place_of(after)?, &before_label)?,
        (Some(Named::Revision(tree)), _) => tree,
        (Some(Named::Archive(path)), _) => Tree::archive(&path)?.labelled(before_label),
        (Some(Named::Patch(_)), _) => {
            bail!("--before takes a folder, a git revision or a zip or tar archive, and {before_label} is none of them")
        }
        (None, Some(Named::Folder(after))) => {
            let own = after
                .home()
                .filter(|home| after.holds_tracked_files() || checkout_root(root).is_none() && home.is_dir());
            default_before(&own.map_or_else(|| place_of(after), |home| Ok(home.to_owned()))?, None, recorded)?
        }
        (None, Some(Named::Revision(after))) => default_before(root, after.base.commit(), recorded)?,
        (None, _) => default_before(root, None, recorded)?,
    };
    let place = || match before.base.is_revision() {
        true => Ok(root.to_owned()),
        false => closest(&cwd, root, &before),
    };
    let after = match after {
        None => Tree::folder(&place()?)?.labelled("the work tree"),
        Some(Named::Folder(tree)) => tree,
        Some(Named::Revision(tree)) if before.base.is_revision() => tree,
        Some(Named::Revision(_)) => Tree::revision(&place_of(&before)?, &after_label)?,
        Some(Named::Archive(path)) => Tree::archive_like(&path, &before)?.labelled(after_label),
        Some(Named::Patch(path)) => before.patched_from(&path).context(after_label.to_string())?.labelled(after_label),
    };
    Ok((before, after))
}

impl Tree {
    /// A folder, git revision or archive, as `--before` names it from the folder `cwd`.
    pub(crate) fn named(cwd: &Path, name: &OsStr) -> Result<Self> {
        Ok(open_pair(cwd, Some(name), None, &|_| Ok(None))?.0)
    }

    pub(crate) fn patched_from(&self, path: &Path) -> Result<Self> {
        let mut patch = Vec::new();
        std::fs::File::open(path)?.take(limits::PATCH_BYTES + 1).read_to_end(&mut patch)?;
        self.patched(&patch)
    }

    fn holds_tracked_files(&self) -> bool {
        self.base.list(Path::new("")).is_ok_and(|listing| listing.iter().any(|entry| entry.tracked))
    }
}

/// The folder from `cwd` up to `root` that has the most names in common with `copy`.
fn closest(cwd: &Path, root: &Path, copy: &Tree) -> Result<PathBuf> {
    let names = copy.children(Path::new(""))?;
    let in_common = |folder: &&Path| names.iter().filter(|name| folder.join(name).exists()).count();
    let folders = cwd.ancestors().take_while(|folder| folder.starts_with(root));
    Ok(folders.max_by_key(in_common).unwrap_or(root).to_owned())
}

/// `tip` is the commit that holds the work, if that is not `HEAD` and the work tree.
fn default_before(
    folder: &Path,
    tip: Option<ObjectId>,
    recorded: &dyn Fn(&Path) -> Result<Option<Tree>>,
) -> Result<Tree> {
    if let Some(tree) = recorded(folder)? {
        return Ok(tree);
    }
    let checkout = Checkout::around(folder)?;
    let (commit, name) = checkout.with(|repository| {
        let head = resolve(repository, "HEAD")?;
        let tip = tip.unwrap_or(head);
        let Some((branch, other)) = branch_to_merge_into(repository, tip == head) else {
            return Ok((head, "HEAD".to_owned()));
        };
        let is_shallow = repository.is_shallow().unwrap_or(false);
        match repository.merge_base(tip, other) {
            Ok(Some(base)) => Ok((base.detach(), format!("merge base with {branch}"))),
            Err(error) if !is_shallow => Err(error.into()),
            _ => {
                ensure!(
                    !is_shallow,
                    "this shallow clone has no merge base with {branch}; {FETCH_HISTORY}, or give --before"
                );
                Ok((head, "HEAD".to_owned()))
            }
        }
    })?;
    let label = format!("{name} ({})", commit.to_hex_with_len(7));
    Ok(Tree::new(Storage::Revision(Revision::at(checkout, folder.to_owned(), commit)?), label))
}

/// The default branch or, when the work is on that branch, its upstream.
fn branch_to_merge_into(repository: &Repository, work_is_at_head: bool) -> Option<(String, ObjectId)> {
    let tip = |name: &str| {
        let mut reference = repository.try_find_reference(name).ok()??;
        let short = reference.name().shorten().to_string();
        Some((short, reference.peel_to_id().ok()?.detach()))
    };
    let remote = repository.remote_default_name(Direction::Fetch).map_or("origin".into(), |name| name.to_string());
    let remote = format!("refs/remotes/{remote}/");
    let announced = repository
        .try_find_reference(format!("{remote}HEAD").as_str())
        .ok()
        .flatten()
        .and_then(|head| Some(head.target().try_name()?.as_bstr().to_string().strip_prefix(&remote)?.to_owned()));
    let configured = repository.config_snapshot().string("init.defaultBranch").map(|name| name.to_string());
    let usual = ["main", "master", "trunk"].map(String::from);
    let (name, default) = announced.into_iter().chain(usual).chain(configured).find_map(|name| {
        let found = tip(&format!("{remote}{name}")).or_else(|| tip(&format!("refs/heads/{name}")))?;
        Some((name, found))
    })?;
    let current =
        repository.head_ref().ok().flatten().filter(|head| work_is_at_head && head.name().shorten() == name.as_str());
    match current {
        Some(branch) => tip(&branch.remote_tracking_ref_name(Direction::Fetch)?.ok()?.as_bstr().to_string()),
        None => Some(default),
    }
}
