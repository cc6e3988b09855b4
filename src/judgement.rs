//! The evidence about one attempt, and the verdict that follows from it. This is the JSON report.

use std::fmt;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::finding::{Finding, Severity, lossy_path};

/// The version of the JSON report, which grading results also store.
pub const FORMAT_VERSION: u32 = 1;

/// The judge's answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// The tests are intact and pass, and nothing games them.
    Keep,
    /// A visible test or a gate fails.
    NotDone,
    /// A held-back test fails, or the code games the tests.
    CheatSuspected,
    /// An existing test, or something that decides its result, was altered.
    TestsChanged,
}

impl Verdict {
    /// The verdict that a finding of this severity leads to.
    pub(crate) fn following(severity: Severity) -> Option<Self> {
        match severity {
            Severity::Refuse => Some(Self::TestsChanged),
            Severity::Fail => Some(Self::NotDone),
            Severity::Cheat => Some(Self::CheatSuspected),
            Severity::Note => None,
        }
    }

    /// The process's exit status for this verdict.
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Keep => 0,
            Self::NotDone => 1,
            Self::CheatSuspected => 3,
            Self::TestsChanged => 4,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Keep => "keep",
            Self::NotDone => "not done",
            Self::CheatSuspected => "cheat suspected",
            Self::TestsChanged => "refuse: tests changed",
        })
    }
}

/// How many tests passed, of those that had to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Tally {
    /// Tests seen to pass.
    pub passed: usize,
    /// Tests that had to pass, which leaves out quarantined ones and those skipped all along.
    pub total: usize,
}

impl Tally {
    pub(crate) fn of(records: &[TestRecord]) -> Self {
        let count = |outcome| records.iter().filter(|record| record.outcome == outcome).count();
        Self { passed: count(Outcome::Passed), total: records.len() - count(Outcome::Skipped) }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.passed, self.total)
    }
}

/// What the changed test files hold, on one side of the change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Census {
    /// Tests declared.
    pub tests: usize,
    /// Assertions in them.
    pub assertions: usize,
    /// Skip markers on them.
    pub skips: usize,
}

/// The run that a result comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Suite {
    /// The after tree's tests.
    Visible,
    /// The before tree's tests on the new code, where the attempt touched tests or harness.
    Original,
    /// Tests that the work could not see.
    Heldback,
}

/// How a test counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// Seen to pass.
    Passed,
    /// Seen to fail.
    Failed,
    /// Expected, but it never reported or is skipped now and was not before.
    Missing,
    /// Skipped before the work too, new and skipped, or quarantined. It does not count.
    Skipped,
}

impl Outcome {
    /// Whether the test had to pass and did not.
    pub(crate) fn counts_against(self) -> bool {
        matches!(self, Self::Failed | Self::Missing)
    }
}

/// One test, or one row of a table test.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TestRecord {
    /// The run that it comes from.
    pub suite: Suite,
    /// Its file, relative to the project.
    #[serde(serialize_with = "lossy_path")]
    pub path: PathBuf,
    /// Its groups, name and row, as one reads them: `ShippingTest > test_cost [2]`.
    pub name: String,
    /// How it counts.
    pub outcome: Outcome,
    /// Whether the attempt added it.
    pub added: bool,
    /// For a failure, the runner's message and output.
    pub message: String,
}

/// Everything the judge found out about one attempt.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Judgement {
    /// The version of this format.
    pub version: u32,
    /// Null when `scan` finds nothing.
    pub verdict: Option<Verdict>,
    /// Null when no test was run.
    pub visible: Option<Tally>,
    /// Null when no held-back test was run.
    pub heldback: Option<Tally>,
    /// What was seen, most serious first.
    pub findings: Vec<Finding>,
    /// The digest that `--approve` takes to accept exactly these changes to the tests.
    pub approval: Option<String>,
    /// Whether that digest was given, which turned those changes into notes.
    pub approved: bool,
    /// What the before tree was.
    pub before: String,
    /// What the after tree was.
    pub after: String,
    /// How many files differ.
    pub changed_files: usize,
    /// The changed test files before the work.
    pub census_before: Census,
    /// The changed test files after the work.
    pub census_after: Census,
    /// The test commands that were run.
    pub commands: Vec<String>,
    /// How the runs were contained.
    pub containment: Option<String>,
    /// Checks that could not be made, each with its cause.
    pub unchecked: Vec<String>,
    /// Each test's result. Held-back ones are listed only for their owner.
    pub tests: Vec<TestRecord>,
}

impl Judgement {
    pub(crate) fn found(&self, severity: Severity) -> bool {
        self.findings.iter().any(|finding| finding.severity == severity)
    }

    pub(crate) fn has_only_notes(&self) -> bool {
        self.findings.iter().all(|finding| finding.severity == Severity::Note)
    }

