//! Gives the boards their games. [`SeatingPlan`] decides what happens to each pairing of a round.

use std::collections::BTreeMap;

use super::Hall;
use crate::api::{BoardOutcome, Error, PairingView};
use crate::cluster::{HeldBoard, PairingChange, SharedSetup};
use crate::table::Refusal;
use crate::workflows::together::boards_in_words;

use crate::daemon::storage::StateDir;
use crate::daemon::tables::handle::Origin;
use crate::game::{GameName, NO_BOARD, Setup};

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
        let mut placements = plan.place(&history.await?)?;
        let changes = changes_for(&placements);
        let contacts = self.contact_all(changes.iter().map(|&(board, _)| board)).await?;
        if !dry_run {
            let kept = self.change_ledger(|ledger| update_ledger(ledger, pairings, &placements)).await;
            if let Err(error) = kept {
                // Without the broker, a computer can still seat its own boards. Only later rounds miss the rules.
                let mut wanted = ledger.clone();
                update_ledger(&mut wanted, pairings, &placements);
                let (Error::Refused(Refusal::OutOfReach(_)), true, Some(first)) =
                    (&error, wanted.boardless == ledger.boardless, placements.first_mut())
                else {
                    return Err(error);
                };
                first.warnings.push("the other computers could not be told this section's rules; give them again with its next round".to_owned());
            }
            self.keep_source(&placements[..pairings.len()], source, &ledger).await?;
            let outcomes = self.change_pairings(&origin.actor, changes, &contacts).await;
            for placement in &placements {
                self.services.game_changed(&placement.setup.heading, None);
            }
            report_failures(outcomes)?;
        }
        Ok(placements.into_iter().map(PairingView::from).collect())
    }

    async fn board_states(&self) -> Result<BTreeMap<u32, BoardState>, Error> {
        let boards = self.remote_boards().into_iter().chain(self.own_boards().await?);
        let state = |(number, HeldBoard { defaults, in_play, next, .. })| {
            (
                number,
                BoardState {
                    defaults: defaults.0,
                    is_in_play: in_play.is_some(),
                    next: next.map(|next| next.0),
                },
            )
        };
        Ok(boards.map(state).collect())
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
        self.on_disk(keep).await?;
        self.cluster().inspect(|cluster| cluster.sources_changed.notify_one());
        Ok(())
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
            let held = self.held_board(setup.board).await?;
            if let Some(SharedSetup(next)) =
                held.next.filter(|next| next.0.heading.has_names() && !is_replaced(&next.0))
            {
                let (number, next) = (setup.board, next.heading.pairing_and_round());
                return Err(Error::wrong_phase(format!(
                    "board {number} already has {next}; first move or unseat that pairing"
                )));
            }
            self.change_pairing(&actor, setup.board, PairingChange::seat(setup.clone())).await?;
            if held.in_play.is_some() { Seating::Waiting } else { Seating::Seated }
        };
        self.services.game_changed(&setup.heading, None);
        Ok(Placement::new(setup, seating).into())
    }
}

fn changes_for(placements: &[Placement]) -> Vec<(u32, PairingChange)> {
    let change = |Placement { setup, seating, .. }: &Placement| match seating {
        _ if setup.board == NO_BOARD => None,
        Seating::Seated | Seating::Waiting => Some((setup.board, PairingChange::seat(setup.clone()))),
        Seating::Withdrawn => Some((setup.board, PairingChange::Withdraw(Box::new(setup.heading.clone())))),
        _ => None,
    };
    placements.iter().filter_map(change).collect()
}

/// If any board has not taken its pairing, the error says exactly which have.
fn report_failures(outcomes: Vec<BoardOutcome>) -> Result<(), Error> {
    let (mut seated, mut failures) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for BoardOutcome { board, result } in outcomes {
        match result {
            Ok(()) => seated.push(board),
            Err(error) => failures
                .entry((matches!(error, Error::Failed(_)), error.to_string()))
                .or_default()
                .push(board),
        }
    }
    if failures.is_empty() {
        return Ok(());
    }
    let seated = if seated.is_empty() { "none".to_owned() } else { boards_in_words(&seated) };
    let failures = failures.iter().map(|((is_unknown, reason), boards)| {
        format!(
            " {}: {} ({reason}).",
            if *is_unknown { "Perhaps not seated" } else { "Not seated" },
            boards_in_words(boards)
        )
    });
    Err(Error::Failed(format!(
        "the round is not complete. Seated: {seated}.{} Give the file again to seat the rest",
        failures.collect::<String>()
    )))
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
