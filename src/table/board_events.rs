//! What a table does with each thing that its board tells it.

use shakmaty::{Board, Position};

use super::dgt_clock::DgtClock;
use super::play::History;
use super::{Stage, Table};
use crate::board::{BoardEvent, Change, ClockReading, Profile};
use crate::clock::OfficialTimes;
use crate::game::Problem;
use crate::reading::{Ages, differing};
use crate::time::Moment;

const HALF_THE_PIECES: usize = 16;

impl Table {
    /// Returns whether an event would tell the table anything. Most answers to polls would not.
    pub fn is_news(&self, event: &BoardEvent, now: Moment) -> bool {
        match event {
            BoardEvent::Profile(profile) => *profile != self.profile(),
            BoardEvent::Position(board) => self.as_reported().as_ref() != Some(board),
            BoardEvent::Square(..) | BoardEvent::UnseenUntil(_) | BoardEvent::Lost => true,
            BoardEvent::Missed(_) | BoardEvent::Memory(_) => {
                matches!(&self.stage, Stage::Play(play) if play.is_in_outage())
            }
            &BoardEvent::Clock(reading) => self.reads_dgt_clock() && self.dgt_clock.is_news(reading, now),
            BoardEvent::Alive => false,
        }
    }

    pub fn profile(&self) -> Profile {
        self.sensor.profile()
    }

    pub fn ages_of_squares(&self) -> Ages {
        self.sensor.ages(self.now)
    }

    /// Whether the DGT clock is the official one for the present game or, if there is none, for the next.
    pub fn reads_dgt_clock(&self) -> bool {
        self.setup().rules.follows_dgt_clock()
    }

    /// Returns what the official DGT clock should be showing now, as the board would report it.
    pub fn dgt_clock_reading(&self) -> Option<ClockReading> {
        self.dgt_clock.reading_as_of(self.now).filter(|_| self.reads_dgt_clock())
    }

    pub(super) fn official_times(&self) -> Option<OfficialTimes> {
        self.dgt_clock.times(self.near_seat()).filter(|_| self.reads_dgt_clock())
    }

    /// Whether the table waits for its board's memory, to end an outage with.
    pub fn wants_memory(&self) -> bool {
        matches!(&self.stage, Stage::Play(play) if play.wants_memory())
    }

    /// Returns whether the rules must be applied again.
    pub(super) fn take_board_event(&mut self, event: BoardEvent) -> bool {
        match event {
            BoardEvent::Position(_) | BoardEvent::Square(..) => return self.sense(event),
            BoardEvent::Lost => return self.lose_board(),
            BoardEvent::Missed(changes) => return self.learn_history(changes, false),
            BoardEvent::Memory(changes) => return self.learn_history(changes, true),
            BoardEvent::Clock(reading) => {
                return self.reads_dgt_clock() && self.dgt_clock.take(reading, self.now);
            }
            BoardEvent::Profile(profile) => self.sensor.set_profile(profile),
            BoardEvent::UnseenUntil(end) => self.sensor.note_unseen(self.now..end),
            BoardEvent::Alive => {}
        }
        false
    }

    fn learn_history(&mut self, mut changes: Vec<Change>, is_whole_memory: bool) -> bool {
        let Stage::Play(play) = &mut self.stage else {
            return false;
        };
        if self.turned {
            changes.iter_mut().for_each(Change::turn_round);
        }
        play.learn_history(History { changes, is_whole_memory }, self.now);
        play.is_in_outage()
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
        self.dgt_clock = DgtClock::default();
        if let (true, Stage::Play(play)) = (was_connected, &mut self.stage) {
            play.lose_board(self.now, Problem::BoardSilent);
        }
        was_connected
    }
}
