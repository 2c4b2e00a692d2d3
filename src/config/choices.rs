//! What has been set on the arbiter's page. The daemon cannot write to its configuration, so these choices are
//! kept in the state folder and laid over it.
//!
//! Each choice remembers what the configuration said when it was made, and counts only while the file says the same.
//! So a later change to the file wins.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Board, Found, Port, Settings};
use crate::api::{LichessId, LichessRound};
use crate::game::{GameOptions, Medium, OptionFormat, OptionSet, Paper, RuleOptions, Word};
use crate::text::{or_blank, unknown_word};

const HEADING_KEYS: [&str; 3] = ["event", "site", "arbiter"];
const PRINTER: &str = "printer";
const PAPER: &str = "paper";

/// This is stored as it is, so fields may only be added.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Choices {
    values: BTreeMap<String, Choice<String>>,
    /// A board that was removed has `None`.
    boards: BTreeMap<u32, Choice<Option<Found>>>,
    spares: Vec<Found>,
    /// A round that is not to be pushed has `None`.
    lichess_rounds: BTreeMap<LichessRound, Choice<Option<LichessId>>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Choice<T> {
    chosen: T,
    configured: String,
}

impl Choices {
    /// Returns what the settings have for each key that can be chosen.
    pub fn values_in(settings: &Settings) -> BTreeMap<String, String> {
        let of_the_game = GameOptions::of(&settings.usual_game).to_text();
        let print = [
            (PRINTER.to_owned(), settings.print.queue.to_string()),
            (PAPER.to_owned(), Word::<Paper>::write(&settings.print.style.paper)),
        ];
        let keys = keys();
        of_the_game.into_iter().filter(|(key, _)| keys.contains(&key.as_str())).chain(print).collect()
    }

    /// If any value is wrong, nothing is changed.
    pub fn set(&mut self, values: &BTreeMap<String, String>, configured: &Settings) -> Result<(), String> {
        let (mut trial, in_the_file) = (self.over(configured.clone()), Self::values_in(configured));
        apply(values, &mut trial)?;
        for (key, chosen) in Self::values_in(&trial).into_iter().filter(|(key, _)| values.contains_key(key)) {
            let configured = in_the_file.get(&key).cloned().unwrap_or_default();
            self.values.insert(key, Choice { chosen, configured });
        }
        Ok(())
    }

    /// Makes `found` the board with this number or, with `None`, removes that board.
    pub fn assign(&mut self, number: u32, found: Option<Found>, configured: &Settings) {
        if let Some(found) = &found {
            let is_replaced = |other: &Found| {
                let board = board_of(other, Board::default());
                found.is(&board) || found.displaces(&board)
            };
            self.boards.retain(|_, choice| !choice.chosen.as_ref().is_some_and(is_replaced));
            self.spares.retain(|spare| spare.device != found.device);
        }
        let configured = wiring_around(number, found.as_ref(), configured);
        self.boards.insert(number, Choice { chosen: found, configured });
    }

    pub fn add_spare(&mut self, found: Found) {
        self.spares.retain(|spare| spare.device != found.device);
        self.spares.push(found);
    }

    pub fn set_lichess_round(
        &mut self,
        round: LichessRound,
        id: Option<LichessId>,
        configured: &Settings,
    ) -> Result<(), String> {
        self.over(configured.clone()).broadcast.lichess_rounds.set(&round, id.clone())?;
        let configured = or_blank(configured.broadcast.lichess_rounds.id_of(&round));
        self.lichess_rounds.retain(|other, _| !other.is_same(&round));
        self.lichess_rounds.insert(round, Choice { chosen: id, configured });
        Ok(())
    }

