//! Tells a machine or project that is not set up for judging from an attempt that broke its own files.

use anyhow::{Result, bail, ensure};

use super::{NOT_FOUND, before_whole};
use crate::judge::case::Case;
use crate::judge::failures::{tail, with_output};
use crate::judge::runs::{Runs, TestId};
use crate::project::Role;
use crate::runner::{self, Problem, Run, Selection, TestResult};
use crate::sandbox::{self, Ending};

pub fn ensure_it_could_run(case: &Case, runs: &Runs) -> Result<()> {
    runs.0.iter().try_for_each(Run::ensure_installed)?;
    ensure_toolchain_is_fit(case, runs)?;
    ensure_no_secret_is_needed(case, runs)?;
    let counts = |id: &TestId| !case.is_quarantined(id) && !case.is_outside_task(id);
    runs.tests().filter(|test| counts(&TestId::of(test))).try_for_each(TestResult::ensure_installed)?;
    for (run, package) in runs.0.iter().zip(case.lab.packages()).filter(|(run, _)| run.ending == NOT_FOUND) {
        ensure!(
            run.tests.is_empty() && before_whole(case)?.0.iter().all(|before| before.ending != NOT_FOUND),
            "`{}` needs a program that is not installed; install the project's dependencies\n{}",
            package.command,
            tail(&run.output)
        );
    }
    if let Some((run, package)) = runs.0.first().zip(case.lab.packages().first())
        && never_ran_a_test(case, runs)?
    {
        bail!(
            "`{}` ran no test under a built-in runner, before the work or after it; check that it works here, \
             or set `command` in invigilate.toml, with `junit` for another runner\n{}",
            package.command,
            tail(&run.output)
        );
    }
    Ok(())
}

/// Passing tests say nothing of work that is all in a part of the project whose own tests were not run.
pub fn ensure_tests_reach_the_work(case: &Case) -> Result<()> {
    if !case.lab.options.results.is_empty() {
        return Ok(());
    }
    let change = case.change;
    let code = change.files.iter().filter(|file| file.role == Role::Production).map(|file| &*file.path);
    let (project, code) = (&change.before.project, code.collect::<Vec<_>>());
    if let Some(test) = runner::unrun_test(change.after, project, case.lab.packages(), &code)? {
        bail!(
            "no built-in runner takes the tests of the changed code, such as {}; \
             set `command` in invigilate.toml, and `junit` to the JUnit XML that it writes",
            test.display()
        );
    }
    Ok(())
}

/// Work that asks for a toolchain which the before tree did without has broken its own build.
fn ensure_toolchain_is_fit(case: &Case, runs: &Runs) -> Result<()> {
    if let Some(problem) = runs.problems().find(|problem| problem.blames_toolchain())
        && before_whole(case)?.problems().any(Problem::blames_toolchain)
    {
        let advice = "the tests cannot start on this machine, before the work or after it; \
                      install the project and the toolchain that it asks for";
        bail!(with_output(advice.to_owned(), &problem.message));
    }
    Ok(())
}

/// Tests that cannot load without a key that the sandbox keeps from them say nothing of the work.
fn ensure_no_secret_is_needed(case: &Case, runs: &Runs) -> Result<()> {
    let lab = case.lab;
    if lab.options.grading || !lab.options.results.is_empty() {
        return Ok(());
    }
    for (run, package) in runs.0.iter().zip(lab.packages()) {
        let mentions = |run: &Run, name: &str| run.problems.iter().any(|problem| problem.message.contains(name));
        let Some(name) = sandbox::withheld_variables().find(|name| mentions(run, name)) else { continue };
        // An error may only quote a line that names the key, and then a value for it changes nothing.
        let stand_in = format!("{name}=unused");
        let supplied = package.with_variable(&stand_in);
        let again = lab.run_package(&supplied, case.change.after, Selection::Everything, lab.usual_network())?;
        ensure!(
            mentions(&again, &name),
            "the tests do not load without {name}, which is kept from every run; \
             give it a stand-in value in the test command, as in --command '{stand_in} {}'",
            package.command
        );
    }
    Ok(())
}

fn never_ran_a_test(case: &Case, runs: &Runs) -> Result<bool> {
    let ran_into_limit = runs.0.iter().any(|run| !matches!(run.ending, Ending::Exited(_)));
    let breaks_its_tests = runs.problems().next().is_some() && !case.suite.is_empty();
    if !is_blank(runs) || ran_into_limit || breaks_its_tests || !case.lab.options.results.is_empty() {
        return Ok(false);
    }
    let before = before_whole(case)?;
    // A runner that never reports still tells by its status when the work has put the tests right.
    let is_no_worse = |(old, new): (&Run, &Run)| [old.ending, Ending::Exited(0)].contains(&new.ending);
    Ok(is_blank(&before) && before.0.iter().zip(&runs.0).all(is_no_worse))
}

fn is_blank(runs: &Runs) -> bool {
    runs.tests().next().is_none() && runs.problems().all(|problem| problem.path.is_none())
}
