//! The one comment on a pull request.

use anyhow::Result;
use serde_json::json;
use sha2::{Digest, Sha256};
use ureq::http::Method;

use super::api::{Api, Comment};
use super::conclusion::Conclusion;
use super::inputs::{Inputs, variable};

const WORKFLOW_BOT: &str = "github-actions[bot]";

/// Updates this job's comment, or makes one if there is something to say.
pub fn publish(api: &Api, pull_request: u64, inputs: &Inputs, conclusion: &Conclusion) -> Result<()> {
    let marker = marker(inputs);
    let body = format!("{marker}\n{}", conclusion.markdown());
    let mut marked = api.comments(pull_request)?;
    marked.retain(|comment| comment.body.starts_with(&marker));

    // Anyone can paste the marker, so the author must match too.
    let is_by = |comment: &Comment, login: &str| comment.user.as_ref().is_some_and(|user| user.login == login);
    let is_in_doubt = marked.iter().any(|comment| !is_by(comment, WORKFLOW_BOT));
    let own_login = if is_in_doubt { api.own_login().ok() } else { None };
    let author = own_login.as_deref().unwrap_or(WORKFLOW_BOT);

    match marked.iter().find(|comment| is_by(comment, author)) {
        Some(comment) if comment.body.trim_end() == body.trim_end() => Ok(()),
        Some(comment) => api.send(Method::PATCH, &format!("issues/comments/{}", comment.id), &json!({ "body": body })),
        None if conclusion.has_news() => {
            api.send(Method::POST, &format!("issues/{pull_request}/comments"), &json!({ "body": body }))
        }
        None => Ok(()),
    }
}

/// Jobs that judge different things keep a comment each.
fn marker(inputs: &Inputs) -> String {
    let [workflow, job] = ["GITHUB_WORKFLOW", "GITHUB_JOB"].map(|name| variable(name).unwrap_or_default());
    let digest = Sha256::digest(format!("{workflow}\n{job}\n{}", inputs.working_directory.display()));
    format!("<!-- invigilate v1 {} -->", hex::encode(&digest[..6]))
}
