//! One game at the console: lines in, commands to the table, its events out.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow};
use jiff::SignedDuration;
use shakmaty::Position;
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout_at};

use super::Lines;
use super::words::{HELP, Request, parse};
use crate::daemon::outlets::sheets::BARE_TEXT;
use crate::daemon::{Snapshot, TableHandle, Update};
use crate::game::{IncidentKind, Setup, parse_move};
use crate::scoresheet::{self, Recipient};
use crate::speech::announcement;
use crate::table::{Command, Event, Phase, RewindTo};
use crate::text::{capitalised, player};

/// For the printer and the mail server. What is left is sent when the console next runs there.
const LONGEST_FAREWELL: Duration = Duration::from_secs(15);

pub struct Session<'a, W> {
    handle: TableHandle,
    updates: mpsc::UnboundedReceiver<Update>,
    out: &'a mut W,
    /// The game that is on the table is this session's, not one left from before.
    has_game: bool,
}

impl<'a, W: Write> Session<'a, W> {
    pub fn new(handle: TableHandle, updates: mpsc::UnboundedReceiver<Update>, out: &'a mut W) -> Self {
        Self { handle, updates, out, has_game: false }
    }

    pub fn out(&mut self) -> &mut W {
        self.out
    }

    pub fn is_in_play(&self) -> bool {
        matches!(self.now().view.phase, Phase::Playing | Phase::Paused)
    }

    pub async fn begin(&mut self, setup: Setup) -> anyhow::Result<()> {
        let names = setup.heading.players.clone().map(|player| player.name);
        writeln!(
            self.out,
            "{} against {}. {}.",
            names.white.or("White"),
            names.black.or("Black"),
            capitalised(&setup.rules.time_control.in_words())
        )?;
        self.quietly(Command::NewGame(Box::new(setup))).await?;
        self.has_game = true;
        Ok(writeln!(self.out, "Press Enter to start the clock. Type help for the words I know.")?)
    }

    pub async fn take_up(&mut self) -> anyhow::Result<()> {
        // The table resumes by itself after a short break, but the timekeeper may not be ready.
        self.quietly(Command::Pause).await?;
        self.has_game = true;
        let names = self.now().view.names.clone();
        writeln!(
            self.out,
            "Taking up {} against {}. For another game, quit and add --new.",
            names.white.or("White"),
            names.black.or("Black")
        )?;
        self.send(Command::AskTimes).await?;
        Ok(writeln!(self.out, "Press Enter to resume.")?)
    }

    pub async fn play(&mut self, lines: &mut Lines) -> anyhow::Result<()> {
        while self.now().view.phase != Phase::Finished {
            tokio::select! {
                biased;
                Some(update) = self.updates.recv() => self.tell(&update.events)?,
                line = lines.recv() => match line.map_or(Ok(Request::Quit), |line| parse(&line)) {
                    Ok(Request::Quit) => break,
                    Ok(request) => {
                        self.obey(request).await?;
                        self.prompt()?;
                    }
                    Err(reason) => self.refuse(&reason)?,
                },
            }
        }
        Ok(())
    }

    async fn obey(&mut self, request: Request) -> anyhow::Result<()> {
        let view = self.now().view.clone();
        let go = if view.phase == Phase::Paused { Command::Resume } else { Command::Start };
        let command = match request {
            Request::Help => return HELP.iter().try_for_each(|line| Ok(writeln!(self.out, "{line}")?)),
            Request::Moves => {
                let game = self.handle.game().await.ok().flatten().filter(|_| view.plies > 0);
                return Ok(write!(
                    self.out,
                    "{}",
                    game.map_or("No moves yet.\n".to_owned(), |game| scoresheet::text(&game, false))
                )?);
            }
            Request::Go | Request::Quit if view.phase == Phase::Playing => return Ok(()),
            Request::Go | Request::Quit => go,
            Request::Move(typed) => return self.enter_move(typed, go).await,
            _ if !self.is_in_play() => {
                return self.refuse("the game has not started; press Enter to start it");
            }
            Request::TakeBack => return self.take_back().await,
            Request::Pause if view.phase == Phase::Playing => Command::Pause,
            Request::Pause | Request::Times => Command::AskTimes,
            Request::Resign(color) => Command::Resign(color.unwrap_or(view.turn)),
            Request::Draw(color) => {
                let color = color.unwrap_or(view.turn);
                if self.send(Command::PressDraw(color)).await?
                    && self.now().view.clock.running() == Some(color)
                {
                    writeln!(self.out, "{} has pressed Draw? and now moves.", player(color))?;
                }
                return Ok(());
            }
            Request::Plain(command @ (Command::AddTime(..) | Command::Rewind { .. })) => {
                return self.send_all([command, Command::AskTimes]).await;
            }
            Request::Plain(command) => command,
        };
        self.send(command).await.map(drop)
    }

