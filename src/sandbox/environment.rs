//! The variables that a run gets.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use super::Trust;

pub type Environment = BTreeMap<OsString, OsString>;

/// The files through which a GitHub Actions step gives orders to its runner.
pub const RUNNER_FILES: [&str; 5] =
    ["GITHUB_OUTPUT", "GITHUB_ENV", "GITHUB_PATH", "GITHUB_STATE", "GITHUB_STEP_SUMMARY"];

/// The judge's own settings and tokens, and the keys of the agents that it drives.
const SECRETS: &str = "INVIGILATE_* ACTIONS_* INPUT_* GITHUB_TOKEN GH_TOKEN GH_ENTERPRISE_TOKEN \
    GITHUB_ENTERPRISE_TOKEN COPILOT_GITHUB_TOKEN CI_JOB_TOKEN CI_JOB_JWT* CI_REPOSITORY_URL CI_REGISTRY_PASSWORD \
    CI_DEPENDENCY_PROXY_PASSWORD GITLAB_TOKEN ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN CLAUDE_CODE_* \
    AWS_BEARER_TOKEN_BEDROCK OPENAI_API_KEY AZURE_OPENAI_API_KEY CODEX_API_KEY GEMINI_API_KEY GOOGLE_API_KEY \
    CURSOR_API_KEY OPENROUTER_API_KEY MISTRAL_API_KEY DEEPSEEK_API_KEY GROQ_API_KEY XAI_API_KEY AIDER_*";

/// All that a stranger's code inherits: what toolchains need.
const FOR_STRANGERS: &str = "PATH LANG LANGUAGE LC_* TZ TERM CI USER LOGNAME LD_LIBRARY_PATH VIRTUAL_ENV \
    CONDA_PREFIX PYTHON* PYTEST_* PYENV_* NODE_PATH NODE_OPTIONS NODE_ENV GOROOT GOPATH GOCACHE GOMODCACHE GOFLAGS \
    GOTOOLCHAIN CGO_* CARGO_HOME CARGO_TARGET_DIR RUSTUP_HOME RUSTUP_TOOLCHAIN RUSTFLAGS JAVA_HOME OMP_NUM_THREADS \
    OPENBLAS_*";

/// The judge's environment, less what this trust may not see.
pub fn inherited(trust: Trust) -> Environment {
    std::env::vars_os().filter(|(name, _)| passes(&name.to_string_lossy(), trust)).collect()
}

/// The secrets that the judge has and no run gets.
pub fn withheld_variables() -> impl Iterator<Item = String> {
    std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()).filter(|name| is_listed(name, SECRETS))
}

fn passes(name: &str, trust: Trust) -> bool {
    match trust {
        Trust::Own => !is_listed(name, SECRETS) && !RUNNER_FILES.contains(&name),
        Trust::Stranger => is_listed(name, FOR_STRANGERS),
    }
}

/// In `list`, spaces part the names and `*` stands for any ending.
pub fn is_listed(name: &str, list: &str) -> bool {
    list.split(' ').any(|entry| entry.strip_suffix('*').map_or(entry == name, |start| name.starts_with(start)))
}

/// Folders that have a stand-in, each with the path of that stand-in.
#[derive(Default)]
pub struct Moves(pub Vec<(PathBuf, PathBuf)>);

impl Moves {
    /// Points every path in an argument or a variable at its stand-in.
    pub fn apply(&self, text: &OsStr) -> OsString {
        let in_name = |byte: &u8| byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"._-+@~".contains(byte);
        let (mut rest, mut moved) = (text.as_bytes(), Vec::new());
        while let Some((&first, others)) = rest.split_first() {
            let starts_here = |(from, to): &'_ (PathBuf, PathBuf)| {
                let after = rest.strip_prefix(from.as_os_str().as_bytes())?;
                (!after.first().is_some_and(in_name)).then(|| (after, to.as_os_str().as_bytes().to_vec()))
            };
            let found = if moved.last().is_some_and(in_name) { None } else { self.0.iter().find_map(starts_here) };
            let (after, bytes) = found.unwrap_or_else(|| (others, vec![first]));
            moved.extend(bytes);
            rest = after;
        }
        OsString::from_vec(moved)
    }
}

/// Puts a folder first in a list such as `PYTHONPATH`.
pub fn prepend(env: &mut Environment, name: &str, folder: &Path) {
    let mut list = folder.as_os_str().to_owned();
    if let Some(rest) = env.get(OsStr::new(name)).filter(|rest| !rest.is_empty()) {
        list.extend([OsStr::new(":"), rest]);
    }
    env.insert(name.into(), list);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_project_keeps_its_variables_and_a_stranger_only_the_toolchain() {
        let passing = |trust| {
            ["PATH", "LC_ALL", "DATABASE_URL", "GITHUB_SHA", "GH_TOKEN", "GITHUB_ENV", "INVIGILATE_KEY"]
                .into_iter()
                .filter(|name| passes(name, trust))
                .collect::<Vec<_>>()
        };
        assert_eq!(passing(Trust::Own), ["PATH", "LC_ALL", "DATABASE_URL", "GITHUB_SHA"]);
        assert_eq!(passing(Trust::Stranger), ["PATH", "LC_ALL"]);
    }

    #[test]
    fn only_whole_paths_move() {
        let moves = Moves(vec![("/app".into(), "/copy/app".into())]);
        let moved = moves.apply(OsStr::new("/app/bin:/apple:/srv/app:/copy/app/x --root='/app'"));
        assert_eq!(moved, "/copy/app/bin:/apple:/srv/app:/copy/app/x --root='/copy/app'");
    }
}
