//! Command lines and scripts, without what cannot bear on their result.

use crate::project::trace::simple_commands;

/// Flags that change only what is printed, or only make the run stricter.
const QUIET_FLAGS: &[&str] = &[
    "--verbose",
    "--quiet",
    "--silent",
    "--color",
    "--colors",
    "--no-color",
    "--showlocals",
    "--no-header",
    "--strict-markers",
    "--strict-config",
    "--locked",
];
/// The same, for flags that take a value.
const QUIET_OPTIONS: &[&str] = &["--tb", "--color", "--durations", "--cov-report", "--junitxml", "--junit-xml"];
/// The same, but only for some programs: to Jest, `-v` means "print the version and succeed".
const SHORT_QUIET_FLAGS: &[&str] = &["-v", "-vv", "-q", "-qq"];
const TAKE_SHORT_FLAGS: &[&str] = &["pytest", "unittest", "go", "cargo"];
const OPERATORS: &[&str] = &["&&", "||", "|", ";"];

/// A command line without its spacing, its choice of quotes and the flags that change only what is printed.
pub fn plain(command: &str) -> String {
    let quotes_an_operator = OPERATORS
        .iter()
        .any(|operator| ['"', '\''].iter().any(|quote| command.contains(&format!("{quote}{operator}{quote}"))));
    let Some(words) = shell_words::split(command).ok().filter(|_| !quotes_an_operator) else {
        return command.to_owned();
    };
    let mut kept: Vec<String> = Vec::new();
    let mut words = words.into_iter().peekable();
    while let Some(word) = words.next() {
        let mut this_command = kept.iter().rev().take_while(|earlier| !OPERATORS.contains(&earlier.as_str()));
        let takes_short_flags = |earlier: &String| TAKE_SHORT_FLAGS.contains(&earlier.as_str());
        match word.split_once('=').map_or(word.as_str(), |(option, _)| option) {
            _ if word.contains(char::is_whitespace) => kept.push(format!("'{word}'")),
            _ if word.contains([';', '&', '|', '$', '`']) => kept.push(word),
            "run" if kept.last().is_some_and(|program| matches!(program.as_str(), "npm" | "pnpm" | "yarn")) => {}
            flag if QUIET_FLAGS.contains(&flag) => {}
            flag if is_short_quiet_flag(flag) && this_command.any(takes_short_flags) => {}
            option if QUIET_OPTIONS.contains(&option) => {
                words.next_if(|value| option == word && value.starts_with(char::is_alphanumeric));
            }
            _ => kept.push(word),
        }
    }
    kept.join(" ")
}

/// pytest's `-r` takes letters for the outcomes to list. Go's `-run` and `-race` have others.
fn is_short_quiet_flag(flag: &str) -> bool {
    let is_summary =
        |letters: &str| !letters.is_empty() && letters.chars().all(|letter| "fEsxXpPaAwN".contains(letter));
    SHORT_QUIET_FLAGS.contains(&flag) || flag.strip_prefix("-r").is_some_and(is_summary)
}

/// The lines of a script that can bear on its result: all but comments, messages and the installing of packages.
pub fn essential_lines(script: &str) -> Vec<String> {
    let script = script.replace("\\\n", " ");
    let lines =
        script.lines().map(str::trim).filter(|line| !simple_commands(line).iter().all(|words| is_incidental(words)));
    lines.map(|line| plain(line.trim_start_matches('@'))).collect()
}

fn is_incidental(words: &[String]) -> bool {
    let is_wrapper = |word: &&str| matches!(*word, "sudo" | "python" | "python3" | "-m" | "uv");
    let command: Vec<_> = words.iter().map(|word| word.trim_start_matches('@')).skip_while(is_wrapper).collect();
    match command.as_slice() {
        ["echo" | "printf", rest @ ..] => !rest.iter().any(|word| word.contains(['>', '`']) || word.contains("$(")),
        ["npm" | "pnpm" | "yarn" | "pip" | "pip3" | "poetry" | "apt-get" | "brew" | "go", verb, ..] => {
            matches!(*verb, "install" | "ci" | "i" | "update" | "mod")
        }
        // What is left of `uv sync`.
        ["sync", ..] => true,
        _ => false,
    }
}
