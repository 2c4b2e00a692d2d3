use std::io::Write;

use super::games::Rounds;
use crate::api::{Command, Target};
use crate::config::Bus;
use crate::daemon::frontends::dbus::Client;
use crate::tournament::MatchScore;
use crate::workflows::games::round_in_words;

/// Show the scores of team matches and knock-out matches
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    rounds: Rounds,
    /// Print the sheets of the team matches that are over again
    #[arg(long)]
    print: bool,
}

impl Args {
    pub async fn run(self, bus: Option<&Bus>, out: &mut impl Write) -> anyhow::Result<()> {
        let command = Command::ListMatches { selection: self.rounds.into(), print: self.print };
        let scores: Vec<MatchScore> = Client::find(bus).await?.send(Target::Hall, command).await?;
        let round = |score: &MatchScore| round_in_words(&score.event, &score.section, &score.round);
        for alike in scores.chunk_by(|one, other| round(one) == round(other)) {
            writeln!(out, "{}:", round(&alike[0]))?;
            for score in alike {
                let number = score.number.map(|number| format!("Match {number}: ")).unwrap_or_default();
                let [first, second] = score.sides.each_ref().map(|side| side.or("?"));
                writeln!(
                    out,
                    "  {number}{first} {} {second}; {}",
                    score.points_in_words(),
                    score.state_in_words()
                )?;
            }
        }
        if scores.is_empty() {
            writeln!(out, "There are no team or knock-out matches in that round.")?;
        } else if self.print {
            writeln!(out, "Making the sheets of the finished team matches again.")?;
        }
        Ok(())
    }
}
