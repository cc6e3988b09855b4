//! One test command, and a run of it.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use sha2::{Digest, Sha256};

use super::{Kit, Launch, Problem, Report, Run, Runner, Selection, missing, read_junit};
use crate::sandbox::{Ending, Finished, Stage};
use crate::syntax::{Language, Source, Test};
use crate::tree::Tree;

/// A folder with its own test command.
#[derive(Clone, Debug)]
pub struct Package {
    /// From the tree's root; empty for the root itself.
    pub root: PathBuf,
    /// The project's own command, as a person would type it.
    pub command: String,
    pub(super) kind: Kind,
}

#[derive(Clone, Debug)]
pub(super) enum Kind {
    Detected(Suite),
    /// A command of the user's, such as `make test`, that is taken to start these.
    Wrapping(Vec<Suite>),
    /// A command of the user's that writes JUnit XML to the files that match this glob.
    Junit(String),
}

/// A runner and the files that are its to run.
#[derive(Clone, Debug)]
pub(super) struct Suite {
    pub folder: PathBuf,
    pub language: Language,
    /// Folders inside that have a runner of their own for the language.
    pub nested: Vec<PathBuf>,
    pub runner: Arc<dyn Runner>,
}

impl Package {
    /// `None` for a command that starts several runners, or one that is not built in.
    pub fn language(&self) -> Option<Language> {
        if let [suite] = self.suites() { Some(suite.language) } else { None }
    }

    /// Whether this package's runner could take tests from the file, by its place and language.
    pub fn covers(&self, path: &Path) -> bool {
        !self.can_select() || self.suites().iter().any(|suite| suite.covers(path))
    }

    /// False for a command that is only known through its JUnit XML, which always runs whole.
    pub fn can_select(&self) -> bool {
        !matches!(self.kind, Kind::Junit(_))
    }

    /// Whether tests run in the order of their names, not of their source.
    pub fn sorts_by_name(&self) -> bool {
        self.suites().iter().any(|suite| suite.runner.sorts_by_name())
    }

    /// Whether the command's settings, as far as they can be read, leave out the whole test.
    pub fn deselects(&self, source: &Source, test: &Test) -> bool {
        self.suites().iter().any(|suite| suite.covers(&source.path) && suite.runner.deselects(source, test))
    }

    /// Leaves to a package inside this one the tests that are its own.
    pub fn make_room_for(&mut self, inner: &Self) {
        if let Kind::Detected(suite) = &mut self.kind
            && let Ok(folder) = inner.root.strip_prefix(&suite.folder)
            && inner.language() == Some(suite.language)
        {
            suite.nested.push(inner.root.clone());
            if let Some(runner) = suite.runner.leaving_out(folder) {
                self.command = runner.command().to_owned();
                suite.runner = runner.into();
            }
        }
    }

    /// The same package, with `NAME=value` in the environment of its whole command.
    pub fn with_variable(&self, assignment: &str) -> Self {
        let kind = if self.can_select() { Kind::Wrapping(self.suites().to_vec()) } else { self.kind.clone() };
        Self { root: self.root.clone(), command: format!("export {assignment}\n{}", self.command), kind }
    }

    /// Whether it uses [`Stage::compiled`].
    pub fn caches_compiled_files(&self) -> bool {
        self.suites().iter().any(|suite| suite.runner.caches_compiled_files())
    }

    /// Changes whenever the toolchain or the installed dependencies do.
    pub fn environment_digest(&self) -> Result<String> {
        let mut digest = Sha256::new();
        for path in self.suites().iter().flat_map(|suite| suite.runner.installation()) {
            let mut entries: Vec<_> = path.read_dir().into_iter().flatten().flatten().map(|e| e.path()).collect();
            entries.sort();
            for entry in std::iter::once(path).chain(entries) {
                let stamp = entry.metadata().map(|file| (file.ino(), file.len(), file.ctime(), file.ctime_nsec()));
                digest.update(format!("{entry:?} {:?}\n", stamp.ok()));
            }
        }
        Ok(hex::encode(digest.finalize()))
    }

    /// `tree` is what `stage` holds.
    pub fn run(&self, stage: &Stage, tree: &Tree, selection: Selection) -> Result<Run> {
        for suite in self.suites() {
            suite.runner.prepare(stage, tree, &suite.folder, selection)?;
        }
        let mut run = match (&self.kind, selection) {
            (Kind::Junit(glob), _) => self.run_for_junit(stage, tree, glob),
            (Kind::Wrapping(suites), Selection::Everything) => self.run_wrapping(stage, tree, suites),
            _ => self
                .suites()
                .iter()
                .try_fold(Run::empty(), |all, suite| Ok(all.and(suite.run(stage, tree, selection)?))),
        }?;
        for test in &mut run.tests {
            let plugin = missing::plugin(&test.message).filter(|plugin| self.declares(tree, Some(&test.path), plugin));
            test.missing_dependency = plugin.map(|plugin| plugin.replace('_', "-"));
        }
        run.folder.clone_from(&self.root);
        run.missing_dependency = self.missing_dependency(tree, &run);
        Ok(run)
    }

    /// Runs another command of the project's from the tree's root, with this package's tools at hand.
    pub fn run_gate(&self, stage: &Stage, command: &str) -> Result<Finished> {
        let mut launch = Launch::new(Path::new(""), command.to_owned());
        self.suites().iter().for_each(|suite| suite.runner.enter(stage.root(), &mut launch));
        stage.run(&launch.into_command())
    }

