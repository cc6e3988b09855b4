//! The imports of a piece of test code, rewritten to where their names are now.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::piece::Piece;
use super::production::{Production, Reference};
use crate::protect::names::{self, Names};
use crate::syntax::{Import, Kind, Language, Node, Source, Splice, import_statement};

pub struct Imports<'a> {
    production: &'a Production<'a>,
    old: Bindings<'a>,
    new: Bindings<'a>,
    /// For each old binding, the new ones that code which used it now uses. Both are indexes.
    successors: BTreeMap<usize, BTreeSet<usize>>,
}

struct Bindings<'a> {
    source: &'a Source,
    all: Vec<Binding<'a>>,
}

struct Binding<'a> {
    import: Import,
    node: &'a Node,
    statement: &'a Node,
}

/// A dotted name with its root spelt out.
struct Resolved {
    path: String,
    binding: Option<usize>,
}

impl<'a> Imports<'a> {
    pub fn new(production: &'a Production<'a>, old: &'a Piece, new: &'a Piece) -> Self {
        Self { production, old: Bindings::of(old), new: Bindings::of(new), successors: BTreeMap::new() }
    }

    pub fn binds(&self, name: &str) -> bool {
        self.old.all.iter().any(|binding| binding.import.local == name)
    }

    /// Whether a member is reached from nothing but a library's module, as `math.floor` is.
    pub fn is_of_a_library(&self, member: &Node) -> bool {
        let root = member.dotted().and_then(|_| self.old.behind(names::root_of(member)));
        let root = root.map(|index| self.old.reference(index));
        root.is_some_and(|root| root.member.is_none() && !self.production.may_be_own(root, &member.text))
    }

    /// Whether `new` is imported as what `old` was. Both are plain names.
    pub fn follow_name(&mut self, old: &Node, new: &Node) -> bool {
        let (Some(then), Some(now)) = (self.old.behind(old), self.new.behind(new)) else { return false };
        let follows = self.leads_to(then, now);
        if follows {
            self.successors.entry(then).or_default().insert(now);
        }
        follows
    }

    /// Whether `new` reaches through its modules what `old` did through others, as `money.total` and `cart.total`.
    pub fn follow_path(&mut self, old: &Node, new: &Node) -> bool {
        let (Some(then), Some(now)) = (self.old.resolve(old), self.new.resolve(new)) else { return false };
        let follows = self.is_moved_path(&then.path, &now.path);
        let beside = then.binding.or((!self.old.all.is_empty()).then_some(0));
        if let (true, Some(beside), Some(now)) = (follows, beside, now.binding) {
            self.successors.entry(beside).or_default().insert(now);
        }
        follows
    }

    /// Whether a module's path, with any names after it, follows production code.
    pub fn is_moved_path(&self, old: &str, new: &str) -> bool {
        let leads_to = |[module, new_module]: [&str; 2], [member, new_member]: [Option<&str>; 2]| {
            self.production.leads_to(
                Reference { from: &self.old.source.path, module, member },
                Reference { from: &self.new.source.path, module: new_module, member: new_member },
            )
        };
        let (mut old, mut new) = (old, new);
        if leads_to([old, new], [None, None]) {
            return true;
        }
        while let (Some((then, old_name)), Some((now, new_name))) = (old.rsplit_once('.'), new.rsplit_once('.')) {
            if leads_to([then, now], [Some(old_name), Some(new_name)]) {
                return true;
            }
            let module = Reference { from: &self.old.source.path, module: then, member: None };
            if old_name != new_name && !self.production.is_renamed_in(module, old_name, new_name) {
                break;
            }
            (old, new) = (then, now);
        }
        false
    }

    /// The statements to write again. `None` if the file moved, and a relative import now means something else.
    pub fn splices(mut self, spelt: &Names) -> Option<Vec<Splice>> {
        let kept: HashSet<_> = self.new.all.iter().map(|binding| binding.node.meaning).collect();
        let has_moved = self.old.source.path != self.new.source.path;
        for (then, Binding { import, node, .. }) in self.old.all.iter().enumerate() {
            let is_kept = kept.contains(&node.meaning);
            if is_kept && !(has_moved && import.module.starts_with('.')) {
                continue;
            }
            let candidates = || self.new.all.iter().map(|binding| binding.import.local.as_str()).enumerate();
            let namesakes = candidates().filter(|(_, local)| *local == import.local);
            let strangers = candidates().filter(|(_, local)| !spelt.contains(local) && !self.binds(local));
            match namesakes.chain(strangers).find(|(now, _)| self.leads_to(then, *now)) {
                Some((now, _)) => drop(self.successors.entry(then).or_default().insert(now)),
                None if is_kept => return None,
                None => {}
            }
        }
        self.follow_out_of_globs(spelt);
        Some(self.rewritten(&kept))
    }

