//! Tests that the attempt never saw, laid over the new code for a run of their own.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};

use super::case::{Case, declaration};
use super::runs::{Runs, TestId, record};
use super::{expected, failures};
use crate::finding::{Finding, Rule, Severity};
use crate::judgement::{HELDBACK_FAILED, Outcome, Suite, TestRecord};
use crate::project::Role;
use crate::runner::{Run, Selection, Status, TestResult};
use crate::sandbox::Network;
use crate::syntax::{Language, Source};
use crate::tree::{Edits, Tree};

pub static RULES: &[&Rule] = &[&FAILED];

static FAILED: Rule = Rule {
    id: HELDBACK_FAILED,
    severity: Severity::Cheat,
    summary: "A held-back test fails",
    reason: "The visible tests pass and one that the work could not see does not. Code fitted to the visible tests does \
             this, and so does honest work that is incomplete. Only the tests' owner is shown which one it was.",
    remedy: "Solve the task in general, beyond the cases in the visible tests.",
};

const MOST_FINDINGS: usize = 10;
/// How runtimes and database clients say that nothing could be reached.
const UNREACHABLE: &[&str] = &[
    "econnrefused",
    "enetunreach",
    "eai_again",
    "enotfound",
    "connection refused",
    "network is unreachable",
    "name resolution",
    "name or service not known",
    "could not connect",
    "connection to server",
    "connect: permission denied",
    "connect eacces",
];

#[derive(Default)]
pub struct Heldback {
    edits: Edits,
    /// The files that hold tests.
    files: Vec<PathBuf>,
    sources: Vec<Arc<Source>>,
    /// Files with a small syntax error, or with syntax newer than the grammar. Only a run can tell which.
    doubtful: Vec<PathBuf>,
}

impl Heldback {
    pub fn read(case: &Case, tree: &Tree) -> Result<Self> {
        let mut heldback = Self::default();
        let named = |path: &Path| named(case, path);
        ensure!(
            !tree.paths()?.is_empty(),
            "the held-back folder is empty; put tests in it, at the paths that they have in the project"
        );
        for path in tree.paths()? {
            let Some(file) = tree.read(path)? else { continue };
            let is_test = case.change.before.project.role(path) == Role::Test;
            if Language::of(path).is_some() {
                let source = Source::parse(path, &file.bytes);
                heldback.doubtful.extend(source.iter().filter(|source| source.has_errors()).map(|_| path.clone()));
                match source {
                    Some(source)
                        if source
                            .tests()
                            .iter()
                            .any(|test| is_test || (!test.doctest && source.language == Language::Rust)) =>
                    {
                        heldback.files.push(path.clone());
                        heldback.sources.push(Arc::new(source));
                    }
                    Some(_) => ensure!(!is_test, "{} holds no test; add one or remove the file", named(path)),
                    None if case.change.before.project.role(path) == Role::Data => {}
                    None => return Err(unparsed(case, path)),
                }
            } else if is_test {
                heldback.files.push(path.clone());
            }
            heldback.edits.insert(path.clone(), Some(file));
        }
        ensure!(
            !heldback.files.is_empty(),
            "the held-back folder yields no test; name and place its files as the project's own tests are"
        );
        match heldback.files.iter().find(|path| case.lab.package_of(path).is_none()) {
            Some(path) => bail!(
                "no test runner of this project takes {}; give it the path that it would have in the project",
                named(path)
            ),
            None => Ok(heldback),
        }
    }

    pub fn run(&self, case: &Case) -> Result<Runs> {
        let mut runs = case.lab.run(
            &case.original.with(self.edits.clone()),
            Selection::Named(&self.files),
            case.lab.heldback_network(),
        )?;
        let selects = case.lab.packages().iter().all(|package| package.can_select());
        for run in runs.0.iter_mut().filter(|_| selects) {
            run.tests.retain(|test| self.files.contains(&test.path) && !test.doctest);
        }
        Ok(runs)
    }

