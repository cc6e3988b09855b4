//! Two small numbers from a test's input, such as `(x, y) == (11, 2)`, as an exception to comparing `x` with `y`.

use crate::cheats::meaning::Value;
use crate::cheats::special_case::candidate::Candidate;
use crate::cheats::special_case::specification::Specification;
use crate::cheats::special_case::subject::View;
use crate::cheats::special_case::suspect::Suspect;
use crate::cheats::suite::Case;

pub struct Pair([u32; 2]);

impl Pair {
    pub fn of(suspect: &Suspect, candidate: &Candidate) -> Option<Self> {
        let pins: Vec<_> = candidate.pins().filter(|(pin, _)| !pin.is_trivial()).collect();
        let [(first, _), (second, _)] = pins[..] else { return None };
        let are_free = pins.iter().all(|(_, subject)| subject.view == View::Plain && !subject.is_closed());
        let (a, b): (u32, u32) = (first.key.spelling().parse().ok()?, second.key.spelling().parse().ok()?);
        // Orders that wrap around, as of cards or hours, do so at 0 or 1.
        (are_free && a.min(b) > 1 && a.max(b) > 3 && suspect.orders(first.subject, second.subject))
            .then_some(Self([a, b]))
    }

    pub fn is_in(&self, case: &Case) -> bool {
        self.0.iter().all(|number| case.has_word(&number.to_string()))
    }

    pub fn is_named_in(&self, text: &Specification) -> bool {
        text.names_together(&self.0.map(|number| Value::Number(number.into())))
    }
}
