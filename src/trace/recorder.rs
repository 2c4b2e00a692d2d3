//! Writes down, for each game, exactly what a replay needs to arrive at the same game.

use std::time::Duration;

use shakmaty::Board;

use super::{Cue, header, line};
use crate::board::{BoardEvent, Profile};
use crate::game::Medium;
use crate::lists::push_sparingly;
use crate::reading::MOST_OPEN_PLIES;
use crate::table::{Command, Event, Interruption, Table};
use crate::time::Moment;

/// At most this many cues are kept from before a game. That is far more than any fiddling before a first
/// move.
const MOST_BEFORE_A_GAME: usize = 2000;
/// A faulty board's position is written this often, so that a replay does not take the board for a steady
/// one.
const NOISE_SAMPLE: Duration = Duration::from_secs(1);

#[derive(Debug, Default)]
pub struct Recorder {
    /// This is the id of the game to which the pieces still matter.
    game: Option<String>,
    /// These cues have come since the start position last stood. They will begin the next game's trace.
    prelude: Vec<(Moment, Cue)>,
    noise: Option<Noise>,
}

/// The reports of a faulty board, of which a trace gets only a sample.
#[derive(Debug)]
struct Noise {
    last_sample: Moment,
    /// This is the latest position, if it has not been written yet.
    unwritten: Option<(Moment, Board)>,
}

impl Recorder {
    /// Makes the recorder for a table that was restored. `game` is the id of its game in progress, if it
    /// has one.
    pub fn continuing(game: Option<String>) -> Self {
        Self { game, ..Self::default() }
    }

    pub fn game(&self) -> Option<&str> {
        self.game.as_deref()
    }

    /// Takes what `table` was just given, if anything, and the events that came of it. Returns
    /// a game's id and the text to add to its trace.
    pub fn record(&mut self, cue: Option<Cue>, events: &[Event], table: &Table) -> Option<(String, String)> {
        let now = table.now();
        let is_noise = self.noise.is_some() && table.is_faulty() && cue.as_ref().is_some_and(is_report);
        let sample = self
            .sample_noise(is_noise, table)
            .map(|(at, board)| (at, Cue::Board(BoardEvent::Position(board))));
        let cue = cue.filter(|_| !is_noise);
        match (sample, &self.game) {
            (Some((at, sample)), Some(id)) => {
                let (id, sample) = (id.clone(), line(at, &sample));
                let rest = self.lines_for(cue, events, table, now).map(|(_, text)| text);
                Some((id, sample + &rest.unwrap_or_default()))
            }
            (sample, _) => {
                self.prelude.extend(sample);
                self.lines_for(cue, events, table, now)
            }
        }
    }

    /// Returns an earlier position of a faulty board that is now due to be written. The last is
    /// written before any other line, so that a replay finds the pieces as the table did.
    fn sample_noise(&mut self, is_noise: bool, table: &Table) -> Option<(Moment, Board)> {
        let now = table.now();
        let noise = self.noise.get_or_insert(Noise { last_sample: now, unwritten: None });
        let is_due = !is_noise || now - noise.last_sample >= NOISE_SAMPLE;
        let sample = noise.unwritten.take().filter(|_| is_due);
        if let Some((at, _)) = sample {
            noise.last_sample = at;
        }
        noise.unwritten = table.as_reported().filter(|_| is_noise).map(|board| (now, board));
        self.noise.take_if(|_| !table.is_faulty());
        sample
    }

