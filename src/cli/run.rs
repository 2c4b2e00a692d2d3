use std::io::Write;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::ensure;
use rustix::process::{Resource, Rlimit, Signal, getrlimit, setrlimit};
use sd_notify::NotifyState;
use tokio::signal::unix::{SignalKind, signal};

use super::{first_run, sign_in};
use crate::api::{Actor, Command, HallHandle, Request, TableViews, Target};
use crate::board::ProtocolKind;
use crate::config::{Bus, LiveChess, Settings};
use crate::daemon::storage::StateDir;
use crate::daemon::{Daemon, Reread};
use crate::text::counted;

/// Start boardkeeper, which then keeps the games on every board
///
/// With a port, it needs no configuration: it keeps the games in your own folder, needs no arbiter, and prints a
/// link to its page. Otherwise it reads the configuration, and reads it again at the signal SIGHUP.
#[derive(clap::Args)]
pub struct Args {
    /// The port of each board, such as /dev/ttyACM0. The boards are numbered in this order
    #[arg(value_name = "PORT")]
    ports: Vec<PathBuf>,
    /// The protocol of the boards on those ports [default: find each port's own]
    #[arg(long, ignore_case = true, requires = "ports")]
    protocol: Option<ProtocolKind>,
    /// Where to serve the page. Write 0.0.0.0:8065 to let phones and tablets reach it [default: this computer only]
    #[arg(long, value_name = "ADDRESS", requires = "ports")]
    listen: Option<SocketAddr>,
    /// Serve LiveChess's API too, so that you can play on lichess.org with the board
    #[arg(long, requires = "ports")]
    livechess: bool,
    /// The configuration [default: /etc/boardkeeper/boardkeeper.toml]
    #[arg(long, value_name = "FILE", conflicts_with = "ports")]
    config: Option<PathBuf>,
}

impl Args {
    pub fn is_first_run(&self) -> bool {
        !self.ports.is_empty()
    }

    pub async fn run(self, bus: Option<Bus>, out: &mut impl Write) -> anyhow::Result<()> {
        let with_bus =
            move |settings: Settings| Settings { bus: bus.clone().unwrap_or(settings.bus), ..settings };
        let is_first_run = self.is_first_run();
        let read: Reread = if is_first_run {
            writeln!(out, "Looking for the boards...")?;
            let settings = with_bus(first_run::settings(&self.ports, self.protocol, self.listen).await?);
            let settings = Settings { livechess: self.livechess.then(LiveChess::default), ..settings };
            Arc::new(move || Ok(settings.clone()))
        } else {
            let path = first_run::configuration(self.config, out)?;
            Arc::new(move || load(&path).map(&with_bus))
        };
        let settings = read()?;
        for line in settings.summary() {
            tracing::info!("{line}");
        }
        let games = StateDir::new(&settings.state_dir).games();
        let stop = super::stop_signal()?;
        // This signal would kill the daemon at a limit on file size. With a handler, the limit acts like a
        // full disk.
        let _file_too_large = signal(SignalKind::from_raw(Signal::XFSZ.as_raw()))?;
        allow_many_files();

        let hangups = signal(SignalKind::hangup())?;
        let daemon = Daemon::start(settings, None, Some(read)).await?;
        daemon.keep_awake_during_games();
        tokio::spawn(reload_on(hangups, HallHandle::new(daemon.hall.clone())));
        tokio::spawn(tell_systemd(daemon.views.clone()));
        if is_first_run {
            let boards = counted(daemon.views.numbers().len() as u64, "board");
            writeln!(
                out,
                "Keeping {boards}. Set the pieces up, and play. The games are kept in {}.",
                games.display()
            )
            .ok();
            sign_in::invite_the_user(&daemon, out).await.ok();
            writeln!(out, "Press Ctrl-C to stop.").ok();
        }
        stop.await;
        sd_notify::notify(false, &[NotifyState::Stopping]).ok();
        tracing::info!("stopping");
        daemon.stop().await
    }
}

/// A file with no boards is a mistake, unless they are numbered on the arbiter's page or other computers have them.
fn load(path: &Path) -> anyhow::Result<Settings> {
    let settings = Settings::load(path)?;
    let has_chosen_boards = || {
        let choices = StateDir::new(&settings.state_dir).load_choices();
        choices.is_ok_and(|choices| !choices.over(settings.clone()).boards.is_empty())
    };
    ensure!(
        !settings.boards.is_empty()
            || settings.cluster.is_some()
            || settings.arbiter.as_ref().is_some_and(|page| page.is_asked_for)
            || has_chosen_boards(),
        "{}: there are no boards; add a [[board]] section with its device, run `boardkeeper identify`, or add an \
         [arbiter] section and number them on the arbiter's page",
        path.display()
    );
    Ok(settings)
}

async fn reload_on(mut hangups: tokio::signal::unix::Signal, hall: HallHandle) {
    while hangups.recv().await.is_some() {
        match hall.send::<Vec<String>>(Request::new(Actor::Daemon, Target::Hall, Command::Reload)).await {
            Ok(changes) => tracing::info!("reloaded. {}", changes.join(" ")),
            Err(error) => tracing::error!("cannot reload: {error}"),
        }
    }
}

async fn tell_systemd(mut tables: TableViews) {
    loop {
        let status = format!("Keeping {}", counted(tables.numbers().len() as u64, "board"));
        sd_notify::notify(false, &[NotifyState::Ready, NotifyState::Status(&status)]).ok();
        tables.changed().await;
    }
}

/// Each board and each browser needs a descriptor, and the usual soft limit is lower than a large hall.
pub fn allow_many_files() {
    let most = getrlimit(Resource::Nofile).maximum;
    setrlimit(Resource::Nofile, Rlimit { current: most, maximum: most }).ok();
}
