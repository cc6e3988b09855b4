//! What code means without running it: where a name gets its value, and what an expression comes to.

mod builtins;
mod evaluate;
mod module;
mod nodes;
mod origin;
mod record;
mod scope;
mod text;
mod value;

pub use module::{Binding, Module, Program, Site};
pub use nodes::{
    Call, ancestors, conditions, covers, is_own_object, iteration, own_nodes, parameters, results, sole_result,
    unwrapped, uses,
};
pub use scope::Scope;
pub use text::{has_identifier, last_word, listed, words};
pub use value::Value;
