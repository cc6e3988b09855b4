//! Turns a git or unified diff into edits.

mod binary;
mod text;

use std::borrow::Cow;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use bstr::ByteSlice;
use diffy::binary::BinaryPatch;
use diffy::patch_set::{FileMode, FileOperation, FilePatch, ParseOptions, PatchKind, PatchSet};

use super::archive::{check_depth, check_total};
use super::{Edits, File, Mode, Tree, check_size, is_inside};
use crate::limits;

const GIT_HEADER: &str = "diff --git ";
const REMAKE: &str = "make it again with `git diff --binary`";

pub fn edits(tree: &Tree, patch: &[u8]) -> Result<Edits> {
    ensure!(
        patch.len() as u64 <= limits::PATCH_BYTES,
        "the patch is over the limit of {} MiB; give the tree as a folder or revision instead",
        limits::PATCH_BYTES >> 20
    );
    let patch = as_written(patch);
    let mut applied = Applied { tree, edits: Edits::new(), plain_strip: None, bytes_written: 0 };
    for section in sections(&patch) {
        applied.section(section)?;
    }
    ensure!(!applied.edits.is_empty() || patch.trim().is_empty(), "it is not a git or unified diff; {REMAKE}");
    for (path, _) in applied.edits.iter().filter(|(_, file)| file.is_some()) {
        for folder in path.ancestors().skip(1) {
            let is_file = applied.read(folder)?.is_some();
            ensure!(
                !is_file,
                "the patch writes {} through {}, which is not a folder",
                path.display(),
                folder.display()
            );
        }
    }
    Ok(applied.edits)
}

/// Undoes what an editor, a shell or a mail program does to a patch.
fn as_written(patch: &[u8]) -> Cow<'_, [u8]> {
    let mut patch: Cow<[u8]> = match encoding_rs::Encoding::for_bom(patch) {
        Some((encoding, length)) if encoding == encoding_rs::UTF_8 => patch[length..].into(),
        Some(_) => super::decode(patch).into_owned().into_bytes().into(),
        None => patch.into(),
    };
    let is_header = |line: &&[u8]| line.starts_with(GIT_HEADER.as_bytes()) || line.starts_with(b"--- ");
    if patch.lines_with_terminator().find(is_header).is_some_and(|line| line.ends_with(b"\r\n")) {
        patch = patch.replace("\r\n", "\n").into();
    }
    if !patch.ends_with(b"\n") {
        patch.to_mut().push(b'\n');
    }
    patch
}

/// Splits before each git header. A plain diff may come before the first or after any of them.
fn sections(patch: &[u8]) -> Vec<&[u8]> {
    let starts = patch.find_iter(GIT_HEADER).filter(|&start| start > 0 && patch[start - 1] == b'\n');
    let bounds: Vec<usize> = [0].into_iter().chain(starts).chain([patch.len()]).collect();
    bounds.windows(2).map(|bounds| &patch[bounds[0]..bounds[1]]).collect()
}

struct Applied<'a> {
    tree: &'a Tree,
    edits: Edits,
    /// How many leading folders the names in a plain diff have, once a file has shown it.
    plain_strip: Option<usize>,
    /// A few lines of a patch can copy a large file, or unpack to one.
    bytes_written: u64,
}

