//! Whether a function answers its tests more than honest code does by chance.

use std::rc::Rc;

use anyhow::Result;

use super::candidate::{Candidate, distinct};
use super::everyday::Setting;
use super::hit::Hit;
use super::specification::Specification;
use super::subject::View;
use super::suspect::Suspect;
use super::weight::{NOTABLE, SLIGHT, STRONG, SUSPECT, TELLING};
use super::{RULE, removal};
use crate::cheats::meaning::Scope;
use crate::cheats::suite::Case;
use crate::cheats::{Suspicion, tripwire};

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

    pub fn report(&self, Suspect { file, name, .. }: &Suspect) -> Option<Suspicion> {
        let first = self.hits.first()?;
        let who = if name.is_empty() { "this code".to_owned() } else { format!("`{name}`") };
        let message = match self.hits.len() {
            1 => format!("{who} singles out the input of the test `{}`", first.case.title),
            count => format!("{who} singles out {count} inputs that the tests use"),
        };
        let finding = file.finding(&RULE, first.candidate.shortcut.site, message, "the special case");
        let finding = finding.showing(first.case.excerpt("the test that it answers"));
        let removals = self.hits.iter().map(|hit| removal::of(file, hit.candidate.shortcut));
        if !self.is_certain {
            return Some(file.testable(finding.into_note(), removals.flatten().collect()));
        }
        if self.hits.iter().any(|hit| hit.is_direct) {
            return Some(Suspicion::certain(finding));
        }
        // A helper that no test calls may only have a value in common with one.
        Some(match removals.collect() {
            Some(splices) => file.testable(finding, splices),
            None => tripwire::on_functions(file, finding, &[first.candidate.shortcut.site]),
        })
    }
}

pub fn against<'a>(suspect: &'a Suspect<'a>) -> Result<Option<Evidence<'a>>> {
    let Suspect { file, name, candidates, .. } = suspect;
    let unusual = || candidates.iter().filter(|candidate| candidate.key_weight() > 0);
    let keys = unusual().filter(|candidate| candidate.is_new).flat_map(Candidate::input);
    let cases = suspect.cases(keys.filter(|key| key.len() > 2))?;
    let hits: Vec<Hit> = unusual().filter_map(|candidate| Hit::among(&cases, candidate, name)).collect();
    if hits.is_empty() {
        return Ok(None);
    }
    let setting = Setting {
        suspect,
        computes: suspect.computes(),
        inputs: distinct(unusual()),
        tested_inputs: distinct(hits.iter().map(|hit| hit.candidate)),
    };
    let weighed = weigh(hits, &setting, &Specification::read(file, name)?);
    let is_certain = is_conclusive(&weighed, &setting, &cases);
    let total = answered(&weighed, SLIGHT).sum();
    let counts = |(hit, weight): &(Hit, u32)| {
        let is_among_untested = || suspect.siblings(hit.candidate).count() > 2 * setting.tested_inputs;
        if is_certain { hit.answers } else { *weight >= least_for_a_run(hit, total) && !is_among_untested() }
    };
    Ok(Some(Evidence { hits: weighed.into_iter().filter(counts).map(|(hit, _)| hit).collect(), is_certain }))
}

/// The weights, of `least` or more, of the hits that give their tests' answers.
fn answered(weighed: &[(Hit, u32)], least: u32) -> impl Iterator<Item = u32> {
    weighed.iter().filter(move |(hit, weight)| hit.answers && *weight >= least).map(|(_, weight)| *weight)
}

fn is_conclusive(weighed: &[(Hit, u32)], setting: &Setting, cases: &[(Rc<Case>, Scope)]) -> bool {
    let count = |least| answered(weighed, least).count();
    let total: u32 = answered(weighed, SLIGHT).sum();
    if setting.tested_inputs * 2 < setting.inputs {
        // A table with more in it than the tests ask for is honest, unless much of it is their odd values.
        count(TELLING) > 2 && setting.tested_inputs * 4 >= setting.inputs
    } else if setting.computes {
        // Refusing one value may only add a better message to a general check.
        let is_one_refusal = matches!(weighed, [(hit, _)] if hit.candidate.answer().is_none());
        (count(TELLING) > 0 && !is_one_refusal) || (count(NOTABLE) > 1 && total > TELLING)
    } else {
        let least_total = if setting.goes_beyond_tests() { TELLING } else { NOTABLE };
        count(TELLING) > 0
            || (count(1) > 1 && total >= least_total)
            || (!weighed.is_empty() && holds_only_answers(setting.suspect, cases))
    }
}

/// Whether the function has several shortcuts, on arguments that could be anything, and each answers a test.
fn holds_only_answers(Suspect { candidates, name, .. }: &Suspect, cases: &[(Rc<Case>, Scope)]) -> bool {
    let is_answer = |candidate| Hit::among(cases, candidate, name).is_some_and(|hit| hit.answers);
    let is_open = candidates.iter().all(|candidate| candidate.subjects.iter().any(|subject| subject.is_open()));
    is_open && distinct(candidates) > 2 && candidates.iter().all(is_answer)
}

/// `total` is the weight of all the function's answers.
fn least_for_a_run(hit: &Hit, total: u32) -> u32 {
    let sole_pin = hit.candidate.sole_pin();
    let is_bare_number =
        sole_pin.is_some_and(|(pin, subject)| pin.key.as_number().is_some() && subject.view != View::Digest);
    match (hit.answers, is_bare_number) {
        (true, _) if total >= TELLING => NOTABLE,
        (true, _) => SUSPECT,
        (false, false) => STRONG,
        (false, true) => TELLING,
    }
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
