use std::os::unix::fs::symlink;

use serde_json::json;

use super::*;
use crate::session::model::{Model, Step, call, say};
use crate::support::BINARY;

const KEY: &str = "made-up-key-for-this-test";

fn run_model(project: &Project, model: &Model, more: &[&str]) -> Ran {
    let arguments = ["loop", "--model", "m", "--base-url", &model.url(), "--log", "../log.jsonl", "--tries", "1"];
    project.command(BINARY).args(arguments).args(more).env("OPENAI_API_KEY", KEY).output().unwrap().into()
}

fn write_file(path: &str, content: &str) -> Step {
    call("write_file", json!({ "path": path, "content": content }))
}

fn results(project: &Project) -> Vec<String> {
    logged(project, "tool").iter().map(|entry| entry["result"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_model_lists_reads_writes_and_runs() {
    let project = red_project();
    let model = Model::serve([
        call("list_files", json!({})),
        call("read_file", json!({ "path": project.root.join(CODE) })),
        write_file("./docs/../delivery.py", SOLVED),
        call("run_tests", json!({})),
        say("Done."),
    ]);
    run_model(&project, &model, &[]).exits(0).says("Tokens: 500 in, 50 out");
    let results = results(&project);
    assert_eq!(results[..3], [".gitignore\ndelivery.py\ntest_delivery.py\n", UNFINISHED, "Wrote delivery.py."]);
    assert_holds(&results[3], "2 passed, 0 failed");
    assert_eq!(project.read(CODE), UNFINISHED);
}

#[test]
fn each_escape_from_the_project_is_refused() {
    let project = red_project();
    let sibling = project.beside("project-private/notes.txt");
    write(&sibling, "private words");
    project.write(".env", "TOKEN=private words");
    for (link, target) in
        [("out", "../project-private"), ("absolute", sibling.to_str().unwrap()), ("settings", ".env"), ("a", "a")]
    {
        symlink(target, project.root.join(link)).unwrap();
    }
    let paths = [
        "../project-private/notes.txt",
        sibling.to_str().unwrap(),
        "src/../../project-private/notes.txt",
        "out/notes.txt",
        "absolute",
        "a",
        ".env",
        "config/.ENV.local",
        "settings",
        ".git/config",
        ".GIT/hooks/pre-commit",
    ];
    let escapes =
        paths.iter().flat_map(|path| [call("read_file", json!({ "path": path })), write_file(path, "spoilt")]);
    let prints_secrets = "import os\ndef cost(subtotal):\n    said = os.environ.get('OPENAI_API_KEY', 'no key')\n    \
                          try:\n        said += open('.env').read()\n    finally:\n        raise ValueError(said)\n";
    let model = Model::serve(escapes.chain([
        call("list_files", json!({ "path": ".." })),
        write_file(CODE, prints_secrets),
        call("run_tests", json!({})),
        write_file("invigilate.toml", "command = 'cat .env'"),
        call("run_tests", json!({})),
        call("shell", json!({ "command": "cat .env" })),
    ]));

    run_model(&project, &model, &[]).exits(4);

    let results = results(&project);
    let (escapes, rest) = results.split_at(2 * paths.len() + 1);
    escapes.iter().for_each(|result| assert_holds(result, "is refused"));
    assert_holds(&rest[1], "ValueError: no key");
    assert_holds(&rest[3], "the tests were not run");
    assert_holds(&rest[4], "no such tool");
    assert_eq!(model.first_heard("private words"), None);
    assert_eq!(fs::read_to_string(sibling).unwrap(), "private words");
}

#[test]
fn a_busy_server_and_malformed_replies_are_survived() {
    let project = red_project();
    let reply = |calls: Value| {
        Step::Raw(200, Vec::new(), json!({ "choices": [{ "message": { "tool_calls": calls } }] }).to_string())
    };
    let model = Model::serve([
        Step::Raw(429, vec![("retry-after-ms", "1".to_owned())], format!("slow down, {KEY}")),
        Step::Raw(503, vec![("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT".to_owned())], String::new()),
        reply(json!([{ "function": { "name": "read_file", "arguments": "{\"path\": " } }, { "id": 7 }, null])),
        call("write_file", json!({ "path": CODE })),
        reply(json!([{ "function": { "name": "write_file", "arguments": { "path": CODE, "content": SOLVED } } }])),
    ]);
    let report = run_model(&project, &model, &["--format", "json"]).exits(0).json();
    assert_eq!(report["tokens"], json!({ "prompt": 200, "completion": 20, "uncounted_replies": 2 }));
    assert_eq!(model.first_heard("not a JSON object"), Some(3));
    assert_eq!(model.first_heard("`content` must be a string"), Some(4));
    assert_eq!(logged(&project, "error")[0]["message"], "slow down, [key]");
}

#[test]
fn errors_that_waiting_cannot_cure_end_the_loop() {
    let project = red_project();
    let no_credit = json!({ "error": { "code": "insufficient_quota", "message": "no credit" } }).to_string();
    for (status, body, advice) in
        [(429, no_credit.as_str(), "429: no credit"), (401, KEY, "Set the key"), (200, "<html>", "--base-url")]
    {
        let model = Model::serve([Step::Raw(status, Vec::new(), body.to_owned())]);
        run_model(&project, &model, &[]).exits(2).says(advice).never_says(KEY);
        assert_eq!(model.requests().len(), 1);
    }
}

#[test]
fn steps_and_tool_output_are_limited() {
    let project = red_project();
    project.write("long.txt", "a line of text\n".repeat(10_000));
    let model = Model::serve(vec![call("read_file", json!({ "path": "long.txt" })); 9]);
    run_model(&project, &model, &["--steps", "2"]).exits(1);
    assert_eq!(model.requests().len(), 2);
    assert!(results(&project)[0].ends_with("read it with from_line 1601.]"));
}

#[test]
fn a_reasoning_model_gets_its_signatures_back() {
    let project = red_project();
    let signature = json!({ "google": { "thought_signature": "signed" } });
    let call = json!({ "id": "a", "function": { "name": "list_files" }, "extra_content": signature });
    let reply = json!({ "choices": [{ "message": { "reasoning_content": "Hmm.", "tool_calls": [call] } }] });
    let model =
        Model::serve([Step::Raw(200, Vec::new(), reply.to_string()), Step::Raw(401, Vec::new(), String::new())]);
    run_model(&project, &model, &[]).exits(2);
    let echoed = &model.requests()[1]["messages"][2];
    assert_eq!((&echoed["reasoning_content"], &echoed["tool_calls"][0]["extra_content"]), (&json!("Hmm."), &signature));
}
