//! One game at the console. Typed lines become requests, and the table's events become lines of output.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use jiff::SignedDuration;
use shakmaty::Position;
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, timeout_at};

use super::words::{Entry, HELP, parse};
use super::{BOARD, Lines};
use crate::api::{self, Actor, Error, HallHandle, PrintState, Reply, Request, Snapshot, Target, Update};
use crate::config::Speech;
use crate::daemon::outlets::OutletsHandle;
use crate::daemon::outlets::sheets::BARE_TEXT;
use crate::game::{GameOptions, IncidentKind, Recipient, Setup, parse_move};
use crate::speech::{announcement, position_in_words, position_in_writing};
use crate::table::{Command, Event, Phase, Refusal, RewindTo};
use crate::text::{capitalised, player};

/// How long the console waits for the printer and the mail server before it exits. Anything that is
/// still unsent goes out when the console next runs in the same folder.
const LONGEST_WAIT_FOR_SHEETS: Duration = Duration::from_secs(15);

pub struct Session<'a, W> {
    hall: HallHandle,
    /// This is `None` unless the console speaks.
    voice: Option<(OutletsHandle, Speech)>,
    snapshot: watch::Receiver<Arc<Snapshot>>,
    updates: mpsc::UnboundedReceiver<Update>,
    out: &'a mut W,
    /// Whether this session has begun or continued the table's game.
    has_game: bool,
}

impl<'a, W: Write> Session<'a, W> {
    pub fn new(
        hall: HallHandle,
        voice: Option<(OutletsHandle, Speech)>,
        snapshot: watch::Receiver<Arc<Snapshot>>,
        updates: mpsc::UnboundedReceiver<Update>,
        out: &'a mut W,
    ) -> Self {
        Self { hall, voice, snapshot, updates, out, has_game: false }
    }

    pub fn out(&mut self) -> &mut W {
        self.out
    }

    pub fn is_in_play(&self) -> bool {
        matches!(self.snapshot().view.phase, Phase::Playing | Phase::Paused)
    }

    pub async fn begin(&mut self, setup: &Setup, options: GameOptions) -> anyhow::Result<()> {
        let names = setup.heading.players.clone().map(|player| player.name);
        writeln!(
            self.out,
            "{} against {}. {}.",
            names.white.or("White"),
            names.black.or("Black"),
            capitalised(&setup.rules.time_control.in_words())
        )?;
        self.send_quietly(api::Command::NewGame(Box::new(options))).await?;
        self.has_game = true;
        Ok(writeln!(self.out, "Press Enter to start the clock. Type help for the words I know.")?)
    }

    pub async fn continue_game(&mut self) -> anyhow::Result<()> {
        // The table resumes by itself after a short break, but the timekeeper may not be ready.
        self.send_quietly(Command::Pause).await?;
        self.has_game = true;
        let names = self.snapshot().view.names.clone();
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
        while self.snapshot().view.phase != Phase::Finished {
            tokio::select! {
                biased;
                Some(update) = self.updates.recv() => self.announce(&update.events)?,
                line = lines.recv() => match line.map_or(Ok(Entry::Quit), |line| parse(&line)) {
                    Ok(Entry::Quit) => break,
                    Ok(entry) => {
                        self.obey(entry).await?;
                        self.prompt()?;
                    }
                    Err(reason) => self.refuse(&reason)?,
                },
            }
        }
        Ok(())
    }

