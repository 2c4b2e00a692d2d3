//! Parses the short form, such as `40/90+30, 30+30`, exactly as version 1 did.
//!
//! Journals and traces are read with this parser, so the meaning of a text that it accepts must never
//! change.

use std::time::Duration;

use super::{
    Fault, HOUR, LONGEST_BARE, LONGEST_INCREMENT, LONGEST_PERIOD, MAX_MOVES, MAX_PERIODS, MINUTE,
    with_time_in_every_period,
};
use crate::clock::control::{Mode, Period, Side};
use crate::clock::presets;

const OVERTIMES: [&str; 5] = ["byoyomi", "grace", "canadian", "gong", "hourglass"];

/// Returns whether the text is a control that can be written only in the short form: a preset, no clock, an
/// hourglass or a kind of overtime.
pub fn has_no_other_form(text: &str) -> bool {
    presets::lookup(text).is_some()
        || ["none", "-"].contains(&text.trim())
        || OVERTIMES.iter().chain(&["byo-yomi"]).any(|word| text.contains(word))
}

pub fn side(text: &str) -> Result<Side, Fault> {
    let mut text = presets::lookup(text).unwrap_or(text).trim().to_owned();
    let spellings = [
        ("byo-yomi", "byoyomi"),
        ("delay", "d"),
        ("bronstein", "b"),
        ("inc/", "+"),
        ("inc", "+"),
        ("|", "+"),
        ("×", "x"),
    ];
    for (typed, usual) in spellings {
        text = text.replace(typed, usual);
    }
    let lone =
        |main, mode| Side::Timed([Period { moves: None, main: Duration::from_secs(main), mode }].into());
    let mut overtimes = OVERTIMES.into_iter().filter_map(|word| Some((word, text.split_once(word)?)));
    let side = match (overtimes.next(), overtimes.next()) {
        (None, _) if text == "none" || text == "-" => Side::Untimed,
        (None, _) => Side::Timed(periods(&text)?.into()),
        (Some(_), Some(_)) => return Err(Fault::TwoOvertimes),
        (Some(("hourglass", ("", main))), _) => lone(main_time(main, "")?, Mode::Hourglass),
        (Some(("gong", ("", rest))), _) => lone(0, overtime("gong", rest)?),
        (Some(("gong" | "hourglass", _)), _) => return Err(Fault::MainTimeFirst),
        (Some((word, (before, rest))), _) => match periods(
            Some(before.trim_end_matches([' ', ',', ';', '+']))
                .filter(|main| !main.is_empty())
                .unwrap_or("0"),
        )?[..]
        {
            [Period { moves: None, main, mode: Mode::Plain }] => lone(main.as_secs(), overtime(word, rest)?),
            [Period { moves: None, .. }] => return Err(Fault::BonusWithOvertime),
            _ => return Err(Fault::PeriodsWithOvertime),
        },
    };
    with_time_in_every_period(side)
}

fn overtime(word: &str, text: &str) -> Result<Mode, Fault> {
    let some = |seconds| if seconds == 0 { Err(Fault::NoTime) } else { Ok(Duration::from_secs(seconds)) };
    if word == "canadian" {
        let (moves, block) = text.split_once('/').ok_or(Fault::Form)?;
        return Ok(Mode::Canadian { moves: move_count(moves.trim())?, block: some(main_time(block, "")?)? });
    }
    let (periods, each) = match text.split_once('x') {
        Some((count, each)) => (
            count
                .trim()
                .parse()
                .ok()
                .filter(|count| (1..=MAX_PERIODS).contains(count))
                .ok_or(Fault::PeriodCount)?,
            each,
        ),
        None => (if word == "gong" { 2 } else { 1 }, text),
    };
    if each.contains('+') {
        return Err(Fault::BonusWithOvertime);
    }
    let each = some(per_move(each)?)?;
    Ok(if word == "grace" {
        Mode::Grace { periods, each }
    } else {
        Mode::Byoyomi { periods, each, gong: word == "gong" }
    })
}

fn periods(text: &str) -> Result<Vec<Period>, Fault> {
    // US Chess writes the increment or the delay after a semicolon.
    let mut parts: Vec<String> = Vec::new();
    for part in text.split([',', ';']).map(str::trim) {
        match parts.last_mut() {
            Some(last) if part.starts_with(['+', 'd', 'b']) => last.push_str(part),
            _ => parts.push(part.to_owned()),
        }
    }
    let mut periods = parts.iter().map(|part| period(part)).collect::<Result<Vec<_>, _>>()?;
    let (last, earlier) = periods.split_last_mut().ok_or(Fault::Form)?;
    if earlier.iter().any(|period| period.moves.is_none()) {
        return Err(Fault::Unreachable);
    }
    // In US Chess's notation, which `SD/` identifies, an increment or delay at the end applies to every
    // period.
    if parts.last().is_some_and(|part| part.starts_with("sd")) {
        for period in earlier.iter_mut().filter(|period| period.mode == Mode::Plain) {
            period.mode = last.mode;
        }
    }
    Ok(periods)
}

