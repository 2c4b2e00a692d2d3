//! The D-Bus front end, and the client that the subcommands use to reach it.
//!
//! The service turns each call into a request of the API, and the client does the reverse.

mod arguments;
mod backlog;
mod board;
mod changes;
mod client;
mod commands;
mod error;
mod hall;
mod objects;
mod properties;
mod records;
mod requester;
mod service;
mod signals;

use std::time::Duration;

pub use client::Client;
pub use properties::BoardProperties;
pub use service::Service;
pub use signals::signal;
use zbus::Connection;
use zbus::connection::Builder;

use crate::config::Bus;

pub const NAME: &str = "org.boardkeeper.Daemon1";
const ROOT: &str = "/org/boardkeeper";
const BOARD: &str = "org.boardkeeper.Board1";
const HALL: &str = "org.boardkeeper.Hall1";
const PLAYER: &str = "org.boardkeeper.Player1";
const ARBITER: &str = "org.boardkeeper.Arbiter1";
/// Without this limit, a socket that accepts a connection and then says nothing would hang the program.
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

async fn in_time(connecting: impl Future<Output = zbus::Result<Connection>>) -> zbus::Result<Connection> {
    tokio::time::timeout(CONNECT_TIMEOUT, connecting)
        .await
        .unwrap_or_else(|_| Err(zbus::Error::Failure("it does not answer".to_owned())))
}
