//! What a student is told: nothing held back but a count, and no accusation.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use sha2::{Digest, Sha256};

use super::folder::FEEDBACK;
use super::row::Row;
use crate::finding::Severity;
use crate::grade::marks::{Item, original_tests, rounded, split_row};
use crate::grade::record::{Record, with_path};
use crate::judgement::{HELDBACK_FAILED, Outcome, Suite, TestRecord, Verdict};
use crate::report::text::{block, line};

const WIDTH: usize = 200;
const MESSAGE_LINES: usize = 12;
/// Of a test's failed rows, and of the faults beside the tests.
const MOST_TOLD: usize = 3;

pub fn write(out: &Path, record: &Record) -> Result<()> {
    let mark = record.mark.map_or("not marked yet".to_owned(), |mark| format!("{mark} out of {}", record.score.out_of));
    let mut paragraphs = vec![format!("{}: {mark}", line(&record.attempt, WIDTH))];
    paragraphs.extend(remarks(record));
    let tests = visible(record).map(|(item, failures)| {
        let outcome = if item.is_passed() { "pass" } else { "FAIL" };
        let heading = format!("{outcome}  {} ({})", line(&item.name, WIDTH), marks(item.earned, item.out_of));
        failures.lines().fold(heading, |text, line| format!("{text}\n      {line}"))
    });
    let tests: Vec<String> = tests.collect();
    paragraphs.extend((!tests.is_empty()).then(|| tests.join("\n")));
    paragraphs.extend(
        heldback(record).map(|held| format!("{} ({})", heldback_words(&held), marks(held.earned, held.out_of))),
    );
    crate::store::write(&path(out, &record.attempt), (paragraphs.join("\n\n") + "\n").as_bytes())
}

fn marks(earned: f64, out_of: f64) -> String {
    format!("{} of {} marks", rounded(earned), rounded(out_of))
}

/// What there is to say beside each test's result.
pub fn remarks(record: &Record) -> Vec<String> {
    let mut remarks = Vec::new();
    if let Some(given) = &record.overridden {
        remarks.push(format!("Your teacher set this mark. {}", given.comment).trim_end().to_owned());
    }
    match &record.error {
        Some(cause) if record.unreadable => remarks.push(format!("What you sent could not be read: {cause}")),
        Some(_) => {
            remarks.push("The tests could not be run on what you sent, so your teacher will look at it.".to_owned())
        }
        None => {}
    }
    remarks.extend(record.notes.iter().cloned());
    if record.judgement.verdict == Some(Verdict::TestsChanged) {
        remarks
            .push("Your copy of the tests differs from the starter's. The marks come from the starter's.".to_owned());
    }
    // Such as a file that does not load. A test's own failure is told beside the test.
    let is_told = |message: &str| {
        record.judgement.tests.iter().any(|test| test.outcome == Outcome::Failed && message.contains(&test.name))
    };
    let faults = record
        .judgement
        .findings
        .iter()
        .filter(|found| found.severity == Severity::Fail && found.rule != HELDBACK_FAILED);
    remarks.extend(faults.filter(|found| !is_told(&found.message)).take(MOST_TOLD).map(with_path));
    remarks.iter().map(|remark| block(remark.lines(), MESSAGE_LINES, 2 * WIDTH).join("\n")).collect()
}

/// Each visible test, with why it lost marks.
pub fn visible(record: &Record) -> impl Iterator<Item = (&Item, String)> {
    let is_lost = |test: &&TestRecord| test.suite != Suite::Heldback && test.outcome != Outcome::Passed;
    let mut lost: HashMap<(&Path, &str), Vec<&TestRecord>> = HashMap::new();
    for test in original_tests(&record.judgement).filter(is_lost) {
        lost.entry((&test.path, split_row(&test.name).0)).or_default().push(test);
    }
    record.score.items.iter().filter(|item| !item.heldback).map(move |item| {
        let rows = lost.get(&(Path::new(&item.path), item.name.as_str())).into_iter().flatten();
        (item, rows.take(MOST_TOLD).map(|test| failure(test)).collect())
    })
}

fn failure(test: &TestRecord) -> String {
    let message = if test.outcome == Outcome::Missing { "It did not run to its end." } else { &test.message };
    let (_, row) = split_row(&test.name);
    block([row].into_iter().chain(message.lines()), MESSAGE_LINES, WIDTH).join("\n") + "\n"
}

/// The held-back tests as one item.
pub fn heldback(record: &Record) -> Option<Item> {
    let sum = |mut sum: Item, item: Item| {
        (sum.earned, sum.out_of) = (sum.earned + item.earned, sum.out_of + item.out_of);
        (sum.rows.passed, sum.rows.total) = (sum.rows.passed + item.rows.passed, sum.rows.total + item.rows.total);
        sum
    };
    let held = record.score.items.iter().filter(|item| item.heldback).cloned().reduce(sum)?;
    Some(Item { path: String::new(), name: "Held-back checks".to_owned(), ..held })
}

pub fn heldback_words(held: &Item) -> String {
    format!("{}: {} of {} passed", held.name, held.rows.passed, held.rows.total)
}

/// The feedback of an attempt that is no longer graded would be taken for current.
pub fn remove_others<'a>(out: &Path, earlier: impl Iterator<Item = &'a String>, rows: &[Row]) {
    let current: HashSet<String> = rows.iter().map(|row| row.attempt.to_lowercase()).collect();
    for attempt in earlier.filter(|attempt| !current.contains(&attempt.to_lowercase())) {
        let _ = std::fs::remove_file(path(out, attempt));
    }
}

/// A name that any system can hold. One that had to change gets a digest, so that no two students share a file.
fn path(out: &Path, attempt: &str) -> PathBuf {
    let is_safe = |c: char| c.is_alphanumeric() || " -_.,'#".contains(c) || ('\u{300}'..'\u{370}').contains(&c);
    let safe: String = attempt.chars().map(|c| if is_safe(c) { c } else { '_' }).collect();
    let safe = safe[..safe.floor_char_boundary(120)].trim_start_matches(['.', '-', ' ']);
    let digest =
        if safe == attempt { String::new() } else { format!("~{}", hex::encode(&Sha256::digest(attempt)[..6])) };
    out.join(FEEDBACK).join(format!("{safe}{digest}.txt"))
}
