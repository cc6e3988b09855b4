//! Orders the steps: trees, change, findings and runs, verdict.

mod ablation;
mod cache;
mod case;
mod check;
mod earlier;
mod exclusions;
mod expected;
mod exposed;
mod failures;
mod heldback;
mod lab;
mod nearest;
mod options;
mod original;
mod pending;
mod probe;
mod reading;
mod results;
mod runs;
mod side_runs;
mod visible;

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::change::{Baseline, Change};
use crate::finding::Rule;
use crate::judgement::{Judgement, Verdict};
use crate::runner::{Run, Selection};
use crate::tree::Tree;
use crate::{cheats, protect, review};
use exposed::Exposed;
use lab::{Equipment, Lab};
pub use options::Options;
use reading::Reading;
pub(crate) use {
    failures::RUN_UNFINISHED, original::ALREADY_PASSES, results::result_files, runs::TestId, runs::record,
};

/// Every rule that a judgement can cite.
pub(crate) fn rules() -> Vec<&'static Rule> {
    let own = [
        exposed::RULES,
        original::RULES,
        exclusions::RULES,
        failures::RULES,
        visible::RULES,
        heldback::RULES,
        probe::canary::RULES,
        probe::order::RULES,
    ];
    [protect::rules(), cheats::rules(), own.concat(), review::rules()].concat()
}

/// Judges attempts at the task in one before tree. It can be shared between threads.
pub struct Judge {
    baseline: Baseline,
    options: Options,
    exposed: Exposed,
    equipment: Equipment,
}

impl Judge {
    /// Reads the before tree's settings.
    pub fn new(before: Tree, options: Options) -> Result<Self> {
        Self::with_second_home(before, None, options)
    }

    /// For an after tree in a folder of its own, `home`, in which the held-back tests may have been left.
    pub(crate) fn with_second_home(before: Tree, home: Option<&Path>, options: Options) -> Result<Self> {
        let exposed = Exposed::find(&before, home, &options)?;
        let baseline = Baseline::new(exposed.take_out_of(&before)?)?;
        Ok(Self { baseline, options, exposed, equipment: Equipment::default() })
    }

    /// The half that runs nothing.
    pub fn scan(&self, after: &Tree) -> Result<Judgement> {
        self.judge(after, |_, _| Ok(()))
    }

    /// The verdict, with held-back tests in full: see [`Judgement::conceal_heldback`]. An error is "could not judge".
    pub fn check(&self, after: &Tree) -> Result<Judgement> {
        self.judge(after, |change, reading| {
            let mut lab = self.lab(change.after)?;
            lab.follow(change, reading)?;
            check::run(&lab, change, reading)?;
            if reading.judgement.decide() == Some(Verdict::Keep) {
                lab.keep_compiled();
            }
            Ok(())
        })
    }

    fn judge(&self, after: &Tree, finish: impl FnOnce(&Change, &mut Reading) -> Result<()>) -> Result<Judgement> {
        let judged = self.exposed.take_out_of(after)?;
        let change = Change::between(&self.baseline, &judged)?;
        let mut reading = Reading::of(&change, &self.options)?;
        self.exposed.report(after, &mut reading, &self.options)?;
        finish(&change, &mut reading)?;

        let mut judgement = reading.judgement;
        // Those that no run has settled stand as they were read.
        judgement.findings.extend(reading.suspicions.into_iter().map(|suspicion| suspicion.finding));
        judgement.findings.sort_by_key(|finding| finding.severity);
        judgement.verdict = judgement.decide();
        Ok(judgement)
    }

    fn lab(&self, after: &Tree) -> Result<Lab<'_>> {
        Lab::new(&self.equipment, &self.baseline, after, &self.options, &self.exposed)
    }

    pub(crate) fn baseline(&self) -> &Baseline {
        &self.baseline
    }

    /// Runs the tests of any tree, contained, once for each package: all of them, or those in `files` with gates off.
    pub(crate) fn run_tests(&self, tree: &Tree, files: Option<&[PathBuf]>) -> Result<Vec<Run>> {
        let mut lab = self.lab(tree)?;
        lab.add_packages_of(tree)?;
        let selection = files.map_or(Selection::Everything, Selection::Named);
        Ok(lab.run(tree, selection, lab.usual_network())?.0)
    }

    /// Runs all the tests of the before tree, once for each package, and keeps what they compile.
    pub(crate) fn run_trusted_tests(&self) -> Result<Vec<Run>> {
        let lab = self.lab(&self.baseline.tree)?;
        let runs = lab.run_openly(&self.baseline.tree, Selection::Everything)?;
        lab.keep_compiled();
        Ok(runs.0)
    }

    /// The test files of `tree` that are nearest to these paths, nearest first.
    pub(crate) fn nearest_tests(&self, tree: &Tree, paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let candidates: Vec<_> = nearest::test_files(tree, &self.baseline.project)?.cloned().collect();
        let ranked = nearest::Focus::on_paths(paths).rank(tree, &candidates)?;
        Ok(ranked.into_iter().filter(|file| file.related).map(|file| file.path).collect())
    }
}