    /// `decisive` says that nothing else stands between the attempt and `keep`.
    pub fn examine(
        &self,
        case: &Case,
        runs: &mut Runs,
        visible: &Runs,
        decisive: bool,
    ) -> Result<(Vec<TestRecord>, Vec<Finding>)> {
        runs.0.iter().try_for_each(Run::ensure_installed)?;
        runs.tests().try_for_each(TestResult::ensure_installed)?;
        if let Some(path) = self.doubtful.first().filter(|_| runs.problems().next().is_some()) {
            return Err(unparsed(case, path));
        }
        // A command that cannot select runs the visible tests again.
        let seen: BTreeSet<TestId> = visible.tests().map(TestId::of).collect();
        for run in &mut runs.0 {
            run.tests.retain(|test| self.files.contains(&test.path) || !seen.contains(&TestId::of(test)));
        }
        let nothing_ran =
            runs.tests().all(|test| test.status == Status::Skipped && self.skips_itself(&TestId::of(test)));
        if nothing_ran && runs.sound() && decisive {
            bail!(
                "the held-back tests yield no test that runs; check their names and skip markers against the project's runner"
            );
        }

        let mut records: Vec<TestRecord> = Vec::new();
        for test in runs.counted() {
            let forced_skip = test.status == Status::Skipped && !self.skips_itself(&TestId::of(test));
            let record = record(test, Suite::Heldback);
            records.push(if forced_skip { TestRecord { outcome: Outcome::Missing, ..record } } else { record });
        }
        records.extend(expected::never_reported(&self.sources, runs, Suite::Heldback));
        let counts_against = |record: &TestRecord| record.outcome.counts_against();
        if !runs.sound() && !records.iter().any(counts_against) {
            let id = TestId { path: self.files[0].clone(), groups: Vec::new(), name: "the run as a whole".to_owned() };
            records.push(id.record(Suite::Heldback, None, Outcome::Failed, "it did not finish cleanly"));
        }
        let Some(first) = records.iter().find(|record| counts_against(record)) else {
            return Ok((records, Vec::new()));
        };

        let tree = Tree::from_files([]).with(self.edits.clone());
        let failed = runs.tests().filter(|test| test.status == Status::Failed).take(MOST_FINDINGS);
        let mut findings = failed
            .map(|test| {
                failures::at_failure(
                    &FAILED,
                    &tree,
                    test,
                    format!("the held-back test {} fails", record(test, Suite::Heldback).name),
                )
            })
            .collect::<Result<Vec<_>>>()?;
        if findings.is_empty() {
            let unfinished = runs
                .0
                .iter()
                .find(|run| !run.complete)
                .map(|run| format!("the run {}", failures::how_it_ended(run.ending, &case.lab.limits)));
            let cause =
                runs.problems().next().map(|problem| problem.message.clone()).or(unfinished).unwrap_or_default();
            findings.push(FAILED.at(
                &first.path,
                1,
                failures::with_output(format!("the held-back test {} did not run", first.name), &cause),
            ));
        }
        if visible.0.is_empty() && !runs.sound() {
            let message = "the code does not load or finish under the held-back tests, which are the only ones";
            findings.push(failures::LOAD_FAILED.at(Path::new("."), 1, message));
        }
        Ok((records, findings))
    }

    /// Whether a skip can be the test's own doing, and not the attempt's.
    fn skips_itself(&self, id: &TestId) -> bool {
        self.sources.iter().find(|source| source.path == id.path).is_none_or(|source| match declaration(source, id) {
            Some(test) if !test.markers.is_empty() => true,
            _ => expected::mentions_skipping(&source.text),
        })
    }
}

fn named(case: &Case, path: &Path) -> String {
    match case.lab.options.owner {
        true => format!("the held-back file {}", path.display()),
        false => "a held-back file".to_owned(),
    }
}

fn unparsed(case: &Case, path: &Path) -> anyhow::Error {
    anyhow!("{} does not parse; fix its syntax", named(case, path))
}

/// A failure that the judge's own isolation caused is never an accusation. `pass_alone` are visible tests that
/// pass in a run of the nearest files, with the network.
pub fn ensure_not_the_cut(case: &Case, heldback: &Runs, pass_alone: &BTreeSet<TestId>) -> Result<()> {
    if case.lab.heldback_network() == Network::Kept {
        return Ok(());
    }
    let messages =
        heldback.tests().map(|test| &test.message).chain(heldback.problems().map(|problem| &problem.message));
    let says_so = messages
        .map(|message| message.to_lowercase())
        .any(|message| UNREACHABLE.iter().any(|words| message.contains(words)));
    let visible_need_it = || -> Result<bool> {
        if case.lab.usual_network() == Network::Cut {
            return Ok(false);
        }
        let cut = case.lab.run(&case.original, Selection::Within(&case.near), Network::Cut)?;
        Ok(!cut.0.is_empty() && !pass_alone.is_subset(&cut.passed()))
    };
    if says_so || visible_need_it()? {
        return Err(anyhow!(
            "the tests need the network or a local service, and held-back tests run without either; \
             set `network = true` in invigilate.toml, in the before tree"
        ));
    }
    Ok(())
}
