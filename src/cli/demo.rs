use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow};
use shakmaty::{ByColor, Color};
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout_at};

use super::sign_in;
use super::simulate::Hardware;
use crate::api::{self, Actor, HallHandle, PrintState, Request, Target, Update};
use crate::board::Address;
use crate::config::{self, ArbiterPage, Bus, Listen, Print, Queue, Settings};
use crate::daemon::Daemon;
use crate::game::{GameOptions, OptionSet, Recipient, Setup};
use crate::simulator::{
    Condition, Equipment, MOST_BOARDS_ON_A_LINE, Pace, VirtualCable, perform, read_games, scenes,
};
use crate::table::{Command, Event};
use crate::text::{counted, player};
use crate::time::ClockTime;

/// White offers a draw with the fourth move, and Black claims one with the ninth.
const GAME: &str = "1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Bxc6 {=?} dxc6 5. O-O f6 6. Ne1 Ne7 7. Nf3 Ng8 8. Ne1 Ne7 9. Nf3 Ng8 {=?} *";
const HEADING: [(&str, &str); 5] = [
    ("event", "boardkeeper demo"),
    ("round", "1"),
    ("white", "White"),
    ("black", "Black"),
    ("time_control", "3+2"),
];
const LONGEST_GAME: Duration = Duration::from_mins(2);
const SEED: u64 = 3;
const LONGEST_FOR_SHEETS: Duration = Duration::from_secs(30);

/// Watch a game being kept on a simulated board, without any hardware or set-up
#[derive(clap::Args)]
pub struct Args {
    /// Where to keep the game [default: a new temporary folder]
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// Print the three sheets, on this CUPS queue or the default one
    #[arg(long, value_name = "QUEUE", num_args = 0..=1, default_missing_value = "default")]
    print: Option<Queue>,
    /// How many boards play. The first is shown here and all on the pages, and the next two need the arbiter
    #[arg(long, default_value_t = 3, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=200))]
    boards: u32,
    #[command(flatten)]
    hardware: Hardware,
    /// Where to serve the pages [default: a free port on this machine]
    #[arg(long, default_value = "127.0.0.1:0", value_name = "ADDRESS", hide_default_value = true)]
    listen: Listen,
    /// Keep serving the pages afterwards, until Ctrl-C. It does so anyway once you have opened the arbiter's page
    #[arg(long)]
    stay: bool,
}

impl Args {
    pub async fn run(self, bus: Option<Bus>, out: &mut impl Write) -> anyhow::Result<()> {
        let script = read_games(GAME, 1)
            .ok()
            .and_then(|mut games| games.pop())
            .context("the demo's game is not legal")?;
        super::run::allow_many_files();
        let cables =
            self.plug_in().context("cannot open a pseudo-terminal; check that /dev/pts is mounted")?;
        let (listener, updates) = mpsc::unbounded_channel();
        let daemon = Daemon::start(self.settings(bus, &cables)?, Some(listener), None).await?;
        writeln!(
            out,
            "The daemon is reading {}. Nobody presses a clock.",
            counted(self.boards.into(), "virtual board")
        )?;
        if let Some(address) = daemon.pages {
            writeln!(
                out,
                "Open http://{address}/board/1 for the table, or http://{address}/ for the hall.\n"
            )?;
        }
        sign_in::invite_the_user(&daemon, out).await?;
        writeln!(out, "{:<14}{:>7}{:>8}", "Move", "White", "Black")?;

        let ((pressed, presses), protocol) = (mpsc::unbounded_channel(), self.hardware.protocol());
        for (numbers, mut cable) in cables {
            let trace = |&number: &u32| match number {
                2 => scenes::illegal_move(protocol),
                3 => scenes::call_for_the_arbiter(protocol),
                _ => {
                    perform(&script, Pace::Blitz, protocol, Condition::Sound, SEED + u64::from(number - 1))
                        .trace
                }
            };
            let traces: Vec<_> = numbers.iter().map(trace).collect();
            let (hall, pressed) = (HallHandle::new(daemon.hall.clone()), pressed.clone());
            tokio::spawn(async move {
                let calibrate =
                    Request::new(Actor::Daemon, Target::Board(numbers[0]), api::Command::Calibrate);
                cable.await_daemon(&traces, hall.send::<u32>(calibrate)).await?;
                cable.play(&traces, |board, command| press(&hall, numbers[board], command, &pressed)).await?;
                cable.serve_until(Instant::now() + Duration::from_hours(24)).await
            });
        }
        let story = tokio::time::timeout(LONGEST_GAME, narrate(updates, presses, out)).await;
        story.context("the game did not end as it should; the machine may be too busy, so try again")??;
        if self.stay || daemon.has_anybody_signed_in() {
            writeln!(out, "\nThe pages are still there. Press Ctrl-C to stop.")?;
            super::stop_signal()?.await;
        }
        daemon.stop().await
    }

