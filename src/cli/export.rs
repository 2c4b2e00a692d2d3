use std::io::Write;

use anyhow::ensure;

use super::games::EventAndSection;
use crate::config::Bus;
use crate::daemon::frontends::dbus::Client;
use crate::tournament::FileFormat;
use crate::workflows::results;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// The moves, for chess programs
    Pgn,
    /// The results of all the rounds of one section, for rating
    Trf,
}

/// Write out the games in PGN for chess programs, or a whole event in TRF for rating
#[derive(clap::Args)]
pub struct Args {
    /// Include only this round's games
    #[arg(long)]
    round: Option<String>,
    #[command(flatten)]
    of: EventAndSection,
    /// What to write
    #[arg(long, value_enum, ignore_case = true, default_value = "pgn")]
    format: Format,
}

impl Args {
    pub async fn run(self, bus: Option<&Bus>, out: &mut impl Write) -> anyhow::Result<()> {
        let (client, selection) = (Client::find(bus).await?, self.of.in_round(self.round));
        super::with_remarks(async |remarks| match self.format {
            Format::Pgn => results::write_pgn(&client, selection, out, remarks).await,
            Format::Trf => {
                ensure!(selection.round.is_none(), "a TRF for rating has every round; leave out --round");
                results::write(
                    &client,
                    selection,
                    results::Format::PairingProgram(FileFormat::Trf),
                    out,
                    remarks,
                )
                .await
            }
        })
        .await
    }
}
