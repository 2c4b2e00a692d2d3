//! The thread that turns a finished game into files and print jobs.

use std::panic::AssertUnwindSafe;
use std::sync::mpsc;
use std::time::Instant;

use crate::daemon::outlets::broadcast::BroadcastHandle;
use crate::daemon::outlets::mail::{self, Mailer};
use crate::daemon::outlets::printer::{Printer, Task};
use crate::daemon::outlets::withdrawal::{Withdrawal, Withdrawals};
use crate::daemon::storage::Storage;
use crate::daemon::tables::handle::{TableMessage, Tables};
use crate::daemon::threads::rest_after;
use crate::daemon::timeline::Timeline;
use crate::game::{Entry, Game, IncidentKind, Medium};
use crate::journal::{self, Outlets, Owed, Progress};
use crate::scoresheet::{self, Fonts, Recipient, Style};
use crate::table::Event;
use crate::text::quoted;

pub const BARE_TEXT: &str = "game-without-times.txt";

pub enum Order {
    Make(Box<Game>, Owed),
    /// The result was undone or replaced, so its sheets and mail must not go out any more.
    Withdraw(String),
    /// No table holds this game any more.
    Retire(String),
}

impl Order {
    pub fn all_for(events: &[Event], outlets: &Outlets) -> Vec<Self> {
        let order = |event: &Event| match event {
            Event::Sheets { game, print } => {
                let sheets = Owed::in_full(if *print { &outlets.printed } else { &[] });
                let mail =
                    outlets.mail_for(game, events).into_iter().map(|copy| (copy, game.editions())).collect();
                Some(Self::Make(game.clone(), Owed { mail, ..sheets }))
            }
            Event::Entered(id, Entry::Rewind { .. } | Entry::Ended(_)) => Some(Self::Withdraw(id.clone())),
            Event::Shelved(game) => Some(Self::Retire(game.id().to_owned())),
            _ => None,
        };
        events.iter().filter_map(order).collect()
    }
}

#[derive(Clone)]
pub struct Sheets {
    queue: mpsc::Sender<Queued>,
    withdrawals: Withdrawals,
    printer: Printer,
    mailer: Mailer,
}

/// These pass through in order, so that the printer never hears of a game's end before its sheets.
enum Queued {
    Make(Box<Game>, Owed, Withdrawal),
    Retire(String),
}

pub struct SheetRenderer {
    pub style: Style,
    pub timeline: Timeline,
    pub storage: Storage,
    pub printer: Printer,
    pub mailer: Mailer,
    pub broadcast: Option<BroadcastHandle>,
    pub tables: Tables,
}

impl Sheets {
    pub fn start(workshop: SheetRenderer) -> std::io::Result<Self> {
        let (queue, orders) = mpsc::channel();
        let (printer, mailer) = (workshop.printer.clone(), workshop.mailer.clone());
        crate::daemon::threads::spawn_behind("sheets", move || {
            let mut fonts = Fonts::bundled();
            for order in orders {
                match order {
                    Queued::Make(game, owed, withdrawal) => {
                        let began = Instant::now();
                        workshop.make(&game, &owed, &withdrawal, &mut fonts);
                        std::thread::sleep(rest_after(began.elapsed()));
                    }
                    // The broadcast, the mailer and the printer each pass this on once they have done with the game.
                    Queued::Retire(id) => match &workshop.broadcast {
                        Some(studio) => studio.retire(id),
                        None => workshop.mailer.send(mail::Task::Retire(id)),
                    },
                }
            }
        })?;
        Ok(Self { queue, withdrawals: Withdrawals::default(), printer, mailer })
    }

    pub fn order(&self, order: Order) {
        match order {
            Order::Make(game, owed) => {
                let withdrawal = self.withdrawals.watch(game.id());
                self.queue.send(Queued::Make(game, owed, withdrawal)).ok();
            }
            Order::Withdraw(id) => {
                if self.withdrawals.withdraw(&id) {
                    self.mailer.send(mail::Task::DropWithdrawn);
                    self.printer.send(Task::DropWithdrawn);
                }
            }
            Order::Retire(id) => drop(self.queue.send(Queued::Retire(id))),
        }
    }
}

impl SheetRenderer {
    fn make(&self, game: &Game, owed: &Owed, withdrawal: &Withdrawal, fonts: &mut Fonts) {
        let (board, id, edition) = (game.table(), game.id().to_owned(), game.editions());
        let complain =
            |text| self.tables.send(board, TableMessage::Trouble(IncidentKind::Printer, Some(text)));
        // New sheets answer whatever was wrong with the last.
        self.tables.send(board, TableMessage::Trouble(IncidentKind::Printer, None));
        if let Some(complaint) = find_fonts(fonts, &scoresheet::users_text(game)) {
            complain(format!("{complaint}, and reprint"));
        }
        let mut pdfs = Vec::new();
        for copy in Recipient::ALL {
            // A system font is a stranger's file, and must not take the other games' sheets with it.
            let made =
                std::panic::catch_unwind(AssertUnwindSafe(|| scoresheet::pdf(game, copy, self.style, fonts)));
            match made
                .map_or(Err("cannot make the PDF".to_owned()), |made| made.map_err(|error| error.to_string()))
            {
                Ok(pdf) => pdfs.push((copy, pdf)),
                Err(error) => complain(format!("{error}; the moves are in game.txt in the game's folder")),
            }
        }
        if owed.files {
            let texts = [
                (
                    "game.txt",
                    scoresheet::text(game, self.style.clock_times || game.rules().medium == Medium::Console),
                ),
                ("game.pgn", scoresheet::pgn(game)),
            ];
            let files = pdfs.iter().map(|(copy, pdf)| (copy.file_name(), pdf.clone()));
            let mut files: Vec<_> =
                files.chain(texts.map(|(name, text)| (name.to_owned(), text.into_bytes()))).collect();
            if game.rules().medium == Medium::Console {
                files.insert(0, (BARE_TEXT.to_owned(), scoresheet::text(game, false).into_bytes()));
            }
            let receipt = journal::progress_line(&Progress::Filed { edition }, self.timeline.now());
            self.storage.file_sheets(board, id.clone(), files, receipt, owed.copies.is_empty());
        }
        if !owed.mail.is_empty() {
            let sheets = pdfs.iter().filter(|(copy, _)| owed.mail.contains_key(copy)).cloned().collect();
            self.mailer.send(mail::Task::Send(Box::new(game.clone()), sheets, withdrawal.clone()));
        }
        let copies =
            pdfs.into_iter().filter_map(|(copy, pdf)| Some((copy, pdf, owed.copies.get(&copy)?.clone())));
        self.printer.send(Task::Print {
            board,
            game: id,
            edition,
            copies: copies.collect(),
            withdrawal: withdrawal.clone(),
        });
    }
}

/// Adds system fonts for the letters that DejaVu lacks. Returns a complaint if no font has some.
pub fn find_fonts(fonts: &mut Fonts, text: &str) -> Option<String> {
    if !text.chars().any(|c| fonts.lacks(c)) {
        return None;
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
    let missing: String = text.chars().filter(|&c| fonts.lacks(c)).collect();
    (!missing.is_empty()).then(|| {
        format!(
            "no font has the letters {}; install one, such as fonts-noto-core or fonts-noto-cjk",
            quoted(&missing)
        )
    })
}
