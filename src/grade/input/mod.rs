//! From the arguments to a list of attempts, each of which is read only when its turn comes.

mod accidents;
mod bulk;
mod json_lines;
pub mod manifest;
mod naming;
mod placing;
mod predictions;
mod sent;
mod strays;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::record::Student;
use crate::tree::Tree;
pub use sent::open;

const NOT_A_SUBMISSION: &str =
    "it is in the download, but is not named as a student's submission is; grade it by itself";

pub struct Attempt {
    /// Unique among the attempts.
    pub name: String,
    /// The name to use if the first is taken.
    longer_name: String,
    pub task: Option<String>,
    pub student: Option<Student>,
    source: Source,
}

enum Source {
    Path(PathBuf),
    Submission(bulk::Submission),
    Prediction(json_lines::Entry),
    Unreadable(String),
}

impl Attempt {
    fn new(name: impl Into<String>, longer_name: impl Into<String>, source: Source) -> Self {
        Self { name: name.into(), longer_name: longer_name.into(), task: None, student: None, source }
    }

    fn unreadable(name: &str, cause: impl Into<String>) -> Self {
        Self::new(name, name, Source::Unreadable(cause.into()))
    }

    fn by(student: Student, source: Source) -> Self {
        let name = if student.name.is_empty() { &student.id } else { &student.name };
        let attempt = Self::new(name, format!("{} {}", student.name, student.id).trim(), source);
        Self { student: Some(student), ..attempt }
    }

    /// As [`open`]. A student's submission is always partial.
    pub fn open(&self, starter: &Tree, partial: bool, notes: &mut Vec<String>) -> Result<Tree> {
        let partial = partial || self.student.is_some();
        match &self.source {
            Source::Path(path) => sent::open(path, starter, partial, notes),
            Source::Submission(submission) => sent::open_files(submission.read()?, starter, partial, notes),
            Source::Prediction(entry) => starter.patched(predictions::patch(entry)?.as_bytes()),
            Source::Unreadable(cause) => bail!("{cause}"),
        }
    }
}

/// Sorted by task and name, so that the order depends on neither the shell nor the machine.
pub fn list(arguments: &[PathBuf]) -> Result<Vec<Attempt>> {
    let mut attempts = Vec::new();
    for path in arguments {
        ensure!(path.exists(), "there is no file or folder {}; check the spelling", path.display());
        if naming::has_extension(path, &["jsonl", "ndjson", "json"]) && path.is_file() {
            attempts.extend(predicted(path).with_context(|| format!("cannot read {}", path.display()))?);
        } else if let Some(bulk::Listing { submissions, strays }) = bulk::list(path) {
            let sent = |(student, submission)| Attempt::by(student, Source::Submission(submission));
            attempts.extend(submissions.into_iter().map(sent));
            attempts.extend(strays.iter().map(|name| Attempt::unreadable(name, NOT_A_SUBMISSION)));
        } else {
            attempts.push(single(path));
        }
    }
    let choices: Vec<_> = attempts.iter().map(|attempt| (&*attempt.name, &*attempt.longer_name)).collect();
    let names = naming::distinct(&choices);
    for (attempt, name) in attempts.iter_mut().zip(names) {
        attempt.name = name;
    }
    attempts.sort_by_cached_key(|attempt| (attempt.task.clone(), attempt.name.to_lowercase()));
    Ok(attempts)
}

fn single(path: &Path) -> Attempt {
    let (name, source) = (naming::short_name(path), Source::Path(path.to_owned()));
    match bulk::sender(&name) {
        // One of Moodle's folders may be given by itself.
        Some((student, "")) => Attempt::by(student, source),
        _ => Attempt::new(name, path.to_string_lossy(), source),
    }
}

fn predicted(path: &Path) -> Result<Vec<Attempt>> {
    let attempt = |(entry, heading): (json_lines::Entry, Result<predictions::Heading>)| match heading {
        Ok(predictions::Heading { task, model }) => {
            let longer_name = model.map_or_else(|| task.clone(), |model| format!("{task} by {model}"));
            let attempt = Attempt::new(&task, longer_name, Source::Prediction(entry));
            Attempt { task: Some(task), ..attempt }
        }
        Err(error) => {
            let name = format!("{}:{}", path.file_name().unwrap_or_default().display(), entry.number);
            Attempt::unreadable(&name, format!("{error:#}"))
        }
    };
    Ok(predictions::list(path)?.into_iter().map(attempt).collect())
}

/// A folder that holds patches stands for each of them.
pub fn with_folders_of_patches_opened(paths: &[PathBuf]) -> Vec<PathBuf> {
    let opened = |path: &PathBuf| {
        let inside = path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let patches: Vec<_> = inside.filter(|path| naming::is_named_as_patch(path)).collect();
        if patches.is_empty() { vec![path.clone()] } else { patches }
    };
    paths.iter().flat_map(opened).collect()
}
