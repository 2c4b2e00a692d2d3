use std::io::Write;
use std::path::PathBuf;

use crate::files;
use crate::scoresheet;
use crate::trace::{TraceText, replay_each, to_json};

/// Work out a game again from its trace, and write it in PGN
///
/// A trace is the recording of everything that a board reported. Each game's folder has one.
#[derive(clap::Args)]
pub struct Args {
    /// Write one line of JSON for each game instead, with its times and incidents
    #[arg(long)]
    json: bool,
    /// One or more trace files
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
