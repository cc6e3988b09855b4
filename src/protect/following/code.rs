//! Walks a piece of test code beside its later version, and takes over each difference that follows production code.

use std::ops::Range;

use super::imports::Imports;
use super::own_names::OwnNames;
use super::ownership::Ownership;
use super::piece::Piece;
use super::production::{Production, Sort};
use super::usage::Usage;
use super::{alignment, text, words};
use crate::protect::names;
use crate::syntax::{Kind, Language, Node, Splice};

/// The splices for the source of `old`. `None` if it moved to where its imports mean something else.
pub fn follow(production: &Production, old: &Piece, new: &Piece) -> Option<Vec<Splice>> {
    let mut follower = Follower::new(production, old, new);
    follower.visit(&old.code, &new.code, Usage::Code);
    follower.settle_own_names();
    let Follower { imports, mut splices, own, .. } = follower;
    splices.extend(imports.splices(&own.spelt)?);
    Some(splices)
}

struct Follower<'a> {
    production: &'a Production<'a>,
    old: &'a Piece<'a>,
    new: &'a Piece<'a>,
    imports: Imports<'a>,
    own: OwnNames<'a>,
    ownership: Ownership<'a>,
    /// Strings that list a test's parameters, each with its later version.
    parameter_lists: Vec<(&'a Node, &'a Node)>,
    splices: Vec<Splice>,
}

impl<'a> Follower<'a> {
    fn new(production: &'a Production<'a>, old: &'a Piece<'a>, new: &'a Piece<'a>) -> Self {
        Self {
            production,
            old,
            new,
            imports: Imports::new(production, old, new),
            own: OwnNames::of(old),
            ownership: Ownership::new(production, old),
            parameter_lists: Vec::new(),
            splices: Vec::new(),
        }
    }

    fn visit(&mut self, old: &'a Node, new: &'a Node, usage: Usage) {
        if old.meaning == new.meaning {
            return;
        }
        if usage == Usage::Code && old.dotted().is_some() && new.dotted().is_some() {
            self.follow_chain(old, new);
            // What is left of a chain is its type arguments.
            let [old_rest, new_rest] =
                [old, new].map(|it| it.children.iter().skip(usize::from(it.kind == Kind::Member)));
            return old_rest.zip(new_rest).for_each(|(old, new)| self.visit(old, new, Usage::Code));
        }
        if old.kind != new.kind {
            return;
        }
        if old.text != new.text {
            self.follow_text(old, new, usage);
        }
        match (&old.children[..], &new.children[..]) {
            ([key, value], [new_key, new_value]) if old.kind == Kind::Pair && key.span == value.span => {
                // Written out, a shorthand's key and value can each go their own way.
                let name = if self.is_renamed_key(key, new_key) { &new_key.text } else { &key.text };
                self.splices.push((key.span.start..key.span.start, format!("{name}: ")));
                self.visit(value, new_value, Usage::Code);
            }
            _ => {
                for (child, successor) in alignment::children(self.production, old, new) {
                    self.visit(child, successor, usage.of_child(self.old.source, old, child));
                }
            }
        }
    }

    /// Follows a name, or members on one, and says whether `old` is now spelt as `new`.
    fn follow_chain(&mut self, old: &'a Node, new: &'a Node) -> bool {
        let is_respelt = match (old.kind, new.kind) {
            _ if old.dotted() == new.dotted() => return true,
            (Kind::Name, Kind::Name) => self.follow_name(old, new),
            (Kind::Member, Kind::Member) => {
                self.follow_chain(&old.children[0], &new.children[0]) && self.follow_member(old, new)
            }
            _ => false,
        };
        let is_moved = !is_respelt && !self.own.binds(&names::root_of(old).text) && self.imports.follow_path(old, new);
        if is_moved {
            self.splices.retain(|(span, _)| !old.span.contains(&span.start) || span.is_empty());
            self.take_over(old, new);
        }
        is_respelt || is_moved
    }

    fn follow_member(&mut self, old: &Node, new: &Node) -> bool {
        if old.text == new.text {
            return true;
        }
        if let (Kind::Member, [object]) = (old.kind, &old.children[..]) {
            if self.own.are_fields(&old.text, &new.text)
                || self.imports.is_of_a_library(old)
                || self.ownership.is_used_beside(old, &new.text)
                || self.ownership.may_be_anothers(&old.text, &new.text)
            {
                return false;
            }
            if !self.own.binds(&object.text) && self.production.is_renamed_on(&object.text, &old.text, &new.text) {
                self.respell(old, &new.text);
                return true;
            }
        }
        self.follow_words(old, new, &[Sort::Item, Sort::Member])
    }

    fn follow_name(&mut self, old: &'a Node, new: &'a Node) -> bool {
        if self.own.binds(&old.text) {
            self.own.note_rename(old, new);
            return true;
        }
        if self.own.binds(&new.text) {
            return false;
        }
        if self.imports.follow_name(old, new) {
            self.take_over(old, new);
            return true;
        }
        let is_imported = self.imports.binds(&old.text);
        match self.old.source.language {
            // Fields are plain names too, in a Go literal and among a Rust macro's tokens.
            Language::Go => !is_imported && self.follow_words(old, new, &[Sort::Item, Sort::Member]),
            Language::Rust => self.follow_words(old, new, &[Sort::Item, Sort::Member]),
            Language::Python | Language::JavaScript => {
                let sees_production = self.old.is_inline || self.imports.binds("*");
                !is_imported && sees_production && self.follow_words(old, new, &[Sort::Item])
            }
        }
    }

