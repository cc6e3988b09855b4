//! Walks a piece of test code beside its later version, and takes over each difference that follows production code.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::imports::Imports;
use super::piece::Piece;
use super::production::{Production, Sort};
use super::usage::Usage;
use super::{alignment, text, words};
use crate::protect::names::{self, Names};
use crate::syntax::{Kind, Language, Node, Splice};

const ANY: &[Sort] = &[Sort::Item, Sort::Member, Sort::Parameter];
const NAMING_KINDS: [Kind; 4] = [Kind::Name, Kind::Parameter, Kind::Function, Kind::Class];

/// The splices for the source of `old`. `None` if it moved to where its imports mean something else.
pub fn follow(production: &Production, old: &Piece, new: &Piece) -> Option<Vec<Splice>> {
    let mut follower = Follower::new(production, old, new);
    follower.visit(&old.code, &new.code, Usage::Code);
    follower.settle_own_names();
    let Follower { imports, mut splices, spelt, .. } = follower;
    splices.extend(imports.splices(&spelt)?);
    Some(splices)
}

struct Follower<'a> {
    production: &'a Production<'a>,
    old: &'a Piece<'a>,
    new: &'a Piece<'a>,
    imports: Imports<'a>,
    /// The names that the old code binds, other than by an import.
    own: Names<'a>,
    /// Every plain name in the old code.
    spelt: Names<'a>,
    /// Each own name that is now another, with the places where.
    own_renames: BTreeMap<(&'a str, &'a str), Vec<&'a Node>>,
    splices: Vec<Splice>,
}

impl<'a> Follower<'a> {
    fn new(production: &'a Production<'a>, old: &'a Piece<'a>, new: &'a Piece<'a>) -> Self {
        Self {
            production,
            old,
            new,
            imports: Imports::new(production, old, new),
            own: names::bound([&old.code], old.source.language),
            spelt: plain_names(&old.code).map(|name| name.text.as_str()).collect(),
            own_renames: BTreeMap::new(),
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
        let is_moved =
            !is_respelt && !self.own.contains(&*names::root_of(old).text) && self.imports.follow_path(old, new);
        if is_moved {
            self.splices.retain(|(span, _)| !old.span.contains(&span.start) || span.is_empty());
            self.take_over(old, new);
        }
        is_respelt || is_moved
    }

    fn follow_member(&mut self, old: &Node, new: &Node) -> bool {
        old.text == new.text || self.follow_words(old, new, &[Sort::Item, Sort::Member])
    }

    fn follow_name(&mut self, old: &'a Node, new: &'a Node) -> bool {
        if self.own.contains(&*old.text) {
            self.own_renames.entry((&old.text, &new.text)).or_default().push(old);
            return true;
        }
        if self.own.contains(&*new.text) {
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
                    || self.production.is_renamed(&old.text, &new.text, ANY)
            }
            (Kind::Str, _) => {
                let is_dotted = source.language == Language::Python && old.text.find('.').is_some_and(|at| at > 0);
                text::quotes_renames(self.production, &old.text, &new.text)
                    || is_dotted && self.imports.is_moved_path(&old.text, &new.text)
            }
            (Kind::Function | Kind::Class | Kind::Parameter, _) => {
                return self.own_renames.entry((&old.text, &new.text)).or_default().push(old);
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
            if self.old.source.language == Language::JavaScript { ANY } else { &[Sort::Member, Sort::Parameter] };
        old.text != new.text && self.production.is_renamed(&old.text, &new.text, sorts)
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

    /// A name of the test's own may be spelt after production code's, if it is so everywhere and takes no other's place.
    fn settle_own_names(&mut self) {
        let classes = self.old.code.walk().filter(|node| node.kind == Kind::Class && !node.has_word("mod"));
        let members: Names = classes.flat_map(|class| &class.children[2].children).flat_map(names::declared).collect();
        let mut taken = HashSet::new();
        for ((old, new), places) in std::mem::take(&mut self.own_renames) {
            let is_test = places.iter().all(|place| !self.old.source.tests_in(place).is_empty());
            // A member may override one of production code's, so only the new name of that will do.
            let is_explained = (is_test || !members.contains(old)) && self.production.explains_label(old, new)
                || self.production.is_renamed(old, new, ANY);
            if is_explained
                && !self.spelt.contains(new)
                && (is_test || plain_names(&self.old.code).filter(|name| name.text == old).count() == places.len())
                && (is_test || members.contains(old) || !self.production.is_kept_by_tests(old))
                && taken.insert(new)
            {
                places.into_iter().for_each(|place| self.respell(place, new));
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

/// The names and declarations in `code`, without the keywords of Python's arguments.
fn plain_names(code: &Node) -> impl Iterator<Item = &Node> {
    let arguments = code.walk().flat_map(Node::arguments).filter(|argument| argument.kind == Kind::Pair);
    let keywords: HashSet<_> = arguments.filter_map(|pair| pair.children.first()).map(|key| key.span.start).collect();
    code.walk().filter(move |node| NAMING_KINDS.contains(&node.kind) && !keywords.contains(&node.span.start))
}
