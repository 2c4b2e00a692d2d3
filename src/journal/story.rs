//! A game told in words, from its journal and its trace.

use shakmaty::{Board, Color, Square};

use super::read::read_telling;
use super::{Item, Progress, Stage, Unreadable};
use crate::board::BoardEvent;
use crate::board::dgt::{Decoder, Message};
use crate::game::{Entry, Fact, Game, Medium, Pause, Ply, StartBy};
use crate::reading::differing;
use crate::text::{listed, piece_name, player};
use crate::time::{Face, Moment};
use crate::trace::{Cue, Playable, TraceText};

/// `None` if the journal holds no game. Without the trace there are no lifts and landings.
pub fn story(journal: &[u8], trace: Option<&TraceText>) -> Result<Option<String>, Unreadable> {
    let (mut decided, mut endings) = (Vec::new(), Vec::new());
    let Some(game) = read_telling(journal, Moment::LAST, |at, item, game| {
        if let Item::Entry(entry @ (Entry::Ended(_) | Entry::Rewind { .. })) = item {
            endings.push((at, matches!(entry, Entry::Ended(_))));
        }
        decided.extend(tell(item, game).into_iter().map(|text| (at, text)));
    })?
    .0
    .game
    else {
        return Ok(None);
    };
    let by = if game.opening().by == StartBy::Arbiter {
        "The arbiter begins the game"
    } else {
        "The first move begins the game"
    };
    let was_over = |at| endings.iter().rfind(|&&(written, _)| written < at).is_some_and(|&(_, ended)| ended);
    let mut lines = trace
        .filter(|_| game.rules().medium == Medium::Board)
        .map(|trace| sensed(trace, game.opening().turned, was_over))
        .unwrap_or_default();
    lines.push((game.opening().at, by.to_owned()));
    lines.append(&mut decided);
    lines.sort_by_key(|&(at, _)| at);

    let (heading, began) = (game.heading(), game.opening().filing.as_ref().map(|filing| &filing.began));
    let head = format!(
        "Game {}, board {}, {}\n{} - {}; {}\n\n",
        game.id(),
        heading.board,
        began.map(|began| began.strftime("%Y-%m-%d (UTC%:z)").to_string()).unwrap_or_default(),
        heading.players.white.name.or("White"),
        heading.players.black.name.or("Black"),
        game.rules().time_control.in_words(),
    );
    let line = |(at, text): (Moment, String)| {
        let time = game.time_of_day(at).map(|time| time.strftime("%H:%M:%S%.3f").to_string());
        format!("{}  {text}\n", time.unwrap_or_default())
    };
    Ok(Some([head].into_iter().chain(lines.into_iter().map(line)).collect()))
}

fn tell(item: &Item, game: &Game) -> Vec<String> {
    let text = match item {
        Item::Entry(entry @ Entry::Moves { keep, .. }) => return moves(entry, *keep, game),
        Item::Entry(Entry::Fact(at, fact)) => return fact_in_words(*fact, *at, game).into_iter().collect(),
        Item::Entry(Entry::Ended(ending)) => format!("Result {}. {}", ending.score, ending.in_words()),
        Item::Entry(Entry::Incident(incident)) => {
            format!("Incident ({}): {}", incident.kind().as_str(), incident.text())
        }
        Item::Entry(Entry::Cleared(kind)) => format!("Incident ({}) is over", kind.as_str()),
        Item::Entry(Entry::Action(action)) => format!("Arbiter: {}", action.text),
        // The arbiter's own note tells of these.
        Item::Entry(
            Entry::Rewind { .. }
            | Entry::Break { .. }
            | Entry::Control { .. }
            | Entry::Sheets { .. }
            | Entry::Edited(_),
        )
        | Item::Sheets(_)
        | Item::Mail(_) => {
            return Vec::new();
        }
        Item::Progress(Progress::Filed { edition }) => format!("Sheets saved, edition {edition}"),
        Item::Progress(Progress::Mailed { copy, sent, .. }) => {
            format!("{} {}", copy.title(), if *sent { "is mailed" } else { "cannot be mailed" })
        }
        Item::Progress(Progress::Copy { copy, stage, .. }) => match stage {
            Stage::Held(job) => format!("{} is print job {}", copy.title(), job.id),
            Stage::Released => format!("{} is released to the printer", copy.title()),
            Stage::Done { printed: true } => format!("{} has printed", copy.title()),
            Stage::Done { printed: false } => format!("{} is not known to have printed", copy.title()),
        },
    };
    vec![text]
}

