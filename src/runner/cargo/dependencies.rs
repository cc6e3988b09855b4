//! Spares each run the compiling of the project's dependencies.

use std::collections::HashSet;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::narrowing::TARGET_FLAGS;
use super::{Cargo, runs_tests};
use crate::project::document::{self, Value};
use crate::runner::script::{self, Step};
use crate::runner::{Launch, Runner};
use crate::sandbox::Stage;
use crate::tree::{File, Tree};

const DECIDING_FILES: &[&str] = &["Cargo.toml", "Cargo.lock", "rust-toolchain", "rust-toolchain.toml"];
const CONFIGURATION: &[&str] = &[".cargo/config.toml", ".cargo/config"];
/// The flags that only `cargo test` takes.
const TEST_FLAGS: &[&str] = &["--no-fail-fast", "--no-run"];

/// Builds them once for all runs, where the project has no `target` folder to take them from.
pub fn provide(cargo: &Cargo, stage: &Stage, tree: &Tree, folder: &Path) -> Result<()> {
    let named = |names: &'static [&str]| {
        let paths = tree.paths().unwrap_or_default().iter();
        paths.filter(move |path| names.iter().any(|name| path.ends_with(name)))
    };
    let read = |path: &PathBuf| document::read(tree, path);
    // Cargo's settings can name a linker or a compiler, which would be the attempt's code.
    let is_harmless = |path| read(path).as_object().is_some_and(|tables| tables.keys().all(|name| name == "alias"));
    let is_wanted = named(&["Cargo.toml"]).map(read).any(|manifest| has_downloads(&manifest))
        && named(CONFIGURATION).all(is_harmless);
    let step = script::steps(&cargo.command).into_iter().find(runs_tests);
    let Some(command) = step.as_ref().filter(|_| is_wanted).and_then(as_build) else { return Ok(()) };

    let files: Vec<_> = named(DECIDING_FILES).map(|path| tree.read(path)).collect::<Result<_>>()?;
    let inputs = format!("{:?}", (folder, &command, Vec::from_iter(files.iter().flatten().map(File::text))));
    stage.seed(&cargo.target, &inputs, |target| {
        let wrapper = stage.exchange().join("dependencies-only");
        fs::write(&wrapper, include_str!("dependencies-only.sh"))?;
        fs::set_permissions(&wrapper, Permissions::from_mode(0o755))?;
        let mut launch = Launch::new(folder, command);
        cargo.enter(stage.root(), &mut launch);
        super::build_into(target, &mut launch);
        launch.set("RUSTC_WRAPPER", &wrapper);
        Ok(launch.into_command())
    })
}

/// Whether some crate in the lock file, or any at all without one, is downloaded but not unpacked.
pub fn are_packed(cargo_home: &Path, lock: &Value) -> bool {
    let folder_name = |package: &Value| Some(format!("{}-{}", package["name"].as_str()?, package["version"].as_str()?));
    let locked: Option<HashSet<_>> = lock["package"].as_array().map(|all| all.iter().filter_map(folder_name).collect());
    let entries = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
    entries(cargo_home.join("registry/cache")).any(|registry| {
        let unpacked = cargo_home.join("registry/src").join(registry.file_name());
        let names = entries(registry.path()).filter_map(|file| Some(file.path().file_stem()?.to_str()?.to_owned()));
        let mut wanted = names.filter(|name| locked.as_ref().is_none_or(|locked| locked.contains(name)));
        wanted.any(|name| !unpacked.join(name).exists())
    })
}

fn has_downloads(manifest: &Value) -> bool {
    let tables = ["dependencies", "dev-dependencies"].into_iter().flat_map(|name| document::find_all(manifest, name));
    let mut dependencies = tables.filter_map(Value::as_object).flat_map(|table| table.values());
    dependencies.any(|dependency| dependency["path"].is_null() && dependency["workspace"].is_null())
}

/// The command that compiles what a plain `cargo test` step would, and goes on past the crates that are refused.
fn as_build(step: &Step) -> Option<String> {
    let (variables, rest) = step.words.split_at(step.words.iter().position(|word| word == "cargo")?);
    let [_, test, flags @ ..] = rest else { return None };
    let flags: Vec<&str> = flags.iter().map(String::as_str).take_while(|word| *word != "--").collect();
    let is_plain = |word: &String| !word.contains(['$', '`', '|', '(', '>']) && !word.starts_with("--config");
    let has_profile = flags.iter().any(|flag| flag.starts_with("--profile") || ["--release", "-r"].contains(flag));
    let kept = flags.into_iter().filter(|flag| !TEST_FLAGS.contains(flag) && !TARGET_FLAGS.contains(flag));
    let words = (variables.iter().map(String::as_str))
        .chain(["cargo", "build", "--tests", "--keep-going"])
        .chain((!has_profile).then_some("--profile=test"))
        .chain(kept);
    (test == "test" && variables.iter().all(|word| word.contains('=')) && step.words.iter().all(is_plain))
        .then(|| Vec::from_iter(words).join(" "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_locked_crate_needs_unpacking() {
        let home = tempfile::tempdir().unwrap();
        for folder in ["cache/index/a-1.0.0.crate", "cache/index/b-2.0.0.crate", "src/index/a-1.0.0"] {
            fs::create_dir_all(home.path().join("registry").join(folder)).unwrap();
        }
        let lock = |name, version| serde_json::json!({"package": [{"name": name, "version": version}]});
        let packed = [lock("a", "1.0.0"), lock("b", "2.0.0"), Value::Null].map(|lock| are_packed(home.path(), &lock));
        assert_eq!(packed, [false, true, true]);
    }

    #[test]
    fn only_a_plain_step_becomes_a_build() {
        let build = |command| as_build(&script::steps(command)[0]);
        assert_eq!(
            build("A=1 cargo test --no-fail-fast --all-features --lib -- --nocapture").unwrap(),
            "A=1 cargo build --tests --keep-going --profile=test --all-features"
        );
        assert_eq!(build("cargo test --release").unwrap(), "cargo build --tests --keep-going --release");
        assert_eq!(build("./wrap.sh cargo test"), None);
        assert_eq!(build("cargo test $(./flags.sh)"), None);
    }
}
