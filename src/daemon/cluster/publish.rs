//! Adds to the log whatever this computer has and the log lacks.
//!
//! Nothing is queued or remembered as sent. Each pass compares the disk with the directory, and each entry names the
//! one about its topic that it follows. The broker refuses it if there has been another since. So nothing is lost or
//! doubled, whatever is interrupted, and a computer cannot write to a game that another has taken.

use std::collections::BTreeSet;
use std::fs;
use std::time::Duration;

use async_nats::jetstream::context::PublishErrorKind;
use async_nats::jetstream::message::PublishMessage;
use futures_util::FutureExt;
use futures_util::future::join_all;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::broker::{self, LOG};
use super::{Cluster, OwnState, own_games};
use crate::cluster::{ComputerRecord, Directory, Entry};
use crate::daemon::storage::{ROUND_SOURCE, game_ids, read_file};
use crate::game::equipment::BrokerFault;

/// Lines are left to gather for this long, so that a pass is not made for each.
const GATHER: Duration = Duration::from_millis(100);
/// The open games are looked at this often without any news, which finds lines that only a trace has gained.
const SWEEP: Duration = Duration::from_secs(30);
/// Past games are compared this many at a time, so that a new move never waits long behind them.
const PAST_GAMES_IN_A_PASS: usize = 50;
const ENTRIES_AT_ONCE: usize = 32;
const LONGEST_READ_BACK: Duration = Duration::from_secs(10);

pub struct Publisher {
    cluster: Cluster,
    mails_a_director: bool,
    changed_games: mpsc::UnboundedReceiver<String>,
    flushes: mpsc::UnboundedReceiver<oneshot::Sender<u64>>,
    own: watch::Receiver<OwnState>,
    directory: watch::Receiver<Directory>,
    due_games: BTreeSet<String>,
    past_games: BTreeSet<String>,
    /// These games were open at the last sweep.
    open_games: BTreeSet<String>,
    sources_are_due: bool,
}

/// An entry, and the place in the log of the last one about its topic.
pub struct NextEntry {
    entry: Entry,
    follows: u64,
}

impl NextEntry {
    pub fn after(directory: &Directory, entry: Entry) -> Self {
        Self { follows: directory.last_sequence(&entry.topic()), entry }
    }
}

impl Cluster {
    /// Returns whether every entry was stored, and was not forestalled by another. The directory then has them all.
    pub(super) async fn publish(&self, entries: Vec<NextEntry>) -> Result<bool, BrokerFault> {
        let context = self.log_context.borrow().clone();
        let context = context
            .ok_or_else(|| BrokerFault::Unreachable { reason: "the connection was lost".to_owned() })?;
        let publish = async |NextEntry { entry, follows }: &NextEntry| {
            let payload = self.envelope(entry).encode().into();
            let message = PublishMessage::build().payload(payload).expected_last_subject_sequence(*follows);
            context.send_publish(format!("{LOG}.{}", entry.topic()), message).await?.await
        };
        let (mut last, mut forestalled) = (0, Vec::new());
        for some in entries.chunks(ENTRIES_AT_ONCE) {
            let mut sent = Vec::new();
            for entry in some {
                sent.push(publish(entry));
            }
            for (entry, outcome) in some.iter().zip(join_all(sent).await) {
                match outcome {
                    Ok(stored) => last = last.max(stored.sequence),
                    Err(error) if error.kind() == PublishErrorKind::WrongLastSequence => {
                        forestalled.push((entry.entry.topic(), entry.follows));
                    }
                    Err(error) => return Err(broker::refused(error)),
                }
            }
        }
        let mut read = self.read_up_to.subscribe();
        let read_back = async {
            self.read_log_up_to(last).await;
            while forestalled
                .iter()
                .any(|(topic, follows)| self.directory.borrow().last_sequence(topic) == *follows)
            {
                read.changed().await.ok();
            }
        };
        timeout(LONGEST_READ_BACK, read_back)
            .await
            .map_err(|_| broker::refused("an entry that was sent did not come back from its log"))?;
        Ok(forestalled.is_empty())
    }

    /// Whether the broker takes an entry of this size.
    pub(super) fn fits(&self, entry: &Entry) -> bool {
        const HEADERS: usize = 1000;
        let limit = self.log_context.borrow().as_ref().map(|context| context.client().max_payload());
        limit.is_some_and(|limit| self.envelope(entry).encode().len() + HEADERS < limit)
    }
}

