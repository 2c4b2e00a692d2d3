//! Imitates a board's sensor, which looks at one square after another and reports those that have changed.

use fastrand::Rng;
use shakmaty::{Board, Square};

use super::gesture::Touch;
use crate::board::dgt::Message;
use crate::time::Moment;
use crate::trace::Cue;

/// A frame has five bytes, which take this long at 9600 baud.
const FRAME_MS: u64 = 5;

/// Returns the frames that a board sends for `touches`, which must be in time order.
pub fn scan(start: &Board, touches: &[Touch], rng: &mut Rng) -> Vec<(Moment, Cue)> {
    let (period, turned) = (rng.u64(200..=250), rng.bool());
    let on_the_wire = |square: Square| if turned { square.rotate_180() } else { square };
    let next_look = |touch: &Touch| {
        let offset = u64::from(u8::from(on_the_wire(touch.square).flip_vertical())) * period / 64;
        touch.ms.saturating_sub(offset).div_ceil(period) * period + offset
    };
    let mut looks: Vec<(u64, Square)> =
        touches.iter().map(|touch| (next_look(touch), touch.square)).collect();
    looks.sort_unstable();

    let mut shown = start.clone();
    if turned {
        shown.rotate_180();
    }
    let mut frames = vec![(0, Message::Position(shown))];
    let (mut board, mut reported, mut pending) = (start.clone(), start.clone(), touches.iter().peekable());
    for (ms, square) in looks {
        while let Some(touch) = pending.next_if(|touch| touch.ms <= ms) {
            touch.apply(&mut board);
        }
        let piece = board.piece_at(square);
        if piece != reported.piece_at(square) {
            Touch { ms, square, piece }.apply(&mut reported);
            let line_free = frames.last().map_or(0, |(sent, _)| sent + FRAME_MS);
            frames.push((ms.max(line_free), Message::Change(on_the_wire(square), piece)));
        }
    }
    frames.into_iter().map(|(ms, message)| (Moment::from_millis(ms), Cue::Bytes(message.encode()))).collect()
}
