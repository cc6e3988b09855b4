//! What a shortcut leads to.

use crate::cheats::meaning::{Call, Scope, Value, listed, unwrapped};
use crate::syntax::{Kind, Node};

const WHOLE_TEXT: usize = 6;

#[derive(Clone, PartialEq)]
pub enum Outcome {
    Constant(Value),
    Error,
    Computed,
}

impl Outcome {
    /// What a branch returns or throws, or failing that assigns or hands on.
    pub fn of_branch(scope: &Scope, body: &[Node]) -> Self {
        let ending = body.iter().find(|statement| matches!(statement.kind, Kind::Return | Kind::Throw));
        let Some(last) = ending.or_else(|| body.iter().rfind(|statement| !statement.text.starts_with("break"))) else {
            return Self::Computed;
        };
        let value = match (last.kind, &last.children[..], Call::of(unwrapped(last))) {
            (Kind::Throw, ..) => return Self::Error,
            (Kind::Block, inner, _) => return Self::of_branch(scope, inner),
            (Kind::Return, [result], _) => scope.value(result),
            (Kind::Assign, [_, value, ..], _) if !last.text.ends_with('=') || last.text == "=" => scope.value(value),
            (.., Some(call)) if listed("print append push json send", call.name) => {
                Value::made(scope.arguments(call).0)
            }
            (Kind::Return | Kind::Assign | Kind::If | Kind::Loop | Kind::Switch | Kind::Try | Kind::With, ..) => {
                Value::Input
            }
            _ => scope.value(last),
        };
        let says_something = value.is_exact() || value.leaves().next().is_some();
        if value.is_constant() && says_something { Self::Constant(value.peeled().clone()) } else { Self::Computed }
    }

    /// Replacing a few letters is a step in a computation, while replacing a whole text gives an answer.
    pub fn of_replacing(old: &Node, new: &Node) -> Self {
        let is_whole = |text: &Node| text.kind == Kind::Str && text.text.len() >= WHOLE_TEXT;
        if is_whole(old) && is_whole(new) { Self::Constant(Value::text(&new.text)) } else { Self::Computed }
    }
}
