//! Puts right the usual mix-ups: a wrong name, the wrong colours, the wrong board, and a game too many.

use tokio::sync::oneshot;

use super::Hall;
use super::archive::lacks;
use crate::api::{Actor, EditedGame, Error};
use crate::cluster::PairingChange;
use crate::daemon::tables::handle::{Change, NoAnswer, Origin};
use crate::game::{EditOptions, GameName, Heading, NO_BOARD, Setup};
use crate::table::{Command, Seen, changes};
use crate::tournament::{Summary, clashes, kept_details};

impl Hall {
    pub(super) async fn edit(
        &self,
        origin: Origin,
        name: &GameName,
        options: &EditOptions,
    ) -> Result<EditedGame, Error> {
        let _lock = self.change_lock.lock().await;
        let game = self.find(name).await?;
        let heading = options.over(&game.heading);
        let mut warnings = kept_details(&game.heading, &heading, &options.heading);
        let (own, new) = (game.clone(), heading.clone());
        let others = self.look(move |mut catalog| catalog.around([&new])).await?;
        let others =
            || others.iter().filter(|other| (other.id(), &other.heading) != (own.id(), &own.heading));
        // Only what the edit brings about is worth a warning, and a finished game keeps no player from another.
        let before = clashes(&game.heading, game.board, others());
        let is_in_the_way = |other: &&Summary| game.result.is_none() || other.heading.table == heading.table;
        warnings.extend(
            clashes(&heading, game.board, others().filter(is_in_the_way))
                .into_iter()
                .filter(|clash| !before.contains(clash)),
        );
        Ok(EditedGame { warnings, ..self.replace_heading(origin, game, heading).await? })
    }

    pub(super) async fn swap_colours(&self, origin: Origin, name: &GameName) -> Result<EditedGame, Error> {
        let _lock = self.change_lock.lock().await;
        let game = self.find(name).await?;
        let heading = game.heading.with_colours_swapped();
        self.replace_heading(origin, game, heading).await
    }

    async fn replace_heading(
        &self,
        origin: Origin,
        game: Summary,
        heading: Heading,
    ) -> Result<EditedGame, Error> {
        let (actor, changes) = (self.checked(origin, &game).await?, changes(&game.heading, &heading));
        if changes.is_empty() {
            let game = heading.pairing_and_round();
            return Err(Error::bad_argument(format!(
                "{game} already has those details, so nothing was changed"
            )));
        }
        let new = Box::new(heading.clone());
        if let Some(id) = game.id() {
            // An edit cancels the sheets that still wait for the printer, so new ones must be printed.
            let print = self.open(id).await?.1.owed.copies.values().any(Option::is_none);
            self.amend(actor, id, Command::Edit { heading: new, print }).await?;
            self.list_anew(id).await?;
        } else if game.board == NO_BOARD {
            self.change_ledger(|ledger| {
                if let Some(pairing) = ledger.boardless.iter_mut().find(|other| **other == game.setup) {
                    pairing.heading = *new;
                }
            })
            .await?;
        } else {
            self.board(game.board)?.change(actor.into(), Change::EditPairing(new)).await??;
        }
        self.services.game_changed(&game.heading, game.began_at);
        Ok(EditedGame { game: self.view(Summary { heading, ..game }).await, changes, warnings: Vec::new() })
    }

    /// Here a board's number can only mean its pairing.
    pub(super) async fn unseat(&self, origin: Origin, name: &GameName) -> Result<Summary, Error> {
        let _lock = self.change_lock.lock().await;
        let pairing = match *name {
            GameName::Board(number) => self.board(number)?.held_games().await?.next.map(Summary::of_pairing),
            _ => Some(self.find(name).await?).filter(|game| game.id().is_none()),
        };
        let pairing = pairing.ok_or_else(|| {
            Error::wrong_phase(format!(
                "{name} names no pairing that is still to begin; a game that has begun is taken out with void"
            ))
        })?;
        self.withdraw(self.checked(origin, &pairing).await?, &pairing.setup).await?;
        Ok(pairing)
    }

