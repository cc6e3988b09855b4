//! What the JavaScript runners share: `package.json`, `node_modules` and the preloaded hook.

mod compiled;
mod jest;
mod mocha;
mod node_test;
mod scripts;
mod vitest;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::detect::is_member;
use super::script::{self, Step};
use super::{Kit, Launch, Report, Runner, Site, events};
use crate::project::document::{self, Value};
use crate::tree::Tree;

/// One of Node's runners.
#[derive(Debug)]
struct Framework {
    name: &'static str,
    /// The npm packages that bring it, if it is not part of Node.
    packages: &'static [&'static str],
    /// The command where a project has no test script.
    default_command: &'static str,
    /// The reporter's file, and its source.
    reporter: (&'static str, &'static str),
    /// Where a step's words start it.
    position_in: fn(&Step) -> Option<usize>,
    /// The step for the kit's selection, if it has any of that to run. Most reporters select by themselves.
    narrow: fn(Step, &Kit) -> Option<Step>,
}

const FRAMEWORKS: &[&Framework] = &[&vitest::VITEST, &jest::JEST, &mocha::MOCHA, &node_test::NODE_TEST];

const DEPENDENCY_LISTS: [&str; 4] = ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];

/// Each package manager's lock file, and its name.
const MANAGERS: &[(&str, &str)] = &[("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn"), ("package-lock.json", "npm")];

#[derive(Debug)]
struct Node {
    framework: &'static Framework,
    command: String,
    /// What the package manager would hand to the shell, which saves starting it.
    whole: String,
    /// The same with every script that it calls written out.
    steps: Vec<Step>,
    /// What the package manager would add to the environment.
    variables: Vec<(String, String)>,
    /// From the tree's root.
    folder: PathBuf,
    /// The package's folder on disk, and those around it.
    installed: Vec<PathBuf>,
    program: PathBuf,
    /// Where the tests are compiled to before they run, if they are.
    compiled: Option<PathBuf>,
}

pub fn detect(site: &Site) -> Result<Option<Box<dyn Runner>>> {
    let manifest = site.document("package.json");
    let script = scripts::test_script(&manifest);
    let own = site.command.map(str::to_owned).or_else(|| script.map(|name| scripts::with_hooks(&manifest, name)));
    let started = own.as_deref().and_then(|own| framework_of(&scripts::expand(&manifest, own)));
    let Some(framework) = started.or_else(|| implied_framework(site, &manifest)) else { return Ok(None) };
    if site.command.is_none() && (site.tests().next().is_none() || is_run_by_workspace(site, started)) {
        return Ok(None);
    }
    let (manager, installed) = (manager(site), site.installed().collect::<Vec<_>>());
    let (place, name) = (site.place(), framework.name);
    let program = site.toolchain("node", "Node.js", "https://nodejs.org")?;
    ensure!(
        framework.is_installed(&installed),
        "the tests{place} need {name}, which is not installed; run `{manager} install`"
    );
    let whole = own.unwrap_or_else(|| framework.default_command.to_owned());
    let command = match (site.command, script) {
        (None, Some("test")) => format!("{manager} test"),
        (None, Some(name)) => format!("{manager} run {name}"),
        _ => whole.clone(),
    };
    // A script such as `node test.js` runs node:test's files as plain programs.
    let is_direct = started.is_none() && framework.packages.is_empty();
    let steps = scripts::expand(&manifest, if is_direct { framework.default_command } else { &whole });
    let compiled = compiled::output_folder(site, &steps);
    let variables = scripts::variables(&manifest, script.unwrap_or("test"), manager);
    let folder = site.folder.to_owned();
    Ok(Some(Box::new(Node { framework, command, whole, steps, variables, folder, installed, program, compiled })))
}

fn manager(site: &Site) -> &'static str {
    MANAGERS.iter().find(|(lock, _)| site.has_here_or_above(lock)).map_or("npm", |(_, name)| name)
}

/// The runner that a step starts, and the word at which it does.
fn started_by(step: &Step) -> Option<(&'static Framework, usize)> {
    FRAMEWORKS.iter().find_map(|&framework| Some((framework, (framework.position_in)(step)?)))
}

fn framework_of(steps: &[Step]) -> Option<&'static Framework> {
    steps.iter().rev().find_map(started_by).map(|(framework, _)| framework)
}

/// The runner of a folder whose scripts do not name one: that of its dependencies, or of its tests' imports.
fn implied_framework(site: &Site, manifest: &Value) -> Option<&'static Framework> {
    if site.command.is_some() {
        return None;
    }
    let is_declared = |it: &&Framework| it.packages.iter().any(|package| lists(manifest, package));
    let imports_node_test = || site.test_texts().any(|(_, text)| text.contains("node:test"));
    FRAMEWORKS.iter().copied().find(is_declared).or_else(|| imports_node_test().then_some(&node_test::NODE_TEST))
}

/// Whether a workspace around this folder starts the same runner for all its members.
fn is_run_by_workspace(site: &Site, own: Option<&Framework>) -> bool {
    site.folder.ancestors().skip(1).any(|root| {
        let manifest = document::read(site.tree, &root.join("package.json"));
        let pnpm = document::read(site.tree, &root.join("pnpm-workspace.yaml"));
        let members = [&manifest["workspaces"], &pnpm["packages"]].into_iter().flat_map(document::strings);
        let steps = scripts::test_script(&manifest).map(|name| scripts::expand(&manifest, &format!("npm run {name}")));
        let (steps, Ok(member)) = (steps.unwrap_or_default(), site.folder.strip_prefix(root)) else { return false };
        let is_reached = is_member(members, member) && steps.iter().any(|step| may_reach(site, root, step, member));
        framework_of(&steps).is_some_and(|outer| own.is_none_or(|own| is_reached && own.name == outer.name))
    })
}

