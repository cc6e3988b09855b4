//! Text that carries production code's names: strings, snapshots and settings.

use std::collections::{HashMap, HashSet};

use super::production::{Production, Sort};
use super::words::{self, Substitution};

/// Whether two values differ only in names that they plainly quote. A common word may be data, and has to stay.
pub fn quotes_renames(production: &Production, old: &str, new: &str) -> bool {
    let is_written_as_code = |word: &Substitution| {
        word.rest.starts_with(['(', '`'])
            || word.rest.starts_with("::")
            || word.rest.starts_with('=') && old.contains(['(', '<'])
            || word.rest.starts_with(": ") && old.contains(" { ")
            || old.contains(&format!("{{{}}}", word.old))
    };
    // A word that the code already said may be another outcome, which the test is now content with.
    let is_a_name = |word: &Substitution| {
        let is_common = word.old.bytes().all(|letter| letter.is_ascii_lowercase());
        production.was_code(word.old) && (!is_common || word.rest.starts_with('.')) && !production.has_said(word.new)
    };
    let is_renamed = |word: &Substitution| production.is_renamed(word.old, word.new, Sort::ANY);
    differs_only_by(old, new, |word| (is_written_as_code(word) || is_a_name(word)) && is_renamed(word))
}

/// Keys follow the titles of their tests, and values as strings do.
pub fn follow_snapshots(production: &Production, before: &str, after: &str) -> String {
    follow_lines(production, before, after, |old, new| {
        let ([old_key, old_value], [new_key, new_value]) = (key_and_value(old), key_and_value(new));
        (old_key == new_key || production.explains_label(old_key, new_key))
            && quotes_renames(production, old_value, new_value)
    })
}

/// Settings follow the names of modules and folders. The package's own name can take a library's place, so it is judged.
pub fn follow_settings(production: &Production, before: &str, after: &str) -> String {
    let is_renamed = |word: &Substitution| production.is_renamed_module(word.old, word.new);
    let names_package = |line: &str| line.trim_start_matches([' ', '\t', '{', '"']).starts_with("name");
    follow_lines(production, before, after, |old, new| !names_package(old) && differs_only_by(old, new, is_renamed))
}

fn differs_only_by(old: &str, new: &str, is_allowed: impl Fn(&Substitution) -> bool) -> bool {
    words::substitutions(old, new).is_some_and(|words| words.iter().all(is_allowed))
}

fn key_and_value(line: &str) -> [&str; 2] {
    match line.split_once("`] = ") {
        Some((key, value)) if key.starts_with("exports[") => [key, value],
        _ if line.starts_with("# name: ") => [line, ""],
        _ => ["", line],
    }
}

/// `before`, with each line replaced that `follows` lets become one of the new lines of `after`.
fn follow_lines(production: &Production, before: &str, after: &str, follows: impl Fn(&str, &str) -> bool) -> String {
    let [old_lines, new_lines] = [before, after].map(|text| text.split_inclusive('\n').collect::<HashSet<_>>());
    let mut candidates = HashMap::<_, Vec<_>>::new();
    for line in after.split_inclusive('\n').filter(|line| !old_lines.contains(line)) {
        candidates.entry(production.steady_parts(line)).or_default().push(line);
    }
    let successor = |line: &str| {
        let alike = candidates.get(&production.steady_parts(line)).filter(|_| !new_lines.contains(line))?;
        alike.iter().copied().find(|candidate| follows(line, candidate))
    };
    before.split_inclusive('\n').map(|line| successor(line).unwrap_or(line)).collect()
}
