//! The part of GitHub's runner that a composite action meets: expressions, environment files and the log.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use super::github::TOKEN;
use super::repository::Repository;
use crate::support::{Ran, copy_folder, repository, write};

const STEP_FILES: [&str; 5] = ["GITHUB_OUTPUT", "GITHUB_ENV", "GITHUB_PATH", "GITHUB_STATE", "GITHUB_STEP_SUMMARY"];

/// A job that has checked the repository out.
pub struct Job<'a> {
    pub repository: &'a Repository,
    pub workspace: PathBuf,
    pub temp: PathBuf,
    pub event_name: &'static str,
    pub event: Value,
    pub sha: String,
    /// A folder of programs to find first.
    pub programs: Option<PathBuf>,
}

pub struct Ended {
    /// The last step that ran.
    pub ran: Ran,
    pub outputs: HashMap<String, String>,
    pub summary: String,
    /// What the last step left for later steps' environment and path.
    pub exported: String,
}

impl Job<'_> {
    pub fn run(&self, inputs: &[(&str, &str)]) -> Ended {
        let action: Value = yaml_serde::from_slice(&fs::read(repository("action.yml")).unwrap()).unwrap();
        let mut context = Context::default();
        context.set("github.token", TOKEN);
        context.set("github.action_repository", "maker/invigilate");
        context.set("github.action_path", env!("CARGO_MANIFEST_DIR"));
        for (name, input) in entries(&action["inputs"]) {
            context.set(&format!("inputs.{name}"), &context.expand(&input["default"]));
        }
        for (name, value) in inputs {
            assert!(action["inputs"].get(name).is_some(), "action.yml has no input {name}");
            context.set(&format!("inputs.{name}"), value);
        }

        let mut last = None;
        for step in action["runs"]["steps"].as_array().unwrap() {
            if !step["if"].as_str().is_none_or(|condition| context.holds(condition)) {
                continue;
            }
            let id = step["id"].as_str().unwrap_or_default();
            if step.get("uses").is_some() {
                context.set(&format!("steps.{id}.outputs.cache-hit"), &self.cache(step, &context).to_string());
                continue;
            }
            let ran = last.insert(self.shell(step, &context));
            for (name, value) in self.step_file("GITHUB_OUTPUT").lines().map(|line| line.split_once('=').unwrap()) {
                context.set(&format!("steps.{id}.outputs.{name}"), value);
            }
            if ran.status != 0 {
                break;
            }
            context.set(&format!("steps.{id}.outcome"), "success");
        }
        let outputs =
            entries(&action["outputs"]).map(|(name, output)| (name.clone(), context.expand(&output["value"])));
        Ended {
            ran: last.unwrap(),
            outputs: outputs.collect(),
            summary: self.step_file("GITHUB_STEP_SUMMARY"),
            exported: self.step_file("GITHUB_ENV") + &self.step_file("GITHUB_PATH"),
        }
    }

    pub fn step_files(&self) -> PathBuf {
        self.temp.join("_runner_file_commands")
    }

    fn step_file(&self, name: &str) -> String {
        fs::read_to_string(self.step_files().join(name)).unwrap()
    }

    fn shell(&self, step: &Value, context: &Context) -> Ran {
        assert_eq!(step["shell"], "bash");
        let script = self.temp.join("step.sh");
        write(&script, context.expand(&step["run"]));
        let mut command = self.environment();
        for name in STEP_FILES {
            write(&self.step_files().join(name), "");
            command.env(name, self.step_files().join(name));
        }
        command.envs(entries(&step["env"]).map(|(name, value)| (name, context.expand(value))));
        command.current_dir(self.workspace.join(context.expand(&step["working-directory"])));
        command.args(["--noprofile", "--norc", "-eo", "pipefail"]).arg(script).output().unwrap().into()
    }

    fn environment(&self) -> Command {
        let (event, url) = (self.temp.join("event.json"), &self.repository.github.url);
        write(&event, self.event.to_string());
        let mut command = self.repository.origin.command("bash");
        if let Some(programs) = &self.programs {
            let (_, path) = command.get_envs().find(|(name, _)| *name == "PATH").unwrap();
            let path = format!("{}:{}", programs.display(), path.unwrap().display());
            command.env("PATH", path);
        }
        command
            .envs([("CI", "true"), ("GITHUB_ACTIONS", "true"), ("RUNNER_OS", "Linux"), ("RUNNER_ARCH", "X64")])
            .envs([("GITHUB_REPOSITORY", "team/shop"), ("GITHUB_WORKFLOW", "invigilate"), ("GITHUB_JOB", "judge")])
            .env("GITHUB_WORKFLOW_REF", "team/shop/.github/workflows/invigilate.yml@refs/pull/7/merge")
            .envs([("GITHUB_EVENT_NAME", self.event_name), ("GITHUB_SHA", &self.sha), ("GITHUB_SERVER_URL", url)])
            .envs([("GITHUB_API_URL", format!("{url}/api")), ("GITHUB_GRAPHQL_URL", format!("{url}/graphql"))])
            .env("GITHUB_ACTION_PATH", env!("CARGO_MANIFEST_DIR"))
            .envs([("GITHUB_EVENT_PATH", &event), ("GITHUB_WORKSPACE", &self.workspace), ("RUNNER_TEMP", &self.temp)])
            // GitHub's Ubuntu runners allow no user namespaces.
            .env("INVIGILATE_CONTAINMENT", "copy");
        command
    }

    /// Does what actions/cache does, and returns whether there was an entry.
    fn cache(&self, step: &Value, context: &Context) -> bool {
        let folder = PathBuf::from(context.expand(&step["with"]["path"]));
        let entry = self.repository.origin.beside(&context.expand(&step["with"]["key"]));
        let was_there = entry.exists();
        match step["uses"].as_str().unwrap().split('@').next().unwrap() {
            "actions/cache/save" => copy_folder(&folder, &entry),
            "actions/cache/restore" if was_there => copy_folder(&entry, &folder),
            other => assert_eq!(other, "actions/cache/restore"),
        }
        was_there
    }
}

