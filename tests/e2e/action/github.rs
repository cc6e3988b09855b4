//! A stand-in for GitHub: the REST API, release downloads, and git over HTTP for a private repository.

use std::collections::HashMap;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};
use tiny_http::{Header, Request, Response, Server};

pub const TOKEN: &str = "ghs_standin";
/// `x-access-token:TOKEN` in base 64.
pub const BASIC_TOKEN: &str = "eC1hY2Nlc3MtdG9rZW46Z2hzX3N0YW5kaW4=";
pub const WORKFLOW_BOT: &str = "github-actions[bot]";
pub const MAINTAINER: &str = "maintainer";

type Reply = Response<Cursor<Vec<u8>>>;

#[derive(Default)]
pub struct State {
    pub comments: Vec<Value>,
    pub read_only: bool,
    /// Whose token it is, if not the workflow's.
    pub app: Option<&'static str>,
    /// How many more calls meet a rate limit, and the seconds that it says to wait.
    pub rate_limit: (usize, u64),
    /// Release files by name.
    pub release: HashMap<String, Vec<u8>>,
    /// The pull request's head.
    pub head: String,
    /// The method and path of each call that changed something.
    pub writes: Vec<String>,
}

pub struct GitHub {
    pub url: String,
    state: Arc<Mutex<State>>,
    server: Arc<Server>,
}

impl GitHub {
    pub fn serve(repository: &Path) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let github = Self { url: format!("http://{}", server.server_addr()), state: Arc::default(), server };
        let (server, state, repository) = (github.server.clone(), github.state.clone(), repository.to_owned());
        std::thread::spawn(move || {
            for mut request in server.incoming_requests() {
                let reply = answer(&mut request, &mut state.lock().unwrap(), &repository);
                let _ = request.respond(reply);
            }
        });
        github
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn comment(&self, login: &str, body: &str) -> Value {
        self.state().add_comment(login, body)
    }

    /// The bodies of the Action's own comments.
    pub fn reports(&self) -> Vec<String> {
        let state = self.state();
        let own = state.comments.iter().filter(|comment| comment["user"]["login"] == WORKFLOW_BOT);
        own.map(|comment| comment["body"].as_str().unwrap().to_owned()).collect()
    }
}

impl Drop for GitHub {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

impl State {
    fn author(&self) -> &'static str {
        self.app.unwrap_or(WORKFLOW_BOT)
    }

    fn add_comment(&mut self, login: &str, body: &str) -> Value {
        let comment = json!({
            "id": self.comments.len(),
            "body": body,
            "user": { "login": login, "type": if login.ends_with("[bot]") { "Bot" } else { "User" } },
            "author_association": "MEMBER",
            "created_at": "2027-01-01T00:00:00Z",
            "updated_at": "2027-01-01T00:00:00Z",
            "performed_via_github_app": null,
        });
        self.comments.push(comment.clone());
        comment
    }
}

fn answer(request: &mut Request, state: &mut State, repository: &Path) -> Reply {
    let url = request.url().to_owned();
    let (path, query) = url.split_once('?').unwrap_or((&url, ""));
    let mut body = Vec::new();
    request.as_reader().read_to_end(&mut body).unwrap();
    let authorization = header(request, "Authorization");

    if let Some(name) =
        path.strip_prefix(concat!("/maker/invigilate/releases/download/v", env!("CARGO_PKG_VERSION"), "/"))
    {
        state.release.get(name).map_or_else(|| error(404, "Not Found"), |bytes| Response::from_data(bytes.clone()))
    } else if let Some(path) = path.strip_prefix("/team/shop") {
        if authorization.split(' ').nth(1) == Some(BASIC_TOKEN) {
            git(request, repository.join(".git"), (path, query), &body)
        } else {
            with_header(error(401, "Unauthorized"), "WWW-Authenticate: Basic realm=\"GitHub\"")
        }
    } else if authorization != format!("Bearer {TOKEN}") {
        error(401, "Bad credentials")
    } else if let (left @ 1.., wait) = state.rate_limit {
        state.rate_limit.0 = left - 1;
        with_header(error(403, "API rate limit exceeded"), &format!("retry-after: {wait}"))
    } else if path == "/graphql" {
        Response::from_string(json!({ "data": { "viewer": { "login": state.author() } } }).to_string())
    } else {
        let method = request.method().as_str();
        match path.strip_prefix("/api/repos/team/shop/").filter(|_| method == "GET" || !state.read_only) {
            Some(path) => api(state, method, (path, query), &serde_json::from_slice(&body).unwrap_or_default()),
            None => error(403, "Resource not accessible by integration"),
        }
    }
}

