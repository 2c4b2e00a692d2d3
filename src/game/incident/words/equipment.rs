//! The sentences for faults of the equipment.

use std::fmt;
use std::path::Path;

use crate::board::Trouble;
use crate::game::incident::equipment::{
    ButtonsFault, EquipmentFault, JobObstacle, JournalDamage, LichessFault, MailFault, PortFault,
    PrinterFault, SpeechFault,
};
use crate::text::quoted;

impl fmt::Display for LichessFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const NEW_TOKEN: &str = "make a token with the scope study:write, and save it in the token_file";
        const SPLIT: &str = "split the round into sections, and give each its own round on Lichess";
        match self {
            Self::NoToken { reason } => write!(f, "there is no token ({reason}); {NEW_TOKEN}"),
            Self::BadToken => write!(f, "the token is wrong or has expired; {NEW_TOKEN}"),
            Self::Forbidden => {
                write!(f, "the token may not write to the broadcast; as one of its contributors, {NEW_TOKEN}")
            }
            Self::NoSuchRound => write!(
                f,
                "there is no round with its id; set the id again from the address of the round's page"
            ),
            Self::Unreachable { reason } => write!(
                f,
                "the server cannot be reached ({reason}); check the network, and the games catch up by themselves"
            ),
            Self::Refused { reason } => write!(
                f,
                "it was refused ({reason}); check that the round there takes pushed games and has no source URL, and that the token's user contributes to it"
            ),
            Self::TooLarge => write!(f, "its games are larger than the limit for one push; {SPLIT}"),
            Self::TooManyGames { most } => {
                write!(f, "only {most} games fit into one round there, and the rest are left out; {SPLIT}")
            }
            Self::GameRefused { players, reason } => write!(
                f,
                "{players} was refused ({reason}); correct the game here, or delete it there so that it is sent afresh"
            ),
            Self::UsedByAnotherEvent => write!(
                f,
                "its id has been used for another event's games; set a new id or, after emptying the round there, the same one again"
            ),
        }
    }
}

impl fmt::Display for EquipmentFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Board(trouble) => write_trouble(f, *trouble),
            Self::Buttons { device, cause } => write_buttons(f, device, cause),

            Self::DiskSlow => f.write_str("the disk is slow, so the last seconds may not be saved yet; do not switch off"),
            Self::CannotSave { folder, reason, is_full } => write!(
                f,
                "cannot save to {} ({reason}); play goes on from memory, so {} and do not switch off",
                folder.display(),
                if *is_full { "free some space" } else { "check the disk" }
            ),

            Self::JournalEmptied { game } => write!(
                f,
                "the journal of game {game} was emptied or removed; the game goes on from memory and gets \
                 its sheets, but do not restart the daemon until it has them"
            ),
            Self::JournalSetAside { game, cause, trace } => write!(
                f,
                "the journal of game {game} cannot be used, as {cause}; get its moves with `boardkeeper replay {}`",
                trace.display()
            ),
            Self::JournalTooNew { game, reason } => write!(f, "cannot open the journal of game {game}: {reason}"),
            Self::JournalUnreadable { game, reason } => {
                write!(f, "cannot read the journal of game {game} ({reason}); make it readable and restart")
            }
            Self::GameLost { game, folder } => write!(
                f,
                "game {game} is lost, as its journal and its trace are gone from {}; use its sheets or the \
                 players' scoresheets",
                folder.display()
            ),
            Self::TakenOverBehind { game, from, folder } => write!(
                f,
                "game {game} was taken over without the last moves or the result that the computer {from} had; \
                 give `boardkeeper log {}` there, and correct the game",
                folder.display()
            ),
            Self::NextGameUnreadable { reason } => {
                write!(f, "cannot read which game was set up next ({reason}); set it up again")
            }
            Self::TableReloaded => f.write_str(
                "boardkeeper failed at this board and reloaded it; check its pairing and its last result, \
                 and report the fault",
            ),
            Self::TableNotReloaded => f.write_str(
                "boardkeeper failed at this board and could not reload its game; the moves are saved, so find \
                 the game with `boardkeeper results`, set its result by its id, and report the fault",
            ),

            Self::NoFontFor { letters } => write!(f, "{}, and reprint", no_font_for(letters)),
            Self::NoPdf { reason } => write!(
                f,
                "{}; the moves are in game.txt in the game's folder",
                reason.as_deref().unwrap_or("cannot make the PDF")
            ),
            Self::CopyLost { game, copy, reason } => write!(
                f,
                "CUPS lost or cancelled the {} of game {game}{}; if it did not come out, reprint",
                copy.title(),
                in_brackets(reason.as_deref())
            ),
            Self::MatchSheetLost { reason } => write!(
                f,
                "CUPS lost or cancelled the match sheet{}; if it did not come out, give `boardkeeper matches --print`",
                in_brackets(reason.as_deref())
            ),
            Self::OutdatedCopy { game, copy, cause } => {
                write!(f, "an outdated {} of game {game} may still print, so throw it away; {cause}", copy.title())
            }
            Self::SheetsStuck(Some(cause)) => write!(f, "the sheets have waited a minute: {cause}"),
            Self::SheetsStuck(None) => {
                f.write_str("the sheets have waited a minute: check the printer for paper and jams")
            }

            Self::MailWaiting(cause) => write!(f, "mail is waiting: {cause}"),
            Self::MailRefused { game, copy, cause } => write!(
                f,
                "the {} of game {game} cannot be mailed ({cause}); send it by hand from the game's folder",
                copy.title()
            ),

            Self::Speech { program, cause } => write_speech(f, program, cause),
            Self::Cluster(fault) => fault.fmt(f),
            Self::Lichess { round, fault } => write!(f, "cannot push all of round {round} to Lichess: {fault}"),
