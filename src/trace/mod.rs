//! A *trace* is everything that reached a table, with its time. Each of its lines is a *cue*. Replaying a
//! trace gives the same game again, so a bug report from a hall can become a test.

mod board_words;
mod capture;
mod parse;
mod recorder;
mod replay;
mod retime;
mod settings;
mod write;

pub use capture::{Capture, Traffic};
pub use parse::TraceText;
pub use recorder::Recorder;
#[cfg(test)]
pub use replay::replay;
pub use replay::{replay_each, to_json};
pub use retime::retimed;
pub use write::{header, line};

use crate::board::BoardEvent;
use crate::board::dgt::Decoder;
use crate::game::Rules;
use crate::reading::Ages;
use crate::table::{Answer, Command, Interruption, Question};
use crate::time::Moment;

const FIRST_LINE: &str = "boardkeeper trace 1";
const ANSWERS: [(&str, Answer); 3] =
    [("can", Answer::CanMate), ("cannot", Answer::CannotMate), ("unproven", Answer::Unproven)];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trace {
    pub rules: Rules,
    /// The cues are in time order.
    pub cues: Vec<(Moment, Cue)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Cue {
    /// A board of any make told the table this. If it is about the pieces, it is written as the DGT
    /// frame that says the same.
    Board(BoardEvent),
    /// These are bytes of DGT's protocol, as they are read from a trace. They may hold noise, or only
    /// part of a frame.
    Bytes(Vec<u8>),
    /// A table without a board has begun to run.
    NoBoard,
    Command(Command),
    /// A game has been reopened, and its squares last changed this long ago.
    Ages(Ages),
    /// The daemon recorded this trace, so it has the mate search's answers. A replay uses those, and does not search.
    Recorded,
    Answer(Question, Answer),
    /// The daemon or this table stopped. The cue is stamped with its last sign of life.
    Interrupted(Interruption),
    /// Only time passes.
    End,
}

/// A trace that can be played from its beginning, however it is held.
pub trait Playable {
    fn rules(&self) -> &Rules;

    /// Returns the cues in time order.
    fn cues(&self) -> impl Iterator<Item = (Moment, Cue)> + Send;

    /// Returns what the board told the table, in time order. An interruption counts as a lost board.
    fn board_events(&self) -> impl Iterator<Item = (Moment, BoardEvent)> {
        let mut decoder = Decoder::default();
        self.cues().flat_map(move |(at, cue)| {
            let events = match cue {
                Cue::Board(event) => vec![event],
                Cue::Bytes(bytes) => {
                    bytes.iter().filter_map(|&byte| decoder.push(byte)?.into_event()).collect()
                }
                Cue::Interrupted(_) => vec![BoardEvent::Lost],
                _ => Vec::new(),
            };
            events.into_iter().map(move |event| (at, event))
        })
    }
}

impl Playable for Trace {
    fn rules(&self) -> &Rules {
        &self.rules
    }

    fn cues(&self) -> impl Iterator<Item = (Moment, Cue)> + Send {
        self.cues.iter().cloned()
    }
}

impl Trace {
    /// Whether a text is meant to be a trace, rightly written or not.
    pub fn is_meant(text: &str) -> bool {
        text.lines().take(20).any(|line| line.trim_start().to_lowercase().starts_with("boardkeeper trace"))
    }
}
