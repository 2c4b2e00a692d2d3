//! The keys of `[game]`. A trace's `set` lines and `NewGame` take the same ones.

use std::fmt::Display;
use std::str::FromStr;
use std::time::Duration;

use serde::Deserialize;
use shakmaty::fen::Fen;
use shakmaty::{CastlingMode, Chess, Position, PositionError, PositionErrorKinds};

use super::syntax::{Parsed, Spans, Word};
use crate::clock::{Marks, PeriodAdded, TimeControl};
use crate::game::{ClockSwitch, FlagBy, Medium, OfferMark, Rules, StartBy, Variant, fen};
use crate::text::quoted;
use crate::time::{millis, parse_span};

const LONGEST_COUNTDOWN: u32 = 60;

/// `Control` decides how `time_control` is read: as it is typed today, or as a trace has stored it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, bound = "Control: FromStr<Err: Display>")]
pub struct GameKeys<Control = TimeControl> {
    time_control: Option<Parsed<Control>>,
    variant: Option<Word<Variant>>,
    start_fen: Option<Parsed<StartFen>>,
    start: Option<Word<StartBy>>,
    settle: Option<Parsed<Settle>>,
    agreement_from_move: Option<Parsed<Count>>,
    offer_mark: Option<Word<OfferMark>>,
    flag: Option<Word<FlagBy>>,
    kings_signal: Option<Parsed<Switch>>,
    medium: Option<Word<Medium>>,
    clock_switch: Option<Word<ClockSwitch>>,
    period_added: Option<Word<PeriodAdded>>,
    pause_points: Option<Spans>,
    time_marks: Option<Spans>,
    byoyomi_marks: Option<Spans>,
    countdown: Option<Parsed<Count>>,
    default_time: Option<Parsed<DefaultTime>>,
}

impl GameKeys {
    pub const NAMES: [&str; 17] = [
        "time_control",
        "variant",
        "start_fen",
        "start",
        "settle",
        "agreement_from_move",
        "offer_mark",
        "flag",
        "kings_signal",
        "medium",
        "clock_switch",
        "period_added",
        "pause_points",
        "time_marks",
        "byoyomi_marks",
        "countdown",
        "default_time",
    ];

    pub fn has_time_control(&self) -> bool {
        self.time_control.is_some()
    }

    pub fn has_pause_points(&self) -> bool {
        self.pause_points.is_some()
    }
}

impl<Control: Into<TimeControl>> GameKeys<Control> {
    /// The only fault left to find is a `start_fen` that does not suit the variant.
    pub fn over(self, rules: &Rules) -> Result<Rules, String> {
        let mut time_control =
            self.time_control.map_or_else(|| rules.time_control.clone(), |key| key.0.into());
        time_control.period_added = self.period_added.map_or(rules.time_control.period_added, |key| key.0);
        let spans = |key: Option<Spans>, usual: &[Duration]| key.map_or_else(|| usual.to_vec(), |key| key.0);
        let rules = Rules {
            time_control,
            medium: self.medium.map_or(rules.medium, |key| key.0),
            clock_switch: self.clock_switch.map_or(rules.clock_switch, |key| key.0),
            pause_points: spans(self.pause_points, &rules.pause_points),
            marks: Marks {
                remaining: spans(self.time_marks, &rules.marks.remaining),
                byoyomi: spans(self.byoyomi_marks, &rules.marks.byoyomi),
                countdown: self.countdown.map_or(rules.marks.countdown, |key| key.0.0.min(LONGEST_COUNTDOWN)),
            },
            default_time: self.default_time.map_or(rules.default_time, |key| key.0.0),
            variant: self.variant.map_or(rules.variant, |key| key.0),
            start_position: self.start_fen.map_or_else(|| rules.start_position.clone(), |key| key.0.0),
            start: self.start.map_or(rules.start, |key| key.0),
            settle: self.settle.map_or(rules.settle, |key| key.0.0),
            agreement_from_move: self.agreement_from_move.map_or(rules.agreement_from_move, |key| key.0.0),
            offer_mark: self.offer_mark.map_or(rules.offer_mark, |key| key.0),
            flag: self.flag.map_or(rules.flag, |key| key.0),
            kings_signal: self.kings_signal.map_or(rules.kings_signal, |key| key.0.0),
        };
        if rules.variant == Variant::Standard && rules.start_position.as_ref().is_some_and(castles_as_in_960)
        {
            return Err("start_fen has castling rights that only Chess960 allows; remove them, or set variant = \"chess960\"".to_owned());
        }
        Ok(rules)
    }
}

