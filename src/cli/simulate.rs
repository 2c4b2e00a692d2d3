use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use serde_json::json;
use tokio::time::Instant;

use crate::api::Target;
use crate::board::Serial;
use crate::config::Bus;
use crate::daemon::frontends::dbus::Client;
use crate::fault::Fault;
use crate::files;
use crate::game::fen;
use crate::simulator::{Model, Pace, Script, VirtualBoard, VirtualClock, perform};
use crate::table::Command;
use crate::text::{counted, one_line};
use crate::time::{Moment, parse_span};
use crate::trace::{Playable, Trace, TraceText};

/// Pretend to be a board and play a game on it, for testing
///
/// This prints the path of a pretend serial port, waits until boardkeeper opens that port, and then
/// plays the game. A {=?} after a move in the PGN presses that player's Draw? button. Such presses,
/// and the commands in a trace, are sent to boardkeeper over D-Bus.
#[derive(clap::Args)]
pub struct Args {
    /// The game to play: a PGN file, or a trace (the recording in a game's folder)
    file: PathBuf,
    /// Make a link to the port at this path, so that the configuration can name it
    #[arg(long, value_name = "PATH")]
    link: Option<PathBuf>,
    /// Which game of the PGN file to play, counting from 1
    #[arg(long, default_value = "1", value_name = "N")]
    game: std::num::NonZeroUsize,
    /// How the simulated players handle the pieces
    #[arg(long, default_value = "blitz", ignore_case = true)]
    pace: Pace,
    /// A number that fixes the random choices, so that a run can be repeated exactly
    #[arg(long, default_value_t = 1, value_name = "N")]
    seed: u64,
    /// Play this many times as fast. The players' clocks still run at normal speed
    #[arg(long, default_value = "1", value_name = "FACTOR", value_parser = speed)]
    speed: f64,
    /// The number of the board to which presses and commands are sent
    #[arg(long, default_value_t = 1, value_name = "NUMBER")]
    board: u32,
    /// The board's serial number [default: the same as --board]
    #[arg(long, value_name = "DIGITS")]
    serial: Option<Serial>,
    /// Connect a simulated DGT clock, and report what it shows
    #[arg(long, value_name = "MODEL", ignore_case = true)]
    clock: Option<Model>,
    /// How often that clock loses, delays or refuses a command, or reports something wrong
    #[arg(long, default_value_t = 0, value_name = "PERCENT", requires = "clock", value_parser = clap::value_parser!(u32).range(..=100))]
    clock_faults: u32,
    /// Exit this long after the game ends, such as 5s [default: stay until stopped]
    #[arg(long, value_name = "TIME", value_parser = parse_span)]
    linger: Option<Duration>,
    /// Instead of playing, write a trace of every game in the PGN file into this folder
    #[arg(long, value_name = "FOLDER", conflicts_with_all = ["link", "game", "linger"])]
    write_traces: Option<PathBuf>,
}

pub fn speed(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|speed| (0.01..=1000.0).contains(speed))
        .ok_or_else(|| "write a number from 0.01 to 1000".to_owned())
}

enum Input {
    Trace(TraceText),
    Game(Script),
}

impl Args {
    pub async fn run(self, bus: Option<&Bus>, out: &mut impl Write) -> anyhow::Result<()> {
        if let Some(folder) = &self.write_traces {
            return self.write_traces(folder, out);
        }
        match files::parse(&self.file, files::LARGEST_GAMES, |text| self.read(text))? {
            Input::Trace(trace) => self.act_as_board(&trace, bus, out).await,
            Input::Game(script) => {
                self.act_as_board(&perform(&script, self.pace, self.seed).trace, bus, out).await
            }
        }
    }

    async fn act_as_board(
        &self,
        trace: &impl Playable,
        bus: Option<&Bus>,
        out: &mut impl Write,
    ) -> anyhow::Result<()> {
        let stop = super::stop_signal()?;
        let mut board = VirtualBoard::open(self.speed)
            .context("cannot open a pseudo-terminal; check that /dev/pts is mounted")?;
        board.serial = self.serial.or(self.board.to_string().parse().ok());
        if let Some(model) = self.clock {
            let mut shown = String::new();
            let tell = move |clock: &VirtualClock| {
                if std::mem::replace(&mut shown, clock.to_string()) != shown {
                    writeln!(std::io::stderr(), "Clock: {}", one_line(&shown)).ok();
                }
            };
            board.plug_in(VirtualClock::new(model, 10 * self.clock_faults, self.seed), Box::new(tell));
        }
        if let Some(link) = &self.link {
            make_link(link, board.path())?;
        }
        writeln!(out, "{}", board.path().display())?;
        let outcome = tokio::select! {
            outcome = self.play(&mut board, trace, bus) => outcome,
            () = stop => Ok(()),
        };
        // A link left behind would lead the daemon to whoever gets this terminal's number next.
        if let Some(link) =
            self.link.as_ref().filter(|link| link.read_link().is_ok_and(|target| target == board.path()))
        {
            std::fs::remove_file(link).ok();
        }
        outcome
    }

