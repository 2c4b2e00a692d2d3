//! Starts, pauses or resumes several boards at the same instant.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;

use super::Hall;
use super::computers::{failed_for_all, why_not};
use crate::api::{Actor, BoardOutcome, BoardSet, ComputerName, Error, Snapshot};
use crate::cluster::HallCall;
use crate::daemon::cluster::{CallError, Contact};
use crate::daemon::tables::handle::{Change, Origin};
use crate::table::{Command, Phase};
use crate::text::quoted;
use crate::time::Moment;
use crate::tournament::no_such_boards;

/// The command takes effect this much later, so that it can reach a thousand tables first.
const DELIVERY_TIME: Duration = Duration::from_millis(200);

impl Hall {
    /// `command` is `Start`, `Pause` or `Resume`.
    pub(super) async fn command_together(
        &self,
        origin: &Origin,
        set: &BoardSet,
        command: Command,
    ) -> Result<Vec<BoardOutcome>, Error> {
        // A start must find the round wholly seated. A pause or a resumption does not depend on any
        // other change, and must not wait for one, because a slow disk can hold that up for long.
        let is_start = command == Command::Start;
        let _lock = if is_start { Some(self.change_lock.lock().await) } else { None };
        let boards = self.boards_in(set, is_start)?;
        // When a paired round starts, a board without players is left out unless it was asked for by its
        // number. Otherwise its clock would run out with nobody there.
        let starts_round =
            is_start && set.numbers.is_empty() && boards.values().any(|board| board.view.has_players);
        let (mut outcomes, mut by_owner) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for (&board, snapshot) in &boards {
            let Snapshot { view, is_in_reach, .. } = &**snapshot;
            if starts_round
                && *is_in_reach
                && !view.has_players
                && matches!(view.phase, Phase::Setup | Phase::Ready)
            {
                outcomes.push(BoardOutcome { board, result: Err(Error::wrong_phase("it has no pairing")) });
            } else {
                by_owner.entry(self.other_owner_of_board(board)).or_default().push(board);
            }
        }
        // A pause must not wait for a computer that does not answer, so each computer gets it by itself.
        let groups = if command == Command::Pause {
            by_owner.into_iter().map(|group| [group].into()).collect()
        } else {
            vec![by_owner]
        };
        let obeyed =
            join_all(groups.into_iter().map(|group| self.at_one_instant(&origin.actor, group, &command)))
                .await;
        outcomes.extend(obeyed.into_iter().flatten());
        outcomes.sort_by_key(|outcome| outcome.board);
        Ok(outcomes)
    }

    /// This computer's own boards are under `None`.
    async fn at_one_instant(
        &self,
        actor: &Actor,
        by_owner: BTreeMap<Option<ComputerName>, Vec<u32>>,
        command: &Command,
    ) -> Vec<BoardOutcome> {
        let contacts = self.contact_each(by_owner.keys().flatten()).await;
        let at = self.services.timeline.now() + DELIVERY_TIME;
        let obey = async |owner: Option<ComputerName>, boards: Vec<u32>| {
            let Some(owner) = owner else {
                return self.obey_at(at, &actor.clone().into(), &boards, command).await;
            };
            let call = async |contact: &Contact| {
                let (actor, boards, command) = (actor.clone(), boards.clone(), command.clone());
                contact.call(HallCall::Together { actor, boards, command, at: at + contact.shift }).await
            };
            let outcomes = match contacts.get(&owner) {
                Some(contact) => call(contact).await,
                None => Err(CallError::OutOfReach),
            };
            outcomes.unwrap_or_else(|error| failed_for_all(boards, &why_not(&owner, &error)))
        };
        let mut sent = Vec::new();
        for (owner, boards) in by_owner {
            sent.push(obey(owner, boards));
        }
        join_all(sent).await.concat()
    }

    /// Gives a command to some of this computer's own boards.
    pub(super) async fn obey_at(
        &self,
        at: Moment,
        origin: &Origin,
        boards: &[u32],
        command: &Command,
    ) -> Vec<BoardOutcome> {
        // A call that was held up on its way must not be dated back.
        let at = at.max(self.services.timeline.now());
        let command = match command {
            Command::Start => Command::StartTogether,
            Command::Resume => Command::ResumeTogether,
            _ => Command::Pause,
        };
        let send = async |board: u32| {
            let result = async {
                Ok(self
                    .board(board)?
                    .change(origin.clone(), Change::CommandAt(at, command.clone()))
                    .await??)
            };
            BoardOutcome { board, result: result.await }
        };
        let mut sent = Vec::new();
        for &board in boards {
            sent.push(send(board));
        }
        join_all(sent).await
    }

    /// A start is meant for a board's next game, and anything else for the game that is on it.
    fn boards_in(
        &self,
        BoardSet { numbers, section }: &BoardSet,
        is_start: bool,
    ) -> Result<BTreeMap<u32, Arc<Snapshot>>, Error> {
        let mut boards: BTreeMap<_, _> =
            self.all_boards.snapshots().into_iter().chain(self.tables.views().snapshots()).collect();
        let unknown: Vec<_> = numbers.iter().copied().filter(|number| !boards.contains_key(number)).collect();
        if !unknown.is_empty() {
            return Err(Error::bad_argument(format!("{}. Nothing has changed", no_such_boards(&unknown))));
        }
        boards.retain(|number, _| numbers.is_empty() || numbers.contains(number));
        let Some(section) = section else {
            return Ok(boards);
        };
        boards.retain(|_, board| {
            if is_start { &board.view.next_section } else { &board.view.section }.key() == section.key()
        });
        if boards.is_empty() {
            let name = quoted(section.as_str());
            return Err(Error::bad_argument(format!(
                "no board has a game of the section {name}; `boardkeeper status` shows the sections"
            )));
        }
        Ok(boards)
    }
}
