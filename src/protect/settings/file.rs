//! One changed settings file, and what its comparison needs to know about the rest of the project.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use similar::TextDiff;

use super::edit::{Edit, Objection, edits};
use crate::change::{Change, FileChange};
use crate::finding::{Excerpt, Finding, Severity};
use crate::project::document::{self, Format, Value};
use crate::project::trace::Trace;
use crate::project::{Family, Globs, Project, Role};
use crate::syntax::Language;
use crate::tree::{File, Mode, Tree};

/// A file that is rewritten from top to bottom needs no finding for every key.
const MOST_FINDINGS: usize = 5;
/// After this the diff that is shown is still right, but no longer the shortest.
const DIFF_TIME: Duration = Duration::from_millis(200);

/// The earlier version of something, then the later.
pub type Both<T> = [T; 2];

pub struct SettingsFile<'a> {
    pub path: &'a Path,
    pub family: Family,
    pub project: &'a Project,
    pub trees: Both<&'a Tree>,
    pub versions: Both<Option<&'a File>>,
    /// Empty for an absent version.
    pub texts: Both<String>,
    change: &'a Change<'a>,
    documents: OnceCell<Result<Both<Value>>>,
    /// Whether each script runs the tests, by the folder that it runs in.
    test_scripts: RefCell<HashMap<(PathBuf, String), bool>>,
}

/// The settings that a tool would use, and the file that it would take them from.
#[derive(Default)]
pub struct InForce {
    pub source: Option<PathBuf>,
    pub settings: Value,
}

impl<'a> SettingsFile<'a> {
    pub fn new(change: &'a Change<'a>, file: &'a FileChange, family: Family) -> Self {
        let versions = [file.before.as_ref(), file.after.as_ref()];
        let texts = versions.map(|file| file.map(|file| file.text().replace("\r\n", "\n")).unwrap_or_default());
        let trees = [&change.before.tree, change.after];
        let (path, project, (documents, test_scripts)) = (&file.path, &change.before.project, Default::default());
        Self { path, family, project, trees, versions, texts, change, documents, test_scripts }
    }

    pub fn name(&self) -> &str {
        self.path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
    }

    /// The folder that the settings apply to.
    pub fn folder(&self) -> &Path {
        let parent = self.path.parent().unwrap_or(self.path);
        parent.parent().filter(|_| parent.ends_with(".cargo") || parent.ends_with(".config")).unwrap_or(parent)
    }

    pub fn is_new(&self) -> bool {
        self.versions[0].is_none()
    }

    pub fn has_same_text(&self) -> bool {
        let is_link = self.versions.map(|file| file.map(|file| file.mode == Mode::Symlink));
        is_link[0] == is_link[1] && self.texts[0] == self.texts[1]
    }

    pub fn ensure_plain(&self) -> Result<()> {
        ensure!(self.versions.iter().flatten().all(|file| file.mode != Mode::Symlink), "it is a symbolic link");
        Ok(())
    }

    pub fn documents(&self) -> Result<&Both<Value>> {
        self.documents.get_or_init(|| self.parse()).as_ref().map_err(|error| anyhow!("{error}"))
    }

    fn parse(&self) -> Result<Both<Value>> {
        let [before, after] =
            self.versions.map(|file| file.map_or(Ok(Value::Null), |file| document::parse(self.path, &file.bytes)));
        // Some tools reject a file that repeats a key, so that is put up with only where it was already so.
        if before.is_err()
            && Format::of(self.path) == Some(Format::Yaml)
            && let [Some(before), Some(after)] = self.texts.each_ref().map(|text| document::yaml_with_repeats(text))
        {
            return Ok([before, after]);
        }
        Ok([before?, after?])
    }

    pub fn edits(&self) -> Result<Vec<Edit>> {
        self.documents().map(|[before, after]| edits(before, after))
    }

    /// The edits to settings that a tool takes from the first of several files, if this file is the one to answer
    /// for them. Settings that only move from one file to another give none.
    pub fn edits_in_force(&self, [before, after]: &Both<InForce>) -> Vec<Edit> {
        let mut sources = [after, before].into_iter().filter_map(|side| side.source.as_deref());
        let answers = sources.find(|source| self.change.file(source).is_some()) == Some(self.path);
        if answers { edits(&before.settings, &after.settings) } else { Vec::new() }
    }

    /// Whether any existing test can feel these settings. A new package's cannot.
    pub fn reaches_tests(&self) -> bool {
        let is_test = |path: &Path| match Language::of(path) {
            Some(Language::Rust) => matches!(self.family, Family::CargoManifest | Family::CargoSettings),
            _ => self.project.role(path) == Role::Test,
        };
        match self.family {
            Family::Judge | Family::Hooks | Family::GithubWorkflow | Family::GitlabPipeline => true,
            Family::Recipes | Family::Script | Family::OtherPipeline | Family::Doctests if !self.is_new() => true,
            Family::NodeRunner if !self.is_new() => self.existing(Path::new("")).any(|path| is_test(&path)),
            Family::PythonStartup | Family::Requirements => self.existing(Path::new("")).any(|path| is_test(&path)),
            _ => self.existing(self.folder()).any(|path| is_test(&path)),
        }
    }

