//! What is fixed before a game begins: who plays, and by which rules.

use std::sync::Arc;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use shakmaty::ByColor;

use super::{Rating, RoundName, Rules};
use crate::text::Label;

/// Boards are numbered from 1. This stands for the board of a game that is played on none of them.
pub const NO_BOARD: u32 = 0;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Setup {
    /// The game is played on the board with this number, which need not be that of its table.
    pub board: u32,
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
    pub section: Label,
    /// The event shares the hall with another that has the same tables, so it is broadcast apart.
    pub has_event_folder: bool,
    pub site: Label,
    pub round: Label,
    pub arbiter: Label,
    /// If this is given, it is shown instead of the day on which the game began.
    pub date: Option<Date>,
    /// This is the game's place in the pairing list.
    pub table: u32,
    /// In a team event, these say which match of the round the game is in, and on which of its boards.
    pub match_number: Option<u32>,
    pub match_board: Option<u32>,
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
    pub rating: Option<Rating>,
    pub email: Label,
    pub title: Label,
    pub fide_id: Label,
    pub us_id: Label,
    pub team: Label,
    /// A pairing program knows the player by this number.
    pub start_number: Option<u32>,
}

impl Player {
    /// Two players are taken for the same person if they have the same name, and no id tells them apart.
    pub fn is(&self, other: &Self) -> bool {
        let differ = |one: &Label, other: &Label| !one.is_empty() && !other.is_empty() && one != other;
        !self.name.is_empty()
            && self.name.key() == other.name.key()
            && !differ(&self.fide_id, &other.fide_id)
            && !differ(&self.us_id, &other.us_id)
    }
}

impl Setup {
    /// Puts the game on a board, at the table with the same number.
    pub fn on_board(self, board: u32) -> Self {
        Self { board, heading: Heading { table: board, ..self.heading }, ..self }
    }

    /// Whether the board waits for the arbiter after this game, so that analysis is not recorded.
    pub fn is_closed_by_the_arbiter(&self) -> bool {
        self.arranged && !self.rules.unattended
    }

    /// Whether anything is known of a player, even if that is not a name.
    pub fn has_players(&self) -> bool {
        self.heading.players != ByColor::default()
    }

    /// Returns this setup without its players. If it has none, it is shared and not copied.
    pub fn unnamed(self: &Arc<Self>) -> Arc<Self> {
        let mut unnamed = Arc::clone(self);
        if self.has_players() {
            Arc::make_mut(&mut unnamed).heading.players = ByColor::default();
        }
        unnamed
    }
}

impl Heading {
    pub fn round_name(&self) -> RoundName {
        RoundName::new(self.round.as_str())
    }

    pub fn is_in_the_round_of(&self, other: &Self) -> bool {
        self.round_name().is_same(&other.round_name())
    }

    /// Whether the game counts towards a team match or a knock-out match.
    pub fn is_in_a_match(&self) -> bool {
        self.match_number.is_some() || self.round_name().game.is_some()
    }

    pub fn with_colours_swapped(&self) -> Self {
        Self { players: self.players.clone().into_swapped(), ..self.clone() }
    }

    pub fn has_names(&self) -> bool {
        self.players.iter().any(|player| !player.name.is_empty())
    }

    /// Returns the players as in `Anand - Topalov`.
    pub fn pairing(&self) -> String {
        format!("{} - {}", self.players.white.name.or("?"), self.players.black.name.or("?"))
    }

    /// Returns the players and the round as in `Anand - Topalov (round 5)`, with the section if there is one.
    pub fn pairing_and_round(&self) -> String {
        match (self.section.as_str(), self.round.as_str()) {
            ("", "") => self.pairing(),
            ("", round) => format!("{} (round {round})", self.pairing()),
            (section, "") => format!("{} ({section})", self.pairing()),
            (section, round) => format!("{} ({section}, round {round})", self.pairing()),
        }
    }
}
