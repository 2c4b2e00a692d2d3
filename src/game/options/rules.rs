//! The rules by which a game is played, and the options that set them.
//!
//! To add a rule, give [`Rules`] a field and its default, add a row to [`RuleOptions`], and add its stored
//! form to `stored_rules.rs`. The configuration, D-Bus, the command line and traces then all know its key.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use shakmaty::{CastlingMode, Chess};
use strum::{EnumString, IntoStaticStr, VariantNames};

use super::formats::{
    Control, Countdown, DefaultTime, MoveOrNever, OptionFormat, OrAuto, Penalty, Settle, StartFen, Switch,
    Times, Word, needs_chess960_castling,
};
use super::set::{OptionSet, OptionText, TextOptions, option_table};
use crate::clock::{Clock, Marks, PeriodAdded, TimeControl};
use crate::game::{RuleSet, Speed};
use crate::reading::StartPosition;

#[derive(Clone, Debug, PartialEq)]
pub struct Rules {
    pub rule_set: RuleSet,
    pub time_control: TimeControl,
    pub variant: Variant,
    /// The position that the game starts from, if it is not the variant's usual one.
    pub start_position: Option<Box<Chess>>,
    pub start: StartBy,
    /// How long a move must stand on the board before anything is ruled on it.
    pub settle: Duration,
    /// A draw can be agreed once both players have made this move or, with `None`, never.
    pub agreement_from_move: Option<u32>,
    pub offer_mark: OfferMark,
    pub flag: FlagBy,
    /// Whether placing both kings in the centre signals the result.
    pub kings_signal: bool,
    pub medium: Medium,
    pub clock_switch: ClockSwitch,
    pub official_clock: OfficialClock,
    pub marks: Marks,
    /// The clocks pause when a player has used each of these times, which are in ascending order.
    pub pause_points: Vec<Duration>,
    /// How long after the start a player may still arrive (Art. 6.7.1).
    pub default_time: Option<Duration>,
    /// If this is given, it replaces the speed that follows from the time control.
    pub given_speed: Option<Speed>,
    /// If this is given, it replaces the time that the rule set gives for an illegal move.
    pub given_penalty: Option<Duration>,
    /// A draw stays a draw on the record, but Black is named the winner.
    pub armageddon: bool,
    /// There is no arbiter, so the players' own acts must end every pause.
    pub unattended: bool,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            rule_set: RuleSet::default(),
            time_control: TimeControl::default(),
            variant: Variant::default(),
            start_position: None,
            start: StartBy::default(),
            settle: Duration::from_millis(1500),
            // Art. 5.2.3 allows an agreement once both players have made a move.
            agreement_from_move: Some(1),
            offer_mark: OfferMark::default(),
            flag: FlagBy::default(),
            kings_signal: true,
            medium: Medium::default(),
            clock_switch: ClockSwitch::default(),
            official_clock: OfficialClock::default(),
            marks: Marks::default(),
            pause_points: Vec::new(),
            default_time: None,
            given_speed: None,
            given_penalty: None,
            armageddon: false,
            unattended: false,
        }
    }
}

option_table! {
    /// The keys of `[game]` in the configuration, which a new game and a trace take too.
    pub struct RuleOptions for Rules {
        time_control: TimeControl as Control => time_control,
        variant: Variant as Word<Variant> => variant,
        start_fen: Option<Box<Chess>> as StartFen => start_position,
        start: StartBy as Word<StartBy> => start,
        settle: Duration as Settle => settle,
        agreement_from_move: Option<u32> as MoveOrNever => agreement_from_move,
        offer_mark: OfferMark as Word<OfferMark> => offer_mark,
        flag: FlagBy as Word<FlagBy> => flag,
        kings_signal: bool as Switch => kings_signal,
        medium: Medium as Word<Medium> => medium,
        clock_switch: ClockSwitch as Word<ClockSwitch> => clock_switch,
        period_added: PeriodAdded as Word<PeriodAdded> => time_control.period_added,
        pause_points: Vec<Duration> as Times => pause_points,
        time_marks: Vec<Duration> as Times => marks.remaining,
        byoyomi_marks: Vec<Duration> as Times => marks.byoyomi,
        countdown: u32 as Countdown => marks.countdown,
        default_time: Option<Duration> as DefaultTime => default_time,
        official_clock: OfficialClock as Word<OfficialClock> => official_clock,
        rules: RuleSet as Word<RuleSet> => rule_set,
        speed: Option<Speed> as OrAuto<Word<Speed>> => given_speed,
        illegal_move_penalty: Option<Duration> as OrAuto<Penalty> => given_penalty,
        armageddon: bool as Switch => armageddon,
        unattended: bool as Switch => unattended,
    }
}

