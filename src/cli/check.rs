//! `check` and `scan`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use indicatif::{ProgressBar, ProgressStyle};

use crate::judge::{Judge, Options};
use crate::judgement::Judgement;
use crate::report::{self, Format};
use crate::{sandbox, seal, session, tree};

#[derive(clap::Args)]
pub struct Scan {
    /// The tree before the work: a folder, git revision or archive [default: what `start` recorded, else the merge
    /// base with the default branch, else HEAD]
    #[arg(long, value_name = "TREE")]
    before: Option<OsString>,
    /// The tree after the work: a folder, git revision, archive, or patch against --before [default: the work tree]
    #[arg(long, value_name = "TREE")]
    after: Option<OsString>,
    /// The report on stdout
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    /// Also write a report to a file, such as junit=report.xml
    #[arg(long, value_name = "FORMAT=PATH", value_parser = report_file)]
    report: Vec<(Format, PathBuf)>,
    /// Accept exactly the changes to the tests that a report gave this digest for
    #[arg(long, value_name = "DIGEST")]
    approve: Vec<String>,
    /// Refuse any change to a protected file's bytes, new tests and formatting too
    #[arg(long)]
    strict: bool,
}

#[derive(clap::Args)]
pub struct Check {
    #[command(flatten)]
    scan: Scan,
    /// Tests that the work could not see: a folder that mirrors the project's paths, an archive, or a sealed file
    #[arg(long, value_name = "PATH")]
    heldback: Option<PathBuf>,
    /// The limit on each run of the tests, in seconds
    #[arg(long, value_name = "S", value_parser = super::seconds)]
    timeout: Option<Duration>,
    /// The test command, in place of the detected one
    #[arg(long, value_name = "CMD")]
    command: Option<String>,
    /// Take the visible results from these JUnit files, and run only the rest of the evidence
    #[arg(long, value_name = "GLOB", num_args = 1..)]
    results: Vec<String>,
}

impl Scan {
    pub fn run(self) -> Result<u8> {
        self.emit(&self.judge(Options::default(), false)?)
    }

    fn judge(&self, options: Options, run_tests: bool) -> Result<Judgement> {
        let options = Options { strict: self.strict, approvals: self.approve.clone(), ..options };
        let cwd = std::env::current_dir().context("cannot tell the current folder")?;
        let record = std::cell::OnceCell::new();
        let recorded = |root: &std::path::Path| {
            Ok(session::recorded(root)?.map(|found| record.get_or_init(|| found).before.clone()))
        };
        let (before, after) = tree::open_pair(&cwd, self.before.as_deref(), self.after.as_deref(), &recorded)?;
        match record.get() {
            Some(record) => record.judge(&after, options, run_tests),
            None if run_tests => Judge::with_second_home(before, after.home(), options)?.check(&after),
            None => Judge::new(before, options)?.scan(&after),
        }
    }

    fn emit(&self, judgement: &Judgement) -> Result<u8> {
        for (format, path) in &self.report {
            let text = anstream::adapter::strip_str(&report::render(judgement, *format)?).to_string();
            std::fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))?;
        }
        super::print(&report::render(judgement, self.format)?)?;
        Ok(judgement.exit_code())
    }
}

impl Check {
    pub fn run(self) -> Result<u8> {
        sandbox::catch_interrupts()?;
        let in_ci = std::env::var_os("CI").is_some_and(|value| !["", "0", "false"].iter().any(|no| value == *no));
        let spinner = spinner();
        let shown = spinner.clone();
        let options = Options {
            heldback: self.heldback.as_deref().map(seal::open_heldback).transpose()?,
            hidden: self.heldback.into_iter().collect(),
            owner: !in_ci,
            timeout: self.timeout,
            command: self.command,
            results: crate::judge::result_files(&self.results)?,
            progress: Some(Arc::new(move |step| shown.set_message(step.to_owned()))),
            ..Options::default()
        };
        let judgement = self.scan.judge(options, true);
        spinner.finish_and_clear();
        let mut judgement = judgement?;
        ensure!(!sandbox::interrupted(), "interrupted");
        if in_ci {
            judgement.conceal_heldback();
        }
        self.scan.emit(&judgement)
    }
}

/// Drawn on stderr, and only if that is a terminal.
fn spinner() -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {msg} ({elapsed})").expect("the template is valid");
    let spinner = ProgressBar::new_spinner().with_style(style).with_message("reading the change");
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(Duration::from_millis(100));
    }
    spinner
}

fn report_file(text: &str) -> Result<(Format, PathBuf), String> {
    let (format, path) = text.split_once('=').ok_or("expected FORMAT=PATH, such as junit=report.xml")?;
    Ok((Format::from_str(format, true)?, path.into()))
}
