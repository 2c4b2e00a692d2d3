//! Takes over the boards and games of a computer that has failed, and gives the boards back.
//!
//! Each step leaves a state from which giving the command again finishes the work.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::OpenOptions;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::time::timeout;

use super::wiring::rewire;
use crate::api::{Actor, ComputerName, Error};
use crate::cluster::{GameState, HeldBoard};
use crate::config::Found;
use crate::daemon::cluster::Cluster;
use crate::daemon::hall::Hall;
use crate::daemon::outlets::Order;
use crate::daemon::storage::{JOURNAL, TRACE, last_time, read_file, replace};
use crate::game::{Entry, Fact, Game, Pause};
use crate::journal::{self, CopyPlan, Owed};
use crate::table::{Command, Event, Refusal};
use crate::text::{counted, listed};
use crate::time::{Moment, Shift};
use crate::tournament::Listing;
use crate::trace::{self, Cue};
use crate::workflows::together::boards_in_words;

/// The reply waits this long for the earlier games, which then go on being taken over behind it.
const LONGEST_FOR_EARLIER_GAMES: Duration = Duration::from_secs(4);

impl Hall {
    /// Returns what has changed, in sentences.
    pub(in crate::daemon::hall) async fn take_over(
        &self,
        actor: &Actor,
        failed: &ComputerName,
        ports: &[PathBuf],
    ) -> Result<Vec<String>, Error> {
        let cluster = self.cluster_with(failed)?;
        let lock = self.change_lock.lock().await;
        cluster.require_membership().map_err(Refusal::OutOfReach)?;
        if cluster.contact(failed).await.is_ok() {
            return Err(Error::wrong_phase(format!(
                "the computer {failed} is running; switch it off first or, to carry one game here, use move-game"
            )));
        }
        self.share_all(cluster).await;
        let mut boards: BTreeMap<_, _> = {
            let directory = cluster.directory.borrow();
            directory
                .boards()
                .filter(|&(_, owner, _)| owner == failed)
                .map(|(number, _, record)| (number, record.held.clone()))
                .collect()
        };
        let plugged = self.find_boards(actor, failed, &boards, ports).await?;
        let (current, earlier) = self.games_of(cluster, failed).await?;
        if boards.is_empty() && current.is_empty() && earlier.is_empty() {
            cluster.stand_in_for(failed).await.map_err(Error::Failed)?;
            return Ok(vec![format!("The computer {failed} has no boards and no games left.")]);
        }
        let mut in_play = BTreeSet::new();
        for id in &current {
            let game = self.open(id).await?.0;
            in_play.extend(game.ending().is_none().then(|| game.board()));
        }
        self.require_no_game_on(in_play.iter().copied())?;
        self.drop_begun_pairings(&mut boards, &current).await?;
        self.add_boards(&boards, &plugged).await?;
        cluster.stand_in_for(failed).await.map_err(Error::Failed)?;
        let mut games = Vec::new();
        for id in &current {
            games.push(self.take_game(cluster, actor, failed, id).await?);
        }
        cluster.keep_claims().await;
        // The failed computer may have finished games of boards that are ours, and are in play now.
        let changed: BTreeSet<_> = boards.keys().copied().chain(in_play).collect();
        for table in changed.into_iter().filter_map(|board| self.tables.board(board)) {
            table.take_up_games().await?;
        }
        let mut lines = self.report(failed, &boards, &plugged, &games);
        for (game, owed) in games {
            self.finish(game, owed).await;
        }
        self.share_all(cluster).await;
        drop(lock);
        let count = counted(earlier.len() as u64, "earlier game");
        if !earlier.is_empty() {
            let taking = tokio::spawn(self.clone().take_earlier_games(
                cluster.clone(),
                actor.clone(),
                failed.clone(),
                earlier,
            ));
            lines.push(match timeout(LONGEST_FOR_EARLIER_GAMES, taking).await {
                Ok(Ok(Ok(()))) => format!("This computer has its {count} too."),
                Ok(_) => format!(
                    "Not all of its {count} could be taken over; see the log, and give the command again."
                ),
                Err(_) => format!("Its {count} will follow in a few minutes."),
            });
        }
        Ok(lines)
    }

