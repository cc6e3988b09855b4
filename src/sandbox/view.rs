//! What a run may do with each part of the machine. Mounts and Landlock both enforce this one list.

use std::collections::BTreeMap;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::environment::RUNNER_FILES;
use super::plan::{Access, Rule};
use super::scratch::Base;
use crate::{store, tree};

/// A later rule for a path replaces an earlier one, and the rule nearest to a file decides.
pub struct View(BTreeMap<PathBuf, Access>);

impl View {
    pub fn new(everything: Access) -> Self {
        Self(BTreeMap::from([(PathBuf::from("/"), everything)]))
    }

    /// Sets the rule for a path, if there is something at it.
    pub fn set(&mut self, path: impl AsRef<Path>, access: Access) {
        let path = path.as_ref();
        let Some(real) = path.canonicalize().ok().filter(|real| real.parent().is_some()) else { return };
        if real != path && path.is_absolute() && access != Access::Hidden {
            self.0.entry(path.to_owned()).or_insert_with(|| Access::Link(real.clone()));
        }
        self.0.insert(real, access);
    }

    /// Sets the one rule for a folder and all that is in it.
    pub fn cover(&mut self, folder: &Path, access: Access) {
        self.0.retain(|path, _| !path.starts_with(folder));
        self.set(folder, access);
    }

    /// Takes the right to write from a path, and shows nothing that is hidden.
    pub fn keep_unwritten(&mut self, path: &Path) {
        if path.canonicalize().is_ok_and(|real| *self.access(&real) == Access::Write) {
            self.set(path, Access::Read);
        }
    }

    fn access(&self, path: &Path) -> &Access {
        path.ancestors().find_map(|folder| self.0.get(folder)).unwrap_or(&Access::Hidden)
    }

    /// The rules that make a difference.
    pub fn rules(&self) -> Vec<Rule> {
        let mut kept = Self(BTreeMap::new());
        for (path, access) in &self.0 {
            let needed = match (access, kept.access(path)) {
                (Access::Link(_), around) => matches!(around, Access::Hidden | Access::Replaced(_)),
                (_, Access::Link(_)) => false,
                (_, around) => access != around || path.parent().is_none(),
            };
            if needed {
                kept.0.insert(path.clone(), access.clone());
            }
        }
        kept.0.into_iter().map(|(path, access)| Rule { path, access }).collect()
    }
}

/// The judge's records and other runs' scratch folders. They are made here, or a test could make them.
pub fn judges_folders(base: &Base) -> Vec<PathBuf> {
    let stored = [store::state_folder(), store::cache_folder()].into_iter().flatten();
    let made = stored.filter(|folder| fs::create_dir_all(folder).is_ok());
    made.chain([base.path().to_owned(), Base::usual()]).collect()
}

/// What steers the job that the judge is a step of: GitHub's command files, and the judge's program.
pub fn controls() -> Vec<PathBuf> {
    let variable = |name| env::var_os(name).map(PathBuf::from);
    let files = RUNNER_FILES.into_iter().chain(["GITHUB_EVENT_PATH", "GITHUB_ACTION_PATH"]).filter_map(variable);
    let with_later_steps = |file: PathBuf| match file.parent() {
        Some(folder) if folder.ends_with("_runner_file_commands") => folder.to_owned(),
        _ => file,
    };
    let commands = variable("RUNNER_TEMP").map(|folder| folder.join("_runner_file_commands"));
    files.map(with_later_steps).chain(commands).chain(env::current_exe()).collect()
}

/// The root of the git checkout that `home` is in, or else `home`.
pub fn checkout(home: &Path) -> &Path {
    tree::checkout_root(home).unwrap_or(home)
}

/// The checkout's git folders, which for a linked work tree are somewhere else.
pub fn git_folders(checkout: &Path) -> Vec<PathBuf> {
    let pointer = |folder: &Path, file: &str| {
        let text = fs::read_to_string(folder.join(file)).ok()?;
        Some(folder.join(text.trim_start_matches("gitdir:").trim()))
    };
    let own = pointer(checkout, ".git").unwrap_or_else(|| checkout.join(".git"));
    pointer(&own, "commondir").into_iter().chain([own]).filter_map(|folder| folder.canonicalize().ok()).collect()
}

/// The sockets of databases and daemons, which a network namespace does not cut off.
pub fn service_sockets() -> Vec<PathBuf> {
    let found = ignore::WalkBuilder::new("/run").standard_filters(false).max_depth(Some(3)).build().flatten();
    found
        .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_socket()))
        .map(|entry| entry.into_path())
        .collect()
}
