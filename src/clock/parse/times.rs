//! Reads the lengths of time in a typed control.

use super::doubts::Reading;
use super::short::scaled;
use super::{Fault, HOUR, MINUTE};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Time {
    /// A number without a unit. It means minutes in a period, and seconds in an increment or a delay.
    Bare(String),
    /// A time whose unit is known. `unit` is the length in seconds of the largest unit that was written.
    Exact { seconds: u64, unit: u64 },
}

impl Time {
    pub fn new(number: &str, unit: Option<u64>, reading: Reading) -> Result<Self, Fault> {
        let exact = |seconds, unit| Ok(Self::Exact { seconds, unit });
        // In `1:30`, and sometimes in `1.30`, the second part counts sixtieths of the first part's unit.
        let in_sixtieths =
            |large, small, unit| Ok::<_, Fault>(scaled(large, unit)? + scaled(small, unit / 60)?);
        match (&number.split(':').collect::<Vec<_>>()[..], unit) {
            ([hours, minutes, seconds], None | Some(HOUR)) => {
                exact(in_sixtieths(hours, minutes, HOUR)? + scaled(seconds, 1)?, HOUR)
            }
            ([large, small], None) => {
                let could_be_hours = scaled(large, 1)? <= 3;
                let unit = if could_be_hours && reading == Reading::First { HOUR } else { MINUTE };
                exact(in_sixtieths(large, small, unit)?, unit)
            }
            ([large, small], Some(unit @ (HOUR | MINUTE))) => exact(in_sixtieths(large, small, unit)?, unit),
            ([_], _) => match (number.split_once('.'), unit) {
                (Some((whole @ ("1" | "2"), small)), None | Some(HOUR))
                    if reading == Reading::First && ["10", "15", "20", "30", "40", "45"].contains(&small) =>
                {
                    exact(in_sixtieths(whole, small, HOUR)?, HOUR)
                }
                (Some(("1", "50")), Some(HOUR)) if reading == Reading::First => exact(110 * MINUTE, HOUR),
                (_, Some(unit)) => exact(scaled(number, unit)?, unit),
                (_, None) => Ok(Self::Bare(number.to_owned())),
            },
            _ => Err(Fault::Form),
        }
    }

    pub fn seconds(&self, bare_unit: u64) -> Result<u64, Fault> {
        match self {
            Self::Bare(number) => scaled(number, bare_unit),
            Self::Exact { seconds, .. } => Ok(*seconds),
        }
    }

    pub fn unit(&self) -> Option<u64> {
        if let Self::Exact { unit, .. } = self { Some(*unit) } else { None }
    }
}
