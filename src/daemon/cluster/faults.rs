//! Collects what is wrong between the computers, and tells the arbiter.

use std::collections::BTreeMap;
use std::time::Duration;

use super::{Cluster, Membership};
use crate::api::{ComputerList, ComputerState, ComputerView, Notice, Notices, TableViews};
use crate::game::EquipmentFault;
use crate::game::equipment::{ClusterFault, Subject};

/// A message that cannot be read is reported for this long after the last of its kind.
const REMEMBERED: Duration = Duration::from_secs(30);
const MOST_NOTED: usize = 10;
const LOOK: Duration = Duration::from_millis(500);

impl Cluster {
    pub(super) fn note_fault(&self, fault: ClusterFault) {
        let now = self.timeline.now();
        self.noted_faults.send_modify(|noted| {
            noted.retain(|(at, other)| *other != fault && now - *at < REMEMBERED);
            if noted.len() < MOST_NOTED {
                noted.push((now, fault));
            }
        });
    }

    /// Closes the incidents that this computer's own outlets have raised on another's board.
    pub fn dismiss(&self, board: u32) {
        for subject in
            [Subject::Broadcast, Subject::Lichess, Subject::Sheets, Subject::PrintQueue, Subject::StoredGames]
        {
            self.remote_notices.send((board, Notice::Faults(subject, Vec::new()))).ok();
        }
    }

    /// Returns each fault, with its board if it is about one. Computers that are out of reach are left out.
    fn faults(&self) -> Vec<(Option<u32>, ClusterFault)> {
        let mut faults = Vec::new();
        if let Membership::Out(fault) = &*self.membership.borrow() {
            faults.push((None, fault.clone()));
        }
        faults
            .extend(self.directory.borrow().clashes().into_iter().map(|(board, fault)| (Some(board), fault)));
        let (noted, now) = (self.noted_faults.borrow(), self.timeline.now());
        let recent = noted.iter().filter(|(at, _)| now - *at < REMEMBERED);
        faults.extend(recent.map(|(_, fault)| (None, fault.clone())));
        faults
    }

    /// Says in a sentence each what is wrong with the board numbers.
    pub fn clashes_with(&self, own_boards: &[u32]) -> Vec<String> {
        let directory = self.directory.borrow();
        let clash = |&board: &u32| {
            let (owner, _) = directory.board(board).filter(|(owner, _)| *owner != self.name())?;
            Some(
                ClusterFault::BoardTaken { board, owner: owner.to_string(), other: self.name().to_string() }
                    .to_string(),
            )
        };
        own_boards.iter().filter_map(clash).collect()
    }

    pub fn computers(&self, own_boards: Vec<u32>) -> ComputerList {
        let mut faults: Vec<_> = self.faults().iter().map(|(_, fault)| fault.to_string()).collect();
        let directory = self.directory.borrow();
        let stands_in_for = |computer| {
            let own = directory.boards().filter(|&(_, owner, _)| owner == computer);
            let mut names: Vec<_> =
                own.filter_map(|(.., record)| record.taken_from.last()).map(ToString::to_string).collect();
            names.sort();
            names.dedup();
            names
        };
        let this = ComputerView {
            name: self.name().to_string(),
            state: ComputerState::This,
            boards: own_boards,
            stands_in_for: stands_in_for(self.name()),
        };
        let mut computers = vec![this];
        for (name, record) in directory.computers.iter().filter(|(name, _)| *name != self.name()) {
            let state = match record.taken_over_by {
                _ if self.is_in_reach(name) => ComputerState::InReach,
                Some(_) => ComputerState::TakenOver,
                None => ComputerState::OutOfReach,
            };
            let boards = directory.boards_of(name);
            if state == ComputerState::OutOfReach && !boards.is_empty() {
                faults.push(ClusterFault::OutOfReach { computer: name.to_string() }.to_string());
            }
            computers.push(ComputerView {
                name: name.to_string(),
                state,
                boards,
                stands_in_for: stands_in_for(name),
            });
        }
        ComputerList { computers, faults }
    }
}

/// Logs each new fault, and keeps an incident open for it. One that is about no board goes to the hall's first.
pub async fn report(cluster: Cluster, boards: TableViews, notices: Notices) {
    let mut reported: Vec<(Option<u32>, ClusterFault)> = Vec::new();
    let mut incidents = BTreeMap::<u32, Vec<EquipmentFault>>::new();
    loop {
        tokio::time::sleep(LOOK).await;
        let faults = cluster.faults();
        for (_, fault) in faults.iter().filter(|fault| !reported.contains(fault)) {
            tracing::error!("{fault}");
        }
        let mut standing: BTreeMap<_, Vec<_>> = incidents.keys().map(|&board| (board, Vec::new())).collect();
        // Without the broker, the other computers' boards show as out of reach, and this one's need no arbiter.
        for (board, fault) in faults.iter().filter(|(_, fault)| !matches!(fault, ClusterFault::Broker { .. }))
        {
            if let Some(board) = board.or_else(|| boards.numbers().first().copied()) {
                standing.entry(board).or_default().push(EquipmentFault::Cluster(fault.clone()));
            }
        }
        for (&board, faults) in
            standing.iter().filter(|&(board, faults)| incidents.get(board) != Some(faults))
        {
            notices.send(board, Notice::Faults(Subject::Cluster, faults.clone()));
        }
        (reported, incidents) = (faults, standing);
    }
}
