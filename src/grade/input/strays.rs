//! Puts a file such as `Delivery-1.py` in the place of the one file of the starter that it can be.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::syntax::Language;
use crate::tree::archive::Files;

/// The stray that takes each place.
type Moves = BTreeMap<PathBuf, PathBuf>;

/// `known` is the starter's paths, sorted. Returns a note for each file that was moved.
pub fn put_in_place(files: &mut Files, known: &[PathBuf]) -> Result<Vec<String>> {
    let strays: Vec<PathBuf> = files.keys().filter(|path| known.binary_search(path).is_err()).cloned().collect();
    let mut moves = by_name(&strays, files, known)?;
    add_new_modules(&mut moves, &strays, files);
    let mut notes = Vec::new();
    for (place, stray) in moves {
        notes.push(format!("{} was taken as {}.", stray.display(), place.display()));
        let file = files.remove(&stray);
        files.extend(file.map(|file| (place, file)));
    }
    Ok(notes)
}

fn by_name(strays: &[PathBuf], files: &Files, known: &[PathBuf]) -> Result<Moves> {
    let mut unsent: BTreeMap<String, Vec<&Path>> = BTreeMap::new();
    for path in known.iter().filter(|path| !files.contains_key(*path)) {
        unsent.entry(loose_name(path)).or_default().push(path);
    }
    // Once some code is in its place, the other folders are meant as they are.
    let has_layout = known.iter().any(|path| files.contains_key(path) && Language::of(path).is_some());
    let mut moves = Moves::new();
    for stray in strays {
        let name = loose_name(stray);
        let mut places =
            unsent.get(&name).or_else(|| unsent.get(&without_copy_marks(&name))).cloned().unwrap_or_default();
        if places.iter().any(|place| folder(place) == folder(stray)) {
            places.retain(|place| folder(place) == folder(stray));
        } else if has_layout {
            places.retain(|place| folder(place).ends_with(folder(stray)));
        }
        match places[..] {
            [place] => {
                if let Some(other) = moves.insert(place.to_owned(), stray.clone()) {
                    bail!("both {} and {} could be {}; send one", other.display(), stray.display(), place.display());
                }
            }
            [first, second, ..] if Language::of(stray).is_some() => {
                bail!("{} could be {} or {}; send it in its folder", stray.display(), first.display(), second.display())
            }
            _ => {}
        }
    }
    Ok(moves)
}

/// A new module goes where the files that were sent beside it went, since they import it.
fn add_new_modules(moves: &mut Moves, strays: &[PathBuf], files: &Files) {
    let moved: BTreeSet<PathBuf> = moves.values().cloned().collect();
    let mut went_to: BTreeMap<PathBuf, BTreeSet<PathBuf>> = BTreeMap::new();
    for (place, stray) in moves.iter() {
        went_to.entry(folder(stray).to_owned()).or_default().insert(folder(place).to_owned());
    }
    for stray in strays.iter().filter(|stray| !moved.contains(*stray) && Language::of(stray).is_some()) {
        let only = went_to.get(folder(stray)).filter(|folders| folders.len() == 1).and_then(BTreeSet::first);
        let place = only.zip(stray.file_name()).map(|(folder, name)| folder.join(name));
        if let Some(place) = place.filter(|place| !files.contains_key(place)) {
            moves.entry(place).or_insert(stray.clone());
        }
    }
}

fn folder(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// A file's name in one letter case and one spelling of accents.
fn loose_name(path: &Path) -> String {
    gix::utils::str::precompose(path.file_name().unwrap_or_default().to_string_lossy()).to_lowercase()
}

/// Undoes what browsers, Canvas and Notepad do to a name: `a-1.py`, `a (2).py`, `a copy.py`, `a.py.txt`.
fn without_copy_marks(name: &str) -> String {
    let name = name.strip_suffix(".txt").filter(|rest| rest.contains('.')).unwrap_or(name);
    let (mut stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    loop {
        let unnumbered = stem.trim_end_matches(')').trim_end_matches(|c: char| c.is_ascii_digit());
        let is_numbered = unnumbered.len() < stem.len();
        let shorter = stem.strip_suffix("copy").filter(|rest| rest.ends_with(' '));
        match shorter.or_else(|| unnumbered.strip_suffix(['-', '(', ' ']).filter(|_| is_numbered)) {
            Some(shorter) => stem = shorter.trim_end_matches([' ', '-']),
            None => return format!("{stem}.{extension}").trim_end_matches('.').to_owned(),
        }
    }
}
