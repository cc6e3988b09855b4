//! Compiled files that outlive the judge. A run sees them through a layer of its own, so that it cannot spoil them
//! for another. What it added is kept only once the judge trusts its code.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Stage;
use crate::sandbox::{Scratch, Trust, scratch, system};
use crate::store;

/// The stage's folder for what its commands add.
pub(super) const ADDED: &str = "compiled";
/// A command writes a file of this name beside what it compiled, if that may not be used for another tree.
pub const UNFIT_TO_KEEP: &str = "unfit-to-keep";

/// What one stage added to the kept files.
pub struct Compiled {
    scratch: Scratch,
    kept: PathBuf,
}

impl Stage<'_> {
    /// A compiler's cache holds the project's path, which only an overlay keeps the same from run to run.
    pub(super) fn open_kept(&self) -> Option<PathBuf> {
        let key = self.job.compiled.filter(|_| self.is_layered() && self.sandbox.trust == Trust::Own)?;
        let all = store::cache_folder().ok()?.join("compiled");
        // The folder around the files never changes, so its time is that of its making.
        let kept = all.join(key).join("files");
        if !kept.exists() {
            store::forget_old(&all).ok();
            fs::create_dir_all(&kept).ok()?;
        }
        kept.canonicalize().ok().filter(|kept| system::can_layer(kept))
    }

    /// The folder in which commands keep what they compile.
    pub fn compiled(&self) -> PathBuf {
        self.kept.clone().unwrap_or_else(|| self.shared.join("tmp").join(ADDED))
    }

    pub fn into_compiled(self) -> Option<Compiled> {
        Some(Compiled { kept: self.kept?, scratch: self.scratch })
    }
}

impl Compiled {
    /// Files that cannot be kept only cost time.
    pub fn keep(self) {
        let added = self.scratch.path().join(ADDED);
        if added.join(UNFIT_TO_KEEP).exists() {
            return;
        }
        let copy =
            |file: &Path| -> Result<()> { store::write(&self.kept.join(file.strip_prefix(&added)?), &fs::read(file)?) };
        scratch::walk(&added, &mut |path, found| {
            if found.is_file() {
                copy(path).ok();
            }
        });
    }
}
