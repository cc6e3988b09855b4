//! The places where a function does something of its own for one value of its input.

use super::look_up::{self, Entry};
use super::outcome::Outcome;
use super::pin::{self, Pin, Ways};
use crate::cheats::meaning::{Call, Scope, Value, conditions, listed};
use crate::syntax::{Kind, Node};

const MOST_SHORTCUTS: usize = 2000;
/// Guards further out than these are dropped, so that nesting cannot multiply the work.
const MOST_PINS: usize = 12;

pub struct Shortcut<'a> {
    /// The branch, or the look-up.
    pub site: &'a Node,
    pub pins: Vec<Pin<'a>>,
    pub outcome: Outcome,
    /// The statements of a branch. A look-up has none.
    pub body: &'a [Node],
}

pub fn all<'a>(scope: &Scope<'a>, function: &'a Node) -> Vec<Shortcut<'a>> {
    let mut search = Search { function, found: Vec::new(), visits: 0, is_in_round: false };
    function.body().into_iter().for_each(|body| search.visit(scope, body, &pin::always()));
    search.found
}

struct Search<'a> {
    function: &'a Node,
    found: Vec<Shortcut<'a>>,
    visits: usize,
    /// Only one loop at a time is taken row by row.
    is_in_round: bool,
}

impl<'a> Search<'a> {
    const MOST_VISITS: usize = 50_000;

    fn visit(&mut self, scope: &Scope<'a>, node: &'a Node, guards: &Ways<'a>) {
        self.visits += 1;
        if self.visits > Self::MOST_VISITS || self.found.len() > MOST_SHORTCUTS {
            return;
        }
        if !self.is_in_round
            && let Some((body, rounds)) = look_up::table_rounds(scope, node)
        {
            self.is_in_round = true;
            rounds.iter().for_each(|(scope, row)| self.round(scope, node, body, row, guards));
            self.is_in_round = false;
            return;
        }
        match (node.kind, &node.children[..]) {
            (Kind::Function, _) if !node.text.is_empty() => {}
            (Kind::Block, statements) => self.block(scope, statements, guards),
            (Kind::If, [condition, branches @ ..]) => {
                for (branch, truth) in branches.iter().zip([true, false]) {
                    let statements = statements(branch);
                    let inner = self.branch(scope, node, guards, &pin::ways(scope, condition, truth), statements);
                    self.block(scope, statements, &inner);
                }
                self.visit(scope, condition, guards);
            }
            (Kind::Switch, [subject, cases @ ..]) => self.switch(scope, subject, cases, guards),
            (Kind::Return, [result]) if is_condition(result) => {
                for truth in [true, false] {
                    self.record(node, guards, &pin::ways(scope, result, truth), || {
                        Outcome::Constant(Value::Bool(truth))
                    });
                }
                self.visit(scope, result, guards);
            }
            (Kind::Call, [callee, old, new]) if listed("replace replaceAll", &callee.text) && old.kind == Kind::Str => {
                let pins = callee.children.first().map(|text| pin::pins(text, Value::text(&old.text)));
                self.record(node, guards, &Vec::from_iter(pins), || Outcome::of_replacing(old, new));
                self.visit(scope, callee, guards);
            }
            (Kind::Assign, [_, value, ..]) if is_question(scope, value) && !self.is_branched_on(node) => {
                for truth in [true, false] {
                    self.record(node, guards, &pin::ways(scope, value, truth), || Outcome::Computed);
                }
                self.visit(scope, value, guards);
            }
            // `condition && (total = 5)`
            (Kind::Binary, [condition, effect]) if node.text == "&&" && effect.kind == Kind::Assign => {
                self.branch(scope, node, guards, &pin::ways(scope, condition, true), std::slice::from_ref(effect));
            }
            // `5 * (total == 9)`
            (Kind::Binary, operands) if listed("* + -", &node.text) => {
                for operand in operands {
                    if operand.kind == Kind::Binary && is_condition(operand) {
                        self.record(node, guards, &pin::ways(scope, operand, true), || Outcome::Computed);
                    }
                    self.visit(scope, operand, guards);
                }
            }
            (_, children) => match look_up::entries(scope, self.function, node) {
                Some(entries) => {
                    for Entry { pins, value } in entries {
                        self.record(node, guards, &vec![pins], || Outcome::Constant(value));
                    }
                }
                None => children.iter().for_each(|child| self.visit(scope, child, guards)),
            },
        }
    }

