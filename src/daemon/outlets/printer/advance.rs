//! The steps that take one copy through CUPS: submit it held, release it, and learn how it ended.

use std::collections::BTreeSet;

use tokio::time::timeout;

use super::job::JobState;
use super::{JobProgress, Outcome, Pass, QueuedCopy, Sheet, Spooler};
use crate::daemon::storage::LONGEST_SYNC;
use crate::game::equipment::PrinterFault;
use crate::journal::{Job, Stage};

/// CUPS keeps a hundred events, so they are read well before that many jobs can have ended.
const RELEASES_PER_READING: usize = 30;

impl Spooler {
    /// Takes a copy, which is out of `self.copies` meanwhile, as far as it can go now.
    pub(super) async fn advance(
        &mut self,
        copy: &mut QueuedCopy,
        pass: &mut Pass,
    ) -> Result<Outcome, PrinterFault> {
        if copy.handover == JobProgress::Printed {
            return Ok(Outcome::Printed);
        }
        let job = match &copy.job {
            Some(job) => job.clone(),
            None => self.submit(copy, pass).await?,
        };
        copy.obstacle = None;
        let Some(status) = self.cups.status(&job).await? else {
            return Ok(if self.note_printed_jobs().await?.contains(&copy.sheet.job_name()) {
                Outcome::Printed
            } else if copy.handover == JobProgress::Submitted {
                copy.job = None;
                Outcome::Waiting
            } else {
                Outcome::Lost(None)
            });
        };
        match status.state {
            JobState::Printed => return Ok(Outcome::Printed),
            JobState::Dropped => return Ok(Outcome::Lost(Some(status.reasons()))),
            _ if status.has_our_hold(copy.handover != JobProgress::Unknown) => {
                // The first reading also makes sure of the subscription, before this job can end.
                if pass.releases.is_multiple_of(RELEASES_PER_READING) {
                    self.note_printed_jobs().await?;
                }
                if copy.withdrawal.has_happened() {
                    return Ok(Outcome::Waiting);
                }
                pass.releases += 1;
                copy.handover = JobProgress::Unknown;
                self.cups.release(&job).await?;
                self.record(copy, Stage::Released);
            }
            _ => copy.obstacle = status.obstacle(),
        }
        Ok(Outcome::Waiting)
    }

    /// Marks the copies whose jobs CUPS has lately printed, and returns the names of those jobs.
    async fn note_printed_jobs(&mut self) -> Result<BTreeSet<String>, PrinterFault> {
        let printed = match self.cups.printed_lately().await {
            // A server that allows no subscription can still print.
            Err(PrinterFault::Refused(why)) => {
                tracing::debug!("CUPS does not tell which jobs have ended: {why}");
                BTreeSet::new()
            }
            printed => printed?,
        };
        for copy in self.copies.iter_mut().filter(|copy| copy.job.is_some()) {
            if printed.contains(&copy.sheet.job_name()) {
                copy.handover = JobProgress::Printed;
            }
        }
        Ok(printed)
    }

    pub(super) async fn find(&self, sheet: &Sheet, pass: &mut Pass) -> Result<Option<Job>, PrinterFault> {
        let listing = match &mut pass.listing {
            Some(listing) => listing,
            none => none.insert(self.cups.list().await?),
        };
        self.cups.find(&sheet.job_name(), listing).await
    }

    async fn submit(&self, copy: &mut QueuedCopy, pass: &mut Pass) -> Result<Job, PrinterFault> {
        let job = if let Some(job) = self.find(&copy.sheet, pass).await? {
            copy.handover = JobProgress::Found;
            job
        } else {
            let settings = self.settings.borrow().clone();
            let (queue, paper) = (self.cups.queue_name(&settings.queue).await?, settings.style.paper);
            let job = self.cups.submit_held(&queue, &copy.sheet.job_name(), paper, &copy.pdf).await?;
            copy.handover = JobProgress::Submitted;
            job
        };
        // With a failing disk, the job's name still finds it after a restart.
        timeout(LONGEST_SYNC, self.record_durably(copy, Stage::Held(job.clone()))).await.ok();
        Ok(copy.job.insert(job).clone())
    }

    async fn record_durably(&self, copy: &QueuedCopy, stage: Stage) {
        if let Some(receipt) = copy.match_receipt.clone() {
            tokio::task::spawn_blocking(move || receipt.note(stage)).await.ok();
        } else {
            self.record(copy, stage);
            self.storage.sync_game(copy.sheet.game.clone()).await;
        }
    }
}
