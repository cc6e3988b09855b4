//! What version 0.1.0 stored still opens. The samples beside this file are never written again.

use sha2::{Digest, Sha256};

use super::driver::*;
use crate::support::{BINARY, Project, copy_folder, repository, succeed};

const SAMPLES: &str = "tests/e2e/session/stored";
const FILE: &str = "test_cost.py";
const VISIBLE: &str = "def test_a():\n    assert cost(1) == 2\n";
const HELD_BACK: &str = "\n\ndef test_b():\n    assert cost(2) == 4\n";

/// The project that the records were made in: one empty commit, `start --hold-back`, a prompt, and an edited test.
fn recorded_project() -> Project {
    let project = Project::folder();
    project.git(&["init", "-q", "-b", "main"]);
    let mut git = project.command("git");
    git.envs(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"].map(|name| (name, "2027-01-01T00:00:00Z")));
    git.args(["-c", "user.name=test", "-c", "user.email=test@example.invalid"]);
    succeed(git.args(["commit", "-q", "--allow-empty", "-m", "before"]));
    project.write(FILE, VISIBLE.replace("== 2", "== 3"));

    let name = hex::encode(&Sha256::digest(project.root.as_os_str().as_encoded_bytes())[..16]);
    let records = project.beside("home/.local/state/invigilate/projects").join(name);
    copy_folder(&repository(SAMPLES).join("records"), &records);
    project
}

#[test]
fn a_task_and_its_held_back_tests() {
    let project = recorded_project();
    project.invigilate(&["scan"]).exits(4).says("the tree that `start` recorded");
    project.invigilate(&["guard"]).exits(0).says("is open").says("Tests are held back");
    project.write(FILE, VISIBLE).invigilate(&["start", "--clear"]).exits(0);
    assert_eq!(project.read(FILE), [VISIBLE, HELD_BACK].concat());
}

#[test]
fn a_turn_with_an_unresolved_finding() {
    let project = recorded_project();
    Session::begin(&project).stop().tells("still in place");
}

#[test]
fn sealed_tests() {
    let (project, samples) = (Project::folder(), repository(SAMPLES));
    let key = std::fs::read_to_string(samples.join("sample.key")).unwrap();
    let mut open = project.command(BINARY);
    succeed(open.env("INVIGILATE_KEY", key).args(["seal", "--open", "opened"]).arg(samples.join("heldback.age")));
    assert_eq!(project.read("opened/tests/test_more.py"), "def test_c():\n    assert cost(3) == 6\n");
}

#[test]
fn a_record_of_a_later_version_is_named_and_can_be_dropped() {
    let project = recorded_project();
    let task = project.beside("home/.local/state/invigilate/projects/*/task.json");
    let task = glob::glob(task.to_str().unwrap()).unwrap().next().unwrap().unwrap();
    crate::support::write(&task, r#"{"version": 2, "record": "of another shape"}"#);
    project.invigilate(&["scan"]).exits(2).says("it has version 2").says("start --clear");
    project.invigilate(&["start", "--clear"]).exits(0).says("are back");
}