impl Publisher {
    pub fn new(
        cluster: Cluster,
        mails_a_director: bool,
        changed_games: mpsc::UnboundedReceiver<String>,
        flushes: mpsc::UnboundedReceiver<oneshot::Sender<u64>>,
    ) -> Self {
        Self {
            own: cluster.own.subscribe(),
            directory: cluster.directory.subscribe(),
            cluster,
            mails_a_director,
            changed_games,
            flushes,
            due_games: BTreeSet::new(),
            past_games: BTreeSet::new(),
            open_games: BTreeSet::new(),
            sources_are_due: false,
        }
    }

    /// Drops all news until some `work` is done. Everything is compared afresh on joining.
    pub async fn while_apart(&mut self, work: impl Future<Output = ()>) {
        let mut work = std::pin::pin!(work);
        loop {
            tokio::select! {
                () = &mut work => return,
                Some(_) = self.changed_games.recv() => {}
                Some(_) = self.flushes.recv() => {}
            }
        }
    }

    /// Claims this computer's name, and sends the games that are open.
    pub async fn join(&mut self) -> Result<(), BrokerFault> {
        let dir = &self.cluster.state_dir;
        self.past_games = game_ids(&dir.games());
        self.open_games = game_ids(&dir.open_games());
        self.due_games = self.open_games.union(&game_ids(&dir.discarded())).cloned().collect();
        self.sources_are_due = true;
        let name = self.computer_entry(&self.cluster.directory.borrow(), true);
        if !self.cluster.publish(name.into_iter().collect()).await? {
            return Err(broker::refused("another computer has just used this one's name"));
        }
        self.own.mark_changed();
        self.pass().await
    }

    pub async fn run(&mut self) -> BrokerFault {
        let (cluster, mut next_sweep) = (self.cluster.clone(), Instant::now() + SWEEP);
        let (mut own, mut directory) = (self.own.clone(), self.directory.clone());
        loop {
            let mut waiting = Vec::new();
            tokio::select! {
                Some(reply) = self.flushes.recv() => waiting.push(reply),
                Some(id) = self.changed_games.recv() => drop(self.due_games.insert(id)),
                Ok(()) = own.changed() => {}
                Ok(()) = directory.changed() => {}
                () = cluster.sources_changed.notified() => self.sources_are_due = true,
                () = std::future::ready(()), if !self.past_games.is_empty() => {}
                () = sleep_until(next_sweep) => {
                    self.sweep();
                    next_sweep = Instant::now() + SWEEP;
                }
            }
            if waiting.is_empty() {
                tokio::select! {
                    Some(reply) = self.flushes.recv() => waiting.push(reply),
                    () = sleep(GATHER) => {}
                }
            }
            waiting.extend(std::iter::from_fn(|| self.flushes.try_recv().ok()));
            self.sources_are_due |= cluster.sources_changed.notified().now_or_never().is_some();
            if let Err(fault) = self.pass().await {
                return fault;
            }
            for reply in waiting {
                reply.send(*cluster.read_up_to.borrow()).ok();
            }
        }
    }

    fn sweep(&mut self) {
        let open = game_ids(&self.cluster.state_dir.open_games());
        self.past_games.extend(std::mem::replace(&mut self.open_games, open.clone()));
        self.past_games.extend(open);
    }

    /// The games go first, so that no computer hears that a pairing has gone before it has the game that it became.
    async fn pass(&mut self) -> Result<(), BrokerFault> {
        self.due_games.extend(std::iter::from_fn(|| self.changed_games.try_recv().ok()));
        for id in std::iter::from_fn(|| self.past_games.pop_first()).take(PAST_GAMES_IN_A_PASS) {
            let directory = self.cluster.directory.borrow();
            let known = directory.games.get(&id).filter(|_| directory.is_in_the_log(&Entry::game_topic(&id)));
            if known
                .is_none_or(|known| own_games::differs_in_length(&self.cluster.state_dir.game(&id), known))
            {
                self.due_games.insert(id);
            }
        }
        while !self.due_games.is_empty() {
            let ids: Vec<_> =
                std::iter::from_fn(|| self.due_games.pop_first()).take(ENTRIES_AT_ONCE).collect();
            let entries = ids.iter().filter_map(|id| self.game_entry(id)).collect();
            if !self.cluster.publish(entries).await? {
                self.due_games.extend(ids);
            }
        }
        let has_news =
            self.own.has_changed().unwrap_or(false) || self.directory.has_changed().unwrap_or(false);
        if has_news || self.sources_are_due {
            let cluster = self.cluster.clone();
            while !cluster.publish(self.other_entries()).await? {}
            self.sources_are_due = false;
            self.note_merged_ledger();
        }
        Ok(())
    }