    /// A name that a glob gave needs an import of its own once it has moved.
    fn follow_out_of_globs(&mut self, spelt: &Names) {
        let globs = self.old.all.iter().enumerate().filter(|(_, binding)| binding.import.local == "*");
        for (glob, _) in globs {
            for (now, Binding { import, .. }) in self.new.all.iter().enumerate() {
                let given = Reference { member: Some(&import.local), ..self.old.reference(glob) };
                if spelt.contains(&*import.local)
                    && !self.binds(&import.local)
                    && self.production.leads_to(given, self.new.reference(now))
                {
                    self.successors.entry(glob).or_default().insert(now);
                }
            }
        }
    }

    fn rewritten(&self, kept: &HashSet<u64>) -> Vec<Splice> {
        let old_meanings: HashSet<_> = self.old.all.iter().map(|binding| binding.node.meaning).collect();
        let numbered: Vec<_> = self.old.all.iter().enumerate().collect();
        let mut written = HashSet::new();
        let mut splices = Vec::new();
        for group in numbered.chunk_by(|(_, a), (_, b)| std::ptr::eq(a.statement, b.statement)) {
            let statement = group[0].1.statement;
            if !self.old.is_top_level(statement) {
                written.clear();
            }
            let mut bindings = Vec::new();
            for (index, binding) in group {
                let successors = self.successors.get(index);
                if successors.is_none() || kept.contains(&binding.node.meaning) {
                    bindings.push((self.old.source, binding.node));
                }
                let nodes = successors.into_iter().flatten().map(|now| self.new.all[*now].node);
                let fresh = nodes.filter(|node| !old_meanings.contains(&node.meaning) && written.insert(node.meaning));
                bindings.extend(fresh.map(|node| (self.new.source, node)));
            }
            if !bindings.iter().map(|(_, node)| node.meaning).eq(statement.children.iter().map(|node| node.meaning)) {
                splices.push((statement.span.clone(), import_statement(self.old.source, statement, &bindings)));
            }
        }
        splices
    }

    fn leads_to(&self, then: usize, now: usize) -> bool {
        self.production.leads_to(self.old.reference(then), self.new.reference(now))
    }
}

impl<'a> Bindings<'a> {
    fn of(piece: &'a Piece) -> Self {
        let bindings = |statement: &'a Node| {
            let binding = move |node| Some(Binding { import: Import::from_binding(node)?, node, statement });
            statement.children.iter().filter_map(binding)
        };
        let statements = piece.code.walk().filter(|node| node.kind == Kind::Import);
        Self { source: piece.source, all: statements.flat_map(bindings).collect() }
    }

    fn reference(&self, index: usize) -> Reference<'_> {
        Reference::of(&self.source.path, &self.all[index].import)
    }

    fn is_top_level(&self, statement: &Node) -> bool {
        self.source.root.children.iter().any(|item| item.span == statement.span)
    }

    /// The binding of a name: the last before it, or else the first.
    fn behind(&self, name: &Node) -> Option<usize> {
        let is_namesake = |binding: &Binding| binding.import.local == name.text;
        let earlier = self.all.iter().rposition(|it| is_namesake(it) && it.statement.span.start < name.span.start);
        earlier.or_else(|| self.all.iter().position(is_namesake))
    }

    fn resolve(&self, chain: &Node) -> Option<Resolved> {
        let (root, path) = (names::root_of(chain), chain.dotted()?);
        // `import shop.cart` binds `shop`, and so may the import beside it.
        let is_spelt_out =
            |it: &Binding| it.import.local == root.text && path.starts_with(&format!("{}.", it.import.module));
        let binding = self.all.iter().rposition(is_spelt_out).or_else(|| self.behind(root));
        let path = match (binding, self.source.language) {
            (Some(index), _) => self.all[index].import.target() + &path[root.text.len()..],
            (None, Language::Rust) => path,
            (None, Language::Go) if chain.kind == Kind::Name => format!("./.{path}"),
            (None, _) => return None,
        };
        Some(Resolved { path, binding })
    }
}
