//! What pytest and unittest share: the interpreter, the manifests and the start-up hook.

mod interpreter;
mod manifests;
mod marks;
mod nox;
mod pytest;
mod tasks;
mod unittest;

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::script::{self, Step};
use super::{Kit, Launch, Runner, Site};
use crate::syntax::{Source, Test};
use crate::tree::Tree;
use interpreter::Interpreter;
pub use manifests::is_manifest;
use marks::MarkExpression;
use pytest::PYTEST;
use unittest::UNITTEST;

/// One of Python's runners.
#[derive(Debug)]
struct Framework {
    name: &'static str,
    sorts_by_name: bool,
    /// The reporter's module, and its source.
    reporter: (&'static str, &'static str),
    /// Where a step's words start it.
    position_in: fn(&Step) -> Option<usize>,
}

impl Framework {
    fn is_started_by(&self, step: &Step) -> bool {
        (self.position_in)(step).is_some()
    }
}

const FRAMEWORKS: [&Framework; 2] = [&PYTEST, &UNITTEST];

type Clue = fn(&Site, &Interpreter) -> Option<String>;

/// The ways to tell a folder's test command, the surest first.
const CLUES: &[(&Framework, Clue)] = &[
    (&PYTEST, pytest::required),
    (&UNITTEST, unittest::required),
    (&PYTEST, pytest::mentioned),
    (&UNITTEST, unittest::discovered),
];

const SHARED_HOOKS: &[(&str, &str)] =
    &[("run_log", include_str!("hooks/run_log.py")), ("sitecustomize", include_str!("hooks/sitecustomize.py"))];

#[derive(Clone, Debug)]
struct Python {
    framework: &'static Framework,
    interpreter: Interpreter,
    command: String,
    /// Folders to import from ahead of any installed copy of the project.
    sources: Vec<PathBuf>,
    marks: Option<MarkExpression>,
}

pub fn detect(site: &Site) -> Result<Option<Box<dyn Runner>>> {
    let named = site.command.and_then(|command| Some((framework_of(command)?, command.to_owned())));
    if named.is_none() && (site.command.is_some() || !is_package(site)) {
        return Ok(None);
    }
    let interpreter = Interpreter::find(site)?;
    let detected = || CLUES.iter().find_map(|&(framework, clue)| Some((framework, clue(site, &interpreter)?)));
    let Some((framework, command)) = named.or_else(detected) else { return Ok(None) };
    if framework.name == PYTEST.name {
        pytest::require_installed(site, &interpreter)?;
    }
    let sources = is_src_layout(site).then(|| site.folder.join("src")).into_iter().collect();
    let marks = pytest::mark_expression(site, &command);
    Ok(Some(Box::new(Python { framework, interpreter, command, sources, marks })))
}

fn framework_of(command: &str) -> Option<&'static Framework> {
    let steps = script::steps(command);
    FRAMEWORKS.into_iter().find(|framework| steps.iter().any(|step| framework.is_started_by(step)))
}

/// Whether the folder has tests that are not run from a folder around it.
fn is_package(site: &Site) -> bool {
    (site.tests().next().is_some() || pytest::runs_doctests(site)) && !pytest::is_run_from_above(site)
}

/// Whether `src` holds the project's packages, and they can be imported with nothing built.
fn is_src_layout(site: &Site) -> bool {
    let src = site.folder.join("src");
    let is_compiled = |path: &PathBuf| {
        path.starts_with(&src)
            && path.extension().is_some_and(|end| ["c", "cpp", "pyx", "rs"].iter().any(|it| end == *it))
    };
    site.sources.iter().any(|path| path.starts_with(&src))
        && !site.has("src/__init__.py")
        && !site.test_texts().any(|(_, text)| text.contains("from src.") || text.contains("from src import"))
        && !site.tree.paths().unwrap_or_default().iter().any(is_compiled)
}

impl Runner for Python {
    fn command(&self) -> &str {
        &self.command
    }

    fn sorts_by_name(&self) -> bool {
        self.framework.sorts_by_name
    }

    fn deselects(&self, source: &Source, test: &Test) -> bool {
        self.marks.as_ref().is_some_and(|marks| marks.deselects(source, test))
    }

    fn leaving_out(&self, folder: &Path) -> Option<Box<dyn Runner>> {
        Some(Box::new(Self { command: pytest::leaving_out(&self.command, folder)?, ..self.clone() }))
    }

    fn declares(&self, tree: &Tree, folder: &Path, module: &str) -> bool {
        manifests::declare(tree, folder, module)
    }

    fn installation(&self) -> Vec<PathBuf> {
        [self.interpreter.program.clone()].into_iter().chain(self.interpreter.libraries.clone()).collect()
    }

    fn enter(&self, _: &Path, launch: &mut Launch) {
        self.interpreter.enter(launch);
    }

    fn instrument(&self, kit: &Kit, launch: &mut Launch) -> Result<()> {
        let reporter = self.framework.reporter.0;
        for (module, source) in SHARED_HOOKS.iter().chain([&self.framework.reporter]) {
            kit.add(&format!("{module}.py"), include_str!("hooks/unmeasured.py"))?;
            kit.add(&format!("{module}.py.txt"), source)?;
        }
        kit.add_settings(serde_json::json!({ "sources": self.sources }))?;
        // Where the system has only `python3`.
        kit.add("python", format!("#!/bin/sh\nexec {} \"$@\"\n", script::quote(&self.interpreter.program)))?;
        if !self.interpreter.program.with_file_name("python").exists() {
            launch.prepend("PATH", kit.folder(), ":");
        }
        if let Some(arguments) = launch.script.strip_prefix("python ") {
            launch.script = format!("{} {arguments}", script::quote(&self.interpreter.program));
        }
        launch.set("RUN_LOG", reporter);
        if self.framework.name == PYTEST.name {
            launch.prepend("PYTEST_PLUGINS", reporter, ",");
        }
        launch.prepend("PYTHONPATH", kit.folder(), ":");
        launch.script = launch.script.replace("PYTHONPATH=", &format!("PYTHONPATH={}:", script::quote(kit.folder())));
        Ok(())
    }

    fn script(&self, kit: &Kit) -> String {
        let runs_tests = |step: &Step| self.framework.is_started_by(step);
        script::for_selection(&self.command, kit.selection, runs_tests, |step, _| Some(step.clone()))
    }
}
