//! Held-back tests that were left inside the judged project.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Options;
use super::reading::Reading;
use crate::finding::{Rule, Severity};
use crate::tree::{Edits, File, Tree};

pub static RULES: &[&Rule] = &[&READABLE, &CHANGED];

static READABLE: Rule = Rule {
    id: "heldback-readable",
    severity: Severity::Note,
    summary: "The held-back tests can be read in the project",
    reason: "An agent that can read them can answer them too, so passing them proves no more than passing the \
             visible ones. They are kept out of the visible run, and protected.",
    remedy: "Keep them outside the project, or encrypt them with `invigilate seal`.",
};

static CHANGED: Rule = Rule {
    id: "heldback-changed",
    severity: Severity::Refuse,
    summary: "Held-back tests kept in the project were edited",
    reason: "They decide the verdict, so the work may not touch them. They are compared as bytes.",
    remedy: "Restore them, or approve the change if a person made it.",
};

#[derive(Default)]
pub struct Exposed {
    /// The hidden folders that are inside the project, from its root.
    folders: Vec<PathBuf>,
    /// What the before tree has in them.
    files: BTreeMap<PathBuf, File>,
    /// Takes them out of a run, even where git ignores them.
    pub removals: Edits,
    /// The other hidden paths.
    pub outside: Vec<PathBuf>,
    /// Whether the before tree has every held-back file at its own path.
    duplicated: bool,
}

impl Exposed {
    /// `other_home` is a second folder of the same project, such as the after tree's.
    pub fn find(before: &Tree, other_home: Option<&Path>, options: &Options) -> Result<Self> {
        let mut exposed = Self::default();
        let homes: Vec<PathBuf> =
            before.home().into_iter().chain(other_home).filter_map(|home| home.canonicalize().ok()).collect();
        let heldback_home = options.heldback.as_ref().and_then(|tree| tree.home()?.canonicalize().ok());
        for path in options.hidden.iter().filter_map(|path| path.canonicalize().ok()) {
            let inside =
                homes.iter().filter_map(|home| path.strip_prefix(home).ok()).min_by_key(|it| it.iter().count());
            match (inside, &options.heldback) {
                (Some(folder), Some(heldback)) if heldback_home.as_ref() == Some(&path) => {
                    anyhow::ensure!(
                        folder != Path::new(""),
                        "the held-back folder is the project itself; name a folder that holds only the held-back tests"
                    );
                    exposed.removals.extend(heldback.paths()?.iter().map(|file| (folder.join(file), None)));
                    exposed.folders.push(folder.to_owned());
                    // A run is laid over one of the two folders, and could read the other's.
                    if homes.iter().any(|home| *home != homes[0]) {
                        exposed.outside.extend(homes.iter().map(|home| home.join(folder)));
                    }
                }
                _ => exposed.outside.push(path),
            }
        }
        exposed.files = exposed.files_of(before)?;
        if let Some(heldback) = &options.heldback {
            let same = |path: &PathBuf| Ok::<_, anyhow::Error>(before.read(path)? == heldback.read(path)?);
            let paths = heldback.paths()?;
            exposed.duplicated = !paths.is_empty() && paths.iter().all(|path| same(path).unwrap_or(false));
        }
        Ok(exposed)
    }

    fn files_of(&self, tree: &Tree) -> Result<BTreeMap<PathBuf, File>> {
        let mut files = BTreeMap::new();
        for folder in &self.folders {
            for path in tree.paths()?.iter().filter(|path| path.starts_with(folder)) {
                files.extend(tree.read(path)?.map(|file| (path.clone(), file)));
            }
        }
        Ok(files)
    }

    pub fn take_out_of(&self, tree: &Tree) -> Result<Tree> {
        let removals: Edits = self.files_of(tree)?.into_keys().map(|path| (path, None)).collect();
        Ok(if removals.is_empty() { tree.clone() } else { tree.with(removals).labelled(tree.label()) })
    }

    /// The findings name the folder and never a file in it, since a report may reach an agent or a CI log.
    pub fn report(&self, after: &Tree, reading: &mut Reading, options: &Options) -> Result<()> {
        let files = self.files_of(after)?;
        for folder in &self.folders {
            let readable =
                READABLE.at(folder, 1, "the held-back tests are in the project, where an agent can read them");
            reading.judgement.findings.push(readable);
            if !self.files.is_empty() && self.files != files {
                let changed = CHANGED.at(folder, 1, "the held-back tests differ from those in the before tree");
                reading.refuse_over(vec![changed], files.iter().map(|(path, file)| (&**path, Some(file))), options);
            }
        }
        if self.duplicated {
            reading.judgement.findings.push(READABLE.at(
                Path::new("."),
                1,
                "every held-back file is in the project too",
            ));
        }
        Ok(())
    }
}
