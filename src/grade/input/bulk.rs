//! Moodle's and Canvas's "download all submissions", zipped or unpacked.

use std::collections::BTreeMap;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use anyhow::Result;
use regex::Regex;

use super::sent::files_of;
use crate::grade::record::{Platform, Student};
use crate::syntax::Language;
use crate::tree::Tree;
use crate::tree::archive::{self, Files, Format, Unpacked};

static NAMING: LazyLock<[(Platform, Regex); 4]> = LazyLock::new(|| {
    [
        (Platform::Moodle, r"^(?<name>.*?)_(?<id>[0-9]+)_assignsubmission_[a-z]+_?(?<file>.*)$"),
        (Platform::Canvas, r"^(?:LATE_)?(?<name>anon)_(?<id>[A-Za-z0-9]{5})_[0-9]+_(?<file>.+)$"),
        (Platform::Canvas, r"^(?<name>[^.]*?)(?i:_late)?_(?<id>[0-9]+)_[0-9]+_(?<file>.+)$"),
        (Platform::Canvas, r"^(?<name>[^.]*?)(?i:_late)?_(?<id>[0-9]+)_(?<file>(?:text|link)\.html)$"),
    ]
    .map(|(platform, pattern)| (platform, Regex::new(pattern).expect("a valid pattern")))
});

type Zip = zip::ZipArchive<BufReader<std::fs::File>>;

enum Download {
    Zip(Mutex<Zip>),
    Folder(PathBuf),
}

pub struct Listing {
    pub submissions: Vec<(Student, Submission)>,
    /// The names at the top of the download that are no student's.
    pub strays: Vec<String>,
}

/// One student's part of a download.
pub struct Submission {
    download: Arc<Download>,
    entries: Vec<Entry>,
}

struct Entry {
    /// Its number in the download.
    index: usize,
    path: PathBuf,
    /// The path that the student gave it.
    own_path: PathBuf,
}

/// Who sent the file or folder with this name, and what they called it.
pub fn sender(name: &str) -> Option<(Student, &str)> {
    // Most names are ruled out here, before any pattern is compiled.
    if name.matches('_').count() < 2 {
        return None;
    }
    let (platform, found) = NAMING.iter().find_map(|(platform, pattern)| Some((*platform, pattern.captures(name)?)))?;
    let student = Student { platform, id: found["id"].to_owned(), name: found["name"].to_owned() };
    Some((student, found.name("file")?.as_str()))
}

/// `None` if `path` is not a bulk download.
pub fn list(path: &Path) -> Option<Listing> {
    let (download, paths) = Download::open(path)?;
    let download = Arc::new(download);
    let (mut submissions, mut strays) = (BTreeMap::new(), BTreeMap::new());
    for (index, path) in paths.into_iter().enumerate() {
        let top = path.iter().next().unwrap_or_default().to_string_lossy().into_owned();
        if top.is_empty() || top.starts_with('.') || top == "__MACOSX" {
            continue;
        }
        if let Some((student, own_path)) = sender_of_path(&path) {
            let empty = Submission { download: download.clone(), entries: Vec::new() };
            let (_, submission) = submissions.entry(student.id.clone()).or_insert((student, empty));
            submission.entries.push(Entry { index, path, own_path });
        } else {
            *strays.entry(top).or_insert(0) += 1;
        }
    }
    // A project may well hold a `case_1_2_input.txt`, but not as most of its files.
    let sent: usize = submissions.values().map(|(_, submission)| submission.entries.len()).sum();
    let is_moodle = submissions.values().any(|(student, _)| student.platform == Platform::Moodle);
    let has_code = strays.keys().any(|name| Language::of(Path::new(name)).is_some());
    let is_download = is_moodle || (sent > strays.values().sum() && !has_code);
    is_download
        .then(|| Listing { submissions: submissions.into_values().collect(), strays: strays.into_keys().collect() })
}

/// A download that was unpacked and zipped again has a folder around it, so the second name counts too.
fn sender_of_path(path: &Path) -> Option<(Student, PathBuf)> {
    path.iter().take(2).enumerate().find_map(|(depth, name)| {
        let name = name.to_string_lossy();
        let (student, own_name) = sender(&name)?;
        Some((student, Path::new(own_name).iter().chain(path.iter().skip(depth + 1)).collect()))
    })
}

impl Download {
    /// With the paths of a zip's entries, or the names in a folder.
    fn open(path: &Path) -> Option<(Self, Vec<PathBuf>)> {
        if path.is_dir() {
            let names = path.read_dir().ok()?.flatten().map(|entry| entry.file_name().into());
            return Some((Self::Folder(path.to_owned()), names.collect()));
        }
        Format::of_file(path).ok()?.filter(|format| *format == Format::Zip)?;
        let mut zip = Zip::new(BufReader::new(std::fs::File::open(path).ok()?)).ok()?;
        let paths = archive::zip_names(&mut zip).ok()?;
        Some((Self::Zip(Mutex::new(zip)), paths))
    }
}

impl Submission {
    pub fn read(&self) -> Result<Files> {
        match &*self.download {
            Download::Zip(zip) => self.read_zipped(&mut zip.lock().unwrap_or_else(PoisonError::into_inner)),
            Download::Folder(folder) => self.read_unpacked(folder),
        }
    }

    fn read_zipped(&self, zip: &mut Zip) -> Result<Files> {
        let wanted = archive::wanted(&self.entries.iter().map(|entry| entry.own_path.clone()).collect::<Vec<_>>())?;
        let mut unpacked = Unpacked::default();
        for entry in self.entries.iter().filter(|entry| wanted.contains(&entry.own_path)) {
            unpacked.add_zipped(zip, entry.index, entry.own_path.clone())?;
        }
        unpacked.finish()
    }

    fn read_unpacked(&self, folder: &Path) -> Result<Files> {
        let mut files = Files::new();
        for Entry { path, own_path, .. } in &self.entries {
            if let Some(file) = Tree::folder(folder)?.read(path)? {
                files.insert(if own_path.file_name().is_some() { own_path } else { path }.clone(), file);
            } else {
                let inside = files_of(&Tree::folder(&folder.join(path))?)?;
                files.extend(inside.into_iter().map(|(path, file)| (own_path.join(path), file)));
            }
        }
        Ok(files)
    }
}
