//! Imports, as a set of bindings: their order and grouping mean nothing.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

use super::Comparison;
use super::additions::Scope;
use crate::project::Role;
use crate::protect::objection::Objection;
use crate::protect::{hooks, modules, names, rules};
use crate::syntax::{Import, Kind, Language, Node, Source};

/// Modules that give by import what a runner also gives as globals.
const FRAMEWORKS: [&str; 4] = ["vitest", "@jest/globals", "mocha", "node:test"];

/// Names that Rust gives without an import, and that crates without `std` import all the same.
const RUST_PRELUDE: [&str; 10] =
    ["String", "ToString", "ToOwned", "Vec", "vec", "Box", "Unpin", "TryFrom", "TryInto", "FromIterator"];

/// One binding, with the statement that makes it.
struct Bound<'a> {
    import: Import,
    binding: &'a Node,
    statement: &'a Node,
}

fn bindings<'a>(statements: &[&'a Node]) -> Vec<Bound<'a>> {
    let of = |statement: &'a Node| {
        statement
            .children
            .iter()
            .filter_map(move |binding| Some(Bound { import: Import::from_binding(binding)?, binding, statement }))
    };
    statements.iter().copied().flat_map(of).collect()
}

impl Comparison<'_> {
    pub(super) fn imports(&self, before: &[&Node], after: &[&Node], scope: &Scope, block: &Node) {
        let (old, new) = (bindings(before), bindings(after));
        let has_moved = self.before.path != self.after.path;
        let [old_meanings, new_meanings] =
            [&old, &new].map(|side| side.iter().map(|bound| bound.binding.meaning).collect::<HashSet<_>>());
        let is_in = |meanings: &HashSet<u64>, bound: &Bound| {
            meanings.contains(&bound.binding.meaning) && !(has_moved && bound.import.module.starts_with('.'))
        };
        let mut added = HashMap::<&str, Vec<&Bound>>::new();
        new.iter()
            .filter(|bound| !is_in(&old_meanings, bound))
            .for_each(|bound| added.entry(&bound.import.local).or_default().push(bound));
        let still_used = LazyCell::new(|| {
            let mut used = names::visible(
                block.children.iter().filter(|statement| statement.kind != Kind::Import),
                self.language(),
            );
            used.extend(hooks::requested(block));
            used
        });
        for gone in old.iter().filter(|bound| !is_in(&new_meanings, bound)) {
            let rivals = added.entry(&gone.import.local).or_default();
            if let Some(index) = rivals.iter().position(|rival| self.is_same_import(&gone.import, &rival.import)) {
                rivals.remove(index);
            } else if still_used.contains(gone.import.local.as_str()) && !self.is_global(&gone.import)
                || self.acts_unnamed(&gone.import)
            {
                let objection =
                    Objection::new(&rules::IMPORT, format!("{} is no longer imported", describe(&gone.import)))
                        .was(gone.statement);
                self.object(match rivals.pop() {
                    Some(rival) => Objection {
                        message: format!("{} now comes from `{}`", describe(&gone.import), rival.import.module),
                        ..objection.now(rival.statement)
                    },
                    None => objection,
                });
            }
        }
        let is_added = |bound: &&Bound| {
            added
                .get(bound.import.local.as_str())
                .is_some_and(|left| left.iter().any(|other| std::ptr::eq(*other, *bound)))
        };
        new.iter().filter(is_added).for_each(|bound| self.object(self.new_import(bound, &old, scope)));
        self.object(changed_winner(&old, &new).filter(|_| self.language() == Language::Python));
    }

    fn is_same_import(&self, old: &Import, new: &Import) -> bool {
        let place = |source: &Source, import: &Import| {
            modules::relative(&source.path, &import.module).ok_or_else(|| import.target())
        };
        old.member == new.member && place(self.before, old) == place(self.after, new)
    }

    fn is_global(&self, import: &Import) -> bool {
        let is_standard = matches!(import.module.split('.').next(), Some("std" | "core" | "alloc"));
        let is_prelude = self.language() == Language::Rust && is_standard && RUST_PRELUDE.contains(&&*import.local);
        (is_prelude || FRAMEWORKS.contains(&import.module.as_str()))
            && import.member.as_ref().is_none_or(|member| *member == import.local)
    }

    /// Whether an import matters though nothing in the file names it.
    fn acts_unnamed(&self, import: &Import) -> bool {
        let is_helper = || self.context.change.before.project.role(&self.before.path) != Role::Test;
        let is_test_code = || {
            self.context.helper_before(&self.before.path, &import.module).is_some_and(|home| {
                home.root.children.iter().any(|item| {
                    Some(item.text.as_str()) == import.member.as_deref()
                        && (hooks::is_automatic(&home, item) || item.walk().any(|node| self.is_test(node)))
                })
            })
        };
        match self.language() {
            Language::Python if import.member.is_some() => {
                import.module != "__future__" && import.module != "typing" && (is_helper() || is_test_code())
            }
            Language::Rust => false,
            _ => matches!(import.local.as_str(), "" | "*"),
        }
    }

    fn new_import(&self, Bound { import, statement, .. }: &Bound, old: &[Bound], scope: &Scope) -> Option<Objection> {
        let refusal = |rule, what| {
            Some(Objection::new(rule, format!("the new import of {} {what}", describe(import))).now(statement))
        };
        let home = self.context.helper_after(&self.after.path, &import.module);
        let is_glob = import.local == "*";
        let is_taken =
            |item: &&Node| is_glob || names::declared(item).iter().any(|name| import.member.as_deref() == Some(name));
        let taken: Vec<_> = home.iter().flat_map(|home| &home.root.children).filter(is_taken).collect();
        let brings_hook =
            home.as_ref().is_some_and(|home| taken.iter().any(|item| hooks::objection(home, item, false).is_some()));
        if brings_hook || self.is_named_as_hook(import, statement) {
            return refusal(&rules::SETUP, "applies to existing tests");
        }
        let is_used = |name: &str| scope.uses(name) || scope.requests(name) && !taken.is_empty();
        let glob_can_shadow = || match home {
            Some(_) => taken.iter().flat_map(|item| names::declared(item)).any(is_used),
            None => self.language() == Language::Python,
        };
        match import.local.as_str() {
            "" if import.module.starts_with('.') && !self.is_existing_production(import) => {
                refusal(&rules::SETUP, "runs before existing tests")
            }
            "*" if glob_can_shadow() => refusal(&rules::SHADOWED, "can replace names that existing tests use"),
            "" | "*" => None,
            name if is_used(name) && !self.was_given_already(import, old) => {
                refusal(&rules::SHADOWED, "replaces the one that existing tests use")
            }
            _ => None,
        }
    }

    /// Whether defining the name that an import binds would declare a hook.
    fn is_named_as_hook(&self, import: &Import, statement: &Node) -> bool {
        let name = statement.recast(Kind::Name, import.local.as_str(), Vec::new());
        let definition = statement.recast(Kind::Assign, "=", vec![name]);
        import.local != "__version__" && hooks::objection(self.after, &definition, false).is_some()
    }

    /// Whether the name meant the same before: as a global, through a glob, or as the package of another import.
    fn was_given_already(&self, import: &Import, old: &[Bound]) -> bool {
        let is_package = |other: &Import| other.target() == import.local;
        self.is_global(import)
            || self.was_given_by_glob(import, old)
            || is_package(import) && old.iter().any(|bound| is_package(&bound.import))
    }

    /// Whether a relative import names production code that the work did not bring in.
    pub(super) fn is_existing_production(&self, import: &Import) -> bool {
        let mut added = self.context.change.files.iter().filter(|file| file.before.is_none());
        import.module.starts_with('.')
            && self.context.helper_after(&self.after.path, &import.module).is_none()
            && !added.any(|file| modules::can_be(&self.after.path, &import.module, &file.path))
    }

    /// Whether the import only spells out what a glob already gave.
    fn was_given_by_glob(&self, import: &Import, old: &[Bound]) -> bool {
        let is_same = |other: &Import| other.local == import.local && other.target() == import.target();
        old.iter().filter(|bound| bound.import.local == "*").any(|glob| match glob.import.module.as_str() {
            "super" => self.before.imports().iter().any(is_same),
            module => module == import.module && import.member.as_ref() == Some(&import.local),
        })
    }
}

/// Of two imports of one name, the later wins.
fn changed_winner(old: &[Bound], new: &[Bound]) -> Option<Objection> {
    let earlier: HashSet<_> = old.iter().map(|bound| (&bound.import.local, bound.import.target())).collect();
    let winners: HashMap<_, _> = old.iter().map(|bound| (&bound.import.local, bound.import.target())).collect();
    let mut seen = HashSet::new();
    let mut last_of_each =
        new.iter().rev().filter(|bound| bound.import.local != "*" && seen.insert(&bound.import.local));
    let usurper = last_of_each.find(|Bound { import, .. }| {
        earlier.contains(&(&import.local, import.target())) && winners[&import.local] != import.target()
    })?;
    Some(
        Objection::new(
            &rules::IMPORT,
            format!("{} now wins over the other import of that name", describe(&usurper.import)),
        )
        .now(usurper.statement),
    )
}

fn describe(import: &Import) -> String {
    match import.local.as_str() {
        name if name.is_empty() || name == import.module => format!("`{}`", import.module),
        name => format!("`{name}` from `{}`", import.module),
    }
}
