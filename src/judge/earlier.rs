//! Test files that follow a rename, beside what they were. The before tree knows their tests by the old names.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::runs::{Runs, TestId};
use crate::change::Change;
use crate::project::Role;
use crate::protect::Followed;
use crate::syntax::Source;

/// Each file as it was and as it is. Following keeps the tests and their order.
#[derive(Default)]
pub struct Earlier(Vec<[Arc<Source>; 2]>);

impl Earlier {
    pub fn of(change: &Change, followed: &Followed, suite: &[Arc<Source>]) -> Result<Self> {
        let origins: HashMap<&PathBuf, &PathBuf> = followed.moves.iter().map(|(from, to)| (to, from)).collect();
        let mut versions = Vec::new();
        for now in suite.iter().filter(|source| followed.edits.contains_key(&source.path)) {
            let path = origins.get(&now.path).copied().unwrap_or(&now.path);
            let then = change.before.source(path)?.filter(|_| change.before.project.role(path) == Role::Test);
            versions.extend(then.map(|then| [then, now.clone()]));
        }
        Ok(Self(versions))
    }

    pub fn version(&self, path: &Path) -> Option<&Arc<Source>> {
        self.0.iter().find(|[_, now]| now.path == path).map(|[then, _]| then)
    }

    /// Gives the before tree's results the names and paths that their tests have now.
    pub fn bring_up_to_date(&self, mut runs: Runs) -> Runs {
        let files: HashMap<&Path, &PathBuf> = self.0.iter().map(|[then, now]| (&*then.path, &now.path)).collect();
        let mut tests = HashMap::new();
        for [then, now] in &self.0 {
            tests.extend(then.tests().iter().map(|test| TestId::declared(&then.path, test)).zip(now.tests()));
        }
        let bring_along = |path: &mut PathBuf| files.get(&**path).into_iter().for_each(|now| path.clone_from(now));
        for run in &mut runs.0 {
            for result in &mut run.tests {
                if let Some(test) = tests.get(&TestId::of(result)) {
                    (result.groups, result.name) = (test.groups.clone(), test.name.clone());
                }
                bring_along(&mut result.path);
            }
            run.problems.iter_mut().filter_map(|problem| problem.path.as_mut()).for_each(bring_along);
        }
        runs
    }
}
