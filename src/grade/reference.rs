//! The teacher's own solution.

use std::ffi::OsStr;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::input;
use crate::judge::Judge;
use crate::judgement::{Judgement, Verdict};
use crate::report::wording;
use crate::tree::Tree;

/// It needs only the files that it changes.
pub fn open(name: &OsStr, starter: &Tree) -> Result<Tree> {
    let tree = match Path::new(name) {
        path if path.exists() => input::open(path, starter, true, &mut Vec::new()),
        _ => Tree::named(Path::new("."), name),
    };
    tree.with_context(|| format!("cannot use the reference {}", name.display()))
}

/// Confirms that the assignment can tell right from wrong, and says so.
pub fn check(name: &OsStr, judge: &Judge) -> Result<String> {
    let starter = &judge.baseline().tree;
    let unsolved = judge.check(starter)?;
    ensure!(
        unsolved.verdict != Some(Verdict::Keep),
        "the starter already passes every test, so handing it back earns full marks; \
         take the solution out of it, or add a test that it fails"
    );
    let solved = judge.check(&open(name, starter)?)?;
    ensure!(
        solved.verdict == Some(Verdict::Keep),
        "the reference is not kept ({}){}; fix it or the tests, which `invigilate check` shows in full",
        solved.headline(),
        first_finding(&solved)
    );
    Ok(format!("starter    {}\nreference  {}\n\n", unsolved.headline(), solved.headline()))
}

fn first_finding(judgement: &Judgement) -> String {
    let first = judgement.findings.iter().min_by_key(|finding| finding.severity);
    first.map(|finding| format!(": {}", wording::place(finding))).unwrap_or_default()
}
