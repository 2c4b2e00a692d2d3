//! Gives the boards a round's pairings. [`SeatingPlan`] decides what happens to each.

use futures_util::future::{join_all, try_join_all};

use super::Hall;
use crate::api::{Error, PairingView};
use crate::daemon::tables::handle::{Change, Origin, TableHandle};
use crate::table::Command;
use crate::tournament::{Pairing, Placement, SeatingPlan};

impl Hall {
    pub(super) async fn seat(
        &self,
        origin: &Origin,
        pairings: &[Pairing],
        dry_run: bool,
    ) -> Result<Vec<PairingView>, Error> {
        let _lock = self.change_lock.lock().await;
        let mut boards = self.tables.boards();
        let defaults = boards
            .iter()
            .map(|(&number, board)| (number, board.snapshot.borrow().board.defaults.clone()))
            .collect();
        let (games, now) = (self.all_games().await?.0, self.services.timeline.now());
        let plan = SeatingPlan::new(pairings, &defaults, games, fastrand::u32(..960), now)?;

        // The plan has checked that every pairing names a different board of this hall.
        let paired: Vec<_> = pairings.iter().filter_map(|pairing| boards.remove(&pairing.board)).collect();
        let held = try_join_all(paired.iter().map(TableHandle::held_games).collect::<Vec<_>>()).await?;
        let mut placements = plan.place(held.into_iter().map(|mut held| (held.games.pop(), held.next)))?;

        let mut changes = Vec::new();
        for (board, Placement { setup, seating, .. }) in paired.iter().zip(&placements) {
            if seating.is_new() && !dry_run {
                changes.push(
                    board.change(origin.clone(), Change::Command(Command::Pair(Box::new(setup.clone())))),
                );
            }
        }
        for outcome in join_all(changes).await {
            outcome??;
        }

        for unpaired in boards.into_values() {
            let next = unpaired.held_games().await.ok().and_then(|held| held.next);
            placements.extend(next.filter(|setup| setup.heading.has_names()).map(Placement::kept));
        }
        placements.sort_by_key(|placement| placement.setup.heading.table);
        Ok(placements.into_iter().map(PairingView::from).collect())
    }
}