    fn suites(&self) -> &[Suite] {
        match &self.kind {
            Kind::Detected(suite) => std::slice::from_ref(suite),
            Kind::Wrapping(suites) => suites,
            Kind::Junit(_) => &[],
        }
    }

    /// A module that the run could not find, though `tree`'s manifests declare it.
    fn missing_dependency(&self, tree: &Tree, run: &Run) -> Option<String> {
        // What settings and set-up files import is missed before any reporter runs.
        let early = (!run.complete && run.tests.is_empty()).then(|| Problem::new(None, &run.output));
        run.problems.iter().chain(&early).find_map(|problem| {
            missing::module(&problem.message).filter(|module| self.declares(tree, problem.path.as_deref(), module))
        })
    }

    fn declares(&self, tree: &Tree, importer: Option<&Path>, module: &str) -> bool {
        self.suites().iter().any(|suite| suite.declares(tree, importer, module))
    }

    fn run_wrapping(&self, stage: &Stage, tree: &Tree, suites: &[Suite]) -> Result<Run> {
        let mut kits: Vec<(&Suite, Kit)> = Vec::new();
        for suite in suites {
            if kits.iter().all(|(other, _)| other.language != suite.language) {
                kits.push((suite, Kit::new(stage, &suite.folder, tree, Selection::Everything)?));
            }
        }
        run_with_kits(stage, Launch::new(&self.root, self.command.clone()), &kits)
    }

    fn run_for_junit(&self, stage: &Stage, tree: &Tree, glob: &str) -> Result<Run> {
        let finished = stage.run(&Launch::new(&self.root, self.command.clone()).into_command())?;
        let mut report = Report::default();
        for (path, xml) in stage.written(glob)? {
            report.started += 1;
            match read_junit(&xml, tree) {
                Ok(tests) => {
                    report.tests.extend(tests);
                    report.ended += 1;
                }
                Err(error) => report.problems.push(Problem::new(Some(path), &format!("{error:#}"))),
            }
        }
        Ok(Run::new(finished, vec![report]))
    }
}

impl Suite {
    fn covers(&self, path: &Path) -> bool {
        path.starts_with(&self.folder) && Language::of(path) == Some(self.language) && !self.is_nested(path)
    }

    fn is_nested(&self, path: &Path) -> bool {
        self.nested.iter().any(|nested| path.starts_with(nested))
    }

    /// The file that imports the module may be in a member of a workspace, which has a manifest of its own.
    fn declares(&self, tree: &Tree, importer: Option<&Path>, module: &str) -> bool {
        let around_importer = importer.into_iter().flat_map(|file| file.ancestors().skip(1));
        self.folder.ancestors().chain(around_importer).any(|folder| self.runner.declares(tree, folder, module))
    }

    fn run(&self, stage: &Stage, tree: &Tree, selection: Selection) -> Result<Run> {
        let Some(files) = selection.files() else {
            let mut run = self.run_once(stage, tree, selection)?;
            // The packages further in count their own.
            run.tests.retain(|test| !self.is_nested(&test.path));
            return Ok(run);
        };
        let is_ours = |file: &&PathBuf| self.covers(file) && matches!(tree.read(file), Ok(Some(_)));
        let files: Vec<PathBuf> = files.iter().filter(is_ours).cloned().collect();
        if files.is_empty() {
            return Ok(Run::empty());
        }
        let narrowed = if let Selection::Named(_) = selection { Selection::Named } else { Selection::Within };
        let mut run = self.run_once(stage, tree, narrowed(&files))?;
        // Go and Cargo can only be asked for more than the files.
        if matches!(self.language, Language::Go | Language::Rust) {
            run.tests.retain(|test| files.contains(&test.path));
        }
        // Some runners count it as a failure when they find nothing to run.
        if run.complete && run.tests.is_empty() && run.problems.is_empty() {
            run.ending = Ending::Exited(0);
        }
        Ok(run)
    }

    fn run_once(&self, stage: &Stage, tree: &Tree, selection: Selection) -> Result<Run> {
        let kit = Kit::new(stage, &self.folder, tree, selection)?;
        let script = self.runner.script(&kit);
        if script.is_empty() {
            return Ok(Run::empty());
        }
        run_with_kits(stage, Launch::new(&self.folder, script), &[(self, kit)])
    }
}

fn run_with_kits(stage: &Stage, mut launch: Launch, kits: &[(&Suite, Kit)]) -> Result<Run> {
    for (suite, kit) in kits {
        suite.runner.enter(stage.root(), &mut launch);
        suite.runner.instrument(kit, &mut launch)?;
    }
    let (finished, streams) = std::thread::scope(|scope| {
        let listeners: Vec<_> = kits.iter().map(|(_, kit)| scope.spawn(|| kit.listen())).collect();
        let finished = stage.run(&launch.into_command());
        kits.iter().for_each(|(_, kit)| kit.close());
        (finished, listeners.into_iter().map(|listener| listener.join().ok()?).collect::<Option<Vec<_>>>())
    });
    let mut finished = finished?;
    if streams.is_none() {
        finished.ending = Ending::OverOutput;
    }
    let reports = kits.iter().zip(streams.unwrap_or_default());
    Ok(Run::new(finished, reports.map(|((suite, kit), stream)| suite.runner.read(kit, &stream)).collect()))
}