    pub(super) async fn withdraw(&self, actor: Actor, pairing: &Setup) -> Result<(), Error> {
        if pairing.board == NO_BOARD {
            return self
                .change_ledger(|ledger| ledger.boardless.retain(|other| other != pairing))
                .await
                .map(drop);
        }
        self.change_pairing(
            &actor,
            pairing.board,
            PairingChange::Withdraw(Box::new(pairing.heading.clone())),
        )
        .await?;
        self.services.game_changed(&pairing.heading, None);
        Ok(())
    }

    /// A pairing that has not begun has no files to keep, so it is simply withdrawn.
    pub(super) async fn void(
        &self,
        origin: Origin,
        name: &GameName,
        is_void: bool,
    ) -> Result<Summary, Error> {
        let _lock = self.change_lock.lock().await;
        let game = self.find(name).await?;
        let Some(id) = game.id() else {
            if !is_void {
                return Err(Error::wrong_phase("that game has not begun; name the void game by its id"));
            }
            self.withdraw(self.checked(origin, &game).await?, &game.setup).await?;
            return Ok(game);
        };
        let corrected = self.correct(origin, &game, Command::Void(is_void)).await?;
        self.list_anew(id).await?;
        Ok(corrected)
    }

    /// Here a board's number means the game in progress or, if there is none, the pairing.
    pub(super) async fn move_game(&self, origin: Origin, name: &GameName, to: u32) -> Result<Summary, Error> {
        let _lock = self.change_lock.lock().await;
        let game = match *name {
            GameName::Board(number) => {
                let mut held = self.board(number)?.held_games().await?;
                let game = held.games.pop_if(|game| game.is_in_play()).or(held.next.map(Summary::of_pairing));
                game.ok_or_else(|| lacks(number, "no game in progress and no pairing"))?
            }
            _ => self.find(name).await?,
        };
        let actor = self.checked(origin, &game).await?;
        self.check_move(&game, to).await?;
        if let Some(id) = game.id() {
            self.carry(actor, id, game.board, to).await?;
        } else {
            // The pairing is seated before it is withdrawn, so that a crash in between cannot lose it.
            let moved = Setup { board: to, ..game.setup.clone() };
            self.change_pairing(&actor, to, PairingChange::seat(moved.clone())).await?;
            if let Err(refusal) = self.withdraw(actor.clone(), &game.setup).await {
                self.withdraw(actor, &moved).await?;
                return Err(refusal);
            }
        }
        Ok(Summary { board: to, ..game })
    }

    async fn check_move(&self, game: &Summary, to: u32) -> Result<(), Error> {
        let target = self.held_board(to).await?;
        let in_play = target.in_play.as_ref().filter(|_| game.id().is_some());
        let obstacle =
            in_play.or(target.next.as_ref().map(|next| &next.0.heading).filter(|next| next.has_names()));
        let refusal = match obstacle {
            _ if game.result.is_some() => {
                "that game is over; to change the number on its sheets, use edit --set-board".to_owned()
            }
            _ if game.board == to => format!("that game is already on board {to}"),
            Some(other) => format!(
                "board {to} has {}; choose a free board, or first move or unseat that game",
                other.pairing_and_round()
            ),
            None if game.id().is_some() && self.snapshot(to)?.view.medium != game.setup.rules.medium => {
                format!(
                    "only one of boards {} and {to} senses the pieces; choose a board of the same kind",
                    game.board
                )
            }
            None => return Ok(()),
        };
        Err(Error::wrong_phase(refusal))
    }

    async fn carry(&self, actor: Actor, id: &str, from: u32, to: u32) -> Result<(), Error> {
        let contacts = self.contact_all([to]).await?;
        let (source, (taker, released)) = (self.board(from)?, oneshot::channel());
        source
            .change(Origin { seen: Seen::game(id), ..actor.clone().into() }, Change::Release(taker))
            .await??;
        let game = Box::new(released.await.map_err(|_| NoAnswer)?);
        let outcome = match contacts.first_key_value() {
            Some((owner, contact)) => self.hand_over(&actor, id, to, owner, contact).await,
            None => {
                async {
                    Ok(self.board(to)?.change(actor.clone().into(), Change::Adopt(game.clone())).await??)
                }
                .await
            }
        };
        if outcome.is_err() && self.cluster().is_none_or(|cluster| cluster.other_owner_of_game(id).is_none())
        {
            source.change(actor.into(), Change::Adopt(game)).await??;
        }
        outcome
    }
}