fn period(text: &str) -> Result<Period, Fault> {
    let text = text.replace("sd/", "g/").replace("d/", "d");
    let (moves, times) = match text.split_once('/').map(|(count, times)| (count.trim(), times)) {
        Some(("g" | "game" | "sd", times)) => (None, times),
        Some((count, times)) => (Some(move_count(count)?), times),
        None => (None, text.strip_prefix('g').unwrap_or(&text)),
    };
    // A `d` marks a delay, unless it is part of the word "second".
    let mark = times
        .match_indices(['+', 'd', 'b'])
        .find(|&(at, mark)| mark != "d" || !times[..at].ends_with("secon"));
    let (main, bonus) = times.split_at(mark.map_or(times.len(), |(at, _)| at));
    let seconds = bonus.get(1..).map_or(Ok(0), per_move)?;
    let mode = match (bonus.chars().next(), Duration::from_secs(seconds)) {
        (_, Duration::ZERO) => Mode::Plain,
        (Some('d'), delay) => Mode::Delay(delay),
        (Some('b'), most) => Mode::Bronstein(most),
        (_, increment) => Mode::Fischer(increment),
    };
    Ok(Period { moves, main: Duration::from_secs(main_time(main, bonus)?), mode })
}

/// Parses a period's main time into seconds. `rest` is the text that follows it, which is used only to
/// suggest a correction in an error.
pub fn main_time(text: &str, rest: &str) -> Result<u64, Fault> {
    match (span(text, MINUTE)?, text.trim().parse::<u64>()) {
        (main, Ok(number @ ..=LONGEST_PERIOD)) if main > LONGEST_BARE => {
            Err(Fault::MeantSeconds { hours: main / HOUR, number, rest: rest.to_owned() })
        }
        (main @ ..=LONGEST_PERIOD, _) => Ok(main),
        _ => Err(Fault::TooLong),
    }
}

fn per_move(text: &str) -> Result<u64, Fault> {
    Some(span(text, 1)?).filter(|&seconds| seconds <= LONGEST_INCREMENT).ok_or(Fault::TooLong)
}

pub fn move_count(text: &str) -> Result<u32, Fault> {
    let count = text.parse().map_err(|_| Fault::Form)?;
    (1..=MAX_MOVES).contains(&count).then_some(count).ok_or(Fault::MoveCount)
}

/// Parses a time such as `90`, `1.5h`, `1h30m` or `90'` into seconds. A number without a unit counts in
/// `bare_unit` seconds. After another unit it counts in the next smaller one, as the 30 of `1h30` does.
fn span(text: &str, mut bare_unit: u64) -> Result<u64, Fault> {
    let is_number = |c: char| c.is_ascii_digit() || c == '.';
    let (mut rest, mut total, mut larger) = (text.trim(), 0u64, u64::MAX);
    loop {
        let (number, tail) = rest.split_at(rest.find(|c| !is_number(c)).unwrap_or(rest.len()));
        let (word, tail) = tail.split_at(tail.find(|c: char| c.is_ascii_digit()).unwrap_or(tail.len()));
        let unit = match word.trim().trim_end_matches('.') {
            "" if tail.is_empty() => bare_unit,
            "h" | "hr" | "hrs" | "hour" | "hours" => HOUR,
            "m" | "min" | "mins" | "minute" | "minutes" | "'" | "’" | "′" => MINUTE,
            "s" | "sec" | "secs" | "second" | "seconds" | "\"" | "''" | "”" | "″" | "’’" => 1,
            _ => return Err(Fault::Form),
        };
        if unit >= larger || unit == 0 {
            return Err(Fault::Form);
        }
        total += scaled(number, unit)?;
        if tail.is_empty() {
            return Ok(total);
        }
        (rest, larger, bare_unit) = (tail, unit, unit / 60);
    }
}

/// Multiplies a decimal number by `unit` seconds. The result must be a whole number of seconds.
pub fn scaled(number: &str, unit: u64) -> Result<u64, Fault> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits: u32 = format!("{whole}{fraction}").parse().map_err(|_| Fault::Form)?;
    let places = u32::try_from(fraction.len()).map_err(|_| Fault::Fraction)?;
    let scale = 10u64.checked_pow(places).ok_or(Fault::Fraction)?;
    let product = u64::from(digits) * unit;
    product.is_multiple_of(scale).then_some(product / scale).ok_or(Fault::Fraction)
}
