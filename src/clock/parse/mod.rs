//! Reads time controls, both as people type them and as they are stored.
//!
//! A typed control goes from `tokens` through `clauses` to `periods` and `bonuses`. A stored one is
//! read by `short` alone.

mod bonuses;
mod clauses;
mod doubts;
mod periods;
mod short;
mod times;
mod tokens;
mod vocabulary;

#[cfg(test)]
mod tests;

use std::str::FromStr;

use doubts::Reading;
pub(super) use doubts::{could_be_an_increment, could_be_minutes_first};
use shakmaty::ByColor;

use super::control::{Mode, Period, PeriodAdded, Side, TimeControl};
use crate::text::quoted;

const MAX_BYTES: usize = 400;
/// Written out, a control can be several times as long as it was typed.
const MAX_STORED_BYTES: usize = 10 * MAX_BYTES;
const MAX_PERIODS: u32 = 99;
const MAX_MOVES: u32 = 500;
const MINUTE: u64 = 60;
const HOUR: u64 = 3600;
const LONGEST_PERIOD: u64 = 24 * HOUR;
/// A bare number of minutes past this was surely meant as seconds.
pub(super) const LONGEST_BARE: u64 = 10 * HOUR - 1;
const LONGEST_INCREMENT: u64 = 30 * MINUTE;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot use the time control {text}: {fault}")]
pub struct BadControl {
    /// The control as it was written, already in quotes.
    text: String,
    fault: Fault,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
enum Fault {
    #[error(
        "it is not in a form I know; write minutes and increment like \"90+30\", periods like \"40/90+30, 30+30\", or \"none\"; `boardkeeper time-control` lists more"
    )]
    Form,
    #[error(
        "it is not in a form I know, because of {0}; leave that out if it changes nothing, or write minutes and increment like \"90+30\", periods like \"40/90+30, 30+30\", or \"none\""
    )]
    UnknownWord(String),
    #[error("it has two readings; write either {} or {}", offered(&.0[0]), offered(&.0[1]))]
    TwoReadings(Box<[TimeControl; 2]>),
    #[error(
        "it would add {minutes} minutes at every move; if you meant seconds, write \"+{minutes}\"; if you meant a second period, give the first its moves, like \"40/90, {minutes}\"; and if you did mean that increment, write \"+{seconds}\""
    )]
    IncrementInMinutes { minutes: u64, seconds: u64 },
    #[error("a period can have only one increment or delay; keep one")]
    TwoBonuses,
    #[error(
        "time is added from a move at which no period begins; give each period its moves and its own increment, like \"40/120, 30+30\""
    )]
    BeginsWithinAPeriod,
    #[error(
        "I cannot tell what lasts until that move; give each period its moves and its own increment, like \"40/90+30, 30+30\""
    )]
    EndsAtAMove,
    #[error(
        "it has {bytes} bytes, and a time control can have at most {most}; write it more briefly, like \"40/90+30, 30+30\""
    )]
    TooManyBytes { bytes: usize, most: usize },
    #[error(
        "written out in full it has more than the {MAX_BYTES} bytes that a time control can have; use fewer periods"
    )]
    TooLongWrittenOut,
    #[error(
        "a bare number is minutes, which makes this {hours} hours; if you meant seconds, write \"{number}s{rest}\""
    )]
    MeantSeconds { hours: u64, number: u64, rest: String },
    #[error("a period can last at most 24 hours, and the time for one move 30 minutes")]
    TooLong,
    #[error("it comes to a fraction of a second; use whole seconds")]
    Fraction,
    #[error("a period has no time at all; give it some, or write \"none\" for no clock")]
    NoTime,
    #[error("a period's move count must be from 1 to {MAX_MOVES}")]
    MoveCount,
    #[error(
        "a period without a move count lasts to the end, so none can follow it; write the count like \"40/90, 30\""
    )]
    Unreachable,
    #[error("byoyomi, grace and Canadian overtime exclude each other; keep one")]
    TwoOvertimes,
    #[error("overtime does not go with an increment or a delay; drop one of them")]
    BonusWithOvertime,
    #[error("overtime follows one main time without a move count; write it like \"60 byoyomi 3x30\"")]
    PeriodsWithOvertime,
    #[error("nothing comes before gong or hourglass; write \"gong 10\" or \"hourglass 1\"")]
    MainTimeFirst,
    #[error("an hourglass has two ends; give both players one")]
    HalfAnHourglass,
    #[error("the number of periods must be from 1 to {MAX_PERIODS}")]
    PeriodCount,
}

