//! Lets the hall look at all its games, and change its ledger, without doing I/O on the caller's thread.

use std::sync::PoisonError;

use futures_util::future::join_all;

use super::Hall;
use crate::api::{Error, GameView};
use crate::daemon::storage::{Catalog, Index, StateDir};
use crate::daemon::tables::handle::{NoAnswer, TableHandle};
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
        self.with_index(move |index| index.with_catalog(held, &ledger.events, look)).await
    }

    /// Call this when a game's heading has been changed, or the game has become void or no longer is.
    pub(super) async fn list_anew(&self, id: &str) -> Result<(), Error> {
        let id = id.to_owned();
        self.with_index(move |index| index.forget(&id)).await
    }

    pub(super) async fn ledger(&self) -> Result<Ledger, Error> {
        let mut ledger = self.ledger.lock().await;
        if ledger.is_none() {
            *ledger = Some(self.on_disk(StateDir::load_ledger).await?);
        }
        Ok(ledger.clone().unwrap_or_default())
    }

    /// The caller must hold the change lock. If the ledger cannot be saved, it stays as it was.
    pub(super) async fn change_ledger(&self, change: impl FnOnce(&mut Ledger)) -> Result<(), Error> {
        let old = self.ledger().await?;
        let mut new = old.clone();
        change(&mut new);
        if new != old {
            let saved = self.on_disk(move |dir| dir.save_ledger(&new).map(|()| new)).await?;
            *self.ledger.lock().await = Some(saved);
            self.services.lineup_news.send_replace(());
            for pairing in &old.boardless {
                self.services.game_changed(&pairing.heading, None);
            }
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
