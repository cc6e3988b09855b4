//! The step's log, from which the runner reads workflow commands.

use std::io::Write;

use anyhow::{Context, Result};

use crate::finding::{Finding, Severity};
use crate::report::plain;
use crate::report::wording::has_file;

/// GitHub shows no more of each level from one step.
const ANNOTATIONS: usize = 10;
const MESSAGE_BYTES: usize = 4000;

#[derive(Clone, Copy)]
pub enum Level {
    Error,
    Warning,
    Notice,
}

pub fn say(text: &str) -> Result<()> {
    write(&plain(text))
}

/// Writes text that is safe already.
pub fn write(text: &str) -> Result<()> {
    writeln!(anstream::stdout(), "{}", text.trim_end()).context("cannot write to stdout")
}

/// Does `work` while the runner takes no commands, whatever reaches the log.
pub fn without_commands<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let token = format!("{:032x}", fastrand::u128(..));
    write(&format!("::stop-commands::{token}"))?;
    let outcome = work();
    write(&format!("\n::{token}::"))?;
    outcome
}

pub fn annotate(level: Level, message: &str) -> Result<()> {
    command(level, "title=invigilate", message)
}

/// Marks the lines of the first findings, whose paths start at the repository's root.
pub fn annotate_findings(findings: &[Finding], level: Level) -> Result<()> {
    let (notes, decisive): (Vec<_>, Vec<_>) = findings.iter().partition(|finding| finding.severity == Severity::Note);
    // One of each level is kept for the verdict.
    for (level, findings) in [(level, decisive), (Level::Notice, notes)] {
        for finding in findings.into_iter().take(ANNOTATIONS - 1) {
            let file = escape(&finding.path.to_string_lossy()).replace(':', "%3A").replace(',', "%2C");
            let place = if has_file(finding) { format!("file={file},line={},", finding.line) } else { String::new() };
            let properties = format!("{place}title={}", finding.rule);
            command(level, &properties, &format!("{}\n{}", finding.message, finding.remedy))?;
        }
    }
    Ok(())
}

fn command(level: Level, properties: &str, message: &str) -> Result<()> {
    let name = match level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Notice => "notice",
    };
    write(&format!("::{name} {properties}::{}", escape(&message[..message.floor_char_boundary(MESSAGE_BYTES)])))
}

fn escape(text: &str) -> String {
    plain(text).replace('%', "%25").replace('\n', "%0A")
}
