//! Answers the calls of the other computers.

use std::time::Duration;

use tokio::sync::mpsc;
use tokio::time::timeout;

use super::why_not;
use crate::api::{Actor, ComputerName, Error, Notice};
use crate::cluster::HallCall;
use crate::daemon::cluster::{Cluster, Contact, Incoming};
use crate::daemon::hall::Hall;
use crate::daemon::tables::handle::{Change, Origin, TableMessage};
use crate::game::EquipmentFault;
use crate::table::Refusal;
use crate::time::Moment;

const LONGEST_FOR_THE_LOG: Duration = Duration::from_secs(3);

impl Hall {
    pub async fn answer_calls(
        self,
        cluster: Cluster,
        mut calls: mpsc::UnboundedReceiver<Incoming<HallCall>>,
    ) {
        while let Some(call) = calls.recv().await {
            tokio::spawn(self.clone().answer(cluster.clone(), call));
        }
    }

    /// A request is never passed on a second time, so two computers that disagree on an owner cannot pass it around.
    async fn answer(self, cluster: Cluster, Incoming { call, expires, responder }: Incoming<HallCall>) {
        let origin = |actor: Actor| Origin { expires: Some(expires), ..actor.into() };
        match call {
            HallCall::Request(request) => responder.answer(&self.handle_here(request, Some(expires)).await),
            HallCall::Seat(actor, changes) => {
                responder.answer(&self.change_own_pairings(&origin(actor), changes).await);
            }
            HallCall::Together { actor, boards, command, at } => {
                responder.answer(&self.obey_at(at.min(expires), &origin(actor), &boards, &command).await);
            }
            HallCall::CatchUp => responder.answer(&self.share_all(&cluster).await),
            HallCall::Behind { game, from, folder } => {
                self.call_the_arbiter_to(
                    &game.clone(),
                    EquipmentFault::TakenOverBehind { game, from: from.to_string(), folder },
                )
                .await;
                responder.answer(&());
            }
            HallCall::Adopt { actor, game, board, sequence } => {
                responder.answer(&self.adopt(&cluster, actor, &game, board, (sequence, expires)).await);
            }
        }
    }

    /// If the game's board is not here, the incident goes to the hall's first.
    async fn call_the_arbiter_to(&self, game: &str, fault: EquipmentFault) {
        let found = async { self.find(&game.parse().ok()?).await.ok() }.await;
        let board = found.map(|game| game.board).filter(|&board| self.tables.board(board).is_some());
        match (board.or(self.all_boards.numbers().first().copied()), self.cluster()) {
            (Some(board), Some(cluster)) if self.tables.board(board).is_none() => {
                cluster.remote_notices.send((board, Notice::Fault(fault))).ok();
            }
            (Some(board), _) => self.tables.send(board, TableMessage::Notice(Notice::Fault(fault))),
            (None, _) => tracing::error!("{fault}"),
        }
    }

    /// Gives a game that its table has released to a board of another computer.
    pub(in crate::daemon::hall) async fn hand_over(
        &self,
        actor: &Actor,
        id: &str,
        board: u32,
        owner: &ComputerName,
        contact: &Contact,
    ) -> Result<(), Error> {
        let cluster = self.cluster().ok_or_else(log_is_behind)?;
        let sequence =
            timeout(LONGEST_FOR_THE_LOG, cluster.flush()).await.ok().flatten().ok_or_else(log_is_behind)?;
        let outcome = contact
            .call(HallCall::Adopt { actor: actor.clone(), game: id.to_owned(), board, sequence })
            .await;
        // If it has failed, the log says whether this computer still has the game.
        self.catch_up(Some(owner)).await;
        outcome.unwrap_or_else(|error| Err(why_not(owner, &error)))
    }

    async fn adopt(
        &self,
        cluster: &Cluster,
        actor: Actor,
        id: &str,
        board: u32,
        (sequence, expires): (u64, Moment),
    ) -> Result<(), Error> {
        timeout(expires - self.services.timeline.now(), cluster.read_log_up_to(sequence))
            .await
            .map_err(|_| log_is_behind())?;
        let (table, from) =
            (self.board(board)?, cluster.other_owner_of_game(id).ok_or(Refusal::GameChanged)?);
        if self.held_board(board).await?.in_play.is_some() {
            return Err(Error::wrong_phase(format!("a game has just begun on board {board}")));
        }
        cluster.claim_game(id, &from).await.map_err(Error::Failed)?;
        cluster.keep_claims().await;
        let game = self.open_for_writing(id).await?.0;
        Ok(table.change(actor.into(), Change::Adopt(Box::new(game))).await??)
    }
}

fn log_is_behind() -> Error {
    Refusal::OutOfReach(
        "the game could not be copied in time, so it stays where it is, paused; try again".to_owned(),
    )
    .into()
}
