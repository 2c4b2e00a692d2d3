//! What the arbiter can do to any game, however long ago it ended.

use super::announcer::Announcer;
use super::command::{Command, Refusal, RewindTo};
use super::message::Event;
use crate::game::{
    Ending, Entry, Fact, Filing, Game, Heading, IncidentKind, Medium, Opening, Pause, Player, Ply, Score,
    Setup, StartBy, Termination,
};
use crate::text::{Label, one_line, or_blank, player};
use crate::time::Moment;

type Outcome = Result<(), Refusal>;

/// Corrects a game that no table shows, and returns the events that come of it. If the game was never
/// finished, its clocks stop as of `last_alive`, when a table last watched it.
pub fn amend(
    game: &mut Game,
    command: Command,
    last_alive: Moment,
    now: Moment,
) -> Result<Vec<Event>, Refusal> {
    if game.ending().is_none() && game.pause().is_none() {
        game.enter(Entry::Fact(last_alive, Fact::Pause(Pause::For(IncidentKind::Outage))));
    }
    match command {
        Command::SetResult(score, reason) => set_result(game, score, reason, now),
        Command::Reprint => reprint(game, now),
        Command::PickLine(pick) => pick.apply(game, now).map(drop),
        Command::Void(is_void) => void(game, is_void, now),
        Command::Edit { heading, print } => {
            edit(game, *heading, print, now);
            Ok(())
        }
        _ => Err(Refusal::WrongPhase("the game has left its board; edit it, or set its result".into())),
    }?;
    let mut events = Vec::new();
    Announcer::report_past(game, &mut events);
    Ok(events)
}

/// Goes back to a move, which pauses the game and undoes any result.
pub fn rewind(game: &mut Game, to: RewindTo, keep_clocks: bool, now: Moment) -> Outcome {
    require_not_void(game)?;
    let plies = plies_left_by_rewind(game, to)?;
    let undone =
        game.ending().map(|ending| format!(", undoing the result {}", ending.score)).unwrap_or_default();
    game.enter(Entry::Rewind { at: now, plies, keep_clocks });
    game.clear(|_| true);
    let to = game.plies().last().map_or("the start".to_owned(), Ply::label);
    let clocks = if keep_clocks { ", clocks kept" } else { "" };
    game.note_correction(now, format!("Rewound to {to}{clocks}{undone}"));
    Ok(())
}

/// A rewind is refused if the game has no such move, or could not go on from there.
fn plies_left_by_rewind(game: &Game, to: RewindTo) -> Result<usize, Refusal> {
    require_moves(game)?;
    let played = game.plies();
    let plies = match to {
        RewindTo::Ply(plies) => Some(plies).filter(|&plies| plies <= played.len()),
        RewindTo::Move(number) => played.iter().rposition(|ply| ply.number == number).map(|index| index + 1),
    };
    let Some(plies) = plies else {
        let last = played.last().map_or("no move is on record".to_owned(), |ply| {
            format!("the last on record is {} ({})", ply.number.typed(), ply.label())
        });
        return Err(Refusal::BadArgument(format!("the game has no such move; {last}")));
    };
    match (played[..plies].last(), game.standing_after(plies).ends_by_itself(game.rules())) {
        (Some(ply), Some(ending)) => Err(Refusal::BadArgument(format!(
            "{} ends the game ({}); go back further",
            ply.label(),
            ending.as_str()
        ))),
        _ => Ok(plies),
    }
}

pub fn require_moves(game: &Game) -> Outcome {
    match game.rules().medium {
        Medium::Clock => Err(Refusal::WrongPhase(
            "a clock alone has no moves; correct it with set-time and set-moves".into(),
        )),
        Medium::Board | Medium::Console => Ok(()),
    }
}

pub fn set_result(game: &mut Game, score: Score, reason: Label, now: Moment) -> Outcome {
    require_not_void(game)?;
    let termination = match score {
        Score::Forfeit(_) => Termination::Forfeit,
        Score::Unfinished => Termination::Unfinished,
        _ => Termination::Arbiter,
    };
    let because = if reason.is_empty() { String::new() } else { format!(": {reason}") };
    let (at, plies) = game.ending().map_or((now, game.plies().len()), |ending| (ending.at, ending.plies));
    match game.ending() {
        Some(old) if old.score == score && (reason.is_empty() || reason == old.reason) => {
            return Err(Refusal::WrongPhase(format!(
                "the result is already {score}; use reprint for more sheets"
            )));
        }
        Some(old) if old.score != Score::Unfinished => {
            game.note_correction(now, format!("Result changed from {} to {score}{because}", old.score));
        }
        _ => game.note(now, format!("Result set to {score}{because}")),
    }
    game.clear(|_| true);
    game.conclude(Ending { score, termination, at, plies, reason });
    Ok(())
}

