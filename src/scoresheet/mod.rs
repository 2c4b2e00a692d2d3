//! Writes a game as PGN, as plain text and as a PDF scoresheet, and a team match as a PDF.

mod canvas;
mod diagram;
mod fonts;
mod layout;
mod live;
mod match_sheet;
mod moves;
mod page;
mod pgn;
mod plain;

#[cfg(test)]
mod tests;

pub use fonts::Fonts;
pub use layout::{pdf, users_text};
pub use live::LiveGame;
pub use match_sheet::{match_pdf, match_text};
pub use pgn::{for_export, pgn};
pub use plain::text;
