//! Finds out which board and which button is which, by having the arbiter touch each.

mod buttons;
mod touches;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use evdev::KeyCode;
use shakmaty::{Board, Color};
use touches::{Touch, TouchListener};

use crate::board::ProtocolKind;
use crate::config::{DEFAULT_PATH, DrawButton, Found, Seat, Source, Wiring};
use crate::daemon::links::finder;
use crate::fault::Fault;
use crate::files;
use crate::text::{counted, player};
use crate::workflows::together::in_runs;

/// Find out which board and button is which, and write that into the configuration
///
/// Set the pieces up first. Any boards without a number when you press Ctrl-C become spares. It
/// sends requests to every port that you name, so name only ports that have a board on them.
#[derive(clap::Args)]
pub struct Args {
    /// The boards' ports, such as /dev/serial/by-path/* or, for Chessnut, /dev/boardkeeper/by-path/*
    #[arg(required = true, value_name = "PORT")]
    ports: Vec<PathBuf>,
    /// The configuration to write; all else in it is kept
    #[arg(long, value_name = "FILE", default_value = DEFAULT_PATH)]
    config: PathBuf,
    /// Number the boards from here, in place of any that have those numbers [default: the free numbers]
    #[arg(long, value_name = "NUMBER", value_parser = clap::value_parser!(u32).range(1..1_000_000))]
    first: Option<u32>,
    /// The protocol of all the boards [default: find each port's own]
    #[arg(long, ignore_case = true)]
    protocol: Option<ProtocolKind>,
    /// An input device, a parallel port or a serial port that has buttons; may be repeated [default: all
    /// input devices and parallel ports, and each PORT that has no board]
    #[arg(long, value_name = "DEVICE")]
    input: Vec<PathBuf>,
    /// Ask for no buttons
    #[arg(long, conflicts_with = "input")]
    no_buttons: bool,
}

struct Interview<'a, W> {
    listener: TouchListener,
    wiring: Wiring,
    path: &'a Path,
    /// The boards that have no number yet, as indices into `senses.boards`.
    left: Vec<usize>,
    numbered: Vec<u32>,
    to_calibrate: Vec<u32>,
    pressed: Vec<(Source, KeyCode)>,
    out: &'a mut W,
}

impl Args {
    pub async fn run(self, out: &mut impl Write) -> anyhow::Result<()> {
        let wiring = if self.config.exists() {
            files::parse(&self.config, files::LARGEST_CONFIG, Wiring::new)?
        } else {
            Wiring::new(&beginning(&self.config)?).map_err(|fault| anyhow!(fault.message))?
        };
        // Find out now whether the file can be written, before the arbiter has walked to twenty boards.
        draft_beside(&self.config)?;
        super::run::allow_many_files();
        let stop = super::stop_signal()?;
        let listener = TouchListener::open(&self, &wiring.settings).await?;
        writeln!(
            out,
            "Found {}. Ctrl-C ends early, and keeps the rest as spares.",
            counted(listener.boards.len() as u64, "board")
        )?;

        let numbers = finder::numbers_for(&listener.boards, self.first, &wiring.settings);
        let left = (0..listener.boards.len()).collect();
        let mut interview = Interview {
            listener,
            wiring,
            path: &self.config,
            left,
            numbered: Vec::new(),
            to_calibrate: Vec::new(),
            pressed: Vec::new(),
            out,
        };
        tokio::select! {
            outcome = interview.ask(numbers) => outcome?,
            () = stop => {}
        }
        interview.finish()
    }
}

