//! Writes into a configuration which board and button is which, and leaves the rest as it was typed.

use std::path::{Path, PathBuf};

use evdev::KeyCode;
use serde::{Deserialize, Serialize};
use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, value};

use super::{Board, Seat, Settings, Source};
use crate::board::{Address, ProtocolKind, Serial};
use crate::fault::Fault;
use crate::text::as_text;

/// A board that was found answering on a port.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Found {
    pub device: PathBuf,
    #[serde(with = "as_text")]
    pub protocol: ProtocolKind,
    /// Only a board on a bus has an address.
    #[serde(with = "as_text::optional")]
    pub address: Option<Address>,
    /// This is `None` if the board reports no serial number, or one that another board has too.
    #[serde(with = "as_text::optional")]
    pub serial: Option<Serial>,
}

impl Found {
    /// Only DGT boards can be spares, since no others say which they are.
    pub fn can_be_spare(&self) -> bool {
        self.protocol.has_serial_numbers() || self.protocol.is_shared()
    }

    /// Whether this board would take the port of another, which it cannot share.
    pub fn displaces(&self, board: &Board) -> bool {
        board.device() == Some(&self.device) && board.address.and(self.address).is_none()
    }

    pub fn is(&self, board: &Board) -> bool {
        let is_in_its_place = board.device() == Some(&self.device) && board.address == self.address;
        board.serial.map_or(is_in_its_place, |serial| Some(serial) == self.serial)
    }
}

/// A player's Draw? button.
pub type DrawButton = (Seat, Source, KeyCode);

/// A configuration's text, which is valid after every change.
#[derive(Debug)]
pub struct Wiring {
    document: DocumentMut,
    pub settings: Settings,
}

impl Wiring {
    pub fn new(text: &str) -> Result<Self, Fault> {
        let settings = Settings::parse(text)?;
        let document =
            text.parse().map_err(|error| Fault::overall(format!("this is not valid TOML ({error})")))?;
        Ok(Self { document, settings })
    }

    pub fn text(&self) -> String {
        self.document.to_string()
    }

    /// Makes `found` the board with this number, and gives it these Draw? buttons. Any other board that had
    /// the port or the buttons loses them. If `found` was configured under another number, that section is
    /// removed.
    pub fn assign(&mut self, number: u32, found: &Found, draw: &[DrawButton]) -> Result<(), Fault> {
        let mut sections = self.take_boards();
        sections.retain(|(board, _)| board.number() == number || !found.is(board));
        for (board, section) in &mut sections {
            if found.displaces(board) {
                for key in ["device", "protocol", "address"] {
                    section.remove(key);
                }
            }
            let taken = board.buttons.iter().filter(|button| {
                draw.iter().any(|(_, source, key)| button.source == *source && button.answers_to(*key))
            });
            for button in taken {
                let seat = section.get_mut(button.seat.as_str()).and_then(Item::as_table_like_mut);
                seat.map(|seat| seat.remove(button.purpose.key()));
            }
        }
        let place = sections.iter().position(|(board, _)| board.number() == number).unwrap_or_else(|| {
            sections.push((Board::default(), Table::from_iter([("number", i64::from(number))])));
            sections.len() - 1
        });
        describe(&mut sections[place].1, found, draw);
        self.document["board"] =
            Item::ArrayOfTables(sections.into_iter().map(|(_, section)| section).collect());

        // A port that a board has given up becomes a spare port, because another board may be plugged into it
        // now.
        let freed = self.settings.boards.iter().filter(|board| board.serial.is_some());
        let freed =
            freed.filter(|board| board.number() == number || found.is(board)).filter_map(Board::device);
        let ports: Vec<_> =
            self.settings.spare_ports.iter().cloned().chain(freed.map(Path::to_owned)).collect();
        self.set_spares(ports, self.settings.spare_lines.clone(), &found.device, None)
    }

    /// Lets the daemon look for a spare where this board is. Returns whether it can be one.
    pub fn add_spare(&mut self, found: &Found) -> Result<bool, Fault> {
        let can_be_spare = found.can_be_spare();
        if can_be_spare && !self.settings.boards.iter().any(|board| board.device() == Some(&found.device)) {
            let (ports, lines) = (self.settings.spare_ports.clone(), self.settings.spare_lines.clone());
            self.set_spares(ports, lines, &found.device, Some(found.protocol))?;
        }
        Ok(can_be_spare)
    }

    /// Writes both lists without `device`, unless it is to be a spare's with this `protocol`.
    fn set_spares(
        &mut self,
        ports: Vec<PathBuf>,
        lines: Vec<PathBuf>,
        device: &Path,
        protocol: Option<ProtocolKind>,
    ) -> Result<(), Fault> {
        for (key, mut devices, is_shared) in [("spare_ports", ports, false), ("spare_lines", lines, true)] {
            devices.retain(|other| other != device);
            devices.extend(
                protocol.filter(|protocol| protocol.is_shared() == is_shared).map(|_| device.to_owned()),
            );
            if devices.is_empty() {
                self.document.remove(key);
            } else {
                self.document[key] = value(
                    devices.iter().map(|device| device.to_string_lossy().into_owned()).collect::<Array>(),
                );
            }
        }
        *self = Self::new(&self.text())?;
        Ok(())
    }

