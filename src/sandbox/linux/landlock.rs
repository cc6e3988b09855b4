//! Enforces a run's view with Landlock, which also closes other processes' memory and environment to it.

use std::fs;
use std::os::fd::OwnedFd;
use std::path::Path;

use anyhow::{Context, Result};
use landlock::{
    ABI, Access as _, AccessFs, BitFlags, PathBeneath, PathFd, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, Scope,
};

use crate::sandbox::plan::{Access, Plan, Rule};

/// The newest version whose rights are used. Older kernels enforce those that they know.
const RIGHTS: ABI = ABI::V3;

/// The kernel's version of Landlock, or 0.
pub fn version() -> i64 {
    const ASK_VERSION: libc::c_uint = 1;
    // SAFETY: with this flag the call reads no memory.
    unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0_usize, 0_usize, ASK_VERSION) }.max(0)
}

pub fn ruleset(plan: &Plan) -> Result<OwnedFd> {
    let scopes = if plan.has_network() { Scope::Signal.into() } else { Scope::Signal | Scope::AbstractUnixSocket };
    let mut ruleset = Ruleset::default().handle_access(AccessFs::from_all(RIGHTS))?.scope(scopes)?.create()?;
    for rule in &plan.rules {
        grant(&mut ruleset, &rule.path, rights(&rule.access), &plan.rules)?;
    }
    Option::from(ruleset).context("Landlock is not available")
}

fn rights(access: &Access) -> BitFlags<AccessFs> {
    match access {
        Access::Read => AccessFs::from_read(RIGHTS),
        Access::Write => AccessFs::from_all(RIGHTS),
        _ => BitFlags::empty(),
    }
}

/// Landlock only grants, and for all below a folder. So a right that something below must not have
/// is granted on the folder's entries instead.
fn grant(ruleset: &mut RulesetCreated, path: &Path, wanted: BitFlags<AccessFs>, rules: &[Rule]) -> Result<()> {
    let below = rules.iter().filter(|rule| rule.path.starts_with(path) && !matches!(rule.access, Access::Link(_)));
    let mut whole = below.fold(wanted, |whole, rule| {
        // A hidden file does not keep its folder from being listed.
        let listing = if whole.is_empty() || rule.path.is_dir() { BitFlags::empty() } else { AccessFs::ReadDir.into() };
        whole & (rights(&rule.access) | listing)
    });
    let withheld = wanted & !whole;
    if !path.is_dir() {
        whole &= AccessFs::from_file(RIGHTS);
    }
    if let (false, Ok(opened)) = (whole.is_empty(), PathFd::new(path)) {
        ruleset.add_rule(PathBeneath::new(opened, whole))?;
    }
    if !withheld.is_empty() {
        for entry in fs::read_dir(path).into_iter().flatten().flatten() {
            let path = entry.path();
            if entry.file_type().is_ok_and(|kind| !kind.is_symlink()) && rules.iter().all(|rule| rule.path != path) {
                grant(ruleset, &path, withheld, rules)?;
            }
        }
    }
    Ok(())
}
