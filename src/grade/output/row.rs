//! The little that stays in memory of each record.

use crate::grade::record::{Record, Student};
use crate::judgement::{Tally, Verdict};
use crate::report::text::line;

const REASON_WIDTH: usize = 120;

pub struct Row {
    pub attempt: String,
    pub student: Option<Student>,
    pub verdict: Option<Verdict>,
    pub visible: Option<Tally>,
    pub heldback: Option<Tally>,
    pub mark: Option<f64>,
    pub out_of: f64,
    /// Why it still awaits the teacher.
    pub flag: Option<&'static str>,
    pub is_overridden: bool,
    /// The mark in the last grading, if that was another.
    pub moved_from: Option<Option<f64>>,
    pub reason: String,
}

impl Row {
    pub fn new(record: &Record, earlier: Option<Option<f64>>) -> Self {
        let is_overridden = record.overridden.is_some();
        Self {
            attempt: record.attempt.clone(),
            student: record.student.clone(),
            verdict: record.judgement.verdict,
            visible: record.original_tally(),
            heldback: record.judgement.heldback,
            mark: record.mark,
            out_of: record.score.out_of,
            flag: record.flag().filter(|_| !is_overridden),
            is_overridden,
            moved_from: earlier.filter(|earlier| *earlier != record.mark),
            reason: line(&record.reason(), REASON_WIDTH),
        }
    }

    pub fn mark_text(&self) -> String {
        self.mark.map(|mark| mark.to_string()).unwrap_or_default()
    }
}
