//! Reads a trace from its text.

use std::time::Duration;

use jiff::SignedDuration;
use shakmaty::Color;

use super::settings::StoredControl;
use super::{ANSWERS, Cue, FIRST_LINE, Playable, board_words, settings};
use crate::board::BoardEvent;
use crate::fault::Fault;
use crate::game::{Rules, Setup, parse_fen};
use crate::table::{Command, Interruption, Pick, Question, RewindTo};
use crate::text::{Label, nearest, parse_color, quoted};
use crate::time::Moment;

/// A line has room for a board's 8 kB memory several times over.
const LONGEST_LINE: usize = 1 << 16;
/// A trace may have this many presses, commands and outages. A game remembers each of them, whereas bytes
/// that are no move leave nothing behind.
const MOST_WORDED_LINES: usize = 100_000;
/// This is some three hundred years, so that Unix times fit.
const LATEST_MS: u64 = 10_000_000_000_000;
const USAGE: &[&str] = &[
    "start [together]",
    "pause",
    "resume [together]",
    "edit",
    "draw white",
    "call white",
    "resign white",
    "illegal-move white",
    "clock white",
    "stop-clocks",
    "ask-times",
    "agree",
    "confirm-mate",
    "set-moves white 12",
    "add-time white 120000",
    "set-time both 60000",
    "set-control 25+5",
    "rewind 4 [keep-clocks]",
    "move Nf3",
    "accept-board black",
    "pick-line other [23w]",
    "ages 1200 0 ..., with a number for each of the 64 squares",
    "result 1-0 [reason]",
    "reprint",
    "dismiss",
    "void [undo]",
    "new-game",
    "pair",
    "link-down",
    "profile 450 [memory]",
    "missed 40344124",
    "memory 6f40344124",
    "unseen-until 9150",
    "dgt-clock 300000 295000 left",
    "no-board",
    "restart",
    "fault",
    "carried",
    "gap",
    "recorded",
    "mate white can FEN",
    "forced-mate white can FEN",
    "end",
];

/// A trace that has been checked, and is kept as text. A cue takes some forty times the memory of a
/// short line, so each is made only when it is played.
#[derive(Debug)]
pub struct TraceText {
    rules: Rules,
    text: String,
}

impl TraceText {
    pub fn parse(text: &str) -> Result<Self, Fault> {
        let mut lines = lines(text);
        check_first_line(lines.next().unwrap_or((1, "")))?;
        let settings = lines.clone().map_while(|(number, line)| Some((number, setting_on(line)?)));
        let rules = settings::rules(settings)?;

        let (mut earliest, mut worded_lines) = (Moment::default(), 0);
        for (number, line) in timed_lines(text) {
            let (at, cue) =
                timed_line(line, earliest, &rules).map_err(|message| Fault::on_line(number, message))?;
            earliest = at;
            worded_lines += usize::from(!matches!(
                cue,
                Cue::Bytes(_) | Cue::End | Cue::Board(BoardEvent::UnseenUntil(_) | BoardEvent::Clock(_))
            ));
            if worded_lines > MOST_WORDED_LINES {
                let message = format!(
                    "a trace can have at most {MOST_WORDED_LINES} presses, commands and outages; split it \
                     between games"
                );
                return Err(Fault::on_line(number, message));
            }
        }
        Ok(Self { rules, text: text.to_owned() })
    }
}

impl Playable for TraceText {
    fn rules(&self) -> &Rules {
        &self.rules
    }

    fn cues(&self) -> impl Iterator<Item = (Moment, Cue)> + Send {
        // No line can fail here, since `parse` has checked them all.
        timed_lines(&self.text).filter_map(|(_, line)| timed_line(line, Moment::default(), &self.rules).ok())
    }
}

#[cfg(test)]
impl super::Trace {
    pub fn parse(text: &str) -> Result<Self, Fault> {
        let checked = TraceText::parse(text)?;
        Ok(Self { cues: checked.cues().collect(), rules: checked.rules })
    }
}

/// Returns the lines that are neither empty nor comments, with their numbers.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}

fn timed_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    lines(text).skip(1).skip_while(|(_, line)| setting_on(line).is_some())
}

