//! Runs of the before tree, remembered by everything that could change their result.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use sha2::{Digest, Sha256};

use crate::runner::Run;
use crate::store;

/// A shell changes these between any two commands.
const PASSING_VARIABLES: &[&str] = &["_", "OLDPWD", "PWD", "SHLVL"];

#[derive(Default)]
pub struct Cache {
    /// A lock for each key, so that attempts judged side by side wait for one run.
    memory: Mutex<HashMap<String, Arc<Mutex<Option<Run>>>>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Age {
    Any,
    /// Made by this process, and so with today's services and devices.
    Fresh,
}

impl Cache {
    pub fn remember(&self, inputs: &[&str], age: Age, run: impl FnOnce() -> Result<Run>) -> Result<Run> {
        let key = key(inputs);
        let slot = self.memory.lock().unwrap_or_else(PoisonError::into_inner).entry(key.clone()).or_default().clone();
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = &*slot {
            return Ok(known.clone());
        }
        let file = store::cache_folder().ok().map(|folder| folder.join("runs").join(key));
        if let Some(stored) = file.as_deref().filter(|_| age == Age::Any).and_then(load) {
            return Ok(stored);
        }
        let run = run()?;
        if let Some(file) = file.filter(|_| run.complete) {
            // A cache that cannot be written only costs time.
            let _ = save(&file, &run);
        }
        Ok(slot.insert(run).clone())
    }
}

fn key(inputs: &[&str]) -> String {
    let mut variables: Vec<_> =
        std::env::vars_os().filter(|(name, _)| !PASSING_VARIABLES.iter().any(|passing| name == passing)).collect();
    variables.sort();
    hex::encode(Sha256::digest(format!("{:?}", (env!("CARGO_PKG_VERSION"), inputs, variables))))
}

fn load(file: &Path) -> Option<Run> {
    serde_json::from_slice(&std::fs::read(file).ok()?).ok()
}

fn save(file: &Path, run: &Run) -> Result<()> {
    store::write(file, &serde_json::to_vec(run)?)?;
    Ok(store::forget_old(file.parent().unwrap_or(file))?)
}