impl RuleOptions {
    /// Lays the options over `defaults`. This fails only if the starting position does not suit the variant.
    pub fn over(&self, defaults: &Rules) -> Result<Rules, String> {
        let mut rules = defaults.clone();
        self.write_into(&mut rules);
        // A new time control must not reset `period_added`, which is kept inside it but has its own key.
        rules.time_control.period_added = self.period_added.unwrap_or(defaults.time_control.period_added);
        // A rule set brings its own way with flags, unless somebody has chosen another.
        if self.flag.is_none() && defaults.flag == defaults.laws().usual_flag() {
            rules.flag = rules.laws().usual_flag();
        }
        rules.armageddon |= self.armageddon.is_none()
            && self.time_control.as_ref().is_some_and(TimeControl::is_for_armageddon);
        if rules.variant == Variant::Standard
            && rules.start_position.as_deref().is_some_and(needs_chess960_castling)
        {
            return Err("start_fen has castling rights that only Chess960 allows; remove them, or set \
                        variant = \"chess960\""
                .to_owned());
        }
        Ok(rules)
    }
}

impl Rules {
    /// Returns these rules with another time control. `period_added` is a setting of its own, so it is kept.
    pub fn with_control(&self, control: &TimeControl) -> Self {
        let mut time_control = control.clone();
        time_control.period_added = self.time_control.period_added;
        Self { time_control, ..self.clone() }
    }

    /// Whether the players begin the game themselves. Without an arbiter they always do.
    pub fn players_start(&self) -> bool {
        self.start == StartBy::FirstMove || self.unattended
    }

    pub fn has_clock_buttons(&self) -> bool {
        self.medium == Medium::Clock
            || (self.medium == Medium::Board
                && self.clock_switch == ClockSwitch::Button
                && !self.follows_dgt_clock())
    }

    /// Whether the times come from the DGT clock on the board. The time control then only goes on the sheets.
    pub fn follows_dgt_clock(&self) -> bool {
        self.medium == Medium::Board && self.official_clock == OfficialClock::Dgt
    }

    /// Returns the clock that boardkeeper itself keeps for a new game. If the DGT clock is the official one,
    /// this has no times, and only tells whose move it is.
    pub fn new_clock(&self) -> Clock {
        if self.follows_dgt_clock() {
            Clock::new(&TimeControl::untimed())
        } else {
            Clock::new(&self.time_control)
        }
    }

    pub fn starts_from(&self) -> StartPosition {
        match (self.start_position.as_deref(), self.variant) {
            (None, Variant::Chess960) => StartPosition::AnyChess960,
            (position, _) => StartPosition::Given(position.cloned().unwrap_or_default()),
        }
    }
}

/// Where the moves of a game come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[derive(EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Medium {
    #[default]
    Board,
    /// A timekeeper types the moves.
    Console,
    /// No moves are recorded. The table is only a clock, for any kind of game.
    Clock,
}

/// What stops one player's clock and starts the other's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[derive(EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum ClockSwitch {
    #[default]
    Move,
    Button,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[derive(EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Variant {
    #[default]
    Standard,
    Chess960,
}

impl Variant {
    pub fn castling(self) -> CastlingMode {
        CastlingMode::from_chess960(self == Self::Chess960)
    }
}

/// Which clock's times count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[derive(EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum OfficialClock {
    #[default]
    Boardkeeper,
    /// The players press the lever of the DGT clock that is plugged into the board.
    Dgt,
}

/// What begins a game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[derive(EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum StartBy {
    #[default]
    FirstMove,
    Arbiter,
}

/// Who decides the game when a flag falls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[derive(EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum FlagBy {
    #[default]
    Board,
    Arbiter,
    /// The clock rests at zero, and play goes on until the opponent claims the win.
    Claim,
}

/// How a draw offer is marked on a scoresheet.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    EnumString,
    IntoStaticStr,
    VariantNames,
)]
pub enum OfferMark {
    #[default]
    #[serde(rename = "=?")]
    #[strum(serialize = "=?")]
    Question,
    #[serde(rename = "(=)")]
    #[strum(serialize = "(=)")]
    Fide,
}

impl OfferMark {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}
