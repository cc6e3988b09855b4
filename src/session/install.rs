//! `init`: adds our hooks to an agent's settings, or takes them out, and keeps their other settings and comments.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result};
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

use super::agents::{AGENTS, Agent, Setup};
use super::records::read_if_there;
use crate::store;

const PROGRAM: &str = "invigilate";

/// What is to become of one agent's file. An empty text stands for no file.
pub struct Plan {
    pub agent: &'static Agent,
    pub old: String,
    pub new: String,
}

/// The agents that the project shows signs of, or else those that are installed.
pub fn agents_in_use(root: &Path) -> Vec<&'static Agent> {
    let those = |used: &dyn Fn(&Agent) -> bool| AGENTS.into_iter().filter(|agent| used(agent)).collect::<Vec<_>>();
    let in_project = those(&|agent| agent.signs.iter().any(|sign| root.join(sign).exists()));
    if in_project.is_empty() { those(&|agent| which::which(agent.name).is_ok()) } else { in_project }
}

pub fn has_hooks(root: &Path) -> bool {
    AGENTS.into_iter().any(|agent| Plan::new(root, agent, None).is_ok_and(|removal| removal.old != removal.new))
}

/// How hooks should call this program: by name where that finds it, so that the settings can be shared.
pub fn program() -> Result<String> {
    let own = std::env::current_exe()?.canonicalize()?;
    // A package runner puts its folder on the PATH for one command only.
    let lasting = |path: &Path| !path.iter().any(|part| part == "_npx" || part == "node_modules");
    Ok(if which::which(PROGRAM).is_ok_and(|path| lasting(&path)) {
        PROGRAM.to_owned()
    } else {
        own.display().to_string()
    })
}

impl Plan {
    /// With no `program`, the hooks are taken out.
    pub fn new(root: &Path, agent: &'static Agent, program: Option<&str>) -> Result<Self> {
        let make = || -> Result<Self> {
            let old = String::from_utf8(read_if_there(&root.join(agent.file))?.unwrap_or_default())?;
            let new = match agent.setup {
                Setup::Own(text) => program.map(text).unwrap_or_default(),
                Setup::Merged(settings) => {
                    let command = |program| format!("{} hook {}", shell_words::quote(program), agent.name);
                    let text = old.trim_start_matches('\u{feff}');
                    let merged =
                        merge(text, agent, &settings(&command(program.unwrap_or(PROGRAM))), program.is_some())?;
                    if merged.is_empty() { merged } else { old[..old.len() - text.len()].to_owned() + &merged }
                }
            };
            Ok(Self { agent, old, new })
        };
        make().with_context(|| format!("nothing was changed, because {} needs mending first", agent.file))
    }

    pub fn carry_out(&self, root: &Path) -> Result<()> {
        let path = root.join(self.agent.file);
        if self.new.is_empty() && !path.is_symlink() {
            fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
            // Only empty folders go.
            let _ = path.ancestors().skip(1).take_while(|folder| *folder != root).try_for_each(fs::remove_dir);
            return Ok(());
        }
        let existing = path.canonicalize().ok();
        store::write(
            existing.as_ref().unwrap_or(&path),
            if self.new.is_empty() { b"{}\n" } else { self.new.as_bytes() },
        )?;
        if existing.is_none() {
            fs::set_permissions(&path, fs::Permissions::from_mode(0o644))?;
        }
        Ok(())
    }
}

fn merge(text: &str, agent: &Agent, settings: &Value, wanted: bool) -> Result<String> {
    if !wanted && !text.contains(&format!(" hook {}", agent.name)) {
        return Ok(text.to_owned());
    }
    let document = CstRootNode::parse(if text.trim().is_empty() { "{}\n" } else { text }, &Default::default())?;
    let top = document.object_value_or_create().context("it does not hold a JSON object")?;
    let others = || settings.as_object().into_iter().flatten().filter(|(key, _)| *key != "hooks");
    for (key, value) in others().filter(|(key, _)| wanted && top.get(key).is_none()) {
        top.append(key, input(value));
    }
    let hooks = top.object_value_or_create("hooks").context("`hooks` is not an object")?;
    for (event, entries) in settings["hooks"].as_object().into_iter().flatten() {
        set_entry(&hooks, event, agent, wanted.then_some(&entries[0]))?;
    }
    if hooks.properties().is_empty() {
        top.get("hooks").into_iter().for_each(|hooks| hooks.remove());
    }
    let merged = document.to_string();
    let only_ours = top.properties().len() == others().filter(|(key, _)| top.get(key).is_some()).count();
    Ok(if only_ours && !merged.contains('/') { String::new() } else { merged })
}

/// Leaves `wanted` as our only entry for the event.
fn set_entry(hooks: &CstObject, event: &str, agent: &Agent, mut wanted: Option<&Value>) -> Result<()> {
    let entries = hooks.array_value_or_create(event).with_context(|| format!("`hooks.{event}` is not a list"))?;
    for entry in entries.elements() {
        if wanted.is_some() && entry.to_serde_value().as_ref() == wanted {
            wanted = None;
        } else {
            remove_ours(entry, agent);
        }
    }
    if let Some(wanted) = wanted {
        entries.append(input(wanted));
    }
    if entries.elements().is_empty() {
        hooks.get(event).into_iter().for_each(|event| event.remove());
    }
    Ok(())
}

/// A person may have put hooks of their own in a group with ours.
fn remove_ours(entry: CstNode, agent: &Agent) {
    let is_ours = |hook: &CstNode| {
        let hook = hook.to_serde_value().unwrap_or_default();
        let words = super::event::field(&hook, &["command", "bash"]).and_then(|text| shell_words::split(text).ok());
        matches!(words.as_deref(), Some([program, hook, name, ..]) if program.contains(PROGRAM) && hook == "hook" && name == agent.name)
    };
    let group = entry.as_object().and_then(|entry| entry.array_value("hooks")).map(|hooks| hooks.elements());
    match group {
        Some(hooks) if hooks.is_empty() || !hooks.iter().all(is_ours) => {
            hooks.into_iter().filter(is_ours).for_each(CstNode::remove)
        }
        None if !is_ours(&entry) => {}
        _ => entry.remove(),
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}
