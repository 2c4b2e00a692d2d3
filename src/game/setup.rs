//! What is fixed before a game begins: who plays, and by which rules.

use std::time::Duration;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use shakmaty::{ByColor, CastlingMode, Chess};

use crate::clock::{Marks, TimeControl};
use crate::reading::StartPosition;
use crate::text::Label;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Setup {
    pub heading: Heading,
    pub rules: Rules,
    /// The arbiter set this game up, so the board waits for him afterwards.
    pub arranged: bool,
}

/// The top of a scoresheet. What is empty is left blank.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Heading {
    pub event: Label,
    pub site: Label,
    pub round: Label,
    pub arbiter: Label,
    /// In place of the day on which the game began.
    pub date: Option<Date>,
    pub board: u32,
    pub players: ByColor<Player>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Player {
    pub name: Label,
    pub rating: Option<u16>,
    pub email: Label,
    pub title: Label,
    pub fide_id: Label,
    pub team: Label,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Rules {
    pub time_control: TimeControl,
    pub variant: Variant,
    pub start_position: Option<Chess>,
    pub start: StartBy,
    pub settle: Duration,
    pub agreement_from_move: u32,
    pub offer_mark: OfferMark,
    pub flag: FlagBy,
    pub kings_signal: bool,
    pub medium: Medium,
    pub clock_switch: ClockSwitch,
    pub marks: Marks,
    /// In ascending order.
    pub pause_points: Vec<Duration>,
    /// Art. 6.7.1: how long after the start a player may arrive.
    pub default_time: Option<Duration>,
}

/// Where the moves come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Medium {
    #[default]
    Board,
    /// A timekeeper types them.
    Console,
    /// Nowhere: this is a clock alone, for any game.
    Clock,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ClockSwitch {
    #[default]
    Move,
    Button,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Variant {
    #[default]
    Standard,
    Chess960,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StartBy {
    #[default]
    FirstMove,
    Arbiter,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FlagBy {
    #[default]
    Board,
    Arbiter,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum OfferMark {
    #[default]
    #[serde(rename = "=?")]
    Question,
    #[serde(rename = "(=)")]
    Fide,
}

impl Setup {
    pub fn unnamed(&self) -> Self {
        Self { heading: Heading { players: ByColor::default(), ..self.heading.clone() }, ..self.clone() }
    }
}

impl Heading {
    /// The round alone, where it was given with a board or a match, as in `5.3`.
    pub fn bare_round(&self) -> &str {
        bare_round(self.round.as_str())
    }

    pub fn is_in_round(&self, round: &str) -> bool {
        self.bare_round().eq_ignore_ascii_case(bare_round(round))
    }

    pub fn has_names(&self) -> bool {
        self.players.iter().any(|player| !player.name.is_empty())
    }

    /// `Anand - Topalov`
    pub fn pairing(&self) -> String {
        format!("{} - {}", self.players.white.name.or("?"), self.players.black.name.or("?"))
    }

    /// `Anand - Topalov (round 5)`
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

impl Default for Rules {
    fn default() -> Self {
        Self {
            time_control: TimeControl::default(),
            variant: Variant::default(),
            start_position: None,
            start: StartBy::default(),
            settle: Duration::from_millis(1500),
            // Art. 5.2.3.
            agreement_from_move: 1,
            offer_mark: OfferMark::default(),
            flag: FlagBy::default(),
            kings_signal: true,
            medium: Medium::default(),
            clock_switch: ClockSwitch::default(),
            marks: Marks::default(),
            pause_points: Vec::new(),
            default_time: None,
        }
    }
}

impl Rules {
    /// When a period is added is a setting of its own, so it stays as it is.
    pub fn with_control(&self, control: &TimeControl) -> Self {
        let mut time_control = control.clone();
        time_control.period_added = self.time_control.period_added;
        Self { time_control, ..self.clone() }
    }

    pub fn has_clock_buttons(&self) -> bool {
        self.medium == Medium::Clock
            || (self.medium == Medium::Board && self.clock_switch == ClockSwitch::Button)
    }

    pub fn starts_from(&self) -> StartPosition {
        match (&self.start_position, self.variant) {
            (None, Variant::Chess960) => StartPosition::AnyChess960,
            (position, _) => StartPosition::Given(position.clone().unwrap_or_default()),
        }
    }
}

impl Variant {
    pub fn castling(self) -> CastlingMode {
        CastlingMode::from_chess960(self == Self::Chess960)
    }
}

impl OfferMark {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Question => "=?",
            Self::Fide => "(=)",
        }
    }
}
