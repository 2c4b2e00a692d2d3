//! Tells the broadcast which games there are, and which rounds go to Lichess.

use std::sync::Arc;
use std::time::Duration;

use super::Hall;
use crate::api::{Error, LichessId, LichessRound, PushView};
use crate::broadcast::Lineup;

/// News is left to gather for this long, because a whole round is seated or begins at once.
const GATHER: Duration = Duration::from_millis(100);
/// Without any news, the games are listed again this often, because old ones leave the broadcast by age.
const REFRESH: Duration = Duration::from_secs(30);

impl Hall {
    pub async fn follow_lineup(self, delay: Duration) {
        let mut news = self.services.lineup_news.subscribe();
        loop {
            tokio::time::sleep(GATHER).await;
            let lock = self.change_lock.lock().await;
            news.mark_unchanged();
            let shown = self.services.timeline.delayed(delay);
            let lineup = self
                .look(move |catalog| Lineup::of(&catalog.listings, catalog.held(), catalog.events, shown))
                .await;
            drop(lock);
            match lineup {
                // A game that began meanwhile could be there twice, once as its pairing.
                _ if news.has_changed().unwrap_or(false) => continue,
                Ok(lineup) => drop(self.services.outlets.broadcast.lineup.send_replace(Arc::new(lineup))),
                Err(error) => tracing::error!("cannot list the games for the broadcast: {error}"),
            }
            tokio::time::timeout(REFRESH, news.changed()).await.ok();
        }
    }

    pub(super) async fn set_lichess_round(
        &self,
        round: LichessRound,
        id: Option<LichessId>,
    ) -> Result<Vec<String>, Error> {
        self.require_lichess()?;
        let _lock = self.change_lock.lock().await;
        self.change_choices(|choices, configured| {
            choices.set_lichess_round(round.clone(), id.clone(), configured)
        })
        .await?;
        let Some(id) = id else {
            return Ok(vec![format!("Round {round} is not pushed to Lichess.")]);
        };
        let done = format!("Round {round} is pushed to the round {id} on Lichess.");
        self.services.outlets.broadcast.lichess.renewals.send(id).ok();
        let is_seated = self.seated_rounds().iter().any(|seated| seated.is_same(&round));
        Ok([done]
            .into_iter()
            .chain((!is_seated).then(|| "The push begins when a round with that name is seated.".to_owned()))
            .collect())
    }

    /// Lists the rounds that have an id, and then those that are broadcast and have none.
    pub(super) fn lichess_rounds(&self) -> Result<Vec<PushView>, Error> {
        self.require_lichess()?;
        let lichess = &self.services.outlets.broadcast.lichess;
        let (rounds, states) = (lichess.rounds.borrow(), lichess.states.borrow());
        let pushed = rounds.iter().map(|(round, id)| PushView {
            round: round.to_string(),
            id: id.to_string(),
            state: states.get(id).map_or("about to be sent", String::as_str).to_owned(),
        });
        let others = self.seated_rounds().into_iter().filter(|round| rounds.id_of(round).is_none());
        let others = others.map(|round| PushView {
            round: round.to_string(),
            id: String::new(),
            state: "it has no id of its own".to_owned(),
        });
        Ok(pushed.chain(others).collect())
    }

    fn seated_rounds(&self) -> Vec<LichessRound> {
        self.services
            .outlets
            .broadcast
            .shown
            .borrow()
            .rounds
            .iter()
            .filter_map(|round| round.short_name().parse().ok())
            .collect()
    }

    fn require_lichess(&self) -> Result<(), Error> {
        if self.services.outlets.broadcast.lichess.renewals.is_closed() {
            return Err(Error::wrong_phase(
                "nothing is pushed to Lichess; add [broadcast.lichess] with a token_file to the configuration, and restart the daemon",
            ));
        }
        Ok(())
    }
}
