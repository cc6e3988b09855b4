//! Reads zip and tar archives into memory, within the limits. Nothing is ever unpacked to disk.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::io::{BufRead, BufReader, Read, Seek};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};
use bstr::ByteSlice;

use super::{File, Mode, Tree, check_size, ignored, is_inside};
use crate::limits;

pub type Files = BTreeMap<PathBuf, File>;

/// Folders that are part of a project even when they are all that an archive holds.
const PROJECT_FOLDERS: &[&str] = &["src", "lib", "test", "tests", "__tests__"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Zip,
    Tar,
    TarGz,
    Unsupported(&'static str),
}

impl Format {
    /// By how the file starts, since downloads are often misnamed.
    fn of(bytes: &[u8]) -> Option<Self> {
        let start = &bytes[..bytes.len().min(512)];
        match start {
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Some(Self::Zip),
            [0x1f, 0x8b, ..] => Some(Self::TarGz),
            [b'7', b'z', 0xbc, 0xaf, ..] => Some(Self::Unsupported("7z")),
            [b'R', b'a', b'r', b'!', 0x1a, ..] => Some(Self::Unsupported("RAR")),
            [0xfd, b'7', b'z', b'X', b'Z', ..] => Some(Self::Unsupported("xz")),
            [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => Some(Self::Unsupported("bzip2")),
            [0x28, 0xb5, 0x2f, 0xfd, ..] => Some(Self::Unsupported("Zstandard")),
            _ => (start.get(257..262) == Some(b"ustar") && start.contains(&0)).then_some(Self::Tar),
        }
    }

    pub fn of_file(path: &Path) -> Result<Option<Self>> {
        if !path.is_file() {
            return Ok(None);
        }
        let mut start = Vec::new();
        let read = std::fs::File::open(path).and_then(|file| file.take(512).read_to_end(&mut start));
        read.with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self::of(&start))
    }
}

pub fn read(path: &Path) -> Result<Files> {
    let read = || unpack(BufReader::new(std::fs::File::open(path)?));
    read().with_context(|| format!("cannot read the archive {}", path.display()))
}

/// The archive's files, without the folders of dependencies and caches.
pub fn unpack(mut source: impl BufRead + Seek) -> Result<Files> {
    let format = Format::of(source.fill_buf()?).context("it is not a zip, tar or tar.gz file")?;
    let mut unpacked = Unpacked::default();
    match format {
        Format::Zip => {
            let mut zip = zip::ZipArchive::new(source).context(DAMAGED)?;
            let names = zip_names(&mut zip)?;
            let wanted = wanted(&names)?;
            for (index, name) in names.into_iter().enumerate().filter(|(_, name)| wanted.contains(name)) {
                unpacked.add_zipped(&mut zip, index, name)?;
            }
        }
        Format::Tar | Format::TarGz => {
            // Which folders are dependencies is known only once every name is.
            let mut names = Vec::new();
            each_in_tar(&mut source, format, |name, _| {
                names.push(name);
                Ok(())
            })?;
            let wanted = wanted(&names)?;
            source.rewind()?;
            each_in_tar(&mut source, format, |name, entry| match wanted.contains(&name) {
                true => unpacked.add_tarred(name, entry),
                false => Ok(()),
            })?;
        }
        Format::Unsupported(name) => bail!("it is packed with {name}; send a zip, tar or tar.gz file instead"),
    }
    unpacked.finish()
}

const DAMAGED: &str = "it is damaged, cut short or encrypted; pack it again as a plain zip or tar file";

/// Each entry's path, in the archive's order. A folder's is empty.
pub fn zip_names(zip: &mut zip::ZipArchive<impl Read + Seek>) -> Result<Vec<PathBuf>> {
    let count = zip.len();
    check_count(count)?;
    let name = |index| {
        let entry = zip.by_index_raw(index).context(DAMAGED)?;
        // macOS writes UTF-8 names without the flag that says so, and old Windows tools write backslashes.
        let name = match entry.name_raw().to_str() {
            Ok(name) => name.replace('\\', "/"),
            Err(_) => entry.name().context(DAMAGED)?.replace('\\', "/"),
        };
        Ok(if name.ends_with('/') { PathBuf::new() } else { tidy(name.as_bytes()) })
    };
    (0..count).map(name).collect()
}

/// Far more than the headers between two files of a tar need.
const HEADER_BYTES: u64 = 1 << 20;

/// Ends when the ration is used up. The tar reader holds a long name in memory, however long it claims to be.
struct Rationed<R>(R, Rc<Cell<u64>>);

impl<R: Read> Read for Rationed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let length = self.0.read(buffer)?;
        self.1.set(self.1.get().checked_sub(length as u64).ok_or(std::io::ErrorKind::FileTooLarge)?);
        Ok(length)
    }
}

