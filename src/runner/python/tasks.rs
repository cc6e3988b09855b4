//! How a project's task runner starts the tests. Only that call is taken, since the task runner itself would install things.

use super::{Framework, Interpreter, nox};
use crate::project::Recipes;
use crate::project::document::{self, Value};
use crate::runner::Site;
use crate::runner::script::{self, Step};

/// Where task runners keep the test task in `pyproject.toml`.
const IN_PYPROJECT: &[&str] = &[
    "/tool/hatch/envs/test/scripts/test",
    "/tool/hatch/envs/default/scripts/test",
    "/tool/pdm/scripts/test",
    "/tool/poe/tasks/test",
    "/tool/rye/scripts/test",
    "/tool/taskipy/tasks/test",
];

/// After one of these, a runner's name does not start it here.
const DIVERSIONS: &[&str] = &["docker", "docker-compose", "echo", "install", "podman", "rm"];

/// pytest's options by how they begin, and the plugin that each needs.
const PLUGIN_OPTIONS: &[(&str, &str)] = &[("--cov", "pytest_cov"), ("-n", "xdist"), ("--dist", "xdist")];

/// The calls of `framework` in the first task that has any.
pub fn command(site: &Site, interpreter: &Interpreter, framework: &Framework) -> Option<String> {
    [tox_ini, tox_toml, in_pyproject, nox::steps, make].iter().find_map(|task| {
        let steps = task(site);
        let calls: Vec<_> = steps.iter().filter_map(|step| plain_call(step, interpreter, framework)).collect();
        let changes_folder = steps.iter().any(|step| step.position(&["cd"]).is_some());
        (!calls.is_empty() && !changes_folder).then(|| calls.join(" && "))
    })
}

/// The step as the project's own Python runs it, without launchers such as `uv run` and `coverage run`.
fn plain_call(step: &Step, interpreter: &Interpreter, framework: &Framework) -> Option<String> {
    let (lead, call) = step.words.split_at((framework.position_in)(step)?);
    // tox keeps a line that starts with `NAME:` to some of its environments.
    if lead.iter().any(|word| word.ends_with(':') || DIVERSIONS.contains(&word.as_str())) {
        return None;
    }
    let start = match script::program(&call[0]) {
        "manage.py" => format!("python {}", call[0]),
        "django-admin" => "python -m django".to_owned(),
        "py.test" => "python -m pytest".to_owned(),
        module => format!("python -m {module}"),
    };
    let variables = lead.iter().filter(|word| script::is_assignment(word) && is_known(word)).cloned();
    let words = variables.chain([start]).chain(usable_arguments(&call[1..], interpreter));
    Some(words.collect::<Vec<_>>().join(" "))
}

/// Leaves out what only the task runner can fill in, and what needs a plugin that is not there.
fn usable_arguments(words: &[String], interpreter: &Interpreter) -> Vec<String> {
    let end = words.iter().position(|word| script::is_plumbing(word)).unwrap_or(words.len());
    let mut words = words[..end].iter().cloned().peekable();
    let mut kept = Vec::new();
    while let Some(word) = words.next() {
        let takes_value = word.starts_with('-') && !word.contains('=');
        let value = words.next_if(|next| takes_value && !next.starts_with('-'));
        let lacks_plugin =
            PLUGIN_OPTIONS.iter().any(|(flag, plugin)| word.starts_with(flag) && !interpreter.has(plugin));
        if is_known(&word) && value.as_deref().is_none_or(is_known) && !lacks_plugin {
            kept.push(word);
            kept.extend(value);
        }
    }
    kept
}

fn is_known(word: &str) -> bool {
    !word.contains(['{', '$', '`'])
}

/// Fills in what a task has when it is given no arguments: `{posargs:tests}` stands for `tests`.
fn with_defaults(text: &str) -> String {
    let text = text.replace("\\\n", " ").replace("{args", "{posargs").replace(" []", "");
    let text = text.replace("{toxinidir}", ".").replace("{tox_root}", ".");
    let mut parts = text.split("{posargs");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |filled, part| filled + &part.trim_start_matches(':').replacen('}', "", 1))
}

/// Puts the variables in front of each step.
fn with_variables<'a>(mut steps: Vec<Step>, variables: impl Iterator<Item = (&'a str, &'a str)>) -> Vec<Step> {
    let assign =
        |(name, value): (&str, &str)| format!("{}={}", name.trim(), script::quote(with_defaults(value.trim())));
    let assignments: Vec<_> = variables.map(assign).filter(|word| script::is_assignment(word)).collect();
    for step in &mut steps {
        step.words.splice(0..0, assignments.clone());
    }
    steps
}

fn tox_ini(site: &Site) -> Vec<Step> {
    let settings = site.document("tox.ini");
    let text = |keys: &[&str]| keys.iter().find_map(|key| settings["testenv"][key].as_str()).unwrap_or_default();
    if !text(&["changedir", "change_dir"]).is_empty() {
        return Vec::new();
    }
    let variables = text(&["setenv", "set_env"]).lines().filter_map(|line| line.split_once('='));
    with_variables(script::steps(&with_defaults(text(&["commands"]))), variables)
}

fn tox_toml(site: &Site) -> Vec<Step> {
    let (own, shared) = (site.document("tox.toml"), site.document("pyproject.toml"));
    let base = own.get("env_run_base").unwrap_or(&shared["tool"]["tox"]["env_run_base"]);
    let step = |command: &Value| {
        // A table stands for the caller's arguments.
        let given = command.as_array().into_iter().flatten().map(|word| word.get("default").unwrap_or(word));
        let words = given.filter(|word| !word.is_object()).flat_map(document::strings).map(with_defaults);
        Step { words: words.filter(|word| !word.is_empty()).map(script::quote).collect() }
    };
    let commands = base["commands"].as_array().filter(|_| base["change_dir"].is_null());
    let variables = base["set_env"].as_object().into_iter().flatten();
    let variables = variables.filter_map(|(name, value)| Some((name.as_str(), value.as_str()?)));
    with_variables(commands.into_iter().flatten().map(step).collect(), variables)
}

fn in_pyproject(site: &Site) -> Vec<Step> {
    let settings = site.document("pyproject.toml");
    let task = IN_PYPROJECT.iter().find_map(|place| settings.pointer(place));
    let lines = task.map(|task| if task.is_object() { &task["cmd"] } else { task }).map(document::strings);
    script::steps(&with_defaults(&lines.unwrap_or_default().join("\n")))
}

fn make(site: &Site) -> Vec<Step> {
    let mut targets = Recipes::parse(&site.text("Makefile").unwrap_or_default()).targets;
    let (mut wanted, mut lines) = (vec!["test".to_owned()], Vec::new());
    while let Some(name) = wanted.pop() {
        let Some(target) = targets.remove(&name) else { continue };
        wanted.extend(target.prerequisites);
        lines.splice(0..0, target.lines);
    }
    // A line under a condition starts with it.
    lines.retain(|line| !line.starts_with("if"));
    lines.iter().flat_map(|line| script::steps(line.trim_start_matches(['@', '-']))).collect()
}
