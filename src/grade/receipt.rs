//! `run.json`. It is written after the results, so it shows that they are whole, and of which grading.

use std::path::Path;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::shard::Shard;
use crate::judgement::FORMAT_VERSION;

#[derive(Clone, Serialize, Deserialize)]
pub struct Receipt {
    version: u32,
    pub shard: Shard,
    /// In all shards together.
    pub attempts: usize,
    /// A digest of the tasks and of every attempt's name.
    grading: String,
    /// The globs of `[marks.weights]`.
    pub weights: Vec<String>,
    /// A digest of `grades.csv`, which shows whether it was edited since.
    pub grades: String,
}

impl Receipt {
    pub const FILE: &str = "run.json";

    pub fn new(shard: Shard, names: &[String], tasks_digest: &str, weights: Vec<String>) -> Self {
        let add = |hasher: Sha256, name: &String| hasher.chain_update(name).chain_update([0]);
        let grading = hex::encode(names.iter().fold(Sha256::new_with_prefix(tasks_digest), add).finalize());
        Self { version: FORMAT_VERSION, shard, attempts: names.len(), grading, weights, grades: String::new() }
    }

    pub fn read(folder: &Path) -> Option<Self> {
        let receipt: Self = serde_json::from_slice(&std::fs::read(folder.join(Self::FILE)).ok()?).ok()?;
        (receipt.version == FORMAT_VERSION).then_some(receipt)
    }

    pub fn is_of_same_grading(&self, other: &Self) -> bool {
        self.grading == other.grading && self.shard.of == other.shard.of
    }
}
