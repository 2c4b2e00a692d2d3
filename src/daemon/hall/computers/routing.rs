//! Decides which computer handles a request.

use std::time::Duration;

use super::{out_of_reach, why_not};
use crate::api::{Command, ComputerName, Error, Reply, Request, SetupCommand, Target};
use crate::cluster::HallCall;
use crate::daemon::cluster::CallError;
use crate::daemon::hall::Hall;
use crate::game::{GameName, Incident, Problem};
use crate::table::{self, Refusal};

/// A board takes about fifteen seconds to send its memory.
const LONGEST_MEMORY: Duration = Duration::from_secs(45);

/// Another computer, and what it has that a request is about.
pub struct Owner {
    computer: ComputerName,
    has: String,
}

impl Hall {
    /// Returns `None` if this computer is to handle the request. It has then caught up with the others as far as the
    /// request needs. A command for one of its own boards never waits for the network.
    pub(in crate::daemon::hall) async fn other_owner_for(
        &self,
        request: &Request,
    ) -> Result<Option<Owner>, Error> {
        use Command as C;
        let Some(cluster) = self.cluster() else {
            return Ok(None);
        };
        let of_board = |number| {
            Some(Owner { computer: self.other_owner_of_board(number)?, has: format!("board {number}") })
        };
        let of_game =
            |id: &str| Some(Owner { computer: cluster.other_owner_of_game(id)?, has: format!("game {id}") });
        let needs_the_whole_hall = matches!(
            request.command,
            C::Pair { .. }
                | C::NewEvent { .. }
                | C::ListGames(_)
                | C::ListMatches { .. }
                | C::ListRounds
                | C::GetSource(_)
                | C::MoveTo(_)
                | C::Rematch(_)
        );
        if needs_the_whole_hall || matches!(request.target, Target::Game(GameName::InRound { .. })) {
            self.catch_up(None).await;
        }
        let owner = match (&request.target, &request.command) {
            (&Target::Board(number) | &Target::Game(GameName::Board(number) | GameName::Next(number)), _)
            | (
                Target::Hall,
                &C::Setup(SetupCommand::RemoveBoard(number) | SetupCommand::ReadMemory(number)),
            ) => of_board(number),
            (Target::Game(GameName::Id(id)), _) => of_game(id),
            (Target::Game(name), _) => {
                let game = self.find(name).await?;
                game.id().map_or_else(|| of_board(game.board), of_game)
            }
            (Target::Boards(_) | Target::Hall, _) => None,
        };
        match (&owner, &request.command) {
            (_, C::GetStatus) => Ok(None),
            (
                Some(Owner { computer, .. }),
                C::GetPgn
                | C::GetText { .. }
                | C::GetFolder
                | C::GetRecord
                | C::GetLog
                | C::ListUnattendedGames,
            ) => {
                self.catch_up(Some(computer)).await;
                Ok(None)
            }
            _ => Ok(owner),
        }
    }

    pub(in crate::daemon::hall) async fn forward(
        &self,
        Owner { computer, has }: &Owner,
        request: Request,
    ) -> Result<Reply, Error> {
        let has_dismissed = self.dismiss_own_faults(&request);
        let contacts = self.contact_each([computer]).await;
        let contact = contacts.get(computer).ok_or_else(|| out_of_reach(computer, has))?;
        let answer = if matches!(request.command, Command::Setup(SetupCommand::ReadMemory(_))) {
            contact.call_within(LONGEST_MEMORY, HallCall::Request(request)).await
        } else {
            contact.call(HallCall::Request(request)).await
        };
        match answer {
            Ok(Err(Error::Refused(Refusal::WrongPhase(_)))) if has_dismissed => Ok(().into()),
            Ok(outcome) => outcome,
            Err(CallError::OutOfReach) => Err(out_of_reach(computer, has)),
            Err(error) => Err(why_not(computer, &error)),
        }
    }

    /// A board's own table knows nothing of the faults that this computer shows on it. Returns whether there were any.
    fn dismiss_own_faults(&self, request: &Request) -> bool {
        let (&Target::Board(board), Command::Table(table::Command::Dismiss), Some(cluster)) =
            (&request.target, &request.command, self.cluster())
        else {
            return false;
        };
        let is_own = |incident: &Incident| matches!(incident.problem, Problem::Equipment(_));
        let had_any = self.snapshot(board).is_ok_and(|snapshot| snapshot.view.incidents.iter().any(is_own));
        cluster.dismiss(board);
        had_any
    }
}