Self::Broadcast { folder, reason } => write!(
                f,
                "cannot write the broadcast to {} ({reason}); make that a folder that the daemon can write to",
                folder.display()
            ),
        }
    }
}

impl EquipmentFault {
    /// Returns the sentence for a check that is made before any game, when there is nothing to reprint.
    pub fn before_play(&self) -> String {
        match self {
            Self::NoFontFor { letters } => no_font_for(letters),
            fault => fault.to_string(),
        }
    }
}

fn no_font_for(letters: &str) -> String {
    format!(
        "no font has the letters {}; install one, such as fonts-noto-core or fonts-noto-cjk",
        quoted(letters)
    )
}

fn in_brackets(reason: Option<&str>) -> String {
    reason.map(|reason| format!(" ({reason})")).unwrap_or_default()
}

fn write_trouble(f: &mut fmt::Formatter<'_>, trouble: Trouble) -> fmt::Result {
    match trouble {
        Trouble::LowBattery { percent } => {
            write!(f, "the board's battery is down to {percent}%; connect the board to power")
        }
        Trouble::LowClockBattery => {
            f.write_str("the DGT clock's battery is low; replace it, or the clock, before the next game")
        }
        Trouble::NotCalibrated => f.write_str(
            "the board has not learnt these pieces; set up the start position, and give `boardkeeper \
             calibrate` the board's number",
        ),
        Trouble::CannotTellPieces(model) => write!(
            f,
            "this is a {model}, which senses only whether a square is occupied and so cannot keep a \
             game's record; use a board that tells the pieces apart"
        ),
    }
}

fn write_buttons(f: &mut fmt::Formatter<'_>, device: &Path, cause: &ButtonsFault) -> fmt::Result {
    let rest = match cause {
        ButtonsFault::Missing => "are missing; plug them in",
        ButtonsFault::PermissionDenied => {
            "cannot be read; add this user to the group that owns the device, usually input or lp"
        }
        ButtonsFault::Busy => "are held by another program; close it",
        ButtonsFault::NotAnInputDevice => "are not an input device; name one under /dev/input/by-path",
        ButtonsFault::NoModemLines => "have no CTS and DSR lines; name a real serial port",
        ButtonsFault::NotAParallelPort => "are not on a parallel port; name one such as /dev/parport0",
        ButtonsFault::Port(fault) => return write!(f, "{fault}"),
    };
    write!(f, "the buttons on {} {rest}", device.display())
}

fn write_speech(f: &mut fmt::Formatter<'_>, program: &str, cause: &SpeechFault) -> fmt::Result {
    match cause {
        SpeechFault::CannotRun { reason } => {
            write!(f, "cannot run {program} for speech ({reason}); install it, or name another")
        }
        SpeechFault::NoSound { reason } => write!(
            f,
            "{program} cannot play its sound ({reason}); check the sound device, and that this user may use it"
        ),
        SpeechFault::FailedOrHung { reason } => write!(
            f,
            "{program} failed or hung{}; run it by hand, and check the sound device",
            in_brackets(reason.as_deref())
        ),
    }
}

