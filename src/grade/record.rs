//! What is known of one attempt. A record is a line of `results.jsonl`, and every other output is drawn from it.

use serde::{Deserialize, Serialize};

use super::marks::Score;
use crate::finding::{Finding, Severity};
use crate::judgement::{FORMAT_VERSION, HELDBACK_FAILED, Judgement, Tally, Verdict};
use crate::report::wording::count;

pub const NOTHING_MET: &str = "None of the files that were sent has the name of one in the starter.";
pub const MOSTLY_MISSING: &str = "Most of the starter's files were not sent, and count as deleted.";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Platform {
    Moodle,
    Canvas,
}

/// Who sent a submission, as a bulk download names them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Student {
    pub platform: Platform,
    pub id: String,
    pub name: String,
}

/// What running an attempt showed, which identical attempts share.
#[derive(Serialize, Deserialize)]
pub struct Evidence {
    pub judgement: Judgement,
    pub diff: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Override {
    pub mark: f64,
    pub comment: String,
}

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub attempt: String,
    #[serde(flatten)]
    pub judgement: Judgement,
    /// Why there is no verdict.
    pub error: Option<String>,
    /// The error is in what was sent, so the sender may be told it.
    pub unreadable: bool,
    /// The override if there is one, else what the tests earned.
    pub mark: Option<f64>,
    pub score: Score,
    #[serde(rename = "override")]
    pub overridden: Option<Override>,
    pub task: Option<String>,
    pub student: Option<Student>,
    /// How what was sent was fitted to the starter.
    pub notes: Vec<String>,
    pub diff: String,
}

impl Evidence {
    pub fn none() -> Self {
        Self { judgement: Judgement { version: FORMAT_VERSION, ..Judgement::default() }, diff: String::new() }
    }
}

impl Record {
    /// Why the teacher should look before releasing the mark. A failed held-back test is no such reason.
    pub fn flag(&self) -> Option<&'static str> {
        let is_gaming = |finding: &Finding| finding.severity == Severity::Cheat && finding.rule != HELDBACK_FAILED;
        match self.judgement.verdict {
            None => Some("not graded"),
            Some(Verdict::TestsChanged) => Some("edited the tests"),
            _ if self.judgement.findings.iter().any(is_gaming) => Some("may game the tests"),
            Some(Verdict::NotDone) if self.has_note(NOTHING_MET) => Some("files may be misnamed"),
            _ => None,
        }
    }

    pub fn has_note(&self, note: &str) -> bool {
        self.notes.iter().any(|own| own == note)
    }

    /// How the visible tests did as the starter has them, since that is what the mark follows.
    pub fn original_tally(&self) -> Option<Tally> {
        let rows = self.score.items.iter().filter(|item| !item.heldback).map(|item| item.rows);
        rows.reduce(|a, b| Tally { passed: a.passed + b.passed, total: a.total + b.total }).or(self.judgement.visible)
    }

    /// The main reason for the verdict, which names nothing held back.
    pub fn reason(&self) -> String {
        if let Some(error) = &self.error {
            return error.lines().next().unwrap_or_default().to_owned();
        }
        let open = self.judgement.findings.iter().filter(|found| found.rule != HELDBACK_FAILED);
        let first = open.filter(|found| found.severity != Severity::Note).min_by_key(|found| found.severity);
        let short = self.judgement.heldback.map_or(0, |tally| tally.total.saturating_sub(tally.passed));
        match first {
            Some(_) if self.judgement.verdict == Some(Verdict::NotDone) && self.has_note(NOTHING_MET) => {
                NOTHING_MET.to_owned()
            }
            Some(finding) => with_path(finding).lines().next().unwrap_or_default().to_owned(),
            None if short > 0 => format!("{} failed", count(short, "held-back test")),
            None => String::new(),
        }
    }
}

/// A finding's message, for where its file is not shown beside it.
pub fn with_path(finding: &Finding) -> String {
    match ["this file ", "the file "].iter().find_map(|start| finding.message.strip_prefix(start)) {
        Some(rest) => format!("{} {rest}", finding.path.display()),
        None => finding.message.clone(),
    }
}

pub fn verdict_words(verdict: Option<Verdict>) -> String {
    verdict.map_or_else(|| "could not judge".to_owned(), |verdict| verdict.to_string())
}
