//! Spares later judges the compiling that a trusted run has done.

use std::sync::PoisonError;

use anyhow::Result;
use sha2::{Digest, Sha256};

use super::Lab;
use crate::judge::runs::Runs;
use crate::project::Role;
use crate::runner::{Package, Selection};
use crate::sandbox::Compiled;
use crate::tree::{File, Tree};

impl Lab<'_> {
    /// A run of a tree that holds nothing held back, so that what it compiles may be kept.
    pub fn run_openly(&self, tree: &Tree, selection: Selection) -> Result<Runs> {
        self.each_package(selection, |package, selection| {
            self.staged(package, tree, self.usual_network(), |stage| {
                let run = package.run(&stage, tree, selection)?;
                let compiled = stage.into_compiled().filter(|_| run.complete);
                self.compiled.lock().unwrap_or_else(PoisonError::into_inner).extend(compiled);
                Ok(run)
            })
        })
    }

    /// Keeps what the open runs compiled. Their code could have forged it, so that code must be trusted: the before
    /// tree's, or work that is kept and so becomes the next before tree.
    pub fn keep_compiled(self) {
        self.compiled.into_inner().unwrap_or_else(PoisonError::into_inner).into_iter().for_each(Compiled::keep);
    }

    /// Changes with all that could make the package's compiler give another result for the same file.
    pub(super) fn compiler_key(&self, package: &Package, tree: &Tree) -> Result<Option<String>> {
        if !package.caches_compiled_files() {
            return Ok(None);
        }
        let mut key = Sha256::new_with_prefix(format!("{:?}", (&self.site.home, package.environment_digest()?)));
        for path in tree.paths()? {
            // A project's own transformers are among the helpers.
            if matches!(self.baseline.project.role(path), Role::Settings | Role::Helper) {
                key.update(format!("{:?}", (path, tree.read(path)?.as_ref().map(File::text))));
            }
        }
        Ok(Some(hex::encode(key.finalize())))
    }
}
