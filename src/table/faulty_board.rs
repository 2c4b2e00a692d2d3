//! Tells a faulty board from a pair of hands, so that noise is never read as moves.

use std::time::Duration;

use shakmaty::{Board, Color, Position, Role};

use super::{Stage, Table};
use crate::game::{Game, IncidentKind, Problem};
use crate::time::{Alarm, Moment};

/// Spare queens, and a sliding piece that is sensed twice, can explain fewer pieces too many than this.
const IMPOSSIBLE_PIECES: usize = 5;
/// No hands keep up more than one change of a square in this time without making moves.
const QUICKEST_CHANGE: Duration = Duration::from_millis(25);
/// How far the changes may run ahead of that rate. It leaves room for a board that is knocked over.
const LONGEST_BURST: Duration = Duration::from_secs(5);
/// A faulty board is believed again when it has shown possible pieces, unchanged, for this long.
const STEADY: Duration = Duration::from_secs(3);

pub const FAULTY: &str = "the board is faulty: it reports changes that no hand could make";
const CURE: &str = "check its cable and power, or use a spare";

#[derive(Debug, Default)]
pub struct BoardHealth {
    faulty: bool,
    /// When the quickest hands would have finished the changes since the last move.
    hands_busy_until: Moment,
    /// The length of the game at that move.
    plies: usize,
}

impl BoardHealth {
    pub fn note_change(&mut self, now: Moment) {
        self.hands_busy_until = self.hands_busy_until.max(now) + QUICKEST_CHANGE;
    }
}

impl Table {
    /// While this holds, nothing that the board reports is taken for a move, a signal or a set-up.
    pub fn is_faulty(&self) -> bool {
        self.health.faulty
    }

    pub(super) fn watch_board_health(&mut self, alarm: &mut Alarm) {
        let impossible = self.connected && self.pieces_too_many() >= IMPOSSIBLE_PIECES;
        let too_quick = self.changes_too_quickly();
        if !self.health.faulty && (impossible || too_quick) {
            self.distrust_board();
        }
        let is_steady = |alarm: &mut Alarm| alarm.reached(self.sensor.still_since() + STEADY);
        if self.health.faulty && self.connected && !impossible && is_steady(alarm) {
            self.trust_board();
        }
        if let Stage::Play(play) = &mut self.stage {
            play.board_is_faulty = self.health.faulty;
        }
    }

    fn distrust_board(&mut self) {
        self.health.faulty = true;
        match &mut self.stage {
            Stage::Play(play) => {
                let cure = format!("{CURE}, and then check the moves and resume");
                return play.refer_unconfirmed(IncidentKind::FaultyBoard, FAULTY, &cure, self.now);
            }
            Stage::Lobby(lobby) => lobby.stop_watching(),
            Stage::Over { .. } => {}
        }
        let problem =
            Problem::Recorded { kind: IncidentKind::FaultyBoard, text: format!("{FAULTY}; {CURE}") };
        self.set_troubles(IncidentKind::FaultyBoard, vec![problem]);
    }

    fn trust_board(&mut self) {
        self.health = BoardHealth::default();
        self.set_troubles(IncidentKind::FaultyBoard, Vec::new());
        if let Stage::Play(play) = &mut self.stage {
            // Kings that stand in the centre now may have been put there by the fault.
            play.signals_heard = self.now;
        }
        self.face_a_spare();
        self.look_for_start();
    }

    /// The rate matters only while moves are read. A game that goes on is no noise, however quick it is.
    fn changes_too_quickly(&mut self) -> bool {
        let health = &mut self.health;
        match &self.stage {
            Stage::Play(play) if !play.is_paused() => {
                let plies = play.game.plies().len();
                if plies > health.plies && play.difference(&self.sensor).unexplained.is_empty() {
                    (health.plies, health.hands_busy_until) = (plies, self.now);
                }
                health.hands_busy_until - self.now > LONGEST_BURST
            }
            _ => {
                (health.plies, health.hands_busy_until) = (0, self.now);
                false
            }
        }
    }

    /// How many of the sensed pieces are in neither a chess set nor this game.
    fn pieces_too_many(&self) -> usize {
        let usual = Board::default();
        let own = [self.setup().rules.start_position.as_ref(), self.game().map(Game::position)];
        let possible = || own.into_iter().flatten().map(Position::board).chain([&usual]);
        let kinds = Color::ALL.into_iter().flat_map(|color| Role::ALL.map(|role| role.of(color)));
        kinds
            .map(|piece| {
                let most = possible().map(|board| board.by_piece(piece).count()).max().unwrap_or(0);
                self.sensor.board().by_piece(piece).count().saturating_sub(most)
            })
            .sum()
    }
}
