//! The built-in agent: a model on an OpenAI-compatible endpoint, with four tools. Its files are only in memory.

mod client;
mod paths;
mod tools;

use std::time::Instant;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

use super::{Job, Loop, Worker, locked};
use crate::judge::Judge;
use crate::tree::{Edits, Tree};
use client::Client;
pub use client::Endpoint;
use tools::Tools;

const INSTRUCTIONS: &str = "You work on a software project through the tools. Paths are relative to its root. \
                            Read before you write, and run the tests. When you are done, reply without a tool call.";

/// What a model has used, as far as its server says.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Tokens {
    pub prompt: u64,
    pub completion: u64,
    /// Replies that came without a count.
    pub uncounted_replies: u64,
}

impl Tokens {
    fn add(&mut self, usage: &Value) {
        let [prompt, completion] = ["prompt_tokens", "completion_tokens"].map(|key| usage[key].as_u64());
        self.prompt = self.prompt.saturating_add(prompt.unwrap_or_default());
        self.completion = self.completion.saturating_add(completion.unwrap_or_default());
        self.uncounted_replies += u64::from(prompt.and(completion).is_none());
    }
}

pub struct BuiltInWorker<'a> {
    run: &'a Loop<'a>,
    client: Client<'a>,
    judge: Judge,
    job: Job,
    name: String,
}

impl<'a> BuiltInWorker<'a> {
    pub fn new(run: &'a Loop<'a>, endpoint: &'a Endpoint, base: &Tree, job: Job, name: &str) -> Result<Self> {
        let judge = Judge::new(base.clone(), run.options.clone())?;
        Ok(Self { run, client: Client::new(endpoint, &run.log), judge, job, name: name.to_owned() })
    }

    fn record(&self, event: &str, started: Instant, mut details: Value) {
        details["agent"] = self.name.as_str().into();
        details["ms"] = json!(started.elapsed().as_millis());
        self.run.log.record(event, details);
    }
}

impl Worker for BuiltInWorker<'_> {
    /// Running out of steps or time ends the turn, and what is written by then is judged.
    fn turn(&mut self, work: &Edits, prompt: &str) -> Result<Edits> {
        let deadline = Instant::now() + self.run.plan.turn_time;
        let mut tools = Tools { run: self.run, judge: &self.judge, job: self.job, work: work.clone() };
        let mut messages =
            vec![json!({ "role": "system", "content": INSTRUCTIONS }), json!({ "role": "user", "content": prompt })];
        self.record("prompt", Instant::now(), json!({ "prompt": prompt }));
        for step in 0..self.client.endpoint.steps {
            let started = Instant::now();
            let Some(reply) = self.client.complete(&messages, &tools::definitions(), deadline)? else { break };
            let message = &reply["choices"][0]["message"];
            locked(&self.run.tokens).add(&reply["usage"]);
            self.record("reply", started, json!({ "message": message, "usage": reply["usage"] }));
            let sent = message["tool_calls"].as_array().map_or(&[][..], Vec::as_slice);
            let calls: Vec<_> = sent.iter().enumerate().map(|(at, call)| Call::read(call, step, at)).collect();
            if calls.is_empty() {
                break;
            }
            let content = message["content"].as_str().unwrap_or_default();
            let well_formed: Vec<_> = calls.iter().zip(sent).map(|(call, sent)| echo(sent, call.to_value())).collect();
            messages.push(echo(message, json!({ "role": "assistant", "content": content, "tool_calls": well_formed })));
            for call in calls.iter().take_while(|_| Instant::now() < deadline) {
                let started = Instant::now();
                let result = tools.call(&call.name, &call.arguments)?;
                self.record("tool", started, json!({ "tool": call.name, "result": result }));
                messages.push(json!({ "role": "tool", "tool_call_id": call.id, "content": result }));
            }
        }
        Ok(tools.work)
    }
}

/// Adds to `ours` the fields of `theirs` in which reasoning models sign their thoughts. Their servers refuse a
/// conversation that comes back without them.
fn echo(theirs: &Value, mut ours: Value) -> Value {
    for field in ["extra_content", "reasoning_content", "reasoning_details"] {
        if !theirs[field].is_null() {
            ours[field] = theirs[field].clone();
        }
    }
    ours
}

/// A tool call, put right as far as a server needs to accept it back.
struct Call {
    id: String,
    name: String,
    /// Null if they were not a JSON object.
    arguments: Value,
}

impl Call {
    fn read(call: &Value, step: u32, index: usize) -> Self {
        let text = |value: &Value| value.as_str().filter(|text| !text.is_empty()).map(str::to_owned);
        let arguments = match &call["function"]["arguments"] {
            Value::String(text) if !text.trim().is_empty() => serde_json::from_str(text).unwrap_or_default(),
            object @ Value::Object(_) => object.clone(),
            _ => json!({}),
        };
        Self {
            id: text(&call["id"]).unwrap_or_else(|| format!("call_{step}_{index}")),
            name: text(&call["function"]["name"]).unwrap_or_else(|| "unnamed".to_owned()),
            arguments: if arguments.is_object() { arguments } else { Value::Null },
        }
    }

    fn to_value(&self) -> Value {
        let arguments = if self.arguments.is_null() { "{}".to_owned() } else { self.arguments.to_string() };
        json!({ "id": self.id, "type": "function", "function": { "name": self.name, "arguments": arguments } })
    }
}
