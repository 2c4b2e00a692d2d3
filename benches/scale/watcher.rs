//! A D-Bus client that records when the signal for each move arrives.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use futures_util::StreamExt;
use tokio::runtime::Handle;
use zbus::{Connection, Message, MessageStream};

use crate::rig::{Hall, NAME, eventually, sleep};

#[derive(Default)]
struct Received {
    /// Maps a board and a ply to the time of its signal and the move in UCI notation. If the daemon revises
    /// a move, the later signal replaces the earlier one.
    moves: HashMap<(u32, usize), (Instant, String)>,
    incidents: Vec<String>,
}

pub struct Watcher {
    received: Arc<Mutex<Received>>,
    connection: Connection,
    runtime: Handle,
}

impl Watcher {
    /// Starts listening on a new thread, which ends when the bus closes.
    pub fn start(hall: &Hall) -> Self {
        let (runtime, received) = (crate::runtime(), Arc::<Mutex<Received>>::default());
        let (connection, signals) = runtime.block_on(async {
            let connection = zbus::connection::Builder::address(&*hall.bus.address).build().await.unwrap();
            let signals = MessageStream::from(&connection);
            for member in ["Moved", "Incident"] {
                let (bus, rule) = ("org.freedesktop.DBus", format!("type='signal',member='{member}'"));
                connection
                    .call_method(Some(bus), "/org/freedesktop/DBus", Some(bus), "AddMatch", &rule)
                    .await
                    .unwrap();
            }
            (connection, signals)
        });
        let watcher = Self { received: received.clone(), connection, runtime: runtime.handle().clone() };
        let note = signals.for_each(move |signal| {
            if let Ok(signal) = signal {
                received.lock().unwrap().note(Instant::now(), &signal);
            }
            std::future::ready(())
        });
        std::thread::spawn(move || runtime.block_on(note));
        watcher
    }

    pub fn await_move(&self, board: u32, ply: usize, uci: &str) -> Instant {
        let received = || self.received.lock().unwrap().moves.get(&(board, ply)).cloned();
        eventually(received, |received| received.as_ref().is_some_and(|(_, received)| received == uci))
            .unwrap()
            .0
    }

    /// Waits for the last moves to settle and reach the disk. The untimed moves are played so fast that the
    /// daemon may doubt some, so those incidents are discarded.
    pub fn await_quiet(&self) {
        sleep(4000);
        self.received.lock().unwrap().incidents.retain(|text| !text.contains("ask the players"));
    }

    pub fn incidents(&self) -> Vec<String> {
        self.received.lock().unwrap().incidents.clone()
    }

    /// Resigns for White on all these boards at once, without waiting for the replies.
    pub fn resign(&self, boards: RangeInclusive<u32>) {
        for board in boards {
            let (connection, path) = (self.connection.clone(), format!("/org/boardkeeper/boards/{board}"));
            self.runtime.spawn(async move {
                connection
                    .call_method(Some(NAME), path, Some("org.boardkeeper.Player1"), "Resign", &"white")
                    .await
                    .unwrap();
            });
        }
    }
}

impl Received {
    fn note(&mut self, now: Instant, signal: &Message) {
        let header = signal.header();
        let board = header.path().and_then(|path| path.rsplit('/').next()?.parse().ok());
        match (board, header.member().map(zbus::names::MemberName::as_str)) {
            (Some(board), Some("Moved")) => {
                let (ply, _, uci, ..): (u32, String, String, i64, i64) = signal.body().deserialize().unwrap();
                self.moves.insert((board, ply as usize), (now, uci));
            }
            (_, Some("Incident")) => {
                self.incidents.push(signal.body().deserialize::<(String, String)>().unwrap().1);
            }
            _ => {}
        }
    }
}
