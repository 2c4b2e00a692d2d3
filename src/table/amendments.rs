//! What the arbiter can do to any game, however long ago it ended.

use super::corrections::{note, note_correction};
use super::herald::Herald;
use super::play::conclude;
use super::{Command, Event, Refusal, Table};
use crate::game::{Ending, Entry, Fact, Game, Heading, IncidentKind, Pause, Player, Score, Termination};
use crate::text::{Label, one_line, player};
use crate::time::Moment;

type Outcome = Result<(), Refusal>;

/// For a game that no table shows. `last_alive` is when one last watched it.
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
        Command::Edit { heading, print } => {
            edit(game, *heading, print, now);
            Ok(())
        }
        _ => Err(Refusal::WrongPhase("the game has left its board; edit it, or set its result".into())),
    }?;
    let mut events = Vec::new();
    Herald::report_past(game, &mut events);
    Ok(events)
}

impl Table {
    /// As [`amend`], if the table still holds that game behind the one that it shows.
    pub fn amend_previous(
        &mut self,
        id: &str,
        command: Command,
        now: Moment,
    ) -> Option<Result<Vec<Event>, Refusal>> {
        self.previous.as_mut().filter(|game| game.id() == id).map(|game| amend(game, command, now, now))
    }
}

pub fn set_result(game: &mut Game, score: Score, reason: Label, now: Moment) -> Outcome {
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
            note_correction(game, now, format!("Result changed from {} to {score}{because}", old.score));
        }
        _ => note(game, now, format!("Result set to {score}{because}")),
    }
    game.clear(|_| true);
    conclude(game, Ending { score, termination, at, plies, reason });
    Ok(())
}

pub fn reprint(game: &mut Game, now: Moment) -> Outcome {
    if game.ending().is_none() {
        return Err(Refusal::WrongPhase("the game is in progress; sheets print once it has a result".into()));
    }
    note(game, now, "Sheets asked for".into());
    game.enter(Entry::Sheets { print: true });
    Ok(())
}

pub fn edit(game: &mut Game, heading: Heading, print: bool, now: Moment) {
    let finished = game.ending().is_some();
    // Only a sheet that replaces another says that it is corrected.
    let write = if finished { note_correction } else { note };
    write(game, now, one_line(&format!("Edited: {}", changes(game.heading(), &heading).join("; "))));
    game.enter(Entry::Edited(Box::new(heading)));
    if finished {
        game.enter(Entry::Sheets { print });
    }
}

/// What differs, in words. Mail addresses appear on no sheet, so they are not quoted.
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
        ("site", heading.site.to_string()),
        ("date", heading.date.map(|date| date.to_string()).unwrap_or_default()),
        ("round", heading.round.to_string()),
        ("board", heading.board.to_string()),
        ("arbiter", heading.arbiter.to_string()),
    ]
    .map(|(field, value)| (field.to_owned(), value))
    .into();
    for (color, Player { name, rating, title, fide_id, team, email: _ }) in
        heading.players.as_ref().zip_color()
    {
        let own = [
            ("name", name.to_string()),
            ("rating", rating.map(|rating| rating.to_string()).unwrap_or_default()),
            ("title", title.to_string()),
            ("FIDE id", fide_id.to_string()),
            ("team", team.to_string()),
        ];
        fields.extend(own.map(|(field, value)| (format!("{}'s {field}", player(color)), value)));
    }
    fields
}
