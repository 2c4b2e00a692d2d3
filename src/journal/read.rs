//! Reads a journal into the whole game, the game as it stood at some time, or only a summary.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::line::{checked_json, from_checked_line};
use super::records::{Batch, Record, StoredActor, Version};
use super::{Item, Owed, Progress, Stage, VERSION, decode};
use crate::game::{Entry, Game, Heading};
use crate::time::Moment;
use crate::tournament::Summary;

#[derive(Debug, Default)]
pub struct Journal {
    /// This is `None` if the file ends before its game began.
    pub game: Option<Game>,
    pub owed: Owed,
    pub last_written: Moment,
    /// The length of the file without its last line, if that line was only partly written.
    pub intact_bytes: usize,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("it is damaged at line {line}: {fault}")]
    Damaged { line: usize, fault: String },
    #[error("it has version {0}, and I read version {VERSION}; use a newer boardkeeper")]
    Newer(u32),
    #[error("boardkeeper failed while reading it, which is a fault to report")]
    Bug,
}

/// A game as it stood at some time.
pub struct EarlierJournal {
    pub journal: Journal,
    /// When the game's moves last changed.
    pub moved: Moment,
    /// The headings that the game had before it was edited.
    pub former: Vec<Heading>,
    /// The time of the next line in the journal, if there is one.
    pub next: Option<Moment>,
}

/// When a line of the journal was written, and at whose request.
#[derive(Clone, Copy)]
pub(super) struct Written<'a> {
    pub at: Moment,
    pub by: Option<&'a StoredActor>,
}

const DOES_NOT_FIT: &str = "the record does not fit the game";

pub fn read(bytes: &[u8]) -> Result<Journal, Unreadable> {
    Ok(read_visiting(bytes, Moment::LAST, |_, _, _| {})?.0)
}

/// Reads the game as it stood at `until`, ignoring every later line.
pub fn read_until(bytes: &[u8], until: Moment) -> Result<EarlierJournal, Unreadable> {
    let (mut moved, mut former) = (Moment::default(), Vec::new());
    let (journal, next) = read_visiting(bytes, until, |written, item, game| match item {
        Item::Entry(Entry::Moves { .. }) => moved = written.at,
        Item::Entry(Entry::Edited(_)) => former.push(game.heading().clone()),
        _ => {}
    })?;
    Ok(EarlierJournal { journal, moved, former, next })
}

/// Reads only a game's heading and result. This is far quicker than [`read`], because it plays no moves.
pub fn summarise(bytes: &[u8]) -> Result<Option<Summary>, Unreadable> {
    let mut summary = None;
    for (line, number) in whole_lines(bytes)?.skip(1) {
        let damaged = |fault| Unreadable::Damaged { line: number, fault };
        let json = String::from_utf8_lossy(checked_json(line).map_err(damaged)?);
        if may_change_summary(&json) {
            let Batch { events, .. } = from_checked_line(line).map_err(damaged)?;
            let fits = events.into_iter().try_for_each(|record| add_to_summary(&mut summary, record));
            fits.ok_or_else(|| damaged(DOES_NOT_FIT.to_owned()))?;
        }
    }
    Ok(summary)
}

/// Whether a file begins as a journal does.
pub fn has_a_beginning(bytes: &[u8]) -> bool {
    whole_lines(bytes).is_ok_and(|mut lines| lines.nth(1).is_some())
}

pub fn may_change_summary(lines: &str) -> bool {
    ["began", "edited", "ended", "rewind", "carried", "void"].iter().any(|kind| lines.contains(kind))
}

fn add_to_summary(summary: &mut Option<Summary>, record: Record) -> Option<()> {
    let Some(summary) = summary else {
        *summary = Some(Summary::of_opening(decode::opening(record)?));
        return Some(());
    };
    match record {
        Record::Edited(heading) => summary.heading = heading.read()?,
        Record::Ended { result, termination, .. } => {
            summary.result = Some((result.parse().ok()?, termination.parse().ok()?));
        }
        Record::Carried { board, .. } => summary.board = board,
        Record::Void { void } => summary.is_void = void,
        Record::Rewind { .. } => summary.result = None,
        _ => {}
    }
    Some(())
}