fn setting_on(line: &str) -> Option<&str> {
    let (word, setting) = split(line);
    word.eq_ignore_ascii_case("set").then_some(setting)
}

fn check_first_line((number, line): (usize, &str)) -> Result<(), Fault> {
    let words = line.split_whitespace().take(4).collect::<Vec<_>>().join(" ").to_lowercase();
    let message = match words.strip_prefix("boardkeeper trace ") {
        _ if words == FIRST_LINE => return Ok(()),
        Some(version) => format!(
            "this trace has version {}, and I read version 1; use a newer boardkeeper",
            quoted(version)
        ),
        None => format!(
            "this is not a trace; a trace begins with the line {FIRST_LINE:?}, and only # comments come before it"
        ),
    };
    Err(Fault::on_line(number, message))
}

fn split(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim())
}

fn timed_line(line: &str, earliest: Moment, rules: &Rules) -> Result<(Moment, Cue), String> {
    if line.len() > LONGEST_LINE {
        return Err(format!(
            "this line is longer than {LONGEST_LINE} bytes; split it over several with the same time"
        ));
    }
    let (time, rest) = split(line);
    if time.eq_ignore_ascii_case("set") {
        return Err(
            "a setting cannot change once time runs; move this line above the first timed one".to_owned()
        );
    }
    let at = time.parse().ok().filter(|&ms| ms <= LATEST_MS).map(Moment::from_millis).ok_or_else(|| {
        format!(
            "{} is not a time; begin the line with whole milliseconds, or with # for a comment",
            quoted(time)
        )
    })?;
    if at < earliest {
        return Err(format!(
            "the time goes back from {} to {time}; put the lines in time order",
            earliest.millis()
        ));
    }
    Ok((at, cue(rest, rules)?))
}

fn cue(text: &str, rules: &Rules) -> Result<Cue, String> {
    // Nearly every line is bytes, and no word is made of hex digits alone.
    if let Some(bytes) = hex::decode(text).ok().filter(|bytes| !bytes.is_empty()) {
        return Ok(Cue::Bytes(bytes));
    }
    let (word, rest) = split(text);
    let word = word.to_lowercase();
    let Some(usage) = USAGE.iter().find(|usage| split(usage).0 == word) else {
        return bytes(text, &word);
    };
    // A reason and a mating move may hold a #; after anything else it begins a comment.
    let rest = if word == "result" || word == "move" {
        rest
    } else {
        rest.split('#').next().unwrap_or_default().trim()
    };
    if let Some(event) = board_words::parse(&word, rest) {
        return Ok(Cue::Board(event));
    }
    let (first, second) = split(rest);
    let misused = || format!("{} is not how {word} is written; write it like \"{usage}\"", quoted(text));
    let setup = || Box::new(Setup { rules: rules.clone(), ..super::replay::blank_setup() });
    let command = match (word.as_str(), rest) {
        ("end", "") => return Ok(Cue::End),
        ("no-board", "") => return Ok(Cue::NoBoard),
        ("restart", "") => return Ok(Cue::Interrupted(Interruption::Restart)),
        ("fault", "") => return Ok(Cue::Interrupted(Interruption::Fault)),
        ("carried", "") => return Ok(Cue::Interrupted(Interruption::Carried)),
        ("ages", _) => return ages(rest).ok_or_else(misused),
        ("gap", "") => return Ok(Cue::Interrupted(Interruption::Gap)),
        ("recorded", "") => return Ok(Cue::Recorded),
        ("mate" | "forced-mate", _) => return answer(first, second, word != "mate").ok_or_else(misused),
        ("start", "") => Command::Start,
        ("start", _) if rest.eq_ignore_ascii_case("together") => Command::StartTogether,
        ("resume", _) if rest.eq_ignore_ascii_case("together") => Command::ResumeTogether,
        // A trace holds no names, so the edit is replayed with blank ones.
        ("edit", "") => {
            Command::Edit { heading: Box::new(super::replay::blank_setup().heading), print: false }
        }
        ("stop-clocks", "") => Command::StopClocks,
        ("ask-times", "") => Command::AskTimes,
        ("agree", "") => Command::Agree,
        ("confirm-mate", "") => Command::ConfirmMate,
        ("pause", "") => Command::Pause,
        ("resume", "") => Command::Resume,
        ("reprint", "") => Command::Reprint,
        ("void", "") => Command::Void(true),
        ("void", _) if rest.eq_ignore_ascii_case("undo") => Command::Void(false),
        ("dismiss", "") => Command::Dismiss,
        ("new-game", "") => Command::NewGame(setup()),
        ("pair", "") => Command::Pair(setup()),
        (_, "") => return Err(misused()),
        ("draw", _) => Command::PressDraw(parse_color(rest)?),
        ("clock", _) => Command::PressClock(parse_color(rest)?),
        ("set-moves", _) => Command::SetMoves(parse_color(first)?, second.parse().map_err(|_| misused())?),
        ("call", _) => Command::CallArbiter(parse_color(rest)?),
        ("resign", _) => Command::Resign(parse_color(rest)?),
        ("illegal-move", _) => Command::IllegalMove(parse_color(rest)?),
        ("accept-board", _) => Command::AcceptBoard(parse_color(rest)?),
        ("pick-line", _) => Command::PickLine(Pick::parse(first, second)?),
        ("move", _) => Command::EnterMove(rest.to_owned()),
        ("add-time", _) => Command::AddTime(
            whose(first)?,
            SignedDuration::from_millis(second.parse().map_err(|_| misused())?),
        ),
        ("set-time", _) => {
            Command::SetTime(whose(first)?, Duration::from_millis(second.parse().map_err(|_| misused())?))
        }
        ("set-control", _) => {
            Command::SetControl(rest.parse::<StoredControl>().map_err(|error| error.to_string())?.into())
        }
        ("result", _) => {
            Command::SetResult(first.parse()?, Label::new(second).map_err(|error| error.to_string())?)
        }
        ("rewind", _) if second.is_empty() || second.eq_ignore_ascii_case("keep-clocks") => {
            let to = first
                .parse()
                .map(RewindTo::Ply)
                .or_else(|_| first.parse().map(RewindTo::Move))
                .map_err(|_| misused())?;
            Command::Rewind { to, keep_clocks: !second.is_empty() }
        }
        _ => return Err(misused()),
    };
    Ok(Cue::Command(command))
}

