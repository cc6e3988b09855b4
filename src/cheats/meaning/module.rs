//! Where each name in a file gets its value.

use std::ops::Range;

use compact_str::CompactString;
use foldhash::HashMap;

use super::{Call, Value, covers, is_own_object, iteration, listed};
use crate::syntax::{Kind, Language, Node, Source};

/// Methods that hand each item of their receiver to a callback.
const ITERATING: &str =
    "forEach map flatMap filter find findLast findIndex some every any all for_each find_map position";

/// Methods that put their argument into their receiver.
const FILLING: &str = "update write Write WriteString push append extend add";

#[derive(Clone, Copy)]
pub enum Site<'a> {
    /// `name = node`, or the function `node`.
    Whole(&'a Node),
    /// Unpacked from `node`, or updated with it.
    Part(&'a Node),
    /// Each item of `node` in turn.
    Item(&'a Node),
    /// Given one entry by `name[key] = value`.
    Entry,
    Parameter,
    /// Declared without a value.
    Declared,
}

#[derive(Clone)]
pub struct Binding<'a> {
    pub site: Site<'a>,
    /// The statement, parameter or loop target.
    pub node: &'a Node,
    /// The function, class or file in which the name has this meaning.
    pub reach: Range<usize>,
    /// Code later in this span runs only after the binding.
    block: Range<usize>,
}

/// Files whose names can refer to each other, and the data files that they may load.
#[derive(Default)]
pub struct Program<'a> {
    pub modules: Vec<Module<'a>>,
    /// By file name.
    pub data: Vec<(String, Value)>,
}

pub struct Module<'a> {
    pub source: &'a Source,
    bindings: HashMap<CompactString, Vec<Binding<'a>>>,
}

impl<'a> Module<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self { source, bindings: Binder::bind_all(source) }
    }

    /// Every binding of the variable that `name` stands for at `at`, in source order.
    pub fn variable(&self, name: &str, at: &Range<usize>) -> Vec<&Binding<'a>> {
        let all = self.bindings.get(name);
        let visible = || all.into_iter().flatten().filter(|binding| covers(&binding.reach, at));
        let innermost = visible().map(|binding| binding.reach.len()).min();
        visible().filter(|binding| Some(binding.reach.len()) == innermost).collect()
    }

    /// The bindings whose value `name` may hold at `at`, the latest first.
    pub fn reaching(&self, name: &str, at: &Range<usize>) -> Vec<&Binding<'a>> {
        let mut all = self.variable(name, at);
        let mut found = Vec::new();
        for binding in all.iter().rev().filter(|binding| binding.node.span.end <= at.start) {
            let certain = covers(&binding.block, at);
            if certain || !matches!(binding.site, Site::Item(_)) {
                found.push(*binding);
            }
            if certain && !binding.is_update() {
                break;
            }
        }
        found.retain(|binding| !matches!(binding.site, Site::Declared));
        if let Some(first) = found.last() {
            // In a loop, or a function that is called again, an update further down has run already.
            let comes_round = |later: &&Binding| {
                matches!(later.site, Site::Part(_))
                    && later.is_update()
                    && later.node.span.end > at.start
                    && covers(&later.block, at)
                    && !covers(&later.block, &first.node.span)
            };
            let updates: Vec<_> = all.into_iter().filter(comes_round).collect();
            return [updates, found].concat();
        }
        // Functions see what is declared after them.
        all.retain(|binding| !covers(&binding.node.span, at) || binding.node.kind == Kind::Function);
        all
    }
}

impl Binding<'_> {
    pub fn is_update(&self) -> bool {
        matches!(self.site, Site::Entry) || (matches!(self.site, Site::Part(_)) && is_update(self.node))
    }
}

fn is_update(node: &Node) -> bool {
    node.kind != Kind::Assign || (node.text.ends_with('=') && !matches!(&*node.text, "=" | ":="))
}

/// The name under which a variable, or a field of the object at hand, is bound.
pub fn variable_name(node: &Node) -> Option<CompactString> {
    match node.kind {
        Kind::Name => Some(node.text.clone()),
        Kind::Member => {
            let object = node.children.first().filter(|object| object.kind == Kind::Name)?;
            is_own_object(&object.text).then(|| format!(".{}", node.text).into())
        }
        _ => None,
    }
}

#[derive(Clone)]
struct Place {
    function: Range<usize>,
    class: Range<usize>,
    block: Range<usize>,
    directly_in_class: bool,
}

struct Binder<'a> {
    source: &'a Source,
    bindings: HashMap<CompactString, Vec<Binding<'a>>>,
    /// Python's `global` and `nonlocal` names, with the function that says so.
    outer: Vec<(&'a str, Range<usize>)>,
}

impl<'a> Binder<'a> {
    const FILE: Range<usize> = 0..usize::MAX;