    fn lines_for(
        &mut self,
        cue: Option<Cue>,
        events: &[Event],
        table: &Table,
        now: Moment,
    ) -> Option<(String, String)> {
        let entered = events
            .iter()
            .rev()
            .find_map(|event| if let Event::Entered(id, _) = event { Some(id) } else { None });
        // If time alone has changed the game, the trace needs a line too, or a replay would stop short of
        // that.
        let cue = cue.or(entered.map(|_| Cue::End));
        let began = events
            .iter()
            .find_map(|event| if let Event::Began(opening) = event { Some(opening) } else { None });
        self.keep_for_next_game(cue.as_ref(), events, table);

        let written = if let Some(opening) = began {
            let first = self.prelude.first().map_or(now, |&(at, _)| at);
            let arranged = opening
                .setup
                .arranged
                .then(|| Cue::Command(Command::NewGame(Box::new(opening.setup.clone()))));
            let profile = Some(table.profile()).filter(|profile| *profile != Profile::default());
            let profile = profile.map(|profile| Cue::Board(BoardEvent::Profile(profile)));
            let lead =
                [Cue::Recorded].into_iter().chain(profile).chain(arranged).map(|cue| line(first, &cue));
            let lines = lead.chain(self.prelude.iter().map(|(at, cue)| line(*at, cue)));
            opening
                .filing
                .as_ref()
                .map(|filing| (filing.id.clone(), header(&opening.setup.rules) + &lines.collect::<String>()))
        } else if let Some(id) = &self.game {
            cue.map(|cue| (id.clone(), line(now, &cue)))
        } else {
            let correction = cue.filter(|cue| matches!(cue, Cue::Command(_)));
            entered.zip(correction).map(|(id, correction)| {
                (id.clone(), late_correction(id, correction, table).map(|cue| line(now, &cue)).collect())
            })
        };
        self.game = table.watched_game().map(|game| game.id().to_owned());
        written
    }

    /// Collects the beginning of the next game's trace. This goes on through a game's first moves, since
    /// they may be put back and leave no game.
    fn keep_for_next_game(&mut self, cue: Option<&Cue>, events: &[Event], table: &Table) {
        let began = events.iter().any(|event| matches!(event, Event::Began(_)));
        // A false start stays in the next game's trace, although the pieces are set up again after it.
        let set_up = events.contains(&Event::SetUp) && table.false_starts().is_empty();
        let afresh = set_up || events.iter().any(|event| matches!(event, Event::Arranged(_)));
        if !began
            && table
                .game()
                .is_some_and(|game| game.ending().is_some() || game.plies().len() > MOST_OPEN_PLIES)
        {
            self.prelude = Vec::new();
            return;
        }
        if afresh || self.prelude.len() >= MOST_BEFORE_A_GAME {
            self.prelude.truncate(usize::from(!afresh));
            let cues = as_it_stands(table).into_iter().chain(clock_as_it_stands(table));
            self.prelude.extend(cues.map(|cue| (table.now(), cue)));
        }
        if !afresh || began {
            let matters = |cue: &&Cue| began || matches!(cue, Cue::Board(_) | Cue::Bytes(_) | Cue::NoBoard);
            if let Some(cue) = cue.filter(matters) {
                push_sparingly(&mut self.prelude, (table.now(), cue.clone()));
            }
        }
    }
}

/// Only corrections are added to the trace of a game that is no longer watched. Each comes with all that a replay
/// needs to know of the board.
fn late_correction(id: &str, correction: Cue, table: &Table) -> impl Iterator<Item = Cue> {
    let is_reopened = table.watched_game().is_some_and(|game| game.id() == id);
    let profile = is_reopened.then(|| Cue::Board(BoardEvent::Profile(table.profile())));
    let before =
        [Some(Cue::Interrupted(Interruption::Gap)), profile, as_it_stands(table), clock_as_it_stands(table)];
    let after = is_reopened.then(|| Cue::Ages(table.ages_of_squares()));
    before.into_iter().chain([Some(correction), after]).flatten()
}

fn is_report(cue: &Cue) -> bool {
    matches!(cue, Cue::Bytes(_) | Cue::Board(BoardEvent::Position(_) | BoardEvent::Square(..)))
}

/// Returns the cue that brings a replay to the pieces as they stand, unless the board does not answer.
fn as_it_stands(table: &Table) -> Option<Cue> {
    let board = table.as_reported()?;
    let has_board = table.setup().rules.medium == Medium::Board;
    Some(if has_board { Cue::Board(BoardEvent::Position(board)) } else { Cue::NoBoard })
}

fn clock_as_it_stands(table: &Table) -> Option<Cue> {
    table.dgt_clock_reading().map(|reading| Cue::Board(BoardEvent::Clock(Some(reading))))
}
