//! Patches in SWE-bench's predictions form.

use std::path::Path;

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::json_lines::{self, Entry};

#[derive(Deserialize)]
struct Prediction {
    instance_id: String,
    model_name_or_path: Option<String>,
    /// Null is a model's way to give up, but a missing key is a file of another kind.
    #[serde(deserialize_with = "Option::deserialize")]
    model_patch: Option<String>,
}

/// A prediction without its patch, which is read again when its turn comes.
pub struct Heading {
    pub task: String,
    pub model: Option<String>,
}

/// One entry that is no prediction costs only itself. If none is one, the file is of another kind.
pub fn list(path: &Path) -> Result<Vec<(Entry, Result<Heading>)>> {
    let with_heading = |entry: Entry| {
        let heading =
            entry.parse().map(|it: Prediction| Heading { task: it.instance_id, model: it.model_name_or_path });
        (entry, heading)
    };
    let listed: Vec<_> = json_lines::entries(path)?.into_iter().map(with_heading).collect();
    if let Some((_, Err(error))) = listed.first() {
        let has_any = listed.iter().any(|(_, heading)| heading.is_ok());
        ensure!(has_any, "each prediction needs an instance_id and a model_patch: {error:#}");
    }
    Ok(listed)
}

pub fn patch(entry: &Entry) -> Result<String> {
    Ok(entry.parse::<Prediction>()?.model_patch.unwrap_or_default())
}
