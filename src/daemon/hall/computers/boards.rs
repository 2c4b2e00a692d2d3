//! Looks at a board, or changes its pairing, in the same way whichever computer has it.

use std::collections::BTreeMap;

use futures_util::future::{join_all, try_join_all};

use super::{failed_for_all, why_not};
use crate::api::{Actor, BoardInfo, BoardOutcome, ComputerName, Error};
use crate::cluster::{HallCall, HeldBoard, PairingChange, SharedSetup, Wiring};
use crate::daemon::cluster::{CallError, Contact};
use crate::daemon::hall::Hall;
use crate::daemon::storage::summarise;
use crate::daemon::tables::handle::{Change, HeldGames, Origin, TableHandle};
use crate::game::Setup;
use crate::table::Command;
use crate::tournament::{Summary, no_such_boards};

/// This many pairings stay well below the broker's usual limit of one megabyte.
const PAIRINGS_IN_A_CALL: usize = 100;

impl Hall {
    pub(in crate::daemon::hall) async fn own_boards(&self) -> Result<BTreeMap<u32, HeldBoard>, Error> {
        let boards = self.tables.boards();
        let held = try_join_all(boards.values().map(look_at).collect::<Vec<_>>()).await?;
        Ok(boards.into_keys().zip(held).collect())
    }

    /// Returns the other computers' boards as the log has them.
    pub(in crate::daemon::hall) fn remote_boards(&self) -> BTreeMap<u32, HeldBoard> {
        let Some(cluster) = self.cluster() else {
            return BTreeMap::new();
        };
        let (own, directory) = (self.tables.boards(), cluster.directory.borrow());
        let remote = directory
            .boards()
            .filter(|&(number, owner, _)| owner != cluster.name() && !own.contains_key(&number));
        remote.map(|(number, _, record)| (number, record.held.clone())).collect()
    }

    pub(in crate::daemon::hall) async fn held_board(&self, number: u32) -> Result<HeldBoard, Error> {
        if let Some(own) = self.tables.board(number) {
            return look_at(&own).await;
        }
        let cluster = self.cluster().filter(|cluster| cluster.other_owner_of_board(number).is_some());
        let remote =
            cluster.and_then(|cluster| Some(cluster.directory.borrow().board(number)?.1.held.clone()));
        remote.ok_or_else(|| Error::bad_argument(no_such_boards(&[number])))
    }

    /// For another computer's board, this is only good for reading. Its own table decides what a command means.
    pub(in crate::daemon::hall) async fn held_games(&self, number: u32) -> Result<HeldGames, Error> {
        if let Some(own) = self.tables.board(number) {
            return Ok(own.held_games().await?);
        }
        let HeldBoard { games, in_play, next, .. } = self.held_board(number).await?;
        let games = self
            .on_disk(move |dir| Ok(games.iter().filter_map(|id| summarise(dir, id).ok()?).collect()))
            .await?;
        let number_means_next = Ok(next.is_some() && in_play.is_none());
        Ok(HeldGames {
            games,
            next: next.map(|next| next.0),
            next_waits: in_play.is_some(),
            number_means_next,
        })
    }

    pub(in crate::daemon::hall) async fn change_pairing(
        &self,
        actor: &Actor,
        board: u32,
        change: PairingChange,
    ) -> Result<(), Error> {
        let contacts = self.contact_all([board]).await?;
        self.change_pairings(actor, vec![(board, change)], &contacts)
            .await
            .into_iter()
            .try_for_each(|outcome| outcome.result)
    }

    /// `contacts` has the other computers whose boards are among the `changes`.
    pub(in crate::daemon::hall) async fn change_pairings(
        &self,
        actor: &Actor,
        changes: Vec<(u32, PairingChange)>,
        contacts: &BTreeMap<ComputerName, Contact>,
    ) -> Vec<BoardOutcome> {
        let mut by_owner = BTreeMap::<_, Vec<_>>::new();
        for (board, change) in changes {
            by_owner.entry(self.other_owner_of_board(board)).or_default().push((board, change));
        }
        let send = async |owner: &Option<ComputerName>, changes: &[(u32, PairingChange)]| {
            let Some(owner) = owner else {
                return self.change_own_pairings(&actor.clone().into(), changes.to_vec()).await;
            };
            let outcomes = match contacts.get(owner) {
                Some(contact) => contact.call(HallCall::Seat(actor.clone(), changes.to_vec())).await,
                None => Err(CallError::OutOfReach),
            };
            outcomes.unwrap_or_else(|error| {
                failed_for_all(changes.iter().map(|&(board, _)| board), &why_not(owner, &error))
            })
        };
        let mut sent = Vec::new();
        for (owner, changes) in &by_owner {
            for some in changes.chunks(PAIRINGS_IN_A_CALL) {
                sent.push(send(owner, some));
            }
        }
        join_all(sent).await.concat()
    }

    pub(super) async fn change_own_pairings(
        &self,
        origin: &Origin,
        changes: Vec<(u32, PairingChange)>,
    ) -> Vec<BoardOutcome> {
        let send = async |board: u32, change: PairingChange| {
            let change = match change {
                PairingChange::Seat(setup) => {
                    Change::Command(Command::Pair(Box::new(Setup { board, ..setup.0 })))
                }
                PairingChange::Withdraw(heading) => Change::Unseat(heading),
            };
            let result = async { Ok(self.board(board)?.change(origin.clone(), change).await??) };
            BoardOutcome { board, result: result.await }
        };
        let mut sent = Vec::new();
        for (board, change) in changes {
            sent.push(send(board, change));
        }
        join_all(sent).await
    }
}

async fn look_at(table: &TableHandle) -> Result<HeldBoard, Error> {
    let HeldGames { games, next, .. } = table.held_games().await?;
    let info = table.snapshot.borrow().board.clone();
    let BoardInfo { defaults, device, protocol, address, serial, .. } = &*info;
    let wiring = Wiring {
        device: device.clone(),
        protocol: *protocol,
        address: *address,
        serial: serial.filter(|_| address.is_none()),
    };
    Ok(HeldBoard {
        defaults: SharedSetup(Setup::clone(defaults)),
        wiring: (device.is_some() || serial.is_some()).then_some(wiring),
        games: games.iter().filter_map(|game| game.id().map(str::to_owned)).collect(),
        in_play: games.into_iter().find(Summary::is_in_play).map(|game| game.heading),
        next: next.map(SharedSetup),
    })
}
