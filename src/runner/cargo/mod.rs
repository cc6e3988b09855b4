//! `cargo test`.

mod dependencies;
mod narrowing;
mod report;

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::detect::{is_member, text};
use super::script::{self, Step};
use super::{Kit, Launch, Report, Runner, Selection, Site};
use crate::project::document::{self, Format};
use crate::sandbox::Stage;
use crate::tree::Tree;

const FOR_WORKSPACE: &str = "cargo test --workspace";

#[derive(Debug)]
struct Cargo {
    command: String,
    is_users_command: bool,
    program: PathBuf,
    /// From the tree's root.
    target: PathBuf,
    /// Whether Cargo has to write to its home before it can build.
    must_unpack: bool,
}

pub fn detect(site: &Site) -> Result<Option<Box<dyn Runner>>> {
    let is_workspace = has_workspace(site.tree, site.folder);
    let default = if is_workspace { FOR_WORKSPACE } else { "cargo test" };
    let Some(command) = site.command_or(default, runs_tests) else { return Ok(None) };
    let has_tests = || site.sources.iter().filter_map(|path| text(site.tree, path)).any(|text| holds_tests(&text));
    if site.command.is_none() && !(site.has("Cargo.toml") && (is_workspace || !is_in_workspace(site)) && has_tests()) {
        return Ok(None);
    }
    let program = site.toolchain("cargo", "Cargo", "https://rustup.rs")?;
    let lock = site.text("Cargo.lock").and_then(|text| Format::Toml.parse(text.as_bytes()).ok()).unwrap_or_default();
    let must_unpack = cargo_home().is_some_and(|home| dependencies::are_packed(&home, &lock));
    Ok(Some(Box::new(Cargo {
        command,
        is_users_command: site.command.is_some(),
        program,
        target: site.folder.join("target"),
        must_unpack,
    })))
}

fn has_workspace(tree: &Tree, folder: &Path) -> bool {
    !document::read(tree, &folder.join("Cargo.toml"))["workspace"].is_null()
}

fn runs_tests(step: &Step) -> bool {
    step.calls("cargo", "test")
}

fn holds_tests(text: &str) -> bool {
    text.contains("test]") || text.contains("cfg(test") || text.contains("```")
}

/// Cargo takes a package under a workspace for a member unless the workspace leaves it out.
fn is_in_workspace(site: &Site) -> bool {
    site.folder.ancestors().skip(1).any(|root| {
        let workspace = &document::read(site.tree, &root.join("Cargo.toml"))["workspace"];
        let mut folders = site.folder.strip_prefix(root).into_iter().flat_map(Path::ancestors);
        !workspace.is_null() && !folders.any(|folder| is_member(document::strings(&workspace["exclude"]), folder))
    })
}

/// Cargo trusts a build that is newer than its source, and times can be forged. Forgetting the builds
/// of the tree's own packages keeps those of their dependencies, and the compiler's checked increments.
fn forget_own_builds(kit: &Kit, target: &Path) -> Result<String> {
    let manifests = kit.tree.paths()?.iter().filter(|path| path.ends_with("Cargo.toml"));
    let names =
        manifests.filter_map(|path| Some(script::quote(document::read(kit.tree, path)["package"]["name"].as_str()?)));
    let (target, hash) = (script::quote(kit.root.join(target)), "?".repeat(16));
    let records =
        names.flat_map(|name| ["*", "*/*"].map(|profile| format!(" {target}/{profile}/.fingerprint/{name}-{hash}")));
    Ok(format!("rm -rf{}\n", records.collect::<String>()))
}

fn build_into(target: &Path, launch: &mut Launch) {
    launch.set("CARGO_TARGET_DIR", target);
    launch.set("CARGO_BUILD_BUILD_DIR", target);
}

fn cargo_home() -> Option<PathBuf> {
    tool_home("CARGO_HOME", ".cargo")
}

fn tool_home(variable: &str, name: &str) -> Option<PathBuf> {
    std::env::var_os(variable)
        .map(PathBuf::from)
        .or_else(|| Some(std::env::home_dir()?.join(name)))
        .filter(|it| it.is_dir())
}

impl Runner for Cargo {
    fn command(&self) -> &str {
        &self.command
    }

    fn sorts_by_name(&self) -> bool {
        true
    }

    fn declares(&self, tree: &Tree, folder: &Path, name: &str) -> bool {
        let manifests = tree.paths().unwrap_or_default().iter().filter(|path| path.starts_with(folder));
        let mut texts = manifests.filter(|path| path.ends_with("Cargo.toml") || path.ends_with("Cargo.lock"));
        texts.any(|path| {
            text(tree, path).is_some_and(|text| text.split([' ', '"', '\n', '.', '=', ']']).any(|word| word == name))
        })
    }

    fn installation(&self) -> Vec<PathBuf> {
        let toolchains = tool_home("RUSTUP_HOME", ".rustup").map(|home| home.join("update-hashes"));
        let crates = cargo_home().map(|home| home.join("registry/cache"));
        toolchains.into_iter().chain(crates).chain([self.program.clone()]).collect()
    }

    fn enter(&self, root: &Path, launch: &mut Launch) {
        if let Some(home) = cargo_home() {
            launch.set("CARGO_HOME", &home);
            // A copy gets a cache at another path, for which Cargo compiles every dependency again.
            if self.must_unpack { &mut launch.command.caches } else { &mut launch.command.readable }.push(home);
        }
        if let Some(home) = tool_home("RUSTUP_HOME", ".rustup") {
            launch.set("RUSTUP_HOME", &home);
            launch.command.readable.push(home);
        }
        // A folder outside the tree would keep this build for the user's next one.
        build_into(&root.join(&self.target), launch);
        // The judge installs nothing.
        launch.set("CARGO_NET_OFFLINE", "true");
    }

    fn prepare(&self, stage: &Stage, tree: &Tree, folder: &Path, _: Selection) -> Result<()> {
        dependencies::provide(self, stage, tree, folder)
    }

    fn instrument(&self, kit: &Kit, launch: &mut Launch) -> Result<()> {
        kit.add("cargo", include_str!("cargo.sh"))?;
        launch.prepend("PATH", kit.folder(), ":");
        for (name, value) in [("CARGO_TERM_COLOR", "never"), ("CARGO_TERM_QUIET", "false"), ("INSTA_UPDATE", "no")] {
            launch.set(name, value);
        }
        launch.unset("RUST_TEST_NOCAPTURE");
        launch.script.insert_str(0, &forget_own_builds(kit, &self.target)?);
        Ok(())
    }

    fn script(&self, kit: &Kit) -> String {
        // The work may have made a workspace of a single package.
        let is_widened = !self.is_users_command && has_workspace(kit.tree, kit.package);
        let command = if is_widened { FOR_WORKSPACE } else { &self.command };
        script::for_selection(command, kit.selection, runs_tests, |step, files| {
            Some(narrowing::narrow(step, kit.tree, files))
        })
    }

    fn read(&self, kit: &Kit, stream: &[u8]) -> Report {
        report::read(kit, &String::from_utf8_lossy(stream))
    }
}
