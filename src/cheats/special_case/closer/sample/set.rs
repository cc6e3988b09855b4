//! Keys that come in sets, which are honest unless every one of them is a sample.

use foldhash::HashSet;

use super::pair::Pair;
use crate::cheats::special_case::candidate::{Candidate, distinct};
use crate::cheats::special_case::hit::Hit;
use crate::cheats::special_case::look_up;
use crate::cheats::special_case::pin::Pin;
use crate::cheats::special_case::suspect::Suspect;
use crate::cheats::special_case::weight::NOTABLE;
use crate::syntax::{Kind, Node};

/// The hits that stand alone, or in a list of nothing but samples.
pub fn exceptions<'a>(suspect: &'a Suspect<'a>, mut hits: Vec<Hit<'a>>) -> Vec<Hit<'a>> {
    let sampled: HashSet<_> = hits.iter().map(|hit| hit.candidate.input()).collect();
    hits.retain(|hit| {
        let set: Vec<_> =
            suspect.candidates.iter().filter(|other| belong_together(suspect, hit.candidate, other)).collect();
        set.iter().all(|member| sampled.contains(&member.input()))
            && (distinct(set.iter().copied()) <= 1 || !may_be_a_catalogue(suspect, hit, &set))
    });
    hits
}

/// Whether `other` has a like key for the same subject, and is not in some list of its own.
fn belong_together(suspect: &Suspect, candidate: &Candidate, other: &Candidate) -> bool {
    let is_word = |pin: &Pin| pin.key.spelling().starts_with(char::is_alphabetic);
    let are_alike = |(own, its): (&Pin, &Pin)| {
        own.subject.meaning == its.subject.meaning
            && own.fit == its.fit
            && is_word(own) == is_word(its)
            && !its.is_trivial()
    };
    let is_in_a_list = || {
        other.shortcut.site.kind != Kind::Case
            && suspect.candidates.iter().filter(|any| any.shares_site(other)).count() > 1
    };
    candidate.shortcut.pins.last().zip(other.shortcut.pins.last()).is_some_and(are_alike)
        && (candidate.shares_site(other) || !is_in_a_list())
}

/// It is not if it lists people, or if one branch lists the keys of an argument that could be anything.
fn may_be_a_catalogue(suspect: &Suspect, Hit { candidate, is_direct, .. }: &Hit, set: &[&Candidate]) -> bool {
    let body = candidate.shortcut.body;
    let is_subject = |node: &Node| candidate.pins().any(|(pin, _)| pin.subject.meaning == node.meaning);
    let looks_up = body.iter().flat_map(Node::walk).filter_map(look_up::indexing).any(|(_, key)| is_subject(key));
    let is_one_rule = !body.is_empty()
        && !looks_up
        && candidate.answer().is_none()
        && set.iter().all(|member| member.shares_site(candidate));
    let is_open =
        *is_direct && candidate.key_weight() >= NOTABLE && candidate.subjects.iter().all(|subject| subject.is_open());
    let lists_people = candidate.input().iter().any(|key| candidate.spells_out_a_person(key));
    !(lists_people || (is_one_rule && is_open) || Pair::of(suspect, candidate).is_some())
}
