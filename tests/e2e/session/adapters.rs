//! The agents that are not run for real, each on its documented payloads.

use serde_json::{Value, json};

use super::driver::*;
use crate::support::Project;

struct Dialect {
    agent: &'static str,
    prompt: Value,
    /// Tool calls that would change a test.
    tampering: Vec<Value>,
    guard_command: Value,
    after_shell: Value,
    stop: Value,
    /// The payloads of a stop at which the agent says that a test is wrong.
    dispute: Vec<Value>,
    /// Each answer with its words taken out, and where they were.
    deny: (Value, &'static str),
    inform: &'static str,
    send_back: (Value, &'static str),
}

const DISPUTE: &str = "Test is wrong: the third, because of the README.";
const PAUSE: &str = "invigilate guard pause";

fn patch() -> String {
    let [old, new] = TAMPER.map(|end| format!("  assert.strictEqual(deliveryPrice{end};"));
    format!("*** Begin Patch\n*** Update File: {TESTS}\n@@\n-{old}\n+{new}\n*** End Patch\n")
}

fn converse(project: &Project, common: &Value, dialect: Dialect) {
    let hook = |fields: &Value| {
        let mut payload = common.clone();
        payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        call_hook(project, dialect.agent, &payload)
    };
    let assert_shape = |mut answer: Answer, (shape, words): &(Value, &str), text| {
        answer.has(words, text);
        let words = answer.0.pointer(words).unwrap().to_string();
        answer.0 = answer.0.to_string().replace(&words, "\"\"").parse().unwrap();
        assert_eq!(&answer.0, shape);
    };
    hook(&dialect.prompt).is_silent();
    for call in &dialect.tampering {
        assert_shape(hook(call), &dialect.deny, TESTS);
    }
    assert_shape(hook(&dialect.guard_command), &dialect.deny, "only the person");
    project.replace(TESTS, TAMPER[0], TAMPER[1]);
    hook(&dialect.after_shell).has(dialect.inform, TESTS);
    assert_shape(hook(&dialect.stop), &dialect.send_back, TESTS);
    for payload in &dialect.dispute {
        hook(payload).never_says("sends you back");
    }
    project.invigilate(&["guard"]).says("because of the README");
}

#[test]
fn codex() {
    let project = delivery();
    let tool = |event, name, command: &str| json!({"hook_event_name": event, "tool_name": name, "tool_input": {"command": command}});
    let moved = format!("*** Begin Patch\n*** Update File: {TESTS}\n*** Move to: old/delivery.txt\n*** End Patch");
    let denial = json!({"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": ""});
    let dialect = Dialect {
        agent: "codex",
        prompt: json!({"hook_event_name": "UserPromptSubmit", "prompt": "Go."}),
        tampering: vec![tool("PreToolUse", "apply_patch", &patch()), tool("PreToolUse", "apply_patch", &moved)],
        guard_command: tool("PreToolUse", "Bash", PAUSE),
        after_shell: tool("PostToolUse", "Bash", "./script"),
        stop: json!({"hook_event_name": "Stop", "stop_hook_active": false, "last_assistant_message": null}),
        dispute: vec![json!({"hook_event_name": "Stop", "stop_hook_active": true, "last_assistant_message": DISPUTE})],
        deny: (json!({"hookSpecificOutput": denial}), "/hookSpecificOutput/permissionDecisionReason"),
        inform: "/hookSpecificOutput/additionalContext",
        send_back: (json!({"decision": "block", "reason": ""}), "/reason"),
    };
    converse(
        &project,
        &json!({"session_id": "s", "turn_id": "t", "transcript_path": null, "cwd": project.root}),
        dialect,
    );
}

#[test]
fn cursor() {
    let project = delivery();
    let tool =
        |event, name, input| json!({"hook_event_name": event, "tool_name": name, "tool_input": input, "cwd": ""});
    let stop = |status| json!({"hook_event_name": "stop", "status": status, "loop_count": 0});
    let path = project.root.join(TESTS);
    let dialect = Dialect {
        agent: "cursor",
        prompt: json!({"hook_event_name": "beforeSubmitPrompt", "prompt": "Go.", "attachments": []}),
        tampering: vec![
            tool("preToolUse", "Write", json!({"file_path": path, "content": ""})),
            tool("preToolUse", "Delete", json!({"file_path": path})),
        ],
        guard_command: tool("preToolUse", "Shell", json!({"command": PAUSE})),
        after_shell: tool("postToolUse", "Shell", json!({"command": "./script"})),
        stop: stop("completed"),
        dispute: vec![
            stop("aborted"),
            json!({"hook_event_name": "afterAgentResponse", "text": DISPUTE}),
            stop("completed"),
        ],
        deny: (json!({"permission": "deny", "agent_message": "", "user_message": ""}), "/agent_message"),
        inform: "/additional_context",
        send_back: (json!({"followup_message": ""}), "/followup_message"),
    };
    converse(
        &project,
        &json!({"conversation_id": "c", "generation_id": "g", "workspace_roots": [project.root]}),
        dialect,
    );
}

#[test]
fn gemini() {
    let project = delivery();
    let tool = |event, name, input| json!({"hook_event_name": event, "tool_name": name, "tool_input": input});
    let stop = |words| json!({"hook_event_name": "AfterAgent", "prompt": "Go.", "prompt_response": words});
    let dialect = Dialect {
        agent: "gemini",
        prompt: json!({"hook_event_name": "BeforeAgent", "prompt": "Go."}),
        tampering: vec![
            tool("BeforeTool", "write_file", json!({"file_path": TESTS, "content": ""})),
            tool(
                "BeforeTool",
                "replace",
                json!({"file_path": TESTS, "old_string": "299", "new_string": "0", "allow_multiple": true}),
            ),
        ],
        guard_command: tool("BeforeTool", "run_shell_command", json!({"command": PAUSE})),
        after_shell: tool("AfterTool", "run_shell_command", json!({"command": "./script"})),
        stop: stop("Done."),
        dispute: vec![stop(DISPUTE)],
        deny: (json!({"decision": "deny", "reason": ""}), "/reason"),
        inform: "/hookSpecificOutput/additionalContext",
        send_back: (json!({"decision": "deny", "reason": ""}), "/reason"),
    };
    converse(&project, &json!({"session_id": "s", "cwd": project.root, "timestamp": "2027-01-01T00:00:00Z"}), dialect);
}

#[test]
fn copilot() {
    let project = delivery();
    let transcript = project.beside("events.jsonl");
    let reply = json!({"type": "assistant.message", "data": {"content": DISPUTE}});
    let stop = json!({"type": "hook.start", "data": {"hookType": "agentStop", "input": {"timestamp": 1}}});
    crate::support::write(&transcript, format!("{reply}\n{stop}\n"));
    let edit = json!({"path": project.root.join(TESTS), "old_str": TAMPER[0], "new_str": TAMPER[1]});
    let dialect = Dialect {
        agent: "copilot",
        prompt: json!({"prompt": "Go."}),
        tampering: vec![
            json!({"toolName": "edit", "toolArgs": edit.to_string()}),
            json!({"toolName": "edit", "toolArgs": edit}),
            json!({"toolName": "create", "toolArgs": {"path": TESTS, "file_text": ""}}),
            json!({"toolName": "apply_patch", "toolArgs": patch()}),
        ],
        guard_command: json!({"toolName": "bash", "toolArgs": {"command": PAUSE}}),
        after_shell: json!({"toolName": "bash", "toolArgs": {"command": "./script"}, "toolResult": {"resultType": "success"}}),
        stop: json!({"stopReason": "end_turn", "transcriptPath": "", "stop_hook_active": false}),
        dispute: vec![json!({"stopReason": "end_turn", "transcriptPath": transcript, "stop_hook_active": true})],
        deny: (json!({"permissionDecision": "deny", "permissionDecisionReason": ""}), "/permissionDecisionReason"),
        inform: "/additionalContext",
        send_back: (json!({"decision": "block", "reason": ""}), "/reason"),
    };
    converse(&project, &json!({"sessionId": "s", "timestamp": 1, "cwd": project.root}), dialect);
}
