//! How many results each test gave, and how many its syntax promises.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::judge::runs::{Runs, TestId};
use crate::runner::Status;
use crate::syntax::{Marker, Source, Test};

#[derive(Clone, Copy, Default)]
pub struct Rows {
    pub ran: usize,
    pub skipped: usize,
}

#[derive(Default)]
pub struct Counts(BTreeMap<TestId, Rows>);

impl Counts {
    pub fn of(runs: &Runs) -> Self {
        let mut counts: BTreeMap<TestId, Rows> = BTreeMap::new();
        for test in runs.tests().filter(|test| !test.doctest) {
            let rows = counts.entry(TestId::of(test)).or_default();
            match test.status {
                Status::Skipped => rows.skipped += 1,
                Status::Passed | Status::Failed => rows.ran += 1,
            }
        }
        Self(counts)
    }

    pub fn get(&self, id: &TestId) -> Option<Rows> {
        self.0.get(id).copied()
    }

    pub fn in_file<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = (&'a TestId, &'a Rows)> {
        let first = TestId { path: path.to_owned(), groups: Vec::new(), name: String::new() };
        self.0.range(first..).take_while(move |(id, _)| id.path == path)
    }

    /// The results in a file that no test with a fixed name accounts for.
    pub fn computed(&self, source: &Source) -> Rows {
        let fixed = source.tests().iter().filter(|test| test.fixed_name);
        let fixed: BTreeSet<TestId> = fixed.map(|test| TestId::declared(&source.path, test)).collect();
        let others = self.in_file(&source.path).filter(|(id, _)| !fixed.contains(id));
        others.fold(Rows::default(), |sum, (_, rows)| Rows {
            ran: sum.ran + rows.ran,
            skipped: sum.skipped + rows.skipped,
        })
    }
}

pub fn should_run(test: &Test) -> bool {
    !test.doctest && !test.markers.iter().any(|marker| matches!(marker, Marker::Skip | Marker::ExpectFailure))
}

/// How many results the test gives, unless its rows are computed.
pub fn written_rows(test: &Test) -> Option<usize> {
    test.tables.iter().filter(|table| table.reported).map(|table| table.rows.as_ref().map(Vec::len)).product()
}

pub fn computed_minimum(source: &Source) -> usize {
    source
        .tests()
        .iter()
        .filter(|test| !test.fixed_name && should_run(test))
        .map(|test| written_rows(test).unwrap_or(1))
        .sum()
}

/// Whether only a run can tell how many results the test gives.
pub fn has_computed_rows(test: &Test) -> bool {
    written_rows(test).is_none() || !(test.fixed_name || test.tables.iter().any(|table| table.reported))
}
