//! Turns stored records back into a game's entries. Whatever a file holds, the game that comes out is legal.

use std::time::Duration;

use jiff::Timestamp;
use jiff::tz::Offset;
use shakmaty::uci::UciMove;
use shakmaty::{ByColor, Color, Move, Position};

use super::records::{Record, Side, StoredLines};
use super::{Item, Job, Progress, Stage};
use crate::clock::{OfficialTimes, TimeControl};
use crate::game::{
    Action, Ending, Entry, Fact, Filing, Game, Incident, MOST_MOVES, MoveNumber, Opening, Pause, Recipient,
    StartBy, TwoLines, parse_fen,
};
use crate::reading::Step;
use crate::text::{Label, one_line};
use crate::time::Moment;

pub fn opening(record: Record) -> Option<Opening> {
    let Record::Began { id, time, utc_offset_s, at, by, fen, turned, setup, grouped_by_event } = record
    else {
        return None;
    };
    let began =
        time.parse::<Timestamp>().ok()?.to_zoned(Offset::from_seconds(utc_offset_s).ok()?.to_time_zone());
    Filing::board_in(&id)?;
    Some(Opening {
        setup: setup.read()?,
        position: parse_fen(&fen)?,
        turned,
        by: if by == "arbiter" { StartBy::Arbiter } else { StartBy::FirstMove },
        at: Moment::from_millis(at),
        filing: Some(Filing { id, began, is_grouped_by_date: !grouped_by_event }),
    })
}

