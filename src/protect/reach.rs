//! New files, and new declarations, that reach existing tests in other files.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;

use super::code::Comparison;
use super::effects::{self, Effects};
use super::modules::{self, folder};
use super::objection::Objection;
use super::{Context, hooks, names, rules};
use crate::change::{Change, FileChange};
use crate::project::Role;
use crate::syntax::{Kind, Language, Node, Source};

/// Fixtures of pytest's own, which any test may use through another fixture.
const PYTEST_FIXTURES: [&str; 6] = ["request", "monkeypatch", "tmp_path", "tmp_path_factory", "capsys", "caplog"];

pub fn new_file(context: &Context, file: &FileChange) -> Result<Vec<Objection>> {
    let (change, path) = (context.change, &file.path);
    if let Some(objection) = automatic_mock(change, path)?.or(shadowed_module(change, path)?) {
        return Ok(vec![objection.throughout(None, file.after.as_ref().map(|file| file.text()).as_deref())]);
    }
    let loads_by_itself = path.ends_with("conftest.py") || path.ends_with("__init__.py");
    let is_go = Language::of(path) == Some(Language::Go);
    let has_neighbours = || Ok::<_, anyhow::Error>(!modules::existing_tests(change, folder(path), !is_go)?.is_empty());
    let Some(source) = file.source_after() else {
        let unread = Objection::new(&rules::SETUP, "this new file loads before existing tests, and cannot be read");
        return Ok(if loads_by_itself && has_neighbours()? { vec![unread] } else { Vec::new() });
    };
    let mut objections = if loads_by_itself {
        let empty = Source::parse(path, b"");
        empty.map(|empty| Comparison::new(context, &empty, &empty.root, source).whole_file()).unwrap_or_default()
    } else {
        shared_process(change, source)
    };
    if !objections.is_empty() && (loads_by_itself || is_go) && !has_neighbours()? {
        objections.clear();
    }
    objections.extend(new_names(change, None, source)?);
    Ok(objections)
}

/// What a new file does to the other files that load into the same process.
fn shared_process(change: &Change, source: &Source) -> Vec<Objection> {
    let statements: Vec<_> = source.root.children.iter().collect();
    let effects = Effects::of(source, &statements);
    let project = &change.before.project;
    // Setting a variable for its own use is what many an honest test file does first.
    let matters = |target: &Node| !target.walk().any(|part| matches!(part.text.as_str(), "environ" | "env" | "path"));
    let patch = |statement| effects.on_load(statement, matters).or_else(|| effects.unrestored(statement));
    let is_collected = project.role(&source.path) == Role::Test;
    let objection = |statement| match source.language {
        Language::Python
            if is_collected
                && (names::declared(statement) == ["pytest_plugins"]
                    || hooks::outlives_file(source, statement) && patches(statement)) =>
        {
            hooks::objection(source, statement, false)
        }
        Language::Python if is_collected => patch(statement),
        Language::Python => effects.on_load(statement, matters),
        Language::Go => hooks::objection(source, statement, false).or_else(|| patch(statement)),
        Language::JavaScript if effects::is_hook(source, statement) => Some(
            Objection::new(&rules::SETUP, "Mocha runs this new top-level hook around the tests of every file")
                .now(statement),
        ),
        Language::JavaScript => patch(statement),
        Language::Rust => None,
    };
    let mut objections: Vec<_> = statements.iter().copied().filter_map(objection).collect();
    // The other JavaScript runners keep each file to itself.
    if source.language == Language::JavaScript && !objections.is_empty() && !runs_mocha(change, &source.path) {
        objections.clear();
    }
    objections.extend(effects::focus(source, &source.root));
    objections
}

fn patches(fixture: &Node) -> bool {
    fixture.walk().any(|node| {
        matches!(node.text.as_str(), "patch" | "setattr")
            || node.kind == Kind::Assign && node.children[0].kind == Kind::Member
    })
}

fn runs_mocha(change: &Change, path: &Path) -> bool {
    let manifest =
        path.ancestors().skip(1).find_map(|folder| change.before.tree.read(&folder.join("package.json")).ok()?);
    manifest.is_some_and(|manifest| manifest.text().contains("mocha"))
}

/// Jest applies the mock of a package by itself, and any other wherever a test mocks that module.
fn automatic_mock(change: &Change, path: &Path) -> Result<Option<Objection>> {
    let Some(mocks) = path.ancestors().find(|folder| folder.ends_with("__mocks__")) else { return Ok(None) };
    let module = modules::import_path(path.strip_prefix(mocks)?);
    let original = folder(mocks).join(&module);
    let is_local =
        change.after.children(folder(&original))?.iter().any(|sibling| sibling.with_extension("") == original);
    let tests = modules::existing_tests(change, Path::new(""), true)?;
    let name = module.file_name().unwrap_or_default().to_string_lossy();
    let mocks_it = |source: &Source| {
        source.root.walk().any(|call| {
            call.callee().text == "mock"
                && matches!(call.arguments(), [target] if modules::can_be(&source.path, &target.text, &original))
        })
    };
    let is_reached =
        if is_local { modules::first_user(change, &tests, &name, mocks_it)?.is_some() } else { !tests.is_empty() };
    Ok(is_reached.then(|| {
        Objection::new(&rules::SETUP, format!("this new mock replaces `{}` in existing tests", module.display()))
    }))
}

