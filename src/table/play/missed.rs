//! Finds the moves that were made during an outage.

use std::time::Duration;

use shakmaty::{Bitboard, Board, ByColor, Move, Position};

use super::official_clock;
use crate::board::Change;
use crate::clock::OfficialTimes;
use crate::game::{Game, Ply, Problem, TwoLines};
use crate::reading::{MemoryReader, RememberedMove, Step, explain};
use crate::time::Moment;

/// The position alone can tell this many plies.
const MOST_PLIES_BY_POSITION: usize = 2;
/// A position of the game is looked for at no more than this many places in the memory.
const MOST_PLACES: usize = 3;

/// What a board has told of an outage. The changes are the right way round.
#[derive(Debug)]
pub struct History {
    pub changes: Vec<Change>,
    /// The changes are the board's whole memory, and so begin long before the outage.
    pub is_whole_memory: bool,
}

/// The game's first `keep` plies stand, and the `moves` follow them.
pub struct Missed {
    pub keep: usize,
    pub moves: Vec<RememberedMove>,
    /// Another line fits the memory about as well.
    pub doubts: Vec<Problem>,
}

impl Missed {
    /// The clocks are stopped, so the moves cost no time. A move that completes the last one on the
    /// record keeps that one's time.
    pub fn enter_into(self, game: &mut Game, now: Moment) {
        let Self { keep, moves, doubts } = self;
        let first_at = game.plies().get(keep).map_or(now, |replaced| replaced.step.at);
        let times = [first_at].into_iter().chain(std::iter::repeat(now));
        let mut shown: ByColor<Option<Duration>> = ByColor::new_with(|color| {
            game.plies()[..keep].iter().rfind(|ply| ply.number.color == color).and_then(Ply::clock)
        });
        for ((missed, at), index) in moves.into_iter().zip(times).zip(keep..) {
            let mover = game.record().position_before(index).turn();
            game.revise(index, vec![Step { m: missed.m, at }]);
            if game.plies().len() <= index {
                break;
            }
            if let Some(left) = missed.time_left.filter(|_| game.rules().follows_dgt_clock()) {
                shown[mover] = Some(left);
                let remaining = shown.map(|known| known.unwrap_or(left));
                official_clock::record(game, Some(OfficialTimes { at: now, remaining, running: None }), now);
                // The next move has no time unless its own press of the lever was remembered too.
                official_clock::record(game, None, now);
            }
        }
        for doubt in doubts {
            game.raise_incident(now, doubt);
        }
    }
}

/// A game that an outage has interrupted, and the pieces that stand on its board now.
pub struct Gap<'a> {
    pub game: &'a Game,
    pub since: Moment,
    pub sensed: &'a Board,
}

