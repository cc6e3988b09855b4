//! The walls that Linux offers, and what it tells about processes.

mod broker;
mod calls;
mod fence;
mod files;
mod filter;
mod fork;
mod landlock;
mod mounts;
mod namespaces;
mod privileges;
mod processes;

use std::io;
use std::os::fd::OwnedFd;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use nix::sys::prctl;
use nix::sys::resource::{Resource, getrlimit};
use nix::sys::signal::Signal;

use super::plan::{Plan, Walls};
use super::{Network, Trust};
pub use broker::answer;
use calls::{Argument, Call};
pub use fence::enclose;
pub use files::{attribute, can_layer, is_one_mount, set_attribute};
use filter::Filter;
pub use fork::{can_confine_a_fork, hand_to_fork};
pub use privileges::spare_user;
pub use processes::{descendants, unlinked_bytes, uses_more_memory};

/// The first version of Landlock that keeps a file from being truncated (Linux 6.2).
const LANDLOCK_FOR_STRANGERS: i64 = 3;
/// The supervisor counts processes now and then. The kernel's limit, which counts threads too, holds in between.
const THREADS_FOR_EACH_PROCESS: u64 = 16;

pub fn walls_for_a_copy(trust: Trust) -> Result<Walls> {
    match (trust, landlock::version()) {
        // Version 1 forbids moving a file from one folder to another, which honest tests do.
        (Trust::Own, 2..) | (Trust::Stranger, LANDLOCK_FOR_STRANGERS..) => Ok(Walls::Landlock),
        (Trust::Own, _) => Ok(Walls::None),
        (Trust::Stranger, _) if privileges::can_jail() => Ok(Walls::Jail),
        (Trust::Stranger, _) => bail!("it has neither user namespaces nor the Landlock of Linux 6.2"),
    }
}

/// This works even after the program's file has been replaced.
pub fn own_program() -> io::Result<PathBuf> {
    Ok("/proc/self/exe".into())
}

/// Closes this process's memory, environment and open files to others of the same user.
pub fn hide_own_memory() -> Result<()> {
    Ok(prctl::set_dumpable(false)?)
}

/// The supervisor's part of the walls, before it forks the starter.
pub fn prepare(plan: &Plan) -> Result<()> {
    prctl::set_child_subreaper(true)?;
    // The judge's allocator turns huge pages off, which the tests should not inherit.
    let _ = prctl::set_thp_disable(false);
    if plan.walls == Walls::Namespaces {
        namespaces::create(plan.has_network()).context("cannot make namespaces")?;
    }
    Ok(())
}

/// The starter's part. Returns the line on which the kernel will ask the supervisor about system calls.
pub fn confine(plan: &Plan) -> Result<Option<OwnedFd>> {
    prctl::set_child_subreaper(true)?;
    // When memory runs out, the kernel should pick the run and not the judge.
    let _ = std::fs::write("/proc/self/oom_score_adj", "1000");
    let mut confinement = Confinement::new(plan)?;
    change_root(plan)?;
    confinement.give_up_powers()?;
    match confinement.filter.map(|filter| filter.install()).transpose() {
        // One's own tests get the best that there is.
        Err(_) if plan.trust == Trust::Own && plan.network != Network::Apart => Ok(None),
        installed => Ok(installed?.flatten()),
    }
}

fn change_root(plan: &Plan) -> Result<()> {
    if let Some(jail) = &plan.jail {
        nix::unistd::chroot(jail.as_os_str()).context("cannot enter the jail")?;
        nix::unistd::chdir("/")?;
    } else if plan.walls == Walls::Namespaces {
        mounts::enter(plan)?;
    }
    Ok(())
}

/// What a process does to itself before it runs the command.
struct Confinement {
    calls: Vec<Call>,
    filter: Option<Filter>,
}

impl Confinement {
    fn new(plan: &Plan) -> Result<Self> {
        let mut calls = resource_limits(plan)?;
        calls.push(privileges::gain_none());
        if plan.walls == Walls::Landlock {
            let ruleset = Argument::File(landlock::ruleset(plan)?);
            calls.push(Call::new("apply Landlock", libc::SYS_landlock_restrict_self, [ruleset]));
        }
        calls.extend(privileges::give_up(plan));
        Ok(Self { calls, filter: Filter::new(plan) })
    }

    fn give_up_powers(&mut self) -> Result<()> {
        self.calls.iter_mut().try_for_each(Call::make)?;
        hide_own_memory()?;
        // This comes last, since a change of user undoes it.
        Ok(prctl::set_pdeathsig(Signal::SIGKILL)?)
    }
}

fn resource_limits(plan: &Plan) -> Result<Vec<Call>> {
    // The kernel counts all of a user's threads, unless the run has a user or a user namespace to itself.
    let others = if plan.user.is_some() { 0 } else { processes::threads_on_this_machine() };
    let threads = plan.limits.processes.saturating_mul(THREADS_FOR_EACH_PROCESS).saturating_add(others + 256);
    let processors = nix::unistd::sysconf(nix::unistd::SysconfVar::_NPROCESSORS_ONLN)?.map_or(1, |count| count as u64);
    let limits = [
        (Resource::RLIMIT_CORE, 0),
        (Resource::RLIMIT_FSIZE, plan.limits.disk_bytes.saturating_add(1)),
        (Resource::RLIMIT_NPROC, threads),
        // Ends an endless loop even if its supervisor was killed.
        (
            Resource::RLIMIT_CPU,
            plan.limits.time.as_secs().saturating_add(60).saturating_mul(processors).min(u32::MAX.into()),
        ),
    ];
    let call = |(resource, most): (Resource, u64)| {
        let both = most.min(getrlimit(resource)?.0).to_ne_bytes().repeat(2);
        let arguments = [Argument::Number(0), Argument::Number(resource as u64), Argument::Bytes(both)];
        Ok(Call::new("set a limit", libc::SYS_prlimit64, arguments))
    };
    limits.into_iter().map(call).collect()
}
