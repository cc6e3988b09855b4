//! The test command, and the npm scripts, make targets and shell scripts that it reaches.

use std::path::Path;

use super::edit::{Edit, Objection, edits};
use super::file::SettingsFile;
use super::rules::COMMAND;
use super::shell::essential_lines;
use crate::project::Family;
use crate::project::document::Value;
use crate::project::trace::Trace;

/// Compares what the test command reaches in a `package.json`, Makefile or justfile.
pub fn definitions(file: &SettingsFile) -> Vec<Objection> {
    let mut edits = edited_definitions(file, file.folder());
    // The project's own test command can reach into a package's definitions.
    if edits.is_empty() && file.folder() != "" {
        edits = edited_definitions(file, Path::new(""));
    }
    let placed = |edit: Edit| if file.family == Family::NodeManifest { edit.within("scripts") } else { edit };
    edits.into_iter().map(|edit| placed(edit).objection(&COMMAND)).collect()
}

/// The edits to what the test command of `folder` reaches in the file.
fn edited_definitions(file: &SettingsFile, folder: &Path) -> Vec<Edit> {
    let commands = file.project.test_commands(folder);
    let traces = file.trees.map(|tree| Trace::of(tree, folder, &commands));
    let is_real = |text: &String| !text.contains("no test specified");
    let mut of_this_family = traces[0].definitions.iter().filter(|(path, _)| Family::of(path) == Some(file.family));
    let ran_tests = of_this_family.any(|(_, definitions)| definitions.values().any(is_real));
    if !ran_tests {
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
