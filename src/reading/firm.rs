//! Follows a game for a client that cannot take a move back, such as a chess server.
//!
//! A table shows a move at first sight and revises it. Here a move is given only once it has stood, and is never
//! changed after that.

use std::time::Duration;

use shakmaty::san::SanPlus;
use shakmaty::{Board, CastlingSide, Chess, Move, Position, Role, attacks};

use super::{Reader, Sensor, explain};
use crate::time::{Alarm, Moment};

/// A slow slide is looked for this far back.
const LONGEST_SLIDE: Duration = Duration::from_secs(15);

pub struct FirmGame {
    /// This is the position after the moves that have been given.
    position: Chess,
    moves: Vec<SanPlus>,
    sensor: Sensor,
    reader: Reader,
    /// The moves that have been given since the reader began. Its best reading should begin with them.
    given: Vec<Move>,
    given_at: Moment,
    settle: Duration,
}

impl FirmGame {
    /// A move must stand for `settle`, or for twice as long if its piece may be on its way to another square.
    pub fn new(position: Chess, sensed: Board, settle: Duration, now: Moment) -> Self {
        let mut sensor = Sensor::default();
        sensor.update(sensed, now);
        sensor.forget(now);
        let reader = Reader::new(position.clone(), now);
        Self { position, moves: Vec::new(), sensor, reader, given: Vec::new(), given_at: now, settle }
    }

    pub fn moves(&self) -> &[SanPlus] {
        &self.moves
    }

    pub fn pieces(&self) -> &Board {
        self.position.board()
    }

    /// Takes the pieces as they stand now, and adds at most one move. Call it at every change, and as time passes.
    pub fn observe(&mut self, sensed: &Board, now: Moment) {
        if let Some(before) = self.sensor.update(sensed.clone(), now) {
            self.reader.observe(&before, &self.sensor, now);
        }
        self.reader.review(&self.sensor, &mut Alarm::new(now));
        let follows = self
            .reader
            .steps_from(0)
            .map(|step| step.m)
            .take(self.given.len())
            .eq(self.given.iter().copied());
        if let Some(m) = self.next_read(now).filter(|_| follows) {
            self.given.push(m);
            self.give(m, now);
        } else if let Some(m) = self.next_explained(now) {
            self.give(m, now);
            self.read_anew(now);
        } else if self.sensor.board() == self.position.board()
            && (!follows || self.has_final_moves_not_given())
        {
            self.read_anew(now);
        }
    }

    /// A silence must not count as time for which a move has stood.
    pub fn note_silence(&mut self, now: Moment) {
        self.sensor.forget(now);
        self.read_anew(now);
    }

    fn next_read(&self, now: Moment) -> Option<Move> {
        let index = self.given.len();
        let m = self.reader.steps_from(index).next()?.m;
        let is_answered = index + 1 < self.reader.plies();
        let since = if is_answered { self.reader.best_since(index + 1) } else { self.sensor.still_since() };
        let is_clear = self.reader.position().board() == self.sensor.board()
            && !self.reader.shows_illegal_act()
            && self.reader.close_rival_within(index + 1).is_none();
        let wait = if is_answered { self.settle } else { self.wait_for(m, now) };
        (is_clear && now >= since + wait).then_some(m)
    }

    /// A move that was made unseen, or after pieces had been put right, is found from the position alone.
    fn next_explained(&self, now: Moment) -> Option<Move> {
        if now < self.sensor.still_since() + 2 * self.settle {
            return None;
        }
        explain(&self.position, self.sensor.board(), 1).first()?.first().copied()
    }

    fn has_final_moves_not_given(&self) -> bool {
        self.reader.final_plies() > self.given.len()
    }

