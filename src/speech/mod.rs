//! Turns a table's events into announcements: text for displays, sentences to be spoken, and sounds.

mod moves;
mod sounds;

use std::time::Duration;

pub use moves::{from_words, position_in_words, position_in_writing};
use shakmaty::Color;
use shakmaty::san::SanPlus;
pub use sounds::Sound;

use crate::clock::{Call, span_in_words};
use crate::game::Score;
use crate::table::{Event, Occasion, Report};
use crate::text::{counted, player};

/// Returns the kind and the text of the D-Bus `Announcement` signal for an event, if it has one.
pub fn announcement(event: &Event) -> Option<(&'static str, String)> {
    Some(match event {
        Event::Settled { label, .. } => ("move", label.clone()),
        Event::DrawOffered(color) => ("offer", format!("{} offers a draw", player(*color))),
        Event::PressIgnored(color) => {
            ("ignored", format!("{}'s Draw? is ignored: press it before you move", player(*color)))
        }
        Event::Finished { score, words, .. } => ("result", format!("{score}. {words}")),
        Event::Report(report) => {
            (if report.occasion == Occasion::Pause { "pause" } else { "report" }, report.to_string())
        }
        Event::ClockStarts(color) => ("start", format!("Starting clock for {color}")),
        &Event::Call(color, call) => match (player(color), call) {
            (name, Call::Remaining(Duration::ZERO)) => ("time", format!("{name}'s main time is over")),
            (name, Call::Remaining(left)) => ("time", format!("{name} has {} left", span_in_words(left))),
            (_, Call::Used(used)) => ("byoyomi", span_in_words(used)),
            (_, Call::Count(count)) => ("count", count.to_string()),
            (name, Call::Overrun { periods_left, gong }) => (
                if gong { "gong" } else { "period" },
                format!("{name} has {} left", counted(periods_left.into(), "period")),
            ),
            (_, Call::Stroke) => ("gong", "Gong".to_owned()),
            (name, Call::Flag) => ("flag", format!("{name}'s time is up")),
        },
        _ => return None,
    })
}

/// Something to be spoken.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub words: String,
    /// If speaking cannot begin within this time, the words are out of date and are dropped.
    pub keeps: Duration,
}

pub fn sound(event: &Event) -> Option<Sound> {
    match event {
        Event::Call(_, Call::Flag) => Some(Sound::Beep),
        Event::Call(_, Call::Overrun { gong: true, .. } | Call::Stroke) => Some(Sound::Gong),
        _ => None,
    }
}

/// Returns what should be spoken for these events. `last_move` is the game's last move after them. If
/// `file_names` is set, the files are spoken as names, such as "Anna" for the a-file.
pub fn lines(events: &[Event], last_move: Option<(Color, SanPlus)>, file_names: bool) -> Vec<Line> {
    let named =
        |(color, san): (Color, SanPlus)| format!("{}, {}.", player(color), moves::in_words(san, file_names));
    let last = |last: Option<(Color, SanPlus)>| {
        last.map(|last| format!("Last move: {} ", named(last))).unwrap_or_default()
    };
    let ends = events.iter().any(|event| matches!(event, Event::Finished { .. }));
    let line = |event: &Event| {
        let (words, ms) = match event {
            // The announcement of the result includes the last move, so the move is not spoken separately.
            Event::Settled { .. } if ends => return None,
            &Event::Settled { color, san, .. } => (named((color, san)), 4000),
            Event::Finished { score, words, .. } => {
                (format!("{}{words}. {}", last(last_move), score_in_words(*score)), 30_000)
            }
            Event::Report(report) if report.occasion == Occasion::Asked => {
                (last(report.last_move) + &times(report), 4000)
            }
            Event::Report(report) => (format!("Clocks stopped. {}", times(report)), 8000),
            Event::Call(_, Call::Count(_)) => (announcement(event)?.1, 400),
            Event::Call(_, Call::Overrun { periods_left: 0, .. } | Call::Stroke) => return None,
            Event::DrawOffered(_) => (announcement(event)?.1, 10_000),
            _ => (announcement(event)?.1, 3000),
        };
        Some(Line { words, keeps: Duration::from_millis(ms) })
    };
    events.iter().filter_map(line).collect()
}

fn times(report: &Report) -> String {
    let side = |color| Some(format!("{} has {}. ", player(color), span_in_words(report.clocks[color]?)));
    let clocks: String = Color::ALL.into_iter().filter_map(side).collect();
    format!("Move {}. {clocks}{} to move.", report.next.number, player(report.next.color))
}

fn score_in_words(score: Score) -> String {
    match score {
        Score::Win(winner) | Score::Forfeit(Some(winner)) => format!("{} wins.", player(winner)),
        Score::Draw => "The game is drawn.".to_owned(),
        Score::BothLose | Score::Forfeit(None) => "Both lose.".to_owned(),
        Score::HalfTo(color) => format!("Half a point to {}, none to {}.", player(color), player(!color)),
        Score::Unfinished => "There is no result.".to_owned(),
    }
}
