//! The journal stores a game as a file of lines that only ever grows. `daemon::storage` does the I/O.
//!
//! It stores what was decided, not what was sensed, so a better reader never changes an old game.

mod decode;
mod encode;
mod ledger;
mod line;
mod read;
mod records;
mod retime;
mod setups;
mod story;

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

pub use ledger::{ledger_line, read_ledger, read_source, source_line};
pub use line::{from_checked_line, to_checked_line};
pub use read::{
    Journal, Unreadable, has_a_beginning, intact_length, may_change_summary, read, read_until, summarise,
};
use records::{Batch, Next, Record, Version};
pub use retime::retimed;
pub use setups::StoredSetup;
pub use story::Story;

use crate::api::Actor;
use crate::game::{Entry, Game, Recipient, Setup};
use crate::table::Event;
use crate::time::Moment;

const VERSION: u32 = 1;

/// One step in saving, mailing or printing a game's sheets. Each correction or reprint makes a new edition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Progress {
    Filed {
        edition: u32,
    },
    /// Mailing is over. If `sent` is false, the server refused the message for good.
    Mailed {
        edition: u32,
        copy: Recipient,
        sent: bool,
    },
    Copy {
        edition: u32,
        copy: Recipient,
        stage: Stage,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stage {
    Held(Job),
    Released,
    /// Printing is over for this copy. If `printed` is false, the arbiter has been told.
    Done {
        printed: bool,
    },
}

/// A print job in CUPS. The id alone is not enough, because cupsd can reuse an id after it was killed.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Job {
    pub id: i32,
    pub uuid: String,
}

enum Item {
    Entry(Entry),
    Sheets(Vec<Recipient>),
    Mail(Vec<Recipient>),
    Progress(Progress),
}

/// The saving, printing and mailing that is still to do for the latest edition of a game's sheets.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Owed {
    pub files: bool,
    /// The copies that have not printed yet, each with its print job if it has one.
    pub copies: BTreeMap<Recipient, Option<Job>>,
    /// The people who have not been mailed the latest result, each with the edition that came with that
    /// result.
    pub mail: BTreeMap<Recipient, u32>,
}

impl Owed {
    pub fn in_full(copies: &[Recipient]) -> Self {
        Self { files: true, copies: copies.iter().map(|&copy| (copy, None)).collect(), mail: BTreeMap::new() }
    }

    pub fn is_nothing(&self) -> bool {
        !self.files && self.copies.is_empty() && self.mail.is_empty()
    }
}

/// Says which copies of the sheets are printed and which are mailed.
#[derive(Clone, Debug, Default)]
pub struct CopyPlan {
    pub printed: Vec<Recipient>,
    /// A player's copy is mailed only if that player has an address.
    pub mailed: Vec<Recipient>,
}

impl CopyPlan {
    /// Returns the copies to mail after `events`. Mail goes out when a game that was played gets a result,
    /// and not for a reprint.
    pub fn mail_for(&self, game: &Game, events: &[Event]) -> Vec<Recipient> {
        let ended = events.iter().any(|event| matches!(event, Event::Finished { .. }));
        let played = events.iter().any(|event| matches!(event, Event::Sheets { print: true, .. }));
        let reachable = |copy: &Recipient| {
            copy.color().is_none_or(|color| !game.heading().players[color].email.is_empty())
        };
        self.mailed.iter().copied().filter(|copy| ended && played && reachable(copy)).collect()
    }
}

/// Returns the lines that a table's events add to journals, each with the id of its game.
/// If a request led to the events, `by` says who made it.
pub fn event_lines(
    events: &[Event],
    now: Moment,
    copies: &CopyPlan,
    by: Option<&Actor>,
) -> Vec<(String, Vec<u8>)> {
    let mut batches: Vec<(&str, Vec<Record>)> = Vec::new();
    for event in events {
        let (id, record) = match event {
            Event::Began(opening) => {
                (opening.filing.as_ref().map_or("", |filing| &filing.id), encode::opening(opening))
            }
            Event::Entered(id, entry) => (id.as_str(), Some(encode::entry(entry, &copies.printed))),
            Event::Sheets { game, .. } => {
                let copies: Vec<_> =
                    copies.mail_for(game, events).iter().map(|copy| copy.as_str().to_owned()).collect();
                (game.id(), (!copies.is_empty()).then_some(Record::Mail { copies }))
            }
            _ => continue,
        };
        match batches.last_mut() {
            Some((last, records)) if *last == id => records.extend(record),
            _ => batches.push((id, record.into_iter().collect())),
        }
    }
    let line = |(id, events): (&str, Vec<Record>)| {
        let first = matches!(events.first(), Some(Record::Began { .. }));
        let version =
            if first { to_checked_line(&Version { boardkeeper_journal: VERSION }) } else { Vec::new() };
        (
            id.to_owned(),
            [version, to_checked_line(&Batch { t: now.millis(), by: by.map(encode::actor), events })]
                .concat(),
        )
    };
    batches.into_iter().map(line).collect()
}

pub fn progress_line(progress: &Progress, now: Moment) -> Vec<u8> {
    to_checked_line(&Batch { t: now.millis(), by: None, events: vec![encode::progress(progress)] })
}

pub fn next_game_line(setup: &Setup, at: Moment) -> Vec<u8> {
    to_checked_line(&Next { boardkeeper_next_game: VERSION, at: at.millis(), setup: StoredSetup::of(setup) })
}

pub fn read_next_game(bytes: &[u8]) -> Result<(Moment, Setup), String> {
    let next: Next = from_checked_line(bytes)?;
    let setup = next.setup.read().ok_or("it has a setting that this version of boardkeeper does not know")?;
    Ok((Moment::from_millis(next.at), setup))
}
