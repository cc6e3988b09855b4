//! Takes a shell command apart, as far as is needed to find the test runner in it.

use std::path::{Path, PathBuf};

use super::Selection;

/// Programs that only check or report, which a run of a few tests does without.
const CHECKERS: &[&str] = &[
    "attw",
    "biome",
    "black",
    "codecov",
    "coveralls",
    "cspell",
    "date",
    "dprint",
    "dtslint",
    "echo",
    "eslint",
    "flake8",
    "flow",
    "gofmt",
    "golangci-lint",
    "isort",
    "jshint",
    "knip",
    "markdownlint",
    "mypy",
    "oxlint",
    "prettier",
    "publint",
    "pylint",
    "pyright",
    "ruff",
    "semistandard",
    "size-limit",
    "standard",
    "staticcheck",
    "stylelint",
    "ts-standard",
    "tsd",
    "tslint",
    "tstyche",
    "xo",
];

/// A program that only checks when it is given this word.
const CHECKING_MODES: &[(&str, &str)] =
    &[("cargo", "clippy"), ("cargo", "fmt"), ("go", "vet"), ("tsc", "--noEmit"), ("vue-tsc", "--noEmit")];

/// Words that only lead up to the program that matters.
const LAUNCHERS: &[&str] =
    &["-m", "cross-env", "env", "exec", "npm", "npx", "pnpm", "poetry", "python", "python3", "run", "uv", "yarn"];

/// The words that end a condition, a loop or a group.
const BLOCK_ENDS: &[&str] = &["done", "esac", "fi", "}"];

const NOTE_FAILURE: &str = " || failed=$?";

/// One simple command or pipeline. Its words keep their quotes, so that joining them gives it back.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Step {
    pub words: Vec<String>,
}

/// Splits at `&&`, `;` and line ends. What follows `||` stays with its step, as does all in brackets.
/// A script with a condition or a loop is one step, whose programs cannot be told.
pub fn steps(script: &str) -> Vec<Step> {
    let mut steps = vec![Step::default()];
    let mut word = String::new();
    let (mut quote, mut depth) = (None, 0_usize);
    let mut chars = script.chars().chain(['\n']).peekable();
    while let Some(c) = chars.next() {
        let bare = quote.is_none() && depth == 0;
        let ends_step = bare && (c == ';' || c == '\n' || c == '&' && chars.next_if_eq(&'&').is_some());
        if ends_step || bare && c.is_whitespace() {
            let finished = Some(std::mem::take(&mut word)).filter(|word| !word.is_empty());
            steps.last_mut().expect("there is always a step").words.extend(finished);
            steps.extend(ends_step.then(Step::default));
            continue;
        }
        word.push(c);
        match (c, quote) {
            (_, Some(open)) if c == open => quote = None,
            ('\\', None | Some('"')) => word.extend(chars.next()),
            ('\'' | '"' | '`', None) => quote = Some(c),
            ('(', None) => depth += 1,
            (')', None) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    steps.retain(|step| !step.words.is_empty());
    if steps.iter().any(|step| BLOCK_ENDS.contains(&step.words[0].as_str())) {
        return vec![Step { words: vec!["/bin/sh".to_owned(), "-c".to_owned(), self::quote(script)] }];
    }
    steps
}

/// The command itself for everything, and otherwise [`without_gates`] of its steps.
pub fn for_selection(
    command: &str,
    selection: Selection,
    runs_tests: impl Fn(&Step) -> bool,
    narrow: impl Fn(&Step, &[PathBuf]) -> Option<Step>,
) -> String {
    match selection.files() {
        None => command.to_owned(),
        Some(files) => without_gates(&steps(command), runs_tests, |step| narrow(step, files)),
    }
}

/// A script for some of the tests: the steps that set them up, then every run of them, even after one fails.
/// `narrow` gives each run its share of them, if it has one. With no run left the script is empty.
pub fn without_gates(
    steps: &[Step],
    runs_tests: impl Fn(&Step) -> bool,
    narrow: impl Fn(&Step) -> Option<Step>,
) -> String {
    let (mut lines, mut set_up) = (Vec::new(), Vec::new());
    for step in steps {
        if !runs_tests(step) {
            set_up.extend((!step.only_checks()).then(|| format!("{step} || exit")));
        } else if let Some(run) = narrow(step) {
            lines.append(&mut set_up);
            lines.push(format!("{run}{NOTE_FAILURE}"));
        }
    }
    // Some other program starts the runner.
    if !steps.iter().any(runs_tests) {
        return set_up.join("\n");
    }
    match &lines[..] {
        [] => String::new(),
        [only] => only.trim_end_matches(NOTE_FAILURE).to_owned(),
        _ => lines.join("\n") + "\nexit ${failed:-0}",
    }
}

pub fn quote(word: impl AsRef<Path>) -> String {
    shell_words::quote(&word.as_ref().to_string_lossy()).into_owned()
}

pub fn unquote(word: &str) -> String {
    shell_words::split(word).map_or_else(|_| word.to_owned(), |parts| parts.concat())
}

/// The name of the program that a word stands for: `jest` for `./node_modules/jest/bin/jest.js`.
pub fn program(word: &str) -> &str {
    let name = word.trim_matches(['"', '\'']).rsplit('/').next().unwrap_or(word);
    [".js", ".mjs", ".cjs"].iter().find_map(|extension| name.strip_suffix(extension)).unwrap_or(name)
}

pub fn is_assignment(word: &str) -> bool {
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    word.split_once('=').is_some_and(|(name, _)| is_name(name))
}

/// Whether the word starts a pipe or a redirection, and so ends a program's arguments.
pub fn is_plumbing(word: &str) -> bool {
    word.trim_start_matches(['1', '2', '&']).starts_with(['|', '>', '<'])
}

impl Step {
    /// Where the step names one of these programs.
    pub fn position(&self, programs: &[&str]) -> Option<usize> {
        self.words.iter().position(|word| !word.contains('=') && programs.contains(&program(word)))
    }

    /// Whether it starts `program` with `word` among its arguments, as in `go test`.
    pub fn calls(&self, program: &str, word: &str) -> bool {
        self.position(&[program]).is_some_and(|at| self.words[at..].iter().any(|other| other == word))
    }

    pub fn only_checks(&self) -> bool {
        let main = self.words.iter().find(|word| !is_assignment(word) && !LAUNCHERS.contains(&program(word)));
        let writes_a_file = self.words.iter().any(|word| word.starts_with('>'));
        main.is_some_and(|word| CHECKERS.contains(&program(word))) && !writes_a_file
            || CHECKING_MODES.iter().any(|(program, word)| self.calls(program, word))
    }
}

impl std::fmt::Display for Step {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.words.join(" "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_only_outside_quotes_and_brackets() {
        let found = steps("a 'x && y'&&b \"p \\\" ;\" ; (c && d) | e || f\ng 2>&1");
        let texts: Vec<_> = found.iter().map(Step::to_string).collect();
        assert_eq!(texts, ["a 'x && y'", "b \"p \\\" ;\"", "(c && d) | e || f", "g 2>&1"]);
    }

    #[test]
    fn a_selection_keeps_set_up_and_drops_checks() {
        let all = steps("npx eslint . && tsc --noEmit && node gen.js && TZ=UTC jest && codecov && node after.js");
        let script = without_gates(&all, |step| step.position(&["jest"]).is_some(), |step| Some(step.clone()));
        assert_eq!(script, "node gen.js || exit\nTZ=UTC jest || failed=$?\nexit ${failed:-0}");
    }
}
