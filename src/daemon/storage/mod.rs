//! The thread that writes to the disk. Only rulings and commands wait for it, and only briefly.

mod catalog;
mod copies;
mod index;
mod ledger;
pub mod piece_sets;
mod recover;
mod state_dir;
mod tail;
mod writer;

use std::io;
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

pub use catalog::Catalog;
pub use index::{Index, summarise, unreadable};
pub use recover::{Recovered, Recovery, last_time, read_file};
pub use state_dir::{JOURNAL, ROUND_SOURCE, StateDir, TRACE, game_ids, replace, replace_privately};
use tokio::sync::oneshot;

use crate::api::Notices;
use crate::daemon::timeline::Heartbeat;

/// A slow disk may hold up an announcement or a print job for this long, and no longer.
pub const LONGEST_SYNC: Duration = Duration::from_secs(2);

type Files = Vec<(String, Vec<u8>)>;

/// In a hall of several computers, this is sent the id of each game whose journal has grown or gone.
pub type ChangedGames = tokio::sync::mpsc::UnboundedSender<String>;

enum Request {
    Record { board: u32, journals: Vec<(String, Vec<u8>)>, trace: Option<(String, String)> },
    Sheets(SheetFiles),
    NextGame { board: u32, line: Vec<u8> },
    Discard(String),
    Close(String),
    Heartbeat(Heartbeat),
    Sync { board: u32, number: u64 },
    SyncGame(String, oneshot::Sender<()>),
    SyncBoard(u32, oneshot::Sender<()>),
    Reload(u32, oneshot::Sender<Recovered>),
    Read(String, oneshot::Sender<io::Result<Vec<u8>>>),
    Reopen(String, oneshot::Sender<io::Result<()>>),
    TakeUp(String, oneshot::Sender<io::Result<()>>),
    GiveUp(String, oneshot::Sender<io::Result<PathBuf>>),
    CatchUp(oneshot::Sender<()>),
    Stop(oneshot::Sender<bool>),
}

struct SheetFiles {
    board: u32,
    game: String,
    files: Files,
    /// The line that is added to the journal once all the files are written.
    receipt: Vec<u8>,
    unprinted: bool,
}

#[derive(Clone)]
pub struct Storage(mpsc::Sender<Request>);

impl Storage {
    pub fn start(dir: StateDir, notices: Notices, changed_games: Option<ChangedGames>) -> io::Result<Self> {
        let (sender, requests) = mpsc::channel();
        crate::daemon::threads::spawn("storage", move || {
            writer::Writer::new(dir, notices, changed_games).serve(&requests);
        })?;
        Ok(Self(sender))
    }

    /// Adds lines to journals and to a trace, each named by its game's id.
    pub fn record(&self, board: u32, journals: Vec<(String, Vec<u8>)>, trace: Option<(String, String)>) {
        if !journals.is_empty() || trace.is_some() {
            self.send(Request::Record { board, journals, trace });
        }
    }

    pub fn file_sheets(&self, board: u32, game: String, files: Files, receipt: Vec<u8>, unprinted: bool) {
        self.send(Request::Sheets(SheetFiles { board, game, files, receipt, unprinted }));
    }

    /// An empty `line` says that the board has no next game.
    pub fn set_next_game(&self, board: u32, line: Vec<u8>) {
        self.send(Request::NextGame { board, line });
    }

    /// Removes a game whose first move was taken back, so that it never began.
    pub fn discard(&self, game: String) {
        self.send(Request::Discard(game));
    }

    /// Marks a game as closed, so that the daemon need not read it when it next starts.
    pub fn close(&self, game: String) {
        self.send(Request::Close(game));
    }

    pub fn beat(&self, heartbeat: Heartbeat) {
        self.send(Request::Heartbeat(heartbeat));
    }

    /// The board gets `Notice::Saved(number)` once all that it has sent is on disk.
    pub fn sync(&self, board: u32, number: u64) {
        self.send(Request::Sync { board, number });
    }

    pub async fn sync_game(&self, game: String) {
        self.ask(|reply| Request::SyncGame(game, reply)).await;
    }

    /// Returns once the disk has been given all that this board has sent.
    pub async fn sync_board(&self, board: u32) {
        self.ask(|reply| Request::SyncBoard(board, reply)).await;
    }

    pub async fn reload(&self, board: u32) -> Recovered {
        self.ask(|reply| Request::Reload(board, reply)).await.unwrap_or_default()
    }

    /// Returns a game's journal, including any lines that have not reached the disk yet.
    pub async fn read(&self, game: String) -> io::Result<Vec<u8>> {
        self.ask(|reply| Request::Read(game, reply)).await.unwrap_or_else(stopped)
    }

    /// Prepares a past game's journal for more lines. A last line that was only partly written is cut off.
    pub async fn reopen(&self, game: String) -> io::Result<()> {
        self.ask(|reply| Request::Reopen(game, reply)).await.unwrap_or_else(stopped)
    }

    /// Makes the copy of a game one of this computer's own.
    pub async fn take_up(&self, game: String) -> io::Result<()> {
        self.ask(|reply| Request::TakeUp(game, reply)).await.unwrap_or_else(stopped)
    }

    /// Sets aside a game that another computer has taken over, and returns where. Nothing more is written to it.
    pub async fn give_up(&self, game: String) -> io::Result<PathBuf> {
        self.ask(|reply| Request::GiveUp(game, reply)).await.unwrap_or_else(stopped)
    }

    /// Returns once all the lines that were sent before have been written, whether or not they are synced.
    pub async fn catch_up(&self) {
        self.ask(Request::CatchUp).await;
    }

    /// Returns whether everything is saved.
    pub async fn stop(&self) -> bool {
        self.ask(Request::Stop).await.unwrap_or(false)
    }

    async fn ask<T>(&self, request: impl FnOnce(oneshot::Sender<T>) -> Request) -> Option<T> {
        let (reply, answer) = oneshot::channel();
        self.send(request(reply));
        answer.await.ok()
    }

    fn send(&self, request: Request) {
        self.0.send(request).ok();
    }
}

fn stopped<T>() -> io::Result<T> {
    Err(io::Error::other("the daemon is stopping"))
}
