//! Time controls as people type them.

use std::str::FromStr;
use std::time::Duration;

use shakmaty::ByColor;

use super::control::{Mode, Period, PeriodAdded, Side, TimeControl};
use super::presets;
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
#[error("cannot use the time control {}: {fault}", quoted(.text))]
pub struct BadControl {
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

    fn from_str(text: &str) -> Result<Self, BadControl> {
        if text.len() > MAX_BYTES {
            return Err(BadControl { text: text.to_owned(), fault: Fault::Form });
        }
        Self::from_stored(text)
    }
}

impl TimeControl {
    /// Reads a control from a journal, a trace or a waiting pairing. This reading never changes,
    /// however typed controls come to be read, because a stored game must keep its clocks.
    pub fn from_stored(text: &str) -> Result<Self, BadControl> {
        let sides = sides(text).map_err(|fault| BadControl { text: text.to_owned(), fault })?;
        Ok(Self { sides, period_added: PeriodAdded::default() })
    }
}

fn sides(text: &str) -> Result<ByColor<Side>, Fault> {
    if text.len() > MAX_STORED_BYTES {
        return Err(Fault::Form);
    }
    let text = text.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
    let (white, black) = text.split_once("vs").unwrap_or((&text, &text));
    let sides = ByColor { white: side(white)?, black: side(black.trim_start_matches('.'))? };
    let is_sand =
        sides.as_ref().map(|side| side.period(0).is_some_and(|period| period.mode == Mode::Hourglass));
    if is_sand.white == is_sand.black { Ok(sides) } else { Err(Fault::HalfAnHourglass) }
}

