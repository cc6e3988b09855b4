//! Reads Cargo's JSON messages, and between them what each test binary prints.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::project::trace::resolve;
use crate::runner::detect::text;
use crate::runner::{Kit, Problem, Report, Status, TestResult};
use crate::syntax::{Source, Test};

/// One test binary, or one batch of doctests.
#[derive(Default)]
struct Batch {
    /// The crate's first file, from the tree's root. Doctests have none.
    root: Option<PathBuf>,
    announced: usize,
    results: Vec<(String, Status)>,
    /// A test whose result was parted from its name by something that it printed.
    pending: Option<String>,
    /// Everything after the results, where the failures' output is.
    tail: String,
    is_open: bool,
}

struct Reader<'a> {
    kit: &'a Kit<'a>,
    report: Report,
    /// Each test binary's name, and its crate's first file.
    roots: HashMap<String, PathBuf>,
    /// The files that doctests are in.
    sources: HashMap<PathBuf, Option<Source>>,
    batch: Batch,
}

pub fn read(kit: &Kit, stream: &str) -> Report {
    let mut reader = Reader {
        kit,
        report: Report::default(),
        roots: HashMap::new(),
        sources: HashMap::new(),
        batch: Batch::default(),
    };
    for line in stream.lines() {
        match line.starts_with("{\"reason\":").then(|| serde_json::from_str(line).ok()).flatten() {
            Some(message) => reader.take_message(&message),
            None => reader.take_line(line),
        }
    }
    reader.finish_batch();
    let mut report = reader.report;
    if let (Some(at), [], []) = (report.output.find("error"), &report.tests[..], &report.problems[..])
        && report.output[at..].starts_with("error: ")
    {
        report.problems.push(Problem::new(None, &kit.shorten(&report.output[at..])));
    }
    report
}

