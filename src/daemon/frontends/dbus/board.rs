//! `org.boardkeeper.Board1`: what anyone may know about a board.

use std::sync::Arc;

use tokio::sync::watch;
use zbus::interface;
use zbus::message::Header;
use zbus::object_server::SignalEmitter;

use super::error::Error;
use super::properties::{BoardProperties, signed_millis};
use super::requester::Requester;
use crate::api::{BoardStatus, Command, Snapshot};
use crate::daemon::timeline::Timeline;
use crate::game::fen;
use crate::speech::announcement;
use crate::table::{Event, for_board};
use crate::text::or_blank;

pub struct Board {
    pub number: u32,
    pub snapshot: watch::Receiver<Arc<Snapshot>>,
    pub timeline: Timeline,
    pub requester: Requester,
}

impl Board {
    fn status(&self) -> BoardProperties {
        BoardStatus::in_brief(self.number, &self.snapshot.borrow(), self.timeline.now()).into()
    }

    pub async fn signal(emitter: &SignalEmitter<'_>, board: u32, event: &Event) -> zbus::Result<()> {
        let count = |plies: &usize| u32::try_from(*plies).unwrap_or(u32::MAX);
        match event {
            Event::Moved { ply, san, uci, clocks, .. } => {
                Self::moved(
                    emitter,
                    count(ply),
                    san,
                    &uci.to_string(),
                    signed_millis(clocks.white),
                    signed_millis(clocks.black),
                )
                .await
            }
            Event::Retracted { plies_left } => Self::retracted(emitter, count(plies_left)).await,
            Event::Settled { ply, .. } => Self::settled(emitter, count(ply)).await,
            Event::DrawOffered(color) => Self::draw_offered(emitter, &color.to_string()).await,
            Event::Incident(incident) => {
                Self::incident(emitter, incident.kind().as_str(), &for_board(board, &incident.text())).await
            }
            Event::Finished { score, termination, .. } => {
                Self::finished(emitter, score.as_str(), termination.as_str()).await
            }
            _ => Ok(()),
        }?;
        match announcement(event) {
            Some((kind, text)) => Self::announcement(emitter, kind, &text).await,
            None => Ok(()),
        }
    }
}

// The properties that change as a clock runs are marked as sending no signal, which tells clients
// not to cache them. `signals.rs` still sends them whenever the clocks switch.
#[interface(name = "org.boardkeeper.Board1")]
impl Board {
    async fn get_pgn(&self, #[zbus(header)] call: Header<'_>) -> Result<String, Error> {
        self.requester.send(&call, Command::GetPgn).await
    }

    async fn get_text(&self, #[zbus(header)] call: Header<'_>) -> Result<String, Error> {
        self.requester.send(&call, Command::GetText { with_times: true }).await
    }

    #[zbus(property)]
    fn number(&self) -> u32 {
        self.status().number
    }

    #[zbus(property)]
    fn connected(&self) -> bool {
        self.status().connected
    }

    #[zbus(property)]
    fn phase(&self) -> String {
        self.status().phase
    }

    #[zbus(property)]
    fn game_id(&self) -> String {
        self.status().game_id
    }

    #[zbus(property)]
    fn white(&self) -> String {
        self.status().white
    }

    #[zbus(property)]
    fn black(&self) -> String {
        self.status().black
    }

    #[zbus(property)]
    fn round(&self) -> String {
        self.status().round
    }

    #[zbus(property)]
    fn next(&self) -> String {
        self.status().next
    }

    #[zbus(property)]
    fn time_control(&self) -> String {
        self.status().time_control
    }

    #[zbus(property)]
    fn fen(&self) -> String {
        fen(&self.snapshot.borrow().view.position)
    }

    #[zbus(property)]
    fn sensed(&self) -> String {
        or_blank(self.snapshot.borrow().view.sensed.as_ref())
    }

    #[zbus(property)]
    fn moves(&self) -> Vec<String> {
        self.snapshot.borrow().moves.iter().map(|ply| ply.san.to_string()).collect()
    }

