//! The messages that show a computer's boards as they are now.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use shakmaty::Board;

use crate::api::{BoardInfo, ComputerName, Hardware, PrintState, Snapshot, Written};
use crate::game::Filing;
use crate::table::{Event, View};
use crate::text::as_text;
use crate::time::Shift;

#[derive(Debug, Serialize, Deserialize)]
pub struct LiveMessage {
    /// This tells one start of the daemon from any other.
    pub run: u64,
    /// A reader that finds a number missing asks for everything again.
    pub number: u64,
    pub live: Live,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Live {
    /// This is sent at least once a second, even if it has no news.
    Boards(Vec<BoardNews>),
    /// Asks this computer to send each of its boards in full.
    Resend(ComputerName),
    /// The daemon is stopping.
    Goodbye,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct BoardNews {
    pub board: u32,
    change: Change,
    pub events: Vec<Event>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Change {
    /// Nothing has changed but for the pieces that are sensed, as when one is lifted.
    Sensed(#[serde(with = "as_text::optional")] Option<Board>),
    State(Box<State>),
}

#[derive(Debug, Serialize, Deserialize)]
struct State {
    view: View,
    /// This many of the moves that were sent before still stand. It is `None` if the message has every move.
    kept_moves: Option<usize>,
    moves: Vec<Written>,
    hardware: Arc<Hardware>,
    sheets: String,
    mailing: bool,
    /// This is the id of the present game or, if none has begun, of the last one.
    game: Option<String>,
}

impl BoardNews {
    /// `before` is what the readers have of this board. Without it, the news has the whole board.
    pub fn of(before: Option<&Snapshot>, now: &Snapshot, events: Vec<Event>) -> Self {
        let change = if before.is_some_and(|before| Self::is_only_sensed(before, now)) {
            Change::Sensed(now.view.sensed.clone())
        } else {
            let kept_moves = before.map(|before| {
                before.moves.iter().zip(&now.moves).take_while(|(old, new)| old == new).count()
            });
            Change::State(Box::new(State {
                view: now.view.clone(),
                kept_moves,
                moves: now.moves[kept_moves.unwrap_or(0)..].to_vec(),
                hardware: now.hardware.clone(),
                sheets: now.sheets.to_string(),
                mailing: now.mailing,
                game: now.folder.as_ref().and_then(|folder| Some(folder.file_name()?.to_str()?.to_owned())),
            }))
        };
        Self { board: now.board.number, change, events }
    }

    pub fn is_only_sensed(before: &Snapshot, now: &Snapshot) -> bool {
        before.view.plies == now.view.plies
            && Snapshot {
                view: View { sensed: now.view.sensed.clone(), ..before.view.clone() },
                ..before.clone()
            } == *now
    }

    /// Returns the board as the news leaves it, and the events. Returns `None` if the news builds on something that
    /// `before` lacks. `shift` takes the sender's clock to ours, and `copies` is where we keep its games.
    pub fn over(
        self,
        before: Option<&Snapshot>,
        board: Arc<BoardInfo>,
        shift: Shift,
        copies: &Path,
    ) -> Option<(Snapshot, Vec<Event>)> {
        let snapshot = match self.change {
            Change::Sensed(sensed) => {
                let mut snapshot = Snapshot { board, ..before?.clone() };
                snapshot.view.sensed = sensed;
                snapshot
            }
            Change::State(state) => {
                let State { view, kept_moves, moves: new_moves, hardware, sheets, mailing, game } = *state;
                let moves = match kept_moves {
                    Some(kept) => [before?.moves.get(..kept)?, &new_moves].concat(),
                    None => new_moves,
                };
                // The pages find a game's files by these ids.
                let ids = [Some(&view.game_id), game.as_ref(), view.last_game.as_ref().map(|last| &last.id)];
                if ids.into_iter().flatten().any(|id| !id.is_empty() && Filing::board_in(id).is_none()) {
                    return None;
                }
                Snapshot {
                    board,
                    hardware,
                    view: view.shifted(shift)?,
                    moves,
                    sheets: PrintState::Described(sheets),
                    mailing,
                    folder: game.map(|id| copies.join(id)),
                    is_in_reach: true,
                }
            }
        };
        Some((snapshot, self.events))
    }
}
