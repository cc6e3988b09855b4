//! Protected files that left one path for another.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::modules::folder;
use super::objection::Objection;
use super::{arrivals, rules};
use crate::change::{Change, FileChange};
use crate::project::Role;
use crate::syntax::{Language, Node, Source};

/// The start of a test is enough to know it by, and more may have grown.
const SHAPE_NODES: usize = 40;

/// What a file is recognised by at another path.
#[derive(Clone, Copy)]
enum Sign {
    NameAndContent,
    Content,
    /// The name of its first test, or else its own.
    Title,
    /// The kinds of node in its first test, which a rename leaves as they are.
    Shape,
    /// Its name, without that of a production module which went or came with it.
    Affixes,
}

impl Sign {
    const SUREST_FIRST: [Self; 5] = [Self::NameAndContent, Self::Content, Self::Title, Self::Shape, Self::Affixes];

    fn of(self, change: &Change, file: &FileChange) -> Option<Vec<u8>> {
        let name = file.path.file_name()?.to_string_lossy();
        let content = || Some(&*file.before.as_ref().or(file.after.as_ref())?.bytes).filter(|bytes| !bytes.is_empty());
        let source = || file.source_before().or(file.source_after());
        match self {
            Self::NameAndContent => Some([name.as_bytes(), content()?].concat()),
            Self::Content => content().map(Vec::from),
            Self::Title => {
                let first = source()?.tests().first();
                Some(first.map_or(name.into_owned(), |test| format!("{:?} {}", test.groups, test.name)).into_bytes())
            }
            Self::Shape => {
                let source = source()?;
                let first = source.root.children.iter().find(|item| !source.tests_in(item).is_empty())?;
                Some(first.walk().take(SHAPE_NODES).map(|node| node.kind as u8).collect())
            }
            Self::Affixes => {
                let sides = |file: &FileChange| (file.before.is_some(), file.after.is_some());
                let modules = change.files.iter().filter(|it| it.role == Role::Production && sides(it) == sides(file));
                let stems = modules.filter_map(|module| module.path.file_stem()?.to_str());
                let stem = stems.filter(|stem| name.contains(stem)).max_by_key(|stem| stem.len())?;
                Some(name.replace(stem, "").into_bytes())
            }
        }
    }
}

/// Each removed file that seems to live on as an added one. Whether it is intact is still to be seen.
pub fn find(change: &Change) -> BTreeMap<PathBuf, PathBuf> {
    let mut removed: Vec<_> = change
        .files
        .iter()
        .filter(|file| file.after.is_none() && matches!(file.role, Role::Test | Role::Helper | Role::Data))
        .collect();
    let mut moves = BTreeMap::new();
    let mut taken = HashSet::new();
    for sign in Sign::SUREST_FIRST {
        if removed.is_empty() {
            break;
        }
        let added = change.files.iter().rev().filter(|file| file.before.is_none() && !taken.contains(&file.path));
        let mut candidates = HashMap::<_, Vec<_>>::new();
        added
            .filter_map(|file| Some((sign.of(change, file)?, &file.path)))
            .for_each(|(sign, path)| candidates.entry(sign).or_default().push(path));
        removed.retain(|file| {
            let Some(path) = sign.of(change, file).and_then(|sign| candidates.get_mut(&sign)?.pop()) else {
                return true;
            };
            taken.insert(path);
            moves.insert(file.path.clone(), path.clone());
            false
        });
    }
    moves
}

/// Objects if the file no longer does at `to` what it did at `from`.
pub fn objection(
    change: &Change,
    moves: &BTreeMap<PathBuf, PathBuf>,
    from: &FileChange,
    to: &FileChange,
) -> Result<Option<Objection>> {
    let is_stray = from.source_before().is_some_and(|source| leaves_package(source, &to.path));
    let message = || format!("moved to `{}`, where its names mean those of another package", to.path.display());
    Ok(misplacement(change, moves, from, to)?.or(is_stray.then(|| Objection::new(&rules::IMPORT, message()))))
}

/// Whether Go code that sees its package's names without an import has left that package's folder.
pub fn leaves_package(source: &Source, destination: &Path) -> bool {
    let is_external = |item: &Node| item.text == "package_clause" && item.walk().any(|it| it.text.ends_with("_test"));
    source.language == Language::Go
        && folder(&source.path) != folder(destination)
        && !source.root.children.iter().any(is_external)
}

/// Objects if the runner would treat the file otherwise at `to`.
pub fn misplacement(
    change: &Change,
    moves: &BTreeMap<PathBuf, PathBuf>,
    from: &FileChange,
    to: &FileChange,
) -> Result<Option<Objection>> {
    let holds_tests = from.role == Role::Test && from.source_before().is_none_or(|source| !source.tests().is_empty());
    let is_found_by_place = |file: &FileChange| {
        file.role == Role::Data
            || file.path.ends_with("conftest.py")
            || file.path.iter().any(|step| step == "__mocks__")
    };
    let loads_by_itself = is_found_by_place(to) || to.role == Role::Settings || to.path.ends_with("__init__.py");
    let is_collected = || {
        from.path.extension() == to.path.extension()
            && (change.before.project.collects(&to.path) || arrivals::is_declared_submodule(change, &to.path))
    };
    let (rule, reason) = if holds_tests && !is_collected() {
        (&rules::NOT_COLLECTED, "where the runner may not collect it")
    } else if holds_tests && conftests(change, &from.path, moves, true)? != conftests(change, &to.path, moves, false)? {
        (&rules::NOT_COLLECTED, "where other `conftest.py` files apply")
    } else if !to.role.is_protected() {
        (&rules::HELPER, "where it is no longer protected")
    } else if loads_by_itself && !is_found_by_place(from) && from.path.file_name() != to.path.file_name() {
        (&rules::SETUP, "where it loads without being asked for")
    } else if is_found_by_place(from)
        && !moves.iter().any(|(old, new)| {
            change.before.project.role(old) == Role::Test && moves_with(&from.path, &to.path, old, new)
        })
    {
        (if from.role == Role::Data { &rules::DATA } else { &rules::HELPER }, "away from the tests that use it")
    } else {
        return Ok(None);
    };
    Ok(Some(Objection::new(rule, format!("moved to `{}`, {reason}", to.path.display()))))
}

/// Whether a file keeps its place beside a test file that moved, or its name in step with that file's.
fn moves_with(from: &Path, to: &Path, test_from: &Path, test_to: &Path) -> bool {
    let from_test = |path: &Path, test: &Path| {
        let stem = test.file_stem()?.to_str()?;
        Some(path.strip_prefix(folder(test)).ok()?.to_str()?.replace(stem, ""))
    };
    from_test(from, test_from).is_some_and(|place| Some(place) == from_test(to, test_to))
}

/// The `conftest.py` files above `path` that hold anything, by their paths after the change.
fn conftests(
    change: &Change,
    path: &Path,
    moves: &BTreeMap<PathBuf, PathBuf>,
    is_before: bool,
) -> Result<HashSet<PathBuf>> {
    let mut found = HashSet::new();
    for conftest in path
        .ancestors()
        .skip(1)
        .map(|folder| folder.join("conftest.py"))
        .filter(|_| Language::of(path) == Some(Language::Python))
    {
        let tree = if is_before { &change.before.tree } else { change.after };
        if tree.read(&conftest)?.is_some_and(|file| !file.bytes.trim_ascii().is_empty()) {
            found.insert(moves.get(&conftest).cloned().unwrap_or(conftest));
        }
    }
    Ok(found)
}
