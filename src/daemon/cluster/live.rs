//! The live connection: it shows this computer's boards to the others, hears theirs, and passes their calls on.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use async_nats::{Client, Message, Subject};
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, sleep, sleep_until};

use super::broker::{self, CALLS, Connection, LIVE};
use super::calls::{Incoming, Responder};
use super::remote_boards::RemoteBoards;
use super::{Cluster, Membership, RETRY};
use crate::api::{Notice, Snapshot, TableViews, Update};
use crate::cluster::{
    Answer, BoardNews, Call, CallMessage, Envelope, HallCall, Live, LiveMessage, OutletCall,
};
use crate::game::equipment::{BrokerFault, ClusterFault};
use crate::table::Event;

const HEARTBEAT: Duration = Duration::from_secs(1);
/// A lifted piece or a settled move waits this long, so that it can share a message with other news.
const GATHER: Duration = Duration::from_millis(100);
/// Even with long games, this many boards stay well below the broker's usual limit of one megabyte.
const BOARDS_IN_A_MESSAGE: usize = 20;

pub struct LiveChannels {
    pub updates: mpsc::UnboundedReceiver<Update>,
    pub notices: mpsc::UnboundedReceiver<(u32, Notice)>,
    pub to_hall: mpsc::UnboundedSender<Incoming<HallCall>>,
    pub to_outlets: mpsc::UnboundedSender<Incoming<OutletCall>>,
}

struct Session<'a> {
    cluster: &'a Cluster,
    client: &'a Client,
    own_boards: &'a TableViews,
    /// This is the number of the last message that was sent.
    number: &'a mut u64,
    /// The other computers have each board like this.
    sent: BTreeMap<u32, Arc<Snapshot>>,
    unsent: BTreeMap<u32, (Arc<Snapshot>, Vec<Event>)>,
    next_message: Instant,
}

pub async fn run(
    cluster: Cluster,
    own_boards: TableViews,
    mut remote: RemoteBoards,
    mut channels: LiveChannels,
) {
    let (mut membership, mut number) = (cluster.membership.subscribe(), 0);
    loop {
        let joined = async {
            membership.wait_for(|membership| *membership == Membership::Member).await.ok();
            let connection = Connection::open(&cluster.settings).await;
            if connection.is_err() {
                sleep(RETRY).await;
            }
            connection
        };
        let Ok(connection) = while_apart(joined, &mut remote, &mut channels).await else {
            continue;
        };
        let mut session = Session {
            cluster: &cluster,
            client: &connection.client,
            own_boards: &own_boards,
            number: &mut number,
            sent: BTreeMap::new(),
            unsent: BTreeMap::new(),
            next_message: Instant::now(),
        };
        tokio::select! {
            _ = session.run(&mut remote, &mut channels) => {}
            _ = connection.lost() => {}
            () = membership.wait_for(|membership| *membership != Membership::Member).map(drop) => {}
        }
        cluster.live_client.send_replace(None);
        remote.lose_everybody();
        drop(connection);
        while_apart(sleep(RETRY / 4), &mut remote, &mut channels).await;
    }
}

/// Keeps the views going until some `work` is done. The updates are dropped, since each board is sent whole later.
async fn while_apart<T>(
    work: impl Future<Output = T>,
    remote: &mut RemoteBoards,
    channels: &mut LiveChannels,
) -> T {
    let mut work = std::pin::pin!(work);
    loop {
        tokio::select! {
            outcome = &mut work => return outcome,
            Some(_) = channels.updates.recv() => {}
            Some((board, notice)) = channels.notices.recv() => remote.take_notice(board, notice),
            change = remote.next_change() => remote.follow(change),
        }
    }
}

/// This spares the others the wait for a heartbeat that does not come.
pub async fn say_goodbye(cluster: &Cluster) {
    let Some(client) = cluster.live_client.send_replace(None) else {
        return;
    };
    let message = cluster.envelope(LiveMessage { run: cluster.run, number: 0, live: Live::Goodbye });
    client.publish(format!("{LIVE}.{}", cluster.name()), message.encode().into()).await.ok();
    client.flush().await.ok();
}

