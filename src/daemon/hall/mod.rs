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

use crate::config::Settings;
use crate::daemon::hall::supervisor::Request;
use crate::daemon::outlets::sheets::Sheets;
use crate::daemon::tables::handle::{Handle, Letter, NoAnswer, Post};
use crate::daemon::tables::task::Services;
use crate::dgt::Serial;
use crate::table::{Command, Phase, Refusal};
use crate::text::listed_briefly;

/// Time for a command to reach a thousand tables before its instant comes.
const LEAD: Duration = Duration::from_millis(200);

/// Reads the configuration again.
pub type Reread = Arc<dyn Fn() -> anyhow::Result<Settings> + Send + Sync>;

#[derive(Debug, thiserror::Error)]
pub enum DeskError {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("{0}")]
    Failed(String),
}

impl From<NoAnswer> for DeskError {
    fn from(NoAnswer: NoAnswer) -> Self {
        Self::Failed("the board's table failed or is stopping; check its status, and try again".to_owned())
    }
}

fn bad_argument(reason: String) -> DeskError {
    Refusal::BadArgument(reason).into()
}

pub fn no_such_boards(numbers: &[u32]) -> String {
    let boards = listed_briefly(numbers.iter().map(|number| format!("no board {number}")));
    format!("there is {boards}; `boardkeeper status` lists the boards")
}

#[derive(Clone)]
pub struct Desk {
    post: Post,
    services: Services,
    sheets: Sheets,
    roster: mpsc::UnboundedSender<Request>,
    reread: Option<Reread>,
    /// One change at a time, so that each finds the hall as it checked it.
    turn: Arc<Mutex<()>>,
}

impl Desk {
    pub fn new(
        post: Post,
        services: Services,
        sheets: Sheets,
        roster: mpsc::UnboundedSender<Request>,
        reread: Option<Reread>,
    ) -> Self {
        Self { post, services, sheets, roster, reread, turn: Arc::default() }
    }

    /// Gives every board the command at one instant.
    pub async fn together(&self, command: Command) -> Vec<(u32, Result<(), DeskError>)> {
        // A start must find the round wholly seated. A pause or a resumption does not depend on any
        // other change, and must not wait for one, because a slow disk can hold that up for long.
        let _turn = if command == Command::StartTogether { Some(self.turn.lock().await) } else { None };
        let (boards, at) = (self.post.boards(), self.services.timeline.now() + LEAD);
        // In a paired round an empty board must not start, and lose on time with nobody there.
        let is_round = command == Command::StartTogether
            && boards.values().any(|board| board.snapshot.borrow().view.paired);
        let is_empty = |board: &Handle| {
            let view = &board.snapshot.borrow().view;
            is_round && !view.paired && matches!(view.phase, Phase::Setup | Phase::Ready)
        };
        let tell = async |board: &Handle| -> Result<(), DeskError> {
            if is_empty(board) {
                return Err(Refusal::WrongPhase("it has no pairing".to_owned()).into());
            }
            Ok(board.ask(|reply| Letter::Together(at, command.clone(), reply)).await??)
        };
        let mut told = Vec::new();
        for board in boards.values() {
            told.push(tell(board));
        }
        boards.keys().copied().zip(join_all(told).await).collect()
    }

    /// Returns what changed, in sentences. A file with a fault changes nothing.
    pub async fn reload(&self) -> Result<Vec<String>, DeskError> {
        let _turn = self.turn.lock().await;
        let reread = self
            .reread
            .clone()
            .ok_or_else(|| DeskError::Failed("only `boardkeeper run` can reload".to_owned()))?;
        let settings = tokio::task::spawn_blocking(move || reread()).await.map_err(|_| NoAnswer)?;
        let settings = settings.map_err(|error| bad_argument(format!("{error}; nothing has changed")))?;
        self.ask_roster(|reply| Request::Reload(Box::new(settings), reply)).await
    }

    pub async fn use_spare(&self, board: u32, serial: Option<Serial>) -> Result<Serial, DeskError> {
        let _turn = self.turn.lock().await;
        self.ask_roster(|reply| Request::UseSpare(board, serial, reply)).await?.map_err(bad_argument)
    }

    async fn ask_roster<T>(
        &self,
        request: impl FnOnce(oneshot::Sender<T>) -> Request,
    ) -> Result<T, DeskError> {
        let (reply, answer) = oneshot::channel();
        self.roster.send(request(reply)).ok();
        answer.await.map_err(|_| DeskError::Failed("the daemon is stopping".to_owned()))
    }

    fn board(&self, number: u32) -> Result<Handle, DeskError> {
        self.post.board(number).ok_or_else(|| bad_argument(no_such_boards(&[number])))
    }
}
