//! A project's settings, and the role of each path in it.

pub mod ci;
mod collection;
pub mod config_code;
pub mod document;
mod family;
mod folder;
mod globs;
mod layout;
mod names;
mod recipes;
mod role;
pub mod settings;
#[cfg(test)]
mod tests;
pub mod trace;

use std::ffi::OsString;
use std::path::Path;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use anyhow::Result;
use foldhash::HashMap;

use crate::syntax::Language;
use crate::tree::Tree;
pub use family::Family;
use folder::Folder;
pub use globs::Globs;
pub use layout::PYTEST_SETTINGS;
pub use recipes::Recipes;
pub use role::Role;
pub use settings::Settings;
use trace::Trace;

/// What the before tree says about itself.
pub struct Project {
    pub settings: Settings,
    tree: Tree,
    protected: Globs,
    ci: OnceLock<Trace>,
    folders: RwLock<HashMap<OsString, Arc<Folder>>>,
}

impl Project {
    /// Cheap: it reads the root's settings, and those of other folders only when asked about them.
    pub fn read(before: &Tree) -> Result<Self> {
        let settings = Settings::read(before)?;
        let protected = Globs::floating(&settings.protected);
        Ok(Self { settings, tree: before.clone(), protected, ci: OnceLock::new(), folders: RwLock::default() })
    }

    /// Whether the project's own settings run the doctests in this production file.
    pub fn runs_doctests(&self, path: &Path) -> bool {
        match Language::of(path) {
            Some(Language::Rust) => true,
            Some(Language::Python) => {
                self.folder_of(path).layouts.iter().any(|layout| layout.runs_python_doctests(path))
            }
            _ => false,
        }
    }

    /// Whether the settings quarantine the test `name` in the file `path`.
    pub fn is_quarantined(&self, path: &Path, name: &str) -> bool {
        self.settings.quarantine.iter().any(|glob| settings::names_test(glob, &path.to_string_lossy(), name))
    }

    /// Every command that runs the tests of `folder`: the usual ones, the configured ones and CI's.
    pub fn test_commands(&self, folder: &Path) -> Vec<String> {
        let layouts = &self.folder(folder).layouts;
        let traces = layouts.iter().map(|layout| layout.trace()).chain([self.ci()]);
        let starts = traces.flat_map(|trace| trace.starts.iter().cloned());
        // A script of the workspace can run a script of each package.
        let passed_down =
            layouts.iter().flat_map(|layout| &layout.trace().commands).filter(|words| trace::runs_tests(words));
        starts.chain(passed_down.map(|words| words.join(" "))).collect()
    }

    fn ci(&self) -> &Trace {
        self.ci.get_or_init(|| Trace::of(&self.tree, Path::new(""), ci::test_commands(&self.tree)))
    }

    fn folder_of(&self, file: &Path) -> Arc<Folder> {
        self.folder(file.parent().unwrap_or(file))
    }

    fn folder(&self, path: &Path) -> Arc<Folder> {
        let known =
            |path: &Path| self.folders.read().unwrap_or_else(PoisonError::into_inner).get(path.as_os_str()).cloned();
        if let Some(folder) = known(path) {
            return folder;
        }
        let parent = path.parent().map(|parent| self.folder(parent));
        let folder = Arc::new(Folder::read(&self.tree, path, parent.as_deref(), &self.settings));
        self.folders.write().unwrap_or_else(PoisonError::into_inner).entry(path.into()).or_insert(folder).clone()
    }
}
