use std::io::Write;
use std::path::{Path, PathBuf};

use crate::files;
use crate::scoresheet;
use crate::trace::{Capture, Playable, TraceText, replay_each, to_json};

/// Work out a game again from its trace, and write it in PGN
///
/// A trace is the recording of everything that a board reported. Each game's folder has one.
/// The captures that try-board saves can be replayed too.
#[derive(clap::Args)]
pub struct Args {
    /// Write one line of JSON for each game instead, with its times and incidents
    #[arg(long)]
    json: bool,
    /// One or more traces or captures
    #[arg(required = true, value_name = "TRACE")]
    traces: Vec<PathBuf>,
}

enum Recording {
    Trace(Box<TraceText>),
    Capture(Capture),
}

impl Args {
    pub fn run(self, out: &mut impl Write) -> anyhow::Result<()> {
        let read = |text: &str| {
            if Capture::is_meant(text) {
                Capture::parse(text).map(Recording::Capture)
            } else {
                TraceText::parse(text).map(Box::new).map(Recording::Trace)
            }
        };
        for path in &self.traces {
            match files::parse(path, files::LARGEST_GAMES, read)? {
                Recording::Trace(trace) => self.write_games(path, &*trace, out)?,
                Recording::Capture(capture) => self.write_games(path, &capture.decode(), out)?,
            }
        }
        Ok(())
    }

    fn write_games(&self, path: &Path, trace: &impl Playable, out: &mut impl Write) -> anyhow::Result<()> {
        let mut games = replay_each(trace).peekable();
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
        Ok(())
    }
}
