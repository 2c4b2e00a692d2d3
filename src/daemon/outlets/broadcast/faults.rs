//! Keeps the incidents of one part of the broadcast in step with its faults.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::api::{Notice, Notices, TableViews};
use crate::broadcast::ShownGame;
use crate::daemon::outlets::Context;
use crate::game::equipment::{EquipmentFault, Subject};

pub struct Faults {
    subject: Subject,
    notices: Notices,
    boards: TableViews,
    reported: BTreeMap<u32, Vec<EquipmentFault>>,
}

impl Faults {
    pub fn new(subject: Subject, context: &Context) -> Self {
        Self {
            subject,
            notices: context.notices.clone(),
            boards: context.boards.clone(),
            reported: BTreeMap::new(),
        }
    }

    /// An incident needs a board. It goes to the first one that any of these games is on, or else to the hall's first.
    pub fn board_for<'a>(&self, games: impl IntoIterator<Item = &'a Arc<ShownGame>>) -> u32 {
        let own = games
            .into_iter()
            .map(|game| game.summary.board)
            .find(|&board| self.boards.board(board).is_some());
        own.or_else(|| self.boards.numbers().first().copied()).unwrap_or_default()
    }

    /// Only the boards whose faults have changed are told, so that a dismissed incident stays dismissed.
    pub fn report(&mut self, faults: impl IntoIterator<Item = (u32, EquipmentFault)>) {
        let mut standing: BTreeMap<_, Vec<_>> =
            self.reported.keys().map(|&board| (board, Vec::new())).collect();
        for (board, fault) in faults {
            standing.entry(board).or_default().push(fault);
        }
        for (&board, faults) in
            standing.iter().filter(|&(board, faults)| self.reported.get(board) != Some(faults))
        {
            self.notices.send(board, Notice::Faults(self.subject.clone(), faults.clone()));
        }
        self.reported = standing;
    }
}