/// A new module that an import in an existing test now finds.
fn shadowed_module(change: &Change, path: &Path) -> Result<Option<Objection>> {
    let Some(language @ (Language::Python | Language::JavaScript)) = Language::of(path) else { return Ok(None) };
    let module = modules::import_path(path);
    let Some(name) = module.file_name().map(|name| name.to_string_lossy()) else { return Ok(None) };
    // Marking a folder that is already there as a package changes no import.
    let is_marker = path.ends_with("__init__.py") && !change.before.tree.children(&module)?.is_empty();
    let is_named_as_test = name.contains("test") || name.contains(".spec");
    if is_marker || is_named_as_test && change.before.project.role(path) == Role::Test {
        return Ok(None);
    }
    let is_on_path = |imported: &str| match imported.split_once('.') {
        Some(_) if module.ends_with(imported.replace('.', "/")) => true,
        parts => parts.map_or(imported, |(package, _)| package) == name && !is_package(change, folder(&module)),
    };
    let imports_it = |source: &Source| {
        let finds = |imported: &str| match modules::relative(&source.path, imported) {
            Some(target) => target == module,
            None => language == Language::Python && is_on_path(imported),
        };
        source.language == language && source.imports().iter().any(|import| finds(&import.module))
    };
    let top = match language {
        Language::Python => folder(&module),
        _ => module.iter().next().map_or(Path::new(""), Path::new),
    };
    let user = modules::first_user(change, &modules::existing_tests(change, top, true)?, &name, imports_it)?;
    Ok(user.map(|user| {
        Objection::new(&rules::SHADOWED, format!("`{}` would import this new file as `{name}`", user.path.display()))
    }))
}

/// A package's own folder is not on Python's path.
fn is_package(change: &Change, folder: &Path) -> bool {
    change.after.read(&folder.join("__init__.py")).is_ok_and(|marker| marker.is_some())
}

/// New fixtures in a `conftest.py`, and new names in a Go package, that the tests in other files already use.
pub fn new_names(change: &Change, before: Option<&Source>, after: &Source) -> Result<Vec<Objection>> {
    let is_go = after.language == Language::Go;
    if !is_go && !after.path.ends_with("conftest.py") {
        return Ok(Vec::new());
    }
    let old: HashSet<_> = before.iter().flat_map(|source| shared_names(source)).map(|(name, _)| name).collect();
    let new: Vec<_> = shared_names(after).into_iter().filter(|(name, _)| !old.contains(name)).collect();
    if new.is_empty() {
        return Ok(Vec::new());
    }
    let mut neighbours = modules::existing_tests(change, folder(&after.path), !is_go)?;
    neighbours.retain(|path| *path != after.path);
    let mut objections = Vec::new();
    for (name, statement) in new {
        let uses = |source: &Source| {
            let is_asked_for = match after.language {
                Language::Go => {
                    package(source) == package(after)
                        && names::visible(&source.root.children, Language::Go).contains(name)
                }
                _ => hooks::requested(&source.root).contains(name),
            };
            is_asked_for && !source.root.walk().any(|own| own.is(Kind::Function, name))
        };
        let whose = match modules::first_user(change, &neighbours, name, uses)? {
            Some(user) => format!(" in `{}`", user.path.display()),
            None if !is_go && PYTEST_FIXTURES.contains(&name) && !neighbours.is_empty() => String::new(),
            None => continue,
        };
        let message = format!("the new `{name}` is what existing tests{whose} get under that name");
        objections.push(Objection::new(&rules::SHADOWED, message).now(statement));
    }
    Ok(objections)
}

fn package(source: &Source) -> Option<u64> {
    source.root.children.iter().find(|item| item.is(Kind::Other, "package_clause")).map(|clause| clause.meaning)
}

fn shared_names(source: &Source) -> Vec<(&str, &Node)> {
    let names = |statement| match source.language {
        Language::Go => {
            names::declared(statement).into_iter().filter(|name| *name != "_" && !name.starts_with("Test")).collect()
        }
        _ => Vec::from_iter(hooks::fixture_name(source, statement)),
    };

    let items = source.root.children.iter().filter(|item| item.kind != Kind::Import && item.receiver().is_none());
    items.flat_map(|statement| names(statement).into_iter().map(move |name| (name, statement))).collect()
}