    fn read(&self, text: &str) -> Result<Input, Fault> {
        if Trace::is_meant(text) {
            return TraceText::parse(text).map(Input::Trace);
        }
        let mut last = Script::default();
        let count = Script::read_each(text, self.game.get(), |script| last = script)?;
        if count < self.game.get() {
            let message = format!("it has only {}; give a lower --game", counted(count as u64, "game"));
            return Err(Fault::overall(message));
        }
        Ok(Input::Game(last))
    }

    async fn play(
        &self,
        board: &mut VirtualBoard,
        trace: &impl Playable,
        bus: Option<&Bus>,
    ) -> anyhow::Result<()> {
        let note = |text: &str| writeln!(std::io::stderr(), "{text}").unwrap_or_default();
        let start = trace
            .rules()
            .start_position
            .as_ref()
            .map(|position| format!(" Set its game to start from {}.", fen(position)));
        note(&format!("Waiting for the daemon to open this terminal.{}", start.unwrap_or_default()));
        board.await_daemon(trace).await?;
        note("Playing.");
        let send = async |command: Command| {
            if let Err(error) =
                async { Client::find(bus).await?.send::<()>(Target::Board(self.board), command).await }.await
            {
                tracing::warn!("a press or command was left out: {error}");
            }
        };
        board.play(trace, send).await?;
        note(if self.linger.is_some() {
            "Played."
        } else {
            "Played. The pieces stay as they are until Ctrl-C."
        });
        let century = Duration::from_hours(100 * 365 * 24);
        Ok(board.serve_until(Instant::now() + self.linger.unwrap_or(century).min(century)).await?)
    }

    fn write_traces(&self, folder: &Path, out: &mut impl Write) -> anyhow::Result<()> {
        let write = |script: &Script, number: u64| {
            let performance =
                perform(script, self.pace, self.seed.wrapping_mul(1 << 32).wrapping_add(number));
            let text =
                format!("{}# expect: {}\n", performance.trace, expectation(script, &performance.released));
            std::fs::write(folder.join(format!("{number:04}.trace")), text)
        };
        let written = files::parse(&self.file, files::LARGEST_GAMES, |text| {
            // The games are read twice, so that a faulty file writes nothing and a large one is never held whole.
            Script::read_each(text, usize::MAX, drop)?;
            let mut written = std::fs::create_dir_all(folder).map(|()| 0);
            Script::read_each(text, usize::MAX, |script| {
                if let Ok(count) = written {
                    written = write(&script, count + 1).map(|()| count + 1);
                }
            })?;
            Ok(written)
        })?;
        let count = written.with_context(|| {
            format!("cannot write into {}; name a folder that this user can write to", folder.display())
        })?;
        Ok(writeln!(out, "Wrote {}.", counted(count, "trace"))?)
    }
}

/// Describes what was really played, so that a replay of the trace can be checked against it.
fn expectation(script: &Script, released: &[Moment]) -> serde_json::Value {
    let moves: Vec<_> =
        script.moves.iter().map(|m| m.to_uci(script.variant.castling()).to_string()).collect();
    json!({
        "result": script.outcome.map_or("*", shakmaty::KnownOutcome::as_str),
        "uci": moves.join(" "),
        "released_ms": released.iter().map(|at| at.millis()).collect::<Vec<_>>(),
    })
}

fn make_link(link: &Path, terminal: &Path) -> anyhow::Result<()> {
    ensure!(
        link.is_symlink() || !link.exists(),
        "{} exists and is not a symbolic link; give --link another path",
        link.display()
    );
    std::fs::remove_file(link).ok();
    if let Err(error) = std::os::unix::fs::symlink(terminal, link) {
        bail!(
            "cannot make the link {} ({error}); give --link a path in a folder that this user can write to",
            link.display()
        );
    }
    Ok(())
}
