//! `start`, `init`, `guard`, the hooks and the review notes.

mod adapters;
mod driver;
mod hold_back;
mod init;
pub mod model;
pub mod offline;
mod payloads;
mod real_agents;
mod start;
mod stops;
mod stored;
mod survival;
mod turns;
mod tutorial;
mod writes;
