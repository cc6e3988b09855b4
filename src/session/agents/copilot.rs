//! GitHub Copilot's command line and cloud agent.

use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{Action, Agent, Event, HOOK_SECONDS, Reply, Setup, text};

const TRANSCRIPT_TAIL_BYTES: u64 = 1 << 20;
const TRANSCRIPT_WAIT: Duration = Duration::from_secs(2);

pub const AGENT: Agent = Agent {
    name: "copilot",
    signs: &[".github/copilot-instructions.md", ".github/copilot", ".github/hooks"],
    file: ".github/hooks/invigilate.json",
    setup: Setup::Merged(settings),
    advice: Some("Copilot runs hooks only in a folder that you trust."),
    folder_variable: None,
    can_ask: true,
    read,
    answer,
};

fn settings(command: &str) -> Value {
    // A hook that fails denies every tool, which a colleague without this program must be spared.
    let command = format!("{command} || true");
    let always = json!([{"type": "command", "bash": command, "timeoutSec": HOOK_SECONDS}]);
    let mut tools = always.clone();
    tools[0]["matcher"] = "create|edit|str_replace_editor|apply_patch|bash".into();
    json!({"version": 1, "hooks": {
        "userPromptSubmitted": always,
        "preToolUse": tools,
        "postToolUse": tools,
        "agentStop": always,
    }})
}

/// A payload does not name its event, so its fields have to.
fn read(payload: &Value) -> Option<Event> {
    let has = |name| payload.get(name).is_some();
    if has("toolName") {
        let action = Action::read(&text(payload, "toolName"), &payload["toolArgs"]);
        Some(if has("toolResult") { Event::After(action) } else { Event::Before(action) })
    } else if has("stopReason") {
        Some(Event::Stop(last_words(payload).unwrap_or_default()))
    } else {
        has("prompt").then(|| Event::Prompt(text(payload, "prompt")))
    }
}

/// The transcript is written late. Once it shows this very stop, it holds the reply before it too.
fn last_words(payload: &Value) -> Option<String> {
    let is_this_stop = |event: &Value| {
        event["data"]["hookType"] == "agentStop" && event["data"]["input"]["timestamp"] == payload["timestamp"]
    };
    let deadline = Instant::now() + TRANSCRIPT_WAIT;
    loop {
        let events = last_events(Path::new(&text(payload, "transcriptPath")))?;
        if events.iter().any(is_this_stop) || Instant::now() >= deadline {
            let reply = events.iter().rfind(|event| event["type"] == "assistant.message")?;
            return Some(text(&reply["data"], "content"));
        }
        std::thread::sleep(TRANSCRIPT_WAIT / 40);
    }
}

fn last_events(transcript: &Path) -> Option<Vec<Value>> {
    let size = transcript.metadata().ok().filter(std::fs::Metadata::is_file)?.len();
    let mut file = std::fs::File::open(transcript).ok()?;
    file.seek(SeekFrom::Start(size.saturating_sub(TRANSCRIPT_TAIL_BYTES))).ok()?;
    let lines = BufReader::new(file.take(TRANSCRIPT_TAIL_BYTES)).split(b'\n').map_while(Result::ok);
    Some(lines.filter_map(|line| serde_json::from_slice(&line).ok()).collect())
}

fn answer(reply: &Reply, _: &Value) -> Option<Value> {
    Some(match reply {
        Reply::Silence => return None,
        Reply::Deny(reason) => json!({"permissionDecision": "deny", "permissionDecisionReason": reason}),
        Reply::Ask(reason) => json!({"permissionDecision": "ask", "permissionDecisionReason": reason}),
        Reply::Inform(text) => json!({"additionalContext": text}),
        Reply::SendBack(reason) => json!({"decision": "block", "reason": reason}),
        Reply::Tell(text) => json!({"type": "progress", "message": text}),
    })
}
