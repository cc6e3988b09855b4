//! Watches a run until it ends or passes a limit.

use std::io::{IoSliceMut, PipeReader, Read};
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use nix::errno::Errno;
use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::poll::{PollFd, PollFlags, poll};
use nix::sys::socket::{ControlMessageOwned, MsgFlags, recvmsg};
use nix::unistd::{AccessFlags, Pid};

use super::family::Family;
use super::output::Output;
use super::starter::News;
use crate::sandbox::plan::{Outcome, Plan};
use crate::sandbox::{Ending, Network, Trust, scratch, system};

const TICK_MS: u8 = 25;
/// What a file or folder counts as at least, so that a flood of empty ones passes the limit too.
const ENTRY_BYTES: u64 = 4096;

/// What is in a folder with a longer path may be out of a walk's reach.
const DEEPEST_PATH_BYTES: usize = libc::PATH_MAX as usize - 512;

pub struct Watch<'a> {
    plan: &'a Plan,
    /// `None` once every writer has closed it.
    pipe: Option<PipeReader>,
    output: Output,
    news: Vec<u8>,
    /// Where the kernel asks about the system calls that the walls leave to the supervisor.
    questions: Option<OwnedFd>,
    wanted_a_socket: bool,
    started: Instant,
    processes: Pace,
    disk: Pace,
}

impl<'a> Watch<'a> {
    pub fn new(plan: &'a Plan, pipe: PipeReader) -> Self {
        let started = Instant::now();
        let (processes, disk) =
            (Pace::new(Duration::from_millis(TICK_MS.into())), Pace::new(Duration::from_millis(100)));
        Self {
            plan,
            pipe: Some(pipe),
            output: Output::default(),
            news: Vec::new(),
            questions: None,
            wanted_a_socket: false,
            started,
            processes,
            disk,
        }
    }

