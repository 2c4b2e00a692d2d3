//! The lines of a trace for what a board tells its table, apart from the pieces.

use std::time::Duration;

use crate::board::dgt::{Message, records};
use crate::board::{BoardEvent, ClockReading, Half, Profile};
use crate::time::Moment;

/// No board is this slow. The limit keeps a trace from asking for waits that never end.
const LONGEST_REPORT_MS: u64 = 10_000;
pub const UNSEEN_UNTIL: &str = "unseen-until";
const CLOCK_STATES: [(&str, Option<Half>); 3] =
    [("left", Some(Half::Left)), ("right", Some(Half::Right)), ("stopped", None)];

pub fn write(event: &BoardEvent) -> String {
    match event {
        BoardEvent::Position(board) => hex::encode(Message::Position(board.clone()).encode()),
        &BoardEvent::Square(square, piece) => hex::encode(Message::Change(square, piece).encode()),
        BoardEvent::Profile(Profile { report_time, has_memory }) => {
            format!("profile {}{}", report_time.as_millis(), if *has_memory { " memory" } else { "" })
        }
        BoardEvent::Missed(changes) => format!("missed {}", hex::encode(records::encode(changes))),
        BoardEvent::Memory(changes) => format!("memory {}", hex::encode(records::encode(changes))),
        BoardEvent::Clock(None) => "dgt-clock none".to_owned(),
        BoardEvent::Clock(Some(ClockReading { remaining: [left, right], running })) => {
            let state = CLOCK_STATES.iter().find(|(_, state)| state == running).map_or("", |(word, _)| word);
            format!("dgt-clock {} {} {state}", left.as_millis(), right.as_millis())
        }
        BoardEvent::UnseenUntil(end) => format!("{UNSEEN_UNTIL} {}", end.millis()),
        BoardEvent::Alive => "end".to_owned(),
        BoardEvent::Lost => "link-down".to_owned(),
    }
}

/// Returns `None` if these words are not an event.
pub fn parse(word: &str, rest: &str) -> Option<BoardEvent> {
    let rest = rest.to_lowercase();
    Some(match (word, &rest.split_whitespace().collect::<Vec<_>>()[..]) {
        ("link-down", []) => BoardEvent::Lost,
        ("profile", [ms, more @ ..]) if matches!(more, [] | ["memory"]) => {
            let ms = ms.parse().ok().filter(|&ms| ms <= LONGEST_REPORT_MS)?;
            BoardEvent::Profile(Profile {
                report_time: Duration::from_millis(ms),
                has_memory: !more.is_empty(),
            })
        }
        ("missed", digits) => BoardEvent::Missed(records::parse(&hex::decode(digits.concat()).ok()?).changes),
        ("memory", digits) => BoardEvent::Memory(records::parse(&hex::decode(digits.concat()).ok()?).changes),
        ("dgt-clock", ["none"]) => BoardEvent::Clock(None),
        ("dgt-clock", [left, right, state]) => {
            let [left, right] =
                [left, right].map(|ms| ms.parse::<u32>().ok().map(|ms| Duration::from_millis(ms.into())));
            let (_, running) = CLOCK_STATES.into_iter().find(|(word, _)| word == state)?;
            BoardEvent::Clock(Some(ClockReading { remaining: [left?, right?], running }))
        }
        (UNSEEN_UNTIL, [ms]) => BoardEvent::UnseenUntil(Moment::from_millis(ms.parse().ok()?)),
        _ => return None,
    })
}
