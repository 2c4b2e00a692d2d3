//! One game as the public may see it.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use shakmaty::{Board, ByColor, Chess, Color, Move, Position};

use super::folder_of;
use crate::clock::{Clock, Stage};
use crate::game::{Game, Medium, NumberedMove, Opening, StartBy};
use crate::journal;
use crate::scoresheet::{self, LiveGame};
use crate::time::{Alarm, Moment};
use crate::tournament::Summary;

#[derive(Clone, Debug, PartialEq)]
pub struct ShownGame {
    /// While only the pairing may be shown, this has no id. Its `began_at` is then only for ordering the games.
    pub summary: Summary,
    pub pgn: String,
    pub start: Chess,
    pub plies: Vec<ShownPly>,
    pub pieces: Board,
    pub clocks: ByColor<Option<Duration>>,
    /// This player's time runs down from that moment on.
    pub running: Option<(Color, Moment)>,
    pub how_it_ended: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ShownPly {
    pub written: NumberedMove,
    pub m: Move,
    pub offers_draw: bool,
    pub time_left: Option<Duration>,
    /// The move was made in this position, which the arbiter had accepted in place of the game's own.
    accepted: Option<Box<Chess>>,
}

/// What a game's journal gives at some moment of the broadcast.
#[derive(Debug, Default)]
pub struct Release {
    pub game: Option<Arc<ShownGame>>,
    /// The game has been in these folders, and may have left a file in each.
    pub folders: BTreeSet<String>,
    /// More of the journal may be shown from this time on.
    pub due: Option<Moment>,
}

impl Release {
    /// Returns `None` if the journal cannot be read, or has no game yet.
    pub fn of(journal: &[u8], shown: Moment) -> Option<Self> {
        let (past, mut alarm) = (journal::read_until(journal, shown).ok()?, Alarm::new(shown));
        let begun = past.journal.game.as_ref().and_then(|game| {
            let live = LiveGame { game, last_written: past.journal.last_written, last_moved: past.moved };
            ShownGame::of(live, &mut alarm)
        });
        let game = match begun {
            Some(game) => Some(game),
            None => ShownGame::pairing_of(&journal::summarise(journal).ok()??),
        };
        let headings = past.former.iter().chain(game.iter().map(|game| &game.summary.heading));
        Some(Self {
            folders: headings.map(folder_of).collect(),
            due: alarm.next().into_iter().chain(past.next).min(),
            game: game.filter(|game| !game.summary.is_void).map(Arc::new),
        })
    }
}

impl ShownGame {
    /// Shows a game as it was seated, whatever has happened since. One that names no player is not shown.
    pub fn pairing_of(Summary { setup, began_at, .. }: &Summary) -> Option<Self> {
        if !setup.heading.has_names() {
            return None;
        }
        let (start, at) =
            (setup.rules.start_position.as_deref().cloned().unwrap_or_default(), Moment::default());
        let opening = Opening {
            setup: setup.clone(),
            position: start.clone(),
            turned: false,
            by: StartBy::Arbiter,
            at,
            filing: None,
        };
        Some(Self {
            summary: Summary { began_at: *began_at, ..Summary::of_pairing(setup.clone()) },
            pgn: scoresheet::pgn(&Game::begin(opening)),
            plies: Vec::new(),
            pieces: start.board().clone(),
            start,
            clocks: ByColor::default(),
            running: None,
            how_it_ended: String::new(),
        })
    }

    fn of(live: LiveGame, alarm: &mut Alarm) -> Option<Self> {
        let LiveGame { game, last_written, .. } = live;
        // A game that has no sensing board has no moves, and is of interest only for its players and its result.
        let pgn =
            live.pgn(alarm).filter(|_| game.rules().medium != Medium::Clock || game.heading().has_names())?;
        let count = live.firm_plies(alarm);
        let accepted = |index| game.record().breaks().iter().rfind(|gap| gap.after_plies == index);
        let plies = game.plies()[..count].iter().enumerate().map(|(index, ply)| ShownPly {
            written: ply.numbered(),
            m: ply.step.m,
            offers_draw: ply.offered,
            time_left: ply.clock(),
            accepted: accepted(index).map(|gap| Box::new(gap.position.clone())),
        });
        let standing = if count == game.plies().len() {
            game.record().standing().clone()
        } else {
            game.standing_after(count)
        };
        let clock = standing.shown_clock();
        Some(Self {
            summary: Summary::of(game),
            pgn,
            start: game.record().start().clone(),
            plies: plies.collect(),
            pieces: standing.position.board().clone(),
            clocks: ByColor::new_with(|color| clock.remaining(color, last_written)),
            running: runs_down_from(&clock, last_written)
                .filter(|_| game.ending().is_none() && game.pause().is_none()),
            how_it_ended: game.how_it_ended().unwrap_or_default(),
        })
    }

    /// Returns each ply with the pieces as it leaves them.
    pub fn positions(&self) -> impl Iterator<Item = (&ShownPly, Board)> {
        self.plies.iter().scan(self.start.clone(), |position, ply| {
            if let Some(accepted) = &ply.accepted {
                position.clone_from(accepted);
            }
            position.play_unchecked(ply.m);
            Some((ply, position.board().clone()))
        })
    }

    /// Returns how many plies the PGN has as moves. It has those after an accepted position only as a comment.
    pub fn plies_in_pgn(&self) -> usize {
        self.plies.iter().take_while(|ply| ply.accepted.is_none()).count()
    }

    pub fn is_in_play(&self) -> bool {
        self.summary.id().is_some() && self.summary.result.is_none()
    }
}

fn runs_down_from(clock: &Clock, now: Moment) -> Option<(Color, Moment)> {
    let color = clock.running()?;
    Some((color, if let Stage::Delay { left, .. } = clock.stage(color, now) { now + left } else { now }))
}
