//! Gives the boards their games. [`SeatingPlan`] decides what happens to each pairing of a round.

use std::collections::BTreeMap;

use futures_util::future::{join_all, try_join_all};

use super::Hall;

use crate::api::{Error, PairingView};
use crate::daemon::storage::StateDir;
use crate::daemon::tables::handle::{Change, Origin, TableHandle};
use crate::game::{GameName, NO_BOARD, Setup};
use crate::table::Command;
use crate::tournament::{
    BoardState, History, Ledger, Pairing, Placement, Rematch, RoundId, RoundSource, Seating, SeatingPlan,
    SectionKey, Selection, Summary,
};

impl Hall {
    pub(super) async fn seat(
        &self,
        origin: &Origin,
        pairings: &[Pairing],
        source: RoundSource,
        dry_run: bool,
    ) -> Result<Vec<PairingView>, Error> {
        let _lock = self.change_lock.lock().await;
        let (boards, ledger) = (self.board_states().await?, self.ledger().await?);
        let plan = SeatingPlan::new(pairings, &boards, &ledger, fastrand::u32(..960))?;
        let headings: Vec<_> = plan.setups().iter().map(|setup| setup.heading.clone()).collect();
        let history = self.look(move |mut catalog| {
            History::new(catalog.around(&headings), &catalog.listings, catalog.events)
        });
        let placements = plan.place(&history.await?)?;
        if !dry_run {
            self.keep_source(&placements[..pairings.len()], source, &ledger).await?;
            self.change_ledger(|ledger| update_ledger(ledger, pairings, &placements)).await?;
            self.give_to_boards(origin, &placements).await?;
        }
        Ok(placements.into_iter().map(PairingView::from).collect())
    }

    async fn board_states(&self) -> Result<BTreeMap<u32, BoardState>, Error> {
        let boards = self.tables.boards();
        let held = try_join_all(boards.values().map(TableHandle::held_games).collect::<Vec<_>>()).await?;
        let states = boards.iter().zip(held).map(|((&number, board), held)| {
            let defaults = board.snapshot.borrow().board.defaults.clone();
            (
                number,
                BoardState {
                    defaults,
                    is_in_play: held.games.iter().any(Summary::is_in_play),
                    next: held.next,
                },
            )
        });
        Ok(states.collect())
    }

    /// In a file that also has a postponed game, the round is the one that most of a section's games are in.
    async fn keep_source(
        &self,
        placements: &[Placement],
        source: RoundSource,
        ledger: &Ledger,
    ) -> Result<(), Error> {
        let mut rounds = BTreeMap::<RoundId, usize>::new();
        for Placement { setup: Setup { heading, .. }, .. } in placements {
            *rounds
                .entry(RoundId::new(heading, ledger.events.edition(&heading.event.key(), None)))
                .or_default() += 1;
        }
        let mut rounds = Vec::from_iter(rounds);
        rounds.sort_by(|(one, games), (other, others)| (&one.section, others).cmp(&(&other.section, games)));
        rounds.dedup_by(|(one, _), (other, _)| one.section == other.section);
        let has_news = placements.iter().any(|placement| placement.seating.is_new());
        let keep = move |dir: &StateDir| {
            for (round, _) in rounds {
                let mut own = source.clone();
                own.entrants.retain(|entrant| {
                    entrant.section.is_empty() || entrant.section.key() == round.section.section
                });
                let old = dir.load_source(&round).ok();
                // A plain file that changes nothing must not take away the file that the results go back into.
                let would_lose_the_file =
                    !has_news && own.file.is_none() && old.as_ref().is_some_and(|old| old.file.is_some());
                if old.as_ref() != Some(&own) && !would_lose_the_file {
                    dir.save_source(&round, &own)?;
                }
            }
            Ok(())
        };
        self.on_disk(keep).await
    }

    async fn give_to_boards(&self, origin: &Origin, placements: &[Placement]) -> Result<(), Error> {
        let mut changes = Vec::new();
        for Placement { setup, seating, .. } in
            placements.iter().filter(|placement| placement.setup.board != NO_BOARD)
        {
            let change = match seating {
                Seating::Seated | Seating::Waiting => Change::Command(Command::Pair(Box::new(setup.clone()))),
                Seating::Withdrawn => Change::Unseat(Box::new(setup.heading.clone())),
                _ => continue,
            };
            let board = self.board(setup.board)?;
            changes.push(async move { board.change(origin.clone(), change).await });
        }
        let outcomes = join_all(changes).await;
        for placement in placements {
            self.services.game_changed(&placement.setup.heading, None);
        }
        outcomes.into_iter().try_for_each(|outcome| Ok(outcome??))
    }

    pub(super) async fn rematch(
        &self,
        origin: Origin,
        name: &GameName,
        rematch: &Rematch,
    ) -> Result<PairingView, Error> {
        let _lock = self.change_lock.lock().await;
        let game = self.open(&self.id_of(name).await?).await?.0;
        let (actor, heading) = (self.checked(origin, &Summary::of(&game)).await?, game.heading());
        let round = Selection::of_round(SectionKey::of(heading), heading.round_name().round);
        let round = if heading.round.is_empty() {
            Vec::new()
        } else {
            self.look(move |mut catalog| catalog.select(&round)).await?
        };
        let setup = rematch
            .after(&Summary::of(&game), game.rules(), &round, fastrand::u32(..960))
            .map_err(Error::bad_argument)?;
        let is_replaced = |other: &Setup| Rematch::replaces(&setup.heading, &other.heading);
        // An earlier try may have been moved to another board since.
        for earlier in round
            .iter()
            .filter(|other| other.id().is_none() && other.board != setup.board && is_replaced(&other.setup))
        {
            self.withdraw(actor.clone(), &earlier.setup).await?;
        }
        let seating = if setup.board == NO_BOARD {
            self.change_ledger(|ledger| {
                ledger.boardless.retain(|other| !is_replaced(other));
                ledger.boardless.push(setup.clone());
            })
            .await?;
            Seating::NoBoard
        } else {
            let board = self.board(setup.board)?;
            let held = board.held_games().await?;
            if let Some(next) = held.next.filter(|next| next.heading.has_names() && !is_replaced(next)) {
                let (number, next) = (setup.board, next.heading.pairing_and_round());
                return Err(Error::wrong_phase(format!(
                    "board {number} already has {next}; first move or unseat that pairing"
                )));
            }
            board.change(actor.into(), Change::Command(Command::Pair(Box::new(setup.clone())))).await??;
            if held.games.iter().any(Summary::is_in_play) { Seating::Waiting } else { Seating::Seated }
        };
        self.services.game_changed(&setup.heading, None);
        Ok(Placement::new(setup, seating).into())
    }
}

fn update_ledger(ledger: &mut Ledger, pairings: &[Pairing], placements: &[Placement]) {
    let round = || placements.iter().zip(pairings);
    if round().any(|(placement, _)| placement.seating != Seating::Begun) {
        ledger.remember_rules(round().map(|(placement, pairing)| (&placement.setup, &pairing.options.rules)));
    }
    let stays = |old: &Setup| {
        placements.iter().any(|placement| placement.seating == Seating::Kept && placement.setup == *old)
    };
    ledger.boardless.retain(stays);
    let without_board = placements.iter().filter(|placement| placement.seating == Seating::NoBoard);
    ledger.boardless.extend(without_board.map(|placement| placement.setup.clone()));
}
