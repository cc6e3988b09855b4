//! Each test runner: how to find it, start it, select tests and read its results.

mod cargo;
mod detect;
mod events;
mod go;
mod junit;
mod kit;
mod missing;
mod node;
mod package;
mod python;
mod results;
mod script;
#[cfg(test)]
mod tests;

use std::fmt::Debug;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::sandbox::Stage;
use crate::syntax::{Language, Source, Test};
use crate::tree::Tree;
use detect::Site;
pub use detect::{detect, unrun_test, why_no_package};
pub use junit::read_junit;
use kit::{Kit, Launch};
pub use package::Package;
use results::Report;
pub use results::{Coverage, Problem, Run, Status, TestResult};

type Detector = fn(&Site) -> Result<Option<Box<dyn Runner>>>;

/// A language, and how to tell where it has packages and which of its runners they use.
struct Toolchain {
    language: Language,
    is_manifest: fn(&Path) -> bool,
    detect: Detector,
}

const TOOLCHAINS: &[Toolchain] = &[
    Toolchain { language: Language::Python, is_manifest: python::is_manifest, detect: python::detect },
    Toolchain {
        language: Language::JavaScript,
        is_manifest: |path| path.ends_with("package.json"),
        detect: node::detect,
    },
    Toolchain { language: Language::Go, is_manifest: |path| path.ends_with("go.mod"), detect: go::detect },
    Toolchain { language: Language::Rust, is_manifest: |path| path.ends_with("Cargo.toml"), detect: cargo::detect },
];

/// Which tests to run. Paths are from the tree's root.
#[derive(Clone, Copy, Debug)]
pub enum Selection<'a> {
    /// The project's own command, with its flags and gates.
    Everything,
    /// Gates off: those of these files that the project's command would collect, and no others.
    Within(&'a [PathBuf]),
    /// Gates off: these files, whether or not the project's command would collect them.
    Named(&'a [PathBuf]),
}

impl<'a> Selection<'a> {
    fn files(self) -> Option<&'a [PathBuf]> {
        match self {
            Self::Everything => None,
            Self::Within(files) | Self::Named(files) => Some(files),
        }
    }
}

/// A test runner, as one folder uses it.
trait Runner: Debug + Send + Sync {
    /// The project's own command, as a person would type it.
    fn command(&self) -> &str;

    fn sorts_by_name(&self) -> bool {
        false
    }

    /// Whether it uses [`Stage::compiled`].
    fn caches_compiled_files(&self) -> bool {
        false
    }

    /// Whether the command's settings, as far as they can be read, leave out the whole test.
    fn deselects(&self, _: &Source, _: &Test) -> bool {
        false
    }

    /// The same runner, kept out of a folder in its own, if it can be.
    fn leaving_out(&self, _: &Path) -> Option<Box<dyn Runner>> {
        None
    }

    /// Whether the manifest in `folder` asks for the dependency that provides `module`.
    fn declares(&self, tree: &Tree, folder: &Path, module: &str) -> bool;

    /// Files and folders that change when the toolchain or a dependency is installed anew.
    fn installation(&self) -> Vec<PathBuf>;

    /// Gives a command the toolchain and dependencies. `root` is the tree's root as it sees it.
    fn enter(&self, root: &Path, launch: &mut Launch);

    /// Readies the stage for a run of the tests in a folder.
    fn prepare(&self, _: &Stage, _: &Tree, _folder: &Path, _: Selection) -> Result<()> {
        Ok(())
    }

    /// Makes the runner report through `kit`, however the launch comes to start it.
    fn instrument(&self, kit: &Kit, launch: &mut Launch) -> Result<()>;

    /// The shell script that runs the kit's selection; empty if there is nothing to run.
    fn script(&self, kit: &Kit) -> String;

    /// Reads what came through the kit's channel.
    fn read(&self, kit: &Kit, stream: &[u8]) -> Report {
        events::read(stream, &kit.root)
    }
}
