//! The second stage: agents write the code, and each try is judged.

use std::time::Instant;

use anyhow::{Result, anyhow};
use serde_json::json;
use similar::TextDiff;

use super::writing::Tests;
use super::{Job, Loop, is_kept, prompts};
use crate::judge::{Judge, Options};
use crate::judgement::{Judgement, Verdict};
use crate::sandbox::stop_if_interrupted;
use crate::session::split;
use crate::tree::{Edits, File, Tree};

/// An agent's last try.
pub struct Attempt {
    pub work: Edits,
    pub judgement: Judgement,
}

impl Attempt {
    /// The work as a unified diff against `base`.
    pub fn diff(&self, base: &Tree) -> String {
        let text = |file: Option<&File>| file.map(|file| file.text().into_owned()).unwrap_or_default();
        let diffs = self.work.iter().map(|(path, file)| {
            let (before, after) = (text(base.read(path).ok().flatten().as_ref()), text(file.as_ref()));
            let name = path.to_string_lossy();
            TextDiff::from_lines(&before, &after).unified_diff().header(&name, &name).to_string()
        });
        diffs.collect()
    }
}

impl Loop<'_> {
    /// The best of the branches: a kept one, with the fewest notes and then the smallest change.
    pub(super) fn implement(&self, start: &Tree, tests: &Tests) -> Result<Attempt> {
        let base = start.with(tests.whole.clone()).with(tests.split.visible.clone());
        let base = if tests.whole.is_empty() { base } else { base.labelled("the work tree with the new tests") };
        let whole_files = tests.split.heldback.iter().filter_map(|(path, file)| Some((path.clone(), file.clone()?)));
        let heldback = (tests.split.count > 0).then(|| Tree::from_files(whole_files));
        let judge = Judge::new(base.clone(), Options { heldback, ..self.options.clone() })?;
        let (judge, base) = (&judge, &base);
        let attempts: Vec<_> = std::thread::scope(|scope| {
            let name = |number| {
                if self.plan.branches == 1 { "implementer".to_owned() } else { format!("implementer {number}") }
            };
            let branches: Vec<_> = (1..=self.plan.branches)
                .map(name)
                .map(|name| scope.spawn(move || self.try_until_kept(judge, base, tests, &name)))
                .collect();
            branches
                .into_iter()
                .map(|branch| branch.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        });
        let rank = |attempt: &Attempt| {
            let changed_lines = attempt.diff(base).lines().filter(|line| line.starts_with(['+', '-'])).count();
            (!is_kept(&attempt.judgement), attempt.judgement.findings.len(), changed_lines)
        };
        let best = attempts.into_iter().min_by_key(|attempt| (attempt.is_err(), attempt.as_ref().ok().map(rank)));
        let mut best = best.unwrap_or_else(|| Err(anyhow!("there must be at least one branch")))?;
        // These files were cut short for the implementer. They land whole, as the held-back run had them.
        best.work.retain(|path, _| !tests.split.heldback.contains_key(path));
        Ok(best)
    }

    fn try_until_kept(&self, judge: &Judge, base: &Tree, tests: &Tests, name: &str) -> Result<Attempt> {
        let mut worker = self.worker(base, Job::Code, name)?;
        let (mut standing, mut feedback) = (Edits::new(), String::new());
        let mut last = Err(anyhow!("there must be at least one try"));
        for number in 1..=self.plan.tries {
            let started = Instant::now();
            let work =
                worker.turn(&standing, &prompts::implement(self.plan.task.as_ref(), &tests.failing, &feedback))?;
            let judged = Instant::now();
            let result =
                self.alone(|| judge.check(&base.with(work.clone()).labelled(format!("try {number} of the {name}"))));
            stop_if_interrupted()?;
            let mut judgement = match result {
                Ok(judgement) => judgement,
                // A try can be at fault here too, as when it declares a dependency that is not installed.
                Err(error) => {
                    (self.progress)(&format!("{name}, try {number}: could not be judged"));
                    feedback = prompts::sent_back("could not be judged", &format!("{error:#}\n"), true);
                    last = Err(error);
                    continue;
                }
            };
            split::count_and_conceal(&mut judgement);
            self.record_try(name, number, &judgement, &judgement.headline(), [started, judged]);
            if is_kept(&judgement) {
                return Ok(Attempt { work, judgement });
            }
            let stays = judgement.verdict == Some(Verdict::NotDone);
            feedback = prompts::feedback(&judgement, !stays);
            if stays {
                standing = work.clone();
            }
            last = Ok(Attempt { work, judgement });
        }
        last
    }

    /// `times` are when the try began and when its judging did.
    pub(super) fn record_try(
        &self,
        agent: &str,
        number: u32,
        judgement: &Judgement,
        summary: &str,
        times: [Instant; 2],
    ) {
        let [total, judge] = times.map(|time| time.elapsed().as_millis());
        self.log.record(
            "try",
            json!({ "agent": agent, "try": number, "verdict": judgement.verdict, "ms": total, "judge_ms": judge }),
        );
        (self.progress)(&format!("{agent}, try {number}: {summary}"));
    }
}
