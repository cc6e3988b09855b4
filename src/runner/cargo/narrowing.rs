//! Narrows `cargo test` toward some files. Where a file's place does not tell, more is run, never less.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::project::document;
use crate::runner::detect::text;
use crate::runner::script::{self, Step};
use crate::syntax::Source;
use crate::tree::Tree;

/// The flags with which a command picks its own targets.
pub const TARGET_FLAGS: &[&str] = &["--all-targets", "--bin", "--bins", "--doc", "--lib", "--test", "--tests"];
/// This many keep the command far below the system's limit on its length.
const MOST_SKIPS: usize = 500;

pub fn narrow(step: &Step, tree: &Tree, files: &[PathBuf]) -> Step {
    let mut words = step.words.clone();
    let picks_targets = words.iter().any(|word| TARGET_FLAGS.contains(&word.split('=').next().unwrap_or(word)));
    let targets: Option<Vec<_>> = files.iter().map(|file| targets_of(tree, file)).collect();
    let Some(targets) = targets.filter(|_| !picks_targets) else { return Step { words } };
    let targets: BTreeSet<String> = targets.into_iter().flatten().collect();

    let end = words.iter().position(|word| word == "--").unwrap_or(words.len());
    let is_piped = words.iter().any(|word| word.contains(['|', '>']));
    let skips = if targets.contains("--bins") && !is_piped { other_modules(tree, files) } else { Vec::new() };
    words.extend((end == words.len() && !skips.is_empty()).then(|| "--".to_owned()));
    words.extend(skips.iter().map(|module| format!("--skip={}", script::quote(module))));
    words.splice(end..end, targets);
    Step { words }
}

/// The flags for the targets that hold the tests in a file.
fn targets_of(tree: &Tree, file: &Path) -> Option<Vec<String>> {
    let package = package_of(tree, file)?;
    let manifest = document::read(tree, &package.join("Cargo.toml"));
    let inside = file.strip_prefix(package).ok()?;
    if inside.parent()? == Path::new("tests") && manifest["test"].is_null() && manifest["package"]["autotests"] != false
    {
        return Some(vec![format!("--test={}", script::quote(inside.file_stem()?))]);
    }
    let has_doctests = Source::parse(file, &tree.read(file).ok()??.bytes)?.tests().iter().any(|test| test.doctest);
    let is_unit = inside.starts_with("src") && !has_doctests && manifest["test"].is_null();
    let library = text(tree, &package.join("src/lib.rs")).map(|_| "--lib");
    is_unit.then(|| library.into_iter().chain(["--bins"]).map(str::to_owned).collect())
}

fn package_of<'f>(tree: &Tree, file: &'f Path) -> Option<&'f Path> {
    file.ancestors().find(|folder| text(tree, &folder.join("Cargo.toml")).is_some())
}

/// How the names of unit tests in other files begin. A filter matches anywhere in a name, so one that could match a
/// test of `files` is left out.
fn other_modules(tree: &Tree, files: &[PathBuf]) -> Vec<String> {
    let own_modules: Vec<String> = files.iter().filter_map(|file| module_of(tree, file)).collect();
    let own_texts: Vec<String> = files.iter().filter_map(|file| text(tree, file)).collect();
    let could_match = |module: &String| {
        let name = module.rsplit("::").nth(1).unwrap_or_default();
        let declares = |text: &String| {
            let mut declared = text.split("mod ").skip(1).filter_map(|rest| Some(rest.split_once('{')?.0.trim()));
            declared.any(|inner| !inner.contains(';') && inner.ends_with(name))
        };
        own_modules.iter().any(|own| own.contains(module)) || own_texts.iter().any(declares)
    };
    let sources = tree.paths().unwrap_or_default().iter().filter(|path| path.extension().is_some_and(|it| it == "rs"));
    let sources: Vec<_> = sources.filter_map(|path| Some((module_of(tree, path)?, text(tree, path)?))).collect();
    // With `#[path]`, a file's place does not give its module's name.
    if sources.iter().any(|(_, text)| text.contains("#[path")) {
        return Vec::new();
    }
    let tested = sources.into_iter().filter(|(_, text)| text.contains("test]")).map(|(module, _)| module);
    tested.filter(|module| !could_match(module)).collect::<BTreeSet<_>>().into_iter().take(MOST_SKIPS).collect()
}

/// `a::b::` for `src/a/b.rs` or `src/a/b/mod.rs`.
fn module_of(tree: &Tree, file: &Path) -> Option<String> {
    let inside = file.strip_prefix(package_of(tree, file)?.join("src")).ok()?.with_extension("");
    let names = inside.iter().filter(|name| *name != "mod").map(|name| format!("{}::", name.display()));
    Some(names.collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tree::File;

    #[test]
    fn other_modules_are_skipped_unless_the_filter_could_match_a_wanted_test() {
        let tested = "#[cfg(test)] mod tests { #[test] fn works() {} }";
        let modules = ["cart", "shop/cart", "shop/mod", "shop/tax", "tests", "user"];
        let files = modules.map(|module| (format!("src/{module}.rs"), tested));
        let others = [("Cargo.toml".into(), ""), ("src/lib.rs".into(), ""), ("tests/outer.rs".into(), "")];
        let tree =
            Tree::from_files(files.into_iter().chain(others).map(|(path, text)| (path.into(), File::plain(text))));
        let narrowed = |command, file: &str| narrow(&script::steps(command)[0], &tree, &[file.into()]).words.join(" ");

        let skips = "--skip=shop::tax:: --skip=user::";
        let unquoted = |command| narrowed(command, "src/shop/cart.rs").replace('\'', "");
        assert_eq!(unquoted("cargo test"), format!("cargo test --bins --lib -- {skips}"));
        assert_eq!(unquoted("cargo test -- --ignored"), format!("cargo test --bins --lib -- --ignored {skips}"));
        assert_eq!(narrowed("cargo test", "tests/outer.rs"), "cargo test --test=outer");
        assert_eq!(narrowed("cargo test --doc", "src/user.rs"), "cargo test --doc");
    }
}
