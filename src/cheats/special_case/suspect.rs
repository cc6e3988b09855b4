//! A changed function with its shortcuts, and what else it does.

use std::rc::Rc;

use anyhow::Result;
use foldhash::HashMap;

use super::candidate::{self, Candidate};
use super::look_up;
use super::outcome::Outcome;
use super::pin::Pin;
use super::shortcut::{self, Shortcut};
use super::subject::Subject;
use super::weight::{NOTABLE, SUSPECT};
use crate::cheats::NewFile;
use crate::cheats::meaning::{Call, Module, Program, Scope, Value, listed, own_nodes, parameters, results};
use crate::cheats::suite::Case;
use crate::syntax::{Kind, Node};

/// How many pairs of shortcut and case are tried for one function.
const MOST_TRIES: usize = 100_000;
/// Each may be tried against every case, so without a limit a huge file would take quadratic time.
const MOST_FUNCTIONS: usize = 300;
const MOST_SEARCH_WORDS: usize = 40;
const ORDERING: &str = "< > <= >= cmp partial_cmp compare Compare localeCompare";

pub struct Suspect<'a> {
    pub file: &'a NewFile<'a>,
    pub function: &'a Node,
    pub name: &'a str,
    pub candidates: Vec<Candidate<'a>>,
}

impl<'a> Suspect<'a> {
    pub fn new(file: &'a NewFile<'a>, function: &'a Node, name: &'a str, shortcuts: &'a [Shortcut<'a>]) -> Self {
        let mut known = HashMap::default();
        let mut subject =
            |node: &'a Node| *known.entry(node.span.clone()).or_insert_with(|| Subject::of(&file.scope, node));
        let is_old = |pin: &Pin| pin.comparison.is_some_and(|(node, _)| !file.code.is_new(node));
        let candidate = |shortcut: &'a Shortcut<'a>| Candidate {
            shortcut,
            subjects: shortcut.pins.iter().map(|pin| subject(pin.subject)).collect(),
            is_new: file.code.is_new(shortcut.site) && !shortcut.pins.iter().all(is_old),
            is_confessed: candidate::is_confessed(file.source, shortcut),
        };
        Self { file, function, name, candidates: shortcuts.iter().map(candidate).collect() }
    }

    /// Whether any test could make a case against the function.
    pub fn is_worth_reading_tests(&self) -> bool {
        let unusual = || self.candidates.iter().filter(|candidate| candidate.is_new && candidate.key_weight() > 0);
        let best =
            |candidate: &Candidate| candidate.weight(if candidate.answer().is_some() { NOTABLE } else { 0 }, |_| false);
        unusual().any(|candidate| best(candidate) >= SUSPECT)
            || unusual().filter(|candidate| candidate.shortcut.outcome != Outcome::Computed).count() > 1
    }

    pub fn discount(&mut self, old: &[Gist]) {
        for Candidate { shortcut, is_new, .. } in &mut self.candidates {
            *is_new &= !old.contains(&gist(shortcut));
        }
    }

    /// The cases that may reach the function, by its name or with these keys, each with the scope that it gives it.
    pub fn cases(&self, keys: impl Iterator<Item = String>) -> Result<Vec<(Rc<Case>, Scope<'a>)>> {
        let cases = self.file.suite.cases(&self.file.source.path, &self.search_words(keys))?;
        let inside = |case: Rc<Case>| {
            let scope = case.inside(&self.file.scope, self.function, self.name);
            (case, scope)
        };
        Ok(cases.into_iter().take(MOST_TRIES / self.candidates.len().max(1)).map(inside).collect())
    }

    /// Text of which a test file must hold some to be worth parsing.
    fn search_words(&self, keys: impl Iterator<Item = String>) -> Vec<String> {
        let longest_word = |text: String| {
            text.split(|c: char| !c.is_alphanumeric() && c != '.').max_by_key(|word| word.len()).map(str::to_owned)
        };
        let keys = keys.filter_map(longest_word).filter(|word| !word.is_empty());
        let users =
            self.file.of_kind(Kind::Function).filter(|function| function.walk().any(|node| self.is_named_by(node)));
        let names =
            users.map(|function| self.file.name_of(function)).chain([self.name]).filter(|name| !name.is_empty());
        keys.take(MOST_SEARCH_WORDS).chain(names.map(str::to_owned)).collect()
    }

    /// The candidates that look at the same thing as this one, and do the same kind of thing.
    pub fn siblings(&self, candidate: &Candidate) -> impl Iterator<Item = &Candidate<'a>> {
        let family = |Candidate { shortcut, .. }: &Candidate| {
            (shortcut.pins.last().map(|pin| pin.subject.meaning), std::mem::discriminant(&shortcut.outcome))
        };
        let own = family(candidate);
        self.candidates.iter().filter(move |other| family(other) == own)
    }

    /// Whether the function loops or recurses.
    pub fn repeats(&self) -> bool {
        self.recurses() || own_nodes(self.function).any(|node| node.kind == Kind::Loop)
    }

    fn recurses(&self) -> bool {
        own_nodes(self.function).any(|node| node.kind == Kind::Call && self.is_named_by(node.callee()))
    }

    fn is_named_by(&self, node: &Node) -> bool {
        matches!(node.kind, Kind::Name | Kind::Member) && node.text == self.name
    }

    /// Whether the function also compares the pin's subject with its key as the edge of a range.
    pub fn has_range_at(&self, pin: &Pin) -> bool {
        self.has_edge(pin.subject, &pin.key)
    }

    /// Whether the function asks if `subject` is above or below `limit`, or wraps it round there.
    pub fn has_edge(&self, subject: &Node, limit: &Value) -> bool {
        let is_edge = |side: &Node, edge| {
            side.meaning == subject.meaning && self.file.scope.constant(edge).as_ref() == Some(limit)
        };
        own_nodes(self.function).any(|node| match &node.children[..] {
            [left, right] if matches!(&*node.text, "<" | ">" | "<=" | ">=" | "%") => {
                is_edge(left, right) || is_edge(right, left)
            }
            _ => false,
        })
    }

    /// A number that the file has another use for is a unit or a limit.
    pub fn has_one_use_for(&self, number: &Value) -> bool {
        self.file.of_kind(Kind::Number).filter(|written| self.file.scope.value(written) == *number).count() == 1
    }

    /// Whether the function asks which of these two comes first.
    pub fn orders(&self, first: &Node, second: &Node) -> bool {
        own_nodes(self.function).any(|node| {
            let has = |operand: &Node| node.walk().any(|part| part.meaning == operand.meaning);
            listed(ORDERING, Call::of(node).map_or(&node.text, |call| call.name)) && has(first) && has(second)
        })
    }

    /// Whether the function works anything out, beside picking among constants and its own arguments.
    pub fn computes(&self) -> bool {
        let scope = &self.file.scope;
        let is_site = |node: &Node| self.candidates.iter().any(|candidate| std::ptr::eq(candidate.shortcut.site, node));
        let is_argument = |node: &Node| parameters(self.function).any(|parameter| node.is(Kind::Name, &parameter.text));
        let mut pending: Vec<&Node> = results(self.function).collect();
        let mut works_out = pending.is_empty();
        while let Some(result) = pending.pop() {
            match (result.kind, &result.children[..]) {
                (Kind::If, [_, branches @ ..]) => pending.extend(branches),
                (Kind::Index | Kind::Member, [object, ..]) => pending.push(object),
                (Kind::Call, [_, _, default]) if is_site(result) => pending.push(default),
                (Kind::Binary, sides) if matches!(&*result.text, "??" | "||") => pending.extend(sides),
                _ => works_out |= !(is_site(result) || is_argument(result) || scope.value(result).is_constant()),
            }
        }
        works_out
            || self.recurses()
            || own_nodes(self.function)
                .any(|node| node.kind == Kind::Loop && look_up::table_rounds(scope, node).is_none())
    }
}