fn api(state: &mut State, method: &str, (path, query): (&str, &str), sent: &Value) -> Reply {
    let parameter = |name: &str| query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
    let number = |name, default| parameter(name).map_or(default, |text| text.parse::<usize>().unwrap());
    if method != "GET" {
        state.writes.push(format!("{method} {path}"));
    }
    let reply = match (method, &path.split('/').collect::<Vec<_>>()[..]) {
        ("GET", ["issues", "7", "comments"]) => {
            let mut pages = state.comments.chunks(number("per_page", 30).min(100));
            json!(pages.nth(number("page", 1) - 1).unwrap_or_default())
        }
        ("POST", ["issues", "7", "comments"]) => state.add_comment(state.author(), sent["body"].as_str().unwrap()),
        ("PATCH", ["issues", "comments", id]) => {
            let comment = &mut state.comments[id.parse::<usize>().unwrap()];
            comment["body"] = sent["body"].clone();
            comment.clone()
        }
        ("GET", ["collaborators", "outsider", "permission"]) => json!({ "permission": "read" }),
        ("GET", ["collaborators", _, "permission"]) => json!({ "permission": "write" }),
        ("GET", ["commits", _, "pulls"]) => json!([{ "number": 7 }]),
        ("GET", ["pulls", "7"]) => json!({ "head": { "sha": state.head } }),
        ("GET", ["actions", "workflows", "invigilate.yml", "runs"]) if parameter("head_sha") == Some(&state.head) => {
            json!({ "workflow_runs": [{ "id": 42, "status": "completed" }, { "id": 41, "status": "completed" }] })
        }
        ("POST", ["actions", "runs", _, "rerun"]) => json!({}),
        _ => return error(404, "Not Found"),
    };
    Response::from_string(reply.to_string())
}

fn git(request: &Request, repository: PathBuf, (path, query): (&str, &str), body: &[u8]) -> Reply {
    let mut backend = Command::new("git")
        .arg("http-backend")
        .env("GIT_PROJECT_ROOT", repository)
        .envs([("GIT_HTTP_EXPORT_ALL", "1"), ("PATH_INFO", path), ("QUERY_STRING", query)])
        .env("REQUEST_METHOD", request.method().as_str())
        .env("CONTENT_TYPE", header(request, "Content-Type"))
        .env("HTTP_CONTENT_ENCODING", header(request, "Content-Encoding"))
        .env("GIT_PROTOCOL", header(request, "Git-Protocol"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    backend.stdin.take().unwrap().write_all(body).unwrap();
    let output = backend.wait_with_output().unwrap().stdout;
    let end = output.windows(4).position(|bytes| bytes == b"\r\n\r\n").unwrap();
    String::from_utf8_lossy(&output[..end]).lines().fold(Response::from_data(&output[end + 4..]), with_header)
}

fn header(request: &Request, name: &'static str) -> String {
    let found = request.headers().iter().find(|header| header.field.equiv(name));
    found.map(|header| header.value.to_string()).unwrap_or_default()
}

fn with_header(reply: Reply, line: &str) -> Reply {
    reply.with_header(line.parse::<Header>().unwrap())
}

fn error(status: u16, message: &str) -> Reply {
    Response::from_string(json!({ "message": message }).to_string()).with_status_code(status)
}
