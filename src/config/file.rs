//! The sections of the configuration file, and the checks that involve more than one key.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::PathBuf;

use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use shakmaty::ByColor;
use toml::Spanned;

use super::buttons::SeatKeys;
use super::outputs::{MailKeys, SpeechKeys};
use super::syntax::{Parsed, Written};
use super::{
    Board, Broadcast, Bus, Button, Console, Listen, Mail, Port, Print, Queue, Seat, Settings, Source,
};
use crate::board::Serial;
use crate::clock::TimeControl;
use crate::fault::Fault;
use crate::game::{
    Count, Day, Email, Heading, Medium, Paper, Player, Recipient, Rules, Setup, Style, Switch, TomlRules,
    Word,
};
use crate::text::{Label, from_toml, quoted};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct FileKeys {
    state_dir: Option<PathBuf>,
    bus: Option<Parsed<Bus>>,
    spare_ports: Vec<PathBuf>,
    event: EventKeys,
    game: TomlRules,
    print: PrintKeys,
    web: WebKeys,
    mail: Option<MailKeys>,
    broadcast: Option<Broadcast>,
    console: ConsoleKeys,
    board: BoardSections,
}

/// A board takes about a hundred times the memory of its shortest section, so limiting the file's size is not
/// enough.
const MOST_BOARDS: usize = 200_000;

#[derive(Default)]
struct BoardSections(Vec<Spanned<Box<BoardKeys>>>);

impl<'de> Deserialize<'de> for BoardSections {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self::default())
    }
}

