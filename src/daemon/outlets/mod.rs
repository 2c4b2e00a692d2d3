//! What leaves the daemon because of a game: sheets, print jobs, mail, speech and the broadcast.

pub mod broadcast;
pub mod mail;
pub mod printer;
pub mod sheets;
pub mod speech;
mod withdrawal;
