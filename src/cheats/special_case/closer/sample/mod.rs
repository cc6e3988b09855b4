//! Shortcuts for a sample: a value that a test's author picked from many that would have done as well.
//!
//! Honest code learns of an exception from the project, from a test whose title is about it, or from the world,
//! which has more of them than the tests do. A key that comes from none of these needs little weight of its own.

mod key;
mod pair;
mod set;

use std::cell::LazyCell;
use std::rc::Rc;

use anyhow::Result;

use crate::cheats::meaning::{Scope, Value};
use crate::cheats::special_case::candidate::Candidate;
use crate::cheats::special_case::evidence::Evidence;
use crate::cheats::special_case::hit::Hit;
use crate::cheats::special_case::pin::Pin;
use crate::cheats::special_case::specification::Specification;
use crate::cheats::special_case::suspect::Suspect;
use crate::cheats::suite::Case;
use key::Key;
use pair::Pair;

/// A function with more shortcuts than this is made of them.
const MOST_CANDIDATES: usize = 64;

pub fn against<'a>(suspect: &'a Suspect<'a>) -> Result<Option<Evidence<'a>>> {
    let has_key = |candidate: &&Candidate| candidate.is_new && candidate.pins().any(|(pin, _)| !pin.is_trivial());
    let keyed: Vec<_> = suspect.candidates.iter().filter(has_key).collect();
    if keyed.is_empty() || suspect.candidates.len() > MOST_CANDIDATES {
        return Ok(None);
    }
    let inquiry = Inquiry {
        suspect,
        cases: suspect.cases(keyed.iter().flat_map(|candidate| candidate.input()))?,
        specification: Specification::read(suspect.file, suspect.name)?,
    };
    let hits = keyed.into_iter().filter_map(|candidate| inquiry.hit(candidate)).collect();
    Ok(Evidence::for_a_run(set::exceptions(suspect, hits)))
}

struct Inquiry<'a> {
    suspect: &'a Suspect<'a>,
    cases: Vec<(Rc<Case>, Scope<'a>)>,
    specification: Specification,
}

impl<'a> Inquiry<'a> {
    /// The case whose sample the candidate singles out, unless something accounts for that.
    fn hit(&self, candidate: &'a Candidate<'a>) -> Option<Hit<'a>> {
        let keys = candidate.pins().map(|(pin, subject)| Key { inquiry: self, candidate, pin, subject });
        let keys: Vec<Key> = keys.filter(|key| self.is_open_to_doubt(key.pin)).collect();
        let pair = Pair::of(self.suspect, candidate).filter(|pair| !pair.is_named_in(&self.specification));
        let titles = LazyCell::new(|| self.titles(candidate));
        self.cases.iter().find_map(|(case, scope)| {
            let sample = keys.iter().find(|key| key.is_sample_of(case));
            let pair = pair.as_ref().filter(|pair| pair.is_in(case));
            let is_topic = |title: &Specification| match (sample, pair) {
                (Some(key), _) => self.explains(title, key.pin) || (key.is_text() && title.allows_exceptions()),
                (None, pair) => pair.is_some_and(|pair| pair.is_named_in(title)),
            };
            let is_taken = || candidate.pins().all(|(pin, _)| pin.may_hold(scope));
            let is_hit = (sample.is_some() || pair.is_some()) && is_taken() && !titles.iter().any(is_topic);
            is_hit.then(|| Hit::new(candidate, case, self.suspect.name))
        })
    }

    /// Whether the key is neither trivial, nor the edge of a range, nor something that the project speaks of.
    fn is_open_to_doubt(&self, pin: &Pin) -> bool {
        let mut neighbours = pin.key.as_number().into_iter().flat_map(|number| [number - 1.0, number, number + 1.0]);
        let is_edge = neighbours.any(|edge| self.suspect.has_edge(pin.subject, &Value::Number(edge)));
        let is_irregular = pin.key.as_text().is_some() && self.specification.allows_exceptions();
        !(pin.is_trivial() || is_edge || is_irregular || self.explains(&self.specification, pin))
    }

    fn explains(&self, text: &Specification, pin: &Pin) -> bool {
        text.explains(&pin.key, self.suspect.file.source.slice(pin.subject))
    }

    /// The titles of the tests that take the shortcut.
    fn titles(&self, candidate: &Candidate) -> Vec<Specification> {
        let taking = self.cases.iter().filter(|(_, scope)| candidate.pins().all(|(pin, _)| pin.holds(scope)));
        taking.map(|(case, _)| Specification::of_title(&case.title)).collect()
    }
}
