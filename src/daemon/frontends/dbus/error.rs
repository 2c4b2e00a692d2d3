//! The errors that go over the bus, and their conversion to and from those of the API.

use zbus::DBusError;

use crate::api;
use crate::table::Refusal;

#[derive(Debug, DBusError)]
#[zbus(prefix = "org.boardkeeper.Error")]
pub enum Error {
    WrongPhase(String),
    BoardDiffers(String),
    BadArgument(String),
    NeedsArbiter(String),
    OutOfReach(String),
    Failed(String),
}

impl From<api::Error> for Error {
    fn from(error: api::Error) -> Self {
        let reason = error.to_string();
        match error {
            api::Error::Refused(Refusal::WrongPhase(_) | Refusal::GameChanged | Refusal::StaleView) => {
                Self::WrongPhase(reason)
            }
            api::Error::Refused(Refusal::BoardDiffers(_)) => Self::BoardDiffers(reason),
            api::Error::Refused(Refusal::BadArgument(_)) => Self::BadArgument(reason),
            api::Error::Refused(Refusal::NeedsArbiter(_)) => Self::NeedsArbiter(reason),
            api::Error::Refused(Refusal::OutOfReach(_)) => Self::OutOfReach(reason),
            api::Error::Failed(_) => Self::Failed(reason),
        }
    }
}

/// A board that did not obey a command to the whole hall: its number, the error's name, and the reason.
pub type Refused = (u32, String, String);

pub fn to_refused(board: u32, error: api::Error) -> Refused {
    let error = Error::from(error);
    (board, error.name().to_string(), error.description().unwrap_or_default().to_owned())
}

pub fn from_refused((board, name, reason): Refused) -> api::BoardOutcome {
    let error = match name.strip_prefix("org.boardkeeper.Error.") {
        Some("WrongPhase") => Refusal::WrongPhase(reason).into(),
        Some("BoardDiffers") => Refusal::BoardDiffers(reason).into(),
        Some("BadArgument") => Refusal::BadArgument(reason).into(),
        Some("NeedsArbiter") => Refusal::NeedsArbiter(reason).into(),
        Some("OutOfReach") => Refusal::OutOfReach(reason).into(),
        _ => api::Error::Failed(reason),
    };
    api::BoardOutcome { board, result: Err(error) }
}
