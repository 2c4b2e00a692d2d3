//! TOML to checked settings.

mod buttons;
mod describe;
mod game_keys;
mod new_game;
mod syntax;

#[cfg(test)]
mod tests;

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use buttons::SeatKeys;
pub use buttons::{Button, Purpose, Seat};
use game_keys::Switch;
pub use game_keys::{GameKeys, castles_as_in_960, keys_for, parse_start};
pub use new_game::{new_game, new_game_options};
use serde::Deserialize;
use shakmaty::ByColor;
pub use syntax::from_toml;
use syntax::{Parsed, Word};
use toml::Spanned;

use crate::files::{self, Fault, FileError, MIB};
use crate::game::{Heading, Player, Rules, Setup};
use crate::scoresheet::{Paper, Recipient, Style};
use crate::text::{Label, quoted};

pub const DEFAULT_PATH: &str = "/etc/boardkeeper/boardkeeper.toml";
const MOST_BYTES: u64 = 4 * MIB;

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub state_dir: PathBuf,
    pub bus: Bus,
    pub print: Print,
    pub boards: Vec<Board>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Bus {
    System,
    Session,
    Address(String),
    None,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Print {
    pub queue: Queue,
    pub copies: Vec<Recipient>,
    pub style: Style,
}

impl Print {
    pub fn printed_copies(&self) -> &[Recipient] {
        if self.queue == Queue::None { &[] } else { &self.copies }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Queue {
    Default,
    Named(String),
    None,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Board {
    pub device: PathBuf,
    /// What to set the DTR and RTS lines to; drivers disagree on what a board needs.
    pub dtr: Option<bool>,
    pub rts: Option<bool>,
    pub first_game: Setup,
    pub buttons: Vec<Button>,
}

impl Board {
    pub fn number(&self) -> u32 {
        self.first_game.heading.board
    }
}

impl Settings {
    pub fn load(path: &Path) -> Result<Self, FileError> {
        files::parse(path, MOST_BYTES, Self::parse)
    }

    pub fn parse(text: &str) -> Result<Self, Fault> {
        let file: FileKeys = from_toml(text)?;
        let at = |offset, message: String| Fault::at_byte(text, offset, message);
        let rules = file
            .game
            .over(&Rules::default())
            .map_err(|message| at(text.find("start_fen").unwrap_or(0), message))?;
        let mut boards: Vec<Board> = Vec::new();
        for (keys, place) in file.board.into_iter().zip(1..) {
            let offset = keys.span().start;
            let board = keys.into_inner().check(place, &file.event, &rules, &boards);
            boards.push(board.map_err(|(own, message)| at(own.unwrap_or(offset), message))?);
        }
        let defaults = Self::default();
        let PrintKeys { queue, paper, copies, clock_times } = file.print;
        let wanted =
            |copy: &Recipient| copies.as_ref().is_none_or(|words| words.iter().any(|word| word.0 == *copy));
        let print = Print {
            queue: queue.map_or(defaults.print.queue, |queue| queue.0),
            copies: defaults.print.copies.into_iter().filter(wanted).collect(),
            style: Style {
                paper: paper.0,
                clock_times: clock_times.map_or(defaults.print.style.clock_times, |switch| switch.0.0),
            },
        };
        Ok(Self {
            state_dir: file.state_dir.unwrap_or(defaults.state_dir),
            bus: file.bus.map_or(defaults.bus, |bus| bus.0),
            print,
            boards,
        })
    }
}

impl Default for Settings {
    fn default() -> Self {
        let print = Print {
            queue: Queue::Default,
            copies: Recipient::ALL.into(),
            style: Style { paper: Paper::default(), clock_times: true },
        };
        Self { state_dir: "/var/lib/boardkeeper".into(), bus: Bus::System, print, boards: Vec::new() }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct FileKeys {
    state_dir: Option<PathBuf>,
    bus: Option<Parsed<Bus>>,
    event: EventKeys,
    game: GameKeys,
    print: PrintKeys,
    board: Vec<Spanned<BoardKeys>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct EventKeys {
    name: Parsed<Label>,
    site: Parsed<Label>,
    round: Parsed<Label>,
    arbiter: Parsed<Label>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct PrintKeys {
    queue: Option<Parsed<Queue>>,
    paper: Word<Paper>,
    copies: Option<Vec<Word<Recipient>>>,
    clock_times: Option<Parsed<Switch>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct BoardKeys {
    number: Option<u32>,
    device: PathBuf,
    dtr: Option<Parsed<Switch>>,
    rts: Option<Parsed<Switch>>,
    white: Parsed<Label>,
    black: Parsed<Label>,
    near: SeatKeys,
    far: SeatKeys,
}

impl BoardKeys {
    /// A fault comes with its own offset in the file, unless it is the whole section's.
    fn check(
        self,
        place: u32,
        event: &EventKeys,
        rules: &Rules,
        others: &[Board],
    ) -> Result<Board, (Option<usize>, String)> {
        let number = self.number.unwrap_or(place);
        if number == 0 || others.iter().any(|other| other.number() == number) {
            return Err((
                None,
                format!("this board cannot be number {number}; give each board its own number, from 1 up"),
            ));
        }
        if self.device.as_os_str().is_empty() {
            return Err((
                None,
                format!("board {number} has no port; add device = \"/dev/serial/by-id/...\""),
            ));
        }
        if let Some(other) = others.iter().find(|other| other.device == self.device) {
            return Err((
                None,
                format!("board {number} has the same device as board {}; give each its own", other.number()),
            ));
        }
        let mut buttons: Vec<Button> = Vec::new();
        for (offset, button) in self.near.buttons(Seat::Near).chain(self.far.buttons(Seat::Far)) {
            let mut taken = others.iter().flat_map(|other| &other.buttons).chain(&buttons);
            if let Some(other) = taken.find(|other| other.clashes_with(&button)) {
                return Err((
                    Some(offset),
                    format!("this is already a {other}; give each button its own key or device"),
                ));
            }
            buttons.push(button);
        }
        let heading = Heading {
            event: event.name.0.clone(),
            site: event.site.0.clone(),
            round: event.round.0.clone(),
            arbiter: event.arbiter.0.clone(),
            board: number,
            players: ByColor { white: self.white.0, black: self.black.0 }
                .map(|name| Player { name, rating: None }),
        };
        let [dtr, rts] = [self.dtr, self.rts].map(|line| line.map(|switch| switch.0.0));
        Ok(Board {
            device: self.device,
            dtr,
            rts,
            first_game: Setup { heading, rules: rules.clone(), arranged: false },
            buttons,
        })
    }
}

impl FromStr for Bus {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.to_lowercase().as_str() {
            "system" => Ok(Self::System),
            "session" | "user" => Ok(Self::Session),
            "none" => Ok(Self::None),
            _ if text.parse::<zbus::Address>().is_ok() => Ok(Self::Address(text.to_owned())),
            _ => Err(format!(
                "{} is not a bus; write system, session, none, or an address like unix:path=/run/hall.sock",
                quoted(text)
            )),
        }
    }
}

impl fmt::Display for Bus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::System => f.write_str("the system bus"),
            Self::Session => f.write_str("the session bus"),
            Self::Address(address) => write!(f, "the bus at {address}"),
            Self::None => f.write_str("no bus"),
        }
    }
}

impl FromStr for Queue {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // As lpadmin(8) has it.
        let is_name = (1..=127).contains(&text.len())
            && !text.contains(|c: char| c.is_whitespace() || c.is_control() || "/\\?'\"#".contains(c));
        match text.to_lowercase().as_str() {
            "default" => Ok(Self::Default),
            "none" => Ok(Self::None),
            _ if is_name => Ok(Self::Named(text.to_owned())),
            _ => Err(format!(
                "{} cannot be a CUPS queue; use a name that `lpstat -e` lists, or default, or none",
                quoted(text)
            )),
        }
    }
}
