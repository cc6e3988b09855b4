//! Which tests are nearest to a change.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use bstr::ByteSlice;
use rayon::prelude::*;

use crate::change::Change;
use crate::project::{Project, Role};
use crate::syntax::{Kind, Language, Source};
use crate::tree::Tree;

const MOST_NAMES: usize = 64;
/// File names that stand for their folder.
const FOLDER_FILES: &[&str] = &["__init__", "index", "lib", "main", "mod"];

/// The files that may declare tests. In Rust, production files do.
pub fn test_files<'t>(tree: &'t Tree, project: &Project) -> Result<impl Iterator<Item = &'t PathBuf>> {
    // One that cannot be read is listed, so that the error comes from whoever needs it.
    let has_inline = |path| tree.read(path).map_or(true, |file| file.is_some_and(|it| it.bytes.contains_str("test]")));
    let is_rust = |path| Language::of(path) == Some(Language::Rust);
    Ok(tree.paths()?.iter().filter(move |&path| project.role(path) == Role::Test || is_rust(path) && has_inline(path)))
}

/// What a change is about.
pub struct Focus {
    paths: Vec<PathBuf>,
    modules: BTreeSet<String>,
    /// The functions and classes that are new or differ.
    names: BTreeSet<String>,
}

pub struct Ranked {
    pub path: PathBuf,
    /// Whether anything but its place ties it to the change.
    pub related: bool,
}

impl Focus {
    pub fn on_paths(paths: &[PathBuf]) -> Self {
        let code = paths.iter().filter(|path| Language::of(path).is_some());
        Self {
            paths: paths.to_vec(),
            modules: code.filter_map(|path| module_name(path)).take(MOST_NAMES).collect(),
            names: BTreeSet::new(),
        }
    }

    pub fn on_change(change: &Change) -> Self {
        let paths: Vec<PathBuf> = change.files.iter().map(|file| file.path.clone()).collect();
        let names = change.files.iter().filter(|file| file.role == Role::Production).flat_map(|file| {
            let before = file.source_before().map(|source| definitions(source)).unwrap_or_default();
            let after = file.source_after().map(|source| definitions(source)).unwrap_or_default();
            (&after - &before).into_iter().map(|(name, _)| name)
        });
        Self { names: names.take(MOST_NAMES).collect(), ..Self::on_paths(&paths) }
    }

    /// How many of the changed functions and classes this code names.
    pub fn mentions(&self, code: &[u8]) -> usize {
        self.names.iter().filter(|name| has_word(code, name)).count()
    }

    /// Nearest first.
    pub fn rank(&self, tree: &Tree, files: &[PathBuf]) -> Result<Vec<Ranked>> {
        let score = |path: &PathBuf| {
            let code = tree.read(path)?.map(|file| file.bytes).unwrap_or_default();
            let ties = 16 * usize::from(self.paths.contains(path))
                + 8 * usize::from(module_name(path).is_some_and(|name| self.modules.contains(&name)))
                + 3 * self.mentions(&code).min(4)
                + usize::from(self.modules.iter().any(|module| has_word(&code, module)));
            let shared_folders = |changed: &PathBuf| changed.iter().zip(path).take_while(|(a, b)| a == b).count();
            Ok(((ties, self.paths.iter().map(shared_folders).max()), path.clone()))
        };
        let mut scored = files.par_iter().map(score).collect::<Result<Vec<_>>>()?;
        scored.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
        Ok(scored.into_iter().map(|((ties, _), path)| Ranked { path, related: ties > 0 }).collect())
    }
}

fn definitions(source: &Source) -> BTreeSet<(String, u64)> {
    let named = source.root.walk().filter(|node| matches!(node.kind, Kind::Function | Kind::Class | Kind::Assign));
    named
        .filter_map(|node| {
            // `const f = () => ..` defines a function too.
            let name = match &node.children[..] {
                _ if node.kind != Kind::Assign => &node.text,
                [target, value, ..] if value.kind == Kind::Function => &target.text,
                _ => return None,
            };
            (name.len() > 1).then(|| (name.to_string(), node.meaning))
        })
        .collect()
}

/// `pricing` for `pricing.ts`, `pricing/__init__.py`, `test_pricing.py` and `pricing.test.ts`.
fn module_name(path: &Path) -> Option<String> {
    let stem = path.file_name()?.to_str()?.split('.').next()?;
    let stem = stem.trim_start_matches("test_").trim_end_matches("_test");
    let name = if FOLDER_FILES.contains(&stem) { path.parent()?.file_name()?.to_str()? } else { stem };
    Some(name.trim_start_matches('_').to_owned()).filter(|name| !name.is_empty())
}

fn has_word(code: &[u8], word: &str) -> bool {
    let inside_word = |at: Option<usize>| at.and_then(|at| code.get(at)).is_some_and(u8::is_ascii_alphanumeric);
    code.find_iter(word).any(|at| !inside_word(at.checked_sub(1)) && !inside_word(Some(at + word.len())))
}
