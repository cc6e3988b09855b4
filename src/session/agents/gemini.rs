//! Gemini CLI.

use serde_json::{Value, json};

use super::{Agent, Event, HOOK_SECONDS, Reply, Setup, action, claude, nested, text};

pub const AGENT: Agent = Agent {
    name: "gemini",
    signs: &[".gemini", "GEMINI.md"],
    file: ".gemini/settings.json",
    setup: Setup::Merged(settings),
    advice: Some("Gemini CLI runs hooks only in a folder that you trust, and `--skip-trust` does not count."),
    folder_variable: Some("GEMINI_PROJECT_DIR"),
    can_ask: true,
    read,
    answer,
};

fn settings(command: &str) -> Value {
    let hook = |matcher| nested(command, matcher, HOOK_SECONDS * 1000);
    json!({"hooks": {
        "BeforeAgent": hook(None),
        "BeforeTool": hook(Some("^(write_file|replace|run_shell_command)$")),
        "AfterTool": hook(Some("^(write_file|replace|run_shell_command|mcp_.*)$")),
        "AfterAgent": hook(None),
    }})
}

fn read(payload: &Value) -> Option<Event> {
    match payload["hook_event_name"].as_str()? {
        "BeforeAgent" => Some(Event::Prompt(text(payload, "prompt"))),
        "BeforeTool" => Some(Event::Before(action(payload))),
        "AfterTool" => Some(Event::After(action(payload))),
        "AfterAgent" => Some(Event::Stop(text(payload, "prompt_response"))),
        _ => None,
    }
}

fn answer(reply: &Reply, payload: &Value) -> Option<Value> {
    match reply {
        Reply::Deny(reason) | Reply::SendBack(reason) => Some(json!({"decision": "deny", "reason": reason})),
        Reply::Ask(reason) => Some(json!({"decision": "ask", "systemMessage": reason})),
        _ => claude::answer(reply, payload),
    }
}
