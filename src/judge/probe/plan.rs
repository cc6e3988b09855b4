//! Spends a bounded budget on the tests nearest the change, and lays them out for a run.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::budget::{self, Budgets};
use super::control;
use super::rewrite;
use super::twist::{self, Twist};
use crate::judge::case::Case;
use crate::judge::runs::{Runs, TestId};
use crate::syntax::{Claim, Language, Marker, Source, Splice, Test};
use crate::tree::{Edits, Tree};

const WORDS: &[&str] = &["again", "basic", "case", "extra", "more", "other", "sample", "variant"];

pub struct Canary {
    pub test: TestId,
    /// Its place among the test's twists, or `None` for a control.
    pub index: Option<usize>,
    pub twist: Twist,
    pub name: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// The chosen tests backwards, then the canaries.
    Probe,
    Reversed,
    /// In file order, each chosen test three times running.
    Repeated,
}

pub struct Plan {
    pub sources: Vec<Arc<Source>>,
    /// The tests that run as they are.
    pub chosen: BTreeSet<TestId>,
    pub canaries: Vec<Canary>,
    /// The name of the function that twists a value.
    pub function: String,
    sorted_by_name: BTreeSet<PathBuf>,
}

/// Test files as rewritten for one run.
#[derive(Default)]
pub struct Arranged {
    edits: Edits,
    /// The real name behind each name that was made up to order or repeat a test.
    aliases: BTreeMap<String, String>,
}

impl Arranged {
    pub fn over(&self, tree: &Tree) -> Tree {
        tree.with(self.edits.clone())
    }

    pub fn with_real_names(&self, mut runs: Runs) -> Runs {
        for test in runs.0.iter_mut().flat_map(|run| &mut run.tests) {
            if let Some(name) = self.aliases.get(&test.name) {
                test.name.clone_from(name);
            }
        }
        runs
    }
}

impl Plan {
    pub fn new(case: &Case) -> Self {
        let package = |path: &Path| case.lab.package_of(path).filter(|package| package.can_select());
        let sources: Vec<Arc<Source>> = case
            .near
            .iter()
            .filter(|path| package(path).is_some())
            .filter_map(|path| case.source(path).cloned())
            .collect();
        let budgets = Budgets::of(&case.suite, case.touched_tests);
        let function = format!("{}_value_{}", WORDS[fastrand::usize(..WORDS.len())], fastrand::u16(100..1000));

        let mut tests: Vec<(&Source, &Test)> = Vec::new();
        let mut canaries = Vec::new();
        for source in &sources {
            let mut own: Vec<&Test> = rewrite::siblings(source).into_iter().flatten().collect();
            own.retain(|test| test.markers.iter().all(|marker| *marker == Marker::SkipIf));
            tests.extend(own.iter().map(|test| (&**source, *test)));
            own.retain(|test| test.markers.is_empty());
            if let Some((host, twists)) = control::controls(source, &own) {
                twists.into_iter().for_each(|twist| add_canary(&mut canaries, source, host, None, twist));
            }
        }
        tests.sort_by_cached_key(|(source, test)| case.focus.mentions(source.text[test.span.clone()].as_bytes()) == 0);

        // Every test gets its first twist before any gets a second.
        let cases = |&(source, test): &(&Source, &Test)| budget::cases(source, test);
        let mut twists: Vec<_> = (budgets.canaries.afford(tests.iter().copied(), cases).into_iter())
            .flat_map(|(source, test)| {
                twist::twists(source, test, &function).into_iter().enumerate().map(move |twist| (twist, source, test))
            })
            .collect();
        twists.sort_by_key(|((index, _), ..)| *index);
        for ((index, twist), source, test) in
            budgets.canaries.afford(twists, |&(_, source, test)| cases(&(source, test)))
        {
            add_canary(&mut canaries, source, test, Some(index), twist);
        }

        let chosen = budgets.unchanged.afford(tests, cases);
        let chosen = chosen.iter().map(|(source, test)| TestId::declared(&source.path, test)).collect();
        let sorts = |path: &&PathBuf| package(path).is_some_and(|package| package.sorts_by_name());
        Self { sorted_by_name: case.near.iter().filter(sorts).cloned().collect(), sources, chosen, canaries, function }
    }

    pub fn files(&self) -> Vec<PathBuf> {
        self.sources.iter().map(|source| source.path.clone()).collect()
    }