fn side(text: &str) -> Result<Side, Fault> {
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
    let lone = |main, mode| Side::Timed(vec![Period { moves: None, main: Duration::from_secs(main), mode }]);
    let mut overtimes = ["byoyomi", "grace", "canadian", "gong", "hourglass"]
        .into_iter()
        .filter_map(|word| Some((word, text.split_once(word)?)));
    let side = match (overtimes.next(), overtimes.next()) {
        (None, _) if text == "none" || text == "-" => Side::Untimed,
        (None, _) => Side::Timed(periods(&text)?),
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
    let has_no_time =
        |period: &Period| period.main.is_zero() && matches!(period.mode, Mode::Plain | Mode::Hourglass);
    if side.periods().iter().any(has_no_time) { Err(Fault::NoTime) } else { Ok(side) }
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
    // In that notation, marked by its `SD/`, the one at the end covers every period.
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
    // The only unit with a d in it is "second".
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

/// `rest` is what follows it, for the suggestion.
fn main_time(text: &str, rest: &str) -> Result<u64, Fault> {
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

fn move_count(text: &str) -> Result<u32, Fault> {
    let count = text.parse().map_err(|_| Fault::Form)?;
    (1..=MAX_MOVES).contains(&count).then_some(count).ok_or(Fault::MoveCount)
}

/// Seconds in `90`, `1.5h`, `1h30m` or `90'`. A bare number counts in `bare_unit`s, or after
/// another unit in the next smaller one, as in `1h30`.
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

fn scaled(number: &str, unit: u64) -> Result<u64, Fault> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits: u32 = format!("{whole}{fraction}").parse().map_err(|_| Fault::Form)?;
    let places = u32::try_from(fraction.len()).map_err(|_| Fault::Fraction)?;
    let scale = 10u64.checked_pow(places).ok_or(Fault::Fraction)?;
    let product = u64::from(digits) * unit;
    product.is_multiple_of(scale).then_some(product / scale).ok_or(Fault::Fraction)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn what_people_type_is_understood() {
        let cases = [
            ("90 min + 30 sec", "90+30"),
            ("90'+30\"", "90+30"),
            ("90’ + 30”", "90+30"),
            ("3|2", "3+2"),
            ("G/60", "60"),
            ("g/25;+5", "25+5"),
            ("G/90 inc 30", "90+30"),
            ("1h30m+30s", "90+30"),
            ("1h30", "90"),
            ("1.5 Hours", "90"),
            ("0.5", "30s"),
            ("5400s+30", "90+30"),
            ("0+10", "0+10"),
            ("40/90, 30+30", "40/90, 30+30"),
            ("40/90, SD/30;+30", "40/90+30, 30+30"),
            (" 40 / 120 ; 20/60 , 15 + 30 ", "40/120, 20/60, 15+30"),
            ("NONE", "none"),
            ("G/60;d5", "60 d5"),
            ("G/5 d/0", "5"),
            ("40/120, SD/30;d10", "40/120 d10, 30 d10"),
            ("25 minutes delay 5 seconds", "25 d5"),
            ("5B3", "5 b3"),
            ("Hourglass 90s", "hourglass 90s"),
            ("gong 10", "gong 2x10"),
            ("1h Byo-yomi 5 × 30s", "60 byoyomi 5x30"),
            ("byoyomi 1m", "0 byoyomi 1x60"),
            ("30s grace 10", "30s grace 1x10"),
            ("60, canadian 25 / 10", "60 canadian 25/10"),
            ("5 VS. 1+1", "5 vs 1+1"),
            ("FIDE Rapid vs none", "15+10 vs none"),
        ];
        for (typed, expected) in cases {
            assert_eq!(typed.parse::<TimeControl>().unwrap().to_string(), expected, "{typed}");
        }
    }

    #[test]
    fn what_is_senseless_is_refused_with_the_reason() {
        let cases = [
            ("5400+30", "90 hours; if you meant seconds, write \"5400s+30\""),
            ("", "not in a form"),
            ("90+", "not in a form"),
            ("90 30", "not in a form"),
            ("-5", "not in a form"),
            ("0", "no time at all"),
            ("0/90", "from 1 to 500"),
            ("90, 30", "none can follow it"),
            ("25h", "at most 24 hours"),
            ("1+0.5", "fraction of a second"),
            ("5+3 byoyomi 30", "does not go with an increment"),
            ("5 byoyomi 30 grace 10", "exclude each other"),
            ("40/60 byoyomi 30", "one main time"),
            ("5 gong 10", "nothing comes before"),
            ("hourglass 1 vs 5", "two ends"),
            ("5 byoyomi 0x30", "from 1 to 99"),
            ("5 byoyomi 0", "no time at all"),
        ];
        for (typed, reason) in cases {
            let error = typed.parse::<TimeControl>().unwrap_err().to_string();
            assert!(error.contains(reason), "{typed}: {error}");
        }
    }

    #[test]
    fn a_control_is_echoed_in_words_and_in_seconds() {
        let control: TimeControl = "40/90+30, 30+30".parse().unwrap();
        assert_eq!(
            control.in_words(),
            "90 minutes for 40 moves, plus 30 seconds a move; then 30 minutes for the rest of the game, plus 30 seconds a move"
        );
        assert_eq!(control.pgn_tag().unwrap(), "40/5400+30:1800+30");
        let control: TimeControl = "1 byoyomi 3x30 vs 0 canadian 5/1".parse().unwrap();
        let words = "White: 1 minute, then 30 seconds for each move, with 2 pardons. Black: 1 minute for every 5 moves";
        assert_eq!((control.in_words().as_str(), control.pgn_tag()), (words, None));
    }

    #[test]
    fn every_preset_is_a_control() {
        for (name, control) in presets::PRESETS {
            assert_eq!(name.parse::<TimeControl>().unwrap(), control.parse().unwrap());
        }
    }

    proptest! {
        #![proptest_config(seeded(2048))]

        #[test]
        fn any_control_prints_and_parses_back(white in SIDE, black in prop::option::of(SIDE)) {
            let text = black.map_or(white.clone(), |black| format!("{white} vs {black}"));
            let control: TimeControl = text.parse().unwrap();
            prop_assert_eq!(control.to_string().parse(), Ok(control));
        }

        #[test]
        fn and_so_does_an_hourglass(white in 1..=LONGEST_PERIOD, black in 1..1440) {
            let control: TimeControl = format!("hourglass {white}s vs hourglass {black}m").parse().unwrap();
            prop_assert_eq!(control.to_string().parse(), Ok(control));
        }
    }

    const SIDE: &str = "none|gong ([1-9]x)?[1-9][0-9]?|([1-9][0-9]?/[1-9][0-9]?[ms]?([+db][0-9]{1,2})?, ){0,2}([1-9]/)?[1-9][hms]?([+db][0-9]{1,2})?\
        |[0-9]{1,2}s? ((byoyomi|grace) ([1-9]x)?[1-9][0-9]?|canadian [1-9][0-9]?/[1-9][0-9]?s?)";
}
