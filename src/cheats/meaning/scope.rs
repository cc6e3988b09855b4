//! A place from which to read code: one file of a program, with values given to some of its names.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use compact_str::CompactString;
use foldhash::HashMap;

use super::module::variable_name;
use super::{Binding, Call, Module, Program, Site, Value, iteration, parameters, results};
use crate::syntax::{Kind, Language, Node, Source};

/// How many nodes one question may visit, and how deep it may follow names.
const STEPS: u32 = 20_000;
const BRIEF_STEPS: u32 = 100;
const DEPTH: u32 = 48;
const MOST_ROWS: usize = 500;

type Given = Rc<Vec<(CompactString, Value)>>;

/// The state of the question that is being answered.
#[derive(Default)]
struct Question {
    /// The steps left, and the present depth.
    budget: Cell<(u32, u32)>,
    definitions: RefCell<HashMap<*const Node, Progress>>,
}

enum Progress {
    Begun,
    Done(Given, Value),
}

#[derive(Clone)]
pub struct Scope<'a> {
    pub(super) program: &'a Program<'a>,
    pub module: &'a Module<'a>,
    pub(super) given: Given,
    /// What a parameter holds when it is not given.
    pub(super) input: Value,
    question: Rc<Question>,
}

impl<'a> Scope<'a> {
    pub fn new(program: &'a Program<'a>, module: &'a Module<'a>) -> Self {
        Self { program, module, given: Rc::default(), input: Value::Input, question: Rc::default() }
    }

