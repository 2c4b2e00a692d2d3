//! Seats a round: all of it or, if anything is wrong with it, none.

use std::collections::BTreeSet;

use futures_util::future::{join_all, try_join_all};
use shakmaty::Color;

use super::{Desk, DeskError, bad_argument, no_such_boards};
use crate::config::new_game;
use crate::daemon::handle::{Handle, Letter};
use crate::game::{Game, Heading, Score, Setup};
use crate::pairings::Seat;
use crate::table::Command;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seating {
    Seated,
    /// Behind a game in progress.
    Waiting,
    /// The board has this very pairing.
    Unchanged,
    /// Its game has begun, so a file can be given twice.
    Begun,
    /// The board is not in the round, and keeps a pairing from before.
    Kept,
}

impl Seating {
    fn is_new(self) -> bool {
        matches!(self, Self::Seated | Self::Waiting)
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Seated => "seated",
            Self::Waiting => "waiting",
            Self::Unchanged => "unchanged",
            Self::Begun => "begun",
            Self::Kept => "kept",
        }
    }
}

pub struct Placed {
    pub setup: Setup,
    pub seating: Seating,
    /// The pairing, not yet begun, that this one replaces.
    pub replaces: Option<Heading>,
    /// The board's last game, if that was of the same round.
    pub follows: Option<Heading>,
}

impl Desk {
    pub async fn seat(&self, seats: Vec<Seat>, dry_run: bool) -> Result<Vec<Placed>, DeskError> {
        let _turn = self.turn.lock().await;
        let mut boards = self.post.boards();
        let refused = |reason: String| bad_argument(format!("{reason}. Nothing has changed"));
        let mut named = BTreeSet::new();
        if let Some(seat) = seats.iter().find(|seat| !named.insert(seat.board)) {
            return Err(refused(format!(
                "board {} is named twice; give each game its own board",
                seat.board
            )));
        }
        let unknown: Vec<_> = named.into_iter().filter(|number| !boards.contains_key(number)).collect();
        if !unknown.is_empty() {
            return Err(refused(no_such_boards(&unknown)));
        }

        // A round of Chess960 is played from one position.
        let (lot, mut plans) = (fastrand::u32(..960), Vec::new());
        for Seat { board, options } in seats {
            let handle = boards.remove(&board).ok_or_else(|| refused(no_such_boards(&[board])))?;
            let setup = new_game(&handle.defaults(), options, lot)
                .map_err(|reason| refused(format!("board {board}: {reason}")))?;
            plans.push(plan(handle, Setup { arranged: true, ..setup }));
        }
        let plans = try_join_all(plans).await?;
        let changes = plans.iter().filter(|(_, placed)| !dry_run && placed.seating.is_new());
        let changes: Vec<_> = changes
            .map(|(handle, placed)| handle.command(Command::Pair(Box::new(placed.setup.clone()))))
            .collect();
        for outcome in join_all(changes).await {
            outcome??;
        }

        let mut placed: Vec<_> = plans.into_iter().map(|(_, placed)| placed).collect();
        for handle in boards.into_values() {
            let kept = handle.ask(Letter::Survey).await.ok().and_then(|holdings| holdings.planned);
            placed.extend(kept.map(|setup| Placed {
                setup,
                seating: Seating::Kept,
                replaces: None,
                follows: None,
            }));
        }
        placed.sort_by_key(|placed| placed.setup.heading.board);
        Ok(placed)
    }
}

async fn plan(handle: Handle, setup: Setup) -> Result<(Handle, Placed), DeskError> {
    let (planned, last) = (handle.ask(Letter::Survey).await?.planned, handle.game().await?);
    let seating = match &last {
        Some(game) if is_of(game, &setup.heading) => Seating::Begun,
        _ if planned.as_ref() == Some(&setup) => Seating::Unchanged,
        Some(game) if game.ending().is_none() => Seating::Waiting,
        _ => Seating::Seated,
    };
    let is_new = seating.is_new();
    let replaces = planned.map(|planned| planned.heading).filter(|_| is_new);
    let follows = last.map(|game| game.heading().clone());
    let follows =
        follows.filter(|last| is_new && !last.round.is_empty() && is_same_round(last, &setup.heading));
    Ok((handle, Placed { setup, seating, replaces, follows }))
}

/// Without a round, or after a false start, the same two may well play again.
fn is_of(game: &Game, pairing: &Heading) -> bool {
    let counts = game.ending().is_none() || (!pairing.round.is_empty() && game.score() != Score::Unfinished);
    let is_same = |own: &&Heading| {
        is_same_round(own, pairing)
            && Color::ALL.iter().all(|&color| own.players[color].name == pairing.players[color].name)
    };
    counts && [game.heading(), &game.opening().setup.heading].iter().any(is_same)
}

fn is_same_round(one: &Heading, other: &Heading) -> bool {
    one.event == other.event && one.is_in_round(other.round.as_str())
}