fn ages(text: &str) -> Option<Cue> {
    let ages = text.split_whitespace().map(|ms| ms.parse().ok().map(Duration::from_millis));
    ages.collect::<Option<Box<[_]>>>()?.try_into().ok().map(Cue::Ages)
}

fn answer(side: &str, rest: &str, is_forced: bool) -> Option<Cue> {
    let (word, fen) = split(rest);
    let (_, answer) = ANSWERS.into_iter().find(|(known, _)| word.eq_ignore_ascii_case(known))?;
    Some(Cue::Answer(
        Question { position: parse_fen(fen)?, side: parse_color(side).ok()?, is_forced },
        answer,
    ))
}

fn whose(word: &str) -> Result<Option<Color>, String> {
    if word.eq_ignore_ascii_case("both") { Ok(None) } else { parse_color(word).map(Some) }
}

fn bytes(text: &str, word: &str) -> Result<Cue, String> {
    let digits: String = text.split('#').next().unwrap_or_default().split_whitespace().collect();
    match hex::decode(&digits) {
        Ok(bytes) if !bytes.is_empty() => Ok(Cue::Bytes(bytes)),
        Ok(_) => Err("nothing follows the time; add bytes in hex, or a word such as end".to_owned()),
        Err(_) if digits.chars().all(|c| c.is_ascii_hexdigit()) => {
            Err("the hex has an odd number of digits; write two for each byte".to_owned())
        }
        Err(_) => {
            let words: Vec<_> = USAGE.iter().map(|usage| split(usage).0).collect();
            let cure = nearest(word, words.iter().copied()).map_or_else(
                || format!("use one of: {}", words.join(", ")),
                |word| format!("did you mean {word:?}?"),
            );
            Err(format!("{} is neither bytes in hex nor a word I know; {cure}", quoted(text)))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trace::Trace;

    #[test]
    fn spelling_makes_no_difference() {
        let clean = "boardkeeper trace 1\nset flag = \"arbiter\"\n0 8e000524\n5 draw white\n9 end";
        let typed = "\n# title\nBoardkeeper  Trace 1\n\n  SET flag='Arbiter'\n0\t8E 00 05 24\n5  Draw White # early\n\n9 END\n";
        assert_eq!(Trace::parse(typed).unwrap(), Trace::parse(clean).unwrap());
    }

    #[test]
    fn what_is_written_is_read_back() {
        let text = "boardkeeper trace 1\nset time_control = \"40/90+30, 30+30\"\nset variant = \"chess960\"\n\
            set start_fen = \"1k5r/8/8/8/8/8/8/1K5R w Kk - 0 1\"\nset start = \"arbiter\"\nset settle = \"2000ms\"\n\
            set agreement_from_move = 30\nset offer_mark = \"(=)\"\nset flag = \"arbiter\"\nset kings_signal = false\n\
            set medium = \"clock\"\nset clock_switch = \"button\"\nset period_added = \"at-zero\"\nset pause_points = \"1200s, 2400s\"\n\
            set time_marks = \"0s, 60s\"\nset byoyomi_marks = \"\"\nset countdown = 5\nset default_time = \"900s\"\n\
            set official_clock = \"dgt\"\n\
            0 8e\n1 start\n2 pause\n3 resume\n4 draw white\n5 call black\n6 resign white\n7 add-time both -5\n\
            8 set-time black 9\n9 rewind 4\n10 rewind 2b keep-clocks\n11 move Qh4#\n12 accept-board black\n12 pick-line other\n12 pick-line recorded 7b\n\
            13 result 0-0 phone #2\n14 reprint\n15 dismiss\n16 new-game\n16 pair\n17 link-down\n18 recorded\n19 restart\n20 fault\n\
            21 mate black cannot 4k3/8/8/8/8/8/4P3/4K3 w - - 0 1\n22 clock black\n23 stop-clocks\n\
            24 ask-times\n25 agree\n26 confirm-mate\n27 set-moves white 12\n28 start together\n29 resume together\n30 edit\n\
            31 set-control 40/90 d5, 30 d5\n32 no-board\n33 profile 450\n\
            34 unseen-until 99\n35 profile 300 memory\n36 missed 40345124\n37 memory 6f4034712958\n\
            38 dgt-clock 5000 4000 right\n39 dgt-clock none\n99 end\n";
        assert_eq!(Trace::parse(text).unwrap().to_string(), text);
    }

    #[test]
    fn a_control_keeps_the_reading_that_it_had_when_it_was_stored() {
        for (written, words) in [
            ("40/2, SD/1", "2 minutes for 40 moves; then 1 minute for"),
            ("40/90, G/30, d/5", "90 minutes for 40 moves; then 30 minutes for the rest of the game, with a"),
            ("40/2h + 30min", "120 minutes for 40 moves, plus 30 minutes a move"),
            ("90/40+30, 30+30", "40 minutes for 90 moves"),
        ] {
            let trace = Trace::parse(&format!("{FIRST_LINE}\nset time_control = '{written}'")).unwrap();
            assert!(trace.rules.time_control.in_words().starts_with(words), "{written}");
        }
    }

    #[test]
    fn faults_name_the_line_the_cause_and_the_cure() {
        let cases = [
            ("\n\nset time_control = \"soon\"", 4, "like \"90+30\""),
            ("set setle = \"1s\"", 2, "did you mean \"settle\""),
            ("5 end\n4 end", 3, "time order"),
            ("5 end\nset flag = \"board\"", 3, "above the first timed"),
            ("1.5 end", 2, "whole milliseconds"),
            ("5 8e0", 2, "odd number"),
            ("5 drew white", 2, "did you mean \"draw\""),
            ("5 draw green", 2, "white or black"),
            ("5 add-time white", 2, "add-time white 120000"),
            ("5", 2, "nothing follows"),
        ];
        for (body, line, cure) in cases {
            let fault = Trace::parse(&format!("{FIRST_LINE}\n{body}")).unwrap_err();
            assert!(fault.line == Some(line) && fault.message.contains(cure), "{body}: {fault:?}");
        }
        assert!(Trace::parse("boardkeeper trace 2").unwrap_err().message.contains("newer"));
        assert!(Trace::parse("").unwrap_err().message.contains("not a trace"));
    }
}
