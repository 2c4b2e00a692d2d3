//! Finds the games in a board's memory, for a round that was played with no computer.
//!
//! A game begins where the start position stands. It ends with a mate, with the kings' signal, or where the
//! pieces stop following legal moves, as they do when they are set up again.

use shakmaty::{Board, Chess, Position};

use super::play::Missed;
use crate::board::Change;
use crate::clock::TimeControl;
use crate::game::{
    Cause, Ending, Entry, Game, MoveLine, OfficialClock, Opening, Rules, Score, Setup, StartBy, Termination,
    TwoLines, Variant,
};
use crate::reading::{
    Difference, KingsSignal, MemoryReader, RememberedMove, Shown, StartPosition, landing, to_the_centre,
};
use crate::text::Label;
use crate::time::Moment;

/// This many pieces may be missing in ordinary play, in the players' hands or off-centre.
const FEW_MISSING: usize = 2;

pub struct RememberedGame {
    pub game: Game,
    /// Each of these says what to check against the players' scoresheets.
    pub doubts: Vec<String>,
}

/// Returns the games with the oldest first. `number` is the number of the board, for their headings.
pub fn games_in_memory(changes: &[Change], number: u32) -> Vec<RememberedGame> {
    let (mut pieces, mut games) = (Board::empty(), Vec::new());
    let mut draft: Option<Draft> = None;
    for change in changes {
        change.apply_to(&mut pieces);
        if let Some(draft) = &mut draft {
            draft.take(change);
        }
        // The knights can also return to the start position by legal moves.
        if !draft.as_ref().is_some_and(Draft::is_being_played)
            && let Some(next) = Draft::beginning_with(&pieces)
        {
            games.extend(draft.replace(next).and_then(|last| last.finish(number)));
        }
    }
    games.extend(draft.and_then(|last| last.finish(number)));
    games
}

struct Draft {
    start: Chess,
    is_turned: bool,
    reader: MemoryReader,
    /// These were the moves when the pieces last stood as the moves leave them.
    moves: Vec<RememberedMove>,
    /// The result that the kings showed, and whether all other pieces then stood as the moves leave them.
    signal: Option<(Shown, bool)>,
    is_over: bool,
}

impl Draft {
    fn beginning_with(pieces: &Board) -> Option<Self> {
        let mut turned = pieces.clone();
        turned.rotate_180();
        let (start, is_turned) =
            [(pieces, false), (&turned, true)].into_iter().find_map(|(pieces, is_turned)| {
                Some((StartPosition::AnyChess960.recognise(pieces)?, is_turned))
            })?;
        let start = if *start.board() == Board::default() { Chess::default() } else { start };
        let reader = MemoryReader::new(start.clone(), start.board().clone());
        Some(Self { start, is_turned, reader, moves: Vec::new(), signal: None, is_over: false })
    }

    fn is_being_played(&self) -> bool {
        !self.is_over && self.signal.is_none() && !self.moves.is_empty() && self.reader.agrees()
    }

    fn take(&mut self, change: &Change) {
        if self.is_over {
            return;
        }
        let mut change = change.clone();
        if self.is_turned {
            change.turn_round();
        }
        self.reader.take(&change);
        let sensed = self.reader.sensor().board();
        let difference = Difference::new(self.reader.position().board(), sensed);
        if let Some(signal) = KingsSignal::on(self.reader.sensor()) {
            let others_fit =
                self.signal.map_or((difference.unexplained & !sensed.kings()).is_empty(), |(_, fit)| fit);
            self.signal = Some((signal.shown(), others_fit));
        } else if self.signal.is_none()
            && difference.unexplained.is_empty()
            && difference.missing.count() <= FEW_MISSING
        {
            self.moves = self.reader.moves();
        }
        self.is_over = self.reader.is_lost();
    }

    fn finish(mut self, number: u32) -> Option<RememberedGame> {
        let mut doubts = Vec::from_iter(self.leave_out_clearing_up());
        if self.moves.is_empty() {
            return None;
        }
        let about_the_moves = self.reader.doubts().iter().filter(|doubt| doubt.after < self.moves.len());
        doubts.extend(about_the_moves.filter_map(|doubt| {
            let position = self.position_after(doubt.after);
            let words = TwoLines::new(doubt.after, &position, &doubt.read, &doubt.other)?.words;
            Some(format!("{} was read, but {} fits as well", words.recorded, words.other))
        }));
        match self.signal {
            Some((_, false)) => {
                doubts.push("more was played than could be read, perhaps after an illegal move".to_owned());
            }
            None if !self.position_after(self.moves.len()).is_game_over() => {
                doubts.push("the players showed no result, so it may have gone on for longer".to_owned());
            }
            _ => {}
        }
        Some(RememberedGame { game: self.into_game(number), doubts })
    }

