//! Node's own runner.

use std::path::Path;

use globset::{GlobBuilder, GlobSet};

use super::Framework;
use crate::runner::script::{self, Step};
use crate::runner::{Kit, Selection};

const REPORTER: &str = "node-test.cjs";

/// What `node --test` runs when it is given no file.
const DEFAULT_PATTERNS: &[&str] = &["**/*[._-]test.*", "**/test-*.*", "**/test.*", "**/test/**/*"];

const FLAGS_WITH_VALUE: &[&str] = &[
    "-C",
    "-r",
    "--conditions",
    "--env-file",
    "--experimental-loader",
    "--import",
    "--loader",
    "--require",
    "--test-concurrency",
    "--test-global-setup",
    "--test-name-pattern",
    "--test-reporter",
    "--test-reporter-destination",
    "--test-skip-pattern",
    "--test-timeout",
    "--tsconfig",
];

pub const NODE_TEST: Framework = Framework {
    name: "node:test",
    packages: &[],
    default_command: "node --test",
    reporter: (REPORTER, include_str!("hooks/node-test.cjs")),
    position_in,
    narrow,
};

pub fn position_in(step: &Step) -> Option<usize> {
    step.position(&["node", "tsx"]).filter(|&at| step.words[at..].iter().any(|word| word == "--test"))
}

/// Node takes its reporters before any preloaded code runs, so these go in `NODE_OPTIONS`.
pub fn options(kit: &Kit) -> String {
    format!(" --test-reporter={:?} --test-reporter-destination=stdout", kit.folder().join(REPORTER))
}

/// Puts the selected files in place of the step's own patterns.
fn narrow(step: Step, kit: &Kit) -> Option<Step> {
    let (start, arguments) = step.words.split_at(position_in(&step)? + 1);
    let (mut words, mut patterns) = (start.to_vec(), Vec::new());
    for (at, word) in arguments.iter().enumerate().take_while(|(_, word)| !script::is_plumbing(word)) {
        if !word.starts_with('-') && (at == 0 || !FLAGS_WITH_VALUE.contains(&arguments[at - 1].as_str())) {
            patterns.push(script::unquote(word));
        } else if !word.contains("-test-coverage") {
            words.push(word.clone());
        }
    }
    let collected = collected_by(&patterns);
    let is_named = matches!(kit.selection, Selection::Named(_));
    let files = kit.selection.files()?.iter().filter_map(|file| file.strip_prefix(kit.package).ok());
    let files = files.filter(|file| is_named || collected.is_match(file));
    let files: Vec<_> = files.map(|file| script::quote(Path::new(".").join(file))).collect();
    (!files.is_empty()).then(|| Step { words: [words, files].concat() })
}

/// A pattern may be a folder, which stands for all that is in it.
fn collected_by(patterns: &[String]) -> GlobSet {
    let given = patterns.iter().map(|pattern| pattern.trim_start_matches("./").trim_end_matches('/'));
    let globs: Vec<String> = match patterns {
        [] => DEFAULT_PATTERNS.iter().map(|&pattern| pattern.to_owned()).collect(),
        _ => given.flat_map(|pattern| [pattern.to_owned(), format!("{pattern}/**").replace("./**", "**")]).collect(),
    };
    let compiled = globs.iter().filter_map(|glob| GlobBuilder::new(glob).literal_separator(true).build().ok());
    GlobSet::new(compiled).unwrap_or_default()
}
