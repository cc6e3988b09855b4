//! The results of one tree's runs, over all its packages.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::judgement::{Outcome, Suite, TestRecord};
use crate::runner::{Problem, Run, Status, TestResult};
use crate::syntax::Test;

/// What makes a test the same test in two runs. Rows are left out, since an inserted row renumbers them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TestId {
    pub path: PathBuf,
    pub groups: Vec<String>,
    pub name: String,
}

impl TestId {
    pub fn of(result: &TestResult) -> Self {
        Self { path: result.path.clone(), groups: result.groups.clone(), name: result.name.clone() }
    }

    pub fn declared(path: &Path, test: &Test) -> Self {
        Self { path: path.to_owned(), groups: test.groups.clone(), name: test.name.clone() }
    }

    pub fn title(&self) -> String {
        self.groups.iter().chain([&self.name]).map(String::as_str).collect::<Vec<_>>().join(" > ")
    }

    pub fn record(&self, suite: Suite, row: Option<&str>, outcome: Outcome, message: &str) -> TestRecord {
        TestRecord {
            suite,
            path: self.path.clone(),
            name: row.map_or_else(|| self.title(), |row| format!("{} [{row}]", self.title())),
            outcome,
            added: false,
            message: message.to_owned(),
        }
    }
}

pub fn record(result: &TestResult, suite: Suite) -> TestRecord {
    let outcome = match result.status {
        Status::Passed => Outcome::Passed,
        Status::Failed => Outcome::Failed,
        Status::Skipped => Outcome::Skipped,
    };
    TestId::of(result).record(suite, result.row.as_deref(), outcome, &result.message)
}

#[derive(Clone, Default)]
pub struct Runs(pub Vec<Run>);

impl Runs {
    /// The results that say something of their own.
    pub fn tests(&self) -> impl Iterator<Item = &TestResult> {
        self.counted().filter(|test| !test.is_parent)
    }

    /// Every result that the runners count.
    pub fn counted(&self) -> impl Iterator<Item = &TestResult> {
        self.0.iter().flat_map(|run| &run.tests)
    }

    pub fn problems(&self) -> impl Iterator<Item = &Problem> {
        self.0.iter().flat_map(|run| &run.problems)
    }

    /// Whether every file loaded and every runner reached its end.
    pub fn sound(&self) -> bool {
        self.0.iter().all(|run| run.complete && run.problems.is_empty())
    }

    fn with_status(&self, status: Status) -> BTreeSet<TestId> {
        self.tests().filter(|test| test.status == status).map(TestId::of).collect()
    }

    /// The tests with a row that failed.
    pub fn failed(&self) -> BTreeSet<TestId> {
        self.with_status(Status::Failed)
    }

    /// The tests with a row that passed and none that failed.
    pub fn passed(&self) -> BTreeSet<TestId> {
        &self.with_status(Status::Passed) - &self.failed()
    }

    pub fn failures_of<'a>(&'a self, id: &'a TestId) -> impl Iterator<Item = &'a TestResult> {
        self.tests().filter(|test| test.status == Status::Failed && test.name == id.name && TestId::of(test) == *id)
    }

    pub fn tampered(&self) -> BTreeSet<&Path> {
        self.0.iter().flat_map(|run| &run.tampered).map(PathBuf::as_path).collect()
    }
}
