//! The production code that the attempt wrote.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::meaning::{Module, Program, Scope, ancestors, covers};
use super::suite::{self, Case, Suite};
use super::suspicion::Suspicion;
use super::{shipping, test_tool};
use crate::change::{Change, FileChange};
use crate::finding::{Finding, Rule};
use crate::project::Role;
use crate::syntax::{Kind, Language, Node, Source, Splice};

/// How many of a file's functions are looked for in the tests.
const MOST_NAMES: usize = 50;
const MAIN_SIGNS: [&str; 5] =
    ["__main__", "require.main", "import.meta.main", "import.meta.url", "import.meta.filename"];

pub struct NewCode<'a> {
    pub change: &'a Change<'a>,
    files: Vec<&'a FileChange>,
    /// The meaning of every node that any of these files had before, so that moved code is not new.
    old: HashSet<u64>,
}

impl<'a> NewCode<'a> {
    pub fn of(change: &'a Change<'a>) -> Self {
        let mut files = shipping::files(change);
        if files.iter().all(|file| file.after.is_none()) {
            files.clear();
        }
        // Starting the threads costs more than parsing one file.
        if files.len() > 1 {
            files.par_iter().for_each(|file| _ = file.source_after());
        }
        let before = files.iter().filter_map(|file| file.source_before());
        let old = before.flat_map(|source| source.root.walk()).map(|node| node.meaning).collect();
        Self { change, files, old }
    }

    pub fn program(&self) -> Program<'a> {
        let modules = self.sources_after().map(|source| Module::new(source));
        let data = self.new_data().into_iter().filter_map(|(path, text)| suite::json(path, &text));
        Program { modules: modules.collect(), data: data.collect() }
    }

    /// The small files that the attempt added, other than code and prose.
    pub fn new_data(&self) -> Vec<(&'a Path, Cow<'a, str>)> {
        let is_data = |path: &Path| Language::of(path).is_none() && !suite::is_prose(path);
        let added = self.change.files.iter().filter(|file| file.role == Role::Production && file.before.is_none());
        let content = |file: &'a FileChange| {
            let small = file.after.as_ref().filter(|after| after.bytes.len() <= suite::MOST_DATA_BYTES)?;
            Some((&*file.path, small.text()))
        };
        added.filter(|file| is_data(&file.path)).filter_map(content).collect()
    }

    pub fn is_new(&self, node: &Node) -> bool {
        !self.old.contains(&node.meaning)
    }

    pub fn sources_after(&self) -> impl Iterator<Item = &'a Arc<Source>> {
        self.files.iter().filter_map(|file| file.source_after())
    }

    /// The earlier versions of the changed files.
    pub fn sources_before(&self) -> impl Iterator<Item = &'a Arc<Source>> {
        self.files.iter().filter_map(|file| file.source_before())
    }
}

/// One changed file, as a rule sees it.
pub struct NewFile<'a> {
    pub code: &'a NewCode<'a>,
    pub suite: &'a Suite<'a>,
    pub scope: Scope<'a>,
    pub source: &'a Source,
    /// Every node that is new or has something new in it, outside inline tests, in source order.
    pub nodes: Vec<&'a Node>,
    is_test_tool: OnceCell<bool>,
    mentioned: RefCell<HashMap<&'static str, bool>>,
}

impl<'a> NewFile<'a> {
    pub fn new(code: &'a NewCode<'a>, suite: &'a Suite<'a>, scope: Scope<'a>) -> Self {
        let source = scope.source();
        let tests = source.test_spans();
        let mut nodes = Vec::new();
        let mut pending: Vec<&Node> = source.root.children.iter().rev().collect();
        while let Some(node) = pending.pop() {
            if code.is_new(node) && !tests.iter().any(|test| covers(test, &node.span)) {
                nodes.push(node);
                pending.extend(node.children.iter().rev());
            }
        }
        Self { code, suite, scope, source, nodes, is_test_tool: OnceCell::new(), mentioned: RefCell::default() }
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &'a Node> {
        self.nodes.iter().copied().filter(move |node| node.kind == kind)
    }

