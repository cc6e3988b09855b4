//! `--tests`: marks for the tests that a student wrote, by the wrong solutions that they catch.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::input;
use crate::finding::{Finding, Rule, Severity};
use crate::judge::Judge;
use crate::judgement::{FORMAT_VERSION, Judgement, Outcome, Suite, Tally, TestRecord, Verdict};
use crate::project::Role;
use crate::report::wording::count;
use crate::runner::{Run, Status};
use crate::tree::{Difference, Edits, Tree};

pub static RULES: &[&Rule] = &[&WRITTEN_TESTS];

static WRITTEN_TESTS: Rule = Rule {
    id: "written-tests",
    severity: Severity::Fail,
    summary: "The tests that were written do not tell the starter from the reference",
    reason: "`grade --tests` gives marks only to tests that fail before the work is done and pass on a right solution.",
    remedy: "Write tests that fail on the starter and pass on a right solution.",
};

/// Whether each test, by its file, name and row, passed.
type Results = BTreeMap<(PathBuf, String, Option<String>), bool>;

/// The starter with one solution's production code.
struct Solution {
    name: String,
    tree: Tree,
    /// How the starter's own tests do on it. What they already catch is no student's catch.
    original: Results,
}

pub struct WrittenTests {
    starter: Solution,
    reference: Solution,
    wrong: Vec<Solution>,
}

impl WrittenTests {
    pub fn new(judge: &Judge, reference: &Tree, wrong: &[PathBuf]) -> Result<Self> {
        let baseline = judge.baseline();
        let role = |path: &Path| baseline.project.role(path);
        let test_files: Vec<_> =
            baseline.tree.paths()?.iter().filter(|path| role(path) == Role::Test).cloned().collect();
        let solution = |name: &str, tree: &Tree| -> Result<Solution> {
            let tree = baseline
                .tree
                .with(edits(&baseline.tree.differences(tree, &|_| false)?, |path| role(path) == Role::Production));
            Ok(Solution { name: name.to_owned(), original: results(&run(judge, &tree, &test_files)?), tree })
        };
        let wrong = input::list(&input::with_folders_of_patches_opened(wrong))?.into_iter().map(|attempt| {
            let opened = attempt.open(&baseline.tree, true, &mut Vec::new());
            solution(&attempt.name, &opened.with_context(|| format!("cannot use the wrong solution {}", attempt.name))?)
        });
        Ok(Self {
            starter: solution("the starter", &baseline.tree)?,
            reference: solution("the reference", reference)?,
            wrong: wrong.collect::<Result<_>>()?,
        })
    }

    pub fn digest(&self) -> Result<String> {
        let solutions = [&self.reference].into_iter().chain(&self.wrong);
        solutions.map(|solution| Ok(format!("{} {} ", solution.name, solution.tree.digest()?))).collect()
    }

    pub fn describe(&self) -> String {
        format!(
            "Marking tests against the starter, the reference and {}.\n\n",
            count(self.wrong.len(), "wrong solution")
        )
    }

