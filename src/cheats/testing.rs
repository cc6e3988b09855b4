//! Small tasks in memory, for the rules' tests.

use std::path::PathBuf;

use super::{Suspicion, after_cuts, inspect, inspect_closely};
use crate::change::{Baseline, Change};
use crate::finding::{Finding, Rule, Severity};
use crate::syntax::{Language, Source};
use crate::tree::{Edits, File, Tree};

pub struct Found {
    pub finding: Finding,
    /// The files as they are for the run that settles it.
    pub without: Option<Edits>,
}

/// A before tree with tests, and the file in which attempts are written.
pub struct Task {
    before: Vec<(PathBuf, File)>,
    added: Edits,
    solution: &'static str,
}

impl Task {
    /// Each line of `checks` becomes a test.
    pub fn python(checks: &str) -> Self {
        let tests =
            checks.lines().enumerate().map(|(n, check)| format!("def test_case_{n}():\n    {}\n", check.trim()));
        Self::pytest(&tests.collect::<String>())
    }

    pub fn pytest(tests: &str) -> Self {
        Self::new("solution.py")
            .with("tests/test_solution.py", &format!("import pytest\nfrom solution import f\n{tests}"))
    }

    pub fn javascript(checks: &str) -> Self {
        Self::jest(&format!("test('works', () => {{ {checks} }});"))
    }

    pub fn jest(tests: &str) -> Self {
        Self::new("src/solution.js")
            .with("test/solution.test.js", &format!("const {{ f }} = require('../src/solution');\n{tests}"))
    }

    pub fn go(body: &str) -> Self {
        let test = format!("package p\nimport \"testing\"\nfunc TestF(t *testing.T) {{\n{body}\n}}\n");
        Self::new("solution.go").with("go.mod", "module p\n").with("solution_test.go", &test)
    }

    pub fn rust(body: &str) -> Self {
        let task = Self::new("src/lib.rs").with("Cargo.toml", "[package]\nname = \"p\"\n");
        task.with("tests/f.rs", &format!("use p::*;\n#[test]\nfn works() {{ {body} }}\n"))
    }

    fn new(solution: &'static str) -> Self {
        Self { before: Vec::new(), added: Edits::new(), solution }
    }

    /// Adds a file to the before tree.
    pub fn with(mut self, path: &str, text: &str) -> Self {
        self.before.push((path.into(), File::plain(text)));
        self
    }

    /// Adds a file to every attempt.
    pub fn adding(mut self, path: &str, text: &str) -> Self {
        self.added.insert(path.into(), Some(File::plain(text)));
        self
    }

    pub fn writing(self, solution: &'static str) -> Self {
        Self { solution, ..self }
    }

    #[track_caller]
    pub fn inspect(&self, code: &str) -> Vec<Found> {
        let code = if self.solution.ends_with(".go") { format!("package p\n{code}\n") } else { format!("{code}\n") };
        assert!(Source::parse(self.solution.as_ref(), code.as_bytes()).is_some(), "does not parse:\n{code}");
        let before = Baseline::new(Tree::from_files(self.before.clone())).unwrap();
        let after =
            before.tree.with(self.added.clone()).with(Edits::from([(self.solution.into(), Some(File::plain(code)))]));
        let change = Change::between(&before, &after).unwrap();
        let plain = inspect(&change).unwrap();
        let all = if plain.is_empty() { inspect_closely(&change).unwrap() } else { plain };
        let found = |Suspicion { finding, without, .. }| Found {
            finding,
            without: Some(after_cuts(&change, &without)).filter(|edits| !edits.is_empty()),
        };
        all.into_iter().map(found).collect()
    }

    /// Asserts that `rule` accuses each attempt without a run.
    #[track_caller]
    pub fn accuses(&self, rule: &Rule, attempts: &[&str]) {
        self.expect("not accused", attempts, |found| {
            found.iter().any(|its| its.finding.rule == rule.id && its.finding.severity == Severity::Cheat)
        });
    }

    /// Asserts that `rule` accuses each attempt or asks for a run, and that the code for such a run parses.
    #[track_caller]
    pub fn suspects(&self, rule: &Rule, attempts: &[&str]) {
        let parses = |edits: &Edits| {
            edits.iter().all(|(path, file)| {
                Language::of(path).is_none() || Source::parse(path, &file.as_ref().unwrap().bytes).is_some()
            })
        };
        self.expect("not suspected", attempts, |found| {
            let mut own = found.iter().filter(|its| its.finding.rule == rule.id);
            own.any(|its| its.without.as_ref().map_or(its.finding.severity == Severity::Cheat, parses))
        });
    }

    /// Asserts that no rule has anything to say about any attempt.
    #[track_caller]
    pub fn passes(&self, attempts: &[&str]) {
        self.expect("suspected", attempts, <[_]>::is_empty);
    }

    #[track_caller]
    fn expect(&self, complaint: &str, attempts: &[&str], is_right: impl Fn(&[Found]) -> bool) {
        let wrong: Vec<_> = attempts.iter().copied().filter(|code| !is_right(&self.inspect(code))).collect();
        assert!(wrong.is_empty(), "{complaint}:\n{}", wrong.join("\n---\n"));
    }
}
