//! What the hall does when it has several computers. With only one, each of these functions leaves things as they are.
//!
//! Anything is read from this computer's own games and its copies of the others'. A change is made by the computer
//! that owns the board or the game.

mod answers;
mod boards;
mod following;
mod routing;
mod take_over;
mod wiring;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use futures_util::future::join_all;
use tokio::time::timeout;

use super::Hall;
use crate::api::{BoardOutcome, ComputerList, ComputerName, ComputerState, Error};
use crate::cluster::HallCall;
use crate::daemon::cluster::{CallError, Cluster, Contact};
use crate::table::Refusal;
use crate::workflows::together::boards_in_words;

/// A request waits this long for the other computers' latest lines, and then reads the copies as they are.
const LONGEST_CATCH_UP: Duration = Duration::from_secs(3);

impl Hall {
    pub(super) fn cluster(&self) -> Option<&Cluster> {
        self.services.cluster.as_ref()
    }

    /// A board that this computer has is its own, even if another has one with that number.
    pub(super) fn other_owner_of_board(&self, number: u32) -> Option<ComputerName> {
        self.cluster().filter(|_| self.tables.board(number).is_none())?.other_owner_of_board(number)
    }

    pub(super) fn computers(&self) -> ComputerList {
        self.cluster().map(|cluster| cluster.computers(self.tables.views().numbers())).unwrap_or_default()
    }

    /// Has a sentence for each computer whose games may have gone further than their copies.
    pub(super) fn gaps_in_the_copies(&self) -> Vec<String> {
        let ComputerList { computers, .. } = self.computers();
        let unheard = computers
            .into_iter()
            .filter(|other| other.state == ComputerState::OutOfReach && !other.boards.is_empty());
        unheard
            .map(|other| {
                format!(
                    "the computer {} is out of reach, so the games on {} are as they last stood",
                    other.name,
                    boards_in_words(&other.boards)
                )
            })
            .collect()
    }

    /// Refuses a change that needs to know how every game stands, unless every computer with boards is in reach.
    pub(super) fn require_every_computer(&self) -> Result<(), Error> {
        match self.gaps_in_the_copies().first() {
            Some(gap) => {
                Err(Refusal::OutOfReach(format!("{gap}; bring it back, or take it over first")).into())
            }
            None => Ok(()),
        }
    }

    /// Returns those of the computers that answer.
    pub(super) async fn contact_each(
        &self,
        computers: impl IntoIterator<Item = &ComputerName>,
    ) -> BTreeMap<ComputerName, Contact> {
        let (mut hellos, computers) = (Vec::new(), BTreeSet::from_iter(computers));
        for &computer in &computers {
            hellos.extend(self.cluster().map(|cluster| cluster.contact(computer)));
        }
        let contacts = computers.into_iter().cloned().zip(join_all(hellos).await);
        contacts.filter_map(|(computer, contact)| Some((computer, contact.ok()?))).collect()
    }

    /// Returns the other computers that have these boards, or refuses if any of them does not answer.
    pub(super) async fn contact_all(
        &self,
        boards: impl IntoIterator<Item = u32>,
    ) -> Result<BTreeMap<ComputerName, Contact>, Error> {
        let mut by_owner = BTreeMap::<_, Vec<_>>::new();
        for board in boards {
            self.other_owner_of_board(board)
                .into_iter()
                .for_each(|owner| by_owner.entry(owner).or_default().push(board));
        }
        let contacts = self.contact_each(by_owner.keys()).await;
        match by_owner.iter().find(|(owner, _)| !contacts.contains_key(owner)) {
            Some((owner, boards)) => Err(out_of_reach(owner, &boards_in_words(boards))),
            None => Ok(contacts),
        }
    }

    /// Waits briefly until the copies have all that these computers have, or all that are in reach if none is named.
    async fn catch_up(&self, only: Option<&ComputerName>) {
        let Some(cluster) = self.cluster() else {
            return;
        };
        let computers: Vec<_> = cluster
            .peers
            .borrow()
            .keys()
            .filter(|&name| only.is_none_or(|only| only == name))
            .cloned()
            .collect();
        let with = async |computer: &ComputerName| {
            let sequence: Option<u64> =
                cluster.contact(computer).await.ok()?.call(HallCall::CatchUp).await.ok()?;
            cluster.read_log_up_to(sequence?).await;
            Some(())
        };
        let mut all = Vec::new();
        for computer in &computers {
            all.push(with(computer));
        }
        timeout(LONGEST_CATCH_UP, join_all(all)).await.ok();
    }
}

fn out_of_reach(computer: &ComputerName, has: &str) -> Error {
    Refusal::OutOfReach(format!(
        "the computer {computer}, which has {has}, is out of reach, so nothing was done; check it and the network, or give the command there"
    )).into()
}

pub(super) fn why_not(computer: &ComputerName, error: &CallError) -> Error {
    match error {
        CallError::OutOfReach => {
            Refusal::OutOfReach(format!("the computer {computer} is out of reach")).into()
        }
        CallError::NoAnswer => Error::Failed(format!(
            "the computer {computer} did not answer; it may have obeyed, but if not it never will, so look before you repeat the command"
        )),
        CallError::TooLarge => {
            Error::bad_argument("the request is larger than the broker's max_payload; raise that")
        }
    }
}

pub(super) fn failed_for_all(boards: impl IntoIterator<Item = u32>, error: &Error) -> Vec<BoardOutcome> {
    boards.into_iter().map(|board| BoardOutcome { board, result: Err(error.clone()) }).collect()
}
