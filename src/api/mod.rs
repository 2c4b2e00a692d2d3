//! Every request, reply and error, and the views that readers get.
//!
//! A front end parses its input into a [`Request`], gives it to a [`HallHandle`], and presents the
//! [`Reply`] or the [`Error`]. These are all serde types, so they can also cross a network.

mod actor;
mod computers;
mod games;
mod handler;
mod lichess;
mod notice;
mod reply;
mod request;
mod setup;
mod sign_in;
mod status;
mod view;

pub use actor::Actor;
pub use computers::{ComputerList, ComputerName, ComputerState, ComputerView};
pub use games::{GameRecord, GameState, GameView, PairingView, RoundView};
pub use handler::{HallHandle, Handler};
pub use lichess::{LichessId, LichessRound, LichessRounds, PushView};
pub use notice::*;
pub use reply::{BoardOutcome, EditedGame, Error, GameList, Reply};
pub use request::{BoardSet, Command, Request, Target};
pub use setup::*;
pub use sign_in::{Member, SignInLink};
pub use status::{BoardStatus, IncidentView, PlayerStatus};
pub use view::*;
