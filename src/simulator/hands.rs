//! Simulates two players through a whole game: when they move, which pieces they disturb, and how they show
//! the result.

use std::ops::Range;

use fastrand::Rng;
use shakmaty::{Bitboard, Board, ByColor, Chess, Color, KnownOutcome, Move, Position, Square, attacks};

use super::gesture::{Touch, chance, gesture};
use super::pace::{Habits, Pace};
use super::pgn::Script;
use super::scan::{Sensor, scan};
use super::wear::{self, Condition};
use crate::board::ProtocolKind;
use crate::clock::TimeControl;
use crate::game::Rules;
use crate::table::Command;
use crate::time::Moment;
use crate::trace::{Cue, Trace};

const FIRST_LIFT_MS: u64 = 2000;
/// Even when two moves overlap, the reply lands at least this long after the move.
const QUICKEST_REPLY_MS: u64 = 120;
/// An overlapping reply begins at most this long before the move lands.
const LONGEST_OVERLAP_MS: u64 = 150;
/// A player moves with one hand, which needs this long between finishing one move and starting the next.
const HAND_RETURNS_MS: u64 = 250;
/// The pause before and after a press of the Draw? button. It lets the board report the previous move
/// before the press arrives.
const AROUND_A_PRESS_MS: u64 = 600;
/// The players wait this long before showing the result with the kings, so that the last move has settled
/// and any ruling has been made.
const WAIT_BEFORE_SIGNAL_MS: u64 = 16_000;

/// What the board reported of a simulated game, and when the moves were really made.
#[derive(Clone, Debug)]
pub struct SimulatedGame {
    pub trace: Trace,
    /// For each move, the time at which the player let go of the piece.
    pub released: Vec<Moment>,
    pub(super) is_turned: bool,
}

/// Simulates the playing of `script`, as the sensor of such a board sees it. The same arguments always give
/// the same result.
pub fn perform(
    script: &Script,
    pace: Pace,
    protocol: ProtocolKind,
    condition: Condition,
    seed: u64,
) -> SimulatedGame {
    let habits = match condition {
        Condition::Sound => pace.habits(),
        Condition::Worn => Habits { off_centre: wear::PUSHED_OFF_CENTRE, ..pace.habits() },
    };
    let mut players = Players {
        habits,
        rng: Rng::with_seed(seed),
        touches: Vec::new(),
        presses: Vec::new(),
        ms: FIRST_LIFT_MS,
        hand_free_at: ByColor::default(),
    };
    let mut position = script.start.clone();
    let mut spans = Vec::new();
    for (index, &m) in script.moves.iter().enumerate() {
        let is_pressed = script.presses.binary_search(&index).is_ok();
        if is_pressed {
            players.press(position.turn());
        }
        spans.push(players.make_move(&position, m, index > 0 && !is_pressed));
        position.play_unchecked(m);
    }
    let released: Vec<u64> = spans.iter().map(|span| span.end).collect();
    players.add_mishaps(script.start.board(), &released);
    let offered = script.moves.len().checked_sub(1).is_some_and(|last| script.presses.contains(&last));
    players.finish(&position, script.outcome, offered);

    let Players { mut rng, mut touches, presses, ms, .. } = players;
    touches.sort_by_key(|touch| touch.ms);
    let mut sensor = Sensor::sound(protocol);
    if condition == Condition::Worn {
        sensor.slowness = 2;
        sensor.blind = wear::unsensed_pieces(script.start.board(), &touches, &spans, &mut rng);
        sensor.blind.extend(wear::dropouts(ms, &mut rng));
    }
    let (mut cues, is_turned) = scan(script.start.board(), &touches, &sensor, &mut rng);
    cues.extend(
        presses
            .into_iter()
            .map(|(ms, color)| (Moment::from_millis(ms), Cue::Command(Command::PressDraw(color)))),
    );
    cues.push((Moment::from_millis(ms + 6000), Cue::End));
    cues.sort_by_key(|&(at, _)| at);
    let start_position = Some(Box::new(script.start.clone()))
        .filter(|start| **start != Chess::default() || start.fullmoves().get() > 1);
    let time_control = TimeControl::untimed();
    let rules = Rules { time_control, variant: script.variant, start_position, ..Rules::default() };
    SimulatedGame {
        trace: Trace { rules, cues },
        released: released.into_iter().map(Moment::from_millis).collect(),
        is_turned,
    }
}

struct Players {
    habits: Habits,
    rng: Rng,
    touches: Vec<Touch>,
    presses: Vec<(u64, Color)>,
    /// The time of the latest completed move or button press, including any pause after it.
    ms: u64,
    hand_free_at: ByColor<u64>,
}

