//! Runs any tree's tests, package by package, in the sandbox.

mod compiled;

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use anyhow::{Result, anyhow, bail};

use super::Options;
use super::cache::{Age, Cache};
use super::exposed::Exposed;
use super::reading::Reading;
use super::runs::Runs;
use crate::change::{Baseline, Change};
use crate::project::Role;
use crate::runner::{self, Package, Run, Selection};
use crate::sandbox::{Compiled, Finished, Job, Limits, Network, Sandbox, Stage, Trust};
use crate::syntax::Language;
use crate::tree::{Edits, Tree};

const INSTALLED_FOLDERS: &[&str] = &["node_modules", ".venv", "venv"];

/// What all attempts at one task share.
#[derive(Default)]
pub struct Equipment {
    sandbox: OnceLock<Result<Sandbox>>,
    /// The last home that was used, and the before tree's packages there.
    site: Mutex<Option<Site>>,
    cache: Cache,
}

#[derive(Clone)]
struct Site {
    home: Option<PathBuf>,
    on_disk: Tree,
    packages: Vec<Package>,
}

pub struct Lab<'a> {
    pub options: &'a Options,
    pub limits: Limits,
    baseline: &'a Baseline,
    sandbox: &'a Sandbox,
    cache: &'a Cache,
    exposed: &'a Exposed,
    site: Site,
    /// Written afresh for every run, so that a forged time cannot make a stale build look current.
    rewritten: Vec<PathBuf>,
    /// What [`Self::run_openly`] compiled.
    compiled: Mutex<Vec<Compiled>>,
}

impl<'a> Lab<'a> {
    pub fn new(
        equipment: &'a Equipment,
        baseline: &'a Baseline,
        after: &Tree,
        options: &'a Options,
        exposed: &'a Exposed,
    ) -> Result<Self> {
        let trust = if options.stranger { Trust::Stranger } else { Trust::Own };
        let sandbox = equipment.sandbox.get_or_init(|| Sandbox::probe(trust));
        let sandbox = sandbox.as_ref().map_err(|error| anyhow!("{error:#}"))?;

        let home = home(&baseline.tree, after, options);
        let mut known = equipment.site.lock().unwrap_or_else(PoisonError::into_inner);
        let site = match known.take().filter(|site| site.home.as_deref() == home) {
            Some(site) => site,
            None => Site {
                home: home.map(Path::to_owned),
                on_disk: home.map_or_else(|| Ok(Tree::from_files([])), Tree::folder)?,
                packages: runner::detect(&baseline.tree, &baseline.project, home, options.command.as_deref())?,
            },
        };
        let site = known.insert(site).clone();
        let limits = Limits::new(trust, &baseline.project.settings.limits, options.timeout);
        Ok(Self {
            options,
            limits,
            baseline,
            sandbox,
            cache: &equipment.cache,
            exposed,
            site,
            rewritten: Vec::new(),
            compiled: Mutex::default(),
        })
    }

    /// Takes in the packages that the attempt added and, once a person has approved them, its commands.
    pub fn follow(&mut self, change: &Change, reading: &mut Reading) -> Result<()> {
        let changed = change.files.iter().filter(|file| file.after.is_some()).map(|file| file.path.clone());
        let home = self.site.home.as_deref();
        self.rewritten = changed.filter(|path| !home.is_some_and(|home| may_keep_its_time(&home.join(path)))).collect();
        let had_tests = !self.site.packages.is_empty();
        let added = |role| change.files.iter().filter(move |file| file.role == role && file.before.is_none());
        if reading.judgement.approved && change.files.iter().any(|file| file.role == Role::Settings) {
            self.site.packages.clear();
        }
        if self.site.packages.is_empty()
            || added(Role::Settings).next().is_some()
            || added(Role::Test).any(|file| self.package_of(&file.path).is_none())
        {
            self.add_packages_of(change.after)?;
        }
        if let Some(heldback) = self.options.heldback.as_ref().filter(|_| self.site.packages.is_empty()) {
            let files = heldback.paths()?.iter().map(|path| Ok((path.clone(), heldback.read(path)?)));
            self.add_packages_of(&change.after.with(files.collect::<Result<_>>()?))?;
        }
        if self.site.packages.is_empty() {
            bail!(runner::why_no_package(change.after, &self.baseline.project)?);
        }
        if !had_tests {
            reading.judgement.unchecked.push("the before tree has no tests, so nothing was protected".to_owned());
        }
        Ok(())
    }

    pub fn add_packages_of(&mut self, tree: &Tree) -> Result<()> {
        let (home, command) = (self.site.home.as_deref(), self.options.command.as_deref());
        let known = self.site.packages.clone();
        let is_new = |package: &Package| {
            !known.iter().any(|old| old.root == package.root && old.language() == package.language())
        };
        for new in runner::detect(tree, &self.baseline.project, home, command)?.into_iter().filter(is_new) {
            // A manifest beside old tests must not take them from the command that they had.
            if !self.baseline.tree.paths()?.iter().any(|path| path.starts_with(&new.root)) {
                self.site.packages.iter_mut().for_each(|outer| outer.make_room_for(&new));
            }
            self.site.packages.push(new);
        }
        Ok(())
    }

