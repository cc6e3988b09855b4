//! Chat completions, with the retries that a server asks for.

use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use ureq::http::{HeaderMap, Response};

use crate::agent::log::Log;
use crate::agent::{prompts, wait};
use crate::limits::MESSAGE_BYTES;

const RETRIES: u32 = 5;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
/// A shorter key is a placeholder for a local server, and blanking it out would garble the model's words.
const SHORTEST_KEY: usize = 12;

pub struct Endpoint {
    pub base_url: String,
    pub model: String,
    pub key: Option<String>,
    /// The most replies in one turn.
    pub steps: u32,
}

pub struct Client<'a> {
    pub endpoint: &'a Endpoint,
    http: ureq::Agent,
    log: &'a Log,
}

impl<'a> Client<'a> {
    pub fn new(endpoint: &'a Endpoint, log: &'a Log) -> Self {
        let http = ureq::Agent::config_builder().http_status_as_error(false).max_redirects(0).build().into();
        Self { endpoint, http, log }
    }

    /// The server's reply, or `None` if the turn is over: its time has run out, or the conversation has grown too long.
    pub fn complete(&self, messages: &[Value], tools: &Value, deadline: Instant) -> Result<Option<Value>> {
        let request = json!({ "model": self.endpoint.model, "messages": messages, "tools": tools });
        let has_begun = messages.iter().any(|message| message["role"] == "assistant");
        let mut retries = 0;
        loop {
            let response = match self.post(&request, deadline)? {
                None => return Ok(None),
                Some(Ok(response)) => response,
                // The address is right, since the server has answered before.
                Some(Err(error)) if has_begun && retries < RETRIES => {
                    self.log.record("error", json!({ "status": null, "message": error.to_string() }));
                    wait::until(deadline, move || std::thread::sleep(backing_off(retries)))?;
                    retries += 1;
                    continue;
                }
                Some(Err(error)) => return Err(error).context("cannot reach the model's server; check --base-url"),
            };
            let (status, text) = (response.status().as_u16(), self.without_key(response.body()));
            let body: Value = serde_json::from_str(&text).unwrap_or_default();
            let said = prompts::shortened(body["error"]["message"].as_str().unwrap_or(&text), 500);
            if response.status().is_success() {
                let is_completion = body["choices"][0]["message"].is_object();
                ensure!(is_completion, "the server's reply is no chat completion; check --base-url: {said}");
                return Ok(Some(body));
            }
            self.log.record("error", json!({ "status": status, "message": said }));
            if status == 400 && has_begun && text.contains("context") {
                return Ok(None);
            }
            let pause = pause(response.headers(), retries);
            let may_pass = match header(response.headers(), "x-should-retry") {
                Some(advice) => advice == "true",
                None => matches!(status, 408 | 409 | 429 | 500..) && !text.contains("insufficient_quota"),
            };
            if !may_pass || retries == RETRIES || pause > deadline.saturating_duration_since(Instant::now()) {
                bail!("the model's server answered {status}: {said}{}", advice(status));
            }
            wait::until(deadline, move || std::thread::sleep(pause))?;
            retries += 1;
        }
    }

    fn post(&self, body: &Value, deadline: Instant) -> Result<Option<Result<Response<String>, ureq::Error>>> {
        let mut request = self.http.post(format!("{}/chat/completions", self.endpoint.base_url.trim_end_matches('/')));
        if let Some(key) = &self.endpoint.key {
            request = request.header("authorization", format!("Bearer {key}"));
        }
        let body = body.to_string();
        let exchange = move || {
            let (head, mut body) = request.content_type("application/json").send(body)?.into_parts();
            body.with_config()
                .limit(MESSAGE_BYTES)
                .lossy_utf8(true)
                .read_to_string()
                .map(|text| Response::from_parts(head, text))
        };
        wait::until(deadline, exchange)
    }

    /// Some servers quote the key in an error.
    fn without_key(&self, text: &str) -> String {
        let key = self.endpoint.key.as_ref().filter(|key| key.len() >= SHORTEST_KEY);
        key.map_or_else(|| text.to_owned(), |key| text.replace(key, "[key]"))
    }
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok().map(str::trim)
}

/// As long as the server asks, else twice as long each time.
fn pause(headers: &HeaderMap, retries: u32) -> Duration {
    let number = |name, per_second: f64| {
        Duration::try_from_secs_f64(header(headers, name)?.parse::<f64>().ok()? / per_second).ok()
    };
    let date = || {
        let date = httpdate::parse_http_date(header(headers, "retry-after")?).ok()?;
        Some(date.duration_since(SystemTime::now()).unwrap_or_default())
    };
    let asked = number("retry-after-ms", 1000.0).or_else(|| number("retry-after", 1.0)).or_else(date);
    asked.unwrap_or_else(|| backing_off(retries))
}

fn backing_off(retries: u32) -> Duration {
    (FIRST_PAUSE * 2_u32.pow(retries)).mul_f64(1.0 - fastrand::f64() / 4.0)
}

fn advice(status: u16) -> &'static str {
    match status {
        401 | 403 => "\nSet the key in INVIGILATE_API_KEY or OPENAI_API_KEY.",
        300..=399 | 404 => "\nCheck --model, and --base-url, which usually ends in /v1.",
        _ => "",
    }
}
