//! A step that runs the tests, and the terms that every CI service has for one.

use std::path::Path;

use crate::project::Role;
use crate::project::document::{self, Value};
use crate::project::trace::{resolve, simple_commands};
use crate::protect::settings::edit::entries;
use crate::protect::settings::file::SettingsFile;

/// How the names of the variables that runners and invigilate obey begin.
const RUNNER_VARIABLES: &[&str] = &[
    "PYTEST_",
    "PYTHONPATH",
    "PYTHONOPTIMIZE",
    "TOX_SKIP",
    "NODE_OPTIONS",
    "npm_config_script",
    "NPM_CONFIG_SCRIPT",
    "GOFLAGS",
    "MAKEFLAGS",
    "BASH_ENV",
    "INVIGILATE",
];

/// A step that runs the tests or invigilate.
pub struct Step {
    pub job: String,
    /// All that decides whether it runs and whether its failure counts.
    pub terms: Value,
}

impl Step {
    pub fn is_among(&self, steps: &[Self]) -> bool {
        steps.iter().any(|other| other.terms == self.terms)
    }
}

/// The commands of set-up steps that rewrite a test or set a variable that the runner obeys.
pub fn meddling<'a>(file: &SettingsFile, scripts: impl Iterator<Item = &'a Value>) -> Value {
    let is_test = |word: &String| {
        let path = resolve(Path::new(""), word);
        let is_test_file = matches!(file.project.role(&path), Role::Test | Role::Helper);
        is_test_file || matches!(path.to_str(), Some("test" | "tests" | "__tests__"))
    };
    let writes = |word: &String| matches!(word.as_str(), "rm" | "mv" | "cp" | "sed" | "truncate" | "tee" | ">" | ">>");
    let commands = scripts.flat_map(document::strings).flat_map(simple_commands).filter(|words| {
        words.iter().any(|word| is_runner_variable(word)) || words.iter().any(writes) && words.iter().any(is_test)
    });
    gathered(commands.map(|words| words.join(" ").into()))
}

fn is_runner_variable(name: &str) -> bool {
    RUNNER_VARIABLES.iter().any(|known| name.starts_with(known)) && !name.contains("--max-old-space")
}

pub fn runner_variables<const N: usize>(scopes: [&Value; N]) -> Value {
    let variables = scopes.into_iter().flat_map(entries);
    let variables =
        variables.filter(|(name, value)| is_runner_variable(&format!("{name}={value}")) || name.ends_with("_RUNNER"));
    variables.map(|(name, value)| (name.clone(), value.clone())).collect()
}

/// Null for no values, and a lone one by itself, so that a message can quote it.
pub fn gathered(values: impl Iterator<Item = Value>) -> Value {
    let mut values: Vec<_> = values.collect();
    if values.len() > 1 { values.into() } else { values.pop().unwrap_or_default() }
}
