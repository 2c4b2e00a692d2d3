use std::io::Write;
use std::path::PathBuf;

use crate::config::{DEFAULT_PATH, Settings};

/// Explain what a configuration file means, or what is wrong with it
#[derive(clap::Args)]
pub struct Args {
    /// The configuration file
    #[arg(default_value = DEFAULT_PATH)]
    file: PathBuf,
}

impl Args {
    pub fn run(self, out: &mut impl Write) -> anyhow::Result<()> {
        Ok(write!(out, "{}", Settings::load(&self.file)?)?)
    }
}
