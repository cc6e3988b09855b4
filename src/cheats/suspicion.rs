//! A finding, with the means to settle it by a run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::meaning::has_identifier;
use crate::change::{Change, FileChange};
use crate::finding::Finding;
use crate::syntax::{Splice, saved, spliced};
use crate::tree::{Edits, File, Tree};

pub struct Suspicion {
    /// As `scan` reports it: an accusation, or a note where only a run can tell.
    pub finding: Finding,
    /// What takes the suspect code out. If a test that passed then fails, the finding is an accusation;
    /// if all still pass, the suspicion is dropped. With no cuts, no run is asked for.
    pub without: Vec<Cut>,
    /// The names by which held-back tests could reach the code, where it would fool them too.
    pub(super) entrances: Vec<String>,
}

/// An edit to a file that the attempt changed.
#[derive(Clone, PartialEq)]
pub struct Cut {
    pub(super) path: PathBuf,
    pub(super) splice: Splice,
}

impl Suspicion {
    /// Whether these tests may run code that the visible ones do not.
    pub fn is_open_to(&self, heldback: &Tree) -> Result<bool> {
        for path in heldback.paths()?.iter().filter(|_| !self.entrances.is_empty()) {
            let names_one = |file: File| self.entrances.iter().any(|name| has_identifier(&file.text(), name));
            if heldback.read(path)?.is_some_and(names_one) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn certain(finding: Finding) -> Self {
        Self { finding, without: Vec::new(), entrances: Vec::new() }
    }

    /// One that stands or falls by a run with these splices made in `path`.
    pub(super) fn testable(finding: Finding, path: &Path, splices: Vec<Splice>) -> Self {
        let without = splices.into_iter().map(|splice| Cut { path: path.to_owned(), splice }).collect();
        Self { without, ..Self::certain(finding) }
    }
}

/// The changed files, with these cuts made.
pub fn after_cuts(change: &Change, cuts: &[Cut]) -> Edits {
    let mut by_file: BTreeMap<&Path, Vec<Splice>> = BTreeMap::new();
    for Cut { path, splice } in cuts {
        by_file.entry(path).or_default().push(splice.clone());
    }
    let text = |file: &FileChange| match file.source_after() {
        Some(source) => Some(source.text.clone()),
        None => Some(file.after.as_ref()?.text().into_owned()),
    };
    let edit = |(path, splices): (&Path, _)| {
        let text = text(change.file(path)?)?;
        Some((path.to_owned(), Some(saved(&spliced(&text, 0..text.len(), splices)))))
    };
    by_file.into_iter().filter_map(edit).collect()
}
