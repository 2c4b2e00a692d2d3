//! The costs that a reading is charged for its assumptions, and the time limits that go with them.
//!
//! The less likely an assumption is, the more it costs. Only the differences between readings matter, so
//! the unit is arbitrary. Costs are integers so that a replay gives exactly the same result. After changing
//! any value, run `cargo bench --bench reading` to see how many games are still read correctly.

use std::time::Duration;

use crate::board::Profile;

pub type Cost = u32;

// Costs that are charged once, when a move is added to a reading.

/// Cost of every move, so that a reading does not assume more moves than it needs.
pub const MOVE: Cost = 6;
/// Cost of a move whose piece was captured before any scan saw it land.
pub const UNSEEN_MOVE: Cost = 25;
/// Extra cost of an unseen move whose piece was lifted suspiciously early: more than a slow scan before the
/// previous move, or more than `LONGEST_EXCHANGE` before the last capture.
pub const UNSEEN_AND_EARLY: Cost = 60;
/// Cost of a reply that was reported before the move that it answers. The three values are for a reply that
/// was early by up to a scan, by up to a slow scan, and by more.
pub const REPLY_FIRST: [Cost; 3] = [12, 55, 90];
/// Cost of a move made less than `SHORTEST_MOVE_GAP` after the same player's previous move, with another
/// piece.
pub const HASTE: Cost = 30;
/// Cost of a move made less than `SHORTEST_MOVE_GAP` after the same player's previous move, with the same
/// piece.
pub const HASTE_SAME_PIECE: Cost = 40;
/// Cost of moving the same piece twice running, when the second move lands within a scan of the opponent's
/// move in between.
pub const MOVES_AGAIN_AT_ONCE: Cost = 5;
/// Cost that replaces `MOVES_AGAIN_AT_ONCE` when the second move continues in the direction of the first.
/// The two are then probably one slide.
pub const SLIDES_ON_AT_ONCE: Cost = 25;
/// Cost of each of the mover's pieces that is newly missing from its square when the move lands.
pub const OWN_PIECE_MISSING: Cost = 20;
/// Cost of each of the opponent's pieces that is newly missing from its square when the move lands. It is
/// low because the opponent may have begun the reply.
pub const OPPONENT_PIECE_MISSING: Cost = 5;
/// Cost of each piece that was already missing at the previous move, as an off-centre piece would be. At
/// most two such pieces are charged for.
pub const STILL_MISSING: Cost = 10;
/// Cost of a move that answers a move whose piece has been lifted again since.
pub const ANSWERS_LIFTED: Cost = 8;
/// Cost of a move that answers a move whose piece has since landed on another square.
pub const ANSWERS_MOVED_ON: Cost = 25;
/// Cost of a move made while more than `FEW_MISSING` pieces are missing. The players are then probably
/// clearing the board, not playing.
pub const BOARD_CLEARED: Cost = 80;
/// The most pieces that can plausibly be missing from their squares during play.
pub const FEW_MISSING: usize = 4;

// Costs of a landing that a reading does not count as a move.

/// Cost of a piece that is put back on the square where it belongs.
pub const ADJUSTED: Cost = 2;
/// Cost of a piece that is seen on a square between its origin and its destination.
pub const ON_THE_WAY: Cost = 8;
/// Cost of a piece that the player to move puts on a square before deciding on another move.
pub const TRIED_SQUARE: Cost = 40;
/// Cost of a captured piece that is seen on a neighbouring square as it is taken off the board.
pub const DRAGGED_OFF: Cost = 10;
/// Cost of any other landing by a piece of the player who is not to move.
pub const OUT_OF_TURN: Cost = 55;
/// Extra cost of each second for which a stray stays on its square, up to `LONGEST_HANDLING`.
pub const STRAY_PER_SECOND: Cost = 8;
/// Extra cost of a dragged-off or out-of-turn piece that stays on its square for longer than a slow scan.
pub const STAYS_TOO_LONG: Cost = 80;

// Costs of the differences between a reading's position and the board as it is now. They are worked out
// afresh at each ranking, so they go away when the board agrees again.

/// Cost of each sensed piece that the reading's position does not have on that square.
pub const UNEXPLAINED_PIECE: Cost = 40;
/// Cost of each piece of the reading's position that is not sensed on its square.
pub const MISSING_PIECE: Cost = 20;
/// Extra cost of a piece that has been missing for `LONGEST_HANDLING`, and so is unlikely to be in a hand.
pub const LONG_MISSING: Cost = 20;

// Limits on how much more than the best reading a rival reading costs.

/// If a rival is closer than this, a ruling that depends on the moves is left to the arbiter.
pub const TIE: Cost = 15;
/// If a rival stays closer than this, the arbiter is told that the moves are in doubt.
pub const DOUBT: Cost = 35;
/// If a rival is closer than this, the moves that it disputes stay open even after the board has settled.
pub const STILL_POSSIBLE: Cost = 160;
/// If a rival is further behind than this, it is dropped.
pub const FURTHEST_BEHIND: Cost = 240;

/// The time limits that depend on how quickly the board reports a change.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    report_time: Duration,
}

impl Timing {
    pub fn of(profile: Profile) -> Self {
        Self { report_time: profile.report_time }
    }

    /// The time within which the board usually reports a change.
    pub fn scan(self) -> Duration {
        self.report_time
    }

    /// The time within which the board reports a change over a slow link, such as Bluetooth.
    pub fn slow_scan(self) -> Duration {
        self.scan() + Duration::from_millis(250)
    }

    /// When the board has been still for this long, the readings are ranked again. It is just over a slow
    /// scan, so that `STAYS_TOO_LONG` applies by then.
    pub fn first_review(self) -> Duration {
        self.slow_scan() + Duration::from_millis(50)
    }
}

/// The shortest plausible time between the reports of two moves by the same player.
pub const SHORTEST_MOVE_GAP: Duration = Duration::from_millis(350);
/// The longest plausible time for a quick exchange, from the lift of a piece that is never seen to land
/// until the landing of the last capturing piece.
pub const LONGEST_EXCHANGE: Duration = Duration::from_secs(3);
/// The longest that a player usually keeps hold of a piece. After this time a stray's cost stops growing,
/// and a missing piece costs more.
pub const LONGEST_HANDLING: Duration = Duration::from_secs(2);
/// A piece that stays on a square for this long was put there on purpose.
pub const SETTLED: Duration = Duration::from_millis(1500);
/// When no scan saw a piece land, its move is timed this long after the lift.
pub const ASSUMED_CARRY: Duration = Duration::from_millis(150);
