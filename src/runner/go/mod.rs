//! `go test`.

mod report;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

use super::detect::text;
use super::script::{self, Step};
use super::{Kit, Launch, Report, Runner, Selection, Site};
use crate::project::trace::resolve;
use crate::sandbox::{Ending, Stage};
use crate::store;
use crate::syntax::Source;
use crate::tree::Tree;

/// Also caches what `go vet` learns about the dependencies.
const BUILD_ALL: &str = "go test -exec true ./...";
/// For a tree that may hold held-back tests, of which nothing may stay in the cache.
const BUILD_DEPENDENCIES: &str = "go build $(go list -e -deps -test -f '{{if or .Standard (and .Module (not .Module.Main))}}{{.ImportPath}}{{end}}' ./... | grep -v ' ')";

#[derive(Debug)]
struct Go {
    command: String,
    program: PathBuf,
    /// Go refuses to test a module that is inside a workspace and not part of it.
    is_outside_workspace: bool,
}

pub fn detect(site: &Site) -> Result<Option<Box<dyn Runner>>> {
    let has_tests = site.has("go.mod") && site.sources.iter().any(|path| is_test_file(path));
    let command = site.command_or("go test ./...", runs_tests).filter(|_| has_tests || site.command.is_some());
    let Some(command) = command else { return Ok(None) };
    let program = site.toolchain("go", "Go", "https://go.dev/dl")?;
    Ok(Some(Box::new(Go { command, program, is_outside_workspace: is_outside_workspace(site) })))
}

fn is_outside_workspace(site: &Site) -> bool {
    let workspace = site.folder.ancestors().find_map(|root| Some((root, text(site.tree, &root.join("go.work"))?)));
    workspace.is_some_and(|(root, text)| {
        let words = text.lines().flat_map(|line| line.split("//").take(1)).flat_map(str::split_whitespace);
        site.has("go.mod") && !words.map(script::unquote).any(|used| resolve(root, &used) == site.folder)
    })
}

fn runs_tests(step: &Step) -> bool {
    step.calls("go", "test")
}

fn is_test_file(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().ends_with(b"_test.go")
}

fn test_names(tree: &Tree, file: &Path) -> Vec<String> {
    let source = tree.read(file).ok().flatten().and_then(|content| Source::parse(file, &content.bytes));
    source.iter().flat_map(Source::tests).map(|test| test.name.clone()).collect()
}

fn setting(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute())
}

fn build_cache() -> Option<PathBuf> {
    setting("GOCACHE").or_else(|| Some(dirs::cache_dir()?.join("go-build")))
}

fn module_cache() -> Option<PathBuf> {
    setting("GOMODCACHE")
        .or_else(|| Some(setting("GOPATH").or(Some(std::env::home_dir()?.join("go")))?.join("pkg/mod")))
}

fn is_in_inner_module(kit: &Kit, file: &Path) -> bool {
    let mut between = file.ancestors().skip(1).take_while(|folder| *folder != kit.package);
    between.any(|folder| text(kit.tree, &folder.join("go.mod")).is_some())
}

/// Puts the selected files' packages and tests in place of the step's own packages.
fn narrow(step: &Step, kit: &Kit, files: &[PathBuf]) -> Option<Step> {
    let (patterns, mut words): (Vec<_>, Vec<_>) = step.words.iter().cloned().partition(|word| word.starts_with('.'));
    let is_taken = |folder: &Path| {
        let takes = |pattern: &String| match pattern.strip_suffix("...") {
            Some(above) => folder.starts_with(above),
            None => folder == Path::new(pattern),
        };
        let is_passed_over = folder.iter().any(|name| name == "testdata" || name.as_encoded_bytes().starts_with(b"_"));
        matches!(kit.selection, Selection::Named(_))
            || !is_passed_over && (patterns.is_empty() || patterns.iter().any(takes))
    };
    let mut folders = BTreeSet::new();
    let mut names = BTreeSet::new();
    for file in files.iter().filter(|file| is_test_file(file) && !is_in_inner_module(kit, file)) {
        let folder = Path::new(".").join(file.parent()?.strip_prefix(kit.package).ok()?);
        if is_taken(&folder) {
            // An older Go gives up on every package if one that is named has all its files kept to other builds.
            let is_conditional = text(kit.tree, file).is_some_and(|text| text.contains("//go:build "));
            folders.insert(if is_conditional { folder.join("...") } else { folder });
            names.extend(test_names(kit.tree, file));
        }
    }
    let only = format!("-run=^({})$", Vec::from_iter(names).join("|"));
    let after_test = words.iter().position(|word| word == "test")? + 1;
    words.splice(
        after_test..after_test,
        ["-vet=off", &only].map(script::quote).into_iter().chain(folders.iter().map(script::quote)),
    );
    (!folders.is_empty()).then_some(Step { words })
}

