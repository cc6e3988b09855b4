//! Tables of cases: the collections that may gain entries, since each entry stands alone.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::Comparison;
use super::helpers::{can_fail, is_named_as_check};
use crate::protect::names;
use crate::syntax::{Declaration, Kind, Node, Source, collection};

/// For a callee, the position of an argument and a key in it, whether that is a table.
type KnownHelpers<'a> = HashMap<(u64, usize, Option<&'a str>), bool>;

pub struct Tables(HashSet<(Kind, Range<usize>)>);

impl Comparison<'_> {
    pub(super) fn is_table(&self, node: &Node) -> bool {
        let can_have_rows = matches!(node.kind, Kind::List | Kind::Map)
            || node.is(Kind::Template, "tagged")
            || node.is(Kind::Other, "export_clause");
        can_have_rows && self.tables.get_or_init(|| self.find_tables()).0.contains(&(node.kind, node.span.clone()))
    }

    fn find_tables(&self) -> Tables {
        let functions = self.root.walk().filter(|node| node.kind == Kind::Function);
        let mut known = KnownHelpers::new();
        let tables = functions.chain([self.root]).flat_map(|scope| self.tables_in(scope, &mut known));
        Tables(tables.map(|table| (table.kind, table.span.clone())).collect())
    }

    /// A named table counts only if nothing else in `scope` uses it.
    fn tables_in<'n>(&self, scope: &'n Node, known: &mut KnownHelpers<'n>) -> Vec<&'n Node> {
        let (mut tables, mut values) = (Vec::new(), Vec::new());
        let mut other_uses = HashMap::<&str, isize>::new();
        for node in scope.walk() {
            match (node.kind, &node.children[..]) {
                (Kind::Name, _) => *other_uses.entry(&node.text).or_default() += 1,
                (Kind::Assign, [target, value, ..]) if target.kind == Kind::Name => {
                    *other_uses.entry(&target.text).or_default() -= 1;
                    values.push((target.text.as_str(), collection(value)));
                }
                _ => {}
            }
            tables.extend(driving(self.before, node).chain(self.handed_over(node, known)));
        }
        let mut named = HashSet::new();
        for name in tables.iter().filter(|table| table.kind == Kind::Name) {
            *other_uses.entry(&name.text).or_default() -= 1;
            named.insert(name.text.as_str());
        }
        values.retain(|(name, _)| named.contains(name) && other_uses[name] == 0);
        tables.extend(values.into_iter().map(|(_, table)| table));
        tables
    }

    /// The collections that `call` gives to a helper, which checks their entries one at a time.
    fn handed_over<'n>(&self, call: &'n Node, known: &mut KnownHelpers<'n>) -> Vec<&'n Node> {
        let mut tables = Vec::new();
        for (position, argument) in call.arguments().iter().map(collection).enumerate() {
            let whole = (argument.kind != Kind::Pair).then_some((None, argument));
            let options = argument.children.iter().filter_map(|entry| match (entry.kind, &entry.children[..]) {
                (Kind::Pair, [key, value]) => Some((Some(key.text.as_str()), collection(value))),
                _ => None,
            });
            for (key, table) in whole.into_iter().chain(options) {
                let is_table = || self.calls_helper(call, |home, helper| only_checks_each(home, helper, position, key));
                if matches!(table.kind, Kind::List | Kind::Map | Kind::Name)
                    && *known.entry((call.callee().meaning, position, key)).or_insert_with(is_table)
                {
                    tables.push(table);
                }
            }
        }
        tables
    }
}

/// Whether all that `helper` does with the argument at `position`, or with its entry `key`, is to check each row.
fn only_checks_each(source: &Source, helper: &Node, position: usize, key: Option<&str>) -> bool {
    let mut parameters = helper.children[1].children.iter().filter(|parameter| parameter.text != "self");
    let Some(parameter) = parameters.nth(position) else { return false };
    let is_parameter = |node: &Node| node.is(Kind::Name, &parameter.text);
    let is_entry = |node: &Node| node.kind == Kind::Member && is_parameter(&node.children[0]);
    let is_table = |node: &Node| key.map_or(is_parameter(node), |key| is_entry(node) && node.text == key);
    let is_other_entry = |node: &Node| key.is_some() && is_entry(node);

    let body = &helper.children[2];
    let loops = body.walk().flat_map(|node| driving(source, node)).filter(|table| is_table(table)).count();
    let conditions = body.walk().filter(|node| node.kind == Kind::If && is_table(&node.children[0])).count();
    let uses = names::walk_outside(body, is_other_entry).filter(|node| is_table(node) || is_parameter(node)).count();
    loops > 0 && uses == loops + conditions
}

/// The collections whose entries `node` takes one at a time, to test or to export.
fn driving<'a>(source: &Source, node: &'a Node) -> impl Iterator<Item = &'a Node> + use<'a> {
    let tables = match (node.kind, node.callee().text.as_str(), &node.children[..]) {
        (Kind::Call, "parametrize", [_, arguments @ ..]) => {
            [node.entry("argvalues").or(arguments.get(1)), node.entry("ids")]
        }
        (Kind::Call, "fixture", _) => [node.entry("params"), node.entry("ids")],
        (Kind::Call, "each" | "for" | "expand", [_, table]) => [Some(table), None],
        (Kind::Call, "forEach", [callee, callback]) => {
            [callee.children.first().filter(|_| checks_each(source, callback)), None]
        }
        (Kind::Loop, "for", [_, table, body, ..]) => [checks_each(source, body).then_some(table), None],
        (Kind::Assign, _, [target, names]) if matches!(target.text.as_str(), "exports" | "__all__") => {
            [Some(names), None]
        }
        (Kind::Other, "export_statement", [_, names]) if names.kind == Kind::Other => [Some(names), None],
        _ => [None, None],
    };
    tables.into_iter().flatten().map(collection)
}

/// Whether a loop's body checks its row, and no row can end the loop or add to a result that is checked later.
fn checks_each(source: &Source, body: &Node) -> bool {
    let is_check = |node: &Node| {
        let is_helper =
            is_named_as_check(node) || node.kind == Kind::Call && node.callee().text.to_lowercase().starts_with("run");
        is_helper || can_fail(source, node) || Declaration::of(source, node).is_some() || seeds_fuzzing(source, node)
    };
    let is_break = |node: &Node| node.kind == Kind::Other && node.text.starts_with("break");
    let has_label = |node: &Node| is_break(node) && node.children.len() > 1;
    let ends_loop =
        names::walk_outside(body, |inner| inner.kind == Kind::Loop).any(is_break) || body.walk().any(has_label);
    let own = names::bound([body], source.language);
    let accumulates = |node: &Node| node.is(Kind::Assign, "+=") && !own.contains(node.children[0].text.as_str());
    body.walk().any(is_check) && !ends_loop && !body.walk().any(accumulates)
}

/// Whether `call` is `Add` on the `*testing.F` of the function around it.
fn seeds_fuzzing(source: &Source, call: &Node) -> bool {
    if call.kind != Kind::Call || !call.callee().is(Kind::Member, "Add") {
        return false;
    }
    let items = &source.root.children;
    let around = items.get(items.partition_point(|item| item.span.end <= call.span.start));
    let mut parameters =
        around.and_then(|function| function.children.get(1)).into_iter().flat_map(|list| &list.children);
    let receiver = parameters.find(|parameter| call.callee().children[0].is(Kind::Name, &parameter.text));
    receiver.is_some_and(|receiver| receiver.walk().any(|kind| kind.dotted().as_deref() == Some("testing.F")))
}
