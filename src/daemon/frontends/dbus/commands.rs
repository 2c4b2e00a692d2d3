//! `Player1` and `Arbiter1`, the commands for one board. The bus policy decides who may call them.

use std::collections::HashMap;
use std::time::Duration;

use jiff::SignedDuration;
use zbus::message::Header;
use zbus::{OwnedVariant, interface};

use super::arguments::{one_or_both, option_texts, parse, pick, score_and_reason, text};
use super::error::Error;
use super::requester::Requester;
use crate::api;
use crate::clock::TimeControl;
use crate::game::{GameOptions, OptionSet};
use crate::table::{Command, RewindTo};
use crate::text::parse_color;

pub struct Player(pub Requester);

#[interface(name = "org.boardkeeper.Player1")]
impl Player {
    async fn press_draw(&self, #[zbus(header)] call: Header<'_>, colour: &str) -> Result<(), Error> {
        self.0.send(&call, Command::PressDraw(parse(colour, parse_color)?)).await
    }

    async fn press_clock(&self, #[zbus(header)] call: Header<'_>, colour: &str) -> Result<(), Error> {
        self.0.send(&call, Command::PressClock(parse(colour, parse_color)?)).await
    }

    async fn stop_clocks(&self, #[zbus(header)] call: Header<'_>) -> Result<(), Error> {
        self.0.send(&call, Command::StopClocks).await
    }

    async fn ask_times(&self, #[zbus(header)] call: Header<'_>) -> Result<(), Error> {
        self.0.send(&call, Command::AskTimes).await
    }

    async fn call_arbiter(&self, #[zbus(header)] call: Header<'_>, colour: &str) -> Result<(), Error> {
        self.0.send(&call, Command::CallArbiter(parse(colour, parse_color)?)).await
    }

    async fn resign(&self, #[zbus(header)] call: Header<'_>, colour: &str) -> Result<(), Error> {
        self.0.send(&call, Command::Resign(parse(colour, parse_color)?)).await
    }
}

pub struct Arbiter(pub Requester);

#[interface(name = "org.boardkeeper.Arbiter1")]
impl Arbiter {
    async fn new_game(
        &self,
        #[zbus(header)] call: Header<'_>,
        options: HashMap<String, OwnedVariant>,
    ) -> Result<(), Error> {
        let options = GameOptions::parse(option_texts(&options)?).map_err(Error::BadArgument)?;
        self.0.send(&call, api::Command::NewGame(Box::new(options))).await
    }

    async fn start(&self, #[zbus(header)] call: Header<'_>) -> Result<(), Error> {
        self.0.send(&call, Command::Start).await
    }

    async fn pause(&self, #[zbus(header)] call: Header<'_>) -> Result<(), Error> {
        self.0.send(&call, Command::Pause).await
    }

    async fn resume(&self, #[zbus(header)] call: Header<'_>) -> Result<(), Error> {
        self.0.send(&call, Command::Resume).await
    }

    async fn add_time(&self, #[zbus(header)] call: Header<'_>, colour: &str, ms: i64) -> Result<(), Error> {
        self.0.send(&call, Command::AddTime(one_or_both(colour)?, SignedDuration::from_millis(ms))).await
    }

    async fn set_time(&self, #[zbus(header)] call: Header<'_>, colour: &str, ms: i64) -> Result<(), Error> {
        let ms =
            ms.try_into().map_err(|_| Error::BadArgument("a clock cannot show less than zero".to_owned()))?;
        self.0.send(&call, Command::SetTime(one_or_both(colour)?, Duration::from_millis(ms))).await
    }

    async fn set_control(&self, #[zbus(header)] call: Header<'_>, control: &str) -> Result<(), Error> {
        let control =
            parse(control, |control| control.parse::<TimeControl>().map_err(|error| error.to_string()))?;
        self.0.send(&call, Command::SetControl(control)).await
    }

    async fn set_moves(
        &self,
        #[zbus(header)] call: Header<'_>,
        colour: &str,
        moves: u32,
    ) -> Result<(), Error> {
        self.0.send(&call, Command::SetMoves(parse(colour, parse_color)?, moves)).await
    }

    async fn rewind_to(
        &self,
        #[zbus(header)] call: Header<'_>,
        ply: u32,
        keep_clocks: bool,
    ) -> Result<(), Error> {
        self.0.send(&call, Command::Rewind { to: RewindTo::Ply(ply as usize), keep_clocks }).await
    }

    async fn rewind_to_move(
        &self,
        #[zbus(header)] call: Header<'_>,
        number: &str,
        keep_clocks: bool,
    ) -> Result<(), Error> {
        self.0
            .send(&call, Command::Rewind { to: RewindTo::Move(parse(number, str::parse)?), keep_clocks })
            .await
    }

    async fn enter_move(&self, #[zbus(header)] call: Header<'_>, san: &str) -> Result<(), Error> {
        self.0.send(&call, Command::EnterMove(text(san)?)).await
    }

    async fn accept_board(&self, #[zbus(header)] call: Header<'_>, turn: &str) -> Result<(), Error> {
        self.0.send(&call, Command::AcceptBoard(parse(turn, parse_color)?)).await
    }

    async fn pick_line(&self, #[zbus(header)] call: Header<'_>, line: &str, at: &str) -> Result<(), Error> {
        self.0.send(&call, Command::PickLine(pick(line, at)?)).await
    }

    async fn illegal_move(&self, #[zbus(header)] call: Header<'_>, colour: &str) -> Result<(), Error> {
        self.0.send(&call, Command::IllegalMove(parse(colour, parse_color)?)).await
    }

    async fn set_result(
        &self,
        #[zbus(header)] call: Header<'_>,
        result: &str,
        reason: &str,
    ) -> Result<(), Error> {
        let (score, reason) = score_and_reason(result, reason)?;
        self.0.send(&call, Command::SetResult(score, reason)).await
    }

    async fn reprint(&self, #[zbus(header)] call: Header<'_>) -> Result<(), Error> {
        self.0.send(&call, Command::Reprint).await
    }

    #[zbus(out_args("pieces"))]
    async fn calibrate(&self, #[zbus(header)] call: Header<'_>) -> Result<u32, Error> {
        self.0.send(&call, api::Command::Calibrate).await
    }

    async fn dismiss(&self, #[zbus(header)] call: Header<'_>) -> Result<(), Error> {
        self.0.send(&call, Command::Dismiss).await
    }
}
