//! A run whose result is wanted later.

use std::thread::{Scope, ScopedJoinHandle};

/// A run that is under way beside the visible one, or that is made only if its result is asked for.
pub enum Pending<'scope, T> {
    Started(ScopedJoinHandle<'scope, T>),
    Deferred(Box<dyn FnOnce() -> T + 'scope>),
}

impl<'scope, T: Send + 'scope> Pending<'scope, T> {
    pub fn new(scope: &'scope Scope<'scope, '_>, at_once: bool, run: impl FnOnce() -> T + Send + 'scope) -> Self {
        if at_once { Self::Started(scope.spawn(run)) } else { Self::Deferred(Box::new(run)) }
    }

    pub fn result(self) -> T {
        match self {
            Self::Started(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Self::Deferred(run) => run(),
        }
    }
}
