//! Leads a board's owner through a short game, and notes what the board made of each part.

use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use anyhow::anyhow;
use shakmaty::{Bitboard, Square};
use tokio::time::{Instant, timeout_at};

use super::scan_time::ScanTimer;
use crate::board::{Address, BoardCommand, BoardEvent, ProtocolKind};
use crate::clock::TimeControl;
use crate::daemon::links::probe::Probe;
use crate::game::{EquipmentFault, Rules, Setup};
use crate::reading::differing;
use crate::table::{Input, Phase, Table};
use crate::time::Moment;

/// A step is given up when no piece has moved for this long, or when it has taken the longer time.
const PATIENCE: Duration = Duration::from_secs(20);
const LONGEST_STEP: Duration = Duration::from_secs(75);
const LIFTS: usize = 10;
/// No mirroring or turning of the board takes this square to itself, so lights in the wrong order are noticed.
const LIT: Square = Square::G2;

/// Each step has its name, its instruction, and the moves that it adds to the game.
const MOVES: [(&str, &str, &str); 5] = [
    ("Plain moves", "Play 1.e4 e5 2.Nf3 Nc6. Lift each piece, and put it down cleanly.", "e4 e5 Nf3 Nc6"),
    ("Slides", "Play 3.Bc4 Bc5. Slide each bishop slowly, without lifting it.", "Bc4 Bc5"),
    ("Castling", "Castle with 4.O-O, and play 4...Nf6.", "O-O Nf6"),
    ("Captures", "Play 5.Nxe5 Nxe5 6.d4 Bxd4 7.Qxd4. Capture as you usually do.", "Nxe5 Nxe5 d4 Bxd4 Qxd4"),
    (
        "Fast moves",
        "Read this first, then play it as fast as you can: 7...d6 8.f4 Nxc4 9.Qxc4 O-O.",
        "d6 f4 Nxc4 Qxc4 O-O",
    ),
];

pub struct Trial {
    pub probe: Probe,
    protocol: ProtocolKind,
    address: Address,
    table: Table,
    scan: ScanTimer,
    /// The squares that have been emptied, in order, as the board names them.
    lifted: Vec<Square>,
    has_clock: bool,
    /// Each step that has been tried has its name here, and what went wrong with it.
    pub outcomes: Vec<(&'static str, Result<(), String>)>,
}

impl Trial {
    pub fn new(mut probe: Probe, protocol: ProtocolKind, address: Address) -> Self {
        probe.capture(address);
        probe.command(address, BoardCommand::ReportAt(Some(Moment::default())));
        probe.command(address, BoardCommand::ReadClock(true));
        let rules = Rules { time_control: TimeControl::untimed(), ..Rules::default() };
        let mut table = Table::new(&Arc::new(Setup { rules, ..Setup::default() }), None);
        table.handle(Moment::default(), Input::Board(BoardEvent::Profile(probe.profile())));
        Self {
            probe,
            protocol,
            address,
            table,
            scan: ScanTimer::default(),
            lifted: Vec::new(),
            has_clock: false,
            outcomes: Vec::new(),
        }
    }

    pub async fn run(&mut self, out: &mut impl Write) -> anyhow::Result<()> {
        writeln!(out, "\nSet up the start position, with White on the board's own ranks 1 and 2.")?;
        self.set_up(out).await?;

        if self.protocol.has_lights() {
            writeln!(out, "\nOne square is lit. Lift the piece that stands on it, and put it back.")?;
            self.try_lights().await?;
        }
        writeln!(out, "\nLift a corner rook and put it back, {LIFTS} times, as quickly as you can.")?;
        let before = self.lifted.len();
        self.wait(|trial| trial.lifted.len() >= before + LIFTS || trial.has_begun()).await?;
        let lifts = if self.lifted.len() > before { Ok(()) } else { Err("no lift was sensed".to_owned()) };
        self.outcomes.push(("Lifts", lifts));

        let mut played = 0;
        for (name, instruction, moves) in MOVES {
            writeln!(out, "\n{instruction}")?;
            let (first, asked) = (played, moves.split(' ').collect::<Vec<_>>());
            played += asked.len();
            let read =
                |trial: &Self| trial.moves().into_iter().skip(first).take(asked.len()).collect::<Vec<_>>();
            let outcome = match self.wait(|trial| read(trial) == asked).await? {
                true => Ok(()),
                false if read(self).is_empty() => Err("no move was read".to_owned()),
                false => Err(format!("{} was read instead of {moves}", read(self).join(" "))),
            };
            self.outcomes.push((name, outcome));
        }
        Ok(())
    }