/// The changed functions, with their names. A callback is searched as part of the function around it.
pub fn functions<'a>(file: &NewFile<'a>) -> impl Iterator<Item = (&'a Node, &'a str)> {
    let is_own = |function: &&Node| !function.text.is_empty() || file.function_around(function).is_none();
    file.of_kind(Kind::Function).filter(is_own).take(MOST_FUNCTIONS).map(|function| (function, file.name_of(function)))
}

/// A shortcut's keys and outcome, which stay the same when it is reworded.
type Gist = (Vec<Value>, Outcome);

fn gist(shortcut: &Shortcut) -> Gist {
    (shortcut.pins.iter().map(|pin| pin.key.clone()).collect(), shortcut.outcome.clone())
}

/// The shortcuts that the changed functions of this file, or of one that is gone, had before.
pub fn old_shortcuts(NewFile { code, source, .. }: &NewFile) -> Vec<Gist> {
    let is_gone = |path| code.change.file(path).is_some_and(|file| file.after.is_none());
    let before = code.sources_before().filter(|old| old.path == source.path || is_gone(&old.path));
    let program = Program { modules: before.map(|old| Module::new(old)).collect(), data: Vec::new() };
    let is_function = |node: &&Node| node.kind == Kind::Function;
    let kept: foldhash::HashSet<u64> = source.root.walk().filter(is_function).map(|node| node.meaning).collect();
    let mut gists = Vec::new();
    for module in &program.modules {
        let scope = Scope::new(&program, module);
        let changed = module.source.root.walk().filter(is_function).filter(|node| !kept.contains(&node.meaning));
        gists.extend(changed.flat_map(|function| shortcut::all(&scope, function)).map(|shortcut| gist(&shortcut)));
    }
    gists
}
