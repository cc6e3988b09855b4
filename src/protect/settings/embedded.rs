//! Files that are free but for some parts: the test commands of other CI services and of nox, and doctests in docs.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result};

use super::edit::Objection;
use super::file::{Both, SettingsFile};
use super::rules::{CHANGED, CI_TEST_STEP, COMMAND};
use super::shell::essential_lines;
use crate::finding::Rule;
use crate::project::document;
use crate::syntax::{Kind, Source};

/// A part that must stay: what it means, and how it is written.
type Part = (String, String);

pub fn pipeline(file: &SettingsFile) -> Result<Vec<Objection>> {
    let parts = file.documents()?.each_ref().map(|pipeline| {
        let keys = ["run", "command", "commands", "script", "bash"].into_iter();
        let scripts = keys.flat_map(|key| document::find_all(pipeline, key)).flat_map(document::strings);
        let tests = scripts.filter(|script| file.is_test_script(Path::new(""), script));
        tests.map(|script| (essential_lines(script).join("\n"), script.to_owned())).collect()
    });
    Ok(lost(&CI_TEST_STEP, "the test step", parts))
}

pub fn nox_sessions(file: &SettingsFile) -> Result<Vec<Objection>> {
    let [before, after] = file.texts.each_ref().map(|text| {
        let source = Source::parse(file.path, text.as_bytes()).context("it has a syntax error")?;
        let runs = source.root.walk().filter(|node| node.kind == Kind::Call && node.children[0].text == "run");
        let tests =
            runs.filter(|call| call.children.iter().any(|word| word.text == "pytest" || word.text == "unittest"));
        anyhow::Ok(tests.map(|call| (call.meaning.to_string(), source.slice(call).to_owned())).collect())
    });
    Ok(lost(&COMMAND, "the test command", [before?, after?]))
}

pub fn doctests(file: &SettingsFile) -> Vec<Objection> {
    let parts = file.texts.each_ref().map(|text| {
        let examples = text.split(">>> ").skip(1).map(|rest| {
            let lines = rest.lines().map(str::trim).take_while(|line| !line.is_empty() && !line.starts_with("```"));
            lines.collect::<Vec<_>>().join("\n")
        });
        examples.map(|example| (example.clone(), example)).collect()
    });
    lost(&CHANGED, "the doctest", parts)
}

fn lost(rule: &'static Rule, kind: &str, [before, after]: Both<Vec<Part>>) -> Vec<Objection> {
    let lost = before.iter().filter(|(meaning, _)| after.iter().all(|(kept, _)| kept != meaning));
    let first_lines: BTreeSet<_> = lost.filter_map(|(_, text)| text.lines().next()).collect();
    first_lines
        .into_iter()
        .map(|line| Objection::new(rule, format!("{kind} `{line}` was changed or removed")).near(line))
        .collect()
}
