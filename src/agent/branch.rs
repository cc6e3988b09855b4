//! Puts kept work on a new branch, without touching the user's work tree, index or branch.

use std::ffi::OsStr;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::git::{Git, OWN_IDENTITY};
use crate::sandbox;
use crate::tree::{Edits, File, Mode, Tree};

const MOST_NAME_WORDS: usize = 5;

pub struct Commit {
    subject: String,
    edits: Edits,
}

impl Commit {
    pub fn new(subject: impl Into<String>, edits: Edits) -> Self {
        Self { subject: subject.into(), edits }
    }
}

/// Fails before any work is done if the work could not have this name.
pub fn ensure_free(root: &Path, name: &str) -> Result<()> {
    let git = Git::in_folder(root);
    let is_valid = !name.starts_with('-') && git.run(&["check-ref-format", &format!("refs/heads/{name}")]).is_ok();
    ensure!(is_valid, "`{name}` cannot be the name of a branch; choose another");
    ensure!(!exists(&git, name), "the branch `{name}` exists already; choose another name");
    Ok(())
}

fn exists(git: &Git, name: &str) -> bool {
    git.run(&["show-ref", "--verify", &format!("refs/heads/{name}")]).is_ok()
}

/// Makes the commits that change anything on top of `head`, and returns the name of their branch.
pub fn land(root: &Path, head: &Tree, commits: &[Commit], name: Option<&str>, title: &str) -> Result<String> {
    let scratch = sandbox::scratch()?;
    let git = Git { folder: root, index: Some(scratch.path().join("index")) };
    let identity = if git.run(&["var", "GIT_COMMITTER_IDENT"]).is_ok() { &[][..] } else { &OWN_IDENTITY };
    let mut tip = head.commit().context("there is no commit to start from")?;
    git.run(&["read-tree", &tip])?;
    for commit in commits.iter().filter(|commit| !commit.edits.is_empty()) {
        let entries: Result<Vec<_>> =
            commit.edits.iter().map(|(path, file)| index_entry(&git, path, file.as_ref(), &tip)).collect();
        git.feed(&["update-index", "-z", "--index-info"], &entries?.concat())?;
        let tree = git.run(&["write-tree"])?;
        tip = git.feed(
            &[identity, &["commit-tree", &tree, "-p", &tip]].concat(),
            format!("{}\n", commit.subject).as_bytes(),
        )?;
    }
    let create = |name: &str| git.run(&["branch", name, &tip]).map(|_| name.to_owned());
    let created = match name {
        Some(name) => create(name),
        None => {
            let mut tries = names_for(title).map(|name| (create(&name), name));
            // Another loop may take a name at any moment, so only a try tells that it is free.
            let settled = tries.find(|(created, name)| created.is_ok() || !exists(&git, name));
            settled.context("no name is free")?.0
        }
    };
    created.with_context(|| format!("the work is commit {tip}, but it could not be given a branch"))
}

/// Stores a file, and returns its line for `git update-index`. `some_id` gives the length of an id.
fn index_entry(git: &Git, path: &Path, file: Option<&File>, some_id: &str) -> Result<Vec<u8>> {
    let store = |file: &File, how: &[&OsStr]| {
        git.feed(&[&["hash-object", "-w", "--stdin"].map(OsStr::new), how].concat(), &file.bytes)
    };
    let filtered = ["--path".as_ref(), path.as_os_str()];
    let (mode, id) = match file {
        None => ("0", "0".repeat(some_id.len())),
        Some(file) if file.mode == Mode::Symlink => ("120000", store(file, &[])?),
        Some(file) if file.mode == Mode::Executable => ("100755", store(file, &filtered)?),
        Some(file) => ("100644", store(file, &filtered)?),
    };
    Ok([format!("{mode} {id}\t").as_bytes(), path.as_os_str().as_encoded_bytes(), b"\0"].concat())
}

fn names_for(title: &str) -> impl Iterator<Item = String> {
    let title = title.to_lowercase();
    let words = title.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    let stem = ["invigilate"].into_iter().chain(words.take(MOST_NAME_WORDS)).collect::<Vec<_>>().join("-");
    std::iter::once(stem.clone()).chain((2..).map(move |number| format!("{stem}-{number}")))
}
