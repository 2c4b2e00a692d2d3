//! How each kind of option is written as text, and the checks that its text must pass.
//!
//! These checks may be tightened, because no stored game is read with them.

use std::collections::BTreeSet;
use std::marker::PhantomData;
use std::str::FromStr;
use std::time::Duration;

use jiff::civil::Date;
use shakmaty::fen::Fen;
use shakmaty::{CastlingMode, Chess, EnPassantMode, Position, PositionError, PositionErrorKinds};
use strum::VariantNames;

use crate::clock::TimeControl;
use crate::game::{Rating, fen};
use crate::text::{Label, quoted, unknown_word};
use crate::time::{millis, parse_span};

/// One way of writing a value as text.
pub trait OptionFormat {
    type Value;

    /// Reads text that has no spaces around it. An error names the cause and the cure.
    fn parse(text: &str) -> Result<Self::Value, String>;

    fn write(value: &Self::Value) -> String;

    /// Reads the text that a user gave for the option `key`.
    fn parse_option(_key: &str, text: &str) -> Result<Self::Value, String> {
        Self::parse(text.trim())
    }
}

/// One line of free text, such as a name.
pub struct Text;

impl OptionFormat for Text {
    type Value = Label;

    fn parse(text: &str) -> Result<Label, String> {
        Label::new(text).map_err(|error| error.to_string())
    }

    fn write(label: &Label) -> String {
        label.to_string()
    }

    /// The text is too long to quote when it is refused, so the message names its key instead.
    fn parse_option(key: &str, text: &str) -> Result<Label, String> {
        Self::parse(text).map_err(|error| format!("{key}: {error}"))
    }
}

/// One mail address, or empty text for none.
pub struct Email;

impl OptionFormat for Email {
    type Value = Label;

    fn parse(text: &str) -> Result<Label, String> {
        let address = Text::parse(text)?;
        let is_valid = address.is_empty() || address.as_str().parse::<lettre::Address>().is_ok();
        is_valid.then_some(address).ok_or_else(|| {
            format!("{} is not a mail address; write just one, like name@example.org", quoted(text))
        })
    }

    fn write(address: &Label) -> String {
        address.to_string()
    }
}

/// A rating. Pairing programs write 0 for a player who has none.
pub struct RatingOrNone;

impl OptionFormat for RatingOrNone {
    type Value = Option<Rating>;

    fn parse(text: &str) -> Result<Option<Rating>, String> {
        const HIGHEST: u16 = 4000;
        match text.parse::<Rating>() {
            Ok(rating) if rating.points <= HIGHEST => Ok(Some(rating).filter(|rating| rating.points > 0)),
            _ if text.is_empty() => Ok(None),
            _ => Err(format!(
                "{} is not a rating; write a whole number up to {HIGHEST}, or 0 for none",
                quoted(text)
            )),
        }
    }

    fn write(rating: &Option<Rating>) -> String {
        rating.map_or_else(|| "0".to_owned(), |rating| rating.to_string())
    }
}

/// A place in a list, which counts from 1, or empty text for none.
pub struct PlaceOrNone;

impl OptionFormat for PlaceOrNone {
    type Value = Option<u32>;

    fn parse(text: &str) -> Result<Option<u32>, String> {
        Ok(if text.is_empty() { None } else { Some(Count::parse(text)?).filter(|&place| place > 0) })
    }

    fn write(place: &Option<u32>) -> String {
        place.map(|place| place.to_string()).unwrap_or_default()
    }
}

/// A date, or empty text for the day on which the game is played.
pub struct Day;

impl OptionFormat for Day {
    type Value = Option<Date>;

    /// The year must come first, because 01/02/2026 could be in January or in February.
    fn parse(text: &str) -> Result<Option<Date>, String> {
        let date = match text.split(['-', '.', '/']).collect::<Vec<_>>()[..] {
            [""] => return Ok(None),
            [year, month, day] if year.len() == 4 => {
                Date::strptime("%Y %m %d", format!("{year} {month} {day}")).ok()
            }
            _ => None,
        };
        date.map(Some).ok_or_else(|| {
            format!("{} is not a date with the year first; write it like 2026-03-14", quoted(text))
        })
    }

    fn write(date: &Option<Date>) -> String {
        date.map(|date| date.to_string()).unwrap_or_default()
    }
}

/// The name of one of an enum's variants, in any letter case.
pub struct Word<T>(PhantomData<T>);

impl<T: Copy + FromStr + VariantNames + Into<&'static str>> OptionFormat for Word<T> {
    type Value = T;

    fn parse(text: &str) -> Result<T, String> {
        let word = text.to_lowercase();
        word.parse().map_err(|_| unknown_word("value", &word, T::VARIANTS))
    }

    fn write(value: &T) -> String {
        (*value).into().to_owned()
    }
}

/// A whole number from 0 up.
pub struct Count;

impl OptionFormat for Count {
    type Value = u32;

    fn parse(text: &str) -> Result<u32, String> {
        text.parse().map_err(|_| format!("{} is not a count; write a whole number, like 10", quoted(text)))
    }

    fn write(count: &u32) -> String {
        count.to_string()
    }
}

/// The number of a move, or `never`.
pub struct MoveOrNever;

impl OptionFormat for MoveOrNever {
    type Value = Option<u32>;

    fn parse(text: &str) -> Result<Option<u32>, String> {
        if text.eq_ignore_ascii_case("never") {
            return Ok(None);
        }
        Count::parse(text).map(Some).map_err(|complaint| format!("{complaint}, or \"never\""))
    }

