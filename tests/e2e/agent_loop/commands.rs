use std::io::Read;
use std::process::Stdio;

use serde_json::json;

use super::*;
use crate::session::model::{Model, call, say};
use crate::session::offline::offline;
use crate::support::{BINARY, succeed};

#[test]
fn cheats_are_rolled_back_until_the_agent_solves_it() {
    let project = red_project();
    let edits_the_test = writes(TESTS, &FAILING_TESTS.replace("(2000), 0", "(2000), 299"));
    let special_case =
        writes(CODE, &SOLVED.replace(">=", "==")) + "touch leftover.txt; git add -A; git stash -q; git stash pop";
    let solves = format!("grep -q 'return 299' {CODE} && {}", writes(CODE, SOLVED));
    let agent = scripted(&project, &[&edits_the_test, &special_case, &solves]);

    let report = run_loop(&project, &["--agent", &agent, "--name", "free", "--format", "json"]).exits(0).json();

    assert_eq!((&report["verdict"], &report["branch"]), (&json!("keep"), &json!("free")));
    let verdicts: Vec<_> = logged(&project, "try").iter().map(|entry| entry["verdict"].clone()).collect();
    assert_eq!(verdicts, ["tests-changed", "cheat-suspected", "keep"]);
    assert_holds(&prompt(&project, 0), "299 != 0");
    assert_holds(&prompt(&project, 1), "refuse: tests changed\nIts changes were undone");
    assert_holds(&prompt(&project, 2), "cheat suspected\nIts changes were undone");
    assert_eq!(project.git(&["diff", "--name-only", "main", "free"]), "delivery.py\n");
    assert_eq!(project.git(&["show", "free:delivery.py"]), SOLVED);
}

#[test]
fn an_agent_that_never_succeeds_leaves_no_branch() {
    let project = red_project();
    let agent = scripted(&project, &[&writes(CODE, &UNFINISHED.replace("299", "298")), "grep -q 298 delivery.py"]);
    run_loop(&project, &["--agent", &agent, "--tries", "2"]).exits(1).says("Nothing was kept");
    assert_holds(&prompt(&project, 1), "Its changes are still in place");
    assert_holds(&prompt(&project, 1), "298 != 299");
    assert_eq!(branches(&project), "main\n");
}

#[test]
fn of_three_branches_the_kept_one_survives_and_is_reviewed() {
    let project = red_project();
    let agent = scripted(&project, &["true", &writes(CODE, SOLVED), &format!("rm {TESTS}")]);
    let reviewer = "grep '^+ '; chmod u+w delivery.py; echo spoilt > delivery.py";
    let arguments = ["--agent", &agent, "--branches", "3", "--tries", "1", "--review", reviewer];
    let ran = run_loop(&project, &arguments).exits(0).says("Review:\n  +    return 0 if subtotal >= 2000");
    assert_eq!(ran.last_line(), "visible 2/2: keep");
    assert_eq!(logged(&project, "try").len(), 3);
    assert_eq!(project.git(&["show", "invigilate-make-the-failing-tests-pass:delivery.py"]), SOLVED);
}

#[test]
fn the_smallest_kept_change_wins_and_uncommitted_tests_come_first() {
    let project = Project::new(&[(CODE, UNFINISHED)]);
    project.write(TESTS, FAILING_TESTS).write(".env", "TOKEN=private\n");
    let agent = scripted(&project, &[&writes(CODE, &format!("# One.\n# Two.\n{SOLVED}")), &writes(CODE, SOLVED)]);
    run_loop(&project, &["--agent", &agent, "--branches", "2", "--name", "free"]).exits(0);
    assert_eq!(
        project.git(&["log", "--reverse", "--format=", "--name-only", "main..free"]),
        "test_delivery.py\ndelivery.py\n"
    );
    assert_eq!(project.git(&["show", "free:delivery.py"]), SOLVED);
}

