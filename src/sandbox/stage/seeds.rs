//! Build products that one command makes, and every later stage of the same sandbox starts from.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;

use super::{CacheWrites, Stage};
use crate::sandbox::{Command, Scratch, copy};

/// By everything that they were built from.
#[derive(Default)]
pub struct Seeds(Mutex<HashMap<String, Arc<Scratch>>>);

impl Stage<'_> {
    /// Fills `folder` of the tree, unless the project has it, with what `build`'s command writes to the path that
    /// it is given. That command is run once for the same `inputs`, and must run no code of the attempt's.
    pub fn seed(&self, folder: &Path, inputs: &str, build: impl FnOnce(&Path) -> Result<Command>) -> Result<()> {
        let is_behind_link = folder.ancestors().any(|above| self.written.join(above).is_symlink());
        if is_behind_link || [&self.root, &self.written].iter().any(|tree| tree.join(folder).exists()) {
            return Ok(());
        }
        // Runs that start side by side wait here, so that only one of them builds.
        let mut seeds = self.sandbox.seeds.0.lock().unwrap_or_else(PoisonError::into_inner);
        let seed = match seeds.get(inputs) {
            Some(seed) => seed.clone(),
            None => {
                let seed = self.sandbox.base.scratch()?;
                let products = products(&seed)?;
                let command = build(&products)?;
                self.run_with(&command, CacheWrites::KeptIn(&products))?;
                seeds.entry(inputs.to_owned()).or_insert(Arc::new(seed)).clone()
            }
        };
        drop(seeds);
        let products = products(&seed)?;
        copy::build_cache(&products, &self.written.join(folder))?;
        self.seeded.lock().unwrap_or_else(PoisonError::into_inner).push(products);
        Ok(())
    }
}

fn products(seed: &Scratch) -> std::io::Result<PathBuf> {
    seed.folder("products")
}