    /// A move typed while the clocks are stopped starts them.
    async fn enter_move(&mut self, typed: String, go: Command) -> anyhow::Result<()> {
        let view = self.now().view.clone();
        if let Err(reason) = parse_move(&view.position, &typed) {
            return self.refuse(&reason);
        }
        match view.phase {
            Phase::Playing => self.send_all([Command::EnterMove(typed)]).await,
            Phase::Paused => {
                if self.send(Command::EnterMove(typed)).await?
                    && self.is_in_play()
                    && !self.now().view.position.is_checkmate()
                {
                    self.send(go).await?;
                }
                Ok(())
            }
            _ => self.send_all([go, Command::EnterMove(typed)]).await,
        }
    }

    /// The clocks stay, as the time was really used; but the move that replaces it earns the increment.
    async fn take_back(&mut self) -> anyhow::Result<()> {
        let (before, view) = (self.now(), self.now().view.clone());
        let Some(ply) = before.moves.last() else {
            return self.refuse("there is no move to take back");
        };
        self.send(if view.phase == Phase::Playing { Command::Pause } else { Command::AskTimes }).await?;
        if self.send(Command::Rewind { to: RewindTo::Ply(view.plies - 1), keep_clocks: true }).await? {
            let increment = SignedDuration::try_from(view.clock.increment(!view.turn))?;
            if !increment.is_zero() {
                self.quietly(Command::AddTime(Some(!view.turn), -increment)).await?;
            }
            writeln!(self.out, "Took back {}{}. Type the right move.", ply.number, ply.san)?;
        }
        Ok(())
    }

    fn prompt(&mut self) -> anyhow::Result<()> {
        let view = &self.now().view;
        match view.phase {
            Phase::Finished | Phase::Setup | Phase::Ready => {}
            _ if view.position.is_checkmate() => {
                writeln!(self.out, "That is mate. Type # to confirm it, or c to take it back.")?;
            }
            phase => {
                let stopped = if phase == Phase::Paused { " The clocks are stopped." } else { "" };
                writeln!(self.out, "Move {}, {}?{stopped}", view.position.fullmoves(), player(view.turn))?;
            }
        }
        Ok(())
    }

    /// Ends the session however it stopped, and says where the game is.
    pub async fn leave(mut self, out_dir: &Path) -> anyhow::Result<()> {
        if !self.has_game {
            return Ok(());
        }
        if self.is_in_play() && self.now().view.position.is_checkmate() {
            self.send(Command::ConfirmMate).await?;
        }
        if self.now().view.phase == Phase::Playing {
            self.send(Command::Pause).await?;
        }
        self.catch_up().await?;
        let now = self.now();
        let (Some(folder), Ok(Some(game))) =
            (now.folder.as_ref().filter(|_| !now.view.game_id.is_empty()), self.handle.game().await)
        else {
            return Ok(());
        };
        if self.is_in_play() {
            let texts = [
                ("game.pgn", scoresheet::pgn(&game)),
                ("game.txt", scoresheet::text(&game, true)),
                (BARE_TEXT, scoresheet::text(&game, false)),
            ];
            let written = texts.iter().try_for_each(|(name, text)| std::fs::write(folder.join(name), text));
            written.with_context(|| format!("cannot write into {}; check the disk", folder.display()))?;
            writeln!(
                self.out,
                "The game is interrupted. Run the console with the same --out to take it up again."
            )?;
        } else {
            self.await_sheets(folder).await?;
        }
        link_latest(folder, out_dir);
        Ok(writeln!(self.out, "The game is in {}", folder.display())?)
    }

