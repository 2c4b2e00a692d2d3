//! Writes a trace as text.

use std::fmt;

use shakmaty::Color;

use super::{ANSWERS, Cue, FIRST_LINE, Trace, board_words};
use crate::game::{Rules, StoredRules, fen};
use crate::table::{Command, Interruption, Question, RewindTo};
use crate::text::one_line;
use crate::time::Moment;

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&header(&self.rules))?;
        self.cues.iter().try_for_each(|(at, cue)| f.write_str(&line(*at, cue)))
    }
}

/// Every rule is written out, so that a later change of a default cannot change the trace.
pub fn header(rules: &Rules) -> String {
    let settings = StoredRules::of(rules).0.into_iter().map(|(key, value)| format!("set {key} = {value}\n"));
    [format!("{FIRST_LINE}\n")].into_iter().chain(settings).collect()
}

pub fn line(at: Moment, cue: &Cue) -> String {
    let words = match cue {
        Cue::Bytes(bytes) => hex::encode(bytes),
        Cue::Board(event) => board_words::write(event),
        Cue::NoBoard => "no-board".to_owned(),
        Cue::Command(command) => one_line(&words_for(command)),
        Cue::Ages(ages) => format!("ages {}", ages.map(|age| age.as_millis().to_string()).join(" ")),
        Cue::Recorded => "recorded".to_owned(),
        Cue::Answer(Question { position, side, is_forced }, answer) => {
            let word = ANSWERS.iter().find(|(_, known)| known == answer).map_or("", |(word, _)| word);
            format!("{} {side} {word} {}", if *is_forced { "forced-mate" } else { "mate" }, fen(position))
        }
        Cue::Interrupted(Interruption::Restart) => "restart".to_owned(),
        Cue::Interrupted(Interruption::Fault) => "fault".to_owned(),
        Cue::Interrupted(Interruption::Carried) => "carried".to_owned(),
        Cue::Interrupted(Interruption::Gap) => "gap".to_owned(),
        Cue::End => "end".to_owned(),
    };
    format!("{} {words}\n", at.millis())
}

fn words_for(command: &Command) -> String {
    let whose = |color: &Option<Color>| color.map_or("both".to_owned(), |color| color.to_string());
    match command {
        Command::PressDraw(color) => format!("draw {color}"),
        Command::CallArbiter(color) => format!("call {color}"),
        Command::Resign(color) => format!("resign {color}"),
        Command::IllegalMove(color) => format!("illegal-move {color}"),
        Command::PressClock(color) => format!("clock {color}"),
        Command::StopClocks => "stop-clocks".to_owned(),
        Command::AskTimes => "ask-times".to_owned(),
        Command::Agree => "agree".to_owned(),
        Command::ConfirmMate => "confirm-mate".to_owned(),
        Command::SetMoves(color, moves) => format!("set-moves {color} {moves}"),
        Command::NewGame(_) => "new-game".to_owned(),
        Command::Pair(_) => "pair".to_owned(),
        Command::Start => "start".to_owned(),
        Command::StartTogether => "start together".to_owned(),
        Command::ResumeTogether => "resume together".to_owned(),
        Command::Edit { .. } => "edit".to_owned(),
        Command::Pause => "pause".to_owned(),
        Command::Resume => "resume".to_owned(),
        Command::AddTime(color, amount) => format!("add-time {} {}", whose(color), amount.as_millis()),
        Command::SetTime(color, time) => format!("set-time {} {}", whose(color), time.as_millis()),
        Command::SetControl(control) => format!("set-control {control}"),
        Command::Rewind { to, keep_clocks } => {
            let to = match to {
                RewindTo::Ply(ply) => ply.to_string(),
                RewindTo::Move(number) => number.typed(),
            };
            format!("rewind {to}{}", if *keep_clocks { " keep-clocks" } else { "" })
        }
        Command::EnterMove(typed) => format!("move {typed}"),
        Command::AcceptBoard(color) => format!("accept-board {color}"),
        Command::PickLine(pick) => {
            let (line, at) = pick.typed();
            format!("pick-line {line} {at}").trim_end().to_owned()
        }
        Command::SetResult(score, reason) => format!("result {score} {reason}"),
        Command::Reprint => "reprint".to_owned(),
        Command::Void(is_void) => if *is_void { "void" } else { "void undo" }.to_owned(),
        Command::Dismiss => "dismiss".to_owned(),
    }
}
