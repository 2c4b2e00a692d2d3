//! Gives a finished game's files. A copy of another computer's game has none, so they are made when they are asked for.

use std::panic::catch_unwind;
use std::path::Path;

use tokio::sync::watch;

use super::sheets::find_fonts;
use crate::config::Print;
use crate::daemon::storage::{JOURNAL, StateDir, read_file};
use crate::game::Recipient;
use crate::journal;
use crate::scoresheet::{self, Fonts};

#[derive(Clone)]
pub struct GameFiles {
    pub state_dir: StateDir,
    pub print: watch::Receiver<Print>,
}

impl GameFiles {
    /// This blocks.
    pub fn read(&self, path: &Path) -> Option<Vec<u8>> {
        if !path.starts_with(self.state_dir.copies()) {
            return read_file(path).ok();
        }
        let (journal, style) = (read_file(&path.with_file_name(JOURNAL)).ok()?, self.print.borrow().style);
        let make = || {
            let game = journal::read(&journal).ok()?.game.filter(|game| game.ending().is_some())?;
            let Some(copy) = Recipient::ALL.into_iter().find(|copy| path.ends_with(copy.file_name())) else {
                return Some(scoresheet::pgn(&game).into());
            };
            let mut fonts = Fonts::bundled();
            find_fonts(&mut fonts, &scoresheet::users_text(&game)).ok();
            scoresheet::pdf(&game, copy, style, &fonts).ok()
        };
        // A damaged system font could cause a panic.
        catch_unwind(make).ok().flatten()
    }
}