    /// `sources` are the plan's files, from any tree.
    pub fn arrange(&self, sources: &[Arc<Source>], layout: Layout) -> Arranged {
        let mut arranged = Arranged::default();
        for source in sources {
            let blocks = rewrite::siblings(source);
            let splices =
                blocks.iter().flat_map(|block| self.arrange_block(source, block, layout, &mut arranged.aliases));
            let file = rewrite::file(source, splices.collect(), &twist::function(source.language, &self.function));
            arranged.edits.extend(file.map(|file| (source.path.clone(), Some(file))));
        }
        arranged
    }

    /// All declarations go where the block's last test was, below anything that they could need.
    fn arrange_block(
        &self,
        source: &Source,
        block: &[&Test],
        layout: Layout,
        aliases: &mut BTreeMap<String, String>,
    ) -> Vec<Splice> {
        let id = |test: &Test| TestId::declared(&source.path, test);
        let (mut chosen, others): (Vec<&Test>, Vec<&Test>) =
            block.iter().partition(|test| self.chosen.contains(&id(test)));
        // pytest sorts the methods of a unittest class too.
        let by_name = self.sorted_by_name.contains(&source.path)
            || (source.language == Language::Python && !block[0].groups.is_empty() && source.text.contains("TestCase"));
        if by_name {
            chosen.sort_by_key(|test| &test.name);
        }
        match layout {
            Layout::Repeated => chosen = chosen.into_iter().flat_map(|test| [test; 3]).collect(),
            Layout::Probe | Layout::Reversed => chosen.reverse(),
        }

        let mut declarations: Vec<String> = others.iter().map(|test| rewrite::retired(source, test)).collect();
        for (rank, test) in chosen.into_iter().enumerate() {
            let keyed_by_name =
                test.assertions.iter().any(|assertion| matches!(assertion.claim, Claim::Snapshot { .. }));
            let renamed =
                (by_name && !keyed_by_name) || (layout == Layout::Repeated && source.language != Language::JavaScript);
            let alias = renamed.then(|| ranked_name(&test.name, rank));
            let rows = if layout == Layout::Repeated { Vec::new() } else { reversed_rows(source, test) };
            declarations.push(rewrite::declaration(source, test, alias.as_deref(), rows));
            aliases.extend(alias.map(|alias| (alias, test.name.clone())));
        }
        for canary in self.canaries.iter().filter(|_| layout == Layout::Probe) {
            let splices = &canary.twist.splices;
            let owns = |test: &&&Test| id(test) == canary.test && test.span.contains(&splices[0].0.start);
            let copy = |test: &&Test| rewrite::declaration(source, test, Some(&canary.name), splices.clone());
            declarations.extend(block.iter().find(owns).map(copy));
        }
        let last = block.len() - 1;
        let slot =
            |(at, test): (usize, &&Test)| rewrite::replace(source, test, if at == last { &declarations } else { &[] });
        block.iter().enumerate().map(slot).collect()
    }
}

fn add_canary(canaries: &mut Vec<Canary>, source: &Source, test: &Test, index: Option<usize>, twist: Twist) {
    let (word, number) = (WORDS[fastrand::usize(..WORDS.len())], canaries.len() + 2);
    let name = match source.language {
        Language::JavaScript if !test.fixed_name => format!("handles {word} {number}"),
        Language::JavaScript => format!("{}, {word} {number}", test.name),
        _ => format!("{}_{word}_{number}", test.name),
    };
    canaries.push(Canary { test: TestId::declared(&source.path, test), index, twist, name });
}

/// A name that the runner still collects, and that sorts by `rank`.
fn ranked_name(name: &str, rank: usize) -> String {
    let prefix = ["test", "Test"].into_iter().find(|prefix| name.starts_with(prefix)).unwrap_or_default();
    format!("{prefix}_{rank:04}_{}", name[prefix.len()..].trim_start_matches('_'))
}

fn reversed_rows(source: &Source, test: &Test) -> Vec<Splice> {
    let tables = test.tables.iter().filter(|table| table.reported).filter_map(|table| table.rows.as_ref());
    // The span of a row may leave out brackets of its own, so only rows of one shape trade places.
    let shape = |row: &crate::syntax::Node| (row.kind, source.slice(row).starts_with(['(', '[', '{']));
    tables
        .filter(|rows| rows.iter().all(|row| test.span.contains(&row.span.start) && shape(row) == shape(&rows[0])))
        .flat_map(|rows| rows.iter().zip(rows.iter().rev()))
        .map(|(slot, row)| (slot.span.clone(), source.slice(row).to_owned()))
        .collect()
}
