//! Where the attempts, the answers and the results are kept, which no test may read.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::plan::Plan;
use crate::tree::Tree;

/// Every run pays for each hidden path, so a folder with more attempts than this is hidden whole.
const CROWD: usize = 16;

/// Paths with their links resolved.
#[derive(Clone)]
pub struct Secrets {
    attempts: BTreeSet<PathBuf>,
    answers: BTreeSet<PathBuf>,
    /// The attempts are the grader's own, and need not be kept from each other.
    trusted: bool,
}

impl Secrets {
    pub fn new(plan: &Plan, out: &Path) -> Result<Self> {
        let reference = plan.assignment.reference.as_ref().map(PathBuf::from);
        let mut answers = resolved(plan.wrong.iter().flatten().chain(&plan.manifest).chain(&reference));
        answers.insert(out.canonicalize().or_else(|_| std::path::absolute(out))?);
        Ok(Self { attempts: resolved(&plan.attempts), answers, trusted: plan.trusted })
    }

    pub fn with_heldback(&self, path: Option<&PathBuf>) -> Self {
        Self { answers: &self.answers | &resolved(path), ..self.clone() }
    }

    /// The starter without whatever of these lies in its folder.
    pub fn take_out_of(&self, starter: Tree) -> Result<Tree> {
        let Some(home) = starter.home() else { return Ok(starter) };
        let is_inside = |secret: &&PathBuf| secret.starts_with(home) && *secret != home;
        let inside: BTreeSet<&Path> =
            self.attempts.iter().chain(&self.answers).filter(is_inside).map(PathBuf::as_path).collect();
        if inside.is_empty() {
            return Ok(starter);
        }
        let is_secret = |path: &&PathBuf| home.join(path).ancestors().any(|place| inside.contains(place));
        Ok(starter.with(starter.paths()?.iter().filter(is_secret).map(|path| (path.clone(), None)).collect()))
    }

    /// What to hide from the runs of the starter in `home`.
    pub fn hidden(&self, home: Option<&Path>) -> Vec<PathBuf> {
        let holds_starter = |path: &Path| home.is_some_and(|home| home.starts_with(path));
        let mut hidden: Vec<&Path> =
            self.answers.iter().map(PathBuf::as_path).filter(|path| !holds_starter(path)).collect();
        if !self.trusted {
            let attempts = self.attempts.iter().map(PathBuf::as_path).filter(|path| !holds_starter(path));
            let needed = needed_folders();
            let is_needed =
                |folder: &Path| needed.contains(folder) || home.is_some_and(|home| folder.starts_with(home));
            hidden.extend(by_folder(attempts.collect(), is_needed));
        }
        hidden.into_iter().map(Path::to_owned).collect()
    }
}

fn resolved<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> BTreeSet<PathBuf> {
    paths.into_iter().filter_map(|path| path.canonicalize().ok()).collect()
}

/// A stranger's run is shown its starter and its toolchain even inside a hidden folder, but not in place of one.
fn needed_folders() -> BTreeSet<PathBuf> {
    let programs = std::env::var_os("PATH").unwrap_or_default();
    let toolchains = std::env::split_paths(&programs).flat_map(|bin| [bin.join(".."), bin]);
    resolved(&toolchains.chain(["/", "/tmp", "/dev/shm"].map(PathBuf::from)).collect::<Vec<_>>())
}

/// Each attempt, or the outermost crowded folder around it.
fn by_folder(attempts: Vec<&Path>, is_needed: impl Fn(&Path) -> bool) -> BTreeSet<&Path> {
    let on_the_way: BTreeSet<&Path> = attempts.iter().flat_map(|attempt| attempt.ancestors()).collect();
    let mut children: BTreeMap<&Path, usize> = BTreeMap::new();
    for folder in on_the_way.into_iter().filter_map(Path::parent) {
        *children.entry(folder).or_default() += 1;
    }
    let is_crowded = |folder: &&Path| children[folder] > CROWD && !is_needed(folder);
    attempts.iter().map(|attempt| attempt.ancestors().skip(1).filter(is_crowded).last().unwrap_or(attempt)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_attempts_are_hidden_by_their_folder_unless_the_runs_need_it() {
        let hidden = |pattern: &str, count: usize, trusted: bool| {
            let attempts = (0..count).map(|number| pattern.replace('N', &number.to_string()).into()).collect();
            let secrets = Secrets { attempts, answers: BTreeSet::from(["/course/out".into()]), trusted };
            secrets.hidden(Some(Path::new("/course/starter")))
        };
        let out_and = |path| ["/course/out", path].map(PathBuf::from);
        assert_eq!(hidden("/course/N.patch", 1, false), out_and("/course/0.patch"));
        assert_eq!(hidden("/course/N.patch", 20, false), out_and("/course"));
        assert_eq!(hidden("/runs/N/fix.patch", 20, false), out_and("/runs"));
        assert_eq!(hidden("/course/starter/N.patch", 20, false).len(), 21);
        assert_eq!(hidden("/tmp/N.patch", 20, false).len(), 21);
        assert_eq!(hidden("/course/N.patch", 20, true), [Path::new("/course/out")]);
    }
}
