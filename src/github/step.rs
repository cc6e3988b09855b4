//! The files through which a step speaks to the runner.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::inputs::variable;
use crate::sandbox::RUNNER_FILES;

const OUTPUT: &str = "GITHUB_OUTPUT";
const SUMMARY: &str = "GITHUB_STEP_SUMMARY";

/// The step's files, as they were before any test ran.
pub struct StepFiles(Vec<StepFile>);

struct StepFile {
    variable: &'static str,
    path: PathBuf,
    content: Vec<u8>,
}

impl StepFiles {
    pub fn remember() -> Self {
        let remember = |name| {
            let path = PathBuf::from(variable(name)?);
            Some(StepFile { variable: name, content: std::fs::read(&path).unwrap_or_default(), path })
        };
        Self(RUNNER_FILES.into_iter().filter_map(remember).collect())
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().map(|file| file.path.as_path())
    }

    /// Writes every file afresh, which also undoes what a test wrote where no sandbox could stop it.
    pub fn finish(&self, outputs: &[(&str, String)], summary: &str) -> Result<()> {
        let outputs: String = outputs.iter().map(|(name, value)| format!("{name}={value}\n")).collect();
        for file in &self.0 {
            let added = match file.variable {
                OUTPUT => &outputs,
                SUMMARY => summary,
                _ => "",
            };
            std::fs::write(&file.path, [&file.content, added.as_bytes()].concat())
                .with_context(|| format!("cannot write {}", file.variable))?;
        }
        Ok(())
    }
}
