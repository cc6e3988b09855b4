//! The system calls that a run may not make, or must ask its supervisor to make.

use std::os::fd::{FromRawFd, OwnedFd};

use anyhow::{Context, Result};
use libc::*;
use nix::errno::Errno;
use serde::Serialize;

use super::broker::{CHANGES, MARKS, NAME_CACHE_SOCKET, SOCKET_CALLS};
use crate::sandbox::plan::{Plan, Walls};
use crate::sandbox::{Network, Trust};

const ALLOW: u32 = SECCOMP_RET_ALLOW;
const ASK: u32 = SECCOMP_RET_USER_NOTIF;
const DENY: u32 = fail(EPERM);
/// Programs have another way for a call that the kernel or the file system lacks.
const MISSING: u32 = fail(ENOSYS);
const UNSUPPORTED: u32 = fail(EOPNOTSUPP);
const PRETEND: u32 = fail(0);

const fn fail(error: c_int) -> u32 {
    SECCOMP_RET_ERRNO | error.cast_unsigned()
}

const FCHMODAT2: c_long = 452;
const SETXATTRAT: c_long = 463;
const REMOVEXATTRAT: c_long = 466;
const FILE_SETATTR: c_long = 469;

#[cfg(target_arch = "x86_64")]
mod architecture {
    pub const ID: u32 = 0xC000_003E;
    /// Older forms of calls, which C libraries can do without.
    pub const OLD_CALLS: &[libc::c_long] = &[libc::SYS_utime, libc::SYS_utimes, libc::SYS_futimesat];

    pub const CHOWN: &[libc::c_long] = &[libc::SYS_chown, libc::SYS_lchown];
}

#[cfg(not(target_arch = "x86_64"))]
mod architecture {
    pub const ID: u32 = if cfg!(target_arch = "aarch64") { 0xC000_00B7 } else { 0xC000_00F3 };
    pub const OLD_CALLS: &[libc::c_long] = &[];

    pub const CHOWN: &[libc::c_long] = &[];
}

/// A classic BPF program, in which the first rule that matches decides.
/// The crates that compile these cannot have the kernel ask a supervisor.
#[derive(Serialize)]
pub struct Filter(Vec<(u16, u8, u8, u32)>);

impl Filter {
    /// `None` where the other walls are enough.
    pub fn new(plan: &Plan) -> Option<Self> {
        let (stranger, shares_network) = (plan.trust == Trust::Stranger, plan.walls != Walls::Namespaces);
        let cuts_network = plan.network == Network::Apart || (plan.network == Network::Cut && shares_network);
        if !stranger && !cuts_network {
            return None;
        }
        let mut filter = Self::native_calls_only();
        filter.on(&[SYS_io_uring_setup], MISSING);
        filter.limit_sockets(plan);
        if stranger {
            // These reach the grader's keys, or take memory or disk space that is not seen in time.
            filter.on(
                &[SYS_keyctl, SYS_add_key, SYS_request_key, SYS_bpf, SYS_perf_event_open, SYS_userfaultfd],
                MISSING,
            );
            filter.on(&[SYS_shmget, SYS_shmat, SYS_shmctl, SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl], MISSING);
            filter.on(&[SYS_semget, SYS_semtimedop, SYS_semop, SYS_semctl, SYS_mq_open, SYS_mq_unlink], MISSING);
            filter.on(&[SYS_unshare, SYS_mount, SYS_fsopen], DENY);
            filter.on(&[SYS_fallocate], UNSUPPORTED);
        }
        if stranger && plan.walls == Walls::Landlock {
            filter.guard_attributes(plan);
            if plan.user.is_none() {
                filter.guard_processes();
            }
        }
        filter.decide(ALLOW);
        Some(filter)
    }

    fn limit_sockets(&mut self, plan: &Plan) {
        let own_namespace = plan.walls == Walls::Namespaces;
        if plan.network == Network::Apart {
            self.on_values(SYS_socket, &NAME_CACHE_SOCKET, ALLOW);
            return self.on(SOCKET_CALLS, ASK);
        }
        for family in [AF_INET, AF_INET6] {
            self.on_values(SYS_socket, &[(0, family)], if plan.has_network() || own_namespace { ALLOW } else { ASK });
        }
        self.on_values(SYS_socket, &[(0, AF_NETLINK)], ALLOW);
        if own_namespace || plan.trust == Trust::Own {
            self.on_values(SYS_socket, &[(0, AF_UNIX)], ALLOW);
        } else {
            // Landlock does not guard Unix sockets, and one of a datagram pair can send to any.
            for flags in [0, SOCK_CLOEXEC, SOCK_NONBLOCK, SOCK_CLOEXEC | SOCK_NONBLOCK] {
                self.on_values(SYS_socketpair, &[(1, SOCK_STREAM | flags)], ALLOW);
                self.on_values(SYS_socketpair, &[(1, SOCK_SEQPACKET | flags)], ALLOW);
            }
            self.on(&[SYS_socketpair], DENY);
            for (level, option) in MARKS {
                self.on_values(SYS_setsockopt, &[(1, level), (2, option)], PRETEND);
            }
        }
        self.on(&[SYS_socket], fail(EAFNOSUPPORT));
    }

