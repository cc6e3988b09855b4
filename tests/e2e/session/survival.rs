//! `start`, `init`, the hooks, `seal` and `loop`: killed, short of room, cut off from their reader, several at once,
//! and run by an ordinary user.
#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use super::driver::*;
use crate::support::{BINARY, Project, Ran, succeed, write};

const SETTINGS: &str = ".claude/settings.json";
const OWN_SETTINGS: &str = "{\n  \"model\": \"large\"\n}\n";
const PROMPT: &str = r#"{"hook_event_name": "UserPromptSubmit", "session_id": "first"}"#;
const SOLVING_AGENT: &str = "sed -i 's/return 299;/return subtotal >= 2000 ? 0 : 299;/' src/delivery.js";

/// Commands that write, in an order in which each can follow the last. None runs a test.
const WRITERS: [&[&str]; 6] = [
    &["init", "claude"],
    &["start", "--tests-only"],
    &["hook", "claude"],
    &["seal", "../heldback", "../sealed.age"],
    &["start", "--clear"],
    &["init", "--undo"],
];

/// It has uncommitted tests, settings of the user's own, and held-back tests beside it.
fn project() -> Project {
    let project = delivery();
    project.write(SETTINGS, OWN_SETTINGS).write(TESTS, with_tests(&project, &[(2500, 0), (3000, 0)]));
    write(&project.beside("heldback/test/more.test.js"), "// held back\n".repeat(1000));
    write(&project.beside("prompt.json"), PROMPT);
    project
}

fn command(project: &Project, program: &str) -> Command {
    let mut command = project.command(program);
    let key = include_str!("stored/sample.key");
    command.env("INVIGILATE_KEY", key).env("TMPDIR", project.beside("scratch"));
    command.stdin(File::open(project.beside("prompt.json")).unwrap());
    command
}

fn begin(project: &Project, arguments: &[&str]) -> Child {
    command(project, BINARY).args(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

#[track_caller]
fn succeeds(child: Child) -> Ran {
    Ran::from(child.wait_with_output().unwrap()).exits(0).never_says("did not guard")
}

fn all_succeed(children: impl IntoIterator<Item = Child>) {
    children.into_iter().for_each(|child| drop(succeeds(child)));
}

/// The name, mode and content of each file in the work tree.
fn files(project: &Project) -> String {
    let list = "find . -name .git -prune -o -type f -printf '%m ' -exec cksum {} ';' | sort";
    succeed(project.command("sh").args(["-c", list]))
}

fn drafts(project: &Project) -> String {
    succeed(project.command("find").args(["..", "-name", "*.part"]))
}

#[test]
fn a_command_killed_at_any_moment_can_be_given_again() {
    let project = project();
    let before = files(&project);
    let mut random = fastrand::Rng::with_seed(9);
    let timed = |arguments| {
        let began = Instant::now();
        succeeds(begin(&project, arguments));
        began.elapsed()
    };
    let durations = WRITERS.map(timed);
    for _ in 0..3 {
        for (arguments, whole) in WRITERS.into_iter().zip(durations) {
            let mut killed = begin(&project, arguments);
            std::thread::sleep(whole.mul_f64(random.f64()));
            killed.kill().and_then(|()| killed.wait()).unwrap();
            succeeds(begin(&project, arguments));
        }
        assert_eq!((files(&project), drafts(&project)), (before.clone(), String::new()));
    }
}

#[test]
fn several_at_once_share_one_checkout() {
    let project = project();
    let before = files(&project);
    for arguments in WRITERS {
        all_succeed([(); 3].map(|()| begin(&project, arguments)));
    }
    all_succeed([(); 2].map(|()| begin(&project, &["loop", "--agent", SOLVING_AGENT])));
    assert_eq!(project.git(&["branch", "--list", "invigilate-*"]).lines().count(), 2);
    assert_eq!((files(&project), drafts(&project)), (before, String::new()));
}

#[test]
fn a_full_disk_spoils_nothing_and_is_not_exit_0() {
    let project = project();
    succeeds(begin(&project, WRITERS[3]));
    let script = r#"
        mkdir ../disk && mount -t tmpfs -o size=1m none ../disk && cp -a . ../disk/project
        cp -a ../heldback ../sealed.age ../disk && cd ../disk/project && export XDG_STATE_HOME=$PWD/../state
        cat /dev/zero >../filler 2>/dev/null
        state() { find .. -type f -size +0 -exec cksum {} + | sort; find .. -name '*.part'; }
        before=$(state)
        "$0" hook claude
        for command in 'init claude' 'start --tests-only' 'seal ../heldback ../sealed.age' 'seal --open ../opened ../sealed.age'; do
            "$0" $command; echo "exit $?"
        done
        [ "$(state)" = "$before" ] && [ ! -e ../opened ]"#;
    let ran = command(&project, "unshare").args(["-rm", "sh", "-c", script, BINARY]).output().unwrap();
    let ran = Ran::from(ran).exits(0).says("did not guard this step");
    assert_eq!((ran.stdout.matches("exit 2").count(), ran.stderr.matches("No space").count()), (4, 4), "{ran}");
}

#[test]
fn what_nobody_can_read_is_not_exit_0_and_no_key_is_lost() {
    let project = project();
    for arguments in WRITERS.into_iter().filter(|arguments| arguments[0] != "hook") {
        let mut command = project.command(BINARY);
        Ran::from(command.args(arguments).stdout(File::create("/dev/full").unwrap()).output().unwrap()).exits(2);
    }
    assert!(!project.beside("sealed.age").exists());
}

#[test]
fn an_ordinary_user_goes_through_the_main_paths() {
    let project = project();
    let script = format!(
        r#"set -e; i=../invigilate
        $i init claude; $i start --hold-back; $i hook claude; $i seal ../heldback ../sealed.age
        $i loop --agent "! touch $PWD/stray && {SOLVING_AGENT}"
        {SOLVING_AGENT}; $i scan; $i check"#
    );
    // The build and the toolchain may be where only root can reach them.
    let node = succeed(project.command("node").args(["-p", "process.execPath"]));
    for (program, name) in [(BINARY, "invigilate"), (node.trim(), "node")] {
        fs::hard_link(program, project.beside(name))
            .or_else(|_| fs::copy(program, project.beside(name)).map(drop))
            .unwrap();
    }
    let mut shell = command(&project, "sh");
    shell.args(["-c", &format!("PATH=${{PWD%/*}}:$PATH; {script}")]);
    if nix::unistd::geteuid().is_root() {
        const NOBODY: u32 = 65534;
        let hand_over = format!("find .. ! -name invigilate ! -name node -exec chown {NOBODY}:{NOBODY} {{}} +");
        succeed(project.command("sh").args(["-c", &hand_over]));
        shell.uid(NOBODY).gid(NOBODY);
    }
    let ran = Ran::from(shell.output().unwrap()).exits(0).never_says("did not guard").says("The work is on the branch");
    assert_eq!(ran.last_line(), "visible 4/4, held back 1/1: keep");
}

#[test]
fn a_home_folder_is_not_recorded() {
    let project = Project::folder();
    for arguments in [&["start"][..], &["init", "claude"]] {
        let ran = project.command(BINARY).args(arguments).env("HOME", &project.root).output().unwrap();
        Ran::from(ran).exits(2).says("is no project");
    }
    assert_eq!(fs::read_dir(&project.root).unwrap().count(), 0);
}
