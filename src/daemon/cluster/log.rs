//! Joins the hall, and reads the log into the directory and the copies.

use std::convert::Infallible;
use std::io;
use std::time::Duration;

use async_nats::jetstream::consumer::DeliverPolicy;
use async_nats::jetstream::consumer::push::{Ordered, OrderedConfig};
use async_nats::jetstream::stream::{LastRawMessageErrorKind, RawMessageErrorKind, Stream};
use futures_util::{FutureExt, StreamExt};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep, sleep_until};

use super::broker::{self, Connection, LOG};
use super::publish::Publisher;
use super::{Cluster, Membership, RETRY};
use crate::api::ComputerName;
use crate::cluster::{Arrival, Directory, Entry, Envelope, GameLines, GameState, LogPosition};
use crate::daemon::storage::{ROUND_SOURCE, replace, summarise};
use crate::game::equipment::{BrokerFault, ClusterFault};
use crate::journal;
use crate::text::one_line;
use crate::time::{Moment, Shift};

/// The directory of a large hall has megabytes, so it is saved rarely. After a crash, the log has the rest.
const SAVE: Duration = Duration::from_secs(30);
/// A change of the boards or the computers is saved sooner, because it is needed if the broker is away at a restart.
const SAVE_SOON: Duration = Duration::from_secs(2);

struct Reader<'a> {
    cluster: &'a Cluster,
    copy_news: &'a mpsc::UnboundedSender<String>,
    /// The entries up to this one were stored before we connected.
    backlog: u64,
    /// This has the broker's clock in microseconds, and ours, when we connected.
    connected: (i64, Moment),
    next_save: Option<Instant>,
}

pub async fn run(cluster: Cluster, mut publisher: Publisher, copy_news: mpsc::UnboundedSender<String>) {
    loop {
        let fault = match Connection::open(&cluster.settings).await {
            Ok(connection) => tokio::select! {
                Err(fault) = take_part(&cluster, &connection, &mut publisher, &copy_news) => fault,
                cause = connection.lost() => cluster.broker_fault(cause),
            },
            Err(cause) => cluster.broker_fault(cause),
        };
        cluster.log_context.send_replace(None);
        cluster.set_membership(Membership::Out(fault));
        publisher.while_apart(sleep(RETRY)).await;
    }
}

async fn take_part(
    cluster: &Cluster,
    connection: &Connection,
    publisher: &mut Publisher,
    copy_news: &mpsc::UnboundedSender<String>,
) -> Result<Infallible, ClusterFault> {
    let explain = |cause| cluster.broker_fault(cause);
    let (context, log) = connection.open_log().await.map_err(explain)?;
    if is_name_taken(cluster, connection, &log).await.map_err(explain)? {
        return Err(ClusterFault::NameTaken { name: cluster.name().to_string() });
    }
    let position = cluster.directory.borrow().position;
    if !has_entry(&log, position).await.map_err(explain)? {
        tracing::warn!("the broker has lost entries of its log; every computer sends it its own again");
        cluster.directory.send_modify(Directory::forget_the_log);
        cluster.read_up_to.send_replace(0);
    }
    let start_sequence = cluster.directory.borrow().position.sequence + 1;
    let config = OrderedConfig {
        deliver_subject: connection.client.new_inbox(),
        deliver_policy: DeliverPolicy::ByStartSequence { start_sequence },
        ..OrderedConfig::default()
    };
    let consumer = log.create_consumer(config).await.map_err(broker::refused).map_err(explain)?;
    let state = &log.cached_info().state;
    let backlog = if state.messages == 0 { 0 } else { state.last_sequence };
    let connected = (micros(consumer.cached_info().created), cluster.timeline.now());
    let entries = consumer.messages().await.map_err(broker::refused).map_err(explain)?;
    let mut reader = Reader { cluster, copy_news, backlog, connected, next_save: None };
    let write = async {
        cluster.read_log_up_to(backlog).await;
        cluster.log_context.send_replace(Some(context));
        publisher.join().await.map_err(explain)?;
        cluster.set_membership(Membership::Member);
        let mut membership = cluster.membership.subscribe();
        tokio::select! {
            cause = publisher.run() => Err(explain(cause)),
            () = membership.wait_for(|membership| *membership != Membership::Member).map(drop) => {
                Err(ClusterFault::NameTaken { name: cluster.name().to_string() })
            }
        }
    };
    tokio::select! {
        fault = reader.run(entries) => Err(fault),
        outcome = write => outcome,
    }
}