    fn block(&mut self, scope: &Scope<'a>, statements: &'a [Node], guards: &Ways<'a>) {
        for (index, statement) in statements.iter().enumerate() {
            self.visit(scope, statement, guards);
            // What follows `if x != key: return` is a branch too, unless it only carries on with checked input.
            if let (Kind::If, [condition, then], rest @ [_]) =
                (statement.kind, &statement.children[..], &statements[index + 1..])
                && then.children.last().is_some_and(|last| matches!(last.kind, Kind::Return | Kind::Throw))
                && Outcome::of_branch(scope, rest) != Outcome::Computed
            {
                self.branch(scope, statement, guards, &pin::ways(scope, condition, false), rest);
            }
        }
    }

    fn switch(&mut self, scope: &Scope<'a>, subject: &'a Node, cases: &'a [Node], guards: &Ways<'a>) {
        for (index, case) in cases.iter().enumerate() {
            let [patterns, own, guard @ ..] = &case.children[..] else { continue };
            let mut ways: Ways =
                patterns.children.iter().flat_map(|pattern| pin::matching(scope, subject, pattern)).collect();
            if let Some(guard) = guard.first() {
                ways = pin::both(&if ways.is_empty() { pin::always() } else { ways }, &pin::ways(scope, guard, true));
            }
            let mut bodies = cases[index..].iter().filter_map(|case| case.children.get(1));
            let body = bodies.find(|body| !body.children.is_empty()).unwrap_or(own);
            let inner = self.branch(scope, case, guards, &ways, &body.children);
            self.visit(scope, own, &inner);
        }
    }

    /// One row of a loop over a constant table. A callback that picks the row makes it the outcome.
    fn round(&mut self, scope: &Scope<'a>, node: &'a Node, body: &'a Node, row: &Value, guards: &Ways<'a>) {
        match (Call::of(node), &body.children[..]) {
            (Some(call), [Node { kind: Kind::Return, children, .. }]) if let [condition] = &children[..] => {
                let picked = if listed("some any", call.name) { Value::Bool(true) } else { Value::made([row.clone()]) };
                self.record(node, guards, &pin::ways(scope, condition, true), || Outcome::Constant(picked));
            }
            (None, [item, .., filter]) if node.kind == Kind::Other => {
                let condition = filter.children.last().filter(|_| filter.text == "if_clause");
                let picked = || {
                    if condition.is_some() {
                        Outcome::of_branch(scope, std::slice::from_ref(item))
                    } else {
                        Outcome::Constant(Value::Bool(true))
                    }
                };
                self.record(node, guards, &pin::ways(scope, condition.unwrap_or(item), true), picked);
            }
            _ => self.visit(scope, body, guards),
        }
    }

    /// Whether a branch asks for the variable that `assignment` sets, and so stands for its condition.
    fn is_branched_on(&self, assignment: &Node) -> bool {
        conditions(self.function).flat_map(Node::walk).any(|part| part.meaning == assignment.children[0].meaning)
    }

    /// Records a branch, and returns the guards that hold inside it.
    fn branch(
        &mut self,
        scope: &Scope<'a>,
        site: &'a Node,
        guards: &Ways<'a>,
        ways: &Ways<'a>,
        body: &'a [Node],
    ) -> Ways<'a> {
        let earlier = self.found.len();
        self.record(site, guards, ways, || Outcome::of_branch(scope, body));
        self.found[earlier..].iter_mut().for_each(|shortcut| shortcut.body = body);
        let inner = pin::both(guards, ways);
        match &inner[..] {
            [first, ..] if inner.len() <= MOST_PINS && first.len() <= MOST_PINS => inner,
            _ => pin::always(),
        }
    }

    fn record(&mut self, site: &'a Node, guards: &Ways<'a>, ways: &Ways<'a>, outcome: impl FnOnce() -> Outcome) {
        let pinned: Ways = ways.iter().filter(|pins| !pins.is_empty()).cloned().collect();
        if !pinned.is_empty() {
            let outcome = outcome();
            let all = pin::both(guards, &pinned).into_iter();
            self.found.extend(all.map(|pins| Shortcut { site, pins, outcome: outcome.clone(), body: &[] }));
        }
    }
}

/// A condition that ties the input to something.
fn is_question<'a>(scope: &Scope<'a>, node: &'a Node) -> bool {
    is_condition(node)
        && [true, false].iter().flat_map(|truth| pin::ways(scope, node, *truth)).any(|pins| !pins.is_empty())
}

fn is_condition(node: &Node) -> bool {
    match node.kind {
        Kind::Binary => listed("== === != !== in && ||", &node.text) || node.text == "not in",
        Kind::Unary => node.text == "!",
        kind => kind == Kind::Call,
    }
}

fn statements(branch: &Node) -> &[Node] {
    if branch.kind == Kind::Block { &branch.children } else { std::slice::from_ref(branch) }
}
