//! A table's part in moving a game in progress to another board.

use tokio::sync::oneshot;

use super::{Asker, TableTask};
use crate::board::BoardEvent;
use crate::game::Game;
use crate::table::{Command, Input, Interruption, Refusal};
use crate::trace::{Cue, Recorder};

impl TableTask {
    /// Returns the last line that this table adds to the game's trace.
    pub(super) fn release(&mut self, taker: oneshot::Sender<Game>) -> Result<Option<Cue>, Refusal> {
        // The other table's lines could reach the journal before those that are waiting here.
        if self.disk_is_failing {
            return Err(Refusal::WrongPhase(
                "the game cannot be saved; mend the disk before you move it".into(),
            ));
        }
        let now = self.bring_up_to_date();
        taker.send(self.table.release(now)?).ok();
        Ok(Some(Cue::Command(Command::Pause)))
    }

    pub(super) fn adopt(&mut self, game: Game, asker: Asker) {
        let now = self.bring_up_to_date();
        let (id, profile, pieces) = (game.id().to_owned(), self.table.profile(), self.table.as_reported());
        self.attempt(asker, |task| {
            task.table.adopt(game, now)?;
            task.recorder = Recorder::continuing(Some(id));
            Ok(Some(Cue::Interrupted(Interruption::Carried)))
        });
        // The table has forgotten its board, and a board at rest would not report again by itself.
        if !self.config.senses_pieces() {
            self.table.handle(now, Input::NoBoard);
            return self.pass_on(Some(Cue::NoBoard), None);
        }
        for event in [BoardEvent::Profile(profile)].into_iter().chain(pieces.map(BoardEvent::Position)) {
            self.table.handle(now, Input::Board(event.clone()));
            self.pass_on(Some(Cue::Board(event)), None);
        }
    }
}