    pub fn over(&self, mut settings: Settings) -> Settings {
        let in_the_file = Self::values_in(&settings);
        let standing =
            self.values.iter().filter(|(key, choice)| in_the_file.get(*key) == Some(&choice.configured));
        let values: BTreeMap<_, _> =
            standing.map(|(key, choice)| (key.clone(), choice.chosen.clone())).collect();
        // If the file has been changed so that some of the choices no longer suit it, only those are ignored.
        if apply(&values, &mut settings).is_err() {
            for value in values {
                apply(&[value].into(), &mut settings).ok();
            }
        }

        let stands = |(number, choice): &(&u32, &Choice<Option<Found>>)| {
            wiring_around(**number, choice.chosen.as_ref(), &settings) == choice.configured
        };
        for (&number, choice) in self.boards.iter().filter(stands).collect::<Vec<_>>() {
            put_in_place(number, choice.chosen.as_ref(), &mut settings);
        }
        for spare in &self.spares {
            add_spare(spare, &mut settings);
        }
        let rounds = &mut settings.broadcast.lichess_rounds;
        let standing: Vec<_> = self
            .lichess_rounds
            .iter()
            .filter(|(round, choice)| or_blank(rounds.id_of(round)) == choice.configured)
            .collect();
        // The old ids go first, because one of them may have been given to another round.
        let cleared = standing.iter().map(|&(round, _)| (round, None));
        for (round, id) in
            cleared.chain(standing.iter().map(|&(round, choice)| (round, choice.chosen.clone())))
        {
            rounds.set(round, id).ok();
        }
        settings
    }
}

fn keys() -> Vec<&'static str> {
    // Whether a table has a board follows from its port.
    let rules = RuleOptions::keys().into_iter().filter(|&key| key != "medium");
    HEADING_KEYS.into_iter().chain(rules).chain([PRINTER, PAPER]).collect()
}

/// If any value is wrong, the settings stay as they were.
fn apply(values: &BTreeMap<String, String>, settings: &mut Settings) -> Result<(), String> {
    let (mut print, mut options, keys) = (settings.print.clone(), GameOptions::default(), keys());
    for (key, text) in values {
        match key.as_str() {
            PRINTER => print.queue = text.parse()?,
            PAPER => print.style.paper = Word::<Paper>::parse_option(key, text)?,
            key if keys.contains(&key) => options.set(key, text)?,
            key => return Err(unknown_word("key", key, &keys)),
        }
    }
    settings.usual_game = options.over(&settings.usual_game, 0)?;
    for board in &mut settings.boards {
        let chosen = options.over(&board.first_game, 0)?;
        // A game that the choices do not change stays shared with the file's settings.
        if chosen != *board.first_game {
            board.first_game = Arc::new(chosen);
        }
    }
    settings.print = print;
    Ok(())
}

/// Describes the configured boards that have this number, this hardware or this port, so that a later change to them
/// can be noticed.
fn wiring_around(number: u32, found: Option<&Found>, configured: &Settings) -> String {
    let is_concerned = |board: &&Board| {
        board.number() == number || found.is_some_and(|found| found.is(board) || found.displaces(board))
    };
    let describe = |board: &Board| {
        let device = board.device().map(|device| device.display().to_string());
        let parts =
            [device, board.address.map(|own| own.to_string()), board.serial.map(|own| own.to_string())];
        format!("{}: {}", board.number(), parts.map(Option::unwrap_or_default).join(" "))
    };
    configured.boards.iter().filter(is_concerned).map(describe).collect::<Vec<_>>().join("; ")
}

/// Returns `board` as it would be with other hardware. Its names, buttons and speech belong to its table.
fn board_of(found: &Found, mut board: Board) -> Board {
    let same_port = board.port.filter(|port| port.device == found.device && port.protocol == found.protocol);
    board.port = Some(same_port.unwrap_or_else(|| Port::new(found.device.clone(), found.protocol)));
    (board.address, board.serial) = (found.address, found.serial);
    Arc::make_mut(&mut board.first_game).rules.medium = Medium::Board;
    board
}

fn put_in_place(number: u32, found: Option<&Found>, settings: &mut Settings) {
    let place = settings.boards.iter().position(|board| board.number() == number);
    let old = place.map(|place| settings.boards.remove(place));
    let Some(found) = found else {
        return;
    };
    // A board that is known by its serial number can do without a port of its own.
    settings.boards.retain(|board| !found.is(board) && (board.serial.is_some() || !found.displaces(board)));
    for board in settings.boards.iter_mut().filter(|board| found.displaces(board)) {
        board.port = None;
    }
    for spares in [&mut settings.spare_ports, &mut settings.spare_lines] {
        spares.retain(|device| *device != found.device);
    }
    let new = || Board {
        first_game: Arc::new(settings.usual_game.clone().on_board(number)),
        dgt_clock: true,
        ..Board::default()
    };
    let mut board = board_of(found, old.unwrap_or_else(new));
    // All the boards on a line must agree on its control lines.
    let neighbour = settings.boards.iter().find(|other| other.device() == Some(&found.device));
    board.port = neighbour.and_then(|other| other.port.clone()).or(board.port);
    settings.boards.push(board);
}