    /// A king on its way to the centre, and a piece on its way home, can look like moves. So such last moves
    /// are left out, unless the lever was pressed after them. Returns a sentence about any that were.
    fn leave_out_clearing_up(&mut self) -> Option<String> {
        if self.position_after(self.moves.len()).is_game_over() {
            return None;
        }
        let is_clearing_up = |index: usize| {
            let RememberedMove { m, time_left } = self.moves[index];
            let (square, piece) = landing(m, self.start.turn() ^ (index % 2 == 1));
            let is_last = index + 1 == self.moves.len();
            time_left.is_none()
                && if self.signal.is_some() {
                    is_last && to_the_centre(m)
                } else {
                    self.start.board().piece_at(square) == Some(piece)
                }
        };
        let kept = (0..self.moves.len()).rev().take_while(|&index| is_clearing_up(index)).last()?;
        let left_out: Vec<_> =
            self.moves.split_off(kept).into_iter().map(|remembered| remembered.m).collect();
        let line = MoveLine::new(&self.position_after(kept), &left_out);
        Some(format!("{line} is left out, because it looks like clearing up after the game"))
    }

    fn position_after(&self, plies: usize) -> Chess {
        let mut position = self.start.clone();
        self.moves.iter().take(plies).for_each(|remembered| position.play_unchecked(remembered.m));
        position
    }

    fn into_game(self, number: u32) -> Game {
        let variant =
            if *self.start.board() == Board::default() { Variant::Standard } else { Variant::Chess960 };
        let rules = Rules {
            time_control: TimeControl::untimed(),
            variant,
            official_clock: OfficialClock::Dgt,
            ..Rules::default()
        };
        let setup = Setup { rules, ..Setup::default() }.on_board(number);
        let at = Moment::default();
        let mut game = Game::begin(Opening {
            setup,
            position: self.start,
            turned: self.is_turned,
            by: StartBy::Arbiter,
            at,
            filing: None,
        });
        Missed { keep: 0, moves: self.moves, doubts: Vec::new() }.enter_into(&mut game, at);
        let result = match (game.verdict(at).map(|verdict| verdict.cause), self.signal) {
            (Some(Cause::Move(Termination::Checkmate)), _) => {
                Some((Score::Win(!game.position().turn()), Termination::Checkmate))
            }
            (Some(Cause::Move(termination)), _) => Some((Score::Draw, termination)),
            (_, Some((Shown::Win(winner), _))) => Some((Score::Win(winner), Termination::Resignation)),
            (_, Some((Shown::Draw, _))) => Some((Score::Draw, Termination::Agreement)),
            (_, None) => None,
        };
        if let Some((score, termination)) = result {
            let plies = game.plies().len();
            game.enter(Entry::Ended(Ending { score, termination, at, plies, reason: Label::default() }));
        }
        game
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Ply;
    use crate::reading::differing;
    use crate::testing::moves;

    /// A memory that is written by tidy players.
    struct Memory(Vec<Change>, Board);

    impl Memory {
        fn show(&mut self, pieces: &Board) {
            let changed = differing(&self.1, pieces);
            let lifts = (changed & self.1.occupied()).into_iter().map(|square| (square, None));
            let landings =
                (changed & pieces.occupied()).into_iter().map(|square| (square, pieces.piece_at(square)));
            self.0.extend(lifts.chain(landings).map(|(square, piece)| Change::Square {
                square,
                piece,
                is_quick: false,
            }));
            self.1 = pieces.clone();
        }

        fn play(&mut self, line: &str) {
            let mut position = Chess::default();
            self.show(position.board());
            for m in moves(line) {
                position.play_unchecked(m);
                self.show(position.board());
            }
        }
    }

    #[test]
    fn games_are_told_apart_and_get_their_results() {
        let mut memory = Memory(Vec::new(), Board::empty());
        memory.show(&"8/8/3k4/8/8/1R6/8/4K3".parse().unwrap());
        memory.play("f3 e5 g4 Qh4#");
        memory.play("e3 d6 Ke2 Nf6 Kd3 Ng8 Ke4");
        memory.show(&"rnbq1bnr/ppp1pppp/3p4/3k4/4K3/4P3/PPPP1PPP/RNBQ1BNR".parse().unwrap());
        memory.play("Nf3 Nf6 Ng1 Ng8 Nf3 d5 Ng1");
        memory.play("");
        for is_turned in [false, true] {
            memory.0.iter_mut().filter(|_| is_turned).for_each(Change::turn_round);
            let told = |RememberedGame { game, doubts }: RememberedGame| {
                format!(
                    "{} {} {doubts:?}",
                    game.plies().iter().map(Ply::label).next_back().unwrap(),
                    game.score()
                )
            };
            assert_eq!(
                games_in_memory(&memory.0, 1).into_iter().map(told).collect::<Vec<_>>(),
                [
                    "2...Qh4# 0-1 []",
                    "3...Ng8 1-0 [\"4.Ke4 is left out, because it looks like clearing up after the game\"]",
                    "3...d5 * [\"4.Ng1 is left out, because it looks like clearing up after the game\", \"the \
                     players showed no result, so it may have gone on for longer\"]",
                ]
            );
        }
    }
}
