//! Opens and closes devices away from the tables' thread.
//!
//! Either can block for a long time. For example, closing a serial port waits up to 30 s for bytes
//! that the port could not send, and no board could be read during that wait.

use std::ops::{Deref, DerefMut};
use std::panic::resume_unwind;
use std::time::Duration;

use tokio::runtime;
use tokio::sync::Semaphore;
use tokio::task::JoinError;

pub trait Device: Send + 'static {
    /// Throws away whatever has not been sent, so that closing need not wait for it.
    fn discard_unsent(&self);
}

/// A device that is closed on another thread when it is dropped.
#[derive(Debug)]
pub struct OpenDevice<T: Device>(Option<T>);

impl<T: Device> OpenDevice<T> {
    pub fn new(device: T) -> Self {
        Self(Some(device))
    }
}

impl<T: Device> Deref for OpenDevice<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_ref().unwrap_or_else(|| unreachable!("the device is taken out only as it is dropped"))
    }
}

impl<T: Device> DerefMut for OpenDevice<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.0.as_mut().unwrap_or_else(|| unreachable!("the device is taken out only as it is dropped"))
    }
}

impl<T: Device> Drop for OpenDevice<T> {
    fn drop(&mut self) {
        if let (Some(device), Ok(runtime)) = (self.0.take(), runtime::Handle::try_current()) {
            runtime.spawn_blocking(move || device.discard_unsent());
        }
    }
}

/// Runs `open` on another thread. If the caller stops waiting, the result is dropped, so `open` should
/// return its device as an [`OpenDevice`].
pub async fn open_off_thread<T: Send + 'static>(open: impl FnOnce() -> T + Send + 'static) -> T {
    // A large hall opens all its ports at once, and would start hundreds of threads for that. So only
    // a few are opened at a time, and one that blocks soon gives up its turn.
    static TURNS: Semaphore = Semaphore::const_new(4);
    const LONGEST_TURN: Duration = Duration::from_millis(50);

    let turn = TURNS.acquire().await;
    let mut task = tokio::task::spawn_blocking(open);
    let in_turn = tokio::time::timeout(LONGEST_TURN, &mut task).await;
    drop(turn);
    let outcome = match in_turn {
        Ok(outcome) => outcome,
        Err(_) => task.await,
    };
    match outcome.map_err(JoinError::try_into_panic) {
        Ok(opened) => opened,
        Err(Ok(panic)) => resume_unwind(panic),
        // The work is cancelled only as the runtime shuts down, and then the caller is dropped too.
        Err(Err(_)) => std::future::pending().await,
    }
}
