//! Puts incidents into words. Each sentence says what happened and what to do, and follows "Board 4: ".

mod equipment;

use std::fmt;

use super::Problem;

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Recorded { text, .. } => f.write_str(text),
            Self::Equipment(fault) => fault.fmt(f),
        }
    }
}