/// A copied disk has the identity of its original, so the name is also taken if another daemon answers to it.
async fn is_name_taken(
    cluster: &Cluster,
    connection: &Connection,
    log: &Stream,
) -> Result<bool, BrokerFault> {
    let subject = format!("{LOG}.{}", Entry::computer_topic(cluster.name()));
    let last = match log.get_last_raw_message_by_subject(&subject).await {
        Ok(last) => Envelope::decode(&subject, &last.payload).ok().map(|envelope| envelope.content),
        Err(error) if error.kind() == LastRawMessageErrorKind::NoMessageFound => None,
        Err(error) => return Err(broker::refused(error)),
    };
    let is_anothers = matches!(last, Some(Entry::Computer(_, record)) if record.identity != cluster.identity && record.taken_over_by.is_none());
    Ok(is_anothers
        || cluster
            .hello(&connection.client, cluster.name())
            .await
            .is_some_and(|answer| answer.content.run != cluster.run))
}

async fn has_entry(
    log: &Stream,
    LogPosition { sequence, stored_at }: LogPosition,
) -> Result<bool, BrokerFault> {
    if sequence == 0 {
        return Ok(true);
    }
    match log.get_raw_message(sequence).await {
        Ok(entry) => Ok(micros(entry.time) == stored_at),
        Err(error) if error.kind() == RawMessageErrorKind::NoMessageFound => Ok(false),
        Err(error) => Err(broker::refused(error)),
    }
}

fn micros(time: async_nats::datetime::DateTime) -> i64 {
    (time.unix_timestamp_nanos() / 1000).try_into().unwrap_or_default()
}

impl Cluster {
    pub(super) fn broker_fault(&self, cause: BrokerFault) -> ClusterFault {
        broker::fault(&self.settings, cause)
    }
}