/// Returns the length of a journal without its last line, if that line was only partly written.
pub fn intact_length(bytes: &[u8]) -> usize {
    let last = bytes.split_inclusive(|&byte| byte == b'\n').next_back().unwrap_or_default();
    // After a power cut, the blocks that were never written read as zeros.
    let is_torn = !last.ends_with(b"\n") || last.contains(&0);
    bytes.len() - if is_torn { last.len() } else { 0 }
}

/// Returns the lines with their numbers, without a last line that was only partly written. The first line
/// must give a version that we can read.
fn whole_lines(bytes: &[u8]) -> Result<impl Iterator<Item = (&[u8], usize)>, Unreadable> {
    let lines = bytes[..intact_length(bytes)].split_inclusive(|&byte| byte == b'\n');
    match lines.clone().next().map(from_checked_line::<Version>) {
        Some(Err(fault)) => Err(Unreadable::Damaged { line: 1, fault }),
        Some(Ok(Version { boardkeeper_journal: other })) if other != VERSION => Err(Unreadable::Newer(other)),
        _ => Ok(lines.zip(1..)),
    }
}

/// Reads the journal up to `until`, and also returns the time of the first line after that. `visit` is called
/// with how each item was written, the item, and the game as it was before the item.
pub(super) fn read_visiting(
    bytes: &[u8],
    until: Moment,
    visit: impl FnMut(Written, &Item, &Game),
) -> Result<(Journal, Option<Moment>), Unreadable> {
    // A bug that made a table fail can strike again as its game is read back. That must not stop a thread that
    // serves every other game.
    catch_unwind(AssertUnwindSafe(|| read_lines(bytes, until, visit))).unwrap_or(Err(Unreadable::Bug))
}

fn read_lines(
    bytes: &[u8],
    until: Moment,
    mut visit: impl FnMut(Written, &Item, &Game),
) -> Result<(Journal, Option<Moment>), Unreadable> {
    let mut journal = Journal::default();
    for (line, number) in whole_lines(bytes)? {
        let damaged = |fault| Unreadable::Damaged { line: number, fault };
        if number > 1 {
            let batch: Batch = from_checked_line(line).map_err(damaged)?;
            if batch.t > until.millis() {
                return Ok((journal, Some(Moment::from_millis(batch.t))));
            }
            journal.add_batch(batch, &mut visit).ok_or_else(|| damaged(DOES_NOT_FIT.to_owned()))?;
        }
        journal.intact_bytes += line.len();
    }
    Ok((journal, None))
}

impl Journal {
    fn add_batch(&mut self, batch: Batch, visit: &mut impl FnMut(Written, &Item, &Game)) -> Option<()> {
        let written = Moment::from_millis(batch.t);
        for record in batch.events {
            let Some(game) = &mut self.game else {
                self.game = Some(Game::begin(decode::opening(record)?));
                self.last_written = written;
                continue;
            };
            let item = decode::item(record, game)?;
            visit(Written { at: written, by: batch.by.as_ref() }, &item, game);
            match item {
                Item::Entry(entry) => {
                    if matches!(entry, Entry::Rewind { .. } | Entry::Ended(_)) {
                        self.owed = Owed::default();
                    }
                    self.last_written = self.last_written.max(written);
                    game.enter(entry);
                }
                Item::Sheets(copies) => {
                    game.enter(Entry::Sheets { print: !copies.is_empty() });
                    self.owed = Owed { mail: std::mem::take(&mut self.owed.mail), ..Owed::in_full(&copies) };
                }
                Item::Mail(copies) => {
                    self.owed.mail = copies.into_iter().map(|copy| (copy, game.editions())).collect();
                }
                Item::Progress(Progress::Mailed { edition, copy, .. }) => {
                    self.owed.mail.retain(|&owed, &mut since| owed != copy || edition < since);
                }
                Item::Progress(Progress::Filed { edition }) if edition == game.editions() => {
                    self.owed.files = false;
                }
                Item::Progress(Progress::Copy { edition, copy, stage }) if edition == game.editions() => {
                    match stage {
                        Stage::Held(job) => {
                            self.owed.copies.entry(copy).and_modify(|known| *known = Some(job));
                        }
                        Stage::Released => {}
                        Stage::Done { .. } => drop(self.owed.copies.remove(&copy)),
                    }
                }
                Item::Progress(_) => {}
            }
            game.take_news();
        }
        Some(())
    }
}