fn each_in_tar<'a>(
    source: impl Read + 'a,
    format: Format,
    mut visit: impl FnMut(PathBuf, &mut tar::Entry<Box<dyn Read + 'a>>) -> Result<()>,
) -> Result<()> {
    let source: Box<dyn Read> = match format {
        Format::TarGz => Box::new(flate2::read::MultiGzDecoder::new(source)),
        _ => Box::new(source),
    };
    let (ration, mut name_bytes) = (Rc::new(Cell::new(HEADER_BYTES)), 0);
    let source: Box<dyn Read> = Box::new(Rationed(source, ration.clone()));
    for (index, entry) in tar::Archive::new(source).entries().context(DAMAGED)?.enumerate() {
        let mut entry = entry.context(DAMAGED)?;
        ration.set(entry.size().saturating_add(HEADER_BYTES));
        check_count(index + 1)?;
        name_bytes += entry.path_bytes().len() as u64;
        // What is passed over still has to be decompressed, and every name is kept.
        check_total((entry.raw_file_position().saturating_add(entry.size()) / 4).max(name_bytes * 8))?;
        let kind = entry.header().entry_type();
        if kind.is_file() || kind.is_symlink() || kind.is_hard_link() || kind.is_gnu_sparse() {
            visit(tidy(&entry.path_bytes()), &mut entry)?;
        }
    }
    Ok(())
}

fn tidy(name: &[u8]) -> PathBuf {
    Path::new(OsStr::from_bytes(name)).iter().filter(|name| *name != ".").collect()
}

/// Those of `names` that are files of the project.
pub fn wanted(names: &[PathBuf]) -> Result<BTreeSet<PathBuf>> {
    if let Some(name) = names.iter().find(|name| !is_inside(name)) {
        bail!("the path {name:?} leaves the archive; pack it again from inside the project's folder");
    }
    names.iter().try_for_each(|name| check_depth(name))?;
    let present: foldhash::HashSet<&Path> = names.iter().flat_map(|name| name.ancestors()).collect();
    let is_installed = |path: &&Path| ignored::is_installed(path, |path| Ok(present.contains(path))).unwrap_or(false);
    let installed: foldhash::HashSet<&Path> =
        present.iter().copied().filter(|path| path.file_name().is_some()).filter(is_installed).collect();
    let files = names.iter().filter(|name| name.file_name().is_some());
    Ok(files.filter(|name| !name.ancestors().any(|path| installed.contains(path))).cloned().collect())
}

#[derive(Default)]
pub struct Unpacked {
    files: Files,
    bytes: u64,
}

impl Unpacked {
    pub fn add_zipped(
        &mut self,
        zip: &mut zip::ZipArchive<impl Read + Seek>,
        index: usize,
        name: PathBuf,
    ) -> Result<()> {
        let entry = zip.by_index(index).context(DAMAGED)?;
        let mode = if entry.is_symlink() { Mode::Symlink } else { regular_mode(entry.unix_mode().unwrap_or(0)) };
        self.add(name, mode, entry.size(), entry)
    }

