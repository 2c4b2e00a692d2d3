use std::io::Write;
use std::path::PathBuf;

use crate::files;
use crate::scoresheet;
use crate::trace::{TraceText, replay_each, to_json};

/// Run traces in virtual time, and print their games as PGN
#[derive(clap::Args)]
pub struct Args {
    /// Print one line of JSON for each game instead, with times and incidents
    #[arg(long)]
    json: bool,
    /// The traces
    #[arg(required = true, value_name = "TRACE")]
    traces: Vec<PathBuf>,
}

impl Args {
    pub fn run(self, out: &mut impl Write) -> anyhow::Result<()> {
        for path in &self.traces {
            let trace = files::parse(path, files::LARGEST_GAMES, TraceText::parse)?;
            let mut games = replay_each(&trace).peekable();
            if games.peek().is_none() {
                tracing::warn!("no game began in {}", path.display());
            }
            for game in games {
                if self.json {
                    writeln!(out, "{}", to_json(&game))?;
                } else {
                    write!(out, "{}", scoresheet::pgn(&game))?;
                }
            }
        }
        Ok(())
    }
}
