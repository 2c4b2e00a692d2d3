//! How the rest of the daemon reaches one board's task, and what it hears back.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use shakmaty::san::SanPlus;
use tokio::sync::{mpsc, oneshot, watch};

use super::Timeline;
use crate::config::{Purpose, Seat};
use crate::game::{Game, IncidentKind, MoveNumber, Setup};
use crate::table::{Answer, Command, Event, Question, Refusal, View};

pub type Reply = oneshot::Sender<Result<(), Refusal>>;

#[derive(Debug)]
pub enum Letter {
    Command(Command, Reply),
    Button(Seat, Purpose),
    /// Whether this seat's clock button is down.
    ClockHeld(Seat, bool),
    /// Whether mail for this board's games is waiting.
    Mailing(bool),
    /// What is wrong with an input device, or `None` when it works again.
    Buttons(PathBuf, Option<String>),
    Answer(Question, Answer),
    Trouble(IncidentKind, Option<String>),
    /// The board's records are on disk, up to the request with this number.
    Saved(u64),
    CannotSave(String),
    Printing {
        game: String,
        state: String,
    },
    Fetch(oneshot::Sender<Option<Game>>),
    #[cfg(test)]
    Panic,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    pub view: View,
    pub moves: Vec<Written>,
    /// Of the last game that ended.
    pub printing: String,
    pub mailing: bool,
    /// Of the present game, or else the last.
    pub folder: Option<PathBuf>,
}

/// A move as a scoresheet has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Written {
    pub number: MoveNumber,
    pub san: SanPlus,
    pub offer: bool,
}

/// A board's new state, and the events that led to it.
#[derive(Clone, Debug)]
pub struct Update {
    pub board: u32,
    pub snapshot: Arc<Snapshot>,
    pub events: Vec<Event>,
}

#[derive(Clone, Debug)]
pub struct Handle {
    pub letters: mpsc::UnboundedSender<Letter>,
    pub snapshot: watch::Receiver<Arc<Snapshot>>,
    /// What `NewGame` starts from.
    pub defaults: Arc<Setup>,
    pub timeline: Timeline,
}

/// Every board's letter box, by its number.
#[derive(Clone, Debug)]
pub struct Post(Arc<BTreeMap<u32, mpsc::UnboundedSender<Letter>>>);

/// The board's task failed before it could answer.
#[derive(Debug)]
pub struct NoAnswer;

impl Handle {
    pub async fn command(&self, command: Command) -> Result<Result<(), Refusal>, NoAnswer> {
        self.ask(|reply| Letter::Command(command, reply)).await
    }

    /// The present game, or else the last.
    pub async fn game(&self) -> Result<Option<Game>, NoAnswer> {
        self.ask(Letter::Fetch).await
    }

    async fn ask<T>(&self, letter: impl FnOnce(oneshot::Sender<T>) -> Letter) -> Result<T, NoAnswer> {
        let (reply, answer) = oneshot::channel();
        self.letters.send(letter(reply)).map_err(|_| NoAnswer)?;
        answer.await.map_err(|_| NoAnswer)
    }
}

impl Post {
    pub fn new(boxes: BTreeMap<u32, mpsc::UnboundedSender<Letter>>) -> Self {
        Self(Arc::new(boxes))
    }

    /// A letter to a board that is not configured, or as the daemon stops, is dropped.
    pub fn send(&self, board: u32, letter: Letter) {
        if let Some(letters) = self.0.get(&board) {
            letters.send(letter).ok();
        }
    }
}