    pub(in crate::daemon::hall) async fn give_back(
        &self,
        computer: &ComputerName,
    ) -> Result<Vec<String>, Error> {
        let cluster = self.cluster_with(computer)?;
        let _lock = self.change_lock.lock().await;
        let mut boards = self.own_boards().await?;
        boards.retain(|&number, _| {
            cluster.directory.borrow().board(number).is_some_and(|(owner, record)| {
                owner == cluster.name() && record.taken_from.contains(computer)
            })
        });
        if boards.is_empty() {
            return Err(Error::wrong_phase(format!(
                "this computer has no board of {computer}'s; give the command on the one that took it over"
            )));
        }
        for (number, held) in &boards {
            let next = held.next.as_ref().map(|next| &next.0.heading).filter(|next| next.has_names());
            if let Some(game) = held.in_play.as_ref().or(next) {
                let game = game.pairing_and_round();
                return Err(Error::wrong_phase(format!(
                    "board {number} has {game}; give the boards back between rounds, before the pairings"
                )));
            }
        }
        self.change_choices(|choices, configured| {
            for &number in boards.keys() {
                choices.assign(number, None, configured);
            }
            Ok(())
        })
        .await?;
        self.share_all(cluster).await;
        let boards = boards_in_words(&boards.into_keys().collect::<Vec<_>>());
        Ok(vec![format!("This computer has given up {boards}. Plug the cables into {computer} again.")])
    }

    fn cluster_with(&self, other: &ComputerName) -> Result<&Cluster, Error> {
        let cluster = self.cluster().ok_or_else(|| {
            Error::wrong_phase("this hall has only one computer; add a [cluster] section to use several")
        })?;
        if other == cluster.name() {
            return Err(Error::bad_argument(format!(
                "this computer is {other}; give the command on another"
            )));
        }
        if !cluster.directory.borrow().computers.contains_key(other) {
            return Err(Error::bad_argument(format!(
                "the hall has no computer {other}; `boardkeeper computers` lists them"
            )));
        }
        Ok(cluster)
    }

    /// Returns where the boards are that this computer's configuration does not have already.
    async fn find_boards(
        &self,
        actor: &Actor,
        failed: &ComputerName,
        boards: &BTreeMap<u32, HeldBoard>,
        ports: &[PathBuf],
    ) -> Result<BTreeMap<u32, Found>, Error> {
        self.require_no_game_on(boards.keys().copied())?;
        if matches!(actor, Actor::Arbiter { .. }) {
            self.require_listed(ports).await?;
        }
        let (settings, ports) = (self.settings().await?, ports.to_vec());
        let is_missing = |number: u32| settings.boards.iter().all(|own| own.number() != number);
        let wiring = boards
            .iter()
            .filter_map(|(&number, held)| Some((number, held.wiring.clone().filter(|_| is_missing(number))?)))
            .collect();
        let found = self.on_disk(move |_| Ok(rewire(&wiring, &ports, &settings, Path::exists))).await?;
        found.map_err(|reason| {
            Error::bad_argument(format!("nothing has been taken over from {failed}: {reason}"))
        })
    }

    /// A computer can fail after it has sent a game's first move, and before it has said that the pairing has gone.
    async fn drop_begun_pairings(
        &self,
        boards: &mut BTreeMap<u32, HeldBoard>,
        games: &[String],
    ) -> Result<(), Error> {
        for id in games {
            let game = self.open(id).await?.0;
            if let Some(held) = boards.get_mut(&game.board()).filter(|held| !held.games.contains(id)) {
                held.next.take_if(|next| next.0.heading == game.opening().setup.heading);
            }
        }
        Ok(())
    }