    /// Returns each cable with the numbers of its boards. On a bus, a board's address is its number.
    fn plug_in(&self) -> std::io::Result<Vec<(Vec<u32>, VirtualCable)>> {
        let to_a_cable = if self.hardware.protocol().is_shared() { MOST_BOARDS_ON_A_LINE.into() } else { 1 };
        let plug_in = |numbers: &[u32]| {
            let (first_address, seed) = (address_of(numbers[0]), numbers[0].into());
            let equipment =
                Equipment { boards: numbers.len(), first_address, seed, ..self.hardware.equipment() };
            Ok((numbers.to_vec(), VirtualCable::open(equipment)?))
        };
        (1..=self.boards).collect::<Vec<_>>().chunks(to_a_cable).map(plug_in).collect()
    }

    fn settings(&self, bus: Option<Bus>, cables: &[(Vec<u32>, VirtualCable)]) -> anyhow::Result<Settings> {
        // The demo gets a folder of its own, so that it never continues somebody's real game.
        let parent = self.out.clone().unwrap_or_else(std::env::temp_dir);
        let folder = std::fs::create_dir_all(&parent)
            .and_then(|()| tempfile::Builder::new().prefix("boardkeeper-demo-").tempdir_in(&parent));
        let folder = folder.with_context(|| {
            format!("cannot write into {}; name another folder with --out", parent.display())
        })?;
        let setup = GameOptions::parse(HEADING)
            .and_then(|options| options.over(&Setup::default(), 0))
            .map_err(|error| anyhow!(error))?;
        let protocol = self.hardware.protocol();
        let seat = |cable: &VirtualCable, number: u32| config::Board {
            port: Some(config::Port::new(cable.path().to_owned(), protocol)),
            address: protocol.is_shared().then(|| address_of(number)),
            first_game: Arc::new(setup.clone().on_board(number)),
            ..config::Board::default()
        };
        Ok(Settings {
            state_dir: folder.keep(),
            bus: bus.unwrap_or(Bus::None),
            print: Print { queue: self.print.clone().unwrap_or(Queue::None), ..Settings::default().print },
            listen: self.listen.0,
            arbiter: self.listen.0.map(|pages| ArbiterPage::on((pages.ip(), 0).into())),
            usual_game: setup.clone(),
            boards: cables
                .iter()
                .flat_map(|(numbers, cable)| numbers.iter().map(|&number| seat(cable, number)))
                .collect(),
            ..Settings::default()
        })
    }
}

fn address_of(board: u32) -> Address {
    Address(board.try_into().unwrap_or_default())
}

/// The presses at the first board are also sent to `narrated`.
async fn press(hall: &HallHandle, board: u32, command: Command, narrated: &mpsc::UnboundedSender<Color>) {
    if let (1, &Command::PressDraw(color)) = (board, &command) {
        narrated.send(color).ok();
    }
    hall.send::<()>(Request::new(Actor::Button, Target::Board(board), command)).await.ok();
}

