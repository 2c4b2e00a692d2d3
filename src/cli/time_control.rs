use std::io::Write;

use crate::clock::{PRESETS, TimeControl};
use crate::text::capitalised;

const FORMS: [&str; 10] = [
    "25",
    "3+2",
    "40/90, 30+30",
    "25 d5",
    "25 b5",
    "hourglass 1",
    "gong 10",
    "30 byoyomi 3x30",
    "30 grace 10",
    "30 canadian 25/10",
];

/// Explain a time control in words, or list the ways to write one
#[derive(clap::Args)]
pub struct Args {
    /// The time control, such as 90+30, "5 vs 1+1" or fide-rapid. Leave it out to see examples
    control: Vec<String>,
}

impl Args {
    pub fn run(self, out: &mut impl Write) -> anyhow::Result<()> {
        if !self.control.is_empty() {
            let control: TimeControl = self.control.join(" ").parse()?;
            return Ok(writeln!(out, "{control}\n{}.", capitalised(&control.in_words()))?);
        }
        for (heading, names) in [("Forms", &FORMS[..]), ("Presets", &PRESETS.map(|(name, _)| name))] {
            writeln!(out, "{heading}:")?;
            for name in names {
                writeln!(out, "  {name:<19}{}", name.parse::<TimeControl>()?.in_words())?;
            }
        }
        Ok(writeln!(out, "For time odds write White's, then vs, then Black's. For no clock write none.")?)
    }
}
