//! What a table does with each thing that its board tells it.

use shakmaty::{Board, Position};

use super::{Stage, Table};
use crate::board::{BoardEvent, Profile};
use crate::game::Problem;
use crate::reading::differing;

const HALF_THE_PIECES: usize = 16;

impl Table {
    /// Returns whether an event would tell the table anything. Most answers to polls would not.
    pub fn is_news(&self, event: &BoardEvent) -> bool {
        match event {
            BoardEvent::Profile(profile) => *profile != self.profile(),
            BoardEvent::Position(board) => self.as_reported().as_ref() != Some(board),
            BoardEvent::Square(..) | BoardEvent::UnseenUntil(_) | BoardEvent::Lost => true,
            BoardEvent::Alive => false,
        }
    }

    pub fn profile(&self) -> Profile {
        self.sensor.profile()
    }

    /// Returns whether the rules must be applied again.
    pub(super) fn take_board_event(&mut self, event: BoardEvent) -> bool {
        match event {
            BoardEvent::Position(_) | BoardEvent::Square(..) => return self.sense(event),
            BoardEvent::Lost => return self.lose_board(),
            BoardEvent::Profile(profile) => self.sensor.set_profile(profile),
            BoardEvent::UnseenUntil(end) => self.sensor.note_unseen(self.now..end),
            BoardEvent::Alive => {}
        }
        false
    }

    fn sense(&mut self, event: BoardEvent) -> bool {
        let Some(mut board) = event.applied_to(self.as_reported().as_ref()) else {
            return false;
        };
        if self.turned {
            board.rotate_180();
        }
        self.see(board)
    }

    pub(super) fn see(&mut self, board: Board) -> bool {
        let regained = !std::mem::replace(&mut self.connected, true);
        let before = self.sensor.update(board, self.now);
        if before.is_some() {
            self.health.note_change(self.now);
        }
        self.turn_to_fit_a_spare();
        match (&mut self.stage, &before) {
            (Stage::Play(play), _) if regained => play.regain_board(self.now),
            (Stage::Play(play), Some(before)) => play.observe(before, &self.sensor, self.now),
            (Stage::Lobby(lobby), Some(before)) => lobby.observe(before, &self.sensor, self.now),
            _ => {}
        }
        let changed = regained || before.is_some();
        if changed {
            self.look_for_start();
        }
        changed
    }

    pub(super) fn set_turned(&mut self, turned: bool) {
        if std::mem::replace(&mut self.turned, turned) != turned {
            self.sensor.turn_round();
        }
    }

    /// A spare board that takes over a paused game may have been put down the other way round. The table
    /// takes it as turned if the game's position then stands on it, or if it fits so much better that no
    /// spilt pieces could explain it.
    pub(super) fn turn_to_fit_a_spare(&mut self) {
        if let Stage::Play(play) = &self.stage
            && play.is_paused()
            && !self.is_faulty()
        {
            let mut turned = self.sensor.board().clone();
            turned.rotate_180();
            let [as_is, turned] = [self.sensor.board(), &turned]
                .map(|board| differing(board, play.game.position().board()).count());
            if turned == 0 || as_is > HALF_THE_PIECES.max(2 * turned) {
                self.set_turned(!self.turned);
            }
        }
    }

    fn lose_board(&mut self) -> bool {
        let was_connected = std::mem::take(&mut self.connected);
        if let (true, Stage::Play(play)) = (was_connected, &mut self.stage) {
            play.lose_board(self.now, Problem::BoardSilent);
        }
        was_connected
    }
}