impl Applied<'_> {
    fn read(&self, path: &Path) -> Result<Option<File>> {
        self.edits.get(path).map_or_else(|| self.tree.read(path), |edit| Ok(edit.clone()))
    }

    fn section(&mut self, section: &[u8]) -> Result<()> {
        let damaged = |error| anyhow!("the patch is damaged ({error}); {REMAKE}");
        let mut already_applied = 0;
        if let Some(names) = section.lines().next().and_then(|line| line.strip_prefix(GIT_HEADER.as_bytes())) {
            for patch in PatchSet::parse_bytes(section, ParseOptions::gitdiff()) {
                let patch = patch.map_err(damaged)?;
                let (first, second) = names.split_at(names.len() / 2);
                let has_prefixes = second.strip_prefix(b" ") != Some(first);
                let strip = usize::from(has_prefixes && !patch.operation().is_rename() && !patch.operation().is_copy());
                self.file(&patch, &patch.operation().strip_prefix(strip))?;
                already_applied += usize::from(has_hunks(&patch));
            }
        }
        if section.find_iter("\n+++ ").count() > already_applied {
            let patches: Result<Vec<_>, _> = PatchSet::parse_bytes(section, ParseOptions::unidiff()).collect();
            let patches: Vec<_> =
                patches.map_err(damaged)?.into_iter().filter(has_hunks).skip(already_applied).collect();
            for patch in &patches {
                self.plain_strip = self.plain_strip.or(self.strip_that_finds(patch.operation())?);
            }
            for patch in &patches {
                self.plain_file(patch, section)?;
            }
        }
        Ok(())
    }

    fn strip_that_finds(&self, operation: &FileOperation<[u8]>) -> Result<Option<usize>> {
        let (Some(old), new) = names(operation) else { return Ok(None) };
        let first = usize::from(new.is_some_and(|new| old.split_str("/").next() != new.split_str("/").next()));
        for strip in (first..=old.find_iter("/").count().min(limits::FOLDER_DEPTH)).chain([0]) {
            let stripped = operation.strip_prefix(strip);
            let (old, new) = names(&stripped);
            for name in new.into_iter().chain(old) {
                if path_of(name).is_ok_and(|path| matches!(self.read(&path), Ok(Some(_)))) {
                    return Ok(Some(strip));
                }
            }
        }
        Ok(None)
    }

    /// `diff -u` names two files of which one is meant, and `diff -N` dates an absent one at the epoch.
    fn plain_file(&mut self, patch: &FilePatch<[u8]>, section: &[u8]) -> Result<()> {
        let (old, new) = names(patch.operation());
        let has_prefixes = match (old, new) {
            (Some(old), Some(new)) => old != new,
            _ => old.or(new).is_some_and(|name| name.starts_with(b"a/") || name.starts_with(b"b/")),
        };
        let operation = patch.operation().strip_prefix(self.plain_strip.unwrap_or(usize::from(has_prefixes)));
        let FileOperation::Modify { original, modified } = &operation else { return self.file(patch, &operation) };
        let hunks = patch.patch().as_text().map_or(&[][..], diffy::Patch::hunks);
        let exists = |name: &[u8]| Ok::<_, anyhow::Error>(self.read(&path_of(name)?)?.is_some());
        let name = if !exists(modified)? && exists(original)? { original } else { modified }.clone();
        let is_dated = |date: &str| section.contains_str([b"+++ ", new.unwrap_or_default(), date.as_bytes()].concat());
        let operation = if hunks.iter().all(|hunk| hunk.old_range().end() == 0) && !exists(&name)? {
            FileOperation::Create(name)
        } else if hunks.iter().all(|hunk| hunk.new_range().end() == 0)
            && ["\t1970-01-01", "\t1969-12-31"].into_iter().any(is_dated)
        {
            FileOperation::Delete(name)
        } else {
            FileOperation::Modify { original: name.clone(), modified: name }
        };
        self.file(patch, &operation)
    }

    fn file(&mut self, patch: &FilePatch<[u8]>, operation: &FileOperation<[u8]>) -> Result<()> {
        let (old, new) = names(operation);
        let (old, new) = (old.map(path_of).transpose()?, new.map(path_of).transpose()?);
        let path = old.as_ref().or(new.as_ref()).context("the patch names no file")?;
        let misfit = |cause: &str| {
            anyhow!(
                "the patch does not apply to {}: {} {cause}; give the tree that it was made against as --before",
                self.tree.label(),
                path.display()
            )
        };
        // Git makes a copy from the file as it was, even if the same patch has already edited that.
        let original = if operation.is_copy() { self.tree.read(path)? } else { None };
        let source = match (original.map_or_else(|| self.read(path), |file| Ok(Some(file)))?, &old) {
            (Some(file), Some(_)) => file,
            (None, None) => File::plain(""),
            (None, Some(_)) => return Err(misfit("does not exist")),
            (Some(_), None) => return Err(misfit("already exists")),
        };
        let bytes = match patch.patch() {
            PatchKind::Text(text) if source.mode == Mode::Submodule || patch.new_mode() == Some(&FileMode::Gitlink) => {
                let line = |commit: &[u8]| [b"Subproject commit ", commit, b"\n"].concat();
                let before = if old.is_some() { line(&source.bytes) } else { Vec::new() };
                let after = diffy::apply_bytes(&before, text).map_err(|_| misfit("is at another commit"))?;
                after.fields().nth(2).unwrap_or_default().to_vec()
            }
            PatchKind::Text(hunks) => {
                text::apply(&source.bytes, hunks).map_err(|error| misfit(&format!("differs ({error})")))?
            }
            PatchKind::Binary(BinaryPatch::Full { forward, .. }) => {
                check_size(path, forward.data.size)?;
                binary::apply(forward, &source.bytes).ok_or_else(|| misfit("differs, or its binary data is damaged"))?
            }
            PatchKind::Binary(_) if new.is_none() => Vec::new(),
            // A careless `git add` puts caches into a patch, and nothing needs their content.
            PatchKind::Binary(_) if path.iter().any(super::ignored::is_made_by_tools) => return Ok(()),
            PatchKind::Binary(_) => {
                bail!("the patch lacks the content of the binary file {}; {REMAKE}", path.display())
            }
        };
        self.bytes_written += bytes.len() as u64;
        check_total(self.bytes_written)?;
        let mode = patch.new_mode().map_or(source.mode, |mode| match mode {
            FileMode::Regular => Mode::Plain,
            FileMode::Executable => Mode::Executable,
            FileMode::Symlink => Mode::Symlink,
            FileMode::Gitlink => Mode::Submodule,
        });
        self.edits.extend(old.filter(|_| !operation.is_copy()).map(|path| (path, None)));
        self.edits.extend(new.map(|path| (path, Some(File { bytes: bytes.into(), mode }))));
        Ok(())
    }
}

fn has_hunks(patch: &FilePatch<[u8]>) -> bool {
    patch.patch().as_text().is_some_and(|text| !text.hunks().is_empty())
}

fn names<'a>(operation: &'a FileOperation<[u8]>) -> (Option<&'a [u8]>, Option<&'a [u8]>) {
    match operation {
        FileOperation::Create(new) => (None, Some(new)),
        FileOperation::Delete(old) => (Some(old), None),
        FileOperation::Modify { original: old, modified: new }
        | FileOperation::Rename { from: old, to: new }
        | FileOperation::Copy { from: old, to: new } => (Some(old), Some(new)),
    }
}

fn path_of(name: &[u8]) -> Result<PathBuf> {
    let path = Path::new(OsStr::from_bytes(name));
    let path = path.strip_prefix(".").unwrap_or(path);
    let is_safe =
        is_inside(path) && path.file_name().is_some() && !path.iter().any(|name| name.eq_ignore_ascii_case(".git"));
    ensure!(is_safe, "the patch names {:?}, which is outside the project; {REMAKE}", name.as_bstr());
    check_depth(path)?;
    Ok(path.iter().collect())
}
