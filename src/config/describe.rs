//! Says in words what the settings mean.

use std::fmt;
use std::path::Path;

use shakmaty::Color;

use super::{Board, Broadcast, Bus, Purpose, Queue, Settings};
use crate::board::ProtocolKind;
use crate::clock::span_in_words;
use crate::game::{ClockSwitch, FlagBy, OfficialClock, RuleSet, Rules, Setup, Variant, fen};
use crate::text::{listed, player};

impl Settings {
    /// Returns the description without the list of boards, which would be too long for the log.
    pub fn summary(&self) -> Vec<String> {
        let text = self.to_string();
        text.lines()
            .take_while(|line| !line.starts_with("Board "))
            .filter(|line| !line.is_empty())
            .map(str::to_owned)
            .collect()
    }
}

impl Settings {
    fn describe_broadcast(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Broadcast { delay, folder, lichess, lichess_rounds } = &self.broadcast;
        let when = if delay.is_zero() {
            "with no delay".to_owned()
        } else {
            format!("{} late", span_in_words(*delay))
        };
        if let Some(folder) = folder {
            writeln!(f, "Games are broadcast to {}, {when}.", folder.display())?;
        }
        if let Some(lichess) = lichess {
            writeln!(f, "Each round that has an id is pushed to {}, {when}.", lichess.url)?;
            for (round, id) in lichess_rounds.iter() {
                writeln!(f, "Round {round} has the id {id}.")?;
            }
        }
        if let Some(address) = self.spectators {
            writeln!(f, "The spectators' page is served on {address}, {when}.")?;
        }
        if !self.broadcasts() && !delay.is_zero() {
            writeln!(
                f,
                "Nothing is broadcast, because there is no folder, [broadcast.lichess] or [spectators]."
            )?;
        }
        if let Some(api) = &self.livechess {
            let pages = if api.origins.is_empty() {
                "no web page".to_owned()
            } else {
                format!("pages from {}", listed(&api.origins))
            };
            writeln!(
                f,
                "LiveChess's API is served on {} with no delay, to programs and to {pages}.",
                api.listen
            )?;
        }
        Ok(())
    }
}

impl fmt::Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Games are kept in {}.", self.state_dir.join("games").display())?;
        match &self.bus {
            Bus::None => writeln!(f, "D-Bus is off, so commands such as `boardkeeper start` will not work.")?,
            bus => writeln!(f, "The arbiter's commands arrive over {bus}.")?,
        }
        let copies: Vec<_> = self.print.copies.iter().map(|copy| copy.title().to_owned()).collect();
        let (copies, paper) = (listed(&copies), self.print.style.paper.name());
        match &self.print.queue {
            Queue::Default if !copies.is_empty() => {
                writeln!(f, "The default CUPS queue prints {copies}, on {paper}.")?;
            }
            Queue::Named(name) if !copies.is_empty() => {
                writeln!(f, "The CUPS queue {name} prints {copies}, on {paper}.")?;
            }
            _ => writeln!(f, "Nothing is printed; the sheets are saved as {paper} PDF files.")?,
        }
        if !self.print.style.clock_times {
            writeln!(f, "The sheets show no clock times.")?;
        }
        match self.listen {
            Some(address) if address.ip().is_loopback() => {
                writeln!(f, "The pages are served on {address}, to this machine only.")?;
            }
            Some(address) => writeln!(f, "The pages are served on {address}, to anyone who can reach it.")?,
            None => writeln!(f, "No pages are served.")?,
        }
        match &self.arbiter {
            Some(page) => {
                let scheme = if page.uses_https() { "HTTPS" } else { "HTTP" };
                writeln!(
                    f,
                    "The arbiter's page is served on {} over {scheme}, to those who have signed in.",
                    page.listen
                )?;
            }
            None => writeln!(f, "The arbiter's page is off.")?,
        }
        if let Some(mail) = &self.mail {
            let director =
                if mail.director.is_empty() { String::new() } else { format!(" and to {}", mail.director) };
            writeln!(
                f,
                "Games are mailed through {}:{} to players who have an address{director}.",
                mail.server, mail.port
            )?;
        }
        self.cluster.iter().try_for_each(|cluster| cluster.fmt(f))?;
        self.describe_broadcast(f)?;
        for port in &self.spare_ports {
            writeln!(f, "A board may also be plugged into {}.", port.display())?;
        }
        for line in &self.spare_lines {
            writeln!(f, "Spares may also be on the bus at {}.", line.display())?;
        }
        let Some(first) = self.boards.first() else {
            return writeln!(f, "\nThere are no boards; add a [[board]] section for each.");
        };
        writeln!(f)?;
        describe_games(f, &first.first_game)?;
        self.boards.iter().try_for_each(|board| describe_board(f, board))
    }
}

