//! Everything that `grade` writes, drawn from the records as they stream past.

mod feedback;
mod folder;
mod gradebook;
mod grades;
mod outputs;
mod overrides;
mod page;
mod row;
mod services;
mod sheet;
mod summary;

use std::collections::{BTreeSet, HashMap};
use std::io::Write;

use anyhow::{Result, ensure};
use serde::Deserialize;

pub use folder::{Cache, read_results};
use folder::{OutFolder, PAGE, RESULTS};
use gradebook::Gradebook;
pub use outputs::Outputs;
use page::Page;
use row::Row;

use super::receipt::Receipt;
use super::record::{MOSTLY_MISSING, Override, Record};
use crate::report::wording::count;

pub struct Publisher<'a> {
    outputs: &'a Outputs,
    receipt: Receipt,
    folder: OutFolder,
    gradebook: Option<Gradebook>,
    warnings: Vec<String>,
}

#[derive(Deserialize)]
struct EarlierMark {
    attempt: String,
    mark: Option<f64>,
}

impl<'a> Publisher<'a> {
    /// Finds whatever would stop the results from being written, before any time goes into judging.
    pub fn prepare(outputs: &'a Outputs, receipt: Receipt, names: &[String]) -> Result<Self> {
        let for_one = outputs.gradescope.is_some() || outputs.classroom50.is_some();
        let attempts = receipt.attempts;
        ensure!(!for_one || attempts == 1, "--gradescope and --classroom50 take one attempt, and there are {attempts}");
        if outputs.classroom50.is_some() {
            services::classroom50_context()?;
        }
        let gradebook =
            outputs.gradebook.as_deref().map(|path| Gradebook::read(path, outputs.column.as_deref())).transpose()?;
        let folder = OutFolder::open(&outputs.folder)?;
        let mut unknown: BTreeSet<String> = overrides::read(&outputs.folder)?.into_keys().collect();
        for name in names {
            unknown.remove(&overrides::key(name));
        }
        let warn = |name| format!("{} has a mark for `{name}`, which is not among these attempts.", overrides::FILE);
        Ok(Self { outputs, receipt, folder, gradebook, warnings: unknown.into_iter().map(warn).collect() })
    }

    pub fn cache(&self) -> &Cache {
        &self.folder.cache
    }

    /// Returns the summary for the terminal.
    pub fn publish(mut self, records: impl Iterator<Item = Result<Record>>) -> Result<String> {
        let out = &self.outputs.folder;
        // Read again, since the teacher may have gone on marking while the attempts ran.
        let overrides = overrides::read(out)?;
        let earlier = read_results::<EarlierMark>(out).into_iter().flatten().flatten();
        let earlier: HashMap<String, Option<f64>> = earlier.map(|earlier| (earlier.attempt, earlier.mark)).collect();
        self.warnings.extend(self.folder.begin()?);

        let (mut results, mut page) = (self.folder.draft()?, Page::new(self.folder.draft()?)?);
        let (mut rows, mut unused_weights) = (Vec::new(), self.receipt.weights.clone());
        let mut incomplete = 0;
        for record in records {
            let mut record = record?;
            let overridden = overrides.get(&overrides::key(&record.attempt)).cloned();
            settle_mark(&mut record, overridden, &mut self.warnings);
            unused_weights.retain(|glob| !record.score.items.iter().any(|item| item.is_named_by(glob)));
            incomplete += usize::from(record.has_note(MOSTLY_MISSING));
            serde_json::to_writer(&mut results, &record)?;
            results.write_all(b"\n")?;
            page.add(&record)?;
            feedback::write(out, &record)?;
            services::write(self.outputs, &record)?;
            rows.push(Row::new(&record, earlier.get(&record.attempt).copied()));
        }
        if rows.iter().any(|row| row.verdict.is_some()) {
            self.warnings.extend(unused_weights.iter().map(|glob| format!("The weight for `{glob}` matches no test.")));
        }
        if incomplete > 0 {
            let attempts = count(incomplete, "attempt");
            self.warnings.push(format!("{attempts} left out most of the starter's files; --partial fills them in."));
        }
        let grades = match self.gradebook {
            Some(gradebook) => gradebook.filled(&rows, &mut self.warnings)?,
            None => grades::render(&rows, self.outputs.column.as_deref())?,
        };
        self.folder.keep(page.finish()?, PAGE)?;
        self.folder.keep(results, RESULTS)?;
        feedback::remove_others(out, earlier.keys(), &rows);
        self.folder.finish(self.receipt, &grades)?;
        Ok(summary::render(&rows, &self.warnings, out))
    }
}

fn settle_mark(record: &mut Record, overridden: Option<Override>, warnings: &mut Vec<String>) {
    // An override that came with a shard's record stands, unless this folder has its own.
    record.overridden = overridden.or(record.overridden.take());
    let earned = record.judgement.verdict.map(|_| record.score.earned);
    record.mark = record.overridden.as_ref().map(|given| given.mark).or(earned);
    if record.mark.is_some_and(|mark| mark > record.score.out_of) {
        warnings.push(format!("The override for `{}` is above the total of {}.", record.attempt, record.score.out_of));
    }
}
