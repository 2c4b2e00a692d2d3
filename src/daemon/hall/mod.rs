//! The hall handles every request: for one board, for all boards at once, and for any stored game.

mod archive;
mod broadcast;
mod cables;
mod calibration;
mod computers;
mod corrections;
mod events;
mod history;
mod matches;
mod numbering;
mod ports;
mod records;
mod requests;
mod seating;
mod settings;
mod spares;
pub mod supervisor;
mod together;

#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use settings::Reread;
use shakmaty::{Board, Position};
use tokio::sync::{Mutex, mpsc, oneshot, watch};

use crate::api::{Actor, Error, TableViews};
use crate::board::Serial;
use crate::config::Settings;
use crate::daemon::access::Access;
use crate::daemon::storage::Index;
use crate::daemon::tables::handle::{NoAnswer, TableHandle, Tables};
use crate::daemon::tables::services::Services;
use crate::table::Phase;
use crate::tournament::{Ledger, no_such_boards};

impl From<NoAnswer> for Error {
    fn from(NoAnswer: NoAnswer) -> Self {
        Self::Failed(
            "the board failed to answer, or the daemon is stopping; check its status, and try again"
                .to_owned(),
        )
    }
}

#[derive(Clone)]
pub struct Hall {
    tables: Tables,
    /// This shows the other computers' boards too.
    all_boards: TableViews,
    services: Services,
    supervisor: mpsc::UnboundedSender<supervisor::Request>,
    access: Access,
    /// These are the settings that the configuration has, without the page's choices.
    configured: watch::Sender<Settings>,
    reread: Option<Reread>,
    numbering: Arc<Mutex<Option<watch::Receiver<numbering::Progress>>>>,
    index: Arc<std::sync::Mutex<Index>>,
    /// The ledger is read when it is first needed, and again each time for as long as that fails.
    ledger: Arc<Mutex<Option<Ledger>>>,
    /// A change that first checks the hall and then acts holds this lock, so that no other such change
    /// comes in between.
    change_lock: Arc<Mutex<()>>,
    /// This keeps an older look at the boards from being shared after a newer one.
    sharing_lock: Arc<Mutex<()>>,
}

impl Hall {
    pub fn new(
        tables: Tables,
        all_boards: TableViews,
        services: Services,
        supervisor: mpsc::UnboundedSender<supervisor::Request>,
        access: Access,
        configured: Settings,
        reread: Option<Reread>,
    ) -> Self {
        let index = Arc::new(std::sync::Mutex::new(Index::new(services.state_dir.clone())));
        Self {
            tables,
            all_boards,
            services,
            supervisor,
            access,
            configured: watch::Sender::new(configured),
            reread,
            numbering: Arc::default(),
            index,
            ledger: Arc::default(),
            change_lock: Arc::default(),
            sharing_lock: Arc::default(),
        }
    }

    async fn use_spare(&self, actor: Actor, board: u32, serial: Option<Serial>) -> Result<Serial, Error> {
        let _lock = self.change_lock.lock().await;
        self.ask_supervisor(|reply| supervisor::Request::UseSpare(actor, board, serial, reply))
            .await?
            .map_err(Error::bad_argument)
    }

    /// The set is learnt from the usual start position. In a game of Chess960 the same squares can be full of
    /// other pieces, and learning those would make the board misread the rest of the game.
    async fn calibrate(&self, number: u32, board: &TableHandle) -> Result<u32, Error> {
        let would_mislead = {
            let (view, usual) = (&board.snapshot.borrow().view, Board::default());
            let pieces = view.position.board();
            matches!(view.phase, Phase::Playing | Phase::Paused)
                && pieces.occupied() == usual.occupied()
                && *pieces != usual
        };
        if would_mislead {
            return Err(Error::wrong_phase(
                "a game is in progress from another position; calibrate when it is over",
            ));
        }
        self.ask_supervisor(|reply| supervisor::Request::Calibrate(number, reply)).await?
    }

    async fn ask_supervisor<T>(
        &self,
        request: impl FnOnce(oneshot::Sender<T>) -> supervisor::Request,
    ) -> Result<T, Error> {
        let (reply, answer) = oneshot::channel();
        self.supervisor.send(request(reply)).ok();
        answer.await.map_err(|_| Error::Failed("the daemon is stopping".to_owned()))
    }

    fn board(&self, number: u32) -> Result<TableHandle, Error> {
        self.tables.board(number).ok_or_else(|| Error::bad_argument(no_such_boards(&[number])))
    }
}
