//! Edits that take a shortcut out and leave the file fit to compile.

use super::shortcut::Shortcut;
use crate::cheats::NewFile;
use crate::cheats::meaning::covers;
use crate::syntax::{Kind, Language, Node, Splice};

const NO_SUCH_INPUT: &str = "\"no such input\"";

pub fn of(file: &NewFile, shortcut: &Shortcut) -> Option<Splice> {
    let site = shortcut.site;
    if let Some((comparison, truth)) = shortcut.pins.last()?.comparison {
        return Some((comparison.span.clone(), never(file, comparison, truth)));
    }
    if site.kind == Kind::Case {
        let has_others = file.around(site).first().is_some_and(|switch| switch.children.len() > 2);
        return has_others.then(|| (site.span.clone(), String::new()));
    }
    // The first pins may be those of branches further out.
    let spells_key = |node: &Node| {
        let (written, pins) = (file.scope.value(node), &shortcut.pins);
        (0..pins.len()).any(|first| written.leaves().eq(pins[first..].iter().flat_map(|pin| pin.key.leaves())))
    };
    if let Some(entry) = file.of_kind(Kind::Pair).find(|entry| entry.children.first().is_some_and(spells_key)) {
        let comma = usize::from(file.source.text[entry.span.end..].starts_with(','));
        return Some((entry.span.start..entry.span.end + comma, String::new()));
    }
    let mut literals = file.nodes.iter().filter(|node| node.is_scalar() && node.children.is_empty());
    let Some(literal) = literals.find(|literal| spells_key(literal)) else {
        // The table is in another file, so it is asked for something else.
        let is_untyped = matches!(file.source.language, Language::Python | Language::JavaScript);
        let subject = shortcut.pins.last().map(|pin| pin.subject).filter(|_| is_untyped)?;
        return covers(&site.span, &subject.span).then(|| (subject.span.clone(), NO_SUCH_INPUT.to_owned()));
    };
    let other = match literal.kind {
        Kind::Str => NO_SUCH_INPUT.to_owned(),
        _ => literal.text.parse::<i64>().ok()?.saturating_sub(1).to_string(),
    };
    Some((literal.span.clone(), other))
}

/// `comparison`, made never to come out as `truth`. It stays in the text, since compilers refuse unused names.
fn never(file: &NewFile, comparison: &Node, truth: bool) -> String {
    let ending = match (file.source.language, truth) {
        (Language::Python, true) => "and False",
        (Language::Python, false) => "or True",
        (Language::JavaScript, true) => "&& Boolean(0)",
        (Language::JavaScript, false) => "|| Boolean(1)",
        (_, true) => "&& false",
        (_, false) => "|| true",
    };
    let changed = format!("{} {ending}", file.source.slice(comparison));
    // Rust can be set to refuse brackets around a whole condition.
    let is_whole = file.around(comparison).first().is_some_and(|outer| outer.kind == Kind::If);
    if is_whole { changed } else { format!("({changed})") }
}
