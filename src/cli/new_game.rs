use std::io::Write;

use anyhow::anyhow;

use super::board_text;
use crate::api::{BoardStatus, Command, Target};
use crate::config::Bus;
use crate::daemon::frontends::dbus::Client;
use crate::game::{GameOptions, OptionSet};
use crate::text::Label;

/// Set up the next game on one board
///
/// Whatever you leave out is taken from the configuration.
#[derive(clap::Args)]
pub struct Args {
    /// The board's number
    board: u32,
    #[command(flatten)]
    players: Players,
    /// The round's number or name
    #[arg(long)]
    round: Option<String>,
    /// The section that the game is in
    #[arg(long, value_name = "NAME")]
    section: Option<String>,
    /// The time control, such as 90+30 or "40/90+30, 30+30". Write none to play without a clock
    #[arg(long, value_name = "CONTROL")]
    time_control: Option<String>,
    /// Play Chess960 from the position with this number (0 to 959). Without a number, the position is drawn by lot
    #[arg(long, value_name = "NUMBER", num_args = 0..=1, default_missing_value = "random", conflicts_with = "fen")]
    chess960: Option<String>,
    /// Start from this position, written in FEN (Forsyth-Edwards Notation)
    #[arg(long)]
    fen: Option<String>,
    /// Set another detail, such as event, site, date, arbiter or white_title, or any setting of the configuration's [game] section. You can repeat this option
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    set: Vec<(String, String)>,
}

#[derive(clap::Args)]
pub struct Players {
    /// White's name
    #[arg(long, value_name = "NAME")]
    white: Option<String>,
    /// Black's name
    #[arg(long, value_name = "NAME")]
    black: Option<String>,
    /// White's rating
    #[arg(long, value_name = "RATING")]
    white_rating: Option<String>,
    /// Black's rating
    #[arg(long, value_name = "RATING")]
    black_rating: Option<String>,
    /// The email address for White's scoresheet
    #[arg(long, value_name = "ADDRESS")]
    white_email: Option<String>,
    /// The email address for Black's scoresheet
    #[arg(long, value_name = "ADDRESS")]
    black_email: Option<String>,
}

impl Players {
    pub fn flags(self) -> [Flag; 6] {
        [
            ("white", self.white),
            ("black", self.black),
            ("white_rating", self.white_rating),
            ("black_rating", self.black_rating),
            ("white_email", self.white_email),
            ("black_email", self.black_email),
        ]
    }
}

/// The option that a flag stands for, and its value if it was given.
type Flag = (&'static str, Option<String>);

/// Returns the options as key and value text. A flag of its own comes after `--set`, and so overrides it.
pub fn options(set: Vec<(String, String)>, flags: impl IntoIterator<Item = Flag>) -> Vec<(String, String)> {
    set.into_iter()
        .chain(flags.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))))
        .collect()
}

pub fn key_and_value(text: &str) -> Result<(String, String), String> {
    let (key, value) = text.split_once('=').ok_or("write it like flag=arbiter")?;
    Ok((key.trim().to_owned(), value.to_owned()))
}

impl Args {
    pub async fn run(self, bus: Option<&Bus>, out: &mut impl Write) -> anyhow::Result<()> {
        let is_unusual = self.chess960.is_some() || self.fen.is_some();
        let flags = [
            ("round", self.round),
            ("section", self.section),
            ("time_control", self.time_control),
            ("chess960_position", self.chess960),
            ("start_fen", self.fen),
        ];
        let options = GameOptions::parse(options(self.set, self.players.flags().into_iter().chain(flags)))
            .map_err(|reason| anyhow!("Board {}: {reason}", self.board))?;
        let client = Client::find(bus).await?;
        client.send::<()>(Target::Board(self.board), Command::NewGame(Box::new(options))).await?;

        let board = client.board(self.board).await?;
        let control = board.time_control.in_words();
        writeln!(out, "Board {}: {}; {control}.", self.board, board_text::pairing(&board))?;
        warn_of_players_elsewhere(&board, &client.boards().await?);
        if is_unusual {
            write!(out, "\n{}\n{}\n\n", board_text::diagram(&board.fen).join("\n"), board.fen)?;
        }
        Ok(writeln!(out, "{}", board_text::summary(&board))?)
    }
}

fn warn_of_players_elsewhere(board: &BoardStatus, hall: &[BoardStatus]) {
    let names = |board: &BoardStatus| [board.white.name.clone(), board.black.name.clone()];
    for other in hall.iter().filter(|other| other.number != board.number && other.result.is_none()) {
        let is_there =
            |name: &Label| !name.is_empty() && names(other).iter().any(|other| other.key() == name.key());
        for name in names(board).into_iter().filter(is_there) {
            super::warn(&format!(
                "{name} is also on board {}, in {}",
                other.number,
                board_text::pairing(other)
            ));
        }
    }
}
