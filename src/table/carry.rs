//! Hands a game in progress from one table to another.
//!
//! Only the table that takes the game writes that in its journal. So if the daemon stops in between, the
//! game is found paused on the board that it came from.

use super::announcer::Announcer;
use super::play::Play;
use super::{Command, Event, Interruption, Refusal, Stage, Table};
use crate::game::{Entry, Game};
use crate::time::Moment;

impl Table {
    /// Drops the game before the present one if it has this id, because another computer has taken it over.
    pub fn forget_previous(&mut self, id: &str) {
        self.previous.take_if(|game| game.id() == id);
    }

    /// Pauses the game in progress, and gives it up.
    pub fn release(&mut self, now: Moment) -> Result<Game, Refusal> {
        self.advance(now);
        self.stage.in_play()?;
        // A game that is paused already refuses this, and needs nothing more.
        self.obey(Command::Pause).ok();
        self.report();
        let game = self.stage.in_play()?.game.clone();
        if self.waiting.is_none() {
            self.events.push(Event::Unseated);
        }
        self.enter_lobby(self.casual_game());
        self.review();
        Ok(game)
    }

    /// Takes up a game that another table has released. The table then knows nothing of its board, as after a
    /// restart. Any pairing that it had waits behind the game.
    pub fn adopt(&mut self, mut game: Game, now: Moment) -> Result<(), Refusal> {
        self.advance(now);
        let board = self.defaults.board;
        if matches!(self.stage, Stage::Play(_)) {
            return Err(Refusal::WrongPhase(format!("a game has just begun on board {board}")));
        }
        self.waiting = self.next_game().cloned().map(Box::new);
        self.enter_lobby(self.casual_game());
        game.note(now, format!("Moved from board {} to board {board}", game.board()));
        game.enter(Entry::Carried { at: now, board });
        (self.announcer, self.turned) = (Announcer::knowing(&game), game.opening().turned);
        self.stage = Stage::Play(Box::new(Play::new(game, now)));
        self.interrupt(now, Interruption::Carried);
        Ok(())
    }
}