impl FromStr for TimeControl {
    type Err = BadControl;

    /// Reads a control that a person or a pairing program wrote.
    fn from_str(text: &str) -> Result<Self, BadControl> {
        typed(text).map_err(|fault| BadControl::new(text, fault))
    }
}

impl TimeControl {
    /// Reads a control from a journal, a trace or a waiting pairing. This reading never changes,
    /// however typed controls come to be read, because a stored game must keep its clocks.
    pub fn from_stored(text: &str) -> Result<Self, BadControl> {
        stored(text).map_err(|fault| BadControl::new(text, fault))
    }
}

impl BadControl {
    /// If the control was refused only because it could mean something else, says how to write each meaning.
    ///
    /// An increment of a few minutes, as in `10+2m`, may have been meant. One of half an hour was not.
    pub fn ambiguity(&self) -> Option<String> {
        let is_ambiguous =
            matches!(self.fault, Fault::TwoReadings(_) | Fault::IncrementInMinutes { minutes: ..5, .. });
        is_ambiguous.then(|| self.fault.to_string())
    }

    fn new(text: &str, fault: Fault) -> Self {
        Self { text: quoted(text), fault }
    }
}

fn stored(text: &str) -> Result<TimeControl, Fault> {
    let text = within(text, MAX_STORED_BYTES)?;
    both_sides(&text, text.find("vs"), short::side)
}

fn typed(text: &str) -> Result<TimeControl, Fault> {
    let text = within(text, MAX_BYTES)?;
    // A preset may give both players' controls.
    if let Some(control) = super::presets::lookup(&text) {
        return stored(control);
    }
    // The `vs` in "40 mvs" does not separate White's control from Black's.
    let is_in_moves = |at: usize| text[..at].ends_with(['m', 'o']) && stored(&text).is_err();
    let versus = text.match_indices("vs").map(|(at, _)| at).find(|&at| !is_in_moves(at));
    let read = |reading| both_sides(&text, versus, |side| typed_side(side, reading));
    let control = match (read(Reading::First), read(Reading::Second)) {
        (Ok(first), Ok(second)) if first != second => {
            return Err(Fault::TwoReadings(Box::new([first, second])));
        }
        (Ok(control), Ok(_)) => control,
        (Err(fault), _) | (_, Err(fault)) => return Err(fault),
    };
    // The command line sends a control to the daemon written out, and the daemon reads it again.
    if control.to_string().len() > MAX_BYTES { Err(Fault::TooLongWrittenOut) } else { Ok(control) }
}

/// Returns the text in lower case and with single spaces. Text of more than `most` bytes is refused.
fn within(text: &str, most: usize) -> Result<String, Fault> {
    if text.len() > most {
        return Err(Fault::TooManyBytes { bytes: text.len(), most });
    }
    Ok(text.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" "))
}

/// `versus` is the place of the `vs` between White's control and Black's, if there is one.
fn both_sides(
    text: &str,
    versus: Option<usize>,
    side: impl Fn(&str) -> Result<Side, Fault>,
) -> Result<TimeControl, Fault> {
    let (white, black) = versus.map_or((text, text), |at| (&text[..at], &text[at + "vs".len()..]));
    let sides = ByColor { white: side(white)?, black: side(black.trim_start_matches('.'))? };
    let is_sand =
        sides.as_ref().map(|side| side.period(0).is_some_and(|period| period.mode == Mode::Hourglass));
    if is_sand.white != is_sand.black {
        return Err(Fault::HalfAnHourglass);
    }
    Ok(TimeControl { sides, period_added: PeriodAdded::default() })
}

fn typed_side(text: &str, reading: Reading) -> Result<Side, Fault> {
    if short::has_no_other_form(text) {
        return short::side(text);
    }
    with_time_in_every_period(Side::Timed(periods::periods(text, reading)?.into()))
}

fn with_time_in_every_period(side: Side) -> Result<Side, Fault> {
    let has_no_time =
        |period: &Period| period.main.is_zero() && matches!(period.mode, Mode::Plain | Mode::Hourglass);
    if side.periods().iter().any(has_no_time) { Err(Fault::NoTime) } else { Ok(side) }
}

/// Describes one of two readings, in a form that can be typed without ambiguity and in words.
fn offered(control: &TimeControl) -> String {
    const MOST_PERIODS_IN_WORDS: usize = 6;
    if control.sides.iter().map(|side| side.periods().len()).sum::<usize>() > MOST_PERIODS_IN_WORDS {
        return quoted(&control.to_string());
    }
    format!("\"{control}\" ({})", control.in_words())
}
