//! What outlets can subscribe to.

use std::sync::Arc;

use tokio::sync::mpsc;

use super::match_sheets::MatchSheet;
use super::retirement::Retirement;
use super::withdrawal::Withdrawal;
use crate::api::Update;
use crate::config;
use crate::game::{Game, Recipient};
use crate::journal::Owed;

#[derive(Clone)]
pub enum OutletEvent {
    /// A table has changed. This comes with the configuration of its board.
    Updated(Update, Arc<config::Board>),
    /// A front end has something to say at this board, in the voice of that board.
    Say { board: u32, program: config::Program, words: String },
    /// A game has a result, or a corrected one, and its sheets have been made.
    Sheets(Arc<Sheets>),
    /// A team match is over, and its sheet is to be printed.
    MatchSheet(Arc<MatchSheet>),
    /// Some result no longer stands. Each [`Withdrawal`] says whether it is the one.
    Withdrawn,
    /// No table holds this game any more. It comes after the last of the game's sheets.
    Retired(Retirement),
    /// The daemon is stopping, and waits a few seconds for every outlet to drop this sender.
    Stopping(mpsc::Sender<()>),
}

pub struct Sheets {
    pub game: Game,
    /// Which copies are still to be printed and mailed.
    pub owed: Owed,
    pub pdfs: Vec<(Recipient, Vec<u8>)>,
    pub withdrawal: Withdrawal,
}

pub type Subscription = mpsc::UnboundedReceiver<OutletEvent>;
type Filter = fn(&OutletEvent) -> bool;

#[derive(Default)]
pub struct Subscribers(Vec<(Filter, mpsc::UnboundedSender<OutletEvent>)>);

impl Subscribers {
    /// `wants` runs on the tables' thread at every move, so it must be quick.
    pub fn subscribe(&mut self, wants: Filter) -> Subscription {
        let (sender, subscription) = mpsc::unbounded_channel();
        self.0.push((wants, sender));
        subscription
    }

    pub fn publish(&self, event: &OutletEvent) {
        for (_, sender) in self.0.iter().filter(|(wants, _)| wants(event)) {
            // An outlet that has failed may have left work undone, which the next daemon must find.
            if let (Err(_), OutletEvent::Retired(retirement)) = (sender.send(event.clone()), event) {
                retirement.cancel();
            }
        }
    }
}

impl OutletEvent {
    /// This is the filter for an outlet that sends results somewhere.
    pub fn is_about_results(&self) -> bool {
        matches!(self, Self::Sheets(_) | Self::Withdrawn | Self::Retired(_))
    }
}
