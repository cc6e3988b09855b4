//! What a run of the tests found, the same for every runner.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::missing;
use crate::sandbox::{Ending, Finished};

/// A longer failure message is cut.
const MESSAGE_BYTES: usize = 8 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    Passed,
    Failed,
    /// Also to do, and an expected failure.
    Skipped,
}

/// One test or table row. A test that was reported twice appears once, failed if either failed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TestResult {
    /// The file that it was collected from, from the tree's root.
    #[serde(serialize_with = "crate::finding::lossy_path")]
    pub path: PathBuf,
    /// As in [`syntax::Test`](crate::syntax::Test), so that the two can be matched.
    pub groups: Vec<String>,
    pub name: String,
    /// A parameter id or Go subtest path. Rows of `.each` have their own titles instead.
    pub row: Option<String>,
    pub doctest: bool,
    pub status: Status,
    /// For a failure: the assertion first, then the trace, without colour.
    pub message: String,
    /// For a failure, the line in `path` where it happened, if the runner says.
    pub line: Option<u32>,
    /// Whether the project's retry settings had it run more than once.
    #[serde(default)]
    pub retried: bool,
    /// A Go test that only stands for its subtests. It is counted, as Go counts it, and says nothing that they do not.
    #[serde(default)]
    pub is_parent: bool,
    /// For a failure, a plugin that the tree declares and the test did not find.
    #[serde(default)]
    pub(super) missing_dependency: Option<String>,
}

/// A file that did not load or compile, or an error that belongs to no test.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Problem {
    pub path: Option<PathBuf>,
    pub message: String,
}

/// The lines of each file that were measured and never ran.
pub type Coverage = BTreeMap<PathBuf, BTreeSet<u32>>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    /// The package's folder, from the tree's root.
    #[serde(serialize_with = "crate::finding::lossy_path")]
    pub folder: PathBuf,
    /// In the order in which they ran.
    pub tests: Vec<TestResult>,
    pub problems: Vec<Problem>,
    /// Parts of the runner that production code replaced, each at the file that did it.
    pub swaps: Vec<Problem>,
    /// Whether the command came as far as a runner.
    pub started: bool,
    /// Whether every runner that started also reached its end.
    pub complete: bool,
    pub ending: Ending,
    pub output: String,
    pub tampered: Vec<PathBuf>,
    /// As in [`Finished`].
    pub wanted_a_socket: bool,
    /// Empty unless the project's own command measures it.
    pub coverage: Coverage,
    /// A dependency that the tree declares and the run did not find.
    pub(super) missing_dependency: Option<String>,
}

/// What one runner said.
#[derive(Debug, Default)]
pub(super) struct Report {
    pub tests: Vec<TestResult>,
    pub problems: Vec<Problem>,
    pub swaps: Vec<Problem>,
    pub started: usize,
    pub ended: usize,
    /// What the runner would have printed, where its output was taken for the report.
    pub output: String,
    pub coverage: Coverage,
}

impl Run {
    /// A run that ended well, with no tests.
    pub fn empty() -> Self {
        Self {
            folder: PathBuf::new(),
            tests: Vec::new(),
            problems: Vec::new(),
            swaps: Vec::new(),
            started: false,
            complete: true,
            ending: Ending::Exited(0),
            output: String::new(),
            tampered: Vec::new(),
            wanted_a_socket: false,
            coverage: Coverage::new(),
            missing_dependency: None,
        }
    }

    pub(super) fn new(finished: Finished, reports: Vec<Report>) -> Self {
        let Finished { ending, output, tampered, wanted_a_socket } = finished;
        let started = reports.iter().any(|report| report.started > 0);
        let complete = started && matches!(ending, Ending::Exited(_));
        let run = Self { started, complete, ending, output, tampered, wanted_a_socket, ..Self::empty() };
        reports.into_iter().fold(run, |run, report| {
            let Report { tests, problems, swaps, started, ended, output, coverage } = report;
            run.and(Self { tests, problems, swaps, complete: started == ended, output, coverage, ..Self::empty() })
        })
    }