impl Players {
    fn press(&mut self, color: Color) {
        self.presses.push((self.ms + AROUND_A_PRESS_MS, color));
        self.ms += 2 * AROUND_A_PRESS_MS;
    }

    /// Returns the time from the move's first touch to its last.
    fn make_move(&mut self, position: &Chess, m: Move, may_overlap: bool) -> Range<u64> {
        let touches = gesture(position, m, &self.habits, &mut self.rng);
        let length = touches.last().map_or(0, |touch| touch.ms);
        let mut start = self.ms + self.rng.u64(self.habits.think.clone());
        if may_overlap && chance(&mut self.rng, self.habits.overlap) {
            let early = self
                .ms
                .saturating_sub(self.rng.u64(..LONGEST_OVERLAP_MS))
                .max((self.ms + QUICKEST_REPLY_MS).saturating_sub(length));
            // Two hands cannot be on one square, but a piece can be taken the instant it lands.
            let free_from = |touch: &Touch| {
                let last_use = self.touches.iter().rev().take(24).find(|other| other.square == touch.square);
                last_use.map_or(0, |other| (other.ms + 20).saturating_sub(touch.ms))
            };
            start = touches.iter().map(free_from).fold(early, u64::max);
        }
        let start = start.max(self.hand_free_at[position.turn()]);
        self.hand_free_at[position.turn()] = start + length + HAND_RETURNS_MS;
        self.touches.extend(touches.into_iter().map(|touch| Touch { ms: start + touch.ms, ..touch }));
        self.ms = start + length;
        start..self.ms
    }

    /// Adds the touches of pieces that are knocked over or pushed off-centre as a move lands next to them.
    fn add_mishaps(&mut self, start: &Board, released: &[u64]) {
        self.touches.sort_by_key(|touch| touch.ms);
        let (mut board, mut done) = (start.clone(), 0);
        let mut mishaps: Vec<Touch> = Vec::new();
        for (index, &ms) in released.iter().enumerate() {
            let mut near = Bitboard::EMPTY;
            for touch in self.touches[done..].iter().take_while(|touch| touch.ms <= ms) {
                touch.apply(&mut board);
                (near, done) = (attacks::king_attacks(touch.square), done + 1);
            }
            let (until, knocked) = if chance(&mut self.rng, self.habits.knock_over) {
                (ms + self.rng.u64(400..1500), true)
            } else if chance(&mut self.rng, self.habits.off_centre) {
                (released.get(index + self.rng.usize(1..6)).map_or(ms + 1000, |later| later + 50), false)
            } else {
                continue;
            };
            let busy = self
                .touches
                .iter()
                .chain(&mishaps)
                .filter(|touch| touch.ms + 300 > ms && touch.ms < until + 300);
            let quiet = !busy.map(|touch| touch.square).collect::<Bitboard>();
            let Some(square) = self.rng.choice(near & quiet & board.occupied()) else {
                continue;
            };
            let piece = board.piece_at(square);
            mishaps.extend([Touch { ms, square, piece: None }, Touch { ms: until, square, piece }]);
            let beside = self.rng.choice(attacks::king_attacks(square) & quiet & !board.occupied());
            if let Some(square) = beside.filter(|_| knocked && chance(&mut self.rng, 250)) {
                mishaps.extend([
                    Touch { ms: ms + 50, square, piece },
                    Touch { ms: ms + 300, square, piece: None },
                ]);
            }
        }
        self.touches.append(&mut mishaps);
    }

    /// If the game has a result that the final position does not decide, the players show it. They accept a
    /// draw that has just been offered, or else put the kings in the centre.
    fn finish(&mut self, position: &Chess, outcome: Option<KnownOutcome>, offered: bool) {
        let Some(outcome) = outcome.filter(|_| !position.is_game_over()) else {
            return;
        };
        if offered && outcome == KnownOutcome::Draw {
            self.ms += 5000;
            return self.press(position.turn());
        }
        let centre = match outcome.winner() {
            Some(Color::White) => ByColor { white: Square::E4, black: Square::D5 },
            Some(Color::Black) => ByColor { white: Square::D4, black: Square::E5 },
            None => ByColor { white: Square::E4, black: Square::E5 },
        };
        self.ms += WAIT_BEFORE_SIGNAL_MS;
        let lifts = (position.board().kings() | centre.white | centre.black) & position.board().occupied();
        let landings = Color::ALL.map(|color| (centre[color], Some(color.king())));
        for (square, piece) in lifts.into_iter().map(|square| (square, None)).chain(landings) {
            self.ms += self.rng.u64(300..800);
            self.touches.push(Touch { ms: self.ms, square, piece });
        }
    }
}
