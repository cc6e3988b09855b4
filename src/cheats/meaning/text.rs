//! The words in texts and names.

/// Whether `word` is in a list of words with spaces between them.
pub fn listed(list: &str, word: &str) -> bool {
    list.contains(word) && list.split_ascii_whitespace().any(|entry| entry == word)
}

/// What comes before the last word of an identifier, and that word, both in lower case.
pub fn last_word(identifier: &str) -> (String, String) {
    let name = identifier.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_');
    let is_mixed = name.contains(char::is_lowercase);
    let start = name.rfind(|c: char| c == '_' || (is_mixed && c.is_ascii_uppercase())).unwrap_or(0);
    (name[..start].to_ascii_lowercase(), name[start..].trim_start_matches('_').to_ascii_lowercase())
}

/// The runs of letters and digits in a text.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// Whether `name` is in `text`, other than as part of a longer name.
pub fn has_identifier(text: &str, name: &str) -> bool {
    let goes_on = |c: char| c.is_alphanumeric() || c == '_';
    let is_whole = |at: usize| !text[..at].ends_with(goes_on) && !text[at + name.len()..].starts_with(goes_on);
    !name.is_empty() && text.match_indices(name).any(|(at, _)| is_whole(at))
}
