//! What a board sends, written from the protocol and not from the daemon's code.

use shakmaty::{Board, Piece, Square};

fn code(piece: Option<Piece>) -> u8 {
    piece.map_or(0, |piece| u8::try_from(" PRNBKQprnbkq".find(piece.char()).unwrap()).unwrap())
}

pub fn change(square: Square, piece: Option<Piece>) -> [u8; 5] {
    [0x8e, 0, 5, square.flip_vertical().into(), code(piece)]
}

pub fn position(pieces: &Board) -> [u8; 64] {
    Square::ALL.map(|square| code(pieces.piece_at(square.flip_vertical())))
}

/// Returns a change as a board's memory has it.
pub fn record(square: Square, piece: Option<Piece>) -> [u8; 2] {
    [0x40 | code(piece), square.flip_vertical().into()]
}

/// The ring is full, and begins in the middle of a record.
pub fn memory(records: &[u8]) -> Vec<u8> {
    [&[0x8f, 0x3e, 0x03, 0x34][..], &vec![0x7f; 7934 - records.len()], records, &[0x6b]].concat()
}

/// A board without a serial number does not answer that question.
pub fn reply(request: u8, pieces: &Board, serial: Option<u32>) -> Vec<u8> {
    match (request, serial) {
        (0x42, _) => [&[0x86, 0, 67], &position(pieces)[..]].concat(),
        (0x45, Some(serial)) => [&[0x91, 0, 8], format!("{serial:05}").as_bytes()].concat(),
        (0x4d, _) => vec![0x93, 0, 5, 1, 0],
        _ => Vec::new(),
    }
}