    /// Takes the boards' sections out of the document. Each gets its number written in, because a board
    /// without one is numbered by its place, which may change.
    fn take_boards(&mut self) -> Vec<(Board, Table)> {
        let sections = self.document.remove("board").and_then(|item| item.into_array_of_tables().ok());
        let numbered = |(board, mut section): (&Board, Table)| {
            section.entry("number").or_insert(value(i64::from(board.number())));
            (board.clone(), section)
        };
        self.settings.boards.iter().zip(sections.unwrap_or_default()).map(numbered).collect()
    }
}

fn describe(section: &mut Table, found: &Found, draw: &[DrawButton]) {
    let protocol = Some(found.protocol).filter(|&protocol| protocol != ProtocolKind::default());
    let keys = [
        ("serial", found.serial.map(|serial| value(serial.to_string()))),
        ("device", Some(value(found.device.to_string_lossy().as_ref()))),
        ("protocol", protocol.map(|protocol| value(protocol.to_string()))),
        ("address", found.address.map(|address| value(i64::from(address.0)))),
    ];
    for (key, item) in keys {
        match item {
            Some(item) => section[key] = item,
            None => drop(section.remove(key)),
        }
    }
    for (seat, source, key) in draw {
        let path = source.path().to_string_lossy().into_owned();
        let button = InlineTable::from_iter(match source.line_of(*key) {
            Some(line) => [("port", path), ("line", line.as_str().to_owned())],
            None => [("input", path), ("key", source.name_of(*key))],
        });
        let mut dotted = Table::new();
        dotted.set_dotted(true);
        section.entry(seat.as_str()).or_insert(Item::Table(dotted))["draw"] = value(button);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(device: &str, serial: &str) -> Found {
        Found {
            device: device.into(),
            protocol: ProtocolKind::Dgt,
            address: None,
            serial: serial.parse().ok(),
        }
    }

    fn boards(wiring: &Wiring) -> Vec<String> {
        let show = |board: &Board| {
            let serial = board.serial.map(|serial| serial.to_string()).unwrap_or_default();
            format!(
                "{} {serial} {} {}",
                board.number(),
                board.device().unwrap_or("-".as_ref()).display(),
                board.buttons.len()
            )
        };
        wiring.settings.boards.iter().map(show).collect()
    }

    #[test]
    fn the_example_keeps_its_comments_and_gets_real_boards() {
        let mut wiring = Wiring::new(include_str!("../../config/boardkeeper.toml")).unwrap();
        let draw = [
            (Seat::Near, Source::Input("/k".into()), KeyCode::KEY_A),
            (Seat::Far, Source::Input("/m \"".into()), KeyCode::BTN_LEFT),
        ];
        wiring.assign(1, &found("/a", "11"), &draw).unwrap();
        wiring.assign(2, &found("/b", ""), &[]).unwrap();
        wiring.add_spare(&found("/c", "33")).unwrap();
        assert_eq!(boards(&wiring), ["1 00011 /a 2", "2  /b 0"]);
        assert_eq!(wiring.settings.spare_ports, [Path::new("/c")]);
        assert!(wiring.text().contains("# a CUPS queue"));
    }

    #[test]
    fn a_board_takes_its_port_and_buttons_from_whoever_had_them() {
        let text = "[[board]]\nserial = 1\ndevice = '/a'\n[board.far]\ncall = { input = '/k' }\n\
            [[board]]\nserial = 2\ndevice = '/b'\n[[board]]\nserial = 3\ndevice = '/c'\nwhite = 'W'";
        let mut wiring = Wiring::new(text).unwrap();
        wiring
            .assign(3, &found("/a", "2"), &[(Seat::Near, Source::Input("/k".into()), KeyCode::KEY_A)])
            .unwrap();
        assert_eq!(boards(&wiring), ["1 00001 - 0", "3 00002 /a 1"]);
        assert_eq!(wiring.settings.spare_ports, [Path::new("/b"), Path::new("/c")]);
        assert!(wiring.settings.boards[1].first_game.heading.has_names());
    }

    #[test]
    fn a_line_is_never_left_among_the_ports_of_single_boards() {
        let on_line = |device: &str, address| Found {
            protocol: ProtocolKind::DgtBus,
            address: Some(Address(address)),
            ..found(device, "")
        };
        let mut wiring =
            Wiring::new("spare_ports = ['/b']\n[[board]]\nnumber = 9\nserial = 1\ndevice = '/a'").unwrap();
        wiring.add_spare(&found("/c", "2")).unwrap();
        wiring.assign(1, &on_line("/a", 7), &[]).unwrap();
        wiring.assign(2, &on_line("/a", 8), &[]).unwrap();
        for spare in [on_line("/a", 9), on_line("/b", 7)] {
            wiring.add_spare(&spare).unwrap();
        }
        assert_eq!(boards(&wiring), ["9 00001 - 0", "1  /a 0", "2  /a 0"]);
        assert_eq!(
            [wiring.settings.spare_ports, wiring.settings.spare_lines],
            [[Path::new("/c")], [Path::new("/b")]]
        );
    }
}
