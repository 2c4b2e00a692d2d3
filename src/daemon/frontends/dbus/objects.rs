//! Adds and removes the boards' objects on the bus as a reload adds and removes boards.

use std::collections::BTreeMap;
use std::sync::Arc;

use tokio::sync::{Mutex, watch};
use zbus::ObjectServer;

use super::board::Board;
use super::commands::{Arbiter, Player};
use super::path_of;
use super::requester::Requester;
use crate::api::{HallHandle, Snapshot, TableViews, Target};
use crate::daemon::timeline::Timeline;

type SnapshotReceiver = watch::Receiver<Arc<Snapshot>>;
type Boards = BTreeMap<u32, SnapshotReceiver>;

#[derive(Clone)]
pub struct Objects {
    tables: TableViews,
    hall: HallHandle,
    timeline: Timeline,
    served: Arc<Mutex<Boards>>,
}

impl Objects {
    /// No board is on the bus until the first [`Self::update`].
    pub fn new(tables: TableViews, hall: HallHandle, timeline: Timeline) -> Self {
        Self { tables, hall, timeline, served: Arc::default() }
    }

    /// Errors are ignored here. They can only mean that the connection has failed, and the service then
    /// makes a new one with all the objects.
    pub async fn update(&self, server: &ObjectServer) {
        let mut served = self.served.lock().await;
        let boards = boards_of(&self.tables);
        let has = |boards: &Boards, number, snapshot: &SnapshotReceiver| {
            boards.get(&number).is_some_and(|other| other.same_channel(snapshot))
        };
        for (&number, snapshot) in served.iter() {
            if !has(&boards, number, snapshot) {
                server.remove::<Arbiter, _>(path_of(number)).await.ok();
                server.remove::<Player, _>(path_of(number)).await.ok();
                server.remove::<Board, _>(path_of(number)).await.ok();
            }
        }
        for (&number, snapshot) in &boards {
            if !has(&served, number, snapshot) {
                let (board, player, arbiter) = self.interfaces(number, snapshot.clone());
                server.at(path_of(number), arbiter).await.ok();
                server.at(path_of(number), player).await.ok();
                server.at(path_of(number), board).await.ok();
            }
        }
        *served = boards;
    }

    fn interfaces(&self, number: u32, snapshot: SnapshotReceiver) -> (Board, Player, Arbiter) {
        let requester = Requester { hall: self.hall.clone(), target: Target::Board(number) };
        let board = Board { number, snapshot, timeline: self.timeline, requester: requester.clone() };
        (board, Player(requester.clone()), Arbiter(requester))
    }
}

fn boards_of(tables: &TableViews) -> Boards {
    tables.numbers().into_iter().filter_map(|number| Some((number, tables.board(number)?))).collect()
}