impl Runner for Go {
    fn command(&self) -> &str {
        &self.command
    }

    fn declares(&self, tree: &Tree, folder: &Path, package: &str) -> bool {
        let manifest = text(tree, &folder.join("go.mod")).unwrap_or_default();
        let requirements = manifest.lines().filter(|line| !line.starts_with("module"));
        requirements.flat_map(str::split_whitespace).any(|module| Path::new(package).starts_with(module))
    }

    fn installation(&self) -> Vec<PathBuf> {
        module_cache().into_iter().chain([self.program.clone()]).collect()
    }

    fn enter(&self, _: &Path, launch: &mut Launch) {
        if let Some(cache) = build_cache() {
            launch.set("GOCACHE", &cache);
            launch.command.caches.push(cache);
        }
        // Builds are cached by their source's path, so this one must stay where it is.
        if let Some(modules) = module_cache().filter(|modules| modules.is_dir()) {
            launch.set("GOMODCACHE", &modules);
            launch.command.readable.push(modules);
        }
        // The judge installs nothing.
        launch.set("GOPROXY", "off");
        if self.is_outside_workspace {
            launch.set("GOWORK", "off");
        }
        launch.allow_toolchain(&self.program);
    }

    /// A run's writes to the build cache are thrown away, so the dependencies are built into it once, with no test run.
    fn prepare(&self, stage: &Stage, tree: &Tree, folder: &Path, selection: Selection) -> Result<()> {
        let Some(cache) = build_cache() else { return Ok(()) };
        let built = (&self.program.metadata()?.modified()?, &cache, text(tree, &folder.join("go.mod")));
        let marks = store::cache_folder()?.join("go");
        let mark = marks.join(hex::encode(Sha256::digest(format!("{built:?}"))));
        let is_filled = || mark.exists() && cache.join("README").exists();
        if is_filled() {
            return Ok(());
        }
        for folder in [&marks, &cache] {
            fs::create_dir_all(folder).with_context(|| format!("cannot make the cache {}", folder.display()))?;
        }
        // Runs that start side by side wait here, so that only one of them compiles.
        let turn = File::create(marks.join("lock"))?;
        turn.lock()?;
        if !is_filled() {
            let is_whole = selection.files().is_none();
            let mut launch = Launch::new(folder, if is_whole { BUILD_ALL } else { BUILD_DEPENDENCIES }.to_owned());
            self.enter(stage.root(), &mut launch);
            if stage.fill_caches(&launch.into_command())?.ending == Ending::Exited(0) && is_whole {
                store::write(&mark, b"")?;
            }
        }
        Ok(())
    }

    fn instrument(&self, kit: &Kit, launch: &mut Launch) -> Result<()> {
        kit.add("go", include_str!("go.sh"))?;
        kit.add("test-binary", include_str!("test-binary.sh"))?;
        if kit.selection.files().is_some() {
            kit.add("selection", "")?;
        }
        launch.prepend("PATH", kit.folder(), ":");
        Ok(())
    }

    fn script(&self, kit: &Kit) -> String {
        script::for_selection(&self.command, kit.selection, runs_tests, |step, files| narrow(step, kit, files))
    }

    fn read(&self, kit: &Kit, stream: &[u8]) -> Report {
        report::read(kit, &String::from_utf8_lossy(stream))
    }
}
