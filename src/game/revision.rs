//! Tells whether somebody's view of a game is out of date.

use serde::{Deserialize, Serialize};

use super::{Game, Setup};

/// This changes with each command of an arbiter, each new incident and each result. It does not change with a
/// move, or no tap on a page could keep up with a game of blitz.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Revision(pub u32);

impl Revision {
    fn of(parts: &[&[u8]]) -> Self {
        let mut sum = crc32fast::Hasher::new();
        for part in parts {
            sum.update(part);
            sum.update(&[0]);
        }
        Self(sum.finalize())
    }
}

impl Game {
    pub fn revision(&self) -> Revision {
        let last_incident = self.incidents().all().last().map(|incident| incident.at);
        let [raised, ended] = [last_incident, self.ending().map(|ending| ending.at)]
            .map(|at| at.map_or(0, |at| at.millis() + 1).to_le_bytes());
        Revision::of(&[self.id().as_bytes(), &self.actions().len().to_le_bytes(), &raised, &ended])
    }
}

impl Setup {
    /// A game that has not begun has no id, so it is known by its players and its place.
    pub fn revision(&self) -> Revision {
        let heading = &self.heading;
        let [white, black] = [&heading.players.white.name, &heading.players.black.name];
        let [white, black, event, section, round] =
            [white, black, &heading.event, &heading.section, &heading.round]
                .map(|text| text.as_str().as_bytes());
        Revision::of(&[
            white,
            black,
            event,
            section,
            round,
            &heading.table.to_le_bytes(),
            &self.board.to_le_bytes(),
        ])
    }
}
