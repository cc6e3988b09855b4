//! The job's checkout, which is one commit deep until more is fetched.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::event::{Event, PullRequest, Push};
use super::inputs::{TOKEN_VARIABLE, variable};
use crate::git::Git;
use crate::tree::Tree;

/// Far more commits than a pull request that anyone reviews.
const MOST_COMMITS: usize = 250;

/// A commit, and what reports call it.
pub struct Revision {
    pub id: String,
    name: String,
}

impl Revision {
    fn new(id: &str, name: &str) -> Self {
        Self { id: id.to_owned(), name: format!("{name} ({id:.7})") }
    }

    pub fn tree(&self, folder: &Path) -> Result<Tree> {
        Ok(Tree::revision(folder, &self.id)?.labelled(&self.name))
    }
}

pub struct Checkout {
    pub root: PathBuf,
    pub head: Revision,
}

impl Checkout {
    pub fn around(folder: &Path) -> Result<Self> {
        let found = Git::in_folder(folder).run(&["rev-parse", "--show-toplevel", "HEAD"]).with_context(|| {
            format!("{} is not in a git checkout; run actions/checkout before this step", folder.display())
        })?;
        let (root, head) = found.rsplit_once('\n').context("git named no commit")?;
        Ok(Self { root: root.into(), head: Revision::new(head, "the checked-out commit") })
    }

    /// The commit that the event's work is measured from.
    pub fn base(&self, event: &Event) -> Result<Revision> {
        match event {
            Event::PullRequest(pull_request) => self.pull_request_base(pull_request),
            Event::MergeGroup(group) => self.fetched(&group.base_sha, "the merge queue's base"),
            Event::Push(push) => self.push_base(push),
            Event::Other(name) => bail!("a {name} event does not say what to compare; set the input `before`"),
            Event::Comment(_) => bail!("a comment has no work to judge"),
        }
    }

    /// What the input `before` names: a commit, a branch, a tag, or an ancestor such as `HEAD~3`.
    pub fn named(&self, revision: &str) -> Result<Revision> {
        let remote = revision.strip_prefix("origin/").unwrap_or(revision);
        let id = self
            .resolve(revision)
            .or_else(|_| self.fetch("--depth=1", &[remote]).and_then(|()| self.resolve("FETCH_HEAD")))
            .or_else(|_| self.fetch("--unshallow", &[&self.head.id]).and_then(|()| self.resolve(revision)))
            .ok()
            .with_context(|| format!("the input `before` is `{revision}`, which is no revision of this repository"))?;
        Ok(Revision::new(&id, revision))
    }

    /// The pull request's own commits, oldest first, without merges.
    pub fn commits(&self, pull_request: &PullRequest, base: &Revision) -> Result<Vec<String>> {
        let count = pull_request.commits.min(MOST_COMMITS);
        if self.is_shallow()? {
            self.fetch(&format!("--deepen={}", count + 1), &[&self.head.id])?;
        }
        let (most, range) = (format!("--max-count={count}"), format!("{}..{}", base.id, pull_request.head.sha));
        let listed = self.git(&["rev-list", "--first-parent", "--parents", "--reverse", &most, &range])?;
        let with_one_parent =
            listed.lines().filter_map(|line| line.split_once(' ')).filter(|(_, rest)| !rest.contains(' '));
        Ok(with_one_parent.map(|(commit, _)| commit.to_owned()).collect())
    }

    /// Whether anything at or below `path` differs from `base`.
    pub fn differs(&self, base: &Revision, path: &Path) -> Result<bool> {
        let path = format!(":(literal){}", path.display());
        Ok(!self.git(&["diff-tree", "-r", "--name-only", &base.id, &self.head.id, "--", &path])?.is_empty())
    }

    /// Whether a commit has a file or folder at `path` from the root.
    pub fn holds(&self, revision: &Revision, path: &Path) -> bool {
        let listed = self.git(&["--literal-pathspecs", "ls-tree", &revision.id, "--", &path.to_string_lossy()]);
        listed.is_ok_and(|entries| !entries.is_empty())
    }

