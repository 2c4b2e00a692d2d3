//! Events, sections, rounds, pairings and matches: what is known of games apart from their moves.

mod clashes;
mod events;
mod history;
mod ledger;
mod listing;
mod matches;
mod naming;
mod rematch;
mod seating;
mod selection;
mod source;
mod summary;

pub use clashes::{clashes, kept_details};
pub use events::Events;
pub use history::History;
pub use ledger::{GivenName, Ledger};
pub use listing::{Listing, RoundId, SectionKey};
pub use matches::{HalfPoints, Match, MatchScore};
pub use naming::find_in_round;
pub use rematch::Rematch;
pub use seating::{BoardState, Pairing, Placement, Seating, SeatingError, SeatingPlan, no_such_boards};
pub use selection::Selection;
pub use source::{Bye, Entrant, FileFormat, PairingsFile, RoundSource};
pub use summary::Summary;
