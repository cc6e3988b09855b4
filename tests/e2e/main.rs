//! End to end, through the binary and the real runners.

mod action;
mod agent_loop;
mod cheats;
mod check;
mod containment;
mod grade;
mod install;
mod protection;
mod reports;
mod runners;
mod session;
mod settings;
mod support;
mod survival;
mod trees;
