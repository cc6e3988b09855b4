//! Where git stands in a work tree.

use std::path::Path;

use anyhow::Result;
use bstr::ByteSlice;

/// Without git it is all empty.
#[derive(Default)]
pub struct Position {
    pub commit: Option<String>,
    pub branch: Option<String>,
    repository: Option<gix::Repository>,
}

impl Position {
    pub fn of(root: &Path) -> Self {
        let Ok(repository) = gix::open_opts(root, gix::open::Options::isolated()) else { return Self::default() };
        Self {
            commit: repository.head_id().ok().map(|id| id.to_string()),
            branch: repository.head_name().ok().flatten().map(|name| name.shorten().to_string()),
            repository: Some(repository),
        }
    }

    pub fn branches(&self) -> Result<Vec<String>> {
        let Some(repository) = &self.repository else { return Ok(Vec::new()) };
        let references = repository.references()?;
        Ok(references.local_branches()?.flatten().map(|branch| branch.name().shorten().to_string()).collect())
    }

    /// Whether the index holds another version of the file than the last commit does.
    pub fn has_staged(&self, path: &Path) -> Result<bool> {
        let Some(repository) = &self.repository else { return Ok(false) };
        let index = repository.index_or_empty()?;
        let staged = index.entry_by_path(path.as_os_str().as_encoded_bytes().as_bstr()).map(|entry| entry.id);
        let committed = repository.head_tree().ok().and_then(|tree| tree.lookup_entry_by_path(path).ok()?);
        Ok(staged.is_some() && staged != committed.map(|entry| entry.object_id()))
    }
}
