//! The sections of the configuration file, and the checks that involve more than one key.

use std::collections::BTreeSet;
use std::net::SocketAddr;
use std::path::PathBuf;

use serde::Deserialize;

use super::arbiter::ArbiterKeys;
use super::boards::BoardSections;
use super::broadcast::{LiveChessKeys, SpectatorsKeys};
use super::outputs::{MailKeys, SpeechKeys};
use super::syntax::{Parsed, Written};
use super::{Broadcast, Bus, Cluster, Console, Listen, Mail, Print, Queue, Settings};
use crate::clock::TimeControl;
use crate::fault::Fault;
use crate::files::from_toml;
use crate::game::{Day, Heading, Paper, Recipient, Rules, Setup, Style, Switch, TomlRules, Word};
use crate::text::{Label, quoted};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct FileKeys {
    state_dir: Option<PathBuf>,
    bus: Option<Parsed<Bus>>,
    spare_ports: Vec<PathBuf>,
    spare_lines: Vec<PathBuf>,
    event: EventKeys,
    game: TomlRules,
    print: PrintKeys,
    web: WebKeys,
    arbiter: Option<ArbiterKeys>,
    mail: Option<MailKeys>,
    broadcast: Broadcast,
    spectators: Option<SpectatorsKeys>,
    livechess: Option<LiveChessKeys>,
    cluster: Option<Cluster>,
    console: ConsoleKeys,
    board: BoardSections,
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

impl Settings {
    pub fn parse(text: &str) -> Result<Self, Fault> {
        let FileKeys {
            state_dir,
            bus,
            spare_ports,
            spare_lines,
            event,
            game,
            print,
            web,
            arbiter: arbiter_page,
            mail,
            broadcast,
            spectators,
            livechess,
            cluster,
            console,
            board,
        } = from_toml(text)?;
        let fault_near =
            |word: &str, message: &str| Fault::at_byte(text, text.find(word).unwrap_or(0), message);
        let has_time_control = game.text_of("time_control").is_some();
        let has_pause_points = game.text_of("pause_points").is_some();
        let has_queue = print.queue.is_some();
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
        let usual = Setup { heading, rules, ..Setup::default() };

        let mut warnings = Vec::from_iter(warning);
        let (boards, in_use) = board.check(&usual, text, &mut warnings)?;
        for (key, spares) in [("spare_ports", &spare_ports), ("spare_lines", &spare_lines)] {
            if let Some(number) = spares.iter().find_map(|spare| in_use.board_on(spare)) {
                let message = format!("the device of board {number} is among {key}; name it only once");
                return Err(fault_near(key, &message));
            }
        }
        let single: BTreeSet<_> = spare_ports.iter().collect();
        if let Some(both) = spare_lines.iter().find(|line| single.contains(line)) {
            let message = format!("{} is among spare_ports too; name it only once", both.display());
            return Err(fault_near("spare_lines", &message));
        }
        let exposure =
            cluster.as_ref().and_then(Cluster::exposure).map(|message| fault_near("cluster", message));
        let defaults = Self::default();
        let listen = web.listen.map_or(defaults.listen, |listen| listen.0.0);
        let mut settings = Self {
            state_dir: state_dir.unwrap_or(defaults.state_dir),
            bus: bus.map_or(defaults.bus, |bus| bus.0),
            print: print.over(defaults.print),
            listen,
            arbiter: ArbiterKeys::check(arbiter_page, listen)
                .map_err(|message| fault_near("[arbiter]", &message))?,
            usual_game: usual.clone(),
            mail: mail.map(Mail::try_from).transpose().map_err(|message| fault_near("[mail]", message))?,
            console: Console { has_time_control, has_pause_points, has_queue, ..console.over(usual) },
            broadcast,
            spectators: spectators.and_then(SpectatorsKeys::address),
            livechess: livechess
                .map_or(Ok(None), LiveChessKeys::check)
                .map_err(|message| fault_near("origins", &message))?,
            spare_ports,
            spare_lines,
            boards,
            warnings: warnings.into_iter().chain(exposure).collect(),
            cluster,
        };
        settings.conflict().map_or(Ok(()), |(word, message)| Err(fault_near(word, &message)))?;
        settings
            .warnings
            .extend(settings.overlap_of_pages().map(|message| fault_near("[arbiter]", &message)));
        Ok(settings)
    }

    /// Says so if the arbiter's page and the other pages cannot both have their addresses. The games can be kept
    /// without one of them, so such a file is not refused.
    fn overlap_of_pages(&self) -> Option<String> {
        let (pages, arbiter) = (self.listen?, self.arbiter.as_ref()?.listen);
        // On Linux, `[::]` takes the port on every IPv4 address too.
        let covers = |wide: SocketAddr, other: SocketAddr| {
            wide.ip().is_unspecified() && (wide.is_ipv6() || other.is_ipv4())
        };
        let shares_a_port = pages.port() == arbiter.port() && pages.port() != 0;
        (shares_a_port && (covers(pages, arbiter) || covers(arbiter, pages))).then(|| {
            format!(
                "[web] already listens on {pages}, so only one of the two can be served; give the arbiter's page \
                 another port, such as 8065"
            )
        })
    }

    /// If some sections do not go together, returns a word near the mistake and what is wrong.
    fn conflict(&self) -> Option<(&'static str, String)> {
        if self.boards.iter().any(|board| board.serial.is_some()) && self.searched_ports().is_empty() {
            return Some((
                "serial",
                "there is no port to look for this serial number on; add a device, or spare_ports".to_owned(),
            ));
        }
        let listeners = [
            ("web", self.listen),
            ("arbiter", self.arbiter.as_ref().map(|page| page.listen)),
            ("livechess", self.livechess.as_ref().map(|api| api.listen)),
            ("spectators", self.spectators),
        ];
        // If two listeners had one address, the public might get the live pages.
        listeners.iter().enumerate().skip(2).find_map(|(index, &(name, address))| {
            let port = Some(address?.port()).filter(|&port| port != 0)?;
            let (other, _) = listeners[..index]
                .iter()
                .find(|(_, other)| other.is_some_and(|other| other.port() == port))?;
            Some((name, format!("[{other}] already listens on port {port}; give [{name}] a port of its own")))
        })
    }
}

/// Reads `[game]`. Version 1 accepted some time controls that are now refused as ambiguous.
/// A file that has one must still start the daemon, so it keeps the old reading and gets a warning.
fn rules_of(mut game: TomlRules, file: &str) -> Result<(Rules, Option<Fault>), Fault> {
    const CONTROL: &str = "time_control";
    let old_reading = game.text_of(CONTROL).and_then(|text| {
        let readings = text.parse::<TimeControl>().err()?.ambiguity()?;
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
