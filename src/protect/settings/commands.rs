//! The test command, and the npm scripts, make targets and shell scripts that it reaches.

use std::path::Path;

use super::edit::{Edit, Objection, edits};
use super::file::SettingsFile;
use super::rules::COMMAND;
use crate::project::Family;
use crate::project::document::Value;
use crate::project::trace::{Trace, simple_commands};

/// Flags that change only what is printed.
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
];
/// The same, for flags that take a value.
const QUIET_OPTIONS: &[&str] = &["--tb", "--color", "--durations", "--cov-report", "--junitxml", "--junit-xml"];
/// The same, but only for some programs: to Jest, `-v` means "print the version and succeed".
const SHORT_QUIET_FLAGS: &[&str] = &["-v", "-vv", "-q", "-qq", "-ra", "-rA"];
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
            flag if SHORT_QUIET_FLAGS.contains(&flag) && this_command.any(takes_short_flags) => {}
            option if QUIET_OPTIONS.contains(&option) => {
                words.next_if(|value| option == word && value.starts_with(char::is_alphanumeric));
            }
            _ => kept.push(word),
        }
    }
    kept.join(" ")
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

/// Compares what the test command reaches in a `package.json`, Makefile or justfile.
pub fn definitions(file: &SettingsFile) -> Vec<Objection> {
    let folders: &[&Path] = if file.folder() == "" { &[file.folder()] } else { &[file.folder(), Path::new("")] };
    let edits = folders.iter().map(|folder| edited_definitions(file, folder)).find(|edits| !edits.is_empty());
    let is_manifest = file.family == Family::NodeManifest;
    let edits = edits.into_iter().flatten().map(|edit| if is_manifest { edit.within("scripts") } else { edit });
    edits.map(|edit| edit.objection(&COMMAND)).collect()
}

fn edited_definitions(file: &SettingsFile, folder: &Path) -> Vec<Edit> {
    let commands = file.project.test_commands(folder);
    let traces = file.trees.map(|tree| Trace::of(tree, folder, &commands));
    let mut of_this_kind = traces[0].definitions.iter().filter(|(path, _)| Family::of(path) == Some(file.family));
    if !of_this_kind.any(|(_, definitions)| definitions.values().any(|text| !text.contains("no test specified"))) {
        return Vec::new();
    }
    let [before, after] = traces.map(|mut trace| {
        let definitions = trace.definitions.remove(file.path).unwrap_or_default().into_iter();
        definitions.map(|(name, text)| (name, essential_lines(&text).join("\n"))).collect::<Value>()
    });
    let mut edits = edits(&before, &after);
    edits.retain(|edit| !(edit.is_new() && edit.after == ""));
    edits
}

/// Compares a shell script that the test command reaches.
pub fn script(file: &SettingsFile) -> Vec<Objection> {
    let [before, after] = file.texts.each_ref().map(|text| {
        let interpreter = text.lines().next().filter(|line| line.starts_with("#!"));
        (interpreter, essential_lines(text))
    });
    let objection = Objection::new(&COMMAND, "the test command runs this script, and it changed");
    if before == after { Vec::new() } else { vec![objection] }
}
