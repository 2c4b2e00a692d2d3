use std::io::Write;

use super::games::Rounds;
use crate::config::Bus;
use crate::daemon::frontends::dbus::Client;
use crate::tournament::{FileFormat, Selection};
use crate::workflows::results;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// A table for a spreadsheet
    Csv,
    /// The list of pairings from Swiss-Manager that seated the round, with the results filled in
    SwissManager,
    /// The TRF that seated the round, with the results filled in
    Trf,
}

/// Write out a round's results, for a spreadsheet or for the pairing program
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    rounds: Rounds,
    /// What to write
    #[arg(long, value_enum, ignore_case = true, default_value = "csv")]
    format: Format,
    /// Put semicolons between the cells and write half a point as 0,5, as spreadsheets in many countries expect
    #[arg(long)]
    semicolons: bool,
}

impl Args {
    pub async fn run(self, bus: Option<&Bus>, out: &mut impl Write) -> anyhow::Result<()> {
        let (client, selection) = (Client::find(bus).await?, Selection::from(self.rounds));
        let format = match self.format {
            Format::Csv => results::Format::Csv { semicolons: self.semicolons },
            Format::Trf => results::Format::PairingProgram(FileFormat::Trf),
            Format::SwissManager => results::Format::PairingProgram(FileFormat::SwissManager),
        };
        super::with_remarks(async |remarks| results::write(&client, selection, format, out, remarks).await)
            .await
    }
}
