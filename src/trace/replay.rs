//! Runs a trace through a table in virtual time.

use std::collections::VecDeque;
use std::sync::Arc;

use serde_json::{Value, json};
use shakmaty::Position;

use super::{Cue, Playable};
use crate::board::dgt::{Decoder, Message};
use crate::game::{Entry, Game, Medium, Opening, Ply, Setup, StartBy, Termination};
use crate::table::mate_search;
use crate::table::{Event, Input, Table, for_board};
use crate::time::{Moment, millis};

pub(super) fn blank_setup() -> Setup {
    Setup::default().on_board(1)
}

/// Returns every game that began, finished or not, in order.
#[cfg(test)]
pub fn replay(trace: &impl Playable) -> Vec<Game> {
    replay_each(trace).collect()
}

/// Gives each game that began as soon as the table is done with it, so that few are in memory at once.
pub fn replay_each(trace: &impl Playable) -> impl Iterator<Item = Game> {
    let table = Table::new(&Arc::new(Setup { rules: trace.rules().clone(), ..blank_setup() }), None);
    let mut replay = Replay { table, decoder: Decoder::default(), games: VecDeque::new(), recorded: false };
    // A written trace of a game without a board need not begin with a position.
    if trace.rules().medium != Medium::Board {
        replay.table.handle(Moment::default(), Input::NoBoard);
    }
    let (mut cues, mut is_over) = (trace.cues(), false);
    std::iter::from_fn(move || {
        while replay.games.is_empty() && !is_over {
            if let Some((at, cue)) = cues.next() {
                replay.play(at, &cue);
            } else {
                let Replay { table, games, .. } = &mut replay;
                games.extend(table.previous_game().into_iter().chain(table.game()).cloned());
                games.extend(never_begun(table));
                is_over = true;
            }
        }
        replay.games.pop_front()
    })
}

/// Returns a game with no moves if the trace ends with incidents that have kept one from beginning.
fn never_begun(table: &Table) -> Option<Game> {
    let at = table.false_starts().first()?.at;
    let (setup, position) = (table.setup().clone(), table.view().position);
    let position = setup.rules.starts_from().nearest(position.board());
    let mut game =
        Game::begin(Opening { setup, position, turned: false, by: StartBy::Arbiter, at, filing: None });
    table.false_starts().iter().for_each(|incident| game.enter(Entry::Incident(incident.clone())));
    Some(game)
}

struct Replay {
    table: Table,
    decoder: Decoder,
    /// The table is done with these games, and they have not been given out yet.
    games: VecDeque<Game>,
    recorded: bool,
}

impl Replay {
    fn play(&mut self, at: Moment, cue: &Cue) {
        // A daemon that died made no ruling after the last line that it wrote, so the replay must make
        // none either.
        let ran_on = !matches!(cue, Cue::Interrupted(_));
        while let Some(due) = self.table.deadline().filter(|&due| due <= at && ran_on) {
            self.table.advance(due);
            self.attend(due);
        }
        match cue {
            Cue::Bytes(bytes) => {
                for &byte in bytes {
                    if let Some(event) = self.decoder.push(byte).and_then(Message::into_event) {
                        self.table.handle(at, Input::Board(event));
                        self.attend(at);
                    }
                }
            }
            Cue::Board(event) => {
                self.decoder = Decoder::default();
                self.table.handle(at, Input::Board(event.clone()));
            }
            Cue::NoBoard => self.table.handle(at, Input::NoBoard),
            Cue::Command(command) => {
                if let Err(refusal) = self.table.command(at, command.clone()) {
                    tracing::info!("refused at {} ms: {refusal}", at.millis());
                }
            }
            Cue::Ages(ages) => self.table.handle(at, Input::Ages(ages.clone())),
            Cue::Recorded => self.recorded = true,
            Cue::Answer(question, answer) => self.table.handle(at, Input::Answer(question.clone(), *answer)),
            Cue::Interrupted(how) => {
                self.decoder = Decoder::default();
                self.table.interrupt(at, *how);
            }
            Cue::End => self.table.advance(at),
        }
        self.attend(at);
    }

    fn attend(&mut self, now: Moment) {
        let mut events = VecDeque::from(self.table.take_events());
        while let Some(event) = events.pop_front() {
            match event {
                Event::Shelved(game) => self.games.push_back(*game),
                Event::Ask(question) if !self.recorded => {
                    let answer = mate_search::answer(&question);
                    self.table.handle(now, Input::Answer(question, answer));
                    events.extend(self.table.take_events());
                }
                _ => {}
            }
        }
    }
}

pub fn to_json(game: &Game) -> Value {
    let ending = game.ending().filter(|ending| ending.termination != Termination::Unfinished);
    let describe = |ply: &Ply| {
        json!({
            "uci": ply.step.m.to_uci(game.rules().variant.castling()).to_string(),
            "san": ply.san.to_string(),
            "at_ms": ply.step.at.millis(),
            "clock_ms": ply.clock().map(millis),
            "draw_offer": ply.offered,
        })
    };
    let incidents = game.incidents().all().map(|incident| {
        json!({"kind": incident.kind().as_str(), "at_ms": incident.at.millis(), "text": for_board(game.board(), &incident.text())})
    });
    json!({
        "result": game.score().as_str(),
        "termination": ending.map_or(Termination::Unfinished, |ending| ending.termination).as_str(),
        "ended_ms": ending.map(|ending| ending.at.millis()),
        "moves": game.plies().iter().map(describe).collect::<Vec<_>>(),
        "incidents": incidents.collect::<Vec<_>>(),
    })
}