    fn wait_for(&self, m: Move, now: Moment) -> Duration {
        let Move::Normal { role, from, to, capture: None, .. } = m else {
            return self.settle;
        };
        let (piece, legal) = (role.of(self.position.turn()), self.position.legal_moves());
        let is_half_of_castling = |other: &Move| {
            let (&Move::Castle { king, rook }, Some(side)) = (other, other.castling_side()) else {
                return false;
            };
            (from == rook && to == CastlingSide::rook_to(side, piece.color))
                || (from == king && to.rank() == king.rank())
        };
        let goes_further =
            |other: &Move| other.from() == Some(from) && attacks::between(from, other.to()).contains(to);
        // A piece that has crossed a square unseen was carried, and so is not being slid.
        let crossed = attacks::between(from, to);
        let was_seen = |board: &Board| (board.by_piece(piece) & crossed).any();
        let is_slid =
            crossed.is_empty() || self.sensor.showed(self.given_at.max(now - LONGEST_SLIDE), now, was_seen);
        let may_go_on = legal.iter().any(is_half_of_castling)
            || (role != Role::King && is_slid && legal.iter().any(goes_further));
        if may_go_on { 2 * self.settle } else { self.settle }
    }

    fn give(&mut self, m: Move, now: Moment) {
        self.moves.push(SanPlus::from_move_and_play_unchecked(&mut self.position, m));
        self.given_at = now;
    }

    fn read_anew(&mut self, now: Moment) {
        (self.reader, self.given) = (Reader::new(self.position.clone(), now), Vec::new());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::parse_fen;

    const CASTLING: &str = "r3k2r/8/8/8/8/8/4P3/R3K2R w KQkq - 0 1";

    /// The script has lifts such as `-e2`, landings such as `+Pe4`, and waits in milliseconds. Returns each move with
    /// the time at which it was given.
    fn given(fen: &str, script: &str) -> String {
        let position = parse_fen(fen).unwrap();
        let (mut pieces, mut ms, mut given) = (position.board().clone(), 0, Vec::new());
        let at = |ms: u64| Moment::from_millis(1_000_000 + ms);
        let mut game = FirmGame::new(position, pieces.clone(), Duration::from_millis(1500), at(0));
        for word in script.split(' ') {
            let until = ms + word.parse().ok().filter(|_| !word.starts_with('+')).unwrap_or(0);
            if let Some(square) = word.strip_prefix('-') {
                pieces.discard_piece_at(square.parse().unwrap());
            } else if let Some(landing) = word.strip_prefix('+') {
                pieces.set_piece_at(
                    landing[1..].parse().unwrap(),
                    shakmaty::Piece::from_char(landing.chars().next().unwrap()).unwrap(),
                );
            }
            for now in (ms..=until).step_by(100) {
                game.observe(&pieces, at(now));
                given.extend(game.moves().get(given.len()).map(|san| format!("{san}@{now}")));
            }
            ms = until;
        }
        given.join(" ")
    }

    #[test]
    fn a_move_is_given_once_it_has_stood_and_never_short() {
        for (script, expected) in [
            ("-e2 400 +Pe4 9000", "e4@1900"),
            ("-e2 100 +Pe3 2500 -e3 100 +Pe4 9000", "e4@4200"),
            ("-a1 +Ra2 2000 -a2 +Ra3 2500 -a3 +Ra4 9000", "Ra4@7500"),
            ("-a1 400 +Ra4 9000", "Ra4@1900"),
            ("-h1 400 +Rf1 2500 -e1 300 +Kg1 9000", "O-O@4700"),
            ("-e1 +Kf1 2000 -f1 +Kg1 4000 -h1 300 +Rf1 9000", "O-O@7800"),
            ("-e2 400 +Pe4 1000 -e4 400 +Pe2 9000", ""),
            ("-e2 400 +Pe4 500 -a8 300 +ra5 9000", "e4@2700 Ra5@2800"),
            // A move that has been given stands even if it is put back, and the game goes on from it.
            ("-e2 400 +Pe4 3000 -e4 400 +Pe3 9000 -e3 400 +Pe4 1000 -a8 400 +ra5 9000", "e4@1900 Ra5@16100"),
        ] {
            assert_eq!(given(CASTLING, script), expected, "{script}");
        }
    }
}
