//! Lets the hall look at all its games, and change its ledger, without doing I/O on the caller's thread.

use std::collections::BTreeSet;
use std::sync::PoisonError;

use futures_util::future::join_all;

use super::Hall;
use crate::api::{Error, GameView};
use crate::daemon::storage::{Catalog, Index, StateDir};
use crate::daemon::tables::handle::{NoAnswer, TableHandle};
use crate::table::Refusal;
use crate::tournament::{Ledger, Summary};

impl Hall {
    /// Lets `look` see every game and pairing.
    pub(super) async fn look<T: Send + 'static>(
        &self,
        look: impl FnOnce(Catalog) -> T + Send + 'static,
    ) -> Result<T, Error> {
        let (ledger, boards) = (self.ledger().await?, self.tables.boards());
        let mut held: Vec<_> = ledger.boardless.into_iter().map(Summary::of_pairing).collect();
        let answers: Vec<_> = boards.values().map(TableHandle::held_games).collect();
        for board in join_all(answers).await.into_iter().flatten() {
            held.extend(board.games.into_iter().chain(board.next.map(Summary::of_pairing)));
        }
        let remote = self.remote_boards();
        held.extend(remote.values().filter_map(|board| Some(Summary::of_pairing(board.next.clone()?.0))));
        let elsewhere = remote.into_values().flat_map(|board| board.games).collect();
        let cluster = self.cluster().cloned();
        self.with_index(move |index| {
            for id in cluster.iter().flat_map(|cluster| cluster.relisted_copies.send_replace(BTreeSet::new()))
            {
                index.forget(&id);
            }
            index.with_catalog(held, &ledger.events, |catalog| {
                look(catalog.with_games_held_elsewhere(elsewhere))
            })
        })
        .await
    }

    /// Call this when a game's heading has been changed, or the game has become void or no longer is.
    pub(super) async fn list_anew(&self, id: &str) -> Result<(), Error> {
        let id = id.to_owned();
        self.with_index(move |index| index.forget(&id)).await
    }

    pub(super) async fn ledger(&self) -> Result<Ledger, Error> {
        self.current_ledger(&mut *self.ledger.lock().await).await
    }

    /// In a hall of several computers, this first takes in what the others have changed.
    async fn current_ledger(&self, known: &mut Option<Ledger>) -> Result<Ledger, Error> {
        let own = match known {
            Some(own) => own.clone(),
            None => known.insert(self.on_disk(StateDir::load_ledger).await?).clone(),
        };
        let Some(cluster) = self.cluster() else {
            return Ok(own);
        };
        let shared = cluster.directory.borrow().ledger_over(&own);
        self.keep_ledger(known, &own, &shared).await?;
        Ok(shared)
    }

    /// The caller must hold the change lock. If the ledger cannot be saved, it stays as it was. Returns whether it has
    /// changed.
    pub(super) async fn change_ledger(&self, change: impl FnOnce(&mut Ledger)) -> Result<bool, Error> {
        let old = self.ledger().await?;
        let mut new = old.clone();
        change(&mut new);
        if new == old {
            return Ok(false);
        }
        if let Some(cluster) = self.cluster() {
            cluster.replace_ledger(&old, &new).await.map_err(|reason| {
                Refusal::OutOfReach(format!("this concerns the whole hall, and was not done: {reason}"))
            })?;
        }
        self.keep_ledger(&mut *self.ledger.lock().await, &old, &new).await?;
        Ok(true)
    }

    async fn keep_ledger(&self, known: &mut Option<Ledger>, old: &Ledger, new: &Ledger) -> Result<(), Error> {
        if new != old {
            let unsaved = new.clone();
            *known = Some(self.on_disk(move |dir| dir.save_ledger(&unsaved).map(|()| unsaved)).await?);
            self.services.lineup_news.send_replace(());
            for pairing in &old.boardless {
                self.services.game_changed(&pairing.heading, None);
            }
        }
        if let Some(cluster) = self.cluster() {
            cluster.own.send_if_modified(|own| own.ledger.replace(new.clone()).as_ref() != Some(new));
        }
        Ok(())
    }

    pub(super) async fn on_disk<T: Send + 'static>(
        &self,
        work: impl FnOnce(&StateDir) -> Result<T, String> + Send + 'static,
    ) -> Result<T, Error> {
        let dir = self.services.state_dir.clone();
        tokio::task::spawn_blocking(move || work(&dir)).await.map_err(|_| NoAnswer)?.map_err(Error::Failed)
    }

    /// A result must be accepted even if the ledger cannot be read, so this does without it then.
    pub(super) async fn view(&self, game: Summary) -> GameView {
        GameView::new(game, &self.ledger().await.unwrap_or_default().events)
    }

    async fn with_index<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Index) -> T + Send + 'static,
    ) -> Result<T, Error> {
        let index = self.index.clone();
        self.on_disk(move |_| Ok(work(&mut index.lock().unwrap_or_else(PoisonError::into_inner)))).await
    }
}
