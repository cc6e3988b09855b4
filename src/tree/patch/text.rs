//! Applies the hunks for one text file.

use anyhow::{Result, ensure};
use bstr::ByteSlice;
use diffy::{Hunk, Line, Patch};

/// diffy reads a hunk whole at each line that it tries, so a longer one is first looked for as bytes.
const LONG_HUNK_LINES: usize = 200;

/// A patch and the file that it is for may have come to differ in their line ends. The file keeps its own.
pub fn apply(source: &[u8], patch: &Patch<[u8]>) -> Result<Vec<u8>> {
    apply_exactly(source, patch).or_else(|error| {
        let unix = |bytes: &[u8]| bytes.replace("\r\n", "\n");
        let patch = unix(&patch.to_bytes());
        let Ok(patch) = Patch::from_bytes(&patch) else { return Err(error) };
        let result = apply_exactly(&unix(source), &patch)?;
        Ok(if source.contains_str("\r\n") { result.replace("\n", "\r\n") } else { result })
    })
}

fn apply_exactly(source: &[u8], patch: &Patch<[u8]>) -> Result<Vec<u8>> {
    for (hunk, number) in patch.hunks().iter().zip(1..).filter(|(hunk, _)| hunk.lines().len() > LONG_HUNK_LINES) {
        ensure!(source.contains_str(old_text(hunk)), "error applying hunk #{number}");
    }
    Ok(diffy::apply_bytes(source, patch)?)
}

fn old_text(hunk: &Hunk<[u8]>) -> Vec<u8> {
    bstr::concat(hunk.lines().iter().filter_map(|line| match line {
        Line::Context(line) | Line::Delete(line) => Some(line),
        Line::Insert(_) => None,
    }))
}
