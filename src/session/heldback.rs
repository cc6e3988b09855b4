//! Keeps held-back tests out of the work tree, and brings them back.
//!
//! They are on disk in the records before they leave the project, and back in the project before they leave the
//! records, so a kill at any moment loses nothing.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;

use super::merge::put_back;
use super::records::{Records, digest, read_if_there};
use super::split::Split;
use crate::finding::{Rule, Severity};
use crate::store;
use crate::syntax::{Language, Source};
use crate::tree::{File, Tree};

pub const BROUGHT_BACK: Rule = Rule {
    id: "brought-back",
    severity: Severity::Note,
    summary: "The tests that `start --hold-back` took out are back in the project",
    reason: "They come back once the verdict is `keep`. If the lines around them have changed meanwhile, the whole \
             file as it was goes beside the changed one.",
    remedy: "Commit them with the work.",
};

/// Compressed so that no search turns its text up, and in a common format so that a person can open it.
const ARCHIVE: &str = "held-back.v1.tar.gz";
const WHOLE: &str = "whole";
const VISIBLE: &str = "visible";

struct Held {
    path: PathBuf,
    whole: Vec<u8>,
    visible: Vec<u8>,
}

/// Returns where the tests are kept.
pub fn hide(records: &Records, split: &Split) -> Result<PathBuf> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
    for ((path, whole), visible) in split.heldback.iter().zip(split.visible.values()) {
        let (Some(whole), Some(visible)) = (whole, visible) else { continue };
        let unchanged = read_if_there(&records.root.join(path))?.is_some_and(|now| *now == *whole.bytes);
        ensure!(unchanged, "{} changed while the tests ran; run `invigilate start` again", path.display());
        for (side, file) in [(WHOLE, whole), (VISIBLE, visible)] {
            let mut header = tar::Header::new_gnu();
            header.set_size(file.bytes.len() as u64);
            header.set_mode(0o644);
            archive.append_data(&mut header, Path::new(side).join(path), &*file.bytes)?;
        }
    }
    let place = records.folder.join(ARCHIVE);
    write_durably(&place, &archive.into_inner()?.finish()?)?;
    for (path, visible) in &split.visible {
        visible.iter().try_for_each(|visible| write_durably(&records.root.join(path), &visible.bytes))?;
        remove_traces(&records.root, path);
    }
    Ok(place)
}

/// pytest's caches hold the compiled tests, and the values of every row in its name.
fn remove_traces(root: &Path, test: &Path) {
    let Some(stem) = test.file_stem().filter(|_| Language::of(test) == Some(Language::Python)) else { return };
    let compiled = std::fs::read_dir(root.join(test).with_file_name("__pycache__")).into_iter().flatten().flatten();
    let compiled = compiled.map(|entry| entry.path()).filter(|path| path.file_prefix() == Some(stem));
    let lists = test.ancestors().flat_map(|folder| {
        ["nodeids", "lastfailed"].map(|name| root.join(folder).join(".pytest_cache/v/cache").join(name))
    });
    // Most of these do not exist.
    compiled.chain(lists).for_each(|cache| drop(std::fs::remove_file(cache)));
}

/// The tests that are held back, if any are.
pub fn tree(records: &Records) -> Result<Option<Tree>> {
    let held = load(records)?;
    Ok((!held.is_empty()).then(|| Tree::from_files(held.into_iter().map(|held| (held.path, File::plain(held.whole))))))
}

/// Puts every held-back test back, keeping what was added meanwhile, and returns the files that it wrote.
pub fn bring_back(records: &Records) -> Result<Vec<PathBuf>> {
    let mut written = Vec::new();
    for held in load(records)? {
        let now = read_if_there(&records.root.join(&held.path))?;
        let (path, bytes) = match now.map_or_else(|| Some(held.whole.clone()), |now| held.merge(now)) {
            Some(merged) => (held.path, merged),
            None => (held.beside(), held.whole),
        };
        write_durably(&records.root.join(&path), &bytes)?;
        written.push(path);
    }
    records.remove(ARCHIVE)?;
    Ok(written)
}

/// Tells a person what [`bring_back`] did.
pub fn describe(written: &[PathBuf]) -> String {
    let paths: Vec<_> = written.iter().map(|path| path.display().to_string()).collect();
    format!("The held-back tests are back in {}.", paths.join(", "))
}

impl Held {
    /// `None` where the tests cannot go back into the file as it is now.
    fn merge(&self, now: Vec<u8>) -> Option<Vec<u8>> {
        if now == self.visible || now == self.whole {
            return Some(self.whole.clone());
        }
        let [whole, visible, now] = [&self.whole, &self.visible, &now].map(|bytes| str::from_utf8(bytes).ok());
        let merged = put_back(visible?, whole?, now?)?;
        Source::parse(&self.path, merged.as_bytes()).map(|_| merged.into_bytes())
    }

    /// A name of its own, so that it replaces nothing but an earlier copy of itself.
    fn beside(&self) -> PathBuf {
        self.path.with_added_extension(format!("held-back-{}", &digest(&self.whole)[..8]))
    }
}

fn load(records: &Records) -> Result<Vec<Held>> {
    let place = records.folder.join(ARCHIVE);
    let Some(bytes) = read_if_there(&place)? else { return Ok(Vec::new()) };
    let unpack = || -> Result<Vec<Held>> {
        let mut files = Vec::new();
        for entry in tar::Archive::new(GzDecoder::new(&bytes[..])).entries()? {
            let (mut entry, mut bytes) = (entry?, Vec::new());
            entry.read_to_end(&mut bytes)?;
            files.push((entry.path()?.iter().skip(1).collect::<PathBuf>(), bytes));
        }
        let pairs = files.as_chunks().0.iter().cloned();
        Ok(pairs.map(|[(path, whole), (_, visible)]| Held { path, whole, visible }).collect())
    };
    unpack().with_context(|| format!("cannot read the held-back tests in {}", place.display()))
}

fn write_durably(path: &Path, bytes: &[u8]) -> Result<()> {
    store::write(path, bytes)?;
    let sync = |path: &Path| std::fs::File::open(path)?.sync_all();
    path.ancestors().take(2).try_for_each(sync).with_context(|| format!("cannot write {}", path.display()))
}