    async fn obey(&mut self, entry: Entry) -> anyhow::Result<()> {
        let view = self.snapshot().view.clone();
        let go = if view.phase == Phase::Paused { Command::Resume } else { Command::Start };
        let command = match entry {
            Entry::Help => return HELP.iter().try_for_each(|line| Ok(writeln!(self.out, "{line}")?)),
            Entry::Moves => {
                let moves = self.request(api::Command::GetText { with_times: false }).await.ok();
                let moves: Option<String> = moves.filter(|_| view.plies > 0);
                return Ok(write!(self.out, "{}", moves.as_deref().unwrap_or("No moves yet.\n"))?);
            }
            Entry::Position => return self.read_out_position(),
            // A game that has not started can be forfeited.
            Entry::Command(command @ Command::SetResult(..)) => command,
            Entry::Quit => return Ok(()),
            Entry::Go if view.phase == Phase::Playing => return Ok(()),
            Entry::Go => go,
            Entry::Move(typed) => return self.enter_move(typed, go).await,
            _ if !self.is_in_play() => {
                return self.refuse("the game has not started; press Enter to start it");
            }
            Entry::TakeBack => return self.take_back().await,
            Entry::Pause if view.phase == Phase::Playing => Command::Pause,
            Entry::Pause | Entry::Times => Command::AskTimes,
            Entry::Resign(color) => Command::Resign(color.unwrap_or(view.turn)),
            Entry::Draw(color) => {
                let color = color.unwrap_or(view.turn);
                if self.send(Command::PressDraw(color)).await?
                    && self.snapshot().view.clock.running() == Some(color)
                {
                    writeln!(self.out, "{} has pressed Draw? and now moves.", player(color))?;
                }
                return Ok(());
            }
            Entry::Command(
                command @ (Command::AddTime(..) | Command::SetTime(..) | Command::Rewind { .. }),
            ) => {
                return self.send_all([command, Command::AskTimes]).await;
            }
            Entry::Command(command) => command,
        };
        self.send(command).await.map(drop)
    }

    /// A move typed while the clocks are stopped starts them.
    async fn enter_move(&mut self, typed: String, go: Command) -> anyhow::Result<()> {
        let view = self.snapshot().view.clone();
        if let Err(reason) = parse_move(&view.position, &typed) {
            return self.refuse(&reason);
        }
        match view.phase {
            Phase::Playing => self.send_all([Command::EnterMove(typed)]).await,
            Phase::Paused => {
                if self.send(Command::EnterMove(typed)).await?
                    && self.is_in_play()
                    && !self.snapshot().view.position.is_checkmate()
                {
                    self.send(go).await?;
                }
                Ok(())
            }
            _ => self.send_all([go, Command::EnterMove(typed)]).await,
        }
    }

    /// Takes back the last move. The clocks are not set back, because the time was really used. The
    /// increment is taken away, because the move that replaces this one will earn it again.
    async fn take_back(&mut self) -> anyhow::Result<()> {
        let (before, view) = (self.snapshot(), self.snapshot().view.clone());
        let Some(ply) = before.moves.last() else {
            return self.refuse("there is no move to take back");
        };
        self.send(if view.phase == Phase::Playing { Command::Pause } else { Command::AskTimes }).await?;
        if self.send(Command::Rewind { to: RewindTo::Ply(view.plies - 1), keep_clocks: true }).await? {
            let increment = SignedDuration::try_from(view.clock.increment(!view.turn))?;
            if !increment.is_zero() {
                self.send_quietly(Command::AddTime(Some(!view.turn), -increment)).await?;
            }
            writeln!(self.out, "Took back {}{}. Type the right move.", ply.number, ply.san)?;
        }
        Ok(())
    }

