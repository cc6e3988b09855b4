//! A folder, repository, archive, patch or file that someone sent, as a tree.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;

use super::naming::{ARCHIVE_EXTENSIONS, has_extension, is_named_as_patch};
use super::placing::{self, SEND_ONE};
use crate::limits;
use crate::tree::archive::{self, Files, Format};
use crate::tree::{File, Tree};

/// With `partial`, what was not sent comes from the starter. `notes` is told how what was sent was fitted to it.
pub fn open(path: &Path, starter: &Tree, partial: bool, notes: &mut Vec<String>) -> Result<Tree> {
    if path.is_dir() {
        let is_bare_repository = path.join("HEAD").is_file() && path.join("objects").is_dir();
        let tree = if is_bare_repository { Tree::revision(path, "HEAD")? } else { Tree::folder(path)? };
        return open_files(files_of(&tree)?, starter, partial, notes);
    }
    if Format::of_file(path)?.is_some() {
        return open_files(archive::read(path)?, starter, partial, notes);
    }
    if is_named_as_patch(path) || !path.is_file() {
        return starter.patched_from(path);
    }
    open_files(one_file(path)?, starter, true, notes)
}

fn one_file(path: &Path) -> Result<Files> {
    let (name, place) = (PathBuf::from(path.file_name().unwrap_or_default()), path.canonicalize()?);
    let file =
        Tree::folder(place.parent().unwrap_or(&place))?.read(Path::new(place.file_name().unwrap_or_default()))?;
    Ok(file.map(|file| (name, file)).into_iter().collect())
}

pub fn files_of(tree: &Tree) -> Result<Files> {
    let (mut files, mut bytes) = (Files::new(), 0);
    for path in tree.paths()? {
        let Some(file) = tree.read(path)? else { continue };
        bytes += file.bytes.len() as u64;
        archive::check_total(bytes)?;
        files.insert(path.clone(), file);
    }
    Ok(files)
}

/// What someone uploaded: the project, some of its files, an archive of either, or a patch.
pub fn open_files(mut files: Files, starter: &Tree, partial: bool, notes: &mut Vec<String>) -> Result<Tree> {
    ensure!(!files.is_empty(), "it holds no file; send the project's files");
    // A project that was sent as it is may hold archives and patches as data.
    if !placing::meets(&files, starter)? {
        if let Some(patch) = only_patch(&files)? {
            return starter.patched(&patch.bytes);
        }
        unpack_uploads(&mut files)?;
    }
    placing::place(files, starter, partial, notes)
}

fn only_patch(files: &Files) -> Result<Option<&File>> {
    let reads_as_one = |file: &File| file.bytes.contains_str("\n+++ ") && file.bytes.contains_str("\n@@ -");
    let is_patch =
        |(path, file): &(&PathBuf, &File)| is_named_as_patch(path) || (files.len() == 1 && reads_as_one(file));
    let patches: Vec<&File> = files.iter().filter(is_patch).map(|(_, file)| file).collect();
    ensure!(patches.len() <= 1, "it holds {} patches; {SEND_ONE}", patches.len());
    Ok(patches.first().copied())
}

fn unpack_uploads(files: &mut Files) -> Result<()> {
    let archives: Vec<_> = files.extract_if(.., |path, _| has_extension(path, ARCHIVE_EXTENSIONS)).collect();
    ensure!(archives.len() <= limits::UPLOADED_ARCHIVES, "it holds {} archives; {SEND_ONE}", archives.len());
    for (path, file) in archives {
        let unreadable = || format!("cannot read the archive {}", path.display());
        let unpacked = archive::unpack(Cursor::new(&*file.bytes)).with_context(unreadable)?;
        files.extend(unpacked.into_iter().map(|(inner, file)| (path.join(inner), file)));
        archive::check_total(files.values().map(|file| file.bytes.len() as u64).sum())?;
    }
    Ok(())
}