fn add_spare(spare: &Found, settings: &mut Settings) {
    let devices = settings.boards.iter().filter_map(Board::device);
    let mut devices =
        devices.chain(settings.spare_ports.iter().chain(&settings.spare_lines).map(AsRef::as_ref));
    if spare.can_be_spare() && !devices.any(|device| device == spare.device) {
        let spares =
            if spare.protocol.is_shared() { &mut settings.spare_lines } else { &mut settings.spare_ports };
        spares.push(spare.device.clone());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::ProtocolKind;

    fn values(pairs: &[(&str, &str)]) -> BTreeMap<String, String> {
        pairs.iter().map(|&(key, text)| (key.to_owned(), text.to_owned())).collect()
    }

    fn found(device: &str, serial: &str) -> Found {
        Found {
            device: device.into(),
            protocol: ProtocolKind::Dgt,
            address: None,
            serial: serial.parse().ok(),
        }
    }

    fn boards(settings: &Settings) -> Vec<String> {
        let show = |board: &Board| {
            format!("{} {}", board.number(), board.device().unwrap_or("-".as_ref()).display())
        };
        let mut boards: Vec<_> = settings.boards.iter().map(show).collect();
        boards.sort();
        boards
    }

    #[test]
    fn whichever_was_set_last_wins() {
        let file =
            |control: &str| Settings::parse(&format!("game.time_control = '{control}'\n[[board]]")).unwrap();
        let mut choices = Choices::default();
        choices
            .set(&values(&[("time_control", "15+10"), ("event", "Open"), ("printer", "none")]), &file("5"))
            .unwrap();
        for (configured, control) in [("5", "15+10"), ("3+2", "3+2")] {
            let settings = choices.over(file(configured));
            let game = &settings.boards[0].first_game;
            assert_eq!(
                (game.rules.time_control.to_string().as_str(), game.heading.event.as_str()),
                (control, "Open")
            );
            assert_eq!((game.rules.medium, settings.print.is_on()), (Medium::Clock, false));
        }
    }

    #[test]
    fn one_wrong_value_changes_nothing() {
        let mut choices = Choices::default();
        for (key, text) in [("time_control", "soon"), ("medium", "clock"), ("white", "A"), ("printer", "a b")]
        {
            assert!(
                choices.set(&values(&[("event", "Open"), (key, text)]), &Settings::default()).is_err(),
                "{key}"
            );
        }
        assert_eq!(choices, Choices::default());
    }

    #[test]
    fn a_numbered_board_takes_its_port_from_whoever_had_it_until_the_file_says_otherwise() {
        let text = "spare_ports = ['/c']\n[[board]]\ndevice = '/a'\n[[board]]\ndevice = '/b'\nserial = 7";
        let (file, mut choices) = (Settings::parse(text).unwrap(), Choices::default());
        for (number, board) in
            [(5, found("/a", "")), (3, found("/a", "")), (4, found("/b", "8")), (6, found("/c", ""))]
        {
            choices.assign(number, Some(board), &file);
        }
        let settings = choices.over(file.clone());
        assert_eq!(
            (boards(&settings).join(", "), settings.spare_ports.len()),
            ("2 -, 3 /a, 4 /b, 6 /c".into(), 0)
        );
        choices.assign(2, None, &file);
        assert_eq!(boards(&choices.over(file)), ["3 /a", "4 /b", "6 /c"]);

        let later = Settings::parse(&format!("{text}\n[[board]]\nnumber = 6\ndevice = '/d'")).unwrap();
        assert_eq!(boards(&choices.over(later)), ["3 /a", "4 /b", "6 /d"]);
    }
}