impl Session<'_> {
    async fn run(
        &mut self,
        remote: &mut RemoteBoards,
        channels: &mut LiveChannels,
    ) -> Result<(), BrokerFault> {
        let mut heard = self.client.subscribe(format!("{LIVE}.*")).await.map_err(broker::refused)?;
        let mut calls = self
            .client
            .subscribe(format!("{CALLS}.{}", self.cluster.name()))
            .await
            .map_err(broker::refused)?;
        let mut answers = FuturesUnordered::new();
        self.cluster.live_client.send_replace(Some(self.client.clone()));
        self.resend_all(&mut channels.updates);
        loop {
            tokio::select! {
                Some(update) = channels.updates.recv() => {
                    if self.take_update(update) {
                        self.send_news(&mut channels.updates).await?;
                    }
                }
                Some(message) = heard.next() => self.hear(&message, remote, &mut channels.updates).await?,
                Some(message) = calls.next() => answers.extend(self.take_call(message, channels)),
                Some((subject, outcome)) = answers.next() => {
                    self.send_news(&mut channels.updates).await?;
                    self.answer(subject, outcome).await;
                }
                Some((board, notice)) = channels.notices.recv() => remote.take_notice(board, notice),
                change = remote.next_change() => remote.follow(change),
                () = sleep_until(self.next_message) => self.send_news(&mut channels.updates).await?,
            }
        }
    }

    /// Returns whether the update is a move, which is sent at once.
    fn take_update(&mut self, Update { board, snapshot, mut events, .. }: Update) -> bool {
        let has_moved = events.iter().any(|event| matches!(event, Event::Moved { .. }));
        if let Some((_, earlier)) = self.unsent.remove(&board) {
            events.splice(..0, earlier);
        }
        self.unsent.insert(board, (snapshot, events));
        self.next_message = self.next_message.min(Instant::now() + GATHER);
        has_moved
    }

    /// However many computers ask for it at about the same time, the boards are sent once.
    fn resend_all(&mut self, updates: &mut mpsc::UnboundedReceiver<Update>) {
        while let Ok(update) = updates.try_recv() {
            self.take_update(update);
        }
        self.sent.clear();
        for (board, snapshot) in self.own_boards.snapshots() {
            self.unsent.entry(board).or_insert((snapshot, Vec::new()));
        }
        self.next_message = self.next_message.min(Instant::now() + GATHER);
    }

    async fn send_news(&mut self, updates: &mut mpsc::UnboundedReceiver<Update>) -> Result<(), BrokerFault> {
        while let Ok(update) = updates.try_recv() {
            self.take_update(update);
        }
        let is_heartbeat_due = self.next_message <= Instant::now();
        if is_heartbeat_due {
            // A table that has been added need not have had anything to tell yet.
            let new = self.own_boards.numbers().into_iter().filter(|board| !self.sent.contains_key(board));
            for (board, snapshot) in new.filter_map(|board| Some((board, self.own_boards.board(board)?))) {
                self.unsent.entry(board).or_insert_with(|| (snapshot.borrow().clone(), Vec::new()));
            }
        } else if self.unsent.is_empty() {
            return Ok(());
        }
        loop {
            let some = std::iter::from_fn(|| self.unsent.pop_first()).take(BOARDS_IN_A_MESSAGE);
            let news = some.map(|(board, (snapshot, events))| {
                BoardNews::of(self.sent.insert(board, snapshot.clone()).as_deref(), &snapshot, events)
            });
            let news = news.collect();
            self.send(Live::Boards(news)).await?;
            if self.unsent.is_empty() {
                self.next_message = Instant::now() + HEARTBEAT;
                return Ok(());
            }
        }
    }

    async fn send(&mut self, live: Live) -> Result<(), BrokerFault> {
        if self.cluster.live_client.borrow().is_none() {
            return Ok(());
        }
        *self.number += 1;
        let message =
            self.cluster.envelope(LiveMessage { run: self.cluster.run, number: *self.number, live });
        let subject = format!("{LIVE}.{}", self.cluster.name());
        self.client.publish(subject, message.encode().into()).await.map_err(broker::refused)
    }

    async fn hear(
        &mut self,
        message: &Message,
        remote: &mut RemoteBoards,
        updates: &mut mpsc::UnboundedReceiver<Update>,
    ) -> Result<(), BrokerFault> {
        let (cluster, me) = (self.cluster, self.cluster.name());
        let envelope = match Envelope::<LiveMessage>::decode(&message.subject, &message.payload) {
            Ok(envelope) => envelope,
            Err(fault) => {
                cluster.note_fault(fault);
                return Ok(());
            }
        };
        if envelope.from == *me {
            // Two copies of one state folder have joined at the same time. Both see this, and one of them leaves.
            if envelope.content.run < cluster.run && !matches!(envelope.content.live, Live::Goodbye) {
                cluster.set_membership(Membership::Out(ClusterFault::NameTaken { name: me.to_string() }));
            }
            return Ok(());
        }
        if matches!(&envelope.content.live, Live::Resend(name) if name == me) {
            self.resend_all(updates);
        }
        let from = envelope.from.clone();
        if remote.hear(envelope).needs_everything {
            self.send(Live::Resend(from)).await?;
        }
        Ok(())
    }

    /// Returns what gives the answer, and the subject to which it goes.
    fn take_call(
        &self,
        message: Message,
        channels: &LiveChannels,
    ) -> Option<impl Future<Output = (Subject, Value)> + use<>> {
        let (reply_to, (sender, outcome)) = (message.reply?, oneshot::channel());
        let responder = Responder(sender);
        match Envelope::decode(&message.subject, &message.payload).map(|envelope| envelope.content) {
            Ok(CallMessage { expires, .. }) if expires < self.cluster.timeline.now() => return None,
            Ok(CallMessage { expires, call: Call::Hall(call) }) => {
                drop(channels.to_hall.send(Incoming { call: *call, expires, responder }));
            }
            Ok(CallMessage { expires, call: Call::Outlet(call) }) => {
                drop(channels.to_outlets.send(Incoming { call, expires, responder }));
            }
            Ok(CallMessage { call: Call::Hello, .. }) => responder.answer(&()),
            // The call is answered all the same, so that the caller can see from the answer's version what is wrong.
            Err(fault) => {
                self.cluster.note_fault(fault);
                responder.answer(&());
            }
        }
        Some(outcome.map(|outcome| (reply_to, outcome.unwrap_or_default())))
    }

    async fn answer(&self, subject: Subject, outcome: Value) {
        let answer =
            self.cluster.envelope(Answer { run: self.cluster.run, live_number: *self.number, outcome });
        if let Err(error) = self.client.publish(subject, answer.encode().into()).await {
            tracing::warn!("cannot answer another computer: {error}");
        }
    }
}
