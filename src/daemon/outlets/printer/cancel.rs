//! Takes back the copies of a result that was withdrawn, including those that wait in CUPS.

use std::collections::BTreeMap;

use super::{Pass, QueuedCopy, Sheet, Spooler};
use crate::api::{Notice, PrintState};
use crate::daemon::storage::Recovery;
use crate::game::equipment::{EquipmentFault, PrinterFault};
use crate::game::{Game, Recipient, Score};
use crate::journal::{Job, Owed};
use crate::table::Remembered;

/// A copy that must not print, and that CUPS may have.
pub struct Unwanted {
    pub(super) sheet: Sheet,
    /// If the job is not known, it is looked for by its name.
    job: Option<Job>,
}

impl Unwanted {
    /// Lists the copies of withdrawn results that the last daemon may not have cancelled before it stopped.
    pub fn after_restart(recovery: &Recovery) -> Vec<Self> {
        let mut games = BTreeMap::new();
        for Remembered { previous, latest, .. } in recovery.boards.values().map(|board| &board.remembered) {
            games.extend(previous.iter().chain(latest).map(|game| (game.id(), (game, None))));
        }
        games.extend(recovery.owed.iter().map(|(game, owed)| (game.id(), (game, Some(owed)))));
        games.into_values().flat_map(|(game, owed)| Self::of_game(game, owed)).collect()
    }

    fn of_game(game: &Game, owed: Option<&Owed>) -> Vec<Self> {
        let is_replaced = |score| {
            owed.is_some_and(|owed| !owed.copies.is_empty())
                || matches!(score, Score::Forfeit(_) | Score::Unfinished)
        };
        let first_wanted = match game.ending() {
            None => game.editions() + 1,
            Some(ending) if is_replaced(ending.score) => game.editions(),
            Some(_) => return Vec::new(),
        };
        let copies =
            (1..first_wanted).flat_map(|edition| Recipient::ALL.map(|recipient| (edition, recipient)));
        let unwanted = |(edition, recipient)| Self {
            sheet: Sheet { board: game.board(), game: game.id().to_owned(), edition, recipient },
            job: None,
        };
        copies.map(unwanted).collect()
    }
}

impl Spooler {
    pub(super) fn drop_withdrawn(&mut self) {
        self.drop_copies(|copy| copy.withdrawal.has_happened());
    }

    /// Drops the unwanted copies. Their boards stop showing that they print, and their jobs are listed for
    /// cancelling.
    pub(super) fn drop_copies(&mut self, is_unwanted: impl Fn(&QueuedCopy) -> bool) {
        while let Some(QueuedCopy { sheet, job, .. }) =
            self.copies.iter().position(&is_unwanted).and_then(|index| self.copies.remove(index))
        {
            if let Some((game, (board, _))) = self.told.remove_entry(&sheet.game) {
                self.notices.send(board, Notice::Sheets { game, state: PrintState::NoSheets });
            }
            if job.is_some() {
                self.unwanted.push(Unwanted { sheet, job });
            }
        }
    }

    /// Fails only if CUPS cannot be reached, and then keeps the jobs that are left for the next try.
    pub(super) async fn cancel_unwanted(&mut self, pass: &mut Pass) -> Result<(), PrinterFault> {
        // The last job goes first. Otherwise each cancellation would let the next job start.
        while let Some(unwanted) = self.unwanted.last() {
            match self.cancel(unwanted, pass).await {
                Ok(()) => {}
                Err(error) if error.is_unreachable() => return Err(error),
                Err(error) => {
                    let Sheet { board, game, recipient, .. } = &unwanted.sheet;
                    let fault = EquipmentFault::OutdatedCopy {
                        game: game.clone(),
                        copy: *recipient,
                        cause: Box::new(error),
                    };
                    self.notices.send(*board, Notice::Fault(fault));
                }
            }
            self.unwanted.pop();
        }
        Ok(())
    }

    async fn cancel(&self, Unwanted { sheet, job }: &Unwanted, pass: &mut Pass) -> Result<(), PrinterFault> {
        let job = match job {
            Some(job) => Some(job.clone()),
            None => self.find(sheet, pass).await?,
        };
        let Some(job) = job else {
            return Ok(());
        };
        // CUPS can give a job's id out again, so this makes sure that the id is still that of our job.
        let is_waiting = async || {
            Ok::<_, PrinterFault>(
                self.cups.status(&job).await?.is_some_and(|status| !status.state.has_ended()),
            )
        };
        if is_waiting().await? {
            match self.cups.cancel(&job).await {
                Ok(()) => {
                    tracing::info!(board = sheet.board, "print job {} is outdated, and is cancelled", job.id);
                }
                // CUPS refuses to cancel a job that has ended meanwhile, which is no fault.
                Err(error) if is_waiting().await? => return Err(error),
                Err(_) => {}
            }
        }
        Ok(())
    }
}
