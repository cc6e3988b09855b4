//! Has a fork of a warm interpreter take the starter's place, inside the same walls.

use std::fs::{self, File};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;

use anyhow::Result;
use serde_json::json;

use super::calls::{Argument, Call};
use super::{Confinement, privileges};
use crate::sandbox::Trust;
use crate::sandbox::plan::{self, EXCHANGE, PYTHON, Plan, Walls};

pub fn can_confine_a_fork(plan: &Plan) -> bool {
    let asks_about_files = plan.trust == Trust::Stranger && plan.user.is_none();
    // Yama lets a supervisor read a path only from the memory of its own descendants, and a fork is not one.
    let yama = || fs::read_to_string("/proc/sys/kernel/yama/ptrace_scope").is_ok_and(|scope| scope.trim() != "0");
    plan.walls == Walls::Namespaces || plan.walls == Walls::Landlock && !(asks_about_files && yama())
}

/// Puts up the walls, and sends the fork what it needs to enter them.
pub fn hand_to_fork(plan: &Plan, line: &mut UnixStream, output: BorrowedFd, news: BorrowedFd) -> Result<()> {
    let mut confinement = Confinement::new(plan)?;
    super::change_root(plan)?;
    let joins = joins(plan)?;
    // The run can see this process, so it too must have nothing to offer.
    confinement.give_up_powers()?;
    let files = joins.iter().chain(&confinement.calls).flat_map(Call::files);
    plan::send_files(line, &[output, news].into_iter().chain(files.map(AsFd::as_fd)).collect::<Vec<_>>())?;
    let request = json!({
        "joins": joins,
        "calls": confinement.calls,
        "filter": confinement.filter,
        "asks": confinement.filter.as_ref().is_some_and(|filter| filter.asks()),
        "seccomp": libc::SYS_seccomp,
        "folder": plan.folder,
        "judges": ([EXCHANGE, PYTHON].map(|name| format!("{}/", plan.shared.join(name).display()))),
        "argv": plan.argv.iter().map(|argument| argument.to_str()).collect::<Vec<_>>(),
        "env": plan.env.iter().map(|(name, value)| [name.to_str(), value.to_str()]).collect::<Vec<_>>(),
    });
    plan::send(line, &request)
}

/// The calls that lead into this process's namespaces.
fn joins(plan: &Plan) -> Result<Vec<Call>> {
    let kinds = [
        ("user", !privileges::can_mount()),
        ("net", !plan.has_network()),
        ("ipc", !plan.has_network()),
        ("pid", true),
        ("mnt", true),
    ];
    let join = |(kind, _)| {
        let namespace = File::open(format!("/proc/self/ns/{kind}"))?;
        Ok(Call::new("join a namespace", libc::SYS_setns, [Argument::File(namespace.into())]))
    };
    kinds.into_iter().filter(|&(_, made)| made && plan.walls == Walls::Namespaces).map(join).collect()
}
