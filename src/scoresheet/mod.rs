//! A game as PGN, as text and as PDF.

mod canvas;
mod diagram;
mod fonts;
mod layout;
mod live;
mod moves;
mod pgn;
mod plain;

#[cfg(test)]
mod tests;

pub use fonts::Fonts;
pub use layout::{pdf, users_text};
pub use live::{live_path, live_pgn};
pub use pgn::{for_export, pgn};
pub use plain::text;
use serde::{Deserialize, Serialize};
use shakmaty::Color;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style {
    pub paper: Paper,
    pub clock_times: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Paper {
    #[default]
    A4,
    Letter,
}

impl Paper {
    pub fn name(self) -> &'static str {
        match self {
            Self::A4 => "A4",
            Self::Letter => "Letter",
        }
    }

    /// Width and height in points.
    fn size(self) -> (f32, f32) {
        match self {
            Self::A4 => (595.28, 841.89),
            Self::Letter => (612.0, 792.0),
        }
    }
}

/// Whose copy a sheet is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Recipient {
    White,
    Black,
    Organizer,
}

impl Recipient {
    pub const ALL: [Self; 3] = [Self::White, Self::Black, Self::Organizer];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::White => "white",
            Self::Black => "black",
            Self::Organizer => "organizer",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::White => "White's copy",
            Self::Black => "Black's copy",
            Self::Organizer => "Organizer's copy",
        }
    }

    pub fn color(self) -> Option<Color> {
        match self {
            Self::White => Some(Color::White),
            Self::Black => Some(Color::Black),
            Self::Organizer => None,
        }
    }

    pub fn file_name(self) -> String {
        format!("{}.pdf", self.as_str())
    }
}
