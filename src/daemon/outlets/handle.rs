//! How tables and the hall reach the outlets, without knowing which there are.

use std::io;
use std::sync::{Arc, mpsc};

use super::broadcast::BroadcastHandle;
use super::match_sheets::{MatchPrinting, MatchSheets};
use super::retirement::Retirement;
use super::sheets::SheetRenderer;
use super::withdrawal::{Withdrawal, Withdrawals};
use super::{Context, OutletEvent, Subscribers};
use crate::api::Update;
use crate::config;
use crate::daemon::threads::spawn_low_priority;
use crate::game::{Entry, Game};
use crate::journal::{CopyPlan, Owed};
use crate::table::Event;
use crate::tournament::Match;

/// What is to be done about a game's result.
pub enum Order {
    /// Makes the sheets, and then whatever else is owed for the result.
    Make(Box<Game>, Owed),
    /// The result was undone or replaced, so its sheets and mail must not go out any more.
    Withdraw(String),
    /// No table holds this game any more.
    Retire(String),
    /// Brings the sheet of a team match up to date.
    MatchSheet(Box<Match>, MatchPrinting),
}

impl Order {
    pub fn all_for(events: &[Event], copies: &CopyPlan) -> Vec<Self> {
        let order = |event: &Event| match event {
            Event::Sheets { game, print } => {
                let sheets = Owed::in_full(if *print { &copies.printed } else { &[] });
                let mail =
                    copies.mail_for(game, events).into_iter().map(|copy| (copy, game.editions())).collect();
                Some(Self::Make(game.clone(), Owed { mail, ..sheets }))
            }
            Event::Entered(id, Entry::Rewind { .. } | Entry::Ended(_)) => Some(Self::Withdraw(id.clone())),
            Event::Shelved(game) => Some(Self::Retire(game.id().to_owned())),
            _ => None,
        };
        events.iter().filter_map(order).collect()
    }
}

#[derive(Clone)]
pub struct OutletsHandle {
    pub broadcast: BroadcastHandle,
    subscribers: Arc<Subscribers>,
    queue: mpsc::Sender<Queued>,
    withdrawals: Withdrawals,
}

/// These share one queue, so that no outlet hears that a game has retired before it gets the game's sheets.
enum Queued {
    Make(Box<Game>, Owed, Withdrawal),
    Retire(String),
    MatchSheet(Box<Match>, MatchPrinting),
}

impl OutletsHandle {
    /// Starts the thread that makes the sheets.
    pub(super) fn start(
        context: &Context,
        subscribers: Subscribers,
        broadcast: BroadcastHandle,
    ) -> io::Result<Self> {
        let ((queue, queued), subscribers) = (mpsc::channel(), Arc::new(subscribers));
        let handle =
            Self { broadcast, subscribers: subscribers.clone(), queue, withdrawals: Withdrawals::default() };
        let (mut renderer, storage) = (SheetRenderer::new(context), context.storage.clone());
        let mut match_sheets = MatchSheets::new(context.state_dir.clone(), handle.withdrawals.clone());
        spawn_low_priority("sheets", move || {
            for work in queued {
                subscribers.publish(&match work {
                    Queued::Make(game, owed, withdrawal) => {
                        OutletEvent::Sheets(Arc::new(renderer.make(*game, owed, withdrawal)))
                    }
                    Queued::MatchSheet(of, printing) => match match_sheets.make(&of, printing, &mut renderer)
                    {
                        Some(sheet) => OutletEvent::MatchSheet(Arc::new(sheet)),
                        None => continue,
                    },
                    Queued::Retire(game) => OutletEvent::Retired(Retirement::new(game, storage.clone())),
                });
            }
        })?;
        Ok(handle)
    }

    pub fn publish(&self, update: Update, config: Arc<config::Board>) {
        self.subscribers.publish(&OutletEvent::Updated(update, config));
    }

    pub fn say(&self, board: u32, program: config::Program, words: String) {
        self.subscribers.publish(&OutletEvent::Say { board, program, words });
    }

    pub fn order(&self, order: Order) {
        match order {
            Order::Make(game, owed) => {
                let withdrawal = self.withdrawals.watch(game.id());
                self.queue.send(Queued::Make(game, owed, withdrawal)).ok();
            }
            Order::Withdraw(game) => {
                if self.withdrawals.withdraw(&game) {
                    self.subscribers.publish(&OutletEvent::Withdrawn);
                }
            }
            Order::MatchSheet(of, printing) => drop(self.queue.send(Queued::MatchSheet(of, printing))),
            Order::Retire(game) => drop(self.queue.send(Queued::Retire(game))),
        }
    }

    /// Returns once the outlets that asked for time to finish have done so.
    pub async fn stop(&self) {
        let (sender, mut all_dropped) = tokio::sync::mpsc::channel(1);
        self.subscribers.publish(&OutletEvent::Stopping(sender));
        all_dropped.recv().await;
    }
}
