//! Answers for the system calls that the [filter](super::filter) leaves to the supervisor.

mod attributes;
mod caller;
mod loopback;
mod name_cache;

use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::path::Path;

use nix::errno::Errno;
use nix::unistd::Pid;

use crate::sandbox::Network;
use crate::sandbox::plan::Plan;
pub use attributes::CHANGES;
use caller::Caller;
pub use loopback::MARKS;
pub use name_cache::NAME_CACHE_SOCKET;

/// Refused to a run that is kept apart.
pub const SOCKET_CALLS: &[libc::c_long] = &[libc::SYS_socket, libc::SYS_connect, libc::SYS_bind];

enum Answer {
    Done,
    /// Safe only for a call that was judged by its registers, since the caller can still change its memory.
    GoAhead,
    Opened(OwnedFd),
}

/// `family` lists the run's processes. Returns whether the run was refused a socket that it may miss.
pub fn answer(line: BorrowedFd, plan: &Plan, family: &dyn Fn() -> Vec<Pid>) -> bool {
    // SAFETY: all zeros is a valid value, and the one that the kernel asks for.
    let mut question: libc::seccomp_notif = unsafe { std::mem::zeroed() };
    if control(line, libc::SECCOMP_IOCTL_NOTIF_RECV, &mut question).is_err() {
        return false;
    }
    let (call, arguments) = (libc::c_long::from(question.data.nr), question.data.args);
    let [first, second, third, ..] = arguments.map(|argument| argument as libc::c_int);
    let caller = Caller::new(question.pid);
    let is_refused = plan.network == Network::Apart && SOCKET_CALLS.contains(&call);
    let may_be_missed = is_refused && !(call == libc::SYS_connect && name_cache::is_at(&caller, arguments[1]));
    let answer = match call {
        _ if is_refused => Err(Errno::EAFNOSUPPORT),
        libc::SYS_socket => loopback::socket(plan, first, second, third).map(Answer::Opened),
        _ if CHANGES.contains(&call) => attributes::change(plan, &caller, call, arguments).map(|()| Answer::Done),
        _ => is_among(first, &family()).then_some(Answer::GoAhead).ok_or(Errno::ESRCH),
    };
    let sent = answer.and_then(|answer| match answer {
        Answer::Done => Ok((0, 0)),
        Answer::GoAhead => Ok((0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32)),
        Answer::Opened(socket) => {
            let newfd_flags = (second & libc::SOCK_CLOEXEC).cast_unsigned();
            let srcfd = socket.as_raw_fd().cast_unsigned();
            let mut gift = libc::seccomp_notif_addfd { id: question.id, flags: 0, srcfd, newfd: 0, newfd_flags };
            control(line, libc::SECCOMP_IOCTL_NOTIF_ADDFD, &mut gift).map(|number| (number.into(), 0))
        }
    });
    let ((val, flags), error) = sent.map_or_else(|error| ((0, 0), -(error as i32)), |sent| (sent, 0));
    // This fails only if the caller has died or been interrupted.
    let _ = control(
        line,
        libc::SECCOMP_IOCTL_NOTIF_SEND,
        &mut libc::seccomp_notif_resp { id: question.id, val, error, flags },
    );
    may_be_missed
}

fn control<T>(line: BorrowedFd, request: libc::Ioctl, data: &mut T) -> nix::Result<libc::c_int> {
    // SAFETY: each request above is passed the structure that it is defined with.
    Errno::result(unsafe { libc::ioctl(line.as_raw_fd(), request, std::ptr::from_mut(data)) })
}

/// Whether a process, a thread or, if negative, a process group is one of the run's.
fn is_among(target: libc::pid_t, family: &[Pid]) -> bool {
    family.iter().any(|&process| match target {
        -1 => false,
        ..0 => nix::unistd::getpgid(Some(process)).is_ok_and(|group| -group.as_raw() == target),
        _ => Path::new(&format!("/proc/{process}/task/{target}")).exists(),
    })
}