impl fmt::Display for PortFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OtherHidDevice { device, speaks: Some(protocol) } => write!(
                f,
                "{} is a {}; give it protocol = \"{protocol}\"",
                device.display(),
                protocol.board_name()
            ),
            Self::OtherHidDevice { device, speaks: None } => write!(
                f,
                "{} is not a board, or is not the part of a board that reports the pieces; let `boardkeeper \
                 identify /dev/boardkeeper/by-path/*` find the right device",
                device.display()
            ),
            Self::PermissionDenied(device) => write!(
                f,
                "cannot open {}: permission denied; add this user to the group that owns it, usually dialout",
                device.display()
            ),
            Self::Missing(device) => write!(
                f,
                "there is no {}; plug the board in, or correct its device in the configuration",
                device.display()
            ),
            Self::Busy { device, reason } => {
                write!(
                    f,
                    "{} is busy or gone ({reason}); close any other program that uses it",
                    device.display()
                )
            }
            Self::NotASerialPort { device, reason } => write!(
                f,
                "cannot use {} as a serial port ({reason}); correct the board's device in the configuration",
                device.display()
            ),
        }
    }
}

impl fmt::Display for JournalDamage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OfAnotherGame => "it belongs to another game",
            Self::Emptied => "it was emptied or removed",
            Self::Unreadable { reason } => reason,
        })
    }
}

impl fmt::Display for PrinterFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreachable(server) => write!(f, "CUPS does not answer at {server}; start it"),
            Self::ComputerOutOfReach(computer) => {
                write!(f, "the computer {computer}, which prints for this one, is out of reach; check it and the network")
            }
            Self::ComputerDoesNotPrint(computer) => {
                write!(f, "the computer {computer} has printing switched off; give it a queue, or change print_on in [cluster]")
            }
            Self::NoDefault => f.write_str(
                "CUPS has no default printer; choose one with `lpadmin -d`, or name a queue in the configuration",
            ),
            Self::NoQueue(queue) => write!(f, "CUPS has no queue {queue}; add it, or name one that `lpstat -e` lists"),
            Self::NotAccepting(queue) => write!(f, "the queue {queue} refuses jobs; run `cupsaccept {queue}`"),
            Self::Stopped(queue) => {
                write!(f, "the queue {queue} is stopped; check the printer and run `cupsenable {queue}`")
            }
            Self::Refused(reason) => write!(f, "CUPS refused ({reason}); see its error_log"),
            Self::Job { id, obstacle, reason } => match obstacle {
                JobObstacle::NeedsLogin => write!(
                    f,
                    "CUPS holds job {id} for authentication ({reason}); correct the printer's login in CUPS, and reprint"
                ),
                JobObstacle::RetriedLater => {
                    write!(f, "CUPS will try job {id} again later ({reason}); check that the printer is on")
                }
                JobObstacle::Held => {
                    write!(f, "CUPS holds job {id} ({reason}); check the printer, and run `lp -i {id} -H resume`")
                }
                JobObstacle::Stopped => write!(f, "CUPS has stopped job {id} ({reason}); see its error_log, and reprint"),
                JobObstacle::PrinterNotReady => {
                    write!(f, "the printer is not taking job {id} ({reason}); check the printer")
                }
            },
        }
    }
}

impl fmt::Display for MailFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ComputerOutOfReach(computer) => {
                write!(
                    f,
                    "the computer {computer}, which mails for this one, is out of reach; check it and the network"
                )
            }
            Self::ComputerDoesNotMail(computer) => {
                write!(
                    f,
                    "the computer {computer} has no mail server; give it a [mail] section, or change mail_on in [cluster]"
                )
            }
            Self::PasswordUnreadable { file, reason } => write!(
                f,
                "cannot read the password in {} ({reason}); make the file readable for the daemon",
                file.display()
            ),
            Self::ServerUnusable { server, reason } => {
                write!(f, "cannot use {server} ({reason}); check the network and [mail] in the configuration")
            }
            Self::SenderRefused { server, sender, reason } => write!(
                f,
                "{server} does not take mail from {sender} ({reason}); check `from` and the login in [mail]"
            ),
            Self::Deferred { server, reason } => {
                write!(f, "{server} does not take a message now ({reason}); it is tried again")
            }
            Self::Rejected { reason } => f.write_str(reason),
        }
    }
}
