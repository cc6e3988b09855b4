//! unittest, from Python's standard library, and Django's use of it.

use std::collections::BTreeSet;
use std::path::Path;

use super::{Framework, Interpreter, tasks};
use crate::runner::{Site, script};

pub const UNITTEST: Framework = Framework {
    name: "unittest",
    sorts_by_name: true,
    reporter: ("run_log_unittest", include_str!("hooks/run_log_unittest.py")),
    position_in: |step| {
        let django = step.position(&["manage.py", "django", "django-admin"]);
        let tests = |&at: &usize| step.words.get(at + 1).is_some_and(|word| word == "test");
        django.filter(tests).or_else(|| step.position(&["unittest"]))
    },
};

/// The programs with which reusable Django apps start their tests.
const APP_LAUNCHERS: &[&str] = &["runtests.py", "run_tests.py", "tests/runtests.py"];

/// The settings that they use where they have no such program.
const APP_SETTINGS: &[&str] = &["tests.settings", "tests.test_settings", "test_settings"];

/// The command where a task starts unittest, or the project is Django's.
pub fn required(site: &Site, interpreter: &Interpreter) -> Option<String> {
    tasks::command(site, interpreter, &UNITTEST).or_else(|| django(site))
}

fn django(site: &Site) -> Option<String> {
    let holds = |file: &Path, word: &str| site.text(file).is_some_and(|text| text.contains(word));
    let launcher = APP_LAUNCHERS.iter().find(|file| holds(file.as_ref(), "django"));
    let manage = || {
        let files = site.sources.iter().filter_map(|path| path.strip_prefix(site.folder).ok());
        let has_the_tests = |folder: &Path| site.tests().all(|test| test.starts_with(site.folder.join(folder)));
        let mut managers = files.filter(|file| file.ends_with("manage.py") && holds(file, "django"));
        let file = managers.find(|file| file.parent().is_some_and(has_the_tests))?;
        let folder = file.parent().filter(|folder| *folder != Path::new(""));
        let label = folder.map(|folder| format!(" {}", script::quote(folder))).unwrap_or_default();
        Some(format!("python {} test{label}", script::quote(file)))
    };
    let with_settings = || {
        let lists_apps = |module: &&&str| holds(format!("{}.py", module.replace('.', "/")).as_ref(), "INSTALLED_APPS");
        APP_SETTINGS.iter().find(lists_apps).map(|module| format!("python -m django test --settings={module}"))
    };
    launcher.map(|file| format!("python {file}")).or_else(manage).or_else(with_settings)
}

/// The searches that find every test file.
pub fn discovered(site: &Site, _: &Interpreter) -> Option<String> {
    let files = site.test_texts().filter(|(_, text)| text.contains("def test") || text.contains("load_tests"));
    let searches: BTreeSet<_> =
        files.filter_map(|(path, _)| search_for(site, path.strip_prefix(site.folder).ok()?)).collect();
    let commands: Vec<_> = searches.into_iter().map(command).collect();
    Some(commands.join(" && ")).filter(|command| !command.is_empty())
}

/// The folder and pattern with which discovery finds a file. It only descends into packages.
fn search_for<'a>(site: &Site, file: &'a Path) -> Option<(&'a Path, Option<&'static str>)> {
    let pattern = match file.file_name()?.to_str()? {
        name if name.starts_with("test") => None,
        name if name.ends_with("_test.py") => Some("*_test.py"),
        _ => return None,
    };
    let is_package = |folder: &Path| folder != Path::new("") && site.has(folder.join("__init__.py"));
    Some((file.ancestors().skip(1).find(|folder| !is_package(folder))?, pattern))
}

fn command((folder, pattern): (&Path, Option<&str>)) -> String {
    let folder = (folder != Path::new("")).then(|| format!(" -s {}", script::quote(folder)));
    let options: String = folder.into_iter().chain(pattern.map(|pattern| format!(" -p '{pattern}'"))).collect();
    if options.is_empty() { "python -m unittest".to_owned() } else { format!("python -m unittest discover{options}") }
}