    /// The files in which actions/checkout leaves its token, unless it is told not to.
    pub fn credential_files(&self) -> Vec<PathBuf> {
        let settings = self.git(&["config", "--show-origin", "--name-only", "--get-regexp", r"^http\..*extraheader$"]);
        let origins = settings.iter().flat_map(|text| text.lines()).filter_map(|line| {
            let (origin, _name) = line.strip_prefix("file:")?.split_once('\t')?;
            Some(self.root.join(origin))
        });
        let of_any_checkout = variable("RUNNER_TEMP")
            .and_then(|temp| glob::glob(&format!("{}/git-credentials-*", glob::Pattern::escape(&temp))).ok());
        origins.chain(of_any_checkout.into_iter().flatten().flatten()).collect()
    }

    /// The test merge's first parent. The event's own base can be older, and would blame the pull request
    /// for what others merged since.
    fn pull_request_base(&self, pull_request: &PullRequest) -> Result<Revision> {
        if self.head.id == pull_request.head.sha {
            return self.merge_base(&pull_request.base.sha);
        }
        // A shallow commit has no parents for any command but this one.
        let commit = self.git(&["cat-file", "commit", &self.head.id])?;
        let header = commit.lines().take_while(|line| !line.is_empty());
        match header.filter_map(|line| line.strip_prefix("parent ")).collect::<Vec<_>>()[..] {
            [base, head] if head == pull_request.head.sha || variable("GITHUB_SHA").as_ref() == Some(&self.head.id) => {
                self.fetched(base, "the base branch")
            }
            _ => bail!("the checkout is not the pull request; leave `ref` out of the actions/checkout step"),
        }
    }

    fn push_base(&self, push: &Push) -> Result<Revision> {
        let default_branch = format!("refs/heads/{}", push.repository.default_branch);
        let is_new = push.before.bytes().all(|digit| digit == b'0');
        if push.reference != default_branch && (is_new || push.forced) {
            return self.merge_base(&default_branch);
        }
        ensure!(!is_new, "this push made the default branch, so nothing came before it; set the input `before`");
        self.fetched(&push.before, "the commit before the push")
    }

    fn merge_base(&self, other: &str) -> Result<Revision> {
        self.fetch("--unshallow", &[other, &self.head.id])?;
        Ok(Revision::new(&self.git(&["merge-base", "FETCH_HEAD", &self.head.id])?, "the merge base"))
    }

    fn fetched(&self, commit: &str, name: &str) -> Result<Revision> {
        if self.resolve(commit).is_err() {
            self.fetch("--depth=1", &[commit])?;
        }
        Ok(Revision::new(commit, name))
    }

    fn resolve(&self, revision: &str) -> Result<String> {
        self.git(&["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")])
    }

    fn is_shallow(&self) -> Result<bool> {
        Ok(self.git(&["rev-parse", "--is-shallow-repository"])? == "true")
    }

    /// The token goes only to GitHub, and from the environment, so that it is in no file or argument.
    fn fetch(&self, depth: &str, wanted: &[&str]) -> Result<()> {
        let helper = format!(
            "credential.{}.helper=!f() {{ echo username=x-access-token; echo \"password=${TOKEN_VARIABLE}\"; }}; f",
            variable("GITHUB_SERVER_URL").unwrap_or_default()
        );
        let mut arguments = vec!["-c", "credential.helper=", "-c", &helper, "fetch", "--quiet", "--no-tags"];
        arguments.extend(self.is_shallow()?.then_some(depth));
        arguments.extend(["--no-recurse-submodules", "--no-auto-maintenance", "--", "origin"]);
        arguments.extend(wanted);
        let advice = "grant `contents: read`, or check out with `fetch-depth: 0`";
        self.git(&arguments).map(drop).with_context(|| format!("cannot fetch {}; {advice}", wanted[0]))
    }

    fn git(&self, arguments: &[&str]) -> Result<String> {
        Git::in_folder(&self.root).run(arguments)
    }
}
