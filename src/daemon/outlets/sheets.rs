//! Turns a finished game into the files in its folder, and the PDFs that outlets print and mail.

use std::panic::{AssertUnwindSafe, catch_unwind};

use tokio::sync::watch;

use super::Context;
use super::event::Sheets;
use super::withdrawal::Withdrawal;
use crate::api::{Notice, Notices};
use crate::config::Print;
use crate::daemon::storage::Storage;
use crate::daemon::timeline::Timeline;
use crate::game::equipment::{EquipmentFault, Subject};
use crate::game::{Game, Medium, Recipient, Style};
use crate::journal::{self, Owed, Progress};
use crate::scoresheet::{self, Fonts};

pub const BARE_TEXT: &str = "game-without-times.txt";

pub struct SheetRenderer {
    print: watch::Receiver<Print>,
    timeline: Timeline,
    storage: Storage,
    pub(super) notices: Notices,
    /// The fonts are loaded for the first sheet, so that they do not delay the daemon's start.
    pub(super) fonts: Option<Fonts>,
}

impl SheetRenderer {
    pub fn new(context: &Context) -> Self {
        Self {
            print: context.print.clone(),
            timeline: context.timeline,
            storage: context.storage.clone(),
            notices: context.notices.clone(),
            fonts: None,
        }
    }

    pub(super) fn style(&self) -> Style {
        self.print.borrow().style
    }

    pub fn make(&mut self, game: Game, owed: Owed, withdrawal: Withdrawal) -> Sheets {
        let pdfs = self.render(&game);
        if owed.files {
            self.save_files(&game, &pdfs, owed.copies.is_empty());
        }
        Sheets { game, owed, pdfs, withdrawal }
    }

    fn render(&mut self, game: &Game) -> Vec<(Recipient, Vec<u8>)> {
        let (style, fonts) = (self.style(), self.fonts.get_or_insert_with(Fonts::bundled));
        let report = |fault| self.notices.send(game.board(), Notice::Fault(fault));
        // New sheets replace the last ones, so whatever was wrong with those no longer matters.
        self.notices.send(game.board(), Notice::Faults(Subject::Sheets, Vec::new()));
        find_fonts(fonts, &scoresheet::users_text(game)).unwrap_or_else(report);
        let mut pdfs = Vec::new();
        for copy in Recipient::ALL {
            // A damaged font may also fail only when it is used.
            match catch_unwind(AssertUnwindSafe(|| scoresheet::pdf(game, copy, style, fonts))) {
                Ok(Ok(pdf)) => pdfs.push((copy, pdf)),
                Ok(Err(error)) => report(EquipmentFault::NoPdf { reason: Some(error.to_string()) }),
                Err(_) => report(EquipmentFault::NoPdf { reason: None }),
            }
        }
        pdfs
    }

    fn save_files(&self, game: &Game, pdfs: &[(Recipient, Vec<u8>)], unprinted: bool) {
        let is_console = game.rules().medium == Medium::Console;
        let text_file = |name: &str, text: String| (name.to_owned(), text.into_bytes());
        let mut files =
            Vec::from_iter(is_console.then(|| text_file(BARE_TEXT, scoresheet::text(game, false))));
        files.extend(pdfs.iter().map(|(copy, pdf)| (copy.file_name(), pdf.clone())));
        files.push(text_file("game.txt", scoresheet::text(game, self.style().clock_times || is_console)));
        files.push(text_file("game.pgn", scoresheet::pgn(game)));
        let receipt =
            journal::progress_line(&Progress::Filed { edition: game.editions() }, self.timeline.now());
        self.storage.file_sheets(game.board(), game.id().to_owned(), files, receipt, unprinted);
    }
}

/// Adds system fonts for the letters of `text` that the bundled font lacks. Fails if no font has some.
pub fn find_fonts(fonts: &mut Fonts, text: &str) -> Result<(), EquipmentFault> {
    // A damaged system font could cause a panic, which must not stop the other games' sheets.
    catch_unwind(AssertUnwindSafe(|| add_system_fonts(fonts, text)))
        .unwrap_or(Err(EquipmentFault::NoPdf { reason: None }))
}

fn add_system_fonts(fonts: &mut Fonts, text: &str) -> Result<(), EquipmentFault> {
    if !text.chars().any(|c| fonts.lacks(c)) {
        return Ok(());
    }
    let mut system = fontdb::Database::new();
    system.load_system_fonts();
    let mut faces: Vec<_> = system.faces().collect();
    faces.sort_by_key(|face| {
        (
            face.style != fontdb::Style::Normal,
            face.weight.0.abs_diff(400),
            !face.post_script_name.contains("Sans"),
            &face.post_script_name,
        )
    });
    for face in faces {
        if !text.chars().any(|c| fonts.lacks(c)) {
            break;
        }
        system.with_face_data(face.id, |data, index| fonts.add_if_needed(text, data, index));
    }
    let letters: String = text.chars().filter(|&c| fonts.lacks(c)).collect();
    if letters.is_empty() { Ok(()) } else { Err(EquipmentFault::NoFontFor { letters }) }
}
