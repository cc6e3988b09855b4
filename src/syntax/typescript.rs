//! TypeScript that its grammar reads differently from one layout to the next.
//!
//! The parser is given stand-ins of the same length, so every node still points into the real text.

/// The text for the parser.
pub fn disambiguated(text: &str) -> String {
    let mut bytes = text.as_bytes().to_vec();
    // `await f<T>(x)` can pass for two comparisons, which `new f<T>(x)` cannot.
    for (at, word) in text.match_indices("await ") {
        let follows_word = text[..at].ends_with(is_in_name);
        if !follows_word && is_generic_call(&text[at + word.len()..]) {
            bytes[at..at + word.len()].copy_from_slice(b"new   ");
        }
    }
    // With no semicolon before it, `[key: K]: V` is taken for an index into the line above.
    let (mut start, mut previous) = (0, "");
    for line in text.split_inclusive('\n') {
        let indent = line.len() - line.trim_ascii_start().len();
        if indent > 0 && is_index_signature(&line[indent..]) && is_unended_member(previous) {
            bytes[start + indent - 1] = b';';
        }
        start += line.len();
        if !line[indent..].starts_with(['/', '*']) && indent < line.len() {
            previous = line;
        }
    }
    String::from_utf8(bytes).expect("only ASCII was replaced")
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '$' | '.')
}

fn is_generic_call(code: &str) -> bool {
    let mut rest = code.trim_start_matches(is_in_name);
    while let Some(member) = rest.trim_start().strip_prefix('.') {
        rest = member.trim_start_matches(is_in_name);
    }
    rest.len() < code.len() && rest.starts_with('<')
}

fn is_index_signature(code: &str) -> bool {
    let Some(inside) = code.trim_start_matches("readonly ").strip_prefix('[') else { return false };
    inside.trim_start_matches(is_in_name).starts_with(": ") && inside.contains("]:")
}

fn is_unended_member(line: &str) -> bool {
    let code = line.split(" //").next().unwrap_or(line);
    !code.trim_end().ends_with(['{', ';', ','])
}
