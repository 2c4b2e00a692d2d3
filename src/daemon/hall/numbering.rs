//! Numbers the boards on some ports, as the arbiter lifts a king on each.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{mpsc, watch};

use super::Hall;
use crate::api::{Error, FoundBoard, Numbering, NumberingStage};
use crate::config::{self, Found, Settings};
use crate::daemon::links::finder::{self, Heard};
use crate::daemon::threads::on_own_runtime;

/// If the arbiter walks away from a numbering, the links get their ports back after this long.
const LONGEST_PAUSE: Duration = Duration::from_mins(20);
const MOST_NOTES: usize = 50;

/// How far a numbering has got. It is stopped by dropping the receiver of this.
#[derive(Default)]
pub(super) struct Progress {
    stage: NumberingStage,
    boards: Vec<(Found, Option<u32>)>,
    /// These numbers are still to be given, with the next one last.
    numbers: Vec<u32>,
    notes: Vec<String>,
}

impl Hall {
    pub(super) async fn begin_numbering(&self, ports: Vec<PathBuf>, first: Option<u32>) -> Result<(), Error> {
        let mut current = self.numbering.lock().await;
        if current.as_ref().is_some_and(is_going_on) {
            return Err(Error::wrong_phase("boards are being numbered already; finish that, or cancel it"));
        }
        if ports.is_empty() || first == Some(0) {
            return Err(Error::bad_argument("tick at least one port, and begin with a number from 1 up"));
        }
        let (mut settings, borrowed) = (self.settings().await?, self.borrow_ports(&ports).await?);
        // The numbers of the other computers' boards are not free.
        let elsewhere = self.remote_boards().into_values();
        settings.boards.extend(
            elsewhere
                .map(|board| config::Board { first_game: Arc::new(board.defaults.0), ..Default::default() }),
        );
        let (progress, receiver) =
            watch::channel(Progress { stage: NumberingStage::Searching, ..Progress::default() });
        let work = on_own_runtime("numbering", async move || {
            tokio::select! {
                () = number(ports, first, &settings, &progress) => {}
                () = progress.closed() => {}
            }
        });
        tokio::spawn(async move {
            work.await;
            drop(borrowed);
        });
        *current = Some(receiver);
        Ok(())
    }

    pub(super) async fn numbering(&self) -> Numbering {
        let current = self.numbering.lock().await;
        let Some(progress) =
            current.as_ref().filter(|progress| is_going_on(progress)).map(watch::Receiver::borrow)
        else {
            return Numbering::default();
        };
        let board = |(found, number): &(Found, Option<u32>)| FoundBoard {
            number: *number,
            description: in_words(found),
        };
        Numbering {
            stage: progress.stage,
            next: progress.numbers.last().copied(),
            boards: progress.boards.iter().map(board).collect(),
            notes: progress.notes.clone(),
        }
    }

    /// The boards that have no number become spares. Returns what has changed, in sentences.
    pub(super) async fn end_numbering(&self, keep: bool) -> Result<Vec<String>, Error> {
        let mut current = self.numbering.lock().await;
        let boards = current.as_ref().map(|progress| progress.borrow().boards.clone()).unwrap_or_default();
        let mut changes = Vec::new();
        if keep {
            if boards.iter().all(|(_, number)| number.is_none()) {
                return Err(Error::wrong_phase(
                    "no board has a number yet; lift a king on one, and put it back",
                ));
            }
            let _lock = self.change_lock.lock().await;
            self.require_no_game_on(boards.iter().filter_map(|(_, number)| *number))?;
            changes = self
                .change_choices(|choices, configured| {
                    for (found, number) in boards {
                        match number {
                            Some(number) => choices.assign(number, Some(found), configured),
                            None => choices.add_spare(found),
                        }
                    }
                    Ok(())
                })
                .await?;
        }
        *current = None;
        Ok(changes)
    }
}

fn is_going_on(progress: &watch::Receiver<Progress>) -> bool {
    progress.has_changed().is_ok()
}

async fn number(
    ports: Vec<PathBuf>,
    first: Option<u32>,
    settings: &Settings,
    progress: &watch::Sender<Progress>,
) {
    let (sender, mut heard) = mpsc::unbounded_channel();
    let tell = sender.clone();
    let search = finder::find(ports, None, settings, move |news| drop(tell.send(news))).await;
    let mut numbers = finder::numbers_for(&search.boards, first, settings);
    numbers.reverse();
    progress.send_replace(Progress {
        stage: NumberingStage::Found,
        boards: search.boards.into_iter().map(|found| (found, None)).collect(),
        numbers,
        notes: search.other_ports.into_iter().map(|(_, complaint)| complaint).collect(),
    });
    // `sender` is still here, so the notes stay on show even if no board is left to be heard.
    while let Ok(Some(news)) = tokio::time::timeout(LONGEST_PAUSE, heard.recv()).await {
        progress.send_modify(|progress| match news {
            Heard::King(index, _) => {
                if let Some((_, number @ None)) = progress.boards.get_mut(index) {
                    *number = progress.numbers.pop();
                }
            }
            Heard::Note(text) if progress.notes.len() < MOST_NOTES => progress.notes.push(text),
            Heard::Note(_) => {}
        });
    }
}

fn in_words(found: &Found) -> String {
    let known_by = match (found.serial, found.address) {
        (Some(serial), _) => format!(" with serial number {serial}"),
        (None, Some(address)) => format!(" at address {address}"),
        (None, None) => String::new(),
    };
    format!("{}{known_by} on {}", found.protocol.board_name(), found.device.display())
}
