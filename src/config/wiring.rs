//! Writes into a configuration which board and button is which, and leaves the rest as it was typed.

use std::path::{Path, PathBuf};

use evdev::KeyCode;
use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, value};

use super::{Board, Seat, Settings, Source};
use crate::board::Serial;
use crate::fault::Fault;

/// A board that was found answering on a port.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Found {
    pub device: PathBuf,
    /// This is `None` if the board reports no serial number, or one that another board has too.
    pub serial: Option<Serial>,
}

impl Found {
    pub fn is(&self, board: &Board) -> bool {
        board.serial.map_or(board.device() == Some(&self.device), |serial| Some(serial) == self.serial)
    }
}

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
    pub fn assign(
        &mut self,
        number: u32,
        found: &Found,
        draw: &[(Seat, PathBuf, KeyCode)],
    ) -> Result<(), Fault> {
        let mut sections = self.take_boards();
        sections.retain(|(board, _)| board.number() == number || !found.is(board));
        for (board, section) in &mut sections {
            if board.device() == Some(&found.device) {
                section.remove("device");
            }
            let taken = board.buttons.iter().filter(|button| {
                draw.iter().any(|(_, input, key)| {
                    button.source == Source::Input(input.clone()) && button.answers_to(*key)
                })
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
        let spares = self.settings.spare_ports.iter().map(PathBuf::as_path).chain(freed);
        let spares: Vec<_> = spares.filter(|&port| port != found.device).map(Path::to_owned).collect();
        self.set_spare_ports(&spares)
    }

    pub fn add_spare_port(&mut self, port: &Path) -> Result<(), Fault> {
        let mut spares = self.settings.spare_ports.clone();
        if !spares.iter().any(|spare| spare == port)
            && !self.settings.boards.iter().any(|board| board.device() == Some(port))
        {
            spares.push(port.to_owned());
        }
        self.set_spare_ports(&spares)
    }

    fn set_spare_ports(&mut self, ports: &[PathBuf]) -> Result<(), Fault> {
        if ports.is_empty() {
            self.document.remove("spare_ports");
        } else {
            self.document["spare_ports"] =
                value(ports.iter().map(|port| port.to_string_lossy().into_owned()).collect::<Array>());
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

fn describe(section: &mut Table, found: &Found, draw: &[(Seat, PathBuf, KeyCode)]) {
    match found.serial {
        Some(serial) => section["serial"] = value(serial.to_string()),
        None => drop(section.remove("serial")),
    }
    section["device"] = value(found.device.to_string_lossy().as_ref());
    for (seat, input, key) in draw {
        let button = InlineTable::from_iter([
            ("input", input.to_string_lossy().into_owned()),
            ("key", format!("{key:?}")),
        ]);
        let mut dotted = Table::new();
        dotted.set_dotted(true);
        section.entry(seat.as_str()).or_insert(Item::Table(dotted))["draw"] = value(button);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(device: &str, serial: &str) -> Found {
        Found { device: device.into(), serial: serial.parse().ok() }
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
        let draw =
            [(Seat::Near, "/k".into(), KeyCode::KEY_A), (Seat::Far, "/m \"".into(), KeyCode::BTN_LEFT)];
        wiring.assign(1, &found("/a", "11"), &draw).unwrap();
        wiring.assign(2, &found("/b", ""), &[]).unwrap();
        wiring.add_spare_port("/c".as_ref()).unwrap();
        assert_eq!(boards(&wiring), ["1 00011 /a 2", "2  /b 0"]);
        assert_eq!(wiring.settings.spare_ports, [Path::new("/c")]);
        assert!(wiring.text().contains("# a CUPS queue"));
    }

    #[test]
    fn a_board_takes_its_port_and_buttons_from_whoever_had_them() {
        let text = "[[board]]\nserial = 1\ndevice = '/a'\n[board.far]\ncall = { input = '/k' }\n\
            [[board]]\nserial = 2\ndevice = '/b'\n[[board]]\nserial = 3\ndevice = '/c'\nwhite = 'W'";
        let mut wiring = Wiring::new(text).unwrap();
        wiring.assign(3, &found("/a", "2"), &[(Seat::Near, "/k".into(), KeyCode::KEY_A)]).unwrap();
        assert_eq!(boards(&wiring), ["1 00001 - 0", "3 00002 /a 1"]);
        assert_eq!(wiring.settings.spare_ports, [Path::new("/b"), Path::new("/c")]);
        assert!(wiring.settings.boards[1].first_game.heading.has_names());
    }
}
