//! Reads the events of `go test -json`.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{is_test_file, test_names};
use crate::runner::detect::text;
use crate::runner::{Kit, Problem, Report, Status, TestResult};

/// What `test-binary.sh` prints for a package that did not run to its end.
const LEFT_EARLY: &str = "the test binary left before the testing package had finished";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Event {
    action: String,
    package: String,
    test: String,
    output: String,
}

#[derive(Default)]
struct Package {
    /// Full names, in the order in which they started.
    order: Vec<String>,
    cases: BTreeMap<String, Case>,
    /// What was printed outside any test.
    output: String,
    failed: bool,
}

#[derive(Default)]
struct Case {
    status: Option<Status>,
    output: String,
    has_subtests: bool,
}

pub fn read(kit: &Kit, stream: &str) -> Report {
    let modules = Modules::of(kit);
    let mut report = Report::default();
    let mut packages: BTreeMap<String, Package> = BTreeMap::new();
    let mut build_output = String::new();
    for line in stream.lines().filter(|line| !line.is_empty()) {
        if let Some(block) = line.strip_prefix("covered ") {
            record_coverage(&mut report, &modules, block);
            continue;
        }
        let printed = || Event { action: "build-output".to_owned(), output: format!("{line}\n"), ..Event::default() };
        let event = serde_json::from_str(line).unwrap_or_else(|_| printed());
        if !event.output.starts_with("=== ") {
            report.output += &event.output;
        }
        match event.action.as_str() {
            "launch" => report.started += 1,
            "exit" => report.ended += 1,
            "build-output" => build_output += &event.output,
            "build-fail" => {}
            _ => packages.entry(event.package.clone()).or_default().take(event),
        }
    }
    let is_broken = packages.is_empty() || report.output.contains("failed]");
    if is_broken && !build_output.is_empty() {
        report.problems.push(build_problem(kit, &build_output));
    }
    for (name, package) in packages {
        package.add_to(&mut report, kit, &modules.path_of(&name));
    }
    report
}

impl Package {
    fn take(&mut self, event: Event) {
        if event.test.is_empty() {
            self.output += &event.output;
            self.failed |= event.action == "fail";
            return;
        }
        if event.action == "run" && !self.cases.contains_key(&event.test) {
            self.order.push(event.test.clone());
            self.cases.insert(event.test.clone(), Case::default());
        }
        for (at, _) in event.test.match_indices('/') {
            if let Some(parent) = self.cases.get_mut(&event.test[..at]) {
                parent.has_subtests = true;
            }
        }
        let Some(case) = self.cases.get_mut(&event.test) else { return };
        match event.action.as_str() {
            "fail" => case.status = Some(Status::Failed),
            "pass" => case.status = case.status.or(Some(Status::Passed)),
            "skip" => case.status = case.status.or(Some(Status::Skipped)),
            _ if ["=== ", "--- "].iter().any(|frame| event.output.trim_start().starts_with(frame)) => {}
            _ => case.output += event.output.trim_start_matches("    "),
        }
    }

    /// A test that never ended in a package that did is the one that crashed it.
    fn status_of(&self, case: &Case) -> Option<Status> {
        case.status.or(self.failed.then_some(Status::Failed))
    }

    fn has_failed_subtest(&self, title: &str) -> bool {
        let prefix = format!("{title}/");
        let mut subtests = self.cases.range(prefix.clone()..).take_while(|(other, _)| other.starts_with(&prefix));
        subtests.any(|(_, case)| self.status_of(case) == Some(Status::Failed))
    }

    fn left_early(&self) -> bool {
        self.output.contains(LEFT_EARLY) || self.cases.values().any(|case| case.output.contains(LEFT_EARLY))
    }

    fn add_to(self, report: &mut Report, kit: &Kit, folder: &Path) {
        if !self.order.is_empty() && self.left_early() {
            report.started += 1;
            report.problems.push(Problem::new(Some(folder.to_owned()), LEFT_EARLY));
            return;
        }
        let files = kit.tree.children(folder).unwrap_or_default().into_iter().filter(|file| is_test_file(file));
        let mut declared = HashMap::new();
        for file in files.filter(|_| !self.order.is_empty()) {
            declared.extend(test_names(kit.tree, &file).into_iter().map(|name| (name, file.clone())));
        }
        let mut is_explained = self.output.contains("failed]");
        for title in &self.order {
            let case = &self.cases[title];
            let Some(status) = self.status_of(case) else { continue };
            is_explained |= status == Status::Failed;
            let (name, row) = title.split_once('/').map_or((&**title, None), |(name, row)| (name, Some(row)));
            let path = declared.get(name).map_or(folder, PathBuf::as_path);
            let mut test = TestResult::new(path.to_owned(), Vec::new(), name.to_owned(), status);
            test.row = row.map(str::to_owned);
            test.is_parent = case.has_subtests && (status != Status::Failed || self.has_failed_subtest(title));
            if status == Status::Failed && !test.is_parent {
                let said = [&case.output, &self.cases.get(name).unwrap_or(case).output, &self.output];
                test.explain(&kit.shorten(said.into_iter().find(|text| !text.is_empty()).unwrap_or(&case.output)));
            }
            report.tests.push(test);
        }
        if self.failed && !is_explained {
            report.problems.push(Problem::new(Some(folder.to_owned()), &kit.shorten(&self.output)));
        }
    }
}

fn build_problem(kit: &Kit, output: &str) -> Problem {
    let messages: Vec<_> = output.lines().filter(|line| !line.starts_with('#')).collect();
    let file = messages.iter().find_map(|line| line.split_once(".go:"));
    let path = file.map(|(file, _)| crate::project::trace::resolve(kit.package, &format!("{file}.go")));
    Problem::new(path, &kit.shorten(&messages.join("\n")))
}

/// A block is `file:line.column,line.column statements count`.
fn record_coverage(report: &mut Report, modules: &Modules, block: &str) -> Option<()> {
    let (file, rest) = block.rsplit_once(':')?;
    let numbers: Vec<u32> = rest.split(['.', ',', ' ']).map(|number| number.parse().ok()).collect::<Option<_>>()?;
    let [first, _, last, _, _, count] = numbers[..] else { return None };
    let missed = report.coverage.entry(modules.path_of(file)).or_default();
    if count == 0 {
        // A block starts on the line of its condition, which did run.
        missed.extend((first + 1).min(last)..=last.min(first.saturating_add(10_000)));
    }
    Some(())
}

/// Each module's import path and folder, the longest path first.
struct Modules(Vec<(String, PathBuf)>);

impl Modules {
    fn of(kit: &Kit) -> Self {
        let manifests = kit.tree.paths().unwrap_or_default().iter().filter(|path| path.ends_with("go.mod"));
        let module = |manifest: &PathBuf| {
            let text = text(kit.tree, manifest)?;
            let name = text.lines().find_map(|line| line.strip_prefix("module"))?.split_whitespace().next()?;
            Some((name.trim_matches('"').to_owned(), manifest.parent()?.to_owned()))
        };
        let mut modules: Vec<_> = manifests.filter_map(module).collect();
        modules.sort_by_key(|(name, folder)| (std::cmp::Reverse(name.len()), folder != kit.package));
        Self(modules)
    }

    fn path_of(&self, import: &str) -> PathBuf {
        let inside = |(name, folder): &(String, PathBuf)| Some(folder.join(Path::new(import).strip_prefix(name).ok()?));
        self.0.iter().find_map(inside).unwrap_or_else(|| import.into()).components().collect()
    }
}
