//! The one comment, and an API that fails.

use super::github::MAINTAINER;
use super::repository::{Repository, SCAN, TESTS, VISIBLE};

#[test]
fn the_comment_and_an_approval_are_found_pages_deep() {
    let repository = Repository::with_edited_test();
    let chatter = || (0..150).for_each(|_| drop(repository.github.comment("outsider", "+1")));
    chatter();
    let refused = repository.pull_request().run(&[SCAN]);
    chatter();
    repository.github.comment(MAINTAINER, &format!("/invigilate approve {}", refused.outputs["approval"]));

    repository.pull_request().run(&[SCAN]).gives("nothing-found", 0);
    assert_eq!(repository.github.state().writes, ["POST issues/7/comments", "PATCH issues/comments/150"]);
}

#[test]
fn a_copy_of_the_comment_by_someone_else_is_left_alone() {
    let repository = Repository::with_edited_test();
    let job = repository.pull_request();
    job.run(&[SCAN]);
    let report = repository.github.reports().remove(0);
    repository.github.state().comments.clear();
    repository.github.comment("agent[bot]", &report);

    job.run(&[SCAN]);
    assert_eq!(repository.github.reports(), [report]);
}

#[test]
fn an_apps_token_keeps_one_comment_too() {
    let repository = Repository::with_edited_test();
    repository.github.state().app = Some("judge[bot]");
    let job = repository.pull_request();
    job.run(&[SCAN]);
    job.run(&[SCAN]);
    assert_eq!(repository.github.state().writes, ["POST issues/7/comments"]);
}

#[test]
fn the_comment_is_updated_when_the_cause_is_gone() {
    let repository = Repository::with_edited_test();
    repository.pull_request().run(&[SCAN]);
    repository.push(TESTS, VISIBLE).pull_request().run(&[]).gives("nothing-found", 0);
    let reports = repository.github.reports();
    assert!(reports.len() == 1 && reports[0].contains("nothing found"), "{reports:?}");
}

#[test]
fn a_read_only_token_still_gives_the_verdict() {
    let repository = Repository::with_edited_test();
    repository.github.state().read_only = true;
    let ended = repository.pull_request().run(&[SCAN]).gives("tests-changed", 4);
    ended.logs("The comment was not written").sums_up("refuse: tests changed");
}

#[test]
fn a_short_rate_limit_is_waited_out_and_a_long_one_hides_nothing() {
    let repository = Repository::with_edited_test();
    repository.github.state().rate_limit = (usize::MAX, 3600);
    let ended = repository.pull_request().run(&[SCAN]).gives("tests-changed", 4);
    ended.sums_up("approvals: GitHub answered").sums_up("rate limit exceeded");

    repository.github.state().rate_limit = (2, 0);
    let ended = repository.pull_request().run(&[SCAN]).gives("tests-changed", 4);
    assert!(!ended.summary.contains("rate limit") && repository.github.reports().len() == 1);
}
