use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use serde_json::json;
use tokio::time::Instant;

use crate::api::{self, Target};
use crate::board::{Address, ProtocolKind, Serial};
use crate::clock::TimeControl;
use crate::config::Bus;
use crate::daemon::frontends::dbus::Client;
use crate::fault::Fault;
use crate::files;
use crate::game::fen;
use crate::simulator::{
    Condition, Equipment, MOST_BOARDS_ON_A_LINE, Model, Pace, Script, SimulatedGame, VirtualCable,
    VirtualClock, as_the_daemon_hears, perform,
};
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
    /// Simulate a worn board, which scans at half speed and often fails to sense a piece
    #[arg(long)]
    worn: bool,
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
    #[command(flatten)]
    hardware: Hardware,
    /// How many boards share the line, with dgt-bus. Each has the next game, board number and address
    #[arg(long, default_value_t = 1, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=i64::from(MOST_BOARDS_ON_A_LINE)))]
    boards: u8,
    /// The first board's address, with dgt-bus [default: the same as --board]
    #[arg(long, value_name = "NUMBER")]
    address: Option<Address>,
    /// The charge of the board's battery, with dgt or chessnut
    #[arg(long, value_name = "PERCENT", value_parser = clap::value_parser!(u8).range(..=100))]
    battery: Option<u8>,
    /// Have the players press the lever of a DGT clock that is set to this time control, for a PGN file
    #[arg(long, value_name = "CONTROL", conflicts_with = "clock")]
    lever: Option<TimeControl>,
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

/// The options that `simulate` and `demo` share.
#[derive(clap::Args)]
pub struct Hardware {
    /// Which kind of board to simulate
    #[arg(long, default_value = "dgt", ignore_case = true)]
    protocol: ProtocolKind,
    /// How often the cable damages or loses a message from the board
    #[arg(long, default_value_t = 0, value_name = "PERCENT", value_parser = clap::value_parser!(u32).range(..=100))]
    faults: u32,
}

impl Hardware {
    pub fn protocol(&self) -> ProtocolKind {
        self.protocol
    }

    pub fn equipment(&self) -> Equipment {
        Equipment { faults: 10 * self.faults, ..Equipment::new(self.protocol) }
    }
}

pub fn speed(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|speed| (0.01..=1000.0).contains(speed))
        .ok_or_else(|| "write a number from 0.01 to 1000".to_owned())
}

enum Input {
    Trace(Box<TraceText>),
    Games(Vec<Script>),
}

impl Args {
    pub async fn run(self, bus: Option<&Bus>, out: &mut impl Write) -> anyhow::Result<()> {
        self.check_options()?;
        if let Some(folder) = &self.write_traces {
            return self.write_traces(folder, out);
        }
        match files::parse(&self.file, files::LARGEST_GAMES, |text| self.read(text))? {
            Input::Trace(trace) => {
                ensure!(
                    self.boards == 1 && self.lever.is_none() && !self.worn,
                    "a trace is played as it is, on one board; give --boards, --lever and --worn a PGN file"
                );
                self.act_as_boards(&[*trace], bus, out).await
            }
            Input::Games(scripts) => {
                let seeded = scripts.iter().cycle().zip(0..self.boards.into());
                let traces =
                    seeded.map(|(script, board)| self.perform(script, self.seed.wrapping_add(board)).trace);
                self.act_as_boards(&traces.collect::<Vec<_>>(), bus, out).await
            }
        }
    }

    fn check_options(&self) -> anyhow::Result<()> {
        use ProtocolKind::{Chessnut, Dgt, DgtBus};
        let protocol = self.hardware.protocol;
        let options: [(_, _, &[ProtocolKind]); 6] = [
            ("--boards", self.boards > 1, &[DgtBus]),
            ("--address", self.address.is_some(), &[DgtBus]),
            ("--serial", self.serial.is_some(), &[Dgt]),
            ("--clock", self.clock.is_some(), &[Dgt]),
            ("--lever", self.lever.is_some(), &[Dgt, DgtBus]),
            ("--battery", self.battery.is_some(), &[Dgt, Chessnut]),
        ];
        for (option, is_given, suits) in options {
            ensure!(
                !is_given || suits.contains(&protocol),
                "{option} does not apply to a {}; leave it out, or give --protocol {}",
                protocol.board_name(),
                suits[0]
            );
        }
        let last =
            u64::from(self.address.map_or(self.board, |first| first.0.into())) + u64::from(self.boards) - 1;
        ensure!(
            !protocol.is_shared() || (self.board > 0 && last <= Address::HIGHEST.into()),
            "the addresses on a bus run from 1 to {}; give another --address",
            Address::HIGHEST
        );
        Ok(())
    }

    fn equipment(&self, boards: usize, seed: u64) -> Equipment {
        Equipment {
            boards,
            first_address: self.address.unwrap_or(Address(self.board.try_into().unwrap_or_default())),
            serial: self.serial.or(self.board.to_string().parse().ok()),
            battery: self.battery,
            seed,
            ..self.hardware.equipment()
        }
    }

    fn perform(&self, script: &Script, seed: u64) -> SimulatedGame {
        let condition = if self.worn { Condition::Worn } else { Condition::Sound };
        let mut performance = perform(script, self.pace, self.hardware.protocol, condition, seed);
        if let Some(control) = &self.lever {
            performance.press_lever(control);
        }
        performance
    }