impl<W: Write> Interview<'_, W> {
    async fn ask(&mut self, numbers: Vec<u32>) -> anyhow::Result<()> {
        for number in numbers {
            writeln!(self.out, "\nNow lift a king on board {number}, and put it back.")?;
            let (index, before) = self.await_king().await?;
            let found = self.listener.boards[index].clone();
            writeln!(self.out, "Board {number} {} on {}.", known_by(&found), found.device.display())?;
            self.to_calibrate.extend(found.protocol.needs_calibration().then_some(number));
            self.left.retain(|&other| other != index);
            self.numbered.push(number);
            self.write(|wiring| wiring.assign(number, &found, &[]))?;
            let draw = self.await_buttons(number, index, &before).await?;
            self.write(|wiring| wiring.assign(number, &found, &draw))?;
        }
        Ok(())
    }

    /// Returns the board, and its pieces before the lift.
    async fn await_king(&mut self) -> anyhow::Result<(usize, Board)> {
        loop {
            match self.listener.next().await? {
                Touch::King(index, before) if self.left.contains(&index) => return Ok((index, before)),
                Touch::King(..) => writeln!(self.out, "That board has its number; go to the next.")?,
                Touch::Key(..) => {}
            }
        }
    }

    async fn await_buttons(
        &mut self,
        number: u32,
        index: usize,
        pieces: &Board,
    ) -> anyhow::Result<Vec<DrawButton>> {
        let mut draw = Vec::new();
        if !self.listener.has_inputs {
            return Ok(draw);
        }
        let Some(near) = near_colour(pieces) else {
            writeln!(
                self.out,
                "Its pieces do not show where White sits; for its buttons, set them up and identify it again."
            )?;
            return Ok(draw);
        };
        for color in Color::ALL {
            writeln!(
                self.out,
                "Now press {}'s Draw? button on board {number}, or lift a king there if it has none.",
                player(color)
            )?;
            loop {
                match self.listener.next().await? {
                    Touch::King(board, _) if board == index => return Ok(draw),
                    Touch::King(..) => {}
                    Touch::Key(input, key) if self.pressed.contains(&(input.clone(), key)) => {
                        writeln!(self.out, "That button is taken; press another.")?;
                    }
                    Touch::Key(input, key) => {
                        writeln!(self.out, "It is {} on {}.", input.name_of(key), input.path().display())?;
                        self.pressed.push((input.clone(), key));
                        draw.push((if color == near { Seat::Near } else { Seat::Far }, input, key));
                        break;
                    }
                }
            }
        }
        Ok(draw)
    }

    fn finish(mut self) -> anyhow::Result<()> {
        ensure!(!self.numbered.is_empty(), "no king was lifted, so nothing is written");
        for index in std::mem::take(&mut self.left) {
            let found = self.listener.boards[index].clone();
            let address = found.address.map(|address| format!(" at address {address}")).unwrap_or_default();
            writeln!(self.out, "The board{address} on {} has no number yet.", found.device.display())?;
            if !self.write(|wiring| wiring.add_spare(&found))? {
                writeln!(self.out, "To use it in place of another, plug it into that board's port.")?;
            }
        }
        let boards = counted(self.numbered.len() as u64, "board");
        writeln!(self.out, "\nWrote {boards} to {}: {}.", self.path.display(), in_runs(&self.numbered))?;
        writeln!(self.out, "Start the daemon or, if it runs, give `boardkeeper reload`.")?;
        for number in self.to_calibrate {
            writeln!(
                self.out,
                "Then teach board {number} its pieces with `boardkeeper calibrate {number}`."
            )?;
        }
        Ok(())
    }

    /// The file is written after each step, so that stopping half way loses nothing.
    fn write<T>(&mut self, change: impl FnOnce(&mut Wiring) -> Result<T, Fault>) -> anyhow::Result<T> {
        let path = self.path.display();
        let outcome = change(&mut self.wiring)
            .map_err(|fault| anyhow!("cannot add this to {path}: {}", fault.message))?;
        let (mut draft, target) = draft_beside(self.path)?;
        let written =
            draft.write_all(self.wiring.text().as_bytes()).and_then(|()| draft.as_file().sync_all());
        written
            .and_then(|()| Ok(draft.persist(target)?))
            .map(|_| outcome)
            .with_context(|| format!("cannot write {path}"))
    }
}

/// Says how the board will be recognised, in words that stand between "Board 4" and "on its port".
fn known_by(found: &Found) -> String {
    match (found.serial, found.address) {
        (Some(serial), _) => format!("has serial number {serial},"),
        (None, Some(address)) => format!("has the address {address}, on the bus"),
        (None, None) if found.protocol.has_serial_numbers() => {
            "has no serial number of its own, so it must stay".to_owned()
        }
        (None, None) => format!("is a {}, and must stay", found.protocol.board_name()),
    }
}

/// Returns the colour on the side of the first rank, if the kings stand in different halves.
fn near_colour(pieces: &Board) -> Option<Color> {
    let [white, black] =
        Color::ALL.map(|color| pieces.king_of(color).map(|king| king.rank() < shakmaty::Rank::Fifth));
    white.zip(black).filter(|(white, black)| white != black).map(|(white, _)| Color::from_white(white))
}

/// Returns the text that a new configuration begins with. Any file but the system's is for a daemon that
/// its user runs, so it gets settings that need no special rights.
fn beginning(path: &Path) -> anyhow::Result<String> {
    let mut text = "# `boardkeeper check-config FILE` says what this means.\n".to_owned();
    if path != Path::new(DEFAULT_PATH) {
        let state_dir = toml::Value::from(
            std::path::absolute(path)?.with_file_name("boardkeeper-state").to_string_lossy().as_ref(),
        );
        text = format!("{text}\nstate_dir = {state_dir}\nbus = \"session\"\n");
    }
    Ok(text + "\n[event]\nname = \"\"\n\n[game]\ntime_control = \"90+30\"\n")
}

/// Returns a draft with the configuration's owner and permissions, and the path that it is to replace.
fn draft_beside(path: &Path) -> anyhow::Result<(tempfile::NamedTempFile, PathBuf)> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    let make = || {
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = target.parent().unwrap_or(&target);
        std::fs::create_dir_all(folder)?;
        let (draft, old) = (tempfile::NamedTempFile::new_in(folder)?, target.metadata().ok());
        if let Some(old) = &old {
            std::os::unix::fs::fchown(&draft, Some(old.uid()), Some(old.gid())).ok();
        }
        draft
            .as_file()
            .set_permissions(old.map_or(PermissionsExt::from_mode(0o644), |old| old.permissions()))?;
        std::io::Result::Ok((draft, target))
    };
    make().map_err(|error| {
        anyhow!("cannot write {} ({error}); use sudo, or name another file with --config", path.display())
    })
}
