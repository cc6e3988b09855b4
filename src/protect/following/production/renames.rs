//! Whether one name has taken the place of another.

use std::collections::HashSet;

use super::Production;
use super::definitions::{Definition, Sort};

type Places = HashSet<(Sort, String)>;

impl Production<'_> {
    /// Whether a test that used `old`, as one of these sorts of name, has no other way to test it than by `new`.
    pub fn is_renamed(&self, old: &str, new: &str, sorts: &[Sort]) -> bool {
        let is_package = self.packages.iter().any(|(then, now)| then == old && now == new);
        let is_module = sorts.contains(&Sort::Item) && (is_package || self.is_renamed_module(old, new));
        (is_module || self.is_redefined(old, new, &|it| sorts.contains(&it.sort))) && self.is_one_to_one(old, new)
    }

    /// Whether the type `owner` has `new` for `old`, whatever other types have.
    pub fn is_renamed_on(&self, owner: &str, old: &str, new: &str) -> bool {
        self.is_redefined(old, new, &|it| it.place() == (Sort::Member, owner))
    }

    pub fn is_renamed_module(&self, old: &str, new: &str) -> bool {
        self.before.own_modules.contains(old) && self.after.own_modules.contains(new)
    }

    /// Whether `name` was that of a function, type or module, which messages tend to quote.
    pub fn was_code(&self, name: &str) -> bool {
        self.before.own_modules.contains(name) || self.before.named(name).iter().any(|definition| definition.is_code)
    }

    /// The types and modules that had `name`.
    pub fn owners(&self, name: &str) -> Vec<String> {
        let earlier = self.before.named(name).iter().cloned().chain(self.unchanged_production(name));
        earlier.map(|definition| definition.owner).collect()
    }

    /// `is_meant` picks the definitions that the test can mean.
    fn is_redefined(&self, old: &str, new: &str, is_meant: &dyn Fn(&Definition) -> bool) -> bool {
        let places = |definitions: &'_ [Definition]| -> Places {
            let is_own = |it: &&Definition| !it.is_alias_of(if it.name == old { new } else { old });
            let own = definitions.iter().filter(|it| is_meant(it)).filter(is_own);
            own.map(|definition| (definition.sort, definition.owner.clone())).collect()
        };
        let vacated = &places(self.before.named(old)) - &places(self.after.named(old));
        let taken = &places(self.after.named(new)) - &places(self.before.named(new));
        if vacated.is_empty() || taken.is_empty() || self.unchanged().is_none() {
            return false;
        }
        let (remaining, successors) = (self.definitions_now(old), self.definitions_now(new));
        let has_alias = remaining.iter().any(|definition| definition.is_alias_of(new));
        let count = |places: &Places| places.iter().filter(|(sort, _)| has_alias || *sort == Sort::Item).count();
        // With two new definitions, the callers could get one and the tests the other.
        if count(&taken) > count(&vacated) || self.has_other_heir(old, new) || self.became_an_alias(old, new) {
            return false;
        }
        if !places(&remaining).is_empty() {
            // The old name still means something, so the new one may stand only where the old one no longer does.
            let is_rival = |it: &&Definition| is_meant(it) && !it.is_alias_of(new) || it.sort == Sort::Import;
            let owners: HashSet<_> = remaining.iter().filter(is_rival).map(|rival| &rival.owner).collect();
            return taken.is_subset(&vacated) && successors.iter().all(|it| !owners.contains(&it.owner));
        }
        places(&successors) == taken || self.took_over(&vacated, &taken)
    }

    /// Whether a function or type gave way to another name for something else, such as `Exception`.
    fn became_an_alias(&self, old: &str, new: &str) -> bool {
        let is_bare = |it: &Definition| !it.is_code && it.forwards_to.is_some() && !it.is_alias_of(new);
        self.was_code(old) && self.after.named(new).iter().filter(|it| it.sort != Sort::Import).all(is_bare)
    }

    /// Where the new name already meant something, a test may now reach that. So each owner that lost the old name
    /// has to have gained the new one, unless it is gone itself.
    fn took_over(&self, vacated: &Places, taken: &Places) -> bool {
        let is_gone = |owner: &str| self.after.definitions.values().flatten().all(|it| it.owner != owner);
        vacated.difference(taken).all(|(_, owner)| is_gone(owner))
    }

    /// Two names that became one could be compared with each other, and would always agree.
    fn is_one_to_one(&self, old: &str, new: &str) -> bool {
        let [by_old, by_new] = &mut *self.followed.borrow_mut();
        by_new.entry(new.to_owned()).or_insert_with(|| old.to_owned()) == old
            && by_old.entry(old.to_owned()).or_insert_with(|| new.to_owned()) == new
    }
}
