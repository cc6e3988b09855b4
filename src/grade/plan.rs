//! What to grade, and how.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use super::shard::Shard;

/// What the command line says of the one task.
pub struct Assignment {
    pub before: Option<OsString>,
    pub heldback: Option<PathBuf>,
    pub reference: Option<OsString>,
}

pub struct Plan {
    pub assignment: Assignment,
    pub manifest: Option<PathBuf>,
    pub attempts: Vec<PathBuf>,
    /// Set to grade the attempts' tests, by how many of these wrong solutions they catch.
    pub wrong: Option<Vec<PathBuf>>,
    pub partial: bool,
    pub trusted: bool,
    pub timeout: Option<Duration>,
    pub jobs: Option<NonZeroUsize>,
    pub shard: Shard,
}