    /// Landlock guards what is in a file, but not its mode, owner, times or attributes.
    fn guard_attributes(&mut self, plan: &Plan) {
        self.on(&[SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SETXATTRAT], UNSUPPORTED);
        self.on(&[SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr, REMOVEXATTRAT], UNSUPPORTED);
        self.on(&[FCHMODAT2, FILE_SETATTR], MISSING);
        self.on(architecture::OLD_CALLS, MISSING);
        if plan.user.is_none() {
            self.on(CHANGES, ASK);
            self.on(&[architecture::CHOWN, &[SYS_fchown, SYS_fchownat]].concat(), PRETEND);
        }
    }

    /// The run has the grader's user, and so could otherwise kill or starve the grader's processes.
    fn guard_processes(&mut self) {
        let signals = [SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo];
        let settings = [SYS_prlimit64, SYS_sched_setaffinity, SYS_sched_setscheduler, SYS_sched_setattr];
        for call in signals.into_iter().chain(settings) {
            self.on_values(call, &[(0, 0)], ALLOW);
            self.on(&[call], ASK);
        }
        self.on(&[SYS_pidfd_open, SYS_pidfd_send_signal], MISSING);
        self.on(&[SYS_setpriority, SYS_ioprio_set], PRETEND);
        // Each has the kernel signal a process when a file is ready.
        let (set_owner_ex, file_set_owner, socket_set_group) = (15, 0x8901, 0x8902);
        [F_SETOWN, set_owner_ex].into_iter().for_each(|command| self.on_values(SYS_fcntl, &[(1, command)], DENY));
        [file_set_owner, socket_set_group]
            .into_iter()
            .for_each(|request| self.on_values(SYS_ioctl, &[(1, request)], DENY));
    }

    /// Another architecture's calls have other numbers, and would pass every rule.
    fn native_calls_only() -> Self {
        const FIRST_X32_CALL: u32 = 0x4000_0000;
        let mut filter = Self(Vec::new());
        filter.load(std::mem::offset_of!(seccomp_data, arch));
        filter.jump(BPF_JEQ, architecture::ID, 1, 0);
        filter.decide(MISSING);
        filter.load(std::mem::offset_of!(seccomp_data, nr));
        filter.jump(BPF_JGE, FIRST_X32_CALL, 0, 1);
        filter.decide(MISSING);
        filter
    }

    fn on(&mut self, calls: &[c_long], action: u32) {
        for &call in calls {
            self.jump(BPF_JEQ, call as u32, 0, 1);
            self.decide(action);
        }
    }

    /// Matches a call whose `int` arguments, by position, have these values.
    fn on_values(&mut self, call: c_long, values: &[(usize, c_int)], action: u32) {
        let mut to_the_end = 2 * values.len() as u8 + 1;
        self.jump(BPF_JEQ, call as u32, 0, to_the_end + 1);
        for &(position, value) in values {
            to_the_end -= 2;
            self.load(std::mem::offset_of!(seccomp_data, args) + position * size_of::<u64>());
            self.jump(BPF_JEQ, value.cast_unsigned(), 0, to_the_end);
        }
        self.decide(action);
        self.load(std::mem::offset_of!(seccomp_data, nr));
    }

    fn load(&mut self, offset: usize) {
        self.0.push(((BPF_LD | BPF_W | BPF_ABS) as u16, 0, 0, offset as u32));
    }

    fn jump(&mut self, test: u32, value: u32, if_so: u8, if_not: u8) {
        self.0.push(((BPF_JMP | test | BPF_K) as u16, if_so, if_not, value));
    }

    fn decide(&mut self, action: u32) {
        self.0.push(((BPF_RET | BPF_K) as u16, 0, 0, action));
    }

    pub fn asks(&self) -> bool {
        self.0.iter().any(|&(.., action)| action == ASK)
    }

    /// Returns the line on which the kernel asks. Where it cannot ask, those calls fail.
    pub fn install(&self) -> Result<Option<OwnedFd>> {
        let mut program: Vec<_> = self.0.iter().map(|&(code, jt, jf, k)| sock_filter { code, jt, jf, k }).collect();
        let program = sock_fprog { len: program.len().try_into()?, filter: program.as_mut_ptr() };
        // SAFETY: the program outlives the call, which copies it.
        let install =
            |flags: c_ulong| Errno::result(unsafe { syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program) });
        if self.asks()
            && let Ok(line) = install(SECCOMP_FILTER_FLAG_NEW_LISTENER)
        {
            // SAFETY: the kernel has just made this descriptor, and nothing else owns it.
            return Ok(Some(unsafe { OwnedFd::from_raw_fd(line.try_into()?) }));
        }
        install(0).map(|_| None).context("cannot filter system calls")
    }
}