fn moves(entry: &Entry, keep: usize, before: &Game) -> Vec<String> {
    let mut after = before.clone();
    after.enter(entry.clone());
    let struck: Vec<_> = before.plies().iter().skip(keep).map(Ply::label).collect();
    let played = after.plies().iter().skip(keep).map(|ply| {
        let offer = if ply.offered { ", offering a draw" } else { "" };
        let clock = ply.clock().map(|left| format!(" ({} left)", Face(left))).unwrap_or_default();
        format!("{} plays {}{offer}{clock}", player(ply.number.color), ply.label())
    });
    (!struck.is_empty())
        .then(|| format!("Struck out: {}", listed(&struck)))
        .into_iter()
        .chain(played)
        .collect()
}

fn fact_in_words(fact: Fact, at: Moment, game: &Game) -> Option<String> {
    let standing = game.record().standing();
    let clocks = || {
        let show = |color| Some(format!("{} {}", player(color), Face(standing.clock.remaining(color, at)?)));
        let times: Vec<_> = Color::ALL.into_iter().filter_map(show).collect();
        if times.is_empty() { String::new() } else { format!(" ({})", times.join(", ")) }
    };
    Some(match fact {
        Fact::Run => format!("{}'s clock starts{}", player(standing.clock.turn()), clocks()),
        Fact::Gong => "The hall's gong begins".to_owned(),
        Fact::Pause(Pause::Point(point)) => {
            format!("The clocks stop at the pause point of {}{}", Face(point), clocks())
        }
        Fact::Clock(color) if standing.on_move(color) => {
            format!("{} presses his clock{}", player(color), clocks())
        }
        Fact::Clock(color) => format!("{} presses his clock: ignored, it is not running", player(color)),
        Fact::Pause(Pause::Arbiter | Pause::Players) => format!("The clocks stop{}", clocks()),
        Fact::Pause(Pause::For(kind)) => {
            format!("The clocks stop for an incident ({}){}", kind.as_str(), clocks())
        }
        Fact::Draw(color) if standing.on_move(color) => format!("{} presses Draw?", player(color)),
        Fact::Draw(color) if standing.clock.running().is_none() => {
            format!("{} presses Draw?: ignored, the clocks are stopped", player(color))
        }
        Fact::Draw(color) => format!("{} presses Draw?: ignored, he is not on move", player(color)),
        Fact::Declined(reply) => format!("{} has declined the draw by moving", player(reply.color)),
        Fact::Resign(color) => format!("{} resigns", player(color)),
        Fact::Agree => "The players agree a draw".to_owned(),
        Fact::SetTime(..) | Fact::AddTime(..) | Fact::TakeTime(..) | Fact::SetMoves(..) | Fact::HandTo(_) => {
            return None;
        }
    })
}

/// Tells the lifts and landings in a trace. `was_over` says whether the game had ended by a given time.
///
/// Nobody watches the board during an outage or after the game. The next whole position then shows
/// which squares have changed but not when, so those changes are told without a time of their own.
fn sensed(trace: &TraceText, turned: bool, was_over: impl Fn(Moment) -> bool) -> Vec<(Moment, String)> {
    let (mut decoder, mut known, mut lines) = (Decoder::default(), None::<Board>, Vec::new());
    let name = |square: Square| if turned { square.rotate_180() } else { square };
    let mut in_outage = false;
    for (at, cue) in trace.cues() {
        in_outage |= matches!(cue, Cue::Board(BoardEvent::Lost) | Cue::Interrupted(_));
        let Cue::Bytes(bytes) = cue else {
            continue;
        };
        for message in bytes.iter().filter_map(|&byte| decoder.push(byte)) {
            let is_whole = matches!(message, Message::Position(_));
            let Some(board) = message.applied_to(known.as_ref()) else {
                continue;
            };
            let before = known.replace(board.clone()).unwrap_or_else(|| board.clone());
            let changed = differing(&before, &board);
            if is_whole && (std::mem::take(&mut in_outage) || was_over(at)) {
                let squares: Vec<_> = changed.into_iter().map(|square| name(square).to_string()).collect();
                let when = if was_over(at) { "after the game" } else { "while the board did not answer" };
                let text = format!("  The pieces on {} were changed at some time {when}", listed(&squares));
                lines.extend(changed.any().then_some((at, text)));
                continue;
            }
            for square in changed {
                let tell = |board: &Board, verb: &str| {
                    let piece = piece_name(board.piece_at(square)?);
                    Some((at, format!("  {piece} {verb} {}", name(square))))
                };
                lines.extend(tell(&before, "lifted from").into_iter().chain(tell(&board, "lands on")));
            }
        }
    }
    lines
}