    async fn await_sheets(&mut self, folder: &Path) -> anyhow::Result<()> {
        let (give_up, saved) =
            (Instant::now() + LONGEST_FAREWELL, || folder.join(Recipient::Organizer.file_name()).exists());
        let busy = |now: &Snapshot| {
            matches!(now.printing.as_str(), "" | "printing") || (now.mailing && now.view.attention.is_none())
        };
        while (busy(&self.now()) || !saved()) && Instant::now() < give_up {
            if let Ok(Some(update)) =
                timeout_at(Instant::now() + Duration::from_millis(50), self.updates.recv()).await
            {
                self.tell(&update.events)?;
            }
        }
        let now = self.now();
        writeln!(
            self.out,
            "Sheets: {}.",
            if now.printing.is_empty() { "not saved yet" } else { &now.printing }
        )?;
        if now.mailing || now.printing.starts_with("waiting") {
            writeln!(self.out, "What is waiting goes out when the console next runs with the same --out.")?;
        }
        Ok(())
    }

    fn now(&self) -> Arc<Snapshot> {
        self.handle.snapshot.borrow().clone()
    }

    async fn send_all(&mut self, commands: impl IntoIterator<Item = Command>) -> anyhow::Result<()> {
        for command in commands {
            if !self.send(command).await? {
                break;
            }
        }
        Ok(())
    }

    /// Returns whether the table took it.
    async fn send(&mut self, command: Command) -> anyhow::Result<bool> {
        let outcome = self
            .handle
            .command(command)
            .await
            .map_err(|_| anyhow!("the table failed; run the console again to take the game up"))?;
        self.catch_up().await?;
        if let Err(refusal) = &outcome {
            self.refuse(&refusal.to_string())?;
        }
        Ok(outcome.is_ok())
    }

    /// For housekeeping, whose events and refusal are nothing to the timekeeper.
    pub async fn quietly(&mut self, command: Command) -> anyhow::Result<()> {
        self.handle
            .command(command)
            .await
            .map_err(|_| anyhow!("the table failed; run the console again"))?
            .ok();
        while self.updates.try_recv().is_ok() {}
        Ok(())
    }

    /// Says all that has happened, including a ruling that waits only for the mate search.
    async fn catch_up(&mut self) -> anyhow::Result<()> {
        loop {
            while let Ok(update) = self.updates.try_recv() {
                self.tell(&update.events)?;
            }
            if !self.now().view.searching || !self.is_in_play() {
                return Ok(());
            }
            let update = self.updates.recv().await.context("the table stopped")?;
            self.tell(&update.events)?;
        }
    }

    fn tell(&mut self, events: &[Event]) -> anyhow::Result<()> {
        for event in events {
            match event {
                Event::Incident(incident) if incident.kind() != IncidentKind::Outage => {
                    writeln!(self.out, "{}.", capitalised(&incident.text()))?;
                }
                event => announcement(event).map_or(Ok(()), |(_, text)| writeln!(self.out, "{text}"))?,
            }
        }
        Ok(())
    }

    fn refuse(&mut self, reason: &str) -> anyhow::Result<()> {
        Ok(writeln!(self.out, "{}.", capitalised(reason))?)
    }
}

/// Puts the game's files within easy reach, without replacing any file of the user's own.
fn link_latest(folder: &Path, out_dir: &Path) {
    let texts = ["game.pgn", "game.txt", BARE_TEXT].map(str::to_owned);
    for name in Recipient::ALL.map(Recipient::file_name).into_iter().chain(texts) {
        let (link, file) = (out_dir.join(&name), folder.join(&name));
        if link.read_link().is_ok_and(|target| target.starts_with("games")) {
            std::fs::remove_file(&link).ok();
        }
        if let Some(id) = folder.file_name().filter(|_| file.exists()) {
            std::os::unix::fs::symlink(Path::new("games").join(id).join(&name), link).ok();
        }
    }
}
