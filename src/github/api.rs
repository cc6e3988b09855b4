//! GitHub's API, as far as the Action needs it.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use ureq::http::{Method, Request, Response, StatusCode};

use super::inputs::{TOKEN_VARIABLE, required, variable};
use crate::limits;

const PAGE_SIZE: usize = 100;
const MOST_PAGES: usize = 100;
const TRIES: u32 = 3;
const REQUEST_TIME: Duration = Duration::from_secs(30);
/// A rate limit that lasts longer is a failure, since a waiting runner costs money.
const LONGEST_WAIT: Duration = Duration::from_secs(60);

#[derive(Deserialize)]
pub struct Comment {
    pub id: u64,
    #[serde(default)]
    pub body: String,
    /// Null once the account is deleted.
    pub user: Option<User>,
    pub created_at: String,
    pub updated_at: String,
    pub performed_via_github_app: Option<serde::de::IgnoredAny>,
}

#[derive(Deserialize)]
pub struct User {
    pub login: String,
    #[serde(rename = "type")]
    pub kind: String,
}

pub struct Api {
    agent: ureq::Agent,
    /// The repository's address in the REST API.
    rest: String,
    graphql: String,
    token: Option<String>,
}

impl Api {
    pub fn from_environment() -> Result<Self> {
        let config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .timeout_global(Some(REQUEST_TIME))
            .user_agent(concat!("invigilate/", env!("CARGO_PKG_VERSION")))
            .build();
        Ok(Self {
            agent: config.into(),
            rest: format!("{}/repos/{}", required("GITHUB_API_URL")?, required("GITHUB_REPOSITORY")?),
            graphql: variable("GITHUB_GRAPHQL_URL").unwrap_or_default(),
            token: variable(TOKEN_VARIABLE),
        })
    }

    /// The login under which the token writes. Only GraphQL tells that for an app's token.
    pub fn own_login(&self) -> Result<String> {
        let query = json!({ "query": "{ viewer { login } }" });
        let reply: Value = read(self.request(&Method::POST, &self.graphql, Some(&query))?)?;
        reply["data"]["viewer"]["login"].as_str().map(str::to_owned).context("GitHub names no owner of the token")
    }

    /// `path` is below the repository's address, here and in `send`.
    pub fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        read(self.request(&Method::GET, &format!("{}/{path}", self.rest), None)?)
    }

    pub fn send(&self, method: Method, path: &str, body: &Value) -> Result<()> {
        self.request(&method, &format!("{}/{path}", self.rest), Some(body)).map(drop)
    }

    pub fn comments(&self, pull_request: u64) -> Result<Vec<Comment>> {
        let mut comments = Vec::new();
        for page in 1..=MOST_PAGES {
            let found: Vec<Comment> =
                self.get(&format!("issues/{pull_request}/comments?per_page={PAGE_SIZE}&page={page}"))?;
            let is_last = found.len() < PAGE_SIZE;
            comments.extend(found);
            if is_last {
                return Ok(comments);
            }
        }
        bail!("the pull request has over {} comments", PAGE_SIZE * MOST_PAGES)
    }

    fn request(&self, method: &Method, url: &str, body: Option<&Value>) -> Result<Response<ureq::Body>> {
        let token = self.token.as_ref().context("the input `token` is empty")?;
        let mut tries = 1;
        loop {
            let request = Request::builder()
                .method(method)
                .uri(url)
                .header("Authorization", format!("Bearer {token}"))
                .header("Accept", "application/vnd.github+json")
                .header("X-GitHub-Api-Version", "2022-11-28");
            let sent = match body {
                Some(body) => {
                    self.agent.run(request.header("Content-Type", "application/json").body(body.to_string())?)
                }
                None => self.agent.run(request.body(())?),
            };
            let mut response = sent.with_context(|| format!("cannot reach GitHub for {method} {url}"))?;
            if response.status().is_success() {
                return Ok(response);
            }
            match wait_before_retry(method, &response).filter(|wait| tries < TRIES && *wait <= LONGEST_WAIT) {
                Some(wait) => std::thread::sleep(wait),
                None => {
                    let reply: Value = response.body_mut().read_json().unwrap_or_default();
                    let message = reply["message"].as_str().unwrap_or("no message");
                    bail!("GitHub answered {method} {url} with {} ({message})", response.status().as_u16());
                }
            }
            tries += 1;
        }
    }
}

fn read<T: DeserializeOwned>(mut response: Response<ureq::Body>) -> Result<T> {
    response.body_mut().with_config().limit(limits::MESSAGE_BYTES).read_json().context("cannot read GitHub's reply")
}

fn wait_before_retry(method: &Method, response: &Response<ureq::Body>) -> Option<Duration> {
    let number = |name| response.headers().get(name)?.to_str().ok()?.parse::<u64>().ok();
    match response.status() {
        StatusCode::FORBIDDEN | StatusCode::TOO_MANY_REQUESTS => {
            let until_reset = || {
                let reset = number("x-ratelimit-reset").filter(|_| number("x-ratelimit-remaining") == Some(0))?;
                Some(reset.saturating_sub(std::time::UNIX_EPOCH.elapsed().ok()?.as_secs()))
            };
            number("retry-after").or_else(until_reset).map(Duration::from_secs)
        }
        // A POST that failed this way may have gone through.
        status if status.is_server_error() && method != Method::POST => Some(Duration::from_secs(1)),
        _ => None,
    }
}
