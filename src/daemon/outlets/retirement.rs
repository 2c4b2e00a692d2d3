//! Closes a game once every outlet has finished with it.
//!
//! A daemon that starts reads only the open games. So a game must stay open for as long as any outlet
//! has work left for it, or a crash would lose that work.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::daemon::storage::Storage;

/// An outlet keeps its clone until it has finished with the game. Dropping the last closes the game.
#[derive(Clone)]
pub struct Retirement(Arc<Shared>);

struct Shared {
    game: String,
    storage: Storage,
    is_cancelled: AtomicBool,
}

impl Retirement {
    pub fn new(game: String, storage: Storage) -> Self {
        Self(Arc::new(Shared { game, storage, is_cancelled: AtomicBool::new(false) }))
    }

    pub fn game(&self) -> &str {
        &self.0.game
    }

    /// Leaves the game open until the daemon next starts.
    pub fn cancel(&self) {
        self.0.is_cancelled.store(true, Ordering::Relaxed);
    }
}

impl Drop for Retirement {
    fn drop(&mut self) {
        // An outlet that panics has not finished its work.
        if std::thread::panicking() {
            self.cancel();
        }
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        if !*self.is_cancelled.get_mut() {
            self.storage.close(std::mem::take(&mut self.game));
        }
    }
}
