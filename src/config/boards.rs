//! The `[[board]]` sections of the configuration, and the checks that no two boards share anything.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use shakmaty::ByColor;
use toml::Spanned;

use super::buttons::SeatKeys;
use super::outputs::SpeechKeys;
use super::ports::PortsInUse;
use super::syntax::{Parsed, Written};
use super::{Board, Button, Port, Seat, Source};
use crate::board::{Address, ProtocolKind, Serial};
use crate::fault::Fault;
use crate::game::{Count, Email, Medium, Player, Setup, Switch, Word};
use crate::text::Label;

/// A board takes about a hundred times the memory of its shortest section, so limiting the file's size is not
/// enough.
const MOST_BOARDS: usize = 200_000;

#[derive(Default)]
pub(super) struct BoardSections(Vec<Spanned<Box<BoardKeys>>>);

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

impl BoardSections {
    /// Makes the boards, whose first games start from `usual`. `file` is the text of the configuration.
    pub(super) fn check(
        self,
        usual: &Setup,
        file: &str,
        warnings: &mut Vec<Fault>,
    ) -> Result<(Vec<Board>, InUse), Fault> {
        let (mut boards, mut in_use) = (Vec::with_capacity(self.0.len()), InUse::default());
        let sections: Vec<_> = self.0.iter().map(|keys| keys.span().start).collect();
        for (keys, place) in self.0.into_iter().zip(1..) {
            let section = keys.span().start;
            let board = keys.into_inner().check(place, usual, &mut in_use);
            boards
                .push(board.map_err(|(key, message)| Fault::at_byte(file, key.unwrap_or(section), message))?);
        }
        for (board, section) in boards.iter_mut().zip(sections) {
            // A button on an earlier board's port has been refused. One on a later board's port was accepted by
            // version 1, so such a file must still start the daemon.
            if let Some(owner) = board.buttons.iter().find_map(|button| in_use.board_on(button.source.path()))
            {
                let message =
                    format!("a button is on the port of board {owner}; give the buttons one of their own");
                warnings.push(Fault::at_byte(file, section, message));
            }
            in_use.ports.share_control_lines(board);
        }
        Ok((boards, in_use))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct BoardKeys {
    number: Option<Written<Count>>,
    serial: Option<Parsed<Serial>>,
    device: Option<PathBuf>,
    protocol: Written<Word<ProtocolKind>>,
    address: Option<Parsed<Address>>,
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

/// A message, with the offset in the file of the key that is wrong. There is no offset if the whole section
/// is wrong.
type BoardFault = (Option<usize>, String);

/// The numbers, devices and buttons that earlier boards use, and that no later board may use. They are
/// indexed so that a large file is still quick to check.
#[derive(Default)]
pub(super) struct InUse {
    numbers: BTreeSet<u32>,
    ports: PortsInUse,
    buttons: BTreeMap<Source, Vec<Button>>,
}

impl BoardKeys {
    fn check(self, place: u32, usual: &Setup, in_use: &mut InUse) -> Result<Board, BoardFault> {
        let number = self.number.map_or(place, |number| number.0);
        if number == 0 || !in_use.numbers.insert(number) {
            return Err((
                None,
                format!("this board cannot be number {number}; give each board its own number, from 1 up"),
            ));
        }
        let [dtr, rts] = [self.dtr, self.rts].map(|line| line.map(|switch| switch.0));
        let mut board = Board {
            port: self.device.map(|device| Port { device, protocol: self.protocol.0, dtr, rts }),
            address: self.address.map(|address| address.0),
            serial: self.serial.map(|serial| serial.0),
            first_game: Arc::new(usual.clone().on_board(number)),
            speech: self.speech.map(Into::into),
            ..Board::default()
        };
        in_use.ports.take(&board, self.protocol.0).map_err(|message| (None, message))?;
        board.dgt_clock = self.dgt_clock.is_none_or(|switch| switch.0);
        for (offset, button) in self.near.buttons(Seat::Near).chain(self.far.buttons(Seat::Far)) {
            let button = in_use.take_button(button).map_err(|message| (Some(offset), message))?;
            board.buttons.push(button);
        }
        let medium = if board.senses_pieces() { Medium::Board } else { Medium::Clock };
        let Setup { rules, heading, .. } = Arc::make_mut(&mut board.first_game);
        rules.medium = medium;
        let players =
            ByColor { white: (self.white, self.white_email), black: (self.black, self.black_email) };
        heading.players =
            players.map(|(name, email)| Player { name: name.0, email: email.0, ..Player::default() });
        Ok(board)
    }
}

impl InUse {
    pub(super) fn board_on(&self, device: &Path) -> Option<u32> {
        self.ports.board_on(device)
    }

    fn take_button(&mut self, button: Option<Button>) -> Result<Button, String> {
        let button = button.ok_or(
            "write a button as { input = \"...\", key = \"KEY_A\" }, or as { port = \"...\", line = \"cts\" }",
        )?;
        if self.board_on(button.source.path()).is_some() {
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