/// Returns `None` if the record does not fit the game so far.
pub fn item(record: Record, game: &Game) -> Option<Item> {
    let moment = Moment::from_millis;
    let color = |side| Color::from_white(matches!(side, Side::White));
    let fact = |at, fact| Entry::Fact(moment(at), fact);
    let played = |plies: usize| (plies <= game.plies().len()).then_some(plies);
    let copy = |edition, name: &str, stage| {
        Some(Item::Progress(Progress::Copy { edition, copy: name.parse().ok()?, stage }))
    };
    Some(Item::Entry(match record {
        Record::Began { .. } => return None,
        Record::Moves { keep, moves } => {
            Entry::Moves { keep: played(keep)?, steps: steps(game, keep, &moves)? }
        }
        Record::Run { at } => fact(at, Fact::Run),
        Record::Gong { at } => fact(at, Fact::Gong),
        Record::Edited(heading) => Entry::Edited(Box::new(heading.read()?)),
        Record::Pause { at, why } if why == "arbiter" => fact(at, Fact::Pause(Pause::Arbiter)),
        Record::Pause { at, why } if why == "players" => fact(at, Fact::Pause(Pause::Players)),
        Record::PausePoint { at, ms } => fact(at, Fact::Pause(Pause::Point(Duration::from_millis(ms)))),
        Record::Clock { at, side, lead_ms } => {
            fact(at, Fact::Clock(color(side), Duration::from_millis(lead_ms)))
        }
        Record::HandTo { at, side } => fact(at, Fact::HandTo(color(side))),
        Record::SetMoves { at, side, moves } => fact(at, Fact::SetMoves(color(side), moves.min(MOST_MOVES))),
        Record::Mail { copies } => {
            return Some(Item::Mail(recipients(&copies)?));
        }
        Record::Mailed { edition, copy, sent } => {
            return Some(Item::Progress(Progress::Mailed { edition, copy: copy.parse().ok()?, sent }));
        }
        Record::Pause { at, why } => fact(at, Fact::Pause(Pause::For(why.parse().ok()?))),
        Record::Draw { at, side } => fact(at, Fact::Draw(color(side))),
        Record::Declined { at, side, number } => {
            fact(at, Fact::Declined(MoveNumber { number, color: color(side) }))
        }
        Record::Resign { at, side } => fact(at, Fact::Resign(color(side))),
        Record::ClaimFlag { at, side } => fact(at, Fact::ClaimFlag(color(side))),
        Record::IllegalMove { side, number } => Entry::IllegalMove(MoveNumber { number, color: color(side) }),
        Record::LoseByIllegalMove { at, side } => fact(at, Fact::LoseByIllegalMove(color(side))),
        Record::NoOfficialTimes { at } => fact(at, Fact::OfficialTimes(None)),
        Record::OfficialTimes { at, white_ms, black_ms, running } => {
            let remaining = ByColor { white: white_ms, black: black_ms }.map(Duration::from_millis);
            let times = OfficialTimes { at: moment(at), remaining, running: running.map(color) };
            fact(at, Fact::OfficialTimes(Some(times)))
        }
        Record::Agree { at } => fact(at, Fact::Agree),
        Record::SetTime { at, side, ms } => fact(at, Fact::SetTime(color(side), Duration::from_millis(ms))),
        Record::AddTime { at, side, ms } => fact(at, Fact::AddTime(color(side), Duration::from_millis(ms))),
        Record::TakeTime { at, side, ms } => fact(at, Fact::TakeTime(color(side), Duration::from_millis(ms))),
        Record::Rewind { at, plies, keep_clocks } => {
            Entry::Rewind { at: moment(at), plies: played(plies)?, keep_clocks }
        }
        Record::Break { at, fen } => Entry::Break { at: moment(at), position: parse_fen(&fen)? },
        Record::Carried { at, board } => Entry::Carried { at: moment(at), board },
        Record::Void { void } => Entry::Void(void),
        Record::SetControl { at, control } => {
            Entry::Control { at: moment(at), control: TimeControl::from_stored(&control).ok()? }
        }
        Record::Ended { at, plies, result, termination, reason } => Entry::Ended(Ending {
            score: result.parse().ok()?,
            termination: termination.parse().ok()?,
            at: moment(at),
            plies: played(plies)?,
            reason: Label::from_stored(&reason),
        }),
        Record::Incident { at, kind, text, lines } => {
            // Lines that do not fit the game cannot be picked, but the sentence still tells of them.
            let lines = lines.and_then(|lines| two_lines(game, &lines));
            Entry::Incident(Incident::recorded(kind.parse().ok()?, moment(at), one_line(&text), lines))
        }
        Record::Cleared { kind } => Entry::Cleared(kind.parse().ok()?),
        Record::Action { at, text, corrects } => {
            Entry::Action(Action { at: moment(at), text: one_line(&text), corrects })
        }
        Record::Sheets { copies } => {
            return Some(Item::Sheets(recipients(&copies)?));
        }
        Record::Filed { edition } => return Some(Item::Progress(Progress::Filed { edition })),
        Record::Held { edition, copy: name, job, uuid } => {
            return copy(edition, &name, Stage::Held(Job { id: job, uuid }));
        }
        Record::Released { edition, copy: name } => return copy(edition, &name, Stage::Released),
        Record::Done { edition, copy: name, printed } => {
            return copy(edition, &name, Stage::Done { printed });
        }
    }))
}

fn steps(game: &Game, keep: usize, moves: &[(String, u64)]) -> Option<Vec<Step>> {
    let played = moves_after(game, keep, moves.iter().map(|(uci, _)| uci))?;
    Some(played.into_iter().zip(moves).map(|(m, &(_, at))| Step { m, at: Moment::from_millis(at) }).collect())
}

fn two_lines(game: &Game, &StoredLines { after, ref recorded, ref other }: &StoredLines) -> Option<TwoLines> {
    let (recorded, other) = (moves_after(game, after, recorded)?, moves_after(game, after, other)?);
    TwoLines::new(after, &game.record().position_before(after), &recorded, &other)
}

/// Returns these moves if they can be played after the game's first `plies` plies.
fn moves_after<'a>(
    game: &Game,
    plies: usize,
    moves: impl IntoIterator<Item = &'a String>,
) -> Option<Vec<Move>> {
    let is_open = (game.record().floor()..=game.plies().len()).contains(&plies);
    let mut position = is_open.then(|| game.record().position_before(plies))?;
    let play = |uci: &String| {
        let m = uci.parse::<UciMove>().ok()?.to_move(&position).ok()?;
        position.play_unchecked(m);
        Some(m)
    };
    moves.into_iter().map(play).collect()
}

fn recipients(names: &[String]) -> Option<Vec<Recipient>> {
    names.iter().map(|name| name.parse().ok()).collect()
}