    fn write(number: &Option<u32>) -> String {
        number.map_or_else(|| "never".to_owned(), |number| number.to_string())
    }
}

/// The number of seconds that are counted down aloud. A number above 60 is taken as 60.
pub struct Countdown;

impl OptionFormat for Countdown {
    type Value = u32;

    fn parse(text: &str) -> Result<u32, String> {
        const LONGEST: u32 = 60;
        Ok(Count::parse(text)?.min(LONGEST))
    }

    fn write(seconds: &u32) -> String {
        seconds.to_string()
    }
}

/// A setting that is on or off.
pub struct Switch;

impl OptionFormat for Switch {
    type Value = bool;

    fn parse(text: &str) -> Result<bool, String> {
        match text.to_lowercase().as_str() {
            "true" | "yes" | "on" => Ok(true),
            "false" | "no" | "off" => Ok(false),
            _ => Err(format!("{} is neither on nor off; write true or false", quoted(text))),
        }
    }

    fn write(is_on: &bool) -> String {
        is_on.to_string()
    }
}

pub struct Control;

impl OptionFormat for Control {
    type Value = TimeControl;

    fn parse(text: &str) -> Result<TimeControl, String> {
        TimeControl::from_str(text).map_err(|error| error.to_string())
    }

    fn write(control: &TimeControl) -> String {
        control.to_string()
    }
}

/// The time for which a move must stand before it is ruled on.
pub struct Settle;

impl OptionFormat for Settle {
    type Value = Duration;

    fn parse(text: &str) -> Result<Duration, String> {
        let allowed = Duration::from_millis(300)..=Duration::from_secs(10);
        Some(parse_span(text)?)
            .filter(|span| allowed.contains(span))
            .ok_or_else(|| "settle must be from \"0.3s\" to \"10s\"; the usual is \"1.5s\"".to_owned())
    }

    fn write(span: &Duration) -> String {
        format!("{}ms", millis(*span))
    }
}

/// The time that a late player is allowed, or `none` for no limit.
pub struct DefaultTime;

impl OptionFormat for DefaultTime {
    type Value = Option<Duration>;

    fn parse(text: &str) -> Result<Option<Duration>, String> {
        if text.eq_ignore_ascii_case("none") {
            return Ok(None);
        }
        let allowed = Duration::from_secs(1)..=Duration::from_hours(24);
        let span = Some(parse_span(text)?).filter(|span| allowed.contains(span) && span.subsec_nanos() == 0);
        span.map(Some).ok_or_else(|| {
            "default_time must be whole seconds from \"1s\" to \"24h\", or \"none\"; for zero tolerance, \
             allow time for a first move, like \"30s\""
                .to_owned()
        })
    }

    fn write(span: &Option<Duration>) -> String {
        span.map_or_else(|| "none".to_owned(), |span| format!("{}s", span.as_secs()))
    }
}

/// The time that an illegal move gives the opponent.
pub struct Penalty;

impl OptionFormat for Penalty {
    type Value = Duration;

    fn parse(text: &str) -> Result<Duration, String> {
        Some(parse_span(text)?)
            .filter(|span| *span <= Duration::from_hours(1) && span.subsec_nanos() == 0)
            .ok_or_else(|| "a penalty must be whole seconds up to an hour, like \"2m\"".to_owned())
    }

    fn write(span: &Duration) -> String {
        format!("{}s", span.as_secs())
    }
}

/// A value in another format, or `auto` to have it follow from the other rules.
pub struct OrAuto<F>(PhantomData<F>);

impl<F: OptionFormat> OptionFormat for OrAuto<F> {
    type Value = Option<F::Value>;

    fn parse(text: &str) -> Result<Self::Value, String> {
        if text.eq_ignore_ascii_case("auto") { Ok(None) } else { F::parse(text).map(Some) }
    }

    fn write(value: &Self::Value) -> String {
        value.as_ref().map_or_else(|| "auto".to_owned(), F::write)
    }
}

/// Lengths of time with commas between them. They are put in ascending order.
pub struct Times;

impl OptionFormat for Times {
    type Value = Vec<Duration>;

    fn parse(text: &str) -> Result<Vec<Duration>, String> {
        const MOST: usize = 32;
        let items = text.split([',', ';']).filter(|item| !item.trim().is_empty());
        let spans: BTreeSet<_> = items.map(parse_span).collect::<Result<_, _>>()?;
        let is_allowed = |span: &Duration| span.subsec_nanos() == 0 && *span <= Duration::from_hours(24);
        if spans.len() > MOST || !spans.iter().all(is_allowed) {
            return Err(format!("give at most {MOST} times, in whole seconds and up to 24 hours"));
        }
        Ok(spans.into_iter().collect())
    }

    fn write(spans: &Vec<Duration>) -> String {
        spans.iter().map(|span| format!("{}s", span.as_secs())).collect::<Vec<_>>().join(", ")
    }
}

/// A starting position as a FEN, or empty text for the variant's usual one.
pub struct StartFen;

impl OptionFormat for StartFen {
    type Value = Option<Box<Chess>>;

    fn parse(text: &str) -> Result<Self::Value, String> {
        Ok(if text.is_empty() { None } else { Some(Box::new(parse_start(text)?)) })
    }

    fn write(position: &Self::Value) -> String {
        position.as_deref().map(fen).unwrap_or_default()
    }
}

/// Whether the position has castling rights that standard chess does not allow.
pub fn needs_chess960_castling(position: &Chess) -> bool {
    CastlingMode::detect(&position.to_setup(EnPassantMode::Legal)).is_chess960()
}

/// Reads a FEN, and checks that a game can start from it.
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
