//! The settings of JavaScript and TypeScript projects.

mod aliases;
pub mod manifest;
pub mod runners;
mod tools;
pub mod typescript;
