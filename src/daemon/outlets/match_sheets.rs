//! Makes the sheet of a team match, once for each way in which the match has ended.
//!
//! A small file beside the sheet says what it shows and whether it has printed. So the same match can be
//! ordered any number of times, and after any restart.

use std::collections::BTreeMap;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::sheets::{SheetRenderer, find_fonts};
use super::withdrawal::{Withdrawal, Withdrawals};
use crate::api::Notice;
use crate::daemon::storage::{StateDir, read_file, replace};
use crate::game::{EquipmentFault, NO_BOARD};
use crate::journal::{Job, Stage, from_checked_line, to_checked_line};
use crate::scoresheet::{Fonts, match_pdf, match_text};
use crate::tournament::Match;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MatchPrinting {
    IfChanged,
    Again,
    /// Another computer prints the sheet, and this one only saves it.
    Elsewhere,
}

pub struct MatchSheet {
    /// No other match has this name.
    pub name: String,
    /// Faults are reported on this board.
    pub board: u32,
    pub pdf: Vec<u8>,
    pub receipt: Receipt,
    pub withdrawal: Withdrawal,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Receipt {
    #[serde(skip)]
    path: PathBuf,
    pub edition: u32,
    /// This is the checksum of the text on the sheet.
    shows: u32,
    /// CUPS may leave out the name of a job that has ended, so after a crash the job is found by this.
    pub job: Option<Job>,
    is_done: bool,
}

impl Receipt {
    /// Notes how far the printer has got, unless a later edition has been made since.
    pub fn note(&self, stage: Stage) {
        let stored = Self::load(&self.path);
        let noted = match stage {
            _ if stored.edition != self.edition => return,
            Stage::Held(job) => Self { job: Some(job), ..stored },
            Stage::Released => return,
            Stage::Done { .. } => Self { is_done: true, ..stored },
        };
        noted.save().unwrap_or_else(|error| tracing::warn!("cannot write {}: {error}", self.path.display()));
    }

    fn load(path: &Path) -> Self {
        let stored = read_file(path).ok().and_then(|bytes| from_checked_line(&bytes).ok());
        Self { path: path.to_owned(), ..stored.unwrap_or_default() }
    }

    fn save(&self) -> io::Result<()> {
        replace(&self.path, &to_checked_line(self))
    }
}

pub struct MatchSheets {
    dir: StateDir,
    withdrawals: Withdrawals,
    /// The printer has been given this edition of each match's sheet since the daemon started.
    ordered: BTreeMap<String, u32>,
}

impl MatchSheets {
    pub fn new(dir: StateDir, withdrawals: Withdrawals) -> Self {
        Self { dir, withdrawals, ordered: BTreeMap::new() }
    }

    /// Returns the sheet if it is to be printed now.
    pub fn make(
        &mut self,
        of: &Match,
        printing: MatchPrinting,
        renderer: &mut SheetRenderer,
    ) -> Option<MatchSheet> {
        let (folder, file) = (self.dir.round(&of.round), format!("match-{}", of.number?));
        let name = format!("{}-{file}", folder.file_name()?.display());
        if !of.has_a_sheet() {
            self.withdrawals.withdraw(&name);
            self.ordered.remove(&name);
            return None;
        }
        let text = match_text(of);
        let (mut receipt, shows) =
            (Receipt::load(&folder.join(format!("{file}.json"))), crc32fast::hash(text.as_bytes()));
        if printing == MatchPrinting::Again || receipt.edition == 0 || receipt.shows != shows {
            self.withdrawals.withdraw(&name);
            receipt = Receipt { edition: receipt.edition + 1, shows, job: None, is_done: false, ..receipt };
        }
        let was_ordered = self.ordered.insert(name.clone(), receipt.edition) == Some(receipt.edition);
        if receipt.is_done || was_ordered {
            return None;
        }
        receipt.is_done = printing == MatchPrinting::Elsewhere;
        let board =
            of.games.iter().map(|game| game.board).find(|&board| board != NO_BOARD).unwrap_or(NO_BOARD);
        let paper = renderer.style().paper;
        let report = |fault| renderer.notices.send(board, Notice::Fault(fault));
        let fonts = renderer.fonts.get_or_insert_with(Fonts::bundled);
        find_fonts(fonts, &text).unwrap_or_else(report);
        let pdf = match catch_unwind(AssertUnwindSafe(|| match_pdf(of, receipt.edition, paper, fonts))) {
            Ok(Ok(pdf)) => pdf,
            failure => {
                report(EquipmentFault::NoPdf {
                    reason: failure.ok().and_then(Result::err).map(|error| error.to_string()),
                });
                return None;
            }
        };
        let path = folder.join(format!("{file}.pdf"));
        match replace(&path, &pdf).and_then(|()| receipt.save()) {
            Ok(()) => tracing::info!("the match sheet is in {}", path.display()),
            Err(error) => tracing::error!("cannot write {}: {error}", path.display()),
        }
        (!receipt.is_done).then(|| MatchSheet {
            withdrawal: self.withdrawals.watch(&name),
            name,
            board,
            pdf,
            receipt,
        })
    }
}
