//! Every call and every try of a loop, as JSON Lines.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::locked;
use crate::store;

const VERSION: u32 = 1;

pub struct Log {
    path: PathBuf,
    file: Mutex<File>,
    withheld: Mutex<Withheld>,
    /// A full disk is no reason to throw away an agent's work, so it is only told of.
    failure: OnceLock<io::Error>,
}

/// Lines that are written only when the loop ends.
#[derive(Default)]
struct Withheld {
    lines: String,
    collecting: bool,
}

impl Log {
    pub fn create(chosen: Option<&Path>) -> Result<Self> {
        let name = format!("{}-{}.jsonl", jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S"), std::process::id());
        let path = match chosen {
            Some(path) => std::path::absolute(path)?,
            None => store::state_folder()?.join("loop").join(name),
        };
        let open = || {
            path.parent().map(fs::create_dir_all).transpose()?;
            File::options().create(true).append(true).mode(0o600).open(&path)
        };
        let file =
            open().with_context(|| format!("cannot write the log {}; --log chooses another place", path.display()))?;
        Ok(Self { path, file: Mutex::new(file), withheld: Mutex::default(), failure: OnceLock::new() })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn record(&self, event: &str, details: Value) {
        let mut entry = json!({ "version": VERSION, "time": jiff::Timestamp::now().to_string(), "event": event });
        for (key, value) in details.as_object().into_iter().flatten() {
            entry[key] = value.clone();
        }
        let line = format!("{entry}\n");
        let mut withheld = locked(&self.withheld);
        if withheld.collecting { withheld.lines += &line } else { self.write(&line) }
    }

    /// What is recorded during `work` stays off the disk until the loop ends, since it holds the held-back tests.
    pub fn withholding<T>(&self, work: impl FnOnce() -> T) -> T {
        locked(&self.withheld).collecting = true;
        let result = work();
        locked(&self.withheld).collecting = false;
        result
    }

    /// Writes what was withheld. Returns the reason, if any line is missing.
    pub fn close(self) -> Option<io::Error> {
        self.write(&locked(&self.withheld).lines);
        self.failure.into_inner()
    }

    fn write(&self, lines: &str) {
        if let Err(error) = locked(&self.file).write_all(lines.as_bytes()) {
            self.failure.get_or_init(|| error);
        }
    }
}
