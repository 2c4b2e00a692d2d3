//! What the daemon answers.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{
    BoardStatus, CheckView, ComputerList, GameRecord, GameView, Numbering, PairingView, PortView, PushView,
    RememberedGames, RoundView, SettingsView, SignInLink,
};
use crate::board::Serial;
use crate::table::Refusal;
use crate::text::as_text;
use crate::tournament::{MatchScore, RoundSource, SeatingError};

/// Defines [`Reply`], and a conversion between each variant and its content. A handler can then
/// return the content, and a caller can ask for the type of content that it expects.
macro_rules! replies {
    ($($(#[$doc:meta])* $variant:ident($(#[$field:meta])* $content:ty),)*) => {
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        pub enum Reply {
            $($(#[$doc])* $variant($(#[$field])* $content),)*
        }

        $(impl From<$content> for Reply {
            fn from(content: $content) -> Self {
                Self::$variant(content)
            }
        }

        impl TryFrom<Reply> for $content {
            type Error = Error;

            fn try_from(reply: Reply) -> Result<Self, Error> {
                let Reply::$variant(content) = reply else {
                    return Err(Error::other_version());
                };
                Ok(content)
            }
        })*
    };
}

replies! {
    /// The board has obeyed.
    Done(()),
    /// What each board did with a command to the whole hall.
    Outcomes(Vec<BoardOutcome>),
    Board(Box<BoardStatus>),
    Boards(Vec<BoardStatus>),
    /// The game as it is after the command.
    Game(Box<GameView>),
    Edited(Box<EditedGame>),
    Games(GameList),
    Pairings(Vec<PairingView>),
    Pairing(Box<PairingView>),
    Text(String),
    Folder(PathBuf),
    /// The serial number of the spare that has taken the board's place.
    Spare(#[serde(with = "as_text")] Serial),
    /// How many pieces a board has learnt.
    Calibrated(u32),
    /// What a command to the hall has changed, in sentences.
    Changes(Vec<String>),
    Matches(Vec<MatchScore>),
    Source(Box<RoundSource>),
    Record(Box<GameRecord>),
    Rounds(Vec<RoundView>),
    Link(SignInLink),
    Settings(SettingsView),
    Ports(Vec<PortView>),
    Numbering(Numbering),
    Memory(RememberedGames),
    Checks(Vec<CheckView>),
    Pushes(Vec<PushView>),
    Computers(ComputerList),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BoardOutcome {
    pub board: u32,
    pub result: Result<(), Error>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EditedGame {
    pub game: GameView,
    /// Each change is described in words.
    pub changes: Vec<String>,
    /// Each of these sentences tells of something that may be a mix-up.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GameList {
    pub games: Vec<GameView>,
    /// There is a sentence here for each stored game that cannot be read.
    pub faults: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "kebab-case")]
pub enum Error {
    /// The request is wrong or comes at the wrong time, and nothing has changed.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// The daemon could not carry the request out, for example because of the disk.
    #[error("{0}")]
    Failed(String),
}

impl Error {
    pub fn bad_argument(reason: impl Into<String>) -> Self {
        Refusal::BadArgument(reason.into()).into()
    }

    pub fn wrong_phase(reason: impl Into<String>) -> Self {
        Refusal::WrongPhase(reason.into()).into()
    }

    /// The daemon's answer has a form that this program does not know.
    pub fn other_version() -> Self {
        Self::Failed("the running daemon is another version of boardkeeper; restart it".to_owned())
    }
}

impl From<SeatingError> for Error {
    fn from(error: SeatingError) -> Self {
        Self::bad_argument(error.to_string())
    }
}
