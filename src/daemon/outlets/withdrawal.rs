//! Tells sheets and mail, wherever they are waiting, that their result no longer stands.
//!
//! A message down the same queues would arrive too late, since it would wait behind the sheets of
//! every other game. So each order carries a flag, which is checked just before anything leaves.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak};

/// All that is made for one result of a game shares one of these.
#[derive(Clone, Default)]
pub struct Withdrawal(Arc<AtomicBool>);

impl Withdrawal {
    pub fn has_happened(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// The flag of each game's present result, for as long as anything waits with it.
#[derive(Clone, Default)]
pub struct Withdrawals(Arc<Mutex<BTreeMap<String, Weak<AtomicBool>>>>);

impl Withdrawals {
    pub fn watch(&self, game: &str) -> Withdrawal {
        let mut flags = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        flags.retain(|_, flag| flag.strong_count() > 0);
        let flag = flags.get(game).and_then(Weak::upgrade).unwrap_or_default();
        flags.insert(game.to_owned(), Arc::downgrade(&flag));
        Withdrawal(flag)
    }

    /// Returns whether anything was waiting. What is ordered after this gets a new flag.
    pub fn withdraw(&self, game: &str) -> bool {
        let flag = self.0.lock().unwrap_or_else(PoisonError::into_inner).remove(game);
        flag.and_then(|flag| flag.upgrade()).map(|flag| flag.store(true, Ordering::Relaxed)).is_some()
    }
}