pub fn void(game: &mut Game, is_void: bool, now: Moment) -> Outcome {
    if game.is_void() == is_void {
        let reason = if is_void { "the game is already void" } else { "the game is not void" };
        return Err(Refusal::WrongPhase(reason.into()));
    }
    game.note_correction(now, if is_void { "Declared void" } else { "No longer void" }.into());
    game.enter(Entry::Void(is_void));
    game.clear(|_| true);
    if game.ending().is_none() {
        let (score, termination, plies) = (Score::Unfinished, Termination::Unfinished, game.plies().len());
        game.conclude(Ending { score, termination, at: now, plies, reason: Label::default() });
    } else {
        game.enter(Entry::Sheets { print: false });
    }
    Ok(())
}

fn require_not_void(game: &Game) -> Outcome {
    let cure =
        format!("the game is void; to have it count again, give `boardkeeper void --undo {}`", game.id());
    if game.is_void() { Err(Refusal::WrongPhase(cure)) } else { Ok(()) }
}

/// Makes the record of a game that was played on no board of the hall, and so has a result but no moves.
pub fn record_without_board(
    mut setup: Setup,
    filing: Filing,
    (score, reason): (Score, Label),
    now: Moment,
) -> Result<(Game, Vec<Event>), Refusal> {
    if score == Score::Unfinished {
        return Err(Refusal::BadArgument(
            "the game has no result yet; to take it out of the round, use unseat".into(),
        ));
    }
    setup.rules.medium = Medium::Clock;
    let position = setup.rules.start_position.as_deref().cloned().unwrap_or_default();
    let opening =
        Opening { setup, position, turned: false, by: StartBy::Arbiter, at: now, filing: Some(filing) };
    let (mut game, mut events) = (Game::begin(opening.clone()), vec![Event::Began(Box::new(opening))]);
    set_result(&mut game, score, reason, now)?;
    Announcer::report_past(&mut game, &mut events);
    Ok((game, events))
}

pub fn reprint(game: &mut Game, now: Moment) -> Outcome {
    if game.ending().is_none() {
        return Err(Refusal::WrongPhase("the game is in progress; sheets print once it has a result".into()));
    }
    game.note(now, "Sheets asked for".into());
    game.enter(Entry::Sheets { print: true });
    Ok(())
}

pub fn edit(game: &mut Game, heading: Heading, print: bool, now: Moment) {
    let finished = game.ending().is_some();
    // Only a sheet that replaces another says that it is corrected.
    let write = if finished { Game::note_correction } else { Game::note };
    write(game, now, one_line(&format!("Edited: {}", changes(game.heading(), &heading).join("; "))));
    game.enter(Entry::Edited(Box::new(heading)));
    if finished {
        game.enter(Entry::Sheets { print });
    }
}

/// Says in words what differs between two headings. Mail addresses appear on no sheet, so they are not quoted.
pub fn changes(old: &Heading, new: &Heading) -> Vec<String> {
    let mut changes = Vec::new();
    for ((name, was), (_, is)) in fields(old).into_iter().zip(fields(new)).filter(|(was, is)| was != is) {
        let [was, is] = [&was, &is].map(|text| if text.is_empty() { "blank" } else { text });
        changes.push(format!("{name} from {was} to {is}"));
    }
    let readdressed = shakmaty::Color::ALL
        .into_iter()
        .filter(|&color| old.players[color].email != new.players[color].email);
    changes.extend(readdressed.map(|color| format!("{}'s mail address", player(color))));
    changes
}

fn fields(heading: &Heading) -> Vec<(String, String)> {
    let mut fields: Vec<_> = [
        ("event", heading.event.to_string()),
        ("section", heading.section.to_string()),
        ("site", heading.site.to_string()),
        ("date", or_blank(heading.date)),
        ("round", heading.round.to_string()),
        ("board", heading.table.to_string()),
        ("match", or_blank(heading.match_number)),
        ("board in the match", or_blank(heading.match_board)),
        ("arbiter", heading.arbiter.to_string()),
    ]
    .map(|(field, value)| (field.to_owned(), value))
    .into();
    for (color, Player { name, rating, title, fide_id, us_id, team, start_number, email: _ }) in
        heading.players.as_ref().zip_color()
    {
        let own = [
            ("name", name.to_string()),
            ("rating", or_blank(*rating)),
            ("title", title.to_string()),
            ("FIDE id", fide_id.to_string()),
            ("US Chess id", us_id.to_string()),
            ("start number", or_blank(*start_number)),
            ("team", team.to_string()),
        ];
        fields.extend(own.map(|(field, value)| (format!("{}'s {field}", player(color)), value)));
    }
    fields
}
