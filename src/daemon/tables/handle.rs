//! How the rest of the daemon reaches one board's task, and what it hears back.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_channel::mpsc::{UnboundedReceiver, UnboundedSender};
use tokio::sync::{mpsc, oneshot, watch};

use super::connection::Connection;
use crate::api::{Actor, Notice, Snapshot, Snapshots, TableViews};
use crate::config::{self, Purpose, Seat};
use crate::game::{Game, Heading, Revision, Score, Setup};
use crate::table::{Answer, Command, Question, Refusal, Seen};
use crate::text::Label;
use crate::time::Moment;
use crate::tournament::Summary;

pub type Reply = oneshot::Sender<Result<(), Refusal>>;

/// Who asks for a change, and which game they were looking at.
#[derive(Clone, Debug)]
pub struct Origin {
    pub actor: Actor,
    pub seen: Seen,
    /// A request from another computer must not be obeyed after this, because its sender has stopped waiting.
    pub expires: Option<Moment>,
}

impl From<Actor> for Origin {
    fn from(actor: Actor) -> Self {
        Self { actor, seen: Seen::default(), expires: None }
    }
}

impl Origin {
    /// Refuses unless the request is still in time, and its sender saw the game with this `id` as it is now.
    pub fn check(&self, id: &str, revision: Revision, now: Moment) -> Result<(), Refusal> {
        if self.expires.is_some_and(|expires| expires < now) {
            return Err(Refusal::OutOfReach("the computer that has this game was too busy to obey in time, so nothing was done; try again".to_owned()));
        }
        self.seen.check(id, revision)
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
    /// Withdraws the game that has not begun, if it still has this heading.
    Unseat(Box<Heading>),
    /// Gives up the game in progress, which is sent here.
    Release(oneshot::Sender<Game>),
    /// Takes up a game that another table has given up.
    Adopt(Box<Game>),
}

/// Messages are boxed, because each table's task would otherwise hold room for several of the largest.
pub type Inbox = UnboundedReceiver<Box<TableMessage>>;

#[derive(Debug)]
pub enum TableMessage {
    Change(Origin, Change, Reply),
    Amend(Amendment),
    /// The reply comes once any new names are on disk.
    Configure(Arc<config::Board>, Reply),
    /// Ends the task once no game is in progress. The answer says whether one is.
    Leave(oneshot::Sender<bool>),
    /// Another computer has taken this game over, so the table must drop it if it holds it.
    Forget(String, oneshot::Sender<()>),
    /// Games have been taken over for this table, which starts afresh from the disk and leaves them to the arbiter.
    TakeUp(oneshot::Sender<()>),
    /// A link has found this table's board.
    Connect(Box<Connection>),
    Button(Seat, Purpose),
    /// Says whether this seat's clock button is down.
    ClockHeld(Seat, bool),
    /// The mate search has answered one of the table's questions.
    Answer(Question, Answer),
    Notice(Notice),
    GetGame(oneshot::Sender<Option<Game>>),
    GetHeldGames(oneshot::Sender<HeldGames>),
    #[cfg(test)]
    Panic {
        again_in_reload: bool,
    },
}

/// A command for the game with a given id, which need not be the game that the table shows.
#[derive(Debug)]
pub struct Amendment {
    pub actor: Actor,
    pub game: String,
    pub command: Command,
    /// This is told whether the table holds the game. Only then is there a `reply`.
    pub is_held: oneshot::Sender<bool>,
    pub reply: Reply,
}

#[derive(Debug)]
pub struct HeldGames {
    /// The games that have begun, with the older first.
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
    pub messages: UnboundedSender<Box<TableMessage>>,
    pub snapshot: watch::Receiver<Arc<Snapshot>>,
}

pub type TableHandles = BTreeMap<u32, TableHandle>;

/// Reaches every table by its board's number. A reload can add and remove tables.
#[derive(Clone, Debug)]
pub struct Tables {
    handles: watch::Receiver<TableHandles>,
    views: TableViews,
}

/// Adds tables to [`Tables`] and [`TableViews`], and removes them.
#[derive(Default)]
pub struct TableRegistry {
    handles: watch::Sender<TableHandles>,
    snapshots: watch::Sender<Snapshots>,
}

/// The board's task failed before it could answer.
#[derive(Debug)]
pub struct NoAnswer;

impl TableHandle {
    pub async fn change(&self, origin: Origin, change: Change) -> Result<Result<(), Refusal>, NoAnswer> {
        self.ask(|reply| TableMessage::Change(origin, change, reply)).await
    }

