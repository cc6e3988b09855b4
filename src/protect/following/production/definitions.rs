//! The names that a production file gives a meaning.

use std::collections::HashSet;
use std::ops::Range;
use std::path::PathBuf;

use super::forwarding;
use crate::protect::{modules, names};
use crate::syntax::{Import, Kind, Language, Node, Source};

/// Declarations within a type that the neutral model has no kind for. Their first name is what they declare.
const MEMBER_DECLARATIONS: [&str; 9] = [
    "field_declaration",
    "method_elem",
    "enum_variant",
    "function_signature_item",
    "associated_type",
    "property_signature",
    "method_signature",
    "abstract_method_signature",
    "enum_assignment",
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sort {
    /// What a module holds.
    Item,
    /// A method, field, variant or key.
    Member,
    /// One that a caller can name, as in Python.
    Parameter,
    /// What a module only takes from another, under the same name.
    Import,
}

impl Sort {
    pub const ANY: &[Self] = &[Self::Item, Self::Member, Self::Parameter];
}

#[derive(Clone)]
pub struct Definition {
    pub name: String,
    pub sort: Sort,
    pub file: PathBuf,
    /// The module, type or function that it belongs to.
    pub owner: String,
    /// Whether it is a function or a type, rather than a value.
    pub is_code: bool,
    /// The name that it only hands on to, as a deprecated alias does.
    pub forwards_to: Option<String>,
}

impl Definition {
    pub fn place(&self) -> (Sort, &str) {
        (self.sort, &self.owner)
    }

    pub fn is_alias_of(&self, name: &str) -> bool {
        self.forwards_to.as_deref() == Some(name)
    }
}

pub fn of(source: &Source) -> Vec<Definition> {
    let mut gatherer = Gatherer { source, tests: source.test_spans().into_iter().collect(), found: Vec::new() };
    let module = modules::import_path(&source.path);
    gatherer.visit(&source.root, Around { owner: &module.to_string_lossy(), declares: Some(Sort::Item) });
    gatherer.found
}

#[derive(Clone, Copy)]
struct Around<'a> {
    owner: &'a str,
    /// What a declaration here makes. `None` where it is local.
    declares: Option<Sort>,
}

struct Gatherer<'a> {
    source: &'a Source,
    tests: HashSet<Range<usize>>,
    found: Vec<Definition>,
}

impl Gatherer<'_> {
    fn visit(&mut self, node: &Node, around: Around) {
        if node.kind != Kind::Block && self.tests.contains(&node.span) {
            return;
        }
        let node = names::bare(node);
        let receiver_type = node.receiver().and_then(|receiver| receiver.walk().find(|part| part.kind == Kind::Name));
        let around = receiver_type.map_or(around, |name| Around { owner: &name.text, declares: Some(Sort::Member) });
        self.note(node, around);

        let declared = around.declares.and(names::declared(node).first().copied());
        let inside = match (node.kind, declared) {
            (Kind::Import, _) => return,
            (Kind::Class, Some(name)) if node.has_word("mod") => Around { owner: name, declares: Some(Sort::Item) },
            (Kind::Class, Some(name)) => Around { owner: name, declares: Some(Sort::Member) },
            // What a method gives to `self` belongs to the class.
            (_, Some(_)) if around.declares == Some(Sort::Member) => Around { declares: None, ..around },
            (_, Some(name)) => Around { owner: name, declares: None },
            (Kind::Function | Kind::Class, None) => Around { declares: None, ..around },
            _ => around,
        };
        node.children.iter().for_each(|child| self.visit(child, inside));
    }

    /// Adds what `node` itself defines.
    fn note(&mut self, node: &Node, around: Around) {
        let (source, owner) = (self.source, around.owner);
        let is_name = |part: &&Node| matches!(part.kind, Kind::Name | Kind::Str);
        match (node.kind, node.text.as_str(), &node.children[..]) {
            (Kind::Import, ..) if around.declares.is_some() => {
                for Import { local, member, .. } in Import::bound_by(node) {
                    self.add_import(&local, member.as_deref(), owner);
                }
            }
            (Kind::Other, "export_specifier", [first, ..]) => {
                self.add_import(&node.children.last().unwrap_or(first).text, Some(&first.text), owner);
            }
            (Kind::Other, "package_clause", [.., name]) => self.add(&name.text, Sort::Item, owner, node),
            (Kind::Other, "enum_body", variants) => {
                variants.iter().filter(is_name).for_each(|name| self.add(&name.text, Sort::Member, owner, name));
            }
            (Kind::Other, kind, parts) if MEMBER_DECLARATIONS.contains(&kind) => {
                parts.iter().find(is_name).inspect(|name| self.add(&name.text, Sort::Member, owner, node));
            }
            (Kind::Pair, _, [key, _]) if source.language == Language::JavaScript && source.slice(key) == key.text => {
                self.add(&key.text, Sort::Member, owner, node);
            }
            (Kind::Assign, _, [target, ..]) if target.kind == Kind::Member => {
                let sort = if target.children[0].text == "exports" { Sort::Item } else { Sort::Member };
                self.add(&target.text, sort, owner, node);
            }
            (Kind::Import, ..) => {}
            (Kind::Class, ..) if node.has_word("impl") => {}
            _ => {
                let Some(sort) = around.declares else { return };
                names::declared(node).into_iter().for_each(|name| self.add(name, sort, owner, node));
                if node.kind == Kind::Function && source.language == Language::Python {
                    self.add_parameters(node, &format!("{owner}.{}", node.text));
                } else if node.is(Kind::Function, "constructor") {
                    self.add_parameter_properties(node, owner);
                }
            }
        }
    }

    fn add(&mut self, name: &str, sort: Sort, owner: &str, node: &Node) {
        let is_type = node.kind == Kind::Other && !names::declared(node).is_empty();
        self.found.push(Definition {
            is_code: is_type || node.kind == Kind::Class || names::function(node).is_some(),
            forwards_to: forwarding::target(self.source, node, owner).map(str::to_owned),
            ..self.plain(name, sort, owner)
        });
    }

    fn add_import(&mut self, local: &str, member: Option<&str>, owner: &str) {
        let original = member.filter(|member| *member != local);
        let sort = if original.is_some() { Sort::Item } else { Sort::Import };
        self.found.push(Definition { forwards_to: original.map(str::to_owned), ..self.plain(local, sort, owner) });
    }

    fn add_parameters(&mut self, function: &Node, owner: &str) {
        for parameter in &function.children[1].children {
            let forwards_to = forwarding::parameter_target(function, &parameter.text).map(str::to_owned);
            self.found.push(Definition { forwards_to, ..self.plain(&parameter.text, Sort::Parameter, owner) });
        }
    }

    /// TypeScript makes a field of a constructor's parameter that has a modifier.
    fn add_parameter_properties(&mut self, constructor: &Node, owner: &str) {
        for parameter in &constructor.children[1].children {
            let mut words = self.source.slice(parameter).split_whitespace();
            if words.any(|word| matches!(word, "public" | "private" | "protected" | "readonly")) {
                self.found.push(self.plain(&parameter.text, Sort::Member, owner));
            }
        }
    }

    fn plain(&self, name: &str, sort: Sort, owner: &str) -> Definition {
        let (name, owner, file) = (name.to_owned(), owner.to_owned(), self.source.path.clone());
        Definition { name, sort, file, owner, is_code: false, forwards_to: None }
    }
}