    /// The pairings are saved first, because the failed computer's records of them go when its boards are claimed.
    async fn add_boards(
        &self,
        boards: &BTreeMap<u32, HeldBoard>,
        plugged: &BTreeMap<u32, Found>,
    ) -> Result<(), Error> {
        let now = self.services.timeline.now();
        for (&board, held) in boards {
            let line = held.next.as_ref().map(|next| journal::next_game_line(&next.0, now));
            self.services.storage.set_next_game(board, line.unwrap_or_default());
        }
        self.change_choices(|choices, configured| {
            for (&board, found) in plugged {
                choices.assign(board, Some(found.clone()), configured);
            }
            Ok(())
        })
        .await?;
        if let Some(cluster) = self.cluster() {
            self.share_all(cluster).await;
        }
        Ok(())
    }

    /// Returns the ids of the failed computer's games: first those that a table needs, and then the earlier ones.
    async fn games_of(
        &self,
        cluster: &Cluster,
        failed: &ComputerName,
    ) -> Result<(Vec<String>, Vec<String>), Error> {
        let owners = [failed.clone(), cluster.name().clone()];
        let mut ids: BTreeSet<_> = {
            let directory = cluster.directory.borrow();
            directory
                .games
                .iter()
                .filter(|(_, game)| owners.contains(&game.owner))
                .map(|(id, _)| id.clone())
                .collect()
        };
        let dir = self.services.state_dir.clone();
        self.look(move |catalog| {
            ids.retain(|id| dir.game_or_copy(id) == dir.copy(id));
            let mut games: Vec<_> = catalog
                .listings
                .iter()
                .filter(|game| game.id.as_ref().is_some_and(|id| ids.contains(id)))
                .collect();
            games.sort_by_key(|game| game.began_at);
            let last_on_each_board: BTreeMap<_, _> =
                games.iter().map(|game| (game.board, &game.id)).collect();
            let (current, earlier): (Vec<_>, Vec<_>) = games.into_iter().partition(|game| {
                last_on_each_board.get(&game.board) == Some(&&game.id)
                    || catalog.read(game).is_ok_and(|game| game.is_in_play())
            });
            let ids = |games: Vec<&&Listing>| games.into_iter().filter_map(|game| game.id.clone()).collect();
            (ids(current), ids(earlier))
        })
        .await
    }

    async fn take_game(
        &self,
        cluster: &Cluster,
        actor: &Actor,
        failed: &ComputerName,
        id: &str,
    ) -> Result<(Game, Owed), Error> {
        let (game, journal) = self.open(id).await?;
        if game.ending().is_none() {
            let is_on_our_clock =
                |game: &GameState| game.is_on_our_clock(self.services.timeline.before_boot());
            let last_heard = cluster.peers.borrow().get(failed).map(|peer| peer.last_heard);
            let last_heard = last_heard
                .filter(|_| cluster.directory.borrow().games.get(id).is_some_and(is_on_our_clock))
                .unwrap_or_default();
            let (actor, note) =
                (actor.clone(), format!("Taken over from the computer {failed} by {}", cluster.name()));
            let (last_alive, now) = (journal.last_written.max(last_heard), self.services.timeline.now());
            self.on_disk(move |dir| {
                let folder = dir.copy(game.id());
                pause_copy(&folder, game, (last_alive, now), &actor, note).map_err(|error| {
                    format!("cannot write to {} ({error}); check the disk", folder.display())
                })
            })
            .await?;
        }
        cluster.claim_game(id, failed).await.map_err(Error::Failed)?;
        let (game, journal) = self.open_for_writing(id).await?;
        Ok((game, journal.owed))
    }

    /// A copy has no sheets, so they are saved again. Only what the failed computer still owed is printed and mailed.
    async fn finish(&self, game: Game, owed: Owed) {
        let (id, outlets) = (game.id().to_owned(), &self.services.outlets);
        self.services.game_changed(game.heading(), Some(game.opening().at));
        if game.ending().is_some() {
            let held = self
                .held_board(game.board())
                .await
                .ok()
                .filter(|_| self.tables.board(game.board()).is_some());
            outlets.order(Order::Make(Box::new(game), Owed { files: true, ..owed }));
            if !held.is_some_and(|held| held.games.contains(&id)) {
                outlets.order(Order::Retire(id));
            }
        }
    }

