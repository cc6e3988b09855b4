//! The scripts in `package.json`, and the scripts that they call.

use regex::Regex;

use super::started_by;
use crate::project::document::Value;
use crate::runner::script::{self, Step};

/// The scripts that may run the tests, the likeliest first.
const TEST_SCRIPTS: &[&str] = &["test", "test:unit", "test-unit", "test:ci", "unit", "tests"];

/// A script with one of these words in its name only checks, whatever program it uses, unless it starts a runner.
const CHECKING_WORDS: &[&str] = &["check", "fmt", "format", "lint", "prettier", "typecheck", "types", "typescript"];

/// These outweigh them, as in `build:types`.
const MAKING_WORDS: &[&str] = &["build", "compile", "emit", "gen", "generate", "make", "prepare"];

/// A package manager's options that do not change which steps run.
const IDLE_FLAGS: &[&str] = &["-s", "--if-present", "--sequential", "--silent"];

/// Scripts that call each other further than this are left to the package manager.
const DEEPEST_CALL: usize = 6;

/// A script that only lints, or only says that there are no tests, is passed over.
pub fn test_script(manifest: &Value) -> Option<&'static str> {
    let does_more = |step: &Step| !step.only_checks() && step.words[0] != "exit";
    let is_real = |name: &&str| text(manifest, name).is_some_and(|text| expand(manifest, text).iter().any(does_more));
    TEST_SCRIPTS.iter().copied().find(is_real)
}

fn text<'a>(manifest: &'a Value, name: &str) -> Option<&'a str> {
    manifest["scripts"][name].as_str().filter(|text| !text.trim().is_empty())
}

/// A script, between the ones that npm runs before and after it.
pub fn with_hooks(manifest: &Value, name: &str) -> String {
    let scripts: Vec<_> =
        ["pre", "", "post"].iter().filter_map(|when| text(manifest, &format!("{when}{name}"))).collect();
    if let [alone] = scripts[..] {
        return alone.to_owned();
    }
    let shells: Vec<_> = scripts.iter().map(|text| format!("sh -c {}", script::quote(text))).collect();
    shells.join(" && ")
}

/// The variables that npm gives a script, of those that programs read.
pub fn variables(manifest: &Value, script: &str, manager: &str) -> Vec<(String, String)> {
    let configured =
        manifest["config"].as_object().into_iter().flatten().map(|(key, it)| (format!("config_{key}"), it));
    let fields = ["name", "version"].into_iter().map(|key| (key.to_owned(), &manifest[key])).chain(configured);
    let known = fields.filter_map(|(key, value)| Some((format!("npm_package_{key}"), value.as_str()?.to_owned())));
    let program = which::which(manager).ok().map(|program| ("npm_execpath".to_owned(), program.display().to_string()));
    known.chain(program).chain([("npm_lifecycle_event".to_owned(), script.to_owned())]).collect()
}

/// The steps of a command, with each call of another script replaced by that script's steps, or by none if it only checks.
pub fn expand(manifest: &Value, command: &str) -> Vec<Step> {
    expand_to(manifest, command, DEEPEST_CALL)
}

fn expand_to(manifest: &Value, command: &str, depth: usize) -> Vec<Step> {
    let mut steps = Vec::new();
    for step in script::steps(command) {
        let is_setting =
            |word: &&String| script::is_assignment(word) || ["cross-env", "env"].contains(&script::program(word));
        let (settings, call) = step.words.split_at(step.words.iter().take_while(is_setting).count());
        let assignments: Vec<_> = settings.iter().filter(|word| script::is_assignment(word)).cloned().collect();
        let inner = match called_scripts(manifest, &call[coverage_wrapper(call)..]).filter(|_| depth > 0) {
            Some(called) => called.iter().flat_map(|script| script.steps(manifest, depth - 1)).collect(),
            // `env` with options of its own has to stay.
            None if call.first().is_none_or(|word| word.starts_with('-')) => {
                steps.push(step);
                continue;
            }
            None => vec![Step { words: call.to_vec() }],
        };
        steps.extend(inner.into_iter().map(|inner| Step { words: [assignments.clone(), inner.words].concat() }));
    }
    steps
}

/// How many words come before the package manager in a call such as `nyc --all npm test`.
fn coverage_wrapper(call: &[String]) -> usize {
    let measures = call.first().is_some_and(|word| ["nyc", "c8"].contains(&script::program(word)));
    call.iter().position(|word| measures && ["npm", "pnpm", "yarn"].contains(&word.as_str())).unwrap_or(0)
}

/// A script that another one calls.
struct Called {
    name: String,
    text: String,
}

impl Called {
    fn steps(&self, manifest: &Value, depth: usize) -> Vec<Step> {
        let steps = expand_to(manifest, &self.text, depth);
        let is_named = |words: &[&str]| self.name.split([':', '-', '_', '.']).any(|word| words.contains(&word));
        let starts_runner = steps.iter().any(|step| started_by(step).is_some());
        if is_named(CHECKING_WORDS) && !is_named(MAKING_WORDS) && !starts_runner { Vec::new() } else { steps }
    }
}

