//! What CUPS says about one job, and what that means for the arbiter.

use ipp::attribute::{IppAttribute, IppAttributeGroup};
use ipp::value::IppValue;

use super::cups::{number, text};
use crate::game::equipment::{JobObstacle, PrinterFault};
use crate::journal::Job;
use crate::text::one_line;

/// A printer's reasons that begin like this keep a job waiting, whatever severity they are given.
const PRINTER_FAULTS: [&str; 6] =
    ["connecting-to-device", "offline", "timed-out", "media-empty", "media-jam", "media-needed"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JobState {
    Pending,
    Held,
    Processing,
    Stopped,
    /// The job was cancelled or aborted.
    Dropped,
    Printed,
}

impl JobState {
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Dropped | Self::Printed)
    }

    /// The numbers are those of RFC 8011, 5.3.7.
    pub fn of(group: &IppAttributeGroup) -> Option<Self> {
        Some(match number(group, "job-state")? {
            4 => Self::Held,
            5 => Self::Processing,
            6 => Self::Stopped,
            7 | 8 => Self::Dropped,
            9 => Self::Printed,
            _ => Self::Pending,
        })
    }
}

pub struct JobStatus {
    pub job: Job,
    pub state: JobState,
    hold_until: String,
    /// Whether `hold_until` is written in the way that only this daemon writes it.
    hold_is_marked: bool,
    /// Whether CUPS has ever tried to print the job.
    was_tried: bool,
    job_reasons: Vec<String>,
    printer_reasons: Vec<String>,
    printer_message: String,
}

impl JobStatus {
    pub const ATTRIBUTES: [&str; 8] = [
        "job-id",
        "job-uuid",
        "job-state",
        "job-state-reasons",
        "job-hold-until",
        "time-at-processing",
        "job-printer-state-reasons",
        "job-printer-state-message",
    ];

    pub fn read(group: &IppAttributeGroup) -> Option<Self> {
        let hold = group.get("job-hold-until").map(IppAttribute::value);
        Some(Self {
            job: Job { id: number(group, "job-id")?, uuid: text(group, "job-uuid").unwrap_or_default() },
            state: JobState::of(group)?,
            hold_until: text(group, "job-hold-until").unwrap_or_default(),
            hold_is_marked: matches!(hold, Some(IppValue::NameWithoutLanguage(_))),
            was_tried: number(group, "time-at-processing").is_some_and(|time| time > 0),
            job_reasons: reasons(group, "job-state-reasons"),
            printer_reasons: reasons(group, "job-printer-state-reasons"),
            printer_message: text(group, "job-printer-state-message").unwrap_or_default(),
        })
    }

    /// Whether the job still has the hold that it was submitted with.
    ///
    /// CUPS also holds a job to try it again later or to ask for a password, and an operator can hold
    /// one. Releasing such a hold would use up the job's few tries within seconds.
    pub fn has_our_hold(&self, is_known_unreleased: bool) -> bool {
        self.state == JobState::Held
            && self.hold_until == "indefinite"
            && !self.was_tried
            && (self.hold_is_marked || is_known_unreleased)
    }

    /// Says why the job is not printing, unless it is printing or waiting for its turn.
    pub fn obstacle(&self) -> Option<PrinterFault> {
        let is_fault = |reason: &String| {
            reason.ends_with("-error") || PRINTER_FAULTS.iter().any(|fault| reason.starts_with(fault))
        };
        let is_retried = self.job_reasons.iter().any(|reason| reason == "resources-are-not-ready");
        let obstacle = match self.state {
            JobState::Held if self.hold_until == "auth-info-required" => JobObstacle::NeedsLogin,
            JobState::Held if is_retried => JobObstacle::RetriedLater,
            JobState::Held => JobObstacle::Held,
            JobState::Stopped => JobObstacle::Stopped,
            JobState::Processing if self.printer_reasons.iter().any(is_fault) => JobObstacle::PrinterNotReady,
            _ => return None,
        };
        Some(PrinterFault::Job { id: self.job.id, obstacle, reason: self.reasons() })
    }

    /// Returns CUPS's keywords for the state of the job and its printer, followed by the printer's own words.
    pub fn reasons(&self) -> String {
        let keywords = [&self.job_reasons[..], &self.printer_reasons].concat().join(", ");
        match (keywords.as_str(), self.printer_message.as_str()) {
            ("", "") => "no reason is given".to_owned(),
            (only, "") | ("", only) => only.to_owned(),
            (keywords, message) => format!("{keywords}: {message}"),
        }
    }
}

fn reasons(group: &IppAttributeGroup, name: &str) -> Vec<String> {
    let values = group.get(name).map(IppAttribute::value).into_iter().flatten();
    values.map(|value| one_line(&value.to_string())).filter(|reason| reason != "none").collect()
}
