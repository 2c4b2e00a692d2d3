//! Takes a table up again after the daemon has been away.

use std::sync::Arc;

use shakmaty::Position;

use super::announcer::Announcer;
use super::board_health::BoardHealth;
use super::dgt_clock::DgtClock;
use super::lobby::Lobby;
use super::mates::Mates;
use super::play::Play;
use super::{Calendar, Stage, Table};
use crate::game::{Game, Problem, Setup};
use crate::reading::Sensor;
use crate::time::Moment;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interruption {
    Restart,
    /// A bug stopped this table, and no other.
    Fault,
    /// The game has come from another board.
    Carried,
    /// The game had ended, and its trace has left out what the board sensed since.
    Gap,
}

/// What was stored about one board.
#[derive(Debug, Default)]
pub struct Remembered {
    pub previous: Option<Game>,
    pub latest: Option<Game>,
    /// This game was set up after the latest game began, by the arbiter or by a reload, at this time.
    pub next: Option<(Moment, Setup)>,
}

impl Table {
    /// Makes a table of what was stored. `last_alive` is the last time at which its games are known to
    /// have been watched.
    pub fn restore(
        first: &Arc<Setup>,
        calendar: Calendar,
        stored: Remembered,
        last_alive: Moment,
        how: Interruption,
    ) -> Self {
        let mut table = Self::new(first, Some(calendar));
        let Remembered { previous, latest, next } = stored;
        table.previous = previous.map(Box::new);
        if let Some(game) = latest {
            table.announcer = Announcer::knowing(&game);
            table.turned = game.opening().turned;
            if game.ending().is_some() {
                let disturbed = !game.rules().starts_from().stands_either_way(game.position().board());
                table.stage = Stage::Over { game: Box::new(game), disturbed, is_watched: false };
            } else {
                table.stage = Stage::Play(Box::new(Play::new(game, last_alive)));
            }
        }
        match next {
            Some((at, mut setup)) if setup.arranged => {
                setup.rules.medium = table.defaults.rules.medium;
                if table.game().is_some_and(|game| game.ending().is_none_or(|ending| at < ending.at)) {
                    table.waiting = Some(Box::new(setup));
                } else {
                    table.enter_lobby(setup);
                }
            }
            reloaded => table.take_up_configured_names(Setup::clone(first), reloaded.is_some()),
        }
        table.interrupt(last_alive, how);
        table
    }

    /// The names in the configuration are meant for one game, so they wait for the board only if that
    /// game is still to come. That is so if a reload brought them after the last game began, or if they
    /// were changed while the daemon was away. Once the arbiter has set a game up, they count as left
    /// over.
    fn take_up_configured_names(&mut self, configured: Setup, were_reloaded: bool) {
        let Some(game) = self.game() else {
            return;
        };
        let setup = &game.opening().setup;
        let may_have_changed = !setup.arranged && (setup.heading.has_names() || game.ending().is_some());
        if (were_reloaded || may_have_changed) && self.is_unplayed(&configured) {
            self.waiting = Some(Box::new(configured));
        }
    }

    /// Forgets all that a journal does not hold. A replay does this where the daemon restarted.
    pub fn interrupt(&mut self, last_alive: Moment, how: Interruption) {
        self.now = self.now.max(last_alive);
        (self.connected, self.sensor, self.mates) = (false, Sensor::default(), Mates::default());
        (self.health, self.dgt_clock) = (BoardHealth::default(), DgtClock::default());
        self.waiting.take_if(|_| how == Interruption::Gap);
        self.stage = match self.take_stage() {
            Stage::Play(play) => {
                let why = match how {
                    Interruption::Restart | Interruption::Gap => Problem::DaemonRestarted,
                    Interruption::Fault => Problem::TableReloaded,
                    Interruption::Carried => Problem::Carried,
                };
                let mut play = Play::restored(play.game, self.now, why);
                // If the board's device has been added or removed since, the game's moves may go unseen.
                if how != Interruption::Restart || play.game.rules().medium != self.defaults.rules.medium {
                    play.leave_to_the_arbiter();
                }
                Stage::Play(Box::new(play))
            }
            // What follows a gap is meant for the game that has ended, whatever was seated after it.
            Stage::Lobby(_) if how == Interruption::Gap => {
                Stage::Lobby(Box::new(Lobby::new(self.casual_game())))
            }
            Stage::Lobby(lobby) => Stage::Lobby(Box::new(Lobby::new(lobby.setup))),
            Stage::Over { game, disturbed, .. } => Stage::Over { game, disturbed, is_watched: false },
        };
        self.review();
    }
}
