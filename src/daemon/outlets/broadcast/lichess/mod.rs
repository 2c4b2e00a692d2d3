//! Pushes rounds to Lichess. One task sends them all, so there is never more than one request at a time.

mod client;
mod pace;
mod push;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use client::{Client, Failure};
use pace::Pace;
use push::{Push, Remembered};
use tokio::sync::{mpsc, watch};

use super::faults::Faults;
use crate::api::{LichessId, LichessRounds};
use crate::broadcast::Broadcast;
use crate::config::Lichess;
use crate::daemon::outlets::Context;
use crate::daemon::storage::{StateDir, read_file, replace};
use crate::daemon::timeline::Timeline;
use crate::game::equipment::{EquipmentFault, Subject};
use crate::journal::{from_checked_line, to_checked_line};

const TICK: Duration = Duration::from_millis(250);

#[derive(Clone)]
pub struct LichessHandle {
    pub rounds: watch::Sender<LichessRounds>,
    /// An id that is sent here is treated as new: it may go to any event, and its round is sent at once.
    pub renewals: mpsc::UnboundedSender<LichessId>,
    /// This says in words how each id's push is going.
    pub states: watch::Sender<BTreeMap<LichessId, String>>,
}

struct Pusher {
    client: Client,
    handle: LichessHandle,
    renewals: mpsc::UnboundedReceiver<LichessId>,
    shown: watch::Receiver<Arc<Broadcast>>,
    pushes: BTreeMap<LichessId, Push>,
    pace: Pace,
    faults: Faults,
    state_dir: StateDir,
    timeline: Timeline,
}

pub fn start(context: &Context, shown: watch::Receiver<Arc<Broadcast>>) -> LichessHandle {
    let (settings, (to_pusher, renewals)) = (&context.settings.broadcast, mpsc::unbounded_channel());
    let rounds = watch::Sender::new(settings.lichess_rounds.clone());
    let handle = LichessHandle { rounds, renewals: to_pusher, states: watch::Sender::default() };
    if let Some(lichess) = &settings.lichess {
        // If this file is lost, the worst that happens is that each round is sent once more.
        let stored = read_file(&context.state_dir.pushed_rounds())
            .ok()
            .and_then(|bytes| from_checked_line(&bytes).ok());
        let stored: BTreeMap<_, Remembered> = stored.unwrap_or_default();
        let pusher = Pusher {
            client: Client::new(lichess.clone()),
            handle: handle.clone(),
            renewals,
            shown,
            pushes: stored.into_iter().map(|(id, remembered)| (id, Push::continuing(remembered))).collect(),
            pace: Pace::default(),
            faults: Faults::new(Subject::Lichess, context),
            state_dir: context.state_dir.clone(),
            timeline: context.timeline,
        };
        context.runtime.spawn(pusher.run());
    }
    handle
}

/// Says either whose token this is, or what is wrong with it.
pub async fn check_token(settings: &Lichess) -> Result<String, String> {
    match Client::new(settings.clone()).check_token().await {
        Ok(user) => Ok(format!("{} takes the token, which is {user}'s and may push games", settings.url)),
        Err(Failure::Fault(fault)) => Err(fault.to_string()),
        Err(Failure::SlowDown(_)) => {
            Err("Lichess has asked for fewer requests; check again in a minute".to_owned())
        }
    }
}

impl Pusher {
    async fn run(mut self) {
        let mut rounds = self.handle.rounds.subscribe();
        loop {
            tokio::time::sleep(TICK).await;
            let mut has_changed = [self.shown.has_changed(), rounds.has_changed()]
                .into_iter()
                .any(|news| news.unwrap_or(false));
            while let Ok(id) = self.renewals.try_recv() {
                self.pushes.remove(&id);
                has_changed = true;
            }
            let (broadcast, rounds) =
                (self.shown.borrow_and_update().clone(), rounds.borrow_and_update().clone());
            if has_changed {
                for (round, id) in rounds.iter() {
                    let games = broadcast.games_for(round, &rounds);
                    self.pushes.entry(id.clone()).or_default().take(games, &broadcast);
                }
            }
            self.report(&rounds);
            self.send_one(&rounds, &broadcast).await;
        }
    }

    /// The round that has waited longest goes first.
    async fn send_one(&mut self, rounds: &LichessRounds, broadcast: &Broadcast) {
        let now = self.timeline.now();
        let due = self
            .pushes
            .iter_mut()
            .filter(|(id, push)| rounds.iter().any(|(_, own)| own == *id) && push.is_due(now));
        let Some((id, push)) = due.min_by_key(|(_, push)| push.tried_at).filter(|_| self.pace.allows(now))
        else {
            return;
        };
        let (outcome, before) = (self.client.push(id, push.pgn()).await, push.remembered.clone());
        push.tried_at = self.timeline.now();
        self.pace.note_answer(push.tried_at);
        match outcome {
            Ok(entries) => push.note_reply(entries, broadcast),
            Err(Failure::Fault(fault)) => push.note_failure(fault),
            Err(Failure::SlowDown(wait)) => {
                tracing::warn!(
                    "Lichess has asked for fewer requests, so the next push waits a minute or more"
                );
                self.pace.slow_down(wait, push.tried_at);
            }
        }
        if push.remembered != before {
            self.save().await;
        }
    }

    async fn save(&mut self) {
        let remembered: BTreeMap<_, _> =
            self.pushes.iter().map(|(id, push)| (id, &push.remembered)).collect();
        let (path, line) = (self.state_dir.pushed_rounds(), to_checked_line(&remembered));
        let write = move || {
            replace(&path, &line)
                .unwrap_or_else(|error| tracing::warn!("cannot write {}: {error}", path.display()));
        };
        tokio::task::spawn_blocking(write).await.ok();
    }

    fn report(&mut self, rounds: &LichessRounds) {
        let (mut states, mut faults) = (BTreeMap::new(), Vec::new());
        for (round, id, push) in
            rounds.iter().filter_map(|(round, id)| Some((round, id, self.pushes.get(id)?)))
        {
            states.insert(id.clone(), push.in_words(self.pace.is_told_to_wait(self.timeline.now())));
            for (game, fault) in push.faults() {
                let board = self.faults.board_for(game.into_iter().chain(&push.games));
                faults.push((board, EquipmentFault::Lichess { round: round.to_string(), fault }));
            }
        }
        self.handle.states.send_replace(states);
        self.faults.report(faults);
    }
}
