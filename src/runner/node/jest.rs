//! Jest, also as the tools that bring their own start it.

use regex::RegexBuilder;

use super::Framework;
use crate::runner::script::Step;
use crate::runner::{Kit, Selection};

pub const JEST: Framework = Framework {
    name: "Jest",
    packages: &["jest", "jest-cli", "react-scripts", "tsdx", "@vue/cli-plugin-unit-jest"],
    default_command: "jest",
    reporter: ("jest.cjs", include_str!("hooks/jest.cjs")),
    position_in: |step| step.position(if step.calls("react-scripts", "test") { &["react-scripts"] } else { &["jest"] }),
    narrow: |step, kit| may_collect_selection(&step, kit).then_some(step),
};

/// Starting Jest costs about a second, which is wasted on a step whose own patterns leave out every selected file.
fn may_collect_selection(step: &Step, kit: &Kit) -> bool {
    let (Selection::Within(files), Some(patterns)) = (kit.selection, path_patterns(step)) else { return true };
    let Ok(wanted) = RegexBuilder::new(&patterns.join("|")).case_insensitive(true).build() else { return true };
    files.iter().any(|file| wanted.is_match(&kit.root.join(file).to_string_lossy()))
}

/// The patterns for test paths, where the step has nothing but plain ones and flags that take no word after them.
fn path_patterns(step: &Step) -> Option<Vec<&str>> {
    let arguments = &step.words[step.position(&["jest"])? + 1..];
    let (patterns, flags) = arguments.split_at(arguments.iter().take_while(|word| !word.starts_with('-')).count());
    let is_plain =
        |word: &String| !word.starts_with('.') && word.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
    let is_about_paths = |flag: &String| ["path", "related"].iter().any(|word| flag.to_lowercase().contains(word));
    let is_understood =
        patterns.iter().all(is_plain) && flags.iter().all(|flag| flag.starts_with('-') && !is_about_paths(flag));
    is_understood.then(|| patterns.iter().map(String::as_str).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runner::script;

    #[test]
    fn only_words_that_surely_pick_files_are_patterns() {
        let patterns = |command| path_patterns(&script::steps(command)[0]).map(|patterns| patterns.join("|"));
        assert_eq!(patterns("TZ=UTC jest test/zone.test unit --coverage=false").unwrap(), "test/zone.test|unit");
        assert_eq!(patterns("jest --ci").unwrap(), "");
        for doubtful in
            ["jest a --ci b", "jest a --testPathPattern=b", "jest $A", "jest ./a", "jest a --findRelatedTests"]
        {
            assert_eq!(patterns(doubtful), None, "{doubtful}");
        }
    }
}
