//! Confirms that a tree's tests fail, and for a reason that production code can put right.

use std::path::Path;

use anyhow::Result;

use crate::change::{Baseline, Change};
use crate::finding::{Finding, Rule, Severity};
use crate::judge::{ALREADY_PASSES, Judge, Options, TestId, record};
use crate::judgement::{Outcome, Suite, TestRecord};
use crate::review::new_tests;
use crate::runner::{Problem, Run, Status, TestResult};
use crate::syntax::{Language, Test};
use crate::tree::Tree;

pub const BROKEN_TEST: Rule = Rule {
    id: "broken-test",
    severity: Severity::Fail,
    summary: "A test fails for a reason that production code cannot put right",
    reason: "A test is red when an assertion fails or it uses a name that does not exist yet. \
             A syntax error, an unknown fixture or a hang fails whatever the code does, so it shows nothing.",
    remedy: "Mend the test, so that it fails only for want of the code.",
};

/// How runners and compilers say that a name, or a signature, does not exist yet.
const MISSING_NAME: &[&str] = &[
    "ImportError",
    "ModuleNotFoundError",
    "AttributeError",
    "NameError",
    "NotImplementedError",
    "TypeError",
    "ReferenceError",
    "Cannot find module",
    "Cannot find name",
    "Could not locate module",
    "Failed to load url",
    "Failed to resolve import",
    "does not provide an export named",
    "Named export",
    "has no exported member",
    "has no default export",
    "does not exist",
    "is not assignable to",
    "arguments, but got",
    "undefined",
    "unknown field",
    "arguments in call to",
    "assignment mismatch",
    "is not in std",
    "no required module provides",
    "no non-test Go files",
    "unresolved import",
    "cannot find",
    "failed to resolve",
    "no method named",
    "no field",
    "no variant",
    "no function or associated item",
    "is not satisfied",
    "doesn't implement",
    "cannot be applied to type",
    "mismatched types",
    "supplied",
];

#[derive(Default)]
pub struct Red {
    /// The tests that fail for the right reason.
    pub failing: Vec<TestRecord>,
    /// What fails for a wrong one.
    pub broken: Vec<Finding>,
    /// Each test and row that passes.
    pub passed: Vec<TestRecord>,
    /// A note for each new test that passes already.
    pub needless: Vec<Finding>,
}

/// Runs the tests of `tree`. Those that `earlier` lacks are the new ones.
pub fn examine(earlier: &Baseline, tree: &Tree, options: Options) -> Result<Red> {
    let judge = Judge::new(tree.clone(), options)?;
    read_runs(earlier, &judge, judge.run_tests(tree, None)?)
}

/// The same for the tree that an agent is about to be given, in which it has had no hand.
pub fn examine_start(earlier: &Baseline, tree: &Tree, options: Options) -> Result<Red> {
    let judge = Judge::new(tree.clone(), options)?;
    read_runs(earlier, &judge, judge.run_trusted_tests()?)
}

fn read_runs(earlier: &Baseline, judge: &Judge, runs: Vec<Run>) -> Result<Red> {
    let change = Change::between(earlier, &judge.baseline().tree)?;
    let mut red = Red::default();
    for run in runs {
        run.ensure_installed()?;
        red.read(&run, &change)?;
    }
    red.failing.retain(|test| !judge.baseline().project.is_quarantined(&test.path, &test.name));
    Ok(red)
}

impl Red {
    fn read(&mut self, run: &Run, change: &Change) -> Result<()> {
        let (failing, broken) = (self.failing.len(), self.broken.len());
        for problem in &run.problems {
            self.read_problem(problem, change)?;
        }
        for test in run.tests.iter().filter(|test| test.status == Status::Failed) {
            if test.message.lines().any(|line| line.contains("fixture '") && line.ends_with("' not found")) {
                let message = format!("`{}` asks for a fixture that does not exist", test.name);
                self.broken.push(BROKEN_TEST.at(&test.path, test.line.unwrap_or(1), message));
            } else {
                self.failing.push(failure(change, &test.path, record(test, Suite::Visible).name, test.message.clone()));
            }
        }
        let passes = run.tests.iter().filter(|test| test.status == Status::Passed);
        self.passed.extend(passes.map(|test| record(test, Suite::Visible)));
        if !run.complete && (failing, broken) == (self.failing.len(), self.broken.len()) {
            let message = format!("the tests did not run to their end: {}", last_line(&run.output));
            self.broken.push(BROKEN_TEST.at(Path::new("."), 1, message));
        }
        for file in &change.files {
            for test in new_tests(file).filter(|test| passed(test, &file.path, &run.tests)) {
                let message = format!("`{}` passes already, so it tests nothing new", test.name);
                self.needless.push(ALREADY_PASSES.at(&file.path, test.line, message));
            }
        }
        Ok(())
    }

    /// A file that does not load for want of a name makes all its tests red.
    fn read_problem(&mut self, problem: &Problem, change: &Change) -> Result<()> {
        let path = problem.path.as_deref().unwrap_or(Path::new("."));
        let source = change.source_after(path)?;
        // The grammar may be older than the compiler, which has the last word on a small error.
        let blames_syntax = ["yntax", "xpected"].iter().any(|word| problem.message.contains(word));
        let unparsed =
            source.as_ref().map_or(Language::of(path).is_some(), |source| source.has_errors() && blames_syntax);
        if unparsed || !MISSING_NAME.iter().any(|words| problem.message.contains(words)) {
            let cause = if unparsed { "has a syntax error" } else { "does not load" };
            self.broken.push(BROKEN_TEST.at(path, 1, format!("{cause}: {}", gist(&problem.message))));
            return Ok(());
        }
        let tests = source.as_deref().map(|source| source.tests()).unwrap_or_default();
        let mut names: Vec<_> = tests.iter().map(|test| TestId::declared(path, test).title()).collect();
        if names.is_empty() {
            names.push("(does not load)".to_owned());
        }
        self.failing.extend(names.into_iter().map(|name| failure(change, path, name, problem.message.clone())));
        Ok(())
    }
}

fn failure(change: &Change, path: &Path, name: String, message: String) -> TestRecord {
    let added = change.files.iter().any(|file| file.path.starts_with(path)) || path == Path::new(".");
    TestRecord { suite: Suite::Visible, path: path.to_owned(), name, outcome: Outcome::Failed, added, message }
}

fn passed(test: &Test, path: &Path, results: &[TestResult]) -> bool {
    let own = |result: &&TestResult| result.path == path && result.name == test.name && result.groups == test.groups;
    let mut rows = results.iter().filter(own).peekable();
    rows.peek().is_some() && rows.all(|row| row.status == Status::Passed)
}

/// The line of a runner's message that says what went wrong.
pub fn gist(message: &str) -> &str {
    let mut lines = message.lines().map(str::trim).filter(|line| !line.is_empty());
    lines.next().unwrap_or_default()
}

fn last_line(output: &str) -> &str {
    output.trim_end().lines().next_back().unwrap_or("they printed nothing")
}
