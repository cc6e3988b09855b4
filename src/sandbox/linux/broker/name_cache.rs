//! glibc tries nscd's socket whenever it looks up a user or a group, and gives the same answer without it.

use libc::{AF_UNIX, SOCK_CLOEXEC, SOCK_NONBLOCK, SOCK_STREAM, c_int, sa_family_t};

use super::caller::Caller;

/// The arguments, by position, with which glibc makes that socket. It reaches nothing until it is connected or bound.
pub const NAME_CACHE_SOCKET: [(usize, c_int); 2] = [(0, AF_UNIX), (1, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK)];

const PATHS: [&[u8]; 2] = [b"/var/run/nscd/socket\0", b"/run/nscd/socket\0"];

/// The caller can change the address afterwards, so this must not decide whether a call goes ahead.
pub fn is_at(caller: &Caller, address: u64) -> bool {
    let mut bytes = [0; size_of::<libc::sockaddr_un>()];
    let family = (AF_UNIX as sa_family_t).to_ne_bytes();
    caller.read(address, &mut bytes).is_ok()
        && bytes.strip_prefix(&family).is_some_and(|path| PATHS.iter().any(|known| path.starts_with(known)))
}
