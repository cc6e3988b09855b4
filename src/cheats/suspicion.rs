//! A finding, with the means to settle it by a run.

use std::path::Path;

use crate::finding::Finding;
use crate::syntax::{Splice, saved, spliced};
use crate::tree::Edits;

pub struct Suspicion {
    /// As `scan` reports it: an accusation, or a note where only a run can tell.
    pub finding: Finding,
    /// Edits to the after tree that take the suspect code out. If a test that passed then fails,
    /// the finding is an accusation; if all still pass, the suspicion is dropped.
    pub without: Option<Edits>,
}

impl Suspicion {
    pub(super) fn certain(finding: Finding) -> Self {
        Self { finding, without: None }
    }

    /// One that stands or falls by a run with these splices made in `text`, the content of `path`.
    pub(super) fn testable(finding: Finding, path: &Path, text: &str, splices: Vec<Splice>) -> Self {
        let file = saved(&spliced(text, 0..text.len(), splices));
        Self { finding, without: Some(Edits::from([(path.to_owned(), Some(file))])) }
    }
}
