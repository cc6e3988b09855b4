//! A rename that splits a definition: the tests go to one new name, and its callers to another.

use std::collections::{HashMap, HashSet};

use super::definitions::Sort;
use super::{Production, Side, changed};
use crate::protect::names;
use crate::syntax::{Kind, Node, Source};

/// For the name of each function in production code, the names and members that it uses.
pub type Uses = HashMap<String, HashSet<String>>;

impl Production<'_> {
    /// Whether a function that used `old` now has, in its stead, a new definition that does not lead to `new`.
    pub(super) fn went_elsewhere(&self, old: &str, new: &str) -> bool {
        let [before, after] = self.uses.get_or_init(|| {
            let (then, now): (Vec<_>, Vec<_>) =
                changed(self.change).map(|file| (file.source_before(), file.source_after())).unzip();
            [then, now].map(|sources| uses(sources.into_iter().flatten().map(|source| &**source)))
        });
        let leads_to_new = |name: &String| {
            after.get(name).is_some_and(|used| used.contains(new))
                || self.after.named(name).iter().any(|definition| definition.is_alias_of(new))
                || self.after.named(new).iter().any(|definition| definition.is_alias_of(name))
        };
        let has_forked = |then: &HashSet<String>, now: &HashSet<String>| {
            let lost = then.difference(now).filter(|name| self.before.defines(name) && !self.after.defines(name));
            let gained = now.difference(then).filter(|name| self.after.defines(name) && !self.before.defines(name));
            let gained: Vec<_> = gained.collect();
            // Other renames account for as many new names as they take away.
            gained.len() > lost.filter(|name| *name != old).count() && !gained.into_iter().any(leads_to_new)
        };
        let users = before.iter().filter(|(user, used)| *user != old && used.contains(old));
        let mut users = users.filter_map(|(user, then)| Some((then, after.get(user)?)));
        users.any(|(then, now)| !now.contains(old) && !now.contains(new) && has_forked(then, now))
    }
}

impl Side {
    fn defines(&self, name: &str) -> bool {
        self.named(name).iter().any(|definition| matches!(definition.sort, Sort::Item | Sort::Member))
    }
}

fn uses<'s>(sources: impl Iterator<Item = &'s Source>) -> Uses {
    let mut uses = Uses::new();
    for source in sources {
        let tests: HashSet<_> = source.test_spans().into_iter().collect();
        let is_test = |node: &Node| node.kind != Kind::Block && tests.contains(&node.span);
        let code = names::walk_outside(&source.root, is_test).filter(|node| !is_test(node));
        for (name, function) in code.filter_map(names::function).filter(|(name, _)| !name.is_empty()) {
            let outer = &names::visible([function], source.language) | &names::texts(function, &[Kind::Member]);
            uses.entry(name.to_owned()).or_default().extend(outer.into_iter().map(str::to_owned));
        }
    }
    uses
}
