//! Draws a judgement, one file for each format.

mod human;
pub mod json;
mod junit;
pub mod markdown;
mod sarif;
#[cfg(test)]
mod tests;
pub mod text;
pub mod wording;

use anyhow::Result;

pub use self::human::verdict_style;
pub use self::text::plain;
use crate::judgement::Judgement;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// One screen, for a terminal
    Human,
    /// Everything, for programs
    Json,
    /// JUnit XML, for a CI's test tab
    Junit,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// For a comment or a job summary
    Markdown,
}

/// The human format holds ANSI styles, which `anstream` strips where they do not belong.
pub fn render(judgement: &Judgement, format: Format) -> Result<String> {
    match format {
        Format::Human => Ok(human::render(judgement)),
        Format::Json => json::render(judgement),
        Format::Junit => junit::render(judgement),
        Format::Sarif => json::render(&sarif::log(judgement)),
        Format::Markdown => Ok(markdown::render(judgement, markdown::Approval::Flag)),
    }
}
