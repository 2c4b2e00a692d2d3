//! Imitates a board's sensor, which looks at one square after another and reports those that have changed.

use std::ops::RangeInclusive;

use fastrand::Rng;
use shakmaty::{Board, Square};

use super::gesture::Touch;
use super::wear::Blindness;
use crate::board::ProtocolKind;
use crate::board::dgt::Message;
use crate::time::Moment;
use crate::trace::Cue;

/// A DGT board's frame has five bytes, which take this long at 9600 baud.
const FRAME_MS: u64 = 5;

/// Returns how many milliseconds such a board takes to look at all its squares. Some differ from board to board.
pub fn scan_time(protocol: ProtocolKind) -> RangeInclusive<u64> {
    match protocol {
        ProtocolKind::Dgt | ProtocolKind::DgtBus => 200..=250,
        ProtocolKind::Chessnut => 100..=100,
        ProtocolKind::Millennium => 41..=41,
        ProtocolKind::Certabo => 225..=225,
    }
}

pub struct Sensor {
    protocol: ProtocolKind,
    /// A scan takes this many times as long as is usual for the protocol.
    pub slowness: u64,
    pub blind: Vec<Blindness>,
}

impl Sensor {
    pub fn sound(protocol: ProtocolKind) -> Self {
        Self { protocol, slowness: 1, blind: Vec::new() }
    }
}

/// Returns what a board sees of `touches`, which must be in time order, as the frames of a DGT board. Also
/// returns whether the board lies the other way round.
pub fn scan(
    start: &Board,
    touches: &[Touch],
    &Sensor { protocol, slowness, ref blind }: &Sensor,
    rng: &mut Rng,
) -> (Vec<(Moment, Cue)>, bool) {
    let (period, turned) = (slowness * rng.u64(scan_time(protocol)), rng.bool());
    // Other boards keep what they see until they are asked, or until the scan is over.
    let frame_ms = if protocol == ProtocolKind::Dgt { FRAME_MS } else { 0 };
    let on_the_wire = |square: Square| if turned { square.rotate_180() } else { square };
    let next_look = |(ms, square): (u64, Square)| {
        let offset = u64::from(u8::from(on_the_wire(square).flip_vertical())) * period / 64;
        (ms.saturating_sub(offset).div_ceil(period) * period + offset, square)
    };
    let changes = touches.iter().map(|touch| (touch.ms, touch.square));
    let blind_edges =
        blind.iter().flat_map(|blind| [blind.ms.start, blind.ms.end].map(|ms| (ms, blind.square)));
    let mut looks: Vec<(u64, Square)> = changes.chain(blind_edges).map(next_look).collect();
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
        let is_blind = blind.iter().any(|blind| blind.square == square && blind.ms.contains(&ms));
        let piece = board.piece_at(square).filter(|_| !is_blind);
        if piece != reported.piece_at(square) {
            Touch { ms, square, piece }.apply(&mut reported);
            let line_free = frames.last().map_or(0, |(sent, _)| sent + frame_ms);
            frames.push((ms.max(line_free), Message::Change(on_the_wire(square), piece)));
        }
    }
    let cue = |(ms, message): (u64, Message)| (Moment::from_millis(ms), Cue::Bytes(message.encode()));
    (frames.into_iter().map(cue).collect(), turned)
}
