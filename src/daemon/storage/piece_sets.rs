//! Keeps the sets that boards have been taught, in one file for each board.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};
use shakmaty::Piece;

use super::state_dir::sync_folder_of;
use super::{read_file, replace};
use crate::board::PieceSet;
use crate::journal::{from_checked_line, to_checked_line};

#[derive(Serialize, Deserialize)]
struct Stored {
    boardkeeper_piece_set: u32,
    /// Each tag is in hex, and each piece is its letter in FEN.
    pieces: BTreeMap<String, char>,
}

/// The set is empty if the board has not been taught one. An error says what is wrong with the file.
pub fn load(path: &Path) -> Result<PieceSet, String> {
    let bytes = match read_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(PieceSet::default()),
        bytes => bytes.map_err(|error| error.to_string())?,
    };
    let entry = |(tag, letter): (String, char)| {
        Some((hex::decode(tag).ok()?.try_into().ok()?, Piece::from_char(letter)?))
    };
    let pieces = from_checked_line::<Stored>(&bytes)?.pieces.into_iter().map(entry).collect::<Option<_>>();
    pieces.map(PieceSet).ok_or_else(|| "it has an entry that is not a tag and a piece".to_owned())
}

pub fn save(path: &Path, set: &PieceSet) -> io::Result<()> {
    let pieces = set.0.iter().map(|(tag, piece)| (hex::encode(tag), piece.char())).collect();
    replace(path, &to_checked_line(&Stored { boardkeeper_piece_set: 1, pieces }))?;
    sync_folder_of(path)
}
