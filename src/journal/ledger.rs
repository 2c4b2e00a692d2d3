//! The stored forms of a hall's ledger and of the files that seated its rounds. Each is one checked line.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::setups::{StoredPlayer, StoredSetup};
use super::{from_checked_line, to_checked_line};
use crate::text::{Label, or_blank};
use crate::time::Moment;
use crate::tournament::{Entrant, Events, GivenName, Ledger, PairingsFile, RoundSource, SectionKey};

const VERSION: u32 = 1;
const UNKNOWN: &str = "a later version of boardkeeper wrote it";

#[derive(Serialize, Deserialize)]
struct StoredLedger {
    boardkeeper_events: u32,
    closings: BTreeMap<String, Vec<u64>>,
    /// This has the name that the arbiter gave, and then the one that the configuration had.
    given_name: Option<(String, String)>,
    /// Each entry has an event, a section and its rules.
    section_rules: Vec<(String, String, BTreeMap<String, String>)>,
    boardless: Vec<StoredSetup>,
}

#[derive(Serialize, Deserialize)]
struct StoredSource {
    boardkeeper_round: u32,
    /// This has the file's format, and its bytes in hex.
    file: Option<(String, String)>,
    entrants: Vec<StoredEntrant>,
}

#[derive(Serialize, Deserialize)]
struct StoredEntrant {
    player: StoredPlayer,
    federation: String,
    sex: String,
    born: String,
    bye: String,
}

pub fn ledger_line(ledger: &Ledger) -> Vec<u8> {
    let times = |times: &Vec<Moment>| times.iter().map(|at| at.millis()).collect();
    let rules = ledger.section_rules.clone().into_iter();
    to_checked_line(&StoredLedger {
        boardkeeper_events: VERSION,
        closings: ledger.events.closings.iter().map(|(name, closed)| (name.clone(), times(closed))).collect(),
        given_name: ledger
            .given_name
            .as_ref()
            .map(|given| (given.name.to_string(), given.configured.to_string())),
        section_rules: rules.map(|(SectionKey { event, section }, rules)| (event, section, rules)).collect(),
        boardless: ledger.boardless.iter().map(StoredSetup::of).collect(),
    })
}

pub fn read_ledger(bytes: &[u8]) -> Result<Ledger, String> {
    let stored: StoredLedger = from_checked_line(bytes)?;
    let boardless = stored.boardless.iter().map(StoredSetup::read).collect::<Option<_>>();
    let times = |times: Vec<u64>| times.into_iter().map(Moment::from_millis).collect();
    let rules = stored.section_rules.into_iter();
    Ok(Ledger {
        boardless: boardless.filter(|_| stored.boardkeeper_events == VERSION).ok_or(UNKNOWN)?,
        events: Events {
            closings: stored.closings.into_iter().map(|(name, closed)| (name, times(closed))).collect(),
        },
        given_name: stored.given_name.map(|(name, configured)| GivenName {
            name: Label::from_stored(&name),
            configured: Label::from_stored(&configured),
        }),
        section_rules: rules.map(|(event, section, rules)| (SectionKey { event, section }, rules)).collect(),
    })
}

pub fn source_line(source: &RoundSource) -> Vec<u8> {
    let entrant = |entrant: &Entrant| StoredEntrant {
        player: StoredPlayer::of(&entrant.player),
        federation: entrant.federation.to_string(),
        sex: entrant.sex.to_string(),
        born: entrant.born.to_string(),
        bye: or_blank(entrant.bye),
    };
    to_checked_line(&StoredSource {
        boardkeeper_round: VERSION,
        file: source.file.as_ref().map(|file| (file.format.to_string(), hex::encode(&file.bytes))),
        entrants: source.entrants.iter().map(entrant).collect(),
    })
}

pub fn read_source(bytes: &[u8]) -> Result<RoundSource, String> {
    let stored: StoredSource = from_checked_line(bytes)?;
    let entrant = |entrant: &StoredEntrant| {
        Some(Entrant {
            player: entrant.player.read()?,
            section: Label::default(),
            federation: Label::from_stored(&entrant.federation),
            sex: Label::from_stored(&entrant.sex),
            born: Label::from_stored(&entrant.born),
            bye: entrant.bye.parse().ok(),
        })
    };
    let file = |(format, bytes): (String, String)| {
        format
            .parse()
            .ok()
            .zip(hex::decode(bytes).ok())
            .map(|(format, bytes)| PairingsFile { format, bytes })
            .ok_or(UNKNOWN)
    };
    let entrants = stored.entrants.iter().map(entrant).collect::<Option<_>>();
    Ok(RoundSource {
        entrants: entrants.filter(|_| stored.boardkeeper_round == VERSION).ok_or(UNKNOWN)?,
        file: stored.file.map(file).transpose()?,
    })
}