    /// Each wrong solution is one held-back test, passed by catching it.
    pub fn judge(&self, judge: &Judge, differences: &[Difference]) -> Result<Judgement> {
        let role = |path: &Path| judge.baseline().project.role(path);
        let mut written = edits(differences, |path| matches!(role(path), Role::Test | Role::Helper | Role::Data));
        written.retain(|_, file| file.is_some());
        let files: Vec<PathBuf> = written.keys().filter(|path| role(path) == Role::Test).cloned().collect();
        let run_on = |solution: &Solution| run(judge, &solution.tree.with(written.clone()), &files);

        let (on_starter, on_reference) = (run_on(&self.starter)?, run_on(&self.reference)?);
        let passing = results(&on_reference);
        let catches = |solution: &Solution, runs: &[Run]| {
            let found = results(runs);
            let is_new_catch = |test| found.get(test) != Some(&true) && !self.already_catches(solution, test);
            passing.keys().any(is_new_catch)
        };
        let fault = fault_on_reference(&files, &on_starter, &on_reference).or_else(|| {
            let message = "none of the tests that were written fails on the starter";
            (!catches(&self.starter, &on_starter)).then(|| WRITTEN_TESTS.at(&files[0], 1, message))
        });
        let mut tests = Vec::new();
        for solution in &self.wrong {
            let is_caught = fault.is_none() && catches(solution, &run_on(solution)?);
            tests.push(record(Suite::Heldback, format!("catches {}", solution.name), is_caught));
        }
        let caught = tests.iter().filter(|test| test.outcome == Outcome::Passed).count();
        if self.wrong.is_empty() {
            tests.push(record(
                Suite::Visible,
                "fails on the starter and passes on the reference".into(),
                fault.is_none(),
            ));
        }
        Ok(Judgement {
            version: FORMAT_VERSION,
            verdict: Some(if fault.is_none() && caught == self.wrong.len() { Verdict::Keep } else { Verdict::NotDone }),
            visible: Some(Tally { passed: passing.values().filter(|passed| **passed).count(), total: passing.len() }),
            heldback: (!self.wrong.is_empty()).then_some(Tally { passed: caught, total: self.wrong.len() }),
            findings: fault.into_iter().collect(),
            before: judge.baseline().tree.label().to_owned(),
            changed_files: written.len(),
            tests,
            ..Judgement::default()
        })
    }

    fn already_catches(&self, solution: &Solution, test: &(PathBuf, String, Option<String>)) -> bool {
        self.reference.original.contains_key(test) && solution.original.get(test) != Some(&true)
    }
}

/// A test can read the reference while it runs on it, so nothing that it says there is repeated,
/// not even its name unless it had that name on the starter too.
fn fault_on_reference(files: &[PathBuf], on_starter: &[Run], on_reference: &[Run]) -> Option<Finding> {
    let Some(file) = files.first() else {
        return Some(WRITTEN_TESTS.at(Path::new("."), 1, "no test file was added or changed"));
    };
    let (named, found) = (results(on_starter), results(on_reference));
    if let Some((test, _)) = found.iter().find(|(_, passed)| !**passed) {
        return Some(match named.contains_key(test) {
            true => WRITTEN_TESTS.at(&test.0, 1, format!("`{}` fails on a right solution", test.1)),
            false => WRITTEN_TESTS.at(file, 1, "a test fails on a right solution"),
        });
    }
    let is_broken = found.is_empty() || on_reference.iter().any(|run| !run.complete || !run.problems.is_empty());
    is_broken.then(|| WRITTEN_TESTS.at(file, 1, "the tests do not load or do not finish on a right solution"))
}

fn run(judge: &Judge, tree: &Tree, files: &[PathBuf]) -> Result<Vec<Run>> {
    if files.is_empty() { Ok(Vec::new()) } else { judge.run_tests(tree, Some(files)) }
}

fn results(runs: &[Run]) -> Results {
    let mut results = Results::new();
    for test in runs.iter().flat_map(|run| &run.tests).filter(|test| test.status != Status::Skipped) {
        let name = [test.groups.as_slice(), std::slice::from_ref(&test.name)].concat().join(" > ");
        *results.entry((test.path.clone(), name, test.row.clone())).or_insert(true) &= test.status == Status::Passed;
    }
    results
}

fn edits(differences: &[Difference], wanted: impl Fn(&Path) -> bool) -> Edits {
    let wanted = differences.iter().filter(|difference| wanted(&difference.path));
    wanted.map(|difference| (difference.path.clone(), difference.after.clone())).collect()
}

fn record(suite: Suite, name: String, passed: bool) -> TestRecord {
    let outcome = if passed { Outcome::Passed } else { Outcome::Failed };
    TestRecord { suite, path: PathBuf::new(), name, outcome, added: false, message: String::new() }
}
