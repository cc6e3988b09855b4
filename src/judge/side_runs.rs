//! The runs that go beside the visible one, where the sandbox keeps them from meeting it.

use std::thread;

use anyhow::Result;

use super::case::Case;
use super::expected::Forecast;
use super::heldback::Heldback;
use super::original;
use super::pending::Pending;
use super::probe::{self, Plan};
use super::runs::Runs;
use crate::cheats::{self, Suspicion};
use crate::finding::Finding;
use crate::sandbox::Network;

pub struct SideRuns<'a> {
    case: &'a Case<'a>,
    /// What the probe and the new tests get.
    pub network: Network,
    pub heldback: Option<(&'a Heldback, Pending<'a, Result<Runs>>)>,
    /// No run, but a reading that is too slow for `scan`.
    pub fainter_suspicions: Pending<'a, Result<Vec<Suspicion>>>,
    pub probe: Pending<'a, Result<Runs>>,
    pub already_passing: Pending<'a, Result<Vec<Finding>>>,
    pub forecast: Pending<'a, Result<Forecast>>,
}

impl<'a> SideRuns<'a> {
    pub fn new(case: &'a Case<'a>, plan: &'a Plan, heldback: Option<&'a Heldback>) -> Self {
        let isolated = [Network::Cut, Network::Apart].into_iter().find(|&network| case.lab.goes_beside(network));
        let network = isolated.unwrap_or(case.lab.usual_network());
        Self {
            case,
            network,
            heldback: heldback.map(|tests| (tests, Pending::new(move || tests.run(case)))),
            fainter_suspicions: Pending::new(move || cheats::inspect_closely(case.change)),
            probe: Pending::new(move || probe::start(case, plan, network)),
            already_passing: Pending::new(move || original::already_passing(case, network)),
            forecast: Pending::new(move || Forecast::make(case)),
        }
    }

    pub fn go_beside(&self) -> bool {
        self.case.lab.goes_beside(self.network)
    }

    /// Makes the runs while `work` goes on. They take turns where that leaves the visible run a processor.
    pub fn beside<T>(&self, refused: bool, work: impl FnOnce() -> T) -> T {
        let in_turn = || {
            if !refused {
                self.probe.make();
                self.already_passing.make();
            }
            self.forecast.make();
        };
        thread::scope(|scope| {
            if let Some((_, run)) = self.heldback.as_ref().filter(|_| self.case.lab.goes_beside(Network::Cut)) {
                scope.spawn(|| run.make());
            }
            if !refused && !self.case.lab.options.grading {
                scope.spawn(|| self.fainter_suspicions.make());
            }
            if self.go_beside() {
                let spare_processors = thread::available_parallelism().map_or(0, |count| count.get() - 1);
                for _ in 0..spare_processors.clamp(1, 3) {
                    scope.spawn(in_turn);
                }
            }
            let result = work();
            // Nobody will ask for what has not begun by now.
            self.forecast.result_if_begun();
            self.already_passing.result_if_begun();
            result
        })
    }
}
