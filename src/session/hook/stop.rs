//! When the agent means to stop: judges its work, and sends it back a bounded number of times.

use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;

use super::survey::{Extent, Survey, is_agents};
use super::{Hook, Reply, everything, options, wording};
use crate::change::{Baseline, Change};
use crate::finding::Severity;
use crate::judge::{Options, RUN_UNFINISHED};
use crate::judgement::{Judgement, Outcome, Verdict};
use crate::session::heldback;
use crate::session::recorded::Recorded;
use crate::session::records::{Records, age};
use crate::session::switch::Switch;
use crate::session::task::failing;
use crate::session::work::{changes_production, is_incidental};

/// How long a suite that was too slow is not tried again.
const SLOW_FOR: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Clone, Copy, PartialEq)]
enum Work {
    /// An answer to a question, or docs.
    None,
    Tests,
    Code,
}

impl Hook<'_> {
    pub(super) fn stop(mut self, last_words: &str) -> Result<Reply> {
        let survey = self.survey(Extent::Whole, &[])?;
        self.turn.dispute = wording::dispute(last_words).or(self.turn.dispute);
        self.turn.in_shell = false;
        self.save()?;
        self.update_task()?;
        let work = self.work(&survey)?;
        let tries = if self.turn.dispute.is_some() { 0 } else { survey.guard.send_backs };

        // Undoing the work is no way out of a task.
        let is_free = self.turn.sent_back == 0 || self.owed().is_empty() && self.turn.changed.is_empty();
        let unresolved = (!survey.objections.is_empty()).then(|| wording::unresolved(&survey.objections));
        if work == Work::None && is_free || unresolved.is_some() && self.turn.sent_back >= tries {
            return self.let_go(unresolved);
        }
        if unresolved.is_some() {
            return self.send_back(&wording::restore(&survey.objections), tries);
        }
        match self.check(&survey)? {
            (hook, Ok(judgement)) => hook.decide(&judgement, work, tries),
            (hook, Err(error)) => hook.end_work(format!("could not judge this turn: {error:#}")),
        }
    }

    /// What the agent has done since the prompt.
    fn work(&self, survey: &Survey) -> Result<Work> {
        if self.turn.changed.is_empty() && self.turn.carried.is_empty() && self.turn.approved.is_empty() {
            return Ok(Work::None);
        }
        let at_prompt = Baseline::new(self.turn.prompt.tree(&self.records)?)?;
        let mut files = Change::between(&at_prompt, &self.now)?.files;
        // Agents write to their own settings unasked, as when the person grants a permission for good.
        let is_refused = |path| survey.objections.iter().any(|finding| finding.path == path);
        files.retain(|file| !is_incidental(file) && (!is_agents(&file.path) || is_refused(file.path.clone())));
        Ok(if files.iter().any(changes_production) {
            Work::Code
        } else if files.is_empty() {
            Work::None
        } else {
            Work::Tests
        })
    }

    /// Runs `check` with the records unlocked, and opens them again.
    fn check(self, survey: &Survey) -> Result<(Self, Result<Judgement>)> {
        let before = self.turn.before(&self.records, &everything)?;
        let terms = Recorded::new(&self.records, before, self.task.as_ref())?;
        let mut options = Options { task: Some(self.owed()), ..options(&self.call.root, &survey.guard) };
        if !self.turn.approved.is_empty() {
            // The survey found nothing against the approved tests, so whatever `scan` refuses is approved.
            options.approvals.extend(terms.verdict(&self.now, options.clone(), false)?.approval);
        }
        let known_slow = self.state.slow_since.is_some_and(|since| age(since) < SLOW_FOR);
        drop(self.records);

        let run = |nearest_only| {
            let began = Instant::now();
            let judged = terms.verdict(&self.now, Options { nearest_only, ..options.clone() }, true);
            let mut findings = judged.iter().flat_map(|judgement| &judgement.findings);
            let timed_out =
                Some(began.elapsed()) >= options.timeout && findings.any(|finding| finding.rule == RUN_UNFINISHED.id);
            (judged, timed_out)
        };
        let (mut judged, mut timed_out) = run(known_slow);
        let retry = !known_slow && timed_out;
        if retry {
            (judged, timed_out) = run(true);
        }
        let mut hook = Self::open(self.call, Records::open(&self.call.root)?)?;
        // If the nearest tests run out of time too, it is the new code that hangs.
        if retry && !timed_out {
            hook.state.slow_since = Some(SystemTime::now());
            hook.state.save(&hook.records)?;
        }
        Ok((hook, judged))
    }

    fn decide(mut self, judgement: &Judgement, work: Work, tries: u32) -> Result<Reply> {
        self.turn.owed = failing(judgement);
        self.turn.cleared = !judgement.findings.iter().any(|finding| finding.severity == Severity::Cheat);
        let mut summary = wording::summary(judgement);
        if judgement.verdict == Some(Verdict::Keep) {
            if let Some(task) = &mut self.task {
                let written = task.finish(&self.records, judgement)?;
                summary.extend((!written.is_empty()).then(|| format!("\n{}", heldback::describe(&written))));
            }
            return self.end_work(summary);
        }
        // Failing tests may be just what the person asked for, so the agent is asked only once.
        let wrote_red_tests = work == Work::Tests && !self.has_task() && only_new_tests_fail(judgement);
        let tries = if wrote_red_tests { tries.min(1) } else { tries };
        if self.turn.sent_back < tries {
            return self.send_back(&wording::shortfall(judgement, wrote_red_tests), tries);
        }
        self.end_work(summary)
    }

    fn send_back(mut self, reason: &str, tries: u32) -> Result<Reply> {
        self.turn.sent_back += 1;
        self.save()?;
        Ok(Reply::SendBack(wording::send_back(reason, self.turn.sent_back == tries)))
    }

    /// Leave to edit tests ends with the work that it was given for.
    fn end_work(mut self, result: String) -> Result<Reply> {
        if self.state.switch == Switch::AllowingTestEdits {
            self.state.switch = Switch::On;
        }
        self.let_go(Some(result))
    }

    fn let_go(mut self, result: Option<String>) -> Result<Reply> {
        let notice = wording::notice(self.turn.dispute.take(), result);
        self.turn.sent_back = 0;
        self.save()?;
        let Some(notice) = notice else { return Ok(Reply::Silence) };
        self.state.notice = Some(notice.clone());
        self.state.save(&self.records)?;
        Ok(Reply::Tell(notice))
    }
}

fn only_new_tests_fail(judgement: &Judgement) -> bool {
    let mut failed = judgement.tests.iter().filter(|test| test.outcome == Outcome::Failed);
    judgement.verdict == Some(Verdict::NotDone) && failed.all(|test| test.added)
}
