//! Which of the project's functions a test calls, whether or not they exist yet.

use std::path::{Path, PathBuf};

use crate::agent::Task;
use crate::change::Change;
use crate::judgement::TestRecord;
use crate::project::Role;
use crate::project::trace::resolve;
use crate::syntax::{Import, Language, Node, Source};

/// A function that the tests call, and the file that it is in or ought to be in.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Target {
    pub path: PathBuf,
    pub name: String,
}

pub fn target(change: &Change, test: &Source, callee: &Node, task: &Task, failing: &[TestRecord]) -> Option<Target> {
    let dotted = callee.dotted()?;
    let (local, name) = (dotted.split('.').next()?, dotted.rsplit('.').next()?);
    let import = test.imports().iter().find(|import| import.local == local);
    let exists = |path: &PathBuf| change.after.read(path).is_ok_and(|file| file.is_some());
    let (path, name) = match test.language {
        Language::Python => {
            let resolved = import.and(test.resolve(callee))?;
            let (module, name) = resolved.rsplit_once('.')?;
            (python_module(change, &test.path, module, failing)?, name.to_owned())
        }
        Language::JavaScript => {
            let import = import
                .filter(|import| import.module.starts_with('.') && (import.member.is_none() || local == dotted))?;
            let name = import.member.as_deref().unwrap_or(if local == dotted { "default" } else { name });
            (javascript_module(&test.path, import, exists), name.to_owned())
        }
        _ if task.name.as_deref() != Some(name) => return None,
        Language::Go => {
            (home_of(change, test.path.with_file_name("dummy.go"), &format!("func {name}(")), name.to_owned())
        }
        Language::Rust => {
            let library = test.path.ancestors().map(|folder| folder.join("src/lib.rs")).find(exists)?;
            (home_of(change, library, &format!("fn {name}(")), name.to_owned())
        }
    };
    (change.before.project.role(&path) == Role::Production).then_some(Target { path, name })
}

/// The file beside `otherwise` that already holds `declaration`, if there is one.
fn home_of(change: &Change, otherwise: PathBuf, declaration: &str) -> PathBuf {
    let siblings = otherwise.parent().and_then(|folder| change.after.children(folder).ok()).unwrap_or_default();
    let declares =
        |path: &PathBuf| change.after.read(path).ok().flatten().is_some_and(|file| file.text().contains(declaration));
    siblings.into_iter().find(declares).unwrap_or(otherwise)
}

/// `None` for a module that is not the project's.
fn python_module(change: &Change, test: &Path, module: &str, failing: &[TestRecord]) -> Option<PathBuf> {
    let exists = |path: &PathBuf| change.after.read(path).is_ok_and(|file| file.is_some());
    let is_folder = |path: &Path| change.after.children(path).is_ok_and(|children| !children.is_empty());
    let (relative, package) = (module.replace('.', "/"), module.split('.').next()?);
    let roots: Vec<_> = test.ancestors().skip(1).flat_map(|folder| [folder.join("src"), folder.to_owned()]).collect();
    let file = |root: &PathBuf| root.join(format!("{relative}.py"));
    let is_missing = failing.iter().any(|test| test.message.contains(&format!("No module named '{package}'")));
    let existing = roots.iter().flat_map(|root| [file(root), root.join(&relative).join("__init__.py")]).find(exists);
    existing.or_else(|| roots.iter().find(|root| is_folder(&root.join(package))).map(file)).or_else(|| {
        let source_folder = roots.iter().find(|root| root.ends_with("src") && is_folder(root));
        source_folder.or(roots.last()).filter(|_| is_missing).map(file)
    })
}

fn javascript_module(test: &Path, import: &Import, exists: impl Fn(&PathBuf) -> bool) -> PathBuf {
    let named = resolve(test.parent().unwrap_or(test), &import.module);
    let has_extension = Language::of(&named).is_some();
    let stem = if has_extension { named.with_extension("") } else { named.clone() };
    let spellings = [stem.clone(), stem.join("index")].into_iter().flat_map(|stem| {
        ["ts", "tsx", "js", "jsx", "mjs", "cjs"].map(|extension| stem.with_added_extension(extension))
    });
    spellings.into_iter().find(exists).unwrap_or_else(|| {
        match test.extension().is_some_and(|extension| extension == "ts" || extension == "tsx") {
            true => stem.with_added_extension("ts"),
            false if has_extension => named,
            false => stem.with_added_extension("js"),
        }
    })
}