    #[zbus(property)]
    fn turn(&self) -> String {
        self.status().turn
    }

    #[zbus(property)]
    fn running(&self) -> String {
        self.status().running
    }

    #[zbus(property(emits_changed_signal = "false"))]
    fn white_ms(&self) -> i64 {
        self.status().white_ms
    }

    #[zbus(property(emits_changed_signal = "false"))]
    fn black_ms(&self) -> i64 {
        self.status().black_ms
    }

    #[zbus(property)]
    fn white_moves(&self) -> u32 {
        self.status().white_moves
    }

    #[zbus(property)]
    fn black_moves(&self) -> u32 {
        self.status().black_moves
    }

    #[zbus(property(emits_changed_signal = "false"))]
    fn white_periods(&self) -> u32 {
        self.status().white_periods
    }

    #[zbus(property(emits_changed_signal = "false"))]
    fn black_periods(&self) -> u32 {
        self.status().black_periods
    }

    #[zbus(property(emits_changed_signal = "false"))]
    fn white_block_moves(&self) -> u32 {
        self.status().white_block_moves
    }

    #[zbus(property(emits_changed_signal = "false"))]
    fn black_block_moves(&self) -> u32 {
        self.status().black_block_moves
    }

    #[zbus(property(emits_changed_signal = "false"))]
    fn move_ms(&self) -> i64 {
        self.status().move_ms
    }

    #[zbus(property)]
    fn draw_offer(&self) -> String {
        self.status().draw_offer
    }

    #[zbus(property)]
    fn repetitions(&self) -> u32 {
        self.status().repetitions
    }

    #[zbus(property)]
    fn halfmove_clock(&self) -> u32 {
        self.status().halfmove_clock
    }

    #[zbus(property)]
    fn result(&self) -> String {
        self.status().result
    }

    #[zbus(property)]
    fn termination(&self) -> String {
        self.status().termination
    }

    #[zbus(property)]
    fn attention(&self) -> String {
        self.status().attention
    }

    #[zbus(property)]
    fn hint(&self) -> String {
        self.status().hint
    }

    #[zbus(property)]
    fn printing(&self) -> String {
        self.status().printing
    }

    #[zbus(property)]
    fn folder(&self) -> String {
        self.status().folder
    }

    #[zbus(property)]
    fn white_illegal_moves(&self) -> u32 {
        self.status().white_illegal_moves
    }

    #[zbus(property)]
    fn black_illegal_moves(&self) -> u32 {
        self.status().black_illegal_moves
    }

    #[zbus(property)]
    fn event(&self) -> String {
        self.status().event
    }

    #[zbus(property)]
    fn section(&self) -> String {
        self.status().section
    }

    #[zbus(property)]
    fn table(&self) -> u32 {
        self.status().table
    }

    #[zbus(property)]
    fn computer(&self) -> String {
        self.status().computer
    }

    #[zbus(property)]
    fn in_reach(&self) -> bool {
        self.status().in_reach
    }

    #[zbus(signal)]
    async fn moved(
        emitter: &SignalEmitter<'_>,
        ply: u32,
        san: &str,
        uci: &str,
        white_ms: i64,
        black_ms: i64,
    ) -> zbus::Result<()>;

    #[zbus(signal)]
    async fn retracted(emitter: &SignalEmitter<'_>, plies_left: u32) -> zbus::Result<()>;

    #[zbus(signal)]
    async fn settled(emitter: &SignalEmitter<'_>, ply: u32) -> zbus::Result<()>;

    #[zbus(signal)]
    async fn draw_offered(emitter: &SignalEmitter<'_>, colour: &str) -> zbus::Result<()>;

    #[zbus(signal)]
    async fn incident(emitter: &SignalEmitter<'_>, kind: &str, text: &str) -> zbus::Result<()>;

    #[zbus(signal)]
    async fn announcement(emitter: &SignalEmitter<'_>, kind: &str, text: &str) -> zbus::Result<()>;

    #[zbus(signal)]
    async fn finished(emitter: &SignalEmitter<'_>, result: &str, termination: &str) -> zbus::Result<()>;
}