impl Ended {
    #[track_caller]
    pub fn gives(self, verdict: &str, status: i32) -> Self {
        assert_eq!((self.outputs["verdict"].as_str(), self.ran.status), (verdict, status), "{}", self.ran);
        self
    }

    #[track_caller]
    pub fn logs(self, text: &str) -> Self {
        Self { ran: self.ran.says(text), ..self }
    }

    #[track_caller]
    pub fn sums_up(self, text: &str) -> Self {
        assert!(self.summary.contains(text), "no {text:?} in {}", self.summary);
        self
    }

    pub fn report(&self, format: &str) -> String {
        fs::read_to_string(&self.outputs[format]).unwrap()
    }

    /// The log, the summary and every report.
    pub fn everything(&self) -> String {
        let reports = ["json", "junit", "sarif", "markdown"].map(|format| fs::read_to_string(&self.outputs[format]));
        [self.ran.to_string(), self.summary.clone()].into_iter().chain(reports.into_iter().flatten()).collect()
    }

    /// The lines of the log that a runner would take for commands.
    pub fn commands(&self) -> Vec<&str> {
        let lines = self.ran.stdout.split(['\r', '\n']).chain(self.ran.stderr.split(['\r', '\n']));
        lines.filter(|line| line.trim_start().starts_with("::") || line.contains("##[")).collect()
    }
}

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

#[derive(Default)]
struct Context(HashMap<String, String>);

impl Context {
    fn set(&mut self, name: &str, value: &str) {
        self.0.insert(name.to_owned(), value.to_owned());
    }

    fn get(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }

    fn expand(&self, template: &Value) -> String {
        let mut pieces = template.as_str().unwrap_or_default().split("${{ ");
        let lead = pieces.next().unwrap().to_owned();
        pieces
            .map(|piece| piece.split_once(" }}").unwrap())
            .fold(lead, |text, (name, rest)| text + self.get(name) + rest)
    }

    fn holds(&self, condition: &str) -> bool {
        condition.split(" && ").all(|comparison| match comparison.split(' ').collect::<Vec<_>>()[..] {
            [name, "==", text] => self.get(name) == text.trim_matches('\''),
            [name, "!=", text] => self.get(name) != text.trim_matches('\''),
            _ => panic!("cannot evaluate {comparison}"),
        })
    }
}
