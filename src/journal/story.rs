//! Tells in words what a journal records.

use shakmaty::Color;

use super::read::{Written, read_visiting};
use super::records::StoredActor;
use super::{Item, Progress, Stage, Unreadable};
use crate::game::{Entry, Fact, Game, IncidentKind, Pause, Ply, StartBy};
use crate::text::{listed, one_line, player};
use crate::time::{ClockTime, Moment};

pub struct Story {
    game: Game,
    /// A sentence for each thing that was recorded, with the time at which it was written.
    lines: Vec<(Moment, String)>,
    /// Each time at which the game ended (`true`) or was rewound (`false`).
    endings: Vec<(Moment, bool)>,
}

impl Story {
    /// Returns `None` if the journal holds no game.
    pub fn read(journal: &[u8]) -> Result<Option<Self>, Unreadable> {
        let (mut lines, mut endings) = (Vec::new(), Vec::new());
        let (journal, _) = read_visiting(journal, Moment::LAST, |Written { at, by }, item, game| {
            if let Item::Entry(entry @ (Entry::Ended(_) | Entry::Rewind { .. })) = item {
                endings.push((at, matches!(entry, Entry::Ended(_))));
            }
            let asker = by.and_then(|by| asker_in_words(by, item)).unwrap_or_default();
            lines.extend(item_in_words(item, game).into_iter().map(|text| (at, text + &asker)));
        })?;
        Ok(journal.game.map(|game| Self { game, lines, endings }))
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    /// Whether the game had a result at this time.
    pub fn was_over(&self, at: Moment) -> bool {
        self.endings.iter().rfind(|&&(written, _)| written < at).is_some_and(|&(_, ended)| ended)
    }

    /// Returns the story as text, with the caller's `other_lines` sorted in by their times.
    pub fn tell(&self, other_lines: Vec<(Moment, String)>) -> String {
        let game = &self.game;
        let beginning = match game.opening().by {
            StartBy::Arbiter => "The arbiter begins the game",
            StartBy::FirstMove => "The first move begins the game",
        };
        let mut lines = other_lines;
        lines.push((game.opening().at, beginning.to_owned()));
        lines.extend_from_slice(&self.lines);
        lines.sort_by_key(|&(at, _)| at);

        let (heading, began) = (game.heading(), game.opening().filing.as_ref().map(|filing| &filing.began));
        let place = match (heading.table, game.board()) {
            (table, board) if table == board => format!("board {board}"),
            (table, _) => format!("table {table}"),
        };
        let head = format!(
            "Game {}, {}, {}\n{} - {}; {}\n\n",
            game.id(),
            place,
            began.map(|began| began.strftime("%Y-%m-%d (UTC%:z)").to_string()).unwrap_or_default(),
            heading.players.white.name.or("White"),
            heading.players.black.name.or("Black"),
            game.rules().time_control.in_words(),
        );
        let line = |(at, text): (Moment, String)| {
            let time = game.time_of_day(at).map(|time| time.strftime("%H:%M:%S%.3f").to_string());
            format!("{}  {text}\n", time.unwrap_or_default())
        };
        [head].into_iter().chain(lines.into_iter().map(line)).collect()
    }
}

/// Names whoever had signed in, for an item that is their own act and not a consequence of it.
fn asker_in_words(by: &StoredActor, item: &Item) -> Option<String> {
    let is_their_act = match item {
        Item::Entry(Entry::Incident(incident)) => incident.kind() == IncidentKind::Call,
        Item::Entry(Entry::Fact(_, fact)) => {
            matches!(fact, Fact::Run | Fact::Draw(_) | Fact::Resign(_) | Fact::Clock(..) | Fact::ClaimFlag(_))
        }
        Item::Entry(entry) => matches!(entry, Entry::Action(_)),
        _ => false,
    };
    match by {
        StoredActor::Arbiter { name } if is_their_act => Some(format!(" [by {}]", one_line(name))),
        StoredActor::Screen { name } if is_their_act => Some(format!(" [at the screen {}]", one_line(name))),
        _ => None,
    }
}

fn item_in_words(item: &Item, game: &Game) -> Vec<String> {
    let text = match item {
        Item::Entry(entry @ Entry::Moves { keep, .. }) => return moves(entry, *keep, game),
        Item::Entry(Entry::Fact(at, fact)) => return fact_in_words(*fact, *at, game).into_iter().collect(),
        Item::Entry(Entry::Ended(ending)) => format!("Result {}. {}", ending.score, ending.in_words(game)),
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
            | Entry::Edited(_)
            | Entry::IllegalMove(_)
            | Entry::Carried { .. }
            | Entry::Void(_),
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
        let clock = ply.clock().map(|left| format!(" ({} left)", ClockTime(left))).unwrap_or_default();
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
        let show = |color| {
            Some(format!("{} {}", player(color), ClockTime(standing.shown_clock().remaining(color, at)?)))
        };
        let times: Vec<_> = Color::ALL.into_iter().filter_map(show).collect();
        if times.is_empty() { String::new() } else { format!(" ({})", times.join(", ")) }
    };
    Some(match fact {
        Fact::Run => format!("{}'s clock starts{}", player(standing.clock.turn()), clocks()),
        Fact::Gong => "The hall's gong begins".to_owned(),
        Fact::Pause(Pause::Point(point)) => {
            format!("The clocks stop at the pause point of {}{}", ClockTime(point), clocks())
        }
        Fact::Clock(color, _) if standing.on_move(color) => {
            format!("{} presses the clock{}", player(color), clocks())
        }
        Fact::Clock(color, _) => format!("{} presses the clock: ignored, it is not running", player(color)),
        Fact::Pause(Pause::Arbiter | Pause::Players) => format!("The clocks stop{}", clocks()),
        Fact::Pause(Pause::For(kind)) => {
            format!("The clocks stop for an incident ({}){}", kind.as_str(), clocks())
        }
        Fact::Draw(color) if standing.on_move(color) => format!("{} presses Draw?", player(color)),
        Fact::Draw(color) if standing.clock.running().is_none() => {
            format!("{} presses Draw?: ignored, the clocks are stopped", player(color))
        }
        Fact::Draw(color) => format!("{} presses Draw?: ignored, it is not their move", player(color)),
        Fact::Declined(reply) => format!("{} has declined the draw by moving", player(reply.color)),
        Fact::Resign(color) => format!("{} resigns", player(color)),
        Fact::ClaimFlag(color) => format!("{} claims that the flag has fallen", player(color)),
        Fact::OfficialTimes(None) => "The DGT clock cannot be read".to_owned(),
        Fact::OfficialTimes(Some(times)) => {
            let [white, black] = Color::ALL.map(|color| ClockTime(times.remaining[color]));
            let state = times
                .running
                .map_or("it is stopped".to_owned(), |color| format!("{}'s time runs", player(color)));
            format!("The DGT clock shows White {white}, Black {black}, and {state}")
        }
        Fact::Agree => "The players agree a draw".to_owned(),
        Fact::SetTime(..)
        | Fact::AddTime(..)
        | Fact::TakeTime(..)
        | Fact::SetMoves(..)
        | Fact::HandTo(_)
        | Fact::LoseByIllegalMove(_) => {
            return None;
        }
    })
}