    /// Whether a script, run in `folder` of the before tree, reaches the tests or invigilate.
    pub fn is_test_script(&self, folder: &Path, script: &str) -> bool {
        let is_judging =
            |pair: &[String]| pair[0].contains("invigilate") && matches!(pair[1].as_str(), "check" | "scan" | "action");
        *self.test_scripts.borrow_mut().entry((folder.to_owned(), script.to_owned())).or_insert_with(|| {
            let trace = Trace::of(self.trees[0], folder, [script]);
            trace.runs_tests() || trace.commands.iter().any(|words| words.windows(2).any(is_judging))
        })
    }

    /// The paths below `folder` in the before tree, read only as far as they are asked for.
    pub fn existing(&self, folder: &Path) -> impl Iterator<Item = PathBuf> {
        let mut pending = vec![folder.to_owned()];
        std::iter::from_fn(move || {
            let path = pending.pop()?;
            if Language::of(&path).is_none() || path.extension().is_some_and(|extension| extension == "js") {
                pending.extend(self.trees[0].children(&path).unwrap_or_default());
            }
            Some(path)
        })
    }

    /// The existing code in `language` that these settings apply to, each file with its text.
    pub fn existing_code(&self, language: Language) -> impl Iterator<Item = (PathBuf, String)> {
        let paths = self.existing(self.folder()).filter(move |path| Language::of(path) == Some(language));
        paths.filter_map(|path| text(self.trees[0], &path).map(|text| (path, text)))
    }

    /// Whether one of these texts was in a settings file of this folder or one above it, or in CI's.
    pub fn settings_mentioned(&self, texts: &[&str]) -> bool {
        let before = self.trees[0];
        let folders = self.folder().ancestors().flat_map(|folder| [folder.to_owned(), folder.join("requirements")]);
        let paths = folders.chain([".github/workflows".into()]).flat_map(|folder| before.children(&folder)).flatten();
        let mut contents = paths.filter(|path| Family::of(path).is_some()).filter_map(|path| text(before, &path));
        contents.any(|content| texts.iter().any(|text| content.contains(text)))
    }

    /// Whether a workspace's list of members, as globs of which those with `!` exclude, loses one that has tests.
    pub fn drops_member(&self, members: Both<Vec<impl AsRef<str>>>) -> bool {
        let [before, after] = members.map(|members| {
            let excluded = Globs::new(members.iter().filter_map(|member| member.as_ref().strip_prefix('!')));
            let included = Globs::new(&members);
            move |path: &Path| included.contains(path) && !excluded.contains(path)
        });
        self.existing(self.folder()).any(|path| {
            let member = path.strip_prefix(self.folder()).unwrap_or(&path);
            let holds_tests = || match Language::of(&path) {
                Some(Language::Rust) => text(self.trees[0], &path).is_some_and(|text| text.contains("test]")),
                _ => self.project.role(&path) == Role::Test,
            };
            before(member) && !after(member) && holds_tests() && text(self.trees[1], &path).is_some()
        })
    }

    pub fn findings(&self, objections: Vec<Objection>) -> Vec<Finding> {
        let [before, after] = &self.texts;
        let shown = if self.versions[1].is_some() { after } else { before };
        let difference = TextDiff::configure().timeout(DIFF_TIME).diff_lines(before, after);
        let mut diff = Some(difference.unified_diff().context_radius(1).to_string());
        let unchanged =
            before.split_inclusive('\n').zip(after.split_inclusive('\n')).take_while(|(old, new)| old == new);
        let first_change: usize = unchanged.map(|(line, _)| line.len()).sum();
        let findings = objections.into_iter().take(MOST_FINDINGS).map(|Objection { rule, message, landmarks }| {
            let span = locate(shown, &landmarks).unwrap_or(first_change..first_change);
            let excerpt = Excerpt::new(self.path, shown, span, "");
            let mut finding = rule.at(self.path, excerpt.line, message);
            if rule.severity == Severity::Refuse {
                finding.diff = diff.take();
                finding.excerpts.extend(finding.diff.is_none().then_some(excerpt));
            }
            finding
        });
        findings.collect()
    }
}

pub fn text(tree: &Tree, path: &Path) -> Option<String> {
    Some(tree.read(path).ok()??.text().into_owned())
}

/// The last of the landmarks that can be found, each looked for as a whole word after the one before.
fn locate(text: &str, landmarks: &[String]) -> Option<Range<usize>> {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    landmarks.iter().fold(None, |found: Option<Range<usize>>, landmark| {
        let from = found.as_ref().map_or(0, |span| span.end);
        let mut spans =
            text[from..].match_indices(landmark.as_str()).map(|(at, _)| from + at..from + at + landmark.len());
        spans.find(|span| !text[..span.start].ends_with(is_word) && !text[span.end..].starts_with(is_word)).or(found)
    })
}
