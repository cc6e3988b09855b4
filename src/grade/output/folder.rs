//! The folder of results, which a kill or a full disk never leaves half written.

use std::fs;
use std::io::{BufRead, BufReader, BufWriter};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use super::overrides;
use crate::grade::receipt::Receipt;
use crate::grade::record::Evidence;
use crate::judgement::FORMAT_VERSION;
use crate::store;

pub const RESULTS: &str = "results.jsonl";
pub const GRADES: &str = "grades.csv";
pub const PAGE: &str = "index.html";
pub const FEEDBACK: &str = "feedback";
const CACHE: &str = "cache";
/// In the cache. It also shows that the folder is one of results.
const LOCK: &str = "invigilate.lock";

pub type Draft = BufWriter<NamedTempFile>;

/// The evidence about each distinct attempt, which is what lets a run resume.
#[derive(Clone)]
pub struct Cache(PathBuf);

impl Cache {
    fn path(&self, key: &str) -> PathBuf {
        self.0.join(format!("v{FORMAT_VERSION}-{key}.json"))
    }

    pub fn read(&self, key: &str) -> Result<Evidence> {
        let lost = || format!("{} changed while grading; grade again", self.0.display());
        serde_json::from_slice(&fs::read(self.path(key)).with_context(lost)?).with_context(lost)
    }

    pub fn write(&self, key: &str, evidence: &Evidence) -> Result<()> {
        store::write(&self.path(key), &serde_json::to_vec(evidence)?)
    }
}

pub struct OutFolder {
    path: PathBuf,
    pub cache: Cache,
    _lock: fs::File,
}

impl OutFolder {
    pub fn open(path: &Path) -> Result<Self> {
        let (cache, shown) = (path.join(CACHE), path.display());
        let is_ours = cache.join(LOCK).exists() || Receipt::read(path).is_some();
        let outputs = [RESULTS, GRADES, PAGE, Receipt::FILE, FEEDBACK];
        if let Some(name) = outputs.iter().find(|name| !is_ours && path.join(name).exists()) {
            bail!("{shown} already holds a {name} that grading did not write; give --out a new folder");
        }
        let is_new = path.read_dir().map_or(true, |mut entries| entries.next().is_none());
        let create = || {
            fs::DirBuilder::new().recursive(true).mode(0o700).create(&cache)?;
            fs::File::create(cache.join(LOCK))
        };
        let lock = create().with_context(|| format!("cannot write to {shown}"))?;
        // Some cluster file systems have no locks, which is no reason not to grade.
        let is_taken = matches!(lock.try_lock(), Err(fs::TryLockError::WouldBlock));
        ensure!(!is_taken, "another grading is writing to {shown}; wait for it, or give each shard its own --out");
        if is_new {
            // Marks and held-back tests must not be committed by accident.
            store::write(&path.join(".gitignore"), b"*\n")?;
        }
        remove_drafts(&cache)?;
        overrides::create(path)?;
        Ok(Self { path: path.to_owned(), cache: Cache(cache), _lock: lock })
    }

    /// Marks the results as unfinished. Marks typed into `grades.csv` are set aside, and this says where.
    pub fn begin(&self) -> Result<Option<String>> {
        let receipt = Receipt::read(&self.path);
        let warning = self.clear_grades(receipt.as_ref())?;
        if receipt.is_some() {
            fs::remove_file(self.path.join(Receipt::FILE))?;
        }
        Ok(warning)
    }

    fn clear_grades(&self, receipt: Option<&Receipt>) -> Result<Option<String>> {
        let grades = self.path.join(GRADES);
        let Ok(bytes) = fs::read(&grades) else { return Ok(None) };
        if receipt.is_some_and(|receipt| receipt.grades == digest(&bytes)) {
            fs::remove_file(&grades)?;
            return Ok(None);
        }
        let mut names = (1..u32::MAX).map(|number| self.path.join(format!("grades.edited-{number}.csv")));
        let aside = names.find(|name| !name.exists()).context("there is no name left for the edited grades")?;
        fs::rename(&grades, &aside)?;
        let advice = format!("Marks in {} survive a regrade.", overrides::FILE);
        Ok(Some(format!("{GRADES} had been edited, and that copy is now {}. {advice}", aside.display())))
    }

    pub fn draft(&self) -> Result<Draft> {
        Ok(BufWriter::new(NamedTempFile::new_in(&self.cache.0)?))
    }

    pub fn keep(&self, draft: Draft, name: &str) -> Result<()> {
        let path = self.path.join(name);
        let keep = || -> std::io::Result<_> { Ok(draft.into_inner()?.persist(&path)?) };
        keep().map(drop).with_context(|| format!("cannot write {}", path.display()))
    }

    /// The receipt comes first, or grades that a kill left without one would be taken for edited.
    pub fn finish(&self, mut receipt: Receipt, grades: &[u8]) -> Result<()> {
        receipt.grades = digest(grades);
        store::write(&self.path.join(Receipt::FILE), &serde_json::to_vec(&receipt)?)?;
        store::write(&self.path.join(GRADES), grades)
    }
}

/// Those that a killed run left.
fn remove_drafts(cache: &Path) -> std::io::Result<()> {
    let mut drafts =
        fs::read_dir(cache)?.flatten().filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"."));
    drafts.try_for_each(|draft| fs::remove_file(draft.path()))
}

fn digest(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

pub fn read_results<T: DeserializeOwned>(folder: &Path) -> Result<impl Iterator<Item = Result<T>> + use<T>> {
    let path = folder.join(RESULTS);
    let damaged = format!("cannot read {}; grade into that folder again", path.display());
    let lines = BufReader::new(fs::File::open(&path).context(damaged.clone())?).lines();
    Ok(lines.map(move |line| serde_json::from_str(&line?).with_context(|| damaged.clone())))
}
