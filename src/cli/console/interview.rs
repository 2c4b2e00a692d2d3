//! Asks, at a terminal, for what the flags and the configuration left out.

use std::io::{self, Write};

use super::Lines;
use crate::clock::TimeControl;
use crate::config::Console;
use crate::game::{GameOptions, OptionSet};
use crate::text::capitalised;

const USUAL_POINTS: &str = "20m, 40m, 50m, 55m";

struct Interview<'a, W> {
    console: &'a Console,
    lines: &'a mut Lines,
    out: &'a mut W,
}

/// Adds the answers to `options`. Returns whether all were given before the input ended.
pub async fn ask(
    console: &Console,
    options: &mut GameOptions,
    lines: &mut Lines,
    out: &mut impl Write,
) -> io::Result<bool> {
    match (Interview { console, lines, out }).ask_all(options).await {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Ok(false),
        outcome => outcome.map(|()| true),
    }
}

impl<W: Write> Interview<'_, W> {
    async fn ask_all(&mut self, options: &mut GameOptions) -> io::Result<()> {
        let heading = &self.console.game.heading;
        let questions = [
            ("white", !heading.players.white.name.is_empty(), "White's name?"),
            ("black", !heading.players.black.name.is_empty(), "Black's name?"),
            ("event", !heading.event.is_empty(), "Event?"),
            ("date", heading.date.is_some(), "Date, with the year first? Enter for today."),
            ("arbiter", !heading.arbiter.is_empty(), "Timekeeper's name?"),
            ("time_control", self.console.has_time_control, ""),
            (
                "pause_points",
                self.console.has_pause_points,
                "Pause points? Type yes for 20, 40, 50 and 55 minutes, or your own minutes. Enter for none.",
            ),
        ];
        let given = options.to_text();
        for (key, configured, question) in questions {
            if configured || given.iter().any(|(other, _)| other == key) {
                continue;
            }
            let value = match key {
                "time_control" => self.time_control().await?,
                "pause_points" => self.option(question, key, pause_points).await?,
                _ => self.option(question, key, str::to_owned).await?,
            };
            options.set(key, &value).map_err(io::Error::other)?;
        }
        Ok(())
    }

    async fn time_control(&mut self) -> io::Result<String> {
        let or = |answer: &str, usual: &str| if answer.is_empty() { usual } else { answer }.to_owned();
        let key = "time_control";
        let white = self
            .option("White's time, in minutes or as a control such as 90+30? Enter for 60.", key, |answer| {
                or(answer, "60")
            })
            .await?;
        let has_odds = white.contains("vs") && format!("{white} vs 1").parse::<TimeControl>().is_err();
        let both = |black: &str| {
            if has_odds { white.clone() } else { format!("{white} vs {}", or(black, &white)) }
        };
        let simple = self.option("Black's time? Enter for the same.", key, both).await?;
        let with_count = |moves: &str, rest: &str| {
            let sides: Vec<_> =
                simple.split("vs").map(|side| format!("{moves}/{}{rest}", side.trim())).collect();
            // The questions have shown which number is which, so `60/40` is written out to leave no doubt.
            let control = sides.join(" vs ");
            TimeControl::from_stored(&control).map_or(control, |control| control.to_string())
        };
        // If the control already has periods or overtime, or is written in words, nothing can be added.
        if TimeControl::from_stored(&with_count("1", ", 1")).is_err() {
            return Ok(simple);
        }
        let checked = |moves: &str| if moves.is_empty() { simple.clone() } else { with_count(moves, "") };
        let (moves, _) = self
            .answer("Moves to the time control? Enter if that time is for the whole game.", key, checked)
            .await?;
        if moves.is_empty() {
            return Ok(simple);
        }
        self.option("Time then added, in minutes? Enter for 30.", key, |added| {
            with_count(&moves, &format!(", {}", or(added, "30")))
        })
        .await
    }

    async fn option(
        &mut self,
        question: &str,
        key: &str,
        value: impl Fn(&str) -> String,
    ) -> io::Result<String> {
        Ok(self.answer(question, key, value).await?.1)
    }

    /// Repeats the question until `value` turns the answer into valid text for the option `key`.
    /// Returns the answer and that text.
    async fn answer(
        &mut self,
        question: &str,
        key: &str,
        value: impl Fn(&str) -> String,
    ) -> io::Result<(String, String)> {
        loop {
            writeln!(self.out, "{question}")?;
            let answer = self.lines.recv().await.ok_or(io::ErrorKind::UnexpectedEof)?;
            let value = value(&answer);
            match GameOptions::parse([(key, &value)]).and_then(|option| option.over(&self.console.game, 0)) {
                Ok(_) => return Ok((answer, value)),
                Err(reason) => writeln!(self.out, "{}.", capitalised(&reason))?,
            }
        }
    }
}

fn pause_points(answer: &str) -> String {
    let minutes = |word: &str| if word.parse::<u32>().is_ok() { format!("{word}m") } else { word.to_owned() };
    match answer.to_lowercase().as_str() {
        "y" | "yes" => USUAL_POINTS.to_owned(),
        "n" | "no" | "none" => String::new(),
        own => own
            .split([',', ' '])
            .filter(|word| !["", "and", "minutes"].contains(word))
            .map(minutes)
            .collect::<Vec<_>>()
            .join(","),
    }
}
