//! The timekeeper's console: the daemon's own table, with typed moves in place of a board.
//!
//! It writes only whole lines, with no redrawing and no colour, so that a screen reader can follow.

mod interview;
mod session;
mod words;

use std::io::{self, BufRead, IsTerminal, Read, Write};
use std::path::PathBuf;

use anyhow::{Context, anyhow};
use session::Session;
use tokio::sync::mpsc;

use crate::config::{self, Bus, Queue, Settings, Speech};
use crate::daemon::Daemon;
use crate::game::{Medium, Score};
use crate::table::Command;
use crate::text::Label;

const LONGEST_LINE: u64 = 1024;

/// Keep time and score by typing the moves; needs no board, daemon, bus or printer
///
/// At a terminal it asks for whatever is left out. Type help during the game for the words it knows.
#[derive(clap::Args)]
pub struct Args {
    /// White's name
    #[arg(long, value_name = "NAME")]
    white: Option<String>,
    /// Black's name
    #[arg(long, value_name = "NAME")]
    black: Option<String>,
    /// Such as 60, 90+30 or "40/60, 30"; see the time-control subcommand
    #[arg(long, value_name = "CONTROL")]
    time_control: Option<String>,
    /// Pause when the player with less time has used this much, such as 20m,40m
    #[arg(long, value_name = "TIMES")]
    pause_points: Option<String>,
    /// The event's name
    #[arg(long, value_name = "NAME")]
    event: Option<String>,
    /// Such as 2026-03-14 [default: today]
    #[arg(long)]
    date: Option<String>,
    /// The timekeeper's name
    #[arg(long, value_name = "NAME")]
    timekeeper: Option<String>,
    /// Any other option of new-game, such as white_email=ADDRESS; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = super::new_game::key_and_value)]
    set: Vec<(String, String)>,
    /// Where to keep the game. An interrupted game there is taken up again
    #[arg(long, value_name = "DIR", default_value = "boardkeeper-games")]
    out: PathBuf,
    /// Close an interrupted game as unfinished, and begin another
    #[arg(long)]
    new: bool,
    /// Take [event], [game], [print], [mail] and [console] from this file
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print the sheets, on this CUPS queue or the default one
    #[arg(long, value_name = "QUEUE", num_args = 0..=1, default_missing_value = "default")]
    print: Option<Queue>,
    /// Speak, through espeak-ng unless the configuration names another program
    #[arg(long)]
    speech: bool,
}

type Lines = mpsc::Receiver<String>;

impl Args {
    pub async fn run(self, bus: Option<Bus>, out: &mut impl Write) -> anyhow::Result<()> {
        let settings = self.settings(bus)?;
        let (console, mut options) = (settings.console.clone(), self.options());
        // A wrong flag is refused before anything is asked or written.
        config::new_game(&console.game, options.clone(), 0).map_err(|error| anyhow!(error))?;
        let (listener, updates) = mpsc::unbounded_channel();
        let daemon = Daemon::start(settings, Some(listener), None).await?;
        daemon.keep_awake_during_games();
        let handle = daemon.tables.board(1).context("the console has no table")?;
        let mut session = Session::new(handle, updates, out);
        let (mut lines, stop) = (read_lines()?, super::stop_signal()?);

        let play = async {
            if session.is_in_play() && self.new {
                session.quietly(Command::SetResult(Score::Unfinished, Label::default())).await?;
            }
            if session.is_in_play() {
                session.take_up().await?;
            } else {
                if io::stdin().is_terminal()
                    && !interview::ask(&console, &mut options, &mut lines, session.out()).await?
                {
                    return Ok(());
                }
                let setup = config::new_game(&console.game, options, fastrand::u32(..960))
                    .map_err(|error| anyhow!(error))?;
                session.begin(setup).await?;
            }
            session.play(&mut lines).await
        };
        let outcome = tokio::select! {
            outcome = play => outcome,
            () = stop => Ok(()),
        };
        let left = session.leave(&self.out).await;
        daemon.stop().await.and(outcome).and(left)
    }

    fn settings(&self, bus: Option<Bus>) -> anyhow::Result<Settings> {
        let mut settings =
            self.config.as_deref().map(crate::files::settings).transpose()?.unwrap_or_default();
        let unconfigured = self.config.is_none().then_some(Queue::None);
        settings.print.queue = self.print.clone().or(unconfigured).unwrap_or(settings.print.queue);
        let game = &mut settings.console.game;
        (game.heading.board, game.rules.medium) = (1, Medium::Console);
        let speech = settings.console.speech.clone().or(self.speech.then(Speech::default));
        let boards = vec![config::Board { first_game: game.unnamed(), speech, ..config::Board::default() }];
        Ok(Settings {
            state_dir: self.out.clone(),
            bus: bus.unwrap_or(Bus::None),
            listen: None,
            broadcast: None,
            spare_ports: Vec::new(),
            boards,
            ..settings
        })
    }

    fn options(&self) -> Vec<(String, String)> {
        let flags = [
            ("white", &self.white),
            ("black", &self.black),
            ("time_control", &self.time_control),
            ("pause_points", &self.pause_points),
            ("event", &self.event),
            ("date", &self.date),
            ("arbiter", &self.timekeeper),
        ];
        super::new_game::options(self.set.clone(), flags.map(|(key, value)| (key, value.clone())))
    }
}

/// On a thread of its own, since a clock must run while nobody types.
fn read_lines() -> io::Result<Lines> {
    let (sender, lines) = mpsc::channel(1);
    std::thread::Builder::new().name("stdin".to_owned()).spawn(move || {
        let (mut input, mut line) = (io::stdin().lock(), Vec::new());
        while matches!((&mut input).take(LONGEST_LINE).read_until(b'\n', &mut line), Ok(1..)) {
            if !line.ends_with(b"\n") && line.len() as u64 == LONGEST_LINE {
                input.skip_until(b'\n').ok();
            }
            if sender.blocking_send(crate::text::one_line(&String::from_utf8_lossy(&line))).is_err() {
                return;
            }
            line.clear();
        }
    })?;
    Ok(lines)
}
