//! The costs that a reading is charged for its assumptions, and the time limits that go with them.
//!
//! The less likely an assumption is, the more it costs. A reading that costs 23 more than another is about a
//! tenth as likely. Costs are integers so that a replay gives exactly the same result.
//!
//! Most of the values were fitted by logistic regression, on pairs of a true and a false reading from simulated
//! games with seeds below 101. Those for choosing a move were fitted to the moves of real games. After changing any, run `cargo bench --bench reading`.

use std::ops::Range;
use std::time::Duration;

use super::Sensor;
use crate::time::millis;

pub type Cost = u32;

/// A cost that depends on the board. A slow board misses more, and is often a worn one.
#[derive(Clone, Copy)]
pub struct BySpeed {
    quick: Cost,
    slow: Cost,
}

// Costs of choosing a move. The first four exclude each other.

/// Cost of most moves, so that a reading does not assume more moves than it needs.
pub const MOVE: Cost = 17;
/// Cost of a move that captures on the square where the opponent has just captured.
pub const RECAPTURE: Cost = 8;
/// Cost of a move that undoes the same player's last move.
pub const MOVE_BACK: Cost = 9;
/// Cost of a move by a player who is in check, and so has few to choose from.
pub const MOVE_OUT_OF_CHECK: Cost = 1;
/// Extra cost of promoting to anything but a queen.
pub const UNDERPROMOTION: Cost = 20;
/// Extra cost of putting a piece where it can be taken for nothing or by a lesser piece.
pub const GIVES_A_PIECE_AWAY: Cost = 36;
/// Extra cost for each square by which a piece that seeks the centre is put away from it.
pub const OFF_CENTRE: Cost = 1;
/// Saving for a move by a piece that has just been attacked.
pub const ESCAPES: Cost = 10;
/// Saving for a move that gives check or threatens to win a piece.
pub const THREATENS: Cost = 5;
/// Extra cost of moving one piece after trying another on a square.
pub const TOUCHED_ANOTHER: Cost = 25;

// Costs of when a move was made.

/// Costs of a reply that began before the move that it answers had landed. They add up as it is earlier by up to a
/// scan, by up to a scan and a half, and by up to five scans.
pub const EARLY_REPLY: [Cost; 3] = [20, 12, 4];
/// Extra cost of a reply that began even before the move that it answers began.
pub const BEGAN_FIRST: Cost = 46;
/// Extra cost of a reply that had landed while the piece that it answers still stood on an earlier square.
pub const LANDED_FIRST: Cost = 80;
/// Extra cost of an early reply that takes the player's last move straight on. The two are probably one slide.
pub const SLIDES_ON: Cost = 46;
/// Cost of a move that began before the player's hand could have come back from their last one.
pub const HASTE: Cost = 48;
/// Cost of a move whose piece stood unsensed on its destination while the reply began.
pub const LANDED_UNSENSED: BySpeed = BySpeed { quick: 45, slow: 40 };
/// The most that a move's times can cost, if its piece may have stood unsensed on its origin until it was moved.
pub const UNSENSED_UNTIL_MOVED: BySpeed = BySpeed { quick: 67, slow: 47 };
/// Cost of a move made while more than `FEW_MISSING` pieces are missing. The players are then probably
/// clearing the board, not playing.
pub const BOARD_CLEARED: Cost = 80;
/// The most pieces that can plausibly be missing from their squares during play.
pub const FEW_MISSING: usize = 4;

// Costs of a move whose landing no scan saw.

/// Cost of such a move if its piece was then captured.
pub const UNSEEN_UNTIL_CAPTURED: Cost = 7;
/// Extra cost if that capture was en passant, in which the victim is usually lifted last.
pub const UNSEEN_UNTIL_EN_PASSANT: Cost = 29;
/// Cost of such a move if its piece was moved again after the reply.
pub const UNSEEN_UNTIL_MOVED_AGAIN: BySpeed = BySpeed { quick: 76, slow: 60 };
/// Extra cost if the piece made both those moves in less than `TWO_MOVES`.
pub const MOVED_TWICE_AT_ONCE: Cost = 16;
/// Extra cost if the piece must have stood for several scans before the reply began.
pub const UNSEEN_FOR_LONG: Cost = 46;
/// Cost of a castling that was answered while one of its pieces was not sensed.
pub const HALF_SENSED_CASTLING: Cost = 15;
/// Cost of a recapture after which the square holds a piece like the one before, and was never seen to change.
pub const UNDISTURBED: BySpeed = BySpeed { quick: 76, slow: 63 };

// Costs of how a piece went from one square to the next.

/// Cost of a piece that was slid, however many squares it was seen on.
pub const SLIDE: Cost = 20;
/// Cost of a sliding piece that was gone for longer than the squares in between take to cross.
pub const SLOW_SLIDE: Cost = 4;
/// Cost of a carried piece that landed as soon as it was lifted. That is how a slide looks.
pub const QUICK_CARRY: Cost = 36;
/// Cost of a carried piece that was in the air for long.
pub const SLOW_CARRY: Cost = 7;
/// Cost of an en passant capture whose victim was lifted before the captor landed.
pub const EN_PASSANT_VICTIM_FIRST: Cost = 40;

// Costs of a landing that a reading does not count as a move.