    pub fn until_the_end(mut self, judge: &UnixStream, news: &UnixStream, family: Family) -> Result<Outcome> {
        self.pipe.as_ref().map(|pipe| fcntl(pipe, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))).transpose()?;
        let ending = self.wait(judge, news, &family);
        drop(family);
        while self.read_output() {}
        let ending = match ending? {
            // A limit that was passed between two looks counts too.
            Ending::Exited(_) | Ending::Signalled(_) if self.over_output() => Ending::OverOutput,
            Ending::Exited(_) | Ending::Signalled(_) if over_disk(self.plan, &[]) => Ending::OverDisk,
            Ending::Signalled(libc::SIGXFSZ) => Ending::OverDisk,
            ending => ending,
        };
        let refuses_unseen = self.plan.network == Network::Apart && self.questions.is_none();
        Ok(Outcome { ending, output: self.output.into_text(), wanted_a_socket: self.wanted_a_socket || refuses_unseen })
    }

    fn wait(&mut self, judge: &UnixStream, news: &UnixStream, family: &Family) -> Result<Ending> {
        loop {
            let [judge_left, has_news, has_output, has_question] = self.poll(judge, news)?;
            if judge_left {
                bail!("the judge has gone");
            }
            if has_output {
                self.read_output();
            }
            if let (true, Some(questions)) = (has_question, &self.questions) {
                self.wanted_a_socket |= system::answer(questions.as_fd(), self.plan, &|| family.members());
            }
            if has_news && !self.read_news(news)? {
                // With no last message, the command has killed the starter.
                let last = serde_json::Deserializer::from_slice(&self.news).into_iter::<News>().next();
                let last = last.and_then(Result::ok).unwrap_or(Ok(Ending::Signalled(libc::SIGKILL)));
                return last.map_err(anyhow::Error::msg);
            }
            if let Some(ending) = self.passed_limit(family) {
                return Ok(ending);
            }
        }
    }

    fn poll(&self, judge: &UnixStream, news: &UnixStream) -> Result<[bool; 4]> {
        let sources = [
            Some(judge.as_fd()),
            Some(news.as_fd()),
            self.pipe.as_ref().map(AsFd::as_fd),
            self.questions.as_ref().map(AsFd::as_fd),
        ];
        let mut polled: Vec<_> =
            sources.iter().flatten().map(|&source| PollFd::new(source, PollFlags::POLLIN)).collect();
        match poll(&mut polled, TICK_MS) {
            Ok(_) | Err(Errno::EINTR) => {}
            Err(error) => return Err(error.into()),
        }
        let mut ready = polled.iter().map(|source| source.any() == Some(true));
        Ok(sources.map(|source| source.is_some() && ready.next() == Some(true)))
    }

    /// Whether there was anything to read.
    fn read_output(&mut self) -> bool {
        let mut buffer = [0; 64 * 1024];
        match self.pipe.as_mut().map(|pipe| pipe.read(&mut buffer)) {
            Some(Ok(0)) => self.pipe = None,
            Some(Ok(count)) => {
                self.output.push(&buffer[..count]);
                return !self.over_output();
            }
            _ => {}
        }
        false
    }

    /// Whether more is to come.
    fn read_news(&mut self, news: &UnixStream) -> Result<bool> {
        let (mut buffer, mut attachments) = ([0; 4096], nix::cmsg_space!(RawFd));
        let mut buffers = [IoSliceMut::new(&mut buffer)];
        let message = recvmsg::<()>(news.as_raw_fd(), &mut buffers, Some(&mut attachments), MsgFlags::empty())?;
        if let Some(ControlMessageOwned::ScmRights(attached)) = message.cmsgs()?.next() {
            // SAFETY: the kernel has just made this descriptor, and nothing else owns it.
            self.questions = attached.first().map(|&number| unsafe { OwnedFd::from_raw_fd(number) });
        }
        let count = message.bytes;
        self.news.extend(&buffer[..count]);
        Ok(count > 0 && !self.news.ends_with(b"\n"))
    }

    fn over_output(&self) -> bool {
        self.output.total_bytes > self.plan.limits.output_bytes
    }

    fn passed_limit(&mut self, family: &Family) -> Option<Ending> {
        let (plan, limits) = (self.plan, &self.plan.limits);
        if self.started.elapsed() > limits.time {
            return Some(Ending::TimedOut);
        }
        if self.over_output() {
            return Some(Ending::OverOutput);
        }
        let crowded = || {
            let members = family.members();
            if members.len() as u64 > limits.processes {
                return Some(Ending::OverProcesses);
            }
            system::uses_more_memory(&members, limits.memory_bytes).then_some(Ending::OverMemory)
        };
        let full = || over_disk(plan, &family.members()).then_some(Ending::OverDisk);
        self.processes.when_due(crowded).or_else(|| self.disk.when_due(full))
    }
}

fn over_disk(plan: &Plan, family: &[Pid]) -> bool {
    let mut bytes = system::unlinked_bytes(family);
    let folder = if plan.jail.is_some() { &plan.shared } else { &plan.scratch };
    // An honest test may lock a folder to see an error. A stranger may do it to hide files.
    let needed = if plan.trust == Trust::Stranger { AccessFlags::R_OK | AccessFlags::X_OK } else { AccessFlags::F_OK };
    scratch::walk_unlocking(folder, needed, &mut |path, found| {
        if plan.trust == Trust::Stranger && path.as_os_str().len() > DEEPEST_PATH_BYTES {
            bytes = u64::MAX;
        } else if plan.staged_at <= found.into() {
            bytes = bytes.saturating_add((found.blocks() * 512).max(ENTRY_BYTES));
        }
    });
    bytes > plan.limits.disk_bytes
}

/// Spaces a measurement out, so that it takes a small share of one core however large the run grows.
struct Pace {
    gap: Duration,
    due: Instant,
}

impl Pace {
    const LONGEST_GAP: Duration = Duration::from_secs(5);

    fn new(gap: Duration) -> Self {
        Self { gap, due: Instant::now() + gap }
    }

    fn when_due(&mut self, measure: impl FnOnce() -> Option<Ending>) -> Option<Ending> {
        let start = Instant::now();
        if start < self.due {
            return None;
        }
        let ending = measure();
        self.due = Instant::now() + (start.elapsed() * 20).clamp(self.gap, self.gap * 40).min(Self::LONGEST_GAP);
        ending
    }
}
