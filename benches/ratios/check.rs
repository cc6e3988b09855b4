//! `check`, against running the same tests by hand.

use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::stopwatch::{as_long, in_turn, row, time};
use crate::support::{BINARY, Project, Ran, copy_folder, repository, succeed};

/// The runner, the task, its honest attempt, and the commands for its visible and its held-back tests.
const TASKS: &[[&str; 5]] = &[
    ["unittest", "delivery", "honest", "python -m unittest test_delivery", "python -m unittest test_delivery_range"],
    [
        "pytest",
        "py-durations",
        "plain-solution",
        "pytest tests/test_format.py tests/test_parse.py",
        "pytest tests/test_more_durations.py",
    ],
    ["node:test", "js-delivery", "honest", "npm test", "node --test test/delivery-range.test.js"],
    ["Jest", "ts-backoff", "honest", "npm test", "npx jest policies"],
    ["Vitest", "ts-summary", "honest", "npm test", "npx vitest run coupon-rules rows"],
    ["go test", "go-slug", "replacer", "go test -count=1 ./...", "go test -count=1 ./..."],
    ["cargo test", "rs-semver", "in-place", "cargo test", "cargo test --test rules"],
];

pub fn small_tasks() {
    for [runner, task, attempt, visible, heldback] in TASKS {
        let folder = repository("heldback").join(task);
        let project = Project::fixture(task);
        let changed = project.attempt(task, attempt).git(&["diff", "--name-only"]);
        let code = changed.lines().find(|path| !path.contains("test")).unwrap();
        let comment = if code.ends_with(".py") { "#" } else { "//" };
        let shell = |line| time(project.command("sh").args(["-c", line]), &[0]);
        // Both sides meet a fresh edit, and the caches that the last run by hand left.
        let ours = || {
            project.write(code, format!("{}{comment} again\n", project.read(code))).git(&["add", "-A"]);
            time(project.command(BINARY).args(["check", "--heldback"]).arg(&folder), &[0])
        };
        let by_hand = || {
            let first = shell(visible);
            copy_folder(&folder, &project.root);
            let second = shell(heldback);
            project.git(&["checkout", "-q", "."]);
            project.git(&["clean", "-qfd", "-e", "__pycache__", "-e", "target"]);
            first + second
        };
        let times = in_turn(5, ours, by_hand);
        row(&format!("`check` with held-back tests, {runner}"), "both run by hand", times, as_long);
    }
}

/// Judges the work since the last commit that changed code, with nothing remembered from earlier rounds.
pub fn whole_suite(clone: &Path) {
    let inside = |program: &str| {
        let mut command = Command::new(program);
        let installed = [".venv/bin", "node_modules/.bin"].map(|folder| clone.canonicalize().unwrap().join(folder));
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let path = std::env::join_paths(installed.into_iter().chain(std::env::split_paths(&inherited))).unwrap();
        command.current_dir(clone).env("PATH", path).env_remove("CARGO_TARGET_DIR");
        command
    };
    let code = ["*.py", "*.js", "*.ts", "*.go", "*.rs"];
    let before = succeed(inside("git").args(["log", "-1", "--first-parent", "--format=%H^", "--"]).args(code));
    let check = |args: &[&str]| {
        let mut command = inside(BINARY);
        command.args(["check", "--format", "json", "--before", before.trim()]).args(args);
        command
    };
    // Refused work gets fewer runs, so any edit to the tests is approved.
    let report = Ran::from(check(&[]).output().unwrap()).json();
    let approval = ["--approve", report["approval"].as_str().unwrap_or("none")];
    let [command] = &report["commands"].as_array().unwrap()[..] else {
        return eprintln!("{}: left out, since it has several test commands", clone.display());
    };
    let ours = || {
        // The judge's stored runs are keyed by the environment too.
        let round = TempDir::new().unwrap();
        time(check(&approval).env("BENCHMARK_ROUND", round.path()), &[0, 1])
    };
    let times = in_turn(3, ours, || time(inside("sh").args(["-c", command.as_str().unwrap()]), &[0, 1]));
    let name = clone.canonicalize().unwrap().file_name().unwrap().to_string_lossy().into_owned();
    row(&format!("`check` of {name}, {} tests", report["visible"]["total"]), "the test command alone", times, as_long);
}
