//! Rounds, pairings and results: what is known of games apart from their moves.

mod history;
mod seating;
mod selection;
mod summary;

pub use seating::{Pairing, Placement, Seating, SeatingError, SeatingPlan, no_such_boards};
pub use selection::{Selection, find_in_round};
pub use summary::Summary;
