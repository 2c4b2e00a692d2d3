//! Rounds, pairings and results: what is known of games apart from their moves.

mod selection;
mod summary;

pub use selection::{GameName, Selection};
pub use summary::Summary;
