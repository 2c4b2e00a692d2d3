//! A player's rating.

use std::fmt;
use std::str::FromStr;

use crate::text::as_text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rating {
    pub points: u16,
    pub provisional: Option<Provisional>,
}

/// US Chess marks a rating that rests on few games. The number is how many.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provisional {
    /// It is written as in `850P` or `850P12`.
    Letter(Option<u8>),
    /// It is written as in `850/12`.
    Slash(u8),
}

as_text::impl_serde!(Rating);

impl FromStr for Rating {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (points, provisional) = match (text.split_once('/'), text.split_once(['P', 'p'])) {
            (Some((points, games)), _) => (points, Some(Provisional::Slash(games.trim().parse()?))),
            (_, Some((points, ""))) => (points, Some(Provisional::Letter(None))),
            (_, Some((points, games))) => (points, Some(Provisional::Letter(Some(games.parse()?)))),
            _ => (text, None),
        };
        Ok(Self { points: points.trim().parse()?, provisional })
    }
}

impl fmt::Display for Rating {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let points = self.points;
        match self.provisional {
            None => write!(f, "{points}"),
            Some(Provisional::Letter(None)) => write!(f, "{points}P"),
            Some(Provisional::Letter(Some(games))) => write!(f, "{points}P{games}"),
            Some(Provisional::Slash(games)) => write!(f, "{points}/{games}"),
        }
    }
}
