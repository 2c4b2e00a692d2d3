//! What a reading pays for, in tenths; the unlikelier the story, the dearer.
//!
//! Integers keep a replay exact. After changing any, run `cargo bench --bench reading`.

use std::time::Duration;

pub type Cost = u32;

// A move.
pub const MOVE: Cost = 6;
/// The piece was taken before any scan saw it land.
pub const UNSEEN_MOVE: Cost = 25;
/// And it had left its square before it was its turn, or long before it was taken.
pub const UNSEEN_AND_EARLY: Cost = 60;
/// The reply was reported first: within a scan, within a slow scan, or earlier still.
pub const REPLY_FIRST: [Cost; 3] = [12, 55, 90];
/// The player's move before was a moment ago: with another piece, or with this one.
pub const HASTE: Cost = 30;
pub const HASTE_SAME_PIECE: Cost = 40;
/// The piece that moved last time lands again just as the opponent's does: anywhere, or further
/// along the same line, as a slide would take it.
pub const MOVES_AGAIN_AT_ONCE: Cost = 5;
pub const SLIDES_ON_AT_ONCE: Cost = 25;
/// Each piece that has left the board as the move lands: the mover's, or his opponent's.
pub const OWN_PIECE_MISSING: Cost = 20;
pub const OPPONENT_PIECE_MISSING: Cost = 5;
/// And each that was missing at the move before, too.
pub const STILL_MISSING: Cost = 10;
/// The move answers one whose piece has since been lifted, or has even landed elsewhere.
pub const ANSWERS_LIFTED: Cost = 8;
pub const ANSWERS_MOVED_ON: Cost = 25;
/// More than `FEW_MISSING` pieces are off the board, so nobody is playing.
pub const BOARD_CLEARED: Cost = 80;
pub const FEW_MISSING: usize = 4;

// A landing that is no move.
/// Put back where it belongs.
pub const ADJUSTED: Cost = 2;
/// On a square that its move crosses.
pub const ON_THE_WAY: Cost = 8;
/// Tried on a square, by the side on move.
pub const TRIED_SQUARE: Cost = 40;
/// Taken, and dragged over a neighbouring square.
pub const DRAGGED_OFF: Cost = 10;
/// Anything else by the side not on move.
pub const OUT_OF_TURN: Cost = 55;
/// Each second it stays, up to `DWELL_CHARGED`.
pub const STRAY_PER_SECOND: Cost = 8;
/// Once more if it belongs to the side not on move and outstays a slow scan.
pub const STAYS_TOO_LONG: Cost = 80;

// Only for ranking the readings now.
pub const UNEXPLAINED_PIECE: Cost = 40;
pub const MISSING_PIECE: Cost = 20;
/// Once more after `DWELL_CHARGED`, when it is hardly in somebody's hand.
pub const LONG_MISSING: Cost = 20;

// What becomes of a reading this far behind the best.
/// Nearer than this, no ruling is made without the arbiter.
pub const TIE: Cost = 15;
/// Nearer than this, he hears of it.
pub const DOUBT: Cost = 35;
/// Nearer than this, it keeps even moves that have stood from being final.
pub const STILL_POSSIBLE: Cost = 160;
/// Further than this, it is dropped.
pub const FURTHEST_BEHIND: Cost = 240;

pub const SCAN: Duration = Duration::from_millis(300);
/// As over Bluetooth.
pub const SLOW_SCAN: Duration = Duration::from_millis(550);
pub const FIRST_REVIEW: Duration = Duration::from_millis(600);
/// Between two moves of one player, as the scan reports them.
pub const SHORTEST_MOVE_GAP: Duration = Duration::from_millis(350);
/// From the lift of a piece that is never seen to land, to the landing of the last that takes.
pub const LONGEST_EXCHANGE: Duration = Duration::from_secs(3);
pub const LONGEST_HANDLING: Duration = Duration::from_secs(2);
/// A piece that stays this long was put there.
pub const SETTLED: Duration = Duration::from_millis(1500);
/// From a lift to the landing that no scan caught.
pub const ASSUMED_CARRY: Duration = Duration::from_millis(150);