    pub fn packages(&self) -> &[Package] {
        &self.site.packages
    }

    /// The innermost package that could take tests from this file.
    pub fn package_of(&self, path: &Path) -> Option<&Package> {
        self.packages().iter().filter(|package| package.covers(path)).max_by_key(|package| package.root.iter().count())
    }

    pub fn containment(&self) -> String {
        self.sandbox.describe()
    }

    /// What the visible run gets.
    pub fn usual_network(&self) -> Network {
        if self.options.grading { self.heldback_network() } else { Network::Kept }
    }

    pub fn heldback_network(&self) -> Network {
        if self.baseline.project.settings.network { Network::Kept } else { Network::Cut }
    }

    /// Whether runs with this network can go beside the visible run.
    pub fn goes_beside(&self, network: Network) -> bool {
        self.sandbox.keeps_apart(network) && !self.options.grading && self.heldback_network() == Network::Cut
    }

    pub fn run(&self, tree: &Tree, selection: Selection, network: Network) -> Result<Runs> {
        self.each_package(selection, |package, selection| self.run_package(package, tree, selection, network))
    }

    /// For the before tree and trees made from it, which many attempts share.
    pub fn run_cached(&self, tree: &Tree, selection: Selection, age: Age) -> Result<Runs> {
        self.run_cached_with(tree, selection, self.usual_network(), age)
    }

    pub fn run_cached_with(&self, tree: &Tree, selection: Selection, network: Network, age: Age) -> Result<Runs> {
        let content = tree.digest()?;
        self.each_package(selection, |package, selection| {
            let how = format!("{:?}", (&package.root, &package.command, selection, network, &self.site.home));
            let inputs = [&content, &how, &package.environment_digest()?, &self.containment()];
            self.cache
                .remember(&inputs.map(String::as_str), age, || self.run_package(package, tree, selection, network))
        })
    }

    /// One of the further gates in the settings.
    pub fn run_gate(&self, tree: &Tree, gate: &str) -> Result<Finished> {
        let package = &self.packages()[0];
        self.staged(package, tree, self.usual_network(), |stage| package.run_gate(&stage, gate))
    }

    pub fn run_package(&self, package: &Package, tree: &Tree, selection: Selection, network: Network) -> Result<Run> {
        self.staged(package, tree, network, |stage| package.run(&stage, tree, selection))
    }

    /// Gives each package its share of the selection, and passes over one that has none.
    fn each_package(&self, selection: Selection, run: impl Fn(&Package, Selection) -> Result<Run>) -> Result<Runs> {
        let mut runs = Vec::new();
        for package in self.packages() {
            let (Selection::Within(files) | Selection::Named(files)) = selection else {
                runs.push(run(package, selection)?);
                continue;
            };
            let is_own = |file: &&PathBuf| self.package_of(file).is_some_and(|owner| std::ptr::eq(owner, package));
            let own: Vec<PathBuf> = files.iter().filter(is_own).cloned().collect();
            match selection {
                _ if own.is_empty() => {}
                Selection::Named(_) => runs.push(run(package, Selection::Named(&own))?),
                _ => runs.push(run(package, Selection::Within(&own))?),
            }
        }
        Ok(Runs(runs))
    }

    fn staged<T>(
        &self,
        package: &Package,
        tree: &Tree,
        network: Network,
        run: impl FnOnce(Stage) -> Result<T>,
    ) -> Result<T> {
        let is_protected = |path: &Path| self.baseline.project.role(path).is_protected();
        let mut edits: Edits = self.exposed.removals.clone();
        for path in &self.rewritten {
            edits.insert(path.clone(), tree.read(path)?);
        }
        edits.extend(
            self.site.on_disk.differences(tree, &is_protected)?.into_iter().map(|file| (file.path, file.after)),
        );
        let protected: Vec<PathBuf> = tree.paths()?.iter().filter(|path| is_protected(path)).cloned().collect();
        run(self.sandbox.stage(Job {
            home: self.site.home.as_deref(),
            edits: &edits,
            protected: &protected,
            hidden: &self.exposed.outside,
            compiled: self.compiler_key(package, tree)?.as_deref(),
            network,
            limits: &self.limits,
        })?)
    }
}

/// JavaScript's tools do not build by the times, and some tests check that a build is newer than its source.
fn may_keep_its_time(file: &Path) -> bool {
    // Nobody can set the time at which a file's status changed. Saving by way of a rename may make it a second later.
    let is_not_set_back = |status: Metadata| status.mtime() + 1 >= status.ctime();
    Language::of(file) == Some(Language::JavaScript) && file.symlink_metadata().is_ok_and(is_not_set_back)
}

/// The folder whose installed dependencies the runs use. When grading it is never the attempt's own.
fn home<'a>(before: &'a Tree, after: &'a Tree, options: &'a Options) -> Option<&'a Path> {
    let mut homes = after.home().filter(|_| !options.grading).into_iter().chain(before.home());
    let installed = homes.clone().find(|home| INSTALLED_FOLDERS.iter().any(|folder| home.join(folder).is_dir()));
    options.home.as_deref().or(installed).or_else(|| homes.next())
}