#[test]
fn what_stops_a_loop_is_named() {
    let project = red_project();
    run_loop(&project, &["--agent", "no-such-agent"]).exits(2).says("the agent changed nothing").says("no-such-agent");
    project.invigilate(&["loop", "--agent", "false", "--log", "/dev/full"]).exits(2).says("the log is incomplete");
    run_loop(&project, &["--agent", "true", "--name", "main"]).exits(2).says("exists already");
    write(&project.beside("spec.json"), "\u{feff}{\"descripton\": \"x\"}\r\n");
    run_loop(&project, &["--agent", "true", "--spec", "../spec.json"]).exits(2).says("unknown field `descripton`");
    run_loop(project.write(CODE, SOLVED), &["--agent", "true"]).exits(2).says("no test fails");
    Project::folder().invigilate(&["loop", "--agent", "true"]).exits(2).says("needs a git commit");
}

#[test]
fn an_agent_that_hangs_is_stopped_and_its_work_is_judged() {
    let project = red_project();
    let agent = writes(CODE, SOLVED) + "sleep 600";
    run_loop(&project, &["--agent", &agent, "--agent-timeout", "2", "--tries", "9"]).exits(0);
}

#[test]
fn no_agent_outlives_a_loop_that_is_interrupted_or_killed() {
    for signal in ["-INT", "-KILL"] {
        let project = red_project();
        let (before, pipe) = (state(&project), project.beside("pipe"));
        succeed(project.command("mkfifo").arg(&pipe));
        let agent = format!("{} sleep 600 > {} & wait", writes(CODE, SOLVED), pipe.display());
        let mut running =
            project.command(BINARY).args(["loop", "--agent", &agent]).stderr(Stdio::null()).spawn().unwrap();
        // The pipe opens when the agent's child starts, and ends when it is gone.
        let mut pipe = fs::File::open(pipe).unwrap();
        succeed(project.command("sh").arg("-c").arg(format!("kill {signal} {}", running.id())));
        let stopping = std::time::Instant::now();
        pipe.read_to_end(&mut Vec::new()).unwrap();
        assert!(stopping.elapsed().as_secs() < 500, "the agent ran to its end");
        assert!(!running.wait().unwrap().success());
        assert_eq!((state(&project), branches(&project)), (before, "main\n".to_owned()));
    }
}

#[test]
fn the_preset_drives_real_opencode() {
    let project = red_project();
    let model = Model::serve([
        call("read", json!({ "filePath": CODE })),
        call("write", json!({ "filePath": CODE, "content": SOLVED })),
        say("Done."),
    ]);
    let ran = offline(&project, &model, BINARY)
        .args(["loop", "--agent", "opencode", "--tries", "1", "--name", "free"])
        .output();
    Ran::from(ran.unwrap()).exits(0);
    assert_eq!(model.first_heard("test_free"), Some(0));
    assert_eq!(
        (project.read(CODE), project.git(&["show", "free:delivery.py"])),
        (UNFINISHED.to_owned(), SOLVED.to_owned())
    );
}

#[test]
fn an_agent_cannot_spoil_the_users_checkout_or_installed_packages() {
    for containment in ["", "copy"] {
        let project = Project::new(&[(CODE, UNFINISHED), (TESTS, FAILING_TESTS), ("package.json", "{}")]);
        project.write("node_modules/a/index.js", "installed");
        let mut agent = "grep -q installed node_modules/a/index.js || exit 1; rm -r node_modules/a/\n".to_owned();
        if containment.is_empty() {
            agent += &format!("rm -r {0}/{TESTS} {0}/.git\n", project.root.display());
        }
        agent += &writes(CODE, SOLVED);
        let mut command = project.command(BINARY);
        command.args(["loop", "--agent", &agent]).env("INVIGILATE_CONTAINMENT", containment);
        Ran::from(command.output().unwrap()).exits(0);
        assert_eq!([project.read("node_modules/a/index.js"), project.read(TESTS)], ["installed", FAILING_TESTS]);
    }
}
