//! The value of an expression. What is not followed still remembers what it was made from.

use compact_str::CompactString;

use super::{Binding, Call, Scope, Site, Value, builtins, is_own_object, record, sole_result, unwrapped};
use crate::syntax::{Kind, Language, Node};

impl Scope<'_> {
    pub fn value(&self, node: &Node) -> Value {
        self.step(|| self.evaluate(unwrapped(node))).unwrap_or(Value::Input)
    }

    /// The value of `node`, if no caller has a say in it.
    pub fn constant(&self, node: &Node) -> Option<Value> {
        Some(self.value(node)).filter(Value::is_constant).map(|value| value.peeled().clone())
    }

    /// A call's positional and named arguments.
    pub fn arguments(&self, call: Call) -> (Vec<Value>, Vec<(CompactString, Value)>) {
        let (mut positional, mut named) = (Vec::new(), Vec::new());
        for argument in call.arguments {
            match &argument.children[..] {
                [key, value] if argument.kind == Kind::Pair => named.push((key.text.clone(), self.value(value))),
                _ => positional.extend(self.items(argument)),
            }
        }
        (positional, named)
    }

    fn evaluate(&self, node: &Node) -> Value {
        let parts = || node.children.iter().map(|child| self.value(child));
        match (node.kind, &node.children[..]) {
            (Kind::Null, _) => Value::Null,
            (Kind::Bool, _) => Value::Bool(node.text == "true"),
            (Kind::Number, _) => node.text.parse().map_or_else(|_| Value::made([]), Value::Number),
            (Kind::Str, _) => Value::text(&node.text),
            (Kind::Template, _) => builtins::concatenate(parts().collect()),
            (Kind::List, items) => self.typed(node, Value::list(items.iter().flat_map(|item| self.items(item)))),
            (Kind::Map, entries) => {
                self.typed(node, Value::Map(entries.iter().flat_map(|entry| self.entries(entry)).collect()))
            }
            (Kind::Name, _) if is_own_object(&node.text) => self.input.clone(),
            (Kind::Name, _) => self.variable(node).unwrap_or_else(|| self.outside(node)),
            (Kind::Member, [object, ..]) => {
                self.variable(node).unwrap_or_else(|| builtins::field(self.value(object), &node.text))
            }
            (Kind::Index, [object, index, ..]) => {
                builtins::index(self.value(object), self.value(index), self.source().slice(index))
            }
            (Kind::Binary, [left, right]) => builtins::binary(&node.text, self.value(left), self.value(right)),
            (Kind::Unary, [operand]) => match (&*node.text, self.value(operand)) {
                ("-", Value::Number(number)) => Value::Number(-number),
                (_, value) => Value::made([value]),
            },
            (Kind::Other, [item, times]) if node.text == "repeat" => {
                builtins::binary("*", Value::list([self.value(item)]), self.value(times))
            }
            (Kind::Other, items) if node.text == "slice_pattern" => {
                Value::list(items.iter().map(|item| self.value(item)))
            }
            (Kind::Call, _) => Call::of(node).map_or(Value::Input, |call| self.call(call)),
            (Kind::Function, _) => {
                Value::made(sole_result(node).map(|result| self.value(result)).into_iter().chain([self.input.clone()]))
            }
            _ => Value::made(parts().filter(|part| !matches!(part, Value::Symbol(_)))),
        }
    }

    fn typed(&self, literal: &Node, value: Value) -> Value {
        let is_typed = self.source().language == Language::Go && !literal.text.is_empty();
        if is_typed { record::with_field_names(self.source(), &literal.text, value) } else { value }
    }

    /// One item of a list or of a call's arguments, or those that it spreads.
    fn items(&self, node: &Node) -> Vec<Value> {
        let spread = node.children.first().filter(|_| node.kind == Kind::Unary && matches!(&*node.text, "*" | "..."));
        match spread.map(|inner| self.value(inner)) {
            Some(Value::List(items)) => items.to_vec(),
            _ => vec![self.value(node)],
        }
    }

    fn entries(&self, node: &Node) -> Vec<(Value, Value)> {
        match &node.children[..] {
            [key, value] if node.kind == Kind::Pair => match self.value(key) {
                // A Go struct's field is written like a constant.
                Value::Symbol(name) if key.kind == Kind::Name => vec![(Value::Text(name), self.value(value))],
                key => vec![(key, self.value(value))],
            },
            _ => match self.value(node).peeled() {
                Value::Map(entries) => entries.to_vec(),
                other => vec![(Value::made([]), other.clone())],
            },
        }
    }

    fn given(&self, name: &str) -> Option<Value> {
        self.given.iter().rev().find(|(given, _)| given == name).map(|(_, value)| value.clone())
    }

    /// A name that the file does not define.
    fn outside(&self, name: &Node) -> Value {
        let import = || self.source().imports().iter().find(|import| import.local == name.text);
        self.given(&name.text)
            .or_else(|| self.data(import()?.module.as_str()))
            .unwrap_or_else(|| Value::Symbol(name.text.as_str().into()))
    }

    /// The content of the data file that `path` names, with or without its extension.
    fn data(&self, path: &str) -> Option<Value> {
        let name = path.rsplit('/').next()?;
        let is_named = |file: &str| file == name || file.strip_suffix(".json") == Some(name);
        self.program.data.iter().find(|(file, _)| is_named(file)).map(|(_, value)| value.clone())
    }

    fn variable(&self, node: &Node) -> Option<Value> {
        let (scope, bindings) = self.bindings(node)?;
        if let Some(table) = scope.filled_table(&bindings) {
            return Some(table);
        }
        let value = |binding: &&Binding| match binding.site {
            Site::Whole(value) => match scope.defined_value(value) {
                // An empty collection is there to be filled.
                Value::List(items) if items.is_empty() => scope.input.clone(),
                Value::Map(entries) if entries.is_empty() => scope.input.clone(),
                value => value,
            },
            Site::Part(value) if binding.is_update() => Value::made([scope.defined_value(value), scope.input.clone()]),
            Site::Part(value) => Value::made([scope.defined_value(value)]),
            Site::Item(items) => scope
                .given(&node.text)
                .unwrap_or_else(|| Value::made([scope.defined_value(items), scope.input.clone()])),
            Site::Entry => scope.input.clone(),
            Site::Parameter | Site::Declared => scope.given(&node.text).unwrap_or_else(|| scope.input.clone()),
        };
        Some(if let [only] = &bindings[..] { value(only) } else { Value::made(bindings.iter().map(value)) })
    }

    /// A table with the constant entries that were put into it one by one.
    fn filled_table(&self, bindings: &[&Binding]) -> Option<Value> {
        let (Binding { site: Site::Whole(start), .. }, writes) = bindings.split_last()? else { return None };
        let is_table = start.kind == Kind::Map || (start.kind == Kind::List && start.text.starts_with("map["));
        if !is_table || writes.is_empty() {
            return None;
        }
        let entry = |write: &&Binding| match (write.site, &write.node.children[..]) {
            (Site::Entry, [target, value]) => Some((self.constant(target.children.get(1)?)?, self.constant(value)?)),
            _ => None,
        };
        let written = start.children.iter().flat_map(|entry| self.entries(entry));
        Some(Value::Map(written.chain(writes.iter().filter_map(entry)).collect()))
    }

    fn call(&self, call: Call) -> Value {
        let (positional, named) = self.arguments(call);
        if let Some((home, function)) = self.function(call.callee)
            && let Some(result) = sole_result(function)
        {
            let value = home.entering(function, &positional, &named).defined_value(result);
            if value.is_exact() && (positional.is_empty() || result.kind != Kind::Name) {
                return value;
            }
            if positional.is_empty() {
                return Value::made([value]);
            }
        }
        let receiver = call.receiver.map(|receiver| self.value(receiver));
        let is_module = matches!(receiver, Some(Value::Symbol(_)));
        let local = call.receiver.is_none().then(|| self.given(call.name)).flatten();
        let operands: Vec<Value> = receiver.filter(|_| !is_module).into_iter().chain(positional).collect();
        if let Some(value) = builtins::apply(call.name, &operands) {
            return value;
        }
        let made = Value::made(operands.into_iter().chain(named.into_iter().map(|(_, value)| value)).chain(local));
        let loaded = made.texts().find_map(|text| self.data(text)).filter(|_| made.leaves().count() < 12);
        loaded.map_or(made.clone(), |data| Value::made([data]))
    }
}
