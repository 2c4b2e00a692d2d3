//! The timekeeper's console: the daemon's own table, with typed moves in place of a board.
//!
//! It writes only whole lines, with no redrawing and no colour, so that a screen reader can follow.

mod interview;
mod session;
mod words;

use std::io::{self, BufRead, IsTerminal, Read, Write};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, anyhow};
use session::Session;
use tokio::sync::mpsc;

use crate::api::HallHandle;
use crate::config::{self, Bus, Queue, Settings, Speech};
use crate::daemon::Daemon;
use crate::game::{GameOptions, HeadingOptions, Medium, OptionSet, Score};
use crate::table::Command;
use crate::text::Label;

/// The console's daemon has only this board.
const BOARD: u32 = 1;
const LONGEST_LINE: u64 = 1024;

/// Keep the time and the score of a game by typing its moves, without a sensing board
///
/// The console works on its own, so boardkeeper need not be running. It asks you for any details that
/// you leave out. During the game, type help to see what you can type.
#[derive(clap::Args)]
pub struct Args {
    /// White's name
    #[arg(long, value_name = "NAME")]
    white: Option<String>,
    /// Black's name
    #[arg(long, value_name = "NAME")]
    black: Option<String>,
    /// The time control, such as 60, 90+30 or "40/60, 30". `boardkeeper time-control` shows more examples
    #[arg(long, value_name = "CONTROL")]
    time_control: Option<String>,
    /// Pause when the player with less time has used this much, such as 20m,40m
    #[arg(long, value_name = "TIMES")]
    pause_points: Option<String>,
    /// The event's name
    #[arg(long, value_name = "NAME")]
    event: Option<String>,
    /// The date of the game, such as 2026-03-14 [default: today]
    #[arg(long)]
    date: Option<String>,
    /// The timekeeper's name
    #[arg(long, value_name = "NAME")]
    timekeeper: Option<String>,
    /// Set anything that new-game can set, such as white_email=ADDRESS. You can repeat this option
    #[arg(long, value_name = "KEY=VALUE", value_parser = super::new_game::key_and_value)]
    set: Vec<(String, String)>,
    /// The folder in which to keep the game. If it holds an interrupted game, that game continues
    #[arg(long, value_name = "DIR", default_value = "boardkeeper-games")]
    out: PathBuf,
    /// Close an interrupted game as unfinished, and begin another
    #[arg(long)]
    new: bool,
    /// Use the [event], [game], [print], [mail] and [console] sections of this configuration file
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print the scoresheets on the printer with this name or, without a name, on the default printer
    #[arg(long, value_name = "QUEUE", num_args = 0..=1, default_missing_value = "default")]
    print: Option<Queue>,
    /// Read the announcements aloud, with espeak-ng unless the configuration names another program
    #[arg(long)]
    speech: bool,
}

type Lines = mpsc::Receiver<String>;

impl Args {
    pub async fn run(self, bus: Option<Bus>, out: &mut impl Write) -> anyhow::Result<()> {
        let settings = self.settings(bus)?;
        let console = settings.console.clone();
        let speech = settings.boards.iter().find_map(|board| board.speech.clone());
        let mut options = GameOptions::parse(self.options()).map_err(|error| anyhow!(error))?;
        // A wrong flag is refused before anything is asked or written.
        options.over(&console.game, 0).map_err(|error| anyhow!(error))?;
        let (listener, updates) = mpsc::unbounded_channel();
        let daemon = Daemon::start(settings, Some(listener), None).await?;
        daemon.keep_awake_during_games();
        let snapshot = daemon.views.board(BOARD).context("the console has no table")?;
        let mut session = Session::new(
            HallHandle::new(daemon.hall.clone()),
            speech.map(|speech| (daemon.outlets(), speech)),
            snapshot,
            updates,
            out,
        );
        let (mut lines, stop) = (read_lines()?, super::stop_signal()?);

        let play = async {
            if session.is_in_play() && self.new {
                session.send_quietly(Command::SetResult(Score::Unfinished, Label::default())).await?;
            }
            if session.is_in_play() {
                session.continue_game().await?;
            } else {
                if io::stdin().is_terminal()
                    && !interview::ask(&console, &mut options, &mut lines, session.out()).await?
                {
                    return Ok(());
                }
                let setup = options.over(&console.game, 0).map_err(|error| anyhow!(error))?;
                // The table's defaults have no players, but the console's configuration may name them.
                options.heading = HeadingOptions::of(&setup.heading);
                session.begin(&setup, options).await?;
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
        let mut settings = self.config.as_deref().map(Settings::load).transpose()?.unwrap_or_default();
        // A daemon prints unless it is told not to, but the console only if it is told to.
        let unconfigured = (!settings.console.has_queue).then_some(Queue::None);
        settings.print.queue = self.print.clone().or(unconfigured).unwrap_or(settings.print.queue);
        let game = &mut settings.console.game;
        (game.board, game.heading.table, game.rules.medium) = (BOARD, BOARD, Medium::Console);
        let speech = settings.console.speech.clone().or(self.speech.then(Speech::default));
        let first_game = Arc::new(game.clone()).unnamed();
        let boards = vec![config::Board { first_game, speech, ..config::Board::default() }];
        Ok(Settings {
            state_dir: self.out.clone(),
            bus: bus.unwrap_or(Bus::None),
            listen: None,
            arbiter: None,
            broadcast: config::Broadcast::default(),
            spectators: None,
            livechess: None,
            cluster: None,
            spare_ports: Vec::new(),
            spare_lines: Vec::new(),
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

/// Reads on a thread of its own, because the clock must keep running while nobody types.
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