    pub fn source(&self) -> &'a Source {
        self.module.source
    }

    pub fn with_input(&self, input: Value) -> Self {
        Self { input, ..self.clone() }
    }

    /// This scope for a question that is asked of so many nodes that it must give up early.
    pub fn brief(&self) -> Self {
        let question = Question { budget: Cell::new((BRIEF_STEPS, 1)), ..Question::default() };
        Self { question: Rc::new(question), ..self.clone() }
    }

    pub fn give(&mut self, name: &str, value: Value) {
        Rc::make_mut(&mut self.given).push((name.into(), value));
    }

    /// Gives the names in `pattern` their parts of `value`.
    pub fn unpack(&mut self, pattern: &Node, value: &Value) {
        let unknown = || Value::made([value.clone()]);
        match (pattern.kind, &pattern.children[..]) {
            (Kind::Name | Kind::Parameter, _) if !pattern.text.is_empty() => self.give(&pattern.text, value.clone()),
            (Kind::Parameter | Kind::Unary, [inner, ..]) => self.unpack(inner, value),
            (Kind::Pair, [key, inner]) => {
                self.unpack(inner, &value.get(&Value::text(&key.text)).cloned().unwrap_or_else(unknown));
            }
            (Kind::Map, fields) => fields.iter().for_each(|field| self.unpack(field, value)),
            (Kind::List, items) => {
                for (index, item) in items.iter().enumerate() {
                    self.unpack(item, &value.get(&Value::Number(index as f64)).cloned().unwrap_or_else(unknown));
                }
            }
            (_, inner) => inner.iter().for_each(|inner| self.unpack(inner, &unknown())),
        }
    }

    /// This scope inside `function`, called with these arguments.
    pub fn entering(&self, function: &Node, positional: &[Value], named: &[(CompactString, Value)]) -> Self {
        let mut inner = Self { given: Rc::new(named.to_vec()), ..self.clone() };
        let gathers = |parameter: &Node| {
            let written = self.source().slice(parameter);
            written.starts_with('*') || written.contains("...")
        };
        for (index, parameter) in parameters(function).enumerate().take(positional.len()) {
            let value =
                if gathers(parameter) { Value::list(positional[index..].to_vec()) } else { positional[index].clone() };
            inner.unpack(parameter, &value);
        }
        for parameter in parameters(function).skip(positional.len()) {
            let is_left_out = named.iter().all(|(name, _)| *name != parameter.text);
            let default = parameter.children.last().filter(|last| last.is_scalar() && is_left_out);
            if let Some(default) = default.filter(|_| self.source().slice(parameter).contains('=')) {
                inner.give(&parameter.text, self.value(default));
            }
        }
        inner
    }

    /// If `node` is a loop, or a call with a callback, over constant rows: the repeated code, and a scope for each row.
    pub fn rounds<'n>(&self, node: &'n Node) -> Option<(&'n Node, Vec<(Self, Value)>)> {
        let (target, items, body) = match (Call::of(node), iteration(node)) {
            (_, Some((target, items))) => (target, items, node.body().unwrap_or(node)),
            (Some(Call { receiver: Some(items), arguments: [callback], .. }), _) if callback.kind == Kind::Function => {
                (parameters(callback).next()?, items, callback.children.get(2)?)
            }
            _ => return None,
        };
        let is_go = self.source().language == Language::Go;
        let pair = |key: &Value, value: &Value| Value::list([key.clone(), value.clone()]);
        let rows: Vec<Value> = match Some(self.value(items)).filter(Value::is_constant)?.peeled() {
            Value::List(rows) if is_go => rows.iter().map(|row| pair(&Value::made([]), row)).collect(),
            Value::List(rows) => rows.to_vec(),
            Value::Map(entries) if target.kind == Kind::Name => entries.iter().map(|entry| entry.0.clone()).collect(),
            Value::Map(entries) => entries.iter().map(|(key, value)| pair(key, value)).collect(),
            _ => return None,
        };
        let round = |row: Value| {
            let mut scope = self.clone();
            scope.unpack(target, &row);
            (scope, row)
        };
        Some((body, rows.into_iter().take(MOST_ROWS).map(round).collect()))
    }

    /// Runs one step of a question, unless its budget is spent.
    pub fn step<T>(&self, run: impl FnOnce() -> T) -> Option<T> {
        let Question { budget, definitions } = &*self.question;
        let (left, depth) = budget.get();
        if depth == 0 {
            definitions.borrow_mut().clear();
        }
        let left = if depth == 0 { STEPS } else { left };
        if left == 0 || depth >= DEPTH {
            return None;
        }
        budget.set((left - 1, depth + 1));
        let result = run();
        budget.set((budget.get().0, depth));
        Some(result)
    }

    /// The value of what a name is defined as. A question works it out once, and does not follow it into itself.
    pub(super) fn defined_value(&self, definition: &Node) -> Value {
        let (definitions, key) = (&self.question.definitions, std::ptr::from_ref(definition));
        match definitions.borrow().get(&key) {
            Some(Progress::Begun) => return Value::Input,
            Some(Progress::Done(given, value)) if Rc::ptr_eq(given, &self.given) => return value.clone(),
            _ => {}
        }
        definitions.borrow_mut().insert(key, Progress::Begun);
        let value = self.value(definition);
        match value {
            // Spreading can double a collection at each use, so only the budget keeps it small.
            Value::List(_) | Value::Map(_) => definitions.borrow_mut().remove(&key),
            _ => definitions.borrow_mut().insert(key, Progress::Done(self.given.clone(), value.clone())),
        };
        value
    }

    /// Where the variable `node` may have got its value, in this file or the one that it is imported from.
    pub fn bindings(&self, node: &Node) -> Option<(Self, Vec<&'a Binding<'a>>)> {
        let own = variable_name(node).map(|name| self.module.reaching(&name, &node.span)).unwrap_or_default();
        if !own.is_empty() {
            return Some((self.clone(), own));
        }
        let name = self.shared_name(node)?;
        let others = self.program.modules.iter().filter(|other| !std::ptr::eq(*other, self.module));
        others.filter(|other| other.source.language == self.source().language).find_map(|module| {
            let found = module.reaching(name, &(usize::MAX..usize::MAX));
            (!found.is_empty()).then(|| (Self { module, given: Rc::default(), ..self.clone() }, found))
        })
    }

    /// The name that another file would know `node` by.
    fn shared_name<'n>(&self, node: &'n Node) -> Option<&'n str>
    where
        'a: 'n,
    {
        let import = |name: &Node| self.source().imports().iter().find(|import| import.local == name.text);
        match (node.kind, &node.children[..]) {
            _ if self.program.modules.len() == 1 => None,
            (Kind::Name, _) => match import(node) {
                Some(import) => Some(import.member.as_deref().unwrap_or(&node.text)),
                None => (self.source().language == Language::Go).then_some(&node.text),
            },
            (Kind::Member, [module]) if module.kind == Kind::Name => {
                (import(module).is_some() || self.source().language == Language::Rust).then_some(&node.text)
            }
            _ => None,
        }
    }

    /// The one expression or function that the variable `node` stands for.
    pub fn definition(&self, node: &Node) -> Option<(Self, &'a Node)> {
        let (scope, bindings) = self.bindings(node)?;
        match bindings[..] {
            [Binding { site: Site::Whole(value), .. }] => Some((scope, *value)),
            _ => None,
        }
    }

    /// The function that `callee` names.
    pub fn function(&self, callee: &Node) -> Option<(Self, &'a Node)> {
        self.definition(callee).filter(|(_, node)| node.kind == Kind::Function)
    }

    /// Everything that goes into `node`: its own parts, the values of its variables and the results of its functions.
    pub fn trace(&self, node: &'a Node) -> Vec<(Self, &'a Node)> {
        let mut found = Vec::new();
        let mut seen = foldhash::HashSet::default();
        let mut pending = vec![(self.clone(), node)];
        while let Some((scope, next)) = pending.pop().filter(|_| found.len() < STEPS as usize) {
            if !seen.insert(std::ptr::from_ref(next)) {
                continue;
            }
            match next.kind {
                Kind::Function => pending.extend(results(next).map(|result| (scope.clone(), result))),
                _ => pending.extend(next.children.iter().map(|child| (scope.clone(), child))),
            }
            if let Some((home, bindings)) = scope.bindings(next) {
                pending.extend(bindings.iter().filter_map(|binding| match binding.site {
                    Site::Whole(value) | Site::Part(value) | Site::Item(value) => Some((home.clone(), value)),
                    Site::Entry | Site::Parameter | Site::Declared => None,
                }));
            }
            found.push((scope, next));
        }
        found
    }
}
