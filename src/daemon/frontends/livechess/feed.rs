//! One client's feed of one board. It has its own way round and its own game, and only reads the board.

use std::sync::Arc;

use serde_json::{Value, json};
use shakmaty::{Board, Chess};
use tokio::sync::watch;

use super::boards::Clock;
use crate::api::{Snapshot, TableViews};
use crate::reading::FirmGame;
use crate::time::Moment;

pub struct Feed {
    /// The client has chosen this.
    pub id: Value,
    pub serialnr: String,
    number: u32,
    snapshots: Option<watch::Receiver<Arc<Snapshot>>>,
    /// Until the client says which way round the board lies, the feed has it as the hall does.
    flipped: Option<bool>,
    /// This has the FEN of the last `setup`, and the game since then.
    game: Option<(String, FirmGame)>,
    told: Option<State>,
}

#[derive(PartialEq)]
struct State {
    flipped: bool,
    pieces: Option<Board>,
    clock: Option<Clock>,
    plies: usize,
}

impl Feed {
    pub fn new(id: Value, serialnr: String, number: u32) -> Self {
        Self { id, serialnr, number, snapshots: None, flipped: None, game: None, told: None }
    }

    pub fn flip(&mut self, flipped: bool) {
        (self.flipped, self.told) = (Some(flipped), None);
    }

    pub fn set_up(&mut self, fen: &str, position: Chess, boards: &TableViews, now: Moment) {
        let Some(snapshot) = self.look(boards) else {
            return;
        };
        let pieces = self.state_of(Some(&snapshot), now).pieces.unwrap_or_else(Board::empty);
        let game = FirmGame::new(position, pieces, snapshot.board.defaults.rules.settle, now);
        (self.game, self.told) = (Some((fen.to_owned(), game)), None);
    }

    /// Returns when the board's table has changed.
    pub async fn changed(&mut self) {
        let changed = async { self.snapshots.as_mut()?.changed().await.ok() };
        if changed.await.is_none() {
            std::future::pending::<()>().await;
        }
    }

    /// Returns an event if anything has changed. It has the board and the clock only if they have.
    pub fn next_event(&mut self, boards: &TableViews, now: Moment) -> Option<Value> {
        let snapshot = self.look(boards);
        let mut state = self.state_of(snapshot.as_deref(), now);
        if let Some((_, game)) = &mut self.game {
            match &state.pieces {
                Some(pieces) => game.observe(pieces, now),
                None => game.note_silence(now),
            }
            state.plies = game.moves().len();
        }
        let told = self.told.as_ref();
        if told == Some(&state) {
            return None;
        }
        let mut event = json!({"serialnr": self.serialnr, "flipped": state.flipped});
        // Some clients read the moves only from an event that has a board.
        if let Some(pieces) = state
            .pieces
            .as_ref()
            .filter(|_| told.is_none_or(|told| (&told.pieces, told.plies) != (&state.pieces, state.plies)))
        {
            event["board"] = pieces.to_string().into();
        }
        if told.is_none_or(|told| told.clock != state.clock) {
            event["clock"] = json!(state.clock.map(Clock::stamped));
        }
        if let Some((fen, game)) = &self.game {
            event["start"] = fen.as_str().into();
            event["san"] = game.moves().iter().map(ToString::to_string).collect();
            event["match"] = (state.pieces.as_ref() == Some(game.pieces())).into();
        }
        self.told = Some(state);
        Some(event)
    }

    /// The board is looked up each time, because a reload can remove it and add it again.
    fn look(&mut self, boards: &TableViews) -> Option<Arc<Snapshot>> {
        self.snapshots = boards.board(self.number);
        Some(self.snapshots.as_mut()?.borrow_and_update().clone())
    }

    fn state_of(&self, snapshot: Option<&Snapshot>, now: Moment) -> State {
        let view = snapshot.map(|snapshot| &snapshot.view);
        let is_turned = view.is_some_and(|view| view.is_turned);
        let (flipped, mut pieces) =
            (self.flipped.unwrap_or(is_turned), view.and_then(|view| view.sensed.clone()));
        if let Some(pieces) = pieces.as_mut().filter(|_| flipped != is_turned) {
            pieces.rotate_180();
        }
        State { flipped, pieces, clock: view.and_then(|view| Clock::of(view, now)), plies: 0 }
    }
}
