use std::path::PathBuf;

use anyhow::Context;
use clap::CommandFactory;
use clap_complete::Shell;

/// Write the man pages and shell completions into a folder
#[derive(clap::Args)]
pub struct Args {
    /// The folder in which to create man/ and completions/
    folder: PathBuf,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let (man, completions) = (self.folder.join("man"), self.folder.join("completions"));
        let write = || {
            std::fs::create_dir_all(&man)?;
            std::fs::create_dir_all(&completions)?;
            for shell in [Shell::Bash, Shell::Zsh, Shell::Fish] {
                clap_complete::generate_to(shell, &mut super::Cli::command(), "boardkeeper", &completions)?;
            }
            clap_mangen::generate_to(super::Cli::command(), &man)
        };
        write().with_context(|| {
            format!("cannot write into {}; name a folder that this user can write to", self.folder.display())
        })
    }
}