fn describe_games(f: &mut fmt::Formatter<'_>, Setup { heading, rules, .. }: &Setup) -> fmt::Result {
    let parts = [
        ("Event", &heading.event),
        ("Site", &heading.site),
        ("Round", &heading.round),
        ("Arbiter", &heading.arbiter),
    ];
    for (name, value) in parts.iter().filter(|(_, value)| !value.is_empty()) {
        writeln!(f, "{name}: {value}")?;
    }
    writeln!(f, "Time control: {}.", rules.time_control.in_words())?;
    if rules.official_clock == OfficialClock::Dgt {
        writeln!(
            f,
            "Each board's DGT clock is the official one. Set it by hand; the players press its lever."
        )?;
    } else if rules.clock_switch == ClockSwitch::Button {
        writeln!(f, "The players switch the clocks with their buttons.")?;
    }
    if !rules.pause_points.is_empty() {
        let points: Vec<_> = rules.pause_points.iter().map(|&point| span_in_words(point)).collect();
        writeln!(f, "The clocks pause when the player with less time has used {}.", listed(&points))?;
    }
    let by = if rules.players_start() {
        "with the first move or the arbiter's start"
    } else {
        "only with the arbiter's start"
    };
    writeln!(f, "Games begin from {}, {by}.", start_in_words(rules))?;
    if let Some(time) = rules.default_time {
        writeln!(f, "The arbiter is called to a player who has not moved after {}.", span_in_words(time))?;
    }
    writeln!(f, "A move settles after {} s.", rules.settle.as_secs_f32())?;
    match (rules.agreement_from_move, rules.offer_mark.as_str()) {
        (Some(first), mark) => {
            writeln!(f, "A draw can be agreed once both have made move {first}; an offer is marked {mark}")?;
        }
        (None, _) => writeln!(f, "A draw can be claimed, but never agreed.")?,
    }
    match rules.flag {
        FlagBy::Board => {}
        FlagBy::Arbiter => writeln!(f, "A fallen flag pauses the game for the arbiter.")?,
        FlagBy::Claim => {
            writeln!(f, "A fallen flag is not announced. The opponent claims it with the call button.")?;
        }
    }
    if rules.rule_set == RuleSet::UsChess {
        writeln!(f, "Games are ruled by the rules of US Chess.")?;
    }
    if rules.armageddon {
        writeln!(f, "Games are Armageddons, in which a draw counts for Black.")?;
    }
    if rules.unattended {
        writeln!(f, "There is no arbiter: the players end every pause, and can take moves back.")?;
    }
    writeln!(f, "An illegal move gives the opponent {}.", span_in_words(rules.illegal_move_penalty()))?;
    writeln!(
        f,
        "Both kings in the centre {}.",
        if rules.kings_signal { "signal the result" } else { "mean nothing" }
    )
}

fn start_in_words(rules: &Rules) -> String {
    match (&rules.start_position, rules.variant) {
        (None, Variant::Standard) => "the usual position".to_owned(),
        (None, Variant::Chess960) => "whichever Chess960 position is set up".to_owned(),
        (Some(position), Variant::Standard) => fen(position),
        (Some(position), Variant::Chess960) => format!("{} in Chess960", fen(position)),
    }
}

fn describe_board(f: &mut fmt::Formatter<'_>, board: &Board) -> fmt::Result {
    let number = board.number();
    match (board.serial, board.device().map(Path::display)) {
        (Some(serial), Some(device)) => {
            writeln!(
                f,
                "\nBoard {number} is the one with serial number {serial}, on {device} or another's port."
            )?;
        }
        (Some(serial), None) => {
            writeln!(f, "\nBoard {number} is the one with serial number {serial}, on any port.")?;
        }
        (None, Some(device)) => writeln!(f, "\nBoard {number} is on {device}.")?,
        (None, None) => writeln!(f, "\nBoard {number} has no device, so it is a clock alone.")?,
    }
    match (board.port.as_ref().map(|port| port.protocol), board.address) {
        (_, Some(address)) => {
            writeln!(f, "  It has the address {address} on that bus, where its DGT clock cannot be set.")?;
        }
        (Some(protocol), None) if protocol != ProtocolKind::default() => {
            writeln!(f, "  It is a {}.", protocol.board_name())?;
        }
        _ => {}
    }
    if let Some(speech) = &board.speech {
        writeln!(f, "  It speaks through {}.", speech.command.name)?;
    }
    for (line, level) in board.port.iter().flat_map(|port| [("DTR", port.dtr), ("RTS", port.rts)]) {
        if let Some(high) = level {
            writeln!(f, "  {line} is held {}.", if high { "high" } else { "low" })?;
        }
    }
    for color in Color::ALL {
        let name = &board.first_game.heading.players[color].name;
        if !name.is_empty() {
            writeln!(f, "  {} in the first game: {name}", player(color))?;
        }
    }
    for button in &board.buttons {
        writeln!(f, "  The {button}")?;
    }
    let lacks = |purpose| board.buttons.iter().filter(|button| button.purpose == purpose).count() < 2;
    if board.first_game.rules.has_clock_buttons() && lacks(Purpose::Clock) {
        writeln!(f, "  A seat without a clock button presses through `boardkeeper press-clock`.")?;
    }
    if board.senses_pieces() && lacks(Purpose::Draw) {
        writeln!(f, "  A seat without a Draw? button presses through `boardkeeper press-draw`.")?;
    }
    Ok(())
}
