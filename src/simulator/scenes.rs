//! Short games that come to need the arbiter, for the demo.

use fastrand::Rng;
use shakmaty::Square::{self, B4, B8, C2, C4, C6, D2, D4, D5, D7, E2, E4, E5, E7, F1, F3, F6, G1, G8};
use shakmaty::{Board, Color};

use super::gesture::Touch;
use super::scan::{Sensor, scan};
use crate::board::ProtocolKind;
use crate::table::Command;
use crate::time::Moment;
use crate::trace::{Cue, Trace};

/// A piece is in the air for this long.
const CARRY_MS: u64 = 400;

/// White's bishop goes where it cannot, and Black replies. The players then put both pieces back.
pub fn illegal_move(protocol: ProtocolKind) -> Trace {
    let opening = [(2000, E2, E4), (3000, E7, E5), (4000, G1, F3), (5000, B8, C6)];
    carry(
        &[&opening[..], &[(7000, F1, B4), (12_000, G8, F6), (22_000, F6, G8), (23_000, B4, F1)]].concat(),
        protocol,
    )
}

pub fn call_for_the_arbiter(protocol: ProtocolKind) -> Trace {
    let mut trace = carry(&[(1500, D2, D4), (2500, D7, D5), (3500, C2, C4)], protocol);
    trace.cues.push((Moment::from_millis(5500), Cue::Command(Command::CallArbiter(Color::Black))));
    trace
}

/// Each step says when a piece is lifted, from where, and where it lands.
fn carry(steps: &[(u64, Square, Square)], protocol: ProtocolKind) -> Trace {
    let (mut pieces, mut touches) = (Board::default(), Vec::new());
    for &(ms, from, to) in steps {
        let lift = Touch { ms, square: from, piece: None };
        for touch in [lift, Touch { ms: ms + CARRY_MS, square: to, piece: pieces.piece_at(from) }] {
            touch.apply(&mut pieces);
            touches.push(touch);
        }
    }
    Trace {
        cues: scan(&Board::default(), &touches, &Sensor::sound(protocol), &mut Rng::with_seed(0)).0,
        ..Trace::default()
    }
}
