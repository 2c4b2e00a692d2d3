//! The little that is needed to pick a game out of all that were ever played.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Events, Summary};
use crate::game::{Heading, RoundName};
use crate::time::Moment;

/// The names of an event and of a section of it, both in lower case.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SectionKey {
    pub event: String,
    pub section: String,
}

impl SectionKey {
    pub fn of(heading: &Heading) -> Self {
        Self { event: heading.event.key(), section: heading.section.key() }
    }
}

/// Names one round of one section of one event, for good.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RoundId {
    pub section: SectionKey,
    /// This tells the event from earlier ones with the same name.
    pub edition: usize,
    pub round: String,
    /// This counts the games of a knock-out match, and is 1 in any other round.
    pub game: u32,
}

impl RoundId {
    pub fn new(heading: &Heading, edition: usize) -> Self {
        let name = heading.round_name();
        Self { section: SectionKey::of(heading), edition, game: name.game_number(), round: name.round }
    }
}

#[derive(Clone, Debug, PartialEq)]
#[expect(clippy::struct_excessive_bools, reason = "each flag is a separate fact about the game")]
pub struct Listing {
    /// A pairing whose game has not begun has no id and no time.
    pub id: Option<String>,
    pub began_at: Option<Moment>,
    pub section: SectionKey,
    pub round: RoundName,
    pub table: u32,
    pub board: u32,
    pub has_event_folder: bool,
    pub is_void: bool,
    pub date: Option<Timestamp>,
    /// The first release stored this game, and told its event from earlier ones by the date.
    pub is_grouped_by_date: bool,
    /// The arbiter seated this game in a round of an event that can be closed.
    pub is_paired: bool,
}

impl Listing {
    pub fn of(game: &Summary) -> Self {
        let is_grouped_by_date = game.filing.as_ref().is_some_and(|filing| filing.is_grouped_by_date);
        Self {
            id: game.id().map(str::to_owned),
            began_at: game.began_at,
            section: SectionKey::of(&game.heading),
            round: game.heading.round_name(),
            table: game.heading.table,
            board: game.board,
            has_event_folder: game.heading.has_event_folder,
            is_void: game.is_void,
            date: game.filing.as_ref().map(|filing| filing.began.timestamp()),
            is_grouped_by_date,
            is_paired: game.setup.arranged && !game.setup.heading.round.is_empty() && !is_grouped_by_date,
        }
    }

    pub fn closed_at(&self, events: &Events) -> Option<Moment> {
        events.closed_at(&self.section.event, self.began_at)
    }

    /// Whether the game counts, and its event is still open.
    pub fn is_current(&self, events: &Events) -> bool {
        !self.is_void && self.closed_at(events).is_none()
    }

    pub fn is_in_the_round_of(&self, section: &SectionKey, round: &RoundName) -> bool {
        self.round.is_same(round) && self.section == *section
    }

    /// Sorts games in the order in which they began, with pairings that have not begun last.
    pub(super) fn order(&self) -> (Moment, Option<&str>) {
        (self.began_at.unwrap_or(Moment::LAST), self.id.as_deref())
    }
}