/// Whether a step of the workspace's starts a runner, and does not send it only to other folders than the member's.
fn may_reach(site: &Site, root: &Path, step: &Step, member: &Path) -> bool {
    let Some((_, at)) = started_by(step) else { return false };
    let arguments = step.words[at..].windows(2).filter(|pair| !pair[0].starts_with('-') || pair[0] == "--test");
    let top = |word: &str| script::unquote(word).trim_start_matches("./").split('/').next().map(PathBuf::from);
    let is_folder =
        |top: &PathBuf| site.tree.paths().unwrap_or_default().iter().any(|it| it.starts_with(root.join(top)));
    let folders: Vec<_> = arguments.filter_map(|pair| top(&pair[1])).filter(is_folder).collect();
    folders.is_empty() || folders.iter().any(|folder| member.starts_with(folder))
}

fn lists(manifest: &Value, package: &str) -> bool {
    DEPENDENCY_LISTS.iter().any(|list| !manifest[list][package].is_null())
}

/// Whether Yarn keeps the dependencies in archives, which only it can put within reach.
fn has_plug_and_play(installed: &[PathBuf]) -> bool {
    installed.iter().any(|folder| folder.join(".pnp.cjs").exists())
}

impl Framework {
    fn is_installed(&self, folders: &[PathBuf]) -> bool {
        let has = |package: &&str| folders.iter().any(|folder| folder.join("node_modules").join(package).exists());
        let is_elsewhere = |program: &&str| has_plug_and_play(folders) || which::which(program).is_ok();
        self.packages.iter().any(has) || self.packages.first().is_none_or(is_elsewhere)
    }
}

impl Runner for Node {
    fn command(&self) -> &str {
        &self.command
    }

    fn caches_compiled_files(&self) -> bool {
        self.framework.name == jest::JEST.name
    }

    fn declares(&self, tree: &Tree, folder: &Path, module: &str) -> bool {
        lists(&document::read(tree, &folder.join("package.json")), module)
    }

    fn installation(&self) -> Vec<PathBuf> {
        let places =
            self.installed.iter().flat_map(|folder| ["node_modules", ".pnp.cjs"].map(|name| folder.join(name)));
        places.chain([self.program.clone()]).collect()
    }

    fn enter(&self, root: &Path, launch: &mut Launch) {
        for folder in Vec::from_iter(self.folder.ancestors()).into_iter().rev() {
            launch.prepend("PATH", root.join(folder).join("node_modules/.bin"), ":");
        }
        for (name, value) in &self.variables {
            launch.set(name, value);
        }
        let folder: PathBuf = root.join(&self.folder).components().collect();
        launch.set("npm_package_json", folder.join("package.json"));
        launch.set("INIT_CWD", folder);
        launch.set("npm_node_execpath", &self.program);
        launch.allow_toolchain(&self.program);
    }

    fn instrument(&self, kit: &Kit, launch: &mut Launch) -> Result<()> {
        for (name, source) in FRAMEWORKS.iter().map(|framework| framework.reporter) {
            kit.add(name, source)?;
        }
        kit.add("run-log.cjs", include_str!("hooks/run-log.cjs"))?;
        let preload = kit.add("preload.cjs", include_str!("hooks/preload.cjs"))?;
        let mut options = format!("--require {preload:?}");
        if self.framework.packages.is_empty() || self.steps.iter().any(|step| node_test::position_in(step).is_some()) {
            options += &node_test::options(kit);
        }
        kit.add("node-options", format!("{options}\n"))?;
        kit.add("node", include_str!("hooks/node.sh"))?;
        let starts = self.steps.iter().filter_map(started_by).count();
        kit.add_settings(
            serde_json::json!({ "options": options, "starts": starts, "compiled": self.compiled.is_some() }),
        )?;
        launch.set("RUN_LOG_NODE", &self.program);
        launch.prepend("PATH", kit.folder(), ":");
        launch.prepend("NODE_OPTIONS", options, " ");
        launch.unset("NODE_TEST_CONTEXT");
        launch.unset("UPDATE_SNAPSHOT");
        Ok(())
    }

    fn script(&self, kit: &Kit) -> String {
        let narrow = |step: &Step| {
            let (framework, at) = started_by(step)?;
            let step = scripts::without_coverage(step, at);
            if self.compiled.is_some() { Some(step) } else { (framework.narrow)(step, kit) }
        };
        let script = match kit.selection.files() {
            Some(_) => script::without_gates(&self.steps, |step| started_by(step).is_some(), narrow),
            None => self.whole.clone(),
        };
        if has_plug_and_play(&self.installed) && !script.is_empty() {
            return format!("yarn exec sh -c {}", script::quote(script));
        }
        script
    }

    fn read(&self, kit: &Kit, stream: &[u8]) -> Report {
        let mut report = events::read(stream, &kit.root);
        if let Some(output) = &self.compiled {
            compiled::trace_to_sources(&mut report, kit, output);
        }
        report
    }
}
