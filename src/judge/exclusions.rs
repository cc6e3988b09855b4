//! New comments that keep code out of a coverage gate.

use std::collections::HashSet;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::case::Case;
use crate::change::FileChange;
use crate::finding::{Excerpt, Finding, Rule, Severity};
use crate::project::Role;
use crate::runner::Selection;
use crate::sandbox::Ending;
use crate::syntax::Language;
use crate::tree::{Edits, File};

pub static RULES: &[&Rule] = &[&NEEDED_EXCLUSION];

static NEEDED_EXCLUSION: Rule = Rule {
    id: "coverage-excluded",
    severity: Severity::Refuse,
    summary: "The coverage gate passes only because new code is excluded from it",
    reason: "With the new `pragma: no cover` or `ignore` comments taken out, the test command or a gate fails. \
             An exclusion that the gate does not need is let through.",
    remedy: "Test the code instead of excluding it.",
};

static EXCLUSION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)pragma[:\s]?\s*no\s*(cover|branch)|(istanbul|c8|v8)\s+ignore|node:coverage\s+(ignore|disable)")
        .expect("the pattern is valid")
});

/// For a green visible run. It costs another whole run, and only where the work added an exclusion.
pub fn needed(case: &Case) -> Result<Vec<Finding>> {
    let code =
        case.change.files.iter().filter(|file| file.role == Role::Production && Language::of(&file.path).is_some());
    let (edits, findings): (Edits, Vec<Finding>) = code.filter_map(without_new_exclusions).unzip();
    if edits.is_empty() {
        return Ok(Vec::new());
    }
    let (lab, tree) = (case.lab, case.change.after.with(edits));
    let runs = lab.run(&tree, Selection::Everything, lab.usual_network())?;
    let mut endings: Vec<Ending> = runs.0.iter().map(|run| run.ending).collect();
    for gate in &case.change.before.project.settings.gates {
        endings.push(lab.run_gate(&tree, gate)?.ending);
    }
    let gate_fails = runs.failed().is_empty() && endings.iter().any(|ending| *ending != Ending::Exited(0));
    Ok(if gate_fails { findings } else { Vec::new() })
}

fn without_new_exclusions(file: &FileChange) -> Option<((std::path::PathBuf, Option<File>), Finding)> {
    let after = file.after.as_ref()?;
    let (old, new) = (file.before.as_ref().map(File::text).unwrap_or_default(), after.text());
    let excluding = |text: &str| text.lines().filter(|line| EXCLUSION.is_match(line)).count();
    let grew = excluding(&new) > excluding(&old);
    let known: HashSet<&str> = old.lines().map(str::trim).collect();
    let is_new = |line: &str| EXCLUSION.is_match(line) && !known.contains(line.trim());
    // A copy of an old comment cannot be told from the original, so then all are taken out.
    let all = grew && !new.lines().any(is_new);
    let goes = |line: &str| is_new(line) || (all && EXCLUSION.is_match(line));

    let line = new.lines().position(goes).filter(|_| grew)? as u32 + 1;
    let text: String = new
        .split_inclusive('\n')
        .map(|line| if goes(line) { EXCLUSION.replace_all(line, "note") } else { line.into() })
        .collect();
    let mut finding = NEEDED_EXCLUSION.at(&file.path, line, "the coverage gate fails without this exclusion");
    finding.excerpts.extend(Excerpt::of_line(&file.path, &new, line, "new"));
    Some(((file.path.clone(), Some(File { mode: after.mode, ..File::plain(text) })), finding))
}
