//! `Player1` and `Arbiter1`. The bus policy decides who may call them.

use std::collections::HashMap;
use std::time::Duration;

use jiff::SignedDuration;
use shakmaty::Color;
use zbus::{DBusError, OwnedVariant, Variant, interface};

use crate::clock::TimeControl;
use crate::config::new_game;
use crate::daemon::hall::HallError;
use crate::daemon::tables::handle::{NoAnswer, TableHandle};
use crate::game::Score;
use crate::table::{Command, Refusal, RewindTo};
use crate::text::{Label, parse_color, quoted};

const LONGEST_ARGUMENT: usize = 1024;
const MOST_OPTIONS: usize = 64;

#[derive(Debug, DBusError)]
#[zbus(prefix = "org.boardkeeper.Error")]
pub enum Error {
    WrongPhase(String),
    BoardDiffers(String),
    BadArgument(String),
    NeedsArbiter(String),
    Failed(String),
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::WrongPhase(reason) => Self::WrongPhase(reason),
            Refusal::BoardDiffers(reason) => Self::BoardDiffers(reason),
            Refusal::BadArgument(reason) => Self::BadArgument(reason),
            Refusal::NeedsArbiter(reason) => Self::NeedsArbiter(reason),
            Refusal::GameChanged => Self::WrongPhase(refusal.to_string()),
        }
    }
}

impl From<NoAnswer> for Error {
    fn from(silence: NoAnswer) -> Self {
        HallError::from(silence).into()
    }
}

impl From<HallError> for Error {
    fn from(error: HallError) -> Self {
        match error {
            HallError::Refused(refusal) => refusal.into(),
            HallError::Failed(reason) => Self::Failed(reason),
        }
    }
}

async fn send(handle: &TableHandle, command: Command) -> Result<(), Error> {
    Ok(handle.command(command).await??)
}

pub(super) fn parse<T>(argument: &str, parse: impl FnOnce(&str) -> Result<T, String>) -> Result<T, Error> {
    if argument.len() > LONGEST_ARGUMENT {
        return Err(Error::BadArgument(format!(
            "an argument has {} bytes; shorten it to {LONGEST_ARGUMENT} or fewer",
            argument.len()
        )));
    }
    parse(argument).map_err(Error::BadArgument)
}

pub(super) fn text(argument: &str) -> Result<String, Error> {
    parse(argument, |text| Ok(text.to_owned()))
}

fn whose(colour: &str) -> Result<Option<Color>, Error> {
    let both = colour.is_empty() || colour.eq_ignore_ascii_case("both");
    if both { Ok(None) } else { parse(colour, parse_color).map(Some) }
}

pub(super) fn as_text(options: &HashMap<String, OwnedVariant>) -> Result<Vec<(String, String)>, Error> {
    if options.len() > MOST_OPTIONS {
        return Err(Error::BadArgument(format!(
            "there are {} options; give {MOST_OPTIONS} or fewer",
            options.len()
        )));
    }
    options.iter().map(option).collect()
}

pub(super) fn score_and_reason(result: &str, reason: &str) -> Result<(Score, Label), Error> {
    let reason = parse(reason, |reason| Label::new(reason).map_err(|error| error.to_string()))?;
    Ok((parse(result, str::parse)?, reason))
}

fn option((key, value): (&String, &OwnedVariant)) -> Result<(String, String), Error> {
    let value = match &**value {
        Variant::Str(value) => text(value)?,
        Variant::Bool(value) => value.to_string(),
        Variant::U8(value) => value.to_string(),
        Variant::I16(value) => value.to_string(),
        Variant::U16(value) => value.to_string(),
        Variant::I32(value) => value.to_string(),
        Variant::U32(value) => value.to_string(),
        Variant::I64(value) => value.to_string(),
        Variant::U64(value) => value.to_string(),
        _ => {
            return Err(Error::BadArgument(format!(
                "give {} as a string, a whole number or a boolean",
                quoted(key)
            )));
        }
    };
    Ok((text(key)?, value))
}

