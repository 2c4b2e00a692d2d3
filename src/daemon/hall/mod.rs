//! The chief arbiter's desk: what he does to the whole hall, and to games that have left it.

mod archive;
mod history;
mod seating;
mod spares;
pub mod supervisor;

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
pub use seating::Placed;
use tokio::sync::{Mutex, mpsc, oneshot};

use crate::board::Serial;
use crate::config::Settings;
use crate::daemon::hall::supervisor::Request;
use crate::daemon::outlets::sheets::Sheets;
use crate::daemon::tables::handle::{NoAnswer, TableHandle, TableMessage, Tables};
use crate::daemon::tables::task::Services;
use crate::table::{Command, Phase, Refusal};
use crate::text::listed_briefly;

/// Time for a command to reach a thousand tables before its instant comes.
const LEAD: Duration = Duration::from_millis(200);

/// Reads the configuration again.
pub type Reread = Arc<dyn Fn() -> anyhow::Result<Settings> + Send + Sync>;

#[derive(Debug, thiserror::Error)]
pub enum HallError {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("{0}")]
    Failed(String),
}

impl From<NoAnswer> for HallError {
    fn from(NoAnswer: NoAnswer) -> Self {
        Self::Failed("the board's table failed or is stopping; check its status, and try again".to_owned())
    }
}

fn bad_argument(reason: String) -> HallError {
    Refusal::BadArgument(reason).into()
}

pub fn no_such_boards(numbers: &[u32]) -> String {
    let boards = listed_briefly(numbers.iter().map(|number| format!("no board {number}")));
    format!("there is {boards}; `boardkeeper status` lists the boards")
}

#[derive(Clone)]
pub struct Hall {
    tables: Tables,
    services: Services,
    sheets: Sheets,
    supervisor: mpsc::UnboundedSender<Request>,
    reread: Option<Reread>,
    /// One change at a time, so that each finds the hall as it checked it.
    turn: Arc<Mutex<()>>,
}

impl Hall {
    pub fn new(
        tables: Tables,
        services: Services,
        sheets: Sheets,
        supervisor: mpsc::UnboundedSender<Request>,
        reread: Option<Reread>,
    ) -> Self {
        Self { tables, services, sheets, supervisor, reread, turn: Arc::default() }
    }

    /// Gives every board the command at one instant.
    pub async fn together(&self, command: Command) -> Vec<(u32, Result<(), HallError>)> {
        // A start must find the round wholly seated. A pause or a resumption does not depend on any
        // other change, and must not wait for one, because a slow disk can hold that up for long.
        let _turn = if command == Command::StartTogether { Some(self.turn.lock().await) } else { None };
        let (boards, at) = (self.tables.boards(), self.services.timeline.now() + LEAD);
        // In a paired round an empty board must not start, and lose on time with nobody there.
        let is_round = command == Command::StartTogether
            && boards.values().any(|board| board.snapshot.borrow().view.paired);
        let is_empty = |board: &TableHandle| {
            let view = &board.snapshot.borrow().view;
            is_round && !view.paired && matches!(view.phase, Phase::Setup | Phase::Ready)
        };
        let tell = async |board: &TableHandle| -> Result<(), HallError> {
            if is_empty(board) {
                return Err(Refusal::WrongPhase("it has no pairing".to_owned()).into());
            }
            Ok(board.ask(|reply| TableMessage::Together(at, command.clone(), reply)).await??)
        };
        let mut told = Vec::new();
        for board in boards.values() {
            told.push(tell(board));
        }
        boards.keys().copied().zip(join_all(told).await).collect()
    }

    /// Returns what changed, in sentences. A file with a fault changes nothing.
    pub async fn reload(&self) -> Result<Vec<String>, HallError> {
        let _turn = self.turn.lock().await;
        let reread = self
            .reread
            .clone()
            .ok_or_else(|| HallError::Failed("only `boardkeeper run` can reload".to_owned()))?;
        let settings = tokio::task::spawn_blocking(move || reread()).await.map_err(|_| NoAnswer)?;
        let settings = settings.map_err(|error| bad_argument(format!("{error}; nothing has changed")))?;
        self.ask_supervisor(|reply| Request::Reload(Box::new(settings), reply)).await
    }

    pub async fn use_spare(&self, board: u32, serial: Option<Serial>) -> Result<Serial, HallError> {
        let _turn = self.turn.lock().await;
        self.ask_supervisor(|reply| Request::UseSpare(board, serial, reply)).await?.map_err(bad_argument)
    }

    async fn ask_supervisor<T>(
        &self,
        request: impl FnOnce(oneshot::Sender<T>) -> Request,
    ) -> Result<T, HallError> {
        let (reply, answer) = oneshot::channel();
        self.supervisor.send(request(reply)).ok();
        answer.await.map_err(|_| HallError::Failed("the daemon is stopping".to_owned()))
    }

    fn board(&self, number: u32) -> Result<TableHandle, HallError> {
        self.tables.board(number).ok_or_else(|| bad_argument(no_such_boards(&[number])))
    }
}