/// The keys that give these rules whatever the defaults are.
pub fn keys_for(rules: &Rules) -> Vec<(&'static str, toml::Value)> {
    let spans = |spans: &[Duration]| {
        Ok(spans.iter().map(|span| format!("{}s", span.as_secs())).collect::<Vec<_>>().join(", ").into())
    };
    let keys = [
        ("time_control", Ok(rules.time_control.to_string().into())),
        ("variant", toml::Value::try_from(rules.variant)),
        ("start_fen", Ok(rules.start_position.as_ref().map(fen).unwrap_or_default().into())),
        ("start", toml::Value::try_from(rules.start)),
        ("settle", Ok(format!("{}ms", millis(rules.settle)).into())),
        ("agreement_from_move", Ok(rules.agreement_from_move.into())),
        ("offer_mark", toml::Value::try_from(rules.offer_mark)),
        ("flag", toml::Value::try_from(rules.flag)),
        ("kings_signal", Ok(rules.kings_signal.into())),
        ("medium", toml::Value::try_from(rules.medium)),
        ("clock_switch", toml::Value::try_from(rules.clock_switch)),
        ("period_added", toml::Value::try_from(rules.time_control.period_added)),
        ("pause_points", spans(&rules.pause_points)),
        ("time_marks", spans(&rules.marks.remaining)),
        ("byoyomi_marks", spans(&rules.marks.byoyomi)),
        ("countdown", Ok(rules.marks.countdown.into())),
        ("default_time", rules.default_time.map_or(Ok("none".into()), |time| spans(&[time]))),
    ];
    keys.into_iter().filter_map(|(key, value)| Some((key, value.ok()?))).collect()
}

pub fn castles_as_in_960(position: &Chess) -> bool {
    CastlingMode::detect(&position.to_setup(shakmaty::EnPassantMode::Legal)).is_chess960()
}

/// Empty text means the usual start.
#[derive(Clone, Debug)]
struct StartFen(Option<Chess>);

impl FromStr for StartFen {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.is_empty() { Ok(Self(None)) } else { parse_start(text).map(|position| Self(Some(position))) }
    }
}

/// A position that a game can start from.
pub fn parse_start(text: &str) -> Result<Chess, String> {
    let fen: Fen = text.trim().parse().map_err(|error| {
        format!("{} is not a FEN ({error}); write it like \"4k3/8/8/8/8/8/4P3/4K3 w - - 0 1\"", quoted(text))
    })?;
    let mode = CastlingMode::detect(fen.as_setup());
    let position = fen
        .into_position::<Chess>(mode)
        .or_else(PositionError::ignore_invalid_ep_square)
        .map_err(|error| {
            let reasons = [
                (
                    PositionErrorKinds::MISSING_KING | PositionErrorKinds::TOO_MANY_KINGS,
                    "give each side one king",
                ),
                (PositionErrorKinds::PAWNS_ON_BACKRANK, "take the pawns off the first and last ranks"),
                (
                    PositionErrorKinds::INVALID_CASTLING_RIGHTS,
                    "remove the castling rights of pieces that have moved",
                ),
                (PositionErrorKinds::OPPOSITE_CHECK, "give the move to the side that is in check"),
            ];
            let cure = reasons.iter().find(|(kinds, _)| error.kinds().intersects(*kinds));
            format!(
                "this FEN cannot arise in a game; {}",
                cure.map_or("check its pieces and checks", |(_, cure)| cure)
            )
        })?;
    if position.is_game_over() || position.halfmoves() >= 150 {
        return Err("the game is already over in this FEN; give a position that can be played on".to_owned());
    }
    Ok(position)
}

#[derive(Clone, Debug)]
struct Settle(Duration);

impl FromStr for Settle {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let sensible = Duration::from_millis(300)..=Duration::from_secs(10);
        let span = Some(parse_span(text)?).filter(|span| sensible.contains(span));
        span.map(Self)
            .ok_or_else(|| "settle must be from \"0.3s\" to \"10s\"; the usual is \"1.5s\"".to_owned())
    }
}

#[derive(Clone, Debug)]
struct DefaultTime(Option<Duration>);

impl FromStr for DefaultTime {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.eq_ignore_ascii_case("none") {
            return Ok(Self(None));
        }
        let sensible = Duration::from_secs(1)..=Duration::from_hours(24);
        let span = Some(parse_span(text)?).filter(|span| sensible.contains(span) && span.subsec_nanos() == 0);
        span.map(|span| Self(Some(span))).ok_or_else(|| {
            "default_time must be whole seconds from \"1s\" to \"24h\", or \"none\"; for zero tolerance, \
             allow time for a first move, like \"30s\""
                .to_owned()
        })
    }
}

#[derive(Clone, Debug)]
pub struct Count(pub u32);

impl FromStr for Count {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.parse()
            .map(Self)
            .map_err(|_| format!("{} is not a count; write a whole number, like 10", quoted(text)))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Switch(pub bool);

impl FromStr for Switch {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.to_lowercase().as_str() {
            "true" | "yes" | "on" => Ok(Self(true)),
            "false" | "no" | "off" => Ok(Self(false)),
            _ => Err(format!("{} is neither on nor off; write true or false", quoted(text))),
        }
    }
}
