//! Writes a time control in three forms: the short form (`90+30`), plain English, and a PGN tag.

use std::fmt;
use std::time::Duration;

use super::control::{Mode, Period, PeriodAdded, Side, TimeControl};
use super::parse::{LONGEST_BARE, could_be_an_increment, could_be_minutes_first};
use crate::text::{counted, listed};

impl TimeControl {
    pub fn in_words(&self) -> String {
        let words = match self.common_side() {
            Some(side) => side_in_words(side),
            None => format!(
                "White: {}. Black: {}",
                side_in_words(&self.sides.white),
                side_in_words(&self.sides.black)
            ),
        };
        let has_periods = self.sides.iter().any(|side| side.moves_through(0).is_some());
        match self.period_added {
            PeriodAdded::Together if has_periods => {
                words + "; a period is added once both have made the moves"
            }
            PeriodAdded::AtZero if has_periods => words + "; a period is added when the first clock runs out",
            _ => words,
        }
    }

    /// Returns the value of the PGN `TimeControl` tag, which counts in seconds, or `None` if PGN cannot
    /// express this control.
    pub fn pgn_tag(&self) -> Option<String> {
        let write = |period: &Period| {
            let (count, main) =
                (period.moves.map(|moves| format!("{moves}/")).unwrap_or_default(), period.main.as_secs());
            match period.mode {
                Mode::Plain => Some(format!("{count}{main}")),
                Mode::Fischer(increment) => Some(format!("{count}{main}+{}", increment.as_secs())),
                Mode::Hourglass => Some(format!("*{main}")),
                _ => None,
            }
        };
        let periods = self.common_side()?.periods().iter().map(write).collect::<Option<Vec<_>>>()?;
        Some(if periods.is_empty() { "-".to_owned() } else { periods.join(":") })
    }

    /// Returns the control that both players have, or `None` in a game with time odds.
    fn common_side(&self) -> Option<&Side> {
        (self.sides.white == self.sides.black).then_some(&self.sides.white)
    }
}

/// Writes the short form. It parses back to the same control, both as a user's input and from a journal.
impl fmt::Display for TimeControl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let side = |side: &Side| match side {
            Side::Untimed => "none".to_owned(),
            Side::Timed(periods) => short_periods(periods),
        };
        f.pad(
            &self
                .common_side()
                .map_or_else(|| format!("{} vs {}", side(&self.sides.white), side(&self.sides.black)), side),
        )
    }
}

fn short_periods(periods: &[Period]) -> String {
    periods.iter().map(|period| short(period, periods.len() == 1)).collect::<Vec<_>>().join(", ")
}

fn short(period: &Period, is_only: bool) -> String {
    let minutes = |span: Duration| match span.as_secs() {
        seconds if seconds % 60 != 0 => format!("{seconds}s"),
        seconds if seconds > LONGEST_BARE => format!("{}m", seconds / 60),
        seconds => (seconds / 60).to_string(),
    };
    let mut main = minutes(period.main);
    if let Some(moves) = period.moves {
        // The parser refuses `90/40` and `15/10` as ambiguous, because the first number could be the
        // minutes. Writing `40m` or `10m` makes it the move count.
        let needs_unit = main.parse().is_ok_and(|bare| {
            could_be_minutes_first(moves, bare)
                || is_only && period.mode == Mode::Plain && could_be_an_increment(moves, bare)
        });
        main = format!("{moves}/{main}{}", if needs_unit { "m" } else { "" });
    }
    match period.mode {
        Mode::Plain => main,
        Mode::Fischer(span) => format!("{main}+{}", span.as_secs()),
        Mode::Delay(span) => format!("{main} d{}", span.as_secs()),
        Mode::Bronstein(span) => format!("{main} b{}", span.as_secs()),
        Mode::Hourglass => format!("hourglass {main}"),
        Mode::Byoyomi { periods, each, gong: true } => format!("gong {periods}x{}", each.as_secs()),
        Mode::Byoyomi { periods, each, .. } => format!("{main} byoyomi {periods}x{}", each.as_secs()),
        Mode::Grace { periods, each } => format!("{main} grace {periods}x{}", each.as_secs()),
        Mode::Canadian { moves, block } => format!("{main} canadian {moves}/{}", minutes(block)),
    }
}

fn side_in_words(side: &Side) -> String {
    let Some(last) = side.periods().last() else {
        return "no clock".to_owned();
    };
    let periods: Vec<_> = side.periods().iter().enumerate().map(period_in_words).collect();
    periods.join("; then ") + if last.moves.is_some() { ", repeating" } else { "" }
}

fn period_in_words((index, period): (usize, &Period)) -> String {
    let main = span_in_words(period.main);
    let scope = match period.moves {
        Some(moves) => counted(moves.into(), "move"),
        None if index == 0 => "the game".to_owned(),
        None => "the rest of the game".to_owned(),
    };
    let then = if period.main.is_zero() { String::new() } else { format!("{main}, then ") };
    let pardons = |periods: u32| {
        if periods > 1 {
            format!(", with {}", counted((periods - 1).into(), "pardon"))
        } else {
            String::new()
        }
    };
    match period.mode {
        Mode::Plain => format!("{main} for {scope}"),
        Mode::Fischer(span) if index > 0 && period.main.is_zero() && period.moves.is_none() => {
            format!("only {} a move", span_in_words(span))
        }
        Mode::Fischer(span) => format!("{main} for {scope}, plus {} a move", span_in_words(span)),
        Mode::Delay(span) => {
            format!("{main} for {scope}, with a delay of {} on each move", span_in_words(span))
        }
        Mode::Bronstein(span) => {
            format!("{main} for {scope}, with up to {} given back after each move", span_in_words(span))
        }
        Mode::Hourglass => format!("an hourglass of {main}, where the time that one uses goes to the other"),
        Mode::Byoyomi { periods, each, gong } => {
            format!(
                "{then}{} for each move{}{}",
                span_in_words(each),
                if gong { " by the gong" } else { "" },
                pardons(periods)
            )
        }
        Mode::Grace { periods, each } => {
            format!(
                "{main} for the game, and a move within {} is free{}",
                span_in_words(each),
                pardons(periods)
            )
        }
        Mode::Canadian { moves, block } => {
            format!("{then}{} for every {}", span_in_words(block), counted(moves.into(), "move"))
        }
    }
}

pub fn span_in_words(span: Duration) -> String {
    let (minutes, seconds) = (span.as_secs() / 60, span.as_secs() % 60);
    let mut parts = Vec::new();
    if minutes > 0 {
        parts.push(counted(minutes, "minute"));
    }
    if seconds > 0 || minutes == 0 {
        parts.push(counted(seconds, "second"));
    }
    listed(&parts)
}