    fn add_tarred(&mut self, name: PathBuf, entry: &mut tar::Entry<impl Read>) -> Result<()> {
        let (kind, target) = (entry.header().entry_type(), entry.link_name_bytes().unwrap_or_default().into_owned());
        if kind.is_symlink() {
            self.add(name, Mode::Symlink, target.len() as u64, target.as_slice())
        } else if kind.is_hard_link() {
            let file = self.files.get(&tidy(&target)).cloned();
            let file = file.with_context(|| format!("{name:?} is a hard link to a file that it does not hold"))?;
            self.add(name, file.mode, file.bytes.len() as u64, &*file.bytes)
        } else {
            self.add(name, regular_mode(entry.header().mode().unwrap_or(0)), entry.size(), entry)
        }
    }

    fn add(&mut self, name: PathBuf, mode: Mode, size: u64, content: impl Read) -> Result<()> {
        check_size(&name, size)?;
        self.bytes += size;
        check_total(self.bytes)?;
        let mut bytes = Vec::new();
        content.take(size + 1).read_to_end(&mut bytes).context(DAMAGED)?;
        ensure!(bytes.len() as u64 == size, DAMAGED);
        self.files.insert(name, File { bytes: bytes.into(), mode });
        Ok(())
    }

    pub fn finish(self) -> Result<Files> {
        check_no_file_is_a_folder(&self.files)?;
        Ok(self.files)
    }
}

/// Writing a file below a link would write wherever the link points.
pub fn check_no_file_is_a_folder(files: &Files) -> Result<()> {
    // In this order a path comes straight before what is below it.
    if let Some((link, path)) = files.keys().zip(files.keys().skip(1)).find(|(a, b)| b.starts_with(a)) {
        bail!("the path {path:?} leaves the archive through {link:?}; pack it again from inside the project's folder");
    }
    Ok(())
}

fn regular_mode(permissions: u32) -> Mode {
    if permissions & 0o100 == 0 { Mode::Plain } else { Mode::Executable }
}

pub fn check_depth(path: &Path) -> Result<()> {
    let limit = limits::FOLDER_DEPTH;
    ensure!(path.iter().count() <= limit, "its folders are over the limit of {limit} deep; take those out");
    Ok(())
}

fn check_count(entries: usize) -> Result<()> {
    let limit = limits::ARCHIVE_ENTRIES;
    ensure!(entries as u64 <= limit, "it is over the limit of {limit} entries; pack only the project's own files");
    Ok(())
}

pub fn check_total(bytes: u64) -> Result<()> {
    let limit = limits::ARCHIVE_BYTES;
    ensure!(bytes <= limit, "its files are over the limit of {} MiB; send only the project's own", limit >> 20);
    Ok(())
}

/// Takes off the folders that wrap every file, as far as makes the most paths meet those of `like`.
pub fn unwrapped(files: Files, like: &Tree) -> Result<Files> {
    let (Some(first), Some(last)) = (files.keys().next(), files.keys().next_back()) else { return Ok(files) };
    let mut best = (0, PathBuf::new());
    let wrappers: Vec<&Path> = first.ancestors().skip(1).filter(|folder| last.starts_with(folder)).collect();
    for wrapper in wrappers.into_iter().rev() {
        let names = super::base::below(&files, wrapper).map(|(name, _)| Path::new(name)).collect::<BTreeSet<_>>();
        let met = like.children(Path::new(""))?.iter().filter(|name| names.contains(name.as_path())).count();
        let is_project_folder = wrapper.iter().any(|name| PROJECT_FOLDERS.iter().any(|folder| name == *folder));
        if met > best.0 || (best.0 == 0 && !is_project_folder) {
            best = (met, wrapper.to_owned());
        }
    }
    Ok(files.into_iter().map(|(path, file)| (path.iter().skip(best.1.iter().count()).collect(), file)).collect())
}
