//! What is fixed before a game begins: who plays, and by which rules.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use shakmaty::ByColor;

use super::Rules;
use crate::text::Label;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Setup {
    pub heading: Heading,
    pub rules: Rules,
    /// Whether the arbiter set this game up. After such a game the board waits for the arbiter, instead of
    /// getting ready for a casual game.
    pub arranged: bool,
}

/// The top of a scoresheet. An empty field is left blank on the sheet.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Heading {
    pub event: Label,
    pub site: Label,
    pub round: Label,
    pub arbiter: Label,
    /// If this is given, it is shown instead of the day on which the game began.
    pub date: Option<Date>,
    pub board: u32,
    #[serde(with = "PlayersByColor")]
    pub players: ByColor<Player>,
}

/// Tells serde the fields of `ByColor`, which does not implement its traits.
#[derive(Serialize, Deserialize)]
#[serde(remote = "ByColor::<Player>")]
struct PlayersByColor {
    white: Player,
    black: Player,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Player {
    pub name: Label,
    pub rating: Option<u16>,
    pub email: Label,
    pub title: Label,
    pub fide_id: Label,
    pub team: Label,
}

impl Setup {
    /// Whether the board waits for the arbiter after this game, so that analysis is not recorded.
    pub fn is_closed_by_the_arbiter(&self) -> bool {
        self.arranged && !self.rules.unattended
    }

    pub fn unnamed(&self) -> Self {
        Self { heading: Heading { players: ByColor::default(), ..self.heading.clone() }, ..self.clone() }
    }
}

impl Heading {
    /// Returns the round without a board or a match that was written after it, so `5.3` gives `5`.
    pub fn bare_round(&self) -> &str {
        bare_round(self.round.as_str())
    }

    pub fn is_in_round(&self, round: &str) -> bool {
        self.bare_round().eq_ignore_ascii_case(bare_round(round))
    }

    pub fn has_names(&self) -> bool {
        self.players.iter().any(|player| !player.name.is_empty())
    }

    /// Returns the players as in `Anand - Topalov`.
    pub fn pairing(&self) -> String {
        format!("{} - {}", self.players.white.name.or("?"), self.players.black.name.or("?"))
    }

    /// Returns the players and the round as in `Anand - Topalov (round 5)`.
    pub fn pairing_and_round(&self) -> String {
        match self.round.as_str() {
            "" => self.pairing(),
            round => format!("{} (round {round})", self.pairing()),
        }
    }
}

fn bare_round(round: &str) -> &str {
    let bare = round.split('.').next().unwrap_or_default().trim();
    Some(bare.trim_start_matches('0')).filter(|digits| !digits.is_empty()).unwrap_or(bare)
}