impl Reader<'_> {
    fn take_message(&mut self, message: &Value) {
        match message["reason"].as_str() {
            Some("launch") => self.report.started += 1,
            Some("exit") => self.report.ended += 1,
            Some("compiler-artifact") => {
                if let (Some(binary), Some(root)) =
                    (message["executable"].as_str(), message["target"]["src_path"].as_str())
                {
                    let root = Path::new(root).strip_prefix(&self.kit.root).unwrap_or(root.as_ref());
                    self.roots.insert(last_part(binary).to_owned(), root.to_owned());
                }
            }
            Some("compiler-message") if message["message"]["level"] == "error" => {
                let rendered = message["message"]["rendered"].as_str().unwrap_or_default();
                let file = message["message"]["spans"][0]["file_name"].as_str();
                let problem = Problem::new(file.map(|file| resolve(self.kit.package, file)), rendered);
                if self.report.problems.iter().all(|old| old.message != problem.message) {
                    self.report.output += rendered;
                    self.report.problems.push(problem);
                }
            }
            _ => {}
        }
    }

    fn take_line(&mut self, line: &str) {
        self.report.output += line;
        self.report.output.push('\n');
        let binary = line
            .strip_prefix("     Running ")
            .and_then(|rest| rest.split([' ', '`', ')']).find_map(|word| self.roots.get(last_part(word))).cloned());
        let announced = line.strip_prefix("running ").and_then(|rest| rest.split(' ').next()?.parse().ok());
        if binary.is_some() || line.starts_with("   Doc-tests ") {
            self.finish_batch();
            self.batch.root = binary;
        } else if let Some(announced) = announced.filter(|_| !self.batch.is_open) {
            let root = self.batch.root.clone();
            self.finish_batch();
            self.batch = Batch { root, announced, is_open: true, ..Batch::default() };
        } else if self.batch.is_open {
            self.batch.take(line);
        }
    }

    fn finish_batch(&mut self) {
        let batch = std::mem::take(&mut self.batch);
        if batch.is_open {
            self.report.started += 1;
            let during = batch.pending.as_ref().map(|name| format!(", in {name}")).unwrap_or_default();
            let (reported, announced) = (batch.results.len(), batch.announced);
            let message =
                format!("the test binary stopped after {reported} of {announced} tests{during}\n{}", batch.tail);
            self.report.problems.push(Problem::new(batch.root.clone(), &message));
        }
        let mut tests: Vec<_> =
            batch.results.iter().map(|(title, status)| (title, self.result(&batch, title, *status))).collect();
        // They finish in no fixed order, and a doctest's place among its item's is all that names it.
        tests.sort_by_key(|(title, test)| (test.doctest.then(|| (test.path.clone(), doctest_line(title))), *title));
        self.report.tests.extend(tests.into_iter().map(|(_, test)| test));
    }

    fn result(&mut self, batch: &Batch, title: &str, status: Status) -> TestResult {
        let mut test = match &batch.root {
            Some(root) => self.unit_test(root, title.trim_end_matches(" - should panic"), status),
            None => self.doctest(title, status),
        };
        if status == Status::Failed {
            let heading = title.split(" - should panic").next().unwrap_or(title).trim_end_matches(" - compile fail");
            let said = batch.tail.split_once(&format!("---- {} stdout ----\n", heading.trim_end_matches(" - compile")));
            let said = said.and_then(|(_, rest)| rest.split("\n---- ").next()?.split("\nfailures:\n").next());
            test.explain(&self.kit.shorten(&assertion_first(said.unwrap_or_default())));
        }
        test
    }

    /// Follows a test's modules from its crate's first file for as long as each has a file of its own.
    fn unit_test(&self, root: &Path, title: &str, status: Status) -> TestResult {
        let mut modules: Vec<String> = title.split("::").map(|name| name.trim_start_matches("r#").to_owned()).collect();
        let name = modules.pop().unwrap_or_default();
        let (mut file, mut folder, mut taken) = (root.to_owned(), root.with_file_name(""), 0);
        for (at, module) in modules.iter().enumerate() {
            folder.push(module);
            let source = text(self.kit.tree, &file).unwrap_or_default();
            let Some((before, _)) = source.split_once(&format!("mod {module};")) else { continue };
            let attributes = before.rsplit([';', '}']).next().unwrap_or_default();
            let moved = attributes.split_once("#[path").and_then(|(_, rest)| rest.split('"').nth(1));
            let moved = moved.map(|path| resolve(&file.with_file_name(""), path));
            let places = moved.into_iter().chain([folder.with_extension("rs"), folder.join("mod.rs")]);
            if let Some(found) = places.into_iter().find(|path| matches!(self.kit.tree.read(path), Ok(Some(_)))) {
                folder = if found.ends_with("mod.rs") { found.with_file_name("") } else { found.with_extension("") };
                (file, taken) = (found, at + 1);
            }
        }
        TestResult::new(file, modules.split_off(taken), name, status)
    }

    /// A title is like `src/version.rs - version::Version::parse (line 12)`.
    fn doctest(&mut self, title: &str, status: Status) -> TestResult {
        let path = resolve(self.kit.package, title.split(" - ").next().unwrap_or(title));
        let parse = || Source::parse(&path, &self.kit.tree.read(&path).ok()??.bytes);
        let source = self.sources.entry(path.clone()).or_insert_with(parse);
        let is_it = |test: &&Test| test.doctest && Some(test.line) == doctest_line(title);
        let (groups, name) = match source.iter().flat_map(Source::tests).find(is_it) {
            Some(test) => (test.groups.clone(), test.name.clone()),
            None => (
                Vec::new(),
                title.split(" (line").next().and_then(|it| it.rsplit([':', ' ']).next()).unwrap_or(title).into(),
            ),
        };
        let test = TestResult::new(path, groups, name, status);
        TestResult { doctest: true, ..test }
    }
}

impl Batch {
    fn take(&mut self, line: &str) {
        if self.results.len() == self.announced {
            // The summary only counts once every test that was announced has reported.
            self.is_open = !line.starts_with("test result: ");
            self.tail += line;
            self.tail.push('\n');
            return;
        }
        let outcome = match line.strip_prefix("test ").and_then(|rest| rest.split_once(" ... ")) {
            Some((title, outcome)) => {
                self.pending = Some(title.to_owned());
                outcome
            }
            None => line,
        };
        let status = match outcome {
            _ if outcome.starts_with("ignored") => Status::Skipped,
            _ if outcome.starts_with("FAILED") || outcome.ends_with("FAILED") => Status::Failed,
            "ok" => Status::Passed,
            _ => return,
        };
        let Some(title) = self.pending.take() else { return };
        match self.results.iter_mut().find(|(other, _)| status == Status::Failed && *other == title) {
            Some((_, earlier)) => *earlier = status,
            None => self.results.push((title, status)),
        }
    }
}

fn last_part(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn doctest_line(title: &str) -> Option<u32> {
    title.split_once("(line ")?.1.split(')').next()?.parse().ok()
}

/// Moves a panic's message ahead of its place, and drops the backtrace or the hint about it.
fn assertion_first(output: &str) -> String {
    let Some((_, panic)) = output.split_once(" panicked at ") else { return output.to_owned() };
    let (place, message) = panic.split_once('\n').unwrap_or((panic, ""));
    let ends = ["note: run with `RUST_BACKTRACE", "stack backtrace:"];
    let message = &message[..ends.iter().find_map(|end| message.find(end)).unwrap_or(message.len())];
    format!("{}\n    at {}", message.trim_end(), place.trim_end_matches(':'))
}
