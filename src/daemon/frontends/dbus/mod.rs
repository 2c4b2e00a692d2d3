//! D-Bus, both the daemon's side and its clients'. Nothing outside this folder speaks zbus.

mod backlog;
mod board;
mod client;
mod commands;
mod hall;
mod hall_client;
mod logind;
mod objects;
mod properties;
mod service;
mod signals;

use std::time::Duration;

pub use client::Client;
pub use hall_client::{Record, Together};
pub use logind::{InhibitError, keep_awake_during_games, try_inhibitor};
pub use properties::Status;
pub use service::Service;
pub use signals::signal;
use zbus::connection::Builder;

use crate::config::Bus;

pub const NAME: &str = "org.boardkeeper.Daemon1";
const ROOT: &str = "/org/boardkeeper";
const BOARD: &str = "org.boardkeeper.Board1";
const HALL: &str = "org.boardkeeper.Hall1";
const PLAYER: &str = "org.boardkeeper.Player1";
const ARBITER: &str = "org.boardkeeper.Arbiter1";
/// A socket that accepts and then says nothing must not hang us.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

fn path_of(board: u32) -> String {
    format!("{ROOT}/boards/{board}")
}

fn builder(bus: &Bus) -> Option<Builder<'static>> {
    match bus {
        Bus::System => Some(Builder::system()),
        Bus::Session => Some(Builder::session()),
        Bus::Address(address) => Some(Builder::address(address.as_str())),
        Bus::None => None,
    }
}

async fn connect(builder: Builder<'static>) -> zbus::Result<zbus::Connection> {
    tokio::time::timeout(CONNECT_TIMEOUT, builder.build())
        .await
        .unwrap_or_else(|_| Err(zbus::Error::Failure("it does not answer".to_owned())))
}
