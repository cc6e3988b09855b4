//! Which project a hook is about, and which file a tool would really write.

use std::path::{Component, Path, PathBuf};

use anyhow::Result;

use crate::session::agents::Agent;
use crate::session::project_around;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// An agent that has changed into a submodule or some other folder is still at work on the project that it was
/// started in, but one that has entered a linked worktree is not.
pub fn root(agent: &Agent, cwd: &Path) -> Result<PathBuf> {
    let is_worktree =
        |root: &Path| std::fs::read_to_string(root.join(".git")).is_ok_and(|link| link.contains("/worktrees/"));
    let own = project_around(cwd);
    match agent.folder_variable.and_then(std::env::var_os) {
        Some(started_in) if !own.as_deref().is_ok_and(is_worktree) => project_around(Path::new(&started_in)),
        _ => own,
    }
}

/// An absolute `path` without `..` and symbolic links, whether or not it exists.
pub fn real(path: &Path) -> PathBuf {
    follow(path, &mut { MOST_LINKS })
}

fn follow(path: &Path, links_left: &mut usize) -> PathBuf {
    // This also gives the letter case on disk, where the file system ignores case.
    if let Ok(real) = path.canonicalize() {
        return real;
    }
    let mut real = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            real.pop();
            continue;
        }
        real.push(part);
        if let (Ok(target), 1..) = (real.read_link(), *links_left) {
            *links_left -= 1;
            real.pop();
            real = follow(&real.join(target), links_left);
        }
    }
    real
}