    fn prompt(&mut self) -> anyhow::Result<()> {
        let view = &self.snapshot().view;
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
        if self.is_in_play() && self.snapshot().view.position.is_checkmate() {
            self.send(Command::ConfirmMate).await?;
        }
        if self.snapshot().view.phase == Phase::Playing {
            self.send(Command::Pause).await?;
        }
        self.catch_up().await?;
        let now = self.snapshot();
        let Some(folder) = now.folder.as_ref().filter(|_| !now.view.game_id.is_empty()) else {
            return Ok(());
        };
        if self.is_in_play() {
            let files = [
                ("game.pgn", api::Command::GetPgn),
                ("game.txt", api::Command::GetText { with_times: true }),
                (BARE_TEXT, api::Command::GetText { with_times: false }),
            ];
            for (name, command) in files {
                let written = std::fs::write(folder.join(name), self.request::<String>(command).await?);
                written.with_context(|| format!("cannot write into {}; check the disk", folder.display()))?;
            }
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
        let (give_up, saved) = (Instant::now() + LONGEST_WAIT_FOR_SHEETS, || {
            folder.join(Recipient::Organizer.file_name()).exists()
        });
        let busy = |now: &Snapshot| {
            matches!(now.sheets, PrintState::NoSheets | PrintState::Printing)
                || (now.mailing && now.view.attention.is_none())
        };
        while (busy(&self.snapshot()) || !saved()) && Instant::now() < give_up {
            if let Ok(Some(update)) =
                timeout_at(Instant::now() + Duration::from_millis(50), self.updates.recv()).await
            {
                self.announce(&update.events)?;
            }
        }
        let now = self.snapshot();
        let sheets = now.sheets.to_string();
        writeln!(self.out, "Sheets: {}.", if sheets.is_empty() { "not saved yet" } else { &sheets })?;
        if now.mailing || matches!(now.sheets, PrintState::Waiting(_)) {
            writeln!(self.out, "What is waiting goes out when the console next runs with the same --out.")?;
        }
        Ok(())
    }

    fn snapshot(&self) -> Arc<Snapshot> {
        self.snapshot.borrow().clone()
    }

    async fn send_all(&mut self, commands: impl IntoIterator<Item = Command>) -> anyhow::Result<()> {
        for command in commands {
            if !self.send(command).await? {
                break;
            }
        }
        Ok(())
    }

    async fn request<T: TryFrom<Reply, Error = Error>>(&self, command: api::Command) -> Result<T, Error> {
        self.hall.send(Request::new(Actor::Console, Target::Board(BOARD), command)).await
    }

    /// Returns the table's refusal, if there is one. Only a failure of the table is an error.
    async fn command(&self, command: api::Command) -> anyhow::Result<Option<Refusal>> {
        match self.request(command).await {
            Ok(()) => Ok(None),
            Err(Error::Refused(refusal)) => Ok(Some(refusal)),
            Err(Error::Failed(_)) => bail!("the table failed; run the console again to take the game up"),
        }
    }

    /// Sends a command and announces what follows. Returns whether the table accepted it.
    async fn send(&mut self, command: Command) -> anyhow::Result<bool> {
        let refusal = self.command(command.into()).await?;
        self.catch_up().await?;
        if let Some(refusal) = &refusal {
            self.refuse(&refusal.to_string())?;
        }
        Ok(refusal.is_none())
    }

    /// Sends a command that the timekeeper did not type, so neither its events nor a refusal are shown.
    pub async fn send_quietly(&mut self, command: impl Into<api::Command>) -> anyhow::Result<()> {
        self.command(command.into()).await?;
        while self.updates.try_recv().is_ok() {}
        Ok(())
    }

    /// Announces all that has happened. If a ruling depends on the mate search, this waits for it.
    async fn catch_up(&mut self) -> anyhow::Result<()> {
        loop {
            while let Ok(update) = self.updates.try_recv() {
                self.announce(&update.events)?;
            }
            if !self.snapshot().view.searching || !self.is_in_play() {
                return Ok(());
            }
            let update = self.updates.recv().await.context("the table stopped")?;
            self.announce(&update.events)?;
        }
    }

    fn announce(&mut self, events: &[Event]) -> anyhow::Result<()> {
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
        let sentence = format!("{}.", capitalised(reason));
        self.say(|_| [sentence.clone()]);
        Ok(writeln!(self.out, "{sentence}")?)
    }

    fn read_out_position(&mut self) -> anyhow::Result<()> {
        let snapshot = self.snapshot();
        let (board, turn) =
            (snapshot.view.position.board(), format!("{} to move.", player(snapshot.view.turn)));
        self.say(|speech| position_in_words(board, speech.file_names).into_iter().chain([turn.clone()]));
        Ok(writeln!(self.out, "{}\n{turn}", position_in_writing(board).join("\n"))?)
    }

    fn say<T: IntoIterator<Item = String>>(&self, sentences: impl FnOnce(&Speech) -> T) {
        if let Some((outlets, speech)) = &self.voice {
            outlets.say(BOARD, speech.command.clone(), Vec::from_iter(sentences(speech)).join(" "));
        }
    }
}

/// Makes links in `out_dir` to the game's files, without replacing any file of the user's own.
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