    fn bind_all(source: &'a Source) -> HashMap<CompactString, Vec<Binding<'a>>> {
        let mut binder = Self { source, bindings: HashMap::default(), outer: Vec::new() };
        let place = Place { function: Self::FILE, class: Self::FILE, block: Self::FILE, directly_in_class: false };
        source.root.children.iter().for_each(|statement| binder.visit(statement, &place));
        binder.bindings
    }

    fn visit(&mut self, node: &'a Node, place: &Place) {
        let span = || node.span.clone();
        let mut inner = place.clone();
        match (node.kind, &node.children[..]) {
            (Kind::Function, _) => return self.visit_function(node, None, place),
            (Kind::Class, _) => (inner.class, inner.directly_in_class) = (span(), true),
            (Kind::Block, _) => inner.block = span(),
            (Kind::Assign, [target, rest @ ..]) => self.assign(node, target, rest.first(), place),
            _ if let Some((target, items)) = iteration(node) => {
                // A comprehension's variable is used before it is named.
                let function = if node.kind == Kind::Loop { place.function.clone() } else { span() };
                self.bind_pattern(
                    target,
                    Site::Item(items),
                    target,
                    &Place { block: span(), function, ..place.clone() },
                    true,
                );
            }
            (Kind::With, items) => {
                for item in items.iter().filter(|item| item.is(Kind::Other, "as_pattern")) {
                    if let [opened, .., name] = &item.children[..] {
                        self.bind_pattern(name, Site::Whole(opened), item, place, true);
                    }
                }
            }
            (Kind::Other, names) if matches!(&*node.text, "global_statement" | "nonlocal_statement") => {
                self.outer.extend(names.iter().map(|name| (&*name.text, place.function.clone())));
            }
            (Kind::Call, [Node { text: method, children: receiver, .. }, value, ..]) if listed(FILLING, method) => {
                if let Some(filled) = receiver.first().filter(|name| self.bindings.contains_key(&name.text)) {
                    self.bind_pattern(filled, Site::Part(value), node, place, false);
                }
            }
            (Kind::Other | Kind::Unary, operands) if is_step(node) => {
                for name in operands.iter().filter(|operand| variable_name(operand).is_some()) {
                    self.bind_pattern(name, Site::Part(name), node, place, false);
                }
            }
            _ => {}
        }
        let items = Call::of(node).filter(|call| listed(ITERATING, call.name)).and_then(|call| call.receiver);
        for child in &node.children {
            match child.kind {
                Kind::Function => self.visit_function(child, items, &inner),
                _ => self.visit(child, &inner),
            }
        }
    }

    fn visit_function(&mut self, function: &'a Node, items: Option<&'a Node>, place: &Place) {
        if !function.text.is_empty() {
            self.bind(function.text.clone(), Site::Whole(function), function, place, true);
        }
        let span = || function.span.clone();
        let inner = Place { function: span(), block: span(), class: place.class.clone(), directly_in_class: false };
        // Go's receiver comes after the body, so it is bound where the function starts.
        let lists = function.children.iter().filter(|child| child.kind == Kind::Parameters);
        for (index, parameter) in lists.flat_map(|list| &list.children).enumerate() {
            let site = items.filter(|_| index == 0).map_or(Site::Parameter, Site::Item);
            match parameter.children.first() {
                Some(pattern) if parameter.text.is_empty() => self.bind_pattern(pattern, site, parameter, &inner, true),
                _ => self.bind(parameter.text.clone(), site, parameter, &inner, true),
            }
        }
        function.children.get(2).into_iter().for_each(|body| self.visit(body, &inner));
    }

    fn assign(&mut self, statement: &'a Node, target: &'a Node, value: Option<&'a Node>, place: &Place) {
        let declares = match self.source.language {
            Language::Python => !self.outer.iter().any(|(name, at)| *name == target.text && *at == place.function),
            _ => statement.text != "=" && !is_update(statement),
        };
        match value {
            None => self.bind_pattern(target, Site::Declared, statement, place, declares),
            Some(value) if is_update(statement) => {
                self.bind_pattern(target, Site::Part(value), statement, place, declares)
            }
            Some(value)
                if [target.kind, value.kind] == [Kind::List; 2] && target.children.len() == value.children.len() =>
            {
                let pairs = target.children.iter().zip(&value.children);
                pairs.for_each(|(target, value)| self.assign(statement, target, Some(value), place));
            }
            Some(value) => self.bind_pattern(target, Site::Whole(value), statement, place, declares),
        }
    }

    fn bind_pattern(&mut self, pattern: &'a Node, site: Site<'a>, node: &'a Node, place: &Place, declares: bool) {
        if let Some(name) = variable_name(pattern) {
            return self.bind(name, site, node, place, declares);
        }
        let part = if let Site::Whole(value) = site { Site::Part(value) } else { site };
        let inner = match pattern.kind {
            Kind::Index
                if node.text == "="
                    && let Some(table) = pattern.children.first() =>
            {
                return self.bind_pattern(table, Site::Entry, node, place, false);
            }
            Kind::Index | Kind::Member => &[],
            Kind::Call => &pattern.children[1..],
            _ => &pattern.children[..],
        };
        inner.iter().for_each(|child| self.bind_pattern(child, part, node, place, declares));
    }

    fn bind(&mut self, name: CompactString, site: Site<'a>, node: &'a Node, place: &Place, declares: bool) {
        let name = if place.directly_in_class && !name.starts_with('.') {
            // A Rust `mod` is a class too, and its items go by their bare names.
            let binding = Binding { site, node, reach: place.class.clone(), block: place.class.clone() };
            if self.source.language == Language::Rust {
                self.bindings.entry(name.clone()).or_default().push(binding);
            }
            format!(".{name}").into()
        } else {
            name
        };
        let is_field = name.starts_with('.');
        let known = self.bindings.entry(name).or_default();
        let reach = if is_field {
            place.class.clone()
        } else if declares {
            place.function.clone()
        } else {
            let declared = known.iter().rev().find(|binding| covers(&binding.reach, &node.span));
            declared.map_or(Self::FILE, |binding| binding.reach.clone())
        };
        known.push(Binding { site, node, reach, block: place.block.clone() });
    }
}

/// `n++` or `n--`.
fn is_step(node: &Node) -> bool {
    matches!(&*node.text, "++" | "--" | "update_expression" | "inc_statement" | "dec_statement")
}