impl Reader<'_> {
    async fn run(&mut self, mut entries: Ordered) -> ClusterFault {
        loop {
            let message = tokio::select! {
                message = entries.next() => message,
                () = sleep_until(self.next_save.unwrap_or_else(Instant::now)), if self.next_save.is_some() => {
                    self.save();
                    continue;
                }
            };
            let outcome = match message {
                Some(Ok(message)) => self.take(&message),
                Some(Err(error)) => {
                    Err(self.cluster.broker_fault(BrokerFault::Unreachable { reason: error.to_string() }))
                }
                None => Err(self.cluster.broker_fault(broker::refused("it has closed the log"))),
            };
            if let Err(fault) = outcome {
                return fault;
            }
            // A long backlog must not keep the connection from answering the broker's pings.
            tokio::task::yield_now().await;
        }
    }

    fn save(&mut self) {
        self.next_save = None;
        self.cluster.save_directory();
    }

    fn save_within(&mut self, time: Duration) {
        let due = Instant::now() + time;
        self.next_save = Some(self.next_save.map_or(due, |earlier| earlier.min(due)));
    }

    fn take(&mut self, message: &async_nats::jetstream::Message) -> Result<(), ClusterFault> {
        let cluster = self.cluster;
        let info = message.info().map_err(|error| cluster.broker_fault(broker::refused(error)))?;
        let position = LogPosition { sequence: info.stream_sequence, stored_at: micros(info.published) };
        if position.sequence <= *cluster.read_up_to.borrow() {
            return Ok(());
        }
        let envelope = Envelope::<Entry>::decode(&message.subject, &message.payload).and_then(|envelope| {
            let is_in_place = envelope.content.is_well_formed()
                && *message.subject == format!("{LOG}.{}", envelope.content.topic());
            let subject = one_line(&message.subject);
            is_in_place.then_some(envelope).ok_or(ClusterFault::Garbled {
                subject,
                reason: "it has a name that cannot be used".to_owned(),
            })
        });
        match envelope {
            Ok(envelope) => self.apply(envelope, position)?,
            Err(fault) => {
                cluster.note_fault(fault);
                let topic = message.subject.strip_prefix(LOG).unwrap_or_default().trim_start_matches('.');
                cluster.directory.send_modify(|directory| directory.pass_over(topic, position));
            }
        }
        cluster.read_up_to.send_replace(position.sequence);
        self.save_within(SAVE);
        Ok(())
    }

    /// Returns our time at which an entry was stored. For a new entry that is taken to be now, which errs towards a
    /// later time, and so can only lengthen the broadcast's delay.
    fn time_of(&self, position: LogPosition) -> Moment {
        let (brokers, ours) = self.connected;
        if position.sequence > self.backlog {
            return self.cluster.timeline.now();
        }
        ours - Duration::from_micros(brokers.saturating_sub(position.stored_at).try_into().unwrap_or(0))
    }

    fn apply(
        &mut self,
        Envelope { from, sent, content: entry, .. }: Envelope<Entry>,
        position: LogPosition,
    ) -> Result<(), ClusterFault> {
        let cluster = self.cluster;
        let (is_own, dir) = (from == *cluster.name(), &cluster.state_dir);
        let shift = if is_own { Shift::default() } else { Shift::between(sent, self.time_of(position)) };
        let cannot_save = |error: io::Error| ClusterFault::CannotSave {
            folder: dir.root().to_owned(),
            reason: error.to_string(),
        };
        let (mut game, mut news) = (None, None);
        let is_outdated = cluster.directory.borrow().is_outdated(&entry);
        match &entry {
            _ if is_outdated => {}
            Entry::Game { id, term, lines: Some(lines) } => {
                game = self
                    .add_lines(
                        id,
                        &from,
                        *term,
                        lines,
                        Arrival { sent, shift, our_boot: cluster.timeline.before_boot() },
                    )
                    .map_err(cannot_save)?;
                let changes_summary =
                    lines.journal.start == 0 || journal::may_change_summary(&lines.journal.text);
                news = Some((id.clone(), changes_summary));
            }
            Entry::Game { id, lines: None, .. } if !is_own => {
                dir.remove_copy(id);
                news = Some((id.clone(), true));
            }
            Entry::Source { folder, text } if !is_own => {
                replace(&dir.rounds().join(folder).join(ROUND_SOURCE), text.as_bytes())
                    .map_err(cannot_save)?;
            }
            _ => {}
        }
        // If the time of a closing were worked out again after a crash, the ledger would have that closing twice.
        let (is_closing, is_lines) =
            (matches!(entry, Entry::Closing { .. }), matches!(entry, Entry::Game { .. }));
        cluster.directory.send_if_modified(|directory| {
            directory.position = position;
            directory.apply(&from, entry, shift, game);
            !is_lines
        });
        if let Some((id, changes_summary)) = news.filter(|_| !is_own) {
            self.tell_of_copy(id, changes_summary);
        }
        if is_closing {
            self.save();
        } else if !is_lines {
            self.save_within(SAVE_SOON);
        }
        Ok(())
    }

    fn add_lines(
        &self,
        id: &str,
        from: &ComputerName,
        term: u32,
        lines: &GameLines,
        arrival: Arrival,
    ) -> io::Result<Option<GameState>> {
        let mut game = self.cluster.directory.borrow().game_for(id, from, term);
        let was_over = || {
            summarise(&self.cluster.state_dir, id)
                .is_ok_and(|game| game.is_some_and(|game| game.result.is_some()))
        };
        if from == self.cluster.name() {
            game.note_own(lines);
        } else if let Some(change) = game.add(lines, arrival, was_over) {
            self.cluster.state_dir.change_copy(id, &change)?;
        } else {
            tracing::warn!(
                "some lines of game {id} are missing from the log, so its copy here is not kept up to date"
            );
            return Ok(None);
        }
        Ok(Some(game))
    }

    fn tell_of_copy(&mut self, id: String, changes_summary: bool) {
        let cluster = self.cluster;
        cluster.changed_copies.send_modify(|ids| {
            ids.insert(id.clone());
        });
        if !changes_summary {
            return;
        }
        if cluster.state_dir.game(&id).exists() && cluster.other_owner_of_game(&id).is_some() {
            cluster.lost_games.send_modify(|ids| {
                ids.insert(id.clone());
            });
            self.save_within(Duration::ZERO);
        }
        cluster.relisted_copies.send_modify(|ids| {
            ids.insert(id.clone());
        });
        self.copy_news.send(id).ok();
    }
}
