//! tox's environments. They are renamed with each Python release, so they are matched by what they do.

use crate::project::document::{self, Value};
use crate::project::trace::{runs_tests, simple_commands};
use crate::protect::settings::edit::{Objection, as_ini, entries, items};
use crate::protect::settings::file::Both;
use crate::protect::settings::rules::COMMAND;
use crate::protect::settings::shell::essential_lines;

/// What decides how an environment runs the tests.
#[derive(PartialEq)]
struct Environment {
    test_commands: Vec<String>,
    has_commands: bool,
    variables: Vec<String>,
    folder: Vec<String>,
    platform: Value,
    ignores_outcome: bool,
}

pub fn compare(documents: &Both<Value>) -> Vec<Objection> {
    let [before, after] = documents.each_ref().map(environments);
    let is_in = |side: &[(&str, Environment)], environment: &Environment| side.iter().any(|(_, it)| it == environment);
    let lost = before.iter().filter(|(_, old)| !old.test_commands.is_empty() && !is_in(&after, old));
    let overriding =
        after.iter().filter(|(name, new)| is_for_a_python(name) && new.cannot_fail() && !is_in(&before, new));
    let objection =
        |name: &str| Objection::new(&COMMAND, format!("how tox runs the tests in `{name}` changed")).near(name);
    lost.chain(overriding).map(|(name, _)| objection(name)).collect()
}

/// One such as `py312`, which takes the place of the plain `testenv` for that version.
fn is_for_a_python(name: &str) -> bool {
    name.trim_start_matches("testenv:").trim_start_matches("py").starts_with(|first: char| first.is_ascii_digit())
}

fn environments(document: &Value) -> Vec<(&str, Environment)> {
    let tox = document.pointer("/tool/tox").unwrap_or(document);
    let sections = entries(tox).filter(|(name, _)| name.starts_with("testenv") || *name == "env_run_base");
    sections.chain(entries(&tox["env"])).map(|(name, table)| (name.as_str(), Environment::read(table))).collect()
}

impl Environment {
    fn read(table: &Value) -> Self {
        let lines = |keys: &[&str]| -> Vec<String> {
            let values = keys.iter().flat_map(|key| items(&table[*key]));
            values.flat_map(|value| essential_lines(&document::strings(value).join(" "))).collect()
        };
        let mut test_commands = lines(&["commands"]);
        test_commands.retain(|line| simple_commands(line).iter().any(|words| runs_tests(words)));
        let mut variables = lines(&["setenv", "set_env"]);
        variables.retain(|line| line.contains("PYTEST_") || line.contains("PYTHONPATH"));
        Self {
            test_commands,
            has_commands: !table["commands"].is_null(),
            variables,
            folder: lines(&["changedir", "change_dir"]),
            platform: table["platform"].clone(),
            ignores_outcome: as_ini(&table["ignore_outcome"]) == "true",
        }
    }

    fn cannot_fail(&self) -> bool {
        self.ignores_outcome || self.has_commands && self.test_commands.is_empty()
    }
}
