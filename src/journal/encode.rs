//! Turns a game's entries into the records that are stored.

use shakmaty::{CastlingMode, Color, Move};

use super::records::{Record, Side, StoredActor, StoredLines};
use super::setups::{StoredHeading, StoredSetup};
use super::{Progress, Stage};
use crate::api::Actor;
use crate::game::{Entry, Fact, Opening, Pause, Recipient, StartBy, fen};
use crate::time::millis;

pub fn actor(actor: &Actor) -> StoredActor {
    match actor {
        Actor::Bus { sender } => StoredActor::Bus { sender: sender.clone() },
        Actor::Arbiter { name } => StoredActor::Arbiter { name: name.to_string() },
        Actor::Screen { name } => StoredActor::Screen { name: name.to_string() },
        Actor::Console => StoredActor::Console,
        Actor::Button => StoredActor::Button,
        Actor::Daemon => StoredActor::Daemon,
    }
}

pub fn opening(opening: &Opening) -> Option<Record> {
    let filing = opening.filing.as_ref()?;
    Some(Record::Began {
        id: filing.id.clone(),
        time: filing.began.timestamp().to_string(),
        utc_offset_s: filing.began.offset().seconds(),
        at: opening.at.millis(),
        by: if opening.by == StartBy::Arbiter { "arbiter" } else { "first-move" }.to_owned(),
        fen: fen(&opening.position),
        turned: opening.turned,
        setup: Box::new(StoredSetup::of(&opening.setup)),
        grouped_by_event: !filing.is_grouped_by_date,
    })
}

/// `copies` are the copies that are printed if the entry asks for printed sheets.
pub fn entry(entry: &Entry, copies: &[Recipient]) -> Record {
    match entry {
        Entry::Moves { keep, steps } => {
            let moves = steps.iter().map(|step| (written(step.m), step.at.millis()));
            Record::Moves { keep: *keep, moves: moves.collect() }
        }
        Entry::Fact(at, what) => fact(at.millis(), *what),
        &Entry::Rewind { at, plies, keep_clocks } => Record::Rewind { at: at.millis(), plies, keep_clocks },
        Entry::Break { at, position } => Record::Break { at: at.millis(), fen: fen(position) },
        Entry::Control { at, control } => {
            Record::SetControl { at: at.millis(), control: control.to_string() }
        }
        Entry::Ended(ending) => Record::Ended {
            at: ending.at.millis(),
            plies: ending.plies,
            result: ending.score.to_string(),
            termination: ending.termination.as_str().to_owned(),
            reason: ending.reason.to_string(),
        },
        Entry::Sheets { print } => Record::Sheets {
            copies: copies.iter().filter(|_| *print).map(|copy| copy.as_str().to_owned()).collect(),
        },
        Entry::Incident(incident) => Record::Incident {
            at: incident.at.millis(),
            kind: incident.kind().as_str().to_owned(),
            text: incident.text(),
            lines: incident.problem.lines().map(|lines| StoredLines {
                after: lines.after,
                recorded: lines.recorded.iter().copied().map(written).collect(),
                other: lines.other.iter().copied().map(written).collect(),
            }),
        },
        Entry::Edited(heading) => Record::Edited(StoredHeading::of(heading)),
        Entry::IllegalMove(at) => Record::IllegalMove { side: side(at.color), number: at.number },
        &Entry::Carried { at, board } => Record::Carried { at: at.millis(), board },
        &Entry::Void(void) => Record::Void { void },
        Entry::Cleared(kind) => Record::Cleared { kind: kind.as_str().to_owned() },
        Entry::Action(action) => {
            Record::Action { at: action.at.millis(), text: action.text.clone(), corrects: action.corrects }
        }
    }
}

fn side(color: Color) -> Side {
    color.fold_wb(Side::White, Side::Black)
}

fn fact(at: u64, fact: Fact) -> Record {
    match fact {
        Fact::Run => Record::Run { at },
        Fact::Gong => Record::Gong { at },
        Fact::Pause(Pause::Arbiter) => Record::Pause { at, why: "arbiter".to_owned() },
        Fact::Pause(Pause::For(kind)) => Record::Pause { at, why: kind.as_str().to_owned() },
        Fact::Draw(color) => Record::Draw { at, side: side(color) },
        Fact::Declined(reply) => Record::Declined { at, side: side(reply.color), number: reply.number },
        Fact::Resign(color) => Record::Resign { at, side: side(color) },
        Fact::ClaimFlag(color) => Record::ClaimFlag { at, side: side(color) },
        Fact::LoseByIllegalMove(color) => Record::LoseByIllegalMove { at, side: side(color) },
        Fact::Pause(Pause::Players) => Record::Pause { at, why: "players".to_owned() },
        Fact::Pause(Pause::Point(point)) => Record::PausePoint { at, ms: millis(point) },
        Fact::Clock(color, lead) => Record::Clock { at, side: side(color), lead_ms: millis(lead) },
        Fact::HandTo(color) => Record::HandTo { at, side: side(color) },
        Fact::SetMoves(color, moves) => Record::SetMoves { at, side: side(color), moves },
        Fact::OfficialTimes(None) => Record::NoOfficialTimes { at },
        Fact::OfficialTimes(Some(times)) => Record::OfficialTimes {
            at,
            white_ms: millis(times.remaining.white),
            black_ms: millis(times.remaining.black),
            running: times.running.map(side),
        },
        Fact::Agree => Record::Agree { at },
        Fact::SetTime(color, time) => Record::SetTime { at, side: side(color), ms: millis(time) },
        Fact::AddTime(color, time) => Record::AddTime { at, side: side(color), ms: millis(time) },
        Fact::TakeTime(color, time) => Record::TakeTime { at, side: side(color), ms: millis(time) },
    }
}

pub fn progress(progress: &Progress) -> Record {
    match progress {
        &Progress::Filed { edition } => Record::Filed { edition },
        &Progress::Mailed { edition, copy, sent } => {
            Record::Mailed { edition, copy: copy.as_str().to_owned(), sent }
        }
        Progress::Copy { edition, copy, stage } => {
            let (edition, copy) = (*edition, copy.as_str().to_owned());
            match stage {
                Stage::Held(job) => Record::Held { edition, copy, job: job.id, uuid: job.uuid.clone() },
                Stage::Released => Record::Released { edition, copy },
                &Stage::Done { printed } => Record::Done { edition, copy, printed },
            }
        }
    }
}

/// Castling is written as the king taking its own rook, which is the only form that suits every variant.
fn written(m: Move) -> String {
    m.to_uci(CastlingMode::Chess960).to_string()
}
