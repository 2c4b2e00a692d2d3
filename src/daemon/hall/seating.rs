//! Seats a round: all of it or, if anything is wrong with it, none.

use std::collections::BTreeSet;

use futures_util::future::{join_all, try_join_all};

use super::history::{History, is_game_of, is_same_round};
use super::{Hall, HallError, bad_argument, no_such_boards};
use crate::config::new_game;
use crate::daemon::tables::handle::{HeldGames, TableHandle, TableMessage};
use crate::game::{Heading, Setup};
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

impl Hall {
    pub async fn seat(&self, seats: Vec<Seat>, dry_run: bool) -> Result<Vec<Placed>, HallError> {
        let _turn = self.turn.lock().await;
        let mut boards = self.tables.boards();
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

        let (lot, mut wanted) = (fastrand::u32(..960), Vec::new());
        for Seat { board, options } in seats {
            let handle = boards.remove(&board).ok_or_else(|| refused(no_such_boards(&[board])))?;
            let by_lot = options
                .get("chess960_position")
                .is_some_and(|value| value.trim().eq_ignore_ascii_case("random"));
            let setup = new_game(&handle.defaults(), options, lot)
                .map_err(|reason| refused(format!("board {board}: {reason}")))?;
            wanted.push((handle, Setup { arranged: true, ..setup }, by_lot));
        }
        let pairings: Vec<_> = wanted.iter().map(|(_, setup, _)| &setup.heading).collect();
        let history = History::new(self.all().await?.0, &pairings, self.services.timeline.now());

        // A round of Chess960 is played from one position, however often its file is given.
        let drawn = wanted
            .iter()
            .filter(|(.., by_lot)| *by_lot)
            .find_map(|(_, setup, _)| history.chess960_position(&setup.heading));
        let plans = wanted.into_iter().map(|(handle, mut setup, by_lot)| {
            if by_lot && drawn.is_some() {
                setup.rules.start_position.clone_from(&drawn);
            }
            let has_begun = history.has_begun(&setup.heading);
            plan(handle, setup, has_begun)
        });
        let plans = try_join_all(plans).await?;
        let unplayed = plans.iter().find(|(_, placed)| placed.seating.is_new());
        if let Some(((_, placed), later)) = unplayed.zip(history.later_round()) {
            let heading = &placed.setup.heading;
            return Err(refused(format!(
                "these pairings were seated before and round {later} has begun since, but board {} has no game {}; \
                 to play that game now, use new-game, or if this is another tournament, name it with --set event=NAME",
                heading.board,
                heading.pairing_and_round(),
            )));
        }
        let changes = plans.iter().filter(|(_, placed)| !dry_run && placed.seating.is_new());
        let changes: Vec<_> = changes
            .map(|(handle, placed)| handle.command(Command::Pair(Box::new(placed.setup.clone()))))
            .collect();
        for outcome in join_all(changes).await {
            outcome??;
        }

        let mut placed: Vec<_> = plans.into_iter().map(|(_, placed)| placed).collect();
        for handle in boards.into_values() {
            let kept = handle.ask(TableMessage::Survey).await.ok().and_then(|holdings| holdings.next);
            placed.extend(kept.filter(|setup| setup.heading.has_names()).map(|setup| Placed {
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

async fn plan(
    handle: TableHandle,
    setup: Setup,
    has_begun: bool,
) -> Result<(TableHandle, Placed), HallError> {
    let HeldGames { mut games, next, .. } = handle.ask(TableMessage::Survey).await?;
    let last = games.pop();
    let seating = match &last {
        _ if has_begun => Seating::Begun,
        // The game may have begun while the disk was being read, and may be older than the history goes.
        Some(game) if is_game_of(game, &setup.heading) => Seating::Begun,
        _ if next.as_ref() == Some(&setup) => Seating::Unchanged,
        Some(game) if game.result.is_none() => Seating::Waiting,
        _ => Seating::Seated,
    };
    let is_new = seating.is_new();
    let replaces = next.map(|next| next.heading).filter(|next| is_new && next.has_names());
    let follows = last
        .map(|game| game.heading)
        .filter(|last| is_new && !last.round.is_empty() && is_same_round(last, &setup.heading));
    Ok((handle, Placed { setup, seating, replaces, follows }))
}
