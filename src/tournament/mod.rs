//! Rounds, pairings and results: what is known of games apart from their moves.

mod summary;

pub use summary::{GameName, Selection, Summary};
