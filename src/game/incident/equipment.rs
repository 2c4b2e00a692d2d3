//! What can go wrong with the equipment around a game, such as the printer or the disk.
//!
//! A `reason` is the explanation that came from outside, such as the system's or a server's.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::IncidentKind;
use crate::board::{ProtocolKind, Trouble};
use crate::game::Recipient;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EquipmentFault {
    Board(Trouble),
    Buttons {
        device: PathBuf,
        cause: ButtonsFault,
    },

    /// A ruling had to be announced before the disk had confirmed it.
    DiskSlow,
    CannotSave {
        folder: PathBuf,
        reason: String,
        is_full: bool,
    },

    /// The journal of a game that a table holds was emptied or removed while the daemon ran.
    JournalEmptied {
        game: String,
    },
    JournalSetAside {
        game: String,
        cause: Box<JournalDamage>,
        trace: PathBuf,
    },
    /// A later version of boardkeeper wrote the journal.
    JournalTooNew {
        game: String,
        reason: String,
    },
    JournalUnreadable {
        game: String,
        reason: String,
    },
    /// Both the journal and the trace are gone.
    GameLost {
        game: String,
        folder: PathBuf,
    },
    /// The game was taken over without moves or a result that its earlier computer had, and has kept in this folder.
    TakenOverBehind {
        game: String,
        from: String,
        folder: PathBuf,
    },
    NextGameUnreadable {
        reason: String,
    },
    /// A bug made the table fail between games, and it was reloaded from the disk.
    TableReloaded,
    /// A bug made the table fail, and then kept its games from being reloaded.
    TableNotReloaded,

    NoFontFor {
        letters: String,
    },
    NoPdf {
        reason: Option<String>,
    },
    CopyLost {
        game: String,
        copy: Recipient,
        reason: Option<String>,
    },
    MatchSheetLost {
        reason: Option<String>,
    },
    /// A copy of a withdrawn result could not be taken out of the print queue.
    OutdatedCopy {
        game: String,
        copy: Recipient,
        cause: Box<PrinterFault>,
    },
    SheetsStuck(Option<PrinterFault>),

    MailWaiting(Box<MailFault>),
    MailRefused {
        game: String,
        copy: Recipient,
        cause: Box<MailFault>,
    },

    Speech {
        program: String,
        cause: SpeechFault,
    },
    Broadcast {
        folder: PathBuf,
        reason: String,
    },
    Lichess {
        round: String,
        fault: LichessFault,
    },
    Cluster(ClusterFault),
}

/// What is wrong between this computer and the others of its hall.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ClusterFault {
    Broker {
        url: String,
        cause: BrokerFault,
    },
    OutOfReach {
        computer: String,
    },
    NameTaken {
        name: String,
    },
    /// The hall goes by the board of the `owner`, which was there first.
    BoardTaken {
        board: u32,
        owner: String,
        other: String,
    },
    OtherVersion {
        computer: String,
        theirs: u32,
        ours: u32,
    },
    Garbled {
        subject: String,
        reason: String,
    },
    CannotSave {
        folder: PathBuf,
        reason: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BrokerFault {
    Unreachable { reason: String },
    FileUnusable { file: PathBuf, reason: String },
    LoginRefused,
    Tls { reason: String },
    NoJetStream { reason: String },
    Refused { reason: String },
}

/// Why a round, or a part of it, has not reached Lichess.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LichessFault {
    NoToken { reason: String },
    BadToken,
    Forbidden,
    NoSuchRound,
    Unreachable { reason: String },
    Refused { reason: String },
    TooLarge,
    TooManyGames { most: usize },
    GameRefused { players: String, reason: String },
    UsedByAnotherEvent,
}

/// What a fault is about. The faults of one subject are mended together, and leave the others open.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subject {
    Battery,
    /// Whether the board can be used at all.
    Board,
    Buttons(PathBuf),
    Disk,
    StoredGames,
    Sheets,
    PrintQueue,
    Mail,
    /// A refusal stays open when the rest of the mail goes out, because the arbiter must still see to it.
    RefusedMail,
    Speech,
    Broadcast,
    Lichess,
    Cluster,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ButtonsFault {
    Missing,
    PermissionDenied,
    Busy,
    NotAnInputDevice,
    NoModemLines,
    NotAParallelPort,
    Port(Box<PortFault>),
}

