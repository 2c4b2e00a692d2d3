//! A board's serial number.

use std::fmt;
use std::str::FromStr;

use super::Address;
use crate::text::quoted;

const MOST_DIGITS: usize = 10;
/// A board sends this many digits, so shorter numbers are shown with leading zeros.
const USUAL_DIGITS: usize = 5;

/// Leading zeros make no difference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Serial(u64);

/// A board's address on a bus is its serial number, as far as that fits.
impl From<Address> for Serial {
    fn from(address: Address) -> Self {
        Self(address.0.into())
    }
}

impl FromStr for Serial {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let digits = text.trim_matches([' ', '\0']);
        digits.parse().ok().filter(|_| digits.len() <= MOST_DIGITS).map(Self).ok_or_else(|| {
            format!(
                "{} is not a serial number; write the digits that `boardkeeper identify` finds",
                quoted(text)
            )
        })
    }
}

impl fmt::Display for Serial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:0USUAL_DIGITS$}", self.0)
    }
}