    fn follow_text(&mut self, old: &'a Node, new: &'a Node, usage: Usage) {
        let source = self.old.source;
        let takes_over = match (old.kind, usage) {
            (_, Usage::Matcher) => false,
            (Kind::Name | Kind::Str, Usage::Key) => self.is_renamed_key(old, new),
            (Kind::Name | Kind::Str, Usage::Label) => self.production.explains_label(&old.text, &new.text),
            (Kind::Str, Usage::Target) => {
                self.imports.is_moved_path(&old.text, &new.text)
                    || self.production.is_renamed(&old.text, &new.text, Sort::ANY)
            }
            (Kind::Str, Usage::Parameters) => return self.parameter_lists.push((old, new)),
            (Kind::Str, Usage::QuotedKey) if self.may_be_spread(old) => {
                self.production.is_renamed(&old.text, &new.text, &[Sort::Parameter])
            }
            (Kind::Str, _) => {
                let is_dotted = source.language == Language::Python && old.text.find('.').is_some_and(|at| at > 0);
                text::quotes_renames(self.production, &old.text, &new.text)
                    || is_dotted && self.imports.is_moved_path(&old.text, &new.text)
            }
            (Kind::Function | Kind::Class | Kind::Parameter, _) => {
                return self.own.note_rename(old, new);
            }
            (Kind::Member | Kind::List | Kind::Map, _) => {
                self.follow_member(old, new);
                return;
            }
            (Kind::Pragma, _) if text::quotes_renames(self.production, &old.text, &new.text) => {
                return self.respell(old, &new.text);
            }
            _ => false,
        };
        if takes_over {
            self.take_over(old, new);
        }
    }

    fn is_renamed_key(&self, old: &Node, new: &Node) -> bool {
        // A JavaScript module is an object too, when it is mocked or taken apart.
        let sorts =
            if self.old.source.language == Language::JavaScript { Sort::ANY } else { &[Sort::Member, Sort::Parameter] };
        old.text != new.text
            && !self.ownership.may_be_anothers(&old.text, &new.text)
            && self.production.is_renamed(&old.text, &new.text, sorts)
    }

    /// Whether the key of a Python dictionary may end up as the keyword of an argument.
    fn may_be_spread(&self, key: &Node) -> bool {
        let mut assertions = self.old.source.tests().iter().flat_map(|test| &test.assertions);
        !assertions.any(|assertion| assertion.span.contains(&key.span.start))
            && self.old.in_test_of(key).flat_map(Node::arguments).any(|argument| argument.is(Kind::Unary, "**"))
    }

    fn follow_words(&mut self, old: &Node, new: &Node, sorts: &[Sort]) -> bool {
        let is_renamed = |word: &words::Substitution| self.production.is_renamed(word.old, word.new, sorts);
        let follows = words::substitutions(&old.text, &new.text).is_some_and(|words| words.iter().all(is_renamed));
        if follows && old.kind == Kind::Name {
            self.take_over(old, new);
        } else if follows {
            self.respell(old, &new.text);
        }
        follows
    }

    fn settle_own_names(&mut self) {
        let settled = self.own.settle(self.production);
        settled.iter().for_each(|(place, name)| self.respell(place, name));
        let is_settled = |word: &words::Substitution| {
            settled.iter().any(|(place, name)| place.text == word.old && *name == word.new)
        };
        for (old, new) in std::mem::take(&mut self.parameter_lists) {
            if words::substitutions(&old.text, &new.text).is_some_and(|words| words.iter().all(is_settled)) {
                self.take_over(old, new);
            }
        }
    }

    fn take_over(&mut self, old: &Node, new: &Node) {
        self.splices.push((old.span.clone(), self.new.source.slice(new).to_owned()));
    }

    /// Gives a node another text, word by word.
    fn respell(&mut self, node: &Node, text: &str) {
        let is_declaration = matches!(node.kind, Kind::Function | Kind::Class | Kind::Parameter);
        for word in words::substitutions(&node.text, text).unwrap_or_default() {
            let places = words::occurrences(&self.old.source.text, region_of_text(node), word.old);
            let places = places.take(if is_declaration { 1 } else { usize::MAX });
            self.splices.extend(places.map(|place| (place, word.new.to_owned())));
        }
    }
}

/// The bytes in which a node's own text is written.
fn region_of_text(node: &Node) -> Range<usize> {
    let Range { start, end } = node.span;
    match node.kind {
        Kind::Member => end.saturating_sub(node.text.len())..end,
        Kind::List | Kind::Map => start..node.children.first().map_or(end, |first| first.span.start),
        Kind::Pragma => node.children.last().map_or(start, |last| last.span.end)..end,
        _ => node.decorators().last().map_or(start, |last| last.span.end)..end,
    }
}