    fn game_entry(&mut self, id: &str) -> Option<NextEntry> {
        let (cluster, topic) = (&self.cluster, Entry::game_topic(id));
        let (known, follows, is_in_the_log) = {
            let directory = cluster.directory.borrow();
            (
                directory.games.get(id).cloned(),
                directory.last_sequence(&topic),
                directory.is_in_the_log(&topic),
            )
        };
        if known.as_ref().is_some_and(|known| known.owner != *cluster.name()) {
            return None;
        }
        let (term, discarded) =
            (known.as_ref().map_or(0, |known| known.term), cluster.state_dir.discarded().join(id));
        let lines = if discarded.exists() && known.is_some() {
            self.due_games.insert(id.to_owned());
            None
        } else {
            fs::remove_file(discarded).ok();
            let known = known.as_ref().filter(|_| is_in_the_log);
            let since = |known| {
                own_games::new_lines(&cluster.state_dir.game(id), known, cluster.timeline.before_boot())
            };
            let new = since(known)?;
            if cluster.directory.borrow().must_be_sent_whole(id) { Some(since(None)?) } else { Some(new) }
        };
        if lines.as_ref().is_some_and(own_games::may_have_more) {
            self.due_games.insert(id.to_owned());
        }
        Some(NextEntry { entry: Entry::Game { id: id.to_owned(), term, lines }, follows })
    }

    fn other_entries(&mut self) -> Vec<NextEntry> {
        let sources = if self.sources_are_due { self.sources() } else { Vec::new() };
        let own = self.own.borrow_and_update().clone();
        let me = self.cluster.name();
        self.directory.mark_unchanged();
        let directory = self.cluster.directory.borrow();
        let boards = own.boards.iter().flat_map(|boards| directory.board_entries(me, boards));
        let ledger = own.ledger.iter().flat_map(|ledger| directory.ledger_entries(me, ledger));
        let entries = boards.chain(ledger.filter(|entry| self.cluster.fits(entry))).chain(sources);
        entries
            .map(|entry| NextEntry::after(&directory, entry))
            .chain(self.computer_entry(&directory, false))
            .collect()
    }

    /// A computer that has been taken over is one of the hall's again only when it joins.
    fn computer_entry(&self, directory: &Directory, joins: bool) -> Option<NextEntry> {
        let (me, old) = (self.cluster.name(), directory.computers.get(self.cluster.name()));
        let boards = self.cluster.own.borrow().boards.as_ref().map(|boards| boards.keys().copied().collect());
        let record = ComputerRecord {
            identity: self.cluster.identity,
            boards: boards.or_else(|| Some(old?.boards.clone())).unwrap_or_default(),
            mails_a_director: self.mails_a_director,
            before_boot: self.cluster.timeline.before_boot(),
            taken_over_by: old.filter(|_| !joins).and_then(|old| old.taken_over_by.clone()),
        };
        let is_known = old == Some(&record) && directory.is_in_the_log(&Entry::computer_topic(me));
        (!is_known).then(|| NextEntry::after(directory, Entry::Computer(me.clone(), record)))
    }

    fn sources(&self) -> Vec<Entry> {
        let folders = fs::read_dir(self.cluster.state_dir.rounds()).into_iter().flatten().flatten();
        let source = |folder: fs::DirEntry| {
            let text = String::from_utf8(read_file(&folder.path().join(ROUND_SOURCE)).ok()?).ok()?;
            let (folder, checksum) =
                (folder.file_name().into_string().ok()?, crc32fast::hash(text.as_bytes()));
            let known = self.cluster.directory.borrow().sources.get(&folder).copied();
            let entry = Entry::Source { folder: folder.clone(), text };
            if !entry.is_well_formed()
                || (known == Some(checksum) && self.cluster.directory.borrow().is_in_the_log(&entry.topic()))
            {
                return None;
            }
            if !self.cluster.fits(&entry) {
                tracing::warn!(
                    "the pairings file of {folder} is too large for the broker; ask this computer for its results, or raise max_payload"
                );
                return None;
            }
            Some(entry)
        };
        folders.filter_map(source).collect()
    }

    fn note_merged_ledger(&self) {
        let own = self.own.borrow().ledger.clone();
        let has_just_merged = self.cluster.directory.send_if_modified(|directory| {
            let is_merged = own.is_some_and(|own| directory.has_ledger(&directory.ledger_over(&own)));
            is_merged && !std::mem::replace(&mut directory.has_merged_ledger, true)
        });
        if has_just_merged {
            self.cluster.save_directory();
        }
    }
}