    async fn take_earlier_games(
        self,
        cluster: Cluster,
        actor: Actor,
        failed: ComputerName,
        ids: Vec<String>,
    ) -> Result<(), Error> {
        let mut outcome = Ok(());
        for id in ids {
            let _lock = self.change_lock.lock().await;
            match self.take_game(&cluster, &actor, &failed, &id).await {
                Ok((game, owed)) => self.finish(game, owed).await,
                Err(error) => {
                    tracing::error!("cannot take game {id} over: {error}");
                    outcome = Err(error);
                }
            }
        }
        cluster.keep_claims().await;
        outcome
    }

    fn report(
        &self,
        failed: &ComputerName,
        boards: &BTreeMap<u32, HeldBoard>,
        plugged: &BTreeMap<u32, Found>,
        games: &[(Game, Owed)],
    ) -> Vec<String> {
        let (here, missing): (Vec<u32>, Vec<u32>) =
            boards.keys().partition(|&&board| self.tables.board(board).is_some());
        let mut lines = vec![match &here[..] {
            [] => format!("This computer has taken over the games of {failed}."),
            _ => format!("This computer has taken over {} from {failed}.", boards_in_words(&here)),
        }];
        let ports: Vec<_> = plugged
            .iter()
            .map(|(board, found)| format!("board {board} on {}", found.device.display()))
            .collect();
        lines.extend((!ports.is_empty()).then(|| format!("It looks for {}.", listed(&ports))));
        let paused: Vec<_> =
            games.iter().filter(|(game, _)| game.ending().is_none()).map(|(game, _)| game.board()).collect();
        lines.extend((!paused.is_empty()).then(|| {
            format!(
                "Play is paused on {}. Check the pieces and the clocks, and resume.",
                boards_in_words(&paused)
            )
        }));
        lines.extend((!missing.is_empty()).then(|| {
            format!(
                "To go on with {}, add a [[board]] section with the number and no device, and reload.",
                boards_in_words(&missing)
            )
        }));
        lines
    }
}

/// Stops the clocks of a copy as of its owner's last sign of life, so that nobody is charged for the time since.
fn pause_copy(
    folder: &Path,
    mut game: Game,
    (last_alive, now): (Moment, Moment),
    actor: &Actor,
    note: String,
) -> std::io::Result<()> {
    let append = |file, bytes: &[u8]| {
        OpenOptions::new().append(true).create(true).open(folder.join(file))?.write_all(bytes)
    };
    let at = last_alive
        .max(read_file(&folder.join(TRACE)).ok().and_then(|trace| last_time(&trace)).unwrap_or_default());
    if game.pause().is_none() {
        game.enter(Entry::Fact(at, Fact::Pause(Pause::Arbiter)));
        append(TRACE, trace::line(at, &Cue::Command(Command::Pause)).as_bytes())?;
    }
    let written = now.max(at);
    game.note(written, note);
    let events: Vec<_> =
        game.take_news().into_iter().map(|entry| Event::Entered(game.id().to_owned(), entry)).collect();
    journal::event_lines(&events, written, &CopyPlan::default(), Some(actor))
        .iter()
        .try_for_each(|(_, line)| append(JOURNAL, line))?;
    // After a reboot, our clock can be behind the times in the copy, and the game's clocks would not run until it
    // caught up. So the copy's times are moved back.
    if written > now {
        let time = |at: Moment| at + Shift::between(written, now);
        let text =
            |file| read_file(&folder.join(file)).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        replace(&folder.join(TRACE), &trace::retimed(&text(TRACE).unwrap_or_default(), &time))?;
        replace(&folder.join(JOURNAL), &journal::retimed(&text(JOURNAL)?, &time))?;
    }
    Ok(())
}