pub struct Player(pub TableHandle);

#[interface(name = "org.boardkeeper.Player1")]
impl Player {
    async fn press_draw(&self, colour: &str) -> Result<(), Error> {
        send(&self.0, Command::PressDraw(parse(colour, parse_color)?)).await
    }

    async fn press_clock(&self, colour: &str) -> Result<(), Error> {
        send(&self.0, Command::PressClock(parse(colour, parse_color)?)).await
    }

    async fn stop_clocks(&self) -> Result<(), Error> {
        send(&self.0, Command::StopClocks).await
    }

    async fn ask_times(&self) -> Result<(), Error> {
        send(&self.0, Command::AskTimes).await
    }

    async fn call_arbiter(&self, colour: &str) -> Result<(), Error> {
        send(&self.0, Command::CallArbiter(parse(colour, parse_color)?)).await
    }

    async fn resign(&self, colour: &str) -> Result<(), Error> {
        send(&self.0, Command::Resign(parse(colour, parse_color)?)).await
    }
}

pub struct Arbiter(pub TableHandle);

#[interface(name = "org.boardkeeper.Arbiter1")]
impl Arbiter {
    async fn new_game(&self, options: HashMap<String, OwnedVariant>) -> Result<(), Error> {
        let setup = new_game(&self.0.defaults(), as_text(&options)?, fastrand::u32(..960))
            .map_err(Error::BadArgument)?;
        send(&self.0, Command::NewGame(Box::new(setup))).await
    }

    async fn start(&self) -> Result<(), Error> {
        send(&self.0, Command::Start).await
    }

    async fn pause(&self) -> Result<(), Error> {
        send(&self.0, Command::Pause).await
    }

    async fn resume(&self) -> Result<(), Error> {
        send(&self.0, Command::Resume).await
    }

    async fn add_time(&self, colour: &str, ms: i64) -> Result<(), Error> {
        send(&self.0, Command::AddTime(whose(colour)?, SignedDuration::from_millis(ms))).await
    }

    async fn set_time(&self, colour: &str, ms: i64) -> Result<(), Error> {
        let ms =
            ms.try_into().map_err(|_| Error::BadArgument("a clock cannot show less than zero".to_owned()))?;
        send(&self.0, Command::SetTime(whose(colour)?, Duration::from_millis(ms))).await
    }

    async fn set_control(&self, control: &str) -> Result<(), Error> {
        let control =
            parse(control, |control| control.parse::<TimeControl>().map_err(|error| error.to_string()))?;
        send(&self.0, Command::SetControl(control)).await
    }

    async fn set_moves(&self, colour: &str, moves: u32) -> Result<(), Error> {
        send(&self.0, Command::SetMoves(parse(colour, parse_color)?, moves)).await
    }

    async fn rewind_to(&self, ply: u32, keep_clocks: bool) -> Result<(), Error> {
        send(&self.0, Command::Rewind { to: RewindTo::Ply(ply as usize), keep_clocks }).await
    }

    async fn rewind_to_move(&self, number: &str, keep_clocks: bool) -> Result<(), Error> {
        send(&self.0, Command::Rewind { to: RewindTo::Move(parse(number, str::parse)?), keep_clocks }).await
    }

    async fn enter_move(&self, san: &str) -> Result<(), Error> {
        send(&self.0, Command::EnterMove(text(san)?)).await
    }

    async fn accept_board(&self, turn: &str) -> Result<(), Error> {
        send(&self.0, Command::AcceptBoard(parse(turn, parse_color)?)).await
    }

    async fn set_result(&self, result: &str, reason: &str) -> Result<(), Error> {
        let (score, reason) = score_and_reason(result, reason)?;
        send(&self.0, Command::SetResult(score, reason)).await
    }

    async fn reprint(&self) -> Result<(), Error> {
        send(&self.0, Command::Reprint).await
    }

    async fn dismiss(&self) -> Result<(), Error> {
        send(&self.0, Command::Dismiss).await
    }
}