impl<'de> Visitor<'de> for BoardSections {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of boards")
    }

    fn visit_map<A: MapAccess<'de>>(self, _: A) -> Result<Self, A::Error> {
        Err(de::Error::custom("each board needs double brackets; write [[board]]"))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut sections: A) -> Result<Self, A::Error> {
        while let Some(section) = sections.next_element()? {
            if self.0.len() == MOST_BOARDS {
                return Err(de::Error::custom(format!(
                    "a configuration can have at most {MOST_BOARDS} boards"
                )));
            }
            self.0.push(section);
        }
        Ok(self)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct EventKeys {
    name: Parsed<Label>,
    site: Parsed<Label>,
    round: Parsed<Label>,
    arbiter: Parsed<Label>,
    date: Written<Day>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct PrintKeys {
    queue: Option<Parsed<Queue>>,
    paper: Written<Word<Paper>>,
    copies: Option<Vec<Written<Word<Recipient>>>>,
    clock_times: Option<Written<Switch>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct WebKeys {
    listen: Option<Parsed<Listen>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ConsoleKeys {
    white: Parsed<Label>,
    black: Parsed<Label>,
    timekeeper: Parsed<Label>,
    speech: Option<SpeechKeys>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct BoardKeys {
    number: Option<Written<Count>>,
    serial: Option<Parsed<Serial>>,
    device: Option<PathBuf>,
    dtr: Option<Written<Switch>>,
    rts: Option<Written<Switch>>,
    dgt_clock: Option<Written<Switch>>,
    white: Parsed<Label>,
    black: Parsed<Label>,
    white_email: Written<Email>,
    black_email: Written<Email>,
    near: SeatKeys,
    far: SeatKeys,
    speech: Option<SpeechKeys>,
}

impl Settings {
    pub fn parse(text: &str) -> Result<Self, Fault> {
        let FileKeys {
            state_dir,
            bus,
            spare_ports,
            event,
            game,
            print,
            web,
            mail,
            broadcast,
            console,
            board,
        } = from_toml(text)?;
        let near = |word: &str, message: &str| Fault::at_byte(text, text.find(word).unwrap_or(0), message);
        let has_time_control = game.text_of("time_control").is_some();
        let has_pause_points = game.text_of("pause_points").is_some();
        let (rules, warning) = rules_of(game, text)?;
        let EventKeys { name, site, round, arbiter, date } = event;
        let heading = Heading {
            event: name.0,
            site: site.0,
            round: round.0,
            arbiter: arbiter.0,
            date: date.0,
            ..Heading::default()
        };
        let usual = Setup { heading, rules, arranged: false };

        let (mut boards, mut taken) = (Vec::with_capacity(board.0.len()), Taken::default());
        for (keys, place) in board.0.into_iter().zip(1..) {
            let offset = keys.span().start;
            let board = keys.into_inner().check(place, &usual, &mut taken);
            boards
                .push(board.map_err(|(own, message)| Fault::at_byte(text, own.unwrap_or(offset), message))?);
        }
        if let Some(number) = spare_ports.iter().find_map(|spare| taken.devices.get(spare)) {
            let message = format!("the device of board {number} is among spare_ports; name it only once");
            return Err(near("spare_ports", &message));
        }
        let defaults = Self::default();
        let settings = Self {
            state_dir: state_dir.unwrap_or(defaults.state_dir),
            bus: bus.map_or(defaults.bus, |bus| bus.0),
            print: print.over(defaults.print),
            listen: web.listen.map_or(defaults.listen, |listen| listen.0.0),
            mail: mail.map(Mail::try_from).transpose().map_err(|message| near("[mail]", message))?,
            console: Console { has_time_control, has_pause_points, ..console.over(usual) },
            broadcast,
            spare_ports,
            boards,
            warnings: warning.into_iter().collect(),
        };
        if settings.boards.iter().any(|board| board.serial.is_some()) && settings.searched_ports().is_empty()
        {
            return Err(near(
                "serial",
                "there is no port to look for this serial number on; add a device, or spare_ports",
            ));
        }
        Ok(settings)
    }
}

/// Reads `[game]`. Version 1 accepted some time controls that are now refused for having two readings.
/// A file that has one must still start the daemon, so it keeps the old reading and gets a warning.
fn rules_of(mut game: TomlRules, file: &str) -> Result<(Rules, Option<Fault>), Fault> {
    const CONTROL: &str = "time_control";
    let old_reading = game.text_of(CONTROL).and_then(|text| {
        let readings = text.parse::<TimeControl>().err()?.two_readings()?;
        let control = TimeControl::from_stored(text).ok()?;
        let message =
            format!("the time control {} is taken as {}, but {readings}", quoted(text), control.in_words());
        Some((control, game.fault_at(CONTROL, file, message)))
    });
    let Some((time_control, warning)) = old_reading else {
        return Ok((game.over(&Rules::default(), file)?, None));
    };
    game.remove(CONTROL);
    Ok((game.over(&Rules { time_control, ..Rules::default() }, file)?, Some(warning)))
}

impl PrintKeys {
    fn over(self, usual: Print) -> Print {
        let wanted = |copy: &Recipient| {
            self.copies.as_ref().is_none_or(|words| words.iter().any(|word| word.0 == *copy))
        };
        Print {
            copies: usual.copies.into_iter().filter(wanted).collect(),
            queue: self.queue.map_or(usual.queue, |queue| queue.0),
            style: Style {
                paper: self.paper.0,
                clock_times: self.clock_times.map_or(usual.style.clock_times, |switch| switch.0),
            },
        }
    }
}

impl ConsoleKeys {
    fn over(self, mut game: Setup) -> Console {
        (game.heading.players.white.name, game.heading.players.black.name) = (self.white.0, self.black.0);
        if !self.timekeeper.0.is_empty() {
            game.heading.arbiter = self.timekeeper.0;
        }
        Console { game, speech: self.speech.map(Into::into), ..Console::default() }
    }
}

/// A message, with the offset in the file of the key that is wrong. There is no offset if the whole section
/// is wrong.
type BoardFault = (Option<usize>, String);

/// The numbers, devices and buttons that earlier boards use, and that no later board may use. They are
/// indexed so that a large file is still quick to check.
#[derive(Default)]
struct Taken {
    numbers: BTreeSet<u32>,
    /// This map and the next give the number of the board that has each device or serial.
    devices: BTreeMap<PathBuf, u32>,
    serials: BTreeMap<Serial, u32>,
    buttons: BTreeMap<Source, Vec<Button>>,
}

impl BoardKeys {
    fn check(self, place: u32, usual: &Setup, taken: &mut Taken) -> Result<Board, BoardFault> {
        let number = self.number.map_or(place, |number| number.0);
        if number == 0 || !taken.numbers.insert(number) {
            return Err((
                None,
                format!("this board cannot be number {number}; give each board its own number, from 1 up"),
            ));
        }
        if self.device.as_ref().is_some_and(|device| device.as_os_str().is_empty()) {
            return Err((
                None,
                format!(
                    "the device of board {number} is empty; name its port, or leave it out for a clock alone"
                ),
            ));
        }
        if let Some(other) = self.device.clone().and_then(|device| taken.devices.insert(device, number)) {
            return Err((
                None,
                format!("board {number} has the same device as board {other}; give each its own"),
            ));
        }
        let serial = self.serial.map(|serial| serial.0);
        if let Some(other) = serial.and_then(|serial| taken.serials.insert(serial, number)) {
            return Err((
                None,
                format!("board {number} has the same serial as board {other}; give each its own"),
            ));
        }
        let [dtr, rts] = [self.dtr, self.rts].map(|line| line.map(|switch| switch.0));
        let mut board = Board {
            port: self.device.map(|device| Port { device, dtr, rts }),
            serial,
            first_game: usual.clone(),
            speech: self.speech.map(Into::into),
            ..Board::default()
        };
        board.dgt_clock = self.dgt_clock.is_none_or(|switch| switch.0);
        for (offset, button) in self.near.buttons(Seat::Near).chain(self.far.buttons(Seat::Far)) {
            let button = taken.take_button(button).map_err(|message| (Some(offset), message))?;
            board.buttons.push(button);
        }
        board.first_game.rules.medium = if board.senses_pieces() { Medium::Board } else { Medium::Clock };
        let heading = &mut board.first_game.heading;
        let players =
            ByColor { white: (self.white, self.white_email), black: (self.black, self.black_email) };
        heading.players =
            players.map(|(name, email)| Player { name: name.0, email: email.0, ..Player::default() });
        heading.board = number;
        Ok(board)
    }
}

impl Taken {
    fn take_button(&mut self, button: Option<Button>) -> Result<Button, String> {
        let button = button.ok_or(
            "write a button as { input = \"...\", key = \"KEY_A\" }, or as { port = \"...\", line = \"cts\" }",
        )?;
        if self.devices.contains_key(button.source.path()) {
            return Err("this is a board's port; give the buttons one of their own".to_owned());
        }
        // This list stays short, because one device has only so many keys.
        let others = self.buttons.entry(button.source.clone()).or_default();
        if let Some(other) = others.iter().find(|other| other.clashes_with(&button)) {
            return Err(format!("this is already a {other}; give each button its own key or device"));
        }
        others.push(button.clone());
        Ok(button)
    }
}
