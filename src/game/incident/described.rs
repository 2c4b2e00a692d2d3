//! An incident as one computer tells another of it: in words, and with all that a page needs to show it.

use serde::{Deserialize, Serialize};
use shakmaty::{Bitboard, Color};

use super::{Cure, Incident, IncidentKind, LinesInWords, Problem, Severity};
use crate::game::carried_as;
use crate::text::{as_text, one_line};
use crate::time::Moment;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Described {
    /// This is on the other computer's clock. It only tells one incident from the next.
    at: Moment,
    pub(super) kind: IncidentKind,
    pub(super) severity: Severity,
    pub(super) text: String,
    #[serde(with = "carried_as::squares")]
    pub(super) squares: Bitboard,
    #[serde(with = "as_text::optional")]
    pub(super) color: Option<Color>,
    pub(super) cures: Vec<Cure>,
    pub(super) is_quiet: bool,
    pub(super) lines: Option<LinesInWords>,
}

impl From<Incident> for Described {
    fn from(Incident { at, problem }: Incident) -> Self {
        Self {
            at,
            kind: problem.kind(),
            severity: problem.severity(),
            text: problem.to_string(),
            squares: problem.squares(),
            color: problem.color(),
            cures: problem.cures().to_vec(),
            is_quiet: problem.is_quiet(),
            lines: problem.lines_in_words().cloned(),
        }
    }
}

impl From<Described> for Incident {
    fn from(described: Described) -> Self {
        let described = Described { text: one_line(&described.text), ..described };
        Self { at: described.at, problem: Problem::Described(Box::new(described)) }
    }
}
