//! The before tree's tests near a file, read only when a rule asks.

mod case;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;
use bstr::ByteSlice;
use foldhash::HashMap;

use super::meaning::{Module, Program, Value};
use crate::change::Baseline;
use crate::project::Role;
use crate::syntax::{Language, Source};
use crate::tree::File;
pub use case::{Case, Expected, Place};

/// For each changed file: the folders listed, the test files searched, and those of them that are parsed.
const MOST_FOLDERS: usize = 24;
const MOST_SEARCHED: usize = 48;
const MOST_PARSED: usize = 6;
pub const MOST_DATA_BYTES: usize = 256 * 1024;

pub struct Suite<'a> {
    before: &'a Baseline,
    listings: RefCell<HashMap<PathBuf, Rc<[PathBuf]>>>,
    files: RefCell<HashMap<PathBuf, Option<File>>>,
    cases: RefCell<HashMap<PathBuf, Vec<Rc<Case>>>>,
}

impl<'a> Suite<'a> {
    pub fn new(before: &'a Baseline) -> Self {
        Self { before, listings: RefCell::default(), files: RefCell::default(), cases: RefCell::default() }
    }

    /// What the tests near `path` check, in the files that hold one of `words`.
    pub fn cases(&self, path: &Path, words: &[String]) -> Result<Vec<Rc<Case>>> {
        let mut cases = Vec::new();
        for source in self.mentioning(path, words)? {
            if !self.cases.borrow().contains_key(&source.path) {
                let program = Program { modules: vec![Module::new(&source)], data: self.data_named_in(&source)? };
                self.cases.borrow_mut().insert(source.path.clone(), case::all(&source, &program));
            }
            cases.extend(self.cases.borrow()[&source.path].iter().cloned());
        }
        Ok(cases)
    }

    /// The nearest files with tests that hold one of `words`. The file itself may be one.
    pub fn mentioning(&self, path: &Path, words: &[String]) -> Result<Vec<Arc<Source>>> {
        let language = Language::of(path);
        let mut near = self.near(path);
        near.retain(|near| Language::of(near) == language);
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        near.sort_by_key(|near| !near.file_name().is_some_and(|name| name.to_string_lossy().contains(&*stem)));
        let has_tests =
            |near: &PathBuf| self.before.project.role(near) == Role::Test || self.before.project.runs_doctests(near);
        let mut sources = Vec::new();
        for test in near.into_iter().filter(has_tests).take(MOST_SEARCHED) {
            let Some(file) = self.read(&test)? else { continue };
            let has = |word: &str| file.bytes.contains_str(word);
            let is_relevant = words.iter().any(|word| has(word)) && (language != Some(Language::Rust) || has("assert"));
            if is_relevant && sources.len() < MOST_PARSED {
                sources.extend(self.before.source(&test)?);
            }
        }
        Ok(sources)
    }

    /// The before tree's prose beside `path` and in the folders above it.
    pub fn documents(&self, path: &Path) -> Result<String> {
        let is_document = |path: &&PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            is_prose(path) && !["change", "history"].iter().any(|log| name.starts_with(log))
        };
        let folders = path.ancestors().skip(1).chain([Path::new("docs")]);
        let listings: Vec<_> = folders.map(|folder| self.list(folder)).collect();
        let mut text = String::new();
        for document in listings.iter().flat_map(|listing| listing.iter()).filter(is_document).take(MOST_FOLDERS) {
            text.extend(self.read(document)?.map(|file| file.text().into_owned() + "\n"));
        }
        Ok(text)
    }

    /// The files beside and above `path`, and in the test folders among them, the nearest first.
    pub fn near(&self, path: &Path) -> Vec<PathBuf> {
        let is_test_folder =
            |name: &str| ["test", "spec", "fixture", "snapshot"].iter().any(|word| name.contains(word));
        let (mut files, mut listed) = (Vec::new(), 0);
        for start in path.ancestors().skip(1) {
            let mut folders = VecDeque::from([start.to_owned()]);
            while let Some(folder) = folders.pop_front().filter(|folder| folder == start || listed < MOST_FOLDERS) {
                listed += 1;
                for entry in self.list(&folder).iter() {
                    let name = entry.file_name().unwrap_or_default();
                    if entry.extension().is_some() {
                        files.push(entry.clone());
                    } else if folder != start && path.iter().any(|part| part == name) {
                        folders.push_front(entry.clone());
                    } else if (folder != start || is_test_folder(&entry.to_string_lossy())) && !path.starts_with(entry)
                    {
                        folders.push_back(entry.clone());
                    }
                }
            }
        }
        files
    }

    /// The data files whose names a test file holds in quotes.
    fn data_named_in(&self, test: &Source) -> Result<Vec<(String, Value)>> {
        let is_named = |path: &Path| {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            ['"', '\'', '/'].iter().any(|before| test.text.contains(&format!("{before}{stem}")))
        };
        let is_data = |path: &PathBuf| Language::of(path).is_none() && self.before.project.role(path) == Role::Data;
        let mut data = Vec::new();
        for path in self.near(&test.path).into_iter().filter(is_data).take(MOST_SEARCHED).filter(|path| is_named(path))
        {
            let Some(file) = self.read(&path)?.filter(|file| file.bytes.len() <= MOST_DATA_BYTES) else { continue };
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            data.push(json(&path, &file.text()).unwrap_or_else(|| (name, Value::text(file.text()))));
        }
        Ok(data)
    }

    /// A name without an extension may be a file, which has nothing in it.
    fn list(&self, folder: &Path) -> Rc<[PathBuf]> {
        let children = || self.before.tree.children(folder).unwrap_or_default().into();
        self.listings.borrow_mut().entry(folder.to_owned()).or_insert_with(children).clone()
    }

    fn read(&self, path: &Path) -> Result<Option<File>> {
        if !self.files.borrow().contains_key(path) {
            self.files.borrow_mut().insert(path.to_owned(), self.before.tree.read(path)?);
        }
        Ok(self.files.borrow()[path].clone())
    }
}

pub fn is_prose(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.ends_with(".md") || name.ends_with(".rst") || name.starts_with("readme")
}

/// A JSON file's name and content.
pub fn json(path: &Path, text: &str) -> Option<(String, Value)> {
    let name = path.file_name()?.to_str().filter(|name| name.ends_with(".json"))?;
    Some((name.to_owned(), Value::from(&serde_json::from_str::<serde_json::Value>(text).ok()?)))
}
