//! A run that another thread may make ahead of time, and that is otherwise made when its result is asked for.

use std::sync::{Mutex, MutexGuard};

pub struct Pending<'a, T>(Mutex<State<'a, T>>);

enum State<'a, T> {
    Waiting(Box<dyn FnOnce() -> T + Send + 'a>),
    Made(T),
    Gone,
}

impl<'a, T> Pending<'a, T> {
    pub fn new(run: impl FnOnce() -> T + Send + 'a) -> Self {
        Self(Mutex::new(State::Waiting(Box::new(run))))
    }

    /// Makes the run, unless that has begun or been called off.
    pub fn make(&self) {
        if let Ok(mut state) = self.0.try_lock() {
            *state = match std::mem::replace(&mut *state, State::Gone) {
                State::Waiting(run) => State::Made(run()),
                other => other,
            };
        }
    }

    pub fn result(&self) -> T {
        match std::mem::replace(&mut *self.lock(), State::Gone) {
            State::Waiting(run) => run(),
            State::Made(result) => result,
            State::Gone => unreachable!("a result is asked for once"),
        }
    }

    /// The result of a run that has begun. One that has not is called off.
    pub fn result_if_begun(&self) -> Option<T> {
        match std::mem::replace(&mut *self.lock(), State::Gone) {
            State::Made(result) => Some(result),
            State::Waiting(_) | State::Gone => None,
        }
    }

    fn lock(&self) -> MutexGuard<'_, State<'a, T>> {
        self.0.lock().expect("the run did not panic")
    }
}
