//! Puts the lines of a trace that the daemon wrote on another computer's time.

use super::board_words::UNSEEN_UNTIL;
use crate::time::Moment;

pub fn retimed(lines: &str, time: &impl Fn(Moment) -> Moment) -> Vec<u8> {
    let shift = |ms: &str| Some(time(Moment::from_millis(ms.trim_end().parse().ok()?)).millis());
    let retime = |line: &str| {
        let (at, words) = line.split_once(' ')?;
        Some(match words.split_once(' ') {
            Some((UNSEEN_UNTIL, end)) => format!("{} {UNSEEN_UNTIL} {}\n", shift(at)?, shift(end)?),
            _ => format!("{} {words}", shift(at)?),
        })
    };
    lines
        .split_inclusive('\n')
        .map(|line| retime(line).unwrap_or_else(|| line.into()))
        .collect::<String>()
        .into()
}
