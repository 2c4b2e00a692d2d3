//! What can be asked of the daemon.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Actor, ComputerName, LichessId, LichessRound, Member, SetupCommand};
use crate::board::Serial;
use crate::game::{EditOptions, GameName, GameOptions};
use crate::table::{self, Seen};
use crate::text::{Label, as_text};
use crate::tournament::{Pairing, Rematch, RoundId, RoundSource, Selection};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub actor: Actor,
    pub target: Target,
    /// A command that would change any other game than this, or a later revision of it, is refused.
    pub seen: Seen,
    pub command: Command,
}

impl Request {
    /// Makes a request for whichever game the target has when the request arrives.
    pub fn new(actor: Actor, target: Target, command: impl Into<Command>) -> Self {
        Self { actor, target, seen: Seen::default(), command: command.into() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Target {
    Board(u32),
    /// Any game, including one that has left its board or has not begun.
    Game(GameName),
    /// These boards take `Start`, `Pause` and `Resume`, at the same instant.
    Boards(BoardSet),
    Hall,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BoardSet {
    /// If this is empty, any board is meant.
    pub numbers: Vec<u32>,
    /// If this is given, only the boards that have a game of this section are meant.
    pub section: Option<Label>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Command {
    /// A board takes any of these. A game takes `SetResult`, `PickLine`, `Reprint` and `Void`. The hall takes
    /// `Start`, `Pause` and `Resume`, and gives them to every board at the same instant.
    Table(table::Command),
    /// Sets up a board's next game. What the options leave out comes from the configuration.
    NewGame(Box<GameOptions>),
    /// Lets a spare take a board's place. The serial number is needed only if there are several spares.
    UseSpare(#[serde(with = "as_text::optional")] Option<Serial>),
    /// Teaches a board the pieces that stand on it in the start position.
    Calibrate,
    /// Corrects the heading of a game.
    Edit(Box<EditOptions>),
    /// Exchanges the players of a game, with all their details.
    SwapColours,
    /// Carries a pairing or a game in progress to this board.
    MoveTo(u32),
    /// Withdraws a pairing whose game has not begun.
    Unseat,
    /// Seats the next game between a game's players.
    Rematch(Box<Rematch>),
    /// Seats a round in the hall.
    Pair {
        pairings: Vec<Pairing>,
        source: Box<RoundSource>,
        dry_run: bool,
    },
    /// Closes the open events, except those named in `keep`. Games whose pairings name no event get `name`.
    NewEvent {
        name: Label,
        keep: Vec<Label>,
    },
    /// Asks the hall for the scores of the matches among some games. With `print`, the sheets of those that
    /// are over are printed again.
    ListMatches {
        selection: Selection,
        print: bool,
    },
    /// Asks the hall for what it has kept of the file that seated a round.
    GetSource(RoundId),
    /// Asks the hall for the folder that holds a round's match sheets.
    GetRoundFolder(RoundId),
    /// Makes a link with which this member can sign in.
    SignIn(Member),
    /// Ends the access of everybody who has signed in under this name.
    SignOut(Label),
    Setup(SetupCommand),
    /// Pushes a round to the round on Lichess that has this id or, with no id, stops pushing it.
    SetLichessRound(LichessRound, Option<LichessId>),
    /// Asks the hall for the rounds that it broadcasts, and how the push of each is going.
    ListLichessRounds,
    /// Asks the hall for its computers, and for what is wrong between them.
    ListComputers,
    /// Makes this computer the owner of a failed one's games and boards, which are now plugged into these ports.
    TakeOver {
        computer: ComputerName,
        ports: Vec<PathBuf>,
    },
    /// Gives up the boards that were taken over from this computer.
    GiveBack(ComputerName),
    /// Makes the hall read its configuration again.
    Reload,
    /// Asks for the status of one board, or of all the boards in the hall.
    GetStatus,
    /// Asks for the PGN of a game, or of a board's present or last game.
    GetPgn,
    /// Asks for the moves of a board's present or last game, as plain text.
    GetText {
        with_times: bool,
    },
    /// Asks for the folder that holds a game's journal, trace and sheets.
    GetFolder,
    /// Asks the hall for its games and pairings.
    ListGames(Selection),
    /// Asks a board for the last games that were played on it with no arbiter, with the newest first.
    ListUnattendedGames,
    /// Asks the hall for its rounds, with the newest first.
    ListRounds,
    /// Asks for a game or a pairing, with its moves.
    GetRecord,
    /// Asks for all that happened in a game, in words.
    GetLog,
}

impl From<table::Command> for Command {
    fn from(command: table::Command) -> Self {
        Self::Table(command)
    }
}

impl From<SetupCommand> for Command {
    fn from(command: SetupCommand) -> Self {
        Self::Setup(command)
    }
}

#[cfg(test)]
mod tests {
    use shakmaty::Color;

    use super::*;
    use crate::game::{OptionSet, Score};
    use crate::table::RewindTo;

    #[test]
    fn a_request_survives_json() {
        let options = [("white", "Ann"), ("time_control", "40/90, 30+30"), ("chess960_position", "random")];
        let options = GameOptions::parse(options).unwrap();
        let commands = [
            table::Command::AddTime(Some(Color::Black), jiff::SignedDuration::from_secs(-120)).into(),
            table::Command::SetControl("25+5".parse().unwrap()).into(),
            table::Command::SetResult(Score::Forfeit(None), "both absent".parse().unwrap()).into(),
            table::Command::Rewind { to: RewindTo::Move("23b".parse().unwrap()), keep_clocks: true }.into(),
            Command::UseSpare("4711".parse().ok()),
            Command::Pair {
                pairings: vec![Pairing { board: 4, options }],
                source: Box::default(),
                dry_run: true,
            },
        ];
        for command in commands {
            let request = Request::new(Actor::Console, Target::Board(4), command);
            let json = serde_json::to_string(&request).unwrap();
            assert_eq!(serde_json::from_str::<Request>(&json).unwrap(), request, "{json}");
        }
    }
}
