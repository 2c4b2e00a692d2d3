use std::io::Write;

use super::status;
use crate::clock::TimeControl;
use crate::config::Bus;
use crate::daemon::frontends::dbus::Client;

/// Set up a board's next game; what is left out comes from the configuration
#[derive(clap::Args)]
pub struct Args {
    /// The board's number
    board: u32,
    #[command(flatten)]
    players: Players,
    /// The round
    #[arg(long)]
    round: Option<String>,
    /// Such as 90+30, or "40/90+30, 30+30", or none
    #[arg(long, value_name = "CONTROL")]
    time_control: Option<String>,
    /// Play Chess960 from this position, 0 to 959, or from one drawn by lot
    #[arg(long, value_name = "NUMBER", num_args = 0..=1, default_missing_value = "random", conflicts_with = "fen")]
    chess960: Option<String>,
    /// Start from this position
    #[arg(long)]
    fen: Option<String>,
    /// Any other key of [game], or event, site, date, arbiter, white_title and the like; may be repeated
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
    /// Where to mail White's sheet
    #[arg(long, value_name = "ADDRESS")]
    white_email: Option<String>,
    /// Where to mail Black's sheet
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

/// A flag of its own comes after `--set`, and so overrides it.
pub fn options(set: Vec<(String, String)>, flags: impl IntoIterator<Item = Flag>) -> Vec<(String, String)> {
    set.into_iter()
        .chain(flags.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))))
        .collect()
}

/// `control` is as the daemon writes it.
pub fn control_in_words(control: &str) -> String {
    TimeControl::from_stored(control).map_or(control.to_owned(), |control| control.in_words())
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
            ("time_control", self.time_control),
            ("chess960_position", self.chess960),
            ("start_fen", self.fen),
        ];
        let client = Client::find(bus).await?;
        client.new_game(self.board, options(self.set, self.players.flags().into_iter().chain(flags))).await?;

        let board = client.board(self.board).await?;
        let control = control_in_words(&board.time_control);
        writeln!(out, "Board {}: {}; {control}.", self.board, status::pairing(&board))?;
        if is_unusual {
            write!(out, "\n{}\n{}\n\n", status::diagram(&board.fen).join("\n"), board.fen)?;
        }
        Ok(writeln!(out, "{}", status::summary(&board))?)
    }
}