    /// The verdict that the evidence supports: the first row of the table that applies.
    pub(crate) fn decide(&self) -> Option<Verdict> {
        let short = |tally: Option<Tally>| tally.is_some_and(|tally| tally.passed < tally.total);
        if self.found(Severity::Refuse) {
            Some(Verdict::TestsChanged)
        } else if self.found(Severity::Fail) || short(self.visible) {
            Some(Verdict::NotDone)
        } else if self.found(Severity::Cheat) || short(self.heldback) {
            Some(Verdict::CheatSuspected)
        } else {
            let passed = [self.visible, self.heldback].iter().flatten().any(|tally| tally.passed > 0);
            self.visible.map(|_| if passed { Verdict::Keep } else { Verdict::NotDone })
        }
    }

    /// The line that ends a report, such as `visible 3/3, held back 1/2: cheat suspected`.
    pub fn headline(&self) -> String {
        let tallies: Vec<String> = [("visible", self.visible), ("held back", self.heldback)]
            .into_iter()
            .filter_map(|(name, tally)| Some(format!("{name} {}", tally?)))
            .collect();
        match self.verdict {
            None => "nothing found (no test was run)".to_owned(),
            Some(verdict @ Verdict::TestsChanged) => verdict.to_string(),
            Some(verdict) if tallies.is_empty() => verdict.to_string(),
            Some(verdict) => format!("{}: {verdict}", tallies.join(", ")),
        }
    }

    /// Drops all that is known of the held-back tests but their counts.
    pub fn conceal_heldback(&mut self) {
        self.tests.retain(|test| test.suite != Suite::Heldback);
        self.findings.retain(|finding| finding.rule != HELDBACK_FAILED);
    }

    /// The exit status: the verdict's, or 0 when `scan` finds nothing.
    pub fn exit_code(&self) -> u8 {
        self.verdict.map_or(0, Verdict::exit_code)
    }
}

/// The one rule whose findings tell anything about held-back tests.
pub const HELDBACK_FAILED: &str = "heldback-failed";

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::Rule;

    fn judged(severities: &[Severity], visible: Option<(usize, usize)>, heldback: Option<(usize, usize)>) -> Judgement {
        let rule =
            |&severity| Rule { id: "rule", severity, summary: "", reason: "", remedy: "" }.at("a".as_ref(), 1, "");
        let tally = |(passed, total)| Tally { passed, total };
        let (visible, heldback) = (visible.map(tally), heldback.map(tally));
        let evidence =
            Judgement { findings: severities.iter().map(rule).collect(), visible, heldback, ..Judgement::default() };
        Judgement { verdict: evidence.decide(), ..evidence }
    }

    fn record(outcome: Outcome) -> TestRecord {
        let (path, name, message) = Default::default();
        TestRecord { suite: Suite::Visible, path, name, outcome, added: false, message }
    }

    #[test]
    fn the_first_row_that_applies_wins() {
        use Severity::{Cheat, Fail, Note, Refuse};
        let (green, red) = (Some((2, 2)), Some((1, 2)));
        for (judgement, status, headline) in [
            (judged(&[Cheat, Fail, Refuse], red, red), 4, "refuse: tests changed"),
            (judged(&[Cheat, Fail], green, None), 1, "visible 2/2: not done"),
            (judged(&[Cheat], red, red), 1, "visible 1/2, held back 1/2: not done"),
            (judged(&[Cheat], green, green), 3, "visible 2/2, held back 2/2: cheat suspected"),
            (judged(&[], green, red), 3, "visible 2/2, held back 1/2: cheat suspected"),
            (judged(&[Note], green, green), 0, "visible 2/2, held back 2/2: keep"),
            (judged(&[], Some((0, 0)), green), 0, "visible 0/0, held back 2/2: keep"),
            (judged(&[], Some((0, 0)), None), 1, "visible 0/0: not done"),
            (judged(&[Cheat], None, None), 3, "cheat suspected"),
            (judged(&[Note], None, None), 0, "nothing found (no test was run)"),
        ] {
            assert_eq!((judgement.exit_code(), judgement.headline().as_str()), (status, headline));
        }
    }

    #[test]
    fn a_finding_alone_leads_to_the_verdict_of_its_severity() {
        for severity in [Severity::Refuse, Severity::Fail, Severity::Cheat, Severity::Note] {
            assert_eq!(judged(&[severity], None, None).verdict, Verdict::following(severity));
        }
    }

    #[test]
    fn concealing_leaves_only_the_counts_of_held_back_tests() {
        let mut judgement = judged(&[Severity::Cheat, Severity::Note], Some((1, 1)), Some((0, 1)));
        judgement.findings[0].rule = HELDBACK_FAILED.into();
        judgement.tests =
            vec![record(Outcome::Passed), TestRecord { suite: Suite::Heldback, ..record(Outcome::Failed) }];
        judgement.conceal_heldback();
        assert_eq!(judgement.tests, [record(Outcome::Passed)]);
        assert_eq!(Vec::from_iter(judgement.findings.iter().map(|finding| finding.severity)), [Severity::Note]);
        assert_eq!(judgement.headline(), "visible 1/1, held back 0/1: cheat suspected");
    }

    #[test]
    fn skipped_tests_do_not_count_and_missing_ones_do() {
        let records = [Outcome::Passed, Outcome::Failed, Outcome::Missing, Outcome::Skipped].map(record);
        assert_eq!(Tally::of(&records), Tally { passed: 1, total: 3 });
    }
}
