use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};

use crate::config::{DEFAULT_PATH, Settings};
use crate::daemon::storage::{JOURNAL, StateDir, TRACE, read_file};
use crate::files;
use crate::journal::story;

/// Tell one game's story: lifts, moves, presses, incidents and corrections
#[derive(clap::Args)]
pub struct Args {
    /// The game's id, as on its sheets and in `status`, or its folder
    game: PathBuf,
    /// The configuration that says where games are kept [default: the system's]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl Args {
    pub fn run(self, out: &mut impl Write) -> anyhow::Result<()> {
        let folder = self.folder()?;
        let path = folder.join(JOURNAL);
        let journal = read_file(&path).map_err(|error| {
            let cure = match error.kind() {
                std::io::ErrorKind::PermissionDenied => "join the group boardkeeper",
                _ => "give a game's id or folder, and --config if the daemon has its own",
            };
            anyhow!("cannot read {} ({error}); {cure}", path.display())
        })?;
        let trace = files::trace(&folder.join(TRACE))
            .inspect_err(|error| tracing::warn!("lifts and landings are left out: {error}"));
        let story = story(&journal, trace.ok().as_ref()).map_err(|error| {
            anyhow!(
                "cannot use {}: {error}; `boardkeeper replay` of the trace beside it may give the moves",
                path.display()
            )
        })?;
        Ok(out.write_all(
            story.with_context(|| format!("{} ends before its game began", path.display()))?.as_bytes(),
        )?)
    }

    fn folder(&self) -> anyhow::Result<PathBuf> {
        if self.game.is_dir() {
            return Ok(self.game.clone());
        }
        if let Some(folder) = self.game.parent().filter(|_| self.game.is_file()) {
            return Ok(folder.to_owned());
        }
        let settings =
            match self.config.as_deref().or(Some(Path::new(DEFAULT_PATH)).filter(|path| path.exists())) {
                Some(path) => files::settings(path)?,
                None => Settings::default(),
            };
        Ok(StateDir::new(&settings.state_dir).games().join(&self.game))
    }
}