impl Gap<'_> {
    /// Returns the missed moves if exactly one short line leads from the game to the board.
    pub fn by_position(&self) -> Option<Missed> {
        let record = self.game.record();
        let lines_after = |keep| explain(&record.position_before(keep), self.sensed, MOST_PLIES_BY_POSITION);
        let mut keep = record.plies().len();
        let mut lines = lines_after(keep);
        if lines.is_empty() && self.unsettled_ply().is_some() {
            keep -= 1;
            lines = lines_after(keep);
            lines.retain(|line| line.first().is_some_and(|&m| self.may_replace_last_move(m)));
        }
        let [only] = <[_; 1]>::try_from(lines).ok()?;
        let moves = only.into_iter().map(|m| RememberedMove { m, time_left: None }).collect();
        Some(Missed { keep, moves, doubts: Vec::new() })
    }

    /// Returns the missed moves if the history leads from the game to the board by legal moves.
    pub fn by_history(&self, history: &History) -> Option<Missed> {
        if history.is_whole_memory {
            self.by_whole_memory(&history.changes)
        } else {
            self.by_changes_since_the_outage(&history.changes)
        }
    }

    fn by_changes_since_the_outage(&self, changes: &[Change]) -> Option<Missed> {
        let touched = |change: &Change| match change {
            Change::Square { square, .. } => Bitboard::from(*square),
            Change::Position(_) => Bitboard::FULL,
            Change::Lever(..) => Bitboard::EMPTY,
        };
        let touched = changes.iter().map(touched).fold(Bitboard::EMPTY, |all, some| all | some);
        let plies = self.game.plies().len();
        [plies].into_iter().chain(self.unsettled_ply().map(|_| plies - 1)).find_map(|from| {
            // A piece may have been in a hand as the outage began, and then its lift is not among the changes.
            let mut before = self.game.position().board().clone();
            for square in !touched & !self.sensed.occupied() {
                before.discard_piece_at(square);
            }
            let position = self.game.record().position_before(from);
            let mut reader = MemoryReader::new(position.clone(), position.board().clone());
            reader.take(&Change::Position(before));
            self.read(from, reader, changes)
        })
    }

    fn by_whole_memory(&self, changes: &[Change]) -> Option<Missed> {
        let apply = |board: &mut Board, change: &Change| {
            change.apply_to(board);
            Some(board.clone())
        };
        let boards: Vec<Board> = changes.iter().scan(Board::empty(), apply).collect();
        self.plies_to_look_for().find_map(|from| {
            let position = self.game.record().position_before(from);
            let places = (0..boards.len()).rev().filter(|&place| boards[place] == *position.board());
            places.take(MOST_PLACES).find_map(|place| {
                let reader = MemoryReader::new(position.clone(), boards[place].clone());
                self.read(from, reader, &changes[place + 1..])
            })
        })
    }

    /// The game's last position may stand in the memory several times, if the players repeated it. The
    /// positions from before the last capture or pawn move cannot have come back, so they are tried first.
    /// The memory may lack them, though, because two hands were moving at once or because it begins later.
    fn plies_to_look_for(&self) -> impl Iterator<Item = usize> {
        let (plies, floor) = (self.game.plies().len(), self.game.record().floor());
        let reversible = usize::try_from(self.game.position().halfmoves()).unwrap_or(plies);
        let first = plies.saturating_sub(reversible + 3).max(floor);
        (first..=plies).filter(move |&ply| ply < first + 4 || ply + 2 > plies)
    }

    /// Gives the changes to a reader that stands after the game's first `from` plies. The moves that it
    /// reads must begin with the rest of the game, and must end in the position on the board.
    fn read(&self, from: usize, mut reader: MemoryReader, changes: &[Change]) -> Option<Missed> {
        for change in changes {
            reader.take(change);
            if reader.is_lost() {
                return None;
            }
        }
        reader.let_settle();
        if !reader.agrees() || reader.sensor().board() != self.sensed {
            return None;
        }
        let (read, recorded) = (reader.moves(), &self.game.plies()[from..]);
        let shared = read.iter().zip(recorded).take_while(|(read, ply)| read.m == ply.step.m).count();
        let replaces_last = shared + 1 == recorded.len()
            && read.get(shared).is_some_and(|read| self.may_replace_last_move(read.m));
        if shared < recorded.len() && !replaces_last {
            return None;
        }
        let doubts = reader.doubts().iter().filter(|doubt| doubt.after >= shared).filter_map(|doubt| {
            let mut position = self.game.record().position_before(from);
            read.iter().take(doubt.after).for_each(|read| position.play_unchecked(read.m));
            let lines = TwoLines::new(from + doubt.after, &position, &doubt.read, &doubt.other)?;
            Some(Problem::TwoLines { lines: Box::new(lines), ruling_waits: false })
        });
        Some(Missed { keep: from + shared, moves: read[shared..].to_vec(), doubts: doubts.collect() })
    }

    /// If the last move had not settled, it may have been a piece on its way, or half of a castling.
    fn may_replace_last_move(&self, m: Move) -> bool {
        self.unsettled_ply().is_some_and(|ply| m.is_castle() || m.from() == ply.step.m.from())
    }

    fn unsettled_ply(&self) -> Option<&Ply> {
        let (game, record) = (self.game, self.game.record());
        record.plies()[record.floor()..].last().filter(|ply| {
            let was_entered_by_hand = game.actions().last().is_some_and(|action| action.at >= ply.step.at);
            self.since - ply.step.at < game.rules().settle && !was_entered_by_hand
        })
    }
}
