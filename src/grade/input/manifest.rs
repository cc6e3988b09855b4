//! The tasks that predictions are attempts at.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::json_lines::{self, Entry};
use crate::tree::Tree;

/// A line of the manifest. A SWE-bench instance is one, once its `repo` is cloned beside the manifest.
#[derive(Deserialize, serde::Serialize)]
struct Line {
    instance_id: String,
    #[serde(alias = "repo")]
    before: PathBuf,
    base_commit: Option<String>,
    heldback: Option<PathBuf>,
    test_patch: Option<String>,
}

pub struct Manifest {
    folder: PathBuf,
    tasks: HashMap<String, Entry>,
    pub digest: String,
}

/// A task's trees.
pub struct Described {
    pub before: Tree,
    pub heldback: Option<Tree>,
    pub heldback_path: Option<PathBuf>,
}

impl Described {
    pub fn new(before: Tree, heldback_path: Option<PathBuf>) -> Result<Self> {
        let heldback = heldback_path.as_deref().map(crate::seal::open_heldback).transpose()?;
        Ok(Self { before, heldback, heldback_path })
    }
}

impl Manifest {
    pub fn read(path: &Path) -> Result<Self> {
        let read = || {
            let (mut tasks, mut hasher) = (HashMap::new(), Sha256::new());
            for entry in json_lines::entries(path)? {
                let line: Line = entry.parse()?;
                hasher.update(serde_json::to_vec(&line)?);
                let id = line.instance_id;
                ensure!(line.heldback.is_none() || line.test_patch.is_none(), "{id} has both heldback and test_patch");
                ensure!(tasks.insert(id.clone(), entry).is_none(), "{id} is in it twice");
            }
            let folder = std::path::absolute(path)?.with_file_name("");
            Ok(Self { folder, tasks, digest: hex::encode(hasher.finalize()) })
        };
        read().with_context(|| {
            format!("cannot use the manifest {}, which needs one instance_id and before a line", path.display())
        })
    }

    pub fn open(&self, id: &str) -> Result<Described> {
        let line: Line =
            self.tasks.get(id).with_context(|| format!("the manifest has no task {id}; add it"))?.parse()?;
        let place = self.folder.join(&line.before);
        let before = match &line.base_commit {
            Some(commit) => Tree::revision(&place, commit)?,
            None => Tree::named(&self.folder, place.as_os_str())?.labelled(line.before.to_string_lossy()),
        };
        let Some(patch) = line.test_patch.filter(|patch| !patch.trim().is_empty()) else {
            return Described::new(before, line.heldback.map(|path| self.folder.join(path)));
        };
        let changed = before.differences(&before.patched(patch.as_bytes()).context("its test_patch")?, &|_| true)?;
        let heldback = Tree::from_files(changed.into_iter().filter_map(|file| Some((file.path, file.after?))));
        Ok(Described { before, heldback: Some(heldback), heldback_path: None })
    }
}
