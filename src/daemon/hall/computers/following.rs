//! Keeps the hall and the other computers in step, in both directions.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};

use crate::daemon::cluster::Cluster;
use crate::daemon::hall::{Hall, supervisor};
use crate::daemon::outlets::Order;
use crate::daemon::storage::summarise;
use crate::game::{Heading, Recipient};

/// News is left to gather for this long, because a whole round is seated or begins at once.
const GATHER: Duration = Duration::from_millis(100);
/// The boards are looked at this often without any news.
const REFRESH: Duration = Duration::from_secs(10);

impl Hall {
    /// Tells the other computers whenever this one's boards get or lose a pairing or a game.
    pub async fn share_own_boards(self, cluster: Cluster) {
        let (mut news, mut tables) = (self.services.lineup_news.subscribe(), self.tables.views());
        loop {
            news.mark_unchanged();
            self.note_own_state(&cluster).await;
            let change = async {
                tokio::select! {
                    _ = news.changed() => {}
                    () = tables.changed() => {}
                }
            };
            timeout(REFRESH, change).await.ok();
            sleep(GATHER).await;
        }
    }

    async fn note_own_state(&self, cluster: &Cluster) {
        let _lock = self.sharing_lock.lock().await;
        // Reading the ledger also shares it.
        self.ledger().await.ok();
        if let Ok(boards) = self.own_boards().await {
            cluster.own.send_if_modified(|own| own.boards.replace(boards) != own.boards);
        }
    }

    /// Puts all that this computer has into the log, and returns how far the log must be read for that.
    pub(super) async fn share_all(&self, cluster: &Cluster) -> Option<u64> {
        self.note_own_state(cluster).await;
        cluster.flush().await
    }

    /// Acts on what the other computers put into the log.
    pub async fn follow_other_computers(
        self,
        cluster: Cluster,
        mut copy_news: mpsc::UnboundedReceiver<String>,
    ) {
        let (mut directory, mut lost_games) = (cluster.directory.subscribe(), cluster.lost_games.subscribe());
        let (mut left_out, mut pairings) = (None, self.remote_pairings());
        loop {
            self.give_up_lost_games(&cluster).await;
            let taken = directory.borrow_and_update().boards_taken_from(cluster.name());
            if left_out.replace(taken.clone()) != left_out {
                self.leave_out(taken);
            }
            self.plan_mail(&cluster);
            let before = std::mem::replace(&mut pairings, self.remote_pairings());
            for (one, other) in [(&before, &pairings), (&pairings, &before)] {
                for (_, heading) in one.iter().filter(|&(board, heading)| other.get(board) != Some(heading)) {
                    self.services.game_changed(heading, None);
                }
            }
            self.ledger().await.ok();
            let mut copies = BTreeSet::new();
            tokio::select! {
                Some(id) = copy_news.recv() => drop(copies.insert(id)),
                _ = directory.changed() => {}
                _ = lost_games.changed() => continue,
            }
            sleep(GATHER).await;
            copies.extend(std::iter::from_fn(|| copy_news.try_recv().ok()));
            self.tell_of_copies(copies).await;
        }
    }

    fn remote_pairings(&self) -> BTreeMap<u32, Heading> {
        self.remote_boards()
            .into_iter()
            .filter_map(|(number, board)| Some((number, board.next?.0.heading)))
            .collect()
    }

    async fn tell_of_copies(&self, ids: BTreeSet<String>) {
        if ids.is_empty() {
            return;
        }
        self.services.lineup_news.send_replace(());
        let games = self
            .on_disk(move |dir| Ok(ids.iter().filter_map(|id| summarise(dir, id).ok()?).collect::<Vec<_>>()));
        for game in games.await.unwrap_or_default() {
            self.services.game_changed(&game.heading, game.began_at);
        }
    }

    async fn give_up_lost_games(&self, cluster: &Cluster) {
        let lost = cluster.lost_games.borrow().clone();
        for id in &lost {
            self.services.outlets.order(Order::Withdraw(id.clone()));
            if let Some(table) = cluster.give_up_game(id).await.and_then(|board| self.tables.board(board)) {
                table.forget(id).await.ok();
            }
        }
        cluster.lost_games.send_if_modified(|ids| {
            ids.retain(|id| !lost.contains(id));
            false
        });
    }

    /// The pairings of those boards have been taken over with them, and must not come back if the boards do.
    fn leave_out(&self, boards: BTreeSet<u32>) {
        for &board in &boards {
            self.services.storage.set_next_game(board, Vec::new());
        }
        self.supervisor.send(supervisor::Request::LeaveOut(boards)).ok();
    }

    /// Only the computer that sends the mail knows whether there is a director.
    pub fn plan_mail(&self, cluster: &Cluster) {
        if let Some(sender) = &cluster.settings.mail_on {
            let has_director = cluster
                .directory
                .borrow()
                .computers
                .get(sender)
                .is_some_and(|sender| sender.mails_a_director);
            let is_mailed = |copy: &Recipient| has_director || *copy != Recipient::Organizer;
            self.services
                .copies
                .send_modify(|copies| copies.mailed = Recipient::ALL.into_iter().filter(is_mailed).collect());
        }
    }
}