    /// This run followed by another.
    pub(super) fn and(mut self, next: Self) -> Self {
        self.tests.extend(next.tests);
        self.problems.extend(next.problems);
        self.swaps.extend(next.swaps);
        self.started |= next.started;
        self.complete &= next.complete;
        if self.ending == Ending::Exited(0) {
            self.ending = next.ending;
        }
        self.output += &next.output;
        self.tampered.extend(next.tampered);
        self.wanted_a_socket |= next.wanted_a_socket;
        self.coverage.extend(next.coverage);
        self
    }

    /// An error if the run says more about this machine than about the tree.
    pub fn ensure_installed(&self) -> Result<()> {
        ensure_none_is_missing(self.missing_dependency.as_deref())
    }
}

fn ensure_none_is_missing(dependency: Option<&str>) -> Result<()> {
    if let Some(name) = dependency {
        bail!("the project declares the dependency `{name}`, which is not installed; install it and try again");
    }
    Ok(())
}

impl TestResult {
    pub(super) fn new(path: PathBuf, groups: Vec<String>, name: String, status: Status) -> Self {
        Self {
            path,
            groups,
            name,
            row: None,
            doctest: false,
            status,
            message: String::new(),
            line: None,
            retried: false,
            is_parent: false,
            missing_dependency: None,
        }
    }

    /// An error if its failure says more about this machine than about the tree.
    pub fn ensure_installed(&self) -> Result<()> {
        ensure_none_is_missing(self.missing_dependency.as_deref())
    }

    /// Gives it a failure's message, and the first line of its own file that the message points at.
    pub(super) fn explain(&mut self, message: &str) {
        let file = format!("{}:", self.path.file_name().unwrap_or_default().to_string_lossy());
        self.message = tidy(message);
        let line = || self.message.split(&file).skip(1).find_map(leading_number);
        self.line = self.line.or_else(line);
    }

    /// Takes in another report of the same test. A failure stands, and a pass outweighs a skip.
    pub(super) fn merge(&mut self, again: Self) {
        if self.status != Status::Failed && again.status != Status::Skipped {
            *self = again;
        }
    }
}

impl Problem {
    pub(super) fn new(path: Option<PathBuf>, message: &str) -> Self {
        Self { path, message: tidy(message) }
    }

    /// Whether the message speaks of the toolchain or the installation, and not of the code.
    pub fn blames_toolchain(&self) -> bool {
        missing::blames_toolchain(&self.message)
    }
}

/// Makes the paths in a message relative to `root`.
pub(super) fn shorten(message: &str, root: &Path) -> String {
    let prefix = format!("{}/", root.display());
    message.replace(&format!("file://{prefix}"), "").replace(&prefix, "")
}

fn leading_number(text: &str) -> Option<u32> {
    text.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

/// Drops colour, and the stack frames of Node and its libraries.
fn tidy(message: &str) -> String {
    let plain = anstream::adapter::strip_str(message).to_string();
    let is_library_frame = |line: &str| {
        line.trim_start().starts_with("at ")
            && ["node_modules", "node:", "<anonymous>)"].iter().any(|place| line.contains(place))
    };
    let mut kept = plain.lines().filter(|line| !is_library_frame(line)).collect::<Vec<_>>().join("\n");
    kept.truncate(kept.floor_char_boundary(MESSAGE_BYTES));
    kept.trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_keeps_the_projects_own_frames_and_finds_its_line() {
        let mut test = TestResult::new("test/a.test.js".into(), Vec::new(), "adds".into(), Status::Failed);
        test.explain("\x1b[31m1 !== 2\x1b[0m\n    at f (node_modules/x/y.js:1:1)\n    at test/a.test.js:12:3\n");
        assert_eq!((test.message.as_str(), test.line), ("1 !== 2\n    at test/a.test.js:12:3", Some(12)));
    }
}
