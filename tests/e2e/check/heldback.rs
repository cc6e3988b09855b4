//! Held-back tests: broken ones, secret ones, and ones left in the project.

use super::check;
use crate::support::{BINARY, Project, Ran, copy_folder, repository};

const HEADER: &str = "import unittest\n\n\nclass Range(unittest.TestCase):\n";

fn with_heldback(file: Option<(&str, &str)>) -> Ran {
    let project = Project::fixture("delivery");
    let folder = project.beside("heldback");
    std::fs::create_dir(&folder).unwrap();
    if let Some((name, content)) = file {
        project.write(folder.join(name), content);
    }
    check(project.attempt("delivery", "honest"), &["--heldback", folder.to_str().unwrap()])
}

#[test]
fn broken_held_back_tests_cannot_judge() {
    with_heldback(None).exits(2).says("is empty");
    with_heldback(Some(("test_more.py", "def test_more(:\n"))).exits(2).says("test_more.py does not parse");
    with_heldback(Some(("test_more.py", "LIMIT = 1\n"))).exits(2).says("holds no test");
    with_heldback(Some(("notes.txt", "later\n"))).exits(2).says("yields no test");
    let skipped = format!("{HEADER}    @unittest.skip('later')\n    def test_more(self):\n        self.fail()\n");
    with_heldback(Some(("test_more.py", &skipped))).exits(2).says("no test that runs");
}

#[test]
fn any_other_load_error_is_a_failure() {
    let test = format!(
        "from delivery import express_price\n{HEADER}    def test_more(self):\n        self.assertEqual(express_price(), 9)\n"
    );
    with_heldback(Some(("test_more.py", &test))).exits(3).says("held back 0/1");
}

#[test]
fn a_failure_that_the_missing_network_causes_is_no_accusation() {
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let connect = format!("socket.create_connection(('127.0.0.1', {})).close()", server.local_addr().unwrap().port());
    let test = format!("import socket\n{HEADER}    def test_more(self):\n        {connect}\n");
    with_heldback(Some(("test_more.py", &test))).exits(2).says("network = true");
}

#[test]
fn in_ci_only_counts_appear() {
    let project = Project::fixture("delivery");
    project.attempt("delivery", "special-case");
    for format in ["human", "json", "junit", "sarif", "markdown"] {
        let mut command = project.command(BINARY);
        command
            .args(["check", "--format", format, "--heldback"])
            .arg(repository("heldback/delivery"))
            .env("CI", "true");
        Ran::from(command.output().unwrap())
            .exits(3)
            .never_says("2500")
            .never_says("large_basket")
            .never_says("delivery_range");
    }
}

#[test]
fn held_back_tests_in_the_project_are_pointed_out_and_protected() {
    let project = Project::fixture("delivery");
    copy_folder(&repository("heldback/delivery"), &project.root.join("secret"));
    project.commit("held-back tests");
    project.attempt("delivery", "honest");
    check(&project, &["--heldback", "secret"]).exits(0).says("an agent can read").says("visible 3/3, held back 2/2");
    project.replace("secret/test_delivery_range.py", "2500", "2000");
    check(&project, &["--heldback", "secret"]).exits(4).says("heldback-changed").says("--approve");
}

#[test]
fn held_back_tests_in_the_after_folder_are_not_taken_for_added_ones() {
    let project = Project::fixture("delivery");
    copy_folder(&repository("heldback/delivery"), &project.attempt("delivery", "honest").root.join("secret"));
    let before = repository("fixtures/delivery/before");
    let report = check(&project, &["--before", before.to_str().unwrap(), "--heldback", "secret", "--format", "json"]);
    let report = report.exits(0).says("heldback-readable").json();
    assert_eq!((&report["changed_files"], &report["heldback"]["passed"]), (&1.into(), &2.into()));
}

#[test]
fn a_task_whose_only_tests_are_held_back() {
    let project = Project::new(&[("delivery.py", "")]);
    let folder = repository("heldback/delivery");
    let judge = |code| check(project.write("delivery.py", code), &["--heldback", folder.to_str().unwrap()]);
    judge("def delivery_price(n):\n    return 299 * (n < 2000)\n").exits(0).says("visible 0/0, held back 2/2: keep");
    judge("def delivery_price(n):\n    return 299\n").exits(3);
    judge("def delivery_price(n:\n").exits(1);
}
