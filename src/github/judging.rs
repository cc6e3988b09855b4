//! Turns the event and the inputs into a judgement whose paths start at the repository's root.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::api::Api;
use super::checkout::{Checkout, Revision};
use super::event::{Event, PullRequest};
use super::inputs::{Inputs, required, variable};
use super::step::StepFiles;
use super::{approval, history};
use crate::finding::Severity;
use crate::judge::{self, Judge, Options};
use crate::judgement::{Judgement, Verdict};
use crate::report::wording::has_file;
use crate::seal::{self, NoKey};
use crate::tree::Tree;

pub struct Judging<'a> {
    event: &'a Event,
    inputs: &'a Inputs,
    files: &'a StepFiles,
    workspace: PathBuf,
    /// The project's folder.
    folder: PathBuf,
    checkout: Checkout,
    approvals: Result<Vec<String>>,
}

impl<'a> Judging<'a> {
    pub fn prepare(event: &'a Event, inputs: &'a Inputs, api: &Api, files: &'a StepFiles) -> Result<Self> {
        let workspace = Path::new(&required("GITHUB_WORKSPACE")?).canonicalize()?;
        let folder = workspace.join(&inputs.working_directory).canonicalize().with_context(|| {
            format!("the input `working-directory` is {}, which is not there", inputs.working_directory.display())
        })?;
        let checkout = Checkout::around(&folder)?;
        Ok(Self { event, inputs, files, workspace, folder, checkout, approvals: approval::digests(api, event) })
    }

    /// A refusal, if the work altered how this very workflow judges. The inputs are then the author's own
    /// words, so none of them has a say.
    pub fn own_workflow(&self) -> Result<Option<Judgement>> {
        let (Event::PullRequest(_) | Event::MergeGroup(_), Some(workflow)) = (self.event, workflow_path()) else {
            return Ok(None);
        };
        let base = self.checkout.base(self.event)?;
        if !self.checkout.differs(&base, &workflow)? {
            return Ok(None);
        }
        let root = &self.checkout.root;
        let mut judgement = Judge::new(base.tree(root)?, self.options())?.scan(&self.checkout.head.tree(root)?)?;
        self.explain_missing_approvals(&mut judgement);
        let is_refused =
            judgement.findings.iter().any(|finding| finding.severity == Severity::Refuse && finding.path == workflow);
        Ok(is_refused.then_some(judgement))
    }

    pub fn judge(&self) -> Result<Judgement> {
        let base = match &self.inputs.before {
            Some(revision) => self.checkout.named(revision)?,
            None => self.checkout.base(self.event)?,
        };
        let mut options = Options { strict: self.inputs.strict, ..self.options() };
        let mut unchecked = Vec::new();
        // A change elsewhere in the repository is no attempt at this project.
        let runs_tests = !self.inputs.scan_only && self.checkout.differs(&base, &self.folder)?;
        if runs_tests {
            options.command = self.inputs.command.clone();
            options.timeout = self.inputs.timeout;
            options.results = judge::result_files(&self.inputs.results)?;
            options.hidden = self.files.paths().map(Path::to_owned).chain(self.checkout.credential_files()).collect();
        }
        if let Some(path) = &self.inputs.heldback {
            let path = self.workspace.join(path);
            if runs_tests {
                options.heldback = self.heldback(&path, &base, &mut unchecked)?;
            }
            options.hidden.push(path);
        }

        let judge = Judge::new(base.tree(&self.folder)?, options)?;
        let after = self.checkout.head.tree(&self.folder)?;
        let mut judgement = if runs_tests { judge.check(&after)? } else { judge.scan(&after)? };
        judgement.conceal_heldback();
        judgement.unchecked.splice(0..0, unchecked);
        self.explain_missing_approvals(&mut judgement);
        self.add_history(&base, &mut judgement);
        from_root(&mut judgement, self.folder.strip_prefix(&self.checkout.root)?);
        Ok(judgement)
    }

    fn options(&self) -> Options {
        Options { approvals: self.approvals.as_ref().cloned().unwrap_or_default(), ..Options::default() }
    }

    /// A committed sealed file comes from the base, so that the work cannot swap it. The judge protects a folder.
    fn heldback(&self, path: &Path, base: &Revision, unchecked: &mut Vec<String>) -> Result<Option<Tree>> {
        let mut sealed = None;
        if let Ok(inside) = path.strip_prefix(&self.checkout.root)
            && self.checkout.differs(base, inside)?
        {
            if !self.checkout.holds(base, inside) {
                unchecked.push("held-back tests: this change brings them, so they count from the next one".into());
                return Ok(None);
            }
            sealed = base.tree(&self.checkout.root)?.read(inside)?;
        }
        let opened = match sealed {
            Some(file) => {
                unchecked
                    .push("this change's own held-back tests: it alters the sealed file, so the base's is used".into());
                Some(seal::open_sealed(&file.bytes))
            }
            None => path.exists().then(|| seal::open_heldback(path)),
        };
        let cause = match opened {
            None => "they are not in the workspace",
            Some(Err(error)) if error.is::<NoKey>() => "they are sealed, and the input `key` is empty",
            Some(opened) => return opened.map(Some),
        };
        if !self.inputs.heldback_optional {
            bail!(
                "the held-back tests cannot be run: {cause}.\nForks and Dependabot get no secrets. \
                 To judge them on the visible tests alone, set `heldback-optional: true`."
            );
        }
        unchecked.push(format!("held-back tests: {cause}"));
        Ok(None)
    }

    fn explain_missing_approvals(&self, judgement: &mut Judgement) {
        if let (Err(error), Some(Verdict::TestsChanged)) = (&self.approvals, judgement.verdict) {
            judgement.unchecked.insert(0, format!("approvals: {error:#}"));
        }
    }

    fn add_history(&self, base: &Revision, judgement: &mut Judgement) {
        let Event::PullRequest(pull_request @ PullRequest { commits: 2.., .. }) = self.event else {
            return;
        };
        let commits = self.checkout.commits(pull_request, base);
        match commits.and_then(|commits| history::new_tests_changed(&self.folder, &commits, &judgement.findings)) {
            Ok(notes) => {
                let first_note = judgement.findings.partition_point(|finding| finding.severity != Severity::Note);
                judgement.findings.splice(first_note..first_note, notes);
            }
            Err(error) => judgement.unchecked.push(format!("the pull request's separate commits: {error:#}")),
        }
    }
}

/// The path in `OWNER/REPOSITORY/PATH@REF`.
fn workflow_path() -> Option<PathBuf> {
    Some(variable("GITHUB_WORKFLOW_REF")?.splitn(3, '/').nth(2)?.split_once('@')?.0.into())
}

fn from_root(judgement: &mut Judgement, project: &Path) {
    for finding in &mut judgement.findings {
        if has_file(finding) {
            finding.path = project.join(&finding.path);
        }
        for excerpt in &mut finding.excerpts {
            excerpt.path = project.join(&excerpt.path);
        }
    }
    for test in &mut judgement.tests {
        test.path = project.join(&test.path);
    }
}
