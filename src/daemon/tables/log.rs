//! Writes a table's events to the log.

use crate::table::Event;
use crate::text::player;

pub fn event(event: &Event) {
    match event {
        Event::Moved { label, .. } => tracing::debug!("{label}"),
        Event::Retracted { plies_left } => tracing::debug!("back to ply {plies_left}"),
        Event::DrawOffered(color) => tracing::info!("{} offers a draw", player(*color)),
        Event::PressIgnored(color) => tracing::info!("{}'s Draw? is ignored", player(*color)),
        Event::Incident(incident) => tracing::warn!("{}: {}", incident.kind().as_str(), incident.text()),
        Event::Finished { score, words, .. } => tracing::info!("{score}: {words}"),
        _ => {}
    }
}