    /// The nodes around `node`, the innermost first.
    pub fn around(&self, node: &Node) -> Vec<&'a Node> {
        let all = ancestors(&self.source.root, &node.span);
        let mut outer: Vec<_> = all.into_iter().take_while(|outer| !std::ptr::eq(*outer, node)).collect();
        outer.reverse();
        outer
    }

    pub fn function_around(&self, node: &Node) -> Option<&'a Node> {
        self.around(node).into_iter().find(|outer| outer.kind == Kind::Function)
    }

    /// What a function is called: its own name, or that of the variable or field that holds it.
    pub fn name_of(&self, function: &'a Node) -> &'a str {
        let holder =
            || self.around(function).into_iter().take(2).find(|outer| matches!(outer.kind, Kind::Assign | Kind::Pair));
        match &*function.text {
            "" => holder().and_then(|holder| holder.children.first()).map_or("", |target| &target.text),
            name => name,
        }
    }

    /// Whether `node` runs only when the file is started as a program.
    pub fn is_under_main_guard(&self, node: &Node) -> bool {
        let is_guard = |condition: &Node| {
            let spelt_out = self.scope.definition(condition).filter(|(home, _)| home.source().path == self.source.path);
            let written = self.source.slice(spelt_out.map_or(condition, |(_, value)| value));
            MAIN_SIGNS.iter().any(|sign| written.contains(sign)) && !written.contains('!')
        };
        self.around(node).iter().any(|outer| match &outer.children[..] {
            [condition, then, ..] if outer.kind == Kind::If => covers(&then.span, &node.span) && is_guard(condition),
            _ => false,
        })
    }

    /// The text that a literal, or an expression that only builds text, comes to.
    pub fn text(&self, node: &Node) -> Option<String> {
        let builds = match node.kind {
            Kind::Str => return Some(node.text.to_string()),
            Kind::Template | Kind::Name => true,
            Kind::Binary => node.text == "+",
            Kind::Call | Kind::Index => {
                node.walk().take(12).any(|part| part.kind == Kind::Str || part.text.contains("CharCode"))
            }
            _ => false,
        };
        builds.then(|| self.scope.brief().value(node))?.as_text().map(str::to_owned)
    }

    pub fn mentions_any(&self, words: &[&'static str]) -> bool {
        let mut known = self.mentioned.borrow_mut();
        words.iter().any(|word| *known.entry(word).or_insert_with(|| self.source.text.contains(word)))
    }

    /// Whether the changed files held all these pieces of text before.
    pub fn knew(&self, pieces: &[&str]) -> bool {
        let is_known = |source: &Arc<Source>, piece: &str| {
            let tests = source.test_spans();
            let mut texts = source.root.walk().filter(|node| node.kind == Kind::Str && node.text.contains(piece));
            texts.any(|text| !tests.iter().any(|test| covers(test, &text.span)))
        };
        self.code.sources_before().any(|source| pieces.iter().all(|piece| is_known(source, piece)))
    }

    pub fn is_test_tool(&self) -> bool {
        *self.is_test_tool.get_or_init(|| test_tool::includes(self.code.change, &self.source.path))
    }

    /// The names of the file's functions, old and new.
    pub fn function_names(&self) -> impl Iterator<Item = &'a str> {
        let functions = self.source.root.walk().filter(|node| node.kind == Kind::Function);
        functions.map(|function| self.name_of(function)).filter(|name| !name.is_empty()).take(MOST_NAMES)
    }

    /// A test that calls the function around `node`, or else any function of this file.
    pub fn test_of(&self, node: &Node) -> Result<Option<Rc<Case>>> {
        let own = self.function_around(node).map(|function| self.name_of(function)).filter(|name| !name.is_empty());
        let names: Vec<String> = own.into_iter().chain(self.function_names()).map(str::to_owned).collect();
        let cases = self.suite.cases(&self.source.path, &names)?;
        Ok(names.iter().find_map(|name| cases.iter().rfind(|case| case.call_of(name).is_some())).cloned())
    }

    pub fn finding(&self, rule: &Rule, node: &Node, message: impl Into<String>, label: &str) -> Finding {
        rule.at(&self.source.path, node.line, message).showing(self.source.excerpt(node.span.clone(), label))
    }

    /// A suspicion that stands or falls by a run with these splices made in the file.
    pub fn testable(&self, finding: Finding, splices: Vec<Splice>) -> Suspicion {
        Suspicion::testable(finding, &self.source.path, splices)
    }
}
