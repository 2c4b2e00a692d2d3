//! The choices about scoresheets that the configuration, the journal and the renderer all refer to.

use serde::{Deserialize, Serialize};
use shakmaty::Color;
use strum::{EnumString, IntoStaticStr, VariantNames};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style {
    pub paper: Paper,
    /// Whether each move is shown with the time that was left on the clock.
    pub clock_times: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "lowercase")]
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

    /// Returns the width and the height in points.
    pub fn size(self) -> (f32, f32) {
        match self {
            Self::A4 => (595.28, 841.89),
            Self::Letter => (612.0, 792.0),
        }
    }
}

/// The person whom one copy of a scoresheet is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[derive(EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Recipient {
    White,
    Black,
    Organizer,
}

impl Recipient {
    /// The copies of a game, in the order in which they are printed.
    pub const ALL: [Self; 3] = [Self::White, Self::Black, Self::Organizer];

    pub fn as_str(self) -> &'static str {
        self.into()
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
