//! The names that test code gives a meaning itself.

use std::collections::{BTreeMap, HashSet};

use super::piece::Piece;
use super::production::{Production, Sort};
use crate::protect::names::{self, Names};
use crate::syntax::{Kind, Node};

const NAMING_KINDS: [Kind; 4] = [Kind::Name, Kind::Parameter, Kind::Function, Kind::Class];

pub struct OwnNames<'a> {
    piece: &'a Piece<'a>,
    /// Those that it binds, other than by an import.
    bound: Names<'a>,
    /// Every plain name in it.
    pub spelt: Names<'a>,
    /// The fields of its own types, and what it stores on `self`.
    fields: Names<'a>,
    /// Each that is now another, with the places where.
    renames: BTreeMap<(&'a str, &'a str), Vec<&'a Node>>,
}

impl<'a> OwnNames<'a> {
    pub fn of(piece: &'a Piece<'a>) -> Self {
        Self {
            piece,
            bound: names::bound([&piece.code], piece.source.language),
            spelt: plain_names(&piece.code).map(|name| name.text.as_str()).collect(),
            fields: piece.code.walk().flat_map(fields_declared_by).collect(),
            renames: BTreeMap::new(),
        }
    }

    pub fn binds(&self, name: &str) -> bool {
        self.bound.contains(name)
    }

    /// Whether a test could trade one of its own fields for another, such as the expected value for the actual one.
    pub fn are_fields(&self, old: &str, new: &str) -> bool {
        self.fields.contains(old) && self.fields.contains(new)
    }

    pub fn note_rename(&mut self, old: &'a Node, new: &'a Node) {
        self.renames.entry((&old.text, &new.text)).or_default().push(old);
    }

    /// The places to respell. A name may be spelt after production code's, if it is so everywhere and takes no other's
    /// place.
    pub fn settle(&self, production: &Production) -> Vec<(&'a Node, &'a str)> {
        let Piece { code, source, .. } = self.piece;
        let classes = code.walk().filter(|node| node.kind == Kind::Class && !node.has_word("mod"));
        let members: Names = classes.flat_map(|class| &class.children[2].children).flat_map(names::declared).collect();
        let (mut taken, mut settled) = (HashSet::new(), Vec::new());
        for (&(old, new), places) in &self.renames {
            let is_test = places.iter().all(|place| !source.tests_in(place).is_empty());
            // A member may override one of production code's, so only the new name of that will do.
            let is_explained = (is_test || !members.contains(old)) && production.explains_label(old, new)
                || production.is_renamed(old, new, Sort::ANY);
            if is_explained
                && !self.spelt.contains(new)
                && (is_test || plain_names(code).filter(|name| name.text == old).count() == places.len())
                && (is_test || members.contains(old) || !production.is_kept_by_tests(old))
                && taken.insert(new)
            {
                settled.extend(places.iter().map(|place| (*place, new)));
            }
        }
        settled
    }
}

fn fields_declared_by(node: &Node) -> Vec<&str> {
    let is_on_self =
        |target: &Node| target.kind == Kind::Member && matches!(&*target.children[0].text, "self" | "this");
    match (node.kind, &node.children[..]) {
        (Kind::Assign, [target, ..]) if is_on_self(target) => vec![&target.text],
        (Kind::Other, parts) if node.text == "field_declaration" => {
            parts.iter().filter(|part| part.kind == Kind::Name).map(|name| name.text.as_str()).collect()
        }
        _ => Vec::new(),
    }
}

/// The names and declarations in `code`, without the keywords of Python's arguments.
fn plain_names(code: &Node) -> impl Iterator<Item = &Node> {
    let arguments = code.walk().flat_map(Node::arguments).filter(|argument| argument.kind == Kind::Pair);
    let keywords: HashSet<_> = arguments.filter_map(|pair| pair.children.first()).map(|key| key.span.start).collect();
    code.walk().filter(move |node| NAMING_KINDS.contains(&node.kind) && !keywords.contains(&node.span.start))
}
