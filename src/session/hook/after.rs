//! After a write or a shell command: reports tampering that got past, and if asked the nearest tests' result.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::before::signature;
use super::survey::Extent;
use super::{Hook, Reply, options, place, wording};
use crate::judge::{Judge, record};
use crate::judgement::Suite;
use crate::project::Settings;
use crate::runner::Status;
use crate::session::event::{Action, Proposal};
use crate::session::work::is_doc;
use crate::tree::Tree;

impl Hook<'_> {
    pub(super) fn after(mut self, action: &Action) -> Result<Reply> {
        let proposals = if let Action::Write(proposals) = action { &proposals[..] } else { &[] };
        let written = proposals.iter().filter_map(|each| self.inside(&place::real(&self.call.cwd.join(&each.path))));
        let mut written: Vec<_> = written.collect();
        // The tool would not have run had the person said no.
        let said_yes = self.turn.asked.take_if(|asked| *asked == signature(proposals)).is_some();
        let is_all_known = !proposals.is_empty() && proposals.iter().all(Proposal::stays_in_its_file);
        let extent = if is_all_known { Extent::Written(&written) } else { Extent::Touched };
        let survey = self.survey(extent, if said_yes { &written } else { &[] })?;
        self.turn.in_shell &= !matches!(action, Action::Shell(_));
        self.save()?;
        if survey.worse {
            return Ok(Reply::Inform(wording::tampering(&survey.objections)));
        }
        written.retain(|path| !is_doc(path));
        if !survey.guard.test_after_write || written.is_empty() {
            return Ok(Reply::Silence);
        }
        // Other hooks need not wait for the tests.
        drop(self.records);
        Ok(match test_failures(&self.call.root, Some(&written))? {
            (0, failures) if failures.is_empty() => Reply::Silence,
            (passed, failures) => Reply::Inform(wording::nearest_result(passed, &failures)),
        })
    }
}

/// Runs the work tree's tests that are nearest to these paths, or all. Returns how many passed, and what failed.
pub fn test_failures(root: &Path, near: Option<&[PathBuf]>) -> Result<(usize, Vec<String>)> {
    let now = Tree::folder(root)?;
    let judge = Judge::new(now.clone(), options(root, &Settings::read(&now)?.guard))?;
    let files = near.map(|paths| judge.nearest_tests(&now, paths)).transpose()?;
    if files.as_ref().is_some_and(Vec::is_empty) {
        return Ok((0, Vec::new()));
    }
    let runs = judge.run_tests(&now, files.as_deref())?;
    let tests = |status| runs.iter().flat_map(|run| &run.tests).filter(move |test| test.status == status);
    let failed = tests(Status::Failed)
        .map(|test| wording::failure(&test.path, &record(test, Suite::Visible).name, &test.message));
    let problems = runs.iter().flat_map(|run| &run.problems).map(|problem| {
        wording::failure(problem.path.as_deref().unwrap_or(Path::new(".")), "(does not load)", &problem.message)
    });
    Ok((tests(Status::Passed).count(), failed.chain(problems).collect()))
}
