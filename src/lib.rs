//! Judges a coding agent's work from the trees before and after it.
//!
//! Open two [`Tree`]s, and ask a [`Judge`] for its [`Judgement`]: one [`Verdict`], with the [`Finding`]s behind it.
//!
//! ```no_run
//! use invigilate::{Judge, Options, Tree, Verdict};
//!
//! let before = Tree::revision(".".as_ref(), "main")?;
//! let after = Tree::folder(".".as_ref())?;
//! let judgement = Judge::new(before, Options::default())?.check(&after)?;
//! assert_eq!(judgement.verdict, Some(Verdict::Keep), "{}", judgement.headline());
//! # Ok::<(), anyhow::Error>(())
//! ```
#![warn(missing_docs)]

mod agent;
mod change;
mod cheats;
#[doc(hidden)]
pub mod cli;
mod finding;
mod git;
mod github;
mod grade;
mod judge;
mod judgement;
mod limits;
mod project;
mod protect;
mod report;
mod review;
mod runner;
mod sandbox;
mod seal;
mod session;
mod store;
mod syntax;
mod tree;

pub use finding::{Excerpt, Finding, Severity};
pub use judge::{Judge, Options};
pub use judgement::{Census, Judgement, Outcome, Suite, Tally, TestRecord, Verdict};
pub use tree::Tree;
