//! What a test imports, and which files that can be.

use std::path::Path;

use super::packages;
use crate::protect::modules::{self, folder};
use crate::syntax::{Import, Language};
use crate::tree::Tree;

/// A module, or a name in one, as the file `from` spells it.
#[derive(Clone, Copy)]
pub struct Reference<'r> {
    pub from: &'r Path,
    pub module: &'r str,
    pub member: Option<&'r str>,
}

impl<'r> Reference<'r> {
    pub fn of(from: &'r Path, import: &'r Import) -> Self {
        Self { from, module: &import.module, member: import.member.as_deref() }
    }

    /// The module that all of it would name. In Python and Rust a member can be a module too.
    pub(super) fn as_module(&self) -> Option<String> {
        let Some(member) = self.member else { return Some(self.module.to_owned()) };
        let dot = if self.module.ends_with('.') { "" } else { "." };
        matches!(Language::of(self.from)?, Language::Python | Language::Rust)
            .then(|| format!("{}{dot}{member}", self.module))
    }

    pub(super) fn can_be(&self, tree: &Tree, file: &Path) -> bool {
        let is_alike = || modules::can_be(self.from, self.module, file);
        match Language::of(self.from) {
            _ if self.module.starts_with('.') => is_alike(),
            language if language != Language::of(file) => false,
            Some(Language::Python) => is_alike() && self.starts_outside_packages(tree, file),
            Some(Language::Go) => packages::go_import_path(tree, folder(file)).is_some_and(|path| path == self.module),
            Some(Language::Rust) => self.can_be_in_rust(tree, file),
            _ => is_alike(),
        }
    }

    /// A package's own folder is not on Python's path.
    fn starts_outside_packages(&self, tree: &Tree, file: &Path) -> bool {
        let module = modules::import_path(file);
        let root = module.ancestors().nth(self.module.split('.').count()).unwrap_or(Path::new(""));
        root.as_os_str().is_empty() || matches!(tree.read(&root.join("__init__.py")), Ok(None))
    }

    fn can_be_in_rust(&self, tree: &Tree, file: &Path) -> bool {
        let (module, path) = (modules::import_path(file), self.module.replace('.', "/"));
        let (first, rest) = path.split_once('/').unwrap_or((&path, ""));
        let is_in_library = self.from.iter().any(|step| step == "src");
        if first == "crate" && is_in_library || packages::crate_name(tree, file).is_some_and(|name| name == first) {
            return module.ends_with(Path::new("src").join(rest));
        }
        // Outside the library, any other first name is that of another crate or of the tests' own module.
        is_in_library && module.ends_with(path.trim_start_matches("self/").replace("super", "").trim_start_matches('/'))
    }
}
