//! Joins the results of every shard.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::output::{Outputs, Publisher, read_results};
use super::receipt::Receipt;
use super::record::Record;
use super::shard::Shard;

struct Part<'a> {
    folder: &'a Path,
    receipt: Receipt,
}

/// Writes what one run over all the attempts would have, and returns its summary.
pub fn merge(folders: &[PathBuf], outputs: &Outputs) -> Result<String> {
    let parts = in_order(folders)?;
    let mut receipt = parts.first().context("there is no shard to merge")?.receipt.clone();
    ensure_each_once(&parts, receipt.shard.of)?;
    let out = outputs.folder.canonicalize().ok();
    let is_out = |part: &Part| part.folder.canonicalize().ok() == out;
    ensure!(!parts.iter().any(is_out), "--out is one of the shards; name a new folder");

    let count = receipt.attempts;
    let names = records(&parts, count)?.map(|record| Ok(record?.attempt)).collect::<Result<Vec<_>>>()?;
    receipt.shard = Shard::default();
    Publisher::prepare(outputs, receipt, &names)?.publish(records(&parts, count)?)
}

fn in_order(folders: &[PathBuf]) -> Result<Vec<Part<'_>>> {
    let mut parts = Vec::new();
    for folder in folders {
        let unfinished = || format!("{} holds no finished shard of this version; grade it again", folder.display());
        parts.push(Part { folder, receipt: Receipt::read(folder).with_context(unfinished)? });
    }
    parts.sort_by_key(|part| part.receipt.shard.number);
    Ok(parts)
}

fn ensure_each_once(parts: &[Part], of: usize) -> Result<()> {
    for [previous, part] in parts.array_windows() {
        let (both, shard) =
            (format!("{} and {}", previous.folder.display(), part.folder.display()), part.receipt.shard);
        ensure!(
            part.receipt.is_of_same_grading(&previous.receipt),
            "{both} are of different gradings; give every shard the same task, attempts and N"
        );
        ensure!(shard != previous.receipt.shard, "{both} are both shard {}; give one of them", shard.number);
    }
    let is_there = |number: usize| parts.get(number - 1).is_some_and(|part| part.receipt.shard.number == number);
    if let Some(missing) = (1..=of).find(|&number| !is_there(number)) {
        bail!("shard {missing}/{of} is missing; grade it with --shard {missing}/{of} and give its folder too");
    }
    Ok(())
}

/// One from each part in turn, as the attempts were dealt out.
fn records(parts: &[Part], count: usize) -> Result<impl Iterator<Item = Result<Record>>> {
    let mut readers = parts.iter().map(|part| read_results(part.folder)).collect::<Result<Vec<_>>>()?;
    Ok((0..parts.len()).cycle().take(count).map(move |index| {
        let cut_short = || format!("the results in {} are cut short; grade it again", parts[index].folder.display());
        readers[index].next().with_context(cut_short)?
    }))
}
