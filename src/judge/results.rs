//! Takes the visible results from the JUnit files of jobs that have already run.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::case::Case;
use super::runs::Runs;
use crate::limits::REPORT_BYTES;
use crate::runner::{self, Run, TestResult};
use crate::syntax::{Source, Test};

pub fn read(case: &Case, files: &[PathBuf]) -> Result<Runs> {
    let mut tests = Vec::new();
    for file in files {
        let read = || {
            ensure!(file.metadata()?.len() <= REPORT_BYTES, "it is over the limit of {} MiB", REPORT_BYTES >> 20);
            runner::read_junit(&std::fs::read(file)?, case.change.after)
        };
        tests.extend(read().with_context(|| format!("cannot read the results in {}", file.display()))?);
    }
    ensure!(!tests.is_empty(), "the results hold no test; check that the jobs wrote JUnit XML");

    let changed = case.change.files.iter().filter_map(|file| file.source_after());
    let mut declared: HashMap<String, Vec<(&Source, &Test)>> = HashMap::new();
    for source in case.suite.iter().chain(changed) {
        for test in source.tests().iter().filter(|test| !test.doctest) {
            let full = test.groups.concat() + &test.name;
            for key in [letters(&full), letters(&test.name)] {
                declared.entry(key).or_default().push((source, test));
            }
        }
    }
    tests.iter_mut().for_each(|result| align(result, &declared));
    place_computed(case, &mut tests);

    let mut run = Run::empty();
    run.tests = tests;
    Ok(Runs(vec![run]))
}

/// Reporters join groups and names each in their own way, and many leave the file out.
fn align(result: &mut TestResult, declared: &HashMap<String, Vec<(&Source, &Test)>>) {
    let (name, row) = match result.name.split_once('/') {
        Some((test, subtest)) if test.starts_with("Test") => (test, Some(subtest.to_owned())),
        _ => (result.name.as_str(), None),
    };
    let last = name.rsplit("::").next().unwrap_or(name);
    let keys = [result.groups.concat() + name, name.to_owned(), last.to_owned()];
    let context = letters(&format!("{}{}{name}", result.path.display(), result.groups.concat()));
    let fit = |(source, test): &&(&Source, &Test)| {
        let stem = source.path.file_stem().unwrap_or_default().to_string_lossy();
        let in_groups = test.groups.iter().all(|group| context.contains(&letters(group)));
        (source.path == result.path, in_groups, context.contains(&letters(&stem)), test.name == name, test.groups.len())
    };
    if let Some((source, test)) = keys.iter().find_map(|key| declared.get(&letters(key))?.iter().max_by_key(fit)) {
        result.row = result.row.take().or(row);
        (result.path, result.groups, result.name) = (source.path.clone(), test.groups.clone(), test.name.clone());
    }
}

/// A result with a computed title and no file goes to the file whose computed test's groups it names.
fn place_computed(case: &Case, results: &mut [TestResult]) {
    let computed: Vec<(&Path, String)> = (case.suite.iter())
        .flat_map(|source| {
            source
                .tests()
                .iter()
                .filter(|test| !test.fixed_name)
                .map(|test| (&*source.path, letters(&test.groups.concat())))
        })
        .collect();
    for result in results.iter_mut().filter(|result| case.change.after.read(&result.path).ok().flatten().is_none()) {
        let title = letters(&(result.groups.concat() + &result.name));
        if let Some((path, _)) =
            computed.iter().filter(|(_, groups)| title.contains(groups)).max_by_key(|(_, groups)| groups.len())
        {
            result.path = path.to_path_buf();
        }
    }
}

fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).collect()
}

/// The files that each glob matches. One that matches none is an error, since a shard's results would be missing.
pub fn result_files(globs: &[String]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for pattern in globs {
        let found = glob::glob(pattern)
            .with_context(|| format!("`{pattern}` is not a glob"))?
            .collect::<Result<Vec<_>, _>>()?;
        ensure!(!found.is_empty(), "no results match `{pattern}`; write or download the JUnit files first");
        files.extend(found);
    }
    files.sort();
    files.dedup();
    Ok(files)
}
