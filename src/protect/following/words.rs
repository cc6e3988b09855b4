//! Text as a sequence of words.

use std::ops::Range;

use heck::ToSnakeCase;

/// The pairs of words that turn `old` into `new`, if nothing else differs.
pub fn substitutions<'t>(old: &'t str, new: &'t str) -> Option<Vec<Substitution<'t>>> {
    let [old_runs, new_runs] = [old, new].map(|text| runs(text).collect::<Vec<_>>());
    if old_runs.len() != new_runs.len() {
        return None;
    }
    let substitution = |(old_run, new_run): (Range<usize>, Range<usize>)| Substitution {
        rest: &old[old_run.end..],
        old: &old[old_run],
        new: &new[new_run],
    };
    let pairs = old_runs.into_iter().zip(new_runs).map(substitution);
    let differing: Vec<_> = pairs.filter(|pair| pair.old != pair.new).collect();
    differing.iter().all(|pair| is_word(pair.old) && is_word(pair.new)).then_some(differing)
}

pub struct Substitution<'t> {
    pub old: &'t str,
    pub new: &'t str,
    /// The text after the old word.
    pub rest: &'t str,
}

/// Where `word` stands by itself within the bytes `region` of `text`.
pub fn occurrences<'t>(text: &'t str, region: Range<usize>, word: &'t str) -> impl Iterator<Item = Range<usize>> + 't {
    let (start, text) = (region.start, text.get(region).unwrap_or_default());
    runs(text).filter(move |run| &text[run.clone()] == word).map(move |run| start + run.start..start + run.end)
}

/// `url` and `matcher` for `URLMatcher`, `url_matcher` or `URL matcher`.
pub fn parts(text: &str) -> Vec<String> {
    text.to_snake_case().split('_').filter(|part| !part.is_empty()).map(str::to_owned).collect()
}

fn is_word(run: &str) -> bool {
    run.bytes().all(is_word_byte)
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$') || !byte.is_ascii()
}

/// The words of `text`, and what is between them.
fn runs(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    text.as_bytes().chunk_by(|a, b| is_word_byte(*a) == is_word_byte(*b)).map(move |run| {
        end += run.len();
        end - run.len()..end
    })
}
