//! Begins a new event, which closes the earlier ones.

use std::collections::BTreeMap;

use super::Hall;
use crate::api::Error;
use crate::daemon::storage::Catalog;
use crate::game::Heading;
use crate::text::{Label, listed_briefly, quoted};
use crate::tournament::{GivenName, Summary};

/// What there is to know of an open event before it is closed.
struct OpenEvent {
    name: Label,
    /// These games are in play, or have not begun.
    undecided: Vec<Heading>,
}

impl Hall {
    /// Returns what has changed, in sentences.
    pub(super) async fn new_event(&self, name: Label, keep: &[Label]) -> Result<Vec<String>, Error> {
        let _lock = self.change_lock.lock().await;
        self.require_every_computer()?;
        let mut open = self.look(open_events).await?;
        if let Some(unknown) = keep.iter().find(|kept| open.remove(&kept.key()).is_none()) {
            let unknown = quoted(unknown.as_str());
            return Err(Error::bad_argument(format!(
                "no open event is called {unknown}; `boardkeeper results --all` lists the events"
            )));
        }
        if let Some(event) = open.values().find(|event| !event.undecided.is_empty()) {
            let games = listed_briefly(event.undecided.iter().map(Heading::pairing_and_round));
            let keep = quoted(event.name.as_str());
            return Err(Error::wrong_phase(format!(
                "the last event still has {games}; give each a result or take it out with void, or let that event go on with --keep {keep}"
            )));
        }
        let configured = self
            .all_boards
            .snapshots()
            .first()
            .map(|(_, snapshot)| snapshot.board.defaults.heading.event.clone());
        let (configured, now) = (configured.unwrap_or_default(), self.services.timeline.now());
        self.change_ledger(|ledger| {
            for name in open.keys() {
                ledger.events.close(name, now);
            }
            ledger.section_rules.retain(|section, _| !open.contains_key(&section.event));
            ledger.given_name = (!name.is_empty()).then(|| GivenName { name: name.clone(), configured });
        })
        .await?;
        self.services.match_news.send(None).ok();
        let names = open.values().map(|event| event.name.or("the event without a name").to_owned());
        let closed = (!open.is_empty()).then(|| format!("Closed {}", listed_briefly(names)));
        let begun = format!("{} has begun, and its rounds count from 1", name.or("A new event"));
        Ok(closed.into_iter().chain([begun]).collect())
    }
}

/// Returns the open events by their names in lower case.
fn open_events(mut catalog: Catalog) -> BTreeMap<String, OpenEvent> {
    let mut open = BTreeMap::new();
    for game in catalog.listings.iter().filter(|game| game.closed_at(catalog.events).is_none()) {
        open.entry(game.section.event.clone()).or_insert_with(|| {
            let name = catalog
                .read(game)
                .map_or_else(|_| Label::from_stored(&game.section.event), |game| game.heading.event);
            OpenEvent { name, undecided: Vec::new() }
        });
    }
    // A casual game is in no round, so it makes no difference which event it is counted in.
    let is_undecided = |game: &Summary| {
        game.result.is_none() && !game.heading.round.is_empty() && (game.is_in_play() || game.setup.arranged)
    };
    for Summary { heading, .. } in catalog.around([]).into_iter().filter(is_undecided) {
        open.entry(heading.event.key()).and_modify(|event| event.undecided.push(heading));
    }
    open
}