async fn narrate(
    mut updates: mpsc::UnboundedReceiver<Update>,
    mut presses: mpsc::UnboundedReceiver<Color>,
    out: &mut impl Write,
) -> anyhow::Result<()> {
    let mut narrator = Narrator::default();
    let mut last = loop {
        tokio::select! {
            Some(color) = presses.recv() => {
                // The move that this press answers is shown first, even if it has not settled.
                if let Some(line) = narrator.line_for(narrator.plies.len()) {
                    writeln!(out, "{line}")?;
                }
                writeln!(out, "  {} presses Draw?", player(color))?;
            }
            update = updates.recv() => {
                let Update { board: 1, snapshot, events, .. } = update.context("the daemon stopped")? else {
                    continue;
                };
                for line in events.iter().filter_map(|event| narrator.tell(event)) {
                    writeln!(out, "{line}")?;
                }
                if snapshot.view.ending.is_some() {
                    break snapshot;
                }
            }
        }
    };
    let give_up = Instant::now() + LONGEST_FOR_SHEETS;
    while (matches!(last.sheets, PrintState::NoSheets | PrintState::Printing)
        || last.folder.as_ref().is_some_and(|folder| !folder.join("game.pgn").exists()))
        && Instant::now() < give_up
    {
        if let Ok(Some(update @ Update { board: 1, .. })) =
            timeout_at(Instant::now() + Duration::from_millis(100), updates.recv()).await
        {
            last = update.snapshot;
        }
    }
    let folder = last
        .folder
        .as_ref()
        .filter(|folder| folder.join("game.pgn").exists())
        .context("the sheets could not be saved; check the disk")?;
    writeln!(out, "\nThe scoresheets ({}), with game.pgn and game.txt beside them:", last.sheets)?;
    Recipient::ALL
        .iter()
        .try_for_each(|copy| writeln!(out, "  {}", folder.join(copy.file_name()).display()))?;
    Ok(())
}

#[derive(Default)]
struct Narrator {
    /// For each half-move, this holds its line of output and who offered a draw with it, if anybody.
    plies: Vec<(String, Option<Color>)>,
    shown: usize,
}

impl Narrator {
    /// A move is shown once it has settled, so that a sliding piece is shown only where it stops.
    fn tell(&mut self, event: &Event) -> Option<String> {
        match event {
            Event::Moved { ply, label, clocks, .. } => {
                let running = Color::from_white(ply.is_multiple_of(2));
                let ByColor { white, black } = ByColor::new_with(|color| {
                    format!(
                        "{}{}",
                        ClockTime(clocks[color].unwrap_or_default()),
                        if color == running { " <" } else { "  " }
                    )
                });
                self.plies.truncate(ply - 1);
                self.plies.push((format!("{label:<14}{white:>9}{black:>8}").trim_end().to_owned(), None));
                None
            }
            Event::DrawOffered(color) => {
                self.plies.last_mut()?.1 = Some(*color);
                None
            }
            Event::Settled { ply, .. } => self.line_for(*ply),
            Event::Finished { score, words, .. } => {
                Some(format!("  The claim is upheld\n\n{score}  {words}"))
            }
            _ => None,
        }
    }

    fn line_for(&mut self, ply: usize) -> Option<String> {
        if ply <= self.shown {
            return None;
        }
        self.shown = ply;
        let (line, offer) = self.plies.get(ply - 1)?;
        let declined = ply.checked_sub(2).and_then(|before| self.plies.get(before)?.1);
        let offer =
            offer.map(|by| format!("\n  There is nothing to claim, so {} offers a draw (=?)", player(by)));
        let declined = declined.map(|by| format!("\n  {} has moved, so the offer is declined", player(!by)));
        Some(format!("{line}{}{}", offer.unwrap_or_default(), declined.unwrap_or_default()))
    }
}
