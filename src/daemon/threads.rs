//! Starts threads. Work that can wait runs at a low priority, so that it does not delay a move.

use std::panic::resume_unwind;
use std::{io, thread};

use tokio::runtime;

/// This is in the units of nice(2).
const NICENESS: i32 = 10;

pub fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    thread::Builder::new().name(name.to_owned()).spawn(work).map(drop)
}

/// On Linux each thread has a priority of its own, so this does not slow the rest of the process.
pub fn spawn_low_priority(name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    spawn(name, || {
        rustix::process::nice(NICENESS).ok();
        work();
    })
}

pub fn start_runtime(
    thread: impl FnOnce(Box<dyn FnOnce() + Send>) -> io::Result<()>,
) -> io::Result<runtime::Handle> {
    let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
    let handle = runtime.handle().clone();
    thread(Box::new(move || runtime.block_on(std::future::pending())))?;
    Ok(handle)
}

/// Runs some `work` that may block on a thread and a runtime of its own. Whatever tasks it spawns end with it.
/// Returns `None` if the thread cannot be started, or panics.
pub fn on_own_runtime<T: Send + 'static>(
    name: &str,
    work: impl AsyncFnOnce() -> T + Send + 'static,
) -> impl Future<Output = Option<T>> + Send + 'static {
    let (sender, outcome) = tokio::sync::oneshot::channel();
    let run = move || {
        if let Ok(outcome) =
            runtime::Builder::new_current_thread().enable_all().build().map(|own| own.block_on(work()))
        {
            sender.send(outcome).ok();
        }
    };
    spawn(name, run).ok();
    async { outcome.await.ok() }
}

/// Shares the `items` among all cores, including this thread's, and returns the results in order.
pub fn on_every_core<T: Sync, U: Send>(items: &[T], work: impl Fn(&T) -> U + Sync) -> Vec<U> {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let mut shares = items.chunks(items.len().div_ceil(cores).max(1));
    let map = |share: &[T]| share.iter().map(&work).collect::<Vec<_>>();
    thread::scope(|scope| {
        let own = shares.next().unwrap_or_default();
        let others: Vec<_> = shares.map(|share| scope.spawn(|| map(share))).collect();
        let joined =
            others.into_iter().flat_map(|other| other.join().unwrap_or_else(|panic| resume_unwind(panic)));
        map(own).into_iter().chain(joined).collect()
    })
}
