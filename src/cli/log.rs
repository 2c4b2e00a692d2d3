use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};

use super::first_run;
use super::games::Within;
use crate::api::{Command, Target};
use crate::config::{Bus, DEFAULT_PATH, Settings};
use crate::daemon::frontends::dbus::Client;
use crate::daemon::storage::{Catalog, Index, JOURNAL, StateDir, TRACE, read_file};
use crate::files;
use crate::game::GameName;
use crate::trace::TraceText;
use crate::workflows::story::story;

/// List all that happened in a game: lifted pieces, moves, buttons, incidents and corrections
#[derive(clap::Args)]
pub struct Args {
    /// Which game: 4 is the game on board 4, and 2.4 is round 2 at table 4. You can also give a game's id or its folder
    game: PathBuf,
    #[command(flatten)]
    within: Within,
    /// The configuration file that says where games are kept [default: ask the running boardkeeper, or else use the system's file]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl Args {
    pub async fn run(self, bus: Option<&Bus>, out: &mut impl Write) -> anyhow::Result<()> {
        let folder = self.folder(bus).await?;
        let path = folder.join(JOURNAL);
        let journal = read_file(&path).map_err(|error| {
            let cure = match error.kind() {
                std::io::ErrorKind::PermissionDenied => "join the group boardkeeper",
                _ => "give a game's id or folder, and --config if the daemon has its own",
            };
            anyhow!("cannot read {} ({error}); {cure}", path.display())
        })?;
        let trace = files::parse(&folder.join(TRACE), files::LARGEST_GAMES, TraceText::parse)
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

    async fn folder(&self, bus: Option<&Bus>) -> anyhow::Result<PathBuf> {
        if self.game.join(JOURNAL).exists() {
            return Ok(self.game.clone());
        }
        let name = match self.game.to_string_lossy().parse() {
            Ok(name) => self.within.apply_to(name)?,
            Err(_) if self.game.is_dir() => return Ok(self.game.clone()),
            Err(_) if self.game.is_file() => return Ok(self.game.with_file_name("")),
            Err(complaint) => {
                let folder = self.state_dir()?.games().join(&self.game);
                return if folder.is_dir() {
                    Ok(folder)
                } else {
                    Err(anyhow!("{complaint}, or give the game's folder"))
                };
            }
        };
        let daemon = if self.config.is_none() { Client::find(bus).await.ok() } else { None };
        let Some(daemon) = daemon else {
            return find_on_disk(&self.state_dir()?, &name);
        };
        daemon.send(Target::Game(name.clone()), Command::GetFolder).await.or_else(|refusal| match &name {
            // The daemon that answers may be a demonstration, while the game is among the system's.
            GameName::Id(id) => {
                self.state_dir().ok().map(|dir| dir.game(id)).filter(|folder| folder.is_dir()).ok_or(refusal)
            }
            _ => Err(refusal),
        })
    }

    fn state_dir(&self) -> anyhow::Result<StateDir> {
        let config = self.config.as_deref().or(Some(Path::new(DEFAULT_PATH)).filter(|path| path.exists()));
        let configured = config.map(Settings::load).transpose()?.map(|settings| settings.state_dir);
        let users_own = || first_run::users_folder().filter(|folder| folder.is_dir());
        Ok(StateDir::new(&configured.or_else(users_own).unwrap_or(Settings::default().state_dir)))
    }
}

fn find_on_disk(state_dir: &StateDir, name: &GameName) -> anyhow::Result<PathBuf> {
    let find = |catalog: Catalog| match name {
        GameName::Board(board) => {
            let games = catalog.listings.iter().filter(|game| game.board == *board);
            Ok(games.max_by_key(|game| game.began_at).and_then(|game| game.id.clone()))
        }
        GameName::InRound { round, table } => Ok(catalog.find(round, *table)?.id().map(str::to_owned)),
        GameName::Id(_) | GameName::Next(_) => Ok(None),
    };
    if let GameName::Id(id) = name {
        return Ok(state_dir.game_or_copy(id));
    }
    let found = state_dir
        .load_ledger()
        .and_then(|ledger| Index::new(state_dir.clone()).with_catalog(Vec::new(), &ledger.events, find));
    let id = found.map_err(|complaint| anyhow!("in {}, {complaint}", state_dir.games().display()))?;
    id.map(|id| state_dir.game_or_copy(&id)).with_context(|| {
        format!("{} has no game {name}; start the daemon, or give its --config", state_dir.games().display())
    })
}