/// Cost of a piece that is back on its own square, and was seen nowhere else.
pub const ADJUSTED: BySpeed = BySpeed { quick: 58, slow: 42 };
/// Cost of a piece that is back on its own square after it was seen on another.
pub const PUT_BACK: Cost = 22;
/// Cost of a piece that is seen on a square between its origin and its destination.
pub const ON_THE_WAY: Cost = 3;
/// Extra cost if it stays there for more than one scan.
pub const RESTS_ON_THE_WAY: Cost = 21;
/// Extra cost while no move has followed, long after the piece has left that square.
pub const LEADS_TO_NO_MOVE: Cost = 50;
/// Cost of a square on which the player to move tries a piece before they move it to another.
pub const TRIED_SQUARE: Cost = 54;
/// Cost of any other landing by a piece of the player to move.
pub const TRIED_PIECE: Cost = 75;
/// Cost of a captured piece that is seen on a neighbouring square as it is taken off the board.
pub const DRAGGED_OFF: Cost = 39;
/// Extra cost if it stays there for more than one scan.
pub const DRAGGED_SLOWLY: Cost = 21;
/// Cost of a piece that is seen for one scan beside its own square.
pub const KNOCKED_ASIDE: Cost = 60;
/// Cost of a landing that may be a reply, until the move before it has been sensed as whole.
pub const MAY_BE_A_REPLY: Cost = 50;
/// Cost of any other landing by a piece of the player who is not to move.
pub const OUT_OF_TURN: Cost = 65;
/// Extra cost of a dragged-off or out-of-turn piece that stays on its square for longer than a slow scan.
pub const STAYS_TOO_LONG: Cost = 30;
/// Extra cost of a piece that is still sensed on a square for several scans after it is taken to have moved on.
pub const IN_TWO_PLACES: Cost = 120;
/// Extra cost of a stray that stays on its square for longer than a player usually keeps hold of a piece.
pub const HELD_FOR_LONG: Cost = 30;

// Costs of the differences between a reading's position and the board as it is now. They are worked out
// afresh at each ranking, so they go away when the board agrees again.

/// Cost of each sensed piece that the reading's position does not have on that square.
pub const UNEXPLAINED_PIECE: Cost = 55;
/// Cost of each piece of the reading's position that is not sensed on its square.
pub const MISSING_PIECE: Cost = 25;
/// Extra costs of a missing piece, which add up until `LONGEST_HANDLING` and from then until `LONGEST_ABSENCE`.
pub const LONG_MISSING: [Cost; 2] = [20, 64];

// Limits on how much more than the best reading a rival reading costs.

/// If a rival is closer than this, a ruling that depends on the moves is left to the arbiter.
pub const TIE: Cost = 15;
/// If a rival stays closer than this, the arbiter is told that the moves are in doubt. A slow board leaves more
/// rivals close, and would call the arbiter too often at the same limit.
pub const DOUBT: BySpeed = BySpeed { quick: 60, slow: 48 };
/// If a rival is closer than this, the moves that it disputes stay open even after the board has settled.
pub const STILL_POSSIBLE: Cost = 160;
/// If a rival is further behind than this, it is dropped.
pub const FURTHEST_BEHIND: Cost = 240;
/// An illegal castling or en passant capture is looked for in every rival that is closer than this.
pub const MAY_HIDE_AN_ACT: Cost = 300;
/// `STILL_POSSIBLE` and `FURTHEST_BEHIND` are wider by this much for a rival that has a piece which is not sensed anywhere.
pub const AWAITING_A_PIECE: Cost = 200;

/// Returns none of `cost` while `time` is below `range`, all of it from the range's end on, and a share in between.
pub fn rising(cost: Cost, time: Duration, range: Range<Duration>) -> Cost {
    let (part, whole) =
        (millis(time.saturating_sub(range.start)), millis(range.end.saturating_sub(range.start)));
    if part >= whole { cost } else { Cost::try_from(u64::from(cost) * part / whole).unwrap_or(cost) }
}

/// The time limits that depend on how quickly the board reports a change.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    report_time: Duration,
}

impl Timing {
    pub fn of(sensor: &Sensor) -> Self {
        Self { report_time: sensor.report_time() }
    }

    /// The time within which the board usually reports a change.
    pub fn scan(self) -> Duration {
        self.report_time
    }

    /// The time within which the board reports a change over a slow link, such as Bluetooth.
    pub fn slow_scan(self) -> Duration {
        self.scan() + Duration::from_millis(250)
    }

    /// The longest that a carried piece is usually reported to be in the air.
    pub fn carry(self) -> Duration {
        self.scan() + Duration::from_millis(350)
    }

    /// When the board has been still for this long, the readings are ranked again. It is just over a slow
    /// scan, so that `STAYS_TOO_LONG` applies by then.
    pub fn first_review(self) -> Duration {
        self.slow_scan() + Duration::from_millis(50)
    }

    pub fn pick(self, cost: BySpeed) -> Cost {
        if self.report_time < SLOW_BOARD { cost.quick } else { cost.slow }
    }
}

/// A board that takes this long to report a change counts as slow.
const SLOW_BOARD: Duration = Duration::from_millis(500);
/// When no scan saw a piece land, it is taken to have landed this long after it was last seen.
pub const ASSUMED_CARRY: Duration = Duration::from_millis(150);
/// A sliding piece takes about this long to cross a square.
pub const CROSSING: Duration = Duration::from_millis(135);
/// A hand takes at least this long to get from the end of one move to the beginning of the next.
pub const HAND_RETURNS: Duration = Duration::from_millis(250);
/// A player usually takes at least this long to make two moves with one piece.
pub const TWO_MOVES: Duration = Duration::from_millis(850);
/// A piece that stays on a square for this long was probably put there on purpose.
pub const SETTLED: Duration = Duration::from_millis(1500);
/// The longest that a player usually keeps hold of a piece.
pub const LONGEST_HANDLING: Duration = Duration::from_secs(2);
/// The longest that a piece can be reported to rest on a square before it goes on to one where no scan sees it.
pub const LONGEST_REST: Duration = Duration::from_millis(2800);
/// The longest that a piece usually stands off-centre in quick play.
pub const LONGEST_ABSENCE: Duration = Duration::from_secs(10);
