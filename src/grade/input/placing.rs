//! Fits the files that someone sent to the starter's layout.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::accidents::{is_same_text, without_accidents};
use super::strays;
use crate::grade::record::{MOSTLY_MISSING, NOTHING_MET};
use crate::syntax::Language;
use crate::tree::Tree;
use crate::tree::archive::{self, Files};

pub const SEND_ONE: &str = "send one, or give each as an attempt of its own";

pub fn place(files: Files, starter: &Tree, partial: bool, notes: &mut Vec<String>) -> Result<Tree> {
    let mut files = match root(&files, starter)? {
        Some(root) => rooted(files, &root, partial),
        None => archive::unwrapped(files, starter)?,
    };
    if partial {
        notes.extend(strays::put_in_place(&mut files, starter.paths()?)?);
    }
    let mut met = 0;
    for (path, file) in &mut files {
        if let Some(original) = starter.read(path)? {
            *file = without_accidents(path, file, original);
            met += 1;
        }
    }
    let missing: Vec<&PathBuf> = starter.paths()?.iter().filter(|path| !files.contains_key(*path)).collect();
    if met == 0 && missing.iter().any(|path| Language::of(path).is_some()) {
        notes.push(NOTHING_MET.to_owned());
    }
    if !partial && missing.len() > met {
        notes.push(MOSTLY_MISSING.to_owned());
    }
    // File managers hide these, so they are lost when a project is copied or zipped by hand.
    let is_hidden = |path: &Path| path.iter().any(|name| name.as_encoded_bytes().starts_with(b"."));
    let lost_hidden = !files.keys().any(|path| is_hidden(path));
    for path in missing.into_iter().filter(|path| partial || (lost_hidden && is_hidden(path))) {
        files.extend(starter.read(path)?.map(|file| (path.clone(), file)));
    }
    archive::check_no_file_is_a_folder(&files)?;
    Ok(Tree::unpacked(files))
}

/// Whether any of the files is one of the starter's, in whatever folder.
pub fn meets(files: &Files, starter: &Tree) -> Result<bool> {
    Ok(roots(files, starter)?.values().any(|fit| fit.has_code))
}

/// How well a folder of what was sent does as the project's root. Greater is better.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    has_code: bool,
    /// An untouched copy of the starter may lie beside the work.
    has_edits: bool,
    files: usize,
}

fn roots<'a>(files: &'a Files, starter: &Tree) -> Result<BTreeMap<&'a Path, Fit>> {
    let known = starter.paths()?;
    let mut fits: BTreeMap<&Path, Fit> = BTreeMap::new();
    for (path, file) in files {
        for root in path.ancestors().skip(1) {
            let inner = path.strip_prefix(root)?;
            if known.binary_search_by(|known| known.as_path().cmp(inner)).is_ok() {
                let fit = fits.entry(root).or_default();
                // Any package has one of these, so it says nothing of where the root is.
                fit.has_code |= Language::of(inner).is_some() && inner != Path::new("__init__.py");
                fit.has_edits |= starter.read(inner)?.is_some_and(|original| !is_same_text(&original, file));
                fit.files += 1;
            }
        }
    }
    Ok(fits)
}

fn root(files: &Files, starter: &Tree) -> Result<Option<PathBuf>> {
    let rank = |(root, fit): &(&Path, Fit)| Reverse((*fit, Reverse(root.iter().count())));
    let mut fits: Vec<_> = roots(files, starter)?.into_iter().collect();
    fits.sort_by_key(rank);
    // The top is the root unless a folder in it is plainly a better one, and never two at once.
    let is_rival = |other: &&(&Path, Fit)| other.1.has_code && other.1.has_edits && !other.0.starts_with(fits[0].0);
    if let Some(rival) = fits.iter().skip(1).find(is_rival) {
        let [first, second] = [fits[0].0, rival.0].map(|root| Path::new(".").join(root));
        bail!("it holds two versions of the work, in {} and {}; {SEND_ONE}", first.display(), second.display());
    }
    Ok(fits.first().map(|(root, _)| root.to_path_buf()))
}

/// What lies outside the root, such as a report, is left out. In a partial submission it may yet have a place.
fn rooted(files: Files, root: &Path, partial: bool) -> Files {
    let (inside, outside): (Files, Files) = files.into_iter().partition(|(path, _)| path.starts_with(root));
    let outside = outside.into_iter().filter(|(path, _)| partial && path.iter().count() == 1);
    outside
        .chain(inside.into_iter().map(|(path, file)| (path.iter().skip(root.iter().count()).collect(), file)))
        .collect()
}
