//! What is known of the agents that `loop` can run by name.

use std::path::PathBuf;

/// How each works unattended. Those that read no stdin get the prompt as an argument.
const COMMANDS: &[(&str, &str)] = &[
    (
        "aider",
        "aider --yes-always --no-auto-commits --no-gitignore --no-check-update --chat-history-file /dev/null \
         --input-history-file /dev/null --message \"$(cat)\"; ended=$?; rm -rf .aider.tags.cache.*; exit $ended",
    ),
    ("claude", "claude -p --permission-mode acceptEdits --no-session-persistence"),
    ("codex", "codex exec --sandbox workspace-write --ephemeral -"),
    ("copilot", r#"copilot -p "$(cat)" --allow-all-tools"#),
    ("cursor", r#"agent -p --force --trust "$(cat)""#),
    ("gemini", r#"gemini -p "$(cat)" --approval-mode=yolo --skip-trust"#),
    ("opencode", "OPENCODE_DB=:memory: opencode run --auto"),
];

/// Where they keep what they have read and written, from the home folder.
const TRANSCRIPTS: &[&str] = &[
    ".claude/file-history",
    ".claude/projects",
    ".codex/sessions",
    ".copilot/session-state",
    ".cursor/chats",
    ".cursor/projects",
    ".gemini/tmp",
    ".local/share/opencode/log",
    ".local/share/opencode/snapshot",
];

/// The shell script for a preset's name, or else `command` itself.
pub fn script(command: &str) -> &str {
    COMMANDS.iter().find(|(name, _)| *name == command).map_or(command, |(_, script)| script)
}

pub fn transcript_folders() -> Vec<PathBuf> {
    std::env::home_dir().iter().flat_map(|home| TRANSCRIPTS.iter().map(|folder| home.join(folder))).collect()
}
