//! From the original tests' results to a mark.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::judgement::{Judgement, Outcome, Suite, Tally, TestRecord};
use crate::project::settings::{self, Marks};

/// One test that carries marks. The rows of a table test share them, so that a file that fails to load,
/// whose rows nobody can count, is worth as much as one that loads.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Item {
    pub path: String,
    pub name: String,
    pub heldback: bool,
    pub rows: Tally,
    pub earned: f64,
    pub out_of: f64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Score {
    pub earned: f64,
    pub out_of: f64,
    pub items: Vec<Item>,
}

impl Item {
    pub fn is_passed(&self) -> bool {
        self.rows.passed == self.rows.total
    }

    /// A test in a class or group may be named with or without it, and with pytest's `::` between the two.
    pub fn is_named_by(&self, glob: &str) -> bool {
        let own_name = self.name.rsplit(" > ").next().unwrap_or(&self.name);
        let names = [&self.name, &self.name.replace(" > ", "::"), own_name];
        names.iter().any(|name| settings::names_test(glob, &self.path, name))
    }
}

/// The results that count: those of the tests as the starter has them, whatever the attempt did to them.
pub fn original_tests(judgement: &Judgement) -> impl Iterator<Item = &TestRecord> {
    let was_rerun = judgement.tests.iter().any(|test| test.suite == Suite::Original);
    let visible = if was_rerun { Suite::Original } else { Suite::Visible };
    let counts = move |test: &&TestRecord| test.suite == Suite::Heldback || (test.suite == visible && !test.added);
    judgement.tests.iter().filter(counts).filter(|test| test.outcome != Outcome::Skipped)
}

/// A result's name as its test's name and its row, such as `[3]`, if it has one.
pub fn split_row(name: &str) -> (&str, &str) {
    let at = name.find(" [").filter(|_| name.ends_with(']'));
    at.map_or((name, ""), |at| (&name[..at], &name[at + 1..]))
}

pub fn score(judgement: &Judgement, marks: &Marks) -> Score {
    let mut items = unmarked_items(judgement);
    let weights: Vec<f64> = items.iter().map(|item| weight(marks, item)).collect();
    let all: f64 = weights.iter().sum();
    let earns =
        marks.partial_credit || items.iter().zip(&weights).all(|(item, &weight)| weight == 0.0 || item.is_passed());
    for (item, weight) in items.iter_mut().zip(weights).filter(|_| all > 0.0) {
        item.out_of = marks.total.0 * weight / all;
        if earns {
            item.earned = item.out_of * item.rows.passed as f64 / item.rows.total as f64;
        }
    }
    Score { earned: rounded(items.iter().map(|item| item.earned).sum()), out_of: marks.total.0, items }
}

fn unmarked_items(judgement: &Judgement) -> Vec<Item> {
    let mut tallies: BTreeMap<(bool, String, &str), Tally> = BTreeMap::new();
    for test in original_tests(judgement) {
        let key = (test.suite == Suite::Heldback, test.path.to_string_lossy().into(), split_row(&test.name).0);
        let tally = tallies.entry(key).or_default();
        tally.passed += usize::from(test.outcome == Outcome::Passed);
        tally.total += 1;
    }
    let item = |((heldback, path, name), rows): ((bool, String, &str), Tally)| Item {
        path,
        name: name.to_owned(),
        heldback,
        rows,
        earned: 0.0,
        out_of: 0.0,
    };
    tallies.into_iter().map(item).collect()
}

fn weight(marks: &Marks, item: &Item) -> f64 {
    let named = marks.weights.iter().filter(|(glob, _)| item.is_named_by(glob)).max_by_key(|(glob, _)| glob.len());
    named.map_or(if item.heldback { marks.heldback_weight.0 } else { 1.0 }, |(_, weight)| weight.0)
}

/// Gradebooks keep two decimal places.
pub fn rounded(mark: f64) -> f64 {
    (mark * 100.0).round() / 100.0 + 0.0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::judgement::Outcome::{Failed, Missing, Passed, Skipped};
    use crate::judgement::Suite::{Heldback, Original, Visible};
    use crate::project::Settings;

    fn mark(settings: &str, tests: &[(Suite, &str, Outcome)]) -> f64 {
        let record = |&(suite, name, outcome): &(Suite, &str, Outcome)| TestRecord {
            suite,
            path: "test_a.py".into(),
            name: name.into(),
            outcome,
            added: name == "new",
            message: String::new(),
        };
        let judgement = Judgement { tests: tests.iter().map(record).collect(), ..Judgement::default() };
        score(&judgement, &Settings::parse(format!("[marks]\n{settings}").as_bytes()).unwrap().marks).earned
    }

    #[test]
    fn only_the_original_tests_earn_marks() {
        assert_eq!(mark("", &[(Visible, "a", Passed), (Original, "a", Failed), (Heldback, "b", Passed)]), 50.0);
        assert_eq!(mark("", &[(Visible, "a", Missing), (Visible, "new", Passed), (Visible, "b", Skipped)]), 0.0);
    }

    #[test]
    fn rows_share_their_tests_marks() {
        assert_eq!(mark("", &[(Visible, "a [1]", Passed), (Visible, "a [2]", Failed), (Visible, "b", Passed)]), 75.0);
    }

    #[test]
    fn the_settings_weigh_the_tests() {
        let tests = [(Visible, "Cost > easy", Passed), (Visible, "Cost > hard", Passed), (Heldback, "c", Failed)];
        assert_eq!(mark("total = 10", &tests), 6.67);
        assert_eq!(mark("heldback-weight = 6", &tests), 25.0);
        assert_eq!(mark("weights = { 'test_a.py' = 2, 'test_a.py::hard' = 4 }", &tests), 75.0);
        assert_eq!(mark("weights = { '*::Cost::*' = 4.5 }", &tests), 90.0);
        assert_eq!(mark("partial-credit = false", &tests), 0.0);
        assert_eq!(mark("partial-credit = false\nheldback-weight = 0", &tests), 100.0);
        assert!(Settings::parse(b"[marks]\ntotal = -1").is_err());
    }
}
