//! Remembers which spare stands in for which board. The daemon cannot write to its configuration, so
//! this is kept in the state folder.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::PathBuf;

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};

use crate::board::{Address, CableAnswer, CableCommand, Serial};
use crate::config::{Board, Port, Settings};
use crate::daemon::links::Links;
use crate::daemon::storage::{read_file, replace};
use crate::journal::{from_checked_line, to_checked_line};
use crate::text::listed_briefly;

/// Tells one physical board from all others.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Identity {
    Serial(Serial),
    /// Two lines may each have a board with the same address.
    OnLine(PathBuf, Address),
}

impl Identity {
    /// Returns `None` for a board that is known only by its port.
    pub fn of(board: &Board) -> Option<Self> {
        board
            .serial
            .map(Self::Serial)
            .or_else(|| Some(Self::OnLine(board.device()?.to_owned(), board.address?)))
    }

    /// Returns the number by which the arbiter names the board.
    pub fn serial(&self) -> Serial {
        match *self {
            Self::Serial(serial) => serial,
            Self::OnLine(_, address) => address.into(),
        }
    }

    fn from_stored(text: &str) -> Option<Self> {
        match text.split_once('@') {
            Some((address, device)) => Some(Self::OnLine(device.into(), address.parse().ok()?)),
            None => text.parse().ok().map(Self::Serial),
        }
    }
}

/// Gives the form that is stored.
impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Serial(serial) => serial.fmt(f),
            Self::OnLine(device, address) => write!(f, "{address}@{}", device.display()),
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    boardkeeper_spares: u32,
    /// The spare's identity, by the identity that the configuration has.
    instead_of: BTreeMap<String, String>,
}

pub struct Spares {
    path: PathBuf,
    stored: Stored,
}

impl Spares {
    pub fn load(path: PathBuf) -> Self {
        let complain =
            |fault: &String| tracing::warn!("cannot use {} ({fault}); give use-spare again", path.display());
        let stored =
            read_file(&path).ok().and_then(|bytes| from_checked_line(&bytes).inspect_err(complain).ok());
        Self { stored: Stored { boardkeeper_spares: 1, ..stored.unwrap_or_default() }, path }
    }

    /// Returns the configured boards, each with its spare in its place if it has one.
    pub fn put_in_place(&self, settings: &Settings) -> BTreeMap<u32, Board> {
        let configured: BTreeSet<_> = settings.boards.iter().filter_map(Identity::of).collect();
        let lines = settings.lines();
        let replaced = |board: &Board| {
            let spare = self.instead_of(&Identity::of(board)?).filter(|spare| !configured.contains(spare))?;
            let (port, address, serial) = match spare {
                Identity::Serial(serial) => (board.serial.and(board.port.clone()), None, Some(serial)),
                Identity::OnLine(device, address) => {
                    (Some(lines.iter().find(|line| line.device == device)?.clone()), Some(address), None)
                }
            };
            Some(Board { port, address, serial, ..board.clone() })
        };
        settings
            .boards
            .iter()
            .map(|board| (board.number(), replaced(board).unwrap_or_else(|| board.clone())))
            .collect()
    }

    fn instead_of(&self, own: &Identity) -> Option<Identity> {
        Identity::from_stored(self.stored.instead_of.get(&own.to_string())?)
    }

    /// A failing disk must not keep a game from going on, so a failure to save is only logged.
    pub async fn appoint(&mut self, own: &Identity, spare: &Identity) {
        let spare = spare.to_string();
        self.stored.instead_of.retain(|_, other| *other != spare);
        self.stored.instead_of.insert(own.to_string(), spare);
        let (path, line) = (self.path.clone(), to_checked_line(&self.stored));
        if let Ok(Err(error)) = tokio::task::spawn_blocking(move || replace(&path, &line)).await {
            tracing::error!(
                "cannot write {} ({error}); give use-spare again after a restart",
                self.path.display()
            );
        }
    }
}

/// Finds the spare that is to replace `board`. `named` picks one of several.
///
/// A search holds up the games on a line, so the other lines are searched only if the board's own has no spare.
pub async fn find(
    board: &Board,
    named: Option<Serial>,
    settings: &Settings,
    links: &Links,
) -> Result<Identity, String> {
    let is_meant = |spare: &Identity| named.is_none_or(|named| spare.serial() == named);
    let (own, others): (Vec<_>, Vec<_>) =
        settings.lines().into_iter().partition(|line| board.device() == Some(&line.device));
    let mut spares = search(&own, links).await;
    if !spares.iter().any(is_meant) {
        spares.extend(links.spares().into_iter().map(Identity::Serial));
    }
    if !spares.iter().any(is_meant) {
        spares.extend(search(&others, links).await);
    }
    let names = listed_briefly(spares.iter().map(|spare| spare.serial().to_string()));
    match (&spares[..], named) {
        ([], _) => {
            Err("no spare answers; plug it in where a board was, or into one of spare_ports, and try again"
                .to_owned())
        }
        ([only], None) => Ok(only.clone()),
        _ => spares
            .into_iter()
            .find(|spare| Some(spare.serial()) == named)
            .ok_or_else(|| format!("the spares that answer are {names}; name one with --serial")),
    }
}

async fn search(lines: &[Port], links: &Links) -> Vec<Identity> {
    let answers = join_all(lines.iter().map(|line| links.ask(line, CableCommand::Search))).await;
    let found = |(line, answer): (&Port, _)| match answer {
        Some(CableAnswer::Found(addresses)) => {
            addresses.into_iter().map(|address| Identity::OnLine(line.device.clone(), address)).collect()
        }
        _ => Vec::new(),
    };
    lines.iter().zip(answers).flat_map(found).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn version_1_opens() {
        let spares = Spares::load("fixtures/version-1/spares.json".into());
        let serial = |digits: &str| Identity::Serial(digits.parse().unwrap());
        assert_eq!(spares.instead_of(&serial("4711")), Some(serial("99")));
    }
}
