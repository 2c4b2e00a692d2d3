//! How the rest of the daemon reaches one board's task, and what it hears back.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use tokio::sync::{mpsc, oneshot, watch};

use crate::api::{Actor, PrintState};
pub use crate::api::{Snapshot, TableViews, Update};
use crate::config::{self, Purpose, Seat};
use crate::daemon::tables::connection::Connection;
use crate::daemon::timeline::Timeline;
use crate::game::{Game, Heading, IncidentKind, Score, Setup};
use crate::table::{Answer, Command, Question, Refusal};
use crate::text::Label;
use crate::time::Moment;
use crate::tournament::Summary;

pub type Reply = oneshot::Sender<Result<(), Refusal>>;

/// Who asks for a change, and which game they were looking at.
#[derive(Clone, Debug)]
pub struct Origin {
    pub actor: Actor,
    /// If this is given and the table shows another game, the change is refused.
    pub seen_game: Option<String>,
}

impl From<Actor> for Origin {
    fn from(actor: Actor) -> Self {
        Self { actor, seen_game: None }
    }
}

/// Something that a table can be asked to do.
#[derive(Debug)]
pub enum Change {
    Command(Command),
    /// The command is obeyed at this instant, which is the same for every board in the hall.
    CommandAt(Moment, Command),
    /// Corrects the names of the game that has not begun.
    EditPairing(Box<Heading>),
    /// Gives a result to the game that has not begun, and never to the one before it.
    SetResultOfNext(Score, Label),
}

#[derive(Debug)]
pub enum TableMessage {
    Change(Origin, Change, Reply),
    Command(Command, Reply),
    /// To be obeyed at this instant, as on every other board.
    Together(Moment, Command, Reply),
    /// For one game. `held` says whether the table has it, and so whether there will be a reply.
    Amend {
        game: String,
        command: Command,
        held: oneshot::Sender<bool>,
        reply: Reply,
    },
    EditPairing(Box<Heading>, Reply),
    /// For the game that has not begun, and never for the one before it.
    SetResultOfNext(Score, Label, Reply),
    /// The reply comes once any new names are on disk.
    Configure(Arc<config::Board>, Reply),
    /// Ends the task once no game is in progress. The answer is whether one is.
    Leave(oneshot::Sender<bool>),
    /// A link has found this table's board.
    Connect(Box<Connection>),
    Button(Seat, Purpose),
    /// Whether this seat's clock button is down.
    ClockHeld(Seat, bool),
    /// Whether mail for this board's games is waiting.
    Mailing(bool),
    /// What is wrong with an input device, or `None` when it works again.
    Buttons(PathBuf, Option<String>),
    Answer(Box<Question>, Answer),
    Trouble(IncidentKind, Option<String>),
    /// The board's records are on disk, up to the request with this number.
    Saved(u64),
    CannotSave(String),
    Printing {
        game: String,
        state: PrintState,
    },
    Fetch(oneshot::Sender<Option<Game>>),
    Survey(oneshot::Sender<HeldGames>),
    #[cfg(test)]
    Panic {
        again_in_reload: bool,
    },
}

#[derive(Debug)]
pub struct HeldGames {
    /// The older first.
    pub games: Vec<Summary>,
    /// The game that is set up or paired, and has not begun.
    pub next: Option<Setup>,
    /// Whether that game waits for the one before it to leave the board.
    pub next_waits: bool,
    /// Whether the board's number alone names that game, or why it could name two.
    pub number_means_next: Result<bool, Refusal>,
}

#[derive(Clone, Debug)]
pub struct TableHandle {
    pub messages: mpsc::UnboundedSender<TableMessage>,
    pub snapshot: watch::Receiver<Arc<Snapshot>>,
    pub timeline: Timeline,
}

pub type TableHandles = BTreeMap<u32, TableHandle>;

/// Every board, by its number. A reload adds and removes them.
#[derive(Clone, Debug)]
pub struct Tables(pub(in crate::daemon) watch::Receiver<TableHandles>, pub(in crate::daemon) TableViews);

/// The board's task failed before it could answer.
#[derive(Debug)]
pub struct NoAnswer;

impl TableHandle {
    pub async fn command(&self, command: Command) -> Result<Result<(), Refusal>, NoAnswer> {
        self.ask(|reply| TableMessage::Command(command, reply)).await
    }

    pub async fn change(&self, origin: Origin, change: Change) -> Result<Result<(), Refusal>, NoAnswer> {
        self.ask(|reply| TableMessage::Change(origin, change, reply)).await
    }

    /// Corrects the game with this id. Returns `None` if the table does not hold that game.
    pub async fn amend(
        &self,
        _actor: Actor,
        game: &str,
        command: Command,
    ) -> Result<Option<Result<(), Refusal>>, NoAnswer> {
        let (game, (reply, outcome)) = (game.to_owned(), oneshot::channel());
        if self.ask(|held| TableMessage::Amend { game, command, held, reply }).await? {
            outcome.await.map(Some).map_err(|_| NoAnswer)
        } else {
            Ok(None)
        }
    }

    pub async fn held_games(&self) -> Result<HeldGames, NoAnswer> {
        self.ask(TableMessage::Survey).await
    }

    /// The present game, or else the last.
    pub async fn game(&self) -> Result<Option<Game>, NoAnswer> {
        self.ask(TableMessage::Fetch).await
    }

    /// What `NewGame` starts from.
    pub fn defaults(&self) -> Setup {
        self.snapshot.borrow().board.defaults.clone()
    }

    pub(in crate::daemon) async fn ask<T>(
        &self,
        message: impl FnOnce(oneshot::Sender<T>) -> TableMessage,
    ) -> Result<T, NoAnswer> {
        let (reply, answer) = oneshot::channel();
        self.messages.send(message(reply)).map_err(|_| NoAnswer)?;
        answer.await.map_err(|_| NoAnswer)
    }
}

impl Tables {
    /// A letter to a board that is not configured, or as the daemon stops, is dropped.
    pub fn send(&self, board: u32, message: TableMessage) {
        if let Some(handle) = self.0.borrow().get(&board) {
            handle.messages.send(message).ok();
        }
    }

    pub fn board(&self, number: u32) -> Option<TableHandle> {
        self.0.borrow().get(&number).cloned()
    }

    pub fn boards(&self) -> TableHandles {
        self.0.borrow().clone()
    }

    /// Returns when a board has come or gone.
    pub async fn changed(&mut self) {
        if self.0.changed().await.is_err() {
            std::future::pending::<()>().await;
        }
    }

    pub fn views(&self) -> TableViews {
        self.1.clone()
    }
}

#[cfg(test)]
impl Tables {
    /// Makes tables with these numbers and no tasks, and returns what is sent to each.
    pub fn with_inboxes<const N: usize>(
        numbers: [u32; N],
    ) -> (Self, [mpsc::UnboundedReceiver<TableMessage>; N]) {
        use crate::daemon::storage::{Recovered, StateDir};
        use crate::table::Interruption;

        let (timeline, mut handles) = (Timeline::continuing(None, None), TableHandles::new());
        let table = super::task::RestoredTable::new(
            Arc::default(),
            Recovered::default(),
            timeline,
            Interruption::Restart,
        );
        let snapshot = watch::channel(table.snapshot(&StateDir::new("state".as_ref()))).1;
        let inboxes = numbers.map(|number| {
            let (messages, inbox) = mpsc::unbounded_channel();
            handles.insert(number, TableHandle { messages, snapshot: snapshot.clone(), timeline });
            inbox
        });
        (Self(watch::channel(handles).1, TableViews::new(watch::channel(BTreeMap::new()).1)), inboxes)
    }
}