    /// Corrects the game with this id. Returns `None` if the table does not hold that game.
    pub async fn amend(
        &self,
        actor: Actor,
        game: &str,
        command: Command,
    ) -> Result<Option<Result<(), Refusal>>, NoAnswer> {
        let (game, (reply, outcome)) = (game.to_owned(), oneshot::channel());
        if self.ask(|is_held| TableMessage::Amend(Amendment { actor, game, command, is_held, reply })).await?
        {
            outcome.await.map(Some).map_err(|_| NoAnswer)
        } else {
            Ok(None)
        }
    }

    pub async fn held_games(&self) -> Result<HeldGames, NoAnswer> {
        self.ask(TableMessage::GetHeldGames).await
    }

    /// Returns the present game or, if none has begun, the last one.
    pub async fn game(&self) -> Result<Option<Game>, NoAnswer> {
        self.ask(TableMessage::GetGame).await
    }

    pub async fn forget(&self, game: &str) -> Result<(), NoAnswer> {
        self.ask(|reply| TableMessage::Forget(game.to_owned(), reply)).await
    }

    pub async fn take_up_games(&self) -> Result<(), NoAnswer> {
        self.ask(TableMessage::TakeUp).await
    }

    /// Ends the table's task once no game is in progress, and returns whether one is.
    pub async fn leave(&self) -> Result<bool, NoAnswer> {
        self.ask(TableMessage::Leave).await
    }

    async fn ask<T>(&self, message: impl FnOnce(oneshot::Sender<T>) -> TableMessage) -> Result<T, NoAnswer> {
        let (reply, answer) = oneshot::channel();
        self.messages.unbounded_send(Box::new(message(reply))).map_err(|_| NoAnswer)?;
        answer.await.map_err(|_| NoAnswer)
    }
}

impl Tables {
    /// The message is dropped if there is no such board, or if the daemon is stopping.
    pub fn send(&self, board: u32, message: TableMessage) {
        if let Some(handle) = self.handles.borrow().get(&board) {
            handle.messages.unbounded_send(Box::new(message)).ok();
        }
    }

    pub fn board(&self, number: u32) -> Option<TableHandle> {
        self.handles.borrow().get(&number).cloned()
    }

    pub fn boards(&self) -> TableHandles {
        self.handles.borrow().clone()
    }

    pub fn views(&self) -> TableViews {
        self.views.clone()
    }

    /// Passes each notice on to the table that it is for. Those for other computers' boards go `elsewhere`.
    pub async fn deliver(
        self,
        mut notices: mpsc::UnboundedReceiver<(u32, Notice)>,
        elsewhere: Option<mpsc::UnboundedSender<(u32, Notice)>>,
    ) {
        while let Some((board, notice)) = notices.recv().await {
            match &elsewhere {
                Some(elsewhere) if !self.handles.borrow().contains_key(&board) => {
                    drop(elsewhere.send((board, notice)));
                }
                _ => self.send(board, TableMessage::Notice(notice)),
            }
        }
    }
}

impl TableRegistry {
    pub fn tables(&self) -> Tables {
        Tables { handles: self.handles.subscribe(), views: TableViews::new(self.snapshots.subscribe()) }
    }

    pub fn insert(&self, number: u32, handle: TableHandle) {
        let snapshot = handle.snapshot.clone();
        self.handles.send_modify(|handles| drop(handles.insert(number, handle)));
        self.snapshots.send_modify(|snapshots| drop(snapshots.insert(number, snapshot)));
    }

    pub fn remove(&self, number: u32) {
        self.snapshots.send_modify(|snapshots| drop(snapshots.remove(&number)));
        self.handles.send_modify(|handles| drop(handles.remove(&number)));
    }
}

#[cfg(test)]
impl Tables {
    /// Makes tables with these numbers and no tasks, and returns what is sent to each.
    pub fn with_inboxes<const N: usize>(numbers: [u32; N]) -> (Self, [Inbox; N]) {
        use crate::daemon::storage::StateDir;
        use crate::daemon::timeline::Timeline;

        let table =
            super::task::RestoredTable::without_games(Arc::default(), Timeline::continuing(None, None));
        let snapshot = watch::channel(table.snapshot(&StateDir::new("state".as_ref()))).1;
        let registry = TableRegistry::default();
        let inboxes = numbers.map(|number| {
            let (messages, inbox) = futures_channel::mpsc::unbounded();
            registry.insert(number, TableHandle { messages, snapshot: snapshot.clone() });
            inbox
        });
        (registry.tables(), inboxes)
    }
}
