//! Teaches boards their pieces, and remembers what they have been taught.

use std::collections::BTreeMap;

use crate::api::Error;
use crate::board::{CableAnswer, CableCommand, PieceSet};
use crate::config::Board;
use crate::daemon::links::Links;
use crate::daemon::storage::{StateDir, piece_sets};
use crate::daemon::tables::handle::NoAnswer;
use crate::game::BOARD_IS_SILENT;
use crate::table::Refusal;

pub struct PieceSets {
    state_dir: StateDir,
    by_board: BTreeMap<u32, PieceSet>,
}

impl PieceSets {
    pub fn new(state_dir: StateDir) -> Self {
        Self { state_dir, by_board: BTreeMap::new() }
    }

    pub fn of(&self, board: u32) -> PieceSet {
        self.by_board.get(&board).cloned().unwrap_or_default()
    }

    /// Reads the sets of any of these boards that need one and are new.
    pub async fn load(&mut self, boards: Vec<&Board>) {
        for board in boards.into_iter().filter(|board| needs_calibration(board)).map(Board::number) {
            if !self.by_board.contains_key(&board) {
                let path = self.state_dir.piece_set(board);
                let load = move || {
                    let complain = |fault: &String| {
                        tracing::warn!(
                            "cannot use {} ({fault}); calibrate board {board} again",
                            path.display()
                        );
                    };
                    piece_sets::load(&path).inspect_err(complain).unwrap_or_default()
                };
                self.by_board.insert(board, tokio::task::spawn_blocking(load).await.unwrap_or_default());
            }
        }
    }

    /// Learns the pieces that stand on a board, and returns how many there are. If this fails, the board
    /// keeps the set that it had.
    pub async fn calibrate(&mut self, board: &Board, links: &Links) -> Result<u32, Error> {
        let number = board.number();
        let port = board.port.as_ref().filter(|_| needs_calibration(board)).ok_or_else(|| {
            Error::bad_argument(format!("board {number} needs no calibration; only a Certabo board does"))
        })?;
        let Some(CableAnswer::Calibrated(learnt)) = links.ask(port, CableCommand::Calibrate).await else {
            return Err(Refusal::BoardDiffers(BOARD_IS_SILENT.to_owned()).into());
        };
        let set = learnt.map_err(|fault| Refusal::BoardDiffers(fault.to_string()))?;
        let (path, to_save) = (self.state_dir.piece_set(number), set.clone());
        let save = move || {
            piece_sets::save(&path, &to_save).map_err(|error| {
                format!("cannot write {} ({error}); check the disk, and calibrate again", path.display())
            })
        };
        tokio::task::spawn_blocking(save).await.map_err(|_| NoAnswer)?.map_err(Error::Failed)?;
        let count = set.0.len().try_into().unwrap_or_default();
        self.by_board.insert(number, set);
        Ok(count)
    }
}

fn needs_calibration(board: &Board) -> bool {
    board.port.as_ref().is_some_and(|port| port.protocol.needs_calibration())
}
