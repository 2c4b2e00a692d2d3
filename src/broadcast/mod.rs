//! Works out what the public may see: every pairing at once, and all else as it stood one delay ago.
//!
//! The folder, the push to Lichess and the spectators' page are all made from one [`Broadcast`], and are given
//! nothing else about the games. So none of them can be early.

mod lineup;
mod rounds;
mod shown;

#[cfg(test)]
mod tests;

pub use lineup::Lineup;
pub use rounds::{Broadcast, FiledGame, ShownRound, folder_of};
pub use shown::{Release, ShownGame};