    /// Returns sentences about what was learnt besides the steps.
    pub fn measurements(&self) -> Vec<String> {
        let (scan, method) = if self.protocol.sends_every_scan() {
            (self.scan.between_positions(), "the usual time between two positions")
        } else {
            (self.scan.between_changes(), "the shortest usual time between two reports of one square")
        };
        let scan = scan
            .map_or("Scan time: not measured, as too few quick lifts were sensed.".to_owned(), |time| {
                format!("Scan time: about {} ms, which is {method}.", time.as_millis())
            });
        let clock = self.has_clock.then(|| "A DGT clock is plugged in, and can be read.".to_owned());
        let troubles =
            self.probe.troubles().map(|trouble| format!("Note: {}.", EquipmentFault::Board(trouble)));
        [scan].into_iter().chain(clock).chain(troubles).collect()
    }

    async fn set_up(&mut self, out: &mut impl Write) -> anyhow::Result<()> {
        let (give_up, mut told) = (Instant::now() + LONGEST_STEP, false);
        while self.protocol.needs_calibration()
            && let Err(fault) = self.probe.calibrate().await
        {
            if Instant::now() >= give_up || self.probe.is_refused() {
                return Err(anyhow!(fault));
            }
            if !std::mem::replace(&mut told, true) {
                writeln!(out, "{fault}.")?;
            }
        }
        let is_set_up = |trial: &Self| trial.table.phase() != Phase::Setup;
        if !self.wait(is_set_up).await? {
            writeln!(out, "It does not stand yet: {}.", self.table.view().hint)?;
        }
        let outcome = if self.wait(is_set_up).await? { Ok(()) } else { Err(self.table.view().hint) };
        self.outcomes.push(("The start position", outcome.clone()));
        outcome.map_err(|hint| anyhow!("the start position was not sensed; {hint}"))
    }

    async fn try_lights(&mut self) -> anyhow::Result<()> {
        self.probe.command(self.address, BoardCommand::Light(LIT.into()));
        let before = self.lifted.len();
        self.wait(|trial| trial.lifted.len() > before).await?;
        self.probe.command(self.address, BoardCommand::Light(Bitboard::EMPTY));
        let outcome = match self.lifted.get(before) {
            Some(&LIT) => Ok(()),
            Some(other) => Err(format!("{LIT} was meant to be lit, and the piece on {other} was lifted")),
            None => Err("no piece was lifted".to_owned()),
        };
        self.outcomes.push(("Lights", outcome));
        Ok(())
    }

    /// Listens to the board until `is_done` holds, and returns whether it does.
    async fn wait(&mut self, is_done: impl Fn(&Self) -> bool) -> anyhow::Result<bool> {
        let (latest, mut give_up) = (Instant::now() + LONGEST_STEP, Instant::now() + PATIENCE);
        while !is_done(self) {
            let before = self.probe.pieces(self.address).cloned();
            let Ok(heard) = timeout_at(give_up.min(latest), self.probe.next()).await else {
                return Ok(false);
            };
            let heard = heard.map_err(|fault| anyhow!(fault))?;
            if let Some((before, now)) =
                before.zip(self.probe.pieces(self.address)).filter(|(before, now)| before != *now)
            {
                self.lifted.extend(differing(&before, now) & !now.occupied());
                give_up = Instant::now() + PATIENCE;
            }
            self.scan.take(heard.at, &heard.event);
            self.has_clock |= matches!(heard.event, BoardEvent::Clock(Some(_)));
            self.table.handle(heard.at, Input::Board(heard.event));
            self.table.take_events();
        }
        Ok(true)
    }

    fn has_begun(&self) -> bool {
        self.moves().len() > 1
    }

    fn moves(&self) -> Vec<String> {
        self.table.game().iter().flat_map(|game| game.plies()).map(|ply| ply.san.to_string()).collect()
    }
}