/// The scripts that a call runs, in order, if it is a call of scripts.
fn called_scripts(manifest: &Value, call: &[String]) -> Option<Vec<Called>> {
    let words: Vec<&str> = call.iter().map(String::as_str).filter(|word| !IDLE_FLAGS.contains(word)).collect();
    let (names, arguments) = match words[..] {
        ["sh", "-c", text] => return Some(vec![Called { name: String::new(), text: script::unquote(text) }]),
        ["run-s" | "run-p" | "npm-run-all" | "npm-run-all2", ref globs @ ..] => (matching(manifest, globs), &[][..]),
        ["npm" | "pnpm" | "yarn", "run" | "run-script", name, ref rest @ ..]
        | ["node", "--run", name, ref rest @ ..]
        | ["npm" | "pnpm" | "yarn", name, ref rest @ ..] => match rest {
            ["--", rest @ ..] => (named(manifest, name), rest),
            // These are npm's own options, such as `--workspaces`.
            [_, ..] if words[0] == "npm" => return None,
            _ => (named(manifest, name), rest),
        },
        _ => return None,
    };
    let with_neighbours = |name: &String| {
        let main = format!("{} {}", text(manifest, name)?, arguments.join(" "));
        let [before, after] = ["pre", "post"].map(|when| text(manifest, &format!("{when}{name}")).map(str::to_owned));
        Some([before, Some(main), after].map(|text| Some(Called { name: name.clone(), text: text? })))
    };
    let called: Vec<_> = names.iter().filter_map(with_neighbours).flatten().flatten().collect();
    (!called.is_empty()).then_some(called)
}

fn script_names(manifest: &Value) -> impl Iterator<Item = &String> {
    manifest["scripts"].as_object().into_iter().flat_map(|scripts| scripts.keys())
}

/// To pnpm, a name between slashes is a pattern.
fn named(manifest: &Value, word: &str) -> Vec<String> {
    let name = script::unquote(word);
    let pattern = name.strip_prefix('/').and_then(|rest| Regex::new(rest.strip_suffix('/')?).ok());
    let Some(pattern) = pattern else { return vec![name] };
    let is_the_caller = |other: &str| text(manifest, other).is_some_and(|text| text.contains(word));
    script_names(manifest).filter(|other| pattern.is_match(other) && !is_the_caller(other)).cloned().collect()
}

fn matching(manifest: &Value, patterns: &[&str]) -> Vec<String> {
    let options = glob::MatchOptions { require_literal_separator: true, ..glob::MatchOptions::new() };
    let globs =
        patterns.iter().filter_map(|pattern| glob::Pattern::new(&script::unquote(pattern).replace(':', "/")).ok());
    globs
        .flat_map(|glob| script_names(manifest).filter(move |name| glob.matches_with(&name.replace(':', "/"), options)))
        .cloned()
        .collect()
}

/// The step without nyc or c8 in front of the runner, which is at `runner`, unless they load modules for it.
pub fn without_coverage(step: &Step, runner: usize) -> Step {
    let mut words = step.words.clone();
    if let Some(wrapper) = step.position(&["nyc", "c8"]).filter(|&wrapper| wrapper < runner) {
        if words[wrapper..runner].iter().any(|word| word.starts_with("--require")) {
            words.insert(runner, "--check-coverage=false".to_owned());
        } else {
            let launcher = words[wrapper..runner].iter().position(|word| word == "node");
            words.drain(wrapper..launcher.map_or(runner, |at| wrapper + at));
        }
    }
    Step { words }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expanded(scripts: Value) -> Vec<String> {
        let manifest = serde_json::json!({ "scripts": scripts });
        expand(&manifest, &with_hooks(&manifest, "test")).iter().map(Step::to_string).collect()
    }

    #[test]
    fn follows_calls_with_their_variables_and_arguments() {
        let scripts = serde_json::json!({
            "pretest": "run-s 'make:*'", "make:a": "node a.js", "make:b": "node b.js",
            "test": "cross-env TZ=UTC npm run -s unit -- --bail && nyc --all yarn unit && npm test --workspaces",
            "unit": "mocha 'test/**/*.js'",
        });
        let steps = [
            "node a.js",
            "node b.js",
            "TZ=UTC mocha 'test/**/*.js' --bail",
            "mocha 'test/**/*.js'",
            "npm test --workspaces",
        ];
        assert_eq!(expanded(scripts), steps);
    }

    #[test]
    fn follows_pnpms_patterns_and_drops_scripts_that_are_named_as_checks() {
        let scripts = serde_json::json!({
            "pretest": "npm run lint --if-present && npm run build:types", "lint": "node lint.js", "build:types": "tsc",
            "test": "pnpm run \"/^test/\"", "test:format": "dprint check", "test:types": "tsc", "test:check": "vitest",
        });
        assert_eq!(expanded(scripts), ["tsc", "vitest"]);
    }

    #[test]
    fn a_script_that_calls_itself_ends() {
        assert_eq!(expanded(serde_json::json!({ "test": "npm test" })), ["npm test"]);
    }
}