    async fn act_as_boards(
        &self,
        traces: &[impl Playable],
        bus: Option<&Bus>,
        out: &mut impl Write,
    ) -> anyhow::Result<()> {
        let stop = super::stop_signal()?;
        let mut equipment = Equipment { speed: self.speed, ..self.equipment(traces.len(), self.seed) };
        if let Some(model) = self.clock {
            let mut shown = String::new();
            let tell = move |clock: &VirtualClock| {
                if std::mem::replace(&mut shown, clock.to_string()) != shown {
                    writeln!(std::io::stderr(), "Clock: {}", one_line(&shown)).ok();
                }
            };
            equipment.clock =
                Some((VirtualClock::new(model, 10 * self.clock_faults, self.seed), Box::new(tell)));
        }
        let mut cable = VirtualCable::open(equipment)
            .context("cannot open a pseudo-terminal; check that /dev/pts is mounted")?;
        if let Some(link) = &self.link {
            make_link(link, cable.path())?;
        }
        writeln!(out, "{}", cable.path().display())?;
        let outcome = tokio::select! {
            outcome = self.play(&mut cable, traces, bus) => outcome,
            () = stop => Ok(()),
        };
        // A link left behind would lead the daemon to whoever gets this terminal's number next.
        if let Some(link) =
            self.link.as_ref().filter(|link| link.read_link().is_ok_and(|target| target == cable.path()))
        {
            std::fs::remove_file(link).ok();
        }
        outcome
    }

    fn read(&self, text: &str) -> Result<Input, Fault> {
        if Trace::is_meant(text) {
            return TraceText::parse(text).map(Box::new).map(Input::Trace);
        }
        let (skipped, mut scripts, mut seen) = (self.game.get() - 1, Vec::new(), 0);
        Script::read_each(text, skipped.saturating_add(self.boards.into()), |script| {
            scripts.extend((seen >= skipped).then_some(script));
            seen += 1;
        })?;
        if scripts.is_empty() {
            let message = format!("it has only {}; give a lower --game", counted(seen as u64, "game"));
            return Err(Fault::overall(message));
        }
        Ok(Input::Games(scripts))
    }

    async fn play(
        &self,
        cable: &mut VirtualCable,
        traces: &[impl Playable],
        bus: Option<&Bus>,
    ) -> anyhow::Result<()> {
        let note = |text: &str| writeln!(std::io::stderr(), "{text}").unwrap_or_default();
        let start = traces[0].rules().start_position.as_deref();
        let start = start.map(|position| format!(" Set its game to start from {}.", fen(position)));
        note(&format!("Waiting for the daemon to open this terminal.{}", start.unwrap_or_default()));
        let calibrate = async {
            let target = Target::Board(self.board);
            if let Err(error) =
                async { Client::find(bus).await?.send::<u32>(target, api::Command::Calibrate).await }.await
            {
                tracing::warn!("the daemon was not taught the pieces: {error}");
            }
        };
        Box::pin(cable.await_daemon(traces, calibrate)).await?;
        note("Playing.");
        let send = async |board: usize, command: Command| {
            let target = Target::Board(self.board.saturating_add(board.try_into().unwrap_or_default()));
            if let Err(error) = async { Client::find(bus).await?.send::<()>(target, command).await }.await {
                tracing::warn!("a press or command was left out: {error}");
            }
        };
        cable.play(traces, send).await?;
        note(if self.linger.is_some() {
            "Played."
        } else {
            "Played. The pieces stay as they are until Ctrl-C."
        });
        let century = Duration::from_hours(100 * 365 * 24);
        Ok(cable.serve_until(Instant::now() + self.linger.unwrap_or(century).min(century)).await?)
    }

    fn write_traces(&self, folder: &Path, out: &mut impl Write) -> anyhow::Result<()> {
        let written = files::parse(&self.file, files::LARGEST_GAMES, |text| {
            // The games are read twice, so that a faulty file writes nothing and a large one is never held whole.
            let count = Script::read_each(text, usize::MAX, drop)?;
            let (mut written, mut at_once) = (std::fs::create_dir_all(folder).map(|()| 0), Vec::new());
            Script::read_each(text, usize::MAX, |script| {
                if let Ok(done) = written {
                    at_once.push(script);
                    if at_once.len() == usize::from(self.boards) || done + at_once.len() == count {
                        written = self
                            .write_games_played_at_once(&at_once, done, folder)
                            .map(|()| done + at_once.len());
                        at_once.clear();
                    }
                }
            })?;
            Ok(written)
        })?;
        let count = written.with_context(|| {
            format!("cannot write into {}; name a folder that this user can write to", folder.display())
        })?;
        Ok(writeln!(out, "Wrote {}.", counted(count as u64, "trace"))?)
    }

    /// The files are numbered on from the `earlier` ones.
    fn write_games_played_at_once(
        &self,
        scripts: &[Script],
        earlier: usize,
        folder: &Path,
    ) -> std::io::Result<()> {
        let numbered = || scripts.iter().zip(earlier as u64 + 1..);
        let seed = |number| self.seed.wrapping_mul(1 << 32).wrapping_add(number);
        let (played, released): (Vec<_>, Vec<_>) = numbered()
            .map(|(script, number)| self.perform(script, seed(number)))
            .map(|performance| (performance.trace, performance.released))
            .unzip();
        let heard = as_the_daemon_hears(self.equipment(played.len(), seed(earlier as u64)), &played);
        for (((script, number), trace), released) in numbered().zip(heard).zip(released) {
            let text = format!("{trace}# expect: {}\n", expectation(script, &released));
            std::fs::write(folder.join(format!("{number:04}.trace")), text)?;
        }
        Ok(())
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
