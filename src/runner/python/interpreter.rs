//! Finds the Python that a project's dependencies are installed for.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use base64::prelude::{BASE64_URL_SAFE, Engine};
use sha2::{Digest, Sha256};

use crate::runner::{Launch, Site};

#[derive(Clone, Debug)]
pub struct Interpreter {
    pub program: PathBuf,
    /// The folders that packages are installed in.
    pub libraries: Vec<PathBuf>,
    environment: Option<PathBuf>,
}

impl Interpreter {
    /// The project's own virtual environment, else the active one, else one that a tool keeps, else the Python on the path.
    pub fn find(site: &Site) -> Result<Self> {
        let own = site.installed().flat_map(|folder| [".venv", "venv", "env"].map(|name| folder.join(name)));
        let active = std::env::var_os("VIRTUAL_ENV").map(PathBuf::from);
        Self::best_of(own.chain(active))
            .or_else(|| Self::of_poetry(site))
            .or_else(|| Self::best_of(site.installed().flat_map(|folder| kept_elsewhere(&folder))))
            .or_else(|| Self::of_tox_or_nox(site))
            .or_else(|| Self::on_path(site))
            .context(
                "the tests are in Python, which is not on the PATH; install it or activate the project's environment",
            )
    }

    /// The first environment that has pytest, or else the first.
    fn best_of(folders: impl Iterator<Item = PathBuf>) -> Option<Self> {
        folders.filter_map(Self::in_environment).min_by_key(|python| !python.has("pytest"))
    }

    /// These also make environments for linters and docs, so only one with a test runner will do.
    fn of_tox_or_nox(site: &Site) -> Option<Self> {
        if std::env::var_os("CONDA_DEFAULT_ENV").is_some_and(|active| active != "base") {
            return None;
        }
        let folders =
            site.installed().flat_map(|folder| [".tox/[pt]*", ".nox/test*"].map(|glob| matches(&folder, glob)));
        folders.flatten().filter_map(Self::in_environment).find(|python| python.has("pytest") || python.has("django"))
    }

    fn on_path(site: &Site) -> Option<Self> {
        let program = ["python3", "python"].into_iter().find_map(|name| which::which(name).ok())?;
        Self::in_environment(program.ancestors().nth(2)?.to_owned()).or_else(|| Self::asking(&program, site.home))
    }

    /// Nothing is started here, since the environment's files may be the attempt's.
    fn in_environment(folder: PathBuf) -> Option<Self> {
        let settings = std::fs::read_to_string(folder.join("pyvenv.cfg")).ok()?;
        let versions = folder.join("lib").read_dir().ok()?.flatten();
        let mut libraries: Vec<_> = versions.map(|version| version.path().join("site-packages")).collect();
        if settings.contains("include-system-site-packages = true") {
            libraries.extend(Self::asking("python3".as_ref(), None).into_iter().flat_map(|system| system.libraries));
        }
        let program = Some(folder.join("bin/python")).filter(|program| program.exists())?;
        Some(Self { program, libraries, environment: Some(folder) })
    }

    fn of_poetry(site: &Site) -> Option<Self> {
        let folder = site.installed().find(|folder| folder.join("poetry.lock").exists())?;
        let answer =
            output(Command::new("poetry").args(["--no-plugins", "env", "info", "--path"]).current_dir(folder))?;
        Self::in_environment(answer.trim().into())
    }

    /// Asks the program itself, which sees through the shims of pyenv and its like. It loads nothing that is installed.
    fn asking(program: &Path, home: Option<&Path>) -> Option<Self> {
        let question =
            "import site, sys; print(sys.executable, site.getusersitepackages(), *site.getsitepackages(), sep='\\n')";
        let answer = output(Command::new(program).args(["-ISBc", question]).current_dir(home.unwrap_or("/".as_ref())))?;
        let mut lines = answer.lines();
        let program = lines.next()?.into();
        let libraries = lines.map(PathBuf::from).filter(|library| library.is_dir()).collect();
        Some(Self { program, libraries, environment: None })
    }

    pub fn has(&self, module: &str) -> bool {
        self.libraries.iter().any(|library| library.join(module).exists())
    }

    pub fn enter(&self, launch: &mut Launch) {
        let programs = self.program.parent().unwrap_or(&self.program);
        launch.prepend("PATH", programs, ":");
        launch.set("PYTHONDONTWRITEBYTECODE", "1");
        launch.set("UV_NO_SYNC", "1");
        launch.allow_toolchain(&self.program);
        launch.command.readable.extend(self.environment.iter().chain(&self.libraries).cloned());
        if let Some(environment) = &self.environment {
            launch.set("VIRTUAL_ENV", environment);
            launch.set("UV_PROJECT_ENVIRONMENT", environment);
        }
    }
}

/// The environments of Hatch and Pipenv, which name them by a digest of the project's place.
fn kept_elsewhere(project: &Path) -> Vec<PathBuf> {
    let digest = |path: &str| BASE64_URL_SAFE.encode(&Sha256::digest(path)[..6]);
    let place = project.components().as_path().to_string_lossy();
    let place_to_hatch = if cfg!(target_os = "macos") { place.to_lowercase() } else { place.to_string() };
    let store = |variable, usual: Option<PathBuf>| std::env::var_os(variable).map(PathBuf::from).or(usual);
    let hatch = store("HATCH_DATA_DIR", dirs::data_dir().map(|data| data.join("hatch")));
    let pipenv = store("WORKON_HOME", std::env::home_dir().map(|home| home.join(".local/share/virtualenvs")));
    let of_hatch = hatch.map(|store| matches(&store, &format!("env/virtual/*/{}/*", digest(&place_to_hatch))));
    let of_pipenv = pipenv.map(|store| matches(&store, &format!("*-{}", digest(&format!("{place}/Pipfile")))));
    of_hatch.into_iter().chain(of_pipenv).flatten().collect()
}

fn matches(folder: &Path, pattern: &str) -> Vec<PathBuf> {
    let pattern = format!("{}/{pattern}", glob::Pattern::escape(&folder.to_string_lossy()));
    glob::glob(&pattern).into_iter().flatten().flatten().collect()
}

/// This runs outside the sandbox, so it gets only the variables that locate toolchains.
fn output(command: &mut Command) -> Option<String> {
    let locates = |name: &str| {
        ["PATH", "HOME", "PYENV_", "ASDF_", "MISE_", "XDG_", "POETRY_VIRTUALENVS_"]
            .iter()
            .any(|it| name.starts_with(it))
    };
    command.env_clear().envs(std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(locates)));
    let output = command.stdin(Stdio::null()).output().ok().filter(|output| output.status.success())?;
    String::from_utf8(output.stdout).ok()
}
