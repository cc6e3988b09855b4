//! Guards a local agent: `start`, `init` and the hooks.

pub mod agents;
mod event;
mod heldback;
pub mod hook;
pub mod install;
mod merge;
mod position;
mod recorded;
mod records;
pub mod red;
mod snapshot;
pub mod split;
pub mod start;
pub mod switch;
mod task;
pub mod tests_only;
mod turn;
pub mod work;

use crate::finding::Rule;
pub use heldback::describe as describe_brought_back;
pub use recorded::recorded;
pub use records::project_around;

pub fn rules() -> Vec<&'static Rule> {
    vec![&red::BROKEN_TEST, &tests_only::NOT_A_TEST, &tests_only::NOTHING_RED, &heldback::BROUGHT_BACK]
}
