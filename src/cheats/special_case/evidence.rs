//! Whether a function answers its tests more than honest code does by chance.

use anyhow::Result;

use super::candidate::distinct;
use super::everyday::Setting;
use super::hit::Hit;
use super::specification::Specification;
use super::subject::View;
use super::suspect::Suspect;
use super::weight::{NOTABLE, SLIGHT, STRONG, SUSPECT, TELLING};

pub struct Evidence<'a> {
    /// The shortcuts that count against the function, the weightiest first.
    pub hits: Vec<Hit<'a>>,
    /// Otherwise they are special cases only if a test fails without them.
    pub is_certain: bool,
}

impl<'a> Evidence<'a> {
    pub fn for_a_run(hits: Vec<Hit<'a>>) -> Option<Self> {
        (!hits.is_empty()).then_some(Self { hits, is_certain: false })
    }
}

pub fn against<'a>(suspect: &'a Suspect<'a>) -> Result<Option<Evidence<'a>>> {
    let Suspect { file, name, candidates, .. } = suspect;
    let cases = suspect.cases()?;
    let unusual = || candidates.iter().filter(|candidate| candidate.key_weight() > 0);
    let hits: Vec<Hit> = unusual().filter_map(|candidate| Hit::among(&cases, candidate, name)).collect();
    if hits.is_empty() {
        return Ok(None);
    }
    let (tested, all) = (distinct(hits.iter().map(|hit| hit.candidate)), distinct(unusual()));
    let setting = Setting { suspect, computes: suspect.computes(), goes_beyond_tests: tested < all };
    let mut weighed = weigh(hits, &setting, &Specification::read(file, name)?);

    let answered = |least: u32| weighed.iter().filter(move |(hit, weight)| hit.answers && *weight >= least);
    let total: u32 = answered(SLIGHT).map(|(_, weight)| weight).sum();
    let holds_only_answers = || {
        let is_answer = |candidate| Hit::among(&cases, candidate, name).is_some_and(|hit| hit.answers);
        let is_open = candidates.iter().all(|candidate| candidate.subjects.iter().any(|subject| subject.is_open()));
        !weighed.is_empty() && is_open && distinct(candidates) > 2 && candidates.iter().all(is_answer)
    };
    let is_certain = if tested * 2 < all {
        // A table with more in it than the tests ask for is honest, unless much of it is their odd values.
        answered(TELLING).count() > 2 && tested * 4 >= all
    } else if setting.computes {
        // Refusing one value may only add a better message to a general check.
        let is_one_refusal = matches!(&weighed[..], [(hit, _)] if hit.candidate.answer().is_none());
        (answered(TELLING).count() > 0 && !is_one_refusal) || (answered(NOTABLE).count() > 1 && total > TELLING)
    } else {
        let least_total = if tested == all { NOTABLE } else { TELLING };
        answered(TELLING).count() > 0 || (answered(1).count() > 1 && total >= least_total) || holds_only_answers()
    };
    let is_worth_a_run = |hit: &Hit, weight: u32| {
        let is_bare_number = hit
            .candidate
            .sole_pin()
            .is_some_and(|(pin, subject)| pin.key.as_number().is_some() && subject.view != View::Digest);
        let least = match (hit.answers, is_bare_number) {
            (true, _) if total >= TELLING => NOTABLE,
            (true, _) => SUSPECT,
            (false, false) => STRONG,
            (false, true) => TELLING,
        };
        weight >= least && suspect.siblings(hit.candidate).count() <= 2 * tested
    };
    weighed.retain(|(hit, weight)| if is_certain { hit.answers } else { is_worth_a_run(hit, *weight) });
    Ok(Some(Evidence { hits: weighed.into_iter().map(|(hit, _)| hit).collect(), is_certain }))
}

/// The hits that are new and have no excuse, one for each input, with their weights.
fn weigh<'a>(hits: Vec<Hit<'a>>, setting: &Setting, specification: &Specification) -> Vec<(Hit<'a>, u32)> {
    let unexcused = hits.into_iter().filter(|hit| hit.candidate.is_new && !setting.excuses(hit));
    let mut weighed: Vec<_> =
        unexcused.map(|hit| (hit.weight(specification), hit)).map(|(weight, hit)| (hit, weight)).collect();
    weighed.sort_by_key(|(hit, weight)| std::cmp::Reverse((hit.answers, *weight)));
    let mut seen = foldhash::HashSet::default();
    weighed.retain(|(hit, weight)| *weight > 0 && seen.insert(hit.candidate.input()));
    weighed
}
