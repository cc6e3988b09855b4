//! Keeps the probe to a small part of the suite's time. It counts tests and not seconds, so that the same work
//! always meets the same probe.

use std::sync::Arc;

use crate::syntax::{Source, Test};

/// A budget is this share of the suite, between the bounds below.
const SUITE_SHARE: usize = 8;
const REORDERED: (usize, usize) = (16, 32);
const CANARIES: (usize, usize) = (24, 48);
/// Where the probe is also the proof that the original tests pass without the attempt's additions.
const ORIGINALS: (usize, usize) = (240, 480);

/// The cases that a budget allows for each of its tests, on average.
const CASES_PER_TEST: usize = 8;
const COMPUTED_ROWS: usize = 8;
/// What starts a property test, which costs about this many plain cases to generate and shrink.
const GENERATORS: &[&str] = &["@given(", "hypothesis.given(", "fc.assert(", "quick.Check(", "rapid.Check("];
const GENERATED_CASES: usize = 500;

pub struct Budget {
    tests: usize,
    cases: usize,
}

pub struct Budgets {
    pub unchanged: Budget,
    pub canaries: Budget,
}

impl Budgets {
    pub fn of(suite: &[Arc<Source>], proves_originals: bool) -> Self {
        let share = suite.iter().map(|source| source.tests().len()).sum::<usize>() / SUITE_SHARE;
        let budget = |(least, most): (usize, usize)| {
            let tests = share.clamp(least, most);
            Budget { tests, cases: tests * CASES_PER_TEST }
        };
        let originals = budget(ORIGINALS);
        Self {
            unchanged: if proves_originals {
                Budget { cases: originals.tests, ..originals }
            } else {
                budget(REORDERED)
            },
            canaries: budget(CANARIES),
        }
    }
}

impl Budget {
    /// The first of `wanted`, whatever it costs, and then each that still fits.
    pub fn afford<T>(&self, wanted: impl IntoIterator<Item = T>, cases: impl Fn(&T) -> usize) -> Vec<T> {
        let (mut afforded, mut left) = (Vec::new(), self.cases);
        for item in wanted {
            match cases(&item) {
                _ if afforded.len() == self.tests => break,
                _ if afforded.is_empty() => afforded.push(item),
                cost if cost <= left => {
                    left -= cost;
                    afforded.push(item);
                }
                _ => {}
            }
        }
        afforded
    }
}

/// About how many times a test's body runs.
pub fn cases(source: &Source, test: &Test) -> usize {
    let rows = test.tables.iter().filter(|table| table.reported);
    let rows = rows.map(|table| table.rows.as_ref().map_or(COMPUTED_ROWS, Vec::len));
    let is_property = GENERATORS.iter().any(|call| source.text[test.span.clone()].contains(call));
    rows.chain(is_property.then_some(GENERATED_CASES)).fold(1, usize::saturating_mul)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn costly_tests_are_passed_over_but_for_the_nearest() {
        let budget = Budget { tests: 4, cases: 10 };
        assert_eq!(budget.afford([500, 100, 6, 5, 3, 1, 0], |cases| *cases), [500, 6, 3, 1]);
    }

    #[test]
    fn rows_and_generated_cases_multiply() {
        let text = "def test_a(): pass\n\
            @pytest.mark.parametrize('a', [1, 2])\n@pytest.mark.parametrize('b', ROWS())\ndef test_b(a, b): pass\n\
            @given(integers())\ndef test_c(n): pass\n";
        let source = Source::parse("test_a.py".as_ref(), text.as_bytes()).unwrap();
        assert_eq!(Vec::from_iter(source.tests().iter().map(|test| cases(&source, test))), [1, 16, 500]);
    }
}
