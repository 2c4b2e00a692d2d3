//! Finds the lines of this computer's games that the log does not have yet.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::Path;

use crate::cluster::{GameLines, GameState, Piece};
use crate::daemon::storage::{JOURNAL, TRACE, read_file};
use crate::time::Moment;

/// Even if JSON doubles them, two such pieces stay below the broker's usual limit of one megabyte.
const LARGEST_PIECE: usize = 240_000;

/// Whether the lengths of a game's files differ from what the log has. This is far cheaper than reading them.
pub fn differs_in_length(folder: &Path, known: &GameState) -> bool {
    let length = |file| fs::metadata(folder.join(file)).map_or(0, |file| file.len());
    length(JOURNAL) != known.journal.original || length(TRACE) != known.trace.original
}

/// The files are the master. If they do not begin with what the log has, they are sent again from their start.
pub fn new_lines(folder: &Path, known: Option<&GameState>, before_boot: Moment) -> Option<GameLines> {
    // A journal that has been emptied, and perhaps added to since, must not replace the good copies.
    let journal =
        read_file(&folder.join(JOURNAL)).ok().filter(|journal| crate::journal::has_a_beginning(journal))?;
    let checksum_up_to = |end: u64| Some(crc32fast::hash(journal.get(..end.try_into().ok()?)?));
    let known = known.filter(|known| checksum_up_to(known.journal.original) == Some(known.checksum));
    let (start, trace_start) = known.map_or((0, 0), |known| (known.journal.original, known.trace.original));
    let journal = piece(start, journal.get(start.try_into().ok()?..)?);
    let trace = trace_piece(&folder.join(TRACE), trace_start).unwrap_or_else(|| piece(trace_start, &[]));
    let is_empty = journal.text.is_empty() && trace.text.is_empty();
    (!is_empty).then_some(GameLines { checksum: checksum_up_to(journal.end)?, journal, trace, before_boot })
}

/// A trace has no checksum, but a power cut that shortened it is likely to leave no line's end at `start`.
fn trace_piece(path: &Path, start: u64) -> Option<Piece> {
    let (file, mut last) = (File::open(path).ok()?, [0]);
    let follows_a_line = start > 0 && file.read_exact_at(&mut last, start - 1).is_ok() && last == *b"\n";
    let start = if follows_a_line { start } else { 0 };
    let rest = file.metadata().ok()?.len().saturating_sub(start);
    let mut bytes = vec![0; usize::try_from(rest).ok()?.min(LARGEST_PIECE)];
    file.read_exact_at(&mut bytes, start).ok()?;
    Some(piece(start, &bytes)).filter(|piece| !piece.text.is_empty())
}

/// Takes as many whole lines as fit.
fn piece(start: u64, bytes: &[u8]) -> Piece {
    let bytes = &bytes[..bytes.len().min(LARGEST_PIECE)];
    let whole = &bytes[..bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1)];
    Piece { start, end: start + whole.len() as u64, text: String::from_utf8_lossy(whole).into_owned() }
}

/// Whether a piece may have left out more whole lines.
pub fn may_have_more(lines: &GameLines) -> bool {
    lines.journal.text.len().max(lines.trace.text.len()) > LARGEST_PIECE / 2
}