/// Why a port cannot be opened.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PortFault {
    PermissionDenied(PathBuf),
    Missing(PathBuf),
    Busy {
        device: PathBuf,
        reason: String,
    },
    NotASerialPort {
        device: PathBuf,
        reason: String,
    },
    /// The device is not what the configuration says. If it is a board at all, it `speaks` this protocol.
    OtherHidDevice {
        device: PathBuf,
        speaks: Option<ProtocolKind>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum JournalDamage {
    OfAnotherGame,
    Emptied,
    Unreadable { reason: String },
}

/// Why CUPS, the print server, does not print.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PrinterFault {
    /// This holds the server's address.
    Unreachable(String),
    /// This holds the name of the computer that prints.
    ComputerOutOfReach(String),
    /// This holds the name of a computer that is to print, and has printing switched off.
    ComputerDoesNotPrint(String),
    NoDefault,
    /// This and the next two hold the queue's name.
    NoQueue(String),
    NotAccepting(String),
    Stopped(String),
    /// This holds the server's reason.
    Refused(String),
    Job {
        id: i32,
        obstacle: JobObstacle,
        reason: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum JobObstacle {
    NeedsLogin,
    RetriedLater,
    Held,
    Stopped,
    PrinterNotReady,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MailFault {
    /// This holds the name of the computer that sends the mail.
    ComputerOutOfReach(String),
    /// This holds the name of a computer that is to send the mail, and has no mail server.
    ComputerDoesNotMail(String),
    PasswordUnreadable {
        file: PathBuf,
        reason: String,
    },
    ServerUnusable {
        server: String,
        reason: String,
    },
    SenderRefused {
        server: String,
        sender: String,
        reason: String,
    },
    /// The server may take the message later.
    Deferred {
        server: String,
        reason: String,
    },
    /// The message can never be sent.
    Rejected {
        reason: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SpeechFault {
    CannotRun { reason: String },
    NoSound { reason: String },
    FailedOrHung { reason: Option<String> },
}

impl PrinterFault {
    /// Whether no request gets through at all, so that there is no use in sending another now.
    pub fn is_unreachable(&self) -> bool {
        matches!(self, Self::Unreachable(_) | Self::ComputerOutOfReach(_))
    }
}

impl EquipmentFault {
    pub fn subject(&self) -> Subject {
        match self {
            Self::Board(Trouble::LowBattery { .. } | Trouble::LowClockBattery) => Subject::Battery,
            Self::Board(_) => Subject::Board,
            Self::Buttons { device, .. } => Subject::Buttons(device.clone()),
            Self::DiskSlow | Self::CannotSave { .. } => Subject::Disk,
            Self::JournalEmptied { .. }
            | Self::JournalSetAside { .. }
            | Self::JournalTooNew { .. }
            | Self::JournalUnreadable { .. }
            | Self::GameLost { .. }
            | Self::TakenOverBehind { .. }
            | Self::NextGameUnreadable { .. }
            | Self::TableReloaded
            | Self::TableNotReloaded => Subject::StoredGames,
            Self::NoFontFor { .. }
            | Self::NoPdf { .. }
            | Self::CopyLost { .. }
            | Self::MatchSheetLost { .. }
            | Self::OutdatedCopy { .. } => Subject::Sheets,
            Self::SheetsStuck(_) => Subject::PrintQueue,
            Self::MailWaiting(_) => Subject::Mail,
            Self::MailRefused { .. } => Subject::RefusedMail,
            Self::Speech { .. } => Subject::Speech,
            Self::Broadcast { .. } => Subject::Broadcast,
            Self::Lichess { .. } => Subject::Lichess,
            Self::Cluster(_) => Subject::Cluster,
        }
    }

    pub fn kind(&self) -> IncidentKind {
        self.subject().kind()
    }
}

impl Subject {
    pub fn kind(&self) -> IncidentKind {
        match self {
            Self::Battery => IncidentKind::Battery,
            Self::Board => IncidentKind::UnusableBoard,
            Self::Buttons(_) => IncidentKind::Outage,
            Self::Disk | Self::StoredGames => IncidentKind::Storage,
            Self::Sheets | Self::PrintQueue => IncidentKind::Printer,
            Self::Mail | Self::RefusedMail => IncidentKind::Mail,
            Self::Speech => IncidentKind::Speech,
            Self::Broadcast | Self::Lichess => IncidentKind::Broadcast,
            Self::Cluster => IncidentKind::Cluster,
        }
    }
}
