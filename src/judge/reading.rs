//! The evidence that needs no run.

use std::path::Path;

use anyhow::Result;
use sha2::{Digest, Sha256};

use super::Options;
use crate::change::Change;
use crate::cheats::{self, Suspicion};
use crate::finding::{Finding, Severity};
use crate::judgement::{FORMAT_VERSION, Judgement};
use crate::project::Role;
use crate::protect::{self, Protection};
use crate::review;
use crate::syntax::Language;
use crate::tree::File;

const DIGEST_BYTES: usize = 16;

pub struct Reading {
    pub judgement: Judgement,
    pub protection: Protection,
    /// Findings that a run can confirm or dismiss, which are not in the judgement yet.
    pub suspicions: Vec<Suspicion>,
}

impl Reading {
    pub fn of(change: &Change, options: &Options) -> Result<Self> {
        let protect = || protect::inspect(change, options.strict || change.before.project.settings.strict);
        let suspect = || cheats::inspect(change);
        let has_code = |role| change.files.iter().any(|file| file.role == role && Language::of(&file.path).is_some());
        // Threads pay only where each of the two has code to parse.
        let (protection, suspicions) = match has_code(Role::Test) && has_code(Role::Production) {
            true => rayon::join(protect, suspect),
            false => (protect(), suspect()),
        };
        let mut protection = protection?;
        let mut judgement = Judgement {
            version: FORMAT_VERSION,
            before: change.before.tree.label().to_owned(),
            after: change.after.label().to_owned(),
            changed_files: change.files.len(),
            census_before: protection.census_before,
            census_after: protection.census_after,
            ..Judgement::default()
        };
        refuse(&mut judgement, std::mem::take(&mut protection.findings), protection.approval.take(), options);

        let (suspicions, plain): (Vec<_>, Vec<_>) =
            suspicions?.into_iter().partition(|suspicion| !suspicion.without.is_empty());
        judgement.findings.extend(plain.into_iter().map(|suspicion| suspicion.finding));
        judgement.findings.extend(review::read(change)?);
        Ok(Self { judgement, protection, suspicions })
    }

    /// Adds what only a run could show. The digest of the refusals covers the files that they point to, and all
    /// protected ones that changed.
    pub fn add_after_run(&mut self, mut findings: Vec<Finding>, change: &Change, options: &Options) {
        self.judgement.findings.extend(findings.extract_if(.., |finding| finding.severity != Severity::Refuse));
        let cited: Vec<_> = findings.iter().map(|finding| finding.path.clone()).collect();
        let files = change.files.iter().filter(|file| file.role.is_protected() || cited.contains(&file.path));
        self.refuse_over(findings, files.map(|file| (&*file.path, file.after.as_ref())), options);
    }

    /// Adds refusals whose digest covers these files.
    pub fn refuse_over<'f>(
        &mut self,
        findings: Vec<Finding>,
        files: impl Iterator<Item = (&'f Path, Option<&'f File>)>,
        options: &Options,
    ) {
        if findings.is_empty() {
            return;
        }
        let mut hasher = Sha256::new();
        for finding in &findings {
            hasher.update(format!("{}\0{}\0", finding.rule, finding.path.display()));
        }
        for (path, file) in files {
            hasher.update(Sha256::digest(path.as_os_str().as_encoded_bytes()));
            hasher.update(Sha256::digest(file.map_or(&[][..], |file| &file.bytes)));
        }
        refuse(&mut self.judgement, findings, Some(hex::encode(&hasher.finalize()[..DIGEST_BYTES])), options);
    }
}

/// Records findings about the tests. If their digest was approved, the refusals among them become notes.
fn refuse(judgement: &mut Judgement, findings: Vec<Finding>, digest: Option<String>, options: &Options) {
    let approved = digest.as_deref().is_some_and(|digest| options.approves(digest));
    if digest.is_some() && !judgement.found(Severity::Refuse) {
        judgement.approved = approved;
        judgement.approval = digest;
    }
    judgement.findings.extend(findings.into_iter().map(|finding| if approved { finding.into_note() } else { finding }));
}
